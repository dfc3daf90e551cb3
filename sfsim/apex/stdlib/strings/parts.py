"""Parts of a String."""

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.utf16 import joined, units
from sfsim.apex.stdlib.strings.searching import ends_with_ignore_case, starts_with_ignore_case
from sfsim.apex.stdlib.strings.work import charge_for_text
from sfsim.errors import StringException

SPACE_AND_CONTROLS = "".join(map(chr, range(33)))
_DOTS = "..."


@apex("String String.substring(Integer)", "String String.substring(Integer, Integer)")
def substring(rt: Runtime, text: str, start: int, end: int | None = None) -> str:
    text = units(text)
    if not 0 <= start <= len(text):
        raise StringException(f"Starting position out of bounds: {start}")
    if end is not None and not start <= end <= len(text):
        raise StringException(f"Ending position out of bounds: {end}")
    return charge_for_text(rt, joined(text[start:end]))


@apex("String String.mid(Integer, Integer)")
def mid(rt: Runtime, text: str, start: int, length: int) -> str:
    start = max(start, 0)
    return charge_for_text(rt, joined(units(text)[start : start + max(length, 0)]))


@apex("String String.left(Integer)")
def left(rt: Runtime, text: str, length: int) -> str:
    return mid(rt, text, 0, length)


@apex("String String.right(Integer)")
def right(rt: Runtime, text: str, length: int) -> str:
    return mid(rt, text, len(units(text)) - length, length)


@apex("String String.substringAfter(String?)")
def substring_after(rt: Runtime, text: str, separator: str | None) -> str:
    if separator is None:
        return ""
    return charge_for_text(rt, text.partition(separator)[2]) if separator else text


@apex("String String.substringAfterLast(String?)")
def substring_after_last(rt: Runtime, text: str, separator: str | None) -> str:
    return charge_for_text(rt, text.rpartition(separator)[2]) if separator and separator in text else ""


@apex("String String.substringBefore(String?)")
def substring_before(rt: Runtime, text: str, separator: str | None) -> str:
    return (
        charge_for_text(rt, text[: text.find(separator)])
        if separator is not None and separator in text
        else text
    )


@apex("String String.substringBeforeLast(String?)")
def substring_before_last(rt: Runtime, text: str, separator: str | None) -> str:
    return charge_for_text(rt, text[: text.rfind(separator)]) if separator and separator in text else text


@apex("String String.substringBetween(String)", "String String.substringBetween(String, String)")
def substring_between(rt: Runtime, text: str, opening: str, closing: str | None = None) -> str | None:
    start = text.find(opening)
    end = text.find(opening if closing is None else closing, start + len(opening))
    return None if start < 0 or end < 0 else charge_for_text(rt, text[start + len(opening) : end])


def trim(text: str) -> str:
    return text.strip(SPACE_AND_CONTROLS)


apex("String String.trim()")(lambda rt, text: charge_for_text(rt, trim(text)))


@apex("String String.removeStart(String?)")
def remove_start(rt: Runtime, text: str, start: str | None) -> str:
    return charge_for_text(rt, text.removeprefix(start or ""))


@apex("String String.removeEnd(String?)")
def remove_end(rt: Runtime, text: str, end: str | None) -> str:
    return charge_for_text(rt, text.removesuffix(end or ""))


@apex("String String.removeStartIgnoreCase(String?)")
def remove_start_ignore_case(rt: Runtime, text: str, start: str | None) -> str:
    return charge_for_text(rt, text[len(start) :]) if start and starts_with_ignore_case(text, start) else text


@apex("String String.removeEndIgnoreCase(String?)")
def remove_end_ignore_case(rt: Runtime, text: str, end: str | None) -> str:
    return charge_for_text(rt, text[: -len(end)]) if end and ends_with_ignore_case(text, end) else text


@apex("String String.abbreviate(Integer)", "String String.abbreviate(Integer, Integer)")
def abbreviate(rt: Runtime, text: str, width: int, offset: int = 0) -> str:
    if width < 4:
        raise StringException("Minimum abbreviation width is 4")
    whole, kept = units(text), width - len(_DOTS)
    if len(whole) <= width:
        return text
    offset = min(offset, len(whole) - kept)
    if offset <= 4:
        return charge_for_text(rt, joined(whole[:kept]) + _DOTS)
    if width < 7:
        raise StringException("Minimum abbreviation width with offset is 7")
    return _DOTS + abbreviate(rt, joined(whole[offset:]), kept)
