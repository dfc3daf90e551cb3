"""The flow engine: it runs interviews in bulk, as Salesforce does.

A save of 200 records starts 200 interviews of a flow. If each ran its own Get Records, they would pass the
query limit. So interviews advance in rounds. In each round, every interview runs by itself until it ends or
reaches a `BulkElement`: a query, a DML statement or an action. Then all the interviews that wait at the same
element run it together, as one query or statement. Rounds repeat until no interview is left. A Get Records
inside a loop therefore costs one query for each pass of the loop, however many interviews there are.

A subflow is an interview of its own, with a `caller`. It takes its caller's place in the rounds until it
ends, so its elements are bulkified too.

When an element fails for an interview, that is a `Fault`. The interview takes the element's fault path, or
fails if there is none. The other interviews carry on. Whoever started them decides what a failure means: a
save refuses that record, and `start_with_retries` undoes the work and runs the others again. A governor limit
is not a Fault, and ends the whole transaction.
"""

from collections.abc import Callable, Iterable, Sequence
from zlib import crc32

from sfsim.database.access.permissions import Access
from sfsim.database.configuration.stored_flows import as_unknown
from sfsim.database.observers import Work, WorkKind
from sfsim.database.unknowns.reaching import stops
from sfsim.errors import PlatformError, RowError, Unsupported
from sfsim.flows.interview import (
    FAULT_MESSAGE,
    BulkElement,
    Element,
    Flow,
    FlowSession,
    Interview,
    PerInterviewElement,
    Subflow,
)
from sfsim.flows.values import Arguments, Fault, converter
from sfsim.limits.table import TRIGGER_DEPTH_MAX
from sfsim.schema.flow_definitions import Trigger, kind_of
from sfsim.schema.unknowns import assumed

_ELEMENTS_MAX = 2_000  # the most elements that one interview may run, before API version 57
_UNLIMITED_FROM = 57
_ATTEMPTS_MAX = 3
_SHOWN_AS_THEY_ARE = ("This error occurred", "An Apex error occurred")
_DEPTH = "flow depth"  # its key in a transaction's statics
_Waiting = dict[tuple[BulkElement, Access], list[Interview]]


class FlowException(PlatformError):
    apex_type = "System.FlowException"


def new_interview(session: FlowSession, flow: Flow, arguments: Arguments, access: Access) -> Interview:
    """An interview with these inputs.

    Arguments that match no input variable are ignored. A flow that is left out ends at once.
    """
    if flow.stored["operations"]:
        cause = (
            f"the {kind_of(flow.stored)} {flow.name} is called, but only a record or an event can start it"
        )
        raise Unsupported(cause, file=flow.stored.get("file"), fix="call an autolaunched flow")
    interview, unknown = Interview(session, flow, access), as_unknown(flow.stored)
    if not stops(session.store, unknown):
        session.txn.reach(unknown)
        interview.at = ""
    for name, value in arguments.items():
        if (variable := flow.variables.get(name)) and variable.is_input:
            interview[name] = converter(variable.type)(value, session.zone)
    return interview


def start(session: FlowSession, interviews: Sequence[Interview]) -> None:
    """Run new interviews of one flow to their end. Those that fail have a `fault` or `errors`."""
    if not interviews:
        return
    txn, flow = session.txn, interviews[0].flow
    if flow.stored.get("is_draft"):
        detail = "the project's inactive version stands for the active one"
        txn.reach(assumed("flow version", flow.name, detail, "retrieve the active version"))
    outer, txn.meter.place = txn.meter.place, flow.start_place
    subject = flow.stored["sobject"] or flow.name
    try:
        with txn.doing(lambda: Work(WorkKind.FLOW, flow.label or flow.name, subject, len(interviews))):
            if flow.trigger is not Trigger.BEFORE_SAVE:
                txn.meter.spend_cpu(len(interviews) * txn.costs.flow_interview_us)
            for interview in interviews:
                try:
                    interview.set_defaults()
                except Fault as fault:
                    interview.fault = fault
            resume(session, [each for each in interviews if not each.fault])
    finally:
        txn.meter.place = outer


def resume(session: FlowSession, interviews: Iterable[Interview]) -> None:
    """Run interviews onward from the elements that they have reached."""
    txn = session.txn
    outer, depth = (txn.access, txn.meter.place), txn.statics.get(_DEPTH, 0)
    if depth >= TRIGGER_DEPTH_MAX:
        for interview in interviews:
            interview.outermost.fault = Fault("Maximum flow depth exceeded")
        return
    txn.statics[_DEPTH] = depth + 1
    try:
        while waiting := _advance_all(interviews):
            interviews = []
            for (element, txn.access), group in waiting.items():
                interviews += _run_together(session, element, group)
    finally:
        txn.access, txn.meter.place = outer
        txn.statics[_DEPTH] = depth


