"""The formats of auto-number fields, such as "R-{YYYY}-{0000}"."""

import re
from collections.abc import Iterable
from datetime import datetime

_PART = re.compile(r"\{(0+|YYYY|YY|MM|DD)\}")
_DATE_PARTS = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d"}
_ANY_FORMAT = re.compile(r"(?P<before>[^{}]{0,30}?)(?P<number>\d{1,18})(?P<after>[^{}\d]{0,30})")


def formatted(pattern: str, number: int, moment: datetime) -> str:
    def part(match: re.Match[str]) -> str:
        token = match[1]
        return moment.strftime(_DATE_PARTS[token]) if token in _DATE_PARTS else str(number).zfill(len(token))

    return _PART.sub(part, pattern)


def highest_number(pattern: str, values: Iterable[str | None]) -> int:
    """Return the highest counter among the values. In a value of an older format, it is the last digits."""
    own = _reader(pattern)
    found = (own.fullmatch(value) or _ANY_FORMAT.fullmatch(value) for value in filter(None, values))
    return max(map(_number, filter(None, found)), default=0)


def inferred_format(values: Iterable[str | None]) -> str | None:
    """Guess the format from the value with the highest number."""
    last = max(filter(None, map(_ANY_FORMAT.fullmatch, filter(None, values))), key=_number, default=None)
    return last and f"{last['before']}{{{'0' * len(last['number'])}}}{last['after']}"


def _number(value: re.Match[str]) -> int:
    return int(value["number"])


def _reader(pattern: str) -> re.Pattern[str]:
    parts = _PART.split(pattern)  # text and tokens alternate
    counters = [n for n in range(1, len(parts), 2) if parts[n] not in _DATE_PARTS]
    if len(counters) != 1:
        return _ANY_FORMAT
    pieces = [rf"\d{{{len(part)}}}" if n % 2 else re.escape(part) for n, part in enumerate(parts)]
    pieces[counters[0]] = r"(?P<number>\d{1,18})"
    return re.compile("".join(pieces))
