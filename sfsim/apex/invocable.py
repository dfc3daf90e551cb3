"""Apex as flows see it: invocable methods, Apex-defined types, and values that cross between the two."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from sfsim.apex import types
from sfsim.apex.classes import UserClass
from sfsim.apex.code import ApexCode, unit_of
from sfsim.apex.compiler.link import python_class
from sfsim.apex.runtime.casts import converted
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, Instance
from sfsim.apex.types import EnumValue, Kind, Method, MissingClass, Variable, list_of, sobject_type
from sfsim.database.access.permissions import Access
from sfsim.database.dml.validating import formulas_of
from sfsim.errors import PlatformError, Unsupported
from sfsim.flows import values as flow
from sfsim.flows.apex_interface import Action, Arguments
from sfsim.flows.interview import Session
from sfsim.flows.values import ApexObject, DataType, Fault, FlowRecord
from sfsim.records.record import Record

if TYPE_CHECKING:
    from sfsim.apex.program import Program

_FLOW_TYPES = {
    **dict.fromkeys((types.STRING, types.ID), flow.TEXT),
    **dict.fromkeys(types.NUMBERS, flow.NUMBER),
    types.BOOLEAN: flow.BOOLEAN,
    types.DATE: flow.DATE,
    types.DATETIME: flow.DATETIME,
    types.TIME: flow.TIME,
    types.SOBJECT: flow.Type(DataType.RECORD),
}
_DEPTH_MAX = 50  # of objects within objects, which may refer to one another
_MISCOUNTED = (
    "The number of results does not match the number of interviews that were executed in a single bulk "
    "execution request."
)


class Invocables:
    """It belongs to a Program, and so serves every fork of an org that shares that."""

    def __init__(self, program: "Program") -> None:
        self._program = program

    def members(self, apex_class: str) -> Mapping[str, flow.Type] | None:
        if (info := self._class(apex_class, "")) is None:
            return None
        return {name: self._flow_type(each.type) for name, each in _members(info).items()}

    def action(self, name: str, package: str) -> Action | None:
        info = self._class(name, package)
        methods = (each for overloads in info.methods.values() for each in overloads) if info else ()
        if (method := next((each for each in methods if each.has("@invocablemethod")), None)) is None:
            return None
        request, result = (_item(each) for each in (next(iter(method.parameters), None), method.returns))
        inputs, outputs = _parameters(request, _parameter_name(method)), _parameters(result, "output")
        return Action(
            partial(_call, method),
            {name.lower(): self._flow_type(of) for name, of in inputs.items()},
            {name.lower(): self._flow_type(of) for name, of in outputs.items()},
            {name.lower(): name for name in outputs},
            [each.name for each in _invocable(request).values() if _is_required(each)],
        )

    def _class(self, name: str, package: str) -> UserClass | None:
        """Metadata writes two underscores after a namespace or an outer class."""
        found = self._program.find(name.replace("__", "."), package=package)
        if found and isinstance(found.info, MissingClass):
            raise found.info.stop()
        return found.info if found and isinstance(found.info, UserClass) else None

    def _flow_type(self, of: types.Type) -> flow.Type:
        if of.info is types.LIST.info:
            return self._flow_type(of.args[0]).collection
        if of in _FLOW_TYPES:
            return _FLOW_TYPES[of]
        if of.kind is Kind.SOBJECT:
            return flow.Type(DataType.RECORD, sobject=self._program.schema.get(of.info.name))
        if isinstance(of.info, UserClass) and of.kind is Kind.CLASS:
            return flow.Type(DataType.APEX, apex_class=of.info.name)
        return flow.ANY


def _item(of: types.Type | None) -> types.Type | None:
    return of.args[0] if of and of.args else None


def _parameter_name(method: Method) -> str:
    assert method.declaration
    return next((each.name for each in method.declaration.parameters), "")


def _members(info: types.TypeInfo) -> dict[str, Variable]:
    ancestors = (each for each in reversed(info.ancestors) if isinstance(each, UserClass))
    return {name: v for each in ancestors for name, v in each.variables.items() if not v.is_static}


def _annotated(info: types.TypeInfo, *annotations: str) -> dict[str, Variable]:
    members = _members(info).items()
    return {k: v for k, v in members if v.declaration and any(map(v.declaration.modifiers.has, annotations))}


def _invocable(of: types.Type | None) -> dict[str, Variable]:
    return _annotated(of.info, "@invocablevariable") if of else {}


def _is_required(variable: Variable) -> bool:
    return bool(
        variable.declaration and variable.declaration.modifiers.is_on("invocablevariable", "required")
    )


def _parameters(of: types.Type | None, single: str) -> dict[str, types.Type]:
    """A class's invocable variables or, for any other type, one parameter with the name `single`."""
    return {each.name: each.type for each in _invocable(of).values()} or ({single: of} if of else {})


