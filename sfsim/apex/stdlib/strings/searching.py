"""Searching and comparing Strings."""

from collections.abc import Iterable
from typing import Any

import jellyfish

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.utf16 import joined, units
from sfsim.apex.stdlib.strings.work import charge_for_reading
from sfsim.errors import Unsupported
from sfsim.schema.values import fold

_US_PER_COMPARISON = 0.01  # assumed
_COMPARISONS_MAX = 25_000_000
_PRIVATE_PLANE = 0xF0000
_CODE_POINTS = range(0x110000)


@apex("Boolean String.contains(String)")
def contains(rt: Runtime, text: str, part: str) -> bool:
    charge_for_reading(rt, len(text))
    return part in text


@apex("Boolean String.containsIgnoreCase(String?)")
def contains_ignore_case(rt: Runtime, text: str, part: str | None) -> bool:
    return part is not None and contains(rt, fold(text), fold(part))


@apex("Boolean String.equalsIgnoreCase(String?)")
def equals_ignore_case(text: str, other: str | None) -> bool:
    return other is not None and fold(text) == fold(other)


@apex("Boolean String.startsWithIgnoreCase(String)")
def starts_with_ignore_case(text: str, start: str) -> bool:
    return fold(text[: len(start)]) == fold(start)


@apex("Boolean String.endsWithIgnoreCase(String)")
def ends_with_ignore_case(text: str, end: str) -> bool:
    return fold(text[len(text) - len(end) :]) == fold(end)


apex("Boolean String.startsWith(String)")(str.startswith)
apex("Boolean String.endsWith(String)")(str.endswith)
apex("Boolean String.containsAny(String)")(lambda text, wanted: not set(wanted).isdisjoint(text))
apex("Boolean String.containsNone(String)")(lambda text, unwanted: set(unwanted).isdisjoint(text))
apex("Boolean String.containsOnly(String)")(lambda text, allowed: set(allowed).issuperset(text))


@apex("Integer String.countMatches(String)")
def count_matches(rt: Runtime, text: str, part: str) -> int:
    charge_for_reading(rt, len(text))
    return text.count(part) if part else 0


@apex("Integer String.indexOf(String)", "Integer String.indexOf(String, Integer)")
def index_of(rt: Runtime, text: str, part: str, start: int = 0) -> int:
    text = units(text)
    start = min(max(start, 0), len(text))
    found = text.find(units(part), start)
    charge_for_reading(rt, (len(text) if found < 0 else found) - start)
    return found


@apex("Integer String.lastIndexOf(String)", "Integer String.lastIndexOf(String, Integer)")
def last_index_of(rt: Runtime, text: str, part: str, last_start: int | None = None) -> int:
    text, part = units(text), units(part)
    if last_start is not None and last_start < 0:
        return -1
    end = len(text) if last_start is None else min(last_start + len(part), len(text))
    found = text.rfind(part, 0, end)
    charge_for_reading(rt, end - found)
    return found


@apex("Integer String.indexOfIgnoreCase(String)", "Integer String.indexOfIgnoreCase(String, Integer)")
def index_of_ignore_case(rt: Runtime, text: str, part: str, start: int = 0) -> int:
    return index_of(rt, fold(text), fold(part), start)


@apex("Integer String.lastIndexOfIgnoreCase(String)", "Integer String.lastIndexOfIgnoreCase(String, Integer)")
def last_index_of_ignore_case(rt: Runtime, text: str, part: str, last_start: int | None = None) -> int:
    return last_index_of(rt, fold(text), fold(part), last_start)


@apex("Integer String.indexOfChar(Integer)", "Integer String.indexOfChar(Integer, Integer)")
def index_of_char(rt: Runtime, text: str, code: int, start: int = 0) -> int:
    return index_of(rt, text, chr(code), start) if code in _CODE_POINTS else -1


@apex("Integer String.lastIndexOfChar(Integer)", "Integer String.lastIndexOfChar(Integer, Integer)")
def last_index_of_char(rt: Runtime, text: str, code: int, last_start: int | None = None) -> int:
    return last_index_of(rt, text, chr(code), last_start) if code in _CODE_POINTS else -1


def _first(verdicts: Iterable[bool], otherwise: int = -1) -> int:
    return next((index for index, verdict in enumerate(verdicts) if verdict), otherwise)


@apex("Integer String.indexOfAny(String)")
def index_of_any(text: str, wanted: str) -> int:
    found = _first(character in wanted for character in text)
    return len(units(text[:found])) if found > 0 else found


@apex("Integer String.indexOfAnyBut(String)")
def index_of_any_but(text: str, unwanted: str) -> int:
    return index_of_any(text, "".join(set(text) - set(unwanted))) if unwanted else -1


def _shared_length(text: str, other: str) -> int:
    return _first(map(str.__ne__, text, other), min(len(text), len(other)))


@apex("Integer String.indexOfDifference(String)")
def index_of_difference(text: str, other: str) -> int:
    return -1 if text == other else _shared_length(units(text), units(other))


@apex("String String.difference(String)")
def difference(text: str, other: str) -> str:
    return other[_shared_length(text, other) :]


@apex("static String String.getCommonPrefix(List<String>)")
def get_common_prefix(texts: list[Any]) -> str:
    if not texts or None in texts:
        return ""
    first, last = units(min(texts)), units(max(texts))
    return joined(first[: _shared_length(first, last)])


@apex("Integer String.compareTo(String)")
def compare_to(text: str, other: str) -> int:
    text, other = units(text), units(other)
    at = _shared_length(text, other)
    return len(text) - len(other) if at in (len(text), len(other)) else ord(text[at]) - ord(other[at])


@apex("Integer String.getLevenshteinDistance(String)")
def levenshtein_distance(rt: Runtime, text: str, other: str) -> int:
    other = units(other)
    if len(text) * len(other) > _COMPARISONS_MAX:
        raise Unsupported(f"a Levenshtein distance that takes more than {_COMPARISONS_MAX:,} comparisons")
    rt.spend(len(text) * len(other) * _US_PER_COMPARISON)
    return jellyfish.levenshtein_distance(_one_letter_each(units(text)), _one_letter_each(other))


def _one_letter_each(code_units: str) -> str:
    """Map each UTF-16 unit to a private-use character.

    Java compares units, whereas jellyfish would join a letter with its accent.
    """
    return "".join(chr(_PRIVATE_PLANE + ord(unit)) for unit in code_units)


@apex("Integer String.getLevenshteinDistance(String, Integer)")
def levenshtein_distance_within(rt: Runtime, text: str, other: str, threshold: int) -> int:
    distance = levenshtein_distance(rt, text, other)
    return distance if distance <= threshold else -1
