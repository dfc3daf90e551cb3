"""Boolean, Integer, Long and Double."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from sfsim.apex.registry import apex
from sfsim.apex.runtime.operators import to_decimal, to_double, to_integer, to_long
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.text import text_of
from sfsim.apex.runtime.values import Long
from sfsim.apex.stdlib.strings.parts import trim
from sfsim.errors import TypeException
from sfsim.locales import number_text

DECIMAL_SYNTAX = r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d{1,9})?"
_WHOLE = re.compile(r"([+-]?)0*(\d{1,19})")
_DOUBLE = re.compile(rf"({DECIMAL_SYNTAX})[dDfF]?|([+-]?(?:NaN|Infinity))", re.ASCII)
_NUMBERS = (int, Long, float, Decimal)


def invalid(rt: Runtime, kind: str, value: Any) -> NoReturn:
    raise TypeException(f"Invalid {kind}: {text_of(rt, value)}")


@apex("static Boolean Boolean.valueOf(String)", "static Boolean Boolean.valueOf(Object)")
def boolean_value_of(rt: Runtime, value: Any) -> bool | None:
    if isinstance(value, str):
        return value.lower() == "true"
    return value if value is None or isinstance(value, bool) else invalid(rt, "boolean", value)


def _whole(value: Any, bits: int) -> int | None:
    parts = _WHOLE.fullmatch(value) if isinstance(value, str) else None
    if parts and -(2 ** (bits - 1)) <= (number := int(parts[1] + parts[2])) < 2 ** (bits - 1):
        return number
    return None


@apex("static Integer Integer.valueOf(Object)")
def integer_of_object(rt: Runtime, value: Any) -> int | None:
    """Reported: text may have a fraction here."""
    return integer_value_of(rt, re.sub(r"(?<=\d)\.\d+$", "", value) if isinstance(value, str) else value)


@apex("static Integer Integer.valueOf(String)")
def integer_value_of(rt: Runtime, value: Any) -> int | None:
    if value is None or type(value) in _NUMBERS:
        return to_integer(value)
    number = _whole(value, 32)
    return invalid(rt, "integer", value) if number is None else number


@apex("static Long Long.valueOf(String)")
def long_value_of(rt: Runtime, text: str) -> int:
    """Reported: a fraction of zeros is allowed."""
    number = _whole(re.sub(r"\.0+$", "", text), 64)
    return invalid(rt, "long", text) if number is None else number


@apex("static Double Double.valueOf(String)", "static Double Double.valueOf(Object)")
def double_value_of(rt: Runtime, value: Any) -> float | None:
    if value is None or type(value) in _NUMBERS:
        return to_double(value)
    parts = _DOUBLE.fullmatch(trim(value)) if isinstance(value, str) else None
    return float(parts[1] or parts[2]) if parts else invalid(rt, "double", value)


apex("Integer Long.intValue()", "Integer Double.intValue()", "Integer Decimal.intValue()")(to_integer)
apex("Long Double.longValue()", "Long Decimal.longValue()")(to_long)
apex("Double Decimal.doubleValue()")(to_double)


@apex("Long Double.round()", "static Long Math.roundToLong(Double)")
def round_double(number: float) -> Long | None:
    """Halves round up, as in Java."""
    return to_long(math.floor(Fraction(number) + Fraction(1, 2)) if abs(number) < 2**53 else number)


@apex(*(f"String {owner}.format()" for owner in ("Integer", "Long", "Double", "Decimal")), cpu_us=10)
def format_number(rt: Runtime, number: int | float | Decimal) -> str:
    return number_text(to_decimal(number) or Decimal(0), rt.user.locale)
