"""Numbers, with a decimal point or a decimal comma, thousands separators and currency signs."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain

from sfsim.data.load.sheet import BadCell

_SIGN = r"[$€£¥₹]|[A-Z]{3}(?=\s)"
_DRESSED = re.compile(
    rf"(?P<before>[-+]?)(?:(?:{_SIGN})\s?)?(?P<sign>[-+]?)(?P<digits>[\d.,' ]{{1,60}}?)"
    r"(?P<power>[eE][-+]?\d{1,3})?(?P<after>-?)\s?(?:[$€£¥₹%]|(?<=\s)[A-Z]{3})?",
    re.ASCII,
)
_LOOKALIKES = str.maketrans("\u2212\u2019\u00a0\u202f\u2009", "-'   ")
_FORMS = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(?:(?:[,' ]\d{3})+|(?:,\d\d)+,\d{3}))(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}
_PLAIN = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?", re.ASCII)


def readings(text: str) -> dict[str, Decimal]:
    """The number under each decimal mark that fits the text."""
    text = text.translate(_LOOKALIKES)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    match = _DRESSED.fullmatch(text)
    if not match or len(sign := match["before"] + match["sign"] + match["after"]) > 1:
        return {}
    found = {}
    for mark, form in _FORMS.items():
        if (parts := form.fullmatch(match["digits"])) and (parts[1] or parts[2]):
            whole = "".join(filter(str.isdigit, parts[1]))
            found[mark] = Decimal(f"{sign}{whole}.{parts[2] or ''}{match['power'] or ''}")
    return found


def decimal_mark(text: str) -> str | None:
    """The only decimal mark that fits the text, if there is just one."""
    if "." not in text and "," not in text:
        return None
    found = readings(text)
    return next(iter(found)) if len(found) == 1 else None


def read_number(text: str, mark: str | None, *, whole: bool, plain_point: bool) -> Decimal:
    """With `plain_point`, an ambiguous number is read with a decimal point, as exports write it."""
    if (mark == "point" or (mark is None and plain_point and not whole)) and _PLAIN.fullmatch(text):
        return Decimal(text)
    found = readings(text)
    if not found:
        raise BadCell("is not a number", "write it as 1234.5, or leave the cell empty")
    if mark and mark not in found:
        fix = "use one decimal mark in the whole file, and name it with --decimal comma or --decimal point"
        raise BadCell(f"is not a number with a decimal {mark}", fix)
    numbers = [found[mark]] if mark else list(found.values())
    if whole and not (numbers := [number for number in numbers if number == number.to_integral_value()]):
        raise BadCell("is not a whole number", "round it")
    if numbers[0] != numbers[-1]:
        fix = "say which with --decimal point or --decimal comma"
        raise BadCell(f"could be {numbers[0]} or {numbers[-1]}, and nothing in the file settles it", fix)
    return numbers[0]


def is_sum(total: str, *parts: Sequence[str]) -> bool:
    return any(
        sum(readings(text).get(mark, 0) for text in chain(*parts) if text) == number
        for mark, number in readings(total).items()
    )
