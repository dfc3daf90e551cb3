"""One run of a checked query: it picks a path for each SELECT, and joins their results."""

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from itertools import compress
from typing import Any

from sfsim.database.currencies import Currencies
from sfsim.database.query.demand import filters_of
from sfsim.database.query.fast_path import conjuncts
from sfsim.database.query.indexes import Key, candidates
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.projection import aggregate_records, fill
from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.scanning import Scanner
from sfsim.database.query.selectivity import Optimizer, is_large, non_selective
from sfsim.database.query.sieves import own_tests, sieve_tests
from sfsim.database.record import Record
from sfsim.schema.fields import FieldType
from sfsim.schema.unknowns import assumed
from sfsim.soql.dates import Calendar
from sfsim.soql.plan import Plan, Statement
from sfsim.store.copy import Copy
from sfsim.store.table import Row

FEW_ROWS = 1_000  # Python filters about this many in the time of one call to DuckDB
_ROWS_SCANNED_PER_ROW_READ = 20  # by DuckDB, while Python reads one
_MANY_ROWS = 4 * FEW_ROWS  # worth several calls, and a copy with computed columns


class Inputs:
    """What a statement's parameters are made from."""

    def __init__(self, binds: Mapping[str, object], visible: VisibleRows, in_apex: bool) -> None:
        self._binds = binds
        self._visible = visible
        self.in_apex = in_apex
        self.user_id = visible.user.id

    def bind(self, name: str) -> object:
        if name in self._binds:
            return self._binds[name]
        return {key.lower(): value for key, value in self._binds.items()}[name.lower()]

    def in_corporate_currency(self, amount: Decimal, code: str) -> Decimal | None:
        currencies = Currencies(self._visible.store)
        return currencies.converted(amount, code, currencies.corporate) if currencies.admits(code) else None

    def calendar(self) -> Calendar:
        user = self._visible.user
        org = self._visible.store.organization
        fiscal_year = org.get("FiscalYearStartMonth", 1), org.get("UsesStartDateAsFiscalYearName", False)
        return Calendar(self._visible.clock.now, user.zone, user.locale, *fiscal_year)


