"""Strings made from others: case, padding and replacement."""

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.utf16 import joined, units
from sfsim.apex.stdlib.strings.characters import SPACES, length
from sfsim.apex.stdlib.strings.parts import trim
from sfsim.apex.stdlib.strings.work import charge_for_making, charge_for_reading, charge_for_text
from sfsim.errors import Unsupported

_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"


def _dots_its_i(locale: str) -> bool:
    language = locale.lower().partition("_")[0]
    if language == "lt":
        raise Unsupported("changing case by Lithuanian rules")
    return language in ("tr", "az")


@apex("String String.toLowerCase()", "String String.toLowerCase(String)")
def to_lower_case(rt: Runtime, text: str, locale: str = "") -> str:
    if locale and _dots_its_i(locale):
        text = text.replace("I", _DOTLESS_I).replace("İ", "i")
    return charge_for_text(rt, text.lower())


@apex("String String.toUpperCase()", "String String.toUpperCase(String)")
def to_upper_case(rt: Runtime, text: str, locale: str = "") -> str:
    if locale and _dots_its_i(locale):
        text = text.replace("i", "İ")
    return charge_for_text(rt, text.upper())


@apex("String String.capitalize()")
def capitalize(rt: Runtime, text: str) -> str:
    first = text[:1].title()
    return charge_for_text(rt, first + text[1:]) if len(first) == 1 else text


apex("String String.uncapitalize()")(lambda rt, text: charge_for_text(rt, text[:1].lower()[:1] + text[1:]))
apex("String String.swapCase()")(lambda rt, text: charge_for_text(rt, text.swapcase()))
apex("String String.reverse()")(lambda rt, text: charge_for_text(rt, text[::-1]))
apex("String String.deleteWhitespace()")(lambda rt, text: charge_for_text(rt, SPACES.sub("", text)))
apex("String String.normalizeSpace()")(lambda rt, text: charge_for_text(rt, trim(SPACES.sub(" ", text))))


def _padding(rt: Runtime, size: int, pad: str | None) -> str:
    pad, size = units(pad or " "), max(size, 0)
    charge_for_making(rt, size)
    return joined((pad * (size // len(pad) + 1))[:size])


@apex("String String.leftPad(Integer)", "String String.leftPad(Integer, String?)")
def left_pad(rt: Runtime, text: str, size: int, pad: str | None = None) -> str:
    return _padding(rt, size - length(text), pad) + text


@apex("String String.rightPad(Integer)", "String String.rightPad(Integer, String?)")
def right_pad(rt: Runtime, text: str, size: int, pad: str | None = None) -> str:
    return text + _padding(rt, size - length(text), pad)


@apex("String String.center(Integer)", "String String.center(Integer, String?)")
def center(rt: Runtime, text: str, size: int, pad: str | None = None) -> str:
    return right_pad(rt, _padding(rt, (size - length(text)) // 2, pad) + text, size, pad)


@apex("String String.repeat(Integer)")
def repeat(rt: Runtime, text: str, times: int) -> str:
    charge_for_making(rt, len(text) * times)
    return text * times


@apex("String String.repeat(String, Integer)")
def repeat_separated(rt: Runtime, text: str, separator: str, times: int) -> str:
    return repeat(rt, text + separator, times).removesuffix(separator)


@apex("String String.replace(String, String)")
def replace(rt: Runtime, text: str, target: str, replacement: str) -> str:
    count = text.count(target)
    charge_for_reading(rt, len(text))
    charge_for_making(rt, count and len(text) + count * (len(replacement) - len(target)))
    return text.replace(target, replacement)


@apex("String String.remove(String)")
def remove(rt: Runtime, text: str, part: str) -> str:
    return replace(rt, text, part, "")


@apex("String String.overlay(String, Integer, Integer)")
def overlay(rt: Runtime, text: str, cover: str, start: int, end: int) -> str:
    text = units(text)
    start, end = sorted((max(start, 0), max(end, 0)))
    return charge_for_text(rt, joined(text[:start] + cover + text[end:]))
