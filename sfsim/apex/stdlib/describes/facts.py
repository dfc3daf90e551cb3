"""Declaring the members of a describe result.

Each is both a method and a property, like getName() and name.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from sfsim.apex.registry import apex


def declare_facts(owner: str, facts: Mapping[str, Callable[..., Any]]) -> None:
    """A key is a type and a method's name, as in "Boolean isCustom"."""
    for signature, function in facts.items():
        returns, method = signature.split()
        name = re.sub("^(get|is)", "", method)
        apex(f"{returns} {owner}.{method}()", f"{returns} {owner}.{name[0].lower()}{name[1:]}")(function)
