"""The org's simulated clock, which counts milliseconds since 1970."""

from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from sfsim.errors import InputError
from sfsim.typed_times import parse_length, parse_moment, zone_advice

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
_YEARS = range(1970, 2200)
_FIXED_OFFSETS = {"EST": ("America/New_York", "America/Panama"), "MST": ("America/Denver", "America/Phoenix")}


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def from_ms(ms: int) -> datetime:
    return _EPOCH + ms * _MILLISECOND


@cache
def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f"unknown time zone {name!r}", fix=zone_advice(name)) from None


def typed_zone(name: str) -> ZoneInfo:
    """A zone given by a user. EST and MST name clocks that never change, and few who type them mean that."""
    if name in _FIXED_OFFSETS:
        meant, steady = _FIXED_OFFSETS[name]
        raise InputError(
            f"{name} is a fixed offset, which has no daylight saving time",
            fix=f"use {meant} or, for a clock that never changes, {steady}",
        )
    return zone_named(name)


def platform_zone_name(name: str) -> str:
    """Return the zone's name in Salesforce, which calls UTC "GMT"."""
    return "GMT" if name in ("UTC", "Etc/UTC") else name


def moment_ms(moment: str | date, zone: ZoneInfo) -> int:
    """A time given by a user. Without an offset it is read in `zone`."""
    parsed = parse_moment(str(moment), zone)
    if parsed.year not in _YEARS:
        raise InputError(f"{moment} is outside the years {_YEARS[0]} to {_YEARS[-1]}")
    return to_ms(parsed)


def duration_ms(duration: str | timedelta) -> int:
    """A length of time given by a user, such as "7d", "90m" or "1h30m"."""
    length_ms = (duration if isinstance(duration, timedelta) else parse_length(str(duration))) // _MILLISECOND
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
        if self._stamped[0] != (second := self.now_ms // 1000):
            self._stamped = second, datetime.fromtimestamp(second, UTC)
        return self._stamped[1]
