"""Queues, public groups, roles and permission set groups."""

from collections.abc import Iterator

from sfsim.project.components import Component, ComponentKind
from sfsim.project.nodes import Node
from sfsim.project.project import RowRef, SetupRow
from sfsim.project.rows import ProjectContext, rows_from
from sfsim.project.rows.assumed import assumed_group, assumed_permission_set, assumed_role
from sfsim.schema.namespaces import split_component

# The type of Group that stands for each kind of a queue's members, by its element.
_ROLE_GROUPS = {
    ("roles", "role"): "Role",
    ("roleAndSubordinates", "roleAndSubordinate"): "RoleAndSubordinates",
    ("roleAndSubordinatesInternal", "roleAndSubordinateInternal"): "RoleAndSubordinatesInternal",
}


@rows_from(ComponentKind("group", "Group", "groups", "group"))
def public_group(group: Component, source: ProjectContext) -> Iterator[SetupRow]:
    yield _group(group, "Regular")


@rows_from(ComponentKind("queue", "Queue", "queues", "queue"))
def queue(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node, row = component.node, _group(component, "Queue")
    yield row
    for each in node.all("queueSobject"):
        each.required("sobjectType")
        name = each.names("sobjectType")
        sobject = source.draft.get(name)
        key = {"QueueId": row.ref, "SobjectType": sobject.name if sobject else name}
        yield SetupRow("QueueSobject", key, {}, each.place)
    for members in node.all("queueMembers"):
        yield from _members(row.ref, members)


def _group(group: Component, group_type: str) -> SetupRow:
    node = group.node
    values = {
        "Name": node.text("name") or group.name,
        "Description": node.text("description") or None,
        "Email": node.text("email") or None,
        "DoesIncludeBosses": node.flag("doesIncludeBosses", True),
        "DoesSendEmailToMembers": node.flag("doesSendEmailToMembers"),
    }
    return SetupRow("Group", {"DeveloperName": group.name, "Type": group_type}, values, node.place)


def _members(group: RowRef, node: Node) -> Iterator[SetupRow]:
    """Yield a group's members. Users are data, so any that the org lacks are skipped."""
    members = [RowRef("User", {"Username": name}) for name in _listed(node, "users", "user")]
    for name in _listed(node, "publicGroups", "publicGroup"):
        yield (named := assumed_group({"DeveloperName": name, "Type": "Regular"}, node.place))
        members.append(named.ref)
    for tags, group_type in _ROLE_GROUPS.items():
        for name in _listed(node, *tags):
            yield (named := assumed_role({"DeveloperName": name}, node.place))
            yield (of_role := _role_group(named, group_type))
            members.append(of_role.ref)
    for member in members:
        yield SetupRow("GroupMember", {"GroupId": group, "UserOrGroupId": member}, {}, node.place)


def _listed(node: Node, list_tag: str, tag: str) -> list[str]:
    return [each.value for holder in node.all(list_tag) for each in holder.all(tag) if each.value]


@rows_from(ComponentKind("role", "Role", "roles", "role"))
def role(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node = component.node
    values: dict[str, object] = {
        "Name": node.text("name") or component.name,
        "RollupDescription": node.text("description") or None,
        "MayForecastManagerShare": node.flag("mayForecastManagerShare"),
        "ParentRoleId": None,
    }
    for child in ("Case", "Contact", "Opportunity"):
        values[f"{child}AccessForAccountOwner"] = node.text(f"{child.lower()}AccessLevel") or None
    if parent_name := node.text("parentRole"):
        yield (parent := assumed_role({"DeveloperName": parent_name}, node.at("parentRole")))
        values["ParentRoleId"] = parent.ref
    yield (row := SetupRow("UserRole", {"DeveloperName": component.name}, values, node.place))
    yield from (_role_group(row, group_type) for group_type in ("Role", "RoleAndSubordinates"))


def _role_group(role: SetupRow, group_type: str) -> SetupRow:
    """Return one of the groups that Salesforce keeps for each role, so that it can be shared with."""
    values = {"DeveloperName": role.key["DeveloperName"]}
    return SetupRow("Group", {"RelatedId": role.ref, "Type": group_type}, values, role.place)


@rows_from(
    ComponentKind("permissionsetgroup", "PermissionSetGroup", "permissionsetgroups", "permission set group")
)
def permission_set_group(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node = component.node
    values = {
        "MasterLabel": node.text("label") or component.name,
        "Description": node.text("description") or None,
        "HasActivationRequired": node.flag("hasActivationRequired"),
    }
    children = (("PermissionSetGroupComponent", "PermissionSetGroupId"),)
    row = SetupRow("PermissionSetGroup", {"DeveloperName": component.name}, values, node.place, children)
    sets = [
        assumed_permission_set({"Name": split_component(each.value)[1]}, each.place)
        for each in node.all("permissionSets")
    ]
    yield from (row, *sets)
    muting = [
        RowRef("MutingPermissionSet", {"DeveloperName": n.value}) for n in node.all("mutingPermissionSets")
    ]
    for each in (*(each.ref for each in sets), *muting):
        key = {"PermissionSetGroupId": row.ref, "PermissionSetId": each}
        yield SetupRow("PermissionSetGroupComponent", key, {}, node.place)
