"""What `suggest` gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from zoneinfo import ZoneInfo

from sfsim.analysis.finding import Finding, Severity
from sfsim.analysis.timetable.jobs import TimetableJob
from sfsim.analysis.timetable.observer import Span
from sfsim.analysis.timetable.rehearsing import RehearsalResult, ScheduleChanges
from sfsim.analysis.timetable.times import DAY, TimeWindow, moved
from sfsim.clock import from_ms
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.runbook.scripts import Script

# The kinds of finding that come from when jobs run, and not from what they do.
_COLLISIONS = ("overlap", "lock-wait", "held-batch", "scheduled-twice", "clock-change")


class Verdict(StrEnum):
    PROVED = "proved"  # Its rehearsals had no collision and no error.
    NOT_PROVED = "not_proved"
    NO_FIT = "no_fit"  # The search found no time for some jobs.


@dataclass(frozen=True)
class Move:
    job: TimetableJob
    shift: int  # in minutes
    why: str

    @property
    def old(self) -> str:
        assert self.job.schedule
        return self.job.schedule.expression

    @property
    def new(self) -> str:
        return moved(self.old, self.shift)

    @property
    def crosses_midnight(self) -> bool:
        starts = self.job.starts
        return not starts.is_frequent and not 0 <= starts.times[0] + self.shift < DAY


@dataclass(frozen=True)
class TimetableOutcome:
    """The rehearsals of one timetable at one level of costs."""

    rehearsals: Sequence[RehearsalResult]
    skipped: Mapping[str, date]  # the schedules that a clock change will skip

    @property
    def spans(self) -> list[Span]:
        return [span for each in self.rehearsals for span in each.spans]

    @property
    def findings(self) -> list[Finding]:
        """A finding that occurs in several rehearsals is listed once."""
        found: dict[tuple[object, ...], Finding] = {}
        for finding in (finding for each in self.rehearsals for finding in each.findings):
            found.setdefault((finding.kind, finding.subject, finding.severity, finding.colliding), finding)
        return list(found.values())

    @property
    def collisions(self) -> list[Finding]:
        """The findings that timing causes, including errors that followed a wait for a lock."""
        found = self.findings
        waiters = {each.subject for each in found if each.kind == "lock-wait"}
        return [
            each for each in found if each.kind in _COLLISIONS or (each.colliding and each.subject in waiters)
        ]

    @property
    def colliding(self) -> list[str]:
        """The schedules whose jobs overlapped or waited for locks, or else the classes of those jobs."""
        found = (each for part in self.rehearsals for each in part.findings if len(each.colliding) == 2)
        return sorted({name for each in found for name in each.schedules or each.colliding})

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.severity is Severity.ERROR]

    @property
    def flex_waits(self) -> dict[str, int]:
        """The longest flex queue wait of each schedule that had one."""
        waits = sorted((each for each in self.spans if each.flex_wait_ms), key=lambda each: each.flex_wait_ms)
        return {each.name: each.flex_wait_ms for each in waits}

    @property
    def is_clear(self) -> bool:
        return not (self.collisions or self.flex_waits or self.skipped)


@dataclass(frozen=True)
class Proposal:
    zone: ZoneInfo
    window: TimeWindow | None
    jobs: Sequence[TimetableJob]
    moves: Sequence[Move]
    fewest: int  # No timetable for the measured durations has fewer moves than this.
    stuck: Mapping[str, str]  # The jobs for which no time was found, each with the reason.
    broken: Mapping[str, str]  # By job, a rule that the proof showed it to break.
    before: TimetableOutcome
    after: TimetableOutcome | None  # None if no timetable fits
    doubled: TimetableOutcome | None
    changes: ScheduleChanges
    scripts: Sequence[Script]
    disclosure: Disclosure

    @property
    def verdict(self) -> Verdict:
        if not (self.after and self.doubled):
            return Verdict.NO_FIT
        is_clear = self.after.is_clear and self.doubled.is_clear and not self.broken
        return Verdict.PROVED if is_clear and not self.after.errors else Verdict.NOT_PROVED

    @property
    def in_the_way(self) -> list[str]:
        """The jobs that still have a problem at the proposed times."""
        outcomes = filter(None, (self.after, self.doubled))
        names = {name for each in outcomes for name in (*each.colliding, *each.flex_waits, *each.skipped)}
        return sorted({*names, *self.broken})

    @property
    def nights(self) -> list[datetime]:
        """When each rehearsed period begins. The first is the full week."""
        rehearsals = (self.after or self.before).rehearsals
        return [from_ms(each.spec.time_range.start_ms).astimezone(self.zone) for each in rehearsals]
