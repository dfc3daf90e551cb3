"""The users in a group, a queue or a role."""

from sfsim.database.access.permissions import roles_below
from sfsim.store.store import Store
from sfsim.store.table import Row

ALL_INTERNAL_USERS = {"Type": "Organization", "DeveloperName": "AllInternalUsers"}  # a group of every org


def users_in_role(store: Store, role_id: str, *, with_subordinates: bool) -> list[Row]:
    roles = [role_id, *(roles_below(store, role_id) if with_subordinates else ())]
    return [user for role in roles for user in store.table("User").where("UserRoleId", role)]


def users_in_group(store: Store, group: Row) -> list[Row]:
    """List a group's users, including those of the groups and roles that are its members."""
    users, groups = store.table("User"), [group]
    found: list[Row] = []
    for each in groups:
        if role_id := each.get("RelatedId"):
            found += users_in_role(store, role_id, with_subordinates=each.get("Type") != "Role")
        elif each.get("Type") == "Organization":
            found += internal_users(store)
        for membership in store.table("GroupMember").where("GroupId", each["Id"]):
            member = store.find(membership.get("UserOrGroupId"))
            if member.get("Id") in users:
                found.append(member)
            elif member and member not in groups:
                groups.append(member)
    return list({user["Id"]: user for user in found}.values())


def internal_users(store: Store) -> list[Row]:
    users = store.table("User")
    return [user for user in users.get_many(sorted(users)) if user.get("UserType", "Standard") == "Standard"]
