"""Formulas, evaluated against an org's rows."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import lru_cache
from operator import itemgetter
from typing import Any, cast

from sfsim.database.access.permissions import RunningUser
from sfsim.database.configuration.currencies import Currencies
from sfsim.database.configuration.custom_settings import setting_values
from sfsim.database.configuration.labels import custom_label
from sfsim.database.unknowns.reaching import reach
from sfsim.errors import Unsupported
from sfsim.formulas import EvaluationError, Formula, Scope, default_of, formula_of
from sfsim.formulas.terms import Values
from sfsim.schema.catalog import Schema
from sfsim.schema.features import CURRENCY
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import Unknown
from sfsim.store.store import Store
from sfsim.store.table import Row


class Formulas:
    """Evaluates formulas for one user at one moment. Formulas ignore sharing."""

    def __init__(self, store: Store, user: RunningUser, now: datetime) -> None:
        self._store = store
        self._user = user
        self.now = now
        self.zone: tzinfo = user.zone
        self.user: Values = user.row
        self.organization: Values = store.organization
        self._found: dict[str, Values] = {}  # by Id: the parents that `frozen` has kept
        self._settings: dict[str, Values] = {}
        self._is_frozen = False

    def frozen(self, sobject: SObjectType, rows: Sequence[Row]) -> "Formulas":
        """Remember the parents and settings that these rows' formulas read, against later saves."""
        chains, constants = _read_by_formulas(self._store.schema, sobject.name)
        for chain in chains:
            level: Sequence[Values] = rows
            for lookup in chain:
                found = {key: self.find(key) for key in {row.get(lookup) for row in level} if key}
                self._found |= found
                level = list(found.values())
        self._is_frozen = True
        for constant in constants:
            with suppress(Unsupported):
                self._value(constant, {}, None)
        return self

    def values(self, sobject: SObjectType, field: Field, rows: Sequence[Row]) -> list[Any]:
        """A formula field's value for each row. An empty row stands for a parent that is absent."""
        formula = formula_of(self._store.schema, sobject.name, field.name)
        blank = field.blank
        return [self._value(formula, row, blank) if row else blank for row in rows]

    def known_values(self, sobject: SObjectType, row: Row) -> Row:
        """Return the values of all formula fields, except those that use something sfsim lacks."""
        known = {}
        for field in sobject.formula_fields:
            try:
                known[field.name] = self.values(sobject, field, [row or {"Id": None}])[0]
            except Unsupported:
                continue
        return known

    def constants(self, formula: Formula) -> list[Any]:
        """Return what the formula's values depend on, other than rows and the time of day."""
        for assumption in formula.assumptions:  # noted here because cached values skip the evaluation
            self.reach(assumption)
        values: list[Any] = [self.zone]
        for constant in formula.constants:
            try:
                values.append(self._value(constant, {}, EvaluationError))
            except Unsupported:  # this matters only if a record's value needs it
                values.append(Unsupported)
        return values

    def default(self, sobject: SObjectType, field: Field, row: Row) -> Any:
        return self._value(default_of(self._store.schema, sobject.name, field.name), row, None)

    def _value(self, formula: Formula, row: Row, blank: object) -> Any:
        try:
            return formula(Scope(self, row))
        except EvaluationError:  # reported: code and the API read #Error! as a blank
            return blank

    def find(self, record_id: str | None) -> Values:
        if record_id in self._found:
            return self._found[record_id]
        sobject = self._store.schema.of_id(record_id) if record_id else None
        if not (sobject and record_id):
            return {}
        return self._store.find(record_id) or self._store.bin(sobject.name).get(record_id, {})

    def named(self, sobject: SObjectType, name: str) -> Values:
        rows = self._store.table(sobject.name).where("Name", name, folded=True)
        return min(rows, key=itemgetter("Id"), default={})

    def in_currency_of(self, other: Values, sobject: SObjectType, row: Values) -> Values:
        source, target = row.get(CURRENCY), other.get(CURRENCY)
        if not (source and target) or source == target:
            return row
        convert = Currencies(self._store).converted
        amounts = (each.name for each in sobject.stored_fields if each.type is FieldType.CURRENCY)
        converted = {name: convert(row[name], source, target) for name in amounts if name in row}
        return cast(Row, row) | converted | {CURRENCY: target}

    def label(self, name: str) -> str | None:
        return custom_label(self._store, name)

    def reach(self, unknown: Unknown) -> None:
        reach(self._store, unknown)

    def checkpoint(self, value: object) -> None:
        """Do nothing. Only a query that caches a formula's results needs checkpoints."""

    def has_permission(self, name: str) -> bool:
        return self._user.has_custom_permission(name)

    def setting(self, sobject: SObjectType) -> Values:
        if sobject.name not in self._settings or not self._is_frozen:
            self._settings[sobject.name] = (
                setting_values(self._store, sobject, self._user.id) or sobject.defaults
            )
        return self._settings[sobject.name]

    def metadata(self, sobject: SObjectType, name: str) -> Values:
        if rows := self._store.table(sobject.name).where("DeveloperName", name, folded=True):
            return rows[0]
        raise Unsupported(f"the record {sobject.name}.{name}", fix="deploy that record too")


@lru_cache(maxsize=256)
def _read_by_formulas(schema: Schema, sobject: str) -> tuple[set[tuple[str, ...]], list[Formula]]:
    """The chains of lookups that an object's formula fields follow, and their terms that read no record."""
    formulas = []
    for field in schema[sobject].formula_fields:
        with suppress(Unsupported):
            formulas.append(formula_of(schema, sobject, field.name))
    routes = (route for formula in formulas for route in formula.routes if len(route) > 1)
    chains = {tuple(lookup for _, lookup in route[:-1]) for route in routes}
    return chains, [constant for formula in formulas for constant in formula.constants]
