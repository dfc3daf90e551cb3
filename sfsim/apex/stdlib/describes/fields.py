"""DescribeFieldResult and PicklistEntry."""

import re
from dataclasses import dataclass, field
from typing import Any

from sfsim.apex.registry import apex, declare, declare_enum
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.describes.facts import declare_facts
from sfsim.apex.stdlib.describes.tokens import FieldToken, ObjectToken
from sfsim.apex.types import EnumValue
from sfsim.database.access.permissions import Permission
from sfsim.database.configuration.currencies import USER_CURRENCY, Currencies
from sfsim.database.features.countries import Countries
from sfsim.schema.features import CURRENCY, Feature
from sfsim.schema.fields import (
    API_TYPE_NAMES,
    COMPOUND_TYPES,
    DECIMAL_TYPES,
    ID_TYPES,
    TEXT_TYPES,
    Field,
    FieldType,
    OnDelete,
)
from sfsim.schema.namespaces import without_prefix
from sfsim.schema.objects import AUDIT_FIELDS, ObjectKind, SObjectType, once_per_object
from sfsim.schema.unknowns import Treatment, assumed
from sfsim.soql.terms import UNFILTERABLE, UNGROUPABLE, UNSORTABLE

_DISPLAY_TYPE = declare_enum(
    "Schema.DisplayType",
    """STRING BOOLEAN DOUBLE INTEGER PERCENT CURRENCY DATE DATETIME TIME PICKLIST MULTIPICKLIST
    DATACATEGORYGROUPREFERENCE BASE64 ID REFERENCE TEXTAREA PHONE COMBOBOX URL EMAIL ANYTYPE LOCATION
    ENCRYPTEDSTRING COMPLEXVALUE ADDRESS SOBJECT LONG JSON FLOATARRAY TEXTARRAY""",
)
_SOAP_TYPE = declare_enum(
    "Schema.SoapType",
    "ID BASE64BINARY BOOLEAN INTEGER LONG DOUBLE DECIMAL STRING DATE DATETIME TIME LOCATION ADDRESS ANYTYPE",
)
declare_enum("Schema.FieldDescribeOptions", "DEFAULT FULL_DESCRIBE")
_SENT_AS = {
    **dict.fromkeys(TEXT_TYPES, "string"),
    **dict.fromkeys(DECIMAL_TYPES, "double"),
    FieldType.LOOKUP: "id",
    FieldType.CHECKBOX: "boolean",
    FieldType.BASE64: "base64binary",
}
_UNFILTERED = UNFILTERABLE - COMPOUND_TYPES
_SET_BY_PLATFORM = {"Id", "OwnerId", *(each.name for each in AUDIT_FIELDS)}
_ID_LENGTH = 18
_MAKES_HTML = re.compile(r"\b(HYPERLINK|IMAGE)\s*\(", re.IGNORECASE)  # in a formula
DESCRIBE_US = 7  # reported


@dataclass(frozen=True, slots=True)
class FieldDescribe:
    token: FieldToken
    sobject: SObjectType = field(compare=False)
    of: Field = field(compare=False)

    def __str__(self) -> str:
        return f"Schema.DescribeFieldResult[getLabel={self.of.label};getName={self.of.name};]"


@dataclass(frozen=True, slots=True)
class PicklistEntry:
    value: str
    label: str
    is_default: bool

    def __str__(self) -> str:
        facts = f"getLabel={self.label};getValue={self.value};isActive=true"
        return f"Schema.PicklistEntry[{facts};isDefaultValue={str(self.is_default).lower()};]"


FIELD_DESCRIBE = declare("Schema.DescribeFieldResult", python=FieldDescribe)
declare("Schema.PicklistEntry", python=PicklistEntry)


@apex(
    "Schema.DescribeFieldResult Schema.SObjectField.getDescribe()",
    "Schema.DescribeFieldResult Schema.SObjectField.getDescribe(Schema.FieldDescribeOptions)",
    cpu_us=DESCRIBE_US,
)
def describe_field(rt: Runtime, token: FieldToken, _options: EnumValue | None = None) -> FieldDescribe:
    sobject, field = ObjectToken(token.sobject).definition(rt), token.definition(rt)
    rt.reach_if_assumed(sobject, field)
    return FieldDescribe(token, sobject, field)


def name_in_running_code(rt: Runtime, name: str) -> str:
    """Documented: only the running code's own namespace is left off."""
    return without_prefix(name, running_package() or rt.db.schema.namespace)


