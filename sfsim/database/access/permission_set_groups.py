"""A permission set group grants what its permission sets grant, less what its muting permission set mutes.

As on the platform, the sum is kept as a permission set of the type Group, which is what users get.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sfsim.store.store import Store
from sfsim.store.table import Row

if TYPE_CHECKING:
    from sfsim.database.database import Database

_SUBJECTS = {
    "ObjectPermissions": "SobjectType",
    "FieldPermissions": "Field",
    "SetupEntityAccess": "SetupEntityId",
}
_READ = "PermissionsRead"
# Muting a right also mutes those that depend on it.
_DEPENDENTS = {
    "PermissionsEdit": ("PermissionsDelete", "PermissionsModifyAllRecords"),
    "PermissionsDelete": ("PermissionsModifyAllRecords",),
    "PermissionsViewAllRecords": ("PermissionsModifyAllRecords",),
}


def combined_set(store: Store, group_id: str | None) -> Row | None:
    sets = store.table("PermissionSet").where("PermissionSetGroupId", group_id) if group_id else ()
    return next(iter(sets), None)


def recalculate(db: "Database", group_id: str) -> None:
    store = db.store
    group = store.table("PermissionSetGroup").change(group_id, Status="Updated")
    components = store.table("PermissionSetGroupComponent").where("PermissionSetGroupId", group_id)
    members = [each["PermissionSetId"] for each in components]
    granting = store.table("PermissionSet").get_many(members)
    muting = store.table("MutingPermissionSet").get_many(members)
    combined = combined_set(store, group_id) or db.writer("PermissionSet", db.admin_id).add(
        Name=group["DeveloperName"], Type="Group", PermissionSetGroupId=group_id
    )
    powers = dict.fromkeys(_rights([combined]), False) | dict.fromkeys(
        _rights(granting) - _rights(muting), True
    )
    store.table("PermissionSet").change(combined["Id"], Label=group.get("MasterLabel"), **powers)
    for sobject in _SUBJECTS:
        _combine(db, sobject, combined["Id"], granting, muting)


def _combine(
    db: "Database", sobject: str, set_id: str, granting: Sequence[Row], muting: Sequence[Row]
) -> None:
    table, writer = db.store.table(sobject), db.writer(sobject, db.admin_id)
    for row in table.where("ParentId", set_id):
        table.remove(row["Id"])
    muted_rows = _by_subject(db.store, sobject, muting)
    for subject, rows in _by_subject(db.store, sobject, granting).items():
        muted = _rights(muted_rows.get(subject, ()))
        if _READ in muted or (subject in muted_rows and sobject == "SetupEntityAccess"):
            continue
        muted |= {dependent for right in muted for dependent in _DEPENDENTS.get(right, ())}
        named = {name: rows[0].get(name) for name in ("SobjectType", "SetupEntityType", _SUBJECTS[sobject])}
        writer.add(ParentId=set_id, **named, **dict.fromkeys(sorted(_rights(rows) - muted), True))


def _by_subject(store: Store, sobject: str, holders: Sequence[Row]) -> dict[str, list[Row]]:
    grouped: dict[str, list[Row]] = {}
    for holder in holders:
        for row in store.table(sobject).where("ParentId", holder["Id"]):
            grouped.setdefault(row[_SUBJECTS[sobject]].lower(), []).append(row)
    return grouped


def _rights(rows: Sequence[Row]) -> set[str]:
    return {name for row in rows for name, value in row.items() if value and name.startswith("Permissions")}
