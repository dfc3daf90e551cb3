"""Dynamic SOQL and query locators."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.data import InlineQuery, bind_value, query_rows
from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.heap import OffHeap
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.stdlib.collections.iterators import ListIterator
from sfsim.apex.types import JobWorkKind
from sfsim.database.transaction import QueryLocator
from sfsim.errors import QueryException, TypeException
from sfsim.limits.table import Limit
from sfsim.soql import ResultKind, SoqlError


@dataclass(frozen=True)
class AccessLevel:
    as_user: bool

    def __str__(self) -> str:
        return "USER_MODE" if self.as_user else "SYSTEM_MODE"


class QueryLocatorIterator(ListIterator, OffHeap):
    pass


declare("System.Database")
declare("System.AccessLevel", python=AccessLevel)
declare("Database.QueryLocator", python=QueryLocator, implements=["Iterable<SObject>"])
declare("Database.QueryLocatorIterator", python=QueryLocatorIterator, implements=["Iterator<SObject>"])
apex("static AccessLevel AccessLevel.USER_MODE")(lambda: AccessLevel(as_user=True))
apex("static AccessLevel AccessLevel.SYSTEM_MODE")(lambda: AccessLevel(as_user=False))


def option(options: tuple[object, ...], kind: type) -> Any:
    """The optional argument of this type, if the overload that was called has one."""
    return next((each for each in options if isinstance(each, kind)), None)


def as_user(options: tuple[object, ...]) -> bool | None:
    level: AccessLevel | None = option(options, AccessLevel)
    return level.as_user if level else None


def dynamic(returns: str, name: str) -> list[str]:
    """The three signatures of a method that takes a query as text."""
    return [
        f"static {returns} Database.{name}(String)",
        f"static {returns} Database.{name}(String, AccessLevel)",
        f"static {returns} Database.{name}WithBinds(String, Map<String,Object>, AccessLevel)",
    ]


def _prepare(rt: Runtime, text: str, options: tuple[object, ...]) -> tuple[ResultKind, dict[str, Any]]:
    """Returns the kind of result that the query has, and the values of its binds."""
    statement = rt.db.queries.statement(text, rt.txn.caller(rt.access(as_user(options))))
    given = option(options, dict)
    if given is not None:
        return statement.kind, _from_map(given, statement.bind_names)
    return statement.kind, {name: variable(rt, name) for name in statement.bind_names}


def variable(rt: Runtime, name: str) -> Any:
    try:
        return rt.variable(name)
    except KeyError:
        raise QueryException(f"Variable does not exist: {name}") from None


def _from_map(given: Mapping[str | None, Any], names: tuple[str, ...]) -> dict[str, Any]:
    keys: dict[str, str] = {}
    for key in filter(None, given):
        if (twin := keys.setdefault(key.lower(), key)) != key:
            raise QueryException(f"The bindMap consists of duplicate case-insensitive keys: [{twin}, {key}]")
    for name in names:
        if name.lower() not in keys:
            raise QueryException(f"Key '{name}' does not exist in the bindMap")
    return {name: given[keys[name.lower()]] for name in names}


@apex(*dynamic("List<SObject>", "query"), gives_rows=True, work=JobWorkKind.QUERY)
def query(rt: Runtime, text: str, *options: object) -> ApexList:
    kind, binds = _prepare(rt, text, options)
    if kind is ResultKind.COUNT:
        raise QueryException("Use countQuery() for [select count()...] queries")
    rows: ApexList = query_rows(rt, text, binds, as_user(options))
    return rows


@apex(*dynamic("Integer", "countQuery"), work=JobWorkKind.QUERY)
def count_query(rt: Runtime, text: str, *options: object) -> int:
    kind, binds = _prepare(rt, text, options)
    if kind is not ResultKind.COUNT:
        raise QueryException("countQuery() can only be used with [select count()...] queries")
    return int(query_rows(rt, text, binds, as_user(options)))


def locate(rt: Runtime, text: str, options: tuple[object, ...], limit: Limit) -> QueryLocator:
    binds = {name: bind_value(value) for name, value in _prepare(rt, text, options)[1].items()}
    return rt.txn.locate(text, binds, rt.access(as_user(options)), limit)


@apex(*dynamic("Database.QueryLocator", "getQueryLocator"), work=JobWorkKind.QUERY)
def get_query_locator(rt: Runtime, text: str, *options: object) -> QueryLocator:
    return locate(rt, text, options, Limit.LOCATOR_ROWS)


@apex(
    "static Database.QueryLocator Database.getQueryLocator(List<SObject>)",
    takes_query=True,
    work=JobWorkKind.QUERY,
)
@apex(
    "static Database.QueryLocator Database.getQueryLocator(List<SObject>, AccessLevel)",
    takes_query=True,
    work=JobWorkKind.QUERY,
)
def locate_inline(rt: Runtime, inline: object, *options: object) -> QueryLocator:
    if not isinstance(inline, InlineQuery):
        raise TypeException("Argument must be an inline query")
    binds = {name: bind_value(value) for name, value in inline.binds.items()}
    return rt.txn.locate(inline.text, binds, rt.access(as_user(options)))


@apex("String Database.QueryLocator.getQuery()")
def get_query(locator: QueryLocator) -> str:
    return locator.query


@apex("Database.QueryLocatorIterator Database.QueryLocator.iterator()")
def locator_iterator(rt: Runtime, locator: QueryLocator) -> QueryLocatorIterator:
    return QueryLocatorIterator(rt.txn.read_locator(locator))


@apex("Map<String,Set<String>> QueryException.getInaccessibleFields()")
def inaccessible_fields(exception: ExceptionValue) -> dict[str, Any] | None:
    """Null unless a query in user mode was refused."""
    return (dict(exception.error.inaccessible) or None) if isinstance(exception.error, SoqlError) else None
