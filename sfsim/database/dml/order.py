"""The order of execution: the stages of each DML operation. Read it beside Salesforce's own list.

A DML statement (see `statement`) is charged to the limits and cut into pieces of up to 200 records of one
object. Each piece becomes a `Save`, which holds one `Change` for each record: its old row, its new row and
its errors. The save then runs the stages that `STAGES` lists for its operation. A stage is a function that
takes the Save, and it handles all the records before the next stage starts.

A stage refuses a record with `change.fail` instead of raising. Later stages skip that record, because they
loop over `save.passing`. No stage undoes anything. If any record fails, the statement rolls back the whole
attempt, and then either throws (all or none) or tries again without the failed records, as Salesforce does.

Two kinds of logic plug in. A `Step` in the list is a slot for flows or rules, which higher layers fill
through `Automation`; it is skipped if the object has none. What a standard object does by itself is in its
`Behaviour`, whose hooks some of the stages call.

Stages can start other saves: a trigger runs DML, or a roll-up summary updates a parent. Such a save runs
through all its own stages, in the same transaction, before the outer save goes on.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sfsim.database.access.permissions import SYSTEM_MODE
from sfsim.database.access.sharing import Level
from sfsim.database.behaviour import Behaviour, behaviour_of
from sfsim.database.code import TriggerEvent
from sfsim.database.dml import (
    approval_locks,
    cascade_size,
    checks,
    deleting,
    history,
    permissions,
    picklists,
    recycle_bin,
    row_locks,
    triggers,
    writing,
)
from sfsim.database.dml.change import ROWS_PER_PIECE, Change, Operation, Options
from sfsim.database.dml.lookup_filters import check_filters
from sfsim.database.dml.rolling_up import roll_up, take_effect
from sfsim.database.dml.save import OnlyFor, Save, Stage, only_for
from sfsim.database.dml.steps import Step
from sfsim.database.dml.validating import validate
from sfsim.database.transaction import Transaction
from sfsim.records.record import Record
from sfsim.schema.objects import SObjectType, once_per_object
from sfsim.store.table import Row

Stages = tuple[Stage | Step, ...]
_BY_PLATFORM = Options(access=SYSTEM_MODE)


def follow_writes(save: Save) -> None:
    take_effect(save.written)


def _hook(hook_of: Callable[[Behaviour], Stage | None]) -> Stage:
    """Return the stage that calls one of a standard object's hooks."""

    @only_for(lambda sobject: hook_of(behaviour_of(sobject)))
    def call(save: Save) -> None:
        if save.has_effects and (hook := hook_of(behaviour_of(save.sobject))):
            hook(save)

    return call


_divert = _hook(lambda behaviour: behaviour.divert)
_before_triggers = _hook(lambda behaviour: behaviour.before_triggers)
_after_store = _hook(lambda behaviour: behaviour.after_store)
_after_triggers = _hook(lambda behaviour: behaviour.after_triggers)


def _roll_up(save: Save) -> None:
    roll_up(save.written, update_related)


def _write(before: TriggerEvent, after: TriggerEvent) -> Stages:
    return (
        # Copy in the new values, and check their format and the user's right to write them.
        writing.assign_values,
        permissions.check_transfers,
        approval_locks.check_unlocked,
        permissions.check_mixed_dml,
        checks.check_faults,
        *([row_locks.lock_rows] if before is TriggerEvent.BEFORE_UPDATE else []),
        # Run the code that can still change the record.
        _before_triggers,
        Step.BEFORE_SAVE_FLOWS,
        partial(writing.run_before_triggers, before),
        # System validation, validation rules and duplicate rules.
        checks.reach_unknowns,
        checks.check_rows,
        picklists.check_record_types,
        picklists.check_dependencies,
        check_filters,
        validate,
        Step.DUPLICATE_RULES,
        checks.check_file_storage,
        # Write the rows, without committing them, and run the after triggers.
        writing.store_rows,
        row_locks.lock_new_parents,
        history.note_changes,
        follow_writes,
        _after_store,
        partial(triggers.fire, after),
        _after_triggers,
        Step.DUPLICATE_REPORTS,
        # A recursive save skips these: see `Save.outermost`. A workflow field update runs `SECOND_PASS`.
        Step.ASSIGNMENT_RULES,
        Step.WORKFLOW_RULES,
        Step.ESCALATION_RULES,
        Step.PROCESSES,
        Step.AFTER_SAVE_FLOWS,
        # A parent whose summaries change gets a save of its own, and so on up to the grandparent.
        _roll_up,
        # Sharing rules would come last. sfsim evaluates them when a record is read instead.
    )


