"""Date."""

import re
from calendar import isleap
from datetime import date, datetime
from operator import attrgetter, eq
from typing import Any

from sfsim import locales
from sfsim.apex.registry import apex
from sfsim.apex.runtime.operators import add_days
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.dates.arithmetic import add_months, day_of_year, in_zone, wall_time
from sfsim.apex.stdlib.dates.patterns import formatted, parsed
from sfsim.apex.stdlib.numbers import invalid
from sfsim.clock import from_ms
from sfsim.schema.unknowns import assumed

DATE_SYNTAX = r"([0-9]{1,4})-([0-9]{1,2})-([0-9]{1,2})"

for _field in ("year", "month", "day"):
    apex(f"Integer Date.{_field}()")(attrgetter(_field))
apex("Integer Date.dayOfYear()")(day_of_year)
apex("Date Date.addDays(Integer)", "Datetime Datetime.addDays(Integer)")(add_days)
apex("Date Date.addMonths(Integer)", "Datetime Datetime.addMonths(Integer)")(add_months)
apex("Integer Date.daysBetween(Date)")(lambda day, other: (other - day).days)
apex("Boolean Date.isSameDay(Date)")(eq)
apex("Date Date.toStartOfMonth()")(lambda day: day.replace(day=1))
apex("static Boolean Date.isLeapYear(Integer)")(isleap)
apex("static String String.valueOf(Date?)")(lambda day: day and day.isoformat())


@apex("static Date Date.today()", "static Date System.today()")
def today(rt: Runtime) -> date:
    return in_zone(from_ms(rt.txn.now_ms), rt.user.zone).date()


@apex("static Date Date.newInstance(Integer, Integer, Integer)")
def new_date(year: int, month: int, day: int) -> date:
    return wall_time(year, month, day).date()


@apex("Date Date.addYears(Integer)", "Datetime Datetime.addYears(Integer)")
def add_years(moment: date, years: int) -> date:
    return add_months(moment, 12 * years)


@apex("static Integer Date.daysInMonth(Integer, Integer)")
def days_in_month(year: int, month: int) -> int:
    return wall_time(year, month + 1, 0).day


@apex("Integer Date.monthsBetween(Date)")
def months_between(day: date, other: date) -> int:
    return 12 * (other.year - day.year) + other.month - day.month


@apex("Date Date.toStartOfWeek()")
def to_start_of_week(rt: Runtime, day: date) -> date:
    first = locales.locale_named(rt.user.locale).first_week_day
    return add_days(day, -((day.weekday() - first) % 7))


@apex("String Date.format()", cpu_us=10)  # assumed
def format_date(rt: Runtime, day: date) -> str:
    return formatted(datetime(day.year, day.month, day.day), locales.date_pattern(rt.user.locale))


@apex("static Date Date.parse(String)", cpu_us=10)  # assumed
def parse_date(rt: Runtime, text: str) -> date:
    locale = rt.user.locale
    wall = parsed(text, locales.date_pattern(locale), locales.halves_of_day(locale))
    if wall is None:  # A project does not give its org's locale, and another locale might accept this text.
        fix = "if the real user has another, set the user's LocaleSidKey"
        rt.txn.reach(assumed("locale of Date.parse", rt.user.row["LocaleSidKey"], fix=fix))
    return wall.date() if wall else invalid(rt, "date", text)


@apex("static Date Date.valueOf(String)", "static Date Date.valueOf(Object)")
def date_value_of(rt: Runtime, value: Any) -> date | None:
    """Whatever follows the day in a text is ignored."""
    if isinstance(value, datetime):
        return value.date()
    if value is None or isinstance(value, date):
        return value
    parts = re.match(rf"\s*{DATE_SYNTAX}(?![0-9])", value) if isinstance(value, str) else None
    return new_date(*map(int, parts.groups())) if parts else invalid(rt, "date", value)
