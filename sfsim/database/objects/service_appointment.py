"""The status category and parent type are derived. Account, contact and duration come from the parent."""

from collections.abc import Sequence
from functools import partial

from sfsim.database.behaviour import Behaviour
from sfsim.database.objects._field_work import DURATIONS, ends_after_start, shown_from_parent, status_category
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row

_COUNT = "ServiceAppointmentCount"
_PERIODS = (
    ("SchedStartTime", "SchedEndTime"),
    ("ActualStartTime", "ActualEndTime"),
    ("ArrivalWindowStartTime", "ArrivalWindowEndTime"),
    ("EarliestStartTime", "DueDate"),
)


def _from_parent(row: Row, old: Row, store: Store) -> Row:
    parent, kind = store.find(row.get("ParentRecordId")), store.schema.of_id(row.get("ParentRecordId", ""))
    values = shown_from_parent(store, row) | {"ParentRecordType": kind and kind.name}
    if "StatusCategory" in parent:
        values |= {name: row.get(name, parent.get(name)) for name in ("ContactId", "WorkTypeId")}
        if "Duration" in parent and "Duration" not in row:
            values |= {"Duration": parent["Duration"], "DurationType": parent.get("DurationType")}
    return values


def _count_on_parents(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    """Assumed: the parent's triggers do not fire."""
    store = txn.db.store
    for parent_id in dict.fromkeys((old or new).get("ParentRecordId", "") for old, new in row_changes):
        kind, parent = store.schema.of_id(parent_id), store.find(parent_id)
        if kind and parent and _COUNT in kind.by_name:
            count = len(store.table("ServiceAppointment").finder("ParentRecordId")(parent_id))
            if count != parent.get(_COUNT):
                store.table(kind.name).change(parent_id, **{_COUNT: count})


BEHAVIOUR = Behaviour(
    derivations=[status_category("ServiceAppointment"), (("ParentRecordId",), _from_parent), *DURATIONS],
    rules=[partial(ends_after_start, start, end) for start, end in _PERIODS],
    follow=_count_on_parents,
)
