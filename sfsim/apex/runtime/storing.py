"""Type checks on what goes into a collection.

A List<Account> refuses a Contact, even when it is held as a List<SObject>.
"""

from collections.abc import Collection
from typing import Any

from sfsim.apex.runtime.casts import converted, is_instance
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, ApexSet, type_of
from sfsim.apex.types import ID, OBJECT, Type
from sfsim.errors import TypeException

ELEMENT_US = 0.05  # assumed: copying or comparing one element, in the platform's own code
_BYTES_PER_ELEMENT = 4  # only to decide when the heap is measured again


def stored(value: Any, into: Type) -> Any:
    """Check and convert a value that becomes an element of a list or set, or a value of a map."""
    wanted = into.args[-1]
    if value is None or wanted is OBJECT:
        return value
    if not (is_instance(value, wanted) or (wanted is ID and isinstance(value, str))):
        raise TypeException(f"Collection store exception adding {type_of(value)} to {into}")
    return converted(value, wanted)


def charge_copy(rt: Runtime, count: int) -> None:
    rt.spend(count * ELEMENT_US)
    rt.allocate(count * _BYTES_PER_ELEMENT)


def all_stored(rt: Runtime, source: ApexList | ApexSet, into: Type) -> Collection[Any]:
    charge_copy(rt, len(source))
    return source if source.type.args == into.args else [stored(value, into) for value in source]
