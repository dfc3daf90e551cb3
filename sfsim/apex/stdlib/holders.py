"""Declaring library classes that only hold values, such as results and options."""

import re
from collections.abc import Callable, Sequence
from dataclasses import field, fields, make_dataclass
from typing import Any

from sfsim.apex.registry import PYTHON_TYPES, apex, declare, parse_type
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.types import Type

_PROPERTY = re.compile(r"([\w.]+(?:<\S+>)?) (\w+)")
_INPUT_CLASSES: dict[str, type] = {}  # each input class's dataclass, by its Apex name


class ValueObject:
    """The base of these classes. It prints as an object of a user's class does."""

    def __str__(self) -> str:
        of = PYTHON_TYPES[type(self)].info
        names = sorted({variable.name for each in of.ancestors for variable in each.variables.values()})
        parts = (f"{name}={shown(getattr(self, attribute_of(name)))}" for name in names)
        return f"{of.name.rpartition('.')[2]}:[{', '.join(parts)}]"


def shown(value: object) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(shown, value))})"
    if isinstance(value, bytes):
        return f"Blob[{len(value)}]"
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def attribute_of(name: str) -> str:
    """The dataclass field behind a property."""
    return re.sub("(?<=.)(?=[A-Z])", "_", name).lower()


def declare_value_class(
    name: str, python: type, properties: str, *, made_by_code: bool = False, methods: bool = True, **more: Any
) -> Type:
    """Declare a dataclass as a library class. `properties` looks like "Id id, Boolean success".

    With `methods`, each property also gets getter and setter methods. Apex can construct and change the
    object only if `made_by_code` is set.
    """
    declared = declare(name, python=python, **more)
    if made_by_code:
        apex(f"new {name}()")(lambda: python())
    for of, member in _PROPERTY.findall(properties):
        assert attribute_of(member) in [each.name for each in fields(python)], f"{name} lacks {member}"
        _declare_property(name, of, member, made_by_code, methods)
    return declared


def declare_input_class(
    name: str,
    properties: str,
    *,
    constructors: Sequence[str] = ("",),
    lists_start_empty: bool = False,
    methods: bool = True,
    **more: Any,
) -> type:
    """Declare a class that Apex constructs and fills in. Returns a new dataclass, whose fields start as null.

    Each of the `constructors` names the properties that it takes, such as "name, value". A class that
    `extends` another must be declared after it.
    """
    types = {member: of for of, member in _PROPERTY.findall(properties)}
    blanks = [(attribute_of(member), Any, _blank(of, lists_start_empty)) for member, of in types.items()]
    python = make_dataclass(
        name.rpartition(".")[2],
        blanks,
        bases=(_INPUT_CLASSES.get(more.get("extends", ""), ValueObject),),
        repr=False,
    )
    _INPUT_CLASSES[name] = python
    declare(name, python=python, **more)
    for member, of in types.items():
        _declare_property(name, of, member, settable=True, methods=methods)
    for taken in constructors:
        members = taken.replace(",", " ").split()
        parameters = ", ".join(f"{types[member]}?" for member in members)
        apex(f"new {name}({parameters})")(_constructor(python, list(map(attribute_of, members))))
    return python


def _blank(of: str, lists_start_empty: bool) -> Any:
    if lists_start_empty and of.startswith("List<"):
        return field(default_factory=lambda: ApexList(parse_type(of)))
    return None


def _constructor(python: type, attributes: list[str]) -> Callable[..., object]:
    return lambda *values: python(**dict(zip(attributes, values, strict=True)))


def _declare_property(owner: str, of: str, name: str, settable: bool, methods: bool) -> None:
    attribute, title = attribute_of(name), name[0].upper() + name[1:]
    getters, setters = [f"{of} {owner}.{name}"], [f"set {of} {owner}.{name}"]
    if methods:
        verbs = ("get", "is") if of == "Boolean" else ("get",)
        getters += [f"{of} {owner}.{verb}{title}()" for verb in verbs]
        setters.append(f"void {owner}.set{title}({of}?)")
    apex(*getters)(lambda holder: getattr(holder, attribute))
    if settable:
        apex(*setters)(lambda holder, value: setattr(holder, attribute, value))
