"""SOSL. A search is checked into its terms, and one SOQL statement for each object that it returns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from sqlglot import exp

from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.soql.checker import MAX_LIMIT, check_query
from sfsim.soql.names import Context
from sfsim.soql.operands import bound, row_count
from sfsim.soql.parser import Parser, Query, joined, offset_of, placed
from sfsim.soql.plan import CheckOptions, Parameter, ResultKind, Statement
from sfsim.soql.source import INVALID_TYPE, QueryText
from sfsim.soql.tokens import Tokens

FOUND = "found by the search"  # the bind with an object's matching Ids; no variable can have this name
MAX_MATCHES = 2_000
MAX_PER_OBJECT = 250
_FIND = re.compile(r"\s*FIND\b\s*", re.IGNORECASE)
_IN_BRACES = re.compile(r"\{((?:\\.|[^}\\])*)\}", re.DOTALL)
_UNESCAPED_RESERVED = re.compile(r"\\.|([&|!{\[\]^~:'+-])", re.DOTALL)
_TERMS = Field("FIND", FieldType.TEXT)
_MODES = ("USER_MODE", "SYSTEM_MODE")
_NOT_RUN = ("DATA", "DIVISION", "NETWORK", "PRICEBOOKID")
_NOT_SEARCHABLE = frozenset(
    {"AsyncApexJob", "CampaignMember", "CronTrigger", "GroupMember", "OpportunityContactRole", "RecordType"}
)
_APEX = CheckOptions()


class SearchGroup(StrEnum):
    ALL = "ALL"
    NAME = "NAME"
    EMAIL = "EMAIL"
    PHONE = "PHONE"
    SIDEBAR = "SIDEBAR"


@dataclass(frozen=True, slots=True)
class Returning:
    statement: Statement
    most: int  # the most records of this object that Salesforce returns


@dataclass(frozen=True, slots=True, eq=False)
class Search:
    source: QueryText
    terms: Parameter  # gives their text
    group: SearchGroup
    returning: tuple[Returning, ...]  # empty if the search names no object
    limit: Parameter | None
    mode: str
    bind_names: tuple[str, ...]


def is_search(text: str) -> bool:
    return bool(_FIND.match(text))


def is_searchable(sobject: SObjectType) -> bool:
    return sobject.kind is not ObjectKind.SHARE and sobject.name not in _NOT_SEARCHABLE


def check_search(
    text: str, schema: Schema, options: CheckOptions = _APEX, every_object: Sequence[str] = ()
) -> Search:
    """Parse and check a search. One without RETURNING returns `every_object`."""
    source = QueryText(text)
    clauses = _parse(source, options)
    context = Context(source, schema, options, clauses.mode, all_rows=False)
    if options.in_apex and not clauses.objects:
        raise source.reject(len(text), "Entities should be explicitly specified in SOSL call in Apex")
    clauses.objects = clauses.objects or [_ids_of(placed(exp.column(name), 0)) for name in every_object]
    returning: dict[str, Returning] = {}
    for query in clauses.objects:
        query.mode = clauses.mode
        each = _check_returning(context, query, len(clauses.objects))
        if returning.setdefault(each.statement.sobject.name, each) is not each:
            message = f"duplicate entity in RETURNING clause: {each.statement.sobject.name}"
            raise source.reject(query.at, message)
    terms = _terms(context, clauses.terms)
    limit = row_count(context, clauses.limit, "limit", MAX_LIMIT) if clauses.limit else None
    inner_names = [name for each in returning.values() for name in each.statement.bind_names if name != FOUND]
    names = tuple(dict.fromkeys([*context.bind_names.values(), *inner_names]))
    return Search(source, terms, clauses.group, tuple(returning.values()), limit, clauses.mode, names)


def queries_in(text: str) -> list[Query]:
    """Return the RETURNING clauses of a search in Apex, without checking any name."""
    return _parse(QueryText(text), _APEX).objects


def _check_returning(context: Context, query: Query, objects: int) -> Returning:
    source, at = context.source, query.at
    if query.offset and objects > 1:
        raise source.reject(at, "OFFSET can be used only when querying a single object")
    if any(isinstance(item, Query) for item in query.selected):
        raise source.reject(at, "SOSL does not support subqueries in RETURNING")
    is_refined = objects == 1 and bool(query.where or query.order_by)
    found = exp.In(this=_id_column(at), expression=placed(exp.Placeholder(this=FOUND), at))
    query.where = joined(exp.And, [found, query.where] if query.where else [found])
    statement = check_query(source, query, context.schema, context.options)
    if statement.kind is not ResultKind.RECORDS:
        raise source.reject(at, "SOSL does not support aggregate functions")
    if not is_searchable(statement.sobject):
        raise source.reject(at, f"entity type {statement.sobject.name} does not support search", INVALID_TYPE)
    return Returning(statement, MAX_MATCHES if is_refined else min(MAX_PER_OBJECT, MAX_MATCHES // objects))


def _terms(context: Context, node: exp.Expr) -> Parameter:
    if isinstance(node, exp.Placeholder):
        values = bound(context, node, _TERMS, many=False)
        return lambda inputs: values(inputs)[0] or ""
    return lambda inputs: node.name


def _ids_of(sobject: exp.Column) -> Query:
    at = offset_of(sobject)
    return Query(at, [_id_column(at)], [sobject])


def _id_column(at: int) -> exp.Column:
    return placed(exp.column("Id"), at)


@dataclass(slots=True)
class _Clauses:
    terms: exp.Expr
    group: SearchGroup = SearchGroup.ALL
    objects: list[Query] = field(default_factory=list)
    mode: str = ""
    limit: exp.Expr | None = None


def _parse(source: QueryText, options: CheckOptions) -> _Clauses:
    find = _FIND.match(source.text)
    if not find:
        raise Tokens(source).unexpected("a search starts with FIND")
    # The text in braces does not follow SOQL's rules, so the tokenizer starts after it.
    if braces := _IN_BRACES.match(source.text, find.end()):
        _check_braces(source, braces)
        return _SearchParser(source, braces.end()).clauses(exp.Literal.string(braces[1]))
    if not options.in_apex:
        raise source.reject(find.end(), "No search term found. The search term must be enclosed in braces.")
    parser = _SearchParser(source, find.end())
    return parser.clauses(parser.terms())


def _check_braces(source: QueryText, braces: re.Match[str]) -> None:
    for found in _UNESCAPED_RESERVED.finditer(braces[1]):
        if found[1]:
            message = f"mismatched character '{found[1]}' expecting '}}'"
            raise source.reject(braces.start(1) + found.start(), message, fix="put a backslash before it")
    if re.sub(r"\\.", "", braces[1]).count('"') % 2:
        raise source.reject(braces.end(1), "mismatched character '}' expecting '\"'", fix="close the quote")


class _SearchParser(Parser):
    def terms(self) -> exp.Expr:
        tokens = self._tokens
        if tokens.sees(":"):
            return self._bind()
        if not tokens.peek().startswith("'"):
            raise tokens.unexpected("put the search terms in single quotes")
        return exp.Literal.string(tokens.take()[1:-1])

    def clauses(self, terms: exp.Expr) -> _Clauses:
        tokens, clauses = self._tokens, _Clauses(terms)
        if tokens.accept("IN"):
            if not (group := tokens.accept_one(*SearchGroup)):
                raise tokens.unexpected(f"use one of {', '.join(SearchGroup)}, and then FIELDS")
            tokens.expect("FIELDS")
            clauses.group = SearchGroup(group)
        if tokens.accept("RETURNING"):
            clauses.objects = self._list(self._returning)
        self._options(clauses)
        if tokens.accept("LIMIT"):
            clauses.limit = self._count()
        self._options(clauses)
        if tokens.accept("UPDATE"):  # these count views of articles, and change no result
            self._list(lambda: tokens.expect("TRACKING" if tokens.sees("TRACKING") else "VIEWSTAT"))
        if tokens.peek():
            raise self._unexpected()
        return clauses

    def _returning(self) -> Query:
        query = _ids_of(self._path())
        if self._tokens.sees("("):
            self._enclosed(lambda: self._fields_and_filter(query))
        return query

    def _fields_and_filter(self, query: Query) -> None:
        tokens = self._tokens
        query.selected = self._list(self._selected)
        if tokens.sees("USING", "LISTVIEW"):
            raise self._source.unsupported(tokens.at, "A search in a list view")
        if tokens.accept("WHERE"):
            query.where = self._condition()
        self._order_and_window(query)

    def _options(self, clauses: _Clauses) -> None:
        """Snippets, highlights, labels and spelling do not change which records sfsim finds."""
        tokens = self._tokens
        while tokens.accept("WITH"):
            if tokens.peek().upper() in _NOT_RUN:
                raise self._source.unsupported(tokens.at, f"A search WITH {tokens.peek().upper()}")
            if mode := tokens.accept_one(*_MODES):
                clauses.mode = mode
            elif tokens.accept_one("METADATA", "SPELL_CORRECTION"):
                self._setting()
            elif tokens.accept("SNIPPET"):
                if tokens.sees("("):
                    self._enclosed(self._target_length)
            elif not tokens.accept("HIGHLIGHT"):
                raise self._unexpected()

    def _target_length(self) -> None:
        self._tokens.expect("TARGET_LENGTH")
        self._setting()

    def _setting(self) -> None:
        self._tokens.expect("=")
        self._value()
