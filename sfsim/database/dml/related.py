"""Saves that the platform makes itself, as when a line item changes its opportunity.

They go through the whole order of execution, so their triggers use the caller's limits. They do not count as
DML statements or rows, and they ignore permissions and read-only fields.
"""

from collections.abc import Iterable, Sequence

from sfsim.database.dml.change import Change, Operation
from sfsim.database.dml.order import SECOND_PASS, run_in_pieces, update_related
from sfsim.database.dml.save import Save
from sfsim.database.transaction import Transaction
from sfsim.records.record import Record
from sfsim.store.table import Row

__all__ = ["delete_related", "fail_with", "insert_related", "second_pass", "update_related"]


def insert_related(txn: Transaction, name: str, rows: Iterable[Row]) -> list[Change]:
    """Insert rows whose values are in stored form. Each returned Change has its `errors` or its `new` row."""
    sobject = txn.db.schema[name]
    changes = [Change(index, Record(sobject), None, imposed=row) for index, row in enumerate(rows)]
    return run_in_pieces(txn, sobject, Operation.INSERT, changes)


def delete_related(txn: Transaction, name: str, ids: Iterable[str]) -> list[Change]:
    sobject = txn.db.schema[name]
    changes = [Change(index, Record(sobject), key) for index, key in enumerate(ids)]
    return run_in_pieces(txn, sobject, Operation.DELETE, changes)


def second_pass(save: Save, updates: Sequence[tuple[Change, Row]]) -> None:
    """Write field updates to records that this save has stored, each with its values by field name.

    The values are checked like a caller's. On update, `Trigger.old` stays what it was in the first pass.
    """
    again = [
        Change(index, Record(save.sobject, values), first.new["Id"], original=first.old)
        for index, (first, values) in enumerate(updates)
    ]
    run_in_pieces(save.txn, save.sobject, Operation.UPDATE, again, stages=SECOND_PASS)
    for (first, _), change in zip(updates, again, strict=True):
        fail_with(first, [change])


def fail_with(change: Change, related: Iterable[Change]) -> None:
    """Fail the record if a related record that the platform saved for it has failed."""
    for each in related:
        change.errors = change.errors or each.errors
