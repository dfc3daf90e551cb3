"""Changing an org's objects and fields without losing its data."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from sfsim.database.database import Database
from sfsim.database.features import module_of
from sfsim.errors import InputError, PlatformError, did_you_mean
from sfsim.project.problems import Place, Problems
from sfsim.schema.catalog import Schema
from sfsim.schema.feature_fields import with_feature_fields
from sfsim.schema.features import Feature
from sfsim.schema.fields import DECIMAL_TYPES, ID_TYPES, TEXT_TYPES, Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.validity import DIGITS_MAX as DIGITS_MAX
from sfsim.schema.validity import check_api_name, check_field
from sfsim.schema.values import FLAG_TEXTS, BadValue, coerce, fold, stored
from sfsim.store.store import Area, Store
from sfsim.store.table import Row, Table


def apply_objects(
    store: Store, objects: Iterable[SObjectType], places: Mapping[str, Place] | None = None
) -> None:
    """Add or replace objects. A change that existing rows could not follow is refused.

    `places` says where objects and fields were defined, for the errors.
    """
    objects = [sobject for sobject in objects if sobject != store.schema.get(sobject.name)]
    if not objects:
        return
    schema, problems, places = store.schema.with_objects(objects), Problems(), places or {}
    with store.atomic():
        for given in objects:
            sobject = with_feature_fields(given, schema.features)
            earlier = store.schema.get(sobject.name)
            with problems.noted(places.get(sobject.name)):
                check_api_name(sobject.name)
                if earlier and earlier.name != sobject.name:
                    raise InputError(f"{sobject.name} is spelled {earlier.name} in this org")
            for field in sobject.fields:
                with problems.noted(places.get(f"{sobject.name}.{field.name}")):
                    _check_field(schema, sobject, field)
            if earlier and earlier.fields != sobject.fields:
                for table in filter(len, (store.table(earlier.name), store.bin(earlier.name))):
                    _migrate(table, earlier, sobject, problems, places)
        problems.raise_any()
        store.schema = schema


def switch_on(db: Database, features: Iterable[Feature]) -> list[Feature]:
    """Switch these features on permanently, and return those that were off."""
    store = db.store
    if not (new := sorted(set(features) - store.schema.features)):
        return []
    with store.atomic():
        change_schema(store, store.schema.with_features(new))
        for feature in new:
            module_of(feature).set_up(db)
    return new


def change_schema(store: Store, schema: Schema) -> None:
    """Put a schema of sfsim's own making in place, and convert the rows whose fields it changes."""
    if schema is store.schema:
        return
    problems = Problems()
    with store.atomic():
        for earlier, table in (*store.objects_with_rows(), *store.objects_with_rows(Area.RECYCLE_BIN)):
            if earlier.fields != schema[earlier.name].fields:
                _migrate(table, earlier, schema[earlier.name], problems, {})
        problems.raise_any()
        store.schema = schema


def rows_fit(store: Store, sobject: str, field: Field) -> bool:
    """Whether the org's values could follow, if this took the place of the field of the same name."""
    earlier = store.schema.get(sobject)
    if earlier is None or (old := earlier.field(field.name)) is None:
        return True
    rows = (pair for table in (store.table(sobject), store.bin(sobject)) for pair in table.items())
    try:
        _carried("", old, field, {key: row[old.name] for key, row in rows if old.name in row})
    except InputError:
        return False
    return True


def _check_field(schema: Schema, sobject: SObjectType, field: Field) -> None:
    title = f"{sobject.name}.{field.name}"
    check_field(title, field)
    for target in field.reference_to or ("",) if field.type is FieldType.LOOKUP else ():
        if (found := schema.get(target)) is None or found.name != target:
            cause = f"{title} looks up {target!r}, which is not an object of this org"
            raise InputError(cause, fix=did_you_mean(target, schema.names))


