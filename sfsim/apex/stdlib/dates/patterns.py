"""Java's SimpleDateFormat patterns. Names and weeks are American, whatever the user's locale."""

import re
from collections.abc import Callable
from datetime import date, datetime

from sfsim.apex.stdlib.dates.arithmetic import day_of_year
from sfsim.apex.stdlib.dates.zones import long_name, offset_text, short_name
from sfsim.errors import StringException

_PART = re.compile(
    r"''|'(?P<quoted>(?:[^']|'')*+)(?P<closing>'?)|(?P<letter>[a-zA-Z])(?P=letter)*|[^'a-zA-Z]+"
)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_PARSED = {"y": "year", "M": "month", "d": "day", "H": "hour", "h": "hour", "m": "minute"}


def _end_of_week(day: date) -> date:
    """The Saturday of this week, which decides the year that the week belongs to."""
    return date.fromordinal(min(day.toordinal() + 6 - day.isoweekday() % 7, date.max.toordinal()))


_NUMBERS: dict[str, Callable[[datetime], int]] = {
    "y": lambda at: at.year,
    "Y": lambda at: _end_of_week(at).year,
    "M": lambda at: at.month,
    "L": lambda at: at.month,
    "w": lambda at: (day_of_year(_end_of_week(at)) + 6) // 7,
    "W": lambda at: (at.day + at.replace(day=1).isoweekday() % 7 + 6) // 7,
    "D": day_of_year,
    "d": lambda at: at.day,
    "F": lambda at: (at.day + 6) // 7,
    "u": lambda at: at.isoweekday(),
    "H": lambda at: at.hour,
    "k": lambda at: at.hour or 24,
    "K": lambda at: at.hour % 12,
    "h": lambda at: at.hour % 12 or 12,
    "m": lambda at: at.minute,
    "s": lambda at: at.second,
    "S": lambda at: at.microsecond // 1000,
}


def _field(at: datetime, letter: str, width: int, halves: tuple[str, str]) -> str:
    match letter:
        case "M" | "L" if width >= 3:
            return _MONTHS.split()[at.month - 1][: 3 if width == 3 else None]
        case "y" | "Y" if width == 2:
            return f"{_NUMBERS[letter](at) % 100:02}"
        case "E":
            return _DAYS.split()[at.weekday()][: 3 if width <= 3 else None]
        case "a":
            return halves[at.hour // 12]
        case "G":
            return "AD"
        case "z":
            return short_name(at) if width <= 3 else long_name(at)
        case "Z":
            return offset_text(at, "")
        case "X" if width > 3:
            raise StringException(f"invalid ISO 8601 format: length={width}")
        case "X":
            offset = offset_text(at, ":" if width == 3 else "")
            return offset[: 3 if width == 1 else None] if at.utcoffset() else "Z"
    if letter not in _NUMBERS:
        raise StringException(f"Illegal pattern character '{letter}'")
    return f"{_NUMBERS[letter](at):0{width}}"


def _literal(part: re.Match[str]) -> str:
    if part["closing"] == "":
        raise StringException("Unterminated quote")
    return (part["quoted"] or part[0]).replace("''", "'")


def formatted(at: datetime, pattern: str, halves: tuple[str, str] = ("AM", "PM")) -> str:
    return "".join(
        _field(at, part["letter"], len(part[0]), halves) if part["letter"] else _literal(part)
        for part in _PART.finditer(pattern)
    )


def parsed(text: str, pattern: str, halves: tuple[str, str]) -> datetime | None:
    """Parse text by one of a locale's short patterns. A two-digit year lies between 1960 and 2059."""

    def syntax(part: re.Match[str]) -> str:
        if part["letter"] == "a":
            return f"(?:{re.escape(halves[0])}|(?P<afternoon>{re.escape(halves[1])}))"
        return f"(?P<{_PARSED[part['letter']]}>[0-9]{{1,4}})" if part["letter"] else re.escape(_literal(part))

    found = re.fullmatch(_PART.sub(syntax, pattern), text.strip(), re.IGNORECASE)
    if not found:
        return None
    written = found.groupdict()
    year, month, day, hour, minute = (int(written.get(name, 0)) for name in dict.fromkeys(_PARSED.values()))
    if len(written["year"]) == 2:
        year += 1900 if year >= 60 else 2000
    if "afternoon" in written:
        if hour > 12:
            return None
        hour = hour % 12 + (12 if written["afternoon"] else 0)
    try:
        return datetime(year, month, day, hour, minute)
    except ValueError:
        return None
