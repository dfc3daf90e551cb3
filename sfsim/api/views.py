"""The objects that only the Tooling API has: flows, rules, labels and field sets.

Each query gets their rows in a small store of their own, and runs there as any other does.
"""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from sfsim.api.errors import not_found
from sfsim.api.records import record_url
from sfsim.api.routing import Call, Routes
from sfsim.database.configuration.labels import LABELS
from sfsim.database.configuration.stored_flows import FLOWS
from sfsim.database.database import Database
from sfsim.database.demand import made_id
from sfsim.database.query import QueryEngine
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.ids import to_id
from sfsim.schema.objects import ID, ObjectKind, SObjectType
from sfsim.schema.parts import FieldSet, ValidationRule
from sfsim.schema.rules import TOOLING_OBJECTS, Definition, RuleKind
from sfsim.store.states import ORG
from sfsim.store.store import Store
from sfsim.store.table import Row

routes = Routes()
_ENTITY = Field("EntityDefinitionId", FieldType.TEXT, reference_to=("EntityDefinition",))
_METADATA = Field("Metadata", FieldType.LONG_TEXT)
_ACTIVE = Field("Active", FieldType.CHECKBOX)
_IS_ACTIVE = Field("IsActive", FieldType.CHECKBOX)
_FLAG_TAG = re.compile(r"booleanValue|(is|does|assignNull|getFirst|storeOutput)[A-Z]")
_NUMBER_TAGS = (
    "apiVersion",
    "maxBatchSize",
    "numberValue",
    "offset",
    "offsetNumber",
    "scale",
    "triggerOrder",
)
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def _view(name: str, prefix: str, texts: str, *others: Field) -> tuple[str, SObjectType]:
    fields = (Field(each, FieldType.TEXT) for each in [*texts.split(), "NamespacePrefix", "ManageableState"])
    return name, SObjectType(name, (ID, *fields, *others), kind=ObjectKind.SYSTEM, key_prefixes=(prefix,))


_RULE_TEXTS = "ValidationName FullName Description ErrorMessage ErrorDisplayField"
_VIEWS = dict(
    [
        _view("ExternalString", "101", "Name Value"),
        _view("FieldSet", "0IX", "DeveloperName MasterLabel FullName", _METADATA, _ENTITY),
        _view("PlatformEventSubscriberConfig", "4hy", "DeveloperName"),
        _view("RestrictionRule", "0eY", "DeveloperName EnforcementType TargetEntity", _IS_ACTIVE),
        _view("Flow", "301", "FullName", _METADATA),
        _view("ValidationRule", "03d", _RULE_TEXTS, _ACTIVE, _METADATA, _ENTITY),
        _view("WorkflowRule", "01Q", "Name FullName TableEnumOrId", _METADATA),
        _view("WorkflowAlert", "01W", "FullName", _METADATA, _ENTITY),
        _view("WorkflowFieldUpdate", "04Y", "FullName", _METADATA, _ENTITY),
        _view("WorkflowOutboundMessage", "04k", "FullName", _METADATA, _ENTITY),
        _view("WorkflowTask", "01X", "FullName", _METADATA, _ENTITY),
    ]
)
TOOLING_VIEWS = {name.lower() for name in _VIEWS}


@lru_cache(maxsize=8)
def _with_views(schema: Schema) -> Schema:
    entities = schema["EntityDefinition"].with_fields([Field("FullName", FieldType.TEXT), _METADATA])
    return schema.with_objects([*_VIEWS.values(), entities])


def view_engine(db: Database) -> QueryEngine:
    store = Store(_with_views(db.schema), scratch=db.store.scratch)
    store.table("Organization").write(db.organization["Id"], db.organization)
    store.state(ORG).fill(db.store.state(ORG).items())
    for view, row in _all_rows(db):
        store.table(view).write(row["Id"], row)
    return QueryEngine(store, db.clock)


@routes.on("GET", "/tooling/sobjects/<any(ValidationRule,WorkflowRule,Flow):name>/<key>")
def definition(call: Call, name: str, key: str) -> dict[str, Any]:
    for view, row in _all_rows(call.db):
        if view == name and row["Id"] == to_id(key):
            attributes = {"type": name, "url": record_url(f"{call.base}/tooling", name, row["Id"])}
            return {"attributes": attributes} | {field: row.get(field) for field in _VIEWS[name].by_name}
    raise not_found()


