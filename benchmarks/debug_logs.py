"""Reading debug logs of the platform's largest size."""

from collections.abc import Iterator
from pathlib import Path

from harness import Cost, command

_RECORDS = 100
_JOB = "acme.RecalcBatch"


def one_transaction(megabytes: int) -> Cost:
    """A managed package's chunk, nearly all ENTERING_MANAGED_PKG, which has the most events to the byte."""
    return _read(_chunk(megabytes * 10**6 // 48 // _RECORDS))


def whole_job(megabytes: int) -> Cost:
    """Many chunks in one file, nearly all queries."""
    return _read(event for _ in range(megabytes * 10**6 // 21_000) for event in _chunk(1))


def _chunk(package_calls: int) -> Iterator[str]:
    yield from ("EXECUTION_STARTED", f"CODE_UNIT_STARTED|[EXTERNAL]|01p000000000001|{_JOB}")
    for record in range(_RECORDS):
        yield from ["ENTERING_MANAGED_PKG|acme"] * package_calls
        yield f"SOQL_EXECUTE_BEGIN|[14]|Aggregations:0|SELECT Name FROM Contact WHERE Code__c = '{record}'"
        yield "SOQL_EXECUTE_END|[14]|Rows:2"
    yield from (f"DML_BEGIN|[30]|Op:Update|Type:Account|Rows:{_RECORDS}", "DML_END|[30]")
    counters = f"  Number of SOQL queries: {_RECORDS} out of 200\n  Maximum heap size: 0 out of 12000000"
    yield from (f"LIMIT_USAGE_FOR_NS|acme|\n{counters}", f"CODE_UNIT_FINISHED|{_JOB}", "EXECUTION_FINISHED")


def _read(events: Iterator[str]) -> Cost:
    with Path("job.log").open("w") as file:
        file.writelines(f"02:00:00.7 ({10**7 + number * 100})|{text}\n" for number, text in enumerate(events))
    return command("logs", "job.log", "--size", _RECORDS, shows=f"Recommended size for {_JOB}: {_RECORDS}")
