"""Map, and the set of its keys."""

from collections.abc import Iterator
from typing import Any, NoReturn

from sfsim.apex.registry import apex
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.storing import charge_copy, stored
from sfsim.apex.runtime.values import ApexList, ApexMap, IndirectSet
from sfsim.apex.types import ID, SOBJECT, STRING, Type, list_of, set_of
from sfsim.errors import FinalException, ListException, TypeException


class KeySet(IndirectSet):
    """A view: it shows the map's keys as they are now, and removing from it removes from the map."""

    __slots__ = ("_map",)

    def __init__(self, entries: ApexMap) -> None:
        self.type, self.readers, self.read_only = set_of(entries.type.args[0]), 0, entries.read_only
        self._map = entries

    def __iter__(self) -> Iterator[Any]:
        return iter(tuple(self._map))  # a loop over the keys may change the map

    def __len__(self) -> int:
        return len(self._map)

    def __contains__(self, key: object) -> bool:
        return key in self._map

    def __delitem__(self, key: object) -> None:
        del self._map[key]

    def clear(self) -> None:
        self._map.clear()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise FinalException("Collection is read-only")

    __setitem__ = update = _refuse


@apex("new Map()")
def new_map(owner: Type) -> ApexMap:
    return ApexMap(owner)


@apex("new Map(Map<K,V>)")
def new_map_from(rt: Runtime, owner: Type, source: ApexMap) -> ApexMap:
    entries = ApexMap(owner)
    put_all(rt, entries, source)
    return entries


@apex("new Map(List<V>)")
def new_map_by_id(rt: Runtime, owner: Type, records: ApexList) -> ApexMap:
    entries = ApexMap(owner)
    put_all_by_id(rt, entries, records, strict=True)
    return entries


@apex("Self Map.clone()")
def clone(rt: Runtime, entries: ApexMap) -> dict[Any, Any]:
    charge_copy(rt, len(entries))
    twin = entries.copy()  # The copy of a describe's map must ignore case too.
    return twin if isinstance(twin, ApexMap) else ApexMap(entries.type, twin)


@apex("V Map.get(K)")
def get(entries: ApexMap, key: Any) -> Any:
    return entries.get(key)


@apex("V Map.put(K, V)")
def put(owner: Type, entries: ApexMap, key: Any, value: Any) -> Any:
    if entries.read_only:
        entries.check_changeable()
    earlier = entries.get(key)
    is_as_declared = entries.type.args[1] is owner.args[1] or entries.type == owner
    entries[key] = value if is_as_declared else stored(value, entries.type)
    return earlier


@apex("void Map.putAll(Map<K,V>)")
def put_all(rt: Runtime, entries: ApexMap, source: ApexMap) -> None:
    entries.check_changeable()
    charge_copy(rt, len(source))
    if source.type == entries.type:
        entries.update(source)
    else:
        entries.update([(key, stored(value, entries.type)) for key, value in source.items()])


@apex("void Map.putAll(List<V>)")
def put_all_by_id(rt: Runtime, entries: ApexMap, records: ApexList, strict: bool = False) -> None:
    """Reported: only the constructor refuses a null or a repeated Id."""
    entries.check_changeable()
    key_type, value_type = entries.type.args
    if key_type not in (ID, STRING) or not value_type.is_a(SOBJECT):
        raise TypeException(f"Invalid initial type {records.type} for {entries.type}")
    charge_copy(rt, len(records))
    by_id: dict[str | None, Any] = {}
    fits = records.type.args[0].is_a(value_type)
    for index, record in enumerate(records):
        if record is None:
            null_pointer()
        record_id = dict.get(record, "Id") or dict.get(record, "id")  # an aggregate's alias, as it was typed
        if strict and (record_id is None or record_id in by_id):
            raise ListException(f"Row with {'duplicate' if record_id else 'null'} Id at index: {index}")
        by_id[record_id] = record if fits else stored(record, entries.type)
    entries.update(by_id)


@apex("V Map.remove(K)")
def remove(entries: ApexMap, key: Any) -> Any:
    entries.check_changeable()
    return entries.pop(key, None)


@apex("Set<K> Map.keySet()")
def key_set(entries: ApexMap) -> KeySet:
    return KeySet(entries)


@apex("List<V> Map.values()")
def values(rt: Runtime, entries: ApexMap) -> ApexList:
    charge_copy(rt, len(entries))
    return ApexList(list_of(entries.type.args[1]), entries.values())
