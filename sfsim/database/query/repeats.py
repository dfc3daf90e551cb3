"""What is remembered of a query on a large table, because a job will ask it again in its next chunk.

Any call to DuckDB takes time in step with the table, so one in every chunk makes a job quadratic. For a query
with a LIMIT, DuckDB is therefore asked for many more rows than that. Later runs take their rows from those,
and Python tests only the rows that a change has reached since. A COUNT() is kept up in the same way, for as
long as the changes fall among its first rows.
"""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from sfsim.database.query.changes import Changes
from sfsim.database.query.expiry import Expiry
from sfsim.database.query.fast_path import Parameters
from sfsim.database.query.layout import Layout
from sfsim.database.query.prepared import SKIP, TAKE, Prepared
from sfsim.database.query.scanning import Example, Scanner, report
from sfsim.soql.sql import Tables
from sfsim.store.store import Store
from sfsim.store.table import Row

ROWS_MAX = 50_000  # the most rows that are cached for one query
_QUERIES_MAX = 32
_GROWTH = 4
_FEW_ROWS = 100
_CHANGED_SHARE = 20  # If more than one row in this many has changed, DuckDB is quicker than Python.


class Run(NamedTuple):
    """What one run of the query provides."""

    layout: Layout
    scanner: Scanner
    matching: Callable[[list[Row]], list[Row]]  # filters rows in Python
    follow: Callable[[], Tables | None]  # brings the copy up to date, if it can be made


