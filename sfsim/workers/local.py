"""More processes on this machine.

They are loky's, because the standard library's would run the caller's script again in each process.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from sfsim.errors import InputError
from sfsim.org import Org
from sfsim.workers import capacity
from sfsim.workers.desk import Desk
from sfsim.workers.parcel import TEMP_PREFIX, package_files, save_copy, unsendable_packages

# Unless the user has named a number, processes start only when the run has lasted this long,
_WORKED_MIN_S = 0.5
_SAVE_S_PER_ROW = 10e-6  # and as long as it would take to save the org for them,
_LONG_RUN_S = 3  # and has either taken or still needs this long.

_WAITING_PER_PROCESS = 4  # With more tasks waiting than this, each process is given one in advance.
_PARENT_CHECK_S = 0.5
_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # Or they would import Python files from the current folder, the user's project.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # Or loky would take an org's rows for a leak, and restart them.
}


class LocalProcesses(ExitStack):
    """The `Helpers` of a pool. They start when they are worth it, and are killed when the block ends."""

    is_remote = False

    def __init__(self, org: Org | None, count: int | None) -> None:
        super().__init__()
        self._org = org
        self._count = count
        self._executor: Any = None
        self._opening: list[Future[None]] = []  # one for each process
        self._desk: tuple[Path | None, tuple[Path, ...]] | None = None  # set once the org is saved

    @cached_property
    def size(self) -> int:
        if self._count == 1 or unsendable_packages(self._org):
            return 1
        cores = capacity.cores()
        return min(self._count or cores, cores, capacity.processes_in_memory(self._rows))

    @cached_property
    def _rows(self) -> int:
        tables = self._org.database.store.objects_with_rows() if self._org else ()
        return sum(len(table) for _, table in tables)

    def start_if_worthwhile(
        self, tasks: int, worked_s: float, left_s: float, on_ready: Callable[[], None]
    ) -> None:
        if self._executor or self.size == 1:
            return
        is_long = max(worked_s, left_s) >= _LONG_RUN_S
        if self._count or (is_long and worked_s >= _WORKED_MIN_S + self._rows * _SAVE_S_PER_ROW):
            # This process has grown since `size` was worked out, and now shows better what each will need.
            self.size = min(self.size, capacity.processes_in_memory(self._rows))
            if self.size > 1:
                self._start(min(self.size, tasks) - 1, on_ready)

    def _start(self, processes: int, on_ready: Callable[[], None]) -> None:
        from loky import ProcessPoolExecutor
        from loky.backend import resource_tracker

        folder = self.enter_context(TemporaryDirectory(prefix=TEMP_PREFIX, ignore_cleanup_errors=True))
        with _environment(_ENVIRONMENT):
            resource_tracker.register(folder, "folder")  # It removes the folder if this process is killed.
            self.callback(resource_tracker.unregister, folder, "folder")
            self._executor = ProcessPoolExecutor(
                processes, initializer=_begin, initargs=(os.getpid(), folder)
            )
            self.callback(self._executor.shutdown, kill_workers=True)
            with _ctrl_c_held():
                self._executor.submit(int)  # They import sfsim while the org is being saved.
        org_file = save_copy(self._org, Path(folder)) if self._org else None
        self._desk = org_file, tuple(package_files(self._org))
        self._opening = [self._executor.submit(_open, *self._desk) for _ in range(processes)]
        for future in self._opening:
            future.add_done_callback(lambda _: on_ready())

    def room(self, waiting: int) -> int:
        """By default no task waits for a process to start, so starting them never makes a run longer."""
        ready = sum(future.done() for future in self._opening)
        if self._count and ready < len(self._opening):
            return len(self._opening)
        return ready * 2 if waiting > _WAITING_PER_PROCESS * self.size else ready

    def submit(self, task: bytes, item: bytes) -> "Future[bytes]":
        assert self._desk
        future: Future[bytes] = self._executor.submit(_run, *self._desk, task, item)
        return future

    def check(self) -> None:
        """The executor notices by itself when a process dies, and fails every future."""

    def explained(self, error: BaseException) -> BaseException:
        if not isinstance(error, BrokenExecutor):
            return error
        cause = "a worker process died, perhaps because memory ran out, so this run has no result"
        explained = InputError(cause, fix="run it again with fewer workers, such as --workers 1")
        explained.__cause__ = error
        return explained


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    earlier = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(earlier)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Processes that start in the block never see Ctrl-C, so only this one answers it, by killing them."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


# The rest runs in the workers.


def _begin(parent_id: int, folder: str) -> None:
    import tempfile

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a package prints is not part of the command's result.
    tempfile.tempdir = folder  # A killed worker cannot tidy up, so its files go where the parent will.
    Thread(target=_end_with, args=(parent_id,), daemon=True).start()


def _end_with(parent_id: int) -> None:
    """A parent that is killed cannot stop its workers."""
    import psutil

    try:
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_CHECK_S)
    except psutil.NoSuchProcess:
        pass
    os._exit(1)


_desk_for = cache(Desk)


def _open(org_file: Path | None, packages: tuple[Path, ...]) -> None:
    _desk_for(org_file, packages)


def _run(org_file: Path | None, packages: tuple[Path, ...], task: bytes, item: bytes) -> bytes:
    return _desk_for(org_file, packages).run(task, item)
