"""Storage that depends on what rows hold: files, and the text of emails."""

from collections.abc import Callable
from functools import partial

from sfsim.database.row_behaviour import row_behaviour_of
from sfsim.store.store import Store
from sfsim.store.table import Row, Table


class RowSizes:
    """Adds up the sizes of one table's rows. After the first time, it reads only those that changed."""

    def __init__(self, table: Table, size_of: Callable[[Row], int]) -> None:
        self._table = table
        self._size_of = size_of
        self._total: int | None = None

    @property
    def total(self) -> int:
        changes = self._table.changes("storage")
        if changes is None or self._total is None:
            self._total = sum(map(self._size_of, self._table.scan()))
        else:
            for key, old in changes.items():
                self._total += self._size_of(self._table.get(key, {})) - self._size_of(old or {})
        return self._total


class FileStorage:
    """Adds up the sizes of the live rows of every object whose behaviour names a `file_size_field`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sizes: dict[str, RowSizes] = {}  # by object name

    @property
    def used_bytes(self) -> int:
        for sobject, table in self._store.objects_with_rows():
            if sobject.name not in self._sizes and (field := row_behaviour_of(sobject).file_size_field):
                self._sizes[sobject.name] = RowSizes(table, partial(_value_of, field))
        return sum(each.total for each in self._sizes.values())


def _value_of(field: str, row: Row) -> int:
    return int(row.get(field, 0))
