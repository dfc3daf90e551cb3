"""Rows into DuckDB tables and back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache, partial
from itertools import repeat
from operator import itemgetter
from typing import Any

import duckdb

from sfsim.schema.fields import DECIMAL_TYPES, ID_TYPES, TEXT_TYPES, Field, FieldType
from sfsim.schema.values import STORED_SCALE, with_scale
from sfsim.store.row import Row

_COLUMN_TYPES = {
    **dict.fromkeys(DECIMAL_TYPES, f"DECIMAL(38, {STORED_SCALE})"),
    FieldType.CHECKBOX: "BOOLEAN",
    FieldType.INTEGER: "BIGINT",
    FieldType.DATE: "DATE",
    FieldType.DATETIME: "TIMESTAMPTZ",
    FieldType.TIME: "TIME",
    FieldType.BASE64: "BLOB",
}
_ROWS_AT_ONCE = 2_000
_FEW_ROWS = 10_000
_WORTH_COUNTING = 150  # rows, above which it pays to ask first which columns are empty
_VARIED = "varied columns"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def column_definitions(fields: Iterable[Field]) -> str:
    return ", ".join(f"{quoted(field.name)} {column_type(field)}" for field in fields)


def column_type(field: Field) -> str:
    return _COLUMN_TYPES.get(field.type, "VARCHAR")


def append(
    connection: duckdb.DuckDBPyConnection, table: str, fields: Iterable[Field], rows: Collection[Row]
) -> None:
    """Add rows to a table, whose name is given as SQL."""
    # Python hands over one value at a time, and most columns are empty or the same in every row.
    present: set[str] = set().union(*rows)
    fields = [field for field in fields if field.name in present]
    if len(rows) <= _FEW_ROWS:
        _append(connection, table, fields, rows)
        return
    same = _same_in_all([field.name for field in fields], rows)
    varied = [field for field in fields if field.name not in same]
    # The INSERT turns text into decimals ten times as fast as the appender does.
    staged = [Field(f.name, FieldType.TEXT) if f.type in DECIMAL_TYPES else f for f in varied]
    connection.execute(f"CREATE OR REPLACE TEMP TABLE {quoted(_VARIED)} ({column_definitions(staged)})")
    _append(connection, quoted(_VARIED), varied, rows)
    constants = "".join(f", ? AS {quoted(name)}" for name in same)
    connection.execute(
        f"INSERT INTO {table} BY NAME SELECT *{constants} FROM {quoted(_VARIED)}", list(same.values())
    )
    connection.execute(f"DROP TABLE {quoted(_VARIED)}")


def _append(
    connection: duckdb.DuckDBPyConnection, table: str, fields: Sequence[Field], rows: Collection[Row]
) -> None:
    if fields:
        appender = connection.appender(table, columns=[field.name for field in fields])
        appender.append_rows(zip(*(_values(field, rows) for field in fields), strict=True))
        appender.flush()


def _values(field: Field, rows: Collection[Row]) -> Iterable[Any]:
    values: Iterable[Any] = map(dict.get, rows, repeat(field.name))
    if field.type in DECIMAL_TYPES:  # DuckDB takes text twice as fast
        return (None if number is None else str(number) for number in values)
    return values


def _same_in_all(names: Iterable[str], rows: Collection[Row]) -> Row:
    first = next(iter(rows))
    same = {name: first[name] for name in names if name in first}
    for row in rows:
        if not same.items() <= row.items():
            same = {name: value for name, value in same.items() if row.get(name) == value}
    return same


def read(
    connection: duckdb.DuckDBPyConnection, table: str, fields: Sequence[Field], expected_size: int
) -> dict[str, Row]:
    """All rows of a table, given as SQL, by Id."""
    if expected_size > _WORTH_COUNTING:
        counts = connection.execute(
            f"SELECT {', '.join(f'count({_selection(field)})' for field in fields)} FROM {table}"
        ).fetchall()[0]
        size = max(counts)
        full = [field for field, count in zip(fields, counts, strict=True) if count == size]
        sparse = [field for field, count in zip(fields, counts, strict=True) if 0 < count < size]
    else:
        full = [field for field in fields if field.name == "Id"]
        sparse = [field for field in fields if field.name != "Id"]
    result = connection.execute(f"SELECT {', '.join(map(_selection, full + sparse))} FROM {table}")
    return _rows(result, full, sparse)


def _rows(
    result: duckdb.DuckDBPyConnection, full: Sequence[Field], sparse: Sequence[Field]
) -> dict[str, Row]:
    """Build rows from a result that has the never-null columns first, and then the others."""
    fields = [*full, *sparse]
    names, readers = [field.name for field in fields], [_reader(field) for field in fields]
    rows: dict[str, Row] = {}
    while batch := result.fetchmany(_ROWS_AT_ONCE):
        columns = [reader(column) for reader, column in zip(readers, zip(*batch, strict=True), strict=True)]
        made = list(map(dict, map(zip, repeat(names), zip(*columns[: len(full)], strict=True))))
        for name, column in zip(names[len(full) :], columns[len(full) :], strict=True):
            for row, value in zip(made, column, strict=True):
                if value is not None:
                    row[name] = value
        rows.update(zip(map(itemgetter("Id"), made), made, strict=True))
    return rows


def column_of_bad_ids(
    connection: duckdb.DuckDBPyConnection, table: str, fields: Sequence[Field]
) -> str | None:
    """Return a column with malformed or repeated Ids, which no save writes and queries would get wrong."""
    tests = {f.name: f"bool_or(strlen({quoted(f.name)}) <> 18)" for f in fields if f.type in ID_TYPES}
    tests["Id"] += ' OR count(DISTINCT "Id") < count(*)'
    verdicts = connection.execute(f"SELECT {', '.join(tests.values())} FROM {table}").fetchall()[0]
    return next((name for name, found in zip(tests, verdicts, strict=True) if found), None)


def stored_form(field: Field, held: Field | None, table: str = "") -> str:
    """SQL for a field's value, where text is never empty and a checkbox never null.

    `held` is the field as the table has it, which a deployment may have changed since.
    """
    column = f"{table}.{quoted(field.name)}" if table else quoted(field.name)
    if held is None or column_type(held) != column_type(field):
        column = f"TRY_CAST({column if held else 'NULL'} AS {column_type(field)})"
    if field.type in TEXT_TYPES:
        return f"nullif({column}, '')"
    return f"coalesce({column}, false)" if field.type is FieldType.CHECKBOX else column


def _selection(field: Field) -> str:
    value = stored_form(field, field)
    # DuckDB hands over a naive timestamp ten times faster than an aware one.
    return f"{value}::TIMESTAMP" if field.type is FieldType.DATETIME else value


def paged_form(field: Field) -> tuple[str, Callable[[Any], Any] | None]:
    """Return SQL for the field as a page holds it, and any function that converts it back."""
    value = _selection(field)
    if field.type in DECIMAL_TYPES:
        return f"{value}::VARCHAR", partial(_decimal, STORED_SCALE - field.scale)
    if field.type is FieldType.DATETIME:
        return f"{value}::VARCHAR || 'Z'", datetime.fromisoformat
    if field.type in (FieldType.DATE, FieldType.TIME):
        return f"{value}::VARCHAR", (date if field.type is FieldType.DATE else time).fromisoformat
    return value, None


def _decimal(spare_places: int, text: str) -> Decimal:
    """Parse a decimal to what `with_scale` would give, in a third of the time."""
    shown = len(text) - spare_places
    return Decimal(text[:shown] + text[shown:].rstrip("0"))


def footprint(fields: Mapping[str, Field]) -> str:
    """SQL for the three numbers of `LazyRow.footprint`, as text."""
    texts, scalars, lengths = ["0"], ["0"], ["0"]
    for field in fields.values():
        value, kind = stored_form(field, field), column_type(field)
        (texts if kind in ("VARCHAR", "BLOB") else scalars).append(f"({value} IS NOT NULL)::INT")
        if kind in ("VARCHAR", "BLOB"):
            lengths.append(f"coalesce({'octet_length' if kind == 'BLOB' else 'length'}({value}), 0)")
    return f"concat_ws(' ', {_sum(texts + scalars)}, {_sum(scalars)}, {_sum(lengths)})"


def _sum(terms: Sequence[str]) -> str:
    """Add up SQL terms as a balanced tree, because DuckDB limits the depth of an expression."""
    middle = len(terms) // 2
    return f"({_sum(terms[:middle])} + {_sum(terms[middle:])})" if middle else terms[0]


def _reader(field: Field) -> Callable[[Sequence[Any]], Iterable[Any]]:
    """Turns a column into stored values. Equal values come to share one object, which halves the memory."""
    if field.type is FieldType.DATETIME:
        return partial(map, cache(lambda moment: moment and moment.replace(tzinfo=UTC)))
    if field.type in DECIMAL_TYPES:
        return partial(map, cache(lambda number: None if number is None else with_scale(number, field.scale)))
    if field.type in (FieldType.LOOKUP, FieldType.PICKLIST, FieldType.MULTI_PICKLIST, FieldType.DATE):
        return partial(map, cache(lambda value: value))
    return iter
