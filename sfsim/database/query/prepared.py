"""What can be worked out from a plan once, for all its runs in all forks."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from sqlglot import exp

from sfsim.database.query.dependencies import Dependencies
from sfsim.database.query.fast_path import FastPath, Parameters
from sfsim.database.query.indexes import keys_of, searches_of
from sfsim.database.query.projection import projection
from sfsim.database.query.reading import Reader, VisibleRows, path_reader
from sfsim.database.row_behaviour import row_behaviour_of
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field
from sfsim.soql.keys import key_function
from sfsim.soql.parser import joined
from sfsim.soql.plan import Path, Plan, ResultKind, Shape, conjuncts
from sfsim.soql.sql import Columns, columns_of
from sfsim.store.copy import Column
from sfsim.store.table import Row

SKIP, TAKE = "rows_to_skip", "rows_to_take"  # the parameters of a part's OFFSET and LIMIT
_FREE_AGGREGATES = ("COUNT", "GROUPING")  # these cost a query row for each group, not for each row read


class Prepared:
    def __init__(self, plan: Plan, schema: Schema) -> None:
        self.plan = plan
        self._schema = schema
        self._parts: dict[tuple[int, ...], Prepared] = {}
        self._readers: dict[str, Reader] = {}
        self.tests = conjuncts(plan.where)
        self.is_on_demand = row_behaviour_of(plan.sobject).rows_on_demand is not None
        self.keys = keys_of(plan)
        self.searches = searches_of(plan)
        self.project = projection(plan.shape)
        self.children = {
            key: Prepared(item, schema) for key, item in plan.shape.items.items() if isinstance(item, Plan)
        }
        self.semi_joins = [
            (name, field, Prepared(inner, schema)) for name, (field, inner) in plan.semi_joins.items()
        ]
        self.link = plan.link and Path.own(plan.sobject, plan.link)
        terms = [*plan.terms.values(), *plan.outputs.values(), *plan.group_by]
        terms += [order.term for order in plan.order_by]
        is_plain = plan.kind is not ResultKind.AGGREGATE and not any(term.function for term in terms)
        is_collated = any(order.is_collated for order in plan.order_by)
        self.fast_path = FastPath(plan) if is_plain and not is_collated else None
        self.pays_per_row = any(term.is_aggregate and term.function not in _FREE_AGGREGATES for term in terms)
        self.reads_own_rows_only = all(term.path.is_in_row for term in terms)

    def part(self, tests: Sequence[exp.Expr], is_ordered: bool = False) -> "Prepared":
        """Return a query for the Ids of the rows that pass these tests, optionally in this query's order."""
        if (key := (is_ordered, *map(id, tests))) not in self._parts:
            whole = self.plan
            plan = Plan(whole.sobject, Shape(whole.sobject), limit=TAKE, offset=SKIP)
            plan.where = joined(exp.And, [test.copy() for test in tests]) if tests else None
            plan.order_by = whole.order_by if is_ordered else []
            for column in (column for test in tests for column in test.find_all(exp.Column)):
                plan.terms[column.name] = whole.terms[column.name]
            names = {each.name for test in tests for each in test.find_all(exp.Placeholder)}
            plan.semi_joins = {name: join for name, join in whole.semi_joins.items() if name in names}
            self._parts[key] = Prepared(plan, self._schema)
        return self._parts[key]

    @cached_property
    def text(self) -> str:
        """The filter as text, without its values."""
        return self.plan.where.sql() if self.plan.where else ""

    def values(self, parameters: Parameters) -> tuple[object, ...]:
        """The filter's values, in a form that can be a key."""
        found = [parameters[each.name] for test in self.tests for each in test.find_all(exp.Placeholder)]
        return tuple(frozenset(each) if isinstance(each, set | list) else each for each in found)

    @cached_property
    def all_columns(self) -> Columns:
        return columns_of(self.plan)

    @cached_property
    def time_tests(self) -> dict[int, "Prepared"]:
        """The tests on NOW() formulas, by position. A copy holds their answers, which seldom change."""
        if not self.dependencies.reads_time:
            return {}
        parts = enumerate(self.part([test]) for test in self.tests)
        return {at: part for at, part in parts if part.dependencies.reads_time and part.fast_path}

    @cached_property
    def copied_columns(self) -> Columns:
        return columns_of(self.plan, tuple(self.time_tests))

    @cached_property
    def can_be_copied(self) -> bool:
        copied = Dependencies((path for path, _ in self.copied_columns.values()), self._schema)
        return self.dependencies.are_known and not copied.reads_time

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies((path for path, _ in self.all_columns.values()), self._schema)

    @cached_property
    def lookups(self) -> list[tuple[Field, ...]]:
        """The chains of lookups to the parents that the filter, the order or the aggregates read."""
        paths = [path for path, _ in self.all_columns.values() if path.lookups]
        return list({tuple(each.name for each in path.lookups): path.lookups for path in paths}.values())

    def columns(self, visible: VisibleRows, wanted: Columns) -> dict[str, Column]:
        """Return how to fill these of the query's columns in a DuckDB table."""
        columns = {}
        for name, (path, form) in wanted.items():
            if name not in self._readers:
                self._readers[name] = path_reader(path, form)
            stored = (path.field, key_function(path.field, form)) if path.is_in_row else None
            columns[name] = Column(path.field.type, partial(_read, self._readers[name], visible), stored)
        return columns


def _read(read: Reader, visible: VisibleRows, rows: Sequence[Row]) -> list[Any]:
    return read(rows, visible)
