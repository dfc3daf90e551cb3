"""Decides one job's verdict: takes its seeds, fills its chunks, runs it, and judges the runs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sfsim.check.blame import caller_of, line_to_blame
from sfsim.check.breaks import BreakingPointSearch
from sfsim.check.jobs import Job
from sfsim.check.launches import MADE_UP
from sfsim.check.results import (
    SOME_NEVER_RAN,
    BreakingPoint,
    JobCheck,
    Location,
    Reproduction,
    UsagePoint,
    Verdict,
)
from sfsim.check.runs import HEADROOM_PERCENT, Problem, Run, Runner
from sfsim.check.seed_search import SeedSearch
from sfsim.check.shared_values import DIFFERENT
from sfsim.check.sizes import RECORDS_MIN, records_max, records_wanted, smaller_run, uses_more
from sfsim.check.skipped_work import skipped_work
from sfsim.check.volumes import JobRecords
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.limits.table import Limit
from sfsim.org import Org
from sfsim.schema.unknowns import Unknown, assumed, caveat
from sfsim.words import counted

_FULL_RUNS_MAX = 4
_WORK_ON_GROWTH = 5_000
_ENDLESS = (Limit.CPU_MS, Limit.ELAPSED_MS, Limit.CALLOUTS, Limit.HEAP_BYTES)


@dataclass(frozen=True)
class FullRun:
    """A run in which the seed's records were multiplied to fill a chunk."""

    records: JobRecords
    run: Run
    count: int  # How many records the job had.
    is_full: bool


