"""A String's characters: their number, their codes and their kinds."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import groupby

from sfsim.apex.registry import apex
from sfsim.apex.runtime.exceptions import null_argument
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.utf16 import joined, units
from sfsim.errors import StringException

# Java's white space, which excludes non-breaking spaces.
WHITESPACE = (
    " \t\n\v\f\r\x1c\x1d\x1e\x1f\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"
    "\u2028\u2029\u205f\u3000"
)
SPACES = re.compile(f"[{WHITESPACE}]+")
_US_PER_CHARACTER = 0.01  # assumed


@apex("Integer String.length()")
def length(text: str) -> int:
    return len(units(text))


@apex("static Boolean String.isBlank(String?)")
def is_blank(text: str | None) -> bool:
    return not (text and text.strip(WHITESPACE))


@apex("static Boolean String.isNotBlank(String?)")
def is_not_blank(text: str | None) -> bool:
    return not is_blank(text)


apex("static Boolean String.isEmpty(String?)")(lambda text: not text)
apex("static Boolean String.isNotEmpty(String?)")(lambda text: bool(text))
apex("Boolean String.isWhitespace()")(is_blank)
apex("Boolean String.containsWhitespace()")(lambda text: bool(SPACES.search(text)))
apex("Boolean String.isAsciiPrintable()")(lambda text: text.isascii() and text.isprintable())


def _is_alphanumeric(character: str) -> bool:
    return character.isalpha() or character.isdecimal()


def _all_are(test: Callable[[str], bool], text: str) -> bool:
    return bool(text) and all(map(test, set(units(text))))


def _all_are_or_space(test: Callable[[str], bool], text: str) -> bool:
    return all(map(test, set(units(text)) - {" "}))


apex("Boolean String.isAllLowerCase()")(partial(_all_are, str.islower))
apex("Boolean String.isAllUpperCase()")(partial(_all_are, str.isupper))
for _kind, _test in {
    "Alpha": str.isalpha,
    "Alphanumeric": _is_alphanumeric,
    "Numeric": str.isdecimal,
}.items():
    apex(f"Boolean String.is{_kind}()")(partial(_all_are, _test))
    apex(f"Boolean String.is{_kind}Space()")(partial(_all_are_or_space, _test))


def _checked(index: int, size: int) -> int:
    if not 0 <= index < size:
        raise StringException(f"Specified index is invalid. String index out of range: {index}")
    return index


@apex("Integer String.charAt(Integer)")
def char_at(text: str, index: int) -> int:
    text = units(text)
    return ord(text[_checked(index, len(text))])


@apex("Integer String.codePointAt(Integer)")
def code_point_at(text: str, index: int) -> int:
    text = units(text)
    return ord(joined(text[_checked(index, len(text)) : index + 2])[0])


@apex("Integer String.codePointBefore(Integer)")
def code_point_before(text: str, index: int) -> int:
    text = units(text)
    return ord(joined(text[max(_checked(index - 1, len(text)) - 1, 0) : index])[-1])


@apex("Integer String.codePointCount(Integer, Integer)")
def code_point_count(text: str, start: int, end: int) -> int:
    text = units(text)
    return len(joined(text[_checked(start, end + 1) : _checked(end, len(text) + 1)]))


@apex("Integer String.offsetByCodePoints(Integer, Integer)")
def offset_by_code_points(text: str, index: int, offset: int) -> int:
    text = units(text)
    _checked(index, len(text) + 1)
    side = joined(text[index:] if offset >= 0 else text[:index])
    _checked(abs(offset), len(side) + 1)
    return index + length(side[:offset]) if offset >= 0 else index - length(side[offset:])


@apex("List<Integer> String.getChars()")
def get_chars(rt: Runtime, text: str) -> list[int]:
    rt.spend(len(text) * _US_PER_CHARACTER)
    rt.allocate(len(text) * 8)
    return list(map(ord, units(text)))


@apex("static String String.fromCharArray(List<Integer>)")
def from_char_array(rt: Runtime, codes: list[int | None]) -> str:
    rt.spend(len(codes) * _US_PER_CHARACTER)
    return joined("".join(null_argument() if code is None else chr(code & 0xFFFF) for code in codes))


@apex("List<String> String.splitByCharacterType()")
def split_by_character_type(rt: Runtime, text: str) -> list[str]:
    rt.spend(len(text) * _US_PER_CHARACTER)
    return [joined("".join(run)) for _, run in groupby(units(text), unicodedata.category)]


@apex("List<String> String.splitByCharacterTypeCamelCase()")
def split_by_camel_case(rt: Runtime, text: str) -> list[str]:
    runs = split_by_character_type(rt, text)
    kinds = [unicodedata.category(run[0]) for run in runs]
    for n in range(1, len(runs)):
        if (kinds[n - 1], kinds[n]) == ("Lu", "Ll"):
            runs[n - 1], runs[n] = runs[n - 1][:-1], runs[n - 1][-1] + runs[n]
    return list(filter(None, runs))
