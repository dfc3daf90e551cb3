"""The user's choice of where tasks run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from sfsim.errors import InputError
from sfsim.org import Org
from sfsim.workers.local import LocalProcesses
from sfsim.workers.pool import Pool

if TYPE_CHECKING:
    from sfsim.workers.cluster import Cluster


class Workers:
    """`count` processes on this machine, this one included, or the Dask cluster at the address `cluster`.

    With neither, every core is used once a run has proved long enough. In a `with` block, the cluster is
    reached at once, so that a wrong address is found before any other work is done.
    """

    def __init__(self, count: int | None = None, cluster: str | None = None) -> None:
        if count is not None and (not isinstance(count, int) or count < 1):
            raise InputError(f"the number of workers cannot be {count!r}", fix="give 1 or more")
        if count is not None and cluster is not None:
            raise InputError("a cluster has its own number of workers", fix="give a number or a cluster")
        self._count = count
        self._address = cluster
        self._cluster: Cluster | None = None

    def __enter__(self) -> "Workers":
        if self._address is not None:
            from sfsim.workers.cluster import Cluster

            self._cluster = Cluster(self._address)
        return self

    def __exit__(self, *_: object) -> None:
        cluster, self._cluster = self._cluster, None
        if cluster:
            cluster.close()

    @contextmanager
    def on(self, org: Org | None) -> Iterator[Pool]:
        """A pool for tasks on this org, which must not change during the block. No process outlives it."""
        with ExitStack() as cleanup:
            if self._address is not None and not self._cluster:
                cleanup.enter_context(self)
            if self._cluster:
                yield Pool(org, cleanup.enter_context(self._cluster.serving(org)))
            else:
                yield Pool(org, cleanup.enter_context(LocalProcesses(org, self._count)))


ONE_PROCESS = Workers(1)
