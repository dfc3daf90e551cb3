"""Room for what does not fit in memory: one DuckDB database and one page file, in a temporary folder.

An org and its forks share it. The folder is private to the user, and goes when the last of them is closed
or the process ends. `TMPDIR` says where it is made.
"""

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain, count, islice
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryFile, gettempdir, mkdtemp
from threading import RLock
from typing import TypeVar
from weakref import WeakSet, finalize

import duckdb

from sfsim.errors import InputError
from sfsim.store.pages import PagedList, PageFile

T = TypeVar("T")
LIST_MAX = 50_000  # values. A longer sequence is kept in the page file
_THREADS_MAX = 4  # Each takes memory of its own.
_MEMORY_MB = 640  # DuckDB moves what it holds beyond this to the folder
_MB_PER_COLUMN = 1.5  # that each thread takes to write a table


class Scratch:
    def __init__(self) -> None:
        self.pages = PageFile(lambda: TemporaryFile("w+b", buffering=0))  # noqa: SIM115
        self.users: WeakSet[object] = WeakSet()  # the stores that are open
        self.lock = RLock()  # A fork may be served from another thread.
        self._connection: duckdb.DuckDBPyConnection | None = None
        self._threads = min(os.cpu_count() or 1, _THREADS_MAX)
        self._memory_mb = _MEMORY_MB
        self._numbers = count()
        self._unused: list[str] = []
        self._cleanups = [finalize(self, self.pages.close)]

    @cached_property
    def folder(self) -> Path:
        folder = mkdtemp(prefix="sfsim-")
        self._cleanups.append(finalize(self, partial(rmtree, folder, ignore_errors=True)))
        return Path(folder)

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        """Hold `lock` while you use it, or take a cursor. It works in UTC, and never downloads extensions."""
        if self._connection is None:
            self._connection = duckdb.connect(
                config={
                    "autoinstall_known_extensions": False,
                    "memory_limit": f"{self._memory_mb}MB",
                    "temp_directory": str(self.folder),
                    "threads": self._threads,
                }
            )
            self._connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
        return self._connection

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """A connection of the caller's own, whose temporary tables no other sees."""
        with self.lock:
            cursor = self.connection.cursor()
        cursor.execute("SET enable_progress_bar = false")
        return cursor

    @contextmanager
    def session(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.lock, full_disk_explained():
            while self._unused:
                self.connection.execute(f"DROP TABLE IF EXISTS {self._unused.pop()}")
            yield self.connection

    def table_name(self) -> str:
        """A name for a new table, as SQL."""
        return f"memory.main.t{next(self._numbers)}"

    def drop(self, table: str) -> None:
        """At the start of the next session, since this may be called in the middle of one."""
        self._unused.append(table)

    def drop_with(self, owner: object, table: str) -> None:
        """Drop the table once its owner is garbage."""
        finalize(owner, self._unused.append, table)

    def make_room_for(self, columns: int) -> None:
        """DuckDB keeps a block of each column in memory while it writes a table."""
        needed_mb = int(columns * self._threads * _MB_PER_COLUMN)
        if needed_mb > self._memory_mb:
            with self.session() as connection:
                connection.execute(f"SET memory_limit = '{needed_mb}MB'")
            self._memory_mb = needed_mb

    def sequence(self, values: Iterable[T]) -> Sequence[T]:
        """A list of these texts or numbers, which is on disk if it is long."""
        following = iter(values)
        first = list(islice(following, LIST_MAX + 1))
        if len(first) <= LIST_MAX:
            return first
        with full_disk_explained():
            return PagedList.of(self.pages, chain(first, following))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        for cleanup in self._cleanups:
            cleanup()


@contextmanager
def full_disk_explained() -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        signs = (*map(os.strerror, (errno.ENOSPC, errno.EFBIG)), "max_temp_directory_size")
        if not any(sign in str(error) for sign in signs):
            raise
        cause = f"there is no room left in {gettempdir()}, where sfsim keeps what does not fit in memory"
        raise InputError(
            cause, fix="free some space there, or set TMPDIR to a folder that has more"
        ) from None