class JobChecker:
    """Checks one job. `check` is the entry point."""

    def __init__(self, org: Org, job: Job, has_real_data: bool) -> None:
        self._job = job
        self._runner = Runner(org, job)
        self._org = org
        self._seed_search = SeedSearch(org, self._runner, has_real_data)

    def check(self, keep: bool) -> JobCheck:
        job, small = self._job, self._seed_search.best_runs()
        blank = JobCheck(job.name, job.kind, Verdict.NOT_RUN, job.declared, self._runner.size)
        if not small:
            return replace(
                blank, error="No test starts it, and sfsim cannot make its constructor's arguments."
            )
        full = self._full_runs([run for run in small if _supports_verdict(run)])
        if not any(each.run.breach for each in full):
            full += filter(None, map(self._as_later_chunk, list(full)))
        usable = [each for each in full if _supports_verdict(each.run)]
        shown = max(usable, key=_severity).run if usable else full[0].run if full else small[0]
        found = replace(
            blank,
            started_by=shown.seed.launch.started_by,
            size_from=self._seed_search.size_from or ("the default" if shown.size else ""),
            data_from=shown.seed.sources,
            starts=tuple(shown.starts),
            disclosure=Disclosure.of(shown.seed.org.database.store, self._unknowns(shown, usable)),
            reproduction=self._reproduction(shown) if keep and shown.job_id else None,
        )
        if shown.refused_callout and not shown.breach:
            return self._calls_out_after_saving(found, shown)
        if not usable:
            problem = shown.error or Problem(
                "It selected no records, and sfsim could not make any that it would."
            )
            if shown.seed.launch.started_by == MADE_UP:
                problem = replace(problem, text=f"No test starts it. With made-up arguments: {problem.text}")
            return replace(found, error=problem.text, location=problem.location)
        worst = max(usable, key=_severity)
        found = self._with_nearest_limit(replace(found, size=shown.size or worst.count or None), shown)
        if shown.breach or shown.lacks_headroom:
            return self._over_limit(found, worst)
        return self._within_limits(found, worst, usable, small[0].obstacle)

    def _unknowns(self, shown: Run, usable: list[FullRun]) -> list[Unknown]:
        reached = [
            *shown.reached,
            *(each for one in usable for each in one.run.reached),
            *self._seed_search.assumed,
        ]
        if "org" in shown.seed.sources and not shown.breach and (done := shown.records_run) < shown.items:
            reached.append(caveat(f"{self._job.name} ran over {done:,} of its {shown.items:,} records."))
        ceiling = max(usable, key=_severity).records.ceiling if usable else None
        if ceiling and shown.size and ceiling < shown.size and not shown.breach:
            reached.append(caveat(f"{self._job.name} had no full chunk, as its query has LIMIT {ceiling:,}."))
        return reached

    def _full_runs(self, small: list[Run]) -> list[FullRun]:
        """Runs the best seed with full chunks, and then each other seed that reaches work which it missed."""
        full: list[FullRun] = []
        missed = None
        for run in small:
            if missed is None or not missed <= self._runner.missed(run):
                full.append(last := self._filled(run))
                if last.run.breach or len(full) == _FULL_RUNS_MAX:
                    break
                if last.is_full and not last.run.error:
                    own = self._runner.missed(last.run)
                    missed = own if missed is None else missed & own
        return full

    def _filled(self, small: Run) -> FullRun:
        """Multiplies a small run's records until a chunk is full, and runs the job on them.

        It first copies each record with its parents. If that fails, as for a job that selects by one parent,
        the copies share the original parents.
        """
        size, attempts = self._runner.size, []
        wanted, most = records_wanted(size), records_max(small.seed, size)
        for with_parents in (True, False):
            records = JobRecords(self._runner, small, with_parents=with_parents)
            if small.breach and (not small.chunks or _never_ends(small, records.count)):
                return FullRun(records, small, records.count, True)
            if (seed := records.multiplied(wanted)) is None and with_parents:
                continue
            run = self._runner.run(seed or small.seed, most)
            if single := _with_single_records(small, run):
                return self._filled(single)
            count = run.items or JobRecords(self._runner, run).count
            is_full = count >= min(size or wanted, records.ceiling or wanted) or not (
                size or records.can_grow
            )
            attempts.append(FullRun(records, run, count, is_full))
            if (
                run.breach
                or run.refused_callout
                or (is_full and not run.error and (small.doubt or not run.doubt))
                or not records.can_grow
            ):
                return attempts[-1]
        return max(attempts, key=lambda each: (not each.run.error, each.count))

    def _as_later_chunk(self, full: FullRun) -> FullRun | None:
        """Runs a full chunk again after a warm-up. Returns that run if it does more than the first did.

        A job's first chunk may be cheap only because it creates the settings that later chunks use.
        """
        first = full.run
        if not first.size or first.size == 1 or first.error or full.count < 2 or not first.chunks:
            return None
        later = self._runner.run(replace(first.seed, warm_up=True), first.size)
        if problem := later.error or later.doubt:
            first.doubt = first.doubt or replace(problem, text=f"After its first chunk: {problem.text}")
        if not (later.breach or later.refused_callout or (uses_more(later, first) and not later.error)):
            return None
        records = full.records.after_warm_up()
        if len(first.chunks) > 1 or not (seed := records.multiplied(full.count)):
            return replace(full, records=records, run=later)
        return replace(full, records=records, run=self._runner.run(seed, first.size))

    def _with_nearest_limit(self, found: JobCheck, run: Run) -> JobCheck:
        if not run.peaks or (run.breach and not run.peaks[0].breached):
            return found
        peak = run.peaks[0]
        return replace(found, limit=peak.limit.label, used=peak.used, maximum=peak.maximum)

    def _over_limit(self, found: JobCheck, full: FullRun) -> JobCheck:
        run, trace = full.run, full.run.breach
        if trace is None:
            peak = run.peaks[0]
            text = f"{peak.limit.label}: less than {HEADROOM_PERCENT}% of the limit is left."
            verdict, location = Verdict.LOW_HEADROOM, line_to_blame(self._org, peak.transaction, peak.limit)
        else:
            assert trace.failure
            limit, text = trace.failure.limit, str(trace.failure)
            verdict, location = Verdict.FAILS, line_to_blame(self._org, trace, limit)
            text += " (an estimate)" if limit and limit.estimated else ""
            if _never_ends(run, full.count):
                text = f"It did not come to an end, even with the least data: {text}"
                return replace(found, error=text, location=location)
            if self._passes_with_shared_parents(full):
                text += ". It passes if its records share their parents."
            found = replace(found, called_from=caller_of(self._org, location, trace, found.declared.file))
        safe, points = smaller_run(self._runner, full.records, run, full.count)
        breaks: list[BreakingPoint] = []
        if not trace:
            breaks, points = self._grown(full, BreakingPointSearch.breaks, points)
        elif safe:
            breaks, points = self._grown(replace(full, run=safe), BreakingPointSearch.breaks_by_size, points)
            # The small runs did not reach what caused the failure.
            if breaks and breaks[0].count > (run.size or full.count):
                breaks = []
        found = replace(found, verdict=verdict, error=text, location=location, breaks_at=tuple(breaks))
        return replace(found, recommended=safe.size if safe else None, points=tuple(points))

    def _grown(
        self,
        full: FullRun,
        grow: Callable[[BreakingPointSearch], list[BreakingPoint]],
        points: list[UsagePoint],
    ) -> tuple[list[BreakingPoint], list[UsagePoint]]:
        growth = BreakingPointSearch(
            self._runner, full.records, full.run, self._runner.work + _WORK_ON_GROWTH
        )
        return grow(growth), list(dict.fromkeys([*points, *growth.points]))

    def _calls_out_after_saving(self, found: JobCheck, run: Run) -> JobCheck:
        """The order of the job's own statements causes this error, so made-up data cannot be the reason."""
        assert run.refused_callout
        refused = run.refused_callout
        found = replace(found, verdict=Verdict.FAILS, error=refused.text, location=refused.save)
        if run.size and run.size > 1:
            single = self._runner.run(run.seed, RECORDS_MIN, 1)
            if not (single.error or single.doubt or single.breach or single.lacks_headroom):
                return replace(found, recommended=1)
        return found

    def _passes_with_shared_parents(self, full: FullRun) -> bool:
        if full.run.seed is full.records.seed or not full.records.with_parents:
            return False
        seed = full.records.without_parents().multiplied(full.count)
        run = self._runner.run(seed, full.run.size or full.count) if seed else None
        return bool(
            run and not (run.breach or run.error) and JobRecords(self._runner, run).count >= full.count
        )

    def _within_limits(
        self, found: JobCheck, worst: FullRun, usable: list[FullRun], obstacle: Problem | None
    ) -> JobCheck:
        runs = worst.run, *(each.run for each in usable if each.is_full)
        missed = {each.location for each in self._runner.missed(*runs)}
        unreached = tuple(sorted(missed, key=lambda each: (each.file != found.declared.file, each)))
        breaks, points = self._grown(worst, BreakingPointSearch.breaks, [])
        found = replace(found, unreached=unreached, breaks_at=tuple(breaks), points=tuple(points))
        for each in breaks:
            if each.actual is not None and each.actual >= each.count:
                text = f"Your org has {each.actual:,} {each.what}, and the job breaks at {each.count:,}."
                return replace(found, verdict=Verdict.LOW_HEADROOM, error=text, location=each.location)
        doubt = _with_different_values(breaks) or _doubt(worst, unreached, obstacle)
        if doubt := doubt or skipped_work(self._runner, worst.run):
            return replace(found, verdict=Verdict.PARTIAL, error=doubt.text, location=doubt.location)
        return replace(found, verdict=Verdict.PASSES, recommended=worst.run.size)

    def _reproduction(self, run: Run) -> Reproduction:
        fork = run.seed.org.fork()
        self._runner.start(fork, Run(run.seed, run.size))
        last_ms = max((each.end_ms for each in (*run.own, *run.followers)), default=0)
        return Reproduction(fork, f"{max(last_ms - fork.database.clock.now_ms, 0) // 60_000 + 5}m")


