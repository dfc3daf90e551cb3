"""Running the queued actions of time-based workflow and case escalation."""

from collections.abc import Callable, Sequence

from sfsim.database.access.permissions import SYSTEM_MODE
from sfsim.database.dml.change import Change, Operation, Options
from sfsim.database.dml.save import Save
from sfsim.database.transaction import Transaction
from sfsim.errors import DmlException, FailedRow
from sfsim.records.record import Record
from sfsim.scheduler.waiting import SomeFailed, Waiting
from sfsim.schema.rules import Definition, RuleKind


def run_due(
    txn: Transaction, entries: Sequence[Waiting], kind: RuleKind, act: Callable[[Save, Definition], None]
) -> None:
    """Call `act` for the entries' records.

    It gets them as a Save that has been written and has changed nothing.
    """
    name = entries[0]["name"]
    owner, _, own_name = name.partition(".")
    sobject = txn.db.schema[owner]
    if (rule := sobject.definition(kind, own_name)) is None:
        txn.caveat(f"The {kind} {name} is no longer active, so sfsim dropped its pending actions.")
        return
    rows = txn.db.store.table(sobject.name).get_many([entry["key"] for entry in entries])
    changes = [Change(index, Record(sobject), row["Id"], row, row.copy()) for index, row in enumerate(rows)]
    Save(txn, sobject, Operation.UPDATE, changes, Options(access=SYSTEM_MODE)).run(
        [lambda save: act(save, rule)]
    )
    if failed := [each for each in changes if each.errors]:
        failures = [FailedRow(each.index, each.id, each.errors, sobject.name) for each in failed]
        raise SomeFailed(DmlException.of(Operation.UPDATE, failures), [each.old["Id"] for each in failed])
