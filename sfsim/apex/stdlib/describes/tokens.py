"""The tokens that stand for objects and fields. They hold only names, so a job can keep them."""

from dataclasses import dataclass
from functools import lru_cache, partial

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, ApexMap
from sfsim.apex.stdlib.describes.lookups import DescribeMap, check_no_object, no_schema_for
from sfsim.apex.stdlib.versions import is_before
from sfsim.apex.types import STRING, Type, TypeKind, map_of
from sfsim.database.query.projection import AGGREGATE_RESULT
from sfsim.errors import SObjectException, TypeException, Unsupported
from sfsim.records.record import Record
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field
from sfsim.schema.namespaces import spellings, without_prefix
from sfsim.schema.objects import SObjectType
from sfsim.soql.names import NAME

_PREFIXED_KEYS_FROM = 28  # documented: the API version from which the global describe has only full names
_OF_QUERIES = {sobject.name: sobject for sobject in (AGGREGATE_RESULT, NAME)}


@dataclass(frozen=True)
class ObjectToken:
    name: str

    def __str__(self) -> str:
        return self.name

    def definition(self, rt: Runtime) -> SObjectType:
        found = _OF_QUERIES.get(self.name) or rt.db.schema.get(self.name)
        if found is None:
            raise no_schema_for(self.name)
        return found


@dataclass(frozen=True)
class FieldToken:
    sobject: str
    name: str  # empty for the lookup behind a child relationship that the schema lacks

    def __str__(self) -> str:
        if not self.name:
            raise Unsupported(f"a lookup of {self.sobject} that real orgs have, and this org's schema lacks")
        return self.name

    @property
    def hashed_as(self) -> str:
        """Reported: code tells by the hash code which object a field belongs to."""
        return f"{self.sobject}.{self.name}"

    def definition(self, rt: Runtime) -> Field:
        return ObjectToken(self.sobject).definition(rt).by_name[str(self)]

    def name_in(self, record: Record) -> str:
        if record.sobject.name != self.sobject:
            name = f"{self.sobject}.{self}"
            raise SObjectException(f"{name} does not belong to SObject type {record.sobject.name}")
        return str(self)


OBJECT_TOKEN = declare("Schema.SObjectType", python=ObjectToken)
FIELD_TOKEN = declare("Schema.SObjectField", python=FieldToken)
declare("Schema")


@apex("static Map<String,Schema.SObjectType> Schema.getGlobalDescribe()")
def get_global_describe(rt: Runtime) -> ApexMap:
    rt.spend(rt.program.costs.uncached_describe_us)
    tokens = _all_tokens(rt.db.schema)
    own = rt.db.schema.namespace
    if is_before(_PREFIXED_KEYS_FROM):
        meanings = partial(spellings, package=running_package(), own=own)
    else:
        meanings = partial(_full_spellings, own=own)
    return DescribeMap(map_of(STRING, OBJECT_TOKEN), tokens, meanings, partial(check_no_object, rt.db))


@lru_cache(maxsize=4)
def _all_tokens(schema: Schema) -> dict[str, ObjectToken]:
    """This is cached, because there are thousands of objects and code often asks inside a loop."""
    return {name.lower(): ObjectToken(name) for name in schema.names}


def _full_spellings(name: str, own: str) -> tuple[str, ...]:
    """A name without its namespace prefix finds nothing, even from code in that namespace."""
    return name.lower(), without_prefix(name, own).lower()


@apex("Schema.SObjectType SObject.getSObjectType()")
def type_of_record(record: Record) -> ObjectToken:
    return ObjectToken(record.sobject.name)


@apex("static Schema.SObjectType SObject.getSObjectType()")
def type_of_class(owner: Type) -> ObjectToken:
    return ObjectToken(owner.info.name)


@apex("Schema.SObjectType List.getSObjectType()", "Schema.SObjectType Map.getSObjectType()")
def type_of_elements(records: ApexList | ApexMap) -> ObjectToken | None:
    element = records.type.args[-1]
    if element.kind is not TypeKind.SOBJECT and element.info.name != "SObject":
        raise TypeException(f"Operation only applies to SObject collection types: {records.type}")
    return ObjectToken(element.info.name) if element.kind is TypeKind.SOBJECT else None


@apex("Schema.SObjectType Id.getSObjectType()")
def type_of_id(rt: Runtime, record_id: str) -> ObjectToken:
    sobject = rt.db.schema.of_id(record_id)
    if sobject and sobject.name != "CaseComment":  # reported: the platform keeps it as a template
        return ObjectToken(sobject.name)
    # It may be the Id of a standard object that sfsim lacks.
    if not sobject and record_id[0].isdigit() and record_id[:3] != "000":
        raise Unsupported(f"sfsim has no object whose Ids start with {record_id[:3]}")
    raise SObjectException(f"Cannot locate Apex Type for ID {record_id}")
