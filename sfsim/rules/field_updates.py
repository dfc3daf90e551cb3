"""Working out the value of a workflow field update."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.transaction import Transaction
from sfsim.errors import InputError, PlatformError, RowError
from sfsim.formulas import Scope, automation_formula
from sfsim.rules.common import RULE_FAILED
from sfsim.rules.named_rows import owner_named, setup_row
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field
from sfsim.schema.rule_fields import FieldPath, update_formula, updated_field
from sfsim.schema.rules import Definition, Metadata, choice
from sfsim.schema.values import coerce, coerce_text, stored
from sfsim.store.table import Row

_OPERATIONS = ("Formula", "Literal", "LookupValue", "NextValue", "Null", "PreviousValue")
_FAILED = (  # reported
    "A workflow or approval field update caused an error when saving this record. "
    "Contact your administrator to resolve it."
)
_Compute = Callable[[Transaction, Formulas, Row, Row], Any]  # takes the rule's record and its old row


@dataclass(frozen=True)
class FieldUpdate:
    path: FieldPath
    field: Field
    compute: _Compute

    def value(self, txn: Transaction, world: Formulas, row: Row, old: Row) -> Any:
        """The field's new value, in its stored form. Raises BadValue or EvaluationError."""
        return stored(self.field, coerce(self.field, self.compute(txn, world, row, old)))


def failure(detail: str, fields: tuple[str, ...] = ()) -> RowError:
    return RowError(RULE_FAILED, f"{_FAILED} {detail}", fields)


@lru_cache(maxsize=4_096)
def field_update_of(schema: Schema, update: Definition) -> FieldUpdate:
    """Compile a field update. Raises InputError or Unsupported."""
    path = updated_field(schema, update)
    if path.field.calculated:
        raise InputError(f"{path.sobject.name}.{path.field.name} is calculated, so nothing can update it")
    return FieldUpdate(path, path.field, _computation(schema, update, path))


def _computation(schema: Schema, update: Definition, path: FieldPath) -> _Compute:
    metadata, field = update.metadata, path.field
    match operation := choice(metadata, "operation", _OPERATIONS):
        case "Formula":
            formula = automation_formula(schema, update.sobject, update.kind, update_formula(update, field))

            def evaluate(txn: Transaction, world: Formulas, row: Row, old: Row) -> Any:
                txn.meter.spend_cpu(formula.functions * txn.costs.formula_function_us)
                return formula(Scope(world, row, old))

            return evaluate
        case "LookupValue":
            return lambda txn, *_: _lookup_value(txn, path, metadata)
        case "NextValue" | "PreviousValue":
            step = 1 if operation == "NextValue" else -1
            return lambda txn, world, row, old: _adjacent_picklist_value(
                field, (world.find(row.get(path.lookup)) if path.lookup else row).get(field.name), step
            )
    literal = _literal(field, metadata.get("literalValue")) if operation == "Literal" else None
    return lambda *_: literal


def _literal(field: Field, text: str | None) -> Any:
    try:
        return coerce_text(field, text or None)
    except PlatformError:
        raise InputError(f"{field.name} cannot hold the value {text!r}") from None


def _lookup_value(txn: Transaction, path: FieldPath, metadata: Metadata) -> str:
    kind = choice(metadata, "lookupValueType", ("User", "Queue", "RecordType"), "User")
    if not (name := metadata.get("lookupValue")):
        raise InputError("it needs a <lookupValue>")
    if kind != "RecordType":
        return owner_named(txn, name, kind)
    return str(setup_row(txn, "RecordType", name.rpartition(".")[2], SobjectType=path.sobject.name)["Id"])


def _adjacent_picklist_value(field: Field, value: str | None, step: int) -> str | None:
    """Assumed: a blank, or a value at the end of the list, stays as it is."""
    if value not in field.picklist:
        return value
    position = field.picklist.index(value) + step
    return field.picklist[position] if 0 <= position < len(field.picklist) else value
