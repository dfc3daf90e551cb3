"""The smaller definitions that fields and objects hold."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

_Part = TypeVar("_Part")
# The API's values for the forecast categories whose names differ from them.
FORECAST_CATEGORIES = {"Best Case": "BestCase", "Most Likely": "MostLikely", "Commit": "Forecast"}


def parts(kind: type[_Part], given: Iterable[Any]) -> tuple[_Part, ...]:
    """Build the parts. Those that come from an org file are still dicts."""
    return tuple(kind(**part) if isinstance(part, dict) else part for part in given)


@dataclass(frozen=True)
class Choice:
    """A picklist value. The parts after `active` are what a stage or a status stands for."""

    value: str
    label: str
    active: bool = True
    closed: bool = False
    won: bool = False
    probability: int | None = None
    forecast_category: str = ""
    converted: bool = False  # of a lead's status
    category: str = ""  # of the status of an order, a contract or a work order, such as Activated


@dataclass(frozen=True)
class RecordTypeValues:
    """The values of one picklist that a record type offers."""

    record_type: str  # its developer name
    field: str
    values: tuple[str, ...]
    default: str = ""

    def __post_init__(self) -> None:
        self.__dict__["values"] = tuple(self.values)


@dataclass(frozen=True)
class Criterion:
    """One line of a roll-up summary's or a lookup's filter, as the Metadata API spells it."""

    field: str
    operation: str
    value: str = ""
    value_field: str = ""


@dataclass(frozen=True)
class Summary:
    """A roll-up summary of the `child` rows whose `foreign_key` points at the record."""

    operation: str  # count, sum, min or max
    child: str
    foreign_key: str
    field: str = ""
    criteria: tuple[Criterion, ...] = ()

    def __post_init__(self) -> None:
        self.__dict__["criteria"] = parts(Criterion, self.criteria)


@dataclass(frozen=True)
class LookupFilter:
    """A required lookup filter.

    Its fields are written Account.Type or, for the record's own, $Source.Type__c.
    """

    name: str  # that of the lookup field
    criteria: tuple[Criterion, ...]
    logic: str = ""  # such as "1 AND (2 OR 3)"; without it, all must hold
    message: str = ""

    def __post_init__(self) -> None:
        self.__dict__["criteria"] = parts(Criterion, self.criteria)


@dataclass(frozen=True)
class ValidationRule:
    """An active rule. A record for which its formula is true is refused."""

    name: str
    formula: str
    message: str
    field: str = ""


@dataclass(frozen=True)
class FieldSetMember:
    path: str
    required: bool = False


@dataclass(frozen=True)
class FieldSet:
    name: str
    label: str
    description: str = ""
    members: tuple[FieldSetMember, ...] = ()

    def __post_init__(self) -> None:
        self.__dict__["members"] = parts(FieldSetMember, self.members)