STAGES: dict[Operation, Stages] = {
    Operation.INSERT: (
        writing.start_from_defaults,
        checks.check_storage,
        *_write(TriggerEvent.BEFORE_INSERT, TriggerEvent.AFTER_INSERT),
    ),
    Operation.UPDATE: (
        writing.load_old_rows,
        partial(permissions.check_rows, Level.EDIT),
        triggers.check_self_reference,
        _divert,
        writing.start_from_old_rows,
        *_write(TriggerEvent.BEFORE_UPDATE, TriggerEvent.AFTER_UPDATE),
    ),
    Operation.DELETE: (
        writing.load_old_rows,
        partial(permissions.check_rows, Level.ALL),
        approval_locks.check_unlocked,
        permissions.check_mixed_dml,
        triggers.check_self_reference,
        _divert,
        checks.check_faults,
        row_locks.lock_rows,
        Step.BEFORE_DELETE_FLOWS,
        partial(triggers.fire, TriggerEvent.BEFORE_DELETE),
        checks.reach_unknowns,
        cascade_size.check_size,
        deleting.remove_rows,
        recycle_bin.bypass,
        follow_writes,
        _after_store,
        partial(triggers.fire, TriggerEvent.AFTER_DELETE),
        _after_triggers,
        _roll_up,
    ),
    Operation.UNDELETE: (
        recycle_bin.load_deleted_rows,
        partial(permissions.check_rows, Level.ALL),
        permissions.check_mixed_dml,
        checks.check_storage,
        checks.check_faults,
        row_locks.lock_rows,
        checks.reach_unknowns,
        recycle_bin.restore_rows,
        follow_writes,
        _after_store,
        recycle_bin.recount_restored_rows,
        partial(triggers.fire, TriggerEvent.AFTER_UNDELETE),
        _after_triggers,
        _roll_up,
    ),
}

# After a workflow field update, even on insert, the system checks and both update triggers run once more.
# Validation rules, duplicate rules, flows and processes do not.
SECOND_PASS: Stages = (
    writing.load_old_rows,
    writing.start_from_old_rows,
    writing.assign_values,
    _before_triggers,
    partial(writing.run_before_triggers, TriggerEvent.BEFORE_UPDATE),
    checks.check_rows,
    writing.store_rows,
    row_locks.lock_new_parents,
    history.note_changes,
    follow_writes,
    _after_store,
    partial(triggers.fire, TriggerEvent.AFTER_UPDATE),
    _after_triggers,
    _roll_up,
)


@once_per_object
def stages_of(sobject: SObjectType) -> dict[Operation, Stages]:
    """Return `STAGES` without those that have nothing to do for this object."""
    return {
        operation: tuple(each for each in stages if not isinstance(each, OnlyFor) or each.test(sobject))
        for operation, stages in STAGES.items()
    }


def stages_with(operation: Operation, extra: Stage, *, before: Stage) -> Stages:
    """Return an operation's stages with one more inserted, as a merge and a lead conversion need."""
    stages = STAGES[operation]
    position = stages.index(before)
    return (*stages[:position], extra, *stages[position:])


def run_in_pieces(
    txn: Transaction,
    sobject: SObjectType,
    operation: Operation,
    changes: list[Change],
    options: Options = _BY_PLATFORM,
    stages: Sequence[Stage | Step] = (),
) -> list[Change]:
    """Save the changes, 200 at a time, through `stages` or else the operation's own."""
    table = txn.db.store.table(sobject.name)
    txn.statement_ms = txn.now_ms
    txn.meter.spend_cpu(len(changes) * txn.costs.dml_row_us)
    txn.meter.wait(len(changes) * txn.costs.dml_row_wait_us)
    for start in range(0, len(changes), ROWS_PER_PIECE):
        piece = [each for each in changes[start : start + ROWS_PER_PIECE] if not each.id or each.id in table]
        Save(txn, sobject, operation, piece, options).run(stages or stages_of(sobject)[operation])
    return changes


def update_related(txn: Transaction, name: str, values: Mapping[str, Row]) -> list[Change]:
    """Update records as the platform.

    `values` are by Id, and None clears a field. Deleted records are skipped.
    """
    sobject = txn.db.schema[name]
    changes = [Change(index, Record(sobject), key, imposed=values[key]) for index, key in enumerate(values)]
    return run_in_pieces(txn, sobject, Operation.UPDATE, changes)
