"""The task that a workflow rule assigns."""

from datetime import date, datetime, timedelta

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.calculated.rule_criteria import field_reader
from sfsim.database.transaction import Transaction
from sfsim.errors import InputError
from sfsim.rules.people import people
from sfsim.schema.rule_fields import field_path
from sfsim.schema.rules import Definition, whole_number
from sfsim.store.table import Row

_COPIED = {"Subject": "subject", "Status": "status", "Priority": "priority", "Description": "description"}


def task_values(txn: Transaction, task: Definition, world: Formulas, row: Row) -> Row:
    metadata = task.metadata
    values: Row = {field: metadata[tag] for field, tag in _COPIED.items() if metadata.get(tag)}
    values["WhoId" if task.sobject in ("Contact", "Lead") else "WhatId"] = row["Id"]
    values["OwnerId"] = _assignee(txn, task, row)
    field_name = metadata.get("offsetFromField")
    start = date_in(txn, task, field_name, world, row) if field_name else world.now
    if start is not None:
        day = start.astimezone(world.zone).date() if isinstance(start, datetime) else start
        values["ActivityDate"] = day + timedelta(whole_number(metadata, "dueDateOffset"))
    return values


def date_in(txn: Transaction, definition: Definition, name: str, world: Formulas, row: Row) -> date | None:
    """The date, or date and time, from which a task or a time trigger counts."""
    path = field_path(txn.db.schema, txn.db.schema[definition.sobject], name)
    value = field_reader(path)(world, row)
    if not isinstance(value, date | None):
        raise InputError(f"<offsetFromField> must name a date, and {name} is none")
    return value


def _assignee(txn: Transaction, task: Definition, row: Row) -> str:
    """Assumed: if a queue, role or team does not give exactly one user, the task goes to the user who
    triggered the rule.
    """
    kind, name = task.metadata.get("assignedToType", "owner"), task.metadata.get("assignedTo", "")
    found = people(txn, txn.db.schema[task.sobject], row, kind, name)
    users = [each["Id"] for each in found if each["Id"] in txn.db.store.table("User")]
    return str(users[0]) if len(users) == 1 else txn.user_id
