"""Whether this user, in this transaction, may make a change at all."""

from collections.abc import Callable
from itertools import groupby

from sfsim.database.access.permissions import Permission, RunningUser
from sfsim.database.access.sharing import Level, access_level
from sfsim.database.dml.change import NO_ACCESS, Change, Operation, Options, without_errors
from sfsim.database.dml.save import Save, only_for
from sfsim.database.transaction import Transaction
from sfsim.errors import DmlException, FailedRow, RowError, SecurityException, TypeException
from sfsim.records.record import Record
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.unknowns import assumed

_NEEDED = {
    Operation.INSERT: (Permission.CREATE,),
    Operation.UPDATE: (Permission.EDIT,),
    Operation.UPSERT: (Permission.CREATE, Permission.EDIT),
    Operation.DELETE: (Permission.DELETE,),
    Operation.UNDELETE: (Permission.DELETE,),
}
_IS_POSSIBLE: dict[Operation, Callable[[SObjectType], bool]] = {
    Operation.INSERT: lambda sobject: sobject.createable,
    Operation.UPDATE: lambda sobject: sobject.updateable,
    Operation.UPSERT: lambda sobject: sobject.createable and sobject.updateable,
    Operation.DELETE: lambda sobject: sobject.deletable,
    Operation.UNDELETE: lambda sobject: sobject.deletable,
}
_WRITING = (Operation.INSERT, Operation.UPDATE, Operation.UPSERT)
_DENIED = "CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY"
_USER_SETUP_FIELDS = ("UserRoleId", "ProfileId", "IsActive", "Username")


def check_statement(txn: Transaction, operation: Operation, changes: list[Change], options: Options) -> None:
    """Check object and field permissions. A partial save fails the rows, and an all-or-none save throws."""
    user = txn.db.user(txn.user_id)
    checked = (options.access or txn.access).permissions
    if checked and user.modifies_all_data:
        if operation in _WRITING and txn.is_in_code:
            _note_assumed_access(user, changes)
        checked = bool(user.withheld_fields)
    closed = set()
    for sobject in {change.record.sobject.name: change.record.sobject for change in changes}.values():
        sobject.require_modelled("save")
        if not (_IS_POSSIBLE[operation](sobject) and (sobject.apex_dml or options.by_client)):
            raise TypeException(f"DML operation {operation.upper()} not allowed on {sobject.name}")
        if checked and not all(user.may(permission, sobject) for permission in _NEEDED[operation]):
            closed.add(sobject.name)
    for change in changes if checked else ():
        if (name := change.record.sobject.name) in closed:
            error = RowError(_DENIED, f"Access to entity '{name}' denied")
            if options.all_or_none:
                raise SecurityException(error.message, code="INSUFFICIENT_ACCESS")
            change.fail(error)
        elif operation in _WRITING and (denied := _denied_fields(user, change.record)):
            change.fail(denied)
            if options.all_or_none:
                raise DmlException(denied.message, [FailedRow(change.index, change.id, change.errors, name)])


def _note_assumed_access(user: RunningUser, changes: list[Change]) -> None:
    for _, group in groupby((change.record for change in changes), key=lambda record: record.sobject.name):
        records = list(group)
        sobject = records[0].sobject
        for field in map(sobject.by_name.get, sorted(set().union(*records))):
            if field and (field.createable or field.updateable):
                user.note_use_of_field(Permission.EDIT, sobject, field)


def _denied_fields(user: RunningUser, record: Record) -> RowError | None:
    sobject = record.sobject
    fields = [f for name in record if (f := sobject.by_name.get(name)) and (f.createable or f.updateable)]
    denied = tuple(f.name for f in fields if not user.may_use_field(Permission.EDIT, sobject, f))
    message = (
        f"Operation failed due to fields being inaccessible on Sobject {sobject.name}, "
        "check errors on Exception or Result!"
    )
    return RowError(_DENIED, message, denied) if denied else None


def sharing_user(txn: Transaction, options: Options) -> RunningUser | None:
    """Return the user whose record access limits the statement, or None if sharing does not apply."""
    user = txn.db.user(txn.user_id)
    return user if (options.access or txn.access).sharing and not user.modifies_all_data else None


def check_rows(needed: Level, save: Save) -> None:
    """Fail the existing rows to which sharing gives the user less than the `needed` access."""
    _check_access(save, save.changes, needed)


@only_for(lambda sobject: "OwnerId" in sobject.by_name)
def check_transfers(save: Save) -> None:
    """Check changes of owner. They need full access or, with a transfer permission, edit access."""
    if save.operation is Operation.UPDATE:
        transfers = [each for each in save.passing if each.new.get("OwnerId") != each.old.get("OwnerId")]
        right = f"TransferAny{save.sobject.name if save.sobject.name in ('Case', 'Lead') else 'Entity'}"
        if transfers and not save.txn.db.user(save.txn.user_id).has_permission(right):
            _check_access(save, transfers, Level.ALL)


def note_system_permission(txn: Transaction, options: Options, name: str, label: str) -> None:
    """Assume that the user has a system permission. Projects seldom hold the profile that would say."""
    user = txn.db.user(txn.user_id)
    if (options.access or txn.access).permissions and not (
        user.modifies_all_data or user.has_permission(name)
    ):
        fix = "retrieve the user's profile and permission sets into the project, or check them in Setup"
        txn.reach(assumed("right", label, user.row["Username"], fix))


def _check_access(save: Save, changes: list[Change], needed: Level) -> None:
    if user := sharing_user(save.txn, save.options):
        for change in without_errors(changes):
            if access_level(save.store, user, save.sobject, change.old, needed) < needed:
                change.fail(NO_ACCESS)


def check_mixed_dml(save: Save) -> None:
    txn, sobject = save.txn, save.sobject
    is_setup = sobject.kind in (ObjectKind.SETUP, ObjectKind.SYSTEM)
    is_as_before = is_setup in txn.first_written
    if txn.may_mix_dml or is_as_before or not any(_counts_as_mixed(sobject, c) for c in save.passing):
        return
    if error := mixed_dml_error(txn, sobject.name, is_setup=is_setup):
        for change in save.passing:
            change.fail(error)


def mixed_dml_error(txn: Transaction, name: str, *, is_setup: bool) -> RowError | None:
    """Return the mixed-DML error, if any. Otherwise remember that this kind of object was written."""
    if earlier := txn.first_written.get(not is_setup):
        message = (
            "DML operation on setup object is not permitted after you have updated a non-setup object "
            f"(or vice versa): {name}, original object: {earlier}"
        )
        return RowError("MIXED_DML_OPERATION", message)
    txn.first_written.setdefault(is_setup, name)
    return None


def _counts_as_mixed(sobject: SObjectType, change: Change) -> bool:
    if sobject.name == "Group":  # inserts and updates are allowed with any other DML
        return not change.new
    if sobject.name == "EmailTemplate":  # only a Classic template is a setup object
        return (change.new or change.old).get("UiType") != "SFX"
    if sobject.name != "User":
        return sobject.kind is not ObjectKind.SYSTEM
    if not change.old:
        return "UserRoleId" in change.new
    return any(change.new.get(name) != change.old.get(name) for name in _USER_SETUP_FIELDS)
