"""The stages that build a row and store it, on insert and update."""

from sfsim.database.behaviour import behaviour_of
from sfsim.database.code import TriggerEvent
from sfsim.database.dml import checks, picklists, triggers
from sfsim.database.dml.assigning import Assigner
from sfsim.database.dml.change import ENTITY_IS_DELETED, Change, Operation
from sfsim.database.dml.rolling_up import has_consequences
from sfsim.database.dml.save import Save
from sfsim.database.rows import RowWriter, assign
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.shares import share_names
from sfsim.store.lazy_row import differing_fields
from sfsim.store.store import Store
from sfsim.store.table import Row


def start_from_defaults(save: Save) -> None:
    by_record_type: dict[str | None, Row] = {}
    for change in save.changes:
        if change.id:
            change.fail(
                RowError("INVALID_FIELD_FOR_INSERT_UPDATE", "cannot specify Id in an insert call", ("Id",))
            )
        record_type_id = dict.get(change.imposed or change.record, "RecordTypeId")
        if record_type_id not in by_record_type:
            by_record_type[record_type_id] = _defaults(save.txn, save.sobject, save.writer, record_type_id)
        change.new = dict(by_record_type[record_type_id])


def _defaults(txn: Transaction, sobject: SObjectType, writer: RowWriter, record_type_id: str | None) -> Row:
    defaults = writer.defaults_for(record_type_id)
    if sobject.record_type_values:
        defaults = picklists.with_typed_defaults(txn.db.store, sobject, defaults)
    if sobject.kind is ObjectKind.HIERARCHY_SETTING:
        defaults["SetupOwnerId"] = txn.db.organization["Id"]
    if record_type_id:  # the record's own value is checked later, with its other values
        defaults.pop("RecordTypeId", None)
    return defaults


def load_old_rows(save: Save) -> None:
    live, deleted = save.store.table(save.sobject.name), save.store.bin(save.sobject.name)
    for change in save.changes:
        if change.id is None:
            call = "an update" if save.operation is Operation.UPDATE else "a delete"
            change.fail(RowError("MISSING_ARGUMENT", f"Id not specified in {call} call"))
        elif old := live.get(change.id):
            change.old = old
        elif change.id in deleted:
            change.fail(ENTITY_IS_DELETED)
        else:
            change.fail(RowError("INVALID_CROSS_REFERENCE_KEY", "invalid cross reference id"))


def start_from_old_rows(save: Save) -> None:
    for change in save.changes:
        change.new = change.old.copy()


def assign_values(save: Save) -> None:
    assigner = Assigner(save.txn, save.sobject, save.options)
    for change in save.passing:
        assigner.assign(change, change.record)
        if change.imposed:
            assign(change.new, change.imposed)


def run_before_triggers(event: TriggerEvent, save: Save) -> None:
    if seen := triggers.fire(event, save):
        assigner = Assigner(save.txn, save.sobject, save.options)
        for change, record in seen:
            assigner.assign(change, record.touched())
            _catch_up(save.store, save.sobject, change)


def store_rows(save: Save) -> None:
    store, sobject, writer, kept = save.store, save.sobject, save.writer, save.options.kept
    table, is_followed = store.table(sobject.name), has_consequences(save.written, sobject)
    before_store = behaviour_of(save.sobject).before_store
    for change in save.passing:
        row, old = change.new, change.old
        if kept:
            row.update(kept[change.index])
        elif before_store:
            before_store(save.txn, change)
        if change.errors:
            continue
        if sobject.unique_fields and (error := checks.duplicate(store, sobject, row, old)):
            change.fail(error)
        elif not old:
            writer.complete_new(row)
            table.put(row["Id"], row)
        elif sobject.own_lookups and (error := checks.circular(store, sobject, row, old)):
            change.fail(error)
        else:
            table.put(row["Id"], writer.complete_changed(row, old))
            if row.get("OwnerId") != old.get("OwnerId"):
                drop_manual_shares(store, sobject, row["Id"])
        if is_followed and not change.errors:
            save.written.add(sobject, old, row, change)


def _catch_up(store: Store, sobject: SObjectType, change: Change) -> None:
    """Refresh the row, since a before trigger's DML may have deleted it or changed its calculated fields."""
    current = store.table(sobject.name).get(change.old["Id"]) if change.old else change.old
    if current is None:
        change.fail(ENTITY_IS_DELETED)
    elif current is not change.old:
        changed = differing_fields(change.old, current)
        untouched = [name for name in changed if change.new.get(name) == change.old.get(name)]
        assign(change.new, {name: current.get(name) for name in untouched})


def drop_manual_shares(store: Store, sobject: SObjectType, record_id: str) -> None:
    name, record_field, _ = share_names(sobject)
    for share in store.table(name).where(record_field, record_id):
        if share.get("RowCause") in ("Manual", "Owner"):  # an Owner row exists only if it came from an export
            store.table(name).remove(share["Id"])
