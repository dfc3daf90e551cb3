"""What a name in a formula stands for: a field, a parent's field, or a global such as $User.Id."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sfsim.errors import InputError, did_you_mean
from sfsim.formulas.terms import KINDS, Missing, Route, Scope, Term, ValueKind, Values, unsupported_term
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import assumed_label, assumed_label_text, likely_typo, mistyped_field
from sfsim.schema.catalog import Schema
from sfsim.schema.features import CURRENCY
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.ids import USER_DOMAIN
from sfsim.schema.objects import ACTIVITIES, SObjectType

Holder = Callable[[Scope], Values]  # gives a row, or an empty one
_ORIGIN = datetime(1900, 1, 1, tzinfo=UTC)
_API_ADDRESS = re.compile(r"\$Api\.(Partner|Enterprise)_Server_URL_(\d{2,4})", re.IGNORECASE)
_RECORD_TYPE_NAMES = ("recordtype", "recordtypeid")
_GLOBAL_ROWS: dict[str, tuple[str, Holder]] = {
    "$user": ("User", lambda scope: scope.world.user),
    "$profile": ("Profile", lambda scope: scope.world.find(scope.world.user.get("ProfileId"))),
    "$userrole": ("UserRole", lambda scope: scope.world.find(scope.world.user.get("UserRoleId"))),
    "$organization": ("Organization", lambda scope: scope.world.organization),
}
_GLOBALS = (
    *_GLOBAL_ROWS,
    *("$recordtype", "$setup", "$custommetadata", "$label", "$permission", "$system", "$api"),
    *("$objecttype", "$site", "$network", "$resource", "$action", "$page"),
)


@dataclass(frozen=True)
class Reference:
    sobject: SObjectType
    field: Field
    holder: Holder | None  # None for the formula's own record
    lookups: Route | None  # from that record to the holder; None if the holder is a global


def resolve(schema: Schema, sobject: SObjectType, name: str) -> Reference | Term:
    first, *rest = parts = name.split(".")
    key = first.lower()
    if not key.startswith("$"):
        return _follow(schema, sobject, None, parts, ())
    if key == "$recordtype" and rest:
        return _follow(schema, schema["RecordType"], _record_type, rest, ((sobject.name, "RecordTypeId"),))
    if name.lower() in ("$user.uitheme", "$user.uithemedisplayed"):  # as UserInfo gives it without a screen
        return Term(ValueKind.TEXT, lambda scope: "Theme3")
    if key == "$api" and (address := _API_ADDRESS.fullmatch(name)):
        return Term(ValueKind.TEXT, lambda scope: _soap_address(scope, address[1], address[2]))
    if key in _GLOBAL_ROWS and rest:
        return _follow(schema, schema[_GLOBAL_ROWS[key][0]], _GLOBAL_ROWS[key][1], rest)
    if key == "$label" and rest:
        return Term(ValueKind.TEXT, lambda scope: _label(scope, rest[-1]))
    if key == "$permission" and rest:
        return Term(ValueKind.BOOLEAN, lambda scope: scope.world.has_permission(rest[-1]))
    if key == "$setup" and len(rest) > 1:
        if setting := schema.get(rest[0]):
            return _follow(schema, setting, lambda scope: scope.world.setting(setting), rest[1:])
        return _absent_object(schema, rest[0], rest[1])
    if key == "$custommetadata" and rest[2:]:
        if kind := schema.get(rest[0]):
            return _follow(schema, kind, lambda scope: scope.world.metadata(kind, rest[1]), rest[2:])
        return _absent_object(schema, rest[0], "")
    if name.lower() == "$system.origindatetime":
        return Term(ValueKind.DATETIME, lambda scope: _ORIGIN)
    if key in _GLOBALS and rest:
        return unsupported_term(name)
    raise InputError(f"there is no {name}", fix=did_you_mean(first, _GLOBALS))


def _soap_address(scope: Scope, api: str, version: str) -> str:
    letter, org_id = "u" if api.lower() == "partner" else "c", scope.world.organization["Id"][:15]
    return f"https://{USER_DOMAIN}/services/Soap/{letter}/{version[:-1]}.{version[-1]}/{org_id}"


def _record_type(scope: Scope) -> Values:
    return scope.world.find(scope.row.get("RecordTypeId"))


def _absent_object(schema: Schema, name: str, field: str) -> Term:
    meant = likely_typo(name, schema.names)
    error = InputError(f"this org has no object named {name!r}", fix=meant and f"did you mean {meant}?")
    if meant or not name.lower().endswith("__c" if field else "__mdt"):
        raise error
    return replace(
        unsupported_term(name),
        missing=Missing(name, field, None if unmodelled.is_packaged(name, schema.namespace) else error),
    )


def _label(scope: Scope, name: str) -> str | None:
    if (text := scope.world.label(name)) is None:
        scope.world.reach(assumed_label(name))
        return assumed_label_text(name)
    return text or None


def _follow(
    schema: Schema,
    sobject: SObjectType,
    holder: Holder | None,
    parts: Sequence[str],
    lookups: Route | None = None,
) -> Reference | Term:
    for part in parts[:-1]:
        relationship, _, chosen = part.partition(":")
        lookup = sobject.parent(relationship)
        if lookup is None:
            return _absent(sobject, relationship)
        if lookup.polymorphic and not chosen:
            chosen = "User" if lookup.name == "OwnerId" else "?"
        parent = schema.get(chosen.replace("Queue", "Group") or next(iter(lookup.reference_to), ""))
        if parent is None or not parent.modelled:
            return unsupported_term(f"the path through {sobject.name}.{part}")
        lookups = None if lookups is None else (*lookups, (sobject.name, lookup.name))
        sobject, holder = parent, _parent(holder, lookup, parent)
    field = sobject.field("Name" if (sobject.name, parts[-1]) == ("Group", "QueueName") else parts[-1])
    if sobject.name in ACTIVITIES and parts[-1].lower() == "istask":
        return Term(ValueKind.BOOLEAN, lambda scope: sobject.name == "Task")
    # A formula on Activity reads the other object's field as blank.
    if field is None and sobject.name in ACTIVITIES:
        field = next(filter(None, (schema[each].field(parts[-1]) for each in ACTIVITIES)), None)
    if field is None:
        return _absent(sobject, parts[-1])
    if field.type not in KINDS:
        return unsupported_term(f"the field {field.name}")
    if holder and field.type is FieldType.CURRENCY and CURRENCY in sobject.by_name:
        holder = _in_own_currency(holder, sobject)
    return Reference(sobject, field, holder, lookups)


def _in_own_currency(holder: Holder, sobject: SObjectType) -> Holder:
    """Documented: a formula reads another record's amount in the currency of its own record."""
    return lambda scope: scope.world.in_currency_of(scope.row, sobject, holder(scope))


