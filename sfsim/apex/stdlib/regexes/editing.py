"""Splitting and replacing by a regular expression."""

import re
from itertools import islice

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.regexes.matchers import Matcher, reset
from sfsim.apex.stdlib.regexes.patterns import COMPILE_US, Pattern
from sfsim.apex.stdlib.strings.work import charge_for_making
from sfsim.apex.stdlib.versions import is_before
from sfsim.errors import StringException

_EMPTY_START_DROPPED_FROM = 35
_REPLACEMENT_PART = re.compile(
    r"\\(?P<escaped>.?)|\$(?:(?P<number>[0-9]+)|\{(?P<name>\w+)\})?|[^\\$]+", re.DOTALL
)


@apex("List<String> Pattern.split(String)", "List<String> Pattern.split(String, Integer)")
def split(rt: Runtime, pattern: Pattern, text: str, limit: int = 0) -> list[str]:
    found = Matcher(pattern, text).find_all(rt)
    separators = (span for span in found if span[1] or (text and is_before(_EMPTY_START_DROPPED_FROM)))
    parts, at = [], 0
    for start, end in islice(separators, limit - 1 if limit > 0 else None):
        parts.append(text[at:start])
        at = end
    parts.append(text[at:])
    while text and not limit and parts and not parts[-1]:
        parts.pop()
    charge_for_making(rt, len(text) + 8 * len(parts))
    return parts


@apex("List<String> String.split(String)", "List<String> String.split(String, Integer)", cpu_us=COMPILE_US)
def split_text(rt: Runtime, text: str, source: str, limit: int = 0) -> list[str]:
    return split(rt, Pattern(source), text, limit)


def _expanded(part: re.Match[str], matcher: Matcher) -> str:
    if part[0] == "\\":
        raise StringException("character to be escaped is missing")
    if part[0] == "$":
        raise StringException("Illegal group reference")
    if name := part["name"]:
        if name not in (names := matcher.pattern.compiled.names):
            raise StringException(f"No group with name {{{name}}}")
        return matcher.group(names[name]) or ""
    if digits := part["number"]:  # Take as many digits as still make a valid group number.
        size = 1
        while size < len(digits) and int(digits[: size + 1]) <= matcher.pattern.compiled.groups:
            size += 1
        return (matcher.group(int(digits[:size])) or "") + digits[size:]
    return part["escaped"] or part[0]


@apex("String Matcher.replaceAll(String)")
def replace(rt: Runtime, matcher: Matcher, replacement: str, count: int | None = None) -> str:
    template, text = list(_REPLACEMENT_PART.finditer(replacement)), matcher.text
    parts, at, size, counted = [], 0, len(text), 0
    for start, end in islice(reset(matcher).find_all(rt), count):
        pieces = [_expanded(part, matcher) for part in template]
        parts += [text[at:start], *pieces]
        at = end
        size += sum(map(len, pieces)) - (end - start)
        if size > 2 * max(counted, len(text)):
            charge_for_making(rt, counted := size)
    charge_for_making(rt, size if parts else 0)
    return "".join([*parts, text[at:]])


apex("String Matcher.replaceFirst(String)")(lambda rt, matcher, text: replace(rt, matcher, text, 1))


@apex("String String.replaceAll(String, String)", cpu_us=COMPILE_US)
def replace_all(rt: Runtime, text: str, source: str, replacement: str) -> str:
    return replace(rt, Matcher(Pattern(source), text), replacement)


@apex("String String.replaceFirst(String, String)", cpu_us=COMPILE_US)
def replace_first(rt: Runtime, text: str, source: str, replacement: str) -> str:
    return replace(rt, Matcher(Pattern(source), text), replacement, 1)


@apex("static String Matcher.quoteReplacement(String)")
def quote_replacement(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$")
