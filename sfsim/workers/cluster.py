"""A Dask cluster. Dask places the tasks, and runs them again elsewhere when a worker is lost."""

import asyncio
import logging
import sys
import warnings
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib import metadata
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from threading import Lock
from time import monotonic, sleep
from typing import Any

from sfsim.errors import InputError
from sfsim.org import Org
from sfsim.workers.packed_org import PackedOrg
from sfsim.workers.processes import TEMP_PREFIX
from sfsim.workers.worker_state import WorkerState

_CONNECT_S = 4
_WORKERS_WAIT_S = 4  # Gives time to a cluster that is still starting, or is replacing its last worker.
_START_WORKERS = "start one with `dask worker ADDRESS --nworkers auto --nthreads 1`"
_VERSION = metadata.version("sfsim")


class Cluster:
    """A connection to a scheduler whose workers all have this version of sfsim."""

    def __init__(self, address: str) -> None:
        self.address = address
        with ExitStack() as cleanup:
            self.client = cleanup.enter_context(_connected(address))
            self._check_versions(self.wait_for_workers())
            self.close = cleanup.pop_all().close

    def wait_for_workers(self) -> list[str]:
        """Returns the workers' addresses, once there are any."""
        deadline = monotonic() + _WORKERS_WAIT_S
        with self.reaching():
            while not (workers := list(self.client.nthreads(callback_timeout=_CONNECT_S))):
                if monotonic() > deadline:
                    raise InputError(f"the Dask cluster at {self.address} has no workers", fix=_START_WORKERS)
                sleep(0.2)
        return workers

    def _check_versions(self, workers: list[str]) -> None:
        """Asks through a standard library function, because a worker may not have sfsim at all."""
        with self.reaching():
            found = self.client.run(metadata.version, "sfsim", workers=workers, on_error="return")
        for worker, version in sorted(found.items()):
            if not isinstance(version, OSError):  # Dask will drop a worker that does not answer.
                _require_version(f"the Dask worker {worker}", version, _VERSION)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            if self.client.status != "running":
                raise ConnectionError
            yield
        except OSError as error:
            raise self.lost() from error

    def lost(self) -> InputError:
        cause = f"the Dask cluster at {self.address} stopped answering, so this run has no result"
        return InputError(cause, fix="run it again when the cluster is back, or leave out --cluster")

    @contextmanager
    def serving(self, org: Org | None) -> "Iterator[_DaskWorkers]":
        """Sends the org to the workers, which keep it until the block ends."""
        upload = _Upload(org)
        with self.reaching():
            sent = self.client.scatter(upload, broadcast=True, direct=False, hash=False, timeout=_CONNECT_S)
        del upload
        try:
            yield _DaskWorkers(self, sent)
        finally:
            sent.release()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        cause = "a cluster needs Dask, which is not installed"
        raise InputError(cause, fix='in a clone of sfsim, run: python -m pip install ".[cluster]"') from None
    fix = "give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786"
    if not address.strip():  # Dask would start a cluster of its own.
        raise InputError("the cluster's address is empty", fix=fix)
    with _dask_log_off():
        try:
            _check_scheduler(address)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
                client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False, name="sfsim")
        except Exception as error:  # A server that is not a scheduler can cause any kind of error.
            why = str(error) or f"nothing came in {_CONNECT_S} seconds"
            raise InputError(f"no Dask scheduler answers at {address}: {why}", fix=fix) from error
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(timeout=_CONNECT_S)


def _check_scheduler(address: str) -> None:
    """Checks that a scheduler answers, because Dask's client waits for ever on a port that stays silent."""
    from distributed import Security, rpc

    async def ask() -> None:
        async with rpc(address, connection_args=Security().get_connection_args("client")) as scheduler:
            await asyncio.wait_for(scheduler.identity(), _CONNECT_S)

    with ThreadPoolExecutor(1) as thread:  # In a notebook, this thread already has an event loop.
        thread.submit(asyncio.run, ask()).result()


@contextmanager
def _dask_log_off() -> Iterator[None]:
    """Silences the tracebacks that Dask logs for failures which sfsim reports in its own words."""
    with ExitStack() as cleanup:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            cleanup.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        yield


def _require_version(who: str, found: object, wanted: str) -> None:
    if found != wanted:
        has = f"has sfsim {found}" if isinstance(found, str) else "does not have sfsim"
        fix = (
            f'in a clone of sfsim {wanted} on each machine, run: python -m pip install ".[cluster]". '
            "Then restart the worker"
        )
        raise InputError(f"{who} {has}, and this machine has {wanted}", fix=fix)


class _DaskWorkers:
    """The `Backend` of a pool that runs on Dask."""

    is_remote = True

    def __init__(self, cluster: Cluster, sent: object) -> None:
        self._cluster = cluster
        self._sent = sent
        self._executor = cluster.client.get_executor(pure=False)
        self.size = len(cluster.wait_for_workers())

    def start_if_worthwhile(
        self, tasks: int, worked_s: float, left_s: float, on_ready: Callable[[], None]
    ) -> None:
        """Does nothing, because a cluster's workers are already running."""

    def tasks_wanted(self, waiting: int) -> int:
        return sys.maxsize

    def submit(self, task: bytes, item: bytes) -> "Future[bytes]":
        future: Future[bytes] = self._executor.submit(run_sfsim_task, self._sent, task, item)
        return future

    def check(self) -> None:
        """Raises if no worker is left. Dask itself would wait for ever for a new one."""
        self._cluster.wait_for_workers()

    def clearer_error(self, error: BaseException) -> BaseException:
        from distributed import KilledWorker

        if isinstance(error, KilledWorker | CancelledError) and self._cluster.client.status == "running":
            cause = "Dask lost the workers that had a task or the org, so this run has no result"
            return InputError(cause, fix="see the workers' logs; they may need a higher --memory-limit")
        return error if self._cluster.client.status == "running" else self._cluster.lost()


class _Upload:
    """The files of an org and of its packages. Dask keeps one on each worker, until the run has ended."""

    def __init__(self, org: Org | None) -> None:
        self._version = _VERSION
        self._packed = PackedOrg.of(org) if org else None

    def state(self) -> WorkerState:
        if self not in _states:
            _require_version("a Dask worker that has just joined", _VERSION, self._version)
            from distributed import get_worker

            folder = Path(mkdtemp(prefix=TEMP_PREFIX, dir=get_worker().local_directory))
            weakref.finalize(self, rmtree, folder, ignore_errors=True)
            _states[self] = state = (
                WorkerState(*self._packed.unpack(folder)) if self._packed else WorkerState(None, ())
            )
            weakref.finalize(self, state.close)
        return _states[self]


_states: "weakref.WeakKeyDictionary[_Upload, WorkerState]" = weakref.WeakKeyDictionary()
# A Dask worker may have several threads, but the frozen clock of Python jobs is shared by the whole process.
_one_at_a_time = Lock()


def run_sfsim_task(upload: _Upload, task: bytes, item: bytes) -> bytes:
    """Runs on a Dask worker. The name is public because Dask's dashboard shows it."""
    with _one_at_a_time:
        return upload.state().run(task, item)
