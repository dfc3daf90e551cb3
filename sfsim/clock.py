"""The org's simulated clock, and the parsing of times and durations that users give."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from sfsim.errors import InputError, did_you_mean

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
_UNIT_MS = {"s": 1000, "m": MINUTE_MS, "h": HOUR_MS, "d": DAY_MS, "w": 7 * DAY_MS}
_DURATION_PART = re.compile(
    r"\s*(\d{1,12}(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)\s*"
)
_MONTHS_OR_MINUTES = re.compile(r"\s*[\d.]+\s*M\s*(?:\Z|[\d.]+\s*[wdhWDH])")  # not 1H30M or 1M30S
_YEARS = range(1970, 2200)


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def from_ms(ms: int) -> datetime:
    return _EPOCH + ms * _MILLISECOND


@cache
def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        fix = did_you_mean(name, sorted(available_timezones())) or "use a name such as America/New_York"
        raise InputError(f"unknown time zone {name!r}", fix=fix) from None


def platform_zone_name(name: str) -> str:
    """Return the zone's name in Salesforce, which calls UTC "GMT"."""
    return "GMT" if name in ("UTC", "Etc/UTC") else name


def moment_ms(moment: str | date, zone: ZoneInfo) -> int:
    """A time given by a user. Without an offset it is read in `zone`."""
    try:
        parsed = datetime.fromisoformat(str(moment).strip().upper())
    except ValueError:
        raise InputError(f"{moment!r} is not a time", fix="write it as 2027-01-04T09:00:00Z") from None
    if parsed.year not in _YEARS:
        raise InputError(f"{moment} is outside the years {_YEARS[0]} to {_YEARS[-1]}")
    return to_ms(parsed if parsed.tzinfo else parsed.replace(tzinfo=zone))


def duration_ms(duration: str | timedelta) -> int:
    """A length of time given by a user, such as "7d", "90m" or "1h30m"."""
    if isinstance(duration, timedelta):
        length_ms = duration // _MILLISECOND
    else:
        if _MONTHS_OR_MINUTES.match(str(duration)):
            raise InputError(f"{duration!r} may mean months or minutes", fix="write it as 30d or 30m")
        text = str(duration).lower()
        if not text or _DURATION_PART.sub("", text):
            raise InputError(f"{duration!r} is not a length of time", fix="write it as 90m, 2h, 7d or 1d12h")
        length_ms = round(sum(float(n) * _UNIT_MS[unit[0]] for n, unit in _DURATION_PART.findall(text)))
    if not 0 <= length_ms <= 100 * 366 * DAY_MS:
        raise InputError(f"{duration} is not between nothing and a hundred years")
    return length_ms


class Clock:
    """The org's current time. Only the event loop moves it."""

    def __init__(self, now_ms: int) -> None:
        self.now_ms = now_ms
        self._stamped = 0, _EPOCH

    @property
    def now(self) -> datetime:
        return from_ms(self.now_ms)

    @property
    def stamp(self) -> datetime:
        """The current time, cut to whole seconds as a datetime field stores it."""
        if self._stamped[0] != self.now_ms:
            self._stamped = self.now_ms, from_ms(self.now_ms // 1000 * 1000)
        return self._stamped[1]
