"""The runtime side of Apex's own syntax for records, queries and DML."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from sfsim.apex.runtime.exceptions import ApexError, null_pointer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, ApexSet, type_of
from sfsim.apex.types import (
    AGGREGATE_RESULT,
    SOBJECT,
    EnumValue,
    list_of,
    sobject_type,
)
from sfsim.database.access.audit_fields import SETTABLE, may_set_audit_fields
from sfsim.database.dml.change import Operation, Options
from sfsim.database.dml.merging import merge
from sfsim.database.dml.statement import save
from sfsim.database.query.engine import CANNOT_PAGE, GROUPS_PER_PAGE
from sfsim.errors import QueryException, TypeException
from sfsim.records.record import Record
from sfsim.schema.catalog import Child
from sfsim.schema.objects import SObjectType
from sfsim.schema.values import coerce

_LOOP_ROWS = 200


def new_record(sobject: SObjectType, *names_and_values: Any) -> Record:
    record, parts = Record(sobject), iter(names_and_values)
    for name in parts:
        record[name] = next(parts)
    return record


def set_field(record: Record | None, name: str, value: Any) -> Any:
    if record is None:
        null_pointer()
    record[name] = value
    return value


def new_audited_record(rt: Runtime, sobject: SObjectType, *names_and_values: Any) -> Record:
    record, parts = Record(sobject), iter(names_and_values)
    for name in parts:
        set_audit_field(rt, record, name, next(parts))
    return record


def set_audit_field(rt: Runtime, record: Record | None, name: str, value: Any) -> Any:
    """Set a field such as CreatedDate, if the user has the permission for that.

    Otherwise it is set like any field, which refuses a read-only one.
    """
    if (
        record is None
        or record.read_only
        or not (name in SETTABLE and may_set_audit_fields(rt.txn, record.sobject))
    ):
        return set_field(record, name, value)
    dict.__setitem__(record, name, coerce(record.sobject.by_name[name], value))
    return value


@dataclass(frozen=True, slots=True)
class InlineQuery:
    """An inline query that is passed unrun to a library method, such as Database.getQueryLocator."""

    text: str
    binds: Mapping[str, Any]


class _ManyChildren(ApexList):
    """A list of children that a SOQL for loop or a locator fetches in pages. Only a for loop may read it."""

    __slots__ = ()


def page_children(rows: list[Record]) -> None:
    for row in rows:
        for name, value in row.items():
            if type(value) is list and len(value) >= _LOOP_ROWS:
                dict.__setitem__(row, name, _ManyChildren(list_of(type_of(value[0])), value))


def children(record: Record | None, child: Child, for_loop: bool = False) -> ApexList:
    if record is None:
        null_pointer()
    name = child.field.child_relationship
    rows = dict.get(record, name)
    if isinstance(rows, _ManyChildren) and not for_loop:
        raise QueryException("Aggregate query has too many rows for direct assignment, use FOR loop")
    if isinstance(rows, ApexList):
        return rows
    # Reported: children that the query did not ask for read as none. NPSP relies on that.
    listed = ApexList(list_of(sobject_type(child.sobject.name)), rows or ())
    if rows is not None:
        dict.__setitem__(record, name, listed)
    return listed


def single(rows: list[Record] | None) -> Record | None:
    if rows is None:
        return None
    if len(rows) != 1:
        raise QueryException(f"List has {'more than 1 row' if rows else 'no rows'} for assignment to SObject")
    return rows[0]


def bind_value(value: Any) -> Any:
    if isinstance(value, ApexList | ApexSet):
        return [item.name if isinstance(item, EnumValue) else item for item in value]
    return value.name if isinstance(value, EnumValue) else value


def query_rows(rt: Runtime, text: str, binds: Mapping[str, Any], as_user: bool | None = None) -> Any:
    """Run a query, and return its records or its COUNT().

    The caller passes records to `hold_rows` or `PagedRows`, which count them toward the heap.
    """
    values = {name: bind_value(value) for name, value in binds.items()}
    result = rt.txn.query(text, values, rt.access(as_user))
    if result.count is not None:
        return result.count
    row_type = AGGREGATE_RESULT if result.is_aggregate else sobject_type(result.sobject.name)
    return ApexList(list_of(row_type), result.records)


def hold_rows(rt: Runtime, rows: ApexList) -> ApexList:
    """Count all the rows toward the heap at once."""
    if rows:
        rt.hold(rows)
    return rows


class PagedRows:
    """The rows of a SOQL for loop. Only those that the code keeps stay on the heap."""

    __slots__ = ("_rows", "_rt")

    def __init__(self, rt: Runtime, rows: ApexList) -> None:
        if len(rows) > GROUPS_PER_PAGE and rows.type.args[0] is AGGREGATE_RESULT:
            raise QueryException(CANNOT_PAGE, code="EXCEEDED_ID_LIMIT")
        page_children(rows)
        self._rt, self._rows = rt, rows

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self.pages())

    def pages(self) -> Iterator[ApexList]:
        for page in chunks(self._rows):
            fetched = list(page)  # the code may empty the page
            yield page
            self._rt.count_if_kept(fetched)


def chunks(rows: ApexList | PagedRows) -> Iterator[ApexList]:
    """The lists of 200 for a SOQL for loop over lists. With no rows, the loop still runs once."""
    if isinstance(rows, PagedRows):
        return rows.pages()
    starts = range(0, len(rows) or 1, _LOOP_ROWS)
    return (ApexList(rows.type, rows[first : first + _LOOP_ROWS]) for first in starts)


def records_of(value: Any) -> list[Record]:
    """The operand of a DML statement, which is one record or a list, as a list."""
    if value is None:
        null_pointer()
    records = value if isinstance(value, list) else [value]
    for position, record in enumerate(records):
        if record is None:
            raise ApexError(
                "System.ListException", f"DML statement found null SObject at position {position}"
            )
        if not type_of(record).is_a(SOBJECT):
            raise TypeException(f"DML requires SObject or SObject list type: {type_of(value)}")
    return list(records)


def run_dml(rt: Runtime, operation: Operation, value: Any, as_user: bool | None, key: str | None) -> None:
    save(rt.txn, operation, records_of(value), Options(access=rt.access(as_user), external_id=key))


def merged_ids(value: Any) -> list[str | None]:
    """The Ids of the records that a merge deletes.

    They may be given as records or Ids, alone or in a list.
    """
    items = value if isinstance(value, list) else [value]
    return [item if isinstance(item, str) else records_of(item)[0]["Id"] for item in items]


def run_merge(rt: Runtime, winner: Any, losers: Any, as_user: bool | None) -> None:
    merge(rt.txn, records_of(winner)[0], merged_ids(losers), Options(access=rt.access(as_user)))
