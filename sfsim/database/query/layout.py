"""What DuckDB's copy of a table must hold to answer one query for one user, and what makes that stale.

A plain copy holds the rows' own fields, and all queries share it. A computed copy also holds what only Python
can work out: formulas, parents' fields as the user sees them, the answers to tests on NOW() formulas, and the
user's access to each row.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from sfsim.database.query.changes import Changes
from sfsim.database.query.expiry import Expiry
from sfsim.database.query.fast_path import Parameters
from sfsim.database.query.prepared import Prepared
from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.sharing_inputs import SharingInputs
from sfsim.schema.fields import FieldType
from sfsim.soql.sql import UNSHARED, Tables, answer_column
from sfsim.store.copy import Column
from sfsim.store.table import Row


class Layout:
    def __init__(
        self, query: Prepared, visible: VisibleRows, parameters: Parameters, *, is_sieve: bool = False
    ) -> None:
        """With `is_sieve`, the copy only rules rows out, and Python does the rest, including sharing."""
        self.query = query
        self.visible = visible
        self.sobject = query.plan.sobject
        self._parameters = parameters
        self._sharing_test = None if is_sieve else visible.sharing_test(self.sobject)
        parents = [visible.store.schema[name] for name in sorted({n for _, n in query.dependencies.parents})]
        self._hidden_parents = list(filter(visible.sharing_test, parents))
        self.has_hidden_parents = bool(self._hidden_parents)
        self.has_access = bool(self._sharing_test or (self._hidden_parents and not is_sieve))
        self.is_plain = query.reads_own_rows_only and not self.has_access
        # The semi-joins whose values are not known yet become sub-selects.
        self.inner = {
            name: Layout(inner, visible, parameters)
            for name, _, inner in query.semi_joins
            if parameters[name] is None
        }

    def with_inner(self) -> list["Layout"]:
        return [self, *self.inner.values()]

    @property
    def size(self) -> int:
        return sum(map(len, self.visible.tables(self.sobject)))

    @cached_property
    def _sharing(self) -> dict[str, SharingInputs]:
        objects = [*self._hidden_parents, *([self.sobject] if self._sharing_test else [])]
        return {each.name: SharingInputs(self.visible, each) for each in objects}

    @cached_property
    def can_be_copied(self) -> bool:
        """Whether every change that affects its columns can be tracked."""
        visible = self.visible
        is_followed = self.is_plain or (
            self.query.can_be_copied
            and not visible.views
            and visible.restrictions.keys().isdisjoint(self._sharing)
            and all(each.are_known for each in self._sharing.values())
        )
        return is_followed and all(each.can_be_copied for each in self.inner.values())

    @cached_property
    def key(self) -> object:
        """The key under which queries share a computed copy."""
        query, visible = self.query, self.visible
        computed = sorted(name for name, (path, _) in query.copied_columns.items() if not path.is_in_row)
        tests = [(at, test.text, test.values(self._parameters)) for at, test in query.time_tests.items()]
        sharing = self.has_access, bool(self._sharing_test), self.has_hidden_parents
        return self.sobject.name, visible.user.id, visible.all_rows, sharing, *computed, *tests

    @cached_property
    def definition(self) -> object:
        """A value whose change invalidates the whole copy."""
        sharing = {name: each.definition() for name, each in self._sharing.items()}
        return self.query.dependencies.definition(self.visible), sharing

    def stale(self, changes: Changes) -> set[str]:
        """The Ids of the rows whose computed columns may have changed, though their own fields have not."""
        ids = self.query.dependencies.stale(changes, self._sharing)
        return ids | self._sharing[self.sobject.name].stale(changes) if self._sharing_test else ids

    def source(self, tables: Sequence[str], inner: Sequence[Tables] = ()) -> Tables:
        sub_selects = tuple(zip(self.inner, inner, strict=True))
        answered = tuple(self.query.time_tests)
        return Tables(tuple(tables), answered, self.has_access, self.has_hidden_parents, sub_selects)

    def columns(self, expiry: Expiry) -> dict[str, Column]:
        """Return all the copy's columns except that of the user's access."""
        columns = self.query.columns(self.visible, self.query.copied_columns)
        for suffix, visible in self._views():
            if suffix:
                of_parents = {
                    name: each for name, each in self.query.copied_columns.items() if each[0].lookups
                }
                twins = self.query.columns(visible, of_parents)
                columns |= {name + suffix: column for name, column in twins.items()}
            for at, test in self.query.time_tests.items():
                answers = partial(self._answers, test, visible, expiry)
                columns[answer_column(at) + suffix] = Column(FieldType.CHECKBOX, answers)
        return columns

    def add_expiries(self, rows: Sequence[Row], expiry: Expiry) -> None:
        for test in self.query.time_tests.values():
            for _, visible in self._views():
                expiry.add(test, rows, visible, self._parameters)

    def sees(self, row: Row) -> bool:
        """Whether the user sees the row. It also checks the parents that the query reads, to report them."""
        for lookups in self.query.lookups if self._hidden_parents else ():
            parents = [row]
            for lookup in lookups:
                parents = self.visible.parents(lookup, parents)
        return self._sharing_test is None or self._sharing_test(row)

    def _views(self) -> Iterator[tuple[str, VisibleRows]]:
        """Yield the views to copy parents' fields in. One ignores sharing, to show what sharing hid."""
        yield "", self.visible
        if self._hidden_parents:
            yield UNSHARED, self.visible.unshared(self.visible.all_rows)

    def _answers(
        self, test: Prepared, visible: VisibleRows, expiry: Expiry, rows: Sequence[Row]
    ) -> list[Any]:
        assert test.fast_path
        expiry.add(test, rows, visible, self._parameters)
        passed = {row["Id"] for row in test.fast_path.filter(list(rows), visible, self._parameters)}
        return [row["Id"] in passed for row in rows]
