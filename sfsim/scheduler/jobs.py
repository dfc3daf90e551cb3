"""What all kinds of job share: their AsyncApexJob rows, and how one of their transactions is run."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import partial
from typing import Any, NotRequired, TypedDict

from sfsim.database.code import DeployedClass, Interface
from sfsim.database.database import Database
from sfsim.database.locks import SAME_MOMENT_MS
from sfsim.database.rows import assign
from sfsim.database.transaction import Transaction
from sfsim.errors import AsyncException, PlatformError, StringException, TypeException
from sfsim.limits.table import Context, Limit
from sfsim.scheduler.allowance import DailyAllowance
from sfsim.scheduler.chains import Chains
from sfsim.scheduler.loop import EventLoop, Postponed
from sfsim.scheduler.runaways import Runaways
from sfsim.store.states import Present, StateTable
from sfsim.store.table import Row
from sfsim.trace import Note, NoteKind, Origin, TransactionTrace

_STATUS_LENGTH = 255
_END = "job end"
SCHEDULE_END = "cron end"  # the event that ends a run which a schedule may have started
_CAN_BE_PUT_OFF = (
    Context.BATCH_EXECUTE,
    Context.BATCH_FINISH,
    Context.QUEUEABLE,
    Context.FUTURE,
    Context.FINALIZER,
)

Work = Callable[[Transaction], object]

# Every pending job's row has its class's full name. This syntax is needed because `class` is a keyword.
OfClass = TypedDict("OfClass", {"class": str})


class Submitted(OfClass):
    user: str
    schedule: NotRequired[str]  # the name of the schedule that started it, directly or through other jobs


def origin_of(job: Submitted, context: Context, job_id: str) -> Origin:
    return Origin(context, job["class"], job_id, schedule=job.get("schedule", ""))


class _Window(TypedDict):
    start_ms: int
    end_ms: int


_DOWNTIME = StateTable[_Window]("downtime")  # by the key of its fault
_WAITING = StateTable[Present]("waiting jobs")  # queueables and futures that have not begun


class Status(StrEnum):
    HOLDING = "Holding"
    QUEUED = "Queued"
    PREPARING = "Preparing"
    PROCESSING = "Processing"
    COMPLETED = "Completed"
    FAILED = "Failed"
    ABORTED = "Aborted"


ENDED = (Status.COMPLETED, Status.FAILED, Status.ABORTED)


class NoSuchJob(StringException):
    def __init__(self, fix: str | None = None) -> None:
        super().__init__("Job does not exist or is already aborted.", fix=fix)


class UnexpectedException(PlatformError):
    apex_type = "System.UnexpectedException"
    catchable = False


class Jobs:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.loop = EventLoop(db)
        self.allowance = DailyAllowance(db)
        self.chains = Chains(db)
        self.runaways = Runaways(db)
        self.table = db.store.table("AsyncApexJob")
        self.downtime = db.store.state(_DOWNTIME)
        self.waiting = db.store.state(_WAITING)
        # Reported: in a test, the jobs of a user who was deactivated still run.
        self.needs_active_users = True
        self.loop.on(_END, self.end)

    def class_of(self, instance: object, interface: Interface) -> DeployedClass:
        deployed = self.db.code.class_of(instance)
        if deployed is None and isinstance(instance, type):
            raise TypeException("A job is an instance, not a class", fix=f"pass {instance.__name__}()")
        if deployed is None:
            raise TypeException(
                f"{type(instance).__name__} is not a class of this org", fix="add it to a package"
            )
        if not isinstance(deployed, DeployedClass) or interface not in deployed.interfaces:
            raise TypeException(f"{deployed.stored_name} does not implement {interface}")
        return deployed

    def add(self, user_id: str, job_type: str, class_name: str, status: Status, **values: Any) -> str:
        db = self.db
        row = {
            "JobType": job_type,
            "Status": str(status),
            "CreatedDate": db.clock.stamp,
            "CreatedById": user_id,
        }
        assign(row, {"ApexClassId": db.class_id(class_name), **values})
        return db.add_system_row("AsyncApexJob", row)

    def set_status(self, job_id: str, status: Status) -> Row:
        completed = self.db.clock.stamp if status in ENDED else None
        return self.table.change(job_id, Status=str(status), CompletedDate=completed)

    def count_error(self, job_id: str, text: str) -> None:
        row = self.table[job_id]
        shown = text if len(text) <= _STATUS_LENGTH else text[: _STATUS_LENGTH - 3] + "..."
        self.table.change(
            job_id,
            NumberOfErrors=row["NumberOfErrors"] + 1,
            ExtendedStatus=row.get("ExtendedStatus", shown or None),
        )

    def end(self, job_id: str) -> None:
        """End a one-transaction job at its simulated end time.

        Until then, other jobs see it as Processing.
        """
        row = self.table.get(job_id)
        if row and row["Status"] not in ENDED:
            self.set_status(job_id, Status.FAILED if row["NumberOfErrors"] else Status.COMPLETED)

    def note_change(self, txn: Transaction | None, kind: NoteKind, text: str, job_id: str, name: str) -> None:
        """Add a note to the trace when `txn` commits, or at once if there is no transaction."""
        note = partial(self.db.note, kind, text, job_id, job=name)
        if txn:
            txn.on_commit(note)
        else:
            note()

    def dispatched_ms(self, ready_ms: int) -> int:
        """Return when a ready job starts.

        That is always later, so that no chain of jobs can stop the clock.
        """
        return ready_ms + max(int(self.db.settings.cost_table.dispatch_ms), 1)

    def after(self, ready_ms: int, kind: str, job_id: str) -> None:
        """Run the job's next step once the platform has dispatched it."""
        self.loop.call_at(self.dispatched_ms(ready_ms), kind, job_id)

    def take_allowance(self, job_id: str) -> None:
        """Use one async execution. If none is left, postpone the job until one is."""
        if not self.allowance.remaining:
            text = "A job waits: the daily async allowance is used up"
            note = Note(self.db.clock.now_ms, NoteKind.WAITING_FOR_ALLOWANCE, text, job_id)
            raise Postponed(self.allowance.next_return_ms, note)
        self.allowance.use()

    def run(self, user_id: str, origin: Origin, work: Work) -> TransactionTrace:
        return self.attempt(Transaction(self.db, user_id, origin), work)

    def attempt(self, txn: Transaction, work: Work) -> TransactionTrace:
        txn.start_ms = self.loop.began_ms or txn.start_ms
        windows = self.downtime.scan()
        if windows:
            self._wait_out(windows, txn)
        trace = txn.attempt(self._as_its_user, txn, work)
        if windows:
            self._wait_out(windows, txn)
        self._let_earlier_locks_go_first(txn)
        self.chains.ran(trace)
        self.runaways.check()
        return trace

    def _as_its_user(self, txn: Transaction, work: Work) -> None:
        user = self.db.user(txn.user_id)
        if self.needs_active_users and not user.is_active:  # both the rule and its message are assumed
            raise AsyncException(f"The running user is inactive: {user.row['Username']}")
        work(txn)

    # Simple jobs, which are a single transaction: queueables and futures

    def queue_simple_job(
        self, txn: Transaction, kind: str, job_type: str, class_name: str, delay_ms: int = 0, **values: Any
    ) -> str:
        """Queue a job.

        Jobs that are already waiting count against the allowance, which bounds any fan-out.
        """
        self.allowance.require(len(self.waiting) + 1)
        job_id = self.add(txn.user_id, job_type, class_name, Status.QUEUED, **values)
        self.waiting.put(job_id, {})
        self.chains.started(txn, job_type, class_name)
        self.runaways.queued(txn, class_name)
        txn.on_commit(lambda: self.after(txn.now_ms + delay_ms, kind, job_id))
        return job_id

    def abort_simple_job(self, job_id: str) -> bool:
        """Abort a job, and return whether it was still waiting. Code that is already running finishes."""
        was_waiting = job_id in self.waiting
        self.waiting.remove(job_id)
        self.set_status(job_id, Status.ABORTED)
        return was_waiting

    def run_simple_job(self, txn: Transaction, work: Work) -> TransactionTrace:
        job_id = txn.origin.job_id or ""
        self.take_allowance(job_id)
        self._show_begun(txn.origin)
        trace = self.attempt(txn, work)
        if trace.failure:
            self.count_error(job_id, trace.failure.message)
        self.loop.call_at(trace.end_ms, _END, job_id)
        return trace

    def _show_begun(self, origin: Origin) -> None:
        job_id = origin.job_id or ""
        self.waiting.remove(job_id)
        if origin.context is not Context.FINALIZER and self.table[job_id]["Status"] not in ENDED:
            self.set_status(job_id, Status.PROCESSING)

    def _let_earlier_locks_go_first(self, txn: Transaction) -> None:
        """Postpone a transaction that takes its first lock late, as after callouts, until that moment.

        It has written nothing before then, and a job that starts after it may reach the same rows first.
        """
        first_ms = txn.locks.first_ms or 0
        is_late = first_ms >= txn.start_ms + SAME_MOMENT_MS and self.loop.began_ms is None
        can_wait = txn.origin.context in _CAN_BE_PUT_OFF
        if is_late and can_wait and (turn_ms := self.loop.turn_after_others(first_ms)):
            raise Postponed(turn_ms, show_begun=partial(self._show_begun, txn.origin))

    def _wait_out(self, windows: Iterable[_Window], txn: Transaction) -> None:
        """Work that is due in a maintenance window, or still running when one starts, is done after it."""
        for window in windows:
            if window["start_ms"] <= txn.now_ms and txn.start_ms < window["end_ms"]:
                what = "is put off" if txn.start_ms >= window["start_ms"] else "is rolled back, to run again,"
                origin = txn.origin
                text = f"{origin.class_name} ({origin.context.value}) {what} until maintenance is over"
                subject, wait_ms = origin.cron_trigger_id or origin.job_id, window["end_ms"] - txn.start_ms
                name = f'"{origin.schedule}"' if origin.cron_trigger_id else origin.class_name
                note = Note(txn.start_ms, NoteKind.DOWNTIME, text, subject, name, wait_ms=wait_ms)
                raise Postponed(window["end_ms"], note)


def check_may_start(txn: Transaction, call: str) -> None:
    """Run the checks that apply to starting a job of any kind."""
    if txn.is_read_only:  # the rule is documented; the exception and its message are assumed
        raise AsyncException(f"{call} is not allowed in a @ReadOnly request", fix="remove the annotation")
    if txn.access.permissions and txn.is_in_code:
        txn.db.user(txn.user_id).note_use_of_jobs("start jobs")


def charge_finalizer(txn: Transaction) -> None:
    """A finalizer may start one job, of whatever kind."""
    if txn.origin.context is Context.FINALIZER:
        txn.meter.charge(Limit.QUEUEABLE_JOBS)
