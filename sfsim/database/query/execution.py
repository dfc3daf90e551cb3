"""One run of a checked query, which finds each SELECT's rows and builds the result from them."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice

from sfsim.database.configuration.currencies import Currencies
from sfsim.database.query.copies import Copies
from sfsim.database.query.indexes import Key
from sfsim.database.query.matching import Matcher
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.projection import aggregate_records, fill
from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.repeats import Repeats
from sfsim.database.query.scanning import Scanner
from sfsim.database.query.selectivity import Optimizer, is_large, non_selective
from sfsim.records.record import Record
from sfsim.schema.fields import FieldType
from sfsim.schema.unknowns import assumed
from sfsim.soql.dates import Calendar
from sfsim.soql.plan import Plan, Statement
from sfsim.soql.sql import Tables
from sfsim.store.table import Row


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
        copies: Copies,
        repeats: Repeats,
        fast_path: bool,
        in_trigger: bool,
    ) -> None:
        self._visible = visible
        self._in_trigger = in_trigger
        self._parameters = {name: value(inputs) for name, value in statement.parameters.items()}
        self._scanner = Scanner(copies, self._parameters, inputs.calendar)
        self._matcher = Matcher(visible, self._parameters, self._scanner, repeats, fast_path)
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
        self._matcher.join(query)  # done last, since the inner queries may be slow
        if not (query.semi_joins and optimizer.is_selective(link)):
            raise non_selective(query.plan.sobject)

    def _note_unless_selective(self, inner: Prepared) -> None:
        """Note an assumption for a non-selective semi-join, which Salesforce may or may not refuse."""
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
        """Return the matching rows, in order. With a `link`, rows of other parents may be left out."""
        found = self._matcher.matches(query, link)
        if isinstance(found, Tables):
            unshared = self._visible.unshared(self._visible.all_rows)  # DuckDB has left out what is hidden.
            return unshared.rows(query.plan.sobject, self._scanner.ids(query, found))
        return list(self._arranged(query, found)) if found else []

    def ids(self, query: Prepared) -> Sequence[str]:
        """Return the matching Ids, in order. A long list is kept on disk."""
        found = self._matcher.matches(query)
        if isinstance(found, Tables):
            return self._scanner.ids(query, found)
        return self._visible.store.scratch.sequence(row["Id"] for row in self._arranged(query, found))

    def count(self, query: Prepared) -> int:
        self.rows_used += 1
        return len(range(self._matcher.count(query))[self._window(query.plan)])

    def aggregates(self, query: Prepared) -> list[Record]:
        plan, source = query.plan, self._matcher.matches(query)
        assert isinstance(source, Tables)
        records = aggregate_records(plan, self._scanner.select(plan, source), self._visible)
        rows_read = self._scanner.count(query, source) if query.pays_per_row else 0
        self.rows_used += max(len(records), rows_read)
        return records

    def _arranged(self, query: Prepared, rows: Iterable[Row]) -> Iterable[Row]:
        plan = query.plan
        if isinstance(rows, list):
            assert query.fast_path
            rows = query.fast_path.sort(rows, self._visible)
        if plan.link or not (plan.limit or plan.offset):
            return rows
        window = self._window(plan)
        return islice(rows, window.start, window.stop)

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
