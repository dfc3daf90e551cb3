"""Datetime."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, tzinfo
from functools import partial
from operator import attrgetter
from typing import Any

from sfsim import locales
from sfsim.apex.registry import apex
from sfsim.apex.runtime.operators import to_datetime
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.text import text_of
from sfsim.apex.runtime.values import Long
from sfsim.apex.stdlib.dates.arithmetic import IN_RANGE, add_seconds, day_of_year, in_zone, instant, wall_time
from sfsim.apex.stdlib.dates.days import DATE_SYNTAX
from sfsim.apex.stdlib.dates.patterns import formatted, parsed
from sfsim.apex.stdlib.dates.zones import GMT, get_time_zone, users_time_zone
from sfsim.apex.stdlib.numbers import invalid
from sfsim.clock import from_ms, to_ms

_SYNTAX = re.compile(rf"\s*{DATE_SYNTAX} +([0-9]{{1,2}}):([0-9]{{1,2}}):([0-9]{{1,2}})")
_FORMAT_US = 10  # assumed
_FIELDS: dict[tuple[str, str], Callable[[datetime], Any]] = {
    **{("Integer", name): attrgetter(name) for name in ("year", "month", "day", "hour", "minute", "second")},
    ("Integer", "millisecond"): lambda at: at.microsecond // 1000,
    ("Integer", "dayOfYear"): day_of_year,
    ("Date", "date"): lambda at: at.date(),
    ("Time", "time"): lambda at: at.time().replace(fold=0),
}

apex("Long Datetime.getTime()")(to_ms)
for _unit, _seconds in {"Hours": 3600, "Minutes": 60, "Seconds": 1}.items():
    apex(f"Datetime Datetime.add{_unit}(Integer)")(partial(add_seconds, _seconds))


def _zone(rt: Runtime) -> tzinfo:
    return users_time_zone(rt).rules


def _local(rt: Runtime, moment: datetime) -> datetime:
    return in_zone(moment, _zone(rt))


def _declare_field(returns: str, name: str, read: Callable[[datetime], Any]) -> None:
    apex(f"{returns} Datetime.{name}Gmt()")(read)
    apex(f"{returns} Datetime.{name}()")(lambda rt, moment: read(_local(rt, moment)))


for (_returns, _name), _read in _FIELDS.items():
    _declare_field(_returns, _name, _read)


def _declare_makers(suffix: str, zone_of: Callable[[Runtime], tzinfo]) -> None:
    three = "Integer, Integer, Integer"

    @apex(*(f"static Datetime Datetime.newInstance{suffix}({each})" for each in (three, f"{three}, {three}")))
    def from_fields(rt: Runtime, *fields: int) -> datetime:
        return instant(wall_time(*fields), zone_of(rt))

    @apex(f"static Datetime Datetime.newInstance{suffix}(Date, Time)")
    def from_parts(rt: Runtime, day: date, of_day: time) -> datetime:
        return instant(datetime.combine(day, of_day), zone_of(rt))

    @apex(f"static Datetime Datetime.valueOf{suffix}(String)")
    def from_text(rt: Runtime, text: str) -> datetime:
        return _read_text(rt, text, zone_of(rt))

    @apex(f"static String String.valueOf{suffix}(Datetime?)")
    def to_text(rt: Runtime, moment: datetime | None) -> str | None:
        return text_of(rt, in_zone(moment, zone_of(rt))) if moment else None

    @apex(f"String Datetime.format{suffix}(String)", cpu_us=_FORMAT_US)
    def format_by_pattern(rt: Runtime, moment: datetime, pattern: str) -> str:
        return formatted(in_zone(moment, zone_of(rt)), pattern)


_declare_makers("", _zone)
_declare_makers("Gmt", lambda rt: GMT)


def _read_text(rt: Runtime, text: str, zone: tzinfo) -> datetime:
    """Whatever follows the seconds is ignored."""
    parts = _SYNTAX.match(text)
    return instant(wall_time(*map(int, parts.groups())), zone) if parts else invalid(rt, "date/time", text)


@apex("static Datetime Datetime.now()", "static Datetime System.now()")
def now(rt: Runtime) -> datetime:
    return from_ms(rt.txn.now_ms)


@apex("static Datetime Datetime.newInstance(Long)")
def from_milliseconds(ms: int) -> datetime:
    with IN_RANGE:
        return from_ms(ms)


@apex("static Datetime Datetime.valueOf(Object)")
def datetime_value_of(rt: Runtime, value: Any) -> datetime | None:
    if isinstance(value, str):
        return _read_text(rt, value, rt.user.zone)
    if isinstance(value, Long):
        return from_milliseconds(value)
    return to_datetime(value) if value is None or isinstance(value, date) else invalid(rt, "date/time", value)


@apex("Boolean Datetime.isSameDay(Datetime)")
def is_same_day(rt: Runtime, moment: datetime, other: datetime) -> bool:
    return _local(rt, moment).date() == _local(rt, other).date()


@apex("String Datetime.format(String, String)", cpu_us=_FORMAT_US)
def format_in_zone(moment: datetime, pattern: str, zone: str) -> str:
    return formatted(in_zone(moment, get_time_zone(zone).rules), pattern)


def _in_locale(rt: Runtime, moment: datetime, time_style: str) -> str:
    locale = rt.user.locale
    pattern = locales.datetime_pattern(locale, time_style)
    return formatted(_local(rt, moment), pattern, locales.halves_of_day(locale))


apex("String Datetime.format()", cpu_us=_FORMAT_US)(lambda rt, moment: _in_locale(rt, moment, "short"))
apex("String Datetime.formatLong()", cpu_us=_FORMAT_US)(lambda rt, moment: _in_locale(rt, moment, "long"))


@apex("static Datetime Datetime.parse(String)", cpu_us=_FORMAT_US)
def parse_datetime(rt: Runtime, text: str) -> datetime:
    user = rt.user
    wall = parsed(text, locales.datetime_pattern(user.locale, "short"), locales.halves_of_day(user.locale))
    return instant(wall, user.zone) if wall else invalid(rt, "date/time", text)
