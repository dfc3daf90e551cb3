"""Dates and times, as the API, reports and spreadsheets spell them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from sfsim.data.load.sheet import BadCell

YEARS_AHEAD = 10  # a two-digit year is at most this far in the future
ORDERS = ("dmy", "mdy", "ymd")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6}
_ZONE_HOURS |= {"pst": -8, "pdt": -7, "cet": 1, "cest": 2}
_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)?"
    rf"\s?(?P<zone>{'|'.join(_ZONE_HOURS)})?\s?(?P<offset>[-+]\d\d?(?::?\d\d)?)?"
)
_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? "
_DAY = rf"{_PART}[-/., ]{{1,2}}{_PART}[-/., ]{{1,2}}{_PART}\.?|(\d{{8}})"
_MOMENT = re.compile(rf"(?:{_WEEKDAY})?(?:{_DAY})(?:(?:t|,?\s\s?| at ){_TIME})?", re.IGNORECASE)
_TIME_ALONE = re.compile(_TIME, re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_EXPORTED = re.compile(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.000)?(?:Z|\+0000)")
_NOT_A_DATE = "write it as 2027-01-31 or 2027-01-31T09:30:00Z, or leave the cell empty"


def has_time(text: str) -> bool:
    return ":" in text


def is_date(text: str) -> bool:
    """Whether this is surely a date, in a column about which nothing else is known."""
    match = _MOMENT.fullmatch(text)
    if not match or match[4] or not (re.search(r"\d{4}", text) or "/" in text):
        return False
    for order in ORDERS:
        with suppress(BadCell):
            return bool(DateReader((order,), UTC, 2000).day(text))
    return False


def are_iso(texts: Iterable[str]) -> bool:
    return all(map(_ISO.match, texts))


def exported_moments(texts: Sequence[str]) -> list[datetime] | None:
    """None unless all are in UTC and whole seconds, as exports write them. Quicker than a DateReader."""
    if all(map(_EXPORTED.fullmatch, texts)):
        with suppress(ValueError):
            return list(map(datetime.fromisoformat, texts))
    return None


def date_orders(texts: Iterable[str], orders: Sequence[str] = ORDERS) -> Sequence[str]:
    """The orders that fit all these dates. A date that fits none is left for its reader to refuse."""
    for text in texts:
        if len(orders) == 1:
            break
        match = None if _ISO.match(text) else _MOMENT.fullmatch(text)
        if match and not match[4] and len(match[1]) <= 2 and (match[1] + match[2]).isdigit():
            orders = list(DateReader(orders, UTC, 2000).readings(match[1], match[2], match[3])) or orders
    return orders


class DateReader:
    """Reads the dates of a column, and remembers what it had to assume."""

    def __init__(self, orders: Sequence[str], zone: tzinfo | None, this_year: int) -> None:
        """Without a zone, a time must have an offset."""
        self._orders = orders
        self._zone = zone
        self.last_year = this_year + YEARS_AHEAD
        self.assumed_zone = False
        self.assumed_century = False

    def day(self, text: str) -> date:
        """The date as it is written, ignoring any time after it."""
        return self._parse(text).date()

    def moment(self, text: str) -> datetime:
        moment = self._parse(text)
        if moment.tzinfo is None:
            if self._zone is None:
                fix = "name it with --timezone, such as --timezone UTC for a Data Export"
                raise BadCell("has no offset, and nothing in the file shows its time zone", fix)
            self.assumed_zone = True
            moment = moment.replace(tzinfo=self._zone)
        try:
            return moment.astimezone(UTC)
        except OverflowError:
            raise BadCell("is not a date", _NOT_A_DATE) from None

    def _parse(self, text: str) -> datetime:
        if _ISO.match(text):
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                pass
        match = _MOMENT.fullmatch(text)
        if match is None:
            if re.fullmatch(r"\d{5}([.,]\d+)?|#+", text):
                raise BadCell(
                    "is a spreadsheet's stand-in for a date", "format the column as dates, and save again"
                )
            raise BadCell("is not a date", _NOT_A_DATE)
        try:
            day = date.fromisoformat(match[4]) if match[4] else self._day(match[1], match[2], match[3])
            return datetime.combine(day, _time(match) if match["hour"] else time())
        except ValueError:
            raise BadCell("is not a date", _NOT_A_DATE) from None

    def _day(self, first: str, second: str, third: str) -> date:
        if len(first) == 4 and first.isdigit():
            return self._date(first, second, third)
        if first.isalpha():
            return self._date(third, first, second)
        if second.isalpha():  # spreadsheets write 26-Jan-13 with the day first
            is_year_first = len(third) <= 2 and list(self._orders) == ["ymd"]
            return self._date(first, second, third) if is_year_first else self._date(third, second, first)
        found = self.readings(first, second, third)
        if len(days := set(found.values())) == 1:
            return days.pop()
        if days:
            problem = f"could be {' or '.join(map(str, found.values()))}, and no date in the file settles it"
            raise BadCell(problem, f"say which with {' or '.join(f'--dates {order}' for order in found)}")
        if DateReader(ORDERS, UTC, 2000).readings(first, second, third):
            fix = "use one order in the whole file, and name it with --dates dmy, mdy or ymd"
            raise BadCell(f"is not a date in the order {' or '.join(self._orders)}", fix)
        raise ValueError(first)

    def readings(self, *parts: str) -> dict[str, date]:
        """The day that three numbers stand for, in each order that fits them."""
        found = {}
        for order in self._orders:
            with suppress(ValueError):
                found[order] = self._date(*(parts[order.index(letter)] for letter in "ymd"))
        return found

    def _date(self, year: str, month: str, day: str) -> date:
        if len(year) not in (2, 4):
            raise ValueError(year)
        if len(year) == 4:
            return date(int(year), _month(month), int(day))
        found = date(self.last_year - (self.last_year - int(year)) % 100, _month(month), int(day))
        self.assumed_century = True
        return found


def read_time(text: str) -> time:
    with suppress(ValueError):
        if match := _TIME_ALONE.fullmatch(text):
            return _time(match).replace(tzinfo=None)
    raise BadCell("is not a time of day", "write it as 09:30:00")


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    return [name[: len(text)] for name in _MONTHS].index(text.lower()) + 1


def _time(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if match["half"]:
        if hour > 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    milliseconds = int((match["fraction"] or "").ljust(3, "0")[:3])
    return time(hour, int(match["minute"]), int(match["second"] or 0), milliseconds * 1000, _zone(match))


def _zone(match: re.Match[str]) -> tzinfo | None:
    if offset := match["offset"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
        return timezone(timedelta(hours=hours, minutes=minutes) * (-1 if offset[0] == "-" else 1))
    return timezone(timedelta(hours=_ZONE_HOURS[match["zone"].lower()])) if match["zone"] else None
