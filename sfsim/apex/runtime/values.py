"""Apex's values in Python.

null is None, and an Id is its 18-character str. Boolean, Integer, Double, Decimal, String, Blob, Date,
Datetime (aware, in UTC) and Time are bool, int, float, Decimal, str, bytes, date, datetime and time. An
sObject is the database's Record.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, ClassVar

from sfsim.apex.registry import PYTHON_TYPES, library_slot
from sfsim.apex.types import (
    DECIMAL,
    LIST,
    LONG,
    MAP,
    NULL,
    OBJECT,
    SET,
    EnumValue,
    Type,
    TypeInfo,
    TypeKind,
    sobject_type,
)
from sfsim.errors import FinalException, Unsupported
from sfsim.records.record import Record

EQUALS = library_slot("Object", "equals", 1)
HASH_CODE = library_slot("Object", "hashCode", 0)
TO_STRING = library_slot("Object", "toString", 0)


class Long(int):
    __slots__ = ()


class BoxedId(str):
    """An Id that is held as an Object, where no declared type distinguishes it from a String."""

    __slots__ = ()


_MIXED_KEYS = (OBJECT.info, DECIMAL.info)
_KINDS_THAT_CHANGE = (TypeKind.SOBJECT, TypeKind.CLASS, TypeKind.INTERFACE)
_EQUAL_TO_INTEGERS = frozenset((bool, Long, float, Decimal))


class Collection:
    """The base of List, Set and Map. Anything that changes one must call `check_changeable` first."""

    __slots__ = ()
    type: Type
    readers: int  # how many for loops are iterating over it
    read_only: bool

    def check_changeable(self) -> None:
        if self.read_only:
            raise FinalException("Collection is read-only")
        if self.readers:
            raise FinalException("Cannot modify a collection while it is being iterated.")


class ApexList(list[Any], Collection):
    __slots__ = ("read_only", "readers", "type")

    def __init__(self, of: Type, items: Iterable[Any] = ()) -> None:
        """`of` is the whole type, such as List<String>."""
        list.__init__(self, items)
        self.type, self.readers, self.read_only = of, 0, False

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(map(_hashable, self)))


class ApexMap(dict[Any, Any], Collection):
    __slots__ = ("read_only", "readers", "type")

    def __init__(self, of: Type, items: Any = ()) -> None:
        self.type, self.readers, self.read_only = of, 0, False
        if _needs_exact_keys(of.args[0]):
            self.__class__ = _ExactMap
        self.update(items)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(zip(self, map(_hashable, self.values()), strict=True)))


class ApexSet(dict[Any, None], Collection):
    """It is a dict, because Apex iterates over a set in insertion order."""

    __slots__ = ("read_only", "readers", "type")

    def __init__(self, of: Type, items: Iterable[Any] = ()) -> None:
        self.type, self.readers, self.read_only = of, 0, False
        if _needs_exact_keys(of.args[0]):
            self.__class__ = _ExactSet
        self.include(items)

    def include(self, items: Iterable[Any]) -> None:
        self.update(dict.fromkeys(items))

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


class _Place(dict[str, Any]):
    """A Location or an Address, as a key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def _hashable(value: Any) -> Any:
    return _Place(value) if type(value) is dict else value


def _needs_exact_keys(of: Type) -> bool:
    return of.info.kind in _KINDS_THAT_CHANGE or of.info in _MIXED_KEYS


def _exact(key: Any) -> Any:
    if isinstance(key, (Record, Collection, Instance)):
        # A key that has changed must not be found, but Python might still match it by identity.
        return (key,)
    return (type(key), str(key), key) if type(key) in _EQUAL_TO_INTEGERS else _hashable(key)


