"""The arguments of a Python job's constructor.

They are read from a command line, and remembered so that a schedule can be exported as the same call.
"""

import inspect
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from sfsim.errors import InputError

ARGUMENTS = "_sfsim_arguments"
PLAIN = (type(None), bool, int, float, str, Decimal, date)


def is_plain(value: object) -> bool:
    """A primitive, or a collection of them."""
    if type(value) is dict:
        value = [*value, *value.values()]
    return (
        all(isinstance(v, PLAIN) for v in value)
        if isinstance(value, list | set | tuple)
        else isinstance(value, PLAIN)
    )


def constructor_signature(cls: type) -> inspect.Signature:
    constructor = inspect.getattr_static(cls, "__init__")
    if constructor is object.__init__:
        return inspect.Signature()
    signature = inspect.signature(constructor, eval_str=True)
    return signature.replace(parameters=list(signature.parameters.values())[1:])


def converted(cls: type, args: Sequence[object]) -> list[object]:
    """Convert the arguments to the types in the constructor's annotations."""
    signature = constructor_signature(cls)
    usage = f"it takes {cls.__name__}{signature.replace(return_annotation=signature.empty)}"
    try:
        bound = signature.bind(*args)
    except TypeError as error:
        raise InputError(f"{cls.__name__}: {error}", fix=usage) from None
    for name, value in bound.arguments.items():
        parameter = signature.parameters[name]
        if parameter.annotation is not parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            try:
                bound.arguments[name] = _as_type(value, parameter.annotation)
            except ValueError:
                raise InputError(f"{cls.__name__}: {value!r} does not fit {name}", fix=usage) from None
    return list(bound.args)


def _as_type(value: object, annotation: Any) -> object:
    if type(value) is annotation or not isinstance(value, PLAIN):
        return value
    return read_as(annotation, None if value == "null" and annotation is not str else value)


def read_as(kind: Any, value: object) -> Any:
    """Convert a value to the type `kind`. Raises ValueError."""
    from pydantic import TypeAdapter  # slow to import, and only a command line needs it

    return TypeAdapter(kind).validate_python(value)


def attributes(instance: object) -> dict[str, object]:
    found = vars(instance).copy()
    found.pop(ARGUMENTS, None)
    return found


def remember_arguments(instance: object, arguments: Sequence[object] | None) -> None:
    """Note that these arguments make the instance as it is now."""
    if arguments is not None and (snapshot := _snapshot(instance)):
        vars(instance)[ARGUMENTS] = (tuple(arguments), snapshot)


def remembered_arguments(instance: object) -> Sequence[object] | None:
    """The arguments that made this instance.

    None if it has changed since, because they would then make a different job.
    """
    arguments, snapshot = vars(instance).get(ARGUMENTS, (None, None))
    return arguments if snapshot and snapshot == _snapshot(instance) else None


def _snapshot(instance: object) -> str | None:
    try:
        return repr(attributes(instance))
    except Exception:  # too deep, or a __repr__ of the package's own has failed
        return None


def plain_arguments(cls: type, args: Sequence[object], kwargs: Mapping[str, object]) -> list[object] | None:
    """The arguments by position, or None unless all are plain values."""
    if kwargs:
        bound = constructor_signature(cls).bind(*args, **kwargs)
        bound.apply_defaults()
        if bound.kwargs:
            return None
        args = bound.args
    return list(args) if all(isinstance(value, PLAIN) for value in args) else None
