"""Java's regular expressions.

Salesforce limits the characters that a match reads, which no library counts.
"""

from functools import lru_cache

from sfsim.errors import Unsupported
from sfsim.java_regex.matching import Regex, Search, Spans
from sfsim.java_regex.syntax import Parser

__all__ = ["Regex", "Search", "Spans", "compiled"]

LENGTH_MAX = 100_000


@lru_cache(maxsize=512)
def compiled(source: str) -> Regex:
    if len(source) > LENGTH_MAX:
        raise Unsupported(f"a regular expression of more than {LENGTH_MAX:,} characters")
    try:
        return Parser(source).regex()
    except RecursionError:
        raise Unsupported("a regular expression that is nested so deeply") from None
