"""Describes. Their facts are those that Apex's describes give, so the two cannot disagree."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from sfsim.apex.registry import LIBRARY
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.describes.fields import FieldDescribe, PicklistEntry
from sfsim.apex.stdlib.describes.objects import ObjectDescribe
from sfsim.apex.stdlib.describes.tokens import FieldToken, ObjectToken
from sfsim.apex.types import type_key
from sfsim.api.routing import REST, Call, Routes
from sfsim.database.access.permissions import Permission
from sfsim.database.dml.picklists import CHECKBOX_VALUES
from sfsim.database.transaction import Transaction
from sfsim.errors import Unsupported
from sfsim.schema.companions import CompanionKind
from sfsim.schema.features import features_shown_by
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import ObjectKind, SObjectType

routes = Routes(REST + "/sobjects")
_OBJECT_FACTS = """isCreateable isCustom isCustomSetting isDeletable isDeprecatedAndHidden getKeyPrefix
    isFeedEnabled getLabel getLabelPlural isMergeable getName isQueryable isUndeletable isUpdateable"""
_FIELD_FACTS = """isAutoNumber getByteLength isCalculated getCalculatedFormula isCascadeDelete isCaseSensitive
    getCompoundFieldName isCreateable isCustom getDefaultValue getDefaultValueFormula isDefaultedOnCreate
    isDeprecatedAndHidden getDigits isEncrypted isExternalId isFilterable isFormulaTreatNullNumberAsZero
    isGroupable isIdLookup getInlineHelpText getLabel getLength getName isNameField isNamePointing isNillable
    getPrecision getRelationshipName getRelationshipOrder isRestrictedDelete isRestrictedPicklist getScale
    getSoapType isSortable getType isUnique isUpdateable isAggregatable isDependentPicklist isHtmlFormatted
    isPermissionable"""
_CHILD_FACTS = "isCascadeDelete isDeprecatedAndHidden getRelationshipName isRestrictedDelete"
_RECORD_TYPE_FACTS = """isActive isAvailable isDefaultRecordTypeMapping getDeveloperName isMaster getName
    getRecordTypeId"""
# Features that no object or field has in sfsim.
_OBJECT_LACKS = """activateable deepCloneable hasSubtypes isInterface isSubtype layoutable
    mruEnabled searchable"""
_FIELD_LACKS = """aiPredictionField displayLocationInDecimal highScaleNumber
    queryByDistance searchPrefilterable writeRequiresMasterRead"""
_OBJECT_NULLS = """defaultImplementation extendedBy extendsInterfaces implementedBy implementsInterfaces
    listviewable lookupLayoutable networkScopeFieldName"""
_FIELD_NULLS = "filteredLookupInfo mask maskType referenceTargetField"
# These cannot be queried, and are slow to derive for every object.
_NEVER_SERVED = CompanionKind.CHANGE_EVENT
_SOAP_TYPES = {
    "id": "tns:ID",
    "integer": "xsd:int",
    "datetime": "xsd:dateTime",
    "base64binary": "xsd:base64Binary",
    "address": "urn:address",
    "location": "urn:location",
}


class _Describer:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._user = call.user
        self._runtime: Runtime = call.service.apex.machine.runtime(Transaction(call.db, call.user_id))

    def _fact(self, owner: str, method: str, subject: object) -> Any:
        function, takes_runtime = _library_method(owner, method)
        return function(self._runtime, subject) if takes_runtime else function(subject)

    def _facts(self, owner: str, methods: str, subject: object) -> dict[str, Any]:
        return {
            key: function(self._runtime, subject) if takes_runtime else function(subject)
            for key, function, takes_runtime in _library_methods(owner, methods)
        }

    def _listed(self, method: str, sobject: SObjectType) -> Iterable[Any]:
        return list(self._fact("DescribeSObjectResult", method, _subject(sobject)))

    def is_visible(self, sobject: SObjectType) -> bool:
        return sobject.modelled and self._user.may(Permission.READ, sobject)

    def summary(self, sobject: SObjectType) -> dict[str, Any]:
        url = f"{self._call.base}/sobjects/{sobject.name}"
        facts = self._facts("DescribeSObjectResult", _OBJECT_FACTS, _subject(sobject))
        return facts | {
            **dict.fromkeys(_OBJECT_LACKS.split(), False),
            "associateEntityType": "Share" if sobject.kind is ObjectKind.SHARE else None,
            "replicateable": "SystemModstamp" in sobject.by_name,
            "retrieveable": facts["queryable"],
            "triggerable": sobject.kind in (ObjectKind.DATA, ObjectKind.EVENT) or sobject.name == "User",
            "urls": {"rowTemplate": f"{url}/{{ID}}", "describe": f"{url}/describe", "sobject": url},
        }

    def full(self, sobject: SObjectType) -> dict[str, Any]:
        fields = [each for each in sobject.fields if self._user.may_use_field(Permission.READ, sobject, each)]
        return self.summary(sobject) | {
            **dict.fromkeys(_OBJECT_NULLS.split()),
            **dict.fromkeys(("compactLayoutable", "searchLayoutable"), False),
            "actionOverrides": [],
            "childRelationships": [
                self._facts("ChildRelationship", _CHILD_FACTS, child)
                | {"childSObject": child.lookup.sobject, "field": child.lookup.name}
                | {"junctionIdListNames": [], "junctionReferenceTo": []}
                for child in self._listed("getChildRelationships", sobject)
                if child.lookup.name and self.is_visible(self._call.db.schema[child.lookup.sobject])
            ],
            "fields": [self._field(sobject, field) for field in fields],
            "namedLayoutInfos": [],
            "recordTypeInfos": [
                self._facts("RecordTypeInfo", _RECORD_TYPE_FACTS, each) | {"urls": {}}
                for each in self._listed("getRecordTypeInfos", sobject)
            ],
            "sobjectDescribeOption": "FULL",
            "supportedScopes": [],
        }

    def _field(self, sobject: SObjectType, field: Field) -> dict[str, Any]:
        subject = FieldDescribe(FieldToken(sobject.name, field.name), sobject, field)
        facts = self._facts("DescribeFieldResult", _FIELD_FACTS, subject)
        kind, soap_type = str(facts["type"]).lower(), str(facts["soapType"]).lower()
        entries: list[PicklistEntry] = (
            self._fact("DescribeFieldResult", "getPicklistValues", subject) if field.picklist else []
        )
        controller = sobject.field(field.controller)
        return facts | {
            **dict.fromkeys(_FIELD_LACKS.split(), False),
            **dict.fromkeys(_FIELD_NULLS.split()),
            "controllerName": controller and controller.name,
            "extraTypeInfo": "plaintextarea" if kind == "textarea" else None,
            "picklistValues": [
                {"active": True, "defaultValue": each.is_default, "label": each.label}
                | {"validFor": controller and _valid_for(field, controller, each.value), "value": each.value}
                for each in entries
            ],
            "polymorphicForeignKey": field.polymorphic,
            "referenceTo": list(map(str, self._fact("DescribeFieldResult", "getReferenceTo", subject))),
            "soapType": _SOAP_TYPES.get(soap_type, f"xsd:{soap_type}"),
            "type": "int" if kind == "integer" else kind,
        }


def _valid_for(field: Field, controller: Field, value: str) -> str:
    """A bit for each controlling value, from the left. Documented: SOAP API guide, "PicklistEntry"."""
    is_checkbox = controller.type is FieldType.CHECKBOX
    keys = (CHECKBOX_VALUES[False], CHECKBOX_VALUES[True]) if is_checkbox else controller.picklist
    bits = bytearray(len(keys) // 8 + 1)
    for place, key in enumerate(keys):
        if value in field.values_by_controller.get(key, ()):
            bits[place // 8] |= 0x80 >> place % 8
    return b64encode(bits).decode()


@cache
def _library_method(owner: str, method: str) -> tuple[Callable[..., Any], bool]:
    (found,) = LIBRARY[type_key(f"Schema.{owner}")].methods[method.lower()]
    assert found.function
    return found.function, bool(found.takes)


@cache
def _library_methods(owner: str, methods: str) -> list[tuple[str, Callable[..., Any], bool]]:
    return [(_key(method), *_library_method(owner, method)) for method in methods.split()]


def _key(method: str) -> str:
    name = re.sub("^(get|is)", "", method)
    return name[0].lower() + name[1:]


def _subject(sobject: SObjectType) -> ObjectDescribe:
    return ObjectDescribe(ObjectToken(sobject.name), sobject)


@routes.on("GET", "")
def describe_global(call: Call) -> dict[str, Any]:
    describer = _Describer(call)
    schema = call.db.schema
    names = (name for name in schema.names if not (name.endswith(_NEVER_SERVED) and schema.companion(name)))
    names = (name for name in names if features_shown_by([name]) <= schema.features)
    objects = filter(describer.is_visible, map(schema.__getitem__, sorted(names, key=str.lower)))
    return {"encoding": "UTF-8", "maxBatchSize": 200, "sobjects": list(map(describer.summary, objects))}


@routes.on("GET", "/<name>")
def basic_information(call: Call, name: str) -> dict[str, Any]:
    return {"objectDescribe": _Describer(call).summary(call.sobject(name)), "recentItems": []}


@routes.on("GET", "/<name>/describe")
def describe(call: Call, name: str) -> dict[str, Any]:
    return _Describer(call).full(call.sobject(name))


@routes.on("GET", "/<name>/describe/<part>", "/<name>/describe/<part>/<path:rest>")
def layouts(call: Call, name: str, **_: str) -> None:
    raise Unsupported(f"sfsim keeps no layouts of {call.sobject(name).name}")
