"""Apex counts text in UTF-16 units, and Python in characters.

A String is split into units only to be indexed.
"""

import re
from functools import lru_cache

_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def units(text: str) -> str:
    """The text with one Python character for each unit."""
    return text if text.isascii() else _split_pairs(text)


def joined(text: str) -> str:
    """The reverse of `units`. A lone surrogate stays as it is."""
    return (
        text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    )


@lru_cache(maxsize=16)  # so that walking a long text by index stays linear
def _split_pairs(text: str) -> str:
    return _BEYOND_16_BITS.sub(lambda found: _pair(ord(found[0]) - 0x10000), text)


def _pair(offset: int) -> str:
    return chr(0xD800 + (offset >> 10)) + chr(0xDC00 + (offset & 0x3FF))
