"""Many runs at once: in this process, in more on this machine, or on a Dask cluster.

See docs/reference/workers.md.

    with Workers(4) as workers, workers.on(org) as pool:
        results = list(pool.map(task, items))

A task is called as `task(org, item)`. It must leave the org as it is, so it works on forks, and its result
must depend on nothing but its arguments. Then it makes no difference which process runs it. The task, its
items and its results are pickled, so a task is a function or an instance of a class at the top of a module.
"""

from sfsim.workers.pool import Pool
from sfsim.workers.workers import ONE_PROCESS, Workers

__all__ = ["ONE_PROCESS", "Pool", "Workers"]
