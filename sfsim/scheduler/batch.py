"""Batch Apex: start, each chunk and finish are separate transactions, each an event of the loop."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NotRequired, TypedDict

from sfsim.clock import HOUR_MS, to_ms
from sfsim.database.code import Entry, Interface
from sfsim.database.transaction import QueryLocator, Transaction
from sfsim.errors import (
    AsyncException,
    BadJobArgument,
    FailureKind,
    InputError,
    LocatorExpired,
    Unsupported,
)
from sfsim.limits.allowances import ACTIVE_BATCHES_MAX
from sfsim.limits.table import CURSOR_LIFE_MS, Context
from sfsim.records.heap import heap_size
from sfsim.scheduler.chunks import chunk_count, chunk_end
from sfsim.scheduler.events import PlatformEvents
from sfsim.scheduler.flex_queue import FlexQueue
from sfsim.scheduler.jobs import Jobs, Status, Submitted, Work, charge_finalizer, check_may_start, origin_of
from sfsim.scheduler.loop import Postponed
from sfsim.scheduler.scopes import Scopes
from sfsim.scheduler.serialization import restore_job, store_job
from sfsim.store.states import StateTable
from sfsim.trace import KeptState, NoteKind, Origin, Selection, TransactionTrace
from sfsim.words import counted, duration

_START, _EXECUTE, _FINISH, _END = "batch start", "batch execute", "batch finish", "batch end"
_CANNOT_SUBMIT = (Context.BATCH_START, Context.BATCH_EXECUTE, Context.FUTURE)
_CHAINING_FROM = 26  # the first API version in which finish may start another batch job
_RECORDS_PER_WORKER = 10_000


class PendingBatch(Submitted):
    size: int
    instance: NotRequired[str]  # a placeholder job has none
    only: NotRequired[list[str]]  # if set, it runs over only these of the Ids that its start returns
    warm_up: NotRequired[bool]  # see chunks.py
    # These are added when its start has run.
    total: NotRequired[int]
    fetch: NotRequired[int]
    position: NotRequired[int]  # how many items are done
    chunk: NotRequired[int]  # how many chunks are done
    locator_ends_ms: NotRequired[int]


class _LastStart(TypedDict):
    end_ms: int


_BATCHES = StateTable[PendingBatch]("batches")  # by job Id, from submission to the end of finish
_STARTS = StateTable[_LastStart]("batch starts")


def check_may_submit(txn: Transaction, call: str, size: int) -> None:
    if type(size) is not int:
        raise InputError(f"a batch size is a whole number, not {size!r}")
    if txn.origin.context in _CANNOT_SUBMIT:
        raise AsyncException(f"{call} cannot be called from a batch start, batch execute, or future method.")
    if txn.origin.context is Context.BATCH_FINISH and _api_version(txn) < _CHAINING_FROM:  # assumed: the text
        fix = f"raise the API version of {txn.origin.class_name} to {_CHAINING_FROM}.0 or later"
        raise AsyncException(f"{call} cannot be called from a batch or future method.", fix=fix)
    check_may_start(txn, call)
    if size < 1:
        raise BadJobArgument("batchSize must be greater than or equal to one")
    charge_finalizer(txn)


def _api_version(txn: Transaction) -> int:
    """Return the API version of the job's own class, which counts even if another class calls."""
    row = txn.db.store.find(txn.db.class_id(txn.origin.class_name))
    return int(row.get("ApiVersion", txn.db.settings.release))


