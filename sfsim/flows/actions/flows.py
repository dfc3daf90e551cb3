"""Calling a flow: as a subflow, as an action or from Apex."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from sfsim.database.access.permissions import Access
from sfsim.database.stored_flows import as_unknown
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns import stops
from sfsim.errors import Unsupported
from sfsim.flows import engine
from sfsim.flows.apex_interface import Action, Arguments
from sfsim.flows.code import Flows
from sfsim.flows.interview import Flow, Interview, Session
from sfsim.flows.values import Fault, converter
from sfsim.schema.flow_definitions import StoredFlow

if TYPE_CHECKING:
    from sfsim.flows.compiler import Library


def session_of(txn: Transaction) -> Session:
    """For callers that know only the transaction."""
    return Session(next(each for each in txn.db.code.sources if isinstance(each, Flows)), txn)


def called_flow(library: "Library", name: str, package: str) -> StoredFlow:
    if stored := library.find(name, package):
        return stored
    raise Unsupported(f"this org has no flow {name}", fix="deploy it")


def new_interview(session: Session, flow: Flow, arguments: Arguments, access: Access) -> Interview:
    """Arguments that fit no input variable are passed over. A flow that is left out ends at once."""
    interview, unknown = Interview(session, flow, access), as_unknown(flow.stored)
    if not stops(session.store, unknown):
        session.txn.reach(unknown)
        interview.at = ""
    for name, value in arguments.items():
        if (variable := flow.variables.get(name)) and variable.is_input:
            interview[name] = converter(variable.type)(value, session.zone)
    return interview


def flow_action(library: "Library", stored: StoredFlow) -> Action:
    variables = library.declared(stored).flow.variables
    outputs = {name: each for name, each in variables.items() if each.is_output}

    def call(session: Session, requests: Sequence[Arguments]) -> list[Arguments | Fault]:
        flow, access = library.flow(stored), Access(session.txn.access.sharing, permissions=False)
        makers = [partial(new_interview, session, flow, each, access) for each in requests]
        return [
            Fault(engine.failure_text(each))
            if each.has_failed
            else {name: each.get(name) for name in outputs}
            for each in engine.start_apart(session, makers)
        ]

    return Action(
        call,
        {name: each.type for name, each in variables.items() if each.is_input},
        {name: each.type for name, each in outputs.items()},
        {name: each.name for name, each in outputs.items()},
    )
