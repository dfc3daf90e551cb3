"""A report as text, or as JSON."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from io import TextIOWrapper
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console

from sfsim.data.csv_text import spelled, write_csv
from sfsim.report.document import Csv, Line, Part, Table, Tone

_PIPED_WIDTH = 80
_PROSE_WIDTH_MAX = 100
_GAP = "  "
# Control characters, and those that break lines or turn the direction of the text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def write_json(stream: TextIO, data: Mapping[str, object]) -> None:
    stream.write(json.dumps(data, indent=2, default=_as_json) + "\n")


def _as_json(value: object) -> object:
    if isinstance(value, Iterator):
        return list(value)
    if isinstance(value, Decimal):
        for number in (int(value), float(value)):
            if Decimal(repr(number)) == value:
                return number
    return spelled(value)  # This includes a decimal with more digits than a float keeps.


def write_text(stream: TextIO, parts: Iterable[Part]) -> None:
    console = Console(file=stream)
    screen = console.width if stream.isatty() else None
    for part in parts:
        if isinstance(part, Csv):
            _write_csv(stream, part)
            continue
        lines = _table(part, screen) if isinstance(part, Table) else [part]
        for line in (Line(line) if isinstance(line, str) else line for line in lines):
            for text in _fitted(line, min(screen or _PIPED_WIDTH, _PROSE_WIDTH_MAX)):
                if screen and line.tone:
                    console.out(text, style=line.tone.value, highlight=False)
                else:
                    stream.write(f"{text}\n")


def _write_csv(stream: TextIO, part: Csv) -> None:
    if stream.isatty():
        rows = ([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in part.rows)
        write_csv(stream, part.headers, rows)
    else:  # a file is UTF-8, whatever the console's code page
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", newline="")
        write_csv(stream, part.headers, part.rows)


def _fitted(line: Line, width: int) -> list[str]:
    margin = " " * line.indent
    texts = [printable(text) for text in line.text.split("\n")]
    if not line.wrap:
        return [margin + text if text else "" for text in texts]
    wrapper = textwrap.TextWrapper(
        width, margin, margin and f"{margin}  ", break_long_words=False, break_on_hyphens=False
    )
    return [piece for text in texts for piece in wrapper.wrap(text) or [""]]


def _table(table: Table, screen: int | None) -> Iterator[Line]:
    """Rich's own table is not used, because it cuts cells to fit and takes minutes on a large result."""
    headers, *rows = ([printable(cell) for cell in row] for row in (table.headers, *table.rows))
    widths = [max(map(cell_len, column)) for column in zip(headers, *rows, strict=True)]
    fits = screen is None or sum(widths) + len(_GAP) * (len(widths) - 1) <= screen
    if fits:
        yield Line(_aligned(table, headers, widths), Tone.HEADING, wrap=False)
    for number, row in enumerate(rows):
        if fits:
            yield Line(_aligned(table, row, widths), wrap=False)
        else:
            yield from _one_cell_a_line(headers, row, number)
        yield from table.details[number] if table.details else ()


def _aligned(table: Table, row: Sequence[str], widths: Sequence[int]) -> str:
    paddings = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
    return _GAP.join(
        padding + cell if column in table.numeric else cell + padding
        for column, (cell, padding) in enumerate(zip(row, paddings, strict=True))
    ).rstrip()


def _one_cell_a_line(headers: Sequence[str], row: Sequence[str], number: int) -> Iterator[Line]:
    if number:
        yield Line("")
    width = max(map(len, headers))
    for header, cell in zip(headers, row, strict=True):
        yield Line(f"{header:{width}}{_GAP}{cell}".rstrip(), wrap=False)
