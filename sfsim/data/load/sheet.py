"""The rows of one object from one file, still as text, column by column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from pathlib import PurePath
from sys import intern
from typing import Any, cast

from sfsim.data.load.plain import Plain
from sfsim.data.load.staged import Staged, rows_where, staged
from sfsim.data.wording import quoted
from sfsim.errors import InputError
from sfsim.schema.fields import Field, FieldType

COLUMNS_MAX = 2_000
ROWS_MAX = 50_000_000  # in a load, like the next
CELLS_MAX = 2_000_000_000
HELD_ROWS_MAX = 5_000_000  # in a file that is not CSV, and so is held in memory; like the next
HELD_CELLS_MAX = 100_000_000
_EXPORT_LESS = "export only the records and fields that your jobs use"


def check_columns(file: str, columns: int) -> None:
    if columns > COLUMNS_MAX:
        cause = f"a file can have at most {COLUMNS_MAX:,} columns"
        raise InputError(cause, file=file, fix="export only the fields that your jobs use")


def check_size(file: str, rows: int, columns: int) -> None:
    """Of a sheet that is held in memory."""
    check_columns(file, columns)
    check_held(file, rows, rows * columns)


def check_held(file: str, rows: int, cells: int) -> None:
    if rows > HELD_ROWS_MAX or cells > HELD_CELLS_MAX:
        cause = f"this kind of file can have at most {HELD_ROWS_MAX:,} rows and {HELD_CELLS_MAX:,} cells"
        raise TooLarge(cause, file=file, fix=f"{_EXPORT_LESS}; a CSV file of records can have more")


def check_totals(file: str, rows: int, cells: int) -> None:
    if rows > ROWS_MAX or cells > CELLS_MAX:
        cause = f"one load takes at most {ROWS_MAX:,} rows and {CELLS_MAX:,} cells"
        raise TooLarge(cause, file=file, fix=_EXPORT_LESS)


class TooLarge(InputError):
    """A limit of the whole load, past which no further file is read."""


class BadCell(Exception):
    """Text that its field cannot take. The caller, which knows the cell's place, makes it an InputError."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.fix = fix


@dataclass(eq=False)
class Column:
    """Its cells are in memory. Those of a large sheet are in a `StagedColumn`, which has the same methods."""

    header: str
    cells: Sequence[str]  # a null is ""
    is_text: bool = False  # the file itself says that these are neither numbers nor checkboxes
    is_varied: bool = False  # hardly two cells are equal, so looking for repeats would not pay

    @cached_property
    def texts(self) -> Sequence[str]:
        """The distinct texts, in the file's order. Most columns have few, so all work is done on these."""
        if self.is_varied and all(self.cells):
            return self.cells
        return list(filter(None, self.cells if self.is_varied else dict.fromkeys(self.cells)))

    def sample(self, plain: Plain, field: Field | None = None) -> "Column":
        """The same column, though its `texts` may hold only the first plain text of each kind.

        Give the field if the texts are to be converted.
        """
        return self

    def mapped(self, convert: Callable[[str], str], is_text: bool) -> "Column":
        return Column(self.header, self.spread(self.converted(convert), ""), is_text)

    def converted(self, convert: Callable[[str], Any]) -> Sequence[Any]:
        """The converted value of each of the `texts`."""
        return list(map(convert, self.texts))

    def replace(self, replacements: dict[str, str]) -> None:
        if replacements:
            self.cells = list(map(replacements.get, self.cells, self.cells))
            self.__dict__.pop("texts", None)

    def spread(self, values: Sequence[Any], null: Any = None) -> Sequence[Any]:
        """Expands one value for each of the `texts` into one for each cell."""
        if len(values) == len(self.cells):
            return values
        if self.is_varied:
            following = iter(values)
            return [next(following) if text else null for text in self.cells]
        by_text = {"": null} | dict(zip(self.texts, values, strict=True))
        return list(map(by_text.__getitem__, self.cells))


@dataclass(eq=False)
class Sheet:
    """The rows of one object from one file, as columns of text."""

    file: str
    columns: list[Column]
    places: Sequence[int]  # each row's line or, in JSON, its number among the records
    notes: list[str]  # the whole load's
    object: str | None = None
    separator: str | None = None  # None in JSON and datasets, and empty in a workbook
    references: list[str] = field(default_factory=list)  # the names that a tree export gives its records
    is_export: bool = False  # as Data Export, Data Loader or the Bulk API wrote it, and not edited since
    decimal: str | None = None  # the decimal mark, where the file's format fixes it
    # Names that may reveal its object: the worksheet's, if any, and then the file's.
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.names = self.names or (PurePath(self.file).stem,)

    def __len__(self) -> int:
        return len(self.places)

    def column(self, header: str) -> Column | None:
        return next((each for each in self.columns if each.header.lower() == header.lower()), None)

    def keep_rows(self, flags: Iterable[bool]) -> None:
        """Keeps the rows whose flag is set."""
        old = [self.places, *(each.cells for each in self.columns)]
        if isinstance(self.places, Staged):
            wanted = staged(self.places.table, Field("Wanted", FieldType.CHECKBOX), flags)
            new: Sequence[Sequence[Any]] = rows_where(cast(list[Staged], old), wanted)
        else:
            flags = list(flags)
            new = [list(compress(values, flags)) for values in old]
        self.places = new[0]
        self.columns = [
            type(each)(each.header, cells) for each, cells in zip(self.columns, new[1:], strict=True)
        ]

    def bring_into_memory(self) -> None:
        if isinstance(self.places, Staged):
            check_size(self.file, len(self), len(self.columns))
            self.places = list(self.places)
            self.columns = [Column(each.header, list(map(intern, each.cells))) for each in self.columns]

    def note(self, text: str) -> None:
        if (note := f"{self.file}: {text}") not in self.notes:
            self.notes.append(note)

    def error(
        self, cause: str, fix: str | None, column: Column | None = None, row: int | None = None
    ) -> InputError:
        place = None if row is None else self.places[row]
        if place and self.separator is None:
            cause, place = f"record {place}: {cause}", None
        header = (
            None
            if column is None
            else column.header
            if column.header.isprintable()
            else quoted(column.header)
        )
        return InputError(cause, file=self.file, line=place, column=header, fix=fix)

    def cell_error(self, column: Column, text: str, problem: str, fix: str | None) -> InputError:
        return self.error(f"{quoted(text)} {problem}", fix, column, column.cells.index(text))

    def read(self, column: Column, convert: Callable[[str], Any], null: Any = None) -> Sequence[Any]:
        """A column's values. Equal cells are converted once, and share the result."""
        return column.spread(self.converted(column, convert), null)

    def converted(self, column: Column, convert: Callable[[str], Any]) -> Sequence[Any]:
        """A value for each of the column's `texts`."""

        def located(text: str) -> Any:
            try:
                return convert(text)
            except BadCell as bad:
                raise self.cell_error(column, text, str(bad), bad.fix) from None

        return column.converted(located)


def settled(texts: Iterable[str], evidence: Callable[[str], str | None]) -> str | None:
    """The reading that the first unambiguous cell shows, which then applies to all the others."""
    return next(filter(None, map(evidence, texts)), None)
