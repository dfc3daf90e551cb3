"""All that an org holds. Whatever is kept here is rolled back, forked and saved without further code.

Records, pending events, running jobs, locks and Apex source are all rows in tables. A row never changes: a
write puts a new one in its place, and notes the old one in the undo log. A savepoint is a position in that
log, a rollback writes the old rows back, and a fork is a copy of each table that shares the rows.
DuckDB cannot do this job by itself, since it has no savepoints and an error aborts its transaction.

Memory follows the work, and not the size of the org. A large table's rows stay in DuckDB (`base.py`), in the
org file or in a scratch database, and Python fetches only the columns that are read (`lazy_row.py`). Changes
lie over them in memory (`overlay.py`). When those grow too many, a commit merges them into a new base
(`spilling.py`). A base never changes, so forks share it and a rollback can return to it.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field
from sfsim.schema.ids import Sequences
from sfsim.schema.objects import ID, SObjectType
from sfsim.schema.serialization import dump_schema, load_schema
from sfsim.store import flags, spilling
from sfsim.store.base import Base
from sfsim.store.reached import Reached
from sfsim.store.scratch import Scratch
from sfsim.store.states import StateTable
from sfsim.store.table import Row, RowT, Table, UndoLog


class Area(StrEnum):
    """The values are the schema names in the org file."""

    LIVE = "main"
    RECYCLE_BIN = "recycle_bin"
    STATE = "sfsim"


@dataclass(slots=True)
class Mark:
    position: int
    schema: Schema


class Store:
    def __init__(
        self, schema: Schema, sequences: Sequences | None = None, scratch: Scratch | None = None
    ) -> None:
        """A store that is to take rows from another should share its `scratch`."""
        self.scratch = scratch or Scratch()
        self.scratch.users.add(self)
        self.bulk_writes = 0  # how many there have been
        self._unweighed = 0  # writes since memory use was last estimated
        self.schema = schema
        self.sequences = sequences or Sequences()
        self.undo_log: UndoLog = []
        self.reached = Reached()
        self.tables: dict[Area, dict[str, Table]] = {area: {} for area in Area}
        self._live, self._bin, self._state = (self.tables[area] for area in Area)
        self._block_starts: list[Mark] = []  # of the open atomic blocks, the outermost first

    def table(self, sobject: str) -> Table:
        """An object's live rows by Id. The name is spelled as in the schema."""
        table = self._live.get(sobject)
        return self._find(self._live, sobject) if table is None else table

    def bin(self, sobject: str) -> Table:
        """An object's deleted rows by Id."""
        return self._find(self._bin, sobject)

    def state(self, table: StateTable[RowT]) -> Table[RowT]:
        """Rows that SOQL cannot see, such as pending events. They hold only what JSON can."""
        found: Table[Any] | None = self._state.get(table.name)
        return self._find(self._state, table.name) if found is None else found

    def objects_with_rows(self, area: Area = Area.LIVE) -> list[tuple[SObjectType, Table]]:
        """Use this in place of walking the schema, which would read the whole catalogue."""
        tables = sorted(self.tables[area].items())
        return [(self.schema[name], table) for name, table in tables if len(table)]

    def tables_of(self, area: Area) -> Mapping[str, Table]:
        """By name, the tables that have been asked for so far. Some may be empty."""
        return self.tables[area]

    def drop_rows(self, sobject: str) -> None:
        """Forget an object's live and deleted rows, bypassing the undo log. Use it only on a new fork."""
        self._live.pop(sobject, None)
        self._bin.pop(sobject, None)

    def find_table(self, area: Area, name: str) -> Table:
        return self._find(self.tables[area], name)

    @property
    def organization(self) -> Row:
        return next(iter(self.table("Organization").scan()))

    def find(self, record_id: str | None) -> Row:
        """The live row with this Id, or an empty one."""
        sobject = self.schema.of_id(record_id) if record_id else None
        return self.table(sobject.name).get(record_id, {}) if record_id and sobject else {}

    def mark(self) -> Mark:
        return Mark(len(self.undo_log), self.schema)

    def written_since(self, mark: Mark) -> list[str]:
        """The Ids of the records that were added, changed or removed."""
        written = self.undo_log[mark.position :]
        return [key for table, key, old in written if key and (old or table.get(key, {})).get("Id") == key]

    def rows_before(self, mark: Mark, table: Table) -> dict[str, Row | None]:
        """Return, by key, how each row that was written since the mark was before.

        None if it did not exist.
        """
        before: dict[str, Row | None] = {}
        for written, key, row in self.undo_log[mark.position :]:
            if written is table and key:
                before.setdefault(key, row)
        return before

    def rollback(self, mark: Mark) -> None:
        while len(self.undo_log) > mark.position:
            table, key, row = self.undo_log.pop()
            if key or not isinstance(row, Table):
                table.write(key, row)
            else:
                table.become(row)
        self.schema = mark.schema

    def commit(self) -> None:
        """Make the changes final. The outermost atomic block does this itself."""
        self._unweighed += len(self.undo_log)
        self.undo_log.clear()
        if self._unweighed > spilling.WRITES_BETWEEN_CHECKS:
            self._keep_within_memory()

    def write_selected(self, sobject: SObjectType, sql: str, area: Area = Area.LIVE) -> None:
        """Put the rows of a SELECT in the scratch database, without reading them into Python.

        Its columns are named after fields and hold stored values, and its Ids all differ. Each call copies
        the table, so make few.
        """
        table = self.find_table(area, sobject.name)
        self.undo_log.append((table, "", table.fork([])))
        self.bulk_writes += 1
        table.rest_on(spilling.merged(self.scratch, sobject, table, sql), is_changed=True)

    def as_base(self, sobject: SObjectType, fields: Iterable[Field], area: Area = Area.LIVE) -> Base:
        """The table's present rows for SQL to read, with at least their Ids and these fields."""
        table = self.find_table(area, sobject.name)
        narrowed = replace(sobject, fields=tuple(dict.fromkeys([ID, *fields])))
        base = table.unchanged_base or spilling.merged(self.scratch, narrowed, table)
        with base.session():  # which checks an org file's table before its first use
            return base

    def condense_undo_log(self) -> None:
        """Call this often in an atomic block that writes millions of rows, to keep its memory bounded.

        The block can then be undone only as a whole, so no mark that was made inside it may be used again.
        Indexes have to be asked for anew, as after a commit.
        """
        start = self._block_starts[-1].position
        if len(self.undo_log) - start <= spilling.WRITES_BETWEEN_CHECKS:
            return
        written = self.undo_log[start:]
        earlier: dict[Table, Table] = {}
        rows: dict[Table, list[tuple[str, Row | None]]] = {}
        for table, key, row in written:
            if table not in earlier:  # Its first bulk write has noted all that it held by then.
                if key or not isinstance(row, Table):
                    rows.setdefault(table, []).append((key, row))
                else:
                    earlier[table] = row
        for table, old_rows in rows.items():
            earlier[table] = copy = earlier.get(table, table).fork([])
            for key, row in reversed(old_rows):
                copy.write(key, row)
        self.undo_log[start:] = [(table, "", copy) for table, copy in earlier.items()]
        self.bulk_writes += 1
        self._keep_within_memory()

    def _keep_within_memory(self) -> None:
        self._unweighed = 0
        sizes = sorted(
            (spilling.estimated_bytes(table.in_memory), name, area)
            for area in (Area.LIVE, Area.RECYCLE_BIN)
            for name, table in self.tables[area].items()
            if table.in_memory and not flags.has_flags(self.schema[name])
        )
        while sizes and sum(size for size, _, _ in sizes) > spilling.MEMORY_BYTES:
            _, name, area = sizes.pop()
            table = self.tables[area][name]
            table.rest_on(spilling.merged(self.scratch, self.schema[name], table))

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Undo the block's changes if it raises. Blocks nest, and the outermost one commits."""
        self.begin()
        try:
            yield
        except BaseException:
            self.end(undo=True)
            raise
        self.end()

    def begin(self) -> Mark:
        """Open an atomic block where `with` does not suit. It must be closed with `end`."""
        self._block_starts.append(start := Mark(len(self.undo_log), self.schema))
        return start

    def end(self, *, undo: bool = False) -> None:
        start = self._block_starts.pop()
        if undo:
            self.rollback(start)
        if not self._block_starts:
            self.commit()

    def fork(self) -> "Store":
        fork = Store(self.schema, Sequences(self.sequences.counters), self.scratch)
        for area, tables in self.tables.items():
            for name, table in tables.items():
                fork.tables[area][name] = table.fork(fork.undo_log)
        return fork

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle with all its rows, which suits only a small store."""
        rows = {
            (area, name): list(table.items()) for area in Area for name, table in self.tables[area].items()
        }
        return _unpickled, (json.dumps(dump_schema(self.schema), default=str), self.sequences, rows)

    def close(self) -> None:
        """Release the rows. Forks keep theirs."""
        self.undo_log.clear()
        for tables in self.tables.values():
            tables.clear()
        self.scratch.users.discard(self)
        if not self.scratch.users:
            self.scratch.close()

    def _find(self, tables: dict[str, Table], name: str) -> Table[Any]:
        table = tables.get(name)
        if table is None:
            table = tables[name] = Table(self.undo_log)
        return table


def _unpickled(
    schema: str, sequences: Sequences, rows: Mapping[tuple[Area, str], list[tuple[str, Row]]]
) -> Store:
    store = Store(load_schema(json.loads(schema)), sequences)
    for (area, name), items in rows.items():
        store.find_table(area, name).fill(items)
    return store
