"""Flow.Interview and Invocable.Action. The flow engine is loaded only when code uses one of them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sfsim.apex.registry import apex, declare, declare_family
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.types import JobWorkKind, Type

if TYPE_CHECKING:
    from sfsim.flows.interview import Interview

_Values = dict[str, Any]


@dataclass
class FlowInterview:
    name: str
    inputs: _Values
    finished: "Interview | None" = None


declare("Flow.Interview", python=FlowInterview)


def _named(owner: Type, inputs: _Values | None) -> FlowInterview:
    """As in `new Flow.Interview.My_Flow(inputs)`."""
    return FlowInterview(owner.info.name.split(".", 2)[2], dict(inputs or {}))


declare_family("Flow.Interview", "Map<String,Object>?", _named)


@apex("static Flow.Interview Flow.Interview.createInterview(String, Map<String,Object>?)")
def create_interview(name: str, inputs: _Values | None) -> FlowInterview:
    return FlowInterview(name, dict(inputs or {}))


@apex("static Flow.Interview Flow.Interview.createInterview(String?, String, Map<String,Object>?)")
def create_packaged_interview(namespace: str | None, name: str, inputs: _Values | None) -> FlowInterview:
    return create_interview(".".join(filter(None, (namespace, name))), inputs)


@apex("void Flow.Interview.start()", work=JobWorkKind.SAVE)
def start(rt: Runtime, interview: FlowInterview) -> None:
    from sfsim.apex.flow_calls import run_interview

    if interview.finished is not None:
        raise ApexError("System.FlowException", "This interview has already been started.")  # assumed
    interview.finished = run_interview(rt, interview.name, interview.inputs)


@apex("Object Flow.Interview.getVariableValue(String)")
def get_variable_value(rt: Runtime, interview: FlowInterview, name: str) -> Any:
    from sfsim.apex.flow_calls import output_of

    return None if interview.finished is None else output_of(rt, interview.finished, name)


@dataclass
class Action:
    type: str
    name: str
    namespace: str | None = None
    is_standard: bool = False
    invocations: list[_Values] = field(default_factory=list)


@dataclass
class ActionError:
    code: str
    message: str


@dataclass
class ActionResult:
    action: Action
    inputs: _Values
    outputs: _Values
    errors: list[ActionError]


declare("Invocable.Action", python=Action)
declare("Invocable.Action.Result", python=ActionResult)
declare("Invocable.Action.Error", python=ActionError)
_CREATE = "static Invocable.Action Invocable.Action.create"
apex(f"{_CREATE}CustomAction(String, String)")(lambda kind, name: Action(kind, name))
apex(
    f"{_CREATE}CustomAction(String, String?, String)",
    f"{_CREATE}CustomAction(String, String?, String, String?)",
)(lambda kind, namespace, name, version=None: Action(kind, name, namespace))
apex(f"{_CREATE}StandardAction(String)", f"{_CREATE}StandardAction(String, String?)")(
    lambda kind, version=None: Action(kind, kind, is_standard=True)
)
apex("String Invocable.Action.getName()")(lambda action: action.name)
apex("String Invocable.Action.getNamespace()")(lambda action: action.namespace)
apex("String Invocable.Action.getType()")(lambda action: action.type)
apex("Boolean Invocable.Action.isStandard()")(lambda action: action.is_standard)
apex("Invocable.Action Invocable.Action.Result.getAction()")(lambda result: result.action)
apex("List<Invocable.Action.Error> Invocable.Action.Result.getErrors()")(lambda result: [*result.errors])
apex("Map<String,Object> Invocable.Action.Result.getInvocationParameters()")(lambda result: {**result.inputs})
apex("Map<String,Object> Invocable.Action.Result.getOutputParameters()")(lambda result: {**result.outputs})
apex("Boolean Invocable.Action.Result.isSuccess()")(lambda result: not result.errors)
apex("String Invocable.Action.Error.getCode()")(lambda error: error.code)
apex("String Invocable.Action.Error.getMessage()")(lambda error: error.message)


@apex("Invocable.Action Invocable.Action.addInvocation()")
def add_invocation(action: Action) -> Action:
    action.invocations.append({})
    return action


@apex("Invocable.Action Invocable.Action.clearInvocations()")
def clear_invocations(action: Action) -> Action:
    return set_invocations(action, [])


@apex("Invocable.Action Invocable.Action.setInvocations(List<Map<String,Object>>)")
def set_invocations(action: Action, invocations: list[_Values | None]) -> Action:
    action.invocations = [dict(each or {}) for each in invocations]
    return action


@apex("Invocable.Action Invocable.Action.setInvocationParameter(String, Object)")
def set_invocation_parameter(action: Action, name: str, value: object) -> Action:
    """It belongs to the latest invocation."""
    action.invocations = action.invocations or [{}]
    action.invocations[-1][name] = value
    return action


@apex("List<Invocable.Action.Result> Invocable.Action.invoke()", work=JobWorkKind.SAVE)
def invoke(rt: Runtime, action: Action) -> list[ActionResult]:
    from sfsim.apex.flow_calls import invoke_action

    name, invocations = ".".join(filter(None, (action.namespace, action.name))), action.invocations or [{}]
    results = zip(invocations, invoke_action(rt, action.type, name, invocations), strict=True)
    return [
        ActionResult(action, inputs, {}, [ActionError("UNKNOWN_EXCEPTION", outcome)])
        if isinstance(outcome, str)
        else ActionResult(action, inputs, outcome, [])
        for inputs, outcome in results
    ]
