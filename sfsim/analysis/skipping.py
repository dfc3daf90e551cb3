"""Work that is left undone, without any error, when chunks are large.

The records of one chunk are run twice, together and in small chunks, and the effects are compared. That
shows a LIMIT, a loop that stops near a governor limit, and a trigger that a static flag lets run only once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sfsim.analysis.effects import Effect, JobWatcher, effects
from sfsim.database.dml.change import ROWS_PER_PIECE
from sfsim.limits.table import Limit
from sfsim.org import Org
from sfsim.scheduler.jobs import ENDED
from sfsim.scheduler.outcome import BatchRun
from sfsim.trace import TransactionTrace

# It is given a fork, a size, the Ids of the records, and a test that ends the run early.
RunJob = Callable[[Org, int, Sequence[str], Callable[[TransactionTrace], bool]], BatchRun]

WAIT_FOR_ENQUEUED = "15m"  # longer than the longest delay that a queueable can ask for
_RUNS_ALONE_MAX = 20
_CPU_MAX_MS = 180_000  # estimated; chunks of one repeat all that a chunk does before its records


@dataclass(frozen=True)
class Skipping:
    what: str  # the effect that most records lack
    record_ids: list[str]
    chunk_size: int
    smaller_size: int


def skipping(org: Org, run_job: RunJob, size: int, chunk_ids: Sequence[str]) -> Skipping | None:
    if len(chunk_ids) < 2:
        return None
    together, _ = _effects_at(org, run_job, size, chunk_ids)
    alone: dict[tuple[str, ...], set[Effect]] = {}
    # If single records take too long, the rest are seen in the pieces in which triggers get them.
    for smaller in (1, ROWS_PER_PIECE) if len(chunk_ids) > ROWS_PER_PIECE else (1,):
        apart, is_complete = _effects_at(org, run_job, smaller, chunk_ids)
        for what, ids in _by_kind(apart - together):
            if _is_done_alone(org, run_job, Effect(what, ids[-1]), chunk_ids, alone):
                return Skipping(what, ids, len(chunk_ids), smaller)
        if is_complete:
            break
    return None


def _by_kind(lacking: set[Effect]) -> list[tuple[str, list[str]]]:
    """Each kind of effect with its records. The commonest comes first, and of equals the plainest."""
    records: dict[str, list[str]] = {}
    for what, record_id in sorted(lacking):
        records.setdefault(what, []).append(record_id)
    return sorted(records.items(), key=lambda each: (-len(each[1]), len(each[0])))


def _is_done_alone(
    org: Org,
    run_job: RunJob,
    effect: Effect,
    chunk_ids: Sequence[str],
    alone: dict[tuple[str, ...], set[Effect]],
) -> bool:
    """Whether the effect comes when the job has only that record, or its children. `alone` keeps such runs.

    If not, the size is not the cause. The effect needs an earlier chunk, as when the first one sets up the
    settings that later ones follow. Where this cannot be tried, the effect counts as skipped.
    """
    children = (key for key in chunk_ids if effect.record_id in (org.database.find_row(key) or {}).values())
    ids = (effect.record_id,) if effect.record_id in chunk_ids else tuple(children)
    if not ids or (ids not in alone and len(alone) == _RUNS_ALONE_MAX):
        return True
    if ids not in alone:
        alone[ids], _ = _effects_at(org, run_job, 1, ids)
    return effect in alone[ids]


def _effects_at(org: Org, run_job: RunJob, size: int, ids: Sequence[str]) -> tuple[set[Effect], bool]:
    """It also says whether the run came to its end."""
    spent_ms = 0

    def takes_too_long(trace: TransactionTrace) -> bool:
        nonlocal spent_ms
        spent_ms += trace.usage.used(Limit.CPU_MS)
        return spent_ms > _CPU_MAX_MS

    with org.fork() as fork:
        schedules = fork.scheduler.schedules
        for trigger_id in list(schedules.pending):  # More of them would fire during the longer run.
            schedules.pause(trigger_id)
        fork.observe(watcher := JobWatcher(fork))
        run = run_job(fork, size, ids, takes_too_long)
        handed_on = fork.scheduler.jobs.chains.followers(run.job_id)
        if run.status in ENDED and any(job["JobType"] in ("Queueable", "Future") for job in handed_on):
            fork.advance(WAIT_FOR_ENQUEUED)
        return effects(org, fork, watcher, ids), run.status in ENDED
