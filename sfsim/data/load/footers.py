"""Telling the footer and the totals of a report or a spreadsheet from records."""

import re
from itertools import chain

from sfsim.data.load.numbers import is_sum, readings
from sfsim.data.load.sheet import Column
from sfsim.data.wording import quoted
from sfsim.errors import InputError
from sfsim.schema.ids import to_id

Row = tuple[int, list[str], bool]  # the line, the cells, and whether an empty row comes before it
FOOTER_ROWS_MAX = 20
_FOOTER = re.compile(
    r"copyright \(c\)|© ?\d|confidential information|end of (?:report|file|data|export)|page \d+ of \d"
    r"|(?:report )?(?:generated|exported|printed) (?:by|on|at|from)\b"
    r"|(?:source|notes?):|#\s|\(?[\d,.]+ (?:record|row)s?\b",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"(grand |sub)?(?:totals?|sum)( (?:record|row)s)?:?( ?\(?[\d,.]+(?: \w+)?\)?)?", re.IGNORECASE
)


def filled(cells: list[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def footer_length(file: str, rows: list[Row], columns: list[Column]) -> int:
    """How many of a file's last rows are not records. `columns` hold the rows before these."""
    end = len(rows) - _remarks(rows, columns)
    while end and _is_total(file, rows[end - 1], rows[: end - 1], columns):
        end -= 1
    return len(rows) - end


def _remarks(rows: list[Row], columns: list[Column]) -> int:
    """A footer's rows have one cell. So can a record, so some further sign is needed."""
    start = len(rows)
    while start and rows[start - 1][1][0].strip() and len(filled(rows[start - 1][1])) == 1:
        start -= 1
    run = rows[start:]
    gaps = [n for n, (_, _, after_gap) in enumerate(run) if after_gap]
    marked = next((n for n, (_, cells, _) in enumerate(run) if _FOOTER.match(cells[0].strip())), None)
    is_report = marked is not None and run[marked][1][0].lower().startswith("copyright (c)")
    if marked is not None and (is_report or marked in gaps or len(columns) > 1):
        has_title = marked and is_report  # the report's name comes first
        first = max(
            (n for n in gaps if marked - 2 <= n <= marked), default=marked - 1 if has_title else marked
        )
        return len(run) - first
    for n in gaps:
        cells = run[n][1]
        if (start and len(cells) < len(rows[start - 1][1])) or _is_words_for_an_id(cells[0], columns[0]):
            return len(run) - n
    return 0


def _is_words_for_an_id(text: str, column: Column) -> bool:
    return column.header.lower() == "id" and " " in text.strip()


def _is_total(file: str, row: Row, above: list[Row], columns: list[Column]) -> bool:
    line, cells, after_gap = row
    label, *figures = filled(cells)
    match = _TOTAL.fullmatch(label)
    if not match or not all(map(readings, figures)):
        return False
    if after_gap or label.lower() != "total":
        return True
    # Total is also a company's name.
    for index, (column, cell) in enumerate(zip(columns, cells, strict=False)):
        last = filled([other[index] for _, other, _ in above if index < len(other)])
        first = next(filter(None, chain(column.cells, last)), None)
        if first and (
            (column.header.lower() == "id" and to_id(first)) or is_sum(cell.strip(), column.cells, last)
        ):
            return True
    cause = f"the last row, {quoted(label)}, could be a record or a row of totals"
    raise InputError(cause, file=file, line=line, fix="delete a row of totals; move a record further up")
