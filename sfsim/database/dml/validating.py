"""Validation rules."""

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.dml.save import Save, only_for
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.formulas import EvaluationError, Scope, rule_of

_REFUSED = "FIELD_CUSTOM_VALIDATION_EXCEPTION"


def formulas_of(txn: Transaction) -> Formulas:
    return Formulas(txn.db.store, txn.db.user(txn.user_id), txn.db.clock.stamp)


@only_for(lambda sobject: sobject.validation_rules)
def validate(save: Save) -> None:
    """Run every validation rule, so that a record can fail several."""
    txn, sobject = save.txn, save.sobject
    rules = [(rule, rule_of(txn.db.schema, sobject.name, rule)) for rule in sobject.validation_rules]
    world, changes = formulas_of(txn), save.passing
    txn.meter.spend_cpu(len(changes) * sum(f.functions for _, f in rules) * txn.costs.formula_function_us)
    for change in changes:
        scope = Scope(world, save.writer.preview(change.new, change.old), change.old)
        for rule, formula in rules:
            try:
                if formula(scope):
                    change.fail(RowError(_REFUSED, rule.message, (rule.field,) if rule.field else ()))
            except EvaluationError as error:
                change.fail(RowError(_REFUSED, f'Validation Formula "{rule.name}" Invalid ({error})'))
