"""How names and text from users' files appear in a load's notes and errors."""

from collections.abc import Collection

from sfsim.words import some_of

_LISTED_MAX = 8
_QUOTED_MAX = 60


def listed(names: Collection[object]) -> str:
    return some_of(list(names), _LISTED_MAX)


def quoted(text: str) -> str:
    """Text from a file, short and without control characters."""
    return repr(text if len(text) <= _QUOTED_MAX else f"{text[:_QUOTED_MAX]}...")
