"""The values that record types and controlling fields allow in a restricted picklist."""

from collections.abc import Collection, Iterator

from sfsim.database.access.permissions import RunningUser
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save, only_for
from sfsim.database.rows import assign
from sfsim.database.unknowns.reaching import reach_rows
from sfsim.errors import RowError
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.parts import RecordTypeValues
from sfsim.schema.unknowns import assumed
from sfsim.schema.values import bad_choice
from sfsim.store.store import Store
from sfsim.store.table import Row

CHECKBOX_VALUES = {True: "checked", False: "unchecked"}  # as the metadata has them


def _listed(store: Store, sobject: SObjectType, row: Row) -> Iterator[tuple[Field, RecordTypeValues]]:
    """Yield the picklists whose values the row's record type lists."""
    name = store.find(row.get("RecordTypeId")).get("DeveloperName", "")
    for each in sobject.values_by_record_type.get(name.lower(), ()):
        if field := sobject.field(each.field):
            yield field, each


def with_typed_defaults(store: Store, sobject: SObjectType, defaults: Row) -> Row:
    """Apply the record type's picklist defaults. They override the field's, which it may not even offer."""
    row = dict(defaults)
    for field, listed in _listed(store, sobject, defaults):
        if field.default_formula and field.name in row:
            continue
        if listed.default or (field.restricted and row.get(field.name) not in listed.values):
            assign(row, {field.name: listed.default or None})
    return row


def note_record_type(store: Store, user: RunningUser, record_type: Row) -> None:
    """Assume that the user may use this record type. sfsim knows only which ones are their defaults."""
    sobject = record_type.get("SobjectType", "")
    if record_type["Id"] != user.default_record_type(sobject):
        name = f"to use the record type {sobject}.{record_type.get('DeveloperName')}"
        fix = "check that the user's profile or a permission set assigns it"
        store.reached.add(assumed("right", name, user.row["Username"], fix))


@only_for(lambda sobject: "RecordTypeId" in sobject.by_name)
def check_record_types(save: Save) -> None:
    store, sobject = save.store, save.sobject
    for change in save.passing if len(store.table("RecordType")) else ():
        row = change.new
        if (key := row.get("RecordTypeId")) != change.old.get("RecordTypeId"):
            found = store.find(key)
            reach_rows(store, store.schema["RecordType"], [key])
            owner = store.schema.get(found.get("SobjectType", sobject.name))
            if found and not (found["IsActive"] and owner and owner.name == sobject.name):
                message = f"Record Type ID: this ID value isn't valid for the user: {key}"
                change.fail(RowError("INVALID_CROSS_REFERENCE_KEY", message, ("RecordTypeId",)))
                continue
            if found and (save.options.access or save.txn.access).permissions:
                user = save.txn.db.user(save.txn.user_id)
                if save.txn.is_in_code or not user.modifies_all_data:
                    note_record_type(store, user, found)
        for field, listed in _listed(store, sobject, row) if sobject.record_type_values else ():
            _check(change, field, "RecordTypeId", listed.values)


@only_for(lambda sobject: sobject.dependent_picklists)
def check_dependencies(save: Save) -> None:
    for field in save.sobject.dependent_picklists:
        if not field.dependencies:  # An empty matrix would allow no value, so the file must lack it.
            if field.restricted and any(change.new.get(field.name) for change in save.passing):
                name = f"{save.sobject.name}.{field.name}"
                save.txn.reach(assumed("field dependency of", name, "any value", "add its valueSettings"))
        elif controller := save.sobject.field(field.controller):
            for change in save.passing:
                value = change.new.get(controller.name, "")
                key = CHECKBOX_VALUES[bool(value)] if controller.type is FieldType.CHECKBOX else value
                # An export may have left out the controlling field, and then there is nothing to check.
                if value != "" or not change.old or controller.name in change.old:
                    _check(change, field, controller.name, field.values_by_controller.get(key, ()))


def _check(change: Change, field: Field, decider: str, allowed: Collection[str]) -> None:
    """Check the picklist's value, but only if it or the deciding field has changed."""
    row, old = change.new, change.old
    value = row.get(field.name)
    if field.restricted and value and (value != old.get(field.name) or row.get(decider) != old.get(decider)):
        chosen = value.split(";") if field.type is FieldType.MULTI_PICKLIST else [value]
        change.fail_if(next((bad_choice(field, each).error for each in chosen if each not in allowed), None))
