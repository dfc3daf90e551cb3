"""A compiled flow, and one run of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sfsim.database.access.permissions import SYSTEM_MODE, Access
from sfsim.database.dml.validating import formulas_of
from sfsim.database.transaction import Transaction
from sfsim.errors import InputError, LocatedError, RowError
from sfsim.flows.values import Arguments, Fault, FlowType
from sfsim.limits.meter import FlowElement, Place
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.flow_definitions import Part, StoredFlow, Trigger

RECORD, PRIOR, FAULT_MESSAGE = "$record", "$record__prior", "$flow.faultmessage"
Getter = Callable[["Interview"], Any]
Setter = Callable[["Interview", Any], None]
Condition = Callable[["Interview"], bool]
# Runs an invocable Apex method. The two texts are the name of its class and the namespace of the caller.
CallInvocable = Callable[[Transaction, str, str, Sequence[Arguments]], Sequence[Arguments | Fault]]
Faults = Mapping[int, Fault]  # by the position of the interview in its group


@dataclass(eq=False, kw_only=True)
class Element:
    """One element of a compiled flow.

    `next` and `on_fault` are lower-case element names, or empty for none.
    """

    name: str = ""
    type_name: str = ""  # in the Metadata API and in debug logs, such as FlowRecordLookup
    place: Place = ("", 0)  # where the meter charges its work
    is_in_loop: bool = False
    next: str = ""
    on_fault: str = ""


@dataclass(eq=False)
class PerInterviewElement(Element):
    """An element that each interview runs by itself.

    `run` may return an element to go to in place of `next`.
    """

    run: Callable[["Interview"], str | None]


@dataclass(eq=False)
class BulkElement(Element):
    """A query, a DML statement or an action. Interviews wait here, and then run it together."""

    run: Callable[["FlowSession", Sequence["Interview"]], Faults]


@dataclass(eq=False)
class Subflow(Element):
    enter: Callable[["Interview"], "Interview"]
    leave: Callable[["Interview", "Interview"], None]  # takes the caller and the finished interview


@dataclass(frozen=True)
class FlowVariable:
    name: str
    type: FlowType
    is_input: bool = False
    is_output: bool = False


@dataclass(frozen=True)
class ScheduledPath:
    """A scheduled or an asynchronous path."""

    name: str
    first: str
    size: int  # the most interviews in one transaction
    due_ms: Callable[["Interview"], int | None] | None = None  # None if it runs right after the commit
    follows_field: bool = False


@dataclass(eq=False)
class Flow:
    stored: StoredFlow
    metadata: Part
    label: str = ""
    api_version: int = 0
    access: Access | None = None  # None means that it runs with the access of whatever starts it.
    record: str = RECORD  # The variable that holds the triggering record. A process has its own name for it.
    prior: str = PRIOR
    order: int = 0  # its triggerOrder, if it has one
    first: str = ""
    elements: dict[str, Element] = field(default_factory=dict)  # like variables, by lower-case name
    variables: dict[str, FlowVariable] = field(default_factory=dict)
    defaults: list[tuple[str, Getter]] = field(default_factory=list)
    starts: Condition = lambda interview: True  # the entry conditions
    # Whether a record keeps its scheduled paths after an update.
    still_applies: Condition = lambda interview: True
    scheduled_paths: dict[str, ScheduledPath] = field(default_factory=dict)  # by name
    # For a scheduled flow: finds the Ids of its records, and the query for them. Without an object it runs
    # once.
    selects: Callable[["Interview"], tuple[list[str], str | None]] = lambda interview: ([""], None)
    problems: list[LocatedError] = field(default_factory=list)  # each stops the interviews that reach it

    @property
    def name(self) -> str:
        return self.stored["name"]

    @cached_property
    def trigger(self) -> Trigger:
        return Trigger(self.stored["trigger"])

    @property
    def errors(self) -> list[InputError]:
        """The problems that Salesforce would also refuse the flow for."""
        return [each for each in self.problems if isinstance(each, InputError)]

    @cached_property
    def start_place(self) -> Place:
        return FlowElement.place(self.name)


class FlowSession:
    """What the interviews in one transaction need from outside the flow."""

    def __init__(self, txn: Transaction, scheduler: Scheduler, call_invocable: CallInvocable) -> None:
        self.scheduler = scheduler
        self.call_invocable = call_invocable
        self.txn = txn
        self.store = txn.db.store
        self.world = formulas_of(txn)
        self.zone = self.world.zone


class Interview(dict[str, Any]):
    """One run of a flow.

    As a dict, it holds the values of variables and elements by lower-case name. An absent one is null.
    """

    __slots__ = (
        "_outermost",
        "access",
        "at",
        "caller",
        "errors",
        "fault",
        "flow",
        "session",
        "steps",
        "visited",
    )

    def __init__(self, session: FlowSession, flow: Flow, access: Access = SYSTEM_MODE) -> None:
        self.session = session
        self.flow = flow
        self.access = flow.access or access
        self.at = flow.first  # the element that runs next. Empty at the end
        self.caller: Interview | None = None  # the interview that called this one as a subflow
        self._outermost: Interview | None = None  # the first of its callers, however deep the calls go
        self.steps = 0
        self.visited: dict[str, bool] = {}  # the elements that have run, and whether each failed
        self.fault: Fault | None = None  # the fault that ended it
        self.errors: tuple[RowError, ...] = ()  # from a Custom Error element

    @property
    def has_failed(self) -> bool:
        return bool(self.fault or self.errors)

    @property
    def outermost(self) -> "Interview":
        return self if self._outermost is None else self._outermost

    def set_caller(self, caller: "Interview") -> None:
        """Make this a subflow's interview. Its steps count on from the caller's."""
        self.caller, self._outermost, self.steps = caller, caller.outermost, caller.steps

    def set_defaults(self) -> None:
        """Give variables their default values, except the inputs that have been set already."""
        for name, default in self.flow.defaults:
            if name not in self:
                self[name] = default(self)

    def before_the_save(self) -> "Interview | None":
        """A copy in which the record has its prior values. None if the record is new."""
        if (prior := self.get(self.flow.prior)) is None:
            return None
        earlier = Interview(self.session, self.flow, self.access)
        earlier.update(self)
        earlier[self.flow.record] = prior
        return earlier
