"""One table of immutable rows, with indexes that are built when first asked for.

A small table is a dict. One that comes from the org file is read when it is first used. A large table is
an `Overlay`: its rows stay in DuckDB, and memory holds only what has changed. Callers see no difference.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, KeysView, Mapping, MutableMapping
from typing import Any, Generic, overload

from typing_extensions import TypeVar  # Python's own takes a default only from 3.13 on

from sfsim.store.base import Base
from sfsim.store.index import Index
from sfsim.store.overlay import Overlay, OverlayIndex
from sfsim.store.row import Row

__all__ = ["Index", "Row", "RowT", "Table", "UndoLog"]

RowT = TypeVar("RowT", bound=Mapping[str, Any], default=Row)
# A table, a key, and the row that was there. After a write in bulk: the table, "", and a fork of it.
UndoLog = list[tuple["Table[Any]", str, Any]]

FOLLOWED_MAX = 200_000  # the most changes that are kept for a follower that does not collect them
_Default = TypeVar("_Default")


class Table(Generic[RowT]):
    """Rows by key. Their order means nothing: sort by key wherever order shows.

    This is all that other layers know of how rows are kept. They get one row (`get`, `[]`, `in`), get many
    (`get_many`), find by a field (`where`, `finder`, `index`), scan (`scan`, `items`, `keys`)
    and write (`put`, `change`, `remove`). A row never changes once it is stored.

    A plain `Table` holds records. A table of state names the type of its rows, as in `Table[Lock]`.
    """

    def __init__(self, undo_log: UndoLog) -> None:
        self._rows: MutableMapping[Any, Any] = {}
        self._undo_log = undo_log
        self._indexes: dict[tuple[str, bool], Index] = {}
        self.version = 0  # goes up with every change, for caches
        self.caches: list[dict[Any, Any]] = []  # emptied by every change
        self._changes: dict[tuple[str, str | None], dict[str, RowT | None]] = {}
        self.unsaved: dict[str, None] | None = None  # the journal puts a dict here, to get the changed keys
        # A base that held exactly these rows, and the version at which it did.
        self._equal_base: tuple[Base, int] | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __getitem__(self, key: str | None) -> RowT:
        row: RowT = self._rows[key]
        return row

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    @overload
    def get(self, key: str | None) -> RowT | None: ...
    @overload
    def get(self, key: str | None, default: _Default) -> RowT | _Default: ...
    def get(self, key: str | None, default: object = None) -> object:
        return self._rows.get(key, default)

    def get_many(self, keys: Iterable[Any]) -> list[RowT]:
        """The rows of those keys that have one, in the same order."""
        return [row for row in map(self._rows.get, keys) if row is not None]

    def keys(self) -> KeysView[str]:
        return self._rows.keys()

    def scan(self) -> Collection[RowT]:
        """Return all rows. A large table makes them one at a time, so do not put them all in a list."""
        return self._rows.values()

    def items(self) -> Collection[tuple[str, RowT]]:
        return self._rows.items()

    def index(self, field: str, *, folded: bool = False) -> Index:
        """Keys by the field's value. Nulls are left out. With `folded`, text matches in any letter case.

        Ask for it again after a commit, which may have replaced it.
        """
        index = self._indexes.get((field, folded))
        if index is None:
            rows = self._rows
            index = (
                OverlayIndex(field, folded, rows) if isinstance(rows, Overlay) else Index(field, folded, rows)
            )
            self._indexes[field, folded] = index
        return index

    def finder(self, field: str, *, folded: bool = False) -> Callable[[Any], Collection[str]]:
        """Return a function that finds the keys for a value."""
        return self.index(field, folded=folded).find

    def where(self, field: str, value: object, *, folded: bool = False) -> list[RowT]:
        keys = self.index(field, folded=folded).find(value)
        return list(map(self._rows.__getitem__, sorted(keys)))

    def changes(self, follower: str, field: str | None = None) -> Mapping[str, RowT | None] | None:
        """What has changed since this follower last asked: each key, with its row as it was then.

        With a field, only the rows in which that field has changed. None means that any row may have: the
        follower asks for the first time, has not asked for very long, or rows were written in bulk.
        """
        changed = self._changes.get((follower, field))
        self._changes[follower, field] = {}
        return changed

    def unfollow(self, follower: str) -> None:
        self._changes.pop((follower, None), None)

    def fill(self, rows: Iterable[tuple[str, RowT]]) -> None:
        """Give a new table its first rows, bypassing the undo log."""
        assert not (self._rows or self._indexes)
        self._rows = dict(rows)

    def remove(self, key: str) -> None:
        if key in self._rows:
            self.put(key, None)

    def change(self, key: str, **values: object) -> RowT:
        """Store a copy of the row with these values. None removes a key. mypy does not check the names."""
        row = self._rows[key] | values
        for name, value in values.items():
            if value is None:
                del row[name]
        self.put(key, row)
        return row  # type: ignore[no-any-return]

    def write(self, key: str, row: RowT | None) -> RowT | None:
        """Like `put`, but no rollback undoes it. Return the row that was there."""
        self.put(key, row)
        old: RowT | None = self._undo_log.pop()[2]
        return old

    def put(self, key: str, row: RowT | None) -> None:
        """Set a row or, with None, remove it."""
        old: RowT | None = self._rows.get(key)
        self._undo_log.append((self, key, old))
        if row is not None:
            self._rows[key] = row
        elif old is not None:
            del self._rows[key]
        if self._indexes:
            for index in self._indexes.values():
                before = None if old is None else old.get(index.field)
                after = None if row is None else row.get(index.field)
                if type(index) is OverlayIndex:
                    index.note(key, before, after)
                elif before != after:
                    if before is not None:
                        index.discard(before, key)
                    if after is not None:
                        index.add(after, key)
        self.version += 1
        if self.caches:  # Most tables have none of these, and a test is quicker than an empty loop.
            for cache in self.caches:
                cache.clear()
        if self._changes:
            self._tell_followers(key, old, row)
        if self.unsaved is not None:
            self.unsaved[key] = None

    def _tell_followers(self, key: str, old: RowT | None, row: RowT | None) -> None:
        overfull = None
        for follower, changed in self._changes.items():
            field = follower[1]
            if field is None or (old and old.get(field)) != (row and row.get(field)):
                changed.setdefault(key, old)
                if len(changed) > FOLLOWED_MAX:
                    overfull = follower
        if overfull:
            del self._changes[overfull]

    # The rest is for the store itself.

    def fork(self, undo_log: UndoLog) -> "Table[RowT]":
        copy: Table[RowT] = Table(undo_log)
        copy.become(self)
        return copy

    def become(self, other: "Table[RowT]") -> None:
        """Replace these rows with a copy of the other table's, bypassing the undo log."""
        rows = other._rows
        self._rows = _Unread(self, rows.base) if isinstance(rows, _Unread) else rows.copy()  # type: ignore[attr-defined]
        self._note_bulk_change()
        base = other.unchanged_base
        self._equal_base = (base, self.version) if base else None

    def _note_bulk_change(self) -> None:
        self._indexes.clear()
        self._changes.clear()
        self.version += 1
        self.unsaved = None
        for cache in self.caches:
            cache.clear()

    def rest_on(self, base: Base, *, is_changed: bool = False) -> None:
        """Make this base hold the table's rows from now on, and free those in memory."""
        if is_changed:
            self._note_bulk_change()
        self._rows = _Unread(self, base) if base.is_small else Overlay(base)
        self._indexes.clear()
        self._equal_base = base, self.version

    @property
    def unchanged_base(self) -> Base | None:
        """A base that holds just this table's rows, if there is one."""
        return self._equal_base[0] if self._equal_base and self._equal_base[1] == self.version else None

    @property
    def overlay(self) -> Overlay | None:
        """The overlay of a large table, or None for a small one."""
        return self._rows if isinstance(self._rows, Overlay) else None

    @property
    def in_memory(self) -> Mapping[str, Row]:
        rows = self._rows
        return rows.rows if isinstance(rows, Overlay) else {} if isinstance(rows, _Unread) else rows


class _Unread(MutableMapping[Any, Row]):
    """Stands in for a small table's dict until a row is needed, so that unused tables cost nothing."""

    def __init__(self, table: Table[Any], base: Base) -> None:
        self._table = table
        self.base = base

    def _read(self) -> MutableMapping[Any, Row]:
        if self._table._rows is self:
            self._table._rows = self.base.all_rows.copy()
        return self._table._rows

    def __len__(self) -> int:
        return self.base.size if self._table._rows is self else len(self._table._rows)

    def __getitem__(self, key: Any) -> Row:
        return self._read()[key]

    def __setitem__(self, key: Any, row: Row) -> None:
        self._read()[key] = row

    def __delitem__(self, key: Any) -> None:
        del self._read()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read())

    def keys(self) -> Any:
        return self._read().keys()

    def values(self) -> Any:
        return self._read().values()

    def items(self) -> Any:
        return self._read().items()
