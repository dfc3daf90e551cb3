"""JSON.deserialize, deserializeStrict and deserializeUntyped."""

from decimal import Decimal
from typing import Any

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.registry import apex
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.operators import INTEGER_MAX, INTEGER_MIN
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import COLLECTIONS, ApexList, ApexMap, Long
from sfsim.apex.stdlib.describes.lookups import check_no_field, check_no_object
from sfsim.apex.stdlib.describes.tokens import ObjectToken
from sfsim.apex.stdlib.holders import attribute_of
from sfsim.apex.stdlib.json.members import VALUE_US, check_access, json_error, members, plain_class
from sfsim.apex.stdlib.json.scalars import scalar
from sfsim.apex.stdlib.json.syntax import parse
from sfsim.apex.stdlib.versions import is_before
from sfsim.apex.types import (
    DATE,
    EXCEPTION,
    MAP,
    OBJECT,
    SOBJECT,
    STRING,
    Type,
    TypeKind,
    field_type,
    list_of,
    map_of,
    sobject_type,
)
from sfsim.errors import Unsupported
from sfsim.records.record import Record
from sfsim.schema.fields import COMPOUND_TYPES, Field
from sfsim.schema.ids import code_id
from sfsim.schema.namespaces import full_name
from sfsim.schema.objects import ObjectKind, SObjectType

_STRAY_FIELDS_IGNORED_FROM = 35
_ANY_LIST, _ANY_MAP = list_of(OBJECT), map_of(STRING, OBJECT)
_NO_OBJECT = "Malformed JSON: Expected '{' at the beginning of object"
_NO_ARRAY = "Malformed JSON: Expected '[' at the beginning of List/Set"
_UNTYPED_RECORD = (
    "Nested object for polymorphic foreign key must have an attributes field before any other fields."
)


def untyped(rt: Runtime, value: Any) -> Any:
    rt.spend(VALUE_US)
    if isinstance(value, list):
        return ApexList(_ANY_LIST, [untyped(rt, item) for item in value])
    if isinstance(value, dict):
        return ApexMap(_ANY_MAP, [(key, untyped(rt, item)) for key, item in value.items()])
    if isinstance(value, int) and not INTEGER_MIN <= value <= INTEGER_MAX:
        return Long(value) if -(2**63) <= value < 2**63 else Decimal(value)
    return value


