"""What all kinds of rule need while they run."""

from collections.abc import Iterator
from contextlib import contextmanager

from sfsim.database.access.permissions import STANDARD_USER
from sfsim.database.components import component_row
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.formulas import Formulas
from sfsim.database.rule_criteria import Criteria, criteria_of
from sfsim.database.rule_gaps import evaluating, is_left_out
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns import reach_rows
from sfsim.errors import RowError, Unsupported
from sfsim.formulas import EvaluationError
from sfsim.schema.rule_fields import conditions_in
from sfsim.schema.rules import Definition, Metadata
from sfsim.schema.unknowns import assumed
from sfsim.setup.new_org import user_values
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


def user_named(txn: Transaction, username: str) -> Row:
    """Find a user.

    No project contains users, so one that the org lacks is created and listed as an assumption.
    """
    store = txn.db.store
    if users := store.table("User").where("Username", username, folded=True):
        return users[0]
    txn.reach(assumed("user", username, "active, a Standard User", "load an export of User"))
    profiles = store.table("Profile").where("Name", STANDARD_USER)
    profile_id = profiles[0]["Id"] if profiles else txn.db.user(txn.db.admin_id).row["ProfileId"]
    values = user_values(username, profile_id, txn.db.zone.key)
    return txn.db.writer("User", txn.db.admin_id).add(**values)


def setup_row(txn: Transaction, sobject: str, name: str, **wanted: str) -> Row:
    """Find a queue, group, role, record type or template by its developer name.

    A folder prefix is ignored.
    """
    store, name = txn.db.store, name.rpartition("/")[2]
    if wanted:
        rows = store.table(sobject).where("DeveloperName", name.rpartition("__")[2], folded=True)
        found = next((row for row in rows if wanted.items() <= row.items()), None)
    else:
        found = component_row(store, sobject, "DeveloperName", name, "")
    if found is None:
        raise Unsupported(f"this org has no {sobject} named {name}", fix="deploy it, or load it")
    reach_rows(store, store.schema[sobject], [found["Id"]])
    return found


def owner_named(txn: Transaction, name: str, kind: str) -> str:
    """The Id of a user or, if `kind` says so, a queue."""
    row = setup_row(txn, "Group", name, Type="Queue") if kind == "Queue" else user_named(txn, name)
    return str(row["Id"])
