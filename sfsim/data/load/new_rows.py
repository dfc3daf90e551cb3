"""Writing the new rows of a large sheet inside DuckDB. `BatchWriter` does the same for one row at a time."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, cast

from sfsim.data.load import staged
from sfsim.data.load.staged import Staged, StagedWriter, as_text, literal, rows_where, side_by_side
from sfsim.database.behaviour import behaviour_of
from sfsim.database.rows import RowWriter
from sfsim.schema.objects import IS_DELETED, SObjectType
from sfsim.store.columns import quoted
from sfsim.store.store import Area, Store
from sfsim.store.table import Row

Columns = Mapping[str, Staged]  # by field
_AREAS = (Area.LIVE, Area.RECYCLE_BIN)


def depends_on_earlier_rows(sobject: SObjectType, columns: Columns) -> bool:
    """As an asset's level does on its parent's. Such rows have to be written one by one."""
    inputs = {name for names, _ in behaviour_of(sobject).derivations for name in names}
    return any(
        sobject.name in lookup.reference_to and columns[lookup.name].count(None) < len(columns["Id"])
        for lookup in sobject.lookups
        if lookup.name in inputs and lookup.name in columns
    )


def new_and_known(
    store: Store, sobject: SObjectType, columns: Columns, *, has_repeats: bool
) -> tuple[Columns, Columns]:
    """The rows that are new, and those whose Id the org or an earlier row has. Either may have no columns."""
    ids = columns["Id"]
    bases = [store.as_base(sobject, [], area) for area in _AREAS if store.find_table(area, sobject.name)]
    tests = [f"id IN (SELECT Id FROM {base.table})" for base in bases]
    if has_repeats:
        tests.append("place > min(place) OVER (PARTITION BY id)")
    if not tests:
        return columns, {}
    rows = f"SELECT {ids.sql} AS id, rowid AS place FROM {ids.table.name}"
    flags = ids.table.another(f"SELECT {' OR '.join(tests)} AS known FROM ({rows}) ORDER BY place")
    is_known = flags.column("known", IS_DELETED)
    if (known := is_known.count(True)) in (0, len(ids)):
        return ({}, columns) if known else (columns, {})
    new, old = (
        dict(zip(columns, rows_where(list(columns.values()), wanted), strict=True))
        for wanted in (is_known.with_sql(f"NOT {is_known.sql}"), is_known)
    )
    return new, old


class NewRows:
    def __init__(
        self, store: Store, sobject: SObjectType, writer: RowWriter, given: Columns, fallbacks: Row
    ) -> None:
        """`fallbacks` are for the fields in which a row has no value."""
        self._store = store
        self._sobject = sobject
        self._writer = writer
        self._given = given
        self._fallbacks = fallbacks
        self._ids = given["Id"]

    def write(self, advance: Callable[[int], None]) -> None:
        sobject, worked_out = self._sobject, self._worked_out(advance)
        values = {name: column.sql for name, column in self._given.items()}
        for name, value in self._fallbacks.items():
            values[name] = f"coalesce({values.get(name, 'NULL')}, {literal(value, sobject.by_name[name])})"
        if sobject.custom and "Name" in sobject.by_name and not sobject.by_name["Name"].auto_number:
            values["Name"] = f"coalesce({values.get('Name', 'NULL')}, left({self._ids.sql}, 15))"
        for name, texts in worked_out.items():
            value = staged.cast(f"nullif({texts.sql}, '')", sobject.by_name[name])
            values[name] = f"CASE WHEN {texts.sql} IS NULL THEN {values.get(name, 'NULL')} ELSE {value} END"
        stored = [field for field in sobject.stored_fields if field.name in values]
        outputs = ", ".join(f"{values[field.name]} AS {quoted(field.name)}" for field in stored)
        select = f"SELECT {outputs} FROM {side_by_side([*self._given.values(), *worked_out.values()])}"
        deleted = self._given.get("IsDeleted")
        if deleted and True in deleted:
            self._store.write_selected(sobject, f"{select} WHERE {deleted.sql}", Area.RECYCLE_BIN)
            select += f" WHERE NOT {deleted.sql}"
        self._store.write_selected(sobject, select)

    def _needs_python(self) -> bool:
        given, sobject = self._given, self._sobject
        inputs = {name for names, _ in behaviour_of(sobject).derivations for name in names}
        return not inputs.isdisjoint([*given, *self._fallbacks]) or any(
            field.name not in given or None in given[field.name] for field in sobject.auto_numbered_fields
        )

    def _worked_out(self, advance: Callable[[int], None]) -> dict[str, Staged]:
        """Auto-numbers and derived fields, as text. A null changes nothing, and "" empties the field."""
        if not self._needs_python():
            advance(len(self._ids))
            return {}
        table, writers = self._ids.table, dict[str, StagedWriter]()
        for start in range(0, table.size, table.rows_at_once):
            block = _Block(
                self._given, self._fallbacks, range(table.size)[start : start + table.rows_at_once]
            )
            texts = self._completed(block)
            for name in texts.keys() - writers.keys():
                writers[name] = StagedWriter(table, self._sobject.by_name[name])
                for _ in range(0, start, table.rows_at_once):
                    writers[name].add([None] * table.rows_at_once)
            for name, writer in writers.items():
                writer.add(texts.get(name) or [None] * len(block.rows))
            advance(len(block.rows))
        return {name: writer.texts for name, writer in writers.items()}

    def _completed(self, block: "_Block") -> dict[str, list[str | None]]:
        texts: dict[str, list[str | None]] = {}
        for at in range(len(block.rows)):
            self._writer.complete_new(cast(Row, row := _BlockRow(block, at)))
            for name, value in row.changes.items():
                if name not in self._given or block.given(name)[at] is None:  # The file's own value stands.
                    if name not in texts:
                        texts[name] = [None] * len(block.rows)
                    texts[name][at] = as_text(value) or ""
        return texts


class _Block(dict[str, list[Any]]):
    """By field, the values of some rows. A column is fetched when it is first read."""

    def __init__(self, given: Columns, fallbacks: Row, rows: range) -> None:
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
        if (fallback := self._fallbacks.get(name)) is not None:
            values = [fallback if value is None else value for value in values]
        self[name] = values
        return values


class _BlockRow(MutableMapping[str, Any]):
    __slots__ = ("_at", "_block", "changes")

    def __init__(self, block: _Block, at: int) -> None:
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
