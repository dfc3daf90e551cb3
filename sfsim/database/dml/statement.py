"""A DML statement: its limits, its pieces of 200 rows, and its all-or-none or partial outcome."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import groupby
from operator import attrgetter

from sfsim.database.behaviour import behaviour_of
from sfsim.database.dml import lost_writes, permissions, recycle_bin
from sfsim.database.dml.change import (
    ROWS_PER_PIECE,
    Change,
    Operation,
    Options,
    SaveResult,
    without_errors,
)
from sfsim.database.dml.order import stages_of
from sfsim.database.dml.save import Cascaded, Save
from sfsim.database.dml.upserting import match_external_ids
from sfsim.database.observers import Work, WorkKind
from sfsim.database.transaction import UNOBSERVED, Transaction
from sfsim.database.unknowns.reaching import stop_for
from sfsim.errors import (
    DmlException,
    FailedRow,
    InvalidParameterValueException,
    ListException,
    PlatformError,
    RowError,
    SObjectException,
    TypeException,
)
from sfsim.limits.table import Limit
from sfsim.records.lazy_record import LazyRecord
from sfsim.records.record import Record

_MIXED_PIECES_MAX = 10
_ATTEMPTS_MAX = 3
_ALL_OR_NONE = Options()
_OBJECT_NAME = attrgetter("record.sobject.name")
_ERRORS = attrgetter("errors")


def save(
    txn: Transaction, operation: Operation, records: Sequence[Record], options: Options = _ALL_OR_NONE
) -> list[SaveResult]:
    """Run a DML statement, and return one result for each record. New records get their Id set."""
    if not records:
        return []
    with one_statement(txn, operation, records):
        outcome = [Change(index, record, dict.get(record, "Id")) for index, record in enumerate(records)]
        try:
            if len(outcome) > 1:
                _check_list(operation, outcome)
            if txn.trigger_stack:
                _check_not_in_trigger(txn, records)
            permissions.check_statement(txn, operation, outcome, options)
            _attempts(txn, operation, outcome, options)
        except PlatformError as error:
            lost_writes.note(txn, operation, outcome, RowError(error.code or error.apex_type, str(error)))
            raise
        report_failures(txn, operation, outcome, options)
        return _results(operation, outcome)


def one_statement(
    txn: Transaction, operation: Operation, records: Sequence[Record]
) -> AbstractContextManager[None]:
    """Charge one DML statement and its rows, around the block that does the work."""
    if LazyRecord in map(type, records):  # Code has kept a trigger's records, and now saves them.
        for record in records:
            record.complete()
    if txn.db.observers:
        return _observed_statement(txn, operation, records)
    _charge(txn, len(records))
    return UNOBSERVED


@contextmanager
def _observed_statement(txn: Transaction, operation: Operation, records: Sequence[Record]) -> Iterator[None]:
    for observer in txn.db.observers:
        observer.saving(txn, operation, records)
    with txn.doing(lambda: Work(WorkKind.SAVE, operation, _type_of(records), len(records))):
        _charge(txn, len(records))
        yield


def _type_of(records: Sequence[Record]) -> str:
    names = {record.sobject.name for record in records}
    return names.pop() if len(names) == 1 else "SObject"


def report_failures(txn: Transaction, operation: Operation, outcome: list[Change], options: Options) -> None:
    """End a statement: note what it did not save, and throw if it was all or none."""
    if failed := [change for change in outcome if change.errors]:
        lost_writes.note(txn, operation, outcome if options.all_or_none else failed, failed[0].errors[0])
        if options.all_or_none:
            raise DmlException.of(
                operation, [FailedRow(c.index, c.id, c.errors, c.record.sobject.name) for c in failed]
            )
    if txn.lost_writes:
        lost_writes.forget_retried(txn, operation, without_errors(outcome))


def empty_recycle_bin(txn: Transaction, ids: Sequence[str]) -> list[SaveResult]:
    if not ids:
        raise InvalidParameterValueException(
            "MISSING_ARGUMENT: emptyRecycleBin called with a batch of 0 ids to undelete; "
            "must specify at least 1 id"
        )
    _charge(txn, len(ids))
    return [SaveResult(record_id or None, recycle_bin.empty(txn, record_id)) for record_id in ids]


def _results(operation: Operation, outcome: list[Change]) -> list[SaveResult]:
    if operation not in (Operation.INSERT, Operation.UPSERT):
        return [SaveResult(change.id, change.errors) for change in outcome]
    for change in without_errors(outcome):
        change.id = change.new["Id"]
        dict.__setitem__(change.record, "Id", change.id)
    return [SaveResult(change.id, change.errors, not (change.errors or change.old)) for change in outcome]


def _charge(txn: Transaction, rows: int) -> None:
    txn.meter.charge(Limit.DML_STATEMENTS)
    txn.meter.charge(Limit.DML_ROWS, rows)
    txn.statement_ms = txn.now_ms
    txn.meter.spend_cpu(txn.costs.dml_us + rows * txn.costs.dml_row_us)
    txn.meter.wait(txn.costs.dml_wait_us + rows * txn.costs.dml_row_wait_us)


def _check_not_in_trigger(txn: Transaction, records: Sequence[Record]) -> None:
    context = txn.trigger_stack[-1]
    if not {id(record) for record in (*context.new, *context.old)}.isdisjoint(map(id, records)):
        raise SObjectException("DML statement cannot operate on trigger.new or trigger.old")


def _check_list(operation: Operation, changes: list[Change]) -> None:
    records = [change.record for change in changes]
    if operation in (Operation.INSERT, Operation.UPSERT) and len(set(map(id, records))) < len(records):
        raise ListException("Before Insert or Upsert list must not have two identically equal elements")
    ids = [change.id for change in changes if change.id]
    if operation is not Operation.INSERT and len(set(ids)) < len(ids):
        seen: set[str] = set()
        for record_id in ids:
            if record_id in seen:
                raise ListException(f"Duplicate id in list: {record_id}")
            seen.add(record_id)
    runs = [len(list(run)) for _, run in groupby(changes, _OBJECT_NAME)]
    if len(runs) > 1:
        if operation is Operation.UPSERT:
            raise TypeException("DML on generic List<SObject> only allowed for insert, update or delete")
        if sum(-(-length // ROWS_PER_PIECE) for length in runs) > _MIXED_PIECES_MAX:
            raise TypeException(
                "Cannot have more than 10 chunks in a single operation. "
                "Please rearrange the data to reduce chunking."
            )


def _attempts(txn: Transaction, operation: Operation, outcome: list[Change], options: Options) -> None:
    """Try the save up to three times.

    A failure undoes the attempt, and a partial save retries the other rows.
    """
    pending = without_errors(outcome)
    counters = None if options.all_or_none else txn.meter.checkpoint()
    for number in range(1, _ATTEMPTS_MAX + 1):
        if attempt(txn, partial(_save_all, txn, operation, pending, options)):
            return
        if number == _ATTEMPTS_MAX:
            break
        pending = [
            Change(change.index, change.record, change.id, retried=True) for change in without_errors(pending)
        ]
        if counters is None or not pending:
            return
        txn.meter.restore(counters)
        for change in pending:
            outcome[change.index] = change
    raise DmlException("Too many batch retries in the presence of Apex triggers and partial failures.")


def attempt(txn: Transaction, work: Callable[[], bool]) -> bool:
    """Run the work, and undo it unless it returns True, with the errors and lost writes that it recorded."""
    point, lost, caught = txn.mark(), len(txn.lost_writes), len(txn.caught)
    saved = False
    try:
        saved = _stopping_at_end(txn, work)
    finally:
        if not saved:
            txn.undo(point)
            del txn.caught[caught:]
            while len(txn.lost_writes) > lost:
                txn.lost_writes.popitem()
    return saved


def _stopping_at_end(txn: Transaction, work: Callable[[], bool]) -> bool:
    """Run a save to its end even if it reaches logic that sfsim lacks, and only then stop the run.

    That way one message can name all the missing logic, including what its triggers and roll-ups reach.
    """
    store = txn.db.store
    if store.reached.stopping is not None:  # an outer save is already collecting
        return work()
    met = store.reached.stopping = {}
    try:
        saved = work()
    except Exception:
        if not met:  # otherwise the missing logic may be what caused the error
            raise
    finally:
        store.reached.stopping = None
    if met:
        txn.replace_failure(stop := stop_for(store, met))
        raise stop
    return saved


def _save_all(txn: Transaction, operation: Operation, changes: list[Change], options: Options) -> bool:
    cascaded: Cascaded = {}
    for piece in _pieces(changes):
        _save_piece(txn, operation, piece, options, cascaded)
        if options.all_or_none and any(map(_ERRORS, piece)):
            break
    return not any(map(_ERRORS, changes))


def _save_piece(
    txn: Transaction, operation: Operation, piece: list[Change], options: Options, cascaded: Cascaded
) -> None:
    sobject, parts = txn.db.schema[_OBJECT_NAME(piece[0])], {operation: piece}
    if stored_as := behaviour_of(sobject).stored_as:
        sobject = txn.db.schema[stored_as]
    if operation is Operation.UPSERT:
        if options.external_id and options.external_id.lower() != "id":
            match_external_ids(txn, sobject, piece, options.external_id)
        matched = without_errors(piece)
        parts = {
            Operation.INSERT: [change for change in matched if not change.id],
            Operation.UPDATE: [change for change in matched if change.id],
        }
    for part, changes in parts.items():
        if changes:
            Save(txn, sobject, part, changes, options, cascaded).run(stages_of(sobject)[part])


def _pieces(changes: list[Change]) -> Iterator[list[Change]]:
    for _, group in groupby(changes, _OBJECT_NAME):
        run = list(group)
        for start in range(0, len(run), ROWS_PER_PIECE):
            yield run[start : start + ROWS_PER_PIECE]
