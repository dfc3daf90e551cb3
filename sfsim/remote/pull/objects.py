"""Which objects a pull takes, and the schema that they make."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from sfsim.data.wording import listed
from sfsim.database.access.permissions import SECURITY_OBJECTS
from sfsim.database.behaviour import behaviour_of
from sfsim.database.unknowns.unpulled import is_derived
from sfsim.errors import InputError, did_you_mean
from sfsim.project.objects import SHARING_MODELS
from sfsim.remote.failures import Refused
from sfsim.remote.pull.describes import MEANINGS, outline, read_object
from sfsim.remote.pull.gaps import QUERY, Gaps, left_out, stop
from sfsim.remote.pull.org_reader import Json, OrgReader, in_filters
from sfsim.schema.catalog import Schema
from sfsim.schema.features import Features
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import ObjectKind, SharingModel, SObjectType
from sfsim.schema.parts import Choice
from sfsim.schema.shares import share_names
from sfsim.schema.unknowns import CHANGES, EVERY_OBJECT, SAVES, Unknown

# These are always pulled, each with a filter for the rows that sfsim uses.
SETUP = {
    "Organization": "",
    "UserLicense": "",
    "Profile": "",
    "UserRole": "",
    "User": "UserType IN ('Standard','AutomatedProcess')",  # portal users come when a record points at them
    "Group": "",
    "GroupMember": "",
    "QueueSobject": "",
    "BusinessHours": "",
    "Holiday": "",
    "PermissionSet": "",
    "PermissionSetAssignment": "",
    "ObjectPermissions": "",
    "FieldPermissions": "",
    "CustomPermission": "",
    "SetupEntityAccess": "SetupEntityType = 'CustomPermission'",
    "RecordType": "",
    "ApexClass": "",
    "ApexTrigger": "",
    "CronJobDetail": "JobType IN ('7','9')",  # scheduled Apex, and System.scheduleBatch
    "CronTrigger": "CronJobDetail.JobType IN ('7','9')",
}
# These are taken too, but described only if the org has any.
SETUP_IF_ANY = [
    "ApexComponent",
    "ApexPage",
    "BusinessProcess",
    "CurrencyType",
    "CustomNotificationType",
    "Dashboard",
    "DatedConversionRate",
    "EmailTemplate",
    "Folder",
    "ListView",
    "MutingPermissionSet",
    "NamedCredential",
    "OrgWideEmailAddress",
    "PermissionSetGroup",
    "PermissionSetGroupComponent",
    "PlatformCachePartition",
    "PlatformCachePartitionType",
    "Report",
    "StaticResource",
]
# An org lists these only once their feature is on, so their absence is not for want of access.
_OF_OPTIONAL_FEATURES = ("AccountContactRelation", "Order", "OrderItem", "Quote", "QuoteLineItem")
_OF_THE_SCHEDULER = ("AsyncApexJob", "FlexQueueItem")
_CUSTOM_SUFFIXES = ("__c", "__mdt", "__e")
# Without their rows, users have other access than in the source, whatever a run queries.
_GRANTING = [name for name in SECURITY_OBJECTS if name != "User"]
_READ_BY_EVERY_RUN = (*_GRANTING, "ApexClass", "CronJobDetail", "CronTrigger", "CurrencyType")
ESSENTIAL = ("Organization", "User")


class Catalog:
    """The real org's objects. `base` is the schema of sfsim and the given packages."""

    def __init__(self, source: OrgReader, base: Schema, gaps: Gaps) -> None:
        self._source = source
        self._base = base
        self._gaps = gaps
        self.listed: dict[str, Json] = {each["name"]: each for each in source.get("sobjects")["sobjects"]}
        self.describes: dict[str, Json] = {}
        self._looked_at: set[str] = set()  # Objects that were pulled, found empty, or given a gap.
        # The custom objects that are not pulled, and are known here only by name.
        self._unpulled: list[str] = []

    def spelled(self, given: str) -> str:
        name = next((name for name in self.listed if name.lower() == given.lower()), None)
        if name is None:
            fix = did_you_mean(given, self.listed) or "check that the user may read it"
            raise InputError(f"the org has no object named {given!r} that this user can see", fix=fix)
        known = self._base.get(name)
        is_own = name in _OF_THE_SCHEDULER or (known and behaviour_of(known).rows_on_demand)
        is_unknown_kind = "__" in name and not name.endswith(_CUSTOM_SUFFIXES)
        if (
            is_own
            or is_unknown_kind
            or not (self.listed[name]["queryable"] and self.listed[name]["keyPrefix"])
        ):
            raise InputError(f"the records of {name} cannot be pulled", fix="leave it out")
        return name

    def data_objects(self) -> list[str]:
        """The default objects: custom ones, everyday standard ones, and others that have records."""
        if isinstance(refusal := self._with_records, Refused):
            why = f"only the everyday ones came, as the org does not say which have any: {refusal.cause}"
            self._gaps.listed.append(left_out("unpulled", "records of other standard objects", why))
        return [name for name in self.listed if self._is_data(name)]

    @cached_property
    def _with_records(self) -> set[str] | Refused:
        """The catalogue's data objects that have records, by a count that the org refreshes now and then."""
        try:
            counts = self._source.get("limits/recordCount")["sObjects"]
        except Refused as error:
            return error
        names = (each["name"] for each in counts if each["count"] and not self._base.companion(each["name"]))
        known = filter(None, map(self._base.get, names))
        return {each.name for each in known if each.kind is ObjectKind.DATA and not is_derived(each)}

    @cached_property
    def _everyday(self) -> dict[str, SObjectType]:
        return {each.name: each for each in self._base.everyday}

    def is_everyday(self, name: str) -> bool:
        return name in self._everyday or "__" in name

    def _is_data(self, name: str) -> bool:
        if name not in self.listed:
            return False
        if known := self._everyday.get(name):
            return known.modelled and known.kind is ObjectKind.DATA
        if name.endswith("__c"):
            return not self.listed[name].get("customSetting")
        return isinstance(self._with_records, set) and name in self._with_records

    def describe(self, named: Sequence[str]) -> None:
        """Describes these objects, their parents, and all that a job could save with no warning."""
        always = (
            name
            for name, summary in self.listed.items()
            if name in SETUP
            or summary.get("customSetting")
            or name.endswith(("__mdt", "__e"))
            or (name in self._everyday and self._is_data(name))
        )
        names = list(dict.fromkeys([*named, *always]))
        self._source.require_quota(len(names))
        names += [name for name in SETUP_IF_ANY if name not in names and self._has_records(name)]
        refused: dict[str, Refused] = {}
        for done, name in enumerate(names):
            self._source.show("Describing objects", done, len(names))
            try:
                self.describes[name] = describe = self._source.get(f"sobjects/{name}/describe")
            except Refused as error:
                refused[name] = error
                continue
            for field in describe["fields"] if self._is_data(name) or name in named else ():
                parents = field.get("referenceTo") or []
                if len(parents) == 1 and parents[0] not in names and self._is_data(parents[0]):
                    names.append(parents[0])
        self._unpulled = [
            name for name in self.listed if name.endswith(_CUSTOM_SUFFIXES) and name not in self.describes
        ]
        if unnamed := [name for name in self._unpulled if name not in refused]:
            self._gaps.listed.append(stop("unpulled", "custom objects", (), listed(unnamed)))
        for name, refusal in refused.items():
            self._note_undescribed(name, refusal)
        for name in self._unseen():
            self.note_unread(name, "the user cannot see it")
        self._looked_at.update(names)

    def _has_records(self, name: str) -> bool:
        if name not in self.listed:
            return False
        self._looked_at.add(name)
        try:
            return bool(self._source.count(name))
        except Refused as error:
            self.note_unread(name, error.cause)
            return False

    def _unseen(self) -> list[str]:
        """The everyday standard objects that the user cannot see."""
        data = (each.name for each in self._base.everyday if not each.custom and each.kind is ObjectKind.DATA)
        return [name for name in (*data, *SETUP) if name not in (*self.listed, *_OF_OPTIONAL_FEATURES)]

    def _note_undescribed(self, name: str, error: Refused) -> None:
        if name in self._unpulled:
            self._gaps.add(stop("unread", f"{name} definition", QUERY, error.cause), [name])
            return
        self.note_unread(name, error.cause)
        if name not in (*SETUP, *SETUP_IF_ANY):
            why = "its custom fields, formulas and picklist values are missing"
            self._gaps.add(left_out("unread", f"{name} definition", why, (*CHANGES, *QUERY)), [name])

    def note_unread(self, name: str, why: str) -> None:
        """Records the gap for an object whose records the org refused to give."""
        if name in ESSENTIAL:
            fix = "pull as a user who may read it"
            raise InputError(f"the org refused to give the records of {name}: {why}", fix=fix)
        if name == "ApexTrigger":
            self.attach(stop("unread", "triggers", CHANGES, why), None)
        elif name in _READ_BY_EVERY_RUN:
            self._gaps.add(left_out("unread", f"{name} records", why))
        else:
            self._gaps.add(left_out("unread", f"{name} records", why, QUERY), [name])

    def not_looked_at(self) -> list[str]:
        """The standard objects that may have records in the source, and have no gap that says so."""
        shares = {f"{name}Share" for name in self._looked_at}
        others = self.listed.keys() - self._looked_at - shares - {*_OF_THE_SCHEDULER}
        hidden = {*SETUP_IF_ANY} - self._looked_at  # the org does not list what the user may not read
        return sorted(hidden | {name for name in others if "__" not in name or name.endswith("__History")})

    def is_local(self, name: str | None) -> bool:
        """Whether automation on this object may concern one that can be saved here."""
        return _is_unnamed(name) or name in self.describes or bool(self._base.get(name or ""))

    def attach(self, automation: Unknown, sobject: str | None) -> None:
        """Attaches automation to its object.

        If that was not pulled, the gap is unlisted until it is defined.
        """
        self._gaps.hold(automation, [sobject if sobject and not _is_unnamed(sobject) else EVERY_OBJECT])
        if self.is_local(sobject):
            self._gaps.listed.append(automation)

    def schema(self, features: Features) -> Schema:
        self._base = self._base.with_features(features) if features else self._base
        child_names = {
            f"{child['childSObject']}.{child['field']}": child["relationshipName"] or ""
            for describe in self.describes.values()
            for child in describe.get("childRelationships", ())
        }
        pulled = [
            read_object(each, self._base.get(name), child_names) for name, each in self.describes.items()
        ]
        # Code that names one of these compiles, and is Unsupported when it queries or saves it.
        others = [replace(outline(self.listed[name]), modelled=False) for name in self._unpulled]
        names = {*self._base.names, *(each.name for each in (*pulled, *others))}
        pulled = [each.with_fields(_linked(field, names) for field in each.lookups) for each in pulled]
        pulled = list(self._with_sharing([self._with_meanings(each) for each in pulled]))
        self._note_plain_tables(pulled)
        return self._with_own_prefixes(self._base.with_objects([*others, *pulled]))

    def _with_meanings(self, sobject: SObjectType) -> SObjectType:
        field, table, columns = MEANINGS.get(sobject.name, ("", "", ""))
        if table not in self.listed:
            return sobject
        try:
            choices = tuple(
                map(_choice, self._source.query(f"SELECT ApiName,MasterLabel,{columns} FROM {table}"))
            )
        except Refused as error:
            why = f"only the standard values have their meanings: {error.cause}"
            self._gaps.add(left_out("unread", f"{table} records", why, SAVES), [sobject.name])
            return sobject
        return sobject.with_fields([replace(sobject.by_name[field], choices=choices)])

    def _with_sharing(self, objects: list[SObjectType]) -> Iterator[SObjectType]:
        owned = [each.name for each in objects if each.kind is ObjectKind.DATA and "OwnerId" in each.by_name]
        models: dict[str, str] = {}
        with suppress(Refused):
            for where in in_filters("QualifiedApiName", owned):
                soql = f"SELECT QualifiedApiName,InternalSharingModel FROM EntityDefinition WHERE {where}"
                models |= {
                    row["QualifiedApiName"]: row["InternalSharingModel"] for row in self._source.tooling(soql)
                }
        for sobject in objects:
            model = SHARING_MODELS.get(models.get(sobject.name, ""))
            if model is SharingModel.CONTROLLED_BY_PARENT and not sobject.sharing_parent:
                model = None
            if model is None and sobject.name in owned and share_names(sobject)[0] in self.listed:
                model = SharingModel.PRIVATE
                gap = left_out(
                    "unread", f"{sobject.name} org-wide default", "taken as Private", ("read", "edit")
                )
                self._gaps.add(gap, [sobject.name])
            yield replace(sobject, sharing=model) if model else sobject

    def _note_plain_tables(self, objects: Iterable[SObjectType]) -> None:
        for sobject in objects:
            known = self._base.get(sobject.name)
            if not (sobject.custom or (known and known.modelled)):
                gap = left_out(
                    "the platform's own", f"{sobject.name} logic", "it is a plain table here", CHANGES
                )
                self._gaps.add(gap, [sobject.name])

    def _with_own_prefixes(self, schema: Schema) -> Schema:
        """Gives objects their real key prefixes, and new ones to any of sfsim's objects that then clash."""
        prefixes = {name: each["keyPrefix"] for name, each in self.listed.items() if each.get("keyPrefix")}
        own = {each.name: (prefixes[each.name],) for each in schema.own if each.name in prefixes}
        taken = set(own.values())
        moved = {each.name for each in schema.own if each.name not in own and each.key_prefixes in taken}
        kept = (replace(each, key_prefixes=own.get(each.name, each.key_prefixes)) for each in schema.own)
        return schema.with_own(each for each in kept if each.name not in moved).with_objects(
            replace(schema[name], key_prefixes=()) for name in sorted(moved)
        )


def _is_unnamed(sobject: str | None) -> bool:
    """The Tooling API gives some custom objects by their Ids."""
    return not sobject or sobject.startswith("01I")


def _linked(field: Field, names: set[str]) -> Field:
    """A lookup to an object that sfsim lacks is a plain Id."""
    if parents := tuple(name for name in field.reference_to if name in names):
        return replace(field, reference_to=parents)
    return replace(field, type=FieldType.ID, reference_to=(), relationship="", master_detail=False)


def _choice(row: Json) -> Choice:
    chance = row.get("DefaultProbability")
    return Choice(
        row["ApiName"],
        row["MasterLabel"],
        closed=row.get("IsClosed", False),
        won=row.get("IsWon", False),
        probability=None if chance is None else int(chance),
        forecast_category=row.get("ForecastCategoryName") or "",
        converted=row.get("IsConverted", False),
        category=row.get("StatusCode") or "",
    )
