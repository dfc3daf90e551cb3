"""What the platform does in the background: purging old rows, and recounting storage."""

from datetime import UTC, date, datetime, time
from typing import TypedDict

from sfsim.clock import DAY_MS, HOUR_MS, MINUTE_MS, from_ms
from sfsim.database.dml import recycle_bin
from sfsim.database.transaction import Transaction
from sfsim.limits.table import Limit
from sfsim.scheduler.jobs import Jobs
from sfsim.store.states import StateTable

RECOUNT = "storage recount"
_PURGE = "purge"
_RESTORE = "restore"
_JOBS_KEPT_MS = 7 * DAY_MS
_PURGE_EVERY_MS = 12 * HOUR_MS  # assumed: the platform promises no time
_RECOUNT_EVERY_MS = 15 * MINUTE_MS  # assumed: reports only say that the figure lags by minutes


class _Storage(TypedDict):
    kb: int


_STORAGE = StateTable[_Storage]("storage")


class Housekeeping:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._db = db = jobs.db
        self._figures = db.store.state(_STORAGE)
        jobs.loop.on(_PURGE, self._purge)
        if not len(self._figures):  # a new org, or a new sandbox
            self.recount()
            jobs.loop.call_at(db.clock.now_ms + _RECOUNT_EVERY_MS, RECOUNT)
            jobs.loop.call_at(db.clock.now_ms + _PURGE_EVERY_MS, _PURGE)

    @property
    def storage_shown_kb(self) -> int:
        """The figure on Setup's Storage Usage page."""
        return self._figures["shown"]["kb"]

    @property
    def restores(self) -> int:
        return self._db.store.sequences.counters.get(_RESTORE, 0)

    def restored(self) -> None:
        """Note that rows were loaded or generated without a save, and recount the storage."""
        self._db.store.sequences.next(_RESTORE)
        self.recount()

    def recount(self) -> None:
        self._figures.put("shown", {"kb": self._db.storage_used_kb()})

    def recount_and_repeat(self) -> None:
        self.recount()
        self._jobs.loop.call_at(self._db.clock.now_ms + _RECOUNT_EVERY_MS, RECOUNT)

    def purge_old_jobs(self, txn: Transaction, day: date, most: int | None = None) -> int:
        """Run System.purgeOldAsyncJobs, for the jobs that ended before this day in GMT."""
        txn.meter.charge(Limit.DML_STATEMENTS)
        return self._purge_jobs(datetime.combine(day, time(), UTC), txn.origin.job_id, most)

    def _purge_jobs(self, cutoff: datetime, running_id: str | None = None, most: int | None = None) -> int:
        """Delete ended jobs, oldest first.

        The calling job is kept, although in finish it is already Completed.
        """
        table = self._jobs.table
        ended = [
            key
            for key, row in table.items()
            if row.get("CompletedDate", cutoff) < cutoff and key != running_id
        ]
        if most is not None:
            ended = sorted(ended, key=lambda key: (table[key]["CompletedDate"], key))[:most]
        for key in ended:
            table.remove(key)
        return len(ended)

    def _purge(self, _: str) -> None:
        now_ms = self._db.clock.now_ms
        self._purge_jobs(from_ms(now_ms - _JOBS_KEPT_MS))
        recycle_bin.purge_expired(self._db)
        self._jobs.loop.call_at(now_ms + _PURGE_EVERY_MS, _PURGE)
