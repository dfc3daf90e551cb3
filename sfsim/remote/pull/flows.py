"""The active flows and processes. One whose metadata cannot be read is known only by what would start it."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from typing import Any

from sfsim.database.configuration.stored_flows import FLOWS
from sfsim.errors import InputError
from sfsim.release.flows import schedule_flows
from sfsim.remote.failures import Refused
from sfsim.remote.pull.gaps import Gaps, left_out, stop
from sfsim.remote.pull.objects import Catalog
from sfsim.remote.pull.org_reader import Json, OrgReader
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.flow_definitions import RECORD_TRIGGERS, StoredFlow, Trigger, stored_flow
from sfsim.schema.unknowns import SAVES

_FIELDS = "ApiName,NamespacePrefix,ProcessType,TriggerType,RecordTriggerType,ActiveVersionId"
_PER_QUERY = 200  # reported: FlowDefinitionView has no second page
_HIDDEN = "its metadata is hidden, or could not be read"


def read_flows(source: OrgReader, catalog: Catalog, gaps: Gaps) -> list[StoredFlow]:
    """Reads each flow with one request. Its `package` may still be the org's own namespace."""
    listed, flows = list(_active_flows(source)), []
    for done, row in enumerate(listed):
        source.show("Reading flows", done, len(listed))
        version_id = row.get("ActiveVersionId")
        metadata = _as_in_a_file(source.metadata("Flow", version_id)) if version_id else {}
        try:
            flow = stored_flow(row["ApiName"], metadata, active=True)
        except InputError:
            metadata = {}
        if metadata:
            flows.append(flow | {"package": row["NamespacePrefix"]} if row.get("NamespacePrefix") else flow)
        else:
            _note_unread(row, catalog, gaps)
    return flows


def install_flows(scheduler: Scheduler, flows: list[StoredFlow], source: OrgReader) -> None:
    db = scheduler.db
    scheduled = _those_with_jobs([each for each in flows if each["trigger"] == Trigger.SCHEDULED], source)
    for flow in flows:
        if flow.get("package", "").lower() in ("", db.schema.namespace.lower()):
            flow.pop("package", None)
        else:
            flow["name"] = f"{flow['package']}__{flow['name']}"
        if sobject := flow["sobject"] and db.schema.get(flow["sobject"], flow.get("package", "")):
            flow["sobject"] = sobject.name
        db.store.state(FLOWS).put(flow["name"].lower(), flow)
    schedule_flows(scheduler, scheduled)


def _those_with_jobs(flows: list[StoredFlow], source: OrgReader) -> list[StoredFlow]:
    """The flows that have a scheduled job, which a refresh can lose. If the names are unclear, all do."""
    try:
        jobs = source.query("SELECT Name FROM CronJobDetail WHERE JobType = '6'") if flows else []
        names = {job["Name"].rpartition("-")[0].lower() for job in jobs}
    except Refused:
        return flows
    with_jobs = [flow for flow in flows if flow["name"].lower() in names]
    return with_jobs if len(with_jobs) == len(names) else flows


def _active_flows(source: OrgReader) -> Iterator[Json]:
    fields = f"{_FIELDS},TriggerObjectOrEvent.QualifiedApiName"
    soql = f"SELECT {fields} FROM FlowDefinitionView WHERE IsActive = true AND ProcessType != 'Flow'"
    for offset in count(0, _PER_QUERY):
        page = list(source.query(f"{soql} ORDER BY ApiName LIMIT {_PER_QUERY} OFFSET {offset}"))
        yield from page
        if len(page) < _PER_QUERY:
            return


def _as_in_a_file(value: Any) -> Any:
    """The Tooling API spells out every null and every empty list, where a file has nothing."""
    if isinstance(value, dict):
        return {tag: _as_in_a_file(each) for tag, each in value.items() if each is not None and each != []}
    if isinstance(value, list):
        return list(map(_as_in_a_file, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _note_unread(row: Json, catalog: Catalog, gaps: Gaps) -> None:
    """A flow that is only called needs no note, as a call to it stops the run."""
    name, trigger = row["ApiName"], row["TriggerType"] or ""
    sobject = (row["TriggerObjectOrEvent"] or {}).get("QualifiedApiName")
    if row["ProcessType"] in (Trigger.PROCESS, Trigger.EVENT_PROCESS):
        operations = ("publish",) if row["ProcessType"] == Trigger.EVENT_PROCESS else SAVES
        catalog.attach(stop("process", name, operations, _HIDDEN), sobject)
    elif trigger == Trigger.SCHEDULED:
        gaps.add(left_out("scheduled flow", name, _HIDDEN))
    elif trigger == Trigger.PLATFORM_EVENT:
        catalog.attach(stop("event-triggered flow", name, ("publish",), _HIDDEN), sobject)
    elif trigger.startswith("Record"):
        otherwise = ("delete",) if trigger == Trigger.BEFORE_DELETE else SAVES
        operations = RECORD_TRIGGERS.get(row["RecordTriggerType"], otherwise)
        catalog.attach(stop("record-triggered flow", name, operations, _HIDDEN), sobject)
