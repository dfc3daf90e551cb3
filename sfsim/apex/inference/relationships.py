"""Finding the object behind each relationship that the org lacks."""

from collections.abc import Iterable
from dataclasses import dataclass

from sfsim.apex.inference.draft import DraftSchema
from sfsim.apex.inference.members import MissingMember, is_custom
from sfsim.apex.inference.queries import Operand, ids_in, note_comparison
from sfsim.apex.types import field_type, sobject_type
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import is_assumed, likely_objects
from sfsim.schema.fields import FieldType
from sfsim.schema.objects import SObjectType


@dataclass(frozen=True)
class Relationship:
    """A relationship whose object has been found."""

    holder: str
    member: MissingMember
    target: str


def lookup_name(relationship: str) -> str:
    return f"{relationship[:-1]}c"


def find_links(draft: DraftSchema) -> list[Relationship]:
    """Find the object behind each missing relationship.

    The fields that are read through a relationship become uses of its target's fields, which may be missing
    too. So each round can produce evidence for the next. The weaker guesses are tried only when no evidence
    is left.
    """
    links: dict[MissingMember, Relationship] = {}
    ways = (_by_evidence, _by_name, _by_members, _as_new_object)
    way = 0
    while way < len(ways):
        found = len(links)
        for (holder, _), member in list(draft.members.items()):
            if member.is_relationship and member not in links:
                target = ways[way](draft, draft.schema[holder], member)
                if target and _has_members(draft, target, member):
                    links[member] = Relationship(holder, member, target.name)
                    _settle(draft, links[member])
        way = 0 if len(links) > found else way + 1
    for link in links.values():  # Apply the uses that were found after a relationship was resolved.
        _apply_to_target(draft, link.member, draft.schema[link.target])
    return list(links.values())


def _settle(draft: DraftSchema, link: Relationship) -> None:
    schema = draft.schema
    for each in link.member.alike:
        each.objects.add(link.target)
    if not link.member.is_list and (
        lookup := draft.member(schema[link.holder], lookup_name(link.member.name))
    ):
        lookup.must_be(FieldType.ID)
        lookup.objects = {link.target}
    _apply_to_target(draft, link.member, schema[link.target])


def _apply_to_target(draft: DraftSchema, relationship: MissingMember, target: SObjectType) -> None:
    schema = draft.schema
    members, relationship.members = relationship.members, {}
    for used in members.values():
        parent, child = target.parent(used.name), schema.child(target, used.name)
        if member := draft.member(target, used.name):
            member.absorb(used)
        elif field := target.field(used.name):
            for each in used.alike:
                note_comparison(Operand(each.type), Operand(field_type(field), ids_in(target, field)))
        elif related := child.sobject if child else _only(draft, parent.reference_to if parent else ()):
            for each in used.alike:
                each.resembles(sobject_type(related.name))
            _apply_to_target(draft, used, related)


def _only(draft: DraftSchema, names: Iterable[str]) -> SObjectType | None:
    distinct = set(names)
    return draft.schema.get(distinct.pop()) if len(distinct) == 1 else None


def _has(draft: DraftSchema, sobject: SObjectType, name: str) -> bool:
    return bool(sobject.field(name) or sobject.parent(name) or draft.schema.child(sobject, name))


def _has_members(draft: DraftSchema, sobject: SObjectType, relationship: MissingMember) -> bool:
    """Whether the object has the standard fields that are read through the relationship.

    Custom ones can be assumed.
    """
    return all(
        is_custom(name) or _has(draft, sobject, name) or unmodelled.has_member(sobject, name)
        for name in relationship.members
    )


def _lookup_of(draft: DraftSchema, holder: SObjectType, relationship: MissingMember) -> MissingMember | None:
    if relationship.is_list:
        return None
    return draft.members.get((holder.name, lookup_name(relationship.name).lower()))


def _evidence(draft: DraftSchema, holder: SObjectType, relationship: MissingMember) -> set[str]:
    """The objects that it is assigned to or from, or else those whose Ids are put in its lookup."""
    lookup = _lookup_of(draft, holder, relationship)
    if relationship.objects or lookup is None:
        return relationship.objects
    return lookup.objects or {name for each in lookup.alike for name in each.objects}


def _by_evidence(draft: DraftSchema, holder: SObjectType, relationship: MissingMember) -> SObjectType | None:
    return _only(draft, _evidence(draft, holder, relationship))


def _by_name(draft: DraftSchema, holder: SObjectType, relationship: MissingMember) -> SObjectType | None:
    """Guess from the name: Primary_Contact__r is a Contact, and Invoices__r are Invoice__c records."""
    evidence = _evidence(draft, holder, relationship)
    named = filter(
        None, map(draft.schema.get, likely_objects(relationship.name, is_list=relationship.is_list))
    )
    fitting = (each for each in named if _has_members(draft, each, relationship))
    return next((each for each in fitting if not evidence or each.name in evidence), None)


def _by_members(draft: DraftSchema, holder: SObjectType, relationship: MissingMember) -> SObjectType | None:
    """The only object that has all the custom fields which are read through the relationship."""
    custom = [name for name in relationship.members if name.endswith("__c")]
    if not custom or _evidence(draft, holder, relationship):
        return None
    schema = draft.schema
    objects = {*(each.name for each in schema.own), *(name for name, _ in draft.members)}
    return _only(
        draft,
        (
            each
            for each in objects
            if all((each, name) in draft.members or schema[each].field(name) for name in custom)
            and _has_members(draft, schema[each], relationship)
        ),
    )


def _as_new_object(
    draft: DraftSchema, holder: SObjectType, relationship: MissingMember
) -> SObjectType | None:
    """Assume a new parent object.

    That is safe only if no code sets the lookup, because a wrong parent would refuse the code's Ids.
    """
    lookup = _lookup_of(draft, holder, relationship)
    if relationship.is_list or _evidence(draft, holder, relationship) or (lookup and lookup.is_set):
        return None
    name = f"{relationship.name.rpartition('__')[0]}__c"
    own = holder.field(lookup_name(relationship.name))
    if draft.schema.get(name) or (own and not is_assumed(holder, own)):
        return None
    if relationship.members.keys() & {"firstname", "lastname", "email", "isactive", "username", "profile"}:
        return None
    return draft.assume_object(name)
