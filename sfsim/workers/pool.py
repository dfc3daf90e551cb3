"""`Pool`, which divides a list of tasks between this process and the workers."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from functools import partial
from threading import Condition
from time import monotonic
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

if TYPE_CHECKING:
    from sfsim.org import Org

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHECK_EVERY_S = 0.5


class Backend(Protocol):
    """The workers behind a pool: local processes, or a Dask cluster."""

    is_remote: bool  # If so, the workers run every task, and this process only waits.

    @property
    def size(self) -> int:
        """How many tasks could run at once."""

    def start_if_worthwhile(
        self, tasks: int, worked_s: float, left_s: float, on_ready: Callable[[], None]
    ) -> None:
        """Starts the workers if the run is long enough. `on_ready` is called, on any thread, for each."""

    def tasks_wanted(self, waiting: int) -> int:
        """How many tasks the workers should hold at once, given how many are still waiting."""

    def submit(self, task: bytes, item: bytes) -> "Future[bytes]":
        """The future's result is that of `WorkerState.run`. It fails only if the task could not be run."""

    def check(self) -> None:
        """Raises if the workers can no longer finish their tasks."""

    def clearer_error(self, error: BaseException) -> BaseException:
        """The error to raise for a future that failed."""


class Pool:
    """Runs tasks on one org. `Workers.on` makes it."""

    def __init__(self, org: "Org | None", backend: Backend) -> None:
        self._org = org
        self._backend = backend
        self._began = monotonic()
        self._queue: _TaskQueue[Any] | None = None

    @property
    def size(self) -> int:
        """How many tasks could run at once. No result may depend on it."""
        return self._backend.size

    @property
    def is_remote(self) -> bool:
        """Whether tasks run on other machines, which cannot read this one's files."""
        return self._backend.is_remote

    def map(
        self,
        task: Callable[[Any, Item], Result],
        items: Iterable[Item],
        *,
        here: Callable[[Item], Result] | None = None,
        may_stop: bool = False,
    ) -> Generator[Result, None, None]:
        """Yields `task(org, item)` for each item, in order. A task's exception is raised in its place.

        `here` replaces the task for items that run in this process, usually to show progress. It must return
        the same result. Set `may_stop` if the caller may not read every result. This process then never works
        ahead.
        """
        self._queue = tasks = _TaskQueue(self._backend, task, list(items))
        tasks.hand_out()
        return self._results(tasks, here or partial(task, self._org), may_stop)

    def _results(
        self, tasks: "_TaskQueue[Item]", run: Callable[[Item], Result], may_stop: bool
    ) -> Generator[Result, None, None]:
        try:
            for index in range(len(tasks.items)):
                while not tasks.is_done(index):
                    own = tasks.take(index if may_stop else None)
                    self.start_workers_if_due()
                    if own is None:
                        tasks.wait_for(index)
                    else:
                        tasks.run_here(own, run)
                yield tasks.result(index)
        finally:
            tasks.drop()

    def start_workers_if_due(self) -> None:
        """Starts the workers if that has become worthwhile. A long task should call this now and then."""
        tasks = self._queue
        if tasks and tasks.waiting:
            worked_s = monotonic() - self._began
            self._backend.start_if_worthwhile(len(tasks.items), worked_s, tasks.left_s(), self._hand_out)
            tasks.hand_out()

    def _hand_out(self) -> None:
        if self._queue:
            self._queue.hand_out()


class _TaskQueue(Generic[Item]):
    """The tasks of one `map` call. Whichever process is free takes the next one.

    The executor's thread hands out tasks, so that the workers stay busy while the main thread runs a task
    itself. That thread touches only bytes. Orgs and results belong to the main thread, because the frozen
    clock of Python jobs is shared by the whole process.
    """

    def __init__(self, backend: Backend, task: Callable[[Any, Item], Any], items: list[Item]) -> None:
        from sfsim.workers.pickling import dumps

        self.items = items
        self.waiting = deque(range(len(items)))
        self._backend = backend
        is_shared = backend.is_remote or (len(items) > 1 and backend.size > 1)
        self._task = dumps(task) if is_shared else b""
        self._pickled = [dumps(item) for item in items] if is_shared else []
        self._began = monotonic()
        self._changed = Condition()
        self._given: dict[int, Future[bytes]] = {}
        self._worker_results: dict[int, bytes] = {}
        self._own_results: dict[int, tuple[Any, Exception | None]] = {}
        self._failure: BaseException | None = None
        # A local pool hands out nothing until this process has taken the first task.
        self._is_open = backend.is_remote

    def left_s(self) -> float:
        """How long the waiting tasks would take, going by those that have run."""
        finished = max(len(self.items) - len(self.waiting) - 1, 1)
        return (monotonic() - self._began) / finished * len(self.waiting)

    def take(self, only: int | None) -> int | None:
        with self._changed:
            self._is_open = True
            if self._backend.is_remote or not self.waiting or only not in (None, self.waiting[0]):
                return None
            return self.waiting.popleft()

    def run_here(self, index: int, run: Callable[[Item], Any]) -> None:
        try:
            self._own_results[index] = run(self.items[index]), None
        except Exception as error:  # An earlier task's error must come first, as in a single process.
            self._own_results[index] = None, error
            with self._changed:
                self.waiting.clear()

    def hand_out(self) -> None:
        with self._changed:
            while (
                self._is_open
                and self.waiting
                and len(self._given) < self._backend.tasks_wanted(len(self.waiting))
            ):
                index = self.waiting.popleft()
                try:
                    self._given[index] = future = self._backend.submit(self._task, self._pickled[index])
                except Exception as error:
                    return self._fail(error)
                future.add_done_callback(partial(self._finished, index))
        return None

    def _finished(self, index: int, future: "Future[bytes]") -> None:
        with self._changed:
            self._given.pop(index, None)
            try:
                self._worker_results[index] = future.result()
            except BaseException as error:
                return self._fail(error)
            self._changed.notify()
            return self.hand_out()

    def _fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        self.waiting.clear()
        self._changed.notify()

    def is_done(self, index: int) -> bool:
        if self._failure:
            raise self._backend.clearer_error(self._failure)
        return index in self._own_results or index in self._worker_results

    def wait_for(self, index: int) -> None:
        with self._changed:
            is_done = self._changed.wait_for(lambda: self.is_done(index), _CHECK_EVERY_S)
        if not is_done:
            self._backend.check()

    def result(self, index: int) -> Any:
        value, error = (
            self._own_results.pop(index)
            if index in self._own_results
            else pickle.loads(self._worker_results.pop(index))
        )
        if error:
            raise error
        return value

    def drop(self) -> None:
        """Abandons the tasks that have not finished."""
        with self._changed:
            self.waiting.clear()
            given = list(self._given.values())
        if self._backend.is_remote:
            for future in given:
                future.cancel()
