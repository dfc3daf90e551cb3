"""Escalation rules: actions that run once a case has been open for a given time."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

from sfsim.clock import to_ms
from sfsim.database.dml.change import Change
from sfsim.database.dml.related import second_pass
from sfsim.database.dml.save import Save
from sfsim.database.dml.validating import formulas_of
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.rule_gaps import evaluating
from sfsim.rules.alerts import send_template
from sfsim.rules.common import charged_to, first_entry, stored_rows
from sfsim.rules.named_rows import owner_named, user_named
from sfsim.rules.people import addresses
from sfsim.rules.waiting import run_due
from sfsim.scheduler.waiting import Waiting, WaitingAutomation, WaitKind
from sfsim.schema.rules import Definition, Metadata, RuleKind, whole_number
from sfsim.schema.unknowns import assumed
from sfsim.setup.opening_hours import OpeningHours
from sfsim.store.table import Row

KIND = "escalation action"


class Escalations:
    def __init__(self, queue: WaitingAutomation) -> None:
        self._queue = queue
        queue.register(WaitKind(KIND, self._run))

    def update_queue(self, save: Save) -> None:
        """Queue each case's actions for the first entry that it meets, and cancel its others."""
        if (rule := save.sobject.active_rule(RuleKind.ESCALATION_RULE)) is None:
            return
        world = formulas_of(save.txn)
        for change, row in stored_rows(save, save.outermost()):
            entry = None if row.get("IsClosed") else first_entry(save, rule, world, change, row)
            if entry and change.old and entry.get("disableEscalationWhenModified"):
                entry = None
            with evaluating(save.store, rule):
                self._follow_case(save.txn, rule, entry, change, row)

    def _follow_case(
        self, txn: Transaction, rule: Definition, met: Metadata | None, change: Change, row: Row
    ) -> None:
        for part, (entry, action) in _actions(rule).items():
            key = KIND, rule.name, part, row["Id"]
            if entry is not met:
                self._queue.cancel(*key)
                continue
            due_ms = to_ms(_due(txn, entry, action, row))
            has_run = change.old.get("IsEscalated") and due_ms <= txn.start_ms and not self._queue.get(*key)
            if not has_run:
                self._queue.put(txn, *key, due_ms)

    def _run(self, txn: Transaction, entries: Sequence[Waiting]) -> None:
        run_due(txn, entries, RuleKind.ESCALATION_RULE, partial(_escalate, entries[0]["part"]))


def _actions(rule: Definition) -> dict[str, tuple[Metadata, Metadata]]:
    """Each escalation action with its rule entry, keyed by their positions, such as "0.1"."""
    return {
        f"{entry_number}.{number}": (entry, action)
        for entry_number, entry in enumerate(rule.metadata.get("ruleEntry", ()))
        for number, action in enumerate(entry.get("escalationAction", ()))
    }


def _due(txn: Transaction, entry: Metadata, action: Metadata, case: Row) -> datetime:
    is_from_last_change = entry.get("escalationStartTime") == "CaseLastModified"
    start: datetime = case["LastModifiedDate" if is_from_last_change else "CreatedDate"]
    age = timedelta(minutes=whole_number(action, "minutesToEscalation"))
    hours = _business_hours(txn, entry, case)
    return OpeningHours(txn.db.store, hours).add(start, age) if hours else start + age


def _business_hours(txn: Transaction, entry: Metadata, case: Row) -> Row:
    store, name = txn.db.store, entry.get("businessHours", "")
    if entry.get("businessHoursSource") == "Case":
        return store.find(case.get("BusinessHoursId"))
    if entry.get("businessHoursSource") != "Static":
        return {}
    if found := store.table("BusinessHours").where("Name", name, folded=True):
        return found[0]
    txn.reach(assumed("business hours", name, "always open", "retrieve the BusinessHours settings"))
    return {}


def _escalate(part: str, save: Save, rule: Definition) -> None:
    """Assumed: the case's update triggers run, and its rules and flows do not."""
    txn, world = save.txn, formulas_of(save.txn)
    entry, action = _actions(rule).get(part, ({}, {}))
    cases = [each for each in save.changes if not each.old.get("IsClosed")]
    cases = [each for each in cases if first_entry(save, rule, world, each, each.old) is entry]
    values: Row = {"IsEscalated": True}
    with charged_to(txn, rule):
        with evaluating(save.store, rule):
            if cases and action.get("assignedTo"):
                values["OwnerId"] = owner_named(txn, action["assignedTo"], action.get("assignedToType", ""))
        second_pass(save, [(each, values) for each in cases])
        with evaluating(save.store, rule):
            for change, row in stored_rows(save, cases):
                _notify(txn, action, change.old, row)


def _notify(txn: Transaction, action: Metadata, before: Row, case: Row) -> None:
    store = txn.db.store
    if action.get("assignedTo") and (template := action.get("assignedToTemplate")):
        send_template(txn, template, case, addresses(store, [store.find(case["OwnerId"])]))
    if template := action.get("notifyToTemplate"):
        people = [user_named(txn, action["notifyTo"])] if action.get("notifyTo") else []
        people += [store.find(before.get("OwnerId"))] if action.get("notifyCaseOwner") else []
        others = filter(None, action.get("notifyEmail", ()))
        send_template(txn, template, case, [*addresses(store, people), *others])
