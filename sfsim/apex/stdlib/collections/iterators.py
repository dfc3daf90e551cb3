"""Iterable and Iterator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.heap import OffHeap
from sfsim.apex.runtime.operators import elements
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList


@dataclass(eq=False)
class ListIterator:
    """Iterates over a list.

    Any library object that is a Python iterator with `has_next` works as an Apex Iterator.
    """

    items: list[Any]
    position: int = 0

    def has_next(self) -> bool:
        return self.position < len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if not self.has_next():
            raise StopIteration
        self.position += 1
        return self.items[self.position - 1]


declare("System.ListIterator", python=ListIterator, implements=["Iterator"])


@apex("Iterator<T> Iterable.iterator()", overridable=True)
def iterator(rt: Runtime, source: object) -> ListIterator:
    return ListIterator(source if isinstance(source, ApexList) else list(elements(rt, source)))


@apex("Boolean Iterator.hasNext()", overridable=True)
def has_next(walker: ListIterator) -> bool:
    return walker.has_next()


@apex("T Iterator.next()", overridable=True)
def next_element(rt: Runtime, walker: ListIterator) -> Any:
    if not walker.has_next():
        raise ApexError("System.NoSuchElementException", "Iterator has no more elements.")
    element = next(walker)
    if isinstance(walker, OffHeap):
        rt.count_if_kept(element)
    return element
