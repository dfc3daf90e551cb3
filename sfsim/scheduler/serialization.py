"""Serializing a job. Each of its transactions gets a fresh copy, made without running a constructor.

The JSON text is a list of nodes, the first of which holds the value. Every mutable thing is a node and is
referred to by its position, so shared and circular references survive, and deep nesting uses no stack.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple, cast

from sfsim.database.code import DeployedClass, Storable
from sfsim.database.transaction import Transaction
from sfsim.errors import LimitException, SerializationException, TypeException
from sfsim.limits.table import JOB_SIZE_MAX
from sfsim.records.record import Record
from sfsim.schema.objects import SObjectType

_SCALARS: dict[type, tuple[str, Callable[[Any], str], Callable[[str], object]]] = {
    Decimal: ("decimal", str, Decimal),
    date: ("date", date.isoformat, date.fromisoformat),
    datetime: ("datetime", datetime.isoformat, datetime.fromisoformat),
    time: ("time", time.isoformat, time.fromisoformat),
    bytes: ("bytes", lambda data: b64encode(data).decode(), b64decode),
}
_SCALAR_TYPES = tuple(_SCALARS)
_SCALAR_READERS = {tag: read for tag, _, read in _SCALARS.values()}
_JSON_TYPES = frozenset((type(None), bool, int, float, str))
_COLLECTIONS = {"list": list, "set": set, "dict": dict}
_SHORT_JOB = 1_000
_EMPTY_LIST = '[["list","",[["node",1]]],["list","",[]]]'
_HASHING = (dict, set)
_to_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


class _SimpleJob(NamedTuple):
    """A job that holds nothing mutable, as most do. All its copies can share the values of its fields."""

    class_name: str
    fields: Mapping[str, object]


def store_job(txn: Transaction, deployed: DeployedClass, instance: object) -> str:
    text = store_value(txn, instance)
    if len(text) > JOB_SIZE_MAX:
        raise LimitException(f"Batchable instance is too big: {deployed.unit.full_name}")
    return text


def store_value(txn: Transaction, value: object) -> str:
    if type(value) is list and not value:  # the arguments of most jobs
        return _EMPTY_LIST
    return _to_json(_Writer(txn).nodes(value))


def restore(txn: Transaction, text: str) -> Any:
    nodes = _parsed_short(text) if len(text) <= _SHORT_JOB else json.loads(text)
    if isinstance(nodes, _SimpleJob):
        deployed = _storable(txn, nodes.class_name)
        deployed.fill(instance := deployed.blank(txn), nodes.fields)
        return instance
    made = [_blank(txn, kind, name) for kind, name, _ in nodes]
    # Fill in the last nodes first, and sets and maps after the rest, because a key must be complete before it
    # is hashed.
    last_first = zip(reversed(nodes), reversed(made), strict=True)
    for (kind, name, content), blank in sorted(last_first, key=lambda pair: _hashes(pair[1])):
        values = _decode_all(made, content)
        if kind == "list":
            blank.extend(values)
        elif kind == "set":
            blank.update(values)
        elif kind == "instance":
            _storable(txn, name).fill(blank, dict(zip(values, values, strict=True)))
        else:
            dict.update(blank, zip(values, values, strict=True))
    return made[0][0]


@lru_cache(maxsize=256)
def _parsed_short(text: str) -> _SimpleJob | list[Any]:
    """Return the job, or else the nodes. The result is shared, so it must not be changed."""
    nodes: list[Any] = json.loads(text)
    # A second mention of a node may be the job's reference to itself.
    if (
        len(nodes) != 2
        or nodes[0][2] != [["node", 1]]
        or nodes[1][0] != "instance"
        or text.count('"node"') > 1
    ):
        return nodes
    _, name, content = nodes[1]
    values = _decode_all([], content)
    return _SimpleJob(name, dict(zip(values, values, strict=True)))


def _decode_all(made: list[Any], content: list[Any]) -> Iterator[Any]:
    return map(partial(_decode, made), content) if list in map(type, content) else iter(content)


def _decode(made: list[Any], encoded: Any) -> Any:
    if type(encoded) is not list:
        return encoded
    tag, content = encoded
    if tag == "node":
        return made[content]
    return tuple(_decode_all(made, content)) if tag == "tuple" else _SCALAR_READERS[tag](content)


def restore_job(txn: Transaction, text: str) -> tuple[DeployedClass, Any]:
    """Restore a job. Its class comes from the instance, since a replayed job can have a real class's name."""
    instance = restore(txn, text)
    return cast(DeployedClass, txn.db.code.class_of(instance)), instance


def class_named(txn: Transaction, name: str) -> DeployedClass:
    deployed = _storable(txn, name)
    assert isinstance(deployed, DeployedClass)
    return deployed


def _storable(txn: Transaction, name: str) -> Storable:
    if found := txn.db.code.storable(name):
        return found
    raise TypeException(f"Unable to find the class of a stored job: {name}")


def _hashes(made: object) -> bool:
    return isinstance(made, _HASHING) and not isinstance(made, Record)


def _blank(txn: Transaction, kind: str, name: str) -> Any:
    if kind == "instance":
        return _storable(txn, name).blank(txn)
    if kind in ("record", "queried record"):
        return Record(txn.db.schema.get(name) or SObjectType(name, ()), queried=kind == "queried record")
    return _COLLECTIONS[kind]()


class _Writer:
    def __init__(self, txn: Transaction) -> None:
        self._code = txn.db.code
        self._found: list[object] = []  # the values of the nodes after the first
        self._positions: dict[int, int] = {}

    def nodes(self, value: object) -> list[object]:
        first = ["list", "", [self._encode(value)]]
        return [first, *map(self._node, self._found)]  # `_found` grows as it is read

    def _encode(self, value: Any) -> Any:
        if type(value) in _JSON_TYPES:
            return value
        if type(value) is tuple:
            return ["tuple", self._encode_all(value)]
        if isinstance(value, _SCALAR_TYPES):
            for kind in type(value).__mro__:
                if scalar := _SCALARS.get(kind):
                    return [scalar[0], scalar[1](value)]
        if id(value) not in self._positions:
            self._found.append(value)
            self._positions[id(value)] = len(self._found)
        return ["node", self._positions[id(value)]]

    def _encode_all(self, values: Collection[Any]) -> Collection[Any]:
        """Encode values, with a fast path for plain ones: a Stateful job stores its Ids after every chunk."""
        if _JSON_TYPES.issuperset(map(type, values)):
            return values
        return [value if type(value) in _JSON_TYPES else self._encode(value) for value in values]

    def _node(self, value: Any) -> list[object]:
        if type(value) is list:
            return ["list", "", self._encode_all(value)]
        if type(value) is set:
            return ["set", "", sorted(self._encode_all(value), key=repr)]
        if type(value) is dict:
            return ["dict", "", self._pairs(value.items())]
        if isinstance(value, Record):
            return [
                "queried record" if value.queried else "record",
                value.sobject.name,
                self._pairs(value.items()),
            ]
        if kind := self._code.class_of(value):
            return ["instance", kind.stored_name, self._pairs(kind.state_of(value).items())]
        raise SerializationException(
            f"Not Serializable: {type(value).__name__}",
            fix="a job can keep plain values, lists, sets, dicts, records and instances of deployed classes",
        )

    def _pairs(self, items: Iterable[tuple[object, object]]) -> Collection[Any]:
        return self._encode_all(list(chain.from_iterable(items)))
