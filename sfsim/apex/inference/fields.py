"""Giving each missing field the simplest type that all its uses allow."""

from dataclasses import dataclass, replace

from sfsim.apex.inference.draft import DraftSchema
from sfsim.apex.inference.members import APEX_TYPES, MissingMember
from sfsim.apex.inference.relationships import Relationship, find_links
from sfsim.apex.types import field_type
from sfsim.schema import assumptions
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import Unknown

_TEXT_LENGTH = 131_072  # The longest that Salesforce allows, so that an assumed length never fails a save.
# A value of the one type can be assigned to a field of the other, or compared with it.
_NEAR = ({FieldType.TEXT, FieldType.ID}, {FieldType.DATE, FieldType.DATETIME})


@dataclass(frozen=True)
class InferredSchema:
    objects: list[SObjectType]  # every object that is assumed, or has assumed fields
    unsettled: list[Unknown]  # the members that could not be assumed


def infer_schema(draft: DraftSchema) -> InferredSchema:
    links = find_links(draft)
    schema = draft.schema
    missing_fields = {key: member for key, member in draft.members.items() if not member.is_relationship}
    _share_types(list(missing_fields.values()))
    fields: dict[str, dict[str, Field]] = {}
    for (holder, name), member in missing_fields.items():
        if field := _field(draft, schema[holder], member):
            fields.setdefault(holder, {})[name] = field
    settled = {
        link.member for link in links if not link.member.is_list or _link_children(draft, link, fields)
    }
    objects = {each.name: each for each in schema.own if assumptions.is_assumed(each)}
    for holder, by_name in fields.items():
        objects[holder] = _with_fields(draft, schema[holder], list(by_name.values()))
    unsettled = [
        _unsettled(holder, member)
        for (holder, name), member in draft.members.items()
        if member not in settled and name not in fields.get(holder, ()) and not schema[holder].field(name)
    ]
    return InferredSchema(list(objects.values()), unsettled)


def _share_types(members: list[MissingMember]) -> None:
    """Narrow the types of fields that are assigned to one another.

    A conflict in one field does not spread.
    """
    waiting = list(members)
    while waiting:
        member = waiting.pop()
        near = member.allowed.union(*(group for group in _NEAR if group & member.allowed))
        for other in member.alike if near else ():
            allowed, preferred = other.allowed & near, other.preferred or member.preferred & other.allowed
            if allowed and (allowed, preferred) != (other.allowed, other.preferred):
                other.allowed, other.preferred = allowed, set(preferred)
                waiting.append(other)


def _kind(member: MissingMember) -> FieldType | None:
    preferred = member.preferred & member.allowed
    if FieldType.ID in preferred and not (member.takes_text and FieldType.TEXT in member.allowed):
        return FieldType.ID
    if FieldType.DATETIME in preferred:  # a Date would lose its time
        return FieldType.DATETIME
    return next((kind for kind in APEX_TYPES if kind in (preferred or member.allowed)), None)


def _text_kind(member: MissingMember) -> FieldType:
    if member.is_list:
        return FieldType.MULTI_PICKLIST
    return FieldType.PICKLIST if member.is_picklist else FieldType.TEXT


def _field(draft: DraftSchema, sobject: SObjectType, member: MissingMember) -> Field | None:
    """The field to assume. None if its uses conflict, or if the field assumed earlier still fits."""
    earlier, kind = sobject.field(member.name), _kind(member)
    if kind is None:
        return None
    name, is_key = earlier.name if earlier else member.name, member.name.lower() in draft.keys
    # A lookup refuses the Ids of other objects, so a field becomes one only where the code needs that.
    is_lookup = member.allowed == {FieldType.ID} and len(member.objects) == 1
    if is_lookup and draft.schema.get(*member.objects):
        return Field(name, FieldType.LOOKUP, reference_to=tuple(member.objects))
    if earlier:
        serving = member.preferred & member.allowed or member.allowed
        needs_picklist = earlier.type is FieldType.TEXT and _text_kind(member) is not FieldType.TEXT
        if any(APEX_TYPES[each] is field_type(earlier) for each in serving) and not needs_picklist:
            return replace(earlier, external_id=True) if is_key and not earlier.external_id else None
    if kind is FieldType.TEXT:
        return Field(name, _text_kind(member), length=_TEXT_LENGTH, external_id=is_key)
    return Field(name, kind, external_id=is_key)


def _link_children(draft: DraftSchema, link: Relationship, fields: dict[str, dict[str, Field]]) -> bool:
    """Find or add the child's lookup behind a child relationship.

    Returns False unless exactly one lookup fits.
    """
    child = draft.schema[link.target]
    new = fields.setdefault(child.name, {})
    earlier = {each.name.lower(): each for each in child.fields if assumptions.is_assumed(child, each)}
    free = [each for each in (earlier | new).values() if not each.child_relationship]
    parents = {each.name: set(each.reference_to) or _objects_in(draft, child, each) for each in free}
    name = link.holder if link.holder.endswith("__c") else f"{link.holder}__c"
    candidates = (
        [each for each in parents if parents[each] == {link.holder}]
        or [each for each in parents if each.lower() == name.lower() and not parents[each]]
        or [each.name for each in free if each.type is FieldType.ID and not parents[each.name]]
        or ([] if child.field(name) or name.lower() in new else [name])
    )
    if len(candidates) != 1:
        return False
    name = candidates[0]
    new[name.lower()] = Field(
        name, FieldType.LOOKUP, reference_to=(link.holder,), child_relationship=link.member.name
    )
    return True


def _objects_in(draft: DraftSchema, sobject: SObjectType, field: Field) -> set[str]:
    member = draft.members.get((sobject.name, field.name.lower()))
    return member.objects if member else set()


def _with_fields(draft: DraftSchema, sobject: SObjectType, fields: list[Field]) -> SObjectType:
    """Add the assumed fields.

    Reports point out those that no code sets, because they may really be formulas.
    """
    sobject = assumptions.with_assumed_fields(sobject, fields)
    names = {field.name for field in fields if not field.reference_to}
    only_read = {name for name in names if not draft.members[sobject.name, name.lower()].is_set}
    return assumptions.with_unknowns(
        sobject,
        (
            replace(each, detail=f"{each.detail}, never set by Apex: it may be a formula")
            for each in sobject.unknowns
            if each.kind == assumptions.FIELD and each.field in only_read
        ),
    )


def _unsettled(holder: str, member: MissingMember) -> Unknown:
    kind = "relationship" if member.is_relationship else "field"
    detail = "its uses do not show its object" if member.is_relationship else "its uses fit no one type"
    return Unknown(
        f"missing {kind}", f"{holder}.{member.name}", detail=detail, fix=assumptions.way_to_supply("fields")
    )
