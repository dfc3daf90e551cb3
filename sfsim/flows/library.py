"""What a flow can call: other flows, invocable actions, and Apex.

Apex is in a higher layer, so flows reach it only through the two protocols here.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from sfsim.database.transaction import Transaction
from sfsim.errors import Unsupported
from sfsim.flows.interview import Flow, FlowSession, FlowVariable
from sfsim.flows.values import Arguments, Fault, FlowType
from sfsim.schema.catalog import Schema
from sfsim.schema.flow_definitions import StoredFlow

BulkCall = Callable[[FlowSession, Sequence[Arguments]], Sequence[Arguments | Fault]]


@dataclass(frozen=True)
class Action:
    """An invocable action, standard or Apex. It handles the requests of all the interviews in one call."""

    call: BulkCall
    inputs: Mapping[str, FlowType]  # by lower-case name
    outputs: Mapping[str, FlowType]  # by lower-case name
    spellings: Mapping[str, str]  # each output's name as it was declared, which is how Apex reads it
    required: Sequence[str]

    @classmethod
    def of(
        cls,
        call: BulkCall,
        inputs: Mapping[str, FlowType],
        outputs: Mapping[str, FlowType],
        required: Sequence[str] = (),
    ) -> "Action":
        """The names may be in any letter case."""
        return cls(
            call,
            {name.lower(): of for name, of in inputs.items()},
            {name.lower(): of for name, of in outputs.items()},
            {name.lower(): name for name in outputs},
            required,
        )

    def invoke(self, session: FlowSession, requests: Sequence[Arguments]) -> list[Arguments | Fault]:
        results: dict[int, Arguments | Fault] = {}
        for index, request in enumerate(requests):
            if absent := next((name for name in self.required if request.get(name.lower()) is None), None):
                results[index] = Fault(f"Missing required input parameter: {absent}")
        if complete := [index for index in range(len(requests)) if index not in results]:
            results.update(zip(complete, self.call(session, [requests[i] for i in complete]), strict=True))
        return [results[index] for index in range(len(requests))]


class ApexTypes(Protocol):
    """The invocable methods and Apex-defined types in one version of the org's Apex."""

    def action(self, name: str, package: str) -> Action | None:
        """The invocable method of this class. `package` is the namespace of the flow that names it."""

    def members(self, apex_class: str) -> Mapping[str, FlowType] | None:
        """The fields of an Apex-defined type, by their names in lower case."""


class ApexSide(Protocol):
    def types_for_flows(self) -> ApexTypes | None:
        """None if the org has no Apex. It stays the same object until the Apex changes."""

    def call_invocable(
        self, txn: Transaction, name: str, package: str, requests: Sequence[Arguments]
    ) -> Sequence[Arguments | Fault]:
        """Run the invocable method that `ApexTypes.action` finds under this name."""


class FlowLibrary(ABC):
    """The flows and Apex types that a flow can refer to.

    Compiling a subflow element needs the other flow compiled, so the compiler subclasses this.
    """

    def __init__(self, schema: Schema, stored: Mapping[str, StoredFlow], apex: ApexTypes | None) -> None:
        self.schema = schema
        self.stored = stored
        self.apex = apex

    @abstractmethod
    def variables(self, stored: StoredFlow) -> Mapping[str, FlowVariable]:
        """A flow's variables, without compiling its elements. That lets flows call each other."""

    @abstractmethod
    def flow(self, stored: StoredFlow) -> Flow: ...

    def find(self, name: str, package: str = "") -> StoredFlow | None:
        """Find a flow by name. `package` is the namespace of the flow or code that names it."""
        key = name.lower().replace(".", "__").removeprefix(f"{self.schema.namespace.lower()}__")
        return self.stored.get(f"{package.lower()}__{key}") or self.stored.get(key)

    def require(self, name: str, package: str) -> StoredFlow:
        if stored := self.find(name, package):
            return stored
        raise Unsupported(f"this org has no flow {name}", fix="deploy it")

    def members_of(self, apex_class: str) -> Mapping[str, FlowType]:
        if (members := self.apex.members(apex_class) if self.apex else None) is None:
            raise Unsupported(f"this org has no Apex class {apex_class}", fix="deploy it")
        return members
