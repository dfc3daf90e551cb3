"""How long each job worked. AsyncApexJob has the times of submission and end, but none for the start."""

from collections.abc import Sequence
from heapq import heappush, heappushpop
from statistics import median

from sfsim.data.history.evidence import PastJob
from sfsim.limits.allowances import ACTIVE_BATCHES_MAX
from sfsim.scheduler.replay.runs import JobType

_QUICKEST_CHUNK_MS = 50


def batch_starts(jobs: Sequence[PastJob]) -> dict[str, int]:
    """For each finished batch job, by Id, the earliest time at which it can have left the flex queue.

    Five run at once, in the order of submission. If that would leave a job no time to work, it must have been
    moved up the queue, and its submission time is used.
    """
    starts: dict[str, int] = {}
    last_ends: list[int] = []  # a heap of the five latest so far
    for job in jobs:
        if job.type != JobType.BATCH or job.ended_ms is None:
            continue
        if len(last_ends) < ACTIVE_BATCHES_MAX:
            heappush(last_ends, job.ended_ms)
            starts[job.id] = job.created_ms
        else:
            free_ms = last_ends[0]
            heappushpop(last_ends, job.ended_ms)
            had_time = job.ended_ms - free_ms >= (job.done + 1) * _QUICKEST_CHUNK_MS
            starts[job.id] = max(job.created_ms, free_ms) if had_time else job.created_ms
    return starts


def usual_batches(jobs: Sequence[PastJob], starts: dict[str, int]) -> dict[str, tuple[int, float]]:
    """For each batch class, the median number of chunks and time of a chunk, for jobs that had not ended."""
    runs: dict[str, list[tuple[int, float]]] = {}
    for job in jobs:
        if job.id in starts and job.ended_ms and job.done:
            runs.setdefault(job.name, []).append((job.done, (job.ended_ms - starts[job.id]) / job.done))
    return {
        name: (round(median(chunks for chunks, _ in own)), median(time_ms for _, time_ms in own))
        for name, own in runs.items()
    }
