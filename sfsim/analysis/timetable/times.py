"""Times of day as minutes after midnight: the user's window, and cron expressions that are moved."""

import re
from dataclasses import dataclass

from sfsim.errors import InputError
from sfsim.scheduler.cron_syntax import parse_cron

HOUR = 60
DAY = 24 * HOUR
_WINDOW = re.compile(r"\s*(\d\d?):([0-5]\d)\s*[-\u2013]\s*(\d\d?):([0-5]\d)\s*", re.ASCII)


@dataclass(frozen=True)
class TimeWindow:
    """The hours in which jobs are to start and end, by the org's clock."""

    start: int
    length: int

    @classmethod
    def of(cls, text: str) -> "TimeWindow":
        fix = "write it as 00:00-06:00, or as 22:00-05:00 across midnight"
        if not (match := _WINDOW.fullmatch(text)):
            raise InputError(f"{text!r} is not a window", fix=fix)
        start, end = (int(match[n]) * HOUR + int(match[n + 1]) for n in (1, 3))
        if start >= DAY or end > DAY:
            raise InputError(f"the window {text} has an hour that no clock shows", fix=fix)
        if start == end:
            raise InputError(f"the window {text} ends when it starts", fix="leave it out to allow any hour")
        return cls(start, end - start if end > start else end + DAY - start)

    @property
    def crosses_midnight(self) -> bool:
        return self.start + self.length > DAY

    def holds(self, start: int, length: int) -> bool:
        return self.length == DAY or (start - self.start) % DAY + length <= self.length

    def __str__(self) -> str:
        return f"{clock_time(self.start)}-{clock_time(self.start + self.length)}"


def clock_time(minute: int) -> str:
    return "{:02}:{:02}".format(*divmod(minute % DAY, HOUR))


def start_times(expression: str) -> tuple[int, ...]:
    cron = parse_cron(expression)
    return tuple(hour * HOUR + cron.minute for hour in cron.hours)


def moved(expression: str, shift: int) -> str:
    """The expression with its minute and hours shifted. Unchanged hours keep their original spelling."""
    fields, old = expression.split(), start_times(expression)
    hours = sorted((time + shift) % DAY // HOUR for time in old)
    fields[1] = str((old[0] + shift) % HOUR)
    if hours != [time // HOUR for time in old]:
        fields[2] = ",".join(map(str, hours))
    return " ".join(fields)


def shown_times(expression: str) -> str:
    """Such as "01:30", "01:30, 13:30" or "hourly at :15"."""
    times = start_times(expression)
    if len(times) == 24:
        return f"hourly at :{times[0]:02}"
    if len(times) > 3:
        return f"{clock_time(times[0])} to {clock_time(times[-1])}, {len(times)} times"
    return ", ".join(map(clock_time, times))