class Execution:
    def __init__(
        self,
        statement: Statement,
        inputs: Inputs,
        visible: VisibleRows,
        copy: Copy,
        fast_path: bool,
        in_trigger: bool,
    ) -> None:
        self._visible = visible
        self._fast_path = fast_path
        self._in_trigger = in_trigger
        self._parameters = {name: value(inputs) for name, value in statement.parameters.items()}
        self._scanner = Scanner(copy, self._parameters, inputs.calendar)
        self.rows_used = 0

    def check_selective(self, query: Prepared, link: Key | None = None) -> None:
        if not self._in_trigger:
            return
        for _, _, inner in query.semi_joins:
            self._note_unless_selective(inner)
        if not is_large(self._visible.store, query.plan.sobject):
            return
        optimizer = Optimizer(query, self._visible, self._scanner, self._parameters)
        if optimizer.is_selective(link):
            return
        self._join(query, None)  # only now, as the inner queries may be long
        if not (query.semi_joins and optimizer.is_selective(link)):
            raise non_selective(query.plan.sobject)

    def _note_unless_selective(self, inner: Prepared) -> None:
        """Salesforce may serve a semi-join's inner query from the outer rows, or it may refuse it."""
        store, sobject = self._visible.store, inner.plan.sobject
        optimizer = is_large(store, sobject) and Optimizer(
            inner, self._visible, self._scanner, self._parameters
        )
        if optimizer and not optimizer.is_selective(None):
            fix = "check the query's plan in the real org, or give its inner query an indexed filter"
            store.reached.add(assumed("selectivity", f"of a semi-join on {sobject.name}", fix=fix))

    def records(self, query: Prepared, rows: Sequence[Row]) -> list[Record]:
        if not rows and not query.children:
            return []
        records = query.project(rows, self._visible)
        self.rows_used += len(records)
        for key, child in query.children.items():
            assert child.link
            parent_key = "DurableId" if child.link.field.type is FieldType.TEXT else "Id"
            fill(records, key, self._children(child, [row[parent_key] for row in rows]))
        return records

    def rows(self, query: Prepared, link: Key | None = None) -> list[Row]:
        """The matching rows, in order. With a link, the rows that it does not lead to may be left out."""
        source = self._source(query, link)
        if isinstance(source, str):
            return self._visible.rows(query.plan.sobject, self._scanner.ids(query, source))
        return self._arranged(query, source)

    def ids(self, query: Prepared) -> list[str]:
        source = self._source(query)
        if isinstance(source, str):
            return self._scanner.ids(query, source)
        return [row["Id"] for row in self._arranged(query, source)]

    def count(self, query: Prepared) -> int:
        source = self._source(query)
        count = self._scanner.count(query, source) if isinstance(source, str) else len(source)
        self.rows_used += 1
        return len(range(count)[self._window(query.plan)])

    def aggregates(self, query: Prepared) -> list[Record]:
        plan, table = query.plan, self._source(query)
        assert isinstance(table, str)
        records = aggregate_records(plan, self._scanner.select(plan, table), self._visible)
        rows_read = self._scanner.count(query, table) if query.pays_per_row else 0
        self.rows_used += max(len(records), rows_read)
        return records

    def _arranged(self, query: Prepared, rows: list[Row]) -> list[Row]:
        assert query.fast_path
        plan, rows = query.plan, query.fast_path.sort(rows, self._visible)
        return rows[self._window(plan)] if (plan.limit or plan.offset) and not plan.link else rows

    def _window(self, plan: Plan) -> slice:
        start = self._parameters[plan.offset] if plan.offset else 0
        return slice(start, start + self._parameters[plan.limit] if plan.limit else None)

    def _children(self, child: Prepared, parent_ids: list[str]) -> list[list[Record]]:
        assert child.link
        families: dict[object, list[Row]] = {key: [] for key in parent_ids}
        self.check_selective(child, (child.link, families))
        for row in self.rows(child, (child.link, families)) if families else ():
            if (key := row.get(child.link.field.name)) in families:
                families[key].append(row)
        window = self._window(child.plan)
        kept = [families[key][window] for key in parent_ids]
        records = iter(self.records(child, [row for family in kept for row in family]))
        return [[next(records) for _ in family] for family in kept]

    def _source(self, query: Prepared, link: Key | None = None) -> list[Row] | str:
        """The matching rows if the fast path finds them, or else the DuckDB table in which to look."""
        visible = self._visible
        if query.is_on_demand:
            self._demand(query, link)
        shared = visible.sharing_test(query.plan.sobject)
        fast_path = query.fast_path if self._fast_path else None
        if fast_path and not (query.semi_joins or any(visible.tables(query.plan.sobject))):
            return []  # A job that polls for work mostly asks an empty table.
        rows = self._rows_to_test(query, link, sees_as_copied=shared is None and not visible.all_rows)
        if rows is None:
            return self._scanner.follow(query, visible)[0]
        if fast_path:
            rows = fast_path.filter(rows, visible, self._parameters)
        if shared:
            seen = list(map(shared, rows))
            self._note_hidden(query, [row for row, sees in zip(rows, seen, strict=True) if not sees], link)
            rows = list(compress(rows, seen))
        return rows if fast_path else self._scanner.stage(query, rows, visible)

    def _demand(self, query: Prepared, link: Key | None) -> None:
        self._join(query, None)
        filters: dict[str, Collection[Any]] = {**filters_of(query.plan.where, self._parameters)}
        if link and link[1] is not None:
            filters[link[0].name] = link[1]
        self._visible.demand(query.plan.sobject, filters)

    def _rows_to_test(self, query: Prepared, link: Key | None, sees_as_copied: bool) -> list[Row] | None:
        """Rows among which are all that match. None if DuckDB's copy had better answer the whole query."""
        visible, scanner = self._visible, self._scanner
        tables = visible.tables(query.plan.sobject)
        size = sum(map(len, tables))
        has_many = self._fast_path and size > _MANY_ROWS
        can_follow = sees_as_copied and (
            query.reads_own_rows_only or (has_many and query.dependencies.can_be_copied(visible))
        )
        can_scan = can_follow or (has_many and not link)
        most = max(FEW_ROWS, size // _ROWS_SCANNED_PER_ROW_READ) if can_scan else size
        if (rows := self._narrowed(query, link, size, most)) is not None:
            return rows
        tests = own_tests(query) if has_many and not query.reads_own_rows_only else []
        if tests and scanner.matches(query, tests, visible) <= most:  # which spares the computed columns
            return scanner.sieve(query, tests, visible)
        if can_follow and not (self._fast_path and query.fast_path and size <= FEW_ROWS):
            return None
        if has_many and (tests := sieve_tests(query, visible, self._parameters)):
            return scanner.sieve(query, tests, visible)
        return [row for table in tables for row in table.scan()]

    def _note_hidden(self, query: Prepared, rows: list[Row], link: Key | None) -> None:
        """Of rows that the user cannot see, note those that match. The fast path has filtered its own."""
        if link and link[1] is not None:
            rows = [row for row in rows if row.get(link[0].field.name) in link[1]]
        if rows and not (self._fast_path and query.fast_path):
            matching = query.part(conjuncts(query.plan.where))
            ids = self._scanner.ids(matching, self._scanner.stage(matching, rows, self._visible))
        else:
            ids = [row["Id"] for row in rows]
        self._visible.note_hidden(query.plan.sobject, ids)

    def _narrowed(self, query: Prepared, link: Key | None, size: int, most: int) -> list[Row] | None:
        """The rows that an index leaves, unless they are more than `most`. Semi-joins run here, as keys."""
        uses_indexes = self._fast_path or size > FEW_ROWS
        rows = self._candidates(query, link, most) if uses_indexes else None
        if query.semi_joins:
            self._join(query, rows)
            if rows is None and uses_indexes:
                rows = self._candidates(query, link, most)
        for search in query.searches if self._fast_path else ():
            if rows is None:
                rows = search(self._visible, self._parameters, most)
        return rows

    def _candidates(self, query: Prepared, link: Key | None, most: int) -> list[Row] | None:
        keys = [(path, self._parameters[name]) for path, name in query.keys]
        return candidates(self._visible, [link, *keys] if link else keys, most)

    def _join(self, query: Prepared, outer_rows: list[Row] | None) -> None:
        """Run the semi-joins, only for the outer rows where those are known."""
        for name, field, inner in query.semi_joins:
            assert inner.link
            wanted = None if outer_rows is None else {row.get(field.name) for row in outer_rows} - {None}
            rows = self.rows(inner, (inner.link, wanted))
            self._parameters[name] = {row.get(inner.link.field.name) for row in rows} - {None}
