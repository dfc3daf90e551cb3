"""Cursors. The org stores each cursor's record Ids, so that a job which holds a cursor stays small."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.data import hold_rows
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.stdlib.database.queries import dynamic, locate
from sfsim.apex.stdlib.holders import ValueObject, declare_value_class
from sfsim.apex.types import JobWorkKind, list_of, sobject_type
from sfsim.database.access.permissions import Access
from sfsim.database.rolling_count import RollingCount
from sfsim.database.transaction import QueryLocator, Transaction
from sfsim.errors import InvalidParameterValueException, LimitException, Unsupported
from sfsim.limits import allowances
from sfsim.limits.table import CURSOR_LIFE_MS, Limit
from sfsim.records.record import Record
from sfsim.scheduler.scopes import KeptLocator, kept_locator
from sfsim.store.states import StateTable

_FETCH_MAX = 2_000


@dataclass
class Cursor:
    key: str
    size: int

    def __str__(self) -> str:
        return f"Database.{type(self).__name__}[{self.key}]"


class PaginationCursor(Cursor):
    pass


@dataclass
class Page(ValueObject):
    records: list[Record] = field(default_factory=list)
    next_index: int = 0
    num_deleted_records: int = 0
    done: bool = True  # documented: the page is full, or the rows are at their end


declare("Database.Cursor", python=Cursor)
declare("Database.PaginationCursor", python=PaginationCursor)
declare_value_class(
    "Database.CursorFetchResult",
    Page,
    "List<SObject> records, Integer nextIndex, Integer numDeletedRecords, Boolean done",
)


class _KeptCursor(KeptLocator):
    ends_ms: int


_CURSORS = StateTable[_KeptCursor]("cursors")


def _use(txn: Transaction, amounts: dict[str, int]) -> None:
    for name, amount in amounts.items():
        if RollingCount(txn.db, name).used_with(txn) + amount > allowances.DAILY_CURSOR_LIMITS[name]:
            raise LimitException(f"{name} exceeded")  # The message is assumed.
    for name, amount in amounts.items():
        RollingCount(txn.db, name).use_in(txn, amount)


def _keep(rt: Runtime, locator: QueryLocator, daily_limit: str) -> tuple[str, int]:
    """Store the cursor outside the undo log, because opening one does not count as uncommitted work."""
    if locator.items and isinstance(locator.items[0], Record):
        raise Unsupported("a cursor over a query with child subqueries")
    _use(rt.txn, {daily_limit: 1, allowances.CURSOR_ROWS: len(locator.items)})
    table, now_ms = rt.db.store.state(_CURSORS), rt.txn.now_ms
    for old in list(takewhile(lambda key: table[key]["ends_ms"] <= now_ms, table)):
        table.write(old, None)
    key = f"{rt.db.store.sequences.next('cursor'):012}"
    table.write(key, {**kept_locator(locator, locator.items), "ends_ms": now_ms + CURSOR_LIFE_MS})
    return key, len(locator.items)


def _open(rt: Runtime, cursor: Cursor, position: int, count: int) -> _KeptCursor:
    """The error messages are assumed."""
    kept = rt.db.store.state(_CURSORS).get(cursor.key)
    if kept is None or kept["ends_ms"] <= rt.txn.now_ms:
        raise ApexError("System.FatalCursorException", "The cursor has expired")
    if position < 0 or count not in range(_FETCH_MAX + 1):
        raise InvalidParameterValueException(f"Fetch from position 0 on, and at most {_FETCH_MAX} rows")
    rt.txn.meter.charge(Limit.QUERIES)
    return kept


def _read(rt: Runtime, kept: _KeptCursor, ids: Sequence[str]) -> ApexList:
    txn, access = rt.txn, Access(*kept["access"])
    txn.meter.spend_cpu(txn.costs.query_us)
    sobject = rt.db.queries.statement(kept["query"], txn.caller(access)).sobject
    records = txn.read_locator(QueryLocator(kept["query"], access, ids))
    return hold_rows(rt, ApexList(list_of(sobject_type(sobject.name)), records))


@apex(*dynamic("Database.Cursor", "getCursor"), work=JobWorkKind.QUERY)
def get_cursor(rt: Runtime, text: str, *options: object) -> Cursor:
    rt.txn.meter.charge(Limit.CURSORS)
    return Cursor(*_keep(rt, locate(rt, text, options, Limit.CURSOR_ROWS), allowances.CURSORS))


@apex(*dynamic("Database.PaginationCursor", "getPaginationCursor"), work=JobWorkKind.QUERY)
def get_pagination_cursor(rt: Runtime, text: str, *options: object) -> PaginationCursor:
    rt.txn.meter.charge(Limit.PAGINATION_CURSORS)
    return PaginationCursor(
        *_keep(rt, locate(rt, text, options, Limit.PAGINATION_ROWS), allowances.PAGINATION_CURSORS)
    )


@apex("Integer Database.Cursor.getNumRecords()", "Integer Database.PaginationCursor.getNumRecords()")
def get_num_records(cursor: Cursor) -> int:
    return cursor.size


@apex("List<SObject> Database.Cursor.fetch(Integer, Integer)", work=JobWorkKind.QUERY)
def fetch(rt: Runtime, cursor: Cursor, position: int, count: int) -> ApexList:
    kept = _open(rt, cursor, position, count)
    if position + count > cursor.size:  # reported
        raise InvalidParameterValueException(f"Fetch beyond bound detected: {position + count}")
    rt.txn.meter.charge(Limit.CURSOR_FETCHES)
    return _read(rt, kept, kept["ids"][position : position + count])


@apex(
    "Database.CursorFetchResult Database.PaginationCursor.fetchPage(Integer, Integer)", work=JobWorkKind.QUERY
)
def fetch_page(rt: Runtime, cursor: Cursor, start: int, size: int) -> Page:
    """Deleted rows are skipped, and later ones fill the page."""
    kept, end = _open(rt, cursor, start, size), start
    live: list[str] = []
    while len(live) < size and end < cursor.size:
        live += [record_id for record_id in kept["ids"][end : end + 1] if rt.db.find_row(record_id)]
        end += 1
    return Page(_read(rt, kept, live), end, end - start - len(live))


@apex("Integer Database.PaginationCursor.fetchDeleted(Integer, Integer)")
def fetch_deleted(rt: Runtime, cursor: Cursor, start: int, size: int) -> int:
    kept = _open(rt, cursor, start, size)
    ids = kept["ids"][start : start + size]
    return len(ids) - len(_read(rt, kept, ids))
