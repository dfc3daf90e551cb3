"""`sfsim check`: gives each job of an org a verdict, and makes up the data that this needs.

Start at `check`, below. docs/reference/check.md describes the method for users. The central idea is a seed
(`seeds.py`): a copy of the org that holds a few records, together with a way to start the job.

- `seed_search` collects seeds from the job's tests (`from_tests`) and the code that starts it (`launches`).
- `improve_seed` adds the rows that the job's queries asked for and did not find.
- `checker` copies the best seeds' records until chunks are full (`volumes`), runs the job (`runs`) and
  decides the verdict. `work` says which queries and saves must have run for it to pass.
- `breaks` then grows one volume at a time, to find where the job will exceed a limit.
"""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial

from sfsim.check.checker import JobChecker
from sfsim.check.jobs import Job, find_jobs, replayed_jobs
from sfsim.check.results import JobCheck, Verdict
from sfsim.errors import InputError, LocatedError, did_you_mean, is_out_of_memory
from sfsim.org import Org
from sfsim.workers import ONE_PROCESS, Workers

__all__ = ["JobCheck", "Verdict", "check", "check_job"]


def check(
    org: Org,
    only: Sequence[str] = (),
    *,
    classes: Collection[str] | None = None,
    has_real_data: bool = False,
    keep: bool = False,
    progress: Callable[[str, int, int], None] | None = None,
    workers: Workers = ONE_PROCESS,
) -> list[JobCheck]:
    """Checks the org's jobs, and returns the results with the worst first.

    `only` names the jobs to check, and `classes` the top-level classes in which to look for jobs. With
    `has_real_data`, the org's own records are tried before any are made up. With `keep`, each result includes
    its `reproduction`.
    """
    jobs = find_jobs(org, classes)
    # A package's replayed jobs are skipped, as its other jobs are, unless the org has no other job.
    jobs += [
        job for job in replayed_jobs(org) if only or (classes is None and not (jobs and "." in job.name))
    ]
    # Long classes take longest. They go first, so that no worker is left with one when the others are done.
    lengths = {row["file"]: len(row["text"]) for row in org.apex.files.scan()}
    jobs, found = sorted(_chosen(jobs, only), key=lambda job: -lengths.get(job.declared.file, 0)), []
    with workers.on(org) as pool:
        results = pool.map(partial(check_job, has_real_data=has_real_data, keep=keep), jobs)
        for done, job in enumerate(jobs):
            if progress:
                progress(f"Checking {job.name}", done, len(jobs))
            found.append(next(results))
    return sorted(found, key=lambda each: (each.verdict.rank, each.name.lower()))


def check_job(org: Org, job: Job, *, has_real_data: bool = False, keep: bool = False) -> JobCheck:
    """Checks one job. It changes only forks of the org, so it can run in any worker."""
    problem = job.problem
    if not problem:
        try:
            return JobChecker(org, job, has_real_data).check(keep)
        except LocatedError as error:
            problem = error.cause
        except Exception as error:  # A fault in checking one job must not lose the results of the others.
            if os.environ.get("SFSIM_DEBUG") == "1" or is_out_of_memory(error):
                raise
            problem = f"This is a fault in sfsim: {type(error).__name__}: {error}"
    return JobCheck(job.name, job.kind, Verdict.NOT_RUN, job.declared, error=problem)


def _chosen(jobs: list[Job], names: Sequence[str]) -> list[Job]:
    known = {job.name.lower() for job in jobs}
    for name in names:
        if name.lower() not in known:
            fix = did_you_mean(name, [job.name for job in jobs]) or "leave out --job to see them all"
            raise InputError(f"there is no job named {name!r} here", fix=fix)
    return [job for job in jobs if not names or job.name.lower() in map(str.lower, names)]