class Batches:
    def __init__(self, jobs: Jobs, events: PlatformEvents) -> None:
        self._events = events
        self._jobs = jobs
        self._db = db = jobs.db
        self.flex_queue = FlexQueue(db)
        self.pending = db.store.state(_BATCHES)
        self._scopes = Scopes(db)
        self.in_test = False  # Reported: in a test, even the one small chunk has a BatchApexWorker row.
        self._starts = db.store.state(_STARTS)
        steps = {_START: self._start, _EXECUTE: self._execute, _FINISH: self._finish, _END: self._end}
        for kind, step in steps.items():
            jobs.loop.on(kind, self._unless_aborted(step))

    def submit(self, txn: Transaction, instance: object, size: int) -> str:
        check_may_submit(txn, "Database.executeBatch", size)
        deployed = self._jobs.class_of(instance, Interface.BATCHABLE)
        return self.submit_stored(txn, deployed.unit.full_name, store_job(txn, deployed, instance), size)

    def submit_stored(self, txn: Transaction, class_name: str, instance: str, size: int) -> str:
        """Submit a job that is already serialized. It is Holding at least until its transaction commits."""
        job: PendingBatch = {"class": class_name, "user": txn.user_id, "instance": instance, "size": size}
        job_id = self._hold(job | {"schedule": txn.origin.schedule})
        self._jobs.chains.started(txn, "BatchApex", class_name)
        self._jobs.runaways.queued(txn, class_name)
        txn.on_commit(lambda: self.admit(txn.now_ms))
        return job_id

    def add_placeholder(self) -> str:
        """Add a job with no class, which takes a place in the queue until it is aborted."""
        job_id = self._hold({"class": "", "user": self._db.admin_id, "size": 1})
        self.admit(self._db.clock.now_ms)
        return job_id

    def abort(self, job_id: str, txn: Transaction | None = None) -> None:
        row = self._jobs.table[job_id]
        done, chunks = row.get("JobItemsProcessed", 0), row.get("TotalJobItems", 0)
        if name := self.pending[job_id]["class"]:
            kind = NoteKind.BATCH_CUT_SHORT if done < chunks else NoteKind.ABORTED
            text = f"Aborted {name}, job {job_id}, after {done:,} of {counted(chunks, 'chunk')}"
            self._jobs.note_change(txn, kind, text, job_id, name)
        self.flex_queue.discard(job_id)
        self._jobs.set_status(job_id, Status.ABORTED)
        self._end(job_id, self.pending[job_id])

    @property
    def active(self) -> int:
        return len(self.pending) - len(self.flex_queue)

    def has_locator(self, job_id: str | None) -> bool:
        return "locator_ends_ms" in self.pending.get(job_id, ())

    def item_count(self, job_id: str | None) -> int:
        """Return how many items a running job's start selected."""
        return job.get("total", 0) if (job := self.pending.get(job_id)) else 0

    def _hold(self, job: PendingBatch) -> str:
        self.flex_queue.require_room()
        job_id = self._jobs.add(job["user"], "BatchApex", job["class"], Status.HOLDING)
        self.pending.put(job_id, job)
        self.flex_queue.add(job_id)
        return job_id

    def admit(self, at_ms: int) -> None:
        for job_id in self.flex_queue.take(ACTIVE_BATCHES_MAX - self.active):
            row = self._jobs.set_status(job_id, Status.QUEUED)
            if name := self.pending[job_id]["class"]:
                self._jobs.after(at_ms, _START, job_id)
                if (wait_ms := at_ms - to_ms(row["CreatedDate"])) >= HOUR_MS:
                    text = f"{name} left the flex queue after {duration(wait_ms)}"
                    self._db.note(NoteKind.HELD, text, job_id, job=name, wait_ms=wait_ms)

    def _unless_aborted(self, step: Callable[[str, PendingBatch], None]) -> Callable[[str], None]:
        return lambda job_id: step(job_id, job) if (job := self.pending.get(job_id)) else None

    def _start(self, job_id: str, job: PendingBatch) -> None:
        free_ms = self._starts.get("last", {"end_ms": 0})["end_ms"]
        if free_ms > self._db.clock.now_ms:  # only one start method runs at a time
            raise Postponed(free_ms)
        self._jobs.set_status(job_id, Status.PREPARING)

        selection = None

        def work(txn: Transaction) -> None:
            nonlocal selection
            source = self._call(txn, job_id, Entry.BATCH_START)
            if job_id in self.pending:
                warm_up = job.get("warm_up", False)
                plan = self._scopes.keep(txn, job_id, source, job["size"], job.get("only"), warm_up)
                selection = Selection(
                    plan["total"], source.query if isinstance(source, QueryLocator) else None
                )
                chunks = chunk_count(**plan, warm_up=warm_up)
                self._jobs.allowance.require(chunks + 2)
                ends_ms = txn.now_ms + CURSOR_LIFE_MS if isinstance(source, QueryLocator) else None
                self.pending.change(job_id, **plan, position=0, chunk=0, locator_ends_ms=ends_ms)
                self._jobs.table.change(job_id, TotalJobItems=chunks)

        trace = self._run(job, origin_of(job, Context.BATCH_START, job_id), work)
        self._starts.put("last", {"end_ms": trace.end_ms})
        if self._jobs.allowance.remaining and not (
            trace.failure and trace.failure.kind is FailureKind.OVER_ALLOWANCE
        ):
            self._jobs.allowance.use()
        if trace.failure:
            self._fail(job_id, trace)
        else:
            trace.selection = selection
            self._jobs.runaways.selected(job["class"], self.item_count(job_id))
            self._go_on(job_id, trace)

    def _execute(self, job_id: str, job: PendingBatch) -> None:
        self._jobs.take_allowance(job_id)
        first, number = job["position"], job["chunk"] + 1
        end = chunk_end(first, job["total"], job["size"], job["fetch"], job.get("warm_up", False))
        ids = self._scopes.ids(job_id, first, end)
        if number == 1:
            self._jobs.set_status(job_id, Status.PROCESSING)

        def work(txn: Transaction) -> None:
            if txn.start_ms > job.get("locator_ends_ms", txn.start_ms):  # how this fails is assumed
                fix = "a locator lasts two days: make the job shorter, or chain several"
                raise LocatorExpired("invalid query locator", code="INVALID_QUERY_LOCATOR", fix=fix)
            scope = self._scopes.read(txn, job_id, first)
            txn.meter.hold(heap_size(scope, txn.costs))
            self._call(txn, job_id, Entry.BATCH_EXECUTE, scope)

        origin = origin_of(job, Context.BATCH_EXECUTE, job_id)
        origin.chunk, origin.record_ids = number, ids
        trace = self._run(job, origin, work)
        rows = self._jobs.table
        rows.put(job_id, rows[job_id] | {"JobItemsProcessed": number})
        has_worker = self.in_test or end // _RECORDS_PER_WORKER > first // _RECORDS_PER_WORKER
        if has_worker and self._scopes.is_locator(job_id):
            self._add_worker(job_id, job, ids[-1], end)
        if latest := self.pending.get(job_id):
            self.pending.put(job_id, latest | {"position": end, "chunk": number})
            if latest["instance"] is not job["instance"]:  # It is Stateful, and the chunk has committed.
                trace.kept = KeptState(end, len(latest["instance"]))
        self._go_on(job_id, trace)

    def _add_worker(self, job_id: str, job: PendingBatch, last_id: str, done: int) -> str:
        progress = {"ParentJobId": job_id, "LastProcessed": last_id[:15], "LastProcessedOffset": done}
        worker_id = self._jobs.add(
            job["user"], "BatchApexWorker", job["class"], Status.PROCESSING, **progress
        )
        self._jobs.end(worker_id)
        return worker_id

    def _go_on(self, job_id: str, trace: TransactionTrace) -> None:
        if job := self.pending.get(job_id):
            self._jobs.after(trace.end_ms, _EXECUTE if job["position"] < job["total"] else _FINISH, job_id)

    def _finish(self, job_id: str, job: PendingBatch) -> None:
        self._jobs.take_allowance(job_id)
        self._jobs.set_status(job_id, Status.COMPLETED)
        origin = origin_of(job, Context.BATCH_FINISH, job_id)
        trace = self._run(job, origin, lambda txn: self._call(txn, job_id, Entry.BATCH_FINISH))
        if trace.failure:
            self._fail(job_id, trace)
        else:
            self._jobs.loop.call_at(trace.end_ms, _END, job_id)

    def _fail(self, job_id: str, trace: TransactionTrace) -> None:
        self._jobs.set_status(job_id, Status.FAILED)
        self._jobs.loop.call_at(trace.end_ms, _END, job_id)

    def _end(self, job_id: str, job: PendingBatch) -> None:
        self.pending.remove(job_id)
        self._scopes.drop(job_id)
        self.admit(self._db.clock.now_ms)

    def _run(self, job: PendingBatch, origin: Origin, work: Work) -> TransactionTrace:
        txn = Transaction(self._db, job["user"], origin)
        trace = self._jobs.attempt(txn, work)
        if trace.failure:
            self._jobs.count_error(origin.job_id or "", f"First error: {trace.failure.message}")
            if self._raises_events(origin.class_name):
                job_id = origin.job_id or ""
                # reported: the event has a worker row's Id
                if origin.record_ids and self._scopes.is_locator(job_id):
                    job_id = self._add_worker(job_id, job, origin.record_ids[-1], job["position"])
                self._events.batch_failed(txn, trace, job_id)
        return trace

    def _raises_events(self, class_name: str) -> bool:
        with suppress(Unsupported):  # A class that does not compile can only have run as a replayed job.
            deployed = self._db.code.find(class_name)
            return deployed is not None and Interface.RAISES_PLATFORM_EVENTS in deployed.interfaces
        return False

    def _call(self, txn: Transaction, job_id: str, entry: Entry, *args: object) -> Any:
        job = self.pending[job_id]
        txn.meter.hold(len(job["instance"]))
        deployed, instance = restore_job(txn, job["instance"])
        txn.allows_callouts = Interface.ALLOWS_CALLOUTS in deployed.interfaces
        result = txn.call(deployed, instance, entry, *args)
        keeps_state = Interface.STATEFUL in deployed.interfaces and entry is not Entry.BATCH_FINISH
        if keeps_state and job_id in self.pending:
            self.pending.change(job_id, instance=store_job(txn, deployed, instance))
        return result
