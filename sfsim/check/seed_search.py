"""Finds a job's batch size, and the seeds that give it the most to do."""

from collections.abc import Iterator
from itertools import islice

from sfsim.check.from_tests import captures
from sfsim.check.improve_seed import PROBED_RECORDS, improve_seed, is_complete, run_score
from sfsim.check.jobs import apex_class
from sfsim.check.launches import MADE_UP, launches
from sfsim.check.results import JobKind
from sfsim.check.runs import ANY_URL, Run, Runner
from sfsim.check.seeds import Launch, Seed, make_idle
from sfsim.check.submissions import Callers
from sfsim.org import Org
from sfsim.scheduler.chunks import DEFAULT_SIZE
from sfsim.schema.unknowns import Unknown, assumed
from sfsim.store.states import CALLOUT_MOCKS

# These budgets are in the units of `Runner.work`.
_WORK_ON_TESTS = 3_000
_WORK_ON_A_SEED = 1_500
_WORK_MAX = 8_000
_WORK_PER_TEST = 100
_TESTS_MAX = 8
_SEEDS_IMPROVED = 4


class SeedSearch:
    """Tries a job's seeds in small runs, within a fixed budget of work. `best_runs` is the entry point."""

    def __init__(self, org: Org, runner: Runner, has_real_data: bool) -> None:
        self._runner, self._job, self._has_real_data = runner, runner.job, has_real_data
        is_flow = runner.job.kind is JobKind.FLOW
        callers = None if is_flow else Callers(org, apex_class(org, runner.job.name))
        by_schedule = Launch(runner.job.name, JobKind.FLOW, org.database.admin_id, "its schedule")
        self._launches = list(launches(org, runner.job, callers)) if callers else [by_schedule]
        self._org = make_idle(org.fork())
        if ANY_URL not in self._org.database.store.state(CALLOUT_MOCKS):
            self._org.mock_callout(ANY_URL, body="{}")
        self.size_from = ""
        self._computed_at = ""  # Code that submits the job with a size that is computed at run time.
        if runner.size and callers:
            self._find_size(callers)

    @property
    def assumed(self) -> list[Unknown]:
        if not (self._computed_at and not self.size_from):
            return []
        detail = f"{DEFAULT_SIZE}, as {self._computed_at} works it out when it runs"
        return [assumed("batch size", self._job.name, detail, "with --org, its schedule gives the real one")]

    def _find_size(self, callers: Callers) -> None:
        """Uses the largest size that any code outside tests submits the job with."""
        submissions = list(callers.submissions())
        self._computed_at = next((each.where for each in submissions if not each.size), "")
        sizes = [(each.size, each.where) for each in submissions if each.size]
        for launch in self._launches:
            if launch.kind is JobKind.SCHEDULABLE and (
                size := self._runner.run(self._seed(launch), 0).submitted_size
            ):
                sizes.append((size, launch.started_by))
        if sizes:
            self._runner.size, self.size_from = max(sizes, key=lambda each: each[0])

    def _seed(self, launch: Launch) -> Seed:
        guess = assumed("arguments", self._job.name, "made-up values", "write a test that starts the job")
        return Seed(self._org, launch, (), (guess,) if launch.started_by == MADE_UP else ())

    def best_runs(self) -> list[Run]:
        """Small runs, starting with the one that shows most of the job. Empty if nothing can start it."""
        runner, runs, others = self._runner, [], []
        for seed in self._seeds():
            run = runner.run(seed, PROBED_RECORDS)
            if "org" in seed.sources:
                if run.breach or (run.has_work and any(each.ids for each in run.own_queries)):
                    return [run]  # The user's own records give the job work, so nothing is made up.
                continue
            runs.append(run)
            if is_complete(runner, run) or runner.work > _WORK_MAX:
                break
        # Made-up arguments are the last resort, however many lines they reach.
        runs.sort(
            key=lambda run: (run.seed.launch.started_by != MADE_UP, run_score(runner, run)), reverse=True
        )
        for index, run in enumerate(runs):
            has_usable_run = any(each.has_work and not each.error for each in runs[:index])
            if has_usable_run and (index >= _SEEDS_IMPROVED or run.seed.launch.started_by == MADE_UP):
                del runs[index:]
                break
            runs[index], *more = improve_seed(runner, run, min(runner.work + _WORK_ON_A_SEED, _WORK_MAX))
            others += more
            if is_complete(runner, runs[index]):
                del runs[index + 1 :]
                break
        return sorted([*runs, *others], key=lambda run: run_score(runner, run), reverse=True)

    def _seeds(self) -> Iterator[Seed]:
        realistic = [each for each in self._launches if each.started_by != MADE_UP]
        if self._has_real_data:
            yield from (Seed(self._org, launch, ("org",)) for launch in realistic)
        if self._job.kind is not JobKind.FLOW:
            yield from self._from_tests()
        yield from map(self._seed, self._launches)

    def _from_tests(self) -> Iterator[Seed]:
        runner = self._runner
        for capture, is_submitted_by_test in islice(captures(self._org, self._job), _TESTS_MAX):
            runner.work += capture.cpu_ms + _WORK_PER_TEST
            if capture.size and not (self.size_from or is_submitted_by_test):
                runner.size, self.size_from = capture.size, f"the code that {capture.test} calls"
            if capture.seed:
                yield capture.seed
            if runner.work > _WORK_ON_TESTS:
                return
