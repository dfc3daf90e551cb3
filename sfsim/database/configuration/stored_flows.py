"""The org's flows as data. sfsim.flows runs them."""

from sfsim.schema.flow_definitions import StoredFlow, StoredFlowTest, kind_of
from sfsim.schema.unknowns import Unknown
from sfsim.store.states import StateTable

FLOWS = StateTable[StoredFlow]("flows")  # by name, in lower case
FLOW_TESTS = StateTable[StoredFlowTest]("flow tests")  # by name, in lower case


def job_name(flow: StoredFlow) -> str:
    """Return the name under which results list a flow that runs as a job."""
    return f"Flow.{flow['name']}"


def flow_key(name: str) -> str:
    """Return a flow's key in FLOWS, given its name or its job name."""
    return name.lower().removeprefix("flow.")


def as_unknown(flow: StoredFlow) -> Unknown:
    """Describe the flow as an Unknown, which is how the leave_out setting and results refer to it."""
    return Unknown(kind_of(flow), flow["name"])
