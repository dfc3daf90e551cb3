"""The folders of email templates, documents, reports and dashboards."""

from collections.abc import Iterator

from sfsim.project.components import Component, ComponentKind
from sfsim.project.project import RowRef, SetupRow, Values
from sfsim.project.rows import ProjectContext, rows_from

_UNFILED = "unfiled$public"
_FOLDER_TYPES = {
    "emailFolder": "Email",
    "documentFolder": "Document",
    "reportFolder": "Report",
    "dashboardFolder": "Dashboard",
}


# A folder of Lightning email templates has another root, EmailTemplateFolder.
@rows_from(*(ComponentKind(suffix, f"{name}Folder", any_root=True) for suffix, name in _FOLDER_TYPES.items()))
def folder(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node, kind = component.node, component.kind
    values: Values = {
        "Name": node.text("name") or component.name,
        "AccessType": node.text("accessType") or "Public",
        "IsReadonly": node.text("publicFolderAccess") == "ReadOnly",
    }
    if parent := _defined(source, kind, component.path.parent.name):
        values["ParentId"] = RowRef("Folder", _key(kind, parent.name))
    yield SetupRow("Folder", _key(kind, component.name), values, node.place)


def in_folder(
    component: Component, source: ProjectContext, kind: str, row: SetupRow, lookup: str = "FolderId"
) -> Iterator[SetupRow]:
    """Yield the row, and its folder if that has no file. The unfiled folder's Id is the org's."""
    name = component.path.parent.name
    defined, label = _defined(source, kind, name), name.replace("_", " ")
    if name == _UNFILED:
        row.values[lookup] = RowRef("Organization", {})
    else:
        row.values[lookup] = RowRef("Folder", _key(kind, name))
        row.values["FolderName"] = (defined and defined.node.text("name")) or label
        if not defined:
            yield SetupRow("Folder", _key(kind, name), {"Name": label, "AccessType": "Public"}, row.place)
    yield row


def _defined(source: ProjectContext, kind: str, name: str) -> Component | None:
    return next((each for each in source.components[kind] if each.name == name), None)


def _key(kind: str, name: str) -> Values:
    return {"DeveloperName": name, "Type": _FOLDER_TYPES[kind]}
