"""An object's definition, and the system fields that the platform gives it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, wraps
from typing import Any, TypeVar

from sfsim.errors import InputError, Unsupported, did_you_mean
from sfsim.iterables import grouped
from sfsim.schema.features import CURRENCY, Feature
from sfsim.schema.fields import PLAIN_TYPES, Field, FieldType, label_of
from sfsim.schema.namespaces import spellings, without_prefix
from sfsim.schema.parts import FieldSet, LookupFilter, RecordTypeValues, ValidationRule, parts
from sfsim.schema.rules import Definition, RuleKind
from sfsim.schema.unknowns import Unknown
from sfsim.schema.values import coerce, stored

_Fact = TypeVar("_Fact")

ACTIVITIES = ("Task", "Event")
_STANDARD_KEYS = ("Email", "Username", "FederationIdentifier", "CaseNumber")
_KEYED_BY_NAME = (
    "Campaign",
    "Group",
    "Opportunity",
    "PermissionSet",
    "Product2",
    "Profile",
    "RecordType",
    "UserRole",
)


class ObjectKind(StrEnum):
    DATA = "data"
    SETUP = "setup"  # cannot be written in one transaction with data
    SYSTEM = "system"  # takes no storage, and is exempt from the mixed-DML rule
    SHARE = "share"
    LIST_SETTING = "list setting"
    HIERARCHY_SETTING = "hierarchy setting"
    METADATA = "custom metadata"
    EVENT = "platform event"


CUSTOM_SETTING_KINDS = (ObjectKind.LIST_SETTING, ObjectKind.HIERARCHY_SETTING)
CONFIGURATION_KINDS = (*CUSTOM_SETTING_KINDS, ObjectKind.METADATA)


class SharingModel(StrEnum):
    PRIVATE = "Private"
    READ = "Read"
    READ_WRITE = "ReadWrite"
    CONTROLLED_BY_PARENT = "ControlledByParent"


class ObjectAccess(StrEnum):
    """Who may use a data object, besides those whom an ObjectPermissions row allows."""

    GRANTED = "granted"  # nobody else
    # The standard profiles, as for accounts, unless they have a row for it.
    STANDARD_PROFILES = "standard profiles"
    PARENT = "parent"  # whoever may use the object that `sharing_parent` looks up
    EVERYONE = "everyone"  # sharing alone decides


@dataclass(frozen=True)
class SObjectType:
    name: str
    fields: tuple[Field, ...]
    label: str = ""
    plural_label: str = ""
    kind: ObjectKind = ObjectKind.DATA
    sharing: SharingModel = SharingModel.READ_WRITE
    external_sharing: SharingModel = SharingModel.PRIVATE  # for customers and partners
    sharing_parent: str = ""  # the lookup that decides access under ControlledByParent
    key_prefixes: tuple[str, ...] = ()  # new Ids take the first; loaded data can bring another
    createable: bool = True
    updateable: bool = True
    deletable: bool = True
    apex_dml: bool = True  # if not, only the API can save its records
    access: ObjectAccess = ObjectAccess.GRANTED
    behaviour_known: bool = False  # for a standard object without a module: True if it needs none
    row_kb: int = 2
    publish_immediately: bool = False  # whether a platform event is published without waiting for the commit
    field_sets: tuple[FieldSet, ...] = ()
    validation_rules: tuple[ValidationRule, ...] = ()
    lookup_filters: tuple[LookupFilter, ...] = ()
    rules: tuple[Definition, ...] = ()  # workflow, duplicate, sharing and other rules, and their actions
    unknowns: tuple[Unknown, ...] = ()
    modelled: bool = True  # if False, code may hold its records in memory, but not query or save them
    namespace: str = ""  # the org's own namespace, which field names may leave off
    record_type_values: tuple[RecordTypeValues, ...] = ()
    shared_behaviour: str = ""  # a behaviour module that it shares with other objects, such as _feed
    has_activities: bool = True  # whether a task or an event may be about its records
    has_feed: bool = False  # whether feed tracking is on

    def __post_init__(self) -> None:
        label = self.label or label_of(self.name)
        master = next((field.name for field in self.fields if field.master_detail), "")
        self.__dict__.update(
            fields=tuple(self.fields),
            label=label,
            plural_label=self.plural_label or f"{label}s",
            kind=ObjectKind(self.kind),
            access=ObjectAccess(self.access),
            external_sharing=SharingModel(self.external_sharing),
            sharing=SharingModel.CONTROLLED_BY_PARENT if master else SharingModel(self.sharing),
            sharing_parent=self.sharing_parent or master,
            key_prefixes=tuple(self.key_prefixes),
            field_sets=parts(FieldSet, self.field_sets),
            validation_rules=parts(ValidationRule, self.validation_rules),
            lookup_filters=parts(LookupFilter, self.lookup_filters),
            rules=parts(Definition, self.rules),
            unknowns=parts(Unknown, self.unknowns),
            record_type_values=parts(RecordTypeValues, self.record_type_values),
        )

    @cached_property
    def custom(self) -> bool:
        return "__" in self.name

    @cached_property
    def key_prefix(self) -> str:
        return self.key_prefixes[0]

    @cached_property
    def by_name(self) -> dict[str, Field]:
        """Fields under the schema's own spelling, which is how rows hold them."""
        return {field.name: field for field in self.fields}

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The org features that act on its records."""
        is_acting = {
            Feature.MULTI_CURRENCY: CURRENCY in self.by_name,
            Feature.PERSON_ACCOUNTS: "IsPersonAccount" in self.by_name,
            Feature.STATE_COUNTRY_CODES: any(
                f"{name}Code" in self.by_name for name in self.by_name if name.endswith("State")
            ),
        }
        return tuple(filter(is_acting.get, is_acting))

    @cached_property
    def stored_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.is_stored)

    @cached_property
    def formula_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.formula)

    @cached_property
    def tracked_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.stored_fields if field.track_history)

    @cached_property
    def summary_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.summary)

    @cached_property
    def formula_defaults(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.default_formula)

    @cached_property
    def lookups(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.type is FieldType.LOOKUP)

    @cached_property
    def own_lookups(self) -> tuple[Field, ...]:
        """The lookups that code can point at another row of this same object."""
        return tuple(field for field in self.lookups if field.updateable and self.name in field.reference_to)

    @cached_property
    def plain_types(self) -> dict[str, type]:
        """For each writable field, the Python type whose values need no conversion."""
        writable = (field for field in self.fields if field.createable or field.updateable)
        return {field.name: PLAIN_TYPES[field.type] for field in writable if field.type in PLAIN_TYPES}

    @cached_property
    def required_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.required)

    @cached_property
    def required_names(self) -> frozenset[str]:
        return frozenset(field.name for field in self.required_fields)

    @cached_property
    def masters(self) -> tuple[str, ...]:
        """The names of its master-detail fields."""
        return tuple(field.name for field in self.lookups if field.master_detail)

    @cached_property
    def unique_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.unique)

    @cached_property
    def dependent_picklists(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.controller)

    @cached_property
    def values_by_record_type(self) -> dict[str, list[RecordTypeValues]]:
        """The picklist values that each record type offers, by its lower-case developer name."""
        return grouped(self.record_type_values, lambda each: each.record_type.lower())

    @cached_property
    def defaults(self) -> Mapping[str, Any]:
        """The constant default values, by field, in their stored form."""
        return {f.name: stored(f, coerce(f, f.default)) for f in self.fields if f.default is not None}

    @cached_property
    def auto_numbered_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.auto_number)

    @cached_property
    def rules_by_kind(self) -> dict[RuleKind, list[Definition]]:
        return grouped(self.rules, lambda each: each.kind)

    def definitions(self, kind: RuleKind) -> Sequence[Definition]:
        return self.rules_by_kind.get(kind, ())

    def definition(self, kind: RuleKind, name: str) -> Definition | None:
        """Find a rule or an action by its own name, with or without a namespace prefix."""
        names = name.lower(), name.rpartition("__")[2].lower()
        return next((each for each in self.definitions(kind) if each.own_name.lower() in names), None)

    def active_rule(self, kind: RuleKind) -> Definition | None:
        """Return the active rule of a kind that allows only one, such as assignment rules."""
        return next((each for each in self.definitions(kind) if each.metadata.get("active")), None)

    @cached_property
    def _facts(self) -> dict[object, Any]:
        """The cache of `once_per_object`, by function."""
        return {}

    @cached_property
    def _by_lower_name(self) -> dict[str, Field]:
        return {field.name.lower(): field for field in self.fields}

    @cached_property
    def _by_relationship(self) -> dict[str, Field]:
        return {field.relationship.lower(): field for field in self.fields if field.relationship}

    def require_modelled(self, action: str) -> None:
        if not self.modelled:
            raise Unsupported(
                f"sfsim keeps no {self.name} records, so it cannot {action} them", fix=self.way_to_model
            )

    @property
    def way_to_model(self) -> str | None:
        if self.name.endswith("__c"):
            return f"name {self.name} in `sfsim pull`, or with --object in `sfsim parity job`"
        return None

    def require_field(self, name: str) -> Field:
        """Find a field that a user names."""
        if field := self.field(name):
            return field
        raise InputError(f"{self.name} has no field {name!r}", fix=did_you_mean(name, self.by_name))

    def field(self, name: str, package: str = "") -> Field | None:
        """Find a field. `package` is the namespace of the installed package whose code names it, if any."""
        exact = None if package else self.by_name.get(name)
        return exact or self._find(self._by_lower_name, name, package)

    def parent(self, relationship: str, package: str = "") -> Field | None:
        """The lookup behind a name such as `Account` or `Contact__r`."""
        return self._find(self._by_relationship, relationship, package)

    def _find(self, fields: Mapping[str, Field], name: str, package: str) -> Field | None:
        for key in spellings(name, package, self.namespace):
            if key in fields:
                return fields[key]
        return None

    def is_key(self, field: Field) -> bool:
        """Whether an upsert or a parent reference can name a row by this field."""
        standard_keys = ("Name",) if self.custom or self.name in _KEYED_BY_NAME else _STANDARD_KEYS
        return field.external_id or field.name in ("Id", *standard_keys)

    def without_unknowns(self, is_dropped: Callable[[Unknown], bool]) -> "SObjectType":
        """Return a copy without those unknowns, or this same object if it has none of them."""
        kept = tuple(each for each in self.unknowns if not is_dropped(each))
        return self if len(kept) == len(self.unknowns) else replace(self, unknowns=kept)

    def with_record_type_values(self, listed: Iterable[RecordTypeValues]) -> "SObjectType":
        """Return a copy with these added, replacing any for the same record type and field."""
        merged = {
            (each.record_type.lower(), each.field.lower()): each
            for each in (*self.record_type_values, *listed)
        }
        return replace(self, record_type_values=tuple(merged.values()))

    def with_fields(self, fields: Iterable[Field]) -> "SObjectType":
        """Return a copy with these fields added, replacing any of the same names."""
        merged = {without_prefix(f.name, self.namespace).lower(): f for f in (*self.fields, *fields)}
        return replace(self, fields=tuple(merged.values()))


def once_per_object(work_out: Callable[[SObjectType], _Fact]) -> Callable[[SObjectType], _Fact]:
    """Cache a function's result on the object. `functools.cache` would hash all its fields at every call."""

    @wraps(work_out)
    def kept(sobject: SObjectType) -> _Fact:
        facts: dict[object, _Fact] = sobject._facts
        if work_out not in facts:
            facts[work_out] = work_out(sobject)
        return facts[work_out]

    return kept


def _system(name: str, kind: FieldType, label: str, reference_to: tuple[str, ...] = ()) -> Field:
    return Field(name, kind, label, reference_to=reference_to, createable=False, updateable=False)


ID = _system("Id", FieldType.ID, "Record ID")
IS_DELETED = _system("IsDeleted", FieldType.CHECKBOX, "Deleted")
OWNER = Field("OwnerId", FieldType.LOOKUP, "Owner ID", required=True, reference_to=("User", "Group"))
AUDIT_FIELDS = (
    _system("CreatedDate", FieldType.DATETIME, "Created Date"),
    _system("CreatedById", FieldType.LOOKUP, "Created By ID", ("User",)),
    _system("LastModifiedDate", FieldType.DATETIME, "Last Modified Date"),
    _system("LastModifiedById", FieldType.LOOKUP, "Last Modified By ID", ("User",)),
    _system("SystemModstamp", FieldType.DATETIME, "System Modstamp"),
)
