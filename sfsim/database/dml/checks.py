"""The system checks on a finished row: required and unique fields, owners, shares and storage."""

from collections.abc import Callable, Iterable, Iterator

from sfsim.database.behaviour import behaviour_of
from sfsim.database.dml.change import Change, Operation, missing_fields, without_errors
from sfsim.database.dml.save import Save, only_for
from sfsim.database.unknowns.plain_objects import is_plain, note_save
from sfsim.database.unknowns.reaching import reach_all, reach_on, reach_rows, unknowns_of
from sfsim.database.unknowns.unmodelled import UNMODELLED
from sfsim.errors import RowError
from sfsim.schema.fields import Field
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Row

_BLANK_OWNER = RowError("INVALID_CROSS_REFERENCE_KEY", "Owner ID: owner cannot be blank", ("OwnerId",))
_STORAGE_FULL = RowError("STORAGE_LIMIT_EXCEEDED", "storage limit exceeded")
_DUPLICATE_USERNAME = (
    "Duplicate Username.<br>The username already exists in this or another Salesforce organization. "
    "Usernames must be unique across all Salesforce organizations. To resolve, use a different username "
    "(it doesn't need to match the user's email address). "
)


def reach_unknowns(save: Save) -> None:
    """Stop the run if the object has logic that sfsim lacks, and note its assumptions for the result."""
    if save.has_effects and is_plain(save.store, save.sobject) and save.passing:
        note_save(save.store, save.sobject)
    if unknowns_of(save.store, save.sobject) and (changes := save.passing):
        reach_on(save.store, save.sobject, save.operation.lower(), [(each.old, each.new) for each in changes])
    writes = save.has_effects and save.operation in (Operation.INSERT, Operation.UPDATE)
    for unknown, applies in UNMODELLED.get(save.sobject.name, ()) if writes else ():
        if any(applies(save.store, each.new, each.old) for each in save.passing):
            reach_all(save.store, [unknown], f"{save.operation.lower()} {save.sobject.name}")


def check_rows(save: Save) -> None:
    """Run the system checks that follow the before triggers. Those that depend on earlier rows come later."""
    db, sobject, changes, behaviour = save.txn.db, save.sobject, save.changes, behaviour_of(save.sobject)
    if behaviour.before_checks and save.has_effects:
        behaviour.before_checks(save)
    if "OwnerId" in sobject.by_name:
        _check_owners(db.store, sobject, changes)
    _check_required(sobject, changes)
    if behaviour.status_field:
        for caveat in unknown_stages(sobject, lambda name: _new_values(changes, name)):
            save.txn.caveat(caveat)
    for rule in behaviour.rules:
        for change in without_errors(changes):
            change.fail_if(rule(db, change.new, change.old))


def _new_values(changes: list[Change], name: str) -> list[str | None]:
    return [
        each.new.get(name) for each in without_errors(changes) if each.new.get(name) != each.old.get(name)
    ]


def unknown_stages(sobject: SObjectType, values_of: Callable[[str], Iterable[str | None]]) -> Iterator[str]:
    """Yield a caveat for each status that the org does not define. `values_of` gives a field's new values."""
    name = behaviour_of(sobject).status_field
    for value in dict.fromkeys(values_of(name) if name else ()):
        if value and value not in sobject.by_name[name].picklist:
            yield (
                f"This org does not define the {sobject.name}.{name} {value!r}, so IsClosed and what goes "
                "with it may be wrong. Deploy the field's standard value set."
            )


def _check_required(sobject: SObjectType, changes: list[Change]) -> None:
    for change in changes:
        if not all(map(change.new.__contains__, sobject.required_names)) and not change.errors:
            absent = [field.name for field in sobject.required_fields if field.name not in change.new]
            # A required field that an export left out is not an error, because the real record has a value.
            change.fail_if(missing_fields(*(name for name in absent if not change.old or name in change.old)))


def _check_owners(store: Store, sobject: SObjectType, changes: list[Change]) -> None:
    """Check only a new owner: the records of an inactive user can still be edited."""
    verdicts: dict[str, RowError | None] = {}
    for change in without_errors(changes):
        owner_id = change.new.get("OwnerId")
        if owner_id is None:
            change.fail_if(_BLANK_OWNER if not change.old or "OwnerId" in change.old else None)
        elif owner_id != change.old.get("OwnerId"):
            if owner_id not in verdicts:
                verdicts[owner_id] = bad_owner(store, sobject, owner_id)
            change.fail_if(verdicts[owner_id])


