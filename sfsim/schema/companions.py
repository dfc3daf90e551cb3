"""Companions: the objects that Salesforce derives from another, for history, shares, feed and changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from sfsim.schema.fields import Field, FieldType, OnDelete
from sfsim.schema.objects import AUDIT_FIELDS, ID, IS_DELETED, ObjectKind, SObjectType, once_per_object
from sfsim.schema.shares import share_names, share_object


class CompanionKind(StrEnum):
    """The values are the endings of the companions' names."""

    HISTORY = "History"
    SHARE = "Share"
    FEED = "Feed"
    CHANGE_EVENT = "ChangeEvent"


_COMPANION_KEY = re.compile(r"(opportunity)fieldhistory|(.+)(?:history|share|feed|changeevent)")
_CHILD_RELATIONSHIPS = {
    CompanionKind.HISTORY: "Histories",
    CompanionKind.SHARE: "Shares",
    CompanionKind.FEED: "Feeds",
}
# A real org has one key prefix for all histories, and one for all feeds. In sfsim an Id must tell its
# object, so a custom object's companion takes the object's prefix with one of these as the first letter.
# A custom object's share object is not here, as it exists only while the object is not public.
_CUSTOM_PREFIX_LETTERS = {
    CompanionKind.HISTORY: "H",
    CompanionKind.FEED: "F",
    CompanionKind.CHANGE_EVENT: "C",
}


@dataclass(frozen=True, slots=True)
class Companion:
    parent: str
    kind: CompanionKind
    key_prefixes: tuple[str, ...]

    @property
    def name(self) -> str:
        if self.parent.endswith("__c"):
            return self.parent.removesuffix("c") + self.kind
        if self.parent == "Opportunity" and self.kind is CompanionKind.HISTORY:
            return "OpportunityFieldHistory"  # OpportunityHistory is the history of its stages
        return self.parent + self.kind

    @property
    def child_relationship(self) -> str:
        """The relationship's name. It is empty for a change event, which has no lookup to its record."""
        return _CHILD_RELATIONSHIPS.get(self.kind, "")

    @property
    def parent_field(self) -> str:
        if self.kind is CompanionKind.SHARE:
            return share_names(SObjectType(self.parent, ()))[1]
        is_generic = self.kind is CompanionKind.FEED or self.parent.endswith("__c")
        return "ParentId" if is_generic else f"{self.parent}Id"

    def derive(self, find: Callable[[str], SObjectType]) -> SObjectType:
        """Build the companion's definition.

        It is cached on the parent, as a global describe needs thousands.
        """
        parent = find(self.parent)
        feed_item = find("FeedItem") if self.kind is CompanionKind.FEED else None
        known = _derived_from(parent)
        if self not in known or known[self][0] is not feed_item:
            known[self] = feed_item, self._derive(parent, find)
        return known[self][1]

    def _derive(self, parent: SObjectType, find: Callable[[str], SObjectType]) -> SObjectType:
        match self.kind:
            case CompanionKind.HISTORY:
                derived = self._history(parent)
            case CompanionKind.SHARE:
                derived = share_object(parent)
            case CompanionKind.FEED:
                derived = self._feed(parent, find("FeedItem"))
            case CompanionKind.CHANGE_EVENT:
                derived = self._change_event(parent)
        return replace(derived, key_prefixes=self.key_prefixes, namespace=parent.namespace)

    def _lookup(self) -> Field:
        return Field(
            self.parent_field,
            FieldType.LOOKUP,
            required=True,
            reference_to=(self.parent,),
            child_relationship=self.child_relationship,
            on_delete=OnDelete.CASCADE,
        )

    def _history(self, parent: SObjectType) -> SObjectType:
        """Define a history object. Code may insert a row, as tests do, but cannot set its values."""
        read_only = (
            Field("DataType", FieldType.PICKLIST, "Datatype", createable=False),
            Field("OldValue", FieldType.TEXT, "Old Value", createable=False, any_type=True),
            Field("NewValue", FieldType.TEXT, "New Value", createable=False, any_type=True),
        )
        changed = Field("Field", FieldType.PICKLIST, "Changed Field", required=True)
        fields = (ID, IS_DELETED, self._lookup(), *AUDIT_FIELDS[:2], changed, *read_only)
        label = f"{parent.label} History"
        return SObjectType(
            self.name,
            tuple(replace(field, updateable=False) for field in fields),
            label,
            label,
            ObjectKind.SYSTEM,
            updateable=False,
        )

    def _feed(self, parent: SObjectType, feed_item: SObjectType) -> SObjectType:
        """Define a feed object. It stores no rows: a query sees the feed items of the parent's records."""
        return SObjectType(
            self.name,
            _feed_fields(feed_item),
            f"{parent.label} Feed",
            kind=ObjectKind.SYSTEM,
            createable=False,
            updateable=False,
            shared_behaviour="_feed",
        ).with_fields([self._lookup()])

    def _change_event(self, parent: SObjectType) -> SObjectType:
        fields = (
            replace(field, child_relationship="", master_detail=False, summary=None)
            if field.child_relationship or field.master_detail or field.summary
            else field
            for field in parent.stored_fields
        )
        return SObjectType(
            self.name,
            (*fields, Field("ReplayId", FieldType.TEXT, "Replay ID", createable=False, updateable=False)),
            f"{parent.label} Change Event",
            kind=ObjectKind.SYSTEM,
            createable=False,
            updateable=False,
            deletable=False,
            modelled=False,
        )


@once_per_object
def _derived_from(parent: SObjectType) -> dict[Companion, tuple[SObjectType | None, SObjectType]]:
    """Return the parent's cache of companions. A feed is kept with the FeedItem that it was built from."""
    return {}


@once_per_object
def _feed_fields(feed_item: SObjectType) -> tuple[Field, ...]:
    return tuple(replace(field, child_relationship="") for field in feed_item.fields)


def parent_key(key: str) -> str:
    """Return the name of the standard object that this companion name belongs to, or "". Both
    are lower case.
    """
    match = _COMPANION_KEY.fullmatch(key)
    return match[1] or match[2] if match else ""


def companions_of_custom(sobject: SObjectType) -> list[Companion]:
    if sobject.kind is not ObjectKind.DATA or not sobject.name.endswith("__c"):
        return []
    return [
        Companion(sobject.name, kind, tuple(letter + prefix[1:] for prefix in sobject.key_prefixes))
        for kind, letter in _CUSTOM_PREFIX_LETTERS.items()
    ]
