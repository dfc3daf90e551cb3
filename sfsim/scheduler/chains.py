"""Tracking which jobs start which, to notice when a job that should restart itself has stopped.

Jobs that lead back to themselves form a chain, such as a batch whose finish schedules its next run. A chain
is broken when one of its jobs ends without starting the next, and no other is pending.
"""

from dataclasses import dataclass
from datetime import timedelta
from math import inf
from typing import TypedDict

from sfsim.database.code import full_name
from sfsim.database.database import Database
from sfsim.database.transaction import Transaction
from sfsim.iterables import reachable
from sfsim.limits.table import Context
from sfsim.store.states import StateTable
from sfsim.store.table import Row
from sfsim.trace import NoteKind, TransactionTrace

_YEAR = timedelta(days=364)
_LIVE = ("Holding", "Queued", "Preparing", "Processing")


@dataclass(frozen=True)
class ChainBreak:
    class_name: str
    at_ms: int
    why: str


class _BreakRow(TypedDict):
    class_name: str
    at_ms: int
    why: str


_LINKS = StateTable[dict[str, bool]]("chain links")  # for each link, the set of those that it has started
_BROKEN = StateTable[_BreakRow]("broken chains")  # by the link at which it broke


class Chains:
    """The org's chains.

    A link is a job type and a class, so a class can be a schedule and a batch separately.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._jobs = db.store.table("AsyncApexJob")
        self._next = db.store.state(_LINKS)
        self._broken = db.store.state(_BROKEN)

    def started(self, txn: Transaction, job_type: str, class_name: str) -> None:
        link = self._link_of(job_type, class_name)
        if starter := self._jobs.get(txn.origin.job_id or ""):
            self._join(_link(starter), link)
        if self._broken:
            txn.on_commit(lambda: self._mend(link))

    def batch_scheduled(self, txn: Transaction, class_name: str) -> None:
        """Record a System.scheduleBatch call.

        Its schedule is known to start the batch before it has fired.
        """
        self._join(self._link_of("ScheduledApex", class_name), self._link_of("BatchApex", class_name))
        self.started(txn, "ScheduledApex", class_name)

    def ran(self, trace: TransactionTrace) -> None:
        """Check if a job's transaction broke its chain. A failed chunk does not, since finish still runs."""
        if not (trace.failure or trace.caught):
            return
        job_id = trace.origin.job_id or ""
        if job_id not in self._jobs or trace.origin.context is Context.BATCH_EXECUTE:
            return
        refusals = (caught for caught in trace.caught if caught.kind.refuses_job)
        if error := trace.failure or next(refusals, None):
            self.stopped(job_id, str(error))

    def stopped(self, job_id: str, why: str) -> None:
        """Record that a run started no successor. The chain survives if its own schedule will fire again."""
        job = self._jobs[job_id]
        if "NextFireTime" not in self._trigger(job) or self._is_left_over(job):
            self.broke(job_id, why)

    def broke(self, job_id: str, why: str) -> None:
        """Mark the chain as broken, unless another of its jobs is still to run."""
        job = self._jobs[job_id]
        chain = self._chain(link := _link(job))
        if not chain or not chain.isdisjoint(self._broken):
            return
        live = (row for status in _LIVE for row in self._jobs.where("Status", status))
        apex_class = self._db.store.table("ApexClass").get(job.get("ApexClassId", ""))
        if apex_class and not any(
            row["Id"] != job_id and _link(row) in chain and not self._is_left_over(row) for row in live
        ):
            name = full_name(apex_class)
            self._broken.put(link, {"class_name": name, "at_ms": self._db.clock.now_ms, "why": why})

    def followers(self, job_id: str) -> list[Row]:
        """List the later jobs of each type and class that this one is known to start, directly or not."""
        job = self._jobs[job_id]
        links, submitted = self._after(_link(job)), (job["CreatedDate"], job_id)
        moments = self._jobs.index("CreatedDate").values_from(job["CreatedDate"], inf) or ()
        rows = (row for moment in sorted(moments) for row in self._jobs.where("CreatedDate", moment))
        return [row for row in rows if (row["CreatedDate"], row["Id"]) > submitted and _link(row) in links]

    def starts_others(self, class_name: str) -> bool:
        """Whether a job of this class has been seen to start a batch job, or a job of another class."""
        own = {self._link_of(job_type, class_name) for job_type in ("ScheduledApex", "Queueable", "Future")}
        return any(self._next.get(link, {}).keys() - own for link in own)

    def broken(self) -> list[ChainBreak]:
        rows = (ChainBreak(**row) for _, row in sorted(self._broken.items()))
        return [each for each in rows if self._db.class_id(each.class_name)]

    def _link_of(self, job_type: str, class_name: str) -> str:
        return _link({"JobType": job_type, "ApexClassId": self._db.class_id(class_name)})

    def _join(self, starter: str, link: str) -> None:
        if link not in (known := self._next.get(starter, {})):
            self._next.put(starter, known | {link: True})

    def _trigger(self, job: Row) -> Row:
        return self._db.store.table("CronTrigger").get(job.get("CronTriggerId", ""), {})

    def _is_left_over(self, job: Row) -> bool:
        """Whether this is a one-time schedule without a year, which has fired and now waits for next year."""
        trigger = self._trigger(job)
        last, coming = trigger.get("PreviousFireTime"), trigger.get("NextFireTime")
        return bool(last and coming and coming - last >= _YEAR)

    def _mend(self, link: str) -> None:
        for key in sorted(self._chain(link).intersection(self._broken)):
            was = ChainBreak(**self._broken[key])
            self._broken.remove(key)
            text, dead_ms = f"The chain of {was.class_name} goes on", self._db.clock.now_ms - was.at_ms
            self._db.note(
                NoteKind.CHAIN_RESTARTED, text, job=was.class_name, obstacle=was.why, wait_ms=dead_ms
            )

    def _chain(self, link: str) -> set[str]:
        return {other for other in self._after(link) if link in self._after(other)}

    def _after(self, link: str) -> set[str]:
        return set(reachable(self._next.get(link, ()), lambda each: self._next.get(each, ())))


def _link(job: Row) -> str:
    return f"{job['JobType']} {job.get('ApexClassId')}"
