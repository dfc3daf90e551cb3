"""Keeping track of the records that a transaction tried to save and did not."""

from collections.abc import Sequence

from sfsim.database.dml.change import Change, Operation
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.records.record import Record
from sfsim.trace import LostWrite

_BY_ID_ALONE = (Operation.DELETE, Operation.UNDELETE)


def note(txn: Transaction, operation: Operation, changes: list[Change], first: RowError) -> None:
    for change in changes:
        record, error = change.record, change.errors[0] if change.errors else first
        lost = LostWrite(
            operation, record.sobject.name, change.id, error, bool(change.errors), txn.meter.place
        )
        txn.lost_writes[_key(operation, record)] = (lost, record)


def forget_retried(txn: Transaction, operation: Operation, saved: list[Change]) -> None:
    """Forget lost writes that have now been saved.

    The save must set the same fields, so one that only flags the failure does not count.
    """
    for change in saved:
        key = _key(operation, change.record)
        if key in txn.lost_writes and (
            operation in _BY_ID_ALONE or txn.lost_writes[key][1].keys() <= change.record.keys()
        ):
            del txn.lost_writes[key]


def note_publish_result(txn: Transaction, event: Record, errors: Sequence[RowError]) -> None:
    """Record a failed publish as a lost write. Publishing throws nothing, and few jobs read its results."""
    if errors:
        lost = LostWrite("publish", event.sobject.name, None, errors[0], True, txn.meter.place)
        txn.lost_writes[id(event)] = (lost, event)
    else:
        txn.lost_writes.pop(id(event), None)


def _key(operation: Operation, record: Record) -> object:
    return operation if operation in _BY_ID_ALONE else None, dict.get(record, "Id") or id(record)
