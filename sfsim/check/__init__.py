"""`sfsim check`: a verdict for each job of an org, on data that is made for it.

docs/reference/check.md has the method.

A job's check goes through these steps, each with its module:

1. `seeding` collects seeds, from `launches` and `from_tests`, and `topping_up` adds the rows that they lack.
2. `judging` has `volumes` multiply the best seeds until chunks are full, runs them, and gives the verdict.
3. `breaks` grows one volume at a time, until a limit is passed.
"""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial

from sfsim.check.jobs import Job, find_jobs, replayed_jobs
from sfsim.check.judging import Judge
from sfsim.check.results import JobCheck, Verdict
from sfsim.errors import InputError, LocatedError, did_you_mean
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
    """The worst come first. `only` names jobs, and `classes` the top-level classes to look for them in.

    With `has_real_data`, the org's records are tried first. With `keep`, results have their `reproduction`.
    """
    jobs = find_jobs(org, classes)
    # Like an installed package's other jobs, its replayed ones are left out, unless there is nothing else.
    jobs += [
        job for job in replayed_jobs(org) if only or (classes is None and not (jobs and "." in job.name))
    ]
    jobs, found = _chosen(jobs, only), []
    with workers.on(org) as pool:
        results = pool.map(partial(check_job, has_real_data=has_real_data, keep=keep), jobs)
        for done, job in enumerate(jobs):
            if progress:
                progress(f"Checking {job.name}", done, len(jobs))
            found.append(next(results))
    return sorted(found, key=lambda each: (each.verdict.rank, each.name.lower()))


def check_job(org: Org, job: Job, *, has_real_data: bool = False, keep: bool = False) -> JobCheck:
    """It works on forks, so the result depends on nothing but the arguments."""
    problem = job.problem
    if not problem:
        try:
            return Judge(org, job, has_real_data).check(keep)
        except LocatedError as error:
            problem = error.cause
        except Exception as error:  # Whatever goes wrong with one job must not cost the others their rows.
            if os.environ.get("SFSIM_DEBUG") == "1":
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
