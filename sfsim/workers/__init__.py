"""Runs many tasks on one org at once: in this process, in more local processes, or on a Dask cluster.

Start at `Workers`, which holds the user's choice, and `Pool.map`:

    with Workers(4) as workers, workers.on(org) as pool:
        results = list(pool.map(task, items))

A task is called as `task(org, item)`. It must change only forks of the org, and its result must depend only
on its arguments. Then it makes no difference which process runs it. Tasks, items and results are pickled, so
a task must be a top-level function, or an instance of a top-level class.

docs/reference/workers.md describes the options for users.
"""

from sfsim.workers.pool import Pool
from sfsim.workers.workers import ONE_PROCESS, Workers

__all__ = ["ONE_PROCESS", "Pool", "Workers"]
