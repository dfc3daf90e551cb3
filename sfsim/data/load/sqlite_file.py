"""A user's SQL script or SQLite file, opened in memory. It can reach no file and cannot run for ever."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sfsim.data.load.sheet import check_size
from sfsim.data.load.source import InputFile
from sfsim.errors import InputError

BYTES_MAX = 1_000_000_000  # of the tables, and again of the text that is read from them
ROW_BYTES_MAX = 1_000_000
SECONDS = 10  # of processor time, and one more for each megabyte of the file
_PAGE_BYTES = 4096
_SQLITE_HEADER = b"SQLite format 3\0"
_WITHOUT_WRITE_AHEAD_LOG = b"\1\1"  # bytes 18 and 19 of the header. A database in memory can have no such log
_FIX = "extract or generate the dataset again"
_ALLOWED = {
    *(sqlite3.SQLITE_CREATE_TABLE, sqlite3.SQLITE_CREATE_INDEX, sqlite3.SQLITE_REINDEX),
    *(sqlite3.SQLITE_DROP_TABLE, sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE),
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ),
}
_WITHOUT_EFFECT = {sqlite3.SQLITE_PRAGMA, sqlite3.SQLITE_TRANSACTION}
_FUNCTIONS = {"char", "coalesce", "ifnull", "length", "like", "lower", "replace", "substr", "trim", "upper"}


def _authorize(action: int, _first: str | None, second: str | None, *_others: str | None) -> int:
    if action in _ALLOWED or (action == sqlite3.SQLITE_FUNCTION and second in _FUNCTIONS):
        return sqlite3.SQLITE_OK
    return sqlite3.SQLITE_IGNORE if action in _WITHOUT_EFFECT else sqlite3.SQLITE_DENY


def _quoted_name(name: str) -> str:
    # In double quotes, SQLite would take an unknown column for a text.
    return "`{}`".format(name.replace("`", "``"))


@contextmanager
def open_tables(source: InputFile, encoding: str | None) -> Iterator["Tables"]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        yield Tables(connection, source, encoding)


class Tables:
    def __init__(self, connection: sqlite3.Connection, source: InputFile, encoding: str | None) -> None:
        self._connection = connection
        self._file = source.name
        self._seconds = SECONDS + len(source.data) // 1_000_000
        self._deadline = time.thread_time() + self._seconds
        self._characters = 0
        is_script = not source.data.startswith(_SQLITE_HEADER)
        with self._explained():
            if not is_script:
                connection.deserialize(source.data[:18] + _WITHOUT_WRITE_AHEAD_LOG + source.data[20:])
            self._confine()
        if is_script:
            self._run(source.text(encoding))

    def _confine(self) -> None:
        connection = self._connection
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, ROW_BYTES_MAX)
        connection.set_progress_handler(self._is_late, 200)
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.execute(f"PRAGMA max_page_count = {BYTES_MAX // _PAGE_BYTES}")
        connection.set_authorizer(_authorize)

    def _is_late(self) -> bool:
        return time.thread_time() > self._deadline

    def _run(self, script: str) -> None:
        """A statement at a time, so that an error has a line."""
        lines, start = script.replace("\r\n", "\n").split("\n"), 0
        for end, line in enumerate(lines, 1):
            if end < len(lines) and not line.rstrip().endswith(";"):
                start += start == end - 1 and not line.strip()
                continue
            with self._explained(start + 1):
                if self._is_late():
                    raise sqlite3.OperationalError("interrupted")
                statement = "\n".join(lines[start:end])
                if end == len(lines) or sqlite3.complete_statement(statement):
                    self._connection.executescript(statement)
                    start = end

    @contextmanager
    def _explained(self, line: int | None = None) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            cause = f"SQLite cannot read this: {ascii(str(error)[:200])[1:-1]}"
            if self._is_late():
                cause = f"this dataset's SQL ran for more than {self._seconds} seconds"
            elif "authoriz" in str(error):
                cause = "a dataset's SQL may only create, fill and read its own tables"
            raise InputError(cause, file=self._file, line=line, fix=_FIX) from None

    def columns(self, table: str) -> list[str] | None:
        """The primary key comes first. None if there is no such table."""
        with self._explained():
            self._connection.set_authorizer(None)  # it ignores every PRAGMA
            try:
                query = "SELECT name FROM pragma_table_info(?) ORDER BY pk = 0, cid"
                return [name for (name,) in self._connection.execute(query, [table])] or None
            finally:
                self._connection.set_authorizer(_authorize)

    def read(self, table: str, columns: list[str], conditions: list[str]) -> list[list[str]]:
        """The cells of each column, as text. A null is empty."""
        texts = ", ".join(f"ifnull(CAST({_quoted_name(name)} AS TEXT), '')" for name in columns)
        where = " AND ".join(f"({condition})" for condition in conditions) or "1"
        found: list[list[str]] = [[] for _ in columns]
        with self._explained():
            cursor = self._connection.execute(f"SELECT {texts} FROM {_quoted_name(table)} WHERE {where}")
            while rows := cursor.fetchmany(100):
                for cells, more in zip(found, zip(*rows, strict=True), strict=True):
                    cells += map(str.strip, more)
                    self._characters += sum(map(len, more))
                check_size(self._file, len(found[0]), len(columns))
                if self._characters > BYTES_MAX:
                    raise InputError(f"a dataset can have at most {BYTES_MAX:,} characters", file=self._file)
        return found
