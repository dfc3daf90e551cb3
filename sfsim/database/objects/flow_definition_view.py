"""Lists the project's flows, and the active ones that a pull found."""

from collections.abc import Iterator

from sfsim.database.behaviour import Behaviour
from sfsim.database.configuration.stored_flows import FLOWS
from sfsim.database.demand import RowRequest, made_id
from sfsim.schema.catalog import Schema
from sfsim.schema.flow_definitions import StoredFlow, metadata_of
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import Unknown
from sfsim.store.table import Row

_RECORD_TRIGGER_TYPES = {
    ("insert",): "Create",
    ("update",): "Update",
    ("insert", "update"): "CreateAndUpdate",
    ("delete",): "Delete",
}


def flow_definitions(demand: RowRequest) -> Iterator[Row]:
    store = demand.store
    rows = {
        flow.name: _row(sobject, flow)
        for sobject in store.schema.own
        for flow in sobject.unknowns
        if flow.operations and flow.kind in ("process", "record-triggered flow", "event-triggered flow")
    }
    rows |= {
        flow["name"]: _pulled(store.schema, flow) for flow in store.state(FLOWS).scan() if "file" not in flow
    }
    for stored in store.table("FlowDefinitionView").scan():
        rows[stored["ApiName"]] = rows.get(stored["ApiName"], {}) | stored
    for name, row in rows.items():
        version_id = made_id("301", name)
        versions = {
            "LatestVersionId": version_id,
            "ActiveVersionId": version_id if row.get("IsActive") else None,
        }
        yield row | versions | {"DurableId": made_id("300", name), "ManageableState": "unmanaged"}


def _pulled(schema: Schema, flow: StoredFlow) -> Row:
    """Build the row for a pulled flow. A deployed flow has a stored row instead."""
    metadata, sobject = metadata_of(flow), schema.get(flow["sobject"])
    return {
        "Id": made_id("3dd", flow["name"]),
        "ApiName": flow["name"],
        "Label": metadata.text("label") or flow["name"],
        "IsActive": flow["active"],
        "ProcessType": metadata.text("processType"),
        "TriggerType": metadata.part("start").text("triggerType") or None,
        "RecordTriggerType": metadata.part("start").text("recordTriggerType") or None,
        "TriggerObjectOrEventId": sobject and sobject.name,
        "TriggerObjectOrEventLabel": sobject and sobject.label,
    }


def _row(sobject: SObjectType, flow: Unknown) -> Row:
    """Build the row for a flow that is known only by name. It is shown as after-save, which is a guess."""
    is_event, is_process = "publish" in flow.operations, flow.kind == "process"
    on_record = "RecordBeforeDelete" if "delete" in flow.operations else "RecordAfterSave"
    return {
        "Id": made_id("3dd", flow.name),
        "ApiName": flow.name,
        "Label": flow.name,
        "IsActive": True,
        "ProcessType": ("CustomEvent" if is_event else "Workflow") if is_process else "AutoLaunchedFlow",
        "TriggerType": None if is_process else "PlatformEvent" if is_event else on_record,
        "RecordTriggerType": _RECORD_TRIGGER_TYPES.get(flow.operations),
        "TriggerObjectOrEventId": sobject.name,
        "TriggerObjectOrEventLabel": sobject.label,
    }


BEHAVIOUR = Behaviour(rows_on_demand=flow_definitions)