def _entries(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise json_error(_NO_OBJECT)
    return value


class Reader:
    def __init__(self, rt: Runtime, *, strict: bool) -> None:
        self._rt = rt
        self._strict = strict

    def value(self, value: Any, of: Type) -> Any:
        self._rt.spend(VALUE_US)
        if value is None:
            return None
        if of.kind is TypeKind.PRIMITIVE:
            return scalar(value, of)
        if of.kind is TypeKind.ENUM:
            if constant := of.info.constants.get(scalar(value, STRING).lower()):
                return constant
            # Reported: JSON for a save result may have one. What it becomes is not known.
            if str(of) == "System.StatusCode":
                raise Unsupported(f"the unknown status code {value} in JSON")
            raise json_error(f"The type {of} does not have a constant with the name {value}")
        if of.info in COLLECTIONS:
            return self._collection(value, of)
        if of.is_a(SOBJECT):
            return self._record(_entries(value), of)
        return self._object(value, of)

    def _collection(self, value: Any, of: Type) -> Any:
        if of.info is MAP.info:
            keys, values = of.args
            pairs = [
                (self.value(key, keys), self.value(item, values)) for key, item in _entries(value).items()
            ]
            return ApexMap(of, pairs)
        if not isinstance(value, list):
            raise json_error(_NO_ARRAY)
        return COLLECTIONS[of.info](of, [self.value(item, of.args[0]) for item in value])

    def _object(self, value: Any, of: Type) -> Any:
        """No constructor or initializer runs, but setters do."""
        info = of.info
        if of.kind is TypeKind.INTERFACE or (isinstance(info, UserClass) and info.has("abstract")):
            raise json_error(f"Cannot deserialize JSON as abstract type: {of}")
        if of.is_a(EXCEPTION):
            raise Unsupported(f"{of} from JSON")
        if isinstance(info, UserClass):
            check_access(info, "deserializable")
        made = python_class(info)(self._rt) if isinstance(info, UserClass) else plain_class(of)()
        variables = {variable.name.lower(): variable for variable in members(info)}
        for name, item in _entries(value).items():
            variable = variables.get(name.lower())
            if variable is None:
                if self._strict:
                    raise json_error(f"Unknown field: {of}.{name}")
            elif not isinstance(info, UserClass):
                object.__setattr__(made, attribute_of(variable.name), self.value(item, variable.type))
            elif variable.setter:
                getattr(made, variable.setter.slot)(self._rt, self.value(item, variable.type))
            else:
                setattr(made, variable.attribute, self.value(item, variable.type))
        return made

    def _record(self, entries: dict[str, Any], of: Type) -> Record:
        """JSON can set what code cannot: read-only fields and lists of children."""
        sobject = self._sobject(entries.get("attributes"), of)
        if len(entries) == 1 and isinstance(entries.get(sobject.name), dict):  # reported: {"Account": {...}}
            entries = entries[sobject.name]
        fields = (entry for entry in entries.items() if entry[0] != "attributes")
        if not sobject.fields:  # an aggregate
            return Record(sobject, [(name, untyped(self._rt, item)) for name, item in fields])
        return Record(sobject, [read for name, item in fields if (read := self._field(sobject, name, item))])

    def _sobject(self, attributes: Any, of: Type) -> SObjectType:
        named = attributes.get("type") if isinstance(attributes, dict) else None
        if of is SOBJECT:
            if not isinstance(named, str):
                raise json_error(_UNTYPED_RECORD)
            found = self._rt.program.sobject(full_name(named, running_package())) or self._rt.program.sobject(
                named
            )
            if found is None:
                check_no_object(self._rt.db, named)
                raise json_error(f"sObject type '{named}' is not supported")
            of = found
        return ObjectToken(of.info.name).definition(self._rt)

    def _field(self, sobject: SObjectType, name: str, item: Any) -> tuple[str, Any] | None:
        package = running_package()
        if field := sobject.field(name, package):
            if sobject.kind is ObjectKind.METADATA and field.reference_to and isinstance(item, str):
                return field.name, code_id(item) or item  # Reported: text that is not an Id is accepted.
            return field.name, self._field_value(field, item)
        if lookup := sobject.parent(name, package):
            parent = sobject_type(lookup.reference_to[0]) if len(lookup.reference_to) == 1 else SOBJECT
            return lookup.relationship, self.value(item, parent)
        if child := self._rt.db.schema.child(sobject, name, package):
            if isinstance(item, list):
                raise json_error("QueryResult must start with '{'")
            rows = None if item is None else _entries(item).get("records")
            return child.field.child_relationship, self.value(rows, list_of(sobject_type(child.sobject.name)))
        check_no_field(self._rt.db, sobject, name)
        if self._strict or is_before(_STRAY_FIELDS_IGNORED_FROM):
            raise json_error(f"No such column '{name}' on sobject of type {sobject.name}")
        return None

    def _field_value(self, field: Field, item: Any) -> Any:
        if field.any_type:
            return untyped(self._rt, item)
        of = field_type(field)
        if item is None or (item == "" and of is not STRING):
            return None
        # A Date field ignores a time, though a Date variable refuses it.
        if of is DATE and isinstance(item, str):
            item = item.partition("T")[0]
        return dict(_entries(item)) if field.type in COMPOUND_TYPES else self.value(item, of)


def _parsed(rt: Runtime, text: str | None) -> Any:
    return null_pointer("null input to JSON parser") if text is None else parse(rt, text)


@apex("static Object JSON.deserializeUntyped(String?)", cpu_us=10)
def deserialize_untyped(rt: Runtime, text: str | None) -> Any:
    return untyped(rt, _parsed(rt, text))


@apex("static Object JSON.deserialize(String?, Type)", cpu_us=10)
def deserialize(rt: Runtime, text: str | None, of: Type, strict: bool = False) -> Any:
    if text and text.lstrip().startswith('"') and of.kind not in (TypeKind.PRIMITIVE, TypeKind.ENUM):
        text = '""'  # Salesforce rejects the first token before it has read all of it.
    return Reader(rt, strict=strict).value(_parsed(rt, text), of)


@apex("static Object JSON.deserializeStrict(String?, Type)", cpu_us=10)
def deserialize_strict(rt: Runtime, text: str | None, of: Type) -> Any:
    return deserialize(rt, text, of, strict=True)
