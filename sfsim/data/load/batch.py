"""A sheet's values, converted and checked, ready to be written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sfsim.data.load.cells import CellReader
from sfsim.data.load.headers import SheetLayout
from sfsim.data.load.names import FieldNames
from sfsim.data.load.options import LoadOptions
from sfsim.data.load.sheet import Sheet
from sfsim.data.load.staged import Staged
from sfsim.data.load.tallies import count_lacking, count_repeats, count_shared, first_conflict
from sfsim.data.wording import listed
from sfsim.database.database import Database
from sfsim.release.objects import apply_objects
from sfsim.schema.fields import Field
from sfsim.schema.objects import ID, ObjectKind
from sfsim.store.flags import has_flags
from sfsim.store.table import Row
from sfsim.words import counted

# Their rows are matched with those that the org has, one by one.
_KEPT_IN_MEMORY = (ObjectKind.HIERARCHY_SETTING, ObjectKind.LIST_SETTING)
# Access checks read these. Other setup objects, such as territories, are plain rows.
_ACCESS_OBJECTS = {
    *("Group", "GroupMember", "QueueSobject", "UserRole", "Profile"),
    *("PermissionSet", "PermissionSetAssignment", "PermissionSetGroup", "PermissionSetGroupComponent"),
    *("ObjectPermissions", "FieldPermissions", "SetupEntityAccess"),
}


@dataclass(eq=False)
class Batch:
    """A sheet after conversion: the values of each field, ready to be written."""

    layout: SheetLayout
    values: dict[str, Sequence[Any]]  # by field; a null is None
    keys: dict[str, tuple[Field, Sequence[Any]]]  # by lookup: the parent's field, and each row's value
    repeats: int = 0  # rows that have the Id of an earlier one

    @property
    def sheet(self) -> Sheet:
        return self.layout.sheet

    @property
    def object(self) -> str:
        return self.layout.object


def rows_of(values: Mapping[str, Sequence[Any]], start: int, count: int) -> list[Row]:
    """Some of the rows, without their nulls. Filling them column by column is the faster way."""
    columns = {name: column[start : start + count] for name, column in values.items()}
    empty = dict.fromkeys(columns)
    rows = [empty.copy() for _ in columns["Id"]]
    for name, column in columns.items():
        for row, value in zip(rows, column, strict=True):
            if value is None:
                del row[name]
            else:
                row[name] = value
    return rows


def converted(db: Database, layout: SheetLayout, options: LoadOptions) -> Batch:
    sheet, sobject = layout.sheet, db.schema[layout.object]
    fields = {column: sobject.by_name[name] for name, column in layout.fields.items()}
    key_fields = {}
    for lookup, parent in layout.parents.items():
        found = FieldNames(db.schema[parent.parent]).fields(parent.key)
        if not found:
            fix = f"load the {parent.parent} file with that column too, or export {lookup}"
            raise sheet.error(f"{parent.parent} has no field {parent.key}", fix, parent.column)
        key_fields[parent.column] = found[0]
    reader = CellReader(db, sheet, fields | key_fields, options)
    read = [reader.read(column) for column in fields]
    apply_objects(db.store, [sobject.with_fields(field for field, _ in read)])
    keys = {lookup: reader.read(parent.column) for lookup, parent in layout.parents.items()}
    batch = Batch(layout, {field.name: values for field, values in read}, keys)
    if "Id" not in batch.values:
        places = sheet.places
        batch.values["Id"] = (
            places.with_sql("NULL::VARCHAR", ID) if isinstance(places, Staged) else [None] * len(sheet)
        )
    if isinstance(sheet.places, Staged) and (sobject.kind in _KEPT_IN_MEMORY or has_flags(sobject)):
        batch.values = {name: list(values) for name, values in batch.values.items()}
        batch.keys = {lookup: (key, list(values)) for lookup, (key, values) in keys.items()}
    _check_ids(batch)
    return batch


def _check_ids(batch: Batch) -> None:
    ids, sheet = batch.values["Id"], batch.sheet
    batch.repeats = count_repeats(ids)
    if not batch.repeats:
        return
    if conflict := first_conflict(ids, list(batch.values.values())):
        row, earlier = conflict
        cause = f"{ids[row]} is also the Id of row {sheet.places[earlier]}, which has other values"
        fix = "keep one of the rows; if a spreadsheet changed the Ids' letter case, export again"
        raise sheet.error(cause, fix, batch.layout.fields["Id"], row)
    sheet.note(f"{counted(batch.repeats, 'row')} repeated an earlier row, and counted as updated.")


def check_required(db: Database, batch: Batch) -> None:
    """Checks the rows that grant access, which mean nothing without their required fields."""
    sobject, missing = db.schema[batch.object], []
    grants_access = sobject.kind is ObjectKind.SHARE or sobject.name in _ACCESS_OBJECTS
    for field in sobject.required_fields:
        if None not in batch.values.get(field.name, [None]) and not grants_access:
            continue
        allowed = field.picklist if field.restricted and not field.custom else None
        lacking, first = count_lacking(db.store, sobject, batch.values["Id"], field, allowed)
        if lacking and grants_access and field.name not in ("Name", "Label"):
            fix = f"use one of {', '.join(field.picklist)}" if field.picklist else "export that field too"
            raise batch.sheet.error(f"{sobject.name} needs a valid {field.name}", fix, row=first)
        if lacking:
            missing.append(f"{field.name} ({counted(lacking, 'row')})")
    if missing:
        batch.sheet.note(f"required fields stay empty: {listed(missing)}.")


def check_unique(db: Database, batch: Batch) -> None:
    sobject = db.schema[batch.object]
    for field in sobject.unique_fields:
        if field.name in batch.values and (
            shared := count_shared(db.store, sobject, field, batch.values[field.name])
        ):
            count = counted(shared, "value")
            batch.sheet.note(f"{field.name} should be unique, but several rows now share {count}.")