class _ExactKeys(dict[Any, Any]):
    """To Python, true, 1, 1L, 1.0 and 1.00 are one key. To Apex they are five."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return (key[-1] if type(key) is tuple else key for key in dict.keys(self))

    def __contains__(self, key: object) -> bool:
        return dict.__contains__(self, _exact(key))

    def __getitem__(self, key: Any) -> Any:
        return dict.__getitem__(self, _exact(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        dict.__setitem__(self, _exact(key), value)

    def __delitem__(self, key: Any) -> None:
        dict.__delitem__(self, _exact(key))

    def get(self, key: Any, default: Any = None) -> Any:
        return dict.get(self, _exact(key), default)

    def pop(self, key: Any, default: Any = None) -> Any:
        return dict.pop(self, _exact(key), default)

    def keys(self) -> Any:
        return list(self)

    def items(self) -> Any:
        return list(zip(self, self.values(), strict=True))

    def update(self, items: Any) -> None:  # type: ignore[override]
        for key, value in items.items() if isinstance(items, dict) else items:
            self[key] = value


class _ExactMap(_ExactKeys, ApexMap):
    __slots__ = ()

    def copy(self) -> ApexMap:
        return ApexMap(self.type, self)


class IndirectSet(ApexSet):
    """A set whose dict keys are not simply its elements, so that Python's own comparison would be wrong."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ApexSet) and len(self) == len(other) and all(key in self for key in other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = ApexSet.__hash__


class _ExactSet(_ExactKeys, IndirectSet):
    __slots__ = ()

    def include(self, items: Iterable[Any]) -> None:
        self.update((item, None) for item in items)


class Instance:
    """An object of a user's class. Its fields and methods are attributes whose names Python cannot spell."""

    info: ClassVar[TypeInfo]
    stored_attributes: ClassVar[tuple[str, ...]] = ()  # what a job keeps of it, besides its fields
    identity: int | None = None
    made_with: tuple[tuple[object, ...], object] | None = None  # see `sfsim.apex.arguments`

    def __init__(self, rt: object) -> None:
        """`rt` is the Runtime. It is kept only to be passed to the class's own equals and hashCode."""
        self.rt = rt

    @property
    def type(self) -> Type:
        return self.info.type

    def fields(self) -> dict[str, Any]:
        """The fields that have been assigned, keyed by `Variable.attribute`."""
        return {name: value for name, value in vars(self).items() if "." in name}

    def __eq__(self, other: object) -> bool:
        equals = getattr(self, EQUALS, None)
        return self is other or (equals is not None and other is not None and bool(equals(self.rt, other)))

    def __hash__(self) -> int:
        hash_code = getattr(self, HASH_CODE, None)
        return id(self) if hash_code is None else int(hash_code(self.rt) or 0)


COLLECTIONS: dict[TypeInfo, type[ApexList | ApexSet | ApexMap]] = {
    LIST.info: ApexList,
    SET.info: ApexSet,
    MAP.info: ApexMap,
}


def as_declared_type(value: Any, declared: Type) -> Any:
    """Wrap a plain Python collection or int as the Apex value of the declared type."""
    if value is None or isinstance(value, Collection):
        return value
    if declared is LONG:
        return Long(value)
    make = COLLECTIONS.get(declared.info)
    if make is None:
        return value
    inner = declared.args[-1]
    if inner.info in COLLECTIONS and make is ApexMap:
        value = [(key, as_declared_type(item, inner)) for key, item in value.items()]
    elif inner.info in COLLECTIONS:
        value = [as_declared_type(item, inner) for item in value]
    return make(declared, value)


def plain_value(value: Any) -> Any:
    """Turn a Long or a BoxedId into the plain int or str that code outside Apex expects."""
    return int(value) if type(value) is Long else str(value) if type(value) is BoxedId else value


def type_of(value: Any) -> Type:
    if value is None:
        return NULL
    if known := PYTHON_TYPES.get(type(value)):
        return known
    if isinstance(value, Record):
        return sobject_type(value.sobject.name)
    if isinstance(value, Collection | Instance | EnumValue):
        return value.type
    for base in type(value).__mro__:
        if known := PYTHON_TYPES.get(base):
            return known
    raise Unsupported(f"a Python {type(value).__name__} has no Apex type")
