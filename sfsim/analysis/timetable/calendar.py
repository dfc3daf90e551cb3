"""The minutes that jobs occupy over the coming months.

Sets of days and of minutes are integers, with one bit for each member. Most days are alike, so all the runs
of a job fit in a few pairs of such sets, and two jobs can be compared in microseconds.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sfsim.analysis.timetable.times import DAY
from sfsim.scheduler.cron_syntax import parse_cron

DAYS_AHEAD = 460  # Within fifteen months, the first of a month falls on every day of the week.
_WHOLE_DAY = (1 << DAY) - 1
_MINUTE = timedelta(minutes=1)

# Each pair is a set of UTC days, and the minutes occupied on each of them.
Occupancy = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Starts:
    """When a schedule fires, by the clock of its own time zone."""

    zone: ZoneInfo
    days: int
    times: tuple[int, ...]

    @property
    def is_frequent(self) -> bool:
        return len(self.times) > 1

    def shifted(self, shift: int) -> list[int]:
        return [(each + shift) % DAY for each in self.times]


def overlap(one: Occupancy, other: Occupancy) -> bool:
    return any(days & theirs and minutes & taken for days, minutes in one for theirs, taken in other)


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class Calendar:
    """The days from yesterday on. Bit n of a set of days stands for `dates[n]`."""

    def __init__(self, now: datetime) -> None:
        self.now = now
        first = now.astimezone(UTC).date() - timedelta(days=1)
        self.dates = [first + timedelta(days=n) for n in range(DAYS_AHEAD)]
        self.every_day = (1 << DAYS_AHEAD) - 1
        self._kinds: dict[ZoneInfo, dict[tuple[int, int], int]] = {}
        self._days: dict[tuple[str, date | None], int] = {}

    def days_of(self, expression: str, last: date | None = None) -> int:
        if (key := (" ".join(expression.split()[3:]), last)) not in self._days:
            cron = parse_cron(expression)
            months = {(day.year, day.month) for day in self.dates}
            wanted = ((year, month) for year, month in months if year in cron.years and month in cron.months)
            due = {date(year, month, day) for year, month in wanted for day in cron.days(year, month)}
            self._days[key] = sum(
                1 << n for n, day in enumerate(self.dates) if day in due and day <= (last or day)
            )
        return self._days[key]

    def occupancy(self, starts: Starts, shift: int, minutes: int) -> Occupancy:
        """What the job occupies after a shift. `minutes` is `Footprint.minutes`, counted from each start."""
        found = []
        for days in self._alike(starts):
            taken = 0
            for start in starts.shifted(shift):
                first, second = self._offsets(starts.zone, days, start)
                if first >= second:  # A day is added, so that no bit position is negative.
                    taken |= minutes << DAY + start - second
            for later in range(taken.bit_length() // DAY + 1):
                if part := taken >> later * DAY & _WHOLE_DAY:
                    found.append((days << later, part))
        return tuple(found)

    def skipped_on(self, starts: Starts, shift: int) -> date | None:
        """The first day on which the clocks go forward over one of its times."""
        return min((day for day, step in self._changes(starts, shift) if step > 0), default=None)

    def is_repeated(self, starts: Starts, shift: int) -> bool:
        return any(step < 0 for _, step in self._changes(starts, shift))

    def clock_differences(self, starts: Starts, other: ZoneInfo) -> set[int]:
        """By how many minutes the other zone's clock is ahead, on the days that the schedule fires."""
        if other == starts.zone:
            return {0}
        return {
            theirs - own
            for (own, own_later), days in self._kinds_of_day(starts.zone).items()
            for (theirs, theirs_later), their_days in self._kinds_of_day(other).items()
            if own == own_later and theirs == theirs_later and days & their_days & starts.days
        }

    def distances(self, one: Starts, other: Starts) -> set[int]:
        """The minutes from a firing of one job to the other's firings within a day, at today's offsets."""
        ahead = _offset(one.zone, self.now.astimezone(one.zone)) - _offset(
            other.zone, self.now.astimezone(other.zone)
        )
        days_later = [n for n in range(-2, 3) if one.days << n + 2 & other.days << 2]
        apart = {theirs - own + ahead for own in one.times for theirs in other.times}
        return {each + n * DAY for each in apart for n in days_later if abs(each + n * DAY) < DAY}

    def busiest_days(self, jobs: Iterable[tuple[Starts, int]]) -> int:
        """A set of sample days, such that no other day has more of these jobs at once, whatever their times.

        Each job is given with its length in minutes.
        """
        reached = {
            (days & starts.days) << later
            for starts, length in jobs
            for offsets, days in self._kinds_of_day(starts.zone).items()
            for later in range((DAY - max(offsets)) // DAY, (2 * DAY - min(offsets) + length) // DAY + 1)
        }
        sets = sorted(reached)
        kinds = {
            sum((days >> day & 1) << n for n, days in enumerate(sets)): day for day in range(DAYS_AHEAD + 4)
        }
        return sum(1 << day for kind, day in kinds.items() if not any(kind | k == k != kind for k in kinds))

    def _changes(self, starts: Starts, shift: int) -> Iterator[tuple[date, int]]:
        """The clock changes that hit one of its times.

        An hourly schedule still fires hourly, so it has none.
        """
        for days in self._alike(starts) if len(starts.times) < 24 else ():
            for start in starts.shifted(shift):
                first, second = self._offsets(starts.zone, days, start)
                if first != second:
                    yield self.dates[next(members(days))], second - first

    def _alike(self, starts: Starts) -> Sequence[int]:
        return [own for days in self._kinds_of_day(starts.zone).values() if (own := days & starts.days)]

    def _kinds_of_day(self, zone: ZoneInfo) -> dict[tuple[int, int], int]:
        """Groups the days by the zone's UTC offset at their beginning and at their end."""
        if zone not in self._kinds:
            kinds = self._kinds[zone] = {}
            for n, day in enumerate(self.dates):
                midnight = datetime.combine(day, time())
                kind = _offset(zone, midnight), _offset(zone, midnight + timedelta(days=1))
                kinds[kind] = kinds.get(kind, 0) | 1 << n
        return self._kinds[zone]

    def _offsets(self, zone: ZoneInfo, days: int, start: int) -> tuple[int, int]:
        """The two possible UTC offsets of a local time. They differ if a clock change skips or repeats it."""
        wall = datetime.combine(self.dates[next(members(days))], time(*divmod(start, 60)))
        return _offset(zone, wall), _offset(zone, wall.replace(fold=1))


def _offset(zone: ZoneInfo, wall: datetime) -> int:
    return (zone.utcoffset(wall) or timedelta()) // _MINUTE
