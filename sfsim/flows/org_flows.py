"""An org's stored flows, and their compiled forms. The compiler is loaded only when a flow is to run."""

from typing import TYPE_CHECKING

from sfsim.database.configuration.stored_flows import FLOWS, flow_key
from sfsim.database.transaction import Transaction
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.flow_definitions import StoredFlow

if TYPE_CHECKING:
    from sfsim.flows.compiler import CompilingLibrary
    from sfsim.flows.interview import FlowSession
    from sfsim.flows.library import ApexSide


class OrgFlows:
    def __init__(self, scheduler: Scheduler, apex: "ApexSide", parent: "OrgFlows | None") -> None:
        """A fork starts with what its `parent` has compiled."""
        self.scheduler = scheduler
        self.db = scheduler.db
        self.table = self.db.store.state(FLOWS)
        self.apex = apex
        self._library: CompilingLibrary | None = parent._library if parent else None
        self._built_from: object = None
        self._started_by: dict[tuple[str, str], list[StoredFlow]] = {}
        self.table.caches.append(self._started_by)

    @property
    def library(self) -> "CompilingLibrary":
        from sfsim.flows.compiler import CompilingLibrary

        schema, types, library = self.db.schema, self.apex.types_for_flows(), self._library
        inputs = schema, types, self.table.version
        if library is None or inputs != self._built_from:
            stored = dict(self.table.items())
            if library is None or (library.schema, library.apex, library.stored) != (schema, types, stored):
                library = self._library = CompilingLibrary(schema, stored, types)
            self._built_from = inputs
        return library

    def named(self, name: str) -> StoredFlow | None:
        return self.table.get(flow_key(name))

    def started_by(self, sobject: str, operation: str) -> list[StoredFlow]:
        """The active flows that an insert, update, delete or publish may start."""
        if (key := (sobject, operation)) not in self._started_by:
            flows = self.table.where("sobject", sobject, folded=True)
            self._started_by[key] = [f for f in flows if f["active"] and operation in f["operations"]]
        return self._started_by[key]

    def session(self, txn: Transaction) -> "FlowSession":
        from sfsim.flows.interview import FlowSession

        return FlowSession(txn, self.scheduler, self.apex.call_invocable)


def flows_of(txn: Transaction) -> OrgFlows:
    """For callers that have only the transaction."""
    return next(each for each in txn.db.code.sources if isinstance(each, OrgFlows))