def _all_rows(db: Database) -> Iterator[tuple[str, Row]]:
    for name, label in db.store.state(LABELS).items():
        prefix, _, local = name.rpartition(".")
        row: Row = {"Name": local, "Value": label["value"], "NamespacePrefix": prefix or db.schema.namespace}
        yield _stored("ExternalString", name, row)
    for flow in db.store.state(FLOWS).scan():
        row = {"FullName": flow["name"], "Metadata": _flow_metadata(flow["metadata"])}
        yield _stored("Flow", flow["name"], row | {"NamespacePrefix": flow.get("package", "")})
    for sobject in db.schema.own:
        for field_set in sobject.field_sets:
            yield _stored("FieldSet", f"{sobject.name}.{field_set.name}", _field_set(sobject, field_set))
        for rule in sobject.validation_rules:
            yield _stored("ValidationRule", f"{sobject.name}.{rule.name}", _validation_rule(sobject, rule))
        for held in _workflow(sobject):
            names = {"Name": held.own_name, "FullName": held.name, "TableEnumOrId": sobject.name}
            row = names | {"EntityDefinitionId": sobject.name, "Metadata": held.metadata}
            yield _stored(TOOLING_OBJECTS[held.kind], held.name, row)
        for each in sobject.unknowns:
            if each.kind == "restriction rule":
                row = {"DeveloperName": each.name, "EnforcementType": "Restrict", "IsActive": True}
                yield _stored("RestrictionRule", each.name, row)
            elif each.kind == "subscriber configuration":
                yield _stored("PlatformEventSubscriberConfig", each.name, {"DeveloperName": each.name})


def _stored(view: str, name: str, row: Row) -> tuple[str, Row]:
    values = {key: value for key, value in row.items() if value != ""}
    return view, values | {"Id": made_id(_VIEWS[view].key_prefix, name)}


def _field_set(sobject: SObjectType, field_set: FieldSet) -> Row:
    members = [{"field": each.path, "isRequired": each.required} for each in field_set.members]
    return {
        "DeveloperName": field_set.name,
        "FullName": f"{sobject.name}.{field_set.name}",
        "MasterLabel": field_set.label,
        "EntityDefinitionId": sobject.name,
        "Metadata": {
            "label": field_set.label,
            "description": field_set.description,
            "displayedFields": members,
        },
    }


def _validation_rule(sobject: SObjectType, rule: ValidationRule) -> Row:
    name, field = rule.name.rpartition(".")[2], sobject.field(rule.field)
    return {
        "ValidationName": name,
        "FullName": f"{sobject.name}.{name}",
        "Active": True,
        "ErrorMessage": rule.message,
        "ErrorDisplayField": field.label if field else "Top of Page",
        "EntityDefinitionId": sobject.name,
        "Metadata": {
            "active": True,
            "description": None,
            "errorConditionFormula": rule.formula,
            "errorDisplayField": rule.field or None,
            "errorMessage": rule.message,
        },
    }


def _workflow(sobject: SObjectType) -> Iterator[Definition]:
    """Its rules and their actions. Of some rules the org knows only the name."""
    yield from (each for each in sobject.rules if each.kind in TOOLING_OBJECTS)
    defined = {each.title for each in sobject.rules}
    for each in sobject.unknowns:
        if each.kind == RuleKind.WORKFLOW_RULE and each.title not in defined:
            trigger_type = "onAllChanges" if "update" in each.operations else "onCreateOnly"
            yield Definition(RuleKind.WORKFLOW_RULE, each.name, {"active": True, "triggerType": trigger_type})


@lru_cache(maxsize=1024)
def _flow_metadata(stored: str) -> Any:
    return _typed("", json.loads(stored))


def _typed(tag: str, value: Any) -> Any:
    """The org keeps every value as text, as a file does. The API gives flags and numbers as such."""
    if isinstance(value, dict):
        return {name: _typed(name, each) for name, each in value.items()}
    if isinstance(value, list):
        return [_typed(tag, each) for each in value]
    if _FLAG_TAG.match(tag) and value in ("true", "false"):
        return value == "true"
    return Decimal(value) if tag in _NUMBER_TAGS and _NUMBER.fullmatch(value) else value
