"""DescribeSObjectResult, with its record types."""

from dataclasses import dataclass, field

from sfsim.apex.registry import apex, declare, declare_enum
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.describes.children import children_of
from sfsim.apex.stdlib.describes.facts import declare_facts
from sfsim.apex.stdlib.describes.fields import DESCRIBE_US, name_in_running_code
from sfsim.apex.stdlib.describes.lookups import check_no_object
from sfsim.apex.stdlib.describes.tokens import ObjectToken
from sfsim.apex.types import EnumValue
from sfsim.database.access.permissions import Permission
from sfsim.database.dml.picklists import note_record_type
from sfsim.database.unknowns.reaching import reach_rows
from sfsim.errors import InvalidParameterValueException
from sfsim.schema.ids import MASTER_RECORD_TYPE
from sfsim.schema.objects import CUSTOM_SETTING_KINDS, ObjectKind, SObjectType

_BY_NAME_US = 33  # reported


@dataclass(frozen=True, slots=True)
class ObjectDescribe:
    token: ObjectToken
    of: SObjectType = field(compare=False)

    def __str__(self) -> str:
        return f"Schema.DescribeSObjectResult[getLabel={self.of.label};getName={self.of.name};]"


@dataclass(frozen=True, slots=True)
class RecordTypeInfo:
    id: str
    name: str
    developer_name: str
    is_active: bool
    is_default: bool

    def __str__(self) -> str:
        return f"Schema.RecordTypeInfo[getName={self.name};getRecordTypeId={self.id};]"


OBJECT_DESCRIBE = declare("Schema.DescribeSObjectResult", python=ObjectDescribe)
declare("Schema.RecordTypeInfo", python=RecordTypeInfo)
declare_enum("Schema.SObjectDescribeOptions", "DEFAULT FULL DEFERRED")


@apex(
    "Schema.DescribeSObjectResult Schema.SObjectType.getDescribe()",
    "Schema.DescribeSObjectResult Schema.SObjectType.getDescribe(Schema.SObjectDescribeOptions)",
    cpu_us=DESCRIBE_US,
)
def describe_object(rt: Runtime, token: ObjectToken, _options: EnumValue | None = None) -> ObjectDescribe:
    rt.reach_if_assumed(sobject := token.definition(rt))
    return ObjectDescribe(token, sobject)


@apex(
    "static List<Schema.DescribeSObjectResult> Schema.describeSObjects(List<String>)",
    "static List<Schema.DescribeSObjectResult> Schema.describeSObjects(List<String>, Object)",
)
def describe_objects(rt: Runtime, names: list[str | None], _options: object = None) -> list[ObjectDescribe]:
    rt.spend(_BY_NAME_US * len(names))
    describes = []
    for name in names:
        sobject = rt.db.schema.get(name or "", running_package())
        if sobject is None:
            check_no_object(rt.db, name or "")
            raise InvalidParameterValueException(
                "Invalid sobject provided. The Schema.describeSObject() methods does not support the "
                f"{name or 'null'} sobject as a parameter. The sobject provided must be valid."
            )
        describes.append(describe_object(rt, ObjectToken(sobject.name)))
    return describes


def _record_types(rt: Runtime, d: ObjectDescribe) -> list[RecordTypeInfo]:
    rows = rt.db.store.table("RecordType").where("SobjectType", d.of.name)
    default = rt.user.default_record_type(d.of.name) if rows else None
    own = [
        RecordTypeInfo(row["Id"], row["Name"], row["DeveloperName"], row["IsActive"], row["Id"] == default)
        for row in rows
    ]
    return [*own, RecordTypeInfo(MASTER_RECORD_TYPE, "Master", "Master", True, default is None)]


def _record_type_id(rt: Runtime, info: RecordTypeInfo) -> str:
    reach_rows(rt.db.store, rt.db.schema["RecordType"], [info.id])
    return info.id


