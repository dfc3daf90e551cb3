"""The words for a size that comes from logs: what it rests on, and how to take the next log."""

import shlex
from collections.abc import Iterator

from sfsim.limits.table import Limit
from sfsim.logs.jobs import LoggedJob
from sfsim.logs.runs import ALL_NAMESPACES, Doubt, LimitUse, LoggedRun, SizeEvidence, record_counts
from sfsim.logs.sizing import Advice, Growth, LogReason, NextLog, Obstacle
from sfsim.logs.transaction import JobStep, LoggedFailure
from sfsim.scheduler.chunks import SIZES
from sfsim.words import counted, percent

_CHUNKS_WANTED = 5  # With fewer chunks, a managed package's logs may not show that one was full.
_GROWTH_SHOWN = 2
_LIKELY_SIZE_MIN = 10
_OBSTACLES = {
    Obstacle.NOT_BATCH: "{} is not a batch job in these logs, so it has no size.",
    Obstacle.START_FAILED: "No size will help {}: it fails in start, before there are any chunks.",
    Obstacle.FINISH_FAILED: "No size will help {}: it fails in finish, after its chunks have passed.",
    Obstacle.ONE_RECORD: "No size will help {}: a chunk of one record fails, or leaves too little headroom.",
    Obstacle.NOT_THE_SIZE: "The size is not what makes {} fail: two sizes end in the same error, and it is "
    "not a limit. Its message is in the log.",
    Obstacle.ALLOWANCE: "No size is safe for {}: the sizes that pass make more chunks than the 250,000 that "
    "most orgs may run in a day.",
}
_FULLNESS = {
    SizeEvidence.SHOWN: "The log shows the chunk's size.",
    SizeEvidence.FOLLOWED: "A chunk was full, because another followed it.",
    SizeEvidence.COUNTED: "A chunk is taken to have had {0:,} records, as a save or a query counts "
    "just that.",
}
_DOUBTS = {
    Doubt.NO_CHUNK: "the logs hold no chunk",
    Doubt.CUT: "a chunk's log is cut, so its outcome or its totals are not known",
    Doubt.NO_TOTALS: "a chunk's log has no closing limit block, and its levels may have hidden some work",
    Doubt.NO_SIZE: "a log does not show the batch size, and none was given with --size",
    Doubt.OTHER_SIZE: "there are more chunks than that size would make of the records selected",
    Doubt.NOT_FULL: "nothing shows that a chunk was full",
    Doubt.PART_OF_RUN: "the logs lack some chunks, and so perhaps the heavy records that failed elsewhere",
    Doubt.RISING: "each chunk uses more than the one before it, and the logs may not reach to the last",
}
_REASONS: dict[LogReason | Doubt, str] = {
    LogReason.FAILED: "A chunk that failed does not show how much it needed. Take logs {}:",
    LogReason.LOW_HEADROOM: "To find a size with headroom, take logs {}:",
    LogReason.LARGER: "A larger size looks possible, but no log shows it yet. If you want one, take logs {}:",
    LogReason.ONE_SIZE: "If much of this use is fixed, a larger size would do. To find out, take logs {}:",
    LogReason.CONFIRM: "To confirm the headroom, take logs {}:",
    Doubt.NO_SIZE: "If you know the size of this run, give it with --size. If not, take logs {}:",
    Doubt.OTHER_SIZE: "Check the size that you gave, or take logs {}:",
    Doubt.NOT_FULL: "Take the logs of several chunks in a row, and best of a whole run, {}:",
    Doubt.PART_OF_RUN: "Take the logs of a whole run, with its start, {}:",
    Doubt.RISING: "Take the logs of a whole run, with its start, {}:",
}


def verdict(job: LoggedJob, advice: Advice) -> str:
    if advice.recommended:
        return f"Recommended size for {job.name}: {advice.recommended:,}"
    if advice.obstacle:
        return _OBSTACLES[advice.obstacle].format(job.name)
    return f"These logs show no safe size for {job.name}."


def basis(job: LoggedJob, advice: Advice, headroom: float) -> Iterator[str]:
    if advice.obstacle is Obstacle.NOT_BATCH:
        return
    if advice.recommended and advice.proof:
        yield from _proof(
            advice.proof, advice.recommended, any(run is advice.proof for run, _ in advice.tight)
        )
    for run in job.runs:
        if run.troubled:
            transaction, failure = run.troubled[0]
            is_chunk = any(transaction is chunk for chunk in run.chunks)
            who = "a chunk" if is_chunk else f"{transaction.name}, which chunks may have started,"
            yield f"{_at_size(run)}, {who} met {failure_text(failure)}."
        elif run.doubt:
            yield f"{_at_size(run)}, {_DOUBTS[run.doubt]}."
        if not run.size and (sizes := _likely_sizes(run)):
            yield f"A save or a query counts {sizes[-1]:,}, which may be the size."
    for run, use in advice.tight:
        yield f"{_at_size(run)}, {_use_text(use)}, which leaves less than {headroom:g}% free."
    growing = [each for each in advice.growth if each.use.maximum > 1 and not each.use.is_bound]
    yield from map(_growth_text, growing[:_GROWTH_SHOWN])


