"""The times at which schedules were due, and did not fire."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from zoneinfo import ZoneInfo

from sfsim.clock import from_ms, zone_named
from sfsim.org import Org
from sfsim.scheduler.cron import fire_times, skipped_wall_time
from sfsim.scheduler.cron_triggers import SIMPLE_TRIGGER
from sfsim.scheduler.gaps import ScheduleGap
from sfsim.trace import NoteKind


@dataclass(frozen=True, order=True)
class Missed:
    at_ms: int
    schedule: str
    why: str
    in_clock_change: bool = False

    def due(self, zone: ZoneInfo) -> datetime:
        """The local time at which it was due. After a clock change, that time may not have existed."""
        return (
            skipped_wall_time(self.at_ms, zone)
            if self.in_clock_change
            else from_ms(self.at_ms).astimezone(zone)
        )


def missed_firings(org: Org, since_ms: int = 0) -> list[Missed]:
    """The missed firings, in time order."""
    return sorted({each for each in _missed(org) if each.at_ms >= since_ms})


def _missed(org: Org) -> Iterator[Missed]:
    for note in org.trace.notes:
        if note.kind in (NoteKind.FIRING_SKIPPED, NoteKind.CLOCK_CHANGE):
            yield Missed(note.at_ms, note.job, note.obstacle, note.kind is NoteKind.CLOCK_CHANGE)
        elif note.kind is NoteKind.INACTIVE_USER:
            yield Missed(note.at_ms, note.job, f"its user {note.obstacle} was inactive")
    gaps = org.scheduler.schedules.gaps
    for gap in (*gaps.all(), *gaps.left_open()):
        times = times_in(gap, org.database.clock.now_ms)
        yield from (Missed(at_ms, gap.name, "it had been aborted") for at_ms in times)


def times_in(gap: ScheduleGap, now_ms: int) -> list[int]:
    """The firings that an aborted schedule missed, until it was made again or until now."""
    until_ms = gap.remade_ms or now_ms
    recurs = gap.expression != SIMPLE_TRIGGER
    later = fire_times(gap.expression, zone_named(gap.timezone), gap.due_ms) if recurs else ()
    return [gap.due_ms, *takewhile(lambda at_ms: at_ms <= until_ms, later)] if gap.due_ms <= until_ms else []
