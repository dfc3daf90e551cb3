"""The periods in which a timetable is rehearsed: the coming week, and later nights that differ from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from sfsim.analysis.timetable.calendar import DAYS_AHEAD, Calendar, Starts, members
from sfsim.analysis.timetable.constraints import Constraints, Shifts
from sfsim.analysis.timetable.times import DAY, HOUR
from sfsim.clock import DAY_MS, to_ms

_WEEK = 7
_NIGHTS_FOR_PAIRS = 7  # The most nights that are added only to see two rare jobs together.


@dataclass(frozen=True)
class TimeRange:
    start_ms: int
    end_ms: int


def first_week(now: datetime) -> TimeRange:
    return TimeRange(to_ms(now), to_ms(now) + _WEEK * DAY_MS)


def later_nights(
    constraints: Constraints, shifts: Shifts, calendar: Calendar, zone: ZoneInfo
) -> list[TimeRange]:
    """The nights to rehearse after the first week, each from noon to noon.

    Together with that week, they include a firing of every schedule, and a night on which each time zone's
    clocks go forward. A few more are added so that conflicting jobs are seen on the same night.
    """
    week = first_week(calendar.now)
    noons = [to_ms(datetime.combine(day, time(12), zone)) for day in calendar.dates]
    ahead = sum(1 << n for n, noon in enumerate(noons[:-1]) if noon > week.start_ms)
    in_week = sum(1 << n for n in members(ahead) if noons[n + 1] <= week.end_ms)
    jobs = {n: job for n, job in enumerate(constraints.jobs) if job.schedule}
    nights = {n: _nights(job.starts, shifts.get(n, 0), calendar, zone) for n, job in jobs.items()}
    # The week has every weekday, although its first and last nights are cut.
    rare = {n for n, job in jobs.items() if not _is_weekly(job.starts)}
    zones = sorted({job.starts.zone for job in jobs.values()}, key=str)
    needed = [*(nights[n] for n in sorted(rare)), *(_clocks_forward(each, noons) for each in zones)]
    # No rule keeps these apart, so only a rehearsal can show that they meet.
    needed += [
        nights[a] & nights[b] for a, b in constraints.inseparable if {a, b} <= jobs.keys() and {a, b} & rare
    ]
    pairs = {nights[n] & nights[other] for n in rare for other in constraints.conflicts[n] if other in jobs}
    chosen: list[int] = []
    for wanted, most in ((needed, DAYS_AHEAD), (sorted(pairs), _NIGHTS_FOR_PAIRS)):
        done = in_week | sum(1 << night for night in chosen)
        left = [each & ahead for each in wanted if each & ahead and not each & done]
        chosen += [night for night, _ in zip(_covering(left), range(most), strict=False)]
    return [TimeRange(noons[night], noons[night + 1]) for night in sorted(chosen)]


def _is_weekly(starts: Starts) -> bool:
    return starts.days >> _WEEK == starts.days & (1 << DAYS_AHEAD - _WEEK) - 1


def _nights(starts: Starts, shift: int, calendar: Calendar, zone: ZoneInfo) -> int:
    """The nights on which the schedule fires. A night belongs to the day of the noon before it."""
    ahead = (calendar.now.astimezone(zone).utcoffset() or timedelta()) - (
        calendar.now.astimezone(starts.zone).utcoffset() or timedelta()
    )
    later = (starts.shifted(shift)[0] + ahead // timedelta(minutes=1) - 12 * HOUR) // DAY
    return starts.days << later + 2 >> 2


def _clocks_forward(zone: ZoneInfo, noons: list[int]) -> int:
    offsets = [datetime.fromtimestamp(noon // 1000, zone).utcoffset() or timedelta() for noon in noons]
    return sum(1 << n for n in range(len(noons) - 1) if offsets[n + 1] > offsets[n])


def _covering(sets: list[int]) -> Iterator[int]:
    """Picks nights until each set has one, taking first the night that is in most sets."""
    while sets:
        yield (best := max(range(DAYS_AHEAD), key=lambda night: sum(each >> night & 1 for each in sets)))
        sets = [each for each in sets if not each >> best & 1]
