"""Writing the rows of a large sheet inside DuckDB. `BatchWriter` does the same for one row at a time."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import cast

from sfsim.data.load import staged
from sfsim.data.load.block_rows import Block, BlockRow
from sfsim.data.load.staged import Staged, StagedWriter, as_text, literal, rows_where, side_by_side
from sfsim.database.behaviour import behaviour_of
from sfsim.database.rows import RowWriter
from sfsim.schema.fields import Field
from sfsim.schema.objects import ID, IS_DELETED, SObjectType
from sfsim.store.columns import quoted
from sfsim.store.store import Area, Store
from sfsim.store.table import Row

Columns = Mapping[str, Staged]  # by field
_Completer = Callable[[range], Iterator[tuple[Block, BlockRow]]]  # gives those rows, with their changes
_AREAS = (Area.LIVE, Area.RECYCLE_BIN)


def depends_on_earlier_rows(sobject: SObjectType, columns: Columns) -> bool:
    """As an asset's level does on its parent's. Such rows have to be written one by one."""
    inputs = {name for names, _ in behaviour_of(sobject).derivations for name in names}
    return any(
        sobject.name in lookup.reference_to and columns[lookup.name].count(None) < len(columns["Id"])
        for lookup in sobject.lookups
        if lookup.name in inputs and lookup.name in columns
    )


def has_deleted(columns: Columns) -> bool:
    return "IsDeleted" in columns and True in columns["IsDeleted"]


def is_any_in_bin(store: Store, sobject: SObjectType, columns: Columns) -> bool:
    if not store.bin(sobject.name):
        return False
    base, ids = store.as_base(sobject, [], Area.RECYCLE_BIN), columns["Id"]
    sql = f"SELECT 1 FROM {ids.table.name} WHERE ({ids.sql}) IN (SELECT Id FROM {base.table}) LIMIT 1"
    return bool(ids.table.fetch(sql))


def new_and_known(
    store: Store, sobject: SObjectType, columns: Columns, *, has_repeats: bool
) -> tuple[Columns, Columns]:
    """The rows that are new, and those whose Id the org or an earlier row has. Either may have no columns."""
    ids = columns["Id"]
    bases = [store.as_base(sobject, [], area) for area in _AREAS if store.tables_of(area).get(sobject.name)]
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


class BulkWriter:
    """Writes rows that are all new or, with `update`, all live. No two have the same Id."""

    def __init__(
        self,
        store: Store,
        sobject: SObjectType,
        writer: RowWriter,
        given: Columns,
        advance: Callable[[int], None],
    ) -> None:
        self._store = store
        self._sobject = sobject
        self._writer = writer
        self._given = given
        self._advance = advance
        self._ids = given["Id"]
        self._inputs = {name for names, _ in behaviour_of(sobject).derivations for name in names}

    def add(self, defaults: Row) -> None:
        """`defaults` are for the fields in which a row has no value, and include the audit fields."""
        sobject, given = self._sobject, self._given
        fallbacks = self._constants(defaults)
        lacks_numbers = any(
            f.name not in given or None in given[f.name] for f in sobject.auto_numbered_fields
        )
        needs_python = lacks_numbers or not self._inputs.isdisjoint([*given, *defaults])
        if sobject.custom and "Name" in sobject.by_name and not needs_python:
            fallbacks["Name"] = self._ids.with_sql(f"left({self._ids.sql}, 15)")

        def complete(rows: range) -> Iterator[tuple[Block, BlockRow]]:
            block = Block(given, fallbacks, rows)
            for at in range(len(rows)):
                self._writer.work_out_new(cast(Row, row := BlockRow(block, at)))
                yield block, row

        self._write(fallbacks, complete if needs_python else None)

    def update(self, emptied: Collection[str]) -> None:
        """An empty cell empties the fields in `emptied`, and leaves the others as they are."""
        given, modified = self._given, self._writer.modified
        needs_python = not self._inputs.isdisjoint([*given, *modified])
        old = self._old_values(
            [f for f in self._sobject.stored_fields if needs_python or f.name not in emptied]
        )
        fallbacks = {name: old[name] for name in old if name not in emptied} | self._constants(modified)

        def complete(rows: range) -> Iterator[tuple[Block, BlockRow]]:
            block, before = Block(given, fallbacks, rows), Block(old, {}, rows)
            for at in range(len(rows)):
                row = BlockRow(block, at)
                self._writer.complete_changed(cast(Row, row), cast(Row, BlockRow(before, at)))
                yield block, row

        self._write(fallbacks, complete if needs_python else None)

    def _constants(self, row: Row) -> dict[str, Staged]:
        fields = self._sobject.by_name
        return {name: self._ids.with_sql(literal(row[name], fields[name]), fields[name]) for name in row}

    def _old_values(self, fields: list[Field]) -> dict[str, Staged]:
        """What the org holds, in the order of the sheet's rows."""
        base, ids = self._store.as_base(self._sobject, fields), self._ids
        stored = base.select({field.name: (field, None) for field in [ID, *fields]})
        rows = f"SELECT {ids.sql} AS id, rowid AS place FROM {ids.table.name}"
        table = ids.table.another(
            f"SELECT o.* FROM ({rows}) r JOIN ({stored}) o ON o.Id = r.id ORDER BY r.place"
        )
        return {field.name: table.column(quoted(field.name), field) for field in fields}

    def _write(self, fallbacks: Columns, complete: _Completer | None) -> None:
        sobject, given = self._sobject, self._given
        worked_out = self._worked_out(complete) if complete else {}
        values = {name: column.sql for name, column in given.items()}
        for name, column in fallbacks.items():
            values[name] = f"coalesce({values[name]}, {column.sql})" if name in given else column.sql
        for name, texts in worked_out.items():
            value = staged.cast(f"nullif({texts.sql}, '')", sobject.by_name[name])
            values[name] = f"CASE WHEN {texts.sql} IS NULL THEN {values.get(name, 'NULL')} ELSE {value} END"
        stored = [field for field in sobject.stored_fields if field.name in values]
        outputs = ", ".join(f"{values[field.name]} AS {quoted(field.name)}" for field in stored)
        tables = side_by_side([*given.values(), *fallbacks.values(), *worked_out.values()])
        select = f"SELECT {outputs} FROM {tables}"
        if has_deleted(given):
            self._store.write_selected(sobject, f"{select} WHERE {values['IsDeleted']}", Area.RECYCLE_BIN)
            select += f" WHERE NOT {values['IsDeleted']}"
        self._store.write_selected(sobject, select)
        if not complete:
            self._advance(len(self._ids))

    def _worked_out(self, complete: _Completer) -> dict[str, Staged]:
        """Auto-numbers and derived fields, as text. A null changes nothing, and "" empties the field."""
        table, writers = self._ids.table, dict[str, StagedWriter]()
        for start in range(0, table.size, table.rows_at_once):
            rows = range(table.size)[start : start + table.rows_at_once]
            texts = self._changes(complete, rows)
            for name in texts.keys() - writers.keys():
                writers[name] = StagedWriter(table, self._sobject.by_name[name])
                for _ in range(0, start, table.rows_at_once):
                    writers[name].add([None] * table.rows_at_once)
            for name, writer in writers.items():
                writer.add(texts.get(name) or [None] * len(rows))
            self._advance(len(rows))
        return {name: writer.texts for name, writer in writers.items()}

    def _changes(self, complete: _Completer, rows: range) -> dict[str, list[str | None]]:
        texts: dict[str, list[str | None]] = {}
        for at, (block, row) in enumerate(complete(rows)):
            for name, value in row.changes.items():
                if name not in self._given or block.given(name)[at] is None:  # The file's own value stands.
                    if name not in texts:
                        texts[name] = [None] * len(rows)
                    texts[name][at] = as_text(value) or ""
        return texts
