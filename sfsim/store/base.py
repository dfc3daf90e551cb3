"""The rows of one object as a DuckDB table that never changes: in the org file, or in the scratch database.

A call to DuckDB takes a millisecond or more, and a job asks for single values in no order. So a column is
copied to the page file a block at a time, when it is first read. From then on any of its values takes a few
microseconds. Columns and blocks that nothing reads never reach Python.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any

import duckdb

from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.values import fold
from sfsim.store import columns, flags
from sfsim.store.columns import quoted
from sfsim.store.pages import PAGE
from sfsim.store.row import Row
from sfsim.store.scratch import Scratch

Session = Callable[[], AbstractContextManager[duckdb.DuckDBPyConnection]]
KeyFunction = Callable[[Any], str]  # turns text into the form in which it is compared or sorted

SMALL_CELLS = 2_000_000  # A table with no more cells is read whole, which takes about a second.
BLOCK = 128 * PAGE  # values
_LONG_TEXT = 32_768  # characters. Columns that can hold more are read in smaller blocks
_POSITIONS_KEPT = 50_000
_UNREAD = -1


class Column:
    """The values of one SQL expression over a table, by the number of the row."""

    __slots__ = ("_block", "_cache", "_file", "_offsets", "_session", "_sql", "convert")

    def __init__(self, base: "Base", table: str, size: int, field: Field, sql: str = "") -> None:
        self._session = base.session
        self._file = base.scratch.pages
        self._cache = self._file.cache
        selection, self.convert = columns.paged_form(field)
        self._sql = f"SELECT {sql or selection} FROM {table}"
        self._offsets = array("q", [_UNREAD]) * -(-size // PAGE)
        is_large = field.type is FieldType.BASE64 or field.length > _LONG_TEXT
        self._block = 4 * PAGE if is_large else BLOCK

    def at(self, position: int) -> Any:
        number = position // PAGE
        value = (self._cache.get(self._offsets[number]) or self.page(number))[position % PAGE]
        return value if value is None or self.convert is None else self.convert(value)

    def page(self, number: int) -> list[Any]:
        """Return a page of raw values, which have not been through `convert`."""
        if self._offsets[number] == _UNREAD:
            first = number * PAGE // self._block * self._block
            with self._session() as connection:
                sql = f"{self._sql} WHERE rowid >= {first} AND rowid < {first + self._block}"
                offsets = self._file.write([value for (value,) in connection.execute(sql).fetchall()])
            self._offsets[first // PAGE : first // PAGE + len(offsets)] = array("q", offsets)
        return self._file.read(self._offsets[number])

    def __iter__(self) -> Iterator[Any]:
        """Iterate over raw values. Use it only for text, which needs no `convert`."""
        for number in range(len(self._offsets)):
            yield from self.page(number)


class Sorted:
    """An index of a base: one field's values in order, each with its row's Id and position."""

    def __init__(self, base: "Base", field: Field, folded: bool) -> None:
        value, identity = Field("value", field.type, scale=field.scale), Field("Id", FieldType.ID)
        wanted = {"value": (field, fold if folded else None)}
        rows = base.select(wanted if field.name == "Id" else {**wanted, "Id": (identity, None)}, "position")
        table = base.scratch.table_name()
        base.scratch.drop_with(self, table)
        selection, convert = columns.paged_form(value)
        with base.session() as connection:
            sql = f"CREATE TABLE {table} AS FROM ({rows}) WHERE value IS NOT NULL ORDER BY value, position"
            self.size: int = connection.execute(sql).fetchall()[0][0]
            firsts = connection.execute(
                f"SELECT {selection} FROM {table} WHERE rowid % {PAGE} = 0"
            ).fetchall()
        # The first value of each page.
        self._firsts = [convert(each) if convert else each for (each,) in firsts]
        self.values = Column(base, table, self.size, value)
        self.ids = self.values if field.name == "Id" else Column(base, table, self.size, identity)
        self.positions = Column(base, table, self.size, Field("position", FieldType.INTEGER))

    def start_of(self, value: Any) -> int:
        """Return the position of the first entry that is not less than the value."""
        number = bisect_left(self._firsts, value) - 1
        if number < 0:
            return 0
        return number * PAGE + bisect_left(self.values.page(number), value, key=self.values.convert)

    def end_of(self, value: Any) -> int:
        """Return the position of the first entry that is greater than the value."""
        number = bisect_right(self._firsts, value) - 1
        if number < 0:
            return 0
        return number * PAGE + bisect_right(self.values.page(number), value, key=self.values.convert)


class Base:
    def __init__(
        self,
        scratch: Scratch,
        table: str,
        sobject: SObjectType,
        fields: Sequence[Field],
        size: int,
        session: Session | None = None,
    ) -> None:
        """`table` is SQL, and has a column for each of the `fields`. Its rowids run from 0 without a gap."""
        self.scratch = scratch
        self.table = table
        self.sobject = sobject
        self.fields = {field.name: field for field in fields}
        self.size = size
        self._session: Session = session or scratch.session
        self.columns: dict[str, Column] = {}
        self.positions: dict[str, int] = {}  # of the Ids that were looked up lately
        self._sorted: dict[tuple[str, bool], Sorted] = {}
        self._key_tables: dict[tuple[str, KeyFunction], str] = {}

    @contextmanager
    def session(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._session() as connection, self.scratch.room_for_files(self.fields.values()):
            yield connection

    @property
    def is_small(self) -> bool:
        """Whether to read it whole. Users and profiles always are, because their flags must be unpacked."""
        return self.size * len(self.fields) <= SMALL_CELLS or flags.has_flags(self.sobject)

    @cached_property
    def all_rows(self) -> dict[str, Row]:
        """All the rows, by Id. Use it only for a small table."""
        with self.session() as connection:
            rows = columns.read(connection, self.table, list(self.fields.values()), self.size)
        return flags.unpacked(self.sobject, rows)

    def column(self, name: str) -> Column | None:
        if name not in self.columns and name in self.fields:
            self.columns[name] = Column(self, self.table, self.size, self.fields[name])
        return self.columns.get(name)

    @cached_property
    def footprints(self) -> Column:
        return Column(self, self.table, self.size, Field("", FieldType.TEXT), columns.footprint(self.fields))

    def position(self, key: object) -> int | None:
        """Return the position of the row with this Id, or None."""
        if not isinstance(key, str):
            return None
        if (known := self.positions.get(key)) is not None:
            return known
        by_id = self._sorted.get(("Id", False)) or self.sorted(self.fields["Id"], False)
        place = by_id.end_of(key) - 1
        return (
            self.remember(key, by_id.positions.at(place))
            if place >= 0 and by_id.ids.at(place) == key
            else None
        )

    def remember(self, key: str, position: int) -> int:
        if len(self.positions) > _POSITIONS_KEPT:
            self.positions.clear()
        self.positions[key] = position
        return position

    def sorted(self, field: Field, folded: bool) -> Sorted:
        if (field.name, folded) not in self._sorted:
            self._sorted[field.name, folded] = Sorted(self, field, folded)
        return self._sorted[field.name, folded]

    def select(self, wanted: Mapping[str, tuple[Field, KeyFunction | None]], position: str = "") -> str:
        """SQL for these fields of all rows, under these names. `position` names a column for the rowid."""
        outputs = [f"b.rowid AS {quoted(position)}"] if position else []
        joins = ""
        for number, (name, (field, key)) in enumerate(wanted.items()):
            value = columns.stored_form(field, self.fields.get(field.name), "b")
            if key:
                joins += (
                    f" LEFT JOIN {self._key_table(field, key, value)} k{number} ON k{number}.text = {value}"
                )
                value = f"coalesce(k{number}.key, upper({value}))"
            outputs.append(f"{value} AS {quoted(name)}")
        return f"SELECT {', '.join(outputs)} FROM {self.table} b{joins}"

    def _key_table(self, field: Field, key: KeyFunction, value: str) -> str:
        """Make a table of each distinct text's key, computed in Python.

        Plain ASCII is left to DuckDB's upper().
        """
        if (field.name, key) not in self._key_tables:
            texts, keys = self.scratch.table_name(), self.scratch.table_name()
            self.scratch.drop_with(self, keys)
            needed = f"strlen({value}) <> length({value})" if key is fold else f"{value} IS NOT NULL"
            with self.session() as connection:
                distinct = f"SELECT DISTINCT {value} AS text FROM {self.table} b WHERE {needed}"
                size = connection.execute(f"CREATE TABLE {texts} AS {distinct}").fetchall()[0][0]
                connection.execute(f"CREATE TABLE {keys} (text VARCHAR, key VARCHAR)")
                for first in range(0, size, BLOCK):
                    sql = f"FROM {texts} WHERE rowid >= {first} AND rowid < {first + BLOCK}"
                    pairs = [(text, key(text)) for (text,) in connection.execute(sql).fetchall()]
                    appender = connection.appender(keys)
                    appender.append_rows(pairs)
                    appender.flush()
                connection.execute(f"DROP TABLE {texts}")
            self._key_tables[field.name, key] = keys
        return self._key_tables[field.name, key]
