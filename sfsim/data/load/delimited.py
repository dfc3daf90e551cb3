"""Reading CSV as exports, spreadsheets and people write it."""

import csv
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import IO

from sfsim.data.csv_text import unescape
from sfsim.data.load.footers import FOOTER_ROWS_MAX, Row, filled, footer_length
from sfsim.data.load.sheet import COLUMNS_MAX, Column, Sheet, check_columns, check_totals
from sfsim.data.load.staged_column import StagedColumn
from sfsim.data.load.staging import CHARACTERS_PER_CELL, SEPARATOR, MemoryBudget, Staging
from sfsim.data.wording import listed, quoted
from sfsim.errors import InputError
from sfsim.words import counted

CELL_MAX = 10_000_000  # characters
ROW_MAX = 2 * CELL_MAX
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
# Salesforce's tools quote every header. A spreadsheet does not, and people do not either.
_EXPORTED_HEADER = re.compile(r'"[\w.]+"(?:,"[\w.]+")*+\s*')
_HEAD_LINES = 50  # the header is among these
_HEADER_LENGTH = 100 * COLUMNS_MAX  # as much of a line as it takes to tell the header
_ROWS_AT_ONCE = 200  # few enough to stay in the processor's cache
_VARIED_TEXTS = 20_000
# Matches in joined cells if any needs cleaning, which is much quicker than testing each cell.
_MAY_NEED_CLEANING = re.compile(rf"{SEPARATOR}(?:[\s'#=]|(?<=\s{SEPARATOR}))")
_EXCEL_TEXT = re.compile(r'="(\w*)"')  # keeps leading zeros


def read_csv(
    file: str, stream: IO[str], is_field: Callable[[str], bool], notes: list[str], budget: MemoryBudget
) -> Sheet:
    lines = iter(partial(stream.readline, ROW_MAX + 1), "")
    head = [line.removeprefix("\ufeff") for line in islice(lines, _HEAD_LINES)]
    separators = _SEPARATORS
    if head and (declared := _SEPARATOR_LINE.fullmatch(head[0])):
        separators, head[0] = declared[1], "\n"
    with _long_cells():
        separator, start = _find_header(head, separators, is_field)
        sheet = Sheet(file, [], (), notes, separator=separator)
        _note_titles(sheet, [line.strip(f'\r\n "{separator}') for line in head[:start]])
        _fill(sheet, _rows(file, chain(head[start:], lines), separator, start), budget)
    sheet.is_export = bool(sheet.column("Id") and _EXPORTED_HEADER.fullmatch(head[start]))
    return sheet


def read_grid(sheet: Sheet, rows: Iterator[list[str]], is_field: Callable[[str], bool]) -> None:
    """Fills a sheet from rows that are already split into cells. Trailing empty cells may be missing."""
    head = list(islice(rows, _HEAD_LINES))
    start = _header_among(list(map(filled, head)), is_field)[0]
    _note_titles(sheet, [" ".join(filled(cells)) for cells in head[:start]])

    def numbered() -> Iterator[Row]:
        after_gap = False
        for line, cells in enumerate(chain(head[start:], rows), start + 1):
            if any(cells):
                yield line, cells + [""] * (len(head[start]) - len(cells)), after_gap
            after_gap = not any(cells)

    _fill(sheet, numbered(), None)


def _note_titles(sheet: Sheet, lines: list[str]) -> None:
    if titles := list(filter(None, lines)):
        sheet.note(f"skipped {counted(len(titles), 'line')} above the header, from {quoted(titles[0])}.")


@contextmanager
def _long_cells() -> Iterator[None]:
    earlier = csv.field_size_limit(CELL_MAX)
    try:
        yield
    finally:
        csv.field_size_limit(earlier)


