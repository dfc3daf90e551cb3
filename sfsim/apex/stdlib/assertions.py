"""System.assert, its variants, and the Assert class. Apex cannot catch a failed assertion."""

from collections.abc import Callable
from datetime import datetime
from math import isnan
from operator import eq
from typing import Any, NoReturn

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.casts import is_instance
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.operators import equal
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.text import text_of
from sfsim.apex.runtime.values import type_of
from sfsim.apex.types import Type
from sfsim.schema.ids import to_id

declare("System.Assert")


def _of_assert(name: str, *parameters: str) -> list[str]:
    """The signatures of one assertion, with and without a message."""
    return [
        f"static void Assert.{name}({', '.join(each)})" for each in (parameters, (*parameters, "String?"))
    ]


def _of_system(name: str, *parameters: str) -> list[str]:
    return [f"static void System.{name}({', '.join(each)})" for each in (parameters, (*parameters, "Object"))]


def _same(expected: Any, actual: Any) -> bool:
    """Unlike `==`, this is case-sensitive.

    Reported: it ignores an Id's length (15 or 18) and milliseconds.
    """
    if isinstance(expected, datetime) and isinstance(actual, datetime):
        return expected.replace(microsecond=0) == actual.replace(microsecond=0)
    if isinstance(expected, float) and isinstance(actual, float) and isnan(expected):
        return isnan(actual)
    if not (isinstance(expected, str) and isinstance(actual, str)):
        return equal(expected, actual)
    short, long = sorted((expected, actual), key=len)
    return short == long or to_id(short) == long


@apex(*_of_assert("fail"))
def fail(rt: Runtime, *reasons: Any) -> NoReturn:
    parts = [text_of(rt, reason) for reason in reasons if reason is not None]
    raise ApexError("System.AssertException", ": ".join(["Assertion Failed", *parts]))


@apex(*_of_assert("isTrue", "Boolean"), *_of_system("assert", "Boolean"))
def is_true(rt: Runtime, condition: bool, message: Any = None) -> None:
    if not condition:
        fail(rt, message)


@apex(*_of_assert("isFalse", "Boolean"))
def is_false(rt: Runtime, condition: bool, message: str | None = None) -> None:
    if condition:
        fail(rt, message)


def _declare_comparisons(same: Callable[[Any, Any], bool], *pair: str) -> None:
    @apex(*_of_assert("areEqual", *pair), *_of_system("assertEquals", *pair))
    def are_equal(rt: Runtime, expected: Any, actual: Any, message: Any = None) -> None:
        if not same(expected, actual):
            fail(rt, message, f"Expected: {text_of(rt, expected)}, Actual: {text_of(rt, actual)}")

    @apex(*_of_assert("areNotEqual", *pair), *_of_system("assertNotEquals", *pair))
    def are_not_equal(rt: Runtime, unexpected: Any, actual: Any, message: Any = None) -> None:
        if same(unexpected, actual):
            fail(rt, message, f"Same value: {text_of(rt, actual)}")


# At run time an Id is just text, so only the declared types distinguish two Strings from two forms of one Id.
_declare_comparisons(eq, "String?", "String?")
for _pair in (("Object", "Object"), ("Id?", "String?"), ("String?", "Id?")):
    _declare_comparisons(_same, *_pair)


# The messages from here on are assumed.


@apex(*_of_assert("isNull", "Object"))
def is_null(rt: Runtime, value: Any, message: str | None = None) -> None:
    if value is not None:
        fail(rt, message or f"Expected: null, Actual: {text_of(rt, value)}")


@apex(*_of_assert("isNotNull", "Object"))
def is_not_null(rt: Runtime, value: Any, message: str | None = None) -> None:
    if value is None:
        fail(rt, message or "Instance expected to be a non null value")


@apex(*_of_assert("isInstanceOfType", "Object", "Type"))
def is_instance_of_type(rt: Runtime, value: Any, expected: Type, message: str | None = None) -> None:
    if not is_instance(value, expected):
        fail(rt, message or f"Expected an instance of {expected}, Actual: {type_of(value)}")


@apex(*_of_assert("isNotInstanceOfType", "Object", "Type"))
def is_not_instance_of_type(rt: Runtime, value: Any, unexpected: Type, message: str | None = None) -> None:
    if is_instance(value, unexpected):
        fail(rt, message or f"Expected no instance of {unexpected}, Actual: {type_of(value)}")
