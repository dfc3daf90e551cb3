"""A schedule-triggered flow, as the scheduler runs it."""

from collections.abc import Sequence

from sfsim.database.configuration.stored_flows import job_name
from sfsim.database.transaction import Transaction
from sfsim.flows import engine
from sfsim.flows.interview import Flow, Interview
from sfsim.flows.later.batches import for_record, raise_failures, skips_flow
from sfsim.flows.org_flows import OrgFlows
from sfsim.flows.values import Fault
from sfsim.schema.flow_definitions import Part, StoredFlow

_ASYNC_LIMITS_FROM = 61  # reported


class ScheduledFlow:
    def __init__(self, flows: OrgFlows, stored: StoredFlow) -> None:
        self.name = job_name(stored)
        self._flows = flows
        self._stored = stored

    @property
    def _flow(self) -> Flow:
        return self._flows.library.flow(self._stored)

    @property
    def has_async_limits(self) -> bool:
        """Documented: Apex that a scheduled flow calls gets the synchronous limits. sfsim then applies those
        to the whole batch.
        """
        return self._flow.api_version >= _ASYNC_LIMITS_FROM and not any(
            action.text("actionType") == "apex"
            for each in self._with_subflows()
            for action in each.parts("actionCalls")
        )

    def _with_subflows(self) -> list[Part]:
        library, found = self._flows.library, [self._flow]
        for flow in found:
            for call in flow.metadata.parts("subflows"):
                stored = library.find(call.text("flowName"), flow.stored.get("package", ""))
                if stored and library.flow(stored) not in found:
                    found.append(library.flow(stored))
        return [flow.metadata for flow in found]

    def select(self, txn: Transaction) -> tuple[list[str], str | None] | None:
        if skips_flow(txn, self._stored):
            return None
        txn.meter.place = self._flow.start_place
        try:
            return self._flow.selects(Interview(self._flows.session(txn), self._flow))
        except Fault as fault:
            raise engine.FlowException(str(fault)) from None

    def run(self, txn: Transaction, ids: Sequence[str]) -> None:
        if skips_flow(txn, self._stored):
            return
        session, flow = self._flows.session(txn), self._flow
        txn.allows_callouts = False  # Documented: a scheduled flow may call out only after a wait.
        made = {key: for_record(session, flow, key) if key else Interview(session, flow) for key in ids}
        interviews = {key: each for key, each in made.items() if each is not None}
        engine.start(session, list(interviews.values()))
        raise_failures(interviews)