def _rows(file: str, lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    line, after_gap, length = skipped + 1, False, 0

    def measured() -> Iterator[str]:
        nonlocal length
        for text in lines:
            if (length := length + len(text)) > ROW_MAX:
                raise InputError(f"a row has over {ROW_MAX:,} characters", file=file, line=line)
            yield text

    reader = csv.reader(measured(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if len(cells) > COLUMNS_MAX:
                check_columns(file, len(cells))
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells, after_gap
                after_gap = False
            else:
                after_gap = True
            line, length = skipped + reader.line_num + 1, 0
    except csv.Error as error:
        if "limit" in str(error):
            raise InputError(f"a cell has over {CELL_MAX:,} characters", file=file, line=line) from None
        cause = "a quoted cell does not end with its quote, or the file is cut off"
        raise InputError(
            cause, file=file, line=line, fix='close the quote, and write " in a cell as ""'
        ) from None


def _find_header(head: list[str], separators: str, is_field: Callable[[str], bool]) -> tuple[str, int]:
    """The separator that shows the most field names in one line, and that line."""
    for separator in separators:
        cells = _cells_of(head[0][:_HEADER_LENGTH], separator) if head else []
        if len(cells) > 2 and sum(map(is_field, cells)) > 1 and all(map(str.isidentifier, cells)):
            return separator, 0  # a cell further down may hold a list of field names, too
    found = {
        separator: _header_among([_cells_of(line[:_HEADER_LENGTH], separator) for line in head], is_field)
        for separator in separators
    }
    best = max(found, key=lambda separator: found[separator][1])
    return best, found[best][0]


def _header_among(rows: list[list[str]], is_field: Callable[[str], bool]) -> tuple[int, tuple[int, int]]:
    """The first row with the most field names, with its counts of names and cells."""
    names = [sum(map(is_field, row)) for row in rows]
    widths = [len(row) for row in rows]
    scores = names if any(names) else widths
    start = next((n for n, score in enumerate(scores) if score * 2 > max(scores)), None)
    if start is None:
        return 0, (0, 0)
    # A title is narrower than the table, so a line above that is as wide is the header.
    start = next((n for n in range(start) if widths[n] >= max(widths[start], 2 if names[n] else 3)), start)
    return start, (names[start], widths[start])


def _cells_of(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return filled(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))[:COLUMNS_MAX]
    return []


def _fill(sheet: Sheet, rows: Iterator[Row], budget: MemoryBudget | None) -> None:
    _, header, _ = next(rows, (1, [], False))
    with closing(_Table(sheet, header, budget)) as table:
        pending: list[Row] = []
        while chunk := list(islice(rows, _ROWS_AT_ONCE)):
            pending += chunk
            table.add(pending[:-FOOTER_ROWS_MAX])
            pending = pending[-FOOTER_ROWS_MAX:]
        table.finish(pending)


class _Table:
    """Gathers rows into columns: in memory, where equal cells share one string, or else in DuckDB."""

    def __init__(self, sheet: Sheet, header: list[str], budget: MemoryBudget | None) -> None:
        """Without a `budget`, all rows stay in memory."""
        self._sheet = sheet
        self._header = header
        self._budget = budget
        self._cells: list[list[str]] = [[] for _ in header]
        self._shared: list[dict[str, str] | None] = [{} for _ in header]  # None if sharing does not pay
        self._lines = array("q")
        self._staging: Staging | None = None
        self._rows = self._size = self._last_line = 0
        self._short = array("q")

    def close(self) -> None:
        if self._staging:
            self._staging.close()

    def add(self, rows: list[Row]) -> None:
        width, header = len(self._header), self._header
        check_totals(self._sheet.file, self._rows + len(rows), (self._rows + len(rows)) * width)
        rows = [row for row in rows if (len(row[1]) == width and row[1] != header) or self._fit(*row[:2])]
        if not rows:
            return
        lines, cell_rows, _ = zip(*rows, strict=True)
        joined = _joined(map(SEPARATOR.join, cell_rows))
        for cells in cell_rows if _MAY_NEED_CLEANING.search(joined) else ():
            if _MAY_NEED_CLEANING.search(_joined(cells)):
                cells[:] = [cell and _cleaned(cell) for cell in cells]
        self._rows, self._last_line = self._rows + len(rows), lines[-1]
        self._size += len(rows) * width + len(joined) // CHARACTERS_PER_CELL
        if self._budget and not self._staging and not self._budget.fits(self._size):
            self._start_staging(self._budget)
        if self._staging:
            self._staging.add(lines, cell_rows)
        else:
            self._hold(lines, cell_rows)

    def _hold(self, lines: Sequence[int], rows: Sequence[list[str]]) -> None:
        self._lines.extend(lines)
        for number, cells in enumerate(zip(*rows, strict=True)):
            shared = self._shared[number]
            self._cells[number] += cells if shared is None else map(shared.setdefault, cells, cells)
            if shared and len(shared) > max(_VARIED_TEXTS, self._rows * 0.9):
                self._shared[number] = None

    def _start_staging(self, budget: MemoryBudget) -> None:
        self._staging = Staging(budget.scratch, len(self._header))
        rows = zip(*self._cells, strict=True)
        for start in range(0, len(self._lines), _ROWS_AT_ONCE):
            self._staging.add(self._lines[start : start + _ROWS_AT_ONCE], list(islice(rows, _ROWS_AT_ONCE)))
        self._cells, self._shared = [], []

    def _columns(self) -> tuple[Sequence[int], list[Column]]:
        """Of the rows so far, with their lines."""
        headers = map(_cleaned, self._header)
        if self._staging:
            lines, cells = self._staging.columns(self._size)
            return lines, list(map(StagedColumn, headers, cells))
        held = zip(headers, self._cells, self._shared, strict=True)
        return self._lines, [
            Column(header, cells, is_varied=shared is None) for header, cells, shared in held
        ]

    def _fit(self, line: int, cells: list[str]) -> bool:
        """Pads or trims a row to the header's width, and says whether it is a record."""
        width = len(self._header)
        if cells == self._header:
            self._sheet.note("skipped rows that repeat the header.")
            return False
        if filled(cells[width:]):
            cause = f"this row has {len(cells)} cells, but the header has {width}"
            separator = self._sheet.separator
            fix = (
                f"put quotes around cells that hold {separator!r}"
                if separator
                else "give each column a header"
            )
            raise InputError(cause, file=self._sheet.file, line=line, fix=fix)
        if filled(self._header[len(cells) :]):
            self._short.append(line)
        cells[:] = cells[:width] + [""] * (width - len(cells))
        return True

    def finish(self, last_rows: list[Row]) -> None:
        sheet = self._sheet
        end = len(last_rows) - footer_length(sheet.file, last_rows, self._columns()[1])
        self.add(last_rows[:end])
        if end < len(last_rows):
            line, cells, _ = last_rows[end]
            sheet.note(f"skipped the footer, from line {line}: {quoted(filled(cells)[0])}.")
        if self._short:
            if self._short[0] == self._last_line and self._rows > 2:
                cause = "the last row has fewer cells than all the others, so the file may be cut off"
                fix = "export it again, or complete the row"
                raise InputError(cause, file=sheet.file, line=self._last_line, fix=fix)
            sheet.note(f"rows with fewer cells than the header end in nulls: line {listed(self._short)}.")
        sheet.places, columns = self._columns()
        sheet.columns = [column for column in columns if column.header or column.texts]
        if self._budget and not self._staging:
            self._budget.taken += self._size


def _joined(texts: Iterable[str]) -> str:
    return f"{SEPARATOR}{SEPARATOR.join(texts)}{SEPARATOR}"


def _cleaned(cell: str) -> str:
    cell = cell.strip()
    if formula := _EXCEL_TEXT.fullmatch(cell):
        return formula[1]
    return "" if cell == "#N/A" else unescape(cell).strip()
