"""Wait elements. A process's scheduled actions are waits too.

An interview that reaches a wait ends for now. Its values are stored on the scheduler's queue with the times
that it waits for, and the earliest of those resumes it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple
from zlib import crc32

from sfsim.clock import from_ms
from sfsim.database.configuration.stored_flows import job_name
from sfsim.errors import Unsupported
from sfsim.flows import engine
from sfsim.flows.conditions import conditions
from sfsim.flows.connectors import connector
from sfsim.flows.interview import Condition, Flow, FlowSession, Getter, Interview, PerInterviewElement, Setter
from sfsim.flows.later import WAIT
from sfsim.flows.later.batches import for_record, note_dropped, raise_failures
from sfsim.flows.later.offsets import offset_ms, unit_named
from sfsim.flows.paths import field_reader
from sfsim.flows.references import FlowNames
from sfsim.flows.storing import restore_interview, store_interview
from sfsim.flows.values import DATETIME, NUMBER, TEXT, Fault, FlowRecord, FlowType
from sfsim.scheduler.serialization import restore, store_value
from sfsim.scheduler.waiting import Waiting
from sfsim.schema.flow_definitions import Part, Trigger
from sfsim.schema.ids import to_id

_OUTPUT_TYPES = {"AlarmTime": DATETIME}
_CANCELLED_WAITS = "cancelwaits"  # the variable in which a process names the waits that no longer apply


class _Alarm(NamedTuple):
    """A time for which an interview waits: a fixed one, or one that follows a record's field."""

    event: int  # its position in the element
    amount: Decimal
    unit: str
    base: date | None = None
    record_id: str = ""
    field: str = ""


@dataclass(frozen=True)
class _Event:
    name: str
    applies: Condition
    alarm: Callable[[Interview], _Alarm]
    target: str
    outputs: list[tuple[str, Setter]]


@dataclass(eq=False)
class Wait(PerInterviewElement):
    events: list[_Event]


def wait(names: FlowNames, part: Part) -> Wait:
    events = [_event(names, index, each) for index, each in enumerate(part.parts("waitEvents"))]
    otherwise = connector(names, part, "defaultConnector")

    def run(interview: Interview) -> str:
        if not (alarms := [each.alarm(interview) for each in events if each.applies(interview)]):
            return otherwise
        if interview.caller is not None:
            # The message is assumed.
            raise Fault("A flow that contains a wait can't be called as a subflow.")
        _pause(interview, alarms)
        return ""

    return Wait(run, events)


def _event(names: FlowNames, index: int, part: Part) -> _Event:
    kind = part.text("eventType")
    given = {e.text("name"): e.part("value") for e in part.parts("inputParameters")}
    if not kind and part.text("offsetUnit"):  # Wait for Amount of Time
        if part.text("extendUntil"):
            raise Unsupported("sfsim cannot extend a wait until a time of day")
        kind = "AlarmEvent"
        given["AlarmTime"] = Part({"elementReference": "$Flow.CurrentDateTime"})
        given["TimeOffset"] = Part({"numberValue": part.text("offset")})
        given["TimeOffsetUnit"] = Part({"stringValue": part.text("offsetUnit")})
    if kind not in ("AlarmEvent", "DateRefAlarmEvent"):
        raise Unsupported(f"sfsim resumes a wait only at a time, and not on {kind or 'this kind of event'}")

    def parameter(name: str, of: FlowType) -> Getter:
        return names.converted(names.value(given.get(name, Part(None))), of)

    amount, unit = parameter("TimeOffset", NUMBER), parameter("TimeOffsetUnit", TEXT)
    base = parameter("AlarmTime", DATETIME)
    record = parameter("EntityObjectId", TEXT)
    field = parameter("TimeFieldColumnEnumOrId", TEXT)
    holder, column = (
        given.get(f"Time{each}ColumnEnumOrId", Part(None)).text("stringValue") for each in ("Table", "Field")
    )
    if holder and column:  # so that a field which the org lacks is found when the flow is deployed
        names.shapes.field(names.shapes.sobject(holder), column, DATETIME)

    def alarm(interview: Interview) -> _Alarm:
        if (known_unit := unit_named(unit(interview) or "Hours")) is None:
            raise Fault(f"The offset unit {unit(interview)} isn't valid.")
        offset = _Alarm(index, amount(interview) or Decimal(0), known_unit)
        if kind == "AlarmEvent":
            return offset._replace(base=base(interview))
        return offset._replace(record_id=to_id(record(interview) or "") or "", field=field(interview) or "")

    outputs = [
        (
            each.text("name"),
            names.setter(each.required("assignToReference"), _OUTPUT_TYPES.get(each.text("name"), TEXT)),
        )
        for each in part.parts("outputParameters")
    ]
    return _Event(part.text("name").lower(), conditions(names, part), alarm, connector(names, part), outputs)


