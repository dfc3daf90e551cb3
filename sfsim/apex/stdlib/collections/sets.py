"""Set."""

from collections.abc import Iterable
from operator import contains
from typing import Any

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.storing import ELEMENT_US, all_stored
from sfsim.apex.runtime.values import ApexList, ApexSet
from sfsim.apex.types import Type

apex("Boolean Set.contains(T)", "Boolean Map.containsKey(K)")(contains)


@apex("new Set()")
def new_set(owner: Type) -> ApexSet:
    return ApexSet(owner)


@apex("new Set(List<T>)", "new Set(Set<T>)")
def new_set_from(rt: Runtime, owner: Type, source: ApexList | ApexSet) -> ApexSet:
    return ApexSet(owner, all_stored(rt, source, owner))


@apex("Self Set.clone()")
def clone(rt: Runtime, items: ApexSet) -> ApexSet:
    return new_set_from(rt, items.type, items)


@apex("Boolean Set.add(T)")
def add(items: ApexSet, value: Any) -> bool:
    if items.readers or items.read_only:
        items.check_changeable()
    size = len(items)
    items[value] = None
    return len(items) > size


@apex("Boolean Set.addAll(List<T>)", "Boolean Set.addAll(Set<T>)")
def add_all(rt: Runtime, items: ApexSet, source: ApexList | ApexSet) -> bool:
    items.check_changeable()
    size = len(items)
    items.include(all_stored(rt, source, items.type))
    return len(items) > size


@apex("Boolean Set.containsAll(List<T>)", "Boolean Set.containsAll(Set<T>)")
def contains_all(rt: Runtime, items: ApexSet, source: ApexList | ApexSet) -> bool:
    return all(value in items for value in all_stored(rt, source, items.type))


@apex("Boolean Set.remove(T)")
def remove(items: ApexSet, value: Any) -> bool:
    return _remove_each(items, (value,))


@apex("Boolean Set.removeAll(List<T>)", "Boolean Set.removeAll(Set<T>)")
def remove_all(rt: Runtime, items: ApexSet, source: ApexList | ApexSet) -> bool:
    return _remove_each(items, tuple(all_stored(rt, source, items.type)))


@apex("Boolean Set.retainAll(List<T>)", "Boolean Set.retainAll(Set<T>)")
def retain_all(rt: Runtime, items: ApexSet, source: ApexList | ApexSet) -> bool:
    kept = new_set_from(rt, items.type, source)
    rt.spend(len(items) * ELEMENT_US)
    return _remove_each(items, [value for value in items if value not in kept])


def _remove_each(items: ApexSet, values: Iterable[Any]) -> bool:
    items.check_changeable()
    size = len(items)
    for value in values:
        if value in items:
            del items[value]
    return len(items) < size
