"""New records: newSObject, clone and deepClone."""

from typing import Any

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, ApexMap
from sfsim.apex.stdlib.describes.tokens import ObjectToken
from sfsim.apex.stdlib.identifiers import random_uuid
from sfsim.apex.types import SOBJECT
from sfsim.errors import SObjectException, TypeException
from sfsim.records.record import Record
from sfsim.schema.ids import MASTER_RECORD_TYPE
from sfsim.schema.objects import AUDIT_FIELDS

_FIELD_US = 0.2  # assumed
_BYTES_PER_FIELD = 24  # only to decide when the heap is measured again


def _with_flags(signature: str, most: int) -> list[str]:
    return [f"{signature}({','.join(['Boolean'] * count)})" for count in range(most + 1)]


@apex("SObject Schema.SObjectType.newSObject()", "SObject Schema.SObjectType.newSObject(Id?)", cpu_us=5)
def new_record(rt: Runtime, token: ObjectToken, record_id: str | None = None) -> Record:
    sobject = token.definition(rt)
    if record_id and record_id[:3] not in sobject.key_prefixes:
        raise SObjectException(f"Invalid Id for {sobject.name}")
    return Record(sobject, {"Id": record_id} if record_id else {})


@apex("SObject Schema.SObjectType.newSObject(Id?, Boolean)", cpu_us=50)  # assumed
def new_record_of_type(rt: Runtime, token: ObjectToken, record_type_id: str | None, defaults: bool) -> Record:
    sobject = token.definition(rt)
    values = rt.db.writer(sobject, rt.user.id).defaults if defaults else {}
    record = Record(
        sobject, {name: value for name, value in values.items() if sobject.by_name[name].createable}
    )
    if defaults and "EventUuid" in sobject.by_name:
        dict.__setitem__(record, "EventUuid", str(random_uuid(rt)))
    if record_type_id and record_type_id != MASTER_RECORD_TYPE:
        record["RecordTypeId"] = record_type_id
    return record


@apex(*_with_flags("Self SObject.clone", 4), cpu_us=5)
def clone(
    rt: Runtime,
    record: Record,
    ids: bool = False,
    deep: bool = False,
    stamps: bool = False,
    numbers: bool = False,
) -> Record:
    dropped = [
        *(() if ids else ("Id",)),
        *(() if stamps else (field.name for field in AUDIT_FIELDS)),
        *(() if numbers else (field.name for field in record.sobject.auto_numbered_fields)),
    ]
    twin = _copy(rt, record, {} if deep else None)
    for name in dropped:
        twin.pop(name, None)
    twin.cloned_from = None if ids else get_clone_source_id(record) or dict.get(record, "Id")
    return twin


def _copy(rt: Runtime, record: Record, copies: dict[int, Record] | None) -> Record:
    """Copy a record.

    With `copies`, its parents and children are copied too, and `copies` stops cycles among them.
    """
    if copies and id(record) in copies:
        return copies[id(record)]
    rt.spend(len(record) * _FIELD_US)
    rt.allocate(len(record) * _BYTES_PER_FIELD)
    twin = Record(record.sobject, record.populated())
    if copies is not None:
        copies[id(record)] = twin
        for name, value in twin.items():
            if isinstance(value, Record):
                dict.__setitem__(twin, name, _copy(rt, value, copies))
            elif twin.holds_children(name):
                dict.__setitem__(twin, name, [_copy(rt, child, copies) for child in value])
    return twin


@apex("Boolean SObject.isClone()")
def is_clone(record: Record) -> bool:
    return hasattr(record, "cloned_from")


@apex("Id SObject.getCloneSourceId()")
def get_clone_source_id(record: Record) -> str | None:
    return getattr(record, "cloned_from", None)


@apex(*_with_flags("Self List.deepClone", 3))
def deep_clone_list(
    rt: Runtime, records: ApexList, ids: bool = False, stamps: bool = False, numbers: bool = False
) -> ApexList:
    if not records.type.args[0].is_a(SOBJECT):
        raise TypeException(f"Operation only applies to SObject list types: {records.type}")
    twins = (None if each is None else clone(rt, each, ids, True, stamps, numbers) for each in records)
    return ApexList(records.type, twins)


@apex("Self Map.deepClone()")
def deep_clone_map(rt: Runtime, entries: ApexMap) -> ApexMap:
    def copied(value: Any) -> Any:
        return _copy(rt, value, {}) if isinstance(value, Record) else value

    return ApexMap(entries.type, [(key, copied(value)) for key, value in entries.items()])
