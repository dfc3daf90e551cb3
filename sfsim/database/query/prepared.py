"""What can be worked out from a plan once, for all its runs in all forks."""

from collections.abc import Sequence
from functools import cached_property

from sqlglot import exp

from sfsim.database.behaviour import behaviour_of
from sfsim.database.query.dependencies import Dependencies
from sfsim.database.query.fast_path import FastPath
from sfsim.database.query.indexes import keys_of, searches_of
from sfsim.database.query.projection import projection
from sfsim.database.query.reading import Reader, path_reader
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.soql.keys import key_function
from sfsim.soql.parser import joined
from sfsim.soql.plan import Path, Plan, ResultKind, Shape
from sfsim.soql.sql import columns_of
from sfsim.store.base import KeyFunction

_FREE_AGGREGATES = ("COUNT", "GROUPING")  # cost a query row for each group, not for each row read


class Prepared:
    def __init__(self, plan: Plan, schema: Schema) -> None:
        self.plan = plan
        self._schema = schema
        self._parts: dict[tuple[exp.Expr, ...], Prepared] = {}
        self.is_on_demand = behaviour_of(plan.sobject).rows_on_demand is not None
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

    def part(self, tests: Sequence[exp.Expr]) -> "Prepared":
        """The query for the Ids of all the rows that pass these parts of the filter."""
        if (key := tuple(tests)) not in self._parts:
            sobject = self.plan.sobject
            names = [column.name for test in tests for column in test.find_all(exp.Column)]
            terms = {name: self.plan.terms[name] for name in names}
            where = joined(exp.And, [test.copy() for test in tests]) if tests else None
            self._parts[key] = Prepared(Plan(sobject, Shape(sobject), terms=terms, where=where), self._schema)
        return self._parts[key]

    @cached_property
    def columns(self) -> dict[str, tuple[FieldType, Reader, tuple[Field, KeyFunction | None] | None]]:
        columns = columns_of(self.plan).items()
        return {
            name: (
                path.field.type,
                path_reader(path, form),
                (path.field, key_function(path.field, form)) if path.is_in_row else None,
            )
            for name, (path, form) in columns
        }

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies({name: path for name, (path, _) in columns_of(self.plan).items()}, self._schema)
