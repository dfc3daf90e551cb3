"""The platform keeps a group of all internal users, and two for each role. Code cannot delete those."""

from sfsim.database.access.group_members import ALL_INTERNAL_USERS
from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import NO_ACCESS
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import name_for_developers
from sfsim.store.table import Row

_OF_A_ROLE = ("Role", "RoleAndSubordinates", "RoleAndSubordinatesInternal")
_OF_THE_PLATFORM = ("Organization", *_OF_A_ROLE)


def add_role_groups(db: Database, role: Row) -> None:
    """Without a site, an org has no group of the type RoleAndSubordinates."""
    present = {group["Type"] for group in db.store.table("Group").where("RelatedId", role["Id"])}
    for kind in ("Role", "RoleAndSubordinatesInternal"):
        if kind not in present:
            values = {"Type": kind, "RelatedId": role["Id"], "DeveloperName": role.get("DeveloperName")}
            db.writer("Group", db.admin_id).add(**values)


def add_platform_groups(db: Database) -> None:
    groups = db.store.table("Group")
    if not groups.where("Type", "Organization"):
        db.writer("Group", db.admin_id).add(**ALL_INTERNAL_USERS)
    for role_id in sorted(db.store.table("UserRole")):
        add_role_groups(db, db.store.table("UserRole")[role_id])


def _identity(group: Row) -> object:
    if group.get("Type") in _OF_THE_PLATFORM:
        return group["Type"], group.get("RelatedId")
    return (group.get("Type"), group["DeveloperName"].lower()) if "DeveloperName" in group else None


def _keep_platform_groups(save: Save) -> None:
    for change in save.passing:
        if change.old.get("Type") in _OF_THE_PLATFORM:
            change.fail(NO_ACCESS)


BEHAVIOUR = Behaviour(
    derivations=[(("Name",), name_for_developers)],
    before_delete=_keep_platform_groups,
    identity=_identity,
)