def display_type(of: Field) -> EnumValue:
    kind = FieldType.LOOKUP if of.type is FieldType.ID and of.name != "Id" else of.type
    return _DISPLAY_TYPE.info.constants[API_TYPE_NAMES[kind]]


def is_usable(rt: Runtime, permission: Permission, sobject: SObjectType, of: Field) -> bool:
    """Whether the running user may READ, CREATE or EDIT the field."""
    allowed = {
        Permission.READ: True,
        Permission.CREATE: of.createable and (sobject.createable or sobject.kind is ObjectKind.EVENT),
        Permission.EDIT: of.updateable and sobject.updateable,
    }[permission]
    on_field = Permission.READ if permission is Permission.READ else Permission.EDIT
    if allowed:
        rt.user.note_use_of_field(on_field, sobject, of)
    return allowed and rt.user.may(permission, sobject) and rt.user.may_use_field(on_field, sobject, of)


def _length(of: Field) -> int:
    return _ID_LENGTH if of.type in ID_TYPES else of.length


def _is_always_set(of: Field) -> bool:
    return of.type is FieldType.CHECKBOX or of.name in _SET_BY_PLATFORM or bool(of.auto_number)


def _default_value(of: Field) -> Any:
    """Only a checkbox or a picklist has one. The others' defaults are formulas."""
    return of.default if of.type in (FieldType.CHECKBOX, FieldType.PICKLIST) else None


def _default_formula(of: Field) -> str | None:
    if of.default_formula or of.default is None or _default_value(of) is not None:
        return of.default_formula or None
    return f'"{of.default}"' if of.type in TEXT_TYPES else str(of.default)


def _feature_entries(rt: Runtime, d: FieldDescribe) -> list[PicklistEntry]:
    """The values of a currency, a country or a state come from the org's own lists."""
    store, name = rt.db.store, d.of.name
    if name in (CURRENCY, USER_CURRENCY):
        from babel.numbers import get_currency_name

        currencies = Currencies(store)
        own = currencies.of_user(rt.user.row)
        return [
            PicklistEntry(each, get_currency_name(each, locale="en"), each == own)
            for each in currencies.active
        ]
    if Feature.STATE_COUNTRY_CODES not in d.sobject.features or not name.endswith(
        ("CountryCode", "StateCode")
    ):
        return []
    lists = Countries(store)
    places = list(lists.countries)
    if name.endswith("StateCode"):
        places = [state for country in places for state in lists.states_of(country)]
    return [PicklistEntry(each.code, each.name, False) for each in sorted(places, key=lambda each: each.name)]


def _picklist(rt: Runtime, d: FieldDescribe) -> list[PicklistEntry]:
    of, values = d.of, d.of.picklist
    if not values and (entries := _feature_entries(rt, d)):
        return entries
    if of.type is FieldType.PICKLIST and not (values or of.custom):
        name = f"{d.sobject.name}.{of.name}"
        rt.txn.reach(assumed("values of the standard picklist", name, "those that the org's records have"))
        values = tuple(sorted(filter(None, rt.db.store.table(d.sobject.name).index(of.name).values)))
    for each in d.sobject.unknowns if of.value_set else ():
        if each.field == of.name and each.treatment is Treatment.ASSUMED:
            rt.reach(each)
    labels = {choice.value: choice.label for choice in of.choices}
    return [PicklistEntry(value, labels.get(value, value), value == of.default) for value in values]


def _master_order(d: FieldDescribe) -> int | None:
    masters = [lookup for lookup in d.sobject.lookups if lookup.master_detail]
    return masters.index(d.of) if d.of.master_detail else None


def _compound_name(d: FieldDescribe) -> str | None:
    return _compounds_by_component(d.sobject).get(d.of.name)


@once_per_object
def _compounds_by_component(sobject: SObjectType) -> dict[str, str]:
    return {name: each.name for each in reversed(sobject.fields) for name in each.components}


def _controller(d: FieldDescribe) -> FieldToken | None:
    controller = d.sobject.field(d.of.controller)
    return FieldToken(d.sobject.name, controller.name) if controller else None


def _is_permissionable(d: FieldDescribe) -> bool:
    is_optional = not d.of.required and (d.of.custom or not _is_always_set(d.of))
    return d.sobject.kind is ObjectKind.DATA and is_optional


def _is_name(d: FieldDescribe) -> bool:
    candidates = ("Name", "CaseNumber", "Subject", "Title", "DeveloperName")
    return d.of.name == next((name for name in candidates if name in d.sobject.by_name), None)


