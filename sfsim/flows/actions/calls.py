"""The actions that call the org's own automation: a flow, or an invocable Apex method."""

from collections.abc import Sequence
from functools import partial

from sfsim.database.access.permissions import Access
from sfsim.errors import Unsupported
from sfsim.flows import engine
from sfsim.flows.actions.registry import named_action
from sfsim.flows.interview import FlowSession
from sfsim.flows.library import Action, FlowLibrary
from sfsim.flows.values import Arguments, Fault


@named_action("flow")
def flow_action(library: FlowLibrary, name: str, package: str) -> Action:
    stored = library.require(name, package)
    variables = library.variables(stored)
    outputs = {name: each for name, each in variables.items() if each.is_output}

    def call(session: FlowSession, requests: Sequence[Arguments]) -> list[Arguments | Fault]:
        flow, access = library.flow(stored), Access(session.txn.access.sharing, permissions=False)
        makers = [partial(engine.new_interview, session, flow, each, access) for each in requests]
        return [
            Fault(engine.failure_text(each))
            if each.has_failed
            else {name: each.get(name) for name in outputs}
            for each in engine.start_with_retries(session, makers)
        ]

    inputs = {name: each.type for name, each in variables.items() if each.is_input}
    return Action.of(call, inputs, {each.name: each.type for each in outputs.values()})


@named_action("apex")
def apex_action(library: FlowLibrary, name: str, package: str) -> Action:
    if action := library.apex and library.apex.action(name, package):
        return action
    raise Unsupported(f"this org has no invocable Apex class {name}", fix="deploy it")
