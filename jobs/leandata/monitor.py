"""The hourly check that routing is still alive."""

from sfsim.jobs.leandata import schedules
from sfsim.jobs.leandata.continuous_batch import LeanDataContinuousBatch
from sfsim.jobs.leandata.scheduler import LeanDataCCScheduler
from sfsim.packages import SYSTEM_MODE, AsyncException, Schedulable, Transaction


class LeanDataSchedulingMonitor(Schedulable):
    access = SYSTEM_MODE
    references = ("LeanDataCCScheduler", "LeanDataContinuousBatch")

    def on_schedule(self, txn: Transaction) -> None:
        LeanDataContinuousBatch.start_if_needed(txn)
        if not schedules.is_scheduled(txn, LeanDataCCScheduler.job_name):
            try:
                LeanDataCCScheduler.schedule(txn)
            # Another job took its slot. Leads are still routed, once an hour.
            except AsyncException as error:
                txn.debug(error, "ERROR")
