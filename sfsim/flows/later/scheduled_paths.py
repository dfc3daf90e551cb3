"""The scheduled and asynchronous paths of after-save flows."""

from collections.abc import Sequence
from datetime import date

from sfsim.clock import from_ms
from sfsim.database.configuration.stored_flows import job_name
from sfsim.errors import InputError
from sfsim.flows import engine
from sfsim.flows.connectors import connector
from sfsim.flows.interview import RECORD, Flow, FlowSession, Interview, ScheduledPath
from sfsim.flows.later import SCHEDULED_PATH
from sfsim.flows.later.batches import for_record, note_dropped, raise_failures
from sfsim.flows.later.offsets import UNITS, offset_ms, unit_named
from sfsim.flows.references import FlowNames
from sfsim.flows.values import DataType
from sfsim.scheduler.waiting import BATCH_SIZE, Waiting
from sfsim.schema.flow_definitions import Part

_ASYNC = "AsyncAfterCommit"


def runs_later(path: Part) -> bool:
    """Whether a scheduled path runs in a transaction of its own."""
    return bool(path.text("timeSource") or path.text("offsetUnit") or path.text("pathType") == _ASYNC)


def scheduled_path(names: FlowNames, part: Part) -> ScheduledPath:
    first, size = connector(names, part), part.number("maxBatchSize", BATCH_SIZE)
    if not 1 <= size <= BATCH_SIZE:
        raise InputError(f"<maxBatchSize> must be from 1 to {BATCH_SIZE}, not {size}")
    if part.text("pathType") == _ASYNC:
        return ScheduledPath(_ASYNC, first, size)
    amount, unit = part.number("offsetNumber"), unit_named(part.text("offsetUnit") or "Minutes")
    if unit is None:
        raise InputError(f"<offsetUnit> must be one of {', '.join(map(str.title, UNITS))}")
    follows_field = part.text("timeSource") == "RecordField"
    field = names.reference(f"{RECORD}.{part.required('recordField')}") if follows_field else None
    if field and not field.missing and field.type.data not in (DataType.DATE, DataType.DATETIME):
        raise InputError(f"a scheduled path cannot follow {part.text('recordField')}, which holds no date")

    def due_ms(interview: Interview) -> int | None:
        txn = interview.session.txn
        base: date | None = field.get(interview) if field else from_ms(txn.start_ms)
        return None if base is None else offset_ms(base, amount, unit, txn.db.zone)

    return ScheduledPath(part.required("name"), first, size, due_ms, follows_field)


def queue_paths(interview: Interview) -> None:
    """Queue the scheduled paths of an interview whose record has met the entry conditions."""
    session, flow = interview.session, interview.flow
    queue, record_id = session.scheduler.waiting, interview[flow.record].get("Id")
    for path in flow.scheduled_paths.values():
        which = SCHEDULED_PATH, job_name(flow.stored), path.name
        if path.due_ms is None:  # Each save gets a run of its own.
            key = f"{record_id} {session.store.sequences.next('interview')}"
            queue.put(session.txn, *which, key, None, record_id=record_id, size=path.size)
        elif (due_ms := path.due_ms(interview)) is not None:
            queue.put(session.txn, *which, record_id, due_ms, size=path.size)


def follow_record(session: FlowSession, flow: Flow, entry: Waiting) -> None:
    """Move or cancel a waiting path after its record was updated.

    Assumed: only a flow that runs on update cancels its paths.
    """
    path, queue = flow.scheduled_paths.get(entry["part"]), session.scheduler.waiting
    if not (path and path.due_ms) or (interview := for_record(session, flow, entry["record"])) is None:
        return
    still_applies = "update" not in flow.stored["operations"] or flow.still_applies(interview)
    if not still_applies:
        queue.move(session.txn, entry, None)
    elif path.follows_field:
        queue.move(session.txn, entry, path.due_ms(interview))


def run_paths(session: FlowSession, flow: Flow, entries: Sequence[Waiting]) -> None:
    path = flow.scheduled_paths.get(entries[0]["part"])
    if path is None or not flow.stored["active"]:
        note_dropped(session, entries, "the flow has been switched off, or has lost their path")
        return
    interviews = {}
    for entry in entries:
        if (interview := for_record(session, flow, entry["record"])) is not None:
            interview.at = path.first
            interviews[entry["key"]] = interview
    engine.start(session, list(interviews.values()))
    raise_failures(interviews)
