"""Finds field values with which a new row passes its validation rules and the filters on its formula fields.

A formula cannot be solved in general. So the search tries other values in the fields that the formula reads,
at random from a fixed seed, and keeps each attempt that leaves fewer rules and filters violated.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from random import Random
from typing import Any, Protocol

from sfsim.check.filters import RowSpec, passes
from sfsim.database.calculated.formulas import Formulas
from sfsim.database.database import Database
from sfsim.database.rows import assign
from sfsim.formulas import EvaluationError, Formula, Route, Scope, formula_of, rule_of
from sfsim.schema.fields import DATE_TYPES, NUMBER_TYPES, TEXT_TYPES, Field, FieldType
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.store.table import Row

_ATTEMPTS_MAX = 200
_CHOICES_MAX = 12
_PARENTS_DEPTH_MAX = 2  # Their own rules may read further parents.
_OTHER_DAYS = (-3_000, -400, -30, -1, 1, 30, 400)
_LITERAL = re.compile(r"""["']([^"']+)["']|\b(\d+)\b""")


class Maker(Protocol):
    """What the search needs from `RowMaker`: parent rows, and values that a field accepts."""

    def make(self, spec: RowSpec, given: Mapping[str, Any], depth: int) -> str: ...
    def sample(self, sobject: SObjectType, field: Field, depth: int) -> Any: ...
    def accepted(self, field: Field, value: Any) -> Any: ...


@dataclass(frozen=True)
class _Violation:
    """A validation rule or filter that the row violates."""

    routes: list[Route]  # The paths to the fields whose values could fix it.
    formula: str = ""


class FormulaSearch:
    def __init__(self, maker: Maker, db: Database, user_id: str, spec: RowSpec, depth: int) -> None:
        self._maker, self._db, self._spec, self._depth = maker, db, spec, depth
        self._sobject = sobject = spec.sobject
        self._writer = db.writer(sobject, user_id)
        self._formulas = Formulas(db.store, db.user(user_id), db.clock.stamp)
        self._rules = [(rule_of(db.schema, sobject.name, each), each) for each in sobject.validation_rules]
        self._options: dict[tuple[tuple[str, str], str], list[Any]] = {}

    def adjusted(self, row: Row, fixed: Row) -> Row:
        """The row with values that violate as little as the search could find.

        The values in `fixed` are never changed. The values that the search chose are added to `fixed`.
        """
        random, left, store, first = Random(0), self._violations(row), self._db.store, row
        for _ in range(_ATTEMPTS_MAX):
            if not left:
                break
            violation = random.choice(left)
            routes = [each for each in violation.routes if len(each) > 1 or each[0][1] not in fixed]
            if not routes:
                continue
            chosen = random.sample(routes, random.randint(1, len(routes)))
            values = [random.choice(self._values(route[-1], violation.formula)) for route in chosen]
            attempt, mark = dict(row), store.mark()
            with store.atomic():
                for route, value in zip(chosen, values, strict=True):
                    self._set(attempt, route, value)
                if len(now_left := self._violations(attempt)) < len(left):
                    row, left = attempt, now_left
                else:
                    store.rollback(mark)
        fixed.update({name: value for name, value in row.items() if value != first.get(name)})
        return row

    def _violations(self, row: Row) -> list[_Violation]:
        sobject, tests = self._sobject, self._spec.tests
        own = {name: value for name, value in row.items() if sobject.by_name[name].createable}
        derived = self._writer.preview(own, {})
        shown = self._writer.created | derived | row
        found = [self._about(rule, each.formula) for rule, each in self._rules if self._refuses(rule, shown)]
        for field in map(sobject.by_name.__getitem__, tests):
            if field.formula:
                if not passes(field, tests[field.name], self._formulas.values(sobject, field, [shown])[0]):
                    found.append(
                        self._about(formula_of(self._db.schema, sobject.name, field.name), field.formula)
                    )
            elif field.name in derived and not passes(field, tests[field.name], derived[field.name]):
                # As StageName sets IsClosed.
                statuses = (each for each in sobject.required_fields if each.picklist)
                found.append(_Violation([((sobject.name, each.name),) for each in statuses]))
        return found

    def _refuses(self, rule: Formula, row: Row) -> bool:
        try:
            return bool(rule(Scope(self._formulas, row, {})))
        except EvaluationError:
            return True

    def _about(self, formula: Formula, text: str) -> _Violation:
        """Lists the fields to vary for a formula.

        A setup row, such as a record type, is swapped, not edited.
        """
        schema, routes = self._db.schema, set()
        for route in formula.routes:
            is_data = [of == self._sobject.name or schema[of].kind is ObjectKind.DATA for of, _ in route]
            route = route[: [*is_data, False].index(False)]
            field = schema[route[-1][0]].by_name.get(route[-1][1]) if route else None
            if field and field.is_stored and field.type is not FieldType.ID:
                routes.add(route)
        return _Violation(sorted(routes), text)

    def _set(self, row: Row, route: Route, value: Any) -> None:
        name, rest = route[0][1], route[1:]
        if not rest:
            assign(row, {name: value})
            return
        table = self._db.store.table(rest[0][0])
        if name not in row and self._depth < _PARENTS_DEPTH_MAX:
            row[name] = self._maker.make(RowSpec(self._db.schema[rest[0][0]]), {}, self._depth + 1)
        if row.get(name) in table:
            self._set(parent := dict(table[row[name]]), rest, value)
            table.put(row[name], parent)

    def _values(self, step: tuple[str, str], formula: str) -> list[Any]:
        if (step, formula) not in self._options:
            sobject = self._db.schema[step[0]]
            field = sobject.by_name[step[1]]
            plain = self._maker.sample(sobject, field, self._depth)
            others = (
                self._maker.accepted(field, each) for each in self._others(sobject, field, plain, formula)
            )
            values = [each for each in (plain, *others) if each is not None]
            self._options[step, formula] = values if values and field.required else [*values, field.blank]
        return self._options[step, formula]

    def _others(self, sobject: SObjectType, field: Field, plain: Any, formula: str) -> list[Any]:
        literals = _LITERAL.findall(formula)
        if field.name == "RecordTypeId":
            return [
                row["Id"] for row in self._db.store.table("RecordType").where("SobjectType", sobject.name)
            ]
        if field.picklist:
            return [text for text, _ in literals if text in field.picklist] + list(
                field.picklist[:_CHOICES_MAX]
            )
        if field.type in TEXT_TYPES:
            return [text for text, _ in literals if text]
        if field.type in NUMBER_TYPES:
            return [0, 100, *(Decimal(number) + 1 for _, number in literals if number)]
        if field.type in DATE_TYPES:
            named = (sign * int(number) for _, number in literals if 0 < len(number) < 5 for sign in (-1, 1))
            return [plain + timedelta(days) for days in (*_OTHER_DAYS, *named)]
        return [True] if field.type is FieldType.CHECKBOX else []
