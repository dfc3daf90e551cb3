"""Platform Cache. A transaction keeps its changes apart, and they reach the org's cache when it commits.

Values stay until they expire. Salesforce also evicts them when a partition is full, and sfsim does not.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from sfsim.apex.classes import UserClass
from sfsim.apex.registry import (
    apex,
    declare,
    declare_enum,
    declare_exception,
    declare_interface,
    library_slot,
)
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.holders import ValueObject
from sfsim.apex.stdlib.reflection import new_instance
from sfsim.apex.types import Type
from sfsim.errors import Unsupported
from sfsim.scheduler.serialization import restore, store_value
from sfsim.schema.unknowns import assumed
from sfsim.store.states import StateTable
from sfsim.store.table import Table

_TTL_MIN_S = 300
_ITEM_MAX = 100 * 1024
_KEY_LENGTH_MAX = 50
_INVALID = "cache.InvalidParamException"
_CALL_US = 100  # assumed


@dataclass
class Partition(ValueObject):
    name: str  # such as local.Orders
    allocated_mb: int

    scope = "Org"
    cache_type = "Organization"
    ttl_default_s = 86_400
    ttl_max_s = 172_800


class SessionPartition(Partition):
    scope = cache_type = "Session"
    ttl_default_s = ttl_max_s = 28_800


class _Entry(TypedDict):
    value: str
    ends_ms: int


_ENTRIES = StateTable[_Entry]("org cache")


class _Changes(dict[str, _Entry | None]):
    """This transaction's changes, by full key. None means that the key was removed."""


declare_enum("cache.Visibility", "ALL NAMESPACE")
_BUILDER = declare_interface("cache.CacheBuilder", "Object cache.CacheBuilder.doLoad(String)")
declare("cache.Partition")
for _name in ("Cache", "InvalidCacheBuilder", "InvalidParam", "ItemSizeLimitExceeded"):
    declare_exception(f"cache.{_name}Exception")


def _failure(kind: type[Partition], message: str) -> ApexError:
    return ApexError(f"cache.{kind.scope}.{kind.scope}CacheException", message)


def _partition(rt: Runtime, kind: type[Partition], name: str | None) -> Partition:
    """The named partition or, without a name, the default one. The error messages are assumed."""
    rows = rt.db.store.table("PlatformCachePartition").scan()
    namespace, _, bare = (name or "").lower().rpartition(".")
    for row in rows if namespace in ("", "local", *rt.program.namespaces) else ():
        if row["DeveloperName"].lower() == bare if name is not None else row.get("IsDefaultPartition"):
            parts = rt.db.store.table("PlatformCachePartitionType").where(
                "PlatformCachePartitionId", row["Id"]
            )
            size = sum(
                part.get("AllocatedCapacity", 0) for part in parts if part["CacheType"] == kind.cache_type
            )
            return kind(f"local.{row['DeveloperName']}", size)
    raise _failure(kind, f"Invalid partition: {name or 'the org has no default partition'}")


def _entries(rt: Runtime, partition: Partition) -> tuple[_Changes, Table[_Entry] | Mapping[str, _Entry]]:
    """This transaction's changes, and what the org holds. A test starts with an empty cache."""
    if rt.in_test:
        return rt.state(_Changes), {}
    if isinstance(partition, SessionPartition):
        raise Unsupported("the session cache outside a test")
    txn, table = rt.txn, rt.db.store.state(_ENTRIES)
    if _Changes not in txn.statics:
        changes = txn.statics[_Changes] = _Changes()
        txn.on_end(lambda: _keep(table, changes) if txn.committed else None)
    return txn.statics[_Changes], table


def _keep(table: Table[_Entry], changes: _Changes) -> None:
    for key, entry in changes.items():
        if entry:
            table.put(key, entry)
        else:
            table.remove(key)


def _full_key(partition: Partition, key: str) -> str:
    return f"{partition.scope} {partition.name}.{key}"


def _checked(key: str | None) -> str:
    if not (key and key.isascii() and key.isalnum() and len(key) <= _KEY_LENGTH_MAX):
        raise ApexError(_INVALID, f"Invalid key '{key or ''}', value must be alphanumeric")
    return key


def _entry(rt: Runtime, partition: Partition, key: str) -> _Entry | None:
    changes, kept = _entries(rt, partition)
    entry = changes.get(full := _full_key(partition, key), kept.get(full))
    if entry and full not in changes and entry["ends_ms"] > rt.txn.now_ms:
        fix = "Salesforce may drop a value at any time, so the code has to cope with a miss"
        rt.txn.reach(assumed("cache hit", f"in {partition.name}", fix=fix))
    return entry if entry and entry["ends_ms"] > rt.txn.now_ms else None


def _read(rt: Runtime, partition: Partition, key: str) -> Any:
    entry = _entry(rt, partition, key)
    if entry is None:
        return None
    rt.allocate(len(entry["value"]))
    return restore(rt.txn, entry["value"])


