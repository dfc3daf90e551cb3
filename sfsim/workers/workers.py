"""The user's choice of where tasks run.

This module does not import `Org`, so that workers can start while the main process is still importing it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from sfsim.errors import InputError
from sfsim.workers import capacity
from sfsim.workers.pool import Pool
from sfsim.workers.processes import Processes

if TYPE_CHECKING:
    from sfsim.org import Org
    from sfsim.workers.cluster import Cluster


class Workers:
    """Where tasks run: in `count` local processes, this one included, or on the Dask cluster at `cluster`.

    With neither, every core is used once a run has proved long enough.

    A `with` block is optional. It connects to the cluster or starts the `count` processes at once. A wrong
    address is then found before any work is done, and the processes get ready while the caller builds the
    org.
    """

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        if count is not None and (not isinstance(count, int) or count < 1):
            raise InputError(f"the number of workers cannot be {count!r}", fix="give 1 or more")
        if count is not None and cluster is not None:
            raise InputError("a cluster has its own number of workers", fix="give a number or a cluster")
        self._count = count
        self._address = cluster
        self._cluster: Cluster | None = None
        self._early: Processes | None = None

    def __enter__(self) -> "Workers":
        if self._address is not None:
            from sfsim.workers.cluster import Cluster

            self._cluster = Cluster(self._address)
        elif (self._count or 1) > 1 and (count := capacity.processes(self._count, rows=0)) > 1:
            self._early = Processes(count - 1)
        return self

    def __exit__(self, *_: object) -> None:
        opened = self._cluster or self._early
        self._cluster = self._early = None
        if opened:
            opened.close()

    @contextmanager
    def on(self, org: "Org | None") -> Iterator[Pool]:
        """A pool for tasks on this org, which must not change during the block. No process outlives it."""
        from sfsim.workers.local import LocalProcesses

        with ExitStack() as cleanup:
            if self._address is not None and not self._cluster:
                cleanup.enter_context(self)
            if self._cluster:
                yield Pool(org, cleanup.enter_context(self._cluster.serving(org)))
            else:
                early, self._early = self._early, None
                yield Pool(org, cleanup.enter_context(LocalProcesses(org, self._count, early)))


ONE_PROCESS = Workers(1)
