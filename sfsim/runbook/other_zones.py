"""A cron expression in another time zone, where its hours may fall on the day before or the day after.

The post-copy class moves the hours itself, because only then is its user's zone known. The days are worked
out here, so that the Apex needs no cron parser.
"""

from datetime import datetime, timedelta, tzinfo

from sfsim.scheduler.cron_syntax import parse_cron

_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_DAYS_IN_EVERY_MONTH = 28
_DAY_MINUTES = 24 * 60


def day_fields(expression: str) -> list[str | None]:
    """Return the fields after the hours, for the day before, the same day and the day after.

    An entry is None if cron cannot express it, as with the day after the first Monday of a month.
    """
    same = " ".join(expression.split()[3:])
    return [_moved(expression, -1), same, _moved(expression, 1)]


def _moved(expression: str, step: int) -> str | None:
    fields, cron = expression.upper().split(), parse_cron(expression)
    day, month, weekday, year = [*fields[3:], "*"][:4]
    is_all_year = len(cron.months) == 12 and year == "*"
    if "W" in day or "#" in weekday or (weekday.endswith("L") and weekday != "L"):
        return None
    days = cron.days(2001, 1)  # That month begins on a Monday, and has 31 days.
    if len(days) == 31:
        return " ".join(expression.split()[3:]) if is_all_year else None
    if day == "?":
        moved = sorted({(each - 1 + step) % 7 for each in days})
        return f"? * {','.join(_WEEKDAYS[each] for each in moved)}" if is_all_year else None
    if "L" in day:
        return "1 * ?" if (day, step) == ("L", 1) and is_all_year else None
    if (days, step) == ([1], -1) and is_all_year:
        return "L * ?"
    moved = [each + step for each in days]
    if min(moved) < 1 or max(*days, *moved) > _DAYS_IN_EVERY_MONTH:
        return None
    return " ".join([",".join(map(str, moved)), month, *fields[5:]])


def first_day_without_expression(
    expression: str, own: tzinfo, other: tzinfo, now: datetime
) -> datetime | None:
    """The first day of the coming year on which no single expression has these times in the other zone."""
    cron, days = parse_cron(expression), dict(enumerate(day_fields(expression), -1))
    first_days: dict[int, datetime] = {}
    for moment in (now + timedelta(days=number) for number in range(366)):
        here, there = (moment.astimezone(zone).utcoffset() or timedelta() for zone in (other, own))
        first_days.setdefault((here - there) // timedelta(minutes=1), moment)
    for shift, moment in first_days.items():
        needed = {days.get((hour * 60 + cron.minute + shift) // _DAY_MINUTES) for hour in cron.hours}
        if len(needed) > 1 or None in needed:
            return moment.astimezone(own)
    return None
