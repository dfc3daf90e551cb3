"""List views, reports, dashboards, pages and flows, as rows that code can query."""

from collections.abc import Iterator
from decimal import Decimal

from sfsim.project.components import META, Component, ComponentKind
from sfsim.project.flows import flow_state, flow_versions
from sfsim.project.project import SetupRow, Values
from sfsim.project.rows import ProjectContext, rows_from
from sfsim.project.rows.folders import in_folder
from sfsim.project.tree import api_version

_REPORT_FORMATS = {"MultiBlock": "Multiblock"}


@rows_from(ComponentKind("listView", "ListView", noun="list view"))
def list_view(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node, owner = component.node, source.draft.get(component.owner)
    key = {"DeveloperName": component.name, "SobjectType": owner.name if owner else component.owner}
    values = {"Name": node.text("label") or component.name, "IsSoqlCompatible": True}
    yield SetupRow("ListView", key, values, node.place)


@rows_from(ComponentKind("report", "Report", "reports", "report", in_subfolders=True))
def report(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node = component.node
    values: Values = {
        "Name": node.text("name") or component.name,
        "Description": node.text("description") or None,
        "Format": _REPORT_FORMATS.get(node.text("format"), node.text("format")) or "Tabular",
        "ReportTypeApiName": node.text("reportType") or None,
    }
    row = SetupRow("Report", {"DeveloperName": component.name}, values, node.place)
    yield from in_folder(component, source, "reportFolder", row, lookup="OwnerId")


@rows_from(ComponentKind("dashboard", "Dashboard", "dashboards", "dashboard", in_subfolders=True))
def dashboard(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node = component.node
    values: Values = {
        "Title": node.text("title") or component.name,
        "Description": node.text("description") or None,
    }
    row = SetupRow("Dashboard", {"DeveloperName": component.name}, values, node.place)
    yield from in_folder(component, source, "dashboardFolder", row)


@rows_from(ComponentKind("page", "ApexPage"), ComponentKind("component", "ApexComponent"))
def page(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """Read a Visualforce page or component, whose markup is in the file beside it."""
    node = component.node
    file = source.components.files.get(component.path.with_name(component.path.name[: -len(META)]))
    version = api_version(node.text("apiVersion"))
    values = {
        "MasterLabel": node.text("label") or component.name,
        "Description": node.text("description") or None,
        "ApiVersion": Decimal(f"{version}.0") if version else None,
        "Markup": (file and file.read().decode(errors="replace")) or None,
    }
    yield SetupRow(node.tag, {"Name": component.name}, values, node.place)


@rows_from(ComponentKind("flow", "Flow", "flows"))
def flow(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node, versions = component.node, flow_versions(source.components)
    name, is_active = flow_state(component, versions)
    if not is_active and name != component.name and versions.get(name, "0") not in ("", "0"):
        return  # another file has the active version
    values = {
        "Label": node.text("label") or name,
        "Description": node.text("description") or None,
        "IsActive": is_active,
        "ApiVersion": api_version(node.text("apiVersion")),
        "ProcessType": node.text("processType") or None,
        "TriggerType": node.text("start", "triggerType") or None,
        "RecordTriggerType": node.text("start", "recordTriggerType") or None,
    }
    stored = source.draft.project.flows.get(node.component(name).lower())
    if stored and (sobject := source.draft.get(stored["sobject"])):
        values |= {"TriggerObjectOrEventId": sobject.name, "TriggerObjectOrEventLabel": sobject.label}
    yield SetupRow("FlowDefinitionView", {"ApiName": name}, values, node.place)