def _is_available(rt: Runtime, info: RecordTypeInfo) -> bool:
    if info.is_active and (row := rt.db.store.table("RecordType").get(info.id)):
        note_record_type(rt.db.store, rt.user, row)
    return info.is_active


def _is_createable(rt: Runtime, d: ObjectDescribe) -> bool:
    return (d.of.createable or d.of.kind is ObjectKind.EVENT) and rt.user.may(Permission.CREATE, d.of)


def _derivation(rt: Runtime, d: ObjectDescribe) -> tuple[str | None, str | None]:
    """For an object such as AccountHistory: what kind of companion it is, and of which object."""
    if d.of.kind is ObjectKind.SHARE:
        return "Share", d.of.lookups[0].reference_to[0]
    companion = rt.db.schema.companion(d.of.name)
    return (companion.kind.value, companion.parent) if companion else (None, None)


def _is_undeletable(rt: Runtime, d: ObjectDescribe) -> bool:
    return d.of.deletable and d.of.kind is ObjectKind.DATA and rt.user.may(Permission.DELETE, d.of)


declare_facts(
    "Schema.DescribeSObjectResult",
    {
        "String getName": lambda d: d.of.name,
        "String getLocalName": lambda rt, d: name_in_running_code(rt, d.of.name),
        "String getLabel": lambda d: d.of.label,
        "String getLabelPlural": lambda d: d.of.plural_label,
        "String getKeyPrefix": lambda d: d.of.key_prefix if d.of.key_prefixes else None,
        "Schema.SObjectType getSObjectType": lambda d: d.token,
        "List<Schema.ChildRelationship> getChildRelationships": lambda rt, d: children_of(rt, d.of),
        "List<Schema.RecordTypeInfo> getRecordTypeInfos": _record_types,
        "Map<Id,Schema.RecordTypeInfo> getRecordTypeInfosById": lambda rt, d: {
            info.id: info for info in _record_types(rt, d)
        },
        "Map<String,Schema.RecordTypeInfo> getRecordTypeInfosByName": lambda rt, d: {
            info.name: info for info in _record_types(rt, d)
        },
        "Map<String,Schema.RecordTypeInfo> getRecordTypeInfosByDeveloperName": lambda rt, d: {
            info.developer_name: info for info in _record_types(rt, d)
        },
        "Boolean isAccessible": lambda rt, d: rt.user.may(Permission.READ, d.of),
        "Boolean isCreateable": _is_createable,
        "Boolean isUpdateable": lambda rt, d: d.of.updateable and rt.user.may(Permission.EDIT, d.of),
        "Boolean isDeletable": lambda rt, d: d.of.deletable and rt.user.may(Permission.DELETE, d.of),
        "Boolean isUndeletable": _is_undeletable,
        "Boolean isQueryable": lambda d: bool(d.of.key_prefixes) and d.of.kind is not ObjectKind.EVENT,
        "Boolean isCustom": lambda d: d.of.custom and d.of.kind is not ObjectKind.SHARE,
        "Boolean isCustomSetting": lambda d: d.of.kind in CUSTOM_SETTING_KINDS,
        "String getAssociateEntityType": lambda rt, d: _derivation(rt, d)[0],
        "String getAssociateParentEntity": lambda rt, d: _derivation(rt, d)[1],
        "Boolean isFeedEnabled": lambda d: d.of.has_feed,
        "Boolean isMergeable": lambda d: "MasterRecordId" in d.of.by_name,
        "Boolean isDeprecatedAndHidden": lambda d: False,
    },
)
declare_facts(
    "Schema.RecordTypeInfo",
    {
        "Id getRecordTypeId": _record_type_id,
        "String getName": lambda info: info.name,
        "String getDeveloperName": lambda info: info.developer_name,
        "Boolean isActive": lambda info: info.is_active,
        "Boolean isAvailable": _is_available,
        "Boolean isDefaultRecordTypeMapping": lambda info: info.is_default,
        "Boolean isMaster": lambda info: info.id == MASTER_RECORD_TYPE,
    },
)
