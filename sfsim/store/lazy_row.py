"""A row of a large table, which fetches a field only when it is read."""

from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, MutableMapping, ValuesView
from typing import Any, cast

from sfsim.store.base import Base
from sfsim.store.row import Row

_NO_CHANGES: Row = {}


class LazyRow(MutableMapping[str, Any]):
    """A row of a base, plus the fields that have changed since, in which None stands for null.

    It is deliberately not a dict: C code that reads a dict directly would silently miss the unread fields.
    """

    __slots__ = ("base", "changes", "key", "position")

    def __init__(self, base: Base, position: int, key: str, changes: Row = _NO_CHANGES) -> None:
        self.base = base
        self.position = position
        self.key = key
        self.changes = changes

    def get(self, name: str, default: Any = None) -> Any:
        if name in self.changes:
            value = self.changes[name]
        elif name == "Id":
            return self.key
        else:
            column = self.base.columns.get(name) or self.base.column(name)
            value = column and column.at(self.position)
        return default if value is None else value

    def __getitem__(self, name: str) -> Any:
        if (value := self.get(name)) is None:
            raise KeyError(name)
        return value

    def __contains__(self, name: Any) -> bool:
        return self.get(name) is not None

    def __bool__(self) -> bool:
        return True

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> None:
        self[name] = None

    def update(self, values: Any = (), /, **more: Any) -> None:
        if self.changes is _NO_CHANGES:
            self.changes = {}
        self.changes.update(values, **more)

    def copy(self) -> "LazyRow":
        return LazyRow(self.base, self.position, self.key, self.changes.copy())

    def __or__(self, values: Mapping[str, Any]) -> "LazyRow":
        return LazyRow(self.base, self.position, self.key, {**self.changes, **values})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return not differing_fields(cast(Row, self), cast(Row, other))

    def keys(self) -> KeysView[str]:
        return _Keys(self)

    def footprint(self) -> tuple[int, int, int]:
        """How many fields have a value, how many of those are not text, and the length of all its text."""
        values, scalars, characters = map(int, self.base.footprints.at(self.position).split())
        if not self.changes:
            return values, scalars, characters
        old = footprint_of(map(LazyRow(self.base, self.position, self.key).get, self.changes))
        new = footprint_of(self.changes.values())
        return values + new[0] - old[0], scalars + new[1] - old[1], characters + new[2] - old[2]

    # Everything below reads every column.

    def _whole(self) -> Row:
        names = dict.fromkeys([*self.base.fields, *self.changes])
        return {name: value for name in names if (value := self.get(name)) is not None}

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())

    def values(self) -> ValuesView[Any]:
        return self._whole().values()

    def items(self) -> ItemsView[str, Any]:
        return self._whole().items()

    def __ror__(self, values: Mapping[str, Any]) -> Row:
        return {**values, **self._whole()}

    def __repr__(self) -> str:
        return repr(self._whole())

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._whole(),)


class _Keys(KeysView[str]):
    """A view of the keys in which testing for a few names reads only those columns."""

    def __and__(self, names: Iterable[Any]) -> set[str]:
        return {name for name in names if name in self}


def lazy(row: object) -> LazyRow | None:
    """Return the row if it is a LazyRow, and else None. To a type checker, a `Row` is always a dict."""
    return row if type(row) is LazyRow else None


def footprint_of(values: Iterable[Any]) -> tuple[int, int, int]:
    present = [value for value in values if value is not None]
    texts = [value for value in present if isinstance(value, str | bytes)]
    return len(present), len(present) - len(texts), sum(map(len, texts))


def differing_fields(old: Row, new: Row) -> list[str]:
    """The names whose values differ. Two versions of one lazy row are compared without reading the rest."""
    one, other = lazy(old), lazy(new)
    if one and other and (one.base, one.position) == (other.base, other.position):
        names = one.changes | other.changes
    else:
        names = dict.fromkeys([*old, *new])
    return [name for name in names if old.get(name) != new.get(name)]
