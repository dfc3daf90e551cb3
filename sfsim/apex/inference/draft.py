"""The objects and fields that a project's Apex has named so far, and that the org lacks."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from sfsim.apex.inference.members import MissingMember, is_custom
from sfsim.apex.syntax.source import ApexSource
from sfsim.apex.syntax.tokens import without_comments
from sfsim.schema.assumptions import assumed_object, is_assumed, likely_typo
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import FieldType
from sfsim.schema.namespaces import full_name, local_name
from sfsim.schema.namespaces import is_custom as is_custom_name
from sfsim.schema.objects import ObjectKind, SharingModel, SObjectType
from sfsim.schema.unmodelled import is_packaged

_CUSTOM_OBJECT = re.compile(r"([a-z]\w*)__(c|mdt|e|share|history)", re.IGNORECASE | re.ASCII)
_SETTING_CALL = re.compile(r"__c\s*\.\s*get(instance|orgdefaults|all|values)\s*\(([^()]*)")
_FOR_AN_OWNER = re.compile(r"userinfo|id\s*$")
_QUOTED_NAME = re.compile(r"'(?:\w+\.)?(\w+__[a-z]+)'")
_NAME_LENGTH_MAX = 120
_OBJECTS_MAX = 3_000  # the most that a real org can have


class DraftSchema:
    """The schema of a project that is being checked. It gains the missing objects that the code names."""

    def __init__(
        self,
        schema: Schema,
        sources: Sequence[ApexSource],
        labels: Collection[str],
        on_change: Callable[[Schema], None],
    ) -> None:
        """`on_change` is given each new version of the schema, so that the compiler can use it at once."""
        self.schema = schema
        self._sources = sources
        self._on_change = on_change
        self.labels = labels  # the names of the org's custom labels, in lower case
        self.members: dict[tuple[str, str], MissingMember] = {}  # by object, and by lower-case name
        self.keys: set[str] = set()  # the lower-case names of the fields that upserts match by
        self._typos: dict[tuple[str, str], bool] = {}

    def assume_object(self, written: str) -> SObjectType | None:
        """Add an object of this name.

        Returns None if it is not a custom object's name, or looks like a typo.
        """
        schema = self.schema
        name = full_name(written, schema.namespace)
        parts = _CUSTOM_OBJECT.fullmatch(name)
        if parts is None or len(name) > _NAME_LENGTH_MAX or len(schema.own) >= _OBJECTS_MAX:
            return None
        if parts[2].lower() in ("share", "history"):  # these come with their object
            if not schema.get(f"{parts[1]}__c"):
                self.assume_object(f"{parts[1]}__c")
            return self.schema.get(name)
        if self._is_typo("", name, (each.name for each in schema.own if not is_assumed(each))):
            return None
        self._put(self._assumed_object(f"{parts[1]}__{parts[2].lower()}"))
        return self.schema[name]

    def _put(self, sobject: SObjectType) -> None:
        self.schema = self.schema.with_objects([sobject])
        self._on_change(self.schema)

    def reshape(self, sobject: SObjectType) -> None:
        """Correct an object that was assumed from metadata alone.

        The Apex may show that it is a custom setting, or that it has share records.
        """
        shaped = self._assumed_object(sobject.name)
        if sobject.kind is ObjectKind.DATA and shaped.kind is not ObjectKind.DATA:
            shaped = shaped.with_fields(field for field in sobject.fields if field.custom)
            others = [each for each in sobject.unknowns if each.title != shaped.unknowns[0].title]
            sobject = replace(
                sobject, kind=shaped.kind, fields=shaped.fields, unknowns=(*shaped.unknowns, *others)
            )
        elif sobject.sharing is SharingModel.READ_WRITE:
            sobject = replace(sobject, sharing=shaped.sharing)
        if sobject != self.schema[sobject.name]:
            self._put(sobject)

    def member(self, sobject: SObjectType, written: str) -> MissingMember | None:
        """The missing member of this name. None if the org has it, or if it cannot be assumed.

        A field that an earlier deployment assumed counts as missing again, so that new code can correct its
        type.
        """
        name = full_name(written, self.schema.namespace)
        if name.lower() in ("recordtypeid", "recordtype"):
            return self._record_type(sobject, name)
        if not is_custom(name) or len(name) > _NAME_LENGTH_MAX or not sobject.modelled:
            return None
        if field := sobject.field(name):
            if field.reference_to or not is_assumed(sobject, field):
                return None
        elif (
            sobject.parent(name)
            or (name[-1] in "rR" and self.schema.child(sobject, name))
            or self._is_typo(sobject.name, name, self._real_members(sobject, name))
        ):
            return None
        return self.members.setdefault((sobject.name, name.lower()), MissingMember(name))

    def _record_type(self, sobject: SObjectType, name: str) -> MissingMember | None:
        """An object has RecordTypeId only if it has record types, which the project may have left out."""
        if sobject.field("RecordTypeId") or sobject.kind is not ObjectKind.DATA or not sobject.modelled:
            return None
        lookup = self.members.setdefault((sobject.name, "recordtypeid"), MissingMember("RecordTypeId"))
        lookup.allowed, lookup.objects = {FieldType.ID}, {"RecordType"}
        return MissingMember(name)

    def may_be_optional(self, name: str, holder: SObjectType | None = None) -> bool:
        """Whether an object or field that is named in a string may be absent from the real org too.

        That is likely if it belongs to another package, or if the code asks a describe call about it first.
        """
        if holder and (holder.field(name) or is_assumed(holder)):
            return False
        if not is_custom_name(name) or is_packaged(name, self.schema.namespace):
            return True
        return local_name(name).lower() in self._described_names

    @cached_property
    def _described_names(self) -> set[str]:
        describing = (text for text in self.texts if "describe" in text or "getmap" in text)
        return {local_name(name) for text in describing for name in _QUOTED_NAME.findall(text)}

    def _real_members(self, sobject: SObjectType, like: str) -> Iterable[str]:
        for field in sobject.fields:
            yield from () if is_assumed(sobject, field) else (field.name, field.relationship)
        if like[-1] in "rR":  # finding the children walks the schema
            yield from (child.relationship for child in self.schema.children(sobject))

    def _is_typo(self, holder: str, name: str, known: Iterable[str]) -> bool:
        """Whether the name is a typo of a known one.

        A name that appears in two files is taken to be real, because real names can be very close, like
        Contact__c and Contract__c.
        """
        key = holder, name.lower()
        if key not in self._typos:
            word = re.compile(rf"{re.escape(local_name(name).lower())}\b")
            self._typos[key] = (
                bool(likely_typo(name, known)) and sum(bool(word.search(t)) for t in self.texts) < 2
            )
        return self._typos[key]

    def _assumed_object(self, name: str) -> SObjectType:
        sobject = assumed_object(name, self._setting_kinds.get(local_name(name).lower()))
        share = f"{local_name(name).lower().removesuffix('c')}share"
        if sobject.kind is ObjectKind.DATA and any(share in text for text in self.texts):
            # Only a private object accepts share records of every access level.
            return replace(sobject, sharing=SharingModel.PRIVATE)
        return sobject

    @cached_property
    def texts(self) -> list[str]:
        """Each file's code, in lower case."""
        return [without_comments(source.text).lower() for source in self._sources]

    @cached_property
    def _setting_kinds(self) -> dict[str, ObjectKind]:
        """Which missing objects are custom settings.

        This searches the text, because an object's system fields must be known from its first mention.
        """
        kinds: dict[str, ObjectKind] = {}
        for text in self.texts:
            for call in _SETTING_CALL.finditer(text):
                stem = re.split(r"\W", text[max(call.start() - _NAME_LENGTH_MAX, 0) : call.start()])[-1]
                name, method, argument = local_name(f"{stem}__c"), call[1], call[2].strip()
                if method != "all" and (not argument or _FOR_AN_OWNER.search(argument)):
                    kinds[name] = ObjectKind.HIERARCHY_SETTING
                else:
                    kinds.setdefault(name, ObjectKind.LIST_SETTING)
        return kinds
