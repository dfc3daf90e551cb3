"""Checking an org's rules when they, or the fields that they use, are deployed.

A custom field that a rule names and the org lacks is assumed. A rule that still cannot run becomes an
Unknown. Rules' formulas are checked with all others, in `calculations`, between the two steps here.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from sfsim.database.calculated.rule_criteria import criteria_of
from sfsim.errors import InputError, Unsupported
from sfsim.formulas import automation_formula
from sfsim.project.draft import RECORD_TYPE_ID
from sfsim.project.project import Project
from sfsim.release.objects import change_schema, rows_fit
from sfsim.rules import duplicates, workflow
from sfsim.rules.field_updates import field_update_of
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import is_assumed, mistyped_field, with_assumed_fields, with_unknowns
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.rule_fields import FieldPath, conditions_in, field_path, update_formula, updated_field
from sfsim.schema.rules import Definition, Metadata, RuleKind
from sfsim.store.store import Store

_RESULT_TYPES = (FieldType.TEXT, FieldType.NUMBER, FieldType.CHECKBOX, FieldType.DATE, FieldType.DATETIME)
_MOMENT = re.compile(r"^\s*NOW\s*\(", re.IGNORECASE)  # NOW() would compile as a date too.
_LOOKUPS = {"userLookup": "User", "contactLookup": "Contact", "User": "User"}
_TYPES_BY_VALUE = (
    (re.compile(r"true|false", re.IGNORECASE), FieldType.CHECKBOX),
    (re.compile(r"-?[\d,]+(\.\d+)?"), FieldType.NUMBER),
    (re.compile(r"\d+/\d+/\d{4}|TODAY|TOMORROW|YESTERDAY|(LAST|NEXT|THIS) [A-Z\d ]+"), FieldType.DATE),
)


def prepare_rules(store: Store, project: Project) -> None:
    """Assume the rules' missing fields, and drop their stops. Those return if a rule still cannot run."""
    schema = _without_stops(store.schema)
    for definition in (each for sobject in store.schema.own for each in sobject.rules):
        with suppress(InputError, Unsupported):  # `check_rules` reports it.
            for path, field in _missing_fields(schema, definition):
                sobject = schema[path.sobject.name]
                if field is RECORD_TYPE_ID:
                    schema = schema.with_objects([sobject.with_fields([field])])
                elif (
                    _is_open(sobject, field.name)
                    and not mistyped_field(sobject, field.name)
                    and rows_fit(store, sobject.name, field)
                ):
                    schema = schema.with_objects([with_assumed_fields(sobject, [field])])
                    if not unmodelled.is_packaged(field.name, project.namespace):
                        cause = f"{sobject.name} has no field {field.name}"
                        project.problems.missing.append(_error(definition, InputError(cause)))
    change_schema(store, schema)


def _without_stops(schema: Schema) -> Schema:
    changed = []
    for sobject in schema.own:
        titles = {each.title for each in sobject.rules}
        if any(each.title in titles for each in sobject.unknowns):
            kept = tuple(each for each in sobject.unknowns if each.title not in titles)
            changed.append(replace(sobject, unknowns=kept))
    return schema.with_objects(changed) if changed else schema


def _missing_fields(schema: Schema, definition: Definition) -> Iterator[tuple[FieldPath, Field]]:
    """Yield each missing field, with the simplest definition that fits its use."""
    for path, kind, target in _uses(schema, definition):
        if path.found is None and path.name == RECORD_TYPE_ID.name:
            yield path, RECORD_TYPE_ID
        elif path.found and (
            kind in (FieldType.TEXT, FieldType.EMAIL) or definition.kind is not RuleKind.FIELD_UPDATE
        ):
            continue  # Only a field update shows a type clearly enough to overrule an earlier guess.
        elif re.fullmatch(r"[A-Za-z]\w*__c", path.name, re.ASCII):
            scale = 2 if kind is FieldType.NUMBER else 0
            yield path, Field(path.name, kind, scale=scale, reference_to=(target,) if target else ())


