"""Flows and processes that platform events start."""

from functools import partial

from sfsim.database.access.permissions import SYSTEM_MODE
from sfsim.database.code import DeployedTrigger, TriggerContext, TriggerEvent, Unit
from sfsim.database.transaction import Transaction
from sfsim.flows import engine
from sfsim.flows.interview import Flow, FlowSession, Interview
from sfsim.flows.org_flows import OrgFlows
from sfsim.flows.triggered import is_left_out
from sfsim.flows.values import FlowRecord
from sfsim.records.record import Record
from sfsim.schema.flow_definitions import StoredFlow
from sfsim.trace import Failure


class Subscriber(DeployedTrigger):
    events = frozenset([TriggerEvent.AFTER_INSERT])
    events_per_delivery = 200

    def __init__(self, flows: OrgFlows, stored: StoredFlow) -> None:
        self.unit = Unit(f"Flow.{stored['name']}", SYSTEM_MODE)
        self.sobject = stored["sobject"]
        self._flows = flows
        self._stored = stored

    def user_for(self, publisher_id: str) -> str:
        """The org's administrator stands in for its default workflow user."""
        start = self._flows.library.flow(self._stored).metadata.part("start")
        return (
            self._flows.db.admin_id if start.text("flowRunAsUser") == "DefaultWorkflowUser" else publisher_id
        )

    def fire(self, txn: Transaction, context: TriggerContext) -> None:
        session, flow = self._flows.session(txn), self._flows.library.flow(self._stored)
        makers = [partial(_interview, session, flow, event) for event in context.new]
        if is_left_out(flow, [make() for make in makers]):
            return
        interviews = engine.start_with_retries(session, [make for make in makers if flow.starts(make())])
        if failed := [each for each in interviews if each.has_failed]:
            error = engine.FlowException(engine.failure_text(failed[0]))
            error.stack = self.unit.name
            if len(failed) == len(interviews):
                raise error
            txn.caught.append(Failure.of(error))


def _interview(session: FlowSession, flow: Flow, event: Record) -> Interview:
    interview = Interview(session, flow)
    interview[flow.record] = FlowRecord(event.sobject, dict(event))
    return interview
