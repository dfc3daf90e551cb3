"""The ways in which code names a token or a describe, such as `Schema.SObjectType.Account.fields.Name`.

What may follow a dot depends on the object, so each step has a subtype that remembers it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

from sfsim.apex.finders import computed, finds
from sfsim.apex.program import Program
from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexMap
from sfsim.apex.stdlib.describes.field_sets import FIELD_SET, FieldSet
from sfsim.apex.stdlib.describes.fields import FIELD_DESCRIBE, describe_field
from sfsim.apex.stdlib.describes.lookups import DescribeMap, check_no_field
from sfsim.apex.stdlib.describes.objects import OBJECT_DESCRIBE, ObjectDescribe, describe_object
from sfsim.apex.stdlib.describes.tokens import FIELD_TOKEN, OBJECT_TOKEN, FieldToken, ObjectToken
from sfsim.apex.types import STRING, Type, TypeInfo, TypeKind, Variable, map_of
from sfsim.schema.namespaces import component_name, full_name, spellings
from sfsim.schema.objects import ObjectKind, SObjectType

_FIELD_US = 1  # assumed: for each entry of a map of fields


@dataclass(frozen=True, slots=True)
class _Fields:
    sobject: ObjectToken


@dataclass(frozen=True, slots=True)
class _FieldSets:
    sobject: ObjectToken


_FIELDS = declare("Schema.SObjectTypeFields", python=_Fields)
_FIELD_SETS = declare("Schema.SObjectTypeFieldSets", python=_FieldSets)
_GROUPS = {"fields": (_FIELDS, _Fields), "fieldsets": (_FIELD_SETS, _FieldSets)}


class _Step(TypeInfo):
    def __init__(self, base: Type, sobject: str, gives_describes: bool) -> None:
        super().__init__(base.info.name, TypeKind.CLASS)
        self.parent = base
        self.sobject = sobject
        self.gives_describes = gives_describes


@cache
def _step(base: Type, sobject: str, gives_describes: bool = False) -> Type:
    return _Step(base, sobject, gives_describes).type


def _object_of(program: Program, of: Type) -> SObjectType | None:
    return program.schema.get(of.info.sobject) if isinstance(of.info, _Step) else None


def _constant(owner: Type, name: str, of: Type, value: object, *, static: bool) -> Variable:
    return computed(owner, name, of, lambda *_: value, static=static)


def _field_token(
    program: Program, owner: Type, sobject: SObjectType, name: str, static: bool
) -> Variable | None:
    """A field's token.

    A relationship's name can be followed by the parent's fields, and RowCause by the sharing reasons.
    """
    if field := sobject.field(name):
        is_cause = sobject.kind is ObjectKind.SHARE and field.name == "RowCause"
        of = _step(FIELD_TOKEN, sobject.name) if is_cause else FIELD_TOKEN
    elif field := sobject.parent(name):
        of = _step(FIELD_TOKEN, field.reference_to[0]) if field.reference_to else FIELD_TOKEN
    else:
        return None
    return _constant(owner, name, of, FieldToken(sobject.name, field.name), static=static)


def _member(program: Program, owner: Type, sobject: SObjectType, name: str, static: bool) -> Variable | None:
    if name.lower() in _GROUPS:
        base, make = _GROUPS[name.lower()]
        return _constant(
            owner, name, _step(base, sobject.name), make(ObjectToken(sobject.name)), static=static
        )
    return _field_token(program, owner, sobject, name, static)


@finds("SObject", static=True)
def after_object_name(program: Program, of: Type, name: str) -> Variable | None:
    sobject = program.schema.get(of.info.name)
    if member := sobject and _member(program, of, sobject, name, static=True):
        return member
    if name.lower() == "sobjecttype" and of.kind is TypeKind.SOBJECT:
        return _constant(of, name, _step(OBJECT_TOKEN, of.info.name), ObjectToken(of.info.name), static=True)
    return None


@finds("Schema.SObjectType", static=False)
def after_object_token(program: Program, of: Type, name: str) -> Variable | None:
    sobject = _object_of(program, of)
    return _member(program, of, sobject, name, static=False) if sobject else None


@finds("Schema.SObjectField", static=False)
def after_field_token(program: Program, of: Type, name: str) -> Variable | None:
    sobject = _object_of(program, of)
    if sobject is None or sobject.kind is not ObjectKind.SHARE:
        return _member(program, of, sobject, name, static=False) if sobject else None
    causes = {cause.lower(): cause for cause in sobject.by_name["RowCause"].picklist}
    name = full_name(name, program.schema.namespace)
    cause = causes.get(name.lower(), name if name.endswith("__c") else None)
    return _constant(of, name, STRING, cause, static=False) if cause else None


@finds("Schema.SObjectType", static=True)
def after_sobject_type(program: Program, of: Type, name: str) -> Variable | None:
    found = program.sobject(name)
    if found is None:
        return None
    token = ObjectToken(found.info.name)
    step = _step(OBJECT_DESCRIBE, token.name)
    return computed(of, name, step, lambda rt: describe_object(rt, token), static=True)


@finds("Schema.DescribeSObjectResult", static=False)
def after_object_describe(program: Program, of: Type, name: str) -> Variable | None:
    if name.lower() not in _GROUPS:
        return None
    base, make = _GROUPS[name.lower()]
    step = _step(base, of.info.sobject, gives_describes=True) if isinstance(of.info, _Step) else base
    return computed(of, name, step, lambda describe: make(describe.token), static=False)


@finds("Schema.SObjectTypeFields", static=False)
def after_fields(program: Program, of: Type, name: str) -> Variable | None:
    sobject = _object_of(program, of)
    field = sobject.field(name) if sobject else None
    if sobject is None or field is None:
        return None
    token = FieldToken(sobject.name, field.name)
    if isinstance(of.info, _Step) and of.info.gives_describes:
        return computed(of, name, FIELD_DESCRIBE, lambda rt, _: describe_field(rt, token), static=False)
    return _constant(of, name, FIELD_TOKEN, token, static=False)


@finds("Schema.SObjectTypeFieldSets", static=False)
def after_field_sets(program: Program, of: Type, name: str) -> Variable | None:
    sobject = _object_of(program, of)
    sets = _field_sets(sobject) if sobject else {}
    found = next(filter(None, map(sets.get, _set_spellings(name, program.namespaces))), None)
    return _constant(of, name, FIELD_SET, found, static=False) if found else None


def _set_spellings(name: str, namespaces: Iterable[str]) -> list[str]:
    """The names that a field set may be stored under. Unlike a field's name, it has no suffix."""
    return [name.lower(), *(component_name(name, each).lower() for each in sorted(namespaces))]


