"""Long columns, which wait in the scratch database between being read and being written.

A small sheet's cells and values are lists. A large sheet's are `Staged` sequences, which can be read like
lists, a block at a time, and which SQL can also work on. All tables of one sheet have its rows in the file's
order, so a row's number is its rowid, and the tables are joined by position.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sfsim.schema.fields import Field, FieldType
from sfsim.store.columns import column_type, paged_form
from sfsim.store.scratch import Scratch

CELL = Field("Cell", FieldType.TEXT)  # for text as the file has it, where a null reads as ""
NUMBER = Field("Number", FieldType.INTEGER)
ROWS_AT_ONCE = 20_000


class StagedTable:
    """It is dropped when nothing refers to it any more."""

    def __init__(self, scratch: Scratch, rows_at_once: int = ROWS_AT_ONCE) -> None:
        self.scratch = scratch
        self.name = scratch.table_name()
        self.rows_at_once = rows_at_once  # fewer if the rows are wide or their cells long
        self.size = 0
        scratch.drop_with(self, self.name)

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        with self.scratch.session() as connection:
            return connection.execute(sql).fetchall()

    def another(self, select: str) -> "StagedTable":
        """A new table with the rows of a SELECT."""
        table = StagedTable(self.scratch, self.rows_at_once)
        [(table.size,)] = self.fetch(f"CREATE TABLE {table.name} AS {select}")
        return table

    def column(self, name: str, field: Field) -> "Staged":
        return Staged(self, f"{self.name}.{name}", field)


class Staged(Sequence[Any]):
    """The values of one SQL expression over a table, in the form in which the field stores them."""

    def __init__(self, table: StagedTable, sql: str, field: Field) -> None:
        self.table = table
        self.sql = sql
        self.field = field
        self._start = 0
        self._block: list[Any] = []  # the values from `_start` on, which were read last

    def __len__(self) -> int:
        return self.table.size

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), self.table.rows_at_once):
            yield from self.read(start, start + self.table.rows_at_once)

    def __getitem__(self, at: Any) -> Any:
        rows = range(len(self))[at]
        start, stop = (rows.start, rows.stop) if isinstance(rows, range) else (rows, rows + 1)
        if start < self._start or stop > self._start + len(self._block):
            self._start, self._block = start, self.read(start, max(stop, start + self.table.rows_at_once))
        values = self._block[start - self._start : stop - self._start]
        return values if isinstance(rows, range) else values[0]

    def __contains__(self, value: object) -> bool:
        return bool(self.table.fetch(f"SELECT 1 {self._rows_with(value)} LIMIT 1"))

    def count(self, value: Any) -> int:
        return int(self.table.fetch(f"SELECT count(*) {self._rows_with(value)}")[0][0])

    def index(self, value: Any, *_: int) -> int:
        return int(self.table.fetch(f"SELECT min(rowid) {self._rows_with(value)}")[0][0])

    def _rows_with(self, value: object) -> str:
        wanted = literal(value, self.field)
        return f"FROM {self.table.name} WHERE ({self.sql}) IS NOT DISTINCT FROM {wanted}"

    def read(self, start: int, stop: int) -> list[Any]:
        selection, convert = paged_form(replace(self.field, name="value"))
        rows = f"SELECT {self.sql} AS value FROM {self.table.name} WHERE rowid >= {start} AND rowid < {stop}"
        found = self.table.fetch(f"SELECT {selection} FROM ({rows})")
        if self.field is CELL:
            return [text or "" for (text,) in found]
        if convert:
            return [text and convert(text) for (text,) in found]
        return [value for (value,) in found]

    def with_sql(self, sql: str, field: Field | None = None) -> "Staged":
        """Other values of the same table."""
        return Staged(self.table, sql, field or self.field)


class StagedWriter:
    """Gathers the values that Python works out, one for each row."""

    def __init__(self, beside: StagedTable, field: Field) -> None:
        self._table = StagedTable(beside.scratch, beside.rows_at_once)
        self._table.fetch(f"CREATE TABLE {self._table.name} (text VARCHAR)")
        self.texts = self._table.column("text", CELL)
        self.values = self.texts.with_sql(cast(self.texts.sql, field), field)

    def add(self, texts: list[str | None]) -> None:
        with self._table.scratch.session() as connection:
            appender = connection.appender(self._table.name)
            appender.append_rows(zip(texts))
            appender.flush()
        self._table.size += len(texts)


def staged(beside: StagedTable, field: Field, values: Iterable[Any]) -> Staged:
    writer, texts = StagedWriter(beside, field), []
    for value in values:
        texts.append(as_text(value))
        if len(texts) == beside.rows_at_once:
            writer.add(texts)
            texts = []
    writer.add(texts)
    return writer.values


def side_by_side(columns: Iterable[Staged]) -> str:
    """The FROM clause that joins these columns' tables by position."""
    return " POSITIONAL JOIN ".join(dict.fromkeys(each.table.name for each in columns))


def rows_where(columns: Sequence[Staged], flags: Staged) -> list[Staged]:
    """A copy of the columns, with the rows whose flag is set."""
    outputs = ", ".join(f"{each.sql} AS c{number}" for number, each in enumerate(columns))
    table = columns[0].table.another(
        f"SELECT {outputs} FROM {side_by_side([*columns, flags])} WHERE {flags.sql}"
    )
    return [table.column(f"c{number}", each.field) for number, each in enumerate(columns)]


def translated(source: Staged, keys: Staged, values: Staged, otherwise: str = "NULL") -> Staged:
    """Looks each row up in `keys`, and gives the matching value. `otherwise` is SQL for no match."""
    pairs = f"SELECT {keys.sql} AS old, {values.sql} AS new FROM {side_by_side([keys, values])}"
    name = source.table.name
    table = source.table.another(
        f"SELECT CASE WHEN pairs.old IS NULL THEN {otherwise} ELSE pairs.new END AS value"
        f" FROM {name} LEFT JOIN ({pairs}) pairs ON pairs.old = ({source.sql}) ORDER BY {name}.rowid"
    )
    return table.column("value", values.field)


def as_text(value: object) -> str | None:
    """A stored value, spelled so that `cast` gives it back."""
    if value is None or type(value) is str:
        return value
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def cast(sql: str, field: Field) -> str:
    return f"from_base64({sql})" if field.type is FieldType.BASE64 else f"({sql})::{column_type(field)}"


def literal(value: object, field: Field) -> str:
    """SQL for a stored value. Text is spelled in hex, so that nothing in it can be taken for SQL."""
    text = as_text(value)
    return cast(f"decode(from_hex('{text.encode().hex()}'))" if text else "NULL", field)
