"""A group has a permission set that holds the sum of its permissions."""

from collections.abc import Sequence

from sfsim.database.access.permission_set_groups import combined_set, recalculate
from sfsim.database.behaviour import Behaviour
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    store = txn.db.store
    for old, new in row_changes:
        if new:
            recalculate(txn.db, new["Id"])
        elif combined := combined_set(store, old["Id"]):
            store.table("PermissionSet").remove(combined["Id"])


BEHAVIOUR = Behaviour(follow=_follow)
