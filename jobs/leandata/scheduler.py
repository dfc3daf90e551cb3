"""The job that looks for work every two minutes."""

from datetime import timedelta

from sfsim.jobs.leandata import schedules
from sfsim.jobs.leandata.continuous_batch import LeanDataContinuousBatch
from sfsim.packages import SYSTEM_MODE, Schedulable, Transaction

INTERVAL = timedelta(minutes=2)


class LeanDataCCScheduler(Schedulable):
    """No cron expression fires more than hourly, so each run schedules the next.

    It gives up its slot and takes it again in one transaction, so no other job can get in between.
    """

    access = SYSTEM_MODE
    references = ("LeanDataContinuousBatch",)
    job_name = "LeanData CC Scheduler"

    @classmethod
    def schedule(cls, txn: Transaction) -> None:
        schedules.replace(txn, cls.job_name, _next_run(txn), cls())

    def on_schedule(self, txn: Transaction) -> None:
        assert txn.cron_trigger_id
        txn.abort_job(txn.cron_trigger_id)  # Otherwise its name would stay taken.
        txn.schedule(self.job_name, _next_run(txn), self)
        LeanDataContinuousBatch.start_if_needed(txn)


def _next_run(txn: Transaction) -> str:
    # Add first, convert second: two minutes added to a local time can land in the hour that spring skips.
    at = (txn.now + INTERVAL).astimezone(txn.zone)
    return f"{at.second} {at.minute} {at.hour} {at.day} {at.month} ? {at.year}"
