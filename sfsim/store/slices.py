"""Working through many rows a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def slices(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Like `itertools.batched`, which Python has only from 3.12 on."""
    following = iter(items)
    while some := list(islice(following, size)):
        yield some
