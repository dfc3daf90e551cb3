"""Time-based workflow: actions that wait, and move or are cancelled when their record changes."""

from collections.abc import Sequence
from datetime import datetime, time
from functools import partial

from sfsim.clock import DAY_MS, HOUR_MS, to_ms
from sfsim.database.calculated.formulas import Formulas
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.dml.validating import formulas_of
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.rule_gaps import evaluating, is_left_out
from sfsim.rules import workflow
from sfsim.rules.actions import Firing, actions_of
from sfsim.rules.common import charged_to, meets, stored_rows
from sfsim.rules.tasks import date_in
from sfsim.rules.waiting import run_due
from sfsim.scheduler.waiting import Waiting, WaitingAutomation, WaitKind
from sfsim.schema.rules import Definition, Metadata, RuleKind, choice, whole_number
from sfsim.store.table import Row

KIND = "time-based workflow action"
_PER_HOUR = 1_000  # documented
_UNITS_MS = {"Hours": HOUR_MS, "Days": DAY_MS}


class TimeTriggers:
    def __init__(self, queue: WaitingAutomation) -> None:
        self._queue = queue
        queue.register(WaitKind(KIND, self._run, lambda: _PER_HOUR, HOUR_MS))

    def update_queue(self, save: Save, fired: Sequence[Firing]) -> None:
        """Queue the time triggers of rules that have fired, and move or cancel those that wait."""
        for rule in save.sobject.definitions(RuleKind.WORKFLOW_RULE):
            if rule.metadata.get("workflowTimeTriggers"):
                started = {change.index for each in fired if each.rule is rule for change in each.changes}
                with charged_to(save.txn, rule), evaluating(save.store, rule):
                    self._follow_rule(save, rule, started)

    def _follow_rule(self, save: Save, rule: Definition, started: set[int]) -> None:
        txn, world = save.txn, formulas_of(save.txn)
        for change, row in stored_rows(save, save.changes):
            for number, trigger in enumerate(rule.metadata["workflowTimeTriggers"]):
                key = KIND, rule.name, str(number), row["Id"]
                waiting = self._queue.get(*key)
                if not (waiting or change.index in started):
                    continue
                due_ms = _due_ms(txn, rule, trigger, world, row)
                if due_ms is None or not _still_holds(save, rule, world, change, row):
                    self._queue.cancel(*key)
                elif change.index in started:
                    self._queue.put(txn, *key, due_ms)
                elif waiting and trigger.get("offsetFromField"):
                    self._queue.put(txn, *key, due_ms, user_id=waiting["user"])

    def _run(self, txn: Transaction, entries: Sequence[Waiting]) -> None:
        run_due(txn, entries, RuleKind.WORKFLOW_RULE, partial(self._act, int(entries[0]["part"])))

    def _act(self, number: int, save: Save, rule: Definition) -> None:
        """Documented: the criteria are checked again when the actions are due."""
        world, firings = formulas_of(save.txn), []
        with charged_to(save.txn, rule), evaluating(save.store, rule):
            due = [each for each in save.changes if _still_holds(save, rule, world, each, each.old)]
            # A later deployment may have taken this time trigger away.
            for trigger in rule.metadata.get("workflowTimeTriggers", [])[number : number + 1]:
                if due and not is_left_out(save.store, rule):
                    firings.append(Firing(rule, actions_of(save.sobject, trigger), due))
        self.update_queue(save, workflow.run_actions(save, firings)[len(firings) :])


def _still_holds(save: Save, rule: Definition, world: Formulas, change: Change, row: Row) -> bool:
    return meets(save, rule, workflow.compiled(save.store.schema, rule)[1], world, change, row)


def _due_ms(txn: Transaction, rule: Definition, trigger: Metadata, world: Formulas, row: Row) -> int | None:
    """When a time trigger is due, or None if its field is blank.

    Assumed: a date means midnight in the org's time zone.
    """
    unit = choice(trigger, "workflowTimeTriggerUnit", tuple(_UNITS_MS))
    offset_ms = whole_number(trigger, "timeLength") * _UNITS_MS[unit]
    if not (field := trigger.get("offsetFromField")):
        return txn.start_ms + offset_ms
    if (start := date_in(txn, rule, field, world, row)) is None:
        return None
    moment = start if isinstance(start, datetime) else datetime.combine(start, time(), txn.db.zone)
    return to_ms(moment) + offset_ms