def _migrate(
    table: Table, earlier: SObjectType, sobject: SObjectType, problems: Problems, places: Mapping[str, Place]
) -> None:
    rows = table  # read now, while the file's columns still match the object
    changes: dict[str, Row] = {}
    for old in earlier.stored_fields:
        if (new := sobject.field(old.name)) == old or (new and _is_only_wider(old, new)):
            continue
        with problems.noted(places.get(f"{sobject.name}.{new.name}" if new else sobject.name)):
            values = {key: row[old.name] for key, row in rows.items() if old.name in row}
            carried = _carried(f"{sobject.name}.{old.name}", old, new, values)
            name = new.name if new else old.name
            for key, value in values.items():
                if name != old.name or carried.get(key) is not value:
                    changes.setdefault(key, {}).update({old.name: None} | {name: carried.get(key)})
    flags = [
        f for f in sobject.stored_fields if f.type is FieldType.CHECKBOX and earlier.by_name.get(f.name) != f
    ]
    for key in rows if flags else ():
        for field in flags:
            if field.name not in rows[key]:
                changes.setdefault(key, {}).setdefault(field.name, False)
    for key, values in changes.items():
        table.change(key, **values)


def _is_only_wider(old: Field, new: Field) -> bool:
    """Whether the field only grows, so that its values stay valid and need not be read."""
    is_wider = new.length >= old.length and new.precision >= old.precision
    return is_wider and replace(old, length=new.length, precision=new.precision) == new


def _carried(title: str, old: Field, new: Field | None, values: dict[str, Any]) -> dict[str, Any]:
    """Convert the values, by row, to the new field. Raises InputError if data would be lost."""

    def loss(change: str) -> InputError:
        return InputError(f"{title} would {change}, which would lose data in this org")

    if not values or (new is None and old.name == "OwnerId"):  # a detail has no owner of its own
        return {}
    if new is None:
        raise loss("be removed")
    if new.calculated and not (old.inferred or old.summary):
        raise loss("become a formula" if new.formula else "become a roll-up summary")
    if not new.is_stored:
        return {}
    is_alike = any({old.type, new.type} <= kind for kind in ({old.type}, TEXT_TYPES, DECIMAL_TYPES, ID_TYPES))
    if not is_alike and old.summary:
        return {}
    if not (is_alike or old.inferred):
        raise loss(f"change from {old.type} to {new.type}")
    carried = values if is_alike else {key: _converted(new, value) for key, value in values.items()}
    for key, value in carried.items():
        if value is None:
            raise loss(f"change to {new.type}, and {key} holds {str(values[key])[:80]!r}")
        if new.type in TEXT_TYPES and len(value) > new.length:
            raise loss(f"shrink to {new.length} characters")
        if new.type in DECIMAL_TYPES and value and value.adjusted() >= new.precision - new.scale:
            raise loss(f"shrink to {new.precision - new.scale} digits before the point")
    if new.unique and not old.unique:
        distinct = {fold(value) if new.ignores_case else value for value in carried.values()}
        if len(distinct) < len(carried):
            raise InputError(f"{title} cannot become unique: records in this org share values")
    is_rescaled = new.type in DECIMAL_TYPES and new.scale != old.scale
    return {key: stored(new, value) for key, value in carried.items()} if is_rescaled else carried


def _converted(field: Field, value: Any) -> Any:
    """Convert a value whose type a data load guessed. Return None if the field cannot hold it."""
    if isinstance(value, bool):
        value = str(value).lower() if field.type in TEXT_TYPES else int(value)
    elif isinstance(value, Decimal):
        value = f"{value.normalize():f}"
    elif isinstance(value, datetime):
        value = value.date() if field.type is FieldType.DATE and value.time() == time() else value
    elif isinstance(value, date) and field.type is FieldType.DATETIME:
        value = datetime.combine(value, time(), UTC)
    if field.type in TEXT_TYPES:
        return value.isoformat() if isinstance(value, date) else value
    with suppress(BadValue, PlatformError):
        given = FLAG_TEXTS.get(str(value).lower(), value) if field.type is FieldType.CHECKBOX else value
        return stored(replace(field, precision=DIGITS_MAX), coerce(field, given))
    return None
