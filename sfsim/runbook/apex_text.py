"""Values as Apex source."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from math import isfinite

from sfsim.clock import to_ms
from sfsim.release.exported_schedules import UNKNOWN

_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def string(text: str) -> str:
    """Return a string literal in one line of ASCII, which survives any editor and is safe in a // comment."""
    return f"'{''.join(map(_escaped, text))}'"


def _escaped(character: str) -> str:
    if " " <= character <= "~" or character in _ESCAPES:
        return _ESCAPES.get(character, character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2)
    return "".join(f"\\u{unit}" for unit in units.split())


def literal(value: object) -> str | None:
    """Return an Apex literal for the value, or None if Apex has no such value."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case str():
            return string(value)
        case int() if abs(value) < 2**31:
            return str(value)
        case int() if abs(value) < 2**63:
            return f"{value}L"
        case Decimal() if value.is_finite():
            return f"{value:f}" if "." in f"{value:f}" else f"Decimal.valueOf('{value:f}')"
        case float() if isfinite(value):
            return f"Double.valueOf('{value!r}')"
        case datetime():
            return _datetime(value) if value.tzinfo else None
        case date():
            return f"Date.newInstance({value.year}, {value.month}, {value.day})"
    return None


def shown_arguments(args: Sequence[object] | None) -> str:
    return UNKNOWN if args is None else f"({', '.join(literal(value) or str(value) for value in args)})"


def _datetime(moment: datetime) -> str:
    if moment.microsecond:
        return f"Datetime.newInstance({to_ms(moment)}L)"
    return f"Datetime.newInstanceGmt({', '.join(map(str, moment.astimezone(UTC).timetuple()[:6]))})"