def _call(method: Method, session: Session, requests: Sequence[Arguments]) -> list[Arguments | Fault]:
    """An exception fails all the interviews, and undoes what the method had saved."""
    info, txn, code = method.owner, session.txn, session.flows.apex
    assert isinstance(info, UserClass)
    assert isinstance(code, ApexCode)
    unit = unit_of(
        info.name, info.file.package, Access(info.shares_as_entry_point, info.checks_permissions), ()
    )
    point = txn.mark()
    try:
        with txn.inside(unit):
            return code.machine.run(txn, lambda rt: _invoke(rt, info, method, requests))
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
    rt.took_in(arguments)
    results = getattr(python_class(info), method.slot)(rt, *arguments)
    if method.returns is types.VOID or results is None:
        return [{} for _ in requests]
    if len(results) != len(requests):
        return [Fault(_MISCOUNTED)] * len(requests)
    has_variables = bool(_invocable(_item(method.returns)))
    values = (from_apex(rt, each) for each in results)
    return [(each.members if each else {}) if has_variables else {"output": each} for each in values]


def to_apex(rt: Runtime, value: Any, of: types.Type) -> Any:
    if value is None:
        return None
    if isinstance(value, list):
        item = of.args[0] if of.args else types.OBJECT
        if item in (types.OBJECT, types.SOBJECT) and value and isinstance(value[0], FlowRecord):
            item = sobject_type(value[0].sobject.name) if of is types.OBJECT else item
        return ApexList(list_of(item), [to_apex(rt, each, item) for each in value])
    if isinstance(value, FlowRecord):
        return _record(rt, value)
    if isinstance(value, ApexObject):
        return _instance(rt, value, of)
    if isinstance(value, Decimal) and of in (types.INTEGER, types.LONG):
        value = int(value)
    if of is types.DOUBLE:
        return float(value)
    return None if of is types.ID and value == "" else converted(value, of)


def _record(rt: Runtime, value: FlowRecord) -> Record:
    sobject, row = value.sobject, value.row
    formulas = formulas_of(rt.txn).known_values(sobject, row) if row and sobject.formula_fields else {}
    assigned = {name: to_apex(rt, each, types.OBJECT) for name, each in value.assigned.items()}
    return Record(sobject, formulas | row | assigned)


def _instance(rt: Runtime, value: ApexObject, of: types.Type) -> Instance:
    found = of if isinstance(of.info, UserClass) else rt.program.find(value.apex_class.replace("__", "."))
    if not (found and isinstance(info := found.info, UserClass)):
        raise Unsupported(f"this org has no Apex class {value.apex_class}", fix="deploy it")
    original = value.instance if isinstance(value.instance, Instance) else None
    if original is not None and _is_same(value, from_apex(rt, original)):
        return original  # reported: Apex gets back the very object that it gave
    linked = python_class(info) if original is None else type(original)
    instance: Instance = linked(rt)
    if original is not None:
        vars(instance).update(original.fields())
    elif constructor := next((each for each in info.constructors if not each.parameters), None):
        getattr(linked, constructor.slot)(instance, rt)
    members = _members(info)
    for name, given in value.members.items():
        if (given is not None or original is not None) and (variable := members.get(name)):
            member = to_apex(rt, given, variable.type)
            if variable.setter:
                getattr(instance, variable.setter.slot)(rt, member)
            elif not variable.getter:
                setattr(instance, variable.attribute, member)
    return instance


def _is_same(first: Any, second: Any) -> bool:
    """Field by field. To a flow, two records with one Id are equal whatever their fields."""
    if type(first) is not type(second):
        return False
    if isinstance(first, ApexObject):
        return _is_same(first.members, second.members)
    if isinstance(first, FlowRecord):
        return _is_same(first.fields, second.fields)
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(_is_same(first[key], second[key]) for key in first)
    if isinstance(first, list):
        return len(first) == len(second) and all(map(_is_same, first, second))
    return first is second or bool(first == second)


def from_apex(rt: Runtime, value: Any, depth: int = 0) -> Any:
    if depth > _DEPTH_MAX:
        raise Unsupported("a flow was given Apex objects that hold one another")
    if isinstance(value, Record):
        fields = value.sobject.by_name
        assigned = {
            name: from_apex(rt, each, depth + 1) if name not in fields else each
            for name, each in value.populated().items()
        }
        return FlowRecord(value.sobject, {}, assigned)
    if isinstance(value, list):
        return [from_apex(rt, each, depth + 1) for each in value]
    if isinstance(value, Instance):
        members = _annotated(value.info, "@invocablevariable", "@auraenabled").items()
        values = {name: from_apex(rt, _read(rt, value, each), depth + 1) for name, each in members}
        return ApexObject(value.info.name, values, value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(str(value))
    return str(value) if isinstance(value, str | EnumValue) else value


def _read(rt: Runtime, instance: Instance, variable: Variable) -> Any:
    if variable.getter:
        return getattr(instance, variable.getter.slot)(rt)
    return getattr(instance, variable.attribute, None)


@lru_cache(maxsize=4)
def invocables_of(program: "Program") -> Invocables:
    return Invocables(program)
