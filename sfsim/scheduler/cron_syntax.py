"""Salesforce's cron grammar and its errors: Seconds Minutes Hours Day_of_month Month Day_of_week [Year]."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, NoReturn

from sfsim.errors import BadSchedule

LAST_YEAR = 2125  # assumed. The guide says 2099, but public projects' tests park jobs as late as 2122
LENGTH_MAX = 1_000
_SATURDAY, _SUNDAY = 7, 1
_TERM = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)?(?:/(?P<step>\d+))?", re.ASCII)

DayRule = Callable[[int, int], list[int]]  # the days that match in a year and month, in order


@dataclass(frozen=True, eq=False)
class _Range:
    low: int
    high: int
    out_of_range: str
    names: tuple[str, ...] = ()
    unknown_name: str = "Illegal characters for this position: '{}'"


_MINUTES = _Range(0, 59, "Minute and Second values must be between 0 and 59")
_HOURS = _Range(0, 23, "Hour values must be between 0 and 23")
_DAYS = _Range(1, 31, "Day of month values must be between 1 and 31")
_MONTHS = _Range(
    1,
    12,
    "Month values must be between 1 and 12",
    ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"),
    "Invalid Month value: '{}'",
)
_WEEKDAYS = _Range(
    1,
    7,
    "Day-of-Week values must be between 1 and 7",
    ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"),
    "Invalid Day-of-Week value: '{}'",
)
# The message is assumed.
_YEARS = _Range(1970, LAST_YEAR, f"Year values must be between 1970 and {LAST_YEAR}")


class CronFields(NamedTuple):
    second: int
    minute: int
    hours: list[int]
    days: DayRule
    months: list[int]
    years: list[int]


def _refuse(message: str, fix: str | None = None) -> NoReturn:
    raise BadSchedule(message, fix=fix)


def parse_cron(expression: str | None) -> CronFields:
    if expression is None:
        _refuse("cron expression cannot be 'null'")
    fields = expression.upper().split()
    if len(fields) < 6:
        _refuse("Unexpected end of expression.", _six_field_advice(fields))
    if len(fields) > 7 or len(expression) > LENGTH_MAX:
        _refuse("Invalid cron expression: too many fields or characters", _six_field_advice([]))  # assumed
    second, minute, hours, day, months, weekday, years = [*fields, "*"][:7]
    for field in (second, minute):
        if not (field.isascii() and field.isalnum()):
            fix = (
                "a schedule fires at most hourly: make one for each minute, or let the job reschedule itself"
            )
            _refuse(f"Seconds and minutes must be specified as integers: {expression}", fix)
    time = _value(second, _MINUTES), _value(minute, _MINUTES), _values(hours, _HOURS)
    return CronFields(*time, _day_rule(day, weekday), _values(months, _MONTHS), _values(years, _YEARS))


def _six_field_advice(fields: list[str]) -> str:
    advice = "Salesforce cron has seconds first and '?' in one day field"
    if len(fields) == 5 and fields[0].isdigit() and "?" not in fields and "*" in (fields[2], fields[4]):
        minute, hour, day, month, weekday = fields
        # Unix counts weekdays from Sunday 0, so numbers become names.
        weekday = re.sub(r"(?<![/\d])[0-7](?!\d)", lambda digit: _WEEKDAYS.names[int(digit[0]) % 7], weekday)
        day, weekday = (day, "?") if weekday == "*" else ("?", weekday)
        return f"this looks like Unix cron. {advice}: '0 {minute} {hour} {day} {month} {weekday}'"
    return f"{advice}: '0 0 1 * * ?' is 01:00 daily"


@lru_cache(maxsize=512)
def _value(text: str, allowed: _Range) -> int:
    if text in allowed.names:
        return allowed.names.index(text) + 1
    if not (text.isascii() and text.isdigit()):
        _refuse(allowed.unknown_name.format(text[:3]))
    if not allowed.low <= int(text) <= allowed.high:
        _refuse(allowed.out_of_range)
    return int(text)


def _values(field: str, allowed: _Range) -> list[int]:
    if field.isdecimal():
        return [_value(field, allowed)]
    if field == "*":
        return list(range(allowed.low, allowed.high + 1))
    if field == "?":
        _refuse("'?' can only be specified for Day-of-Month or Day-of-Week.")
    return sorted({value for term in field.split(",") for value in _term(term, allowed)})


def _term(text: str, allowed: _Range) -> list[int]:
    term = _TERM.fullmatch(text)
    if not text or term is None:
        _refuse(f"Illegal characters for this position: '{text[:3]}'")
    first = _value(term["first"], allowed) if term["first"] else allowed.low
    open_end = allowed.high if term["step"] or not term["first"] else first
    last = _value(term["last"], allowed) if term["last"] else open_end
    step = int(term["step"] or 1)
    if not 1 <= step <= allowed.high:
        _refuse(f"Increment must be between 1 and {allowed.high} : {step}")  # the message is assumed
    if last < first and allowed is _YEARS:
        _refuse("Start year must be less than stop year")
    size = allowed.high - allowed.low + 1
    wrapped = range(first, last + 1 + (size if last < first else 0), step)
    return [(value - allowed.low) % size + allowed.low for value in wrapped]


@lru_cache(maxsize=512)
def _day_rule(day: str, weekday: str) -> DayRule:
    if day == weekday == "?":
        fix = "put '*' in one of them"
        _refuse("'?' can only be specified for Day-of-Month -OR- Day-of-Week.", fix)
    rules = [rule(text) for rule, text in ((_month_days, day), (_weekdays, weekday)) if text != "?"]
    if len(rules) > 1:
        _refuse(
            "Support for specifying both a day-of-week AND a day-of-month parameter is not implemented.",
            "put '?' in the day field that you do not use, as in '0 0 1 * * ?'",
        )
    return rules[0]


def _calendar(year: int, month: int) -> dict[int, int]:
    """Each day of the month with its weekday, Sunday being 1."""
    monday_based, length = monthrange(year, month)
    return {day: (monday_based + day) % 7 + 1 for day in range(1, length + 1)}


def _month_days(field: str) -> DayRule:
    special = re.fullmatch(r"(?:L(?:-(?P<back>\d+))?|(?P<day>\d+)(?=W))(?P<nearest>W)?", field, re.ASCII)
    if special is None:
        days = _values(field, _DAYS)
        return lambda year, month: [day for day in days if day <= 28 or day <= monthrange(year, month)[1]]
    fixed = _value(special["day"], _DAYS) if special["day"] else None
    if (back := int(special["back"] or 0)) > 30:
        _refuse("Offset from last day must be <= 30")

    def rule(year: int, month: int) -> list[int]:
        calendar = _calendar(year, month)
        target = fixed or len(calendar) - back
        if target not in calendar:
            return []
        working = (day for day, weekday in calendar.items() if weekday not in (_SATURDAY, _SUNDAY))
        return [min(working, key=lambda day: abs(day - target)) if special["nearest"] else target]

    return rule


def _weekdays(field: str) -> DayRule:
    chosen = slice(None)
    if special := re.fullmatch(r"(\w+?)(?:L|#(\d+))", field, re.ASCII):
        weekdays = [_value(special[1], _WEEKDAYS)]
        if special[2] and not 1 <= int(special[2]) <= 5:
            _refuse("A numeric value between 1 and 5 must follow the '#' option")
        chosen = slice(int(special[2]) - 1, int(special[2])) if special[2] else slice(-1, None)
    else:
        weekdays = [_SATURDAY] if field == "L" else _values(field, _WEEKDAYS)
    return lambda year, month: [day for day, kind in _calendar(year, month).items() if kind in weekdays][
        chosen
    ]
