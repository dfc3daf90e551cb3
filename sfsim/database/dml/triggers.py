"""Firing the triggers of a save."""

from dataclasses import dataclass

from sfsim.database.code import DeployedTrigger, TriggerContext, TriggerEvent
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.dml.validating import formulas_of
from sfsim.database.transaction import Transaction
from sfsim.errors import DmlException, PlatformError, RowError
from sfsim.limits.table import TRIGGER_DEPTH_MAX
from sfsim.records.lazy_record import record_of
from sfsim.records.record import Record

_TRIGGER_FAILED = "CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY"


class _TooDeep(RowError):
    """Triggers have called each other to the greatest depth allowed."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class _Invocation(TriggerContext):
    trigger_name: str


def fire(event: TriggerEvent, save: Save) -> list[tuple[Change, Record]]:
    """Fire the triggers, and fail the changes that they refuse. Return the others, each with its record."""
    triggers = save.triggers and [trigger for trigger in save.triggers if event in trigger.events]
    if not triggers or not (changes := save.passing):
        return []
    txn, sobject = save.txn, save.sobject
    new_rows = [change.new for change in changes if change.new]
    old_rows = [change.original or change.old for change in changes if change.old]
    formulas = formulas_of(txn).frozen(sobject, [*new_rows, *old_rows]) if sobject.formula_fields else None
    new = [record_of(sobject, row, formulas) for row in new_rows]
    old = [record_of(sobject, row, formulas) for row in old_rows]
    for record in old if event.is_before else (*new, *old):
        record.read_only = True
    seen = list(zip(changes, new or old, strict=True))
    for _, record in seen:
        record.takes_errors = True
    for trigger in triggers:
        invocation = _Invocation(event, sobject, list(new), list(old), trigger.unit.full_name)
        if error := _run(txn, trigger, invocation):
            for change in changes:
                change.fail(error)
            return []
    for change, record in seen:
        change.errors += record.errors
    return [(change, record) for change, record in seen if not change.errors]


def _run(txn: Transaction, trigger: DeployedTrigger, invocation: _Invocation) -> RowError | None:
    """Run one trigger. If it throws, return the error with which all its rows fail."""
    name, stack = invocation.trigger_name, txn.trigger_stack
    if len(stack) >= TRIGGER_DEPTH_MAX:
        levels = (f"{level.sobject.name} trigger event {level.event.platform_name}" for level in stack)
        return _TooDeep(_TRIGGER_FAILED, "\n".join([f"{name}: maximum trigger depth exceeded", *levels]))
    stack.append(invocation)
    try:
        with txn.inside(trigger.unit, invocation):
            trigger.fire(txn, invocation)
    except PlatformError as error:
        if error.kind.is_fatal:
            raise
        inner = error.rows[0].errors[0] if isinstance(error, DmlException) and error.rows else None
        if isinstance(inner, _TooDeep):  # reported once, not wrapped by every level
            return inner
        cause = f"caused by: {error.apex_type}: {error}\n\n{error.stack}"
        return RowError(_TRIGGER_FAILED, f"{name}: execution of {invocation.event.platform_name}\n\n{cause}")
    finally:
        stack.pop()
        txn.check_alive()
    return None


def check_self_reference(save: Save) -> None:
    """A row cannot be saved again while its own before trigger is running."""
    if not save.txn.trigger_stack:
        return
    levels = [level for level in save.txn.trigger_stack if level.event.is_before]
    busy = {record["Id"]: level.trigger_name for level in levels for record in level.old}
    for change in save.passing if busy else ():
        if (record_id := change.old["Id"]) in busy:
            message = (
                f"Object (id = {record_id[:15]}) is currently in trigger {busy[record_id]}, "
                f"therefore it cannot recursively {save.operation.lower()} itself"
            )
            change.fail(RowError("SELF_REFERENCE_FROM_TRIGGER", message))
