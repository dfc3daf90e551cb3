"""CLEAN: remove deleted rules and old logs, close the cycle, and schedule the next."""

from sfsim.jobs.saleswings import engine_jobs, logs
from sfsim.jobs.saleswings.engine_jobs import RUNNER
from sfsim.jobs.saleswings.objects import ENGINE_LOG, EXECUTIONS_KEPT, INTERVAL_MINUTES, SETTINGS, Status
from sfsim.jobs.saleswings.phase import Phase
from sfsim.packages import Record, Transaction


class SwtJobCleaner(Phase):
    references = ("SwtJobPreparer",)

    def start(self, txn: Transaction) -> list[Record]:
        self.enter(txn, Status.CLEAN)
        return _old_executions(txn) + ([] if self.error else _deleted_rules(txn))

    def execute(self, txn: Transaction, scope: list[Record]) -> None:
        txn.delete(scope)

    def finish(self, txn: Transaction) -> None:
        # Imported here, because the jobs form a ring.
        from sfsim.jobs.saleswings.preparer import SwtJobPreparer

        log = txn.new(ENGINE_LOG.name, Id=self.execution_id)
        txn.update(logs.close(log, self.first_error(txn)))
        # There is one if this cycle was started by hand.
        engine_jobs.abort(txn, engine_jobs.scheduled(txn, RUNNER))
        minutes = _setting(txn, "Rule_Engine_Batch_Minutes_Interval__c", INTERVAL_MINUTES)
        txn.schedule_batch(SwtJobPreparer(), RUNNER, minutes)


def _old_executions(txn: Transaction) -> list[Record]:
    """The engine logs to delete. The logs of their rule sets and rules are deleted with them."""
    kept = _setting(txn, "Apex_Jobs_Number_Threshold__c", EXECUTIONS_KEPT)
    extra = max(txn.count(f"SELECT COUNT() FROM {ENGINE_LOG.name}") - kept, 0)
    return txn.query(f"SELECT Id FROM {ENGINE_LOG.name} ORDER BY Name LIMIT :extra", extra=extra)


def _deleted_rules(txn: Transaction) -> list[Record]:
    rules = txn.query("SELECT Id FROM SWT_Rule__c WHERE Status__c = 'Deleted'")
    return rules + txn.query("SELECT Id FROM SWT_Rule_Set__c WHERE Status__c = 'Deleted'")


def _setting(txn: Transaction, field: str, default: int) -> int:
    return max(int(txn.org_defaults(SETTINGS.name).get(field, default)), 1)
