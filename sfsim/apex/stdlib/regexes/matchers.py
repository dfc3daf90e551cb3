"""Matcher."""

from collections.abc import Iterator

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.utf16 import joined, units
from sfsim.apex.stdlib.regexes.patterns import COMPILE_US, Pattern
from sfsim.errors import StringException
from sfsim.java_regex import Search, Spans

_SEARCH_US, _US_PER_READ = 0.2, 0.02  # assumed


class Matcher:
    """A Matcher sees only its region: `search.text`, which starts at the UTF-16 offset `region_start`."""

    def __init__(self, pattern: Pattern, text: str) -> None:
        self.pattern = pattern
        self.text = text
        self.search = Search(text)
        self.region_start = 0
        self.next_start = 0
        self.found: Spans | None = None

    def restart(self, region: str, region_start: int = 0) -> None:
        """Reported: the characters read so far count toward the limit until it gets a new text."""
        self.search.text, self.region_start = region, region_start
        self.search.last_end = self.next_start = 0
        self.found = None

    def match(self, rt: Runtime, *, whole: bool) -> bool:
        reads = self.search.reads
        return self._note(rt, self.search.match(self.pattern.compiled, whole=whole), reads)

    def find(self, rt: Runtime) -> bool:
        reads = self.search.reads
        return self._note(rt, self.search.find(self.pattern.compiled, self.next_start), reads)

    def find_all(self, rt: Runtime) -> Iterator[tuple[int, int]]:
        while self.find(rt):
            yield self.span(0)

    def _note(self, rt: Runtime, found: Spans | None, reads_before: int) -> bool:
        rt.spend(_SEARCH_US + (self.search.reads - reads_before) * _US_PER_READ)
        self.found = found
        if found:
            start, end = found[0]
            self.search.last_end, self.next_start = end, end + (start == end)
        return found is not None

    def span(self, group: int) -> tuple[int, int]:
        if self.found is None:
            raise StringException("No match found")
        if not 0 <= group < len(self.found):
            raise StringException(f"No group {group}")
        return self.found[group]

    def group(self, group: int = 0) -> str | None:
        start, end = self.span(group)
        return None if start < 0 else self.search.text[start:end]

    def index(self, position: int) -> int:
        """Convert a position in the region to the index that Apex reports."""
        if position < 0:
            return position
        region = self.search.text
        has_pairs = len(units(region)) > len(region)
        return self.region_start + (len(units(region[:position])) if has_pairs else position)


declare("System.Matcher", python=Matcher)
apex("Matcher Pattern.matcher(String)")(Matcher)
apex("Pattern Matcher.pattern()")(lambda matcher: matcher.pattern)
apex("Integer Matcher.groupCount()")(lambda matcher: matcher.pattern.compiled.groups)
apex("Integer Matcher.regionStart()")(lambda matcher: matcher.region_start)
apex("Integer Matcher.regionEnd()")(lambda matcher: matcher.index(len(matcher.search.text)))
apex("Boolean Matcher.hasAnchoringBounds()")(lambda matcher: True)
apex("Boolean Matcher.hasTransparentBounds()")(lambda matcher: False)
apex("Boolean Matcher.matches()")(lambda rt, matcher: matcher.match(rt, whole=True))
apex("Boolean Matcher.lookingAt()")(lambda rt, matcher: matcher.match(rt, whole=False))
apex("Boolean Matcher.find()")(lambda rt, matcher: matcher.find(rt))
apex("String Matcher.group()", "String Matcher.group(Integer)")(Matcher.group)


@apex("static Boolean Pattern.matches(String, String)", cpu_us=COMPILE_US)
def matches(rt: Runtime, source: str, text: str) -> bool:
    return Matcher(Pattern(source), text).match(rt, whole=True)


@apex("Boolean Matcher.find(Integer)")
def find_from(rt: Runtime, matcher: Matcher, start: int) -> bool:
    text = units(matcher.text)
    if not 0 <= start <= len(text):
        raise StringException("Illegal start index")
    reset(matcher).next_start = matcher.search.last_end = len(joined(text[:start]))
    return matcher.find(rt)


@apex("Integer Matcher.start()", "Integer Matcher.start(Integer)")
def group_start(matcher: Matcher, group: int = 0) -> int:
    return matcher.index(matcher.span(group)[0])


@apex("Integer Matcher.end()", "Integer Matcher.end(Integer)")
def group_end(matcher: Matcher, group: int = 0) -> int:
    return matcher.index(matcher.span(group)[1])


@apex("Matcher Matcher.reset()", "Matcher Matcher.reset(String)")
def reset(matcher: Matcher, text: str | None = None) -> Matcher:
    if text is not None:
        matcher.text, matcher.search = text, Search(text)
    matcher.restart(matcher.text)
    return matcher


@apex("Matcher Matcher.region(Integer, Integer)")
def set_region(matcher: Matcher, start: int, end: int) -> Matcher:
    text = units(matcher.text)
    if not 0 <= start <= end <= len(text):
        raise StringException(f"Region out of bounds: {start}, {end}")
    matcher.restart(joined(text[start:end]), start)
    return matcher


@apex("Matcher Matcher.usePattern(Pattern)")
def use_pattern(matcher: Matcher, pattern: Pattern) -> Matcher:
    matcher.pattern, matcher.found = pattern, None
    return matcher
