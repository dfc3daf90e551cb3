"""Rows of a large sheet for derivations to work on. Only the columns that they read leave DuckDB."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from sfsim.data.load.staged import Staged
from sfsim.store.table import Row


class Block(dict[str, list[Any]]):
    """By field, the values of some rows. A column is fetched when it is first read."""

    def __init__(self, given: Mapping[str, Staged], fallbacks: Mapping[str, Staged], rows: range) -> None:
        self.names = list(dict.fromkeys([*given, *fallbacks]))
        self.rows = rows
        self._columns = given
        self._fallbacks = fallbacks
        self._given: dict[str, list[Any]] = {}

    def given(self, name: str) -> list[Any]:
        if name not in self._given:
            column, rows = self._columns.get(name), self.rows
            self._given[name] = column.read(rows.start, rows.stop) if column else [None] * len(rows)
        return self._given[name]

    def __missing__(self, name: str) -> list[Any]:
        values = self.given(name)
        if (fallback := self._fallbacks.get(name)) and None in values:
            others = fallback.read(self.rows.start, self.rows.stop)
            values = [other if value is None else value for value, other in zip(values, others, strict=True)]
        self[name] = values
        return values


class BlockRow(MutableMapping[str, Any]):
    __slots__ = ("_at", "_block", "changes")

    def __init__(self, block: Block, at: int) -> None:
        self._block = block
        self._at = at
        self.changes: Row = {}

    def get(self, name: str, default: Any = None) -> Any:
        value = self.changes[name] if name in self.changes else self._block[name][self._at]
        return default if value is None else value

    def __contains__(self, name: Any) -> bool:
        return (self.changes[name] if name in self.changes else self._block[name][self._at]) is not None

    def __getitem__(self, name: str) -> Any:
        if (value := self.get(name)) is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        self.changes[name] = value

    def __delitem__(self, name: str) -> None:
        self.changes[name] = None

    def __bool__(self) -> bool:
        return True

    # These read every column.

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, dict.fromkeys([*self._block.names, *self.changes]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __or__(self, values: Row) -> Row:
        return {**self, **values}

    def __ror__(self, values: Row) -> Row:
        return {**values, **self}
