"""Measure, search and prove, until the proof holds or teaches nothing new."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sfsim.analysis.timetable.bounds import fewest_moves
from sfsim.analysis.timetable.calendar import Calendar
from sfsim.analysis.timetable.footprints import ROOM, Footprint
from sfsim.analysis.timetable.jobs import FIXED, REMADE, jobs_of, timed_schedules, why_not_applied
from sfsim.analysis.timetable.proposal import Move, Outcome, Proposal
from sfsim.analysis.timetable.puzzle import Puzzle, Shifts
from sfsim.analysis.timetable.rehearsing import Changes, Rehearsed, Trial, alone, rehearse
from sfsim.analysis.timetable.search import solve
from sfsim.analysis.timetable.stretches import Stretch, first_week, later_nights
from sfsim.analysis.timetable.times import Window
from sfsim.database.disclosure import Disclosure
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
    """The org stays as it is. `window` is such as "22:00-05:00", and `fixed` names schedules."""
    hours = Window.of(window) if window is not None else None
    staying = {_named(org, name): FIXED for name in fixed}
    if not timed_schedules(org):
        fix = "add them with `sfsim schedule apply FILE`, or your CronTrigger export with `sfsim data load`"
        raise InputError("this org has no schedule that is going to fire", fix=fix)
    with workers.on(org) as pool:
        return _Suggester(org, hours, staying, pool, progress or (lambda *_: None)).proposal()


def _named(org: Org, given: str) -> str:
    """A scheduled flow also answers to the flow's own name."""
    names = {each.name.lower(): each.name for each in org.schedules()}
    flows = {each.class_name.lower(): each.name for each in org.schedules() if each.is_flow}
    key = given.strip().lower()
    if name := names.get(key) or flows.get(key) or flows.get(f"flow.{key}"):
        return name
    fix = did_you_mean(given, sorted(names.values())) or "`sfsim schedule list` shows their names"
    raise InputError(f"there is no schedule named {given!r} to keep fixed", fix=fix)


class _Suggester:
    def __init__(
        self, org: Org, window: Window | None, staying: dict[str, str], pool: Pool, progress: Progress
    ) -> None:
        self._org, self._window, self._staying = org, window, staying
        self._pool, self._progress = pool, progress
        self._calendar = Calendar(org.now)
        self._footprints: dict[str, Footprint] = {}
        self._disclosure = Disclosure()
        self._rehearsed: dict[str, Rehearsed] = {}

    def proposal(self) -> Proposal:
        self._rehearse("Measuring", [Trial(first_week(self._org.now)), *alone(self._org)])
        (before,) = self._outcomes("Rehearsing the times as they are", self._puzzle(), {}, Changes(), [1])
        puzzle = self._puzzle()
        for round_ in range(_ROUNDS_MAX):
            self._progress("Searching", round_, _ROUNDS_MAX)
            shifts = solve(puzzle)
            if len(shifts) < len(puzzle.jobs):
                return self._no_fit(puzzle, shifts, before)
            proposal, puzzle = self._proved(puzzle, shifts, before)
            if not proposal.broken:
                break
        return proposal

    def _no_fit(self, puzzle: Puzzle, shifts: Shifts, before: Outcome) -> Proposal:
        stuck = {
            job.name: puzzle.why_stuck(n, shifts) for n, job in enumerate(puzzle.jobs) if n not in shifts
        }
        return Proposal(
            *(self._org.zone, self._window, puzzle.jobs, [], 0, stuck, {}),
            *(before, None, None, Changes(), [], self._disclosure),
        )

    def _proved(self, puzzle: Puzzle, shifts: Shifts, before: Outcome) -> tuple[Proposal, Puzzle]:
        """Also gives the puzzle as it stands with what the rehearsals have shown."""
        unmoved = dict.fromkeys(shifts, 0)
        moves = [
            Move(job, shifts[n], next(puzzle.objections(n, unmoved), "it makes room for another job"))
            for n, job in enumerate(puzzle.jobs)
            if shifts[n]
        ]
        changes = self._changes(moves)
        after, doubled = self._outcomes("Proving the timetable", puzzle, shifts, changes, [1, ROOM])
        known = self._puzzle()
        proposal = Proposal(
            self._org.zone,
            self._window,
            known.jobs,
            moves,
            fewest_moves(puzzle),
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

    def _puzzle(self) -> Puzzle:
        jobs = jobs_of(self._org, self._calendar, self._footprints, self._staying)
        return Puzzle(self._org, self._calendar, jobs, self._window)

    def _outcomes(
        self, what: str, puzzle: Puzzle, shifts: Shifts, changes: Changes, factors: Sequence[int]
    ) -> list[Outcome]:
        stretches: list[Stretch] = [first_week(self._org.now)]
        stretches += later_nights(puzzle, shifts, self._calendar, self._org.zone)
        applied = changes if any(shifts.values()) else Changes()
        done = self._rehearse(
            what, [Trial(each, applied, factor) for each in stretches for factor in factors]
        )
        skipped = puzzle.skipped(shifts)
        return [Outcome([each for each in done if each.trial.factor == n], skipped) for n in factors]

    def _rehearse(self, what: str, trials: Sequence[Trial]) -> list[Rehearsed]:
        """None runs twice. Each adds to what is known of the jobs."""
        new = [each for each in trials if repr(each) not in self._rehearsed]
        week, scheduled = first_week(self._org.now), {each.name for each in timed_schedules(self._org)}
        self._progress(what, 0, len(new))
        for done, result in enumerate(self._pool.map(rehearse, new), 1):
            for name, footprint in result.footprints.items():
                # After a skip in time, a job that starts itself first runs at an hour that is not its own.
                if result.trial.stretch == week or name in scheduled:
                    self._footprints.setdefault(name, Footprint()).add(footprint)
            for name in result.remade:
                self._staying.setdefault(name, REMADE)
            self._disclosure = self._disclosure.plus(result.unknowns)
            self._rehearsed[repr(result.trial)] = result.without_footprints()
            self._progress(what, done, len(new))
        return [self._rehearsed[repr(each)] for each in trials]

    def _changes(self, moves: Sequence[Move]) -> Changes:
        org, new = self._org, {move.job.name: move.new for move in moves if not move.job.by_hand}
        by_hand = {move.job.name: move.new for move in moves if move.job.by_hand}
        # The file leaves other jobs alone. It must not put back an old time, or one that a job has replaced.
        left_out = {*by_hand, *(name for name, why in self._staying.items() if why == REMADE)}
        schedules = [
            replace(each, expression=new.get(each.name, each.expression))
            for each in org.schedules()
            if each.name not in left_out and not why_not_applied(org, each)
        ]
        return Changes("options: {stop_other_jobs: false}\n" + export(org.database, schedules), by_hand)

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


def _broken(known: Puzzle, moves: Sequence[Move]) -> dict[str, str]:
    moved = {move.job.name: move.shift for move in moves}
    shifts = {n: moved.get(job.name, 0) for n, job in enumerate(known.jobs)}
    undone = {job.name: job.stays for job in known.jobs if job.stays and job.name in moved}
    objections = ((n, next(known.objections(n, shifts), None)) for n in known.movable)
    return undone | {known.jobs[n].name: why for n, why in objections if why}