def _write(rt: Runtime, partition: Partition, key: str, value: Any, *options: object) -> None:
    ttl_s = next((each for each in options if type(each) is int), 0) or partition.ttl_default_s
    if not _TTL_MIN_S <= ttl_s <= partition.ttl_max_s:
        raise ApexError(_INVALID, f"TTL must be between {_TTL_MIN_S} and {partition.ttl_max_s} seconds")
    if value is None:
        raise ApexError(_INVALID, "Value cannot be null")
    text = store_value(rt.txn, value)
    if len(text) > _ITEM_MAX:
        raise ApexError("cache.ItemSizeLimitExceededException", "Value exceeded maximum size limit (100KB)")
    if partition.allocated_mb:
        entry = _Entry(value=text, ends_ms=rt.txn.now_ms + ttl_s * 1000)
        _entries(rt, partition)[0][_full_key(partition, key)] = entry


def _drop(rt: Runtime, partition: Partition, key: str) -> bool:
    was_there = _entry(rt, partition, key) is not None
    _entries(rt, partition)[0][_full_key(partition, key)] = None
    return was_there


def _contains(rt: Runtime, partition: Partition, key: str) -> bool:
    return _entry(rt, partition, key) is not None


def _built_key(builder: Type, key: str) -> str:
    if not (builder.is_a(_BUILDER) and isinstance(builder.info, UserClass)):
        raise ApexError("cache.InvalidCacheBuilderException", f"{builder} does not implement CacheBuilder")
    return f"{builder}_B_{key}"


def _build(rt: Runtime, partition: Partition, key: str, builder: Type) -> Any:
    value = _read(rt, partition, _built_key(builder, key))
    if value is None:
        value = getattr(new_instance(rt, builder), library_slot("cache.CacheBuilder", "doLoad", 1))(rt, key)
        if value is not None:
            _write(rt, partition, _built_key(builder, key), value)
    return value


def _keys(rt: Runtime, partition: Partition) -> list[str]:
    changes, kept = _entries(rt, partition)
    prefix = _full_key(partition, "")
    keys = (full.removeprefix(prefix) for full in sorted({*changes, *kept}) if full.startswith(prefix))
    return [key for key in keys if _contains(rt, partition, key)]


def _used_percent(rt: Runtime, partition: Partition) -> float:
    size = sum(len(entry["value"]) for key in _keys(rt, partition) if (entry := _entry(rt, partition, key)))
    return min(100.0, 100 * size / (partition.allocated_mb * 1024 * 1024)) if size else 0.0


Operation = Callable[..., Any]
_BY_KEY: dict[str, Operation] = {
    "Boolean {}.contains(String?)": _contains,
    "Object {}.get(String?)": _read,
    "Boolean {}.remove(String?)": _drop,
    "void {}.put(String?, Object)": _write,
    "void {}.put(String?, Object, Integer)": _write,
    "void {}.put(String?, Object, cache.Visibility)": _write,
    "void {}.put(String?, Object, Integer, cache.Visibility, Boolean)": _write,
}
_BY_BUILDER: dict[str, Operation] = {
    "Object {}.get(Type, String?)": _build,
    "Boolean {}.remove(Type, String?)": lambda rt, at, key, builder: _drop(rt, at, _built_key(builder, key)),
}
_OF_WHOLE: dict[str, Operation] = {
    "Set<String> {}.getKeys()": _keys,
    "Long {}.getNumKeys()": lambda rt, partition: len(_keys(rt, partition)),
    "String {}.getName()": lambda rt, partition: partition.name,
    "Double {}.getCapacity()": _used_percent,
    "Boolean {}.isAvailable()": lambda rt, partition: rt.in_test or partition.scope == "Org",
}


def _declare_partition_methods() -> None:
    for signature, run in _BY_KEY.items():
        apex(signature.format("cache.Partition"), cpu_us=_CALL_US)(
            lambda rt, at, key, *rest, run=run: run(rt, at, _checked(key), *rest)
        )
    for signature, run in _BY_BUILDER.items():
        apex(signature.format("cache.Partition"), cpu_us=_CALL_US)(
            lambda rt, at, builder, key, run=run: run(rt, at, _checked(key), builder)
        )
    for signature, run in _OF_WHOLE.items():
        apex(signature.format("cache.Partition"))(run)


def _declare_scope(kind: type[Partition]) -> None:
    """Declare Cache.Org or Cache.Session. Their keys may name a partition, as in local.Orders.total."""
    owner = f"cache.{kind.scope}"

    def located(rt: Runtime, key: str | None) -> tuple[Partition, str]:
        name, _, bare = (key or "").rpartition(".")
        return _partition(rt, kind, name or None), _checked(bare)

    declare(owner)
    declare(f"{owner}Partition", python=kind, extends="cache.Partition")
    declare_exception(f"{owner}.{kind.scope}CacheException")
    apex(f"static Integer {owner}.MAX_TTL_SECS")(lambda: kind.ttl_max_s)
    apex(f"static {owner}Partition {owner}.getPartition(String)")(lambda rt, name: _partition(rt, kind, name))
    for signature, run in _BY_KEY.items():
        apex(f"static {signature.format(owner)}", cpu_us=_CALL_US)(
            lambda rt, key, *rest, run=run: run(rt, *located(rt, key), *rest)
        )
    for signature, run in _BY_BUILDER.items():
        apex(f"static {signature.format(owner)}", cpu_us=_CALL_US)(
            lambda rt, builder, key, run=run: run(rt, *located(rt, key), builder)
        )
    for signature, run in _OF_WHOLE.items():
        apex(f"static {signature.format(owner)}")(lambda rt, run=run: run(rt, _partition(rt, kind, None)))


_declare_partition_methods()
_declare_scope(Partition)
_declare_scope(SessionPartition)
