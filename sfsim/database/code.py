"""The classes and triggers deployed in an org, behind interfaces that Python and Apex both implement."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from sfsim.database.access.permissions import Access
from sfsim.errors import InputError, did_you_mean
from sfsim.limits.meter import DEFAULT_NAMESPACE
from sfsim.records.record import Record
from sfsim.schema.objects import SObjectType

# This import circle is deliberate, and exists only for the type checker. A Transaction calls deployed code
# and passes itself in, so each type names the other. A Protocol in between would only repeat Transaction.
if TYPE_CHECKING:
    from sfsim.database.transaction import Transaction


class Interface(StrEnum):
    BATCHABLE = "Database.Batchable"
    STATEFUL = "Database.Stateful"
    ALLOWS_CALLOUTS = "Database.AllowsCallouts"
    RAISES_PLATFORM_EVENTS = "Database.RaisesPlatformEvents"
    SCHEDULABLE = "Schedulable"
    QUEUEABLE = "Queueable"
    FINALIZER = "Finalizer"
    SANDBOX_POST_COPY = "SandboxPostCopy"
    DEPLOY_CALLBACK = "Metadata.DeployCallback"


class Entry(StrEnum):
    """A method that the platform calls on an instance."""

    BATCH_START = "start"  # returns a QueryLocator or an iterable
    BATCH_EXECUTE = "execute"  # takes the scope, a list
    BATCH_FINISH = "finish"
    SCHEDULED = "on_schedule"
    QUEUED = "run"
    FINALIZE = "finalize"  # takes a JobResult
    FUTURE = "future"  # has no instance; takes the method's name, its parameter types and the arguments
    POST_COPY = "after_copy"  # takes a SandboxContext
    DEPLOYED = "deployed"  # takes the Outcome of a deployment from Apex


class TriggerEvent(StrEnum):
    BEFORE_INSERT = "before insert"
    AFTER_INSERT = "after insert"
    BEFORE_UPDATE = "before update"
    AFTER_UPDATE = "after update"
    BEFORE_DELETE = "before delete"
    AFTER_DELETE = "after delete"
    AFTER_UNDELETE = "after undelete"

    @property
    def is_before(self) -> bool:
        return self.startswith("before")

    @property
    def platform_name(self) -> str:
        return self.title().replace(" ", "")


@dataclass(frozen=True, slots=True)
class TriggerContext:
    """`new` is empty on delete, and `old` on insert and undelete. On update they match by position."""

    event: TriggerEvent
    sobject: SObjectType
    new: list[Record]
    old: list[Record]


@dataclass(frozen=True, slots=True)
class SandboxContext:
    organization_id: str  # the new sandbox's
    sandbox_id: str
    sandbox_name: str


@dataclass(frozen=True)
class Unit:
    """What the platform knows of a class or trigger without running it."""

    name: str
    access: Access  # the access that it runs with when the platform calls it
    namespace: str = ""
    certified: bool = False
    references: frozenset[str] = frozenset()  # the full names of classes that it uses directly

    @cached_property
    def full_name(self) -> str:
        return f"{self.namespace}.{self.name}" if self.namespace else self.name

    @cached_property
    def limit_namespace(self) -> str:
        return self.namespace if self.certified else DEFAULT_NAMESPACE


class Storable(ABC):
    """A class whose instances can be serialized as part of a job."""

    @property
    @abstractmethod
    def stored_name(self) -> str:
        """The name under which its CodeSource finds it again."""

    @abstractmethod
    def state_of(self, instance: Any) -> Mapping[str, object]:
        """Return the fields that are stored with a job, which are all but the transient ones."""

    @abstractmethod
    def blank(self, txn: "Transaction") -> object:
        """Return an instance on which no constructor has run."""

    @abstractmethod
    def fill(self, instance: Any, state: Mapping[str, object]) -> None: ...


class DeployedClass(Storable):
    unit: Unit
    interfaces: frozenset[Interface]
    is_replayed = False  # whether it only stands for a class whose code the org lacks

    @property
    def stored_name(self) -> str:
        return self.unit.full_name

    @property
    @abstractmethod
    def takes_arguments(self) -> bool:
        """Whether any of its constructors has a parameter."""

    @property
    def has_variables(self) -> bool:
        """Whether an instance has fields that code can change after its constructor has run."""
        return False

    @abstractmethod
    def construct(self, txn: "Transaction", args: Sequence[object]) -> object:
        """Run the constructor. Arguments from a command line are text: convert them by its signature."""

    @abstractmethod
    def call(self, txn: "Transaction", instance: Any, entry: Entry, *args: Any) -> Any: ...

    @abstractmethod
    def arguments_of(self, instance: Any) -> Sequence[object] | None:
        """Return the arguments that the instance's constructor was given, if they are known."""


class DeployedTrigger(ABC):
    unit: Unit
    sobject: str
    events: frozenset[TriggerEvent]
    events_per_delivery = 2_000  # if it subscribes to a platform event

    def user_for(self, publisher_id: str) -> str | None:
        """Return the user who runs it for a platform event. None means the Automated Process user."""
        return None

    @abstractmethod
    def fire(self, txn: "Transaction", context: TriggerContext) -> None: ...


class CodeSource(Protocol):
    """A provider of classes and triggers, such as the org's Apex, its flows or its Python packages."""

    def classes(self) -> Iterable[DeployedClass]: ...

    def find(self, name: str) -> Storable | None:
        """Find a class by name or full name, in any letter case."""

    def class_of(self, instance: object) -> Storable | None: ...

    def triggers(self, sobject: str) -> Sequence[DeployedTrigger]: ...


class Code:
    def __init__(self) -> None:
        self.sources: list[CodeSource] = []

    def classes(self) -> Iterator[DeployedClass]:
        for source in self.sources:
            yield from source.classes()

    def find(self, name: str) -> DeployedClass | None:
        found = self.storable(name)
        return found if isinstance(found, DeployedClass) else None

    def find_real(self, name: str) -> DeployedClass | None:
        found = self.find(name)
        return None if found is None or found.is_replayed else found

    def storable(self, name: str) -> Storable | None:
        for source in self.sources:
            if found := source.find(name):
                return found
        return None

    def __getitem__(self, name: str) -> DeployedClass:
        if found := self.find(name):
            return found
        names = [known.unit.name for known in self.classes()]
        fix = did_you_mean(name, names) or (
            None if names else "it has no classes: `sfsim deploy` adds those of a project or a package"
        )
        raise InputError(f"this org has no class named {name!r}", fix=fix)

    def implementing(self, name: str, interface: Interface) -> DeployedClass:
        found = self[name]
        if interface not in found.interfaces:
            names = sorted(known.unit.name for known in self.classes() if interface in known.interfaces)
            fix = did_you_mean(name, names) or (
                f"use one of {', '.join(names[:10])}" if names else "no class of this org does: deploy one"
            )
            raise InputError(f"{found.unit.name} does not implement {interface}", fix=fix)
        return found

    def class_of(self, instance: object) -> Storable | None:
        for source in self.sources:
            if found := source.class_of(instance):
                return found
        return None

    def triggers_on(self, sobject: str) -> list[DeployedTrigger]:
        return [trigger for source in self.sources for trigger in source.triggers(sobject)]

    def triggers(self, sobject: str, event: TriggerEvent) -> list[DeployedTrigger]:
        return [trigger for trigger in self.triggers_on(sobject) if event in trigger.events]


def full_name(row: Mapping[str, Any]) -> str:
    """Return the name of an ApexClass or ApexTrigger row, with its namespace."""
    return ".".join(filter(None, (row.get("NamespacePrefix"), row["Name"])))
