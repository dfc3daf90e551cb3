"""Connects an org's flows to saves, platform events and the scheduler.

The compiler and the engine are imported only when a flow is about to run, which keeps start-up quick.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from sfsim.database.code import DeployedClass, DeployedTrigger
from sfsim.database.dml.change import Operation
from sfsim.database.dml.save import Save, Stage
from sfsim.database.dml.steps import Step
from sfsim.database.transaction import Transaction
from sfsim.flows.later import SCHEDULED_PATH, WAIT
from sfsim.flows.org_flows import OrgFlows
from sfsim.iterables import grouped
from sfsim.scheduler.flow_runs import ScheduledFlow
from sfsim.scheduler.scheduler import Scheduler
from sfsim.scheduler.waiting import Waiting, WaitKind
from sfsim.schema.flow_definitions import Trigger

if TYPE_CHECKING:
    from sfsim.flows.library import ApexSide


_STEPS = {
    Trigger.BEFORE_SAVE: Step.BEFORE_SAVE_FLOWS,
    Trigger.BEFORE_DELETE: Step.BEFORE_DELETE_FLOWS,
    Trigger.PROCESS: Step.PROCESSES,
    Trigger.AFTER_SAVE: Step.AFTER_SAVE_FLOWS,
}
_NO_STAGES: Mapping[Step, Stage] = {}


class Flows(OrgFlows):
    def __init__(self, scheduler: Scheduler, apex: "ApexSide", parent: "Flows | None" = None) -> None:
        """A fork starts with what its `parent` has compiled."""
        super().__init__(scheduler, apex, parent)
        scheduler.flow_runs.find = self._scheduled
        # Reported: Test.stopTest runs neither scheduled nor asynchronous paths. Documented: it resumes waits.
        scheduler.waiting.register(WaitKind(SCHEDULED_PATH, self._run_due, self._daily_interviews))
        scheduler.waiting.register(WaitKind(WAIT, self._run_due, runs_in_tests=True))

    def stages(self, save: Save) -> Mapping[Step, Stage]:
        if not len(self.table):
            return _NO_STAGES
        from sfsim.flows.triggered import run_after_save, run_flows

        flows = self.started_by(save.sobject.name, save.operation.lower())
        by_step = grouped(flows, lambda flow: _STEPS[Trigger(flow["trigger"])])
        stages: dict[Step, Stage] = {step: partial(run_flows, self, each) for step, each in by_step.items()}
        if save.operation is Operation.UPDATE:
            stages[Step.AFTER_SAVE_FLOWS] = partial(
                run_after_save, self, by_step.get(Step.AFTER_SAVE_FLOWS, ())
            )
        return stages

    # What runs later, on the scheduler's clock.

    def _scheduled(self, name: str) -> ScheduledFlow | None:
        if not ((stored := self.named(name)) and stored["active"] and stored["trigger"] == Trigger.SCHEDULED):
            return None
        from sfsim.flows import scheduled

        return scheduled.ScheduledFlow(self, stored)

    def _run_due(self, txn: Transaction, entries: Sequence[Waiting]) -> None:
        from sfsim.flows.waiting import run_due

        run_due(self, txn, entries)

    def _daily_interviews(self) -> int:
        return self.db.settings.allowances.daily_flow_interviews

    # The CodeSource interface. The only code that flows supply is their subscribers to platform events.

    def triggers(self, sobject: str) -> Sequence[DeployedTrigger]:
        if not (len(self.table) and (flows := self.started_by(sobject, "publish"))):
            return ()
        from sfsim.flows.subscribers import Subscriber

        return [Subscriber(self, each) for each in sorted(flows, key=lambda flow: flow["name"])]

    def classes(self) -> Iterable[DeployedClass]:
        return ()

    def find(self, name: str) -> None:
        return None

    def class_of(self, instance: object) -> None:
        return None
