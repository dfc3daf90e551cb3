"""A checked query. It depends on the schema alone: values come in as parameters when it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from sqlglot import exp

from sfsim.schema.features import CURRENCY
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import Unknown
from sfsim.soql.dates import Calendar
from sfsim.soql.source import QueryText

AGGREGATES = ("COUNT", "COUNT_DISTINCT", "SUM", "AVG", "MIN", "MAX", "GROUPING")


class Inputs(Protocol):
    """What the parameters of one run are made from."""

    in_apex: bool
    user_id: str

    def bind(self, name: str) -> object:
        """Return a bind's value. Raises KeyError if there is none."""

    def calendar(self) -> Calendar: ...

    def in_corporate_currency(self, amount: Decimal, code: str) -> Decimal | None:
        """Convert an amount, or return None if the org has no such currency."""


Parameter = Callable[[Inputs], Any]


class CheckOptions(NamedTuple):
    """What a plan depends on, besides the text and the schema."""

    in_apex: bool = True  # False for the API's rules
    in_english: bool = True  # other locales sort text differently
    hidden_fields: frozenset[tuple[str, str]] = frozenset()  # (object, field) pairs that FIELDS() leaves out
    package: str = ""  # the namespace, if the query comes from an installed package's code


class ResultKind(StrEnum):
    RECORDS = "records"
    COUNT = "count"
    AGGREGATE = "aggregate"


class Conversion(StrEnum):
    """The conversions of a field's value. All but the first are functions that a query can name."""

    CORPORATE_CURRENCY = "inCorporateCurrency"
    USER_CURRENCY = "convertCurrency"
    LABEL = "toLabel"
    FORMAT = "FORMAT"


@dataclass(frozen=True, slots=True, eq=False)
class Path:
    """A field, and the lookups that lead to it. `objects` has the start and each object on the way."""

    objects: tuple[SObjectType, ...]
    lookups: tuple[Field, ...]
    field: Field
    conversions: tuple[Conversion, ...] = ()  # the innermost first

    @classmethod
    def own(cls, sobject: SObjectType, field: Field) -> "Path":
        return cls((sobject,), (), field)

    @property
    def is_in_row(self) -> bool:
        return not (self.lookups or self.conversions) and self.field.is_stored

    @property
    def name(self) -> str:
        name = ".".join([*(lookup.relationship for lookup in self.lookups), self.field.name])
        for conversion in self.conversions:
            name = f"{conversion}({name})"
        return name

    @property
    def has_currency(self) -> bool:
        """Whether it is an amount on an object that has a CurrencyIsoCode."""
        return self.field.type is FieldType.CURRENCY and CURRENCY in self.objects[-1].by_name

    def converted(self, conversion: Conversion) -> "Path":
        return replace(self, conversions=(*self.conversions, conversion))

    def comparable(self) -> "Path":
        """Return the path to compare by. With multiple currencies, that converts to the corporate one."""
        is_raw = self.has_currency and not self.conversions
        return self.converted(Conversion.CORPORATE_CURRENCY) if is_raw else self


@dataclass(frozen=True, slots=True)
class Distance:
    """The distance from a location, whose latitude is the term's path, to a point given by two parameters."""

    longitude: Path
    to_latitude: str
    to_longitude: str
    earth_radius: float  # in the unit that was asked for


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    """A field, or a date function or an aggregate of one."""

    path: Path
    function: str = ""
    in_user_zone: bool = False
    distance: Distance | None = None
    is_formatted: bool = False  # whether it is an aggregate inside FORMAT()

    @property
    def name(self) -> str:
        if self.distance:
            return f"DISTANCE({self.path.name}, {self.distance.to_latitude})"
        argument = f"convertTimezone({self.path.name})" if self.in_user_zone else self.path.name
        return f"{self.function}({argument})" if self.function else argument

    @property
    def is_aggregate(self) -> bool:
        return self.function in AGGREGATES

    @property
    def result(self) -> Field:
        """The term's values, described as a field."""
        field = self.path.field
        if self.function in ("", "MIN", "MAX", "SUM"):
            return field
        if self.function in ("AVG", "DISTANCE"):
            return Field(field.name, FieldType.NUMBER, scale=field.scale)
        return Field(field.name, FieldType.DATE if self.function == "DAY_ONLY" else FieldType.INTEGER)


@dataclass(frozen=True, slots=True)
class Order:
    term: Term
    descending: bool
    nulls_first: bool
    is_collated: bool  # whether it sorts by the rules of the user's language


@dataclass(slots=True)
class Shape:
    """The fields, parents and child lists that a result record holds, by key."""

    sobject: SObjectType
    items: dict[str, "Field | Path | Parent | Plan"] = field(default_factory=dict)  # a Path has conversions


@dataclass(slots=True)
class Parent:
    lookup: Field
    shape: Shape
    by_type: dict[str, Shape] = field(default_factory=dict)  # TYPEOF; `shape` is its ELSE


@dataclass(slots=True, eq=False)
class Plan:
    """One SELECT: the statement's own, a child subquery or a semi-join.

    A condition is made of And, Or and Not over In, Like, LT, LTE, GT and GTE. Each of those has a Column
    on the left, named after one of `terms`, and a Placeholder on the right, named after a parameter.
    The parameter of In is a set, in which None stands for null; that of Like is a list of patterns.
    """

    sobject: SObjectType
    shape: Shape
    kind: ResultKind = ResultKind.RECORDS
    link: Field | None = None  # in a subquery, the field that ties its rows to the outer ones
    columns: tuple[str, ...] = ()  # what was selected
    terms: dict[str, Term] = field(default_factory=dict)
    where: exp.Expr | None = None
    # By the parameter that each fills.
    semi_joins: dict[str, tuple[Field, "Plan"]] = field(default_factory=dict)
    outputs: dict[str, Term] = field(default_factory=dict)  # of an aggregate query
    group_by: list[Term] = field(default_factory=list)
    subtotals: str = ""
    having: exp.Expr | None = None
    order_by: list[Order] = field(default_factory=list)
    limit: str = ""  # the name of a parameter, as is `offset`
    offset: str = ""


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    """The tests that a row must all pass."""
    if isinstance(condition, exp.And):
        return conjuncts(condition.this) + conjuncts(condition.expression)
    return [condition] if condition else []


@dataclass(frozen=True, slots=True)
class Use:
    """An object or a field that the running user may need permission to read."""

    sobject: SObjectType
    field: Field | None
    at: int
    is_selected: bool  # whether it appears in SELECT or FROM


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    source: QueryText
    plan: Plan
    child_columns: dict[str, tuple[str, ...]]  # by the path of each child subquery
    bind_names: tuple[str, ...]
    parameters: dict[str, Parameter]
    uses: tuple[Use, ...]
    mode: str  # USER_MODE, SYSTEM_MODE, SECURITY_ENFORCED or ""
    all_rows: bool
    for_update: bool
    subqueries: int
    is_free: bool  # whether it is exempt from the query limit
    selects_all_fields: bool  # whether it uses FIELDS(), which depends on the running user's access
    unknowns: tuple[Unknown, ...]  # what running it reaches, such as an assumed field

    @property
    def sobject(self) -> SObjectType:
        return self.plan.sobject

    @property
    def kind(self) -> ResultKind:
        return self.plan.kind
