"""hashCode().

It matches Java's for text, numbers and collections, and never depends on Python's hash seed.
"""

from functools import reduce
from typing import Any

from sfsim.apex.runtime.operators import wrap_integer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.text import text_of
from sfsim.apex.runtime.utf16 import units
from sfsim.apex.runtime.values import HASH_CODE, ApexSet, Instance


def _combined(start: int, parts: Any) -> int:
    return wrap_integer(reduce(lambda total, part: (31 * total + part) % 2**32, parts, start))


def hash_code(rt: Runtime, value: Any) -> int:
    if value is None:
        return 0
    if isinstance(value, bool):
        return 1231 if value else 1237
    if isinstance(value, int):
        return value if type(value) is int else wrap_integer(value ^ (value % 2**64 >> 32))
    if isinstance(value, Instance):
        override = getattr(value, HASH_CODE, None)
        return int(override(rt) or 0) if override else rt.identity_of(value)
    if isinstance(value, list):
        return _combined(1, (hash_code(rt, item) for item in value))
    if isinstance(value, ApexSet):
        return wrap_integer(sum(hash_code(rt, item) for item in value))
    if isinstance(value, dict):
        return wrap_integer(sum(hash_code(rt, key) ^ hash_code(rt, item) for key, item in value.items()))
    text = getattr(value, "hashed_as", None) or text_of(rt, value)
    return _combined(0, map(ord, units(text)))
