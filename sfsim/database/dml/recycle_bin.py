"""The Recycle Bin: undelete, emptying and expiry.

A deleted row's LastModifiedDate is its time of deletion.
"""

from datetime import datetime
from typing import TypedDict

from sfsim.clock import DAY_MS, from_ms
from sfsim.database.behaviour import behaviour_of
from sfsim.database.calculated.activities import discount_deleted_activities
from sfsim.database.calculated.summaries import recount
from sfsim.database.database import Database
from sfsim.database.dml import checks
from sfsim.database.dml.change import (
    ENTITY_IS_DELETED,
    Change,
)
from sfsim.database.dml.rolling_up import has_consequences
from sfsim.database.dml.row_changes import RowChanges
from sfsim.database.dml.save import Save
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.fields import OnDelete
from sfsim.schema.unknowns import assumed
from sfsim.store.states import StateTable
from sfsim.store.store import Area
from sfsim.store.table import Row


class _Deletion(TypedDict):
    cascaded: list[str]  # the Ids of the rows that were deleted with it
    cleared: list[list[str]]  # for each lookup that was cleared: its row's Id, its name and its value


class _Emptied(TypedDict):
    """A row that can no longer be restored, but still shows with ALL ROWS."""

    at_ms: int


DELETIONS = StateTable[_Deletion]("deletions")  # by the deleted row's Id
_EMPTIED = StateTable[_Emptied]("emptied")
_KEPT_MS = 15 * DAY_MS
_EMPTIED_KEPT_MS = DAY_MS
_NOT_IN_BIN = RowError("UNDELETE_FAILED", "Entity is not in the recycle bin")


def load_deleted_rows(save: Save) -> None:
    for change in save.changes:
        if change.id is None:
            change.fail(RowError("MISSING_ARGUMENT", "Id not specified in an undelete call"))
        elif row := _restorable(save.txn.db, change.id):
            change.old = row
        else:
            change.fail(_NOT_IN_BIN)


def restore_rows(save: Save) -> None:
    table = save.store.table(save.sobject.name)
    for change in save.passing:
        change.fail_if(_restore_family(save.txn, change, save.written))
        if not change.errors:
            change.new, change.old = table[change.old["Id"]], {}


def recount_restored_rows(save: Save) -> None:
    db, restored = save.txn.db, save.written.restored
    discount_deleted_activities(db, save.txn.user_id, restored)
    for member_id, member in reversed(restored.items()):  # recounted, because a child may have stayed deleted
        recount(db, member, member.summary_fields, [member_id])
    for change in save.passing:
        change.new = db.store.table(save.sobject.name)[change.new["Id"]]


def _restorable(db: Database, record_id: str) -> Row | None:
    row = db.find_row(record_id, deleted=True)
    if row is None or record_id in db.store.state(_EMPTIED):
        return None
    return None if _was_deleted_by(row, from_ms(db.clock.now_ms - _KEPT_MS)) else row


def _was_deleted_by(row: Row, moment: datetime) -> bool:
    """Some objects, such as ContentDocumentLink, have no LastModifiedDate. A few have no time at all."""
    deleted_at: datetime | None = row.get("LastModifiedDate") or row.get("SystemModstamp")
    return deleted_at is not None and deleted_at <= moment


def _family(db: Database, record_id: str) -> list[str]:
    """List the row and those that were deleted with it, parents first."""
    deletion = db.store.state(DELETIONS).get(record_id)
    return [record_id, *(deletion["cascaded"] if deletion else ())]


def _restore_family(txn: Transaction, change: Change, written: RowChanges) -> RowError | None:
    db, record_id = txn.db, change.old["Id"]
    family = dict.fromkeys(_family(db, record_id))
    for member_id in family:
        sobject, row = db.schema.of_id(member_id), _restorable(db, member_id)
        if sobject is None or row is None:
            continue
        gone = [
            lookup
            for lookup in sobject.lookups
            if (parent_id := row.get(lookup.name))
            and parent_id not in family
            and db.find_row(parent_id, deleted=True)
        ]
        if any(lookup.on_delete is OnDelete.CASCADE for lookup in gone):
            if member_id == record_id:
                return ENTITY_IS_DELETED
            continue  # its other master is still deleted
        if error := checks.duplicate(db.store, sobject, row, {}):
            return error
        live = row | db.writer(sobject, txn.user_id).modified | {"IsDeleted": False}
        for lookup in gone:
            del live[lookup.name]
        db.store.bin(sobject.name).remove(member_id)
        db.store.table(sobject.name).put(member_id, live)
        if has_consequences(written, sobject):
            written.add(sobject, row, live, change)
        written.restored[member_id] = sobject
    _restore_lookups(db, record_id)
    return None


def _restore_lookups(db: Database, record_id: str) -> None:
    deletions = db.store.state(DELETIONS)
    for child_id, field, parent_id in deletions[record_id]["cleared"] if record_id in deletions else ():
        sobject, live = db.schema.of_id(child_id), db.find_row(child_id)
        row = live or db.find_row(child_id, deleted=True)  # reported: even if it is in the bin by now
        # Unless it has been set to another parent since.
        if sobject and row and field not in row and db.find_row(parent_id):
            table = db.store.table(sobject.name) if live else db.store.bin(sobject.name)
            table.change(child_id, **{field: parent_id})
    deletions.remove(record_id)


def empty(txn: Transaction, record_id: str) -> tuple[RowError, ...]:
    if _restorable(txn.db, record_id) is None:
        return (RowError("INVALID_ID_FIELD", "invalid record id; no recycle bin entry found"),)
    if not (user := txn.db.user(txn.user_id)).modifies_all_data:
        fix = "without Modify All Data, a user can empty only their own and their subordinates' bins"
        txn.reach(assumed("right", "to empty the Recycle Bin", user.row["Username"], fix))
    _mark_emptied(txn, record_id)
    return ()


def bypass(save: Save) -> None:
    """Empty the deleted rows from the Recycle Bin at once, for objects that cannot be undeleted."""
    for change in save.passing if behaviour_of(save.sobject).skips_recycle_bin else ():
        _mark_emptied(save.txn, change.old["Id"])


def _mark_emptied(txn: Transaction, record_id: str) -> None:
    for member_id in _family(txn.db, record_id):
        txn.db.store.state(_EMPTIED).put(member_id, {"at_ms": txn.start_ms})


def purge_expired(db: Database) -> None:
    """Permanently remove the rows whose time in the Recycle Bin is over."""
    store, now_ms = db.store, db.clock.now_ms
    emptied, deletions, oldest = store.state(_EMPTIED), store.state(DELETIONS), from_ms(now_ms - _KEPT_MS)
    due = {key for key, entry in emptied.items() if entry["at_ms"] <= now_ms - _EMPTIED_KEPT_MS}
    for _, table in store.objects_with_rows(Area.RECYCLE_BIN):
        for key in [k for k, row in table.items() if k in due or _was_deleted_by(row, oldest)]:
            for holder in (table, emptied, deletions):
                if key in holder:
                    holder.remove(key)
