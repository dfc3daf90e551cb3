"""Tells the heap estimator what each kind of Apex value contains."""

from collections.abc import Iterable
from typing import Any

from sfsim.apex.classes import UserClass
from sfsim.apex.runtime.values import ApexList, ApexSet, Instance
from sfsim.apex.types import BOOLEAN, DATE, DATETIME, NUMBERS, EnumValue, Type
from sfsim.limits.costs import Costs
from sfsim.records.heap import Contents, heap_size, plain_contents

_SCALAR_TYPES = frozenset((*NUMBERS, BOOLEAN, DATE, DATETIME))


class OffHeap:
    """A library object whose contents the platform keeps in the database."""


_NOT_HELD = (EnumValue, Type, UserClass, type, OffHeap)


def reachable_bytes(roots: Iterable[object], costs: Costs) -> int:
    return heap_size(roots, costs, _contents)


def _contents(value: Any) -> Contents:
    if isinstance(value, ApexList | ApexSet):
        return len(value) if value.type.args[0] in _SCALAR_TYPES else value
    if isinstance(value, Instance):
        return value.fields().values()
    if isinstance(value, _NOT_HELD):
        return None
    if isinstance(value, dict | list) or not hasattr(value, "__dict__"):
        return plain_contents(value)
    # A library object. What it knows of the org, such as a field's definition, is not on the heap.
    return [held for held in vars(value).values() if isinstance(held, str | bytes | list | dict)]
