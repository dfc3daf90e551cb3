"""The test that is running: its two sets of limits, and when its jobs and events get their turn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sfsim.apex.failures import exception_of
from sfsim.apex.runtime.exceptions import Thrown
from sfsim.apex.runtime.runtime import Runtime
from sfsim.database.transaction import Transaction
from sfsim.errors import FinalException, TypeException, Unsupported
from sfsim.limits.meter import Meter
from sfsim.scheduler.events import DELIVER
from sfsim.scheduler.jobs import UnexpectedException
from sfsim.trace import TransactionTrace

_EVENTS_MAX = 500
_STEPS_MAX = 2_000


class _OwnEvents:
    """A test's events do not count toward the org's hourly allocation."""

    _left = _EVENTS_MAX

    def room(self, txn: Transaction) -> int:
        return self._left

    def use_in(self, txn: Transaction, amount: int) -> None:
        self._left -= amount


class RunningTest:
    """The org's loop holds only this test's events. They run in order, however late they are due."""

    def __init__(self, rt: Runtime, txn: Transaction) -> None:
        self._rt = rt
        self._txn = txn
        self._db = txn.db
        self._scheduler = rt.scheduler
        self._events = rt.scheduler.loop.events
        self._outer_meter: Meter | None = None
        self._stopped = False
        self._done = set(rt.scheduler.schedules.pending)  # the subjects that are not to run (again)
        self._steps = 0
        rt.in_test, rt.state(_Current).test = True, self
        rt.scheduler.events.allocation = _OwnEvents()
        rt.scheduler.jobs.needs_active_users = False

    def start(self) -> None:
        if self._outer_meter:
            raise FinalException("Testing already started")
        self._outer_meter = self._use_meter(Meter(self._txn.meter.maxima))

    def stop(self) -> None:
        if self._stopped:
            raise FinalException("Testing already stopped")
        self._stopped = True
        self._use_meter(self._outer_meter or self._txn.meter)
        schedules = self._scheduler.schedules.pending
        with self._paused():  # reported: the CronTrigger of System.scheduleBatch still waits afterwards
            self._run_all(left={key for key, schedule in schedules.items() if "size" in schedule})

    def deliver(self) -> None:
        with self._paused():
            self._deliver(self._deliveries())

    def finish(self) -> None:
        """What is still waiting runs when the test method has ended."""
        with self._paused():
            self._run_all(left=set())
            while self._jobs():
                self._run_all(left=set())

    def _use_meter(self, meter: Meter) -> Meter:
        """Gives the one before. Time and the heap go on from where they are."""
        self._rt.settle()
        txn, earlier = self._txn, self._txn.meter
        txn.savepoints.clear()
        txn.run_pending_actions()
        txn.start_ms = txn.now_ms - meter.elapsed_ms
        meter.heap_bytes, meter.place = earlier.heap_bytes, earlier.place
        txn.meter = meter
        return earlier

    @contextmanager
    def _paused(self) -> Iterator[None]:
        txn, clock = self._txn, self._db.clock
        txn.run_pending_actions()
        clock.now_ms = max(clock.now_ms, txn.now_ms)
        try:
            yield
        finally:
            txn.start_ms = clock.now_ms - txn.meter.elapsed_ms
            txn.run_pending_actions()  # what the jobs wrote is no uncommitted work of the test

    def _subjects(self, *, deliveries: bool) -> list[str]:
        rows = self._events
        events = (rows[key] for key in sorted(rows, key=int))
        return list(
            dict.fromkeys(each["subject"] for each in events if (each["kind"] == DELIVER) == deliveries)
        )

    def _deliveries(self) -> list[str]:
        return self._subjects(deliveries=True)

    def _jobs(self) -> list[str]:
        """A schedule runs once, and only if the test's own code made it."""
        schedules = self._scheduler.schedules.pending
        return [
            subject
            for subject in self._subjects(deliveries=False)
            if subject not in self._done and not (subject in schedules and schedules[subject].get("by_job"))
            if not self._scheduler.waiting.is_left_by_tests(subject)
        ]

    def _run_all(self, left: set[str]) -> None:
        """Also left waiting: the events that subscribers publish, and the jobs that schedules start."""
        self._deliver(self._deliveries())
        left.update(self._deliveries())
        while jobs := [job for job in self._jobs() if job not in left]:
            if jobs[0] in self._scheduler.schedules.pending:
                self._fire(jobs[0])
                left.update(set(self._jobs()).difference(jobs))
            else:
                self._run_job(jobs[0])
            self._deliver([subscriber for subscriber in self._deliveries() if subscriber not in left])
            left.update(self._deliveries())

    def _deliver(self, subscribers: list[str]) -> None:
        """An error in a subscriber does not reach the publisher."""
        for subscriber in subscribers:
            for trace in self._step(self._next_event(subscriber)):
                if trace.failure and trace.failure.kind.is_fatal:
                    self._halt_on([trace])

    def _fire(self, trigger_id: str) -> None:
        self._done.add(trigger_id)
        self._halt_on(self._traced(lambda: self._scheduler.schedules.run_now(trigger_id)))

    def _run_job(self, job_id: str) -> None:
        """A queueable that fails still has its finalizer run. A batch that fails goes no further."""
        traces: list[TransactionTrace] = []
        while key := self._next_event(job_id):
            batch = self._scheduler.batches.pending.get(job_id)
            if batch and batch.get("chunk") and batch["position"] < batch["total"]:
                raise UnexpectedException(
                    "No more than one executeBatch can be called from within a test method. Please make sure "
                    "the iterable returned from your start method matches the batch size, resulting in one "
                    "executeBatch invocation."
                )
            traces += self._step(key)
            if batch:
                self._halt_on(traces)
        self._halt_on(traces)

    def _next_event(self, subject: str) -> str:
        return min(self._events.index("subject").find(subject), key=int, default="")

    def _step(self, key: str) -> list[TransactionTrace]:
        traces = self._traced(lambda: self._scheduler.loop.run_now(key))
        if postponed := self._events.get(key):
            self._db.clock.now_ms = postponed["due_ms"]
        return traces

    def _traced(self, work: Callable[[], None]) -> list[TransactionTrace]:
        self._steps += 1
        if self._steps > _STEPS_MAX:
            raise Unsupported(f"a test whose jobs still start others after {_STEPS_MAX:,} steps")
        clock, transactions = self._db.clock, self._db.trace.transactions
        known = len(transactions)
        work()
        clock.now_ms = max([clock.now_ms, *(trace.end_ms for trace in transactions[known:])])
        return transactions[known:]

    def _halt_on(self, traces: list[TransactionTrace]) -> None:
        """A job's exception reaches the test, and the jobs that were still waiting never run."""
        for failure in filter(None, (trace.failure for trace in traces)):
            self._done.update(self._jobs())
            error = self._rt.escaped.get(failure)
            if isinstance(error, Thrown):
                raise Thrown(error.value)
            exception = exception_of(self._rt, failure)
            exception.error = error
            raise Thrown(exception)


class _Current:
    test: RunningTest | None = None


def running_test(rt: Runtime, call: str) -> RunningTest:
    """For a call that only tests may make."""
    if (test := rt.state(_Current).test) is None:
        raise TypeException(f"{call} can only be used within a test method")
    return test