def bad_owner(store: Store, sobject: SObjectType, owner_id: str) -> RowError | None:
    # An assumed queue accepts any object.
    if owner_id in store.table("Group") and not reach_rows(store, store.schema["Group"], [owner_id]):
        supported = store.table("QueueSobject").where("QueueId", owner_id)
        if not any(row.get("SobjectType", "").lower() == sobject.name.lower() for row in supported):
            return RowError("INVALID_OPERATION", "Queue not associated with this SObject type")
    return inactive_user(store, owner_id, f" [{owner_id[:15]}] as owner of {sobject.name.lower()}")


def inactive_user(store: Store, user_id: str, detail: str = "") -> RowError | None:
    user = store.table("User").get(user_id)
    if user is None or user["IsActive"]:
        return None
    return RowError("INACTIVE_OWNER_OR_USER", f"operation performed with inactive user{detail}")


def duplicate(store: Store, sobject: SObjectType, row: Row, old: Row) -> RowError | None:
    for field in sobject.unique_fields:
        value = row.get(field.name)
        if value is not None and value != old.get(field.name):
            holders = store.table(sobject.name).where(field.name, value, folded=field.ignores_case)
            if others := [holder["Id"] for holder in holders if holder["Id"] != row.get("Id")]:
                return _duplicate_error(sobject, field, value, others[0])
    return None


def _duplicate_error(sobject: SObjectType, field: Field, value: object, other_id: str) -> RowError:
    if field.name == "Username":
        return RowError("DUPLICATE_USERNAME", _DUPLICATE_USERNAME, (field.name,))
    if field.name == "Name" and sobject.kind is ObjectKind.LIST_SETTING:
        message = f"There is already an item in this list with the name {value}: Name"
        return RowError("FIELD_INTEGRITY_EXCEPTION", message, (field.name,))
    message = f"duplicate value found: {field.name} duplicates value on record with id: {other_id[:15]}"
    return RowError("DUPLICATE_VALUE", message)


def circular(store: Store, sobject: SObjectType, row: Row, old: Row) -> RowError | None:
    """Refuse a row that is its own parent or, in a standard hierarchy, its own ancestor."""
    rows = store.table(sobject.name)
    for field in sobject.own_lookups:
        ancestor_id = row.get(field.name)
        if ancestor_id == old.get(field.name):
            continue
        seen = set()  # loaded data can hold a circle already
        while ancestor_id in rows and ancestor_id not in seen:
            if ancestor_id == row["Id"]:
                return RowError("CIRCULAR_DEPENDENCY", "Hierarchy Constraint Violation", (field.name,))
            seen.add(ancestor_id)
            ancestor_id = None if field.custom else rows[ancestor_id].get(field.name)
    return None


def check_storage(save: Save) -> None:
    db, sobject = save.txn.db, save.sobject
    if sobject.kind is ObjectKind.DATA and sobject.row_kb:
        room = (db.settings.allowances.data_storage_kb - db.storage_used_kb()) // sobject.row_kb
        for change in save.passing[max(room, 0) :]:
            change.fail(_STORAGE_FULL)


@only_for(lambda sobject: behaviour_of(sobject).file_size_field)
def check_file_storage(save: Save) -> None:
    db, size_field = save.txn.db, behaviour_of(save.sobject).file_size_field
    room = db.settings.allowances.file_storage_kb * 1024 - db.file_storage.used_bytes
    for change in save.passing:
        size = save.writer.preview(change.new, change.old).get(size_field, 0)
        growth = size - change.old.get(size_field, 0)
        if growth > max(room, 0):
            change.fail(_STORAGE_FULL)
        else:
            room -= growth


def check_faults(save: Save) -> None:
    if refusal := save.txn.db.faults.for_object(save.sobject.name):
        for change in save.passing:
            if not change.retried:  # a retry must not draw the fault's chance again
                change.fail_if(refusal(change.id))
