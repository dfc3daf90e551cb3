"""Apex as flows see it: invocable methods and Apex-defined types."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from sfsim.apex import types
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.flow_values import annotated_variables, from_apex, instance_variables, to_apex
from sfsim.apex.machine import Machine
from sfsim.apex.program import Program
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stored_files import unit_of
from sfsim.apex.types import Method, MissingClass, TypeKind, Variable
from sfsim.database.access.permissions import Access
from sfsim.database.transaction import Transaction
from sfsim.errors import PlatformError
from sfsim.flows import values as flow
from sfsim.flows.library import Action
from sfsim.flows.values import ApexObject, Arguments, DataType, Fault

_FLOW_TYPES = {
    **dict.fromkeys((types.STRING, types.ID), flow.TEXT),
    **dict.fromkeys(types.NUMBERS, flow.NUMBER),
    types.BOOLEAN: flow.BOOLEAN,
    types.DATE: flow.DATE,
    types.DATETIME: flow.DATETIME,
    types.TIME: flow.TIME,
    types.SOBJECT: flow.FlowType(DataType.RECORD),
}
_MISCOUNTED = (
    "The number of results does not match the number of interviews that were executed in a single bulk "
    "execution request."
)


class Invocables:
    """The invocable methods and Apex-defined types of one Program.

    Forks that share the Program share this too.
    """

    def __init__(self, program: Program) -> None:
        self._program = program

    def members(self, apex_class: str) -> Mapping[str, flow.FlowType] | None:
        if (info := self._class(apex_class, "")) is None:
            return None
        return {name: self._flow_type(each.type) for name, each in instance_variables(info).items()}

    def invocable_method(self, name: str, package: str) -> Method | None:
        info = self._class(name, package)
        methods = (each for overloads in info.methods.values() for each in overloads) if info else ()
        return next((each for each in methods if each.has("@invocablemethod")), None)

    def action(self, name: str, package: str) -> Action | None:
        """The call goes through the session, because only that knows which fork of the org is running."""
        if (method := self.invocable_method(name, package)) is None:
            return None
        request, result = (_item(each) for each in (next(iter(method.parameters), None), method.returns))
        inputs, outputs = _parameters(request, _parameter_name(method)), _parameters(result, "output")
        return Action.of(
            lambda session, requests: session.call_invocable(session.txn, name, package, requests),
            {key: self._flow_type(of) for key, of in inputs.items()},
            {key: self._flow_type(of) for key, of in outputs.items()},
            [each.name for each in _invocable(request).values() if _is_required(each)],
        )

    def _class(self, name: str, package: str) -> UserClass | None:
        """In flow metadata, two underscores follow a namespace or an outer class, where Apex has a dot."""
        found = self._program.find(name.replace("__", "."), package=package)
        if found and isinstance(found.info, MissingClass):
            raise found.info.as_unsupported()
        return found.info if found and isinstance(found.info, UserClass) else None

    def _flow_type(self, of: types.Type) -> flow.FlowType:
        if of.info is types.LIST.info:
            return self._flow_type(of.args[0]).collection
        if of in _FLOW_TYPES:
            return _FLOW_TYPES[of]
        if of.kind is TypeKind.SOBJECT:
            return flow.FlowType(DataType.RECORD, sobject=self._program.schema.get(of.info.name))
        if isinstance(of.info, UserClass) and of.kind is TypeKind.CLASS:
            return flow.FlowType(DataType.APEX, apex_class=of.info.name)
        return flow.ANY


def _item(of: types.Type | None) -> types.Type | None:
    return of.args[0] if of and of.args else None


def _parameter_name(method: Method) -> str:
    assert method.declaration
    return next((each.name for each in method.declaration.parameters), "")


def _invocable(of: types.Type | None) -> dict[str, Variable]:
    return annotated_variables(of.info, "@invocablevariable") if of else {}


def _is_required(variable: Variable) -> bool:
    return bool(
        variable.declaration and variable.declaration.modifiers.is_on("invocablevariable", "required")
    )


def _parameters(of: types.Type | None, single: str) -> dict[str, types.Type]:
    """A class's invocable variables or, for any other type, one parameter with the name `single`."""
    return {each.name: each.type for each in _invocable(of).values()} or ({single: of} if of else {})


def call_invocable(
    machine: Machine, txn: Transaction, name: str, package: str, requests: Sequence[Arguments]
) -> list[Arguments | Fault]:
    """An exception fails all the interviews, and undoes what the method had saved."""
    method = Invocables(machine.program).invocable_method(name, package)
    assert method
    info = method.owner
    assert isinstance(info, UserClass)
    unit = unit_of(
        info.name, info.file.package, Access(info.shares_as_entry_point, info.checks_permissions), ()
    )
    point = txn.mark()
    try:
        with txn.inside(unit):
            return machine.run(txn, lambda rt: _invoke(rt, info, method, requests))
    except PlatformError as error:
        if error.kind.is_fatal:
            raise
        txn.undo(point)
        return [Fault(f"An Apex error occurred: {error.apex_type}: {error}")] * len(requests)


def _invoke(
    rt: Runtime, info: UserClass, method: Method, requests: Sequence[Arguments]
) -> list[Arguments | Fault]:
    arguments = []
    for of in method.parameters:
        item, single = of.args[0], _parameter_name(method).lower()
        given = [ApexObject("", each) if _invocable(item) else each.get(single) for each in requests]
        arguments.append(to_apex(rt, given, of))
    rt.count_if_kept(arguments)
    results = getattr(python_class(info), method.slot)(rt, *arguments)
    if method.returns is types.VOID or results is None:
        return [{} for _ in requests]
    if len(results) != len(requests):
        return [Fault(_MISCOUNTED)] * len(requests)
    has_variables = bool(_invocable(_item(method.returns)))
    values = (from_apex(rt, each) for each in results)
    return [(each.members if each else {}) if has_variables else {"output": each} for each in values]


@lru_cache(maxsize=4)
def invocables_of(program: Program) -> Invocables:
    return Invocables(program)
