"""Expectations on a query's result."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, TypeAdapter, model_validator

from sfsim.clock import from_ms, moment_ms
from sfsim.data.csv_text import spelled
from sfsim.errors import InputError, did_you_mean
from sfsim.report.records import value_at
from sfsim.scenarios.expectations.choices import refuse_misspelt_choices
from sfsim.scenarios.expectations.expectation import Expectation, Result
from sfsim.scenarios.state import FilePlace, OrgState
from sfsim.scenarios.values import Amount, Count, Name, Scalar
from sfsim.schema.namespaces import local_name
from sfsim.soql import ResultKind
from sfsim.soql.plan import Plan
from sfsim.words import some_of

_TYPED = {kind: TypeAdapter(kind) for kind in (bool, Decimal, date, time)}
_ROWS_SHOWN = 10


class Query(Expectation):
    """A SOQL query gives this `count` of records, this one `value`, or exactly these `rows`."""

    query: Name
    count: Count | None = None
    value: Scalar = None
    rows: list[dict[str, Scalar]] | None = None
    user: Name | None = Field(None, alias="as")

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if sum(each is not None for each in (self.count, self.value, self.rows)) != 1:
            raise ValueError("a query needs one of count, value and rows")
        if self.rows and (not self.rows[0] or any(row.keys() != self.rows[0].keys() for row in self.rows)):
            raise ValueError("all rows must name the same fields, and at least one")
        return self

    def check(self, state: OrgState, at: FilePlace) -> None:
        with at.located("as"):
            state.check_user(self.user)
        with at.located("query"):
            statement = state.check_query(self.query)
        if statement:
            self._columns(statement.plan)

    def test(self, state: OrgState) -> Result:
        result, about = state.org.select(self.query, user=self.user), " ".join(self.query.split())
        plan = state.statement(self.query).plan
        columns = self._columns(plan)
        # The query may have found nothing.
        if not (result.count or (result.records and not result.is_aggregate)):
            refuse_misspelt_choices(self.query, plan)
        if self.count:
            count = len(result.records) if result.count is None else result.count
            return Result(about, f"count {self.count}", f"count {count:,}", self.count.admits(count))
        actual = [[value_at(record, column) for column in columns] for record in result.records]
        expected = (
            [[self.value]] if self.rows is None else [[row[k] for k in self.rows[0]] for row in self.rows]
        )
        ok = _same(expected, actual, state.org.zone, ordered=bool(plan.order_by))
        if self.value and len(actual) == 1 and type(number := actual[0][0]) in (int, Decimal):
            ok = ok or _is_amount(self.value, number)
        return Result(about, _shown(expected, state.org.zone), _shown(actual, state.org.zone), ok)

    def _columns(self, plan: Plan) -> Sequence[str]:
        """Those to compare, as the result spells them. Refuses a test that does not fit the query."""
        selected = plan.columns
        if self.count:
            if plan.kind is ResultKind.AGGREGATE and not plan.group_by:  # `count: 1` would always hold
                raise InputError(
                    "this query gives one row of totals", fix="expect it with value, or use COUNT()"
                )
            return ()
        if plan.kind is ResultKind.COUNT:
            raise InputError("COUNT() gives a number", fix="expect it with count")
        if self.rows is None and len(selected) != 1:
            raise InputError("value takes a query of one column", fix="select one, or use rows")
        by_lower = {_without_namespaces(column): column for column in selected}
        by_lower |= {column.lower(): column for column in selected}
        for name in (names := self.rows[0] if self.rows else selected):
            if name.lower() not in by_lower:
                fix = did_you_mean(name, selected) or f"it selects {', '.join(selected)}"
                raise InputError(f"the query does not select {name!r}", fix=fix)
        return [by_lower[name.lower()] for name in names]


def _without_namespaces(path: str) -> str:
    return ".".join(map(local_name, path.lower().split(".")))


def _is_amount(text: str, number: int | Decimal) -> bool:
    try:
        return Amount.parse(text).admits(number)
    except InputError:
        return False


def _same(expected: list[list[Scalar]], actual: list[list[Any]], zone: ZoneInfo, *, ordered: bool) -> bool:
    if len(expected) != len(actual):
        return False
    if any(isinstance(value, list | Mapping) for row in actual for value in row):
        raise InputError("a subquery's records cannot be compared", fix="query the child object")
    samples = [
        next((value for value in column if value is not None), None) for column in zip(*actual, strict=True)
    ]
    typed = [
        tuple(_like(sample, text, zone) for sample, text in zip(samples, row, strict=True))
        for row in expected
    ]
    found = list(map(tuple, actual))
    return typed == found if ordered else Counter(typed) == Counter(found)


def _like(sample: object, text: str | None, zone: ZoneInfo) -> object:
    """Converts the text to the sample's type. If it cannot, it stays text and matches nothing."""
    kind = Decimal if type(sample) in (int, float) else type(sample)
    try:
        if text and isinstance(sample, datetime):
            return from_ms(moment_ms(text, zone))
        return _TYPED[kind].validate_python(text) if text and kind in _TYPED else text or None
    except (InputError, ValueError):
        return text


def _shown(rows: list[list[Any]], zone: ZoneInfo) -> str:
    def cell(value: object) -> str:
        if isinstance(value, datetime):
            return str(value.astimezone(zone))
        return "null" if value is None else spelled(value)

    texts = [", ".join(map(cell, row)) for row in rows]
    if len(texts) < 2:
        return texts[0] if texts else "no rows"
    return some_of([f"[{text}]" for text in texts], _ROWS_SHOWN)
