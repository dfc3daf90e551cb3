"""Running a SOSL search. In a test it finds only the records given to Test.setFixedSearchResults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sfsim.apex.runtime.data import bind_value, hold_rows
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.types import SOBJECT, list_of, sobject_type
from sfsim.limits.table import Limit

RESULTS = list_of(list_of(SOBJECT))


@dataclass
class FixedResults:
    ids: list[str] = field(default_factory=list)


def search(rt: Runtime, text: str, binds: Mapping[str, Any], user_mode: bool | None = None) -> ApexList:
    """A list of records for each object that the search returns."""
    txn = rt.txn
    values = {name: bind_value(value) for name, value in binds.items()}
    fixed_ids = rt.state(FixedResults).ids if rt.in_test else None
    results = rt.db.queries.search(text, values, txn.caller(rt.access(user_mode)), fixed_ids)
    rows = sum(len(result.records) for result in results)
    for observer in rt.db.observers:
        observer.searched(txn, text, rows)
    txn.meter.charge(Limit.SOSL_QUERIES)
    txn.spend_on_query(rows)
    lists = (ApexList(list_of(sobject_type(result.sobject.name)), result.records) for result in results)
    return ApexList(RESULTS, [hold_rows(rt, records) for records in lists])
