"""What can still be read from a file that does not parse: a trigger's heading, and the names of tests."""

import re

from sfsim.apex.syntax.source import ApexSource
from sfsim.apex.syntax.tokens import without_comments

_TEST_MARK = re.compile(r"@istest\b|\btestmethod\b", re.IGNORECASE)
_TEST = re.compile(rf"(?:{_TEST_MARK.pattern})[^{{}};]{{0,300}}?\bvoid\s+(\w+)\s*\(", re.IGNORECASE)
_WHOLE_CLASS = "(all tests)"
_EVENT = r"\s*(?:before|after)\s+(?:insert|update|delete|undelete)\s*"
_EVENTS = re.compile(rf"\(((?:{_EVENT},)*{_EVENT})\)", re.IGNORECASE)


def test_names(source: ApexSource) -> list[str]:
    text = without_comments(source.text)
    names = list(dict.fromkeys(_TEST.findall(text)))
    return names or ([_WHOLE_CLASS] if _TEST_MARK.search(text) else [])


def words_before_events(source: ApexSource) -> list[str]:
    """The words before a trigger's list of events, last first.

    If the heading is valid, the first is its object.
    """
    words = re.findall(r"\w+", _heading(source).partition("(")[0])
    return words[::-1][:20]


def trigger_events(source: ApexSource) -> list[str]:
    """A trigger's events. Empty unless the whole list is valid."""
    found = _EVENTS.search(_heading(source))
    return [" ".join(event.lower().split()) for event in found[1].split(",")] if found else []


def _heading(source: ApexSource) -> str:
    return without_comments(source.text).partition("{")[0]
