"""Charging CPU time and heap for work on long text."""

from sfsim.apex.runtime.runtime import Runtime

_CHARACTERS_PER_US = 500  # assumed
_SHORT = 200


def charge_for_reading(rt: Runtime, length: int) -> None:
    if length > _SHORT:
        rt.spend(length / _CHARACTERS_PER_US)


def charge_for_making(rt: Runtime, length: int) -> None:
    """Call this before making a result that can be many times longer than its input."""
    if length > _SHORT:
        rt.allocate(length)
        charge_for_reading(rt, length)


def charge_for_text(rt: Runtime, text: str) -> str:
    """Charge for a result that has just been made, and return it."""
    charge_for_making(rt, len(text))
    return text
