"""What an administrator does in Setup: users, roles, permissions and org-wide defaults."""

from collections.abc import Iterable
from dataclasses import replace

from sfsim.clock import typed_zone
from sfsim.database.access.permissions import Permission
from sfsim.database.database import Database
from sfsim.database.dml.change import Operation
from sfsim.database.dml.statement import save
from sfsim.database.transaction import Transaction
from sfsim.errors import InputError, did_you_mean
from sfsim.records.record import Record
from sfsim.schema.objects import ObjectKind, SharingModel
from sfsim.setup.new_org import user_values
from sfsim.store.table import Row


def _insert(db: Database, sobject: str, *rows: Row) -> list[str]:
    records = [Record.of(db.schema[sobject], row) for row in rows]
    with Transaction(db, db.admin_id).running() as txn:
        save(txn, Operation.INSERT, records)
    return [record["Id"] for record in records]


def _id_named(db: Database, sobject: str, name: str) -> str:
    table = db.store.table(sobject)
    if rows := table.where("Name", name, folded=True):
        return str(rows[0]["Id"])
    fix = did_you_mean(name, (row["Name"] for row in table.scan() if "Name" in row))
    raise InputError(f"this org has no {db.schema[sobject].label.lower()} named {name!r}", fix=fix)


def create_role(db: Database, name: str, parent: str | None) -> str:
    parent_id = _id_named(db, "UserRole", parent) if parent else None
    return _insert(db, "UserRole", {"Name": name, "ParentRoleId": parent_id})[0]


def create_user(db: Database, name: str, profile: str, role: str | None, timezone: str | None) -> str:
    zone = typed_zone(timezone) if timezone else db.zone
    values = user_values(name, _id_named(db, "Profile", profile), zone.key)
    return _insert(db, "User", values | {"UserRoleId": _id_named(db, "UserRole", role) if role else None})[0]


def grant(db: Database, user_id: str, name: str, rights: Iterable[str], fields: Iterable[str] | None) -> None:
    """Assign a new permission set with these rights on an object and all its fields, or those named."""
    sobject = db.schema[name]
    known = {permission.name.lower(): permission for permission in Permission}
    wanted = [right.lower().replace("-", "_") for right in rights]
    if unknown := [right for right in wanted if right not in known]:
        raise InputError(f"unknown right {unknown[0]!r}", fix=f"use {', '.join(known)}")
    granted = {Permission.READ, *(known[right] for right in wanted)}
    if Permission.MODIFY_ALL in granted:
        granted |= {Permission.EDIT, Permission.DELETE}
    field_names = (
        [field.name for field in sobject.fields if not field.required] if fields is None else list(fields)
    )
    for field in field_names:
        sobject.require_field(field)
    with db.store.atomic():
        label = f"Grant_{db.store.sequences.next('grant')}"
        parent_id = _insert(db, "PermissionSet", {"Name": label, "Label": label})[0]
        common = {"ParentId": parent_id, "SobjectType": sobject.name}
        _insert(db, "ObjectPermissions", common | {each.value: each in granted for each in Permission})
        editable = not granted.isdisjoint((Permission.CREATE, Permission.EDIT))
        common_rights = common | {Permission.READ.value: True, Permission.EDIT.value: editable}
        _insert(
            db, "FieldPermissions", *(common_rights | {"Field": f"{sobject.name}.{f}"} for f in field_names)
        )
        _insert(db, "PermissionSetAssignment", {"PermissionSetId": parent_id, "AssigneeId": user_id})


def set_sharing(db: Database, name: str, default: str) -> None:
    sobject = db.schema[name]
    model = next((model for model in SharingModel if model.lower() == default.lower()), None)
    if model is None:
        raise InputError(f"unknown org-wide default {default!r}", fix=f"use one of {', '.join(SharingModel)}")
    if sobject.kind is not ObjectKind.DATA or "OwnerId" not in sobject.by_name:
        raise InputError(f"{sobject.name} has no org-wide default of its own")
    if model is SharingModel.CONTROLLED_BY_PARENT and not sobject.sharing_parent:
        raise InputError(f"{sobject.name} has no parent that could control its sharing")
    db.store.schema = db.schema.with_objects([replace(sobject, sharing=model)])
