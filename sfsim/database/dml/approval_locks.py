"""Approval locks, which let only administrators change a record and its details.

They are not the row locks of sfsim.database.locks: they last until the record is unlocked.
"""

from typing import TypedDict

from sfsim.database.access.permissions import Permission
from sfsim.database.dml.save import Save
from sfsim.errors import RowError
from sfsim.schema.unknowns import caveat
from sfsim.store.states import StateTable
from sfsim.store.store import Store


class _ApprovalLock(TypedDict):
    is_locked: bool


# By record Id: the last lock or unlock that code asked for.
APPROVAL_LOCKS = StateTable[_ApprovalLock]("approval locks")
_LOCKED = RowError("ENTITY_IS_LOCKED", "This record is locked. If you need to edit it, contact your admin.")
_WITHOUT_SHARING = caveat(
    "Code that runs without sharing was refused a record under an approval lock. Reports differ on whether "
    "a real org lets it through."
)


def is_locked(store: Store, record_id: str | None) -> bool:
    """A record is also locked while a loaded approval request for it is pending."""
    if lock := store.state(APPROVAL_LOCKS).get(record_id):
        return lock["is_locked"]
    requests = store.table("ProcessInstance").where("TargetObjectId", record_id)
    return any(request.get("Status") == "Pending" for request in requests)


def check_unlocked(save: Save) -> None:
    """Fail changes to locked records. Values that the platform writes, such as roll-ups, are allowed."""
    store, txn = save.store, save.txn
    may_have_locks = len(store.state(APPROVAL_LOCKS)) or len(store.table("ProcessInstance"))
    if not may_have_locks or txn.db.user(txn.user_id).may(Permission.MODIFY_ALL, save.sobject):
        return
    names = ("Id", *save.sobject.masters)
    for change in save.passing:
        is_by_platform = change.imposed and not change.record
        ids = {row.get(name) for row in (change.old, change.new) for name in names}
        if not is_by_platform and any(is_locked(store, each) for each in ids):
            change.fail(_LOCKED)
            if not (save.options.access or txn.access).sharing:
                txn.reach(_WITHOUT_SHARING)
