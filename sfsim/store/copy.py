"""The DuckDB copy of an org's rows, for queries that no index can answer. It holds only what they read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import duckdb

from sfsim.errors import Unsupported
from sfsim.schema.fields import Field, FieldType
from sfsim.store.columns import column_definitions, connect, quoted
from sfsim.store.table import Row, Table

_STAGE = "staged rows"
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, slots=True)
class Column:
    type: FieldType
    read: Callable[[Sequence[Row]], Iterable[Any]]


@dataclass(slots=True)
class _Followed:
    table: Table
    definition: object
    columns: dict[str, Column]
    replaced: int = 0  # DuckDB keeps the space of deleted rows


class Copy:
    def __init__(self) -> None:
        self._followed: dict[str, _Followed] = {}

    @cached_property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        connection = connect()
        connection.execute("SET temp_directory = ''; SET enable_external_access = false")
        connection.execute("SET lock_configuration = true")
        return connection

    def close(self) -> None:
        self._followed.clear()
        if connection := vars(self).pop("_connection", None):
            connection.close()

    def follow(
        self,
        name: str,
        table: Table,
        definition: object,
        columns: Mapping[str, Column],
        stale: Callable[[], Iterable[str]] = tuple,
    ) -> str:
        """Bring the copy of a table up to date, with at least these columns, and give its name.

        One column is Id. A `definition` other than last time means that the old columns are void.
        `stale` gives the keys of rows whose columns have changed though the rows have not.
        """
        known = self._followed.pop(name, None)  # and so forgotten, should the update be interrupted
        if known and (known.table is not table or known.definition != definition):
            known = None
        changed = table.changes(name).union(stale())
        if known and columns.keys() <= known.columns.keys() and known.replaced + len(changed) <= len(table):
            known.columns.update(columns)
            self._catch_up(name, known, list(changed))
        else:
            known = _Followed(table, definition, {**(known.columns if known else {}), **columns})
            self._create(name, known.columns, list(table.scan()))
        self._followed[name] = known
        return name

    def stage(self, rows: Sequence[Row], columns: Mapping[str, Column]) -> str:
        """Put rows in a table that lasts until the next call, and give its name."""
        self._create(_STAGE, columns, rows)
        return _STAGE

    def select(self, sql: str, arguments: dict[str, object]) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(sql, arguments).fetchall()
        except (duckdb.DataError, duckdb.InvalidInputException) as error:  # a sum or a pattern is too large
            cause = str(error).partition("\n")[0][:200]
            raise Unsupported(f"this query is beyond what sfsim can compute: {cause}") from error

    def _catch_up(self, name: str, known: _Followed, keys: list[str]) -> None:
        if keys:
            rows = known.table
            self._connection.execute(f"DELETE FROM {quoted(name)} WHERE Id IN (SELECT unnest($1))", [keys])
            self._append(name, known.columns, [rows[key] for key in keys if key in rows])
            known.replaced += len(keys)

    def _create(self, name: str, columns: Mapping[str, Column], rows: Sequence[Row]) -> None:
        definitions = column_definitions(Field(key, column.type) for key, column in columns.items())
        self._connection.execute(f"CREATE OR REPLACE TABLE {quoted(name)} ({definitions})")
        self._append(name, columns, rows)

    def _append(self, name: str, columns: Mapping[str, Column], rows: Sequence[Row]) -> None:
        appender = self._connection.appender(name)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[start : start + _ROWS_AT_ONCE]
            appender.append_rows(zip(*(column.read(batch) for column in columns.values()), strict=True))
        appender.flush()
