"""What all kinds of rule need while they run."""

from collections.abc import Iterator
from contextlib import contextmanager

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.calculated.rule_criteria import Criteria, criteria_of
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.rule_gaps import evaluating, is_left_out
from sfsim.errors import RowError
from sfsim.formulas import EvaluationError
from sfsim.schema.rule_fields import conditions_in
from sfsim.schema.rules import Definition, Metadata
from sfsim.store.table import Row

RULE_FAILED = "CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY"


@contextmanager
def charged_to(txn: Transaction, definition: Definition) -> Iterator[None]:
    """Charge the block's use of limits to the rule, so that reports show it by name beside Apex lines."""
    meter, outer = txn.meter, txn.meter.place
    meter.place = (definition.title[0].upper() + definition.title[1:], 0)
    try:
        yield
    finally:
        meter.place = outer


def stored_rows(save: Save, changes: list[Change]) -> list[tuple[Change, Row]]:
    """The records that have not failed or been deleted since they were written, as they are now."""
    return [(each, row) for each in changes if not each.errors and (row := save.stored_row(each))]


def meets(
    save: Save, rule: Definition, criteria: Criteria, world: Formulas, change: Change, row: Row
) -> bool:
    """Whether the record meets the criteria.

    An error in the formula, such as a division by zero, fails the record.
    """
    save.txn.meter.spend_cpu(criteria.size * save.txn.costs.formula_function_us)
    try:
        return criteria.are_met(world, row, change.old)
    except EvaluationError as error:  # The message is as users report it.
        cause = f'The formula in the "{rule.own_name}" rule or process is invalid due to the following:'
        change.fail(RowError(RULE_FAILED, f"{cause}<br/>{error}"))
        return False


def first_entry(save: Save, rule: Definition, world: Formulas, change: Change, row: Row) -> Metadata | None:
    """The first entry of the rule whose criteria the record meets.

    None if there is none, or if the rule is left out.
    """
    with charged_to(save.txn, rule), evaluating(save.store, rule):
        for entry, criteria in zip(conditions_in(rule), criteria_of(save.store.schema, rule), strict=True):
            if meets(save, rule, criteria, world, change, row):
                return None if is_left_out(save.store, rule) else entry
    return None
