"""Starting processes that end when this one does, however it ends.

They are loky's, because the standard library's would run the caller's script again in each process.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from sfsim.store.collector import collect_rarely_from_now, collector_paused

TEMP_PREFIX = "sfsim-workers-"

_PARENT_CHECK_S = 0.5
_ENVIRONMENT = {
    # Without this, workers would import Python files from the current folder, which is the user's project.
    "PYTHONSAFEPATH": "1",
    # Without this, loky takes a large org for a memory leak, and restarts the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


class Processes:
    """An executor and a private folder. Closing it kills the processes and removes the folder."""

    def __init__(self, count: int) -> None:
        from loky import ProcessPoolExecutor
        from loky.backend import resource_tracker

        with ExitStack() as cleanup, _environment(_ENVIRONMENT):
            folder = cleanup.enter_context(TemporaryDirectory(prefix=TEMP_PREFIX, ignore_cleanup_errors=True))
            # The tracker removes the folder if this process is killed.
            resource_tracker.register(folder, "folder")
            cleanup.callback(resource_tracker.unregister, folder, "folder")
            executor = ProcessPoolExecutor(count, initializer=_begin, initargs=(os.getpid(), folder))
            cleanup.callback(executor.shutdown, kill_workers=True)
            with _ctrl_c_held():
                executor.submit(int)  # The first task starts them all.
            self.count = count
            self.folder = Path(folder)
            self.executor: Executor = executor
            self.close = cleanup.pop_all().close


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
    """Processes that start in this block never receive Ctrl-C. This process handles it, and kills them."""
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
    # A killed worker cannot clean up, so it writes to a folder that the parent removes.
    tempfile.tempdir = folder
    Thread(target=_end_with, args=(parent_id,), daemon=True).start()
    collect_rarely_from_now()  # Otherwise a collection would follow every task.
    # These load while the parent prepares the org.
    with collector_paused():
        for module in ("sfsim.workers.local", "sfsim.check"):
            import_module(module)


def _end_with(parent_id: int) -> None:
    """Exits when the parent has gone, because a parent that was killed cannot stop its workers."""
    import psutil

    try:
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_CHECK_S)
    except psutil.NoSuchProcess:
        pass
    os._exit(1)
