"""Apex that starts a flow, or calls an invocable action."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sfsim.apex import types
from sfsim.apex.flow_values import from_apex, to_apex
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.types import list_of, sobject_type
from sfsim.database.access.permissions import SYSTEM_MODE, Access
from sfsim.flows import engine
from sfsim.flows.actions import find_action
from sfsim.flows.engine import new_interview
from sfsim.flows.interview import Interview
from sfsim.flows.org_flows import flows_of
from sfsim.flows.values import Arguments, DataType, Fault, FlowType, converter

_SHARES_FROM = 62  # from this API version, a flow obeys the sharing rules of the class that calls it
_APEX_TYPES = {
    DataType.TEXT: types.STRING,
    DataType.NUMBER: types.DECIMAL,
    DataType.BOOLEAN: types.BOOLEAN,
    DataType.DATE: types.DATE,
    DataType.DATETIME: types.DATETIME,
    DataType.TIME: types.TIME,
    DataType.RECORD: types.SOBJECT,
}


def _arguments(rt: Runtime, given: Mapping[str, Any]) -> Arguments:
    return {str(name).lower(): from_apex(rt, value) for name, value in given.items()}


def _as_apex(rt: Runtime, value: Any, of: FlowType) -> Any:
    item = _APEX_TYPES.get(of.data, types.OBJECT)
    if of.data is DataType.RECORD and of.sobject:
        item = sobject_type(of.sobject.name)
    elif of.data is DataType.APEX:
        item = rt.program.find(of.apex_class.replace("__", ".")) or item
    made = to_apex(rt, value, list_of(item) if of.is_collection else item)
    rt.count_if_kept(made)
    return made


def run_interview(rt: Runtime, name: str, inputs: Mapping[str, Any]) -> Interview:
    """Run one interview to its end. It is not bulkified with any other."""
    flows = flows_of(rt.txn)
    session, library = flows.session(rt.txn), flows.library
    flow = library.flow(library.require(name, running_package()))
    access = (
        Access(rt.access().sharing, permissions=False) if flow.api_version >= _SHARES_FROM else SYSTEM_MODE
    )
    try:
        (interview,) = engine.start_with_retries(
            session, [partial(new_interview, session, flow, _arguments(rt, inputs), access)]
        )
    except Fault as fault:  # an input has the wrong type
        raise engine.FlowException(str(fault)) from None
    if interview.has_failed:
        raise engine.FlowException(engine.failure_text(interview))
    return interview


def output_of(rt: Runtime, interview: Interview, name: str) -> Any:
    """Documented: a variable that the flow lacks gives null."""
    variable = interview.flow.variables.get(name.lower())
    return (
        _as_apex(rt, interview.get(name.lower()), variable.type) if variable and variable.is_output else None
    )


def invoke_action(
    rt: Runtime, kind: str, name: str, invocations: Sequence[Mapping[str, Any]]
) -> list[dict[str, Any] | str]:
    """For each invocation, its outputs or the message of its error."""
    flows, txn = flows_of(rt.txn), rt.txn
    session = flows.session(txn)
    action = find_action(flows.library, kind, name, running_package())
    try:
        requests = [
            {
                key: converter(action.inputs[key])(value, session.zone)
                for key, value in _arguments(rt, each).items()
                if key in action.inputs
            }
            for each in invocations
        ]
    except Fault as fault:
        return [str(fault)] * len(invocations)
    outer, txn.access = txn.access, Access(rt.access().sharing, permissions=False)
    try:
        results = action.invoke(session, requests)
    finally:
        txn.access = outer
    return [
        str(each)
        if isinstance(each, Fault)
        else {action.spellings[key]: _as_apex(rt, each.get(key), of) for key, of in action.outputs.items()}
        for each in results
    ]
