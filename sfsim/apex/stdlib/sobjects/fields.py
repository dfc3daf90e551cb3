"""Reading and writing a record's fields, parents and children by name or by token."""

from typing import Any

from sfsim.apex.conversions import assignable
from sfsim.apex.registry import apex
from sfsim.apex.runtime.casts import CONVERTERS
from sfsim.apex.runtime.data import children
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, ApexMap, BoxedId, plain_value, type_of
from sfsim.apex.stdlib.describes.tokens import FieldToken
from sfsim.apex.types import OBJECT, STRING, field_type, map_of
from sfsim.errors import FinalException, SObjectException
from sfsim.records.record import Record
from sfsim.scheduler.change_events import HEADER
from sfsim.schema.fields import ID_TYPES, Field, FieldType
from sfsim.schema.ids import code_id
from sfsim.schema.namespaces import spellings

Key = str | FieldToken
_BY_NAME_US = 18  # reported for get; assumed for the others


def field_of(rt: Runtime, record: Record, key: Key) -> Field:
    name, package = (key.name_in(record), "") if isinstance(key, FieldToken) else (key, running_package())
    if field := record.sobject.field(name, package):
        if field.inferred:
            rt.reach_if_assumed(record.sobject, field)
        return field
    raise record.invalid_field(name)


def _alias(rt: Runtime, aggregate: Record, written: str) -> str:
    """A grouped field is its own alias, with or without its namespace."""
    if written in aggregate:
        return written
    aliases = {alias.lower(): alias for alias in aggregate}
    meanings = spellings(written, running_package(), rt.db.schema.namespace)
    return next((aliases[each] for each in meanings if each in aliases), written)


def _no_relationship(record: Record, key: Key, kind: str = "relationship") -> SObjectException:
    return SObjectException(f"Invalid {kind} {key} for {record.sobject.name}")


def _lookup_of(rt: Runtime, record: Record, key: Key) -> Field:
    if isinstance(key, FieldToken):
        lookup: Field | None = field_of(rt, record, key)
    else:
        lookup = record.sobject.parent(key, running_package())
    if lookup is None or not lookup.relationship:
        raise _no_relationship(record, key)
    return lookup


@apex("Object SObject.get(String)", "Object SObject.get(Schema.SObjectField)", cpu_us=_BY_NAME_US)
def get(rt: Runtime, record: Record, key: Key) -> Any:
    if not record.sobject.fields:  # an aggregate has only aliases
        return record[_alias(rt, record, str(key))]
    if key == HEADER and HEADER in record:
        return record[HEADER]
    field = field_of(rt, record, key)
    value = record[field.name]  # This throws for a field that was not queried.
    if value is None or field.name not in record:  # Only dot notation reads an unset checkbox as false.
        return None
    return BoxedId(value) if field.type in ID_TYPES else value


@apex(
    "Object SObject.put(String, Object)",
    "Object SObject.put(Schema.SObjectField, Object)",
    cpu_us=_BY_NAME_US,
)
def put(rt: Runtime, record: Record, key: Key, value: Any) -> Any:
    field = field_of(rt, record, key)
    wanted, given = field_type(field), type_of(value)
    if not assignable(given, wanted):
        raise SObjectException(f"Illegal assignment from {given} to {wanted}")
    earlier = record.peek(field.name)
    value = plain_value(value)
    # An invalid Id is accepted here, and refused by the save.
    if field.type is FieldType.LOOKUP and value and not code_id(value):
        record[field.name] = None
        dict.__setitem__(record, field.name, value)
    else:
        record[field.name] = CONVERTERS[wanted](value) if wanted in CONVERTERS and value != "" else value
    return earlier


@apex("Boolean SObject.isSet(String)", "Boolean SObject.isSet(Schema.SObjectField)", cpu_us=_BY_NAME_US)
def is_set(rt: Runtime, record: Record, key: Key) -> bool:
    return field_of(rt, record, key).name in record


@apex(
    "SObject SObject.getSObject(String)",
    "SObject SObject.getSObject(Schema.SObjectField)",
    cpu_us=_BY_NAME_US,
)
def get_parent(rt: Runtime, record: Record, key: Key) -> Any:
    return record[_lookup_of(rt, record, key).relationship]


@apex(
    "SObject SObject.putSObject(String, SObject?)",
    "SObject SObject.putSObject(Schema.SObjectField, SObject?)",
    cpu_us=_BY_NAME_US,
)
def put_parent(rt: Runtime, record: Record, key: Key, parent: Record | None) -> Any:
    lookup = _lookup_of(rt, record, key)
    if (
        parent is not None
        and len(lookup.reference_to) == 1
        and parent.sobject.name not in lookup.reference_to
    ):
        raise SObjectException(f"Illegal assignment from {parent.sobject.name} to {lookup.reference_to[0]}")
    earlier = dict.get(record, lookup.relationship)
    record[lookup.relationship] = parent
    return earlier


@apex(
    "List<SObject> SObject.getSObjects(String)",
    "List<SObject> SObject.getSObjects(Schema.SObjectField)",
    cpu_us=_BY_NAME_US,
)
def get_children(rt: Runtime, record: Record, key: Key) -> ApexList | None:
    """Returns null if there are no rows, whereas dot notation gives an empty list."""
    name = key.definition(rt).child_relationship if isinstance(key, FieldToken) else key
    child = rt.db.schema.child(record.sobject, name, running_package()) if name else None
    if child is None:
        raise _no_relationship(record, key, "aggregate relationship")
    rows = children(record, child)
    # Salesforce's own sample code loops over the Fields of every EntityDefinition, so those are never null.
    return rows if rows or record.sobject.name == "EntityDefinition" else None


@apex("Map<String,Object> SObject.getPopulatedFieldsAsMap()", cpu_us=_BY_NAME_US)
def get_populated(rt: Runtime, record: Record) -> ApexMap:
    rt.spend(len(record))
    values = ApexMap(map_of(STRING, OBJECT), record.populated())
    for name in values:
        if record.holds_children(name):
            values[name] = get_children(rt, record, name)
    values.read_only = True
    return values


@apex("void SObject.clear()")
def clear(record: Record) -> None:
    if record.read_only:
        raise FinalException("Record is read-only")
    record.clear()
    record.queried = False
