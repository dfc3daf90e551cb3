"""Tells each save which stages of the order of execution its object's rules need."""

from sfsim.database.dml.save import Save, Stage
from sfsim.database.dml.steps import Step
from sfsim.rules import assignment, workflow
from sfsim.rules.duplicates import duplicate_rules_of
from sfsim.rules.escalation import Escalations
from sfsim.rules.time_triggers import TimeTriggers
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.rules import RuleKind


class Rules:
    """The rules of one org."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._time_triggers = TimeTriggers(scheduler.waiting)
        duplicates = duplicate_rules_of(scheduler.db)
        self._stages: dict[RuleKind, dict[Step, Stage]] = {
            RuleKind.DUPLICATE_RULE: {
                Step.DUPLICATE_RULES: duplicates.refuse,
                Step.DUPLICATE_REPORTS: duplicates.report,
            },
            RuleKind.WORKFLOW_RULE: {Step.WORKFLOW_RULES: self._run_workflow},
            RuleKind.ESCALATION_RULE: {Step.ESCALATION_RULES: Escalations(scheduler.waiting).update_queue},
        }

    def stages_for(self, save: Save) -> dict[Step, Stage]:
        stages: dict[Step, Stage] = {}
        for kind in save.sobject.rules_by_kind:
            stages |= self._stages.get(kind, {})
        if save.sobject.name in assignment.ASSIGNED_OBJECTS:
            stages[Step.ASSIGNMENT_RULES] = assignment.run_rules
        return stages

    def _run_workflow(self, save: Save) -> None:
        self._time_triggers.update_queue(save, workflow.run_rules(save))
