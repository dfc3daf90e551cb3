"""Adding a permission set to a group, or taking it out, changes at once what the group grants."""

from collections.abc import Sequence

from sfsim.database.access.permission_set_groups import recalculate
from sfsim.database.behaviour import Behaviour
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    for group_id in dict.fromkeys((new or old)["PermissionSetGroupId"] for old, new in row_changes):
        if group_id in txn.db.store.table("PermissionSetGroup"):
            recalculate(txn.db, group_id)


BEHAVIOUR = Behaviour(follow=_follow)
