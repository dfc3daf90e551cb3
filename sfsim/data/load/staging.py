"""Moving a large file's rows to the scratch database while the file is being read.

Python's reader splits every file into cells, so that one set of rules says what a row is, and on which line.
The rows go on to DuckDB through a temporary file in a fixed form, five times as quickly as value by value.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path
from uuid import uuid4

from sfsim.data.load.staged import CELL, NUMBER, ROWS_AT_ONCE, Staged, StagedTable, literal
from sfsim.store.scratch import Scratch, full_disk_explained

# Sizes are in cells, of which a long one counts as several.
CELLS_IN_MEMORY = 2_000_000  # of all the sheets of a load
SMALL_SHEET = 20_000  # This many stay in memory in any case, as DuckDB would be slower.
CHARACTERS_PER_CELL = 50
SEPARATOR = "\x01"
_QUOTE = "\x02"
# After each piece DuckDB compresses the table's last group of rows anew, so a piece should fill a group.
_PIECE_ROWS, _PIECE_BYTES = 122_880, 500_000_000
_BYTES_PER_CHARACTER = 4
_LINE_BYTES = 1_000_000  # DuckDB's buffers are a multiple of the longest line that it is to expect.
_CELLS_AT_ONCE = 4_000_000


class MemoryBudget:
    """Decides which sheets of a load stay in memory."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.taken = 0

    def fits(self, cells: int) -> bool:
        return cells <= max(CELLS_IN_MEMORY - self.taken, SMALL_SHEET)


class Staging:
    """DuckDB reads one piece, in another thread, while the next is being written."""

    def __init__(self, scratch: Scratch, width: int) -> None:
        scratch.make_room_for(width)
        self._table = StagedTable(scratch)
        self._types = {"line": "BIGINT"} | {f"c{number}": "VARCHAR" for number in range(width)}
        definitions = ", ".join(f"{name} {kind}" for name, kind in self._types.items())
        self._table.fetch(f"CREATE TABLE {self._table.name} ({definitions})")
        self._width = width
        self._files = (scratch.folder / f"{uuid4().hex}.rows" for _ in count())
        self._file = next(self._files)
        self._rows = self._bytes = self._longest = 0  # in the piece that is being written
        self._thread = ThreadPoolExecutor(1)
        self._reading: Future[None] | None = None

    def add(self, lines: Sequence[int], rows: Sequence[Sequence[str]]) -> None:
        texts = [
            f"{line}{SEPARATOR}{SEPARATOR.join(cells)}\n" for line, cells in zip(lines, rows, strict=True)
        ]
        if not _needs_no_quotes(text := "".join(texts), len(rows), self._width):
            texts = [
                each if _needs_no_quotes(each, 1, self._width) else _with_quotes(line, cells)
                for each, line, cells in zip(texts, lines, rows, strict=True)
            ]
            text = "".join(texts)
        with full_disk_explained(), self._file.open("ab") as stream:
            self._bytes += stream.write(text.encode(errors="replace"))
        self._longest = max(self._longest, *map(len, texts))
        self._table.size += len(rows)
        self._rows += len(rows)
        if self._rows >= _PIECE_ROWS or self._bytes > _PIECE_BYTES:
            self._hand_over()

    def columns(self, cells: int) -> tuple[Staged, list[Staged]]:
        """The lines and the columns of the rows so far, which have this many cells."""
        self._hand_over()
        self._wait()
        table = self._table
        table.rows_at_once = min(_CELLS_AT_ONCE * table.size // cells + 1, ROWS_AT_ONCE)
        return table.column("line", NUMBER), [table.column(f"c{n}", CELL) for n in range(self._width)]

    def close(self) -> None:
        self._thread.shutdown()
        self._file.unlink(missing_ok=True)

    def _hand_over(self) -> None:
        if self._bytes:
            self._wait()
            self._reading = self._thread.submit(self._read, self._file, self._longest)
            self._file = next(self._files)
            self._rows = self._bytes = self._longest = 0

    def _wait(self) -> None:
        if self._reading:
            self._reading.result()

    def _read(self, file: Path, longest: int) -> None:
        line_bytes = max(longest * _BYTES_PER_CHARACTER, _LINE_BYTES)
        form = (
            f"columns = {self._types}, header = false, auto_detect = false, hive_partitioning = false,"
            f" delim = '{SEPARATOR}', quote = '{_QUOTE}', escape = '{_QUOTE}', new_line = '\\n',"
            f" max_line_size = {line_bytes}, buffer_size = {2 * line_bytes}, parallel = false"
        )
        try:
            self._table.fetch(
                f"INSERT INTO {self._table.name} FROM read_csv({literal(str(file), CELL)}, {form})"
            )
        finally:
            file.unlink()


def _needs_no_quotes(text: str, rows: int, width: int) -> bool:
    is_split_right = text.count("\n") == rows and text.count(SEPARATOR) == rows * width
    return is_split_right and "\r" not in text and _QUOTE not in text


def _with_quotes(line: int, cells: Sequence[str]) -> str:
    in_quotes = (cell and _QUOTE + cell.replace(_QUOTE, 2 * _QUOTE) + _QUOTE for cell in cells)
    return f"{line}{SEPARATOR}{SEPARATOR.join(in_quotes)}\n"
