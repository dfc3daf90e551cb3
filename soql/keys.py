"""The forms in which values are compared and sorted. The Python and DuckDB query paths share them."""

import re
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

from sfsim.schema.fields import TEXT_TYPES, Field, FieldType
from sfsim.schema.values import fold

Pattern = tuple[str, ...]  # a LIKE pattern: a regular expression for each stretch between its % signs
_LIKE_PART = re.compile(r"\\[%_\\]|.", re.DOTALL)


class Form(StrEnum):
    VALUE = "value"
    MATCH = "match"
    ORDER = "order"


def key_function(field: Field, form: Form) -> Callable[[Any], str] | None:
    """Return the function that puts a non-null value in this form, or None if none is needed."""
    if form is Form.VALUE or field.type not in TEXT_TYPES:
        return None
    if field.type is FieldType.MULTI_PICKLIST:
        return lambda text: "".join(_choices(text))
    if form is Form.MATCH:
        return fold if field.ignores_case else None
    if field.type is FieldType.PICKLIST:
        ranks = {fold(value): rank for rank, value in enumerate(field.picklist)}
        return lambda text: f"{ranks.get(fold(text), len(ranks)):06}{fold(text)}"
    return fold


def like_pattern(text: str) -> Pattern:
    stretches: list[list[str]] = [[]]
    for part in _LIKE_PART.findall(text):
        if part == "%":
            stretches.append([])
        else:
            stretches[-1].append("." if part == "_" else re.escape(part[-1]))
    return tuple(map("".join, stretches))


def like_regex(pattern: Pattern) -> str:
    """Return a regular expression for Python's engine, in a form that never backtracks."""
    first, *rest = pattern
    return first + "".join(f"(?>.*?{stretch})" for stretch in rest[:-1]) + (f".*{rest[-1]}" if rest else "")


def includes_pattern(text: str) -> Pattern:
    """Return a pattern for the keys of the multi-select values that include all these choices."""
    return ("", *map(re.escape, _choices(text)), "")


def any_of(expressions: Iterable[str]) -> str:
    """Join expressions with OR. With none, the result matches only empty text, which no field holds."""
    return f"(?s)(?:{'|'.join(expressions)})"


def _choices(text: str) -> list[str]:
    return sorted({f";{fold(choice.strip())};" for choice in text.split(";")})
