"""A roll-up summary's or a lookup's filter, whose values are text as an administrator typed it."""

import csv
import operator
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from sfsim.errors import PlatformError, Unsupported
from sfsim.schema.fields import ID_TYPES, Field, FieldType
from sfsim.schema.parts import Criterion
from sfsim.schema.values import FLAG_TEXTS, coerce, fold

Test = Callable[[Any, Any], bool]  # takes a record's value and one of the filter's


def _of_values(test: Test) -> Test:
    return lambda value, wanted: value is not None and wanted is not None and test(value, wanted)


_TESTS: dict[str, Test] = {
    "equals": operator.eq,
    "lessThan": _of_values(operator.lt),
    "greaterThan": _of_values(operator.gt),
    "lessOrEqual": _of_values(operator.le),
    "greaterOrEqual": _of_values(operator.ge),
    "contains": _of_values(lambda value, part: str(part) in str(value)),
    "startsWith": _of_values(lambda value, start: str(value).startswith(str(start))),
    "includes": _of_values(lambda value, parts: set(str(parts).split(";")) <= set(str(value).split(";"))),
}
_NEGATIONS = {"notEqual": "equals", "notContain": "contains", "excludes": "includes"}
OPERATIONS = (*_TESTS, *_NEGATIONS)
SOURCE = "$Source."
_INNERMOST = (  # in order of precedence
    (re.compile(r"\(([TF])\)"), lambda match: match[1] == "T"),
    (re.compile(r"!([TF])"), lambda match: match[1] == "F"),
    (re.compile(r"[TF](?:&[TF])+"), lambda match: "F" not in match[0]),
    (re.compile(r"(?<![&!])[TF](?:\|[TF])+(?!&)"), lambda match: "T" in match[0]),
)


def combined(logic: str, verdicts: list[bool]) -> bool:
    """Combine the verdicts by filter logic, such as "1 AND (2 OR NOT 3)". Raises ValueError if
    it is invalid.
    """
    if not logic:
        return all(verdicts)
    words = {"AND": "&", "OR": "|", "NOT": "!", "(": "(", ")": ")"}
    words |= {str(number): "FT"[verdict] for number, verdict in enumerate(verdicts, 1)}
    text = "".join(words.get(word, "?") for word in re.findall(r"\w+|\S", logic.upper()))
    while text not in ("T", "F"):
        found = next(((m, test) for pattern, test in _INNERMOST if (m := pattern.search(text))), None)
        if found is None:
            raise ValueError(logic)
        match, test = found
        text = text[: match.start()] + "FT"[test(match)] + text[match.end() :]
    return text == "T"


def holds(criterion: Criterion, value: Any, wanted: list[Any], *, ignore_case: bool = True) -> bool:
    """Whether the value meets the criterion for any one of the wanted values."""
    test = _TESTS[_NEGATIONS.get(criterion.operation, criterion.operation)]
    if ignore_case:
        value, wanted = _folded(value), list(map(_folded, wanted))
    return any(test(value, each) for each in wanted) != (criterion.operation in _NEGATIONS)


def _folded(value: Any) -> Any:
    return fold(value) if isinstance(value, str) else value


def wanted_values(criterion: Criterion, field: Field) -> list[Any]:
    """Split the criterion's value at commas, and convert each part. A record type stays a name."""
    texts = next(csv.reader([criterion.value.replace("\n", " ")], skipinitialspace=True)) or [""]
    return [_typed(field, text.strip()) if text.strip() else None for text in texts]


def _typed(field: Field, text: str) -> Any:
    if field.name == "RecordTypeId":
        return text
    given: object = FLAG_TEXTS.get(text.lower(), text) if field.type is FieldType.CHECKBOX else text
    try:
        if field.type is FieldType.DATE and re.fullmatch(r"\d+/\d+/\d{4}", text):  # metadata is in US English
            given = datetime.strptime(text, "%m/%d/%Y").date()
        return coerce(field, given)
    except (PlatformError, ValueError):
        kind = "name" if field.type in ID_TYPES else "value"
        raise Unsupported(f"a filter on {field.name} by the {kind} {text!r}") from None
