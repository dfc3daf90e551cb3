"""The permission "Set Audit Fields upon Record Creation", for setting fields such as CreatedDate."""

from sfsim.database.transaction import Transaction
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.unknowns import assumed

SETTABLE = frozenset(("CreatedDate", "CreatedById", "LastModifiedDate", "LastModifiedById"))
_PERMISSION = "CreateAuditFields"


def may_set_audit_fields(txn: Transaction, sobject: SObjectType) -> bool:
    """Whether the user may.

    Projects do not hold assignments, so an administrator is assumed to have the set.
    """
    if sobject.kind is not ObjectKind.DATA:
        return False
    user = txn.db.user(txn.user_id)
    if user.has_permission(_PERMISSION):
        return True
    sets = txn.db.store.table("PermissionSet").scan()
    if not (user.modifies_all_data and any(each.get(f"Permissions{_PERMISSION}") for each in sets)):
        return False
    fix = "check in Setup that the user has a permission set or a profile that gives it"
    txn.reach(assumed("right", "Set Audit Fields upon Record Creation", user.row["Username"], fix))
    return True
