"""The fields and formulas that a rule names."""

from collections.abc import Iterator
from dataclasses import dataclass

from sfsim.errors import InputError, Unsupported, did_you_mean
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import TEXT_TYPES, Field, FieldType
from sfsim.schema.objects import ACTIVITIES, SObjectType
from sfsim.schema.rules import Definition, Metadata, RuleKind

# A result that is too long for its field must fail the save, so the formula does not cut it.
_NO_CUT = 1_000_000
_DIGITS = 38


@dataclass(frozen=True)
class FieldPath:
    """Where a rule finds a field: on its own record, on a parent, or on the running user."""

    sobject: SObjectType
    name: str
    lookup: str = ""  # to the parent
    is_of_user: bool = False

    @property
    def found(self) -> Field | None:
        return self.sobject.field(self.name) or self.sobject.parent(self.name)

    @property
    def field(self) -> Field:
        if found := self.found:
            return found
        fix = did_you_mean(self.name, self.sobject.by_name)
        # Setup offers rules some standard fields that the API does not have.
        raise (InputError if "__" in self.name else Unsupported)(
            f"{self.sobject.name} has no field {self.name}", fix=fix
        )


def field_path(schema: Schema, sobject: SObjectType, text: str) -> FieldPath:
    """Resolve a field as a rule writes it: after its object's name, as in Account.Rating, or alone."""
    owner_name, _, name = text.rpartition(".")
    if not owner_name or (owner_name == "Activity" and sobject.name in ACTIVITIES):
        return FieldPath(sobject, name)
    owner = schema.get(owner_name.removeprefix("$"))
    if owner and owner.name == sobject.name and not owner_name.startswith("$"):
        return FieldPath(sobject, name)
    if owner and owner.name == "User":
        return FieldPath(owner, name, is_of_user=True)
    lookups = [each for each in sobject.lookups if owner and owner.name in each.reference_to]
    if not (owner and lookups):
        raise Unsupported(f"sfsim knows no way from {sobject.name} to the field {text}")
    best = min(lookups, key=lambda each: (not each.master_detail, each.name != f"{owner.name}Id"))
    return FieldPath(owner, name, best.name)


def updated_field(schema: Schema, update: Definition) -> FieldPath:
    """Return the field that an update sets.

    A cross-object one names its parent's lookup in `targetObject`.
    """
    sobject, metadata = schema[update.sobject], update.metadata
    name = metadata.get("field", "").rpartition(".")[2]
    if not (target := metadata.get("targetObject")):
        return FieldPath(sobject, name)
    lookup = FieldPath(sobject, target.rpartition(".")[2]).field
    if not lookup.reference_to:
        raise InputError(f"{sobject.name}.{lookup.name} is not a lookup")
    return FieldPath(schema[lookup.reference_to[0]], name, lookup.name)


def conditions_in(rule: Definition) -> list[Metadata]:
    """The parts of a rule that have criteria items or a formula."""
    if rule.kind is RuleKind.DUPLICATE_RULE:
        rule_filter = rule.metadata.get("duplicateRuleFilter", {})
        items = [
            each | {"field": _with_table(each)} for each in rule_filter.get("duplicateRuleFilterItems", ())
        ]
        items.sort(key=lambda each: each.get("sortOrder", "").zfill(3))
        return [{"criteriaItems": items, "booleanFilter": rule_filter.get("booleanFilter", "")}]
    if rule.kind in (RuleKind.WORKFLOW_RULE, RuleKind.SHARING_RULE):
        return [rule.metadata]
    entries: list[Metadata] = rule.metadata.get("ruleEntry", [])
    return entries


def _with_table(item: Metadata) -> str:
    field: str = item.get("field", "")
    return field if "." in field or not item.get("table") else f"{item['table']}.{field}"


def condition_formula(rule: Definition, condition: Metadata) -> Field:
    """Wrap a rule's formula in a checkbox Field, which is the form that the formula compiler takes."""
    return Field(rule.own_name, FieldType.CHECKBOX, formula=condition["formula"])


def update_formula(update: Definition, target: Field) -> Field:
    text = update.metadata.get("formula") or "NULL"  # Setup accepts an empty formula.
    if target.type in TEXT_TYPES:
        return Field(update.own_name, FieldType.LONG_TEXT, length=_NO_CUT, formula=text)
    return Field(update.own_name, target.type, precision=_DIGITS, scale=target.scale, formula=text)


def formulas_in(schema: Schema, definition: Definition) -> Iterator[Field]:
    for condition in conditions_in(definition):
        if condition.get("formula"):
            yield condition_formula(definition, condition)
    if definition.kind is RuleKind.FIELD_UPDATE and definition.metadata.get("operation") == "Formula":
        try:
            target = updated_field(schema, definition).field
        except (InputError, Unsupported):
            return  # The check of the whole field update reports this.
        yield update_formula(definition, target)