def _parent(child: Holder | None, lookup: Field, parent: SObjectType) -> Holder:
    name, prefixes = lookup.name, parent.key_prefixes

    def find(scope: Scope) -> Values:
        key = (child(scope) if child else scope.row).get(name)
        return scope.world.find(key) if key and key.startswith(prefixes) else {}

    return find


def _absent(sobject: SObjectType, name: str) -> Term:
    """Handle a name that the object lacks.

    Formulas know more standard names than the API, so only a likely typo is an error.
    """
    term, meant = unsupported_term(f"{sobject.name}.{name}"), mistyped_field(sobject, name)
    if not sobject.modelled or (
        unmodelled.has_member(sobject, name) and "__" not in name and name.lower() not in _RECORD_TYPE_NAMES
    ):
        return term
    fix = f"did you mean {meant}?" if meant else did_you_mean(name, sobject.by_name)
    error = InputError(f"{sobject.name} has no field {name}", fix=fix)
    if unmodelled.is_packaged(name, sobject.namespace) or name.lower() in _RECORD_TYPE_NAMES:
        return replace(term, missing=Missing(sobject.name, name, None))
    if not meant and name.lower().endswith(("__c", "__pc", "__r")):
        is_packaged = unmodelled.is_packaged(sobject.name, sobject.namespace)
        return replace(term, missing=Missing(sobject.name, name, None if is_packaged else error))
    if meant or sobject.custom or likely_typo(name, sobject.by_name, shortest=0):
        raise error
    return replace(term, missing=Missing(sobject.name, "", error)) if fix else term