def _uses(schema: Schema, definition: Definition) -> Iterator[tuple[FieldPath, FieldType, str]]:
    """Yield the fields that a rule names outside formulas, each with its likely type and lookup target."""
    sobject, metadata = schema[definition.sobject], definition.metadata
    for item in (each for part in conditions_in(definition) for each in part.get("criteriaItems", ())):
        yield field_path(schema, sobject, item.get("field", "")), _type_of(item.get("value", "")), ""
    for part in (metadata, *metadata.get("workflowTimeTriggers", ())):
        if part.get("offsetFromField"):
            yield field_path(schema, sobject, part["offsetFromField"]), FieldType.DATE, ""
    for item in metadata.get("matchingRuleItems", ()):
        yield FieldPath(sobject, item.get("fieldName", "")), FieldType.TEXT, ""
    for recipient in metadata.get("recipients", ()):
        target = _LOOKUPS.get(recipient.get("type", ""), "")
        kind = FieldType.LOOKUP if target else FieldType.EMAIL
        yield FieldPath(sobject, recipient.get("field", "")), kind, target
    if definition.kind is RuleKind.FIELD_UPDATE:
        target = _LOOKUPS.get(metadata.get("lookupValueType", ""), "")
        path = updated_field(schema, definition)
        if _is_open(path.sobject, path.name):
            yield path, FieldType.LOOKUP if target else _type_written(schema, definition, metadata), target


def _is_open(sobject: SObjectType, name: str) -> bool:
    """Whether the field is missing, or was assumed to be text for lack of any hint."""
    field = sobject.field(name) or sobject.parent(name)
    return field is None or (field.type is FieldType.TEXT and is_assumed(sobject, field))


def _type_of(value: str) -> FieldType:
    return next((kind for pattern, kind in _TYPES_BY_VALUE if pattern.fullmatch(value)), FieldType.TEXT)


def _type_written(schema: Schema, update: Definition, metadata: Metadata) -> FieldType:
    """Guess the type of the field that an update sets. Only checkboxes and picklists take a literal."""
    if metadata.get("literalValue") in ("0", "1"):
        return FieldType.CHECKBOX
    sobject = schema[update.sobject]
    names = {*re.findall(r"(?<![\w.])[A-Za-z]\w*__c\b", metadata.get("formula", ""))}
    missing = sorted(name for name in names if _is_open(sobject, name))
    # A missing field in the formula would fit any type, so it is first taken to have that of the result.
    for unknown, kind in product((missing, []), _RESULT_TYPES) if metadata.get("formula") else ():
        trial = schema.with_objects([sobject.with_fields(Field(name, kind) for name in unknown)])
        with suppress(InputError):
            automation_formula(
                trial, sobject.name, update.kind, update_formula(update, Field("", kind)), True
            )
            is_moment = kind is FieldType.DATE and _MOMENT.search(metadata["formula"])
            return FieldType.DATETIME if is_moment else FieldType(kind)
    return FieldType.TEXT


def check_rules(store: Store) -> list[InputError]:
    """Return the errors in the org's rules. A rule that sfsim cannot run stops the runs that reach it."""
    schema, errors = store.schema, []
    for sobject in store.schema.own:
        stopped, stops = {each.title for each in sobject.unknowns}, []
        for definition in (each for each in sobject.rules if each.title not in stopped):
            try:
                _compile(store, definition)
            except (InputError, Unsupported) as problem:
                stops.append(definition.as_unknown(problem.cause, problem.fix))
                if isinstance(problem, InputError) and not _names_assumed_field(store.schema, definition):
                    errors.append(_error(definition, problem))
        if stops:
            schema = schema.with_objects([with_unknowns(sobject, stops)])
    if schema is not store.schema:
        store.schema = schema
    return errors


def _compile(store: Store, definition: Definition) -> None:
    schema = store.schema
    if definition.kind is RuleKind.WORKFLOW_RULE:
        workflow.compiled(schema, definition)
    elif definition.kind is RuleKind.FIELD_UPDATE:
        field_update_of(schema, definition)
    elif definition.kind is RuleKind.DUPLICATE_RULE:
        duplicates.check(store, definition)
    else:
        criteria_of(schema, definition)


def _names_assumed_field(schema: Schema, definition: Definition) -> bool:
    """Whether the rule names an assumed field, whose guessed type may have caused its error."""
    sobject = schema[definition.sobject]
    fields = filter(None, map(sobject.field, re.findall(r"\w+__c\b", str(definition.metadata))))
    return any(is_assumed(sobject, field) for field in fields)


def _error(definition: Definition, problem: InputError) -> InputError:
    cause = f"in the {definition.title}: {problem.cause}"
    return InputError(cause, file=definition.file or None, line=definition.line or None, fix=problem.fix)
