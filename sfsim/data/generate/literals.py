"""A recipe's text as the value of a field."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from sfsim.clock import duration_ms, from_ms, moment_ms
from sfsim.database.database import Database
from sfsim.errors import InputError, PlatformError, did_you_mean
from sfsim.schema.fields import TEXT_TYPES, Field, FieldType
from sfsim.schema.values import BadValue, coerce, stored

Pattern = Callable[[int], Any]  # from a row's number

_RELATIVE = re.compile(r"(?=.)(now|today)?\s*(?:([+-])(.+))?", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{(\w+(?::\w+)?)\}")
_ROW_NUMBER = re.compile(r"n(?::(\d\d?))?")
_FLAG = TypeAdapter(bool)
_EXAMPLES = {
    FieldType.CHECKBOX: "true or false",
    FieldType.DATE: "2027-01-31, today or -30d",
    FieldType.DATETIME: "2027-01-31T09:00:00Z, now or -2h",
    FieldType.TIME: "09:30",
    FieldType.LOOKUP: "{lookup: NAME}, with the name of a block or an object",
}


def literal(db: Database, field: Field, text: str | None) -> Any:
    """Relative dates count from the org's present, in its zone."""
    try:
        return storable(field, coerce(field, None if text is None else _typed(db, field, text)))
    except (PlatformError, ValueError):
        example = _EXAMPLES.get(field.type)
        raise InputError(
            f"{text!r} does not fit the {field.type} field {field.name}", fix=example and f"write {example}"
        ) from None


def storable(field: Field, value: Any) -> Any:
    try:
        return stored(field, value)
    except BadValue as error:
        choices = field.picklist and f"use one of {', '.join(field.picklist)}"
        fix = did_you_mean(str(value), field.picklist) or choices or None
        raise InputError(str(error), fix=fix) from None


def pattern(db: Database, field: Field, text: str | None) -> Pattern | None:
    """None unless the text holds {n}, the row's number, or {n:5}, the same with leading zeros."""
    parts = _PLACEHOLDER.split(text or "")
    if len(parts) == 1:
        return None
    parts[::2] = [part.replace("{", "{{").replace("}", "}}") for part in parts[::2]]
    parts[1::2] = map(_number_format, parts[1::2])
    filled = "".join(parts).format
    if field.type in TEXT_TYPES:
        return lambda number: storable(field, filled(number))
    return lambda number: literal(db, field, filled(number))


def _number_format(placeholder: str) -> str:
    if match := _ROW_NUMBER.fullmatch(placeholder):
        return f"{{0:0{int(match[1] or 1)}}}"
    raise InputError(f"unknown placeholder {{{placeholder}}}", fix="use {n}, or {n:5} for leading zeros")


def _typed(db: Database, field: Field, text: str) -> object:
    now, zone = db.clock.stamp, db.zone
    match field.type:
        case FieldType.CHECKBOX:
            return _FLAG.validate_python(text)
        case FieldType.BASE64:
            return text.encode()
        case FieldType.DATETIME:
            return _relative(text, now, zone, "now") or from_ms(moment_ms(text, zone))
        case FieldType.DATE if moment := _relative(text, now, zone, "today"):
            if moment.time() not in (time(), now.time()):
                raise InputError(f"{text!r} is not a whole number of days", fix="write three months as 90d")
            return moment.astimezone(zone).date()
    return text


def _relative(text: str, now: datetime, zone: ZoneInfo, default_start: str) -> datetime | None:
    """From `today`, days are those of the calendar; from `now`, they have 24 hours."""
    match = _RELATIVE.fullmatch(text.strip())
    if match is None:
        return None
    start, sign, length = match.groups()
    if (start or default_start).lower() == "today":
        now = datetime.combine(now.astimezone(zone).date(), time(), zone)
    offset = timedelta(milliseconds=duration_ms(length) if length else 0)
    return now - offset if sign == "-" else now + offset
