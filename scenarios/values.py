"""The kinds of value that a scenario file holds, each with what an editor should accept for it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from inspect import isclass
from math import inf
from types import ModuleType
from typing import Annotated, Any, Self, TypeVar, Union

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    PlainValidator,
    StringConstraints,
    Tag,
    WithJsonSchema,
)

from sfsim.clock import duration_ms, moment_ms, typed_zone, zone_named
from sfsim.errors import InputError, did_you_mean
from sfsim.yamlfile import Section, listed, unknown_key

T = TypeVar("T")
SectionType = TypeVar("SectionType", bound=Section)

_SCALAR = {"type": ["string", "number", "boolean", "null"]}
_NUMBER = r"(-?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,18})?) ?(%?)"
_BOUND = re.compile(rf"(at least|at most|above|below|>=|<=|>|<)? ?{_NUMBER}")
_RANGE = re.compile(rf"{_NUMBER} to {_NUMBER}")


@dataclass(frozen=True)
class Amount:
    """A number that is expected: `5`, `at least 5`, `below 80%` or `3 to 5`."""

    text: str
    low: Decimal = Decimal(-inf)
    high: Decimal = Decimal(inf)
    is_open: bool = False  # Whether the bounds themselves are excluded.
    is_percent: bool = False

    @classmethod
    def parse(cls, given: object) -> Self:
        text = " ".join(str(given).lower().split())
        if (match := _RANGE.fullmatch(text)) and (match[4] or not match[2]):
            low, high = (Decimal(end.replace(",", "")) for end in match.group(1, 3))
            if low <= high:
                return cls(text, low, high, is_percent=bool(match[4]))
        if match := _BOUND.fullmatch(text):
            word, number = match[1], Decimal(match[2].replace(",", ""))
            low = cls.low if word in ("at most", "below", "<=", "<") else number
            high = cls.high if word in ("at least", "above", ">=", ">") else number
            return cls(text, low, high, word in ("above", "below", ">", "<"), bool(match[3]))
        raise InputError(f"{given!r} is no amount", fix="write 5, at least 5, at most 5, below 5 or 3 to 5")

    def admits(self, number: int | Decimal) -> bool:
        return self.low < number < self.high if self.is_open else self.low <= number <= self.high

    def __str__(self) -> str:
        return self.text


def _count_or_percent(given: object) -> Amount:
    amount = Amount.parse(given)
    if amount.admits(0) and amount.high.is_infinite():
        raise InputError(f"{given} always holds, so it checks nothing", fix="write above 0, or at most 0")
    return amount


def _count(given: object) -> Amount:
    amount = _count_or_percent(given)
    if amount.is_percent:
        raise InputError(f"{given} is a percentage", fix="give a count")
    return amount


def validator(read: Callable[[Any], T]) -> Callable[[Any], T]:
    """Lets pydantic, which knows the line, report sfsim's own refusal of a value."""

    def validate(given: Any) -> T:
        try:
            return read(given)
        except InputError as error:
            raise ValueError(error.cause) from error

    return validate


def _text_that(check: Callable[[str], object]) -> AfterValidator:
    def checked(text: str) -> str:
        check(text)
        return text

    return AfterValidator(validator(checked))


def one_named(what: str, options: Mapping[str, T]) -> Callable[[Any], T]:
    """A validator that takes a name in any letter case, with spaces, hyphens or underscores."""

    def plain(name: object) -> str:
        return re.sub(r"[\s_-]+", "", str(name)).lower()

    def find(given: Any) -> T:
        for name, option in options.items():
            if plain(name) == plain(given):
                return option
        fix = did_you_mean(str(given), options) or f"use one of {', '.join(options)}"
        raise InputError(f"unknown {what} {given!r}", fix=fix)

    return validator(find)


def kinds_in(modules: Sequence[ModuleType], base: type[SectionType]) -> tuple[type[SectionType], ...]:
    """The subclasses that these modules define, in their order."""
    return tuple(
        each
        for module in modules
        for each in vars(module).values()
        if isclass(each) and issubclass(each, base) and each.__module__ == module.__name__
    )


def keyed_union(noun: str, kinds: Sequence[type[Section]]) -> Any:
    """A type that takes any of these kinds. The first key that a kind declares says which is meant."""
    by_key = {own_key(kind): kind for kind in kinds}
    all_keys = {field.alias or name: None for kind in kinds for name, field in kind.model_fields.items()}

    def of_one_kind(given: Any) -> Any:
        wanted = f"each {noun} starts with one of {', '.join(by_key)}"
        if not isinstance(given, dict):
            raise ValueError(f"{wanted}, and then a colon and a space")
        keys = [key for key in given if key in by_key]
        if len(keys) > 1:
            raise ValueError(f"{keys[0]} and {keys[1]} stand in one {noun}: start each with '- '")
        if not keys:
            unknown = [key for key in given if key not in all_keys]
            raise unknown_key(unknown[0], by_key) if unknown else ValueError(wanted)
        return given

    def tag(given: Any) -> str:
        return next(by_key[key].__name__ for key in given if key in by_key)

    members: Any = tuple(Annotated[kind, Tag(kind.__name__)] for kind in kinds)
    return Annotated[Union[members], Discriminator(tag), BeforeValidator(of_one_kind)]  # noqa: UP007


def holds_text(text: str, part: str) -> bool:
    """In any letter case, and however the lines are broken."""
    return " ".join(part.lower().split()) in " ".join(text.lower().split())


def own_key(kind: type[Section]) -> str:
    return next(iter(kind.__annotations__))


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Names = Annotated[
    tuple[Name, ...],
    BeforeValidator(listed),
    WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}}),
]
Scalar = Annotated[str | None, WithJsonSchema(_SCALAR)]
Scalars = Annotated[
    tuple[Scalar, ...],
    BeforeValidator(listed),
    WithJsonSchema({"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]}),
]
Duration = Annotated[str, _text_that(duration_ms)]
Time = Annotated[str, _text_that(lambda text: moment_ms(text, zone_named("UTC")))]
Zone = Annotated[str, _text_that(typed_zone)]
_AMOUNT = WithJsonSchema({"type": ["number", "string"], "examples": ["at least 1", "at most 5", "3 to 5"]})
Count = Annotated[Amount, PlainValidator(validator(_count)), _AMOUNT]
CountOrPercent = Annotated[Amount, PlainValidator(validator(_count_or_percent)), _AMOUNT]
