"""What a permission set or a profile grants."""

from sfsim.project.components import Component
from sfsim.project.project import Grants, Values

_OBJECT_RIGHTS = {
    "PermissionsRead": "allowRead",
    "PermissionsCreate": "allowCreate",
    "PermissionsEdit": "allowEdit",
    "PermissionsDelete": "allowDelete",
    "PermissionsViewAllRecords": "viewAllRecords",
    "PermissionsModifyAllRecords": "modifyAllRecords",
}
_FIELD_RIGHTS = {"PermissionsRead": "readable", "PermissionsEdit": "editable"}


def read_grants(holder: Component) -> Grants:
    node, is_profile = holder.node, holder.kind == "profile"

    def rights(tag: str, subject: str, names: dict[str, str]) -> dict[str, Values]:
        return {
            n.names(subject): {right: n.flag(flag) for right, flag in names.items()} for n in node.all(tag)
        }

    values: Values = {
        f"Permissions{each.text('name')}": each.flag("enabled") for each in node.all("userPermissions")
    }
    if not is_profile:
        values |= {
            **dict.fromkeys(("Label", "MasterLabel"), node.text("label") or holder.name),
            "Description": node.text("description") or None,
        }
    return Grants(
        holder.name,
        holder.kind,
        values,
        rights("objectPermissions", "object", _OBJECT_RIGHTS),
        rights("fieldPermissions", "field", _FIELD_RIGHTS),
        {node.component(each.text("name")): each.flag("enabled") for each in node.all("customPermissions")},
        [each.names("recordType") for each in node.all("recordTypeVisibilities") if each.flag("default")],
        node.text("userLicense"),
        node.place,
        node.namespace,
    )
