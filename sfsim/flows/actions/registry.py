"""Declaring an action, and finding one by the `actionType` and `actionName` in a flow's metadata.

    @standard_action("chatterPost", {"text": TEXT}, outputs={"feedItemId": TEXT}, required=["text"])
    def post(session: Session, requests: Sequence[Arguments]) -> list[Arguments | Fault]: ...

The function is given one request for each interview, and returns each one's outputs or its Fault. The keys of
both are in lower case. If the action needs no bulk handling, put `@one_by_one` below the declaration.
"""

from collections.abc import Callable, Mapping, Sequence

from sfsim.errors import Unsupported
from sfsim.flows.interview import FlowSession
from sfsim.flows.library import Action, BulkCall, FlowLibrary
from sfsim.flows.values import Arguments, Fault, FlowType

_Finder = Callable[[FlowLibrary, str, str], Action]  # takes the action's name, and the caller's namespace

_FINDERS: dict[str, _Finder] = {}  # by the action type, in lower case


def standard_action(
    action_type: str,
    inputs: Mapping[str, FlowType],
    *,
    outputs: Mapping[str, FlowType] | None = None,
    required: Sequence[str] = (),
) -> Callable[[BulkCall], BulkCall]:
    """Declare an action that is the same in every org. Write all names as Salesforce does."""

    def register(call: BulkCall) -> BulkCall:
        action = Action.of(call, inputs, outputs or {}, required)
        named_action(action_type)(lambda library, name, package: action)
        return call

    return register


def named_action(action_type: str) -> Callable[[_Finder], _Finder]:
    """Declare a type of action that runs something of the org's own, such as an email alert, by its name."""

    def register(finder: _Finder) -> _Finder:
        assert action_type.lower() not in _FINDERS, f"declared twice: {action_type}"
        _FINDERS[action_type.lower()] = finder
        return finder

    return register


def one_by_one(run: Callable[[FlowSession, Arguments], Arguments | None]) -> BulkCall:
    """Make an action from a function that handles one request, and raises a Fault to fail it."""

    def call(session: FlowSession, requests: Sequence[Arguments]) -> list[Arguments | Fault]:
        results: list[Arguments | Fault] = []
        for request in requests:
            try:
                results.append(run(session, request) or {})
            except Fault as fault:
                results.append(fault)
        return results

    return call


def find_action(library: FlowLibrary, action_type: str, name: str, package: str = "") -> Action:
    """Raises Unsupported if sfsim or the org lacks the action. `package` is the caller's namespace."""
    if finder := _FINDERS.get(action_type.lower()):
        return finder(library, name, package)
    raise Unsupported(f"sfsim lacks the action {action_type}" + (f" ({name})" if name != action_type else ""))
