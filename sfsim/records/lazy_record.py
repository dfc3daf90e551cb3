"""A trigger's record, whose fields and formulas are read only when code asks for them.

A trigger gets every field of every record, old and new, but most triggers read only a few.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from sfsim.errors import Unsupported
from sfsim.records.record import Record
from sfsim.schema.fields import Field
from sfsim.schema.objects import SObjectType
from sfsim.store.lazy_row import footprint_of, lazy
from sfsim.store.table import Row


class FormulaFields(Protocol):
    """What works out a row's formula fields."""

    def values(self, sobject: SObjectType, field: Field, rows: Sequence[Row]) -> list[Any]: ...

    def known_values(self, sobject: SObjectType, row: Row) -> Row: ...


def record_of(sobject: SObjectType, row: Row, formulas: FormulaFields | None) -> Record:
    """Return a record with a snapshot of the row's fields, and its formula fields if `formulas` is given."""
    is_lazy = lazy(row) is not None
    if not (is_lazy or formulas):
        return Record(sobject, row)
    record = LazyRecord(sobject, {"Id": row["Id"]} if is_lazy else row)
    record.unread = row.copy(), formulas
    return record


class LazyRecord(Record):
    """A record that turns into a plain `Record` as soon as anything needs all its fields."""

    __slots__ = ()

    def __contains__(self, name: Any) -> bool:
        if dict.__contains__(self, name):
            return True
        row, formulas = self.unread
        field = self.sobject.by_name.get(name)
        if field and field.formula and formulas:
            try:
                value = formulas.values(self.sobject, field, [row or {"Id": None}])[0]
            except Unsupported:  # `Record` reports this if code reads the field
                return False
        elif (value := row.get(name)) is None:
            return False
        dict.__setitem__(self, name, value)
        return True

    def __bool__(self) -> bool:
        return True

    def peek(self, name: str, default: Any = None) -> Any:
        return dict.get(self, name) if name in self else default

    def touched(self) -> Mapping[str, Any]:
        return dict(dict.items(self))

    def unread_footprint(self) -> tuple[int, int, int]:
        """Return `LazyRow.footprint` for the fields that are still unread. A formula counts as a number."""
        row, formulas = self.unread
        values = scalars = characters = 0
        if own := lazy(row):
            read = footprint_of(map(own.get, dict.keys(self)))
            values, scalars, characters = (
                whole - part for whole, part in zip(own.footprint(), read, strict=True)
            )
        waiting = sum(not dict.__contains__(self, field.name) for field in self.sobject.formula_fields)
        return (
            (values + waiting, scalars + waiting, characters) if formulas else (values, scalars, characters)
        )

    def complete(self) -> None:
        row, formulas = self.unread
        values = {**row, **(formulas.known_values(self.sobject, row) if formulas else {}), **self.touched()}
        dict.clear(self)
        dict.update(self, values)
        del self.unread
        self.__class__ = Record  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        self.complete()
        if isinstance(other, Record):
            other.complete()
        return self == other

    def __hash__(self) -> int:  # type: ignore[override]
        self.complete()
        return hash(self)


def _after_completing(name: str) -> Callable[..., Any]:
    def method(record: LazyRecord, *args: Any) -> Any:
        record.complete()
        return getattr(record, name)(*args)

    return method


for _name in (
    *("__iter__", "__len__", "__reversed__", "__repr__", "__or__", "__ror__", "__reduce_ex__"),
    *("keys", "values", "items", "__delitem__", "pop", "popitem", "clear"),
):
    setattr(LazyRecord, _name, _after_completing(_name))
