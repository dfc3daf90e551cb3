"""The rows of a large table: a base, and in memory only those that have changed since."""

from collections.abc import Collection, ItemsView, Iterator, MutableMapping, ValuesView
from typing import Any, cast

from sfsim.schema.values import fold
from sfsim.store.base import Base
from sfsim.store.index import Index
from sfsim.store.lazy_row import LazyRow, lazy
from sfsim.store.row import Row


class Overlay(MutableMapping[Any, Row]):
    """Takes the place of the dict that a small table has."""

    def __init__(self, base: Base) -> None:
        self.base = base
        self.rows: dict[str, Row] = {}  # added or changed
        self.replaced: set[str] = set()  # the base's rows that are changed or removed

    def copy(self) -> "Overlay":
        copy = Overlay(self.base)
        copy.rows, copy.replaced = self.rows.copy(), self.replaced.copy()
        return copy

    def get(self, key: Any, default: Any = None) -> Any:
        if (row := self.rows.get(key)) is not None:
            return row
        position = None if key in self.replaced else self.base.position(key)
        return default if position is None else LazyRow(self.base, position, key)

    def __getitem__(self, key: Any) -> Row:
        row: Row | None = self.get(key)
        if row is None:
            raise KeyError(key)
        return row

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: str, row: Row) -> None:
        if (own := lazy(row)) and own.base is self.base and own.key == key and not own.changes:
            self.rows.pop(key, None)  # A rollback has put the base's row back.
            self.replaced.discard(key)
            return
        if key not in self.rows and self.base.position(key) is not None:
            self.replaced.add(key)
        self.rows[key] = row

    def __delitem__(self, key: str) -> None:
        if self.rows.pop(key, None) is None:
            self.replaced.add(key)

    def __len__(self) -> int:
        return self.base.size - len(self.replaced) + len(self.rows)

    def __iter__(self) -> Iterator[str]:
        return (key for key, _ in self.stream())

    def stream(self) -> Iterator[tuple[str, Row]]:
        """Yield each row once, even if the caller changes rows meanwhile, as a dict allows."""
        base, in_memory = self.base, self.rows.copy()
        for position, key in enumerate(base.column("Id") or ()):
            if key not in self.replaced and key not in in_memory:
                yield key, cast(Row, LazyRow(base, position, key))
            elif key not in in_memory and key in self.rows:
                yield key, self.rows[key]
        for key in in_memory:
            if (row := self.get(key)) is not None:
                yield key, row

    def items(self) -> ItemsView[str, Row]:
        return _Items(self)

    def values(self) -> ValuesView[Row]:
        return _Values(self)


class _Items(ItemsView[str, Row]):
    _mapping: Overlay

    def __iter__(self) -> Iterator[tuple[str, Row]]:
        return self._mapping.stream()


class _Values(ValuesView[Row]):
    _mapping: Overlay

    def __iter__(self) -> Iterator[Row]:
        return (row for _, row in self._mapping.stream())


class OverlayIndex(Index):
    """The base's own index, corrected by an index of the rows that are in memory."""

    def __init__(self, field: str, folded: bool, overlay: Overlay) -> None:
        super().__init__(field, folded, overlay.rows)
        self._overlay = overlay
        base = overlay.base
        self._sorted = base.sorted(base.fields[field], folded) if field in base.fields else None

    @property
    def values(self) -> Collection[Any]:
        """This walks the base's index, so it is slow for a field with many values."""
        values, place = set(super().values), 0
        while self._sorted and place < self._sorted.size:
            value = self._sorted.values.at(place)
            places = range(place, self._sorted.end_of(value))
            if any(self._base_keys(places)):
                values.add(value)
            place = places.stop
        return values

    def values_from(self, lowest: Any, most: float) -> set[Any] | None:
        values = super().values_from(lowest, most)
        if values is None or self._sorted is None:
            return values
        places = range(self._sorted.start_of(lowest), self._sorted.size)
        return (
            values.union(map(self._sorted.values.at, places)) if len(values) + len(places) <= most else None
        )

    def find(self, value: Any) -> Collection[str]:
        return {*self._base_keys(self._places(value)), *super().find(value)}

    def count(self, value: Any) -> int:
        return len(self._places(value)) + super().count(value)

    def note(self, key: str, old: Any, new: Any) -> None:
        """Record a write.

        A row that was only in the base enters this index, even if its value is the same.
        """
        if old is not None and key in Index.find(self, old):
            self.discard(old, key)
        if key in self._overlay.rows:
            self.add(new, key)

    def _places(self, value: Any) -> range:
        if value is None or self._sorted is None:
            return range(0)
        value = fold(value) if self._folded else value
        try:
            return range(self._sorted.start_of(value), self._sorted.end_of(value))
        except TypeError:  # A value of another type equals none of these, but cannot be compared with them.
            return range(0)

    def _base_keys(self, places: range) -> Iterator[str]:
        for place in places:
            assert self._sorted
            if (key := self._sorted.ids.at(place)) not in self._overlay.replaced:
                self._overlay.base.remember(key, self._sorted.positions.at(place))  # The row is read next.
                yield key
