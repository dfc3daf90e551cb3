"""One run's calls to DuckDB."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlglot import exp

from sfsim.database.query.copies import Copies
from sfsim.database.query.fast_path import Parameters
from sfsim.database.query.layout import Layout
from sfsim.database.query.prepared import SKIP, TAKE, Prepared
from sfsim.database.query.reading import VisibleRows
from sfsim.soql.dates import Calendar
from sfsim.soql.plan import Plan
from sfsim.soql.sql import OUTCOME, Output, Tables, to_sql
from sfsim.store.table import Row

_PAGE_GROWTH = 8
_PAGE_MAX = 50_000


class Example(NamedTuple):
    """A matching row that sharing hides, or whose access involves an assumption or a hidden parent."""

    join: str  # the parameter of the semi-join in which it was found, if it was
    id: str
    hidden: int  # how many rows of its object were hidden in all; 0 if it is not one of them


class Scanner:
    def __init__(self, copies: Copies, parameters: Parameters, calendar: Callable[[], Calendar]) -> None:
        self.copies = copies
        self._parameters = parameters
        self._calendar = calendar

    def stage(self, query: Prepared, rows: Iterable[Row], visible: VisibleRows) -> Tables:
        """Put just these rows in a table, which lasts until the next call."""
        return Tables((self.copies.duckdb.stage(rows, query.columns(visible, query.all_columns)),))

    def matches(self, query: Prepared, tests: Sequence[exp.Expr], visible: VisibleRows) -> int:
        """How many rows pass these parts of the filter."""
        part = query.part(tests)
        return self.count(part, self.copies.follow(Layout(part, visible, self._parameters)))

    def ids(self, query: Prepared, source: Tables, **values: object) -> Sequence[str]:
        """Return the matching Ids. `values` override the parameters of the same names."""
        return self.copies.duckdb.select_ids(*self._bound(query.plan, source, Output.RESULT, values))

    def pages(self, part: Prepared, source: Tables, wanted: int | None) -> Iterator[Sequence[str]]:
        """The Ids of a part's rows, in order. DuckDB finds the first few much faster than it sorts all."""
        skip, take = 0, wanted and wanted * _PAGE_GROWTH
        while take and take <= _PAGE_MAX:
            yield (page := self.ids(part, source, **{SKIP: skip, TAKE: take}))
            if len(page) < take:
                return
            skip, take = skip + take, take * _PAGE_GROWTH
        yield self.ids(part, source, **{SKIP: skip, TAKE: None})

    def count(self, query: Prepared, source: Tables) -> int:
        return int(self.select(query.plan, source, Output.COUNT)[0][0])

    def examples(self, layout: Layout, source: Tables, join: str = "") -> list[Example]:
        """Find one example for each way in which sharing affects the query or its sub-selects."""
        plan = layout.query.plan
        found = [
            each for name, inner in source.inner for each in self.examples(layout.inner[name], inner, name)
        ]
        counts = dict(sorted(self.select(plan, source, Output.OUTCOMES))) if source.has_access else {}
        hidden = sum(count for outcome, count in counts.items() if outcome < 0)
        for outcome in counts:
            # A job works from the first row on, so the last of those that it sees stays unchanged longest.
            output = Output.FIRST_OF_OUTCOME if outcome < 0 else Output.LAST_OF_OUTCOME
            [(key,)] = self.select(plan, source, output, **{OUTCOME: outcome})
            found.append(Example(join, key, hidden if outcome < 0 else 0))
        return found

    def select(
        self, plan: Plan, source: Tables, output: Output = Output.RESULT, /, **values: object
    ) -> list[tuple[Any, ...]]:
        return self.copies.duckdb.select(*self._bound(plan, source, output, values))

    def _bound(
        self, plan: Plan, source: Tables, output: Output, values: Parameters
    ) -> tuple[str, dict[str, object]]:
        parameters = self._parameters | values
        singles = frozenset(
            name for name, value in parameters.items() if isinstance(value, set) and len(value) == 1
        )
        sql = to_sql(plan, source, singles, output)
        return sql.text, sql.bind(parameters, self._calendar)


def report(layout: Layout, examples: Iterable[Example]) -> None:
    """Recheck sharing for each example, so that the run reports the hidden rows and the assumptions."""
    for example in examples:
        owner = layout.inner[example.join] if example.join else layout
        [row] = layout.visible.unshared(layout.visible.all_rows).rows(owner.sobject, [example.id])
        if not owner.sees(row):
            layout.visible.note_hidden(owner.sobject, [example.id], example.hidden)
