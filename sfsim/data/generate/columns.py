"""Columns: each makes one field's values for many rows at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from sfsim.data.generate.literals import literal, pattern
from sfsim.data.generate.recipe import ValueSpec
from sfsim.database.database import Database
from sfsim.errors import InputError
from sfsim.schema.fields import DECIMAL_TYPES, Field, FieldType

ROWS_AT_ONCE = 5_000
_VALUES_KEPT = 50_000  # of one field
Column = Callable[[Random, range, int], list[Any]]  # from the rows' numbers, and how many were made before


def value_column(db: Database, field: Field, spec: ValueSpec) -> Column:
    """The column of any field other than a lookup."""
    texts: Sequence[str | None] = spec.between or spec.one_of or spec.in_turn or list(spec.weights or ())
    patterns = [None if spec.between else pattern(db, field, text) for text in texts]
    values = [made(1) if made else literal(db, field, t) for t, made in zip(texts, patterns, strict=True)]
    for value in values:
        _check(db, field, value)
    if spec.between:
        return _between(field, *values)
    options = [made or value for made, value in zip(patterns, values, strict=True)]
    weights = list(spec.weights.values()) if spec.weights else None

    def column(random: Random, numbers: range, done: int) -> list[Any]:
        if spec.in_turn or len(options) == 1:
            chosen = [options[(done + index) % len(options)] for index in range(len(numbers))]
        else:
            chosen = random.choices(options, weights, k=len(numbers))
        if not any(patterns):
            return chosen
        return [option(n) if callable(option) else option for n, option in zip(numbers, chosen, strict=True)]

    return column


def in_slices(numbers: range) -> Iterator[range]:
    return (numbers[start : start + ROWS_AT_ONCE] for start in range(0, len(numbers), ROWS_AT_ONCE))


def with_shares(
    draw: Callable[[Random], Iterator[Any]], seed: str, spec: ValueSpec, count: int
) -> Iterator[Any]:
    """The values that `draw` makes, with the field's skew and nulls."""
    random = Random(seed)
    values = draw(random)
    if not (spec.skew or spec.nulls):
        return values
    # Skew and nulls use the random numbers that follow those of the values. If there are too many values to
    # keep, they are drawn twice to get there.
    is_kept = count <= _VALUES_KEPT
    first_pass: Iterable[Any] = list(values) if is_kept else values
    values = iter(first_pass) if is_kept else draw(Random(seed))
    if spec.skew:
        lowest = min(first_pass)
        values = _with_share(values, lowest, spec.skew, copy(random))
        first_pass = (random.random() for _ in range(count if spec.nulls else 0))
    deque(first_pass, maxlen=0)
    return _with_share(values, None, spec.nulls, random) if spec.nulls else values


def _with_share(values: Iterator[Any], value: object, share: float, random: Random) -> Iterator[Any]:
    """The values, with about this share of them replaced."""
    return (value if random.random() < share else kept for kept in values)


def _check(db: Database, field: Field, value: Any) -> None:
    if value is None:
        return
    if field.name == "CreatedDate" and value > db.clock.now:
        raise InputError("CreatedDate cannot be in the future", fix="count back from now, as in -30d")
    if field.type is FieldType.LOOKUP:
        parent = db.schema.of_id(value)
        if not (parent and db.schema.points_at(field, parent) and db.find_row(value)):
            raise InputError(f"this org has no {' or '.join(field.reference_to)} with the Id {value}")


def _between(field: Field, low: Any, high: Any) -> Column:
    """Both ends are included."""
    step: Any
    if isinstance(low, date):
        step = timedelta(seconds=1) if isinstance(low, datetime) else timedelta(days=1)
    elif field.type in DECIMAL_TYPES:
        step = Decimal(1).scaleb(-field.scale)
        if low % step or high % step:
            raise InputError(f"{field.name} has {field.scale} decimal places", fix="round the range's ends")
    elif field.type is FieldType.INTEGER:
        step = 1
    else:
        cause = f"between takes numbers or dates, and {field.name} is a {field.type} field"
        raise InputError(cause, fix="list the values instead")
    if low > high:
        raise InputError(f"the range runs backwards, from {low} to {high}", fix="put the lower end first")
    steps = range(int((high - low) // step) + 1)
    return lambda random, numbers, _: [low + step * n for n in random.choices(steps, k=len(numbers))]
