"""Record-triggered flows and processes, as stages of a save."""

from collections.abc import Sequence

from sfsim.database.access.permissions import SYSTEM_MODE
from sfsim.database.configuration.stored_flows import as_unknown
from sfsim.database.dml.assigning import Assigner
from sfsim.database.dml.change import Change, Options
from sfsim.database.dml.save import Save
from sfsim.database.unknowns.reaching import stops
from sfsim.errors import Unsupported
from sfsim.flows import engine
from sfsim.flows.interview import Flow, FlowSession, Interview
from sfsim.flows.later.scheduled_paths import queue_paths
from sfsim.flows.later.waits import cancel_waits
from sfsim.flows.org_flows import OrgFlows
from sfsim.flows.values import Fault, FlowRecord
from sfsim.flows.waiting import follow_records
from sfsim.schema.flow_definitions import StoredFlow, Trigger
from sfsim.store.table import Row

_UNORDERED = 1_000.5  # flows without a triggerOrder run between those up to 1,000 and the rest
_REEVALUATIONS_MAX = 5
_BY_FLOW = Options(access=SYSTEM_MODE)
_Started = list[tuple[Change, Interview]]


def run_flows(flows: OrgFlows, stored: Sequence[StoredFlow], save: Save) -> None:
    """Run the flows in their order. Each finishes for all the records before the next one starts."""
    if not (changes := save.outermost()):
        return
    session, library = flows.session(save.txn), flows.library
    for flow in sorted(map(library.flow, stored), key=lambda f: (f.order or _UNORDERED, f.name.lower())):
        candidates = _interviews(session, flow, save, [(c, c.old) for c in changes if not c.errors])
        if is_left_out(flow, [interview for _, interview in candidates]):
            continue
        started = _run(session, flow, candidates)
        if flow.trigger is Trigger.BEFORE_SAVE:
            assigner = Assigner(save.txn, save.sobject, _BY_FLOW)
            for change, interview in started:
                if not change.errors and (record := interview[flow.record]):
                    assigner.assign(change, record.assigned)
        elif flow.trigger is Trigger.PROCESS and flow.metadata.setting("RecursiveCountVariable"):
            _reevaluate(session, flow, save, started)


def run_after_save(flows: OrgFlows, stored: Sequence[StoredFlow], save: Save) -> None:
    """Run the after-save flows of an update, and then move or cancel what waits for its records.

    That happens even in a recursive save, which starts no flow.
    """
    if stored:
        run_flows(flows, stored, save)
    if len(flows.scheduler.waiting.entries):
        follow_records(flows, save)


def _interviews(
    session: FlowSession, flow: Flow, save: Save, changes: Sequence[tuple[Change, Row]]
) -> _Started:
    """Make an interview for each change. Each is given with the record's prior values."""
    made, sobject = [], save.sobject
    is_stored = flow.trigger in (Trigger.AFTER_SAVE, Trigger.PROCESS)
    for change, prior in changes:
        row = save.stored_row(change) if is_stored else change.new or change.old
        if row is not None:
            interview = Interview(session, flow)
            interview[flow.record] = FlowRecord(sobject, row)
            if prior and change.new:
                interview[flow.prior] = FlowRecord(sobject, prior)
            made.append((change, interview))
    return made


def is_left_out(flow: Flow, interviews: Sequence[Interview]) -> bool:
    """Whether the setting leave_out names this flow.

    If so, and one of these interviews would have started, the run's result lists it.
    """
    if not interviews:
        return False
    txn, unknown = interviews[0].session.txn, as_unknown(flow.stored)
    if stops(txn.db.store, unknown):
        return False
    try:
        would_start = any(map(flow.starts, interviews))
    except (Fault, Unsupported):
        would_start = True
    if would_start:
        txn.reach(unknown)
    return True


def _run(session: FlowSession, flow: Flow, candidates: _Started) -> _Started:
    """Run the interviews that meet the entry conditions, and return them."""
    meter, started = session.txn.meter, []
    outer, meter.place = meter.place, flow.start_place
    try:
        for change, interview in candidates:
            try:
                if flow.starts(interview):
                    if flow.scheduled_paths:
                        queue_paths(interview)
                    started.append((change, interview))
            except Fault as fault:
                interview.fault = fault
                change.errors += engine.row_errors(interview)
    finally:
        meter.place = outer
    engine.start(session, [interview for _, interview in started])
    for change, interview in started:
        if interview.has_failed:
            change.errors += engine.row_errors(interview)
        elif flow.trigger is Trigger.PROCESS:
            cancel_waits(interview)
    return started


def _reevaluate(session: FlowSession, flow: Flow, save: Save, started: _Started) -> None:
    """A process that allows recursion looks again at each record that it has changed."""
    for _ in range(_REEVALUATIONS_MAX):
        seen = [(change, interview[flow.record].row) for change, interview in started if not change.errors]
        changed = [(change, row) for change, row in seen if save.stored_row(change) != row]
        started = _run(session, flow, _interviews(session, flow, save, changed))