def start_with_retries(session: FlowSession, makers: Sequence[Callable[[], Interview]]) -> list[Interview]:
    """Run interviews that no save started.

    If some fail, all their work is undone and the others run again.
    """
    txn, latest = session.txn, dict[int, Interview]()
    pending, counters = list(range(len(makers))), txn.meter.checkpoint()
    for attempt in range(_ATTEMPTS_MAX):
        if attempt:
            txn.meter.restore(counters)
        point = txn.mark()
        latest.update((index, makers[index]()) for index in pending)
        start(session, [latest[index] for index in pending])
        passed = [index for index in pending if not latest[index].has_failed]
        if len(passed) < len(pending):
            txn.undo(point)
        if len(passed) in (0, len(pending)):
            return list(latest.values())
        pending = passed
    for index in pending:
        latest[index].fault = Fault("Too many batch retries in the presence of partial failures.")
    return list(latest.values())


def _advance_all(interviews: Iterable[Interview]) -> _Waiting:
    waiting: _Waiting = {}
    for interview in interviews:
        _advance(interview, waiting)
    return waiting


def _advance(interview: Interview, waiting: _Waiting) -> None:
    """Run one interview until it ends or reaches a BulkElement, where it is added to `waiting`."""
    txn = interview.session.txn
    meter, costs = txn.meter, txn.costs
    while not interview.errors:
        finished = None
        if not interview.at:
            if interview.caller is None:
                return
            finished, interview = interview, interview.caller
        element = interview.flow.elements[interview.at]
        meter.place = element.place
        try:
            if finished is None:
                meter.spend_cpu(costs.flow_loop_element_us if element.is_in_loop else costs.flow_element_us)
                _count_step(interview)
            if isinstance(element, PerInterviewElement):
                interview.visited[interview.at] = False
                connector = element.run(interview)
                interview.at = element.next if connector is None else connector
            elif isinstance(element, BulkElement):
                waiting.setdefault((element, interview.access), []).append(interview)
                return
            else:
                assert isinstance(element, Subflow)
                interview = _enter_or_leave(element, interview, finished)
        except Fault as fault:
            if not _take_fault_path(interview, element, fault):
                return
    interview.outermost.errors = interview.errors


def _count_step(interview: Interview) -> None:
    interview.steps += 1
    if interview.steps > _ELEMENTS_MAX and interview.flow.api_version < _UNLIMITED_FROM:
        raise Fault("Number of iterations exceeded")


def _enter_or_leave(element: Subflow, caller: Interview, finished: Interview | None) -> Interview:
    """Enter a subflow or, once it has finished, return from it. Returns the interview that continues."""
    if finished is None:
        called = element.enter(caller)
        called.set_caller(caller)
        return called
    element.leave(caller, finished)
    caller.visited[caller.at] = False
    caller.at, caller.steps = element.next, finished.steps
    return caller


def _run_together(session: FlowSession, element: BulkElement, group: list[Interview]) -> list[Interview]:
    """Run one element for a group of interviews, and return those that continue."""
    txn = session.txn
    txn.meter.place = element.place
    try:
        with txn.doing(lambda: Work(WorkKind.FLOW_ELEMENT, element.type_name, element.name, len(group))):
            faults = element.run(session, group)
    except Fault as fault:
        faults = dict.fromkeys(range(len(group)), fault)
    txn.check_alive()  # no fault path is taken after a governor limit
    going_on = []
    for index, interview in enumerate(group):
        if index not in faults:
            interview.visited[interview.at] = False
            interview.at = element.next
            going_on.append(interview)
        elif _take_fault_path(interview, element, faults[index]):
            going_on.append(interview)
    return going_on


def _take_fault_path(interview: Interview, element: Element, fault: Fault) -> bool:
    """Returns False if there is no fault path to take. The interview then fails, and so do its callers."""
    if not element.on_fault or (
        interview.steps > _ELEMENTS_MAX and interview.flow.api_version < _UNLIMITED_FROM
    ):
        interview.outermost.fault = fault
        return False
    interview.visited[interview.at] = True
    interview[FAULT_MESSAGE] = str(fault)
    interview.at = element.on_fault
    return True


def failure_text(interview: Interview) -> str:
    return str(interview.fault or interview.errors[0].message)


def row_errors(interview: Interview) -> tuple[RowError, ...]:
    """The errors that refuse the record whose interview has failed."""
    if interview.errors:
        return interview.errors
    detail = str(interview.fault)
    if not detail.startswith(_SHOWN_AS_THEY_ARE):
        detail = f"<b>An unhandled fault has occurred in this flow</b><br>{detail}"
    number = crc32(interview.flow.name.encode()) // 2
    message = (
        f"We can't save this record because the “{interview.flow.label}” process failed. "
        f"Give your Salesforce admin these details. {detail} Error ID: {number}-1 ({number})"
    )
    return (RowError("CANNOT_EXECUTE_FLOW_TRIGGER", message),)
