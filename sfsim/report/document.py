"""The parts that a report is made of. They hold plain text, never markup."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Status(IntEnum):
    """A command's exit status, unless all went well."""

    FAILED = 1
    BAD_INPUT = 2
    UNSUPPORTED = 3
    FAULT = 70  # EX_SOFTWARE in sysexits.h: a bug in sfsim.
    INTERRUPTED = 130  # as shells report SIGINT
    PIPE_CLOSED = 141  # As shells report SIGPIPE.


class Tone(StrEnum):
    """The values are Rich styles."""

    PLAIN = ""
    HEADING = "bold"
    GOOD = "bold green"
    WARNING = "yellow"
    BAD = "bold red"


@dataclass(frozen=True)
class Line:
    text: str
    tone: Tone = Tone.PLAIN
    indent: int = 0
    wrap: bool = True  # False for what people search for or copy: error texts and commands


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Collection[int] = ()  # the columns to align right
    details: Sequence[Sequence[Line]] = ()  # for each row, the lines below it
    marked: Collection[int] = ()  # the rows that stand out on a web page


@dataclass(frozen=True)
class Csv:
    headers: Sequence[str]
    rows: Iterable[Sequence[object]]


Part = str | Line | Table | Csv


@dataclass(frozen=True)
class Report:
    """A command's result. Only one of `data` and `parts` is printed, so both may hold lazy iterators."""

    data: Mapping[str, object]
    parts: Iterable[Part]
    ok: bool = True
    status: Status | None = None  # Overrides the exit status that `ok` implies.