def _at_size(run: LoggedRun) -> str:
    return f"At size {run.size:,}" if run.size else "In this run"


def _likely_sizes(run: LoggedRun) -> list[int]:
    counts = {count for chunk in run.chunks if not chunk.failure for count in record_counts(chunk)}
    return [size for size in SIZES if size in counts and size >= _LIKELY_SIZE_MIN]


def _proof(run: LoggedRun, size: int, is_tight: bool) -> Iterator[str]:
    assert run.records and run.fullness
    nearest = next(use for use in run.uses if use.maximum > 1)
    passed = f"Chunks of up to {counted(run.records, 'record')} passed"
    if is_tight:
        yield f"{passed}, and a smaller chunk needs no more. Its headroom at {size:,} is an estimate."
    else:
        yield f"{passed}. Nearest to a limit, {_use_text(nearest)}."
    if run.fullness in _FULLNESS:
        yield _FULLNESS[run.fullness].format(run.records)
    if run.is_whole:
        yield f"The logs hold every chunk of a run over {counted(run.selected or 0, 'record')}."
    else:
        total = f" of {run.expected_chunks:,}" if (run.expected_chunks or 0) > len(run.chunks) else ""
        noun = "chunk" if run.of_step(JobStep.CHUNK) else "transaction"
        yield f"This rests on {counted(len(run.chunks), noun)}{total}. Records in others may be heavier."
    if any(use.is_bound for use in run.uses):
        yield "A log shows 0 for CPU time, or no figure, so the elapsed time stands in as the most it can be."
    if not any(use.limit is Limit.HEAP_BYTES for use in run.uses):
        yield "The heap shows as 0, as small heaps do. It was within its limit, by an unknown margin."
    if run.starts_jobs:
        yield "Chunks start a job, whose work may grow with the size too. Give its logs with these."


def _use_text(use: LimitUse) -> str:
    figure = f"{'at most ' if use.is_bound else ''}{use.used:,} of {use.maximum:,}"
    return f"{use_label(use)} came to {figure} ({percent(use.share)})"


def _growth_text(growth: Growth) -> str:
    label, each = use_label(growth.use), f"{round(growth.per_record, 2):,.10g}"
    if growth.is_steep:
        return f"{label}: grows faster than the size, to {each} for each record."
    if not growth.per_record:
        return f"{label}: does not grow between the sizes that were logged."
    return f"{label}: about {growth.fixed:,.0f} fixed, and {each} for each record."


def use_label(use: LimitUse, *, with_namespace: bool = True) -> str:
    return _of_namespace(use.limit.label, use.namespace if with_namespace else "")


def _of_namespace(label: str, namespace: str) -> str:
    return (
        f"{label} of {'all namespaces' if namespace == ALL_NAMESPACES else namespace}" if namespace else label
    )


def failure_text(failure: LoggedFailure) -> str:
    if failure.limit:
        return f"the limit on {_of_namespace(failure.limit.label, failure.namespace)}"
    return f"{failure.apex_type} ({failure.status_code})" if failure.status_code else failure.apex_type


def next_log_reason(next_log: NextLog) -> str:
    size = f"at size {next_log.size:,}" if next_log.size else "at a size that you know"
    return _REASONS.get(next_log.reason, "Take logs {}:").format(size)


def steps(job: LoggedJob, next_log: NextLog) -> list[str]:
    size = next_log.size or "N"
    folder = f"size-{size}"
    # Apex Code at FINE shows which namespace ran each query, but can make a package's log too long.
    apex_level = "ERROR" if next_log.reason is Doubt.CUT else "FINE"
    kept = [run for run in job.runs if run.given_size and (run.troubled or not run.doubt)]
    given = [(path, run.given_size) for run in kept for path in run.paths]
    paths = [*(shlex.quote(path) for path, _ in given), folder]
    sizes = [f"--size {each}" for each in (*(each for _, each in given), size)]
    records = f"{next_log.size * _CHUNKS_WANTED:,}" if next_log.size else f"{_CHUNKS_WANTED} chunks of them"
    return [
        "In Setup, open Debug Logs and click New. Trace the user who runs the job, for the hour in which it "
        f"runs, with a debug level of Apex Code {apex_level}, Apex Profiling FINE, Database INFO, Callouts "
        "INFO, Workflow FINER, and NONE for the rest.",
        f"Set the job's batch size to {size} in the package's settings, or start it with "
        f"Database.executeBatch(new {job.name}(), {size}).",
        f"Run it on all its records, or on {records} with your heaviest among them. "
        "The run saves its work and may fail, so use a sandbox with real data if you have one.",
        f"Download the run's logs into a folder named {folder}. Those of chunks have the operation "
        "SerialBatchApexRangeChunkHandler. For the latest 25, there is "
        f"`sf apex get log --number 25 --output-dir {folder}`.",
        f"Run: sfsim logs {' '.join([*paths, *sizes])}",
    ]
