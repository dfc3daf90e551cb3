"""An interview as data, so that it can wait in the org file and go on in another transaction."""

from typing import Any

from sfsim.database.access.permissions import Access
from sfsim.errors import Unsupported
from sfsim.flows.interview import Flow, FlowSession, Interview
from sfsim.flows.values import ApexObject, FlowRecord
from sfsim.scheduler.serialization import restore, store_value

_RECORD, _APEX = "record", "apex"


def store_interview(interview: Interview) -> str:
    """Serialize an interview and its position.

    Only the outermost flow can wait, so there is no caller to store.
    """
    assert interview.caller is None
    state = interview.flow.name, interview.at, interview.access.sharing, interview.steps, interview.visited
    return store_value(interview.session.txn, [*state, _plain(dict(interview), {})])


def restore_interview(session: FlowSession, flow: Flow, text: str) -> Interview:
    """The org keeps only the latest version of a flow, so the interview continues in that one."""
    name, at, sharing, steps, visited, values = restore(session.txn, text)
    if at and at not in flow.elements:
        raise Unsupported(f"an interview waits at {at}, which the flow {name} no longer has")
    interview = Interview(session, flow, Access(sharing, permissions=False))
    interview.at, interview.steps, interview.visited = at, steps, visited
    interview.update(_from_plain(session, values, {}))
    return interview


def _plain(value: Any, done: dict[int, Any]) -> Any:
    """Convert a value to plain data.

    `done` makes a loop's item stay the same object as the one in its collection.
    """
    if isinstance(value, FlowRecord | ApexObject) and id(value) not in done:
        if isinstance(value, FlowRecord):
            done[id(value)] = _RECORD, value.sobject.name, dict(value.row), _plain(value.assigned, done)
        else:
            done[id(value)] = _APEX, value.apex_class, None, _plain(value.members, done)
    if isinstance(value, list):
        return [_plain(each, done) for each in value]
    if isinstance(value, dict):
        return {name: _plain(each, done) for name, each in value.items()}
    return done.get(id(value), value)


def _from_plain(session: FlowSession, value: Any, done: dict[int, Any]) -> Any:
    if isinstance(value, list):
        return [_from_plain(session, each, done) for each in value]
    if isinstance(value, dict):
        return {name: _from_plain(session, each, done) for name, each in value.items()}
    if not isinstance(value, tuple):
        return value
    kind, name, row, given = value
    if id(given) not in done:
        values = _from_plain(session, given, done)
        done[id(given)] = (
            FlowRecord(session.store.schema[name], row, values)
            if kind == _RECORD
            else ApexObject(name, values)
        )
    return done[id(given)]
