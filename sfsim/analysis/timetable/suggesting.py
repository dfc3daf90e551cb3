"""Measures the jobs, searches for a timetable and rehearses it, until the rehearsal shows nothing new."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sfsim.analysis.timetable.bounds import fewest_moves
from sfsim.analysis.timetable.calendar import Calendar
from sfsim.analysis.timetable.constraints import Constraints, Shifts
from sfsim.analysis.timetable.footprints import SAFETY_FACTOR, Footprint
from sfsim.analysis.timetable.jobs import FIXED, REMADE, jobs_of, timed_schedules, why_not_applied
from sfsim.analysis.timetable.proposal import Move, Proposal, TimetableOutcome
from sfsim.analysis.timetable.rehearsing import (
    RehearsalResult,
    RehearsalSpec,
    ScheduleChanges,
    alone,
    rehearse,
)
from sfsim.analysis.timetable.search import solve
from sfsim.analysis.timetable.time_ranges import TimeRange, first_week, later_nights
from sfsim.analysis.timetable.times import TimeWindow
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.errors import InputError, did_you_mean
from sfsim.org import Org
from sfsim.runbook.schedule_file import export
from sfsim.runbook.scripts import Script, abort_script, reschedule_scripts
from sfsim.workers import ONE_PROCESS, Pool, Workers

_ROUNDS_MAX = 4
Progress = Callable[[str, int, int], None]  # what is going on, how many rehearsals are done, and of how many


def suggest(
    org: Org,
    window: str | None = None,
    fixed: Iterable[str] = (),
    workers: Workers = ONE_PROCESS,
    progress: Progress | None = None,
) -> Proposal:
    """Proposes a timetable, without changing the org.

    `window` is text such as "22:00-05:00", and `fixed` names the schedules that must not move.
    """
    hours = TimeWindow.of(window) if window is not None else None
    staying = {_named(org, name): FIXED for name in fixed}
    if not timed_schedules(org):
        fix = "add them with `sfsim schedule apply FILE`, or your CronTrigger export with `sfsim data load`"
        raise InputError("this org has no schedule that is going to fire", fix=fix)
    with workers.on(org) as pool:
        return _Suggester(org, hours, staying, pool, progress or (lambda *_: None)).proposal()


def _named(org: Org, given: str) -> str:
    """The name of the schedule that the user means. A scheduled flow can be given by the flow's name."""
    names = {each.name.lower(): each.name for each in org.schedules()}
    flows = {each.class_name.lower(): each.name for each in org.schedules() if each.is_flow}
    key = given.strip().lower()
    if name := names.get(key) or flows.get(key) or flows.get(f"flow.{key}"):
        return name
    fix = did_you_mean(given, sorted(names.values())) or "`sfsim schedule list` shows their names"
    raise InputError(f"there is no schedule named {given!r} to keep fixed", fix=fix)


