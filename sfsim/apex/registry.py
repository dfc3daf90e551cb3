"""Declaring the library. The checker, the compiler, the meter and the coverage page all read these entries.

    @apex("String String.left(Integer)")                 an instance method: the function takes the receiver
    @apex("static Integer Math.mod(Integer, Integer)")   a static method
    @apex("new HttpRequest()")                           a constructor: the function returns the value
    @apex("static Double Math.PI")                       a property's getter
    @apex("set Boolean Database.DMLOptions.optAllOrNone")  its setter

The function is called with the receiver, if there is one, and then the arguments.

- If its first parameters are named `rt` or `owner`, it is also given the Runtime, or the Type that the member
  was reached through.
- A null receiver or argument throws before the function runs. A parameter accepts null only if its type is
  Object or a type variable, or ends in `?`.
- A `?` after the owner changes the message for a null receiver to the one for a null argument.
- It may return a plain list, set, dict or int, which becomes the declared collection or Long.
- Besides a type's own variables, a signature may use `Self` for the receiver's type, and `Triggered` for the
  object of the trigger that is being compiled (SObject outside a trigger).
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar

from sfsim.apex.types import (
    ENUM,
    EXCEPTION,
    OBJECT,
    VOID,
    JobWorkKind,
    Method,
    Type,
    TypeInfo,
    TypeKind,
    Variable,
    library_type,
    sobject_type,
    type_key,
)
from sfsim.schema.standard import standard_schema

Function = TypeVar("Function", bound=Callable[..., Any])


LIBRARY: dict[str, TypeInfo] = {}  # by type_key; filled once, when sfsim.apex.stdlib is imported
PYTHON_TYPES: dict[type, Type] = {}  # the Apex type of the values of a Python class
FAMILIES: dict[str, Callable[[str], Type]] = {}  # see `declare_family`; by lower-case prefix

_VARIABLES = {name: TypeInfo(name, TypeKind.VARIABLE).type for name in ("T", "K", "V", "Self", "Triggered")}
_SIGNATURE = re.compile(
    r"(?P<static>static )?(?:(?P<new>new) (?P<made>[\w.]+)"
    r"|(?P<set>set )?(?P<type>\S+) (?P<owner>[\w.]+)(?P<argued>\?)?\.(?P<name>\w+))"
    r"(?:\((?P<parameters>.*)\))?"
)
Resolver = Callable[[str], Type]


def declare(
    name: str,
    *,
    kind: TypeKind = TypeKind.CLASS,
    python: type | tuple[type, ...] = (),
    extends: str | None = None,
    implements: Sequence[str] = (),
    is_virtual: bool = False,
    is_also_object: bool = False,
) -> Type:
    """Declare a library type under the name that Apex prints, such as "System.HttpRequest" or "Map<K,V>"."""
    name, _, parameters = name.removesuffix(">").partition("<")
    info = library_type(name).info
    assert type_key(name) not in LIBRARY, f"declared twice: {name}"
    LIBRARY[type_key(name)] = info
    info.name, info.kind, info.parameters = name, kind, tuple(filter(None, parameters.split(",")))
    info.parent = parse_type(extends) if extends else None
    info.interfaces = tuple(map(parse_type, implements))
    info.is_virtual, info.is_also_object = is_virtual, is_also_object
    for each in python if isinstance(python, tuple) else (python,):
        PYTHON_TYPES[each] = info.type
        if is_dataclass(each) and each.__hash__ is None:  # Any Apex value may be a map key.
            type.__setattr__(each, "__hash__", object.__hash__)
    return info.type


def declare_family(name: str, parameters: str, construct: Callable[..., Any]) -> None:
    """Declare that any name under this class, such as Flow.Interview.My_Flow, is a subclass.

    Each has one constructor.
    """

    @cache
    def member(key: str) -> Type:
        info = TypeInfo(f"{name}.{key}", TypeKind.CLASS)
        info.parent = library_type(name)
        signature = f"new {info.name}({parameters})"
        add_member(signature, construct, lambda each: info.type if each == info.name else declared_type(each))
        return info.type

    FAMILIES[f"{name.lower()}."] = member


def declare_enum(name: str, constants: str) -> Type:
    declared = declare(name, kind=TypeKind.ENUM, extends=ENUM.info.name)
    declared.info.name_constants(constants.split())
    return declared


def declare_exception(name: str) -> Type:
    return declare(name, extends=EXCEPTION.info.name)


def declare_interface(name: str, *signatures: str) -> Type:
    """Declare an interface that users implement.

    If a library object implements a method too, declare that method with `@apex(..., overridable=True)`.
    """
    declared = declare(name, kind=TypeKind.INTERFACE)
    for signature in signatures:
        add_member(signature, None, overridable=True)
    return declared


def apex(
    *signatures: str, cpu_us: float = 1, work: JobWorkKind | None = None, **flags: bool
) -> Callable[[Function], Function]:
    """Declare a function as the library members with these signatures.

    `cpu_us` is what a call costs. Give `work` if the method queries, saves, calls out or enqueues, so that
    `sfsim check` knows to look for it. `flags` are attributes of Method: `overridable`, `gives_rows` and
    `takes_query`.
    """

    def register(function: Function) -> Function:
        for signature in signatures:
            add_member(signature, function, declared_type, cpu_us=cpu_us, work=work, **flags)
        return function

    return register


# A bare name among these is the System class. The standard object is written Schema.Location.
_ALSO_OBJECTS = ("Address", "BusinessHours", "Domain", "Location", "Network", "Site")


@cache
def declared_type(name: str) -> Type:
    if name in _VARIABLES:
        return _VARIABLES[name]
    found = None if name in _ALSO_OBJECTS else standard_schema().get(name)
    standard = name == "AggregateResult" or (found and found.name == name)
    return sobject_type(name) if standard else library_type(name)


def parse_type(text: str, resolve: Resolver = declared_type) -> Type:
    name, _, arguments = text.removesuffix("?").removesuffix(">").partition("<")
    if not arguments:
        return resolve(name)
    return Type(resolve(name).info, tuple(parse_type(each, resolve) for each in _split(arguments)))


def _split(text: str) -> list[str]:
    """Split at the commas that are outside angle brackets."""
    parts: list[str] = []
    for piece in filter(None, text.split(",")):
        if parts and parts[-1].count("<") > parts[-1].count(">"):
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
    return parts


def leading_parameters(function: Callable[..., Any] | None) -> tuple[str, ...]:
    code = getattr(function, "__code__", None)
    leading = code.co_varnames[: min(code.co_argcount, 2)] if code else ()
    return tuple(name for name in leading if name in ("rt", "owner"))


def add_member(
    signature: str, function: Callable[..., Any] | None, resolve: Resolver = declared_type, **options: Any
) -> None:
    parts = _SIGNATURE.fullmatch(signature.replace(", ", ","))
    assert parts, f"not a signature: {signature}"
    owner = resolve(parts["made"] or parts["owner"]).info
    returns = owner.type if parts["new"] else parse_type(parts["type"], resolve)
    written = [parts["type"]] if parts["set"] else _split(parts["parameters"] or "")
    parameters = tuple(parse_type(text, resolve) for text in written)
    name = parts["name"] or owner.name
    method = Method(owner, name, parameters, returns, bool(parts["static"] or parts["new"]), **options)
    method.function, method.takes = function, leading_parameters(function)
    method.slot = library_slot(parts["made"] or parts["owner"], name, len(parameters))
    method.receiver_is_argument = bool(parts["argued"])
    method.nullable = tuple(
        bool(parts["set"]) or text.endswith("?") or each is OBJECT or each.kind is TypeKind.VARIABLE
        for text, each in zip(written, parameters, strict=True)
    )
    if parts["parameters"] is not None:
        overloads = owner.constructors if parts["new"] else owner.methods.setdefault(name.lower(), [])
        twin = any(
            (other.parameters, other.is_static) == (parameters, method.is_static) for other in overloads
        )
        assert not twin, f"declared twice: {signature}"
        overloads.append(method)
        return
    variable = owner.variables.setdefault(name.lower(), Variable(owner, name, returns, method.is_static))
    if parts["set"]:
        method.returns, variable.setter = VOID, method
    else:
        variable.getter = method


def library_slot(owner: str, name: str, arity: int) -> str:
    """The attribute in which a user's class holds its implementation or override of a library method."""
    return f"{type_key(owner)}.{name.lower()}/{arity}"
