"""Approval.lock and Approval.unlock. Documented: both count as DML, and are rolled back like it."""

from collections.abc import Sequence

from sfsim.database.dml.approval_locks import APPROVAL_LOCKS
from sfsim.database.dml.change import (
    ENTITY_IS_DELETED,
    Change,
    Operation,
    Options,
    SaveResult,
    without_errors,
)
from sfsim.database.dml.statement import one_statement, report_failures
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.records.record import Record


def set_locks(
    txn: Transaction, operation: Operation, records: Sequence[Record], options: Options
) -> list[SaveResult]:
    """Run a LOCK or UNLOCK operation. No trigger fires."""
    if not records:
        return []
    with one_statement(txn, operation, records):
        changes = [Change(index, record, dict.get(record, "Id")) for index, record in enumerate(records)]
        for change in changes:
            if change.id is None:
                change.fail(
                    RowError("MISSING_ARGUMENT", f"Id not specified in a call to {operation.lower()}")
                )
            elif txn.db.find_row(change.id, deleted=True):
                change.fail(ENTITY_IS_DELETED)
            elif not txn.db.find_row(change.id):
                change.fail(RowError("INVALID_CROSS_REFERENCE_KEY", "invalid cross reference id"))
        report_failures(txn, operation, changes, options)
        locks = txn.db.store.state(APPROVAL_LOCKS)
        for change in without_errors(changes):
            locks.put(str(change.id), {"is_locked": operation is Operation.LOCK})
        return [SaveResult(change.id, change.errors) for change in changes]
