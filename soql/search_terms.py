"""What a SOSL search looks for: words and phrases, joined by AND, AND NOT and OR."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sfsim.errors import PlatformError
from sfsim.schema.values import fold
from sfsim.soql.keys import like_pattern, like_regex

MAX_LENGTH = 10_000  # a longer search finds nothing
MAX_LENGTH_WITH_OPERATORS = 4_000  # a longer search finds any of its terms
_MAX_NESTING = 50
_WORD = re.compile(r"[^\W_]+")
_WORD_WITH_WILDCARDS = re.compile(r"[^\W_](?:[^\W_]|[*?])*")
_PART = re.compile(r'"(?:\\.|[^"\\])*"|[()]|(?:\\.|[^\s()"])+', re.DOTALL)
_ESCAPED = re.compile(r"\\.", re.DOTALL)
_ACCENT = re.compile("[\u0300-\u036f]")
_PHONE_NUMBER = re.compile(r"[\d\s().+/\\-]+\*?")

Words = Sequence[str]  # the words of one field, in order


class SearchException(PlatformError):
    apex_type = "System.SearchException"


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words that must follow each other in one field. A term with punctuation in it is a phrase too."""

    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AllOf:
    wanted: tuple["Terms", ...]
    unwanted: tuple["Terms", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    choices: tuple["Terms", ...]


Terms = Phrase | AllOf | AnyOf
NOTHING = AnyOf(())


def parse_terms(text: str) -> Terms:
    """Parse search terms. End users type these, so a stray quote, bracket or operator is ignored."""
    if len(re.sub(r'[\s*?"()]', "", text)) < 2:
        raise SearchException(f"search term must be longer than one character: {text}", code="INVALID_SEARCH")
    if len(text) > MAX_LENGTH:
        return NOTHING
    parts = _PART.findall(text)
    if len(text) > MAX_LENGTH_WITH_OPERATORS:
        terms = (_term(part) for part in parts if part.upper() not in ("AND", "OR", "NOT"))
        return AnyOf(tuple(filter(None, terms)))
    return _alternatives(parts[::-1], depth=0) or NOTHING


def words_of(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def has_wildcard(word: str) -> bool:
    return not word.isalnum()


@lru_cache(maxsize=1_024)
def word_test(word: str) -> Callable[[str], object]:
    if not has_wildcard(word):
        return word.__eq__
    return re.compile(like_regex(like_pattern(word.replace("*", "%").replace("?", "_")))).fullmatch


def matches(terms: Terms, fields: Sequence[Words]) -> bool:
    if isinstance(terms, AnyOf):
        return any(matches(each, fields) for each in terms.choices)
    if isinstance(terms, AllOf):
        has_all = all(matches(each, fields) for each in terms.wanted)
        return has_all and not any(matches(each, fields) for each in terms.unwanted)
    tests = [word_test(word) for word in terms.words]
    return any(
        all(test(words[start + position]) for position, test in enumerate(tests))
        for words in fields
        for start in range(len(words) - len(tests) + 1)
    )


def _alternatives(parts: list[str], depth: int) -> Terms | None:
    """Parse up to the bracket that closes this level, taking parts from the end of the reversed list."""
    groups: list[tuple[list[Terms], list[Terms]]] = [([], [])]
    previous = ""
    while parts:
        part = parts.pop()
        word = part.upper()
        if word == ")" and depth:
            break
        if word == "OR":
            groups.append(([], []))
        elif word == "NOT" and previous == "AND":
            word = "AND NOT"
        elif word != "AND":
            opens = word == "(" and depth < _MAX_NESTING
            if term := _alternatives(parts, depth + 1) if opens else _term(part):
                wanted, unwanted = groups[-1]
                (unwanted if previous == "AND NOT" else wanted).append(term)
        previous = word
    choices = tuple(AllOf(tuple(wanted), tuple(unwanted)) for wanted, unwanted in groups if wanted)
    return AnyOf(choices) if choices else None


def _term(part: str) -> Terms | None:
    """Parse a word or a phrase. Return None if it is only punctuation."""
    text = _ESCAPED.sub(lambda escape: " " if escape[0][1] in "*?" else escape[0][1], part)
    words = tuple(_WORD_WITH_WILDCARDS.findall(_plain(text)))
    if len(words) > 1 and _PHONE_NUMBER.fullmatch(part.strip('"')):
        return AnyOf((Phrase(words), Phrase(("".join(words),))))
    return Phrase(words) if words else None


def _plain(text: str) -> str:
    """Neither letter case nor accents matter to a search."""
    return fold(text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
