"""Sharing a list of tasks between this process and an executor's."""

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


class Helpers(Protocol):
    """The other processes, behind their `concurrent.futures` executor."""

    is_remote: bool  # if so, they run every task, and this process only waits

    @property
    def size(self) -> int:
        """How many tasks could run at once."""

    def start_if_worthwhile(
        self, tasks: int, worked_s: float, left_s: float, on_ready: Callable[[], None]
    ) -> None:
        """`on_ready` is called, from any thread, when a process has come to be ready for tasks."""

    def room(self, waiting: int) -> int:
        """How many tasks they should hold at a time, while this many are still to be given out."""

    def submit(self, task: bytes, item: bytes) -> "Future[bytes]":
        """The future gives what `Desk.run` gives. It fails only if the task could not be run."""

    def check(self) -> None:
        """Raises if they can no longer finish their tasks."""

    def explained(self, error: BaseException) -> BaseException:
        """The error to raise for a future that failed."""


class Pool:
    """Runs tasks on one org. `Workers.on` makes it."""

    def __init__(self, org: "Org | None", helpers: Helpers) -> None:
        self._org = org
        self._helpers = helpers
        self._began = monotonic()
        self._round: _Round[Any] | None = None

    @property
    def size(self) -> int:
        """How many tasks could run at once. No result may depend on it."""
        return self._helpers.size

    @property
    def is_remote(self) -> bool:
        """Whether tasks run on other machines, which cannot read this one's files."""
        return self._helpers.is_remote

    def map(
        self,
        task: Callable[[Any, Item], Result],
        items: Iterable[Item],
        *,
        here: Callable[[Item], Result] | None = None,
        may_stop: bool = False,
    ) -> Generator[Result, None, None]:
        """`task(org, item)` for each item, in their order. A task's exception is raised in its turn.

        `here` stands for the task in this process, where it can show progress. It must give the same result.
        With `may_stop`, the caller may not want every result, so this process starts no task out of turn.
        """
        self._round = tasks = _Round(self._helpers, task, list(items))
        tasks.give_out()
        return self._results(tasks, here or partial(task, self._org), may_stop)

    def _results(
        self, tasks: "_Round[Item]", run: Callable[[Item], Result], may_stop: bool
    ) -> Generator[Result, None, None]:
        try:
            for index in range(len(tasks.items)):
                while not tasks.is_done(index):
                    own = tasks.take(index if may_stop else None)
                    self.share()
                    if own is None:
                        tasks.wait_for(index)
                    else:
                        tasks.run_here(own, run)
                yield tasks.result(index)
        finally:
            tasks.drop()

    def share(self) -> None:
        """Start the other processes if that has become worthwhile. A long task calls this as it goes."""
        tasks = self._round
        if tasks and tasks.waiting:
            worked_s = monotonic() - self._began
            self._helpers.start_if_worthwhile(len(tasks.items), worked_s, tasks.left_s(), self._give_out)
            tasks.give_out()

    def _give_out(self) -> None:
        if self._round:
            self._round.give_out()


class _Round(Generic[Item]):
    """The tasks of one `map`. Whichever process is free takes the next one.

    The executor's own thread gives out tasks, so that its processes stay busy while this one runs a task.
    That thread touches only bytes. Orgs and results are for the main thread, as frozen time is process-wide.
    """

    def __init__(self, helpers: Helpers, task: Callable[[Any, Item], Any], items: list[Item]) -> None:
        from sfsim.workers.pickling import dumps

        self.items = items
        self.waiting = deque(range(len(items)))
        self._helpers = helpers
        is_shared = helpers.is_remote or (len(items) > 1 and helpers.size > 1)
        self._task = dumps(task) if is_shared else b""
        self._pickled = [dumps(item) for item in items] if is_shared else []
        self._began = monotonic()
        self._changed = Condition()
        self._given: dict[int, Future[bytes]] = {}
        self._theirs: dict[int, bytes] = {}
        self._own: dict[int, tuple[Any, Exception | None]] = {}
        self._failure: BaseException | None = None
        self._is_open = helpers.is_remote  # this process takes the first task before any is given out

    def left_s(self) -> float:
        """How long the waiting tasks would take, going by those that have run."""
        finished = max(len(self.items) - len(self.waiting) - 1, 1)
        return (monotonic() - self._began) / finished * len(self.waiting)

    def take(self, only: int | None) -> int | None:
        with self._changed:
            self._is_open = True
            if self._helpers.is_remote or not self.waiting or only not in (None, self.waiting[0]):
                return None
            return self.waiting.popleft()

    def run_here(self, index: int, run: Callable[[Item], Any]) -> None:
        try:
            self._own[index] = run(self.items[index]), None
        except Exception as error:  # An earlier task's error must come first, as in a single process.
            self._own[index] = None, error
            with self._changed:
                self.waiting.clear()

    def give_out(self) -> None:
        with self._changed:
            while self._is_open and self.waiting and len(self._given) < self._helpers.room(len(self.waiting)):
                index = self.waiting.popleft()
                try:
                    self._given[index] = future = self._helpers.submit(self._task, self._pickled[index])
                except Exception as error:
                    return self._fail(error)
                future.add_done_callback(partial(self._finished, index))
        return None

    def _finished(self, index: int, future: "Future[bytes]") -> None:
        with self._changed:
            self._given.pop(index, None)
            try:
                self._theirs[index] = future.result()
            except BaseException as error:
                return self._fail(error)
            self._changed.notify()
            return self.give_out()

    def _fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        self.waiting.clear()
        self._changed.notify()

    def is_done(self, index: int) -> bool:
        if self._failure:
            raise self._helpers.explained(self._failure)
        return index in self._own or index in self._theirs

    def wait_for(self, index: int) -> None:
        with self._changed:
            is_done = self._changed.wait_for(lambda: self.is_done(index), _CHECK_EVERY_S)
        if not is_done:
            self._helpers.check()

    def result(self, index: int) -> Any:
        value, error = self._own.pop(index) if index in self._own else pickle.loads(self._theirs.pop(index))
        if error:
            raise error
        return value

    def drop(self) -> None:
        """Nobody wants the results that are still to come."""
        with self._changed:
            self.waiting.clear()
            given = list(self._given.values())
        if self._helpers.is_remote:
            for future in given:
                future.cancel()
