"""An org's copies in DuckDB: which exist, which are worth making, and bringing them up to date."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count

from sfsim.database.query.changes import Changes
from sfsim.database.query.expiry import Expiry
from sfsim.database.query.layout import Layout
from sfsim.schema.fields import FieldType
from sfsim.soql.sql import ACCESS, PLAINLY_SEEN, Tables
from sfsim.store.copy import Column, Copy
from sfsim.store.store import Store
from sfsim.store.table import Row

_PATIENCE_GROWTH = 8
_COMPUTED_MAX = 32  # copies. Each takes memory, and a little time at every save


class _Computed:
    def __init__(self, store: Store, name: str, definition: object, patience: int) -> None:
        self.names = name, f"deleted of {name}"
        self.definition = definition
        self.changes = Changes(store, f"inputs of {name}")
        self.expiry = Expiry()
        self.rows_tested = 0  # how many rows Python has tested because this copy did not exist
        self.patience = patience  # the copy is made once Python has tested this many times the table's size
        self.is_made = False
        self.rows_expired = 0
        self._outcomes: dict[frozenset[object], int] = {frozenset(): PLAINLY_SEEN}

    def access(
        self, layout: Layout, take_notes: Callable[[], frozenset[object]], rows: Iterable[Row]
    ) -> list[int]:
        """Return a number for each row, which is negative if the row is hidden.

        Rows have the same number if checking them reaches the same assumptions and finds the same objects'
        parents hidden. A query then rechecks one row for each number, and so reports what they all would.
        """
        take_notes()
        outcomes, numbers = self._outcomes, []
        for row in rows:
            sign = 1 if layout.sees(row) else -1
            numbers.append(sign * outcomes.setdefault(take_notes(), len(outcomes) + 1))
        return numbers


class Copies:
    def __init__(self, store: Store) -> None:
        self.duckdb = Copy(store.scratch)
        self._store = store
        self._computed: dict[object, _Computed] = {}  # least recently used first
        self._numbers = count()

    def is_ready(self, layout: Layout) -> bool:
        """Whether to use the copy.

        Making one costs as much as testing every row, so Python does that much first.
        """
        if not layout.can_be_copied:
            return False
        copies = [
            (self._of(each, may_give_up=True), each.size) for each in layout.with_inner() if not each.is_plain
        ]
        return all(each.is_made or each.rows_tested >= each.patience * size for each, size in copies)

    def count_tested(self, layout: Layout, rows: int) -> None:
        for each in layout.with_inner():
            if not each.is_plain and each.can_be_copied:
                self._of(each).rows_tested += rows

    def expiry(self, layout: Layout) -> Expiry:
        return Expiry() if layout.is_plain else self._of(layout).expiry

    def follow(self, layout: Layout) -> Tables:
        """Bring the layout's copies up to date."""
        inner = [self.follow(each) for each in layout.inner.values()]
        if not layout.is_plain:
            return layout.source(self._follow_computed(layout), inner)
        sobject, columns = layout.sobject, layout.columns(Expiry())
        tables = zip((sobject.name, f"deleted {sobject.name}"), layout.visible.tables(sobject), strict=False)
        return layout.source(
            [self.duckdb.follow(name, table, sobject, columns) for name, table in tables], inner
        )

    def _follow_computed(self, layout: Layout) -> Sequence[str]:
        computed, visible = self._of(layout), layout.visible
        try:
            computed.changes.look_again()
            changed, expired = (
                layout.stale(computed.changes),
                computed.expiry.take_expired(visible.clock.stamp),
            )
            computed.rows_expired += len(expired or ())
            stale = changed | expired if computed.changes.are_complete and expired is not None else None
            with visible.recording() as take_notes:  # This query must not report rows that it does not match.
                columns = layout.columns(computed.expiry)
                if layout.has_access:
                    columns[ACCESS] = Column(FieldType.INTEGER, partial(computed.access, layout, take_notes))
                tables = zip(computed.names, visible.tables(layout.sobject), strict=False)
                names = [self.duckdb.follow(name, table, None, columns, stale) for name, table in tables]
        except BaseException:
            self._drop(layout.key)
            raise
        computed.is_made = True
        return names

    def _of(self, layout: Layout, may_give_up: bool = False) -> _Computed:
        key, patience = layout.key, 1
        if (known := self._computed.get(key)) and known.definition != layout.definition:
            self._drop(key)
        elif known and known.rows_expired > layout.size and may_give_up:
            # Its NOW() formula changes so often that keeping the answers costs more than it saves.
            patience = known.patience * _PATIENCE_GROWTH
            self._drop(key)
        computed = self._computed.pop(key, None)
        if computed is None:
            computed = _Computed(self._store, f"computed {next(self._numbers)}", layout.definition, patience)
        self._computed[key] = computed
        if len(self._computed) > _COMPUTED_MAX:
            # Queries whose values differ each time make entries that never become copies. Those go first.
            oldest = list(self._computed.items())[: _COMPUTED_MAX // 2]
            self._drop(min(oldest, key=lambda item: item[1].is_made)[0])
        return computed

    def _drop(self, key: object) -> None:
        computed = self._computed.pop(key)
        computed.changes.close()
        for name in computed.names:
            self.duckdb.drop(name)
