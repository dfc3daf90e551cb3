"""Runs Apex tests on a pool. Each task is a group of tests from one class, so that they share its setup."""

from collections.abc import Callable, Collection, Iterable, Sequence

from sfsim.apex.coverage import Coverage
from sfsim.apex.machine import Machine
from sfsim.apex.testing.results import TestResult
from sfsim.apex.testing.runner import TestGroup, TestRunner
from sfsim.database.observers import LineMark
from sfsim.org import Org
from sfsim.workers.workers import Workers

_GROUP_MAX = 40  # A class with more tests is split, and its setup then runs once for each part.


def run_tests(
    org: Org,
    workers: Workers,
    classes: Iterable[str] | None = None,
    only: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
    coverage: Coverage | None = None,
) -> list[TestResult]:
    """Like `Org.run_tests`, but on many workers, and with the flow tests too."""
    task, results = _Task(has_coverage=coverage is not None), list[TestResult]()
    with workers.on(org) as pool:
        whole = task.runner(org).groups(classes, only, flow_tests=True)
        groups = [part for group in whole for part in group.split(_GROUP_MAX)]
        total = sum(len(group.methods) for group in groups)
        for found, marks in pool.map(
            task, groups, here=lambda group: task(org, group, pool.start_workers_if_due)
        ):
            results += found
            if coverage:
                coverage.marks.update(marks)
            if progress:
                progress(len(results), total)
    return results


class _Task:
    """Each process prepares its copies of the org once, and runs all its tests in them."""

    def __init__(self, has_coverage: bool) -> None:
        self._coverage = Coverage() if has_coverage else None
        self._runner: TestRunner | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return _Task, (self._coverage is not None,)

    def runner(self, org: Org) -> TestRunner:
        def watched_copy() -> Machine:
            copy = org.fork()
            if self._coverage:
                copy.observe(self._coverage)
            return copy.apex.machine

        self._runner = self._runner or TestRunner(watched_copy)
        return self._runner

    def __call__(
        self, org: Org, group: TestGroup, after_each: Callable[[], None] = lambda: None
    ) -> tuple[list[TestResult], Collection[LineMark]]:
        results = []
        with org.apex.packages.runner.time.span():
            for result in self.runner(org).run(group):
                results.append(result)
                after_each()
        marks: set[LineMark] = set()
        if self._coverage:
            marks, self._coverage.marks = self._coverage.marks, marks
        return results, marks
