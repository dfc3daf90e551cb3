"""The types that the language itself needs, and what every object, enum and exception can do."""

from copy import copy
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from sfsim.apex.registry import apex, declare, declare_interface
from sfsim.apex.runtime.exceptions import ApexError, ExceptionValue
from sfsim.apex.runtime.hashing import hash_code
from sfsim.apex.runtime.operators import equal
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.text import plain_text
from sfsim.apex.runtime.values import BoxedId, Instance, Long, type_of
from sfsim.apex.types import EnumValue, Type, TypeKind

_PRIMITIVES = {
    "Blob": bytes,
    "Boolean": bool,
    "Date": date,
    "Datetime": datetime,
    "Decimal": Decimal,
    "Double": float,
    "Id": BoxedId,
    "Integer": int,
    "Long": Long,
    "String": str,
    "Time": time,
}
for _name, _python in _PRIMITIVES.items():
    declare(_name, kind=TypeKind.PRIMITIVE, python=_python)
declare("void", kind=TypeKind.PRIMITIVE)
declare("Object")
declare("Class")
declare("Enum")
declare("Exception")
declare("SObject")
declare("System.Type", python=Type)
declare("List<T>", implements=["Iterable<T>"])
declare("Set<T>", implements=["Iterable<T>"])
declare("Map<K,V>")
declare_interface("System.Iterable<T>")
declare_interface("System.Iterator<T>")
declare_interface("System.Comparable", "Integer Comparable.compareTo(Object)")
declare_interface("System.Comparator<T>", "Integer Comparator.compare(T, T)")


@apex("String Object.toString()", overridable=True)
def to_string(rt: Runtime, value: Any) -> str:
    return plain_text(rt, value)


@apex("Boolean Object.equals(Object)", overridable=True)
def equals(value: Any, other: Any) -> bool:
    """Unlike `==`, this tells numbers of different types apart."""
    if isinstance(value, Instance):
        return value is other
    if isinstance(value, str):  # reported: held as an Object, it compares as `==` does
        return equal(value, other)
    return type_of(value).info is type_of(other).info and bool(value == other)


@apex("Integer Object.hashCode()", overridable=True)
def object_hash_code(rt: Runtime, value: Any) -> int:
    return rt.identity_of(value) if isinstance(value, Instance) else hash_code(rt, value)


@apex("Self Class.clone()")
def clone(instance: Instance) -> Instance:
    twin = copy(instance)
    vars(twin).pop("identity", None)
    return twin


@apex("static List<Self> Enum.values()")
def enum_values(owner: Type) -> list[EnumValue]:
    return list(owner.info.constants.values())


@apex("static Self Enum.valueOf(String?)")
def enum_value_of(owner: Type, name: str | None) -> EnumValue:
    if constant := owner.info.constants.get((name or "").lower()):
        return constant
    raise ApexError("System.NoSuchElementException", f"No enum value found called {name or 'null'}")


@apex("String Enum.name()")
def enum_name(constant: EnumValue) -> str:
    return constant.name


@apex("Integer Enum.ordinal()")
def enum_ordinal(constant: EnumValue) -> int:
    return constant.ordinal


@apex("String Exception.getMessage()", overridable=True)
def get_message(exception: ExceptionValue) -> str | None:
    return exception.message


@apex("void Exception.setMessage(String?)", overridable=True)
def set_message(exception: ExceptionValue, message: str | None) -> None:
    exception.message = message


@apex("Exception Exception.getCause()", overridable=True)
def get_cause(exception: ExceptionValue) -> ExceptionValue | None:
    return exception.cause


@apex("void Exception.initCause(Exception?)", overridable=True)
def init_cause(exception: ExceptionValue, cause: ExceptionValue | None) -> None:
    exception.cause = cause


@apex("Integer Exception.getLineNumber()", overridable=True)
def get_line_number(exception: ExceptionValue) -> int:
    return exception.line


@apex("String Exception.getStackTraceString()", overridable=True)
def get_stack_trace_string(exception: ExceptionValue) -> str:
    """Reported: its cause's lines follow its own."""
    return f"{exception.stack}\nCaused by\n{exception.cause.stack}" if exception.cause else exception.stack


@apex("String Exception.getTypeName()", overridable=True)
def get_type_name(exception: ExceptionValue) -> str:
    return str(exception.type)
