"""List."""

from typing import Any

from sfsim.apex.registry import apex
from sfsim.apex.runtime.operators import checked_index, get_element, set_element
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.storing import ELEMENT_US, all_stored, charge_copy, stored
from sfsim.apex.runtime.values import ApexList, ApexSet
from sfsim.apex.types import Type
from sfsim.errors import ListException

apex("Integer List.size()", "Integer Set.size()", "Integer Map.size()")(len)
apex("T List.get(Integer)")(get_element)


@apex("Boolean List.isEmpty()", "Boolean Set.isEmpty()", "Boolean Map.isEmpty()")
def is_empty(items: ApexList) -> bool:
    return not items


@apex("void List.clear()", "void Set.clear()", "void Map.clear()")
def clear(items: ApexList) -> None:
    items.check_changeable()
    items.clear()


@apex("new List()")
def new_list(owner: Type) -> ApexList:
    return ApexList(owner)


@apex("new List(Integer)")
def new_list_of_nulls(rt: Runtime, owner: Type, size: int) -> ApexList:
    if size < 0:
        raise ListException(f"Initial list size must not be negative: {size}")
    charge_copy(rt, size)
    return ApexList(owner, [None] * size)


@apex("new List(List<T>)", "new List(Set<T>)")
def new_list_from(rt: Runtime, owner: Type, source: ApexList | ApexSet) -> ApexList:
    return ApexList(owner, all_stored(rt, source, owner))


@apex("Self List.clone()")
def clone(rt: Runtime, items: ApexList) -> ApexList:
    return new_list_from(rt, items.type, items)


@apex("void List.add(T)")
def add(owner: Type, items: ApexList, value: Any) -> None:
    if items.readers or items.read_only:
        items.check_changeable()
    items.append(value if items.type.args[0] is owner.args[0] else stored(value, items.type))


@apex("void List.add(Integer, T)")
def insert(items: ApexList, index: int, value: Any) -> None:
    items.check_changeable()
    items.insert(checked_index(items, index), stored(value, items.type))


@apex("void List.addAll(List<T>)", "void List.addAll(Set<T>)")
def add_all(rt: Runtime, items: ApexList, source: ApexList | ApexSet) -> None:
    items.check_changeable()
    items.extend(tuple(all_stored(rt, source, items.type)))


@apex("void List.set(Integer, T)")
def set_at(items: ApexList, index: int, value: Any) -> None:
    set_element(items, index, stored(value, items.type))


@apex("T List.remove(Integer)")
def remove(items: ApexList, index: int) -> Any:
    items.check_changeable()
    return items.pop(checked_index(items, index))


@apex("Integer List.indexOf(T)")
def index_of(rt: Runtime, items: ApexList, value: Any) -> int:
    found = -1
    while True:
        try:
            found = items.index(value, found + 1)
        except ValueError:
            rt.spend(len(items) * ELEMENT_US)
            return -1
        if isinstance(items[found], bool) == isinstance(value, bool):  # Python treats True as equal to 1.
            rt.spend(found * ELEMENT_US)
            return found


@apex("Boolean List.contains(T)")
def contains(rt: Runtime, items: ApexList, value: Any) -> bool:
    return index_of(rt, items, value) >= 0
