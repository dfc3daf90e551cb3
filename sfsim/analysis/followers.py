"""The jobs that a job starts, and those that they start in turn."""

from collections import Counter
from datetime import datetime, timedelta

from sfsim.analysis.jobs import ApexJob, apex_job
from sfsim.org import Org
from sfsim.scheduler.jobs import ENDED

_WAIT_MAX = timedelta(days=1)
_RUNS_MAX = 10  # Runs of one class to wait for. A chain may be meant to go on for ever.
_STEP = "1m"


def followers(org: Org, job_id: str) -> list[ApexJob]:
    return [apex_job(org, row["Id"]) for row in org.scheduler.jobs.chains.followers(job_id)]


def still_awaited(runs: int, jobs: list[ApexJob]) -> list[ApexJob]:
    """The unfinished jobs, except those whose class and type has already had `runs` jobs finish."""
    ended = Counter((job.job_type, job.class_name) for job in jobs if job.status in ENDED)
    return [job for job in jobs if job.status not in ENDED and ended[job.job_type, job.class_name] < runs]


def wait_for_followers(org: Org, job_id: str) -> None:
    """Runs the clock until the jobs that this one started have ended, for at most a day."""
    deadline = org.now + _WAIT_MAX
    while any(_due(org, job) < deadline for job in still_awaited(_RUNS_MAX, followers(org, job_id))):
        org.advance(_STEP)


def _due(org: Org, job: ApexJob) -> datetime:
    schedule = org.database.store.find(org.scheduler.jobs.table[job.id].get("CronTriggerId"))
    return max(org.now, schedule.get("NextFireTime") or org.now)
