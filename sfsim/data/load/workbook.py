"""Reading an Excel workbook. Each worksheet becomes the text that a lossless CSV file of it would hold."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from functools import cached_property
from pathlib import PurePath
from typing import Any

from openpyxl import load_workbook

from sfsim.data.load.delimited import CELL_MAX, read_grid
from sfsim.data.load.files import is_plainly_packed
from sfsim.data.load.names import KnownHeaders
from sfsim.data.load.sheet import Sheet, check_held, check_size
from sfsim.data.load.source import InputFile
from sfsim.errors import InputError

BYTES_MAX = 500_000_000  # unpacked
_SIGNIFICANT_DIGITS = 15  # Excel's own; what follows is the noise of binary fractions
_LITERAL = re.compile(r'"[^"]*"|\\.')  # in a number format


def read_workbook(
    source: InputFile, headers: KnownHeaders, object: str | None, decimal: str | None, notes: list[str]
) -> list[Sheet]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that openpyxl drops
            return _Workbook(source, decimal or "point").sheets(headers, object, notes)
    except (InputError, MemoryError):
        raise
    except Exception:  # openpyxl lets the error of whichever part is damaged pass through
        cause = "this workbook is damaged, or protected by a password"
        raise InputError(cause, file=source.name, fix='save it again, as .xlsx or "CSV UTF-8"') from None


class _Workbook:
    def __init__(self, source: InputFile, decimal: str) -> None:
        self._source = source
        self._decimal = decimal
        self._rows = self._cells = 0
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > BYTES_MAX or not all(map(is_plainly_packed, entries)):
            cause = f"a workbook can have at most {BYTES_MAX:,} bytes, unpacked"
            raise InputError(cause, file=source.name, fix='save each worksheet as "CSV UTF-8"')

    def sheets(self, headers: KnownHeaders, object: str | None, notes: list[str]) -> list[Sheet]:
        stem, tables, others = PurePath(self._source.name).stem, [], []
        for worksheet in self._open(results=False).worksheets:
            title = worksheet.title
            file = f"{self._source.name}[{title}]"
            sheet = Sheet(file, [], (), notes, separator="", names=(title, stem))
            if worksheet.sheet_state != "visible":
                sheet.note("skipped, because it is hidden.")
                continue
            is_field = headers.test_for(object or title, stem)
            read_grid(sheet, self._texts(sheet, worksheet), is_field)
            if any(is_field(column.header) for column in sheet.columns):
                tables.append(sheet)
            elif sheet.columns:
                others.append(sheet)
        for sheet in others if tables else ():  # such as a page of instructions
            sheet.note("skipped, because none of its headers names a field.")
        return tables or others

    def _open(self, *, results: bool) -> Any:
        """openpyxl gives either a formula or its stored result."""
        return load_workbook(
            io.BytesIO(self._source.data), read_only=True, data_only=results, keep_links=False
        )

    @cached_property
    def _with_results(self) -> Any:
        return self._open(results=True)

    def _rows_of(self, worksheet: Any) -> Iterator[tuple[Any, ...]]:
        worksheet.reset_dimensions()  # some programs state too few rows, which would cut the rest off
        yield from worksheet.iter_rows()

    def _texts(self, sheet: Sheet, worksheet: Any) -> Iterator[list[str]]:
        file, results = sheet.file, None
        for line, cells in enumerate(self._rows_of(worksheet), 1):
            self._rows, self._cells = self._rows + 1, self._cells + len(cells)
            check_held(file, self._rows, self._cells)
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or enumerate(self._rows_of(self._with_results[worksheet.title]), 1)
                cells = next(row for number, row in results if number == line)
                _check_results(file, line, [cells[index] for index in formulas])
            if not sheet.decimal and any(isinstance(cell.value, float) for cell in cells):
                sheet.decimal = self._decimal  # or the 1.234 that is written below could be read as 1234
            texts = [self._text(cell) for cell in cells]
            while texts and not texts[-1]:
                texts.pop()
            check_size(file, 1, len(texts))
            if max(map(len, texts), default=0) > CELL_MAX:
                raise InputError(f"a cell has over {CELL_MAX:,} characters", file=file, line=line)
            yield texts

    def _text(self, cell: Any) -> str:
        match cell.value:
            case None:
                return ""
            case bool(flag):
                return str(flag).lower()
            case int(number) | float(number):
                return self._number(number, _LITERAL.sub("", cell.number_format))
            case datetime() as moment if moment.time() == time() and "h" not in cell.number_format.lower():
                return moment.date().isoformat()
            case other:
                return str(other).strip()

    def _number(self, value: float, number_format: str) -> str:
        number = Decimal(f"{value:.{_SIGNIFICANT_DIGITS}g}" if isinstance(value, float) else value)
        text = f"{number.scaleb(2):f}%" if "%" in number_format else f"{number:f}"
        if set(number_format) == {"0"}:  # such as 00000, for postal codes
            text = text.zfill(len(number_format))
        return text.replace(".", ",") if self._decimal == "comma" else text


def _check_results(file: str, line: int, cells: list[Any]) -> None:
    for cell in cells:
        if cell.value is None and cell.data_type == "n":  # an empty text has another type
            cause = f"the formula in {cell.coordinate} has never been calculated"
            raise InputError(
                cause, file=file, line=line, fix="open the workbook in a spreadsheet, and save it"
            )
