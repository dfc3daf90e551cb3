"""An index of rows that are in memory."""

from bisect import bisect_left, insort
from collections.abc import Collection, Mapping
from typing import Any

from sfsim.schema.values import fold

_FEW_INSERTIONS = 100  # into a sorted list; more take longer than sorting it


class Index:
    """The keys of a table's rows by one field's value."""

    def __init__(self, field: str, folded: bool, rows: Mapping[str, Mapping[str, Any]]) -> None:
        self.field = field
        self._folded = folded
        self._keys: dict[Any, str | set[str]] = {}  # most values have one row, and a set is large
        # Built on demand; may hold values that have since been removed.
        self._in_order: list[Any] | None = None
        self._newcomers: list[Any] = []
        for key, row in rows.items():
            self.add(row.get(field), key)

    @property
    def values(self) -> Collection[Any]:
        return self._keys.keys()

    def values_from(self, lowest: Any, most: float) -> set[Any] | None:
        """Return a superset of the values from `lowest` up, or None if there are more than `most`."""
        if self._in_order is None:
            self._in_order = sorted(self._keys)
        elif len(self._newcomers) > _FEW_INSERTIONS:
            self._in_order = sorted(self._in_order + self._newcomers)
        else:
            for value in self._newcomers:
                insort(self._in_order, value)
        self._newcomers = []
        first = bisect_left(self._in_order, lowest)
        return set(self._in_order[first:]) if len(self._in_order) - first <= most else None

    def find(self, value: Any) -> Collection[str]:
        found = self._keys.get(fold(value) if self._folded else value, ())
        return (found,) if isinstance(found, str) else found

    def count(self, value: Any) -> int:
        """Return an upper bound on what `find` would give, in constant time."""
        return len(Index.find(self, value))

    def add(self, value: Any, key: str) -> None:
        if value is None:
            return
        value = fold(value) if self._folded else value
        found = self._keys.setdefault(value, key)
        if isinstance(found, set):
            found.add(key)
        elif found != key:
            self._keys[value] = {found, key}
        elif self._in_order is not None:
            self._newcomers.append(value)
            # Most of them have been removed.
            if len(self._in_order) + len(self._newcomers) > 2 * len(self._keys):
                self._in_order, self._newcomers = None, []

    def discard(self, value: Any, key: str) -> None:
        value = fold(value) if self._folded else value
        found = self._keys[value]
        if isinstance(found, set) and len(found) > 1:
            found.remove(key)
        else:
            del self._keys[value]
