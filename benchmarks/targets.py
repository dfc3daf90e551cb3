"""Every benchmark, with its usual size and its target."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Baseline:
    label: str
    function: str
    times: float = inf  # the benchmark may take at most this many times as long
    size: int | None = None  # where it is not the benchmark's


@dataclass(frozen=True)
class Benchmark:
    title: str  # with a place for the size
    function: str  # as module.name, so that each process imports only what it needs
    size: int = 0  # 0 where there is nothing to scale
    seconds: float = inf
    megabytes: float = inf
    baseline: Baseline | None = None
    largest: float = inf  # the size past which it takes too much memory, or passes one of the org's limits
    on_request: bool = False  # It takes minutes, so it runs only when it is named.


_MILLION = 1_000_000
_DUCKDB = "every query in DuckDB"
_WITH_TWO_WORKERS = 1 / 1.6
_PEER = "simple-mockforce"

BENCHMARKS = {
    "help": Benchmark("`sfsim --help`", "commands.show_help", seconds=0.3),
    "demo": Benchmark("`sfsim demo`", "commands.demo", seconds=10),
    "check-sample": Benchmark("`check`, the sample project", "commands.check_sample", seconds=10),
    "check": Benchmark("`check`, {:,} batch jobs", "commands.check", 50, 90, 2_000),
    "check-workers": Benchmark(
        "`check`, {:,} batch jobs, two workers",
        "commands.check_with_two_workers",
        50,
        baseline=Baseline("one worker", "commands.check_with_one_worker", _WITH_TWO_WORKERS),
    ),
    "test-workers": Benchmark(
        "`test`, {:,} Apex tests, two workers",
        "commands.test_with_two_workers",
        1_000,
        baseline=Baseline("one worker", "commands.test_with_one_worker", _WITH_TWO_WORKERS),
    ),
    "recalc": Benchmark(
        "Recalculate {:,} rules",
        "batch.recalculation",
        50_000,
        5,
        baseline=Baseline(_DUCKDB, "batch.recalculation_in_duckdb"),
    ),
    "recalc-million": Benchmark(
        "Recalculate {:,} rules",
        "batch.recalculation",
        _MILLION,
        120,
        3_000,
        Baseline("a tenth of them", "batch.recalculation", 12, _MILLION // 10),
        _MILLION,
    ),
    "cleanup": Benchmark(
        "Clean up {:,} rows",
        "batch.cleanup",
        _MILLION,
        15,
        baseline=Baseline(_DUCKDB, "batch.cleanup_in_duckdb"),
        largest=_MILLION,
    ),
    "tune-queries": Benchmark(
        "`batch tune`, {:,} rules, bound by queries", "commands.tune_for_queries", 50_000, 20
    ),
    "tune-cpu": Benchmark("`batch tune`, {:,} rules, bound by CPU", "commands.tune_for_cpu", 50_000, 20),
    "load": Benchmark(
        "`data load`, {:,} rows of 11 columns", "commands.load", _MILLION, 20, largest=_MILLION
    ),
    "log": Benchmark(
        "`logs`, one transaction of {:,} MB", "debug_logs.one_transaction", 20, 3, 300, largest=200
    ),
    "log-job": Benchmark("`logs`, a whole job of {:,} MB", "debug_logs.whole_job", 20, 3, 300, largest=200),
    "history": Benchmark("`data load`, a week of {:,} jobs", "commands.load_history", 100_000, 10),
    "query": Benchmark("`query` by Id among {:,} rows", "commands.query", _MILLION, 1.5, largest=_MILLION),
    "update": Benchmark("`exec`, updating one of {:,} rows", "commands.update", _MILLION, largest=_MILLION),
    "idle": Benchmark("Three vendors, idle for {:,} days", "scheduler.idle", 30, 15),
    "year": Benchmark(
        "Three vendors, idle for {:,} days",
        "scheduler.idle",
        365,
        megabytes=1_000,
        baseline=Baseline("30 days", "scheduler.idle", 14, 30),
        largest=365,
    ),
    "month": Benchmark(
        "`run`, three vendors for a month, {:,} Leads a day, with the report",
        "commands.month",
        500,
        60,
        1_000,
    ),
    "suggest": Benchmark("`schedule suggest`, {:,} schedules", "timetable.suggest", 100, 60, largest=100),
    "loop": Benchmark(
        "Apex loop of {:,} rounds",
        "apex.loop",
        500_000,
        baseline=Baseline("plain CPython", "apex.loop_in_python", 15),
        largest=500_000,
    ),
    "apex-batch": Benchmark("Apex batch, a query for each of {:,} records", "apex.batch", 20_000, 3),
    "flows": Benchmark("Apex batch, two flows on each of {:,} records", "flows.batch", 50_000, 15),
    "flows-large": Benchmark(
        "Apex batch, two flows on each of {:,} records",
        "flows.batch",
        500_000,
        baseline=Baseline("a tenth of them", "flows.batch", 12, 50_000),
        largest=500_000,
    ),
    "deploy": Benchmark("`deploy`, {:,} lines", "commands.deploy", 46_000, 5),
    "reopen": Benchmark("`exec`, one statement in an org of {:,} lines", "commands.reopen", 46_000, 1.5),
    "api-queries": Benchmark(
        "API, a query for every ten of {:,} rows",
        "api.queries",
        10_000,
        baseline=Baseline(_PEER, "api.queries_on_mockforce", 0.01),
    ),
    "api-inserts": Benchmark(
        "API, {:,} single inserts",
        "api.inserts",
        10_000,
        baseline=Baseline(_PEER, "api.inserts_on_mockforce", 1),
    ),
}

_WIDE = 200_000
for _name, _title, _function, _seconds, _megabytes, _in_duckdb in (
    ("load", "`data load`, {:,} rows of 200 fields", "load", 25, 1_200, "large.load_in_duckdb"),
    ("count", "`query`, `COUNT()` of {:,} wide rows", "count", 1.5, 300, "large.count_in_duckdb"),
    ("first", "`query`, `LIMIT 1` among {:,} wide rows", "first", 1.5, 300, ""),
    ("batch", "`batch run`, updating {:,} wide rows, with a trigger and 15 formulas", "batch", 30, 1_200, ""),
):
    _duckdb = Baseline("DuckDB alone", _in_duckdb) if _in_duckdb else None
    _tenth = Baseline("a tenth of them", f"large.{_function}", 12, _WIDE)
    BENCHMARKS[f"wide-{_name}"] = Benchmark(_title, _tenth.function, _WIDE, _seconds, _megabytes, _duckdb)
    BENCHMARKS[f"huge-{_name}"] = Benchmark(
        _title, _tenth.function, 10 * _WIDE, inf, 3_000, _tenth, 10 * _WIDE, True
    )
BENCHMARKS["huge-children"] = Benchmark(
    "`batch run`, {:,} narrow rows, querying each chunk's children",
    "large.children",
    10 * _MILLION,
    20 * 60,
    4_000,
    largest=10 * _MILLION,
    on_request=True,
)

# A job that runs this query in every chunk may take twelve times as long for ten times the rows.
_QUERIES = {
    "plain": "`WHERE Done__c = false LIMIT 200`",
    "sharing": "the same, as a user who sees half",
    "all_rows": "the same with `ALL ROWS`",
    "now": "the same with a `NOW()` formula that half fail",
    "semi_join": "the same with `IN (SELECT ...)`",
    "anti_join": "`Id NOT IN (SELECT ...)`, whose inner rows it adds",
    "count": "`COUNT()` as a user who sees half",
    "hidden_parent": "`!=` on a parent that may be hidden",
}


def _linear(title: str, function: str, size: int) -> Benchmark:
    tenth = Baseline("a tenth of them", function, 12, size // 10)
    return Benchmark(title, function, size, baseline=tenth, largest=size)


for _name, _query in _QUERIES.items():
    _key, _title = f"chunks-{_name.replace('_', '-')}", f"{{:,}} rows; in each chunk, {_query}"
    BENCHMARKS[_key] = _linear(f"Apex batch, {_title}", f"queries.{_name}", 200_000)
    BENCHMARKS[f"{_key}-whole"] = _linear(f"`batch run`, {_title}", f"queries.{_name}_command", 200_000)
# This one calls DuckDB in every chunk, since its value changes. A call reads a block of about 120,000 rows.
BENCHMARKS["chunks-after-last"] = Benchmark(
    "Apex batch, {:,} rows; in each chunk, `WHERE Id > :last ORDER BY Id LIMIT 200`",
    "queries.after_last",
    200_000,
    baseline=Baseline("a tenth of them", "queries.after_last", size=20_000),
    largest=200_000,
)
BENCHMARKS["last-job"] = _linear(
    "{:,} chained jobs that each read the last one's row", "queries.last_job", 8_000
)
BENCHMARKS["activities"] = _linear(
    "Delete an account's {:,} tasks, newest first", "queries.activities", 200_000
)
