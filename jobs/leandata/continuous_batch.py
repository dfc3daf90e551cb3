"""The heavy part: a chain of batch jobs that works through the queue."""

from sfsim.jobs.leandata import queue
from sfsim.jobs.leandata.router import LeanDataRouter
from sfsim.packages import SYSTEM_MODE, AsyncException, Batchable, QueryLocator, Record, Transaction

RECORDS_PER_JOB = 400
SCOPE = 1


class LeanDataContinuousBatch(Batchable):
    access = SYSTEM_MODE
    references = ("LeanDataRouter",)

    @classmethod
    def start_if_needed(cls, txn: Transaction) -> None:
        if queue.has_work(txn) and not cls._is_running(txn):
            try:
                txn.execute_batch(cls(), SCOPE)
            except AsyncException as error:  # A full flex queue must not undo the caller's own work.
                txn.debug(error, "ERROR")

    @classmethod
    def _is_running(cls, txn: Transaction) -> bool:
        running = txn.count(
            "SELECT COUNT() FROM AsyncApexJob "
            "WHERE Status IN ('Holding', 'Queued', 'Preparing', 'Processing') "
            "AND JobType = 'BatchApex' AND ApexClass.Name = :name AND Id != :own",
            name=cls.__name__,
            own=txn.job_id,
        )
        return running > 0

    def start(self, txn: Transaction) -> QueryLocator:
        return queue.first(txn, RECORDS_PER_JOB)

    def execute(self, txn: Transaction, scope: list[Record]) -> None:
        for item in scope:
            LeanDataRouter.route(txn, item["Lead__c"])
        txn.delete(scope)

    def finish(self, txn: Transaction) -> None:
        # A chunk that hits a limit can record nothing, so failures are handled here. The other
        # chunks deleted their records, which leaves the failed ones at the head of the queue.
        (job,) = txn.query("SELECT NumberOfErrors FROM AsyncApexJob WHERE Id = :id", id=txn.job_id)
        if job["NumberOfErrors"]:
            queue.put_off_first(txn, job["NumberOfErrors"])
        self.start_if_needed(txn)
