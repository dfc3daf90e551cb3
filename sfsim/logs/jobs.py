"""Groups logged transactions into jobs and runs, and finds the statements that repeat in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sfsim.logs.runs import LoggedRun
from sfsim.logs.transaction import Automation, JobStep, LogGap, LoggedTransaction, Statement

NAMELESS = "(name not in the log)"
_BATCH_STEPS = (JobStep.START, JobStep.CHUNK, JobStep.FINISH, JobStep.UNKNOWN)


@dataclass(frozen=True)
class GivenLogs:
    """A file or folder, and the batch size at which the user says that its jobs ran."""

    path: str
    size: int | None
    transactions: Sequence[LoggedTransaction]


@dataclass(frozen=True)
class LoggedJob:
    name: str
    runs: list[LoggedRun]  # the smallest size first

    @property
    def transactions(self) -> list[LoggedTransaction]:
        return [transaction for run in self.runs for transaction in run.transactions]

    @property
    def may_be_batch(self) -> bool:
        return any(transaction.step in _BATCH_STEPS for transaction in self.transactions)


def logged_jobs(given: Sequence[GivenLogs]) -> list[LoggedJob]:
    """Batch jobs come first."""
    runs: dict[str, list[LoggedRun]] = {}
    for size in sorted({logs.size for logs in given}, key=lambda size: size or 0):
        of_size = [logs for logs in given if logs.size == size]
        together = _without_copies(each for logs in of_size for each in logs.transactions)
        failed, paths = [each for each in together if each.failure], [logs.path for logs in of_size]
        for name, own in _by_job(together).items():
            runs.setdefault(name, []).append(LoggedRun(size, own, failed, paths))
    jobs = []
    for name, found in runs.items():
        is_skewed = any(run.shows_heavy_records for run in found)
        jobs.append(
            LoggedJob(
                name, [replace(run, job_has_heavy_records=True) for run in found] if is_skewed else found
            )
        )
    return sorted(jobs, key=lambda job: (not job.may_be_batch, job.name))


def _without_copies(transactions: Iterable[LoggedTransaction]) -> list[LoggedTransaction]:
    """Drops duplicates, or a log that was downloaded twice would count as two chunks."""
    found: dict[object, LoggedTransaction] = {}
    for each in transactions:
        figures = tuple(used for counts in each.counts.values() for used in counts.values())
        times = each.clock_s, each.start_ns, each.end_ns
        found.setdefault((each.name, each.step, times, figures, each.failure, frozenset(each.gaps)), each)
    return list(found.values())


def _by_job(transactions: Sequence[LoggedTransaction]) -> dict[str, list[LoggedTransaction]]:
    """Groups by class.

    A nameless log that may have failed is counted with the batch job, if there is just one.
    """
    batches = {each.name for each in transactions if each.name and each.step in _BATCH_STEPS}
    found: dict[str, list[LoggedTransaction]] = {}
    for each in transactions:
        may_have_died = each.failure or (LogGap.NO_END in each.gaps and each.counts)
        name = each.name or (min(batches) if len(batches) == 1 and may_have_died else NAMELESS)
        found.setdefault(name, []).append(each if each.name else replace(each, name=name))
    return found


def repeats(transactions: Iterable[LoggedTransaction]) -> list[Statement]:
    """The statements that ran more than once in a transaction, at their highest count, the worst first."""
    most: dict[object, Statement] = {}
    for each in (each for transaction in transactions for each in transaction.statements if each.times > 1):
        key = each.text, each.line, each.namespace, each.automation
        if key not in most or each.times > most[key].times:
            most[key] = each
    return sorted(most.values(), key=lambda each: (-each.times, -each.rows))


def heaviest_automation(transactions: Iterable[LoggedTransaction]) -> list[Automation]:
    """For each trigger and flow, its highest figures in any one transaction. The slowest comes first."""
    most: dict[tuple[str, str], Automation] = {}
    for each in (each for transaction in transactions for each in transaction.automation):
        kept = most.setdefault((each.kind, each.name), Automation(each.kind, each.name, counts=Counter()))
        kept.runs, kept.elapsed_ns = max(kept.runs, each.runs), max(kept.elapsed_ns, each.elapsed_ns)
        kept.counts |= each.counts
    return sorted(most.values(), key=lambda each: -each.elapsed_ns)