def _supports_verdict(run: Run) -> bool:
    """Whether the run can support a verdict: it did its work, or failed through the job's own fault."""
    return bool(run.breach or run.refused_callout or (run.has_work and not run.error))


def _with_single_records(small: Run, full: Run) -> Run | None:
    """The small run, with a note not to copy a record that the code expects to be the only one of its kind.

    A query with binds does not count: it may well find several records in a full chunk.
    """
    if not (full.error and full.error.location and "more than 1 row" in full.error.text):
        return None
    for query in small.queries.by_text.values():
        is_new = len(query.ids) == 1 and small.seed.single_ids.isdisjoint(query.ids)
        if is_new and query.place[1] == full.error.location.line and not query.has_binds:
            guess = assumed("result of the query", query.text, "one record", "add LIMIT 1, or use --org")
            single_ids = small.seed.single_ids.union(query.ids)
            return replace(
                small, seed=replace(small.seed, single_ids=single_ids, assumed=(*small.seed.assumed, guess))
            )
    return None


def _never_ends(run: Run, records: int) -> bool:
    """Whether it exceeded a limit on so little made-up data that it must be looping on something else."""
    trace = run.breach
    limit = trace.failure.limit if trace and trace.failure else None
    if not (trace and limit) or "org" in run.seed.sources or trace.usage.maxima[limit] <= 1:
        return False
    return records <= 1 or (records < RECORDS_MIN and limit in _ENDLESS)


def _severity(full: FullRun) -> tuple[float, ...]:
    run = full.run
    return (
        bool(run.breach),
        bool(run.refused_callout),
        run.lacks_headroom,
        full.is_full,
        not run.doubt,
        run.peaks[0].share if run.peaks else 0,
    )


def _with_different_values(breaks: list[BreakingPoint]) -> Problem | None:
    """Only the user knows how many owners or postal codes their records have."""
    for each in breaks:
        if each.what.startswith(DIFFERENT):
            return Problem(f"It is safe only while there are few {each.what}.", each.location)
    return None


def _doubt(full: FullRun, unreached: tuple[Location, ...], obstacle: Problem | None) -> Problem | None:
    """Why a run that stayed within its limits does not prove the job."""
    run = full.run
    if not full.is_full:
        return Problem(f"sfsim could give it only {counted(full.count, 'record')}.")
    if run.doubt:
        return run.doubt
    if unreached and obstacle:
        return replace(obstacle, text=f"With data that reaches more of it, it stopped: {obstacle.text}")
    if unreached:
        return Problem(SOME_NEVER_RAN)
    working = run.chunks or run.own
    has_effect = run.starts or any(run.emailed.values())
    if not (has_effect or any(not limit.estimated for each in working for limit, _ in each.usage.by_place)):
        return Problem(
            "It made no query, save, callout or enqueue, so the data may have given it nothing to do."
        )
    return None
