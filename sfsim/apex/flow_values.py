"""Converting values as they pass from a flow to Apex, and from Apex to a flow."""

from decimal import Decimal
from typing import Any

from sfsim.apex import types
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.runtime.casts import converted
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, Instance
from sfsim.apex.types import EnumValue, Variable, list_of, sobject_type
from sfsim.database.dml.validating import formulas_of
from sfsim.errors import Unsupported
from sfsim.flows.values import ApexObject, FlowRecord
from sfsim.records.record import Record

_DEPTH_MAX = 50  # of objects within objects, which may refer to one another


def instance_variables(info: types.TypeInfo) -> dict[str, Variable]:
    ancestors = (each for each in reversed(info.ancestors) if isinstance(each, UserClass))
    return {name: v for each in ancestors for name, v in each.variables.items() if not v.is_static}


def annotated_variables(info: types.TypeInfo, *annotations: str) -> dict[str, Variable]:
    members = instance_variables(info).items()
    return {k: v for k, v in members if v.declaration and any(map(v.declaration.modifiers.has, annotations))}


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
    members = instance_variables(info)
    for name, given in value.members.items():
        if (given is not None or original is not None) and (variable := members.get(name)):
            member = to_apex(rt, given, variable.type)
            if variable.setter:
                getattr(instance, variable.setter.slot)(rt, member)
            elif not variable.getter:
                setattr(instance, variable.attribute, member)
    return instance


def _is_same(first: Any, second: Any) -> bool:
    """Compare field by field. `==` will not do, because a flow takes two records with one Id as equal."""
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
        members = annotated_variables(value.info, "@invocablevariable", "@auraenabled").items()
        values = {name: from_apex(rt, _read(rt, value, each), depth + 1) for name, each in members}
        return ApexObject(value.info.name, values, value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(str(value))
    return str(value) if isinstance(value, str | EnumValue) else value


def _read(rt: Runtime, instance: Instance, variable: Variable) -> Any:
    if variable.getter:
        return getattr(instance, variable.getter.slot)(rt)
    return getattr(instance, variable.attribute, None)
