"""Deciding which workflow rules fire in a save."""

from dataclasses import replace

from sfsim.database.calculated.rule_criteria import Criteria, criteria_of
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.dml.validating import formulas_of
from sfsim.database.unknowns.rule_gaps import evaluating, is_left_out
from sfsim.errors import InputError
from sfsim.rules.actions import Firing, actions_of, run_remaining_actions, update_fields
from sfsim.rules.common import charged_to, meets, stored_rows
from sfsim.schema.catalog import Schema
from sfsim.schema.rules import Definition, RuleKind, choice

_TRIGGER_TYPES = ("onCreateOnly", "onCreateOrTriggeringUpdate", "onAllChanges")
_REEVALUATIONS_MAX = 5  # documented


def compiled(schema: Schema, rule: Definition) -> tuple[str, Criteria]:
    """The rule's trigger type and criteria. Raises InputError or Unsupported."""
    if not (rule.metadata.get("formula") or rule.metadata.get("criteriaItems")):
        raise InputError("it has neither a <formula> nor <criteriaItems>")
    return choice(rule.metadata, "triggerType", _TRIGGER_TYPES), criteria_of(schema, rule)[0]


def run_rules(save: Save) -> list[Firing]:
    """Evaluate the rules and run their actions. Returns those that fired."""
    return run_actions(save, _evaluate(save, save.outermost(), []))


def run_actions(save: Save, firings: list[Firing]) -> list[Firing]:
    """Run the actions, and those of any rules that their field updates trigger.

    Returns all the rules that fired.
    """
    fired = list(firings)
    for evaluations_left in range(_REEVALUATIONS_MAX, -1, -1):
        again = update_fields(save, firings) if firings else []
        if not (again and evaluations_left):
            break
        firings = _evaluate(save, again, fired)
        fired += firings
    if fired:
        run_remaining_actions(save, fired)
    return fired


def _evaluate(save: Save, changes: list[Change], fired: list[Firing]) -> list[Firing]:
    """Documented: a rule fires at most once for a record, however often it is evaluated again."""
    world, records, firings = formulas_of(save.txn), stored_rows(save, changes), []
    for rule in save.sobject.definitions(RuleKind.WORKFLOW_RULE) if records else ():
        if save.operation.lower() not in rule.operations:
            continue
        done = {change.index for firing in fired if firing.rule is rule for change in firing.changes}
        with charged_to(save.txn, rule), evaluating(save.store, rule):
            trigger_type, criteria = compiled(save.store.schema, rule)
            matching = [
                change
                for change, row in records
                if change.index not in done and meets(save, rule, criteria, world, change, row)
            ]
            if trigger_type == "onCreateOrTriggeringUpdate":
                # If the old values break the formula, the error goes to a copy and fails no save.
                matching = [
                    each
                    for each in matching
                    if not (each.old and meets(save, rule, criteria, world, replace(each), each.old))
                ]
            if matching and not is_left_out(save.store, rule):
                firings.append(Firing(rule, actions_of(save.sobject, rule.metadata), matching))
    return firings