def _field_sets(sobject: SObjectType) -> dict[str, FieldSet]:
    return {each.name.lower(): FieldSet(ObjectToken(sobject.name), each) for each in sobject.field_sets}


@apex("Schema.SObjectTypeFields Schema.DescribeSObjectResult.getFields()")
def get_fields(describe: ObjectDescribe) -> _Fields:
    return _Fields(describe.token)


@apex("Schema.SObjectTypeFieldSets Schema.DescribeSObjectResult.getFieldSets()")
def get_field_sets(describe: ObjectDescribe) -> _FieldSets:
    return _FieldSets(describe.token)


class _FieldMaps(dict[ObjectToken, dict[str, FieldToken]]):
    """Caches each object's map of fields for one transaction, as Salesforce does."""


@apex("Map<String,Schema.SObjectField> Schema.SObjectTypeFields.getMap()", cpu_us=10)  # assumed
def field_map(rt: Runtime, fields: _Fields) -> ApexMap:
    known, token = rt.state(_FieldMaps), fields.sobject
    if token not in known:
        known[token] = {name.lower(): FieldToken(token.name, name) for name in token.definition(rt).by_name}
        rt.spend(len(known[token]) * _FIELD_US)
    check = partial(check_no_field, rt.db, token.definition(rt))
    meanings = partial(spellings, package=running_package(), own=rt.db.schema.namespace)
    return DescribeMap(map_of(STRING, FIELD_TOKEN), known[token], meanings, check)


@apex("Map<String,Schema.FieldSet> Schema.SObjectTypeFieldSets.getMap()", cpu_us=10)  # assumed
def field_set_map(rt: Runtime, sets: _FieldSets) -> ApexMap:
    return DescribeMap(
        map_of(STRING, FIELD_SET),
        _field_sets(sets.sobject.definition(rt)),
        partial(_set_spellings, namespaces=[running_package() or rt.db.schema.namespace]),
    )
