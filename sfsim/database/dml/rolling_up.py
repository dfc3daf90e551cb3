"""What follows a write: side effects on other rows, and saves of parents whose summaries change."""

from collections.abc import Callable, Mapping

from sfsim.database.behaviour import behaviour_of
from sfsim.database.calculated.summaries import RollUp
from sfsim.database.dml.change import Change
from sfsim.database.dml.row_changes import RowChanges
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.schema.objects import SObjectType
from sfsim.store.table import Row

UpdateParents = Callable[[Transaction, str, Mapping[str, Row]], list[Change]]


def has_consequences(written: RowChanges, sobject: SObjectType) -> bool:
    """Whether a change to this object's rows has side effects or feeds a summary, and must be collected."""
    behaviour = behaviour_of(sobject)
    is_followed = written.has_effects and (behaviour.follow or behaviour.master_values)
    return bool(is_followed or written.txn.db.schema.summaries(sobject))


def take_effect(written: RowChanges) -> None:
    if not written.has_effects:
        return
    for name, rows in written.by_object.items():
        if follow := behaviour_of(written.txn.db.schema[name]).follow:
            follow(written.txn, rows.changes)


def roll_up(written: RowChanges, update: UpdateParents) -> None:
    """Update the parents' summaries. If a parent cannot be saved, the children that changed it fail."""
    txn, db = written.txn, written.txn.db
    for name, rows in written.by_object.items():
        child = db.schema[name]
        summaries = {parent.name: fields for parent, fields in db.schema.summaries(child)}
        master_values = behaviour_of(child).master_values if written.has_effects else None
        master = child.by_name[child.masters[0]].reference_to[0] if master_values else None
        if master:
            summaries.setdefault(master, [])
        # An undeleted row is new to its parents.
        row_changes = [({} if old.get("IsDeleted") else old, new) for old, new in rows.changes]
        for parent_name, fields in summaries.items():
            parent = db.schema[parent_name]
            roll_ups = [RollUp(db, parent, field) for field in fields]
            values = _new_summaries(written, parent, roll_ups, row_changes, rows.version)
            if master_values and parent_name == master:
                for key, totals in master_values(txn, row_changes).items():
                    values.setdefault(key, {}).update(totals)
            changes = update(txn, parent_name, values)
            if errors := {change.id: change.errors for change in changes if change.errors}:
                lookups = [*child.masters, *(each.foreign_key for each in roll_ups)]
                for row_change, cause in zip(row_changes, rows.causes, strict=True):
                    for parent_id in (row.get(lookup) for row in row_change for lookup in lookups):
                        cause.errors = cause.errors or errors.get(parent_id, ())


def _new_summaries(
    written: RowChanges,
    parent: SObjectType,
    roll_ups: list[RollUp],
    row_changes: list[RowChange],
    version: int,
) -> dict[str, Row]:
    rows = written.txn.db.store.table(parent.name)
    values: dict[str, Row] = {}
    for each in roll_ups:
        name = each.field.name
        for key, value in each.moved(row_changes, version).items():
            if value != rows[key].get(name) and key not in written.restored:
                values.setdefault(key, {})[name] = value
    return values
