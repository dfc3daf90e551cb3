"""Keeps Bulk jobs and deployments in memory, for clients that ask for their status."""

from typing import Any, TypeVar

from sfsim.api.routing import Call
from sfsim.clock import DAY_MS
from sfsim.errors import Unsupported

JOBS_MAX = 1_000
BYTES_MAX = 500_000_000
ROW_BYTES = 150  # The memory that a row takes besides its text.
_LIFE_MS = 7 * DAY_MS


class Job:
    key_prefix = "750"

    def __init__(self, call: Call) -> None:
        self.id = call.db.store.sequences.new_id(self.key_prefix)
        self.user_id = call.user_id
        self.created = call.db.clock.now
        self.expires_ms = call.db.clock.now_ms + _LIFE_MS
        self.version = float(call.version)
        self.size = 0  # in bytes

    def info(self) -> dict[str, Any]:
        return {"id": self.id, "createdById": self.user_id, "createdDate": self.created}


J = TypeVar("J", bound=Job)


class _Jobs(dict[str, Job]):
    """The one that was used last is at the end."""


def keep(call: Call, job: Job, more_bytes: int = 0) -> None:
    """Makes room by forgetting the jobs that were used longest ago."""
    if job.size + more_bytes > BYTES_MAX:
        raise Unsupported(f"sfsim keeps at most {BYTES_MAX:,} bytes for a job", fix="split the job")
    job.size += more_bytes
    jobs = call.service.part(_Jobs)
    jobs[job.id] = jobs.pop(job.id, job)
    total = sum(each.size for each in jobs.values())
    while total > BYTES_MAX or len(jobs) > JOBS_MAX:
        total -= jobs.pop(next(iter(jobs))).size


def forget(call: Call, job: Job) -> None:
    del call.service.part(_Jobs)[job.id]


def visible(call: Call, kind: type[J]) -> list[J]:
    """The jobs that the caller may see: their own or, for an administrator, all."""
    now_ms, sees_all = call.db.clock.now_ms, call.user.modifies_all_data
    return [
        job
        for job in call.service.part(_Jobs).values()
        if isinstance(job, kind) and job.expires_ms > now_ms and (sees_all or job.user_id == call.user_id)
    ]


def find(call: Call, kind: type[J], job_id: str, otherwise: Exception) -> J:
    for job in visible(call, kind):
        if job_id in (job.id, job.id[:15]):
            keep(call, job)
            return job
    raise otherwise
