"""The arguments of a job's constructor.

They are read from a command line, and remembered so that a schedule can be exported as the same call.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from sfsim.apex import types
from sfsim.apex.classes import UserClass
from sfsim.apex.runtime.operators import wrap_integer
from sfsim.apex.runtime.values import Instance, Long, plain_value
from sfsim.apex.types import Method, Type, TypeKind
from sfsim.errors import InputError
from sfsim.packages.arguments import PLAIN, read_as
from sfsim.schema.ids import to_id

_PYTHON_TYPES: dict[Type, type] = {
    types.BOOLEAN: bool,
    types.INTEGER: int,
    types.LONG: int,
    types.DECIMAL: Decimal,
    types.DOUBLE: float,
    types.DATE: date,
    types.DATETIME: datetime,
    types.ID: str,
    types.STRING: str,
}
# If text fits several constructors, the earliest type wins, so "7" is a number and not a String.
_PREFERENCE = list(_PYTHON_TYPES)


def choose_constructor(info: UserClass, args: Sequence[object]) -> tuple[Method, list[object]]:
    """The constructor that fits the arguments best, and the arguments converted to its parameter types."""
    fitting = []
    for constructor in info.constructors if not info.has("abstract") else ():
        try:
            values = [_as_type(*pair) for pair in zip(args, constructor.parameters, strict=True)]
        except ValueError:
            continue
        ranks = [_rank(*pair) for pair in zip(args, constructor.parameters, strict=True)]
        fitting.append((ranks, constructor, values))
    if fitting:
        return min(fitting, key=lambda each: each[0])[1:]
    usage = " or ".join(f"{info.name}({', '.join(map(str, each.parameters))})" for each in info.constructors)
    raise InputError(
        f"{info.name} has no constructor for ({', '.join(map(repr, args))})",
        fix=f"it takes {usage}; make a job that needs other values in anonymous Apex",
    )


def _rank(value: object, of: Type) -> int:
    if not isinstance(value, str) and type(value) is _PYTHON_TYPES.get(of):
        return -1
    return (
        _PREFERENCE.index(of) if of in _PYTHON_TYPES else 0 if of.kind is TypeKind.ENUM else len(_PREFERENCE)
    )


def _as_type(value: object, of: Type) -> object:
    if value is None or value == "null":
        return None
    if of.kind is TypeKind.ENUM and str(value).lower() in of.info.constants:
        return of.info.constants[str(value).lower()]
    if of is types.OBJECT and isinstance(value, PLAIN):
        return value
    if of not in _PYTHON_TYPES or (of is types.BOOLEAN and str(value).lower() not in ("true", "false")):
        raise ValueError(value)
    typed = read_as(_PYTHON_TYPES[of], value)
    if (of is types.INTEGER and wrap_integer(typed) != typed) or (of is types.ID and not to_id(typed)):
        raise ValueError(value)
    if isinstance(typed, datetime):
        return typed.astimezone(UTC) if typed.tzinfo else typed.replace(tzinfo=UTC)
    return Long(typed) if of is types.LONG else to_id(typed) if of is types.ID else typed


def construct(
    constructor: Callable[..., Instance], instance: Instance, rt: object, *args: object
) -> Instance:
    """Run a constructor, and remember its arguments if all are plain values."""
    constructor(instance, rt, *args)
    if all(isinstance(argument, PLAIN) for argument in args):
        instance.made_with = (args, _snapshot(instance))
    return instance


def remembered(instance: Instance) -> Sequence[object] | None:
    """The arguments that made this instance.

    None if it has changed since, because they would then make a different job.
    """
    if instance.made_with is None or instance.made_with[1] != _snapshot(instance):
        return None
    return list(map(plain_value, instance.made_with[0]))


def _snapshot(instance: Instance) -> dict[str, object]:
    def shallow(value: Any) -> object:
        if isinstance(value, Instance):
            return id(value), value.fields()
        return value.copy() if isinstance(value, list | dict) else value

    return {name: shallow(value) for name, value in instance.fields().items()}
