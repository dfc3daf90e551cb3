"""Security.stripInaccessible."""

from dataclasses import dataclass, field
from typing import Any

from sfsim.apex.registry import apex, declare, declare_enum
from sfsim.apex.runtime.exceptions import ApexError, null_pointer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.stdlib.describes.fields import is_usable
from sfsim.apex.types import EnumValue
from sfsim.database.access.permissions import Permission
from sfsim.database.query.projection import AGGREGATE_RESULT
from sfsim.records.record import Record

_FIELD_US = 2  # assumed
_NEEDS = {
    "CREATABLE": (Permission.CREATE,),
    "READABLE": (Permission.READ,),
    "UPDATABLE": (Permission.EDIT,),
    "UPSERTABLE": (Permission.CREATE, Permission.EDIT),
}


@dataclass(eq=False)
class AccessDecision:
    records: ApexList
    modified: list[int] = field(default_factory=list)
    removed: dict[str, list[str]] = field(default_factory=dict)  # by object


declare("System.Security")
declare("System.SObjectAccessDecision", python=AccessDecision)
declare_enum("System.AccessType", " ".join(_NEEDS))


@apex(
    "static SObjectAccessDecision Security.stripInaccessible(AccessType, List<SObject>)",
    "static SObjectAccessDecision Security.stripInaccessible(AccessType, List<SObject>, Boolean)",
    cpu_us=20,
)
def strip_inaccessible(
    rt: Runtime, access: EnumValue, records: ApexList, root: bool = True
) -> AccessDecision:
    needs, decision = _NEEDS[access.name], AccessDecision(ApexList(records.type))
    for index, record in enumerate(records):
        if record is None:
            null_pointer()
        if record.sobject is AGGREGATE_RESULT:  # The message is reported, and the type is assumed.
            raise ApexError("System.SObjectException", "AggregateResult SObject types are not supported")
        if root and not all(rt.user.may(need, record.sobject) for need in needs):
            raise ApexError("System.NoAccessException", f"No access to entity: {record.sobject.name}")
        removed: list[tuple[str, str]] = []
        decision.records.append(_stripped(rt, record, needs, removed))
        decision.modified += [index] if removed else []
        for sobject, name in removed:
            decision.removed.setdefault(sobject, []).append(name)
    return decision


def _stripped(
    rt: Runtime, record: Record, needs: tuple[Permission, ...], removed: list[tuple[str, str]]
) -> Record:
    """A removed field reads as one that was never queried."""
    rt.spend(len(record) * _FIELD_US)
    kept: dict[str, Any] = {}
    for name, value in record.items():
        if not _is_allowed(rt, record, name, needs):
            removed.append((record.sobject.name, name))
        elif isinstance(value, Record):
            kept[name] = _stripped(rt, value, needs, removed)
        elif record.holds_children(name):
            kept[name] = [_stripped(rt, child, needs, removed) for child in value]
        else:
            kept[name] = value
    twin = Record(record.sobject, kept, record.queried)
    twin.nulled = getattr(record, "nulled", frozenset())
    return twin


def _is_allowed(rt: Runtime, record: Record, name: str, needs: tuple[Permission, ...]) -> bool:
    sobject = record.sobject
    if of := sobject.field(name) or sobject.parent(name):
        return name == "Id" or all(is_usable(rt, need, sobject, of) for need in needs)
    child = rt.db.schema.child(sobject, name)
    return child is None or all(rt.user.may(need, child.sobject) for need in needs)


@apex("List<SObject> SObjectAccessDecision.getRecords()")
def get_records(decision: AccessDecision) -> ApexList:
    return decision.records


@apex("Set<Integer> SObjectAccessDecision.getModifiedIndexes()")
def get_modified_indexes(decision: AccessDecision) -> list[int]:
    return decision.modified


@apex("Map<String,Set<String>> SObjectAccessDecision.getRemovedFields()")
def get_removed_fields(decision: AccessDecision) -> dict[str, list[str]]:
    return decision.removed
