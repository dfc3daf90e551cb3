"""Strings made from other values. Dates are formatted in `dates`."""

import re
from collections.abc import Iterable
from typing import Any

from sfsim.apex.registry import apex
from sfsim.apex.runtime.operators import elements
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.text import text_of
from sfsim.apex.runtime.utf16 import joined
from sfsim.apex.stdlib.strings.work import charge_for_making, charge_for_text
from sfsim.apex.stdlib.versions import is_before
from sfsim.errors import StringException, Unsupported

_US_PER_ELEMENT = 0.2  # assumed
_QUOTES_KEPT_FROM = 51  # Documented: from this API version, only a quote before a brace starts literal text.
_OTHER_PARTS = r"""'((?:[^']|'')*+)'?|\{([^}]*)(\}?)|[^'{]+"""
_PART, _EARLIER_PART = re.compile("'(?![{}])'?|" + _OTHER_PARTS), re.compile("''|" + _OTHER_PARTS)
_ARGUMENT_NUMBER = re.compile(r"\+?[0-9]{1,9}")


@apex("static String String.valueOf(Object)")
def value_of(rt: Runtime, value: Any) -> str | None:
    return None if value is None else charge_for_text(rt, text_of(rt, value))


def _assembled(rt: Runtime, parts: Iterable[str], separator: str = "") -> str:
    listed = list(parts)
    rt.spend(len(listed) * _US_PER_ELEMENT)
    charge_for_making(rt, sum(map(len, listed)) + len(separator) * (len(listed) - 1))
    return joined(separator.join(listed))


@apex("static String String.join(Iterable<Object>, String)")
def join(rt: Runtime, items: Any, separator: str) -> str:
    return _assembled(rt, (value_of(rt, item) or "" for item in elements(rt, items)), separator)


@apex("static String String.format(String, List<Object>?)", cpu_us=5)  # assumed
def format_message(rt: Runtime, pattern: str, arguments: list[Any] | None) -> str:
    """As in Java's MessageFormat, text between quotes is literal, and two quotes are one."""
    texts = [text_of(rt, each) for each in arguments or ()]

    def rendered(part: re.Match[str]) -> str:
        quoted, number, closing = part.groups()
        if number is None:
            return (part[0] if quoted is None else quoted).replace("''", "'")
        if not closing:
            raise StringException("Unmatched braces in the pattern.")
        number, _, style = number.partition(",")
        if not _ARGUMENT_NUMBER.fullmatch(number):
            raise StringException(f"can't parse argument number: {number}")
        if style:
            raise Unsupported(f"String.format with a format type, as in {part[0]}")
        index = int(number)
        return texts[index] if index < len(texts) else f"{{{index}}}"

    syntax = _EARLIER_PART if "'" in pattern and is_before(_QUOTES_KEPT_FROM) else _PART
    return _assembled(rt, map(rendered, syntax.finditer(pattern)))
