"""What the jobs of one cycle share."""

from sfsim.jobs.saleswings.objects import ENGINE_LOG, Status
from sfsim.packages import SYSTEM_MODE, Batchable, Transaction


class Phase(Batchable):
    """Each job passes to the next the Id of the cycle's log, and the first unexpected error so far."""

    access = SYSTEM_MODE

    def __init__(self, execution_id: str, error: str | None = None) -> None:
        self.execution_id = execution_id
        self.error = error

    def enter(self, txn: Transaction, status: Status) -> None:
        txn.update(txn.new(ENGINE_LOG.name, Id=self.execution_id, Status__c=status.value))

    def own_error(self, txn: Transaction) -> str | None:
        """A chunk that fails is rolled back, so only the job's row in Apex Jobs remembers it."""
        (job,) = txn.query("SELECT ExtendedStatus FROM AsyncApexJob WHERE Id = :id", id=txn.job_id)
        return f"{type(self).__name__}: {job['ExtendedStatus']}" if job["ExtendedStatus"] else None

    def first_error(self, txn: Transaction) -> str | None:
        return self.error or self.own_error(txn)
