"""Running the next batch sizes on other cores, before it is known whether the search will need them."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from sfsim.analysis.trial import Trial
from sfsim.analysis.trial_runner import StopAt, TrialRunner
from sfsim.org import Org
from sfsim.workers import Pool


@dataclass(frozen=True)
class _Task:
    class_name: str
    args: Sequence[object]
    user: str | None
    headroom: float
    stop_at: StopAt

    def __call__(self, org: Org, size: int) -> Trial:
        return TrialRunner(org, self.class_name, self.args, self.user, self.headroom, None).trial(
            size, self.stop_at
        )


class TrialsAhead:
    """Returns what `TrialRunner.trial` would. Sizes must be asked for in the order of `sizes`."""

    def __init__(self, runner: TrialRunner, pool: Pool, sizes: list[int]) -> None:
        def progress(size: int, done: int, total: int) -> None:
            pool.start_workers_if_due()
            if runner.progress:
                runner.progress(size, done, total)

        self._runner = replace(runner, progress=progress)
        self._pool = pool
        self._sizes = sizes
        self._begun: list[tuple[int, StopAt]] = []
        self._trials: Generator[Trial, None, None] | None = None

    def trial(self, size: int, stop_at: StopAt) -> Trial:
        if (size, stop_at) not in self._begun:
            self.close()
            runner = self._runner
            sizes = self._sizes[self._sizes.index(size) :][: self._pool.size]
            task = _Task(runner.class_name, runner.args, runner.user, runner.headroom, stop_at)
            self._trials = self._pool.map(task, sizes, here=lambda n: runner.trial(n, stop_at), may_stop=True)
            self._begun = [(each, stop_at) for each in sizes]
        assert self._trials
        return next(self._trials)

    def close(self) -> None:
        if self._trials:
            self._trials.close()
