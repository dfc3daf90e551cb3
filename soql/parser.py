"""The SOQL grammar. It accepts SOQL and nothing else, and knows no schema.

Names and conditions become sqlglot expressions, each with its offset in the text.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sqlglot import exp

from sfsim.soql.source import QueryText
from sfsim.soql.tokens import Tokens

MAX_NESTING = 50
_Item = TypeVar("_Item")
_Node = TypeVar("_Node", bound=exp.Expr)

_RESERVED = frozenset(
    {"AND", "ASC", "DESC", "EXCLUDES", "FROM", "HAVING", "IN", "INCLUDES", "LIKE", "LIMIT", "NOT", "NULL"}
    | {"NULLS", "OR", "SELECT", "WHERE", "WITH"}
)
_NO_ALIAS = _RESERVED | {"ALL", "FIRST", "FOR", "GROUP", "LAST", "OFFSET", "ORDER", "SET", "UPDATE", "USING"}
_OPERATORS: dict[str, type[exp.Expr]] = {
    "=": exp.EQ,
    "!=": exp.NEQ,
    "<>": exp.NEQ,
    "<": exp.LT,
    "<=": exp.LTE,
    ">": exp.GT,
    ">=": exp.GTE,
    "LIKE": exp.Like,
}
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,3})?"
_ENDS = r"(?![^\s(),])"
_MOMENTS: tuple[tuple[re.Pattern[str], type[exp.Expr]], ...] = (
    (re.compile(rf"{_DATE}T{_TIME}(?:Z|[+-][0-9]{{2}}:?[0-9]{{2}}){_ENDS}", re.IGNORECASE), exp.Timestamp),
    (re.compile(_DATE + _ENDS), exp.Date),
    (re.compile(f"{_TIME}Z{_ENDS}"), exp.Time),
)
_NUMBER = re.compile(rf"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+){_ENDS}")
_COUNT = re.compile(rf"[0-9]{{1,18}}{_ENDS}")
_MONEY = re.compile(rf"[A-Za-z]{{3}}-?[0-9]+(?:\.[0-9]+)?{_ENDS}")
_NOT_RUN = (
    ("WITH", "DATA", "CATEGORY"),
    ("WITH", "RECORDVISIBILITYCONTEXT"),
    ("WITH", "USERID"),
    ("UPDATE", "TRACKING"),
    ("UPDATE", "VIEWSTAT"),
    ("SET", "OPTIONS"),
)
_SQL_HABITS = {
    "*": "SOQL has no *: name the fields, or use FIELDS(STANDARD)",
    "IS": "write = null or != null",
    "NOT": "put NOT first, in parentheses: (NOT Name LIKE 'a%')",
    "BETWEEN": "use >= and <=",
    '"': "put text in single quotes",
    ";": "leave out the semicolon",
    "AND": "put parentheses around NOT, and where AND meets OR",
    "OR": "put parentheses around NOT, and where AND meets OR",
}


class Money(exp.Expression):
    """An amount with its currency, such as USD5000."""

    arg_types = {"this": True, "currency": True}  # noqa: RUF012


@dataclass(slots=True)
class TypeOfClause:
    relationship: exp.Column
    branches: list[tuple[exp.Column, list[exp.Column]]]
    otherwise: list[exp.Column]


@dataclass(slots=True)
class Query:
    at: int
    selected: list["exp.Expr | Query | TypeOfClause"]
    sources: list[exp.Expr]  # the object, then parents that get an alias
    scope: exp.Column | None = None
    where: exp.Expr | None = None
    mode: str = ""
    group_by: list[exp.Expr] = field(default_factory=list)
    subtotals: str = ""  # ROLLUP or CUBE
    having: exp.Expr | None = None
    order_by: list[exp.Ordered] = field(default_factory=list)
    limit: exp.Expr | None = None
    offset: exp.Expr | None = None
    for_update: bool = False
    all_rows: bool = False


def parse(source: QueryText) -> Query:
    return Parser(source).statement()


def offset_of(node: exp.Expr) -> int:
    return int(node.meta["at"])


def joined(connector: type[exp.Expr], conditions: Sequence[exp.Expr]) -> exp.Expr:
    """Join the conditions in a balanced tree, so that thousands of ORs do not nest deeply."""
    if len(conditions) == 1:
        return conditions[0]
    half = len(conditions) // 2
    return connector(
        this=joined(connector, conditions[:half]), expression=joined(connector, conditions[half:])
    )


def placed(node: _Node, at: int) -> _Node:
    node.meta["at"] = at
    return node


class Parser:
    def __init__(self, source: QueryText, start: int = 0) -> None:
        self._source = source
        self._tokens = Tokens(source, start)
        self._depth = 0

    def statement(self) -> Query:
        tokens = self._tokens
        query = self._query()
        query.for_update = tokens.accept("FOR", "UPDATE")
        query.all_rows = tokens.accept("ALL", "ROWS")
        query.for_update = query.for_update or tokens.accept("FOR", "UPDATE")
        for words in _NOT_RUN:
            if tokens.sees(*words):
                raise self._source.unsupported(tokens.at, " ".join(words))
        if tokens.peek():
            raise self._unexpected()
        return query

    def _query(self) -> Query:
        """Parse a query.

        FOR VIEW and FOR REFERENCE are ignored: they set fields that sfsim does not maintain.
        """
        query = self._clauses()
        for word in ("VIEW", "REFERENCE", "VIEW"):
            self._tokens.accept("FOR", word)
        return query

    def _clauses(self) -> Query:
        tokens = self._tokens
        at = tokens.at
        tokens.expect("SELECT")
        selected = self._list(self._selected)
        tokens.expect("FROM")
        query = Query(at, selected, self._list(lambda: self._aliased(self._path())))
        if tokens.accept("USING", "SCOPE"):
            query.scope = self._path()
        if tokens.accept("WHERE"):
            query.where = self._condition()
        for mode in ("USER_MODE", "SYSTEM_MODE", "SECURITY_ENFORCED"):
            if not query.mode and tokens.accept("WITH", mode):
                query.mode = mode
        if tokens.accept("GROUP", "BY"):
            self._grouping(query)
        self._order_and_window(query)
        return query

    def _order_and_window(self, query: Query) -> None:
        tokens = self._tokens
        if tokens.accept("ORDER", "BY"):
            query.order_by = self._list(self._ordered)
        if tokens.accept("LIMIT"):
            query.limit = self._count()
        if tokens.accept("OFFSET"):
            query.offset = self._count()

    def _selected(self) -> exp.Expr | Query | TypeOfClause:
        if self._tokens.sees("("):
            query = self._enclosed(self._query)
            self._alias()  # real orgs accept an alias here, and ignore it
            return query
        if self._tokens.accept("TYPEOF"):
            return self._type_of()
        return self._aliased(self._term())

    def _type_of(self) -> TypeOfClause:
        tokens = self._tokens
        clause = TypeOfClause(self._path(), [], [])
        while not clause.branches or tokens.sees("WHEN"):
            tokens.expect("WHEN")
            sobject = self._path()
            tokens.expect("THEN")
            clause.branches.append((sobject, self._list(self._path)))
        if tokens.accept("ELSE"):
            clause.otherwise = self._list(self._path)
        tokens.expect("END")
        return clause

    def _aliased(self, node: exp.Expr) -> exp.Expr:
        alias = self._alias()
        return (
            placed(exp.Alias(this=node, alias=exp.to_identifier(alias)), offset_of(node)) if alias else node
        )

    def _alias(self) -> str:
        tokens = self._tokens
        is_next = tokens.accept("AS") or (tokens.sees_name() and tokens.peek().upper() not in _NO_ALIAS)
        return tokens.name() if is_next else ""

    def _grouping(self, query: Query) -> None:
        tokens = self._tokens
        query.subtotals = tokens.accept_one("ROLLUP", "CUBE")
        if query.subtotals:
            query.group_by = self._enclosed(lambda: self._list(self._term))
        else:
            query.group_by = self._list(self._term)
        if tokens.accept("HAVING"):
            query.having = self._condition()

    def _ordered(self) -> exp.Ordered:
        tokens = self._tokens
        term = self._term()
        descending = tokens.accept_one("ASC", "DESC") == "DESC"
        nulls_first = tokens.accept("NULLS", "FIRST") or not tokens.accept("NULLS", "LAST")
        return exp.Ordered(this=term, desc=descending, nulls_first=nulls_first)

    def _count(self) -> exp.Expr:
        at = self._tokens.at
        if self._tokens.sees(":"):
            return self._bind()
        if digits := self._tokens.accept_pattern(_COUNT):
            return placed(exp.Literal(this=digits, is_string=False), at)
        raise self._tokens.unexpected("a whole number is expected here")

    def _condition(self) -> exp.Expr:
        tokens = self._tokens
        if tokens.accept("NOT"):
            return exp.Not(this=self._operand())
        conditions = [self._operand()]
        word = "OR" if tokens.sees("OR") else "AND"
        while tokens.accept(word):
            conditions.append(self._operand())
        return joined(exp.Or if word == "OR" else exp.And, conditions)

    def _operand(self) -> exp.Expr:
        return self._enclosed(self._condition) if self._tokens.sees("(") else self._comparison()

    def _comparison(self) -> exp.Expr:
        tokens = self._tokens
        term = self._term()
        if operator := tokens.accept_one(*_OPERATORS):
            return _OPERATORS[operator](this=term, expression=self._value())
        word = "NOT IN" if tokens.accept("NOT", "IN") else tokens.accept_one("IN", "INCLUDES", "EXCLUDES")
        if not word:
            raise self._unexpected()
        kind = exp.In if word.endswith("IN") else exp.ArrayOverlaps
        test = kind(this=term, expression=self._values(), negate=word in ("NOT IN", "EXCLUDES"))
        return placed(test, offset_of(term))

    def _values(self) -> exp.Expr:
        at = self._tokens.at
        if self._tokens.sees(":"):
            return self._bind()
        if self._tokens.sees("(", "SELECT"):
            return placed(exp.Subquery(this=self._enclosed(self._query)), at)
        return placed(exp.Tuple(expressions=self._enclosed(lambda: self._list(self._value))), at)

    def _value(self) -> exp.Expr:
        at = self._tokens.at
        return self._bind() if self._tokens.sees(":") else placed(self._literal(), at)

    def _literal(self) -> exp.Expr:
        tokens = self._tokens
        if tokens.peek().startswith("'"):
            return exp.Literal.string(tokens.take()[1:-1])  # with its escapes, which LIKE reads differently
        for pattern, kind in _MOMENTS:
            if text := tokens.accept_pattern(pattern):
                return kind(this=exp.Literal.string(text.upper()))
        if text := tokens.accept_pattern(_NUMBER):
            return exp.Literal(this=text, is_string=False)
        if word := tokens.accept_one("TRUE", "FALSE", "NULL"):
            return exp.Null() if word == "NULL" else exp.Boolean(this=word == "TRUE")
        if text := tokens.accept_pattern(_MONEY):
            return Money(this=text[3:], currency=text[:3].upper())
        if not tokens.sees_name():
            raise self._unexpected()
        name = self._path().name
        if tokens.accept(":"):
            name += f":{tokens.accept_pattern(_COUNT)}"
        return exp.Var(this=name)  # it can only be a date literal, which is checked later

    def _bind(self) -> exp.Expr:
        tokens = self._tokens
        at = tokens.at
        tokens.expect(":")
        parts = [tokens.name()]
        while tokens.accept("."):
            parts.append(tokens.name())
        return placed(exp.Placeholder(this=".".join(parts)), at)

    def _term(self) -> exp.Expr:
        tokens = self._tokens
        path = self._path()
        if not tokens.sees("("):
            return path
        if path.name.upper() == "DISTANCE":
            arguments = self._enclosed(self._distance_arguments)
        else:
            arguments = self._enclosed(lambda: [] if tokens.sees(")") else [self._term()])
        return placed(exp.Anonymous(this=path.name.upper(), expressions=arguments), offset_of(path))

    def _distance_arguments(self) -> list[exp.Expr]:
        """The field, a latitude, a longitude and the unit."""
        tokens = self._tokens
        place = self._path()
        tokens.expect(",")
        if tokens.sees(":"):
            raise self._source.unsupported(tokens.at, "DISTANCE() from a bound Location", "use GEOLOCATION()")
        tokens.expect("GEOLOCATION")
        point = self._enclosed(lambda: self._list(self._value))
        if len(point) != 2:
            raise self._source.reject(offset_of(point[0]), "GEOLOCATION() takes a latitude and a longitude")
        tokens.expect(",")
        return [place, *point, self._value()]

    def _path(self) -> exp.Column:
        tokens = self._tokens
        at = tokens.at
        if not tokens.sees_name() or tokens.peek().upper() in _RESERVED:
            raise self._unexpected()
        parts = [tokens.take()]
        while tokens.accept("."):
            parts.append(tokens.name())
        return placed(exp.column(".".join(parts)), at)

    def _list(self, item: Callable[[], _Item]) -> list[_Item]:
        items = [item()]
        while self._tokens.accept(","):
            items.append(item())
        return items

    def _enclosed(self, inner: Callable[[], _Item]) -> _Item:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._source.unsupported(self._tokens.at, f"Nesting over {MAX_NESTING} parentheses deep")
        self._tokens.expect("(")
        result = inner()
        if not self._tokens.accept(")"):
            raise self._unexpected()
        self._depth -= 1
        return result

    def _unexpected(self) -> Exception:
        return self._tokens.unexpected(_SQL_HABITS.get(self._tokens.peek().upper()))