def _due_ms(interview: Interview, alarm: _Alarm) -> int:
    """Documented: an interview whose time is blank, or has passed, resumes at once."""
    db, base = interview.session.txn.db, alarm.base
    if alarm.field:
        sobject, row = db.schema.of_id(alarm.record_id), db.find_row(alarm.record_id)
        field = sobject and sobject.field(alarm.field, interview.flow.stored.get("package", ""))
        if not (sobject and row and field):
            raise Fault(f"The flow can't wait for {alarm.field} of the record {alarm.record_id or 'null'}.")
        base = field_reader(sobject, field, lambda _: FlowRecord(sobject, row))(interview)
    return offset_ms(base, alarm.amount, alarm.unit, db.zone) if isinstance(base, date) else 0


def _pause(interview: Interview, alarms: list[_Alarm]) -> None:
    session, flow = interview.session, interview.flow
    if flow.trigger is Trigger.PROCESS:
        # A process has one waiting interview for each record, which a later save may cancel.
        key = record_id = interview[flow.record].get("Id")
    else:
        key = f"{session.store.sequences.next('interview'):012}"
        record_id = next((each.record_id for each in alarms if each.record_id), "")
    state = {
        "alarms": list(map(tuple, alarms)),
        "interview": store_interview(interview),
        "version": _version(flow),
    }
    session.scheduler.waiting.put(
        session.txn,
        WAIT,
        job_name(flow.stored),
        interview.at,
        key,
        min(_due_ms(interview, each) for each in alarms),
        record_id=record_id,
        data=store_value(session.txn, state),
    )


def cancel_waits(interview: Interview) -> None:
    """Cancel the scheduled actions that no longer apply, after a process has run for a record."""
    flow, queue = interview.flow, interview.session.scheduler.waiting
    for name in interview.get(_CANCELLED_WAITS) or ():
        queue.cancel(WAIT, job_name(flow.stored), name.lower(), interview[flow.record].get("Id"))


def follow_record(session: FlowSession, flow: Flow, entry: Waiting) -> None:
    """Move a wait that depends on a date field, after its record was updated."""
    alarms = [_Alarm(*each) for each in restore(session.txn, entry["data"])["alarms"]]
    if any(each.field for each in alarms):
        due_ms = min(_due_ms(Interview(session, flow), each) for each in alarms)
        session.scheduler.waiting.move(session.txn, entry, due_ms)


def resume_waits(session: FlowSession, flow: Flow, entries: Sequence[Waiting]) -> None:
    """Documented: switching a flow off does not stop the interviews that wait."""
    element = flow.elements.get(entries[0]["part"])
    states = {entry["key"]: restore(session.txn, entry["data"]) for entry in entries}
    positions = [alarm[0] for state in states.values() for alarm in state["alarms"]]
    if not isinstance(element, Wait) or max(positions) >= len(element.events):
        note_dropped(session, entries, "the flow has lost their wait, and sfsim keeps no older version of it")
        return
    if any(state["version"] != _version(flow) for state in states.values()):
        session.txn.caveat(
            f"Waiting interviews of {flow.name} went on in its new version, where Salesforce keeps the old."
        )
    interviews = {key: _resumed(session, flow, element, state) for key, state in states.items()}
    session.txn.meter.place = element.place
    session.txn.meter.spend_cpu(len(interviews) * session.txn.costs.flow_interview_us)
    engine.resume(session, [each for each in interviews.values() if not each.has_failed])
    raise_failures(interviews)


def _resumed(session: FlowSession, flow: Flow, element: Wait, state: dict[str, Any]) -> Interview:
    interview = restore_interview(session, flow, state["interview"])
    if flow.trigger is Trigger.PROCESS:  # documented: scheduled actions see the record as it is now
        interview.update(for_record(session, flow, interview[flow.record].get("Id")) or ())
    try:
        due_ms, position = min((_due_ms(interview, _Alarm(*each)), each[0]) for each in state["alarms"])
        event = element.events[position]
        for name, put in event.outputs:
            put(interview, from_ms(due_ms) if name == "AlarmTime" else "Delivered")
    except Fault as fault:
        interview.fault = fault
        return interview
    interview.update({each.name: each is event for each in element.events})
    interview.at = event.target
    return interview


def _version(flow: Flow) -> int:
    return crc32(flow.stored["metadata"].encode())
