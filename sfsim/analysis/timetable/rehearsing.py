"""Rehearses a timetable. A rehearsal depends only on an org and plain values, so any worker can run it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sfsim.analysis.checks import findings
from sfsim.analysis.finding import Finding
from sfsim.analysis.timetable.footprints import Footprint
from sfsim.analysis.timetable.jobs import timed_schedules
from sfsim.analysis.timetable.observer import FootprintObserver, Span
from sfsim.analysis.timetable.time_ranges import TimeRange
from sfsim.clock import DAY_MS, HOUR_MS, from_ms, to_ms
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.org import Org
from sfsim.scheduler.cron_triggers import Schedule, why_one_shot
from sfsim.schema.unknowns import Unknown
from sfsim.store.states import CALLOUT_MOCKS

_OVERTIME_MS = 2 * DAY_MS  # How long a rehearsal waits for the runs that began in it.
_RUN_UP_MS = HOUR_MS
_STEP = "15m"
_TRENDS = ("schedule-slots", "storage")  # A single night cannot show where these are heading.


@dataclass(frozen=True)
class ScheduleChanges:
    """A timetable as the user receives it: a schedule file, and the moves to make by hand."""

    schedule_file: str = ""
    by_hand: Mapping[str, str] = field(default_factory=dict)  # new expressions, by name

    def apply(self, org: Org) -> None:
        if self.schedule_file:
            with TemporaryDirectory() as folder:
                path = Path(folder, "timetable.yaml")
                path.write_text(self.schedule_file, encoding="utf-8")
                org.apply_schedules(path)
        schedules = org.scheduler.schedules
        for name, expression in self.by_hand.items():
            schedules.change_times(schedules.require_named(name), expression)


@dataclass(frozen=True)
class RehearsalSpec:
    """What to rehearse."""

    time_range: TimeRange
    changes: ScheduleChanges = field(default_factory=ScheduleChanges)
    factor: int = 1  # Multiplies every time cost.
    only: str | None = None  # If set, only this schedule fires, and only once.


@dataclass(frozen=True)
class RehearsalResult:
    spec: RehearsalSpec
    footprints: dict[str, Footprint]
    spans: list[Span]
    findings: list[Finding]
    remade: list[str]  # The schedules that a job aborted, or recreated with other times.
    unknowns: tuple[Unknown, ...]

    def without_footprints(self) -> "RehearsalResult":
        return replace(self, footprints={})


def alone(org: Org) -> list[RehearsalSpec]:
    """A rehearsal for each schedule by itself. Otherwise another job could take the records it would read."""
    return [
        RehearsalSpec(TimeRange(at_ms - 1, at_ms + 1), only=each.name)
        for each in timed_schedules(org)
        if each.next_fire and (at_ms := max(to_ms(each.next_fire), to_ms(org.now)))
    ]


def rehearse(source: Org, spec: RehearsalSpec) -> RehearsalResult:
    org, time_range = source.fork(), spec.time_range
    spec.changes.apply(org)
    if spec.factor != 1:
        _multiply_costs(org, spec.factor)
    is_later = time_range.start_ms > to_ms(org.now)
    _skip_to(org, time_range.start_ms, spec.only)
    recurring = {each.name: each.expression for each in _recurring(org)}
    org.observe(observer := FootprintObserver(org, spec.factor))
    org.advance(from_ms(time_range.end_ms) - min(org.now, from_ms(time_range.end_ms)))
    if spec.only:
        _silence(org, org.scheduler.schedules.id_named(spec.only))
    while observer.is_busy(time_range.end_ms) and to_ms(org.now) < time_range.end_ms + _OVERTIME_MS:
        org.advance(_STEP)
    footprints, spans = observer.results(f" {spec.only} {time_range.start_ms}")
    found = [] if spec.only else findings(org, from_ms(time_range.start_ms + 1))
    left = {each.name: each.expression.split() for each in org.schedules()}
    return RehearsalResult(
        spec,
        footprints,
        [each for each in spans if time_range.start_ms <= each.start_ms <= time_range.end_ms],
        [each for each in found if not (is_later and each.kind in _TRENDS)],
        [name for name, was in recurring.items() if not spec.only and left.get(name) != was.split()],
        Disclosure.of_runs(org.database.store).unknowns,
    )


def _multiply_costs(org: Org, factor: int) -> None:
    """Costs in steps are multiples of a statement's cost, so they scale with it. Bytes are not time."""
    costs = asdict(org.settings.cost_table)
    timed = {name: cost * factor for name, cost in costs.items() if not name.endswith(("_steps", "_bytes"))}
    org.configure(costs=costs | timed)
    for url, mock in list(org.database.store.state(CALLOUT_MOCKS).items()):
        org.mock_callout(url, mock["status"], mock["body"], mock["duration_ms"] * factor)


def _recurring(org: Org) -> list[Schedule]:
    return [each for each in timed_schedules(org) if not why_one_shot(each.expression, by_job=False)]


def _skip_to(org: Org, at_ms: int, only: str | None) -> None:
    """Jumps the clock forward, skipping the firings in between. With `only`, other schedules never fire.

    The silenced schedules stay listed, so that no watchdog job recreates them. The clock stops an hour early,
    so that jobs which are under way, or which start themselves, are running again by `at_ms`.
    """
    clock, scheduler, recurring = org.database.clock, org.scheduler, _recurring(org)
    if at_ms > (now_ms := clock.now_ms):
        clock.now_ms = at_ms
        for schedule in recurring:
            scheduler.schedules.change_times(schedule.id, schedule.expression)
        clock.now_ms = max(now_ms, at_ms - _RUN_UP_MS)
    for schedule in recurring:
        if only not in (None, schedule.name):
            _silence(org, schedule.id)


def _silence(org: Org, trigger_id: str | None) -> None:
    pending = org.scheduler.schedules.pending.get(trigger_id)
    if pending and "event" in pending:
        org.scheduler.loop.cancel(pending["event"])
