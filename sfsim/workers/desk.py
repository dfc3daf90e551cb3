"""What happens inside a worker process, on this machine or another."""

import gc
import pickle
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sfsim.org import Org
from sfsim.store.collector import collecting_rarely
from sfsim.workers.pickling import dumps


class Desk:
    """A worker's open org. It also keeps each task, so that a task can keep what it has worked out."""

    def __init__(self, org_file: Path | None, package_files: Sequence[Path]) -> None:
        with collecting_rarely():
            self._org = Org.open(org_file, package_files) if org_file else None
        self._tasks: dict[bytes, Any] = {}

    @collecting_rarely()
    def run(self, task: bytes, item: bytes) -> bytes:
        """Gives the pickle of a pair: the task's result, and its exception."""
        if task not in self._tasks:
            self._tasks = {task: pickle.loads(task)}
        try:
            result = self._tasks[task](self._org, pickle.loads(item))
        except Exception as error:
            if not type(error).__module__.startswith("sfsim."):  # A fault's traceback would be lost.
                error.add_note("In a worker:\n" + "".join(traceback.format_exception(error)))
            return dumps((None, error))
        return dumps((result, None))

    def close(self) -> None:
        self._tasks.clear()
        if self._org:
            self._org.close()
        gc.collect()  # Other orgs remove their files when they are freed, which an idle worker would put off.