declare_facts(
    "Schema.DescribeFieldResult",
    {
        "String getName": lambda d: d.of.name,
        "String getLocalName": lambda rt, d: name_in_running_code(rt, d.of.name),
        "String getLabel": lambda d: d.of.label,
        "String getInlineHelpText": lambda d: d.of.help_text or None,
        "Schema.DisplayType getType": lambda d: display_type(d.of),
        "Schema.SoapType getSoapType": lambda d: _SOAP_TYPE.info.constants[
            _SENT_AS.get(d.of.type, d.of.type)
        ],
        "Schema.SObjectField getSObjectField": lambda d: d.token,
        "Schema.SObjectType getSObjectType": lambda d: ObjectToken(d.sobject.name),
        "Integer getLength": lambda d: _length(d.of),
        "Integer getByteLength": lambda d: _length(d.of) * (1 if d.of.type in ID_TYPES else 3),
        "Integer getPrecision": lambda d: d.of.precision if d.of.type in DECIMAL_TYPES else 0,
        "Integer getScale": lambda d: d.of.scale,
        "Integer getDigits": lambda d: d.of.precision if d.of.type is FieldType.INTEGER else 0,
        "Object getDefaultValue": lambda d: _default_value(d.of),
        "String getDefaultValueFormula": lambda d: _default_formula(d.of),
        "String getCalculatedFormula": lambda d: d.of.formula or None,
        "String getCompoundFieldName": _compound_name,
        "List<Schema.PicklistEntry> getPicklistValues": _picklist,
        "List<Schema.SObjectType> getReferenceTo": lambda rt, d: list(
            map(ObjectToken, sorted(filter(rt.db.schema.is_listed, rt.db.schema.targets(d.of))))
        ),
        "String getRelationshipName": lambda d: d.of.relationship or None,
        "Integer getRelationshipOrder": _master_order,
        "Boolean isAccessible": lambda rt, d: is_usable(rt, Permission.READ, d.sobject, d.of),
        "Boolean isCreateable": lambda rt, d: is_usable(rt, Permission.CREATE, d.sobject, d.of),
        "Boolean isUpdateable": lambda rt, d: is_usable(rt, Permission.EDIT, d.sobject, d.of),
        "Boolean isAutoNumber": lambda d: bool(d.of.auto_number),
        "Boolean isCalculated": lambda d: d.of.calculated,
        "Boolean isCascadeDelete": lambda d: d.of.on_delete is OnDelete.CASCADE,
        "Boolean isRestrictedDelete": lambda d: d.of.on_delete is OnDelete.RESTRICT,
        "Boolean isCaseSensitive": lambda d: d.of.case_sensitive,
        "Boolean isCustom": lambda d: d.of.custom,
        "Boolean isDefaultedOnCreate": lambda d: _is_always_set(d.of) or d.of.default is not None,
        "Boolean isDeprecatedAndHidden": lambda d: False,
        "Boolean isEncrypted": lambda d: False,  # This is about Shield, not the classic encrypted field type.
        "Boolean isExternalId": lambda d: d.of.external_id,
        "Boolean isFilterable": lambda d: d.of.type not in _UNFILTERED,
        "Boolean isSortable": lambda d: d.of.type not in UNSORTABLE,
        "Boolean isGroupable": lambda d: d.of.type not in UNGROUPABLE and not d.of.formula,
        "Boolean isFormulaTreatNullNumberAsZero": lambda d: d.of.blanks_as_zero,
        "Boolean isIdLookup": lambda d: d.sobject.is_key(d.of),
        "Boolean isNameField": _is_name,
        "Boolean isNamePointing": lambda d: d.of.polymorphic,
        "Boolean isNillable": lambda d: not (d.of.required or _is_always_set(d.of)),
        "Boolean isRestrictedPicklist": lambda d: d.of.restricted,
        "Boolean isAggregatable": lambda d: d.of.type not in (*UNSORTABLE, FieldType.CHECKBOX),
        "Boolean isPermissionable": _is_permissionable,
        "Boolean isHtmlFormatted": lambda d: d.of.is_rich_text or bool(_MAKES_HTML.search(d.of.formula)),
        "Boolean isDependentPicklist": lambda d: _controller(d) is not None,
        "Schema.SObjectField getController": _controller,
        "Boolean isUnique": lambda d: d.of.unique,
    },
)
declare_facts(
    "Schema.PicklistEntry",
    {
        "String getValue": lambda entry: entry.value,
        "String getLabel": lambda entry: entry.label,
        "Boolean isActive": lambda entry: True,  # A describe omits inactive values.
        "Boolean isDefaultValue": lambda entry: entry.is_default,
    },
)
