"""Times, lengths of time and time zones, as people type them.

Whatever has one meaning is read. Whatever has two, such as 1/5/2027, is refused with both.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import available_timezones

from sfsim.errors import InputError, did_you_mean

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_UNIT = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:(?:ee)?ks?)?"
_UNEVEN_UNIT = r"mo(?:n(?:th)?)?s?|y(?:(?:ea)?rs?)?"
_LENGTH_PART = re.compile(rf" ?(\d{{1,12}}(?:\.\d+)?|(?:an?|one)(?= )) ?({_UNIT})(?![a-z]),?(?: and(?= ))?")
_MONTHS_OR_MINUTES = re.compile(r"[\d.]+ ?M ?(?:\Z|[\d.]+ ?[wdhWDH])")  # not 1H30M or 1M30S

_HALF = r"[ap]\.?m\.?"
_TIME_OF_DAY = re.compile(rf"(\d\d?)(?:[:.]?([0-5]\d)(?::([0-5]\d))?)? ?({_HALF})?", re.ASCII)
_NAMED_TIMES = {"midnight": "00:00", "noon": "12:00pm"}
_DAY_THEN_TIME = re.compile(
    rf"(?P<day>.*?)(?:^|,? (?:at )?|(?<=\d)t)(?P<time>\d\d?(?::\d\d){{1,2}}(?: ?{_HALF})?|"
    rf"\d\d?(?:\.\d\d)? ?{_HALF}|noon|midnight) ?(?P<zone>[a-z]{{1,5}}|[-+]\d\d(?::?\d\d)?)?"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DAY_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")

# The zones that people mean by an abbreviation. Some abbreviations have several meanings.
_ZONES_MEANT = {
    "est edt et eastern": "America/New_York",
    "cst cdt ct central": "America/Chicago",
    "mst mdt mt mountain": "America/Denver or America/Phoenix",
    "pst pdt pt pacific": "America/Los_Angeles",
    "akst akdt": "America/Anchorage",
    "bst uk": "Europe/London",
    "cet cest": "Europe/Paris",
    "ist": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "jst": "Asia/Tokyo",
    "sgt": "Asia/Singapore",
    "aest aedt": "Australia/Sydney or Australia/Brisbane",
    "nzst nzdt": "Pacific/Auckland",
}
_NAME_A_ZONE = "use a name such as America/New_York"

# A word that is the rest of a time, when it follows one on a command line.
TIME_WORD = re.compile(
    rf"\d[-\d:.,/]*(?:{_UNIT}|{_HALF}|st|nd|rd|th)?,?|{_UNIT}|{_UNEVEN_UNIT}|{_HALF}|"
    rf"(?:{_MONTHS})(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?|noon|midnight|at|to|and|-|utc|gmt|[cemp][sd]t",
    re.IGNORECASE,
)


def parse_length(given: str) -> timedelta:
    """Read a length such as "7d", "1h30m" or "a day and 12 hours"."""
    text = " ".join(given.split())
    if _MONTHS_OR_MINUTES.match(text):
        raise InputError(f"{given!r} may mean months or minutes", fix="write it as 30d or 30m")
    text = text.lower()
    if not text or _LENGTH_PART.sub("", text):
        cause, fix = _why_no_length(text)
        raise InputError(f"{given!r} is not a length of time{cause}", fix=fix)
    parts = _LENGTH_PART.findall(text)
    seconds = sum((1 if n.isalpha() else float(n)) * _UNIT_SECONDS[unit[0]] for n, unit in parts)
    return timedelta(milliseconds=round(min(seconds * 1000, 1e15)))  # A timedelta cannot hold much more.


def _why_no_length(text: str) -> tuple[str, str]:
    if re.fullmatch(r"\d+(\.\d+)?", rest := _LENGTH_PART.sub("", text).strip()):
        return f": {rest} has no unit", f"write {rest}m, {rest}h or {rest}d"
    if re.search(rf"[\d ](?:{_UNEVEN_UNIT})(?![a-z])", text):
        return ": months and years differ in length", "write it in days, as 30d or 365d"
    if match := re.fullmatch(r"(\d{1,4}):(\d\d)", text):
        fix = "write {0}h{1}m or {0}m{1}s".format(*map(int, match.groups()))
        return ": it may mean hours and minutes, or minutes and seconds", fix
    is_time = _DAY_THEN_TIME.fullmatch(text.partition("-")[0]) or re.match(r"\d{4}-\d|tomorrow", text)
    return ": it says when, not how long" if is_time else "", "write it as 90m, 2h, 7d or 1d12h"


def parse_time_of_day(text: str) -> time | None:
    """Read "22:00", "2200", "10pm", "10:30 PM" or "noon". Return None for anything else."""
    text = text.strip().lower()
    if match := _TIME_OF_DAY.fullmatch(_NAMED_TIMES.get(text, text)):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        if not match[4] and hour < 24:
            return time(hour, minute, second)
        if match[4] and 1 <= hour <= 12:
            return time(hour % 12 + 12 * match[4].startswith("p"), minute, second)
    return None


def parse_moment(given: str, zone: tzinfo, now: datetime | None = None, *, at: time = time()) -> datetime:
    """Read a date, with or without a time. Without an offset it is in `zone`, and without a time it is `at`.

    With `now`, it may also be "now", "tomorrow 2am", or the next "10pm" or "Friday 22:00".
    """
    text = " ".join(given.lower().split())
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text.upper()), at, zone)
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.upper())
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    if now and text == "now":
        return now
    day, label = text, None
    try:
        if match := _DAY_THEN_TIME.fullmatch(text):
            if match["day"] and match["time"] == "midnight":
                raise _NoTime("midnight may mean the start or the end of that day", "write 00:00 or 23:59")
            if (found := parse_time_of_day(match["time"])) is None:
                raise _NoTime(f"no clock shows {match['time']}")
            day, label, at = match["day"], match["zone"], found
        elif not text.strip("-/., "):
            raise _NoTime
        now = now and now.astimezone(_named_offset(label) or zone)
        return _in_zone(datetime.combine(_day(day, at, now), at, zone), label)
    except _NoTime as refused:
        raise InputError(f"{given!r} is not a time{refused.cause}", fix=refused.fix) from None


class _NoTime(Exception):
    def __init__(self, cause: str = "", fix: str = "write it as 2027-01-04 09:00") -> None:
        self.cause, self.fix = cause and f": {cause}", fix


def _day(text: str, at: time, now: datetime | None) -> date:
    words = re.findall(r"[^-/., ]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text))
    weekday = next((n for n, name in enumerate(_WEEKDAYS) if words[:1] in ([name], [name[:3]])), None)
    rest = " ".join(words if weekday is None else words[1:])
    if rest in ("", "today", "tomorrow"):
        if now is None:
            raise _NoTime("it has no date")
        ahead = {"today": [0], "tomorrow": [1]}.get(rest, range(0 if at > now.time() else 1, 8))
        days = {now.date() + timedelta(days=n) for n in ahead}
    else:
        days = set()
        for form in _DAY_FORMATS:
            with suppress(ValueError):
                days.add(datetime.strptime(rest, form).date())
        if len(days) > 1:
            raise _NoTime("it may mean {} or {}".format(*sorted(days)), "write the one that you mean")
        if not days and re.search(r"\d{4}", rest):
            raise _NoTime("there is no such day" if re.fullmatch(r"\d+ \d+ \d+", rest) else "")
        if not days:
            raise _NoTime("it has no year of four digits" if re.search(r"\d", rest) else "")
    if fitting := [day for day in days if weekday in (None, day.weekday())]:
        return min(fitting)
    raise _NoTime(f"{min(days)} is a {min(days):%A}")


def _named_offset(label: str | None) -> tzinfo | None:
    with suppress(ValueError):
        return (
            UTC if label in ("z", "utc", "gmt") else datetime.fromisoformat(f"2000-01-01T00:00{label}").tzinfo
        )
    return None


def _in_zone(moment: datetime, label: str | None) -> datetime:
    """Apply the offset or abbreviation after a time. Only the zone's own abbreviations are unambiguous."""
    if label is None:
        return moment
    if offset := _named_offset(label):
        return moment.replace(tzinfo=offset)
    for reading in (moment, moment.replace(fold=1)):  # An hour comes twice when the clocks go back.
        if reading.tzname() == label.upper():
            return reading
    fix = "leave it out for the org's own zone, or write an offset such as -05:00"
    raise _NoTime(f"{label.upper()} is not the name of the time in {moment.tzinfo} on that day", fix)


def zone_advice(name: str) -> str:
    """Say which zone a name may mean. It is always a place, as a fixed offset misses the clock changes."""
    text = name.strip().lower().replace(" ", "_")
    for short_names, meant in _ZONES_MEANT.items():
        if re.sub(r"[-+\d].*|(_standard|_daylight)?_time", "", text) in short_names.split():
            return f"did you mean {meant}?"
    if re.fullmatch(r"(utc|gmt)?_?[-+][\d:.]+", text):
        return f"an offset does not say when the clocks change, so {_NAME_A_ZONE}"
    places = sorted(each for each in available_timezones() if "/" in each and not each.startswith("Etc/"))
    # This also finds the name in Salesforce's label, "(GMT+01:00) Central European Time (Europe/Paris)".
    named = (each for each in places if each.lower() in text or each.lower().endswith(f"/{text}"))
    if place := max(named, key=len, default=None):
        return f"did you mean {place}?"
    return did_you_mean(name, [*places, "UTC", "GMT"]) or _NAME_A_ZONE
