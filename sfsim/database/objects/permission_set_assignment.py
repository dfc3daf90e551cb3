"""A permission set cannot be assigned to a user twice. A group is assigned through its own set."""

from sfsim.database.access.permission_set_groups import combined_set
from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import twin
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError


def _assign_group(save: Save) -> None:
    for change in save.passing:
        if not change.old and (combined := combined_set(save.store, change.new.get("PermissionSetGroupId"))):
            change.new["PermissionSetId"] = combined["Id"]


def _refuse_duplicate(txn: Transaction, change: Change) -> None:
    row, names = change.new, ("AssigneeId", "PermissionSetId")
    if not change.old and twin(txn.db.store, "PermissionSetAssignment", row, *names):
        pair = f"Assignee: {row['AssigneeId'][:15]}, PermissionSet: {row['PermissionSetId'][:15]}"
        change.fail(RowError("DUPLICATE_VALUE", f"Duplicate PermissionSetAssignment. {pair}", names))


BEHAVIOUR = Behaviour(before_checks=_assign_group, before_store=_refuse_duplicate)