class Repeats:
    """An org's caches, for the queries that ran most recently."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_query: dict[Prepared, Repeat] = {}
        self._numbers = count()

    def get(self, query: Prepared) -> "Repeat | None":
        return self._by_query.get(query)

    def of(self, query: Prepared) -> "Repeat":
        repeat = self._by_query.pop(query, None) or Repeat(
            Changes(self._store, f"query {next(self._numbers)}")
        )
        self._by_query[query] = repeat
        if len(self._by_query) > _QUERIES_MAX:
            self._by_query.pop(next(iter(self._by_query))).forget_rows()
        return repeat


class Repeat:
    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._keys: list[object] = []
        self._rows_indexed = 0
        self._setting: object = None
        self._first: _FirstRows | None = None

    def rows_indexed(self, keys: list[object]) -> int:
        """Return how many rows an index has given for these same values, over consecutive runs."""
        return self._rows_indexed if keys == self._keys else 0

    def count_indexed(self, keys: list[object], rows: int) -> None:
        self._keys, self._rows_indexed = keys, self.rows_indexed(keys) + rows

    def is_same_again(self, layout: Layout, parameters: Parameters) -> bool:
        """Whether the last run had these values too, for this user."""
        copies = [
            (each.key, each.definition, each.visible.tables(each.sobject)) for each in layout.with_inner()
        ]
        last, self._setting = self._setting, (dict(parameters), copies)
        if last != self._setting:
            self.forget_rows()
        return last == self._setting

    def forget_rows(self) -> None:
        self._first = None
        self._changes.close()

    def first_rows(self, run: Run, wanted: int) -> list[Row] | None:
        """Return matching rows that include the first `wanted`, or None if there is no copy."""
        first, is_current = self._caught_up(run)
        rows = first.rows(run.layout, wanted) if first and is_current else None
        if not first or rows is None:
            first = _fetch(run, max(wanted, 1) * (first.runs if first else 1), with_count=False)
            rows = first.rows(run.layout, wanted) if first else None
        self._keep(run, first)
        return rows

    def count(self, run: Run) -> int | None:
        """Return the number of matching rows, or None if there is no copy."""
        first, is_current = self._caught_up(run)
        if not (first and is_current and first.count is not None):
            first = _fetch(run, max(first.rows_changed if first else 0, _FEW_ROWS), with_count=True)
        self._keep(run, first)
        return first.count if first else None

    def _caught_up(self, run: Run) -> tuple["_FirstRows | None", bool]:
        first, self._first = self._first, None  # cleared first, in case this run is interrupted
        self._changes.look_again()
        stale, inner_stale = _stale(run.layout, self._changes)
        return first, bool(first and self._changes.are_complete and first.catch_up(run, stale, inner_stale))

    def _keep(self, run: Run, first: "_FirstRows | None") -> None:
        report(run.layout, first.examples if first else ())
        self._first = first


def _fetch(run: Run, rows_used: int, with_count: bool) -> "_FirstRows | None":
    """Ask DuckDB for several times as many rows as were used the last time."""
    if (source := run.follow()) is None:
        return None
    layout, scanner, size = run.layout, run.scanner, min(rows_used * _GROWTH, ROWS_MAX)
    ids = scanner.ids(layout.query.part(layout.query.tests, True), source, **{TAKE: size, SKIP: 0})
    first = _FirstRows(ids, len(ids) < size, scanner.examples(layout, source), scanner.copies.expiry(layout))
    if with_count and not first.is_whole:
        first.count_behind = scanner.count(layout.query, source) - len(ids)
    return first


class _FirstRows:
    """The first rows of a result, as DuckDB gave them, and the changes since."""

    def __init__(self, ids: Sequence[str], is_whole: bool, examples: list[Example], expiry: Expiry) -> None:
        self._in_order = deque(ids)
        self._unchanged = set(ids)
        self.is_whole = is_whole
        self._changed: set[str] = set()  # changed rows that match, and may now be anywhere in the order
        self._seen = set(ids)
        self._last_id = ids[-1] if ids else ""
        self._expiry = expiry.copy()
        self.examples = examples
        self.runs = 0
        self.rows_changed = 0
        self.count_behind = 0 if is_whole else None  # the matches after the last of these, if that is known

    @property
    def count(self) -> int | None:
        known = len(self._unchanged) + len(self._changed)
        return None if self.count_behind is None else known + self.count_behind

    def catch_up(self, run: Run, stale: set[str], inner_stale: set[str]) -> bool:
        """Apply the changes since the last run. Return False if DuckDB must be asked again."""
        layout, visible = run.layout, run.layout.visible
        if (expired := self._expiry.take_expired(visible.clock.stamp)) is None:
            return False
        stale |= expired
        self.rows_changed += len(stale)
        if (
            not self.is_whole and stale and max(stale) > self._last_id
        ):  # That row may have been counted, or not.
            self.count_behind = None
        if len(stale) > max(_FEW_ROWS, layout.size // _CHANGED_SHARE):
            return False
        if any(each.id in stale or each.id in inner_stale for each in self.examples):
            return False
        if not stale:
            return True
        rows = [row for table in visible.tables(layout.sobject) for row in table.get_many(stale)]
        with visible.recording() as take_notes:
            report(layout, self.examples)
            for each in layout.with_inner():
                # Called for its side effect of noting the formulas' assumptions.
                each.query.dependencies.definition(visible)
            reported = take_notes()
            matches = run.matching(rows)
            if not take_notes() <= reported:  # Later runs must report this too, so it needs an example.
                return False
            layout.add_expiries(rows, self._expiry)
        # A row that was not in the result may have been a hidden one, and the count must never be too high.
        unknown = len(stale - self._seen) + len(inner_stale)
        self.examples = [each._replace(hidden=max(each.hidden - unknown, 0)) for each in self.examples]
        self._unchanged -= stale
        self._changed -= stale
        self._changed.update(row["Id"] for row in matches)
        return len(self._changed) <= ROWS_MAX

    def rows(self, layout: Layout, wanted: int) -> list[Row] | None:
        """Return the first rows, or None if too few of DuckDB's are left to tell which come first."""
        in_order, unchanged, visible = self._in_order, self._unchanged, layout.visible
        if len(unchanged) < wanted and not self.is_whole:
            return None
        front: list[str] = []
        while in_order and len(front) < wanted:
            if (key := in_order.popleft()) in unchanged:
                front.append(key)
        in_order.extendleft(reversed(front))
        read = visible.unshared(visible.all_rows).rows
        changed = read(layout.sobject, sorted(self._changed))
        if changed and unchanged and not self.is_whole:  # Those behind DuckDB's last row are not needed.
            while in_order[-1] not in unchanged:
                in_order.pop()
            [last] = read(layout.sobject, [in_order[-1]])
            assert layout.query.fast_path
            changed = layout.query.fast_path.sort([last, *changed], visible)
            del changed[[row["Id"] for row in changed].index(last["Id"]) :]
            self._changed = {row["Id"] for row in changed}
        if len(changed) > 2 * wanted + _FEW_ROWS:
            return None
        self.runs += 1
        return read(layout.sobject, front) + changed


def _stale(layout: Layout, changes: Changes) -> tuple[set[str], set[str]]:
    """The Ids of the rows whose place in the result may have changed, and the same for its sub-selects."""
    name = layout.sobject.name
    stale, inner_stale = changes.ids(name) | layout.stale(changes), set()
    for parameter, field, query in layout.query.semi_joins:
        if inner := layout.inner.get(parameter):
            assert query.plan.link
            inner_name, link = inner.sobject.name, query.plan.link.name
            fields = query.dependencies.own_fields(inner_name)
            ids = changes.ids(inner_name, {link, *fields}) | inner.stale(changes)
            values = changes.values(inner_name, link, fields) | changes.present_values(inner_name, link, ids)
            stale |= changes.children(name, field.name, values)
            inner_stale |= ids
    return stale, inner_stale
