"""One run's calls to DuckDB."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlglot import exp

from sfsim.database.query.fast_path import Parameters
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.reading import Reader, VisibleRows
from sfsim.soql.dates import Calendar
from sfsim.soql.plan import Plan
from sfsim.soql.sql import to_sql
from sfsim.store.copy import Column, Copy
from sfsim.store.table import Row


class Scanner:
    def __init__(self, copy: Copy, parameters: Parameters, calendar: Callable[[], Calendar]) -> None:
        self._copy = copy
        self._parameters = parameters
        self._calendar = calendar

    def stage(self, query: Prepared, rows: Sequence[Row], visible: VisibleRows) -> str:
        return self._copy.stage(rows, _columns(query, visible))

    def follow(self, query: Prepared, visible: VisibleRows) -> list[str]:
        """The names of the copies of the tables, brought up to date. They know no sharing."""
        sobject, dependencies = query.plan.sobject, query.dependencies
        title, columns = sobject.name, _columns(query, visible.unshared(visible.all_rows))
        definition: object = sobject
        if dependencies.computed:  # a copy of their own, so that other queries need not keep them fresh
            names = ", ".join(dependencies.computed).replace(".", "/")  # a dot would name a schema
            title += f" with {names}{' from all rows' * visible.all_rows}"
            definition = dependencies.definition(visible)
        return [
            self._copy.follow(
                name, table, definition, columns, partial(dependencies.stale, visible.store, name)
            )
            for name, table in zip((title, f"deleted {title}"), visible.tables(sobject), strict=False)
        ]

    def sieve(self, query: Prepared, tests: Sequence[exp.Expr], visible: VisibleRows) -> list[Row]:
        """The rows that pass these parts of the filter, whatever the sharing."""
        part = query.part(tests)
        copies = zip(visible.tables(query.plan.sobject), self.follow(part, visible), strict=True)
        return [table[key] for table, copy in copies for key in self.ids(part, copy)]

    def matches(self, query: Prepared, tests: Sequence[exp.Expr], visible: VisibleRows) -> int:
        """How many rows pass these parts of the filter, whatever the sharing."""
        part = query.part(tests)
        return sum(self.count(part, copy) for copy in self.follow(part, visible))

    def ids(self, query: Prepared, table: str) -> list[str]:
        return [key for (key,) in self.select(query.plan, table)]

    def count(self, query: Prepared, table: str) -> int:
        return int(self.select(query.plan, table, count=True)[0][0])

    def select(self, plan: Plan, table: str, count: bool = False) -> list[tuple[Any, ...]]:
        parameters = self._parameters
        singles = frozenset(
            name for name, value in parameters.items() if isinstance(value, set) and len(value) == 1
        )
        sql = to_sql(plan, table, singles, count)
        return self._copy.select(sql.text, sql.bind(parameters, self._calendar))


def _columns(query: Prepared, visible: VisibleRows) -> dict[str, Column]:
    return {
        name: Column(kind, partial(_read, read, visible), stored)
        for name, (kind, read, stored) in query.columns.items()
    }


def _read(read: Reader, visible: VisibleRows, rows: Sequence[Row]) -> list[Any]:
    return read(rows, visible)
