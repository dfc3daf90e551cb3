"""The actions of workflow rules that have fired."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sfsim.database.dml.change import Change
from sfsim.database.dml.related import fail_with, insert_related, second_pass, update_related
from sfsim.database.dml.save import Save
from sfsim.database.dml.validating import formulas_of
from sfsim.database.unknowns.rule_gaps import evaluating, is_left_out
from sfsim.errors import Unsupported
from sfsim.formulas import EvaluationError
from sfsim.rules import alerts
from sfsim.rules.common import charged_to, stored_rows
from sfsim.rules.field_updates import FieldUpdate, failure, field_update_of
from sfsim.rules.tasks import task_values
from sfsim.schema.assumptions import assumption_of, way_to_supply
from sfsim.schema.objects import SObjectType
from sfsim.schema.rules import Definition, Metadata, RuleKind
from sfsim.schema.unknowns import always_left_out
from sfsim.schema.values import BadValue
from sfsim.store.table import Row

_KINDS = {
    "FieldUpdate": RuleKind.FIELD_UPDATE,
    "Alert": RuleKind.ALERT,
    "Task": RuleKind.TASK,
    "OutboundMessage": RuleKind.OUTBOUND_MESSAGE,
}


@dataclass(frozen=True)
class Firing:
    """A rule, or one of its time triggers, with the records that triggered it."""

    rule: Definition
    actions: Sequence[Definition]
    changes: list[Change]


def actions_of(sobject: SObjectType, holder: Metadata) -> list[Definition]:
    """The actions that a rule or a time trigger names. Raises Unsupported if sfsim cannot run one."""
    actions = []
    for each in holder.get("actions", ()):
        kind, name = _KINDS.get(each.get("type", "")), each.get("name", "")
        if kind is None:
            raise Unsupported(f"sfsim lacks workflow actions of the type {each.get('type')}, such as {name}")
        if (action := sobject.definition(kind, name)) is None:
            raise Unsupported(f"this org has no {kind} {name}", fix=way_to_supply(kind))
        actions.append(action)
    return actions


def update_fields(save: Save, firings: Sequence[Firing]) -> list[Change]:
    """Apply the field updates, and return the records whose rules must be evaluated again.

    No update sees the result of another.
    """
    own: dict[int, tuple[Change, Row]] = {}
    to_evaluate: dict[int, Change] = {}
    for change, action, update, value in _new_values(save, firings, of_parent=False):
        values = own.setdefault(change.index, (change, {}))[1]
        values[update.field.name] = value
        if action.metadata.get("reevaluateOnChange") and _differs(save, change, {update.field.name: value}):
            to_evaluate[change.index] = change
    # Reported: the triggers run again only for a record in which a value changes.
    changed = [own[index] for index in sorted(own) if _differs(save, *own[index])]
    if changed:
        with charged_to(save.txn, next(rule for rule, _, _ in _each(firings, RuleKind.FIELD_UPDATE))):
            second_pass(save, changed)
    return [to_evaluate[index] for index in sorted(to_evaluate)]


def _differs(save: Save, change: Change, values: Row) -> bool:
    row = save.stored_row(change)
    return bool(row and not change.errors and any(row.get(name) != values[name] for name in values))


def _each(firings: Sequence[Firing], kind: RuleKind) -> Iterator[tuple[Definition, Definition, list[Change]]]:
    for firing in firings:
        yield from ((firing.rule, each, firing.changes) for each in firing.actions if each.kind is kind)


def _new_values(
    save: Save, firings: Sequence[Firing], *, of_parent: bool
) -> list[tuple[Change, Definition, FieldUpdate, Any]]:
    txn, world, found = save.txn, formulas_of(save.txn), []
    for rule, action, changes in _each(firings, RuleKind.FIELD_UPDATE):
        if bool(action.metadata.get("targetObject")) != of_parent or is_left_out(save.store, action):
            continue
        with charged_to(txn, rule), evaluating(save.store, action):
            update = field_update_of(txn.db.schema, action)
            if assumption := assumption_of(update.path.sobject, update.field):
                txn.reach(assumption)
            for change, row in stored_rows(save, changes):
                try:
                    found.append((change, action, update, update.value(txn, world, row, change.old)))
                except BadValue as bad:
                    change.fail(failure(bad.error.message, bad.error.fields))
                except EvaluationError as error:
                    change.fail(failure(f"{action.own_name}: {error}"))
    return found


def run_remaining_actions(save: Save, firings: Sequence[Firing]) -> None:
    """Run the tasks, alerts and updates of parents.

    They come after the records' own field updates, and see their values.
    """
    txn = save.txn
    for rule, task, changes in _each(firings, RuleKind.TASK):
        with charged_to(txn, rule):
            _assign_tasks(save, task, stored_rows(save, changes))
    for rule, alert, changes in _each(firings, RuleKind.ALERT):
        with charged_to(txn, rule):
            for _, row in stored_rows(save, changes):
                alerts.send(txn, alert, row)
    for _, message, changes in _each(firings, RuleKind.OUTBOUND_MESSAGE):
        if stored_rows(save, changes):  # It is sent after the commit, so it can change nothing in this run.
            txn.reach(always_left_out(message.kind.value, message.name))
    _update_parents(save, firings)


def _assign_tasks(save: Save, task: Definition, records: list[tuple[Change, Row]]) -> None:
    if not records or is_left_out(save.store, task):
        return
    world, tasks = formulas_of(save.txn), []
    with evaluating(save.store, task):
        tasks = [task_values(save.txn, task, world, row) for _, row in records]
    for (change, _), saved in zip(records, insert_related(save.txn, "Task", tasks), strict=False):
        fail_with(change, [saved])


def _update_parents(save: Save, firings: Sequence[Firing]) -> None:
    """Apply the cross-object field updates. Each parent that changes goes through a full save of its own."""
    values: dict[str, dict[str, Row]] = {}  # by object and Id
    causes: dict[str | None, list[Change]] = {}
    for change, _, update, value in _new_values(save, firings, of_parent=True):
        name, child = update.path.sobject.name, save.stored_row(change) or {}
        parent = save.store.table(name).get(child.get(update.path.lookup))
        if parent and parent.get(update.field.name) != value:
            values.setdefault(name, {}).setdefault(parent["Id"], {})[update.field.name] = value
            causes.setdefault(parent["Id"], []).append(change)
    for name, by_id in values.items():
        for saved in update_related(save.txn, name, by_id):
            for change in causes[saved.id]:
                fail_with(change, [saved])
