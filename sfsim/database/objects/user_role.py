"""A role has two groups: one of its users, and one that adds their subordinates."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.objects._common import inserted, name_for_developers
from sfsim.database.objects.group import add_platform_groups, add_role_groups
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    groups = txn.db.store.table("Group")
    for role in inserted(row_changes):
        add_role_groups(txn.db, role)
    for role in (old for old, new in row_changes if not new):
        for group in groups.where("DeveloperName", role.get("DeveloperName")):
            if group["Type"].startswith("Role") and group.get("RelatedId") in (None, role["Id"]):
                groups.remove(group["Id"])


BEHAVIOUR = Behaviour(
    derivations=[(("Name",), name_for_developers)], follow=_follow, after_load=add_platform_groups
)
