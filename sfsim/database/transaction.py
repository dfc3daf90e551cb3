"""A transaction: one user's work, which counts against one set of governor limits and commits or rolls back.

Everything that runs in an org runs inside a Transaction: anonymous Apex, an API call, a scheduled job's
firing, each chunk of a batch job. Apex, flows and Python jobs are all handed the same object. They query
through `query` and `locate`, save through sfsim.database.dml.statement, and so are all charged on the same
`meter`.

Writes go straight into the store, which keeps an undo log. `running` marks that log, and rolls back to the
mark if the block raises. A savepoint is another mark in the same log. Work that must wait for the commit,
such as starting a job or sending an email, is registered with `on_commit`.

Some errors end a transaction even if the code catches them: an exceeded limit, a failed assertion, or
something that sfsim does not support. The meter or `mark_failed` remembers such an error, and `check_alive`
raises it again before the commit.

Transactions never run at the same time. Each runs from start to end while the org's clock stands still, and
the meter estimates how long Salesforce would have taken (`now_ms`). At its end, a transaction adds a summary
to the org's trace. A job's transaction also records its row locks for that estimated time, which is how jobs
that overlap come to wait for each other (see sfsim.database.locks).
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sfsim.database.access.permissions import USER_MODE, Access
from sfsim.database.code import DeployedClass, Entry, TriggerContext, Unit
from sfsim.database.database import Database
from sfsim.database.lock_waits import leave_locks, note_wait
from sfsim.database.locks import LOCK_WAIT_MS, OwnLocks
from sfsim.database.observers import CodeUnit, Work
from sfsim.database.query import Caller, QueryResult
from sfsim.database.query.engine import CANNOT_PAGE
from sfsim.database.query.hidden import HiddenTally
from sfsim.database.unknowns.reaching import reach
from sfsim.errors import PlatformError, QueryException, TypeException
from sfsim.limits.meter import PLATFORM, Meter, place_text
from sfsim.limits.table import Context, Limit, maxima, read_only_maxima
from sfsim.records.record import Record
from sfsim.schema.ids import BASE62
from sfsim.schema.unknowns import Unknown, caveat
from sfsim.soql.plan import ResultKind
from sfsim.store.store import Mark
from sfsim.trace import (
    DebugLine,
    Failure,
    HiddenRows,
    LostWrite,
    Origin,
    TransactionTrace,
)

_FOREGROUND = Origin()
UNOBSERVED = nullcontext()
_CALLERS = (Context.SYNCHRONOUS, Context.BULK)


@dataclass(frozen=True, slots=True, eq=False)
class QueryLocator:
    query: str
    access: Access
    items: Sequence[str] | list[Record]  # Ids, unless the query has child subqueries
    is_aggregate: bool = False

    def __str__(self) -> str:
        return f"Database.QueryLocator[Query={self.query}]"


@dataclass(slots=True, eq=False)
class Savepoint:
    mark: Mark
    commit_actions: int
    locks: int
    trigger_frame: object

    def __str__(self) -> str:
        return "System.Savepoint"


class _Inside:
    __slots__ = ("_outer", "_txn", "_unit")

    def __init__(self, txn: "Transaction", unit: Unit) -> None:
        self._txn, self._unit = txn, unit

    def __enter__(self) -> None:
        txn, meter, unit = self._txn, self._txn.meter, self._unit
        self._outer = txn.access, meter.namespace, meter.place
        txn.access, meter.namespace, meter.place = unit.access, unit.limit_namespace, (unit.name, 0)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        txn, meter = self._txn, self._txn.meter
        if isinstance(error, PlatformError):
            error.stack = error.stack or place_text(meter.place)
        txn.access, meter.namespace, meter.place = self._outer


class Transaction:
    def __init__(self, db: Database, user_id: str, origin: Origin = _FOREGROUND) -> None:
        self.db = db
        self.user_id = user_id
        self.origin = origin
        self.start_ms = db.clock.now_ms
        settings = db.settings
        self.costs = settings.cost_table
        self.meter = Meter(maxima(origin.context, settings.release))
        self.access = USER_MODE  # the sharing and access mode of the running code
        # Where running code keeps values for the length of the transaction.
        self.statics: dict[object, Any] = {}
        self.caught: list[Failure] = []
        # Holds each record so that its id() is not reused.
        self.lost_writes: dict[object, tuple[LostWrite, Record]] = {}
        self.trigger_stack: list[Any] = []  # the contexts of the triggers that are running
        # The first setup (True) and non-setup (False) object written, for MIXED_DML.
        self.first_written: dict[bool, str] = {}
        self.sessionless = origin.context is not Context.SYNCHRONOUS  # a test has no session either
        self.may_mix_dml = False  # inside a test's System.runAs
        self.savepoints: list[Savepoint] = []
        self.allows_callouts = not origin.context.is_batch
        self.is_read_only = False
        self.committed = False
        self.trace: TransactionTrace | None = None
        self._fatal_error: BaseException | None = None
        self.debug_lines: list[DebugLine] = []
        self._commit_actions: list[Callable[[], None]] = []
        self._end_actions: list[Callable[[], None]] = []
        self._hidden: dict[str, HiddenTally] = {}
        self.locks = OwnLocks({}, [])
        # When the latest DML statement began. Its whole time is charged in advance.
        self.statement_ms = self.start_ms
        self._start = db.store.mark()

    @property
    def now_ms(self) -> int:
        """The start, plus the estimated time that the work so far has taken."""
        return self.start_ms + self.meter.elapsed_ms

    @cached_property
    def request_id(self) -> str:
        return "".join(self.db.random("request id").choices(BASE62, k=22))

    @property
    def is_in_code(self) -> bool:
        """Whether a class, a trigger or a script is running."""
        return self.meter.place != PLATFORM

    @property
    def began(self) -> Mark:
        """The undo log's position at the start, from which the store can tell what the transaction wrote."""
        return self._start

    @property
    def has_uncommitted_work(self) -> bool:
        return bool(self._commit_actions) or self.db.store.mark().position > self._start.position

    @contextmanager
    def running(self) -> Iterator["Transaction"]:
        """Commit the block's work, or roll it back and raise. Either way it goes into the trace."""
        self._start = self.db.store.begin()
        try:
            yield self
        except BaseException as error:
            self._finish(error)
        else:
            self._finish(None)

    def attempt(self, work: Callable[..., object], *arguments: object) -> TransactionTrace:
        """Run the work as this transaction. A platform error ends up in the trace instead of being raised."""
        # Every job's transaction comes here, and `with self.running()` would slow a quiet month by 1.5%.
        self._start = self.db.store.begin()
        try:
            try:
                work(*arguments)
            except BaseException as error:
                self._finish(error)
            else:
                self._finish(None)
        except PlatformError:
            pass
        assert self.trace
        return self.trace

    def _finish(self, thrown: BaseException | None) -> None:
        """Commit, or else roll back and raise what has ended the transaction."""
        store = self.db.store
        try:
            if thrown is None or isinstance(thrown, Exception):
                self.check_alive()  # a limit outranks whatever the code raised after catching it
            if thrown is not None:
                raise thrown
            for action in self._commit_actions:
                action()
        except BaseException as error:
            store.end(undo=True)
            if isinstance(error, PlatformError):
                error.stack = error.stack or place_text(self.meter.place)
                self._end(Failure.of(error))
            raise
        store.end()
        self._end(None)

    def mark_failed(self, error: BaseException) -> None:
        """Make this error end the transaction, even if code catches it.

        The first wins, unless Ctrl-C follows.
        """
        if self._fatal_error is None or isinstance(error, KeyboardInterrupt):
            self._fatal_error = error

    def replace_failure(self, error: BaseException) -> None:
        """Like `mark_failed`, but replace an error that was only a consequence of this one."""
        self._fatal_error = error

    def check_alive(self) -> None:
        if fatal := self._fatal_error or self.meter.breach:
            raise fatal

    def make_read_only(self) -> None:
        """Apply @ReadOnly: the transaction may read many more rows, but neither save nor start a job."""
        self.is_read_only = True
        self.meter.maxima = read_only_maxima(self.origin.context, self.db.settings.release)

    def on_commit(self, action: Callable[[], None]) -> None:
        """Run the action at the commit, unless a rollback goes back to before this call."""
        self._commit_actions.append(action)

    def on_end(self, action: Callable[[], None]) -> None:
        """Run the action when the transaction ends, whether it commits or not."""
        self._end_actions.append(action)

    def run_pending_actions(self) -> None:
        """Run the commit and end actions now and carry on, as a test does before it runs its jobs."""
        actions = [*self._commit_actions, *self._end_actions]
        self._commit_actions, self._end_actions = [], []
        for action in actions:
            action()
        self._start = self.db.store.mark()

    def commit_despite(self, error: PlatformError) -> None:
        """Commit what has been saved, although the code stopped on this error, even a limit."""
        self.meter.breach = None
        if isinstance(self._fatal_error, PlatformError):
            self._fatal_error = None
        if Failure.of(error) not in self.caught:
            self.caught.append(Failure.of(error))

    def inside(self, unit: Unit, cause: TriggerContext | Entry | None = None) -> AbstractContextManager[None]:
        """Run a class or trigger under its own sharing rules and its namespace's counters.

        The `cause` is given where the platform calls the code, and observers are then told.
        """
        if self.db.observers and cause is not None:
            return self._observed(CodeUnit(unit, cause))
        return _Inside(self, unit)

    @contextmanager
    def _observed(self, code: CodeUnit) -> Iterator[None]:
        with _Inside(self, code.unit):
            for observer in self.db.observers:
                observer.entered(self, code)
            try:
                yield
            finally:
                for observer in self.db.observers:
                    observer.left(self, code)

    def doing(self, describe: Callable[[], Work]) -> AbstractContextManager[None]:
        """Tell observers when the block begins and ends. `describe` is called only if there are observers."""
        return self._observed_work(describe()) if self.db.observers else UNOBSERVED

    @contextmanager
    def _observed_work(self, work: Work) -> Iterator[None]:
        for observer in self.db.observers:
            observer.began(self, work)
        thrown = None
        try:
            yield
        except PlatformError as error:
            thrown = error
            raise
        finally:
            for observer in self.db.observers:
                observer.finished(self, work, thrown)

    def call(self, deployed: DeployedClass, instance: object, entry: Entry, *args: object) -> Any:
        with self.inside(deployed.unit, entry):
            return deployed.call(self, instance, entry, *args)

    def debug(self, text: str, level: str = "DEBUG") -> None:
        self.debug_lines.append(DebugLine(self.meter.elapsed_ms, self.meter.place[1], level, text))

    def reach(self, unknown: Unknown) -> None:
        """Note the unknown for the result.

        Raise Unsupported if it is logic that the user has not left out.
        """
        reach(self.db.store, unknown)

    def caveat(self, text: str) -> None:
        """Tell the reader of a report why this run may say little about a real org."""
        self.reach(caveat(text))

    def caller(self, access: Access | None = None) -> Caller:
        # Passing these by name would be slower, and every query comes here.
        in_apex, in_trigger, fast_path = True, bool(self.trigger_stack), self.db.settings.fast_path
        user, access = self.db.user(self.user_id), access or self.access
        return Caller(
            user, access, in_apex, fast_path, self.sessionless, in_trigger, self.is_in_code, self._hidden
        )

    def query(self, text: str, binds: Mapping[str, object], access: Access | None = None) -> QueryResult:
        result = self.db.queries.run(text, binds, self.caller(access))
        for observer in self.db.observers:
            observer.queried(self, text, result.rows_used)
            observer.matched(self, text, binds, result)
        meter = self.meter
        if not result.is_free:
            meter.charge(Limit.QUERIES)
        if result.subqueries_used:
            meter.charge(Limit.SUBQUERIES, result.subqueries_used)
        meter.charge(Limit.QUERY_ROWS, result.rows_used)
        self.spend_on_query(result.rows_used)
        if result.for_update and self.lock([record["Id"] for record in result.records], self.now_ms):
            raise QueryException(
                "Record Currently Unavailable: The record you are attempting to edit, or one of its related "
                "records, is currently being modified by another user. Please try again.",
                code="UNABLE_TO_LOCK_ROW",
            )
        return result

    def locate(
        self,
        text: str,
        binds: Mapping[str, object],
        access: Access | None = None,
        limit: Limit = Limit.LOCATOR_ROWS,
    ) -> QueryLocator:
        statement = self.db.queries.statement(text, caller := self.caller(access))
        in_start = self.origin.context is Context.BATCH_START
        # Reported: code checks a query by making its locator, and that of an aggregate fails only in use.
        is_aggregate = statement.kind is ResultKind.AGGREGATE and limit is Limit.LOCATOR_ROWS and not in_start
        items = [] if is_aggregate else self.db.queries.locate(text, binds, caller)
        locator = QueryLocator(text, access or self.access, items, is_aggregate)
        for observer in self.db.observers:
            observer.queried(self, text, len(items))
            observer.matched(self, text, binds, locator)
        if limit is not Limit.CURSOR_ROWS:  # reported: only its fetches count
            self.meter.charge(Limit.QUERIES)
        if subqueries := statement.subqueries:
            self.meter.charge(Limit.SUBQUERIES, subqueries)
        if limit is not Limit.LOCATOR_ROWS or not in_start:
            self.meter.charge(limit, len(items))
        self.meter.wait(len(items) * self.costs.query_row_wait_us)
        self.spend_on_query(0)
        return locator

    def read_locator(self, locator: QueryLocator) -> list[Record]:
        """Return a locator's records, and count them as query rows, as when code iterates over it."""
        if locator.is_aggregate:
            raise QueryException(CANNOT_PAGE, code="EXCEEDED_ID_LIMIT")
        items: Sequence[Any] = locator.items
        has_ids = bool(items) and isinstance(items[0], str)
        rows = len(items) if has_ids else _with_children(items)
        self.meter.charge(Limit.QUERY_ROWS, rows)
        self.meter.spend_cpu(rows * self.costs.query_row_us)
        if has_ids:
            return self.db.queries.fetch(locator.query, items, self.caller(locator.access))
        return list(items)

    def spend_on_query(self, rows: int) -> None:
        self.meter.spend_cpu(self.costs.query_us + rows * self.costs.query_row_us)
        self.meter.wait(self.costs.query_wait_us + rows * self.costs.query_row_wait_us)
        for observer in self.db.observers:
            observer.answered(self)

    def lock(self, ids: Iterable[str], asked_ms: int) -> list[str]:
        """Lock rows, waiting for other transactions. Return the Ids that were not released in time."""
        own = self.locks
        if not (wanted := {key: asked_ms for key in ids if key not in own.since_ms}):
            return []
        own.first_ms = own.first_ms or asked_ms
        refused: list[str] = []
        if held := self.db.locks.held(wanted, asked_ms):
            until_ms, holder = max(held.values())
            refused = [key for key, lock in held.items() if lock[0] > asked_ms + LOCK_WAIT_MS]
            note_wait(self.db, self.origin, holder, until_ms - asked_ms)
            waited_ms = min(until_ms - asked_ms, LOCK_WAIT_MS)
            self.meter.wait(waited_ms * 1000)
            self.statement_ms += waited_ms
        own.since_ms.update(wanted)
        for record_id in refused:
            del own.since_ms[record_id]
        for observer in self.db.observers:
            observer.locked(self, wanted, refused)
        return refused

    def release_locks(self) -> None:
        self.locks.release(self.now_ms)
        self.locks.first_ms = None

    def mark(self) -> Savepoint:
        """Return a savepoint for the save path's own use. It counts against no limit."""
        frame = self.trigger_stack[-1] if self.trigger_stack else None
        return Savepoint(self.db.store.mark(), len(self._commit_actions), len(self.locks.since_ms), frame)

    def undo(self, point: Savepoint) -> None:
        self.db.store.rollback(point.mark)
        del self._commit_actions[point.commit_actions :]
        self.savepoints = [kept for kept in self.savepoints if kept.mark.position <= point.mark.position]
        self.locks.release(self.now_ms, keep=point.locks)

    def set_savepoint(self) -> Savepoint:
        self.meter.charge(Limit.DML_STATEMENTS)
        self.savepoints.append(self.mark())
        return self.savepoints[-1]

    def rollback(self, savepoint: Savepoint) -> None:
        self.meter.charge(Limit.DML_STATEMENTS)
        del self.savepoints[self._position_of(savepoint) + 1 :]
        self.undo(savepoint)

    def release_savepoint(self, savepoint: Savepoint) -> None:
        self.meter.charge(Limit.DML_STATEMENTS)  # reported: this counts as a DML statement too
        del self.savepoints[self._position_of(savepoint) :]

    def _position_of(self, savepoint: Savepoint) -> int:
        if savepoint not in self.savepoints or savepoint.trigger_frame is not self.mark().trigger_frame:
            raise TypeException("Savepoint does not exist in this context")
        return self.savepoints.index(savepoint)

    def _end(self, failure: Failure | None) -> None:
        db, self.committed = self.db, failure is None
        for action in self._end_actions:
            action()
        # The actions refer to this transaction, and would keep all its data until the garbage collector ran.
        self._commit_actions.clear()
        self._end_actions.clear()
        duration_ms = self.meter.elapsed_ms
        if self.origin.context not in _CALLERS:  # a direct caller's work takes no simulated time
            leave_locks(db, self.origin, self.locks, self.start_ms, self.start_ms + duration_ms)
        self.trace = TransactionTrace(
            self.origin,
            self.user_id,
            self.start_ms,
            duration_ms,
            db.usage_of(self.meter),
            failure,
            tuple(lost for lost, _ in self.lost_writes.values()) if self.lost_writes and not failure else (),
            () if failure else tuple(self.caught),
            tuple(self.debug_lines),
            self._hidden_rows() if self._hidden else (),
            tuple(self.locks.since_ms) if self.origin.job_id else (),
        )
        db.trace.add(self.trace, db.store.scratch.pages)
        for observer in db.observers:
            observer.ended(self, self.trace)

    def _hidden_rows(self) -> tuple[HiddenRows, ...]:
        return tuple(HiddenRows(name, each.count, each.example_id) for name, each in self._hidden.items())


def _with_children(records: Sequence[Record]) -> int:
    families = (value for record in records for value in record.values() if isinstance(value, list))
    return len(records) + sum(map(_with_children, families))
