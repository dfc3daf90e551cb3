"""When a set of business hours is open, given its week and its holidays."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import TypedDict

from sfsim.clock import zone_named
from sfsim.errors import Unsupported
from sfsim.schema.calendar_names import MONTHS, WEEKDAYS
from sfsim.store.states import StateTable
from sfsim.store.store import Store
from sfsim.store.table import Row

_INSTANCES = ("First", "Second", "Third", "Fourth")
_DAY_MINUTES = 24 * 60
_CLOSED_DAYS_MAX = 3_660
Span = tuple[datetime, datetime]  # in GMT; the end is exclusive


class _Observed(TypedDict):
    holidays: list[str]  # the Ids of those that suspend the hours


# By the name of the hours, for those that a project defines. SOQL has no object for these links.
HOLIDAY_LINKS = StateTable[_Observed]("holiday links")


def default_hours(timezone: str) -> Row:
    """Documented: those of a new org run from midnight to midnight on every day."""
    week = {f"{day}{edge}Time": time() for day in WEEKDAYS for edge in ("Start", "End")}
    return week | {"Name": "Default", "IsDefault": True, "IsActive": True, "TimeZoneSidKey": timezone}


class OpeningHours:
    def __init__(self, store: Store, hours: Row) -> None:
        self._hours = hours
        self._zone = zone_named(hours.get("TimeZoneSidKey") or store.organization["TimeZoneSidKey"])
        links = store.state(HOLIDAY_LINKS).get(hours["Name"])
        self._holidays = store.table("Holiday").get_many(links["holidays"] if links else [])

    def is_open(self, moment: datetime) -> bool:
        return any(start <= moment < end for start, end in self._spans_of(self._day_of(moment)))

    def next_opening(self, moment: datetime) -> datetime:
        return next(max(start, moment) for start, end in self._spans_from(moment, 1) if end > moment)

    def between(self, first: datetime, last: datetime) -> timedelta:
        if last < first:
            return -self.between(last, first)
        first_day = self._day_of(first)
        days = (first_day + timedelta(n) for n in range((self._day_of(last) - first_day).days + 1))
        overlaps = (min(end, last) - max(start, first) for day in days for start, end in self._spans_of(day))
        return sum((overlap for overlap in overlaps if overlap > timedelta()), timedelta())

    def add(self, moment: datetime, interval: timedelta) -> datetime:
        """Assumed: an interval that runs out at closing time ends then, not at the next opening."""
        direction, left = -1 if interval < timedelta() else 1, abs(interval)
        for start, end in self._spans_from(moment, direction):
            edge = max(start, moment) if direction > 0 else min(end, moment)
            room = end - edge if direction > 0 else edge - start
            if room > timedelta() and left <= room:
                return edge + direction * left
            left -= max(room, timedelta())
        raise AssertionError("the spans never end")

    def _day_of(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()

    def _spans_from(self, moment: datetime, direction: int) -> Iterator[Span]:
        day, closed_days = self._day_of(moment), 0
        while closed_days < _CLOSED_DAYS_MAX:
            spans = self._spans_of(day)
            yield from spans[::direction]
            day, closed_days = day + timedelta(direction), 0 if spans else closed_days + 1
        raise Unsupported(f"a calculation with the business hours {self._hours['Name']}, which never open")

    def _spans_of(self, day: date) -> list[Span]:
        opens, closes = (self._hours.get(f"{WEEKDAYS[day.weekday()]}{edge}Time") for edge in ("Start", "End"))
        if opens is None or closes is None:
            return []
        spans = [(_minutes(opens), _minutes(closes) or _DAY_MINUTES)]
        for holiday in (each for each in self._holidays if falls_on(each, day)):
            since, until = _suspended(holiday)
            spans = [
                part for start, end in spans for part in ((start, min(end, since)), (max(start, until), end))
            ]
        return [(self._moment(day, start), self._moment(day, end)) for start, end in spans if start < end]

    def _moment(self, day: date, minutes: int) -> datetime:
        return (datetime.combine(day, time(), self._zone) + timedelta(minutes=minutes)).astimezone(UTC)


def _minutes(of_day: time) -> int:
    return of_day.hour * 60 + of_day.minute


def _suspended(holiday: Row) -> tuple[int, int]:
    if holiday.get("IsAllDay"):
        return 0, _DAY_MINUTES
    return holiday.get("StartTimeInMinutes", 0), holiday.get("EndTimeInMinutes") or _DAY_MINUTES


def falls_on(holiday: Row, day: date) -> bool:
    if not holiday.get("IsRecurrence"):
        return holiday.get("ActivityDate") == day
    first = holiday.get("RecurrenceStartDate") or holiday.get("ActivityDate") or date.min
    if not first <= day <= holiday.get("RecurrenceEndDateOnly", date.max):
        return False
    interval, kind = holiday.get("RecurrenceInterval") or 1, holiday.get("RecurrenceType", "")
    if kind == "RecursDaily":
        return (day - first).days % interval == 0
    if kind == "RecursEveryWeekday":
        return day.weekday() < 5
    if kind == "RecursWeekly":  # weeks begin on Sunday
        weeks = ((day - first).days + first.isoweekday() % 7) // 7
        return weeks % interval == 0 and _is_in_mask(holiday, day)
    if kind.startswith("RecursMonthly"):
        is_month = ((day.year - first.year) * 12 + day.month - first.month) % interval == 0
    else:
        is_month = holiday.get("RecurrenceMonthOfYear") == MONTHS[day.month - 1]
    return is_month and _is_day_of_month(holiday, day)


def _is_day_of_month(holiday: Row, day: date) -> bool:
    length = monthrange(day.year, day.month)[1]
    if not holiday.get("RecurrenceType", "").endswith("Nth"):
        return bool(day.day == min(holiday.get("RecurrenceDayOfMonth", 0), length))
    candidates = [number for number in range(1, length + 1) if _is_in_mask(holiday, day.replace(day=number))]
    instance = holiday.get("RecurrenceInstance")
    return (
        bool(candidates)
        and day.day == candidates[_INSTANCES.index(instance) if instance in _INSTANCES else -1]
    )


def _is_in_mask(holiday: Row, day: date) -> bool:
    """Sunday is 1, Monday 2, Tuesday 4 and so on."""
    return bool(holiday.get("RecurrenceDayOfWeekMask", 0) >> day.isoweekday() % 7 & 1)