class _Suggester:
    def __init__(
        self, org: Org, window: TimeWindow | None, staying: dict[str, str], pool: Pool, progress: Progress
    ) -> None:
        self._org, self._window, self._staying = org, window, staying
        self._pool, self._progress = pool, progress
        self._calendar = Calendar(org.now)
        self._footprints: dict[str, Footprint] = {}
        self._disclosure = Disclosure()
        self._rehearsed: dict[str, RehearsalResult] = {}

    def proposal(self) -> Proposal:
        self._rehearse("Measuring", [RehearsalSpec(first_week(self._org.now)), *alone(self._org)])
        (before,) = self._outcomes(
            "Rehearsing the times as they are", self._constraints(), {}, ScheduleChanges(), [1]
        )
        constraints = self._constraints()
        for round_ in range(_ROUNDS_MAX):
            self._progress("Searching", round_, _ROUNDS_MAX)
            shifts = solve(constraints)
            if len(shifts) < len(constraints.jobs):
                return self._no_fit(constraints, shifts, before)
            proposal, constraints = self._proved(constraints, shifts, before)
            if not proposal.broken:
                break
        return proposal

    def _no_fit(self, constraints: Constraints, shifts: Shifts, before: TimetableOutcome) -> Proposal:
        stuck = {
            job.name: constraints.why_stuck(n, shifts)
            for n, job in enumerate(constraints.jobs)
            if n not in shifts
        }
        return Proposal(
            self._org.zone,
            self._window,
            constraints.jobs,
            moves=[],
            fewest=0,
            stuck=stuck,
            broken={},
            before=before,
            after=None,
            doubled=None,
            changes=ScheduleChanges(),
            scripts=[],
            disclosure=self._disclosure,
        )

    def _proved(
        self, constraints: Constraints, shifts: Shifts, before: TimetableOutcome
    ) -> tuple[Proposal, Constraints]:
        """Rehearses a timetable. Also returns the constraints, updated with what the rehearsals showed."""
        unmoved = dict.fromkeys(shifts, 0)
        moves = [
            Move(job, shifts[n], next(constraints.violations(n, unmoved), "it makes room for another job"))
            for n, job in enumerate(constraints.jobs)
            if shifts[n]
        ]
        changes = self._changes(moves)
        after, doubled = self._outcomes(
            "Proving the timetable", constraints, shifts, changes, [1, SAFETY_FACTOR]
        )
        known = self._constraints()
        proposal = Proposal(
            self._org.zone,
            self._window,
            known.jobs,
            moves,
            fewest_moves(constraints),
            {},
            _broken(known, moves),
            before,
            after,
            doubled,
            changes,
            self._scripts(moves),
            self._disclosure,
        )
        return proposal, known

    def _constraints(self) -> Constraints:
        jobs = jobs_of(self._org, self._calendar, self._footprints, self._staying)
        return Constraints(self._org, self._calendar, jobs, self._window)

    def _outcomes(
        self,
        what: str,
        constraints: Constraints,
        shifts: Shifts,
        changes: ScheduleChanges,
        factors: Sequence[int],
    ) -> list[TimetableOutcome]:
        time_ranges: list[TimeRange] = [first_week(self._org.now)]
        time_ranges += later_nights(constraints, shifts, self._calendar, self._org.zone)
        applied = changes if any(shifts.values()) else ScheduleChanges()
        done = self._rehearse(
            what, [RehearsalSpec(each, applied, factor) for each in time_ranges for factor in factors]
        )
        skipped = constraints.skipped(shifts)
        return [TimetableOutcome([each for each in done if each.spec.factor == n], skipped) for n in factors]

    def _rehearse(self, what: str, specs: Sequence[RehearsalSpec]) -> list[RehearsalResult]:
        """Runs the rehearsals that have not run yet, and adds what they show to the footprints."""
        new = [each for each in specs if repr(each) not in self._rehearsed]
        week, scheduled = first_week(self._org.now), {each.name for each in timed_schedules(self._org)}
        self._progress(what, 0, len(new))
        for done, result in enumerate(self._pool.map(rehearse, new), 1):
            for name, footprint in result.footprints.items():
                # After the clock has jumped, a job that starts itself runs at the wrong hour, so only the
                # first week counts for it.
                if result.spec.time_range == week or name in scheduled:
                    self._footprints.setdefault(name, Footprint()).add(footprint)
            for name in result.remade:
                self._staying.setdefault(name, REMADE)
            self._disclosure = self._disclosure.plus(result.unknowns)
            self._rehearsed[repr(result.spec)] = result.without_footprints()
            self._progress(what, done, len(new))
        return [self._rehearsed[repr(each)] for each in specs]

    def _changes(self, moves: Sequence[Move]) -> ScheduleChanges:
        org, new = self._org, {move.job.name: move.new for move in moves if not move.job.by_hand}
        by_hand = {move.job.name: move.new for move in moves if move.job.by_hand}
        # The file leaves other jobs alone. It must not put back an old time, or one that a job has replaced.
        left_out = {*by_hand, *(name for name, why in self._staying.items() if why == REMADE)}
        schedules = [
            replace(each, expression=new.get(each.name, each.expression))
            for each in org.schedules()
            if each.name not in left_out and not why_not_applied(org, each)
        ]
        return ScheduleChanges(
            "options: {stop_other_jobs: false}\n" + export(org.database, schedules), by_hand
        )

    def _scripts(self, moves: Sequence[Move]) -> list[Script]:
        """The abort script leaves alone a job that the other script could not schedule again."""
        apex, db = self._org.apex, self._org.database
        moved = [
            replace(move.job.schedule, expression=move.new)
            for move in moves
            if move.job.schedule and not move.job.by_hand
        ]
        safe = [each for each in moved if not reschedule_scripts(apex, [each])[0].by_hand]
        return [*([abort_script(db, safe, [])] if safe else []), *reschedule_scripts(apex, moved)]


def _broken(known: Constraints, moves: Sequence[Move]) -> dict[str, str]:
    moved = {move.job.name: move.shift for move in moves}
    shifts = {n: moved.get(job.name, 0) for n, job in enumerate(known.jobs)}
    undone = {job.name: job.stays for job in known.jobs if job.stays and job.name in moved}
    violations = ((n, next(known.violations(n, shifts), None)) for n in known.movable)
    return undone | {known.jobs[n].name: why for n, why in violations if why}
