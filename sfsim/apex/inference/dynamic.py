"""What dynamic SOQL says about what the org lacks, as far as literals spell it out."""

import re
from collections.abc import Callable, Iterator, Sequence

from sfsim.apex.inference.draft import Draft
from sfsim.apex.inference.queries import QueryUses, Value
from sfsim.errors import Unsupported
from sfsim.schema.namespaces import with_full_names
from sfsim.soql import SoqlError
from sfsim.soql.parser import Query, parse
from sfsim.soql.source import QueryText

_QUERY = re.compile(r"\s*select\s", re.IGNORECASE)
_CONDITION = re.compile(r"\s*(?:where|and|or)\s", re.IGNORECASE)
_CLAUSE = re.compile(r"\s(?=(?:where|and|or|with|group|order|limit|for)\b)", re.IGNORECASE)
_WANTS_VALUE = re.compile(r"(?:[=<>]|\b(?:like|limit|in)[\s(]*)$", re.IGNORECASE)
_QUOTE = re.compile(r"(?<!\\)'")
_BIND = re.compile(r":\s*(\w+)")
_CUTS_MAX = 10


def may_be_soql(text: str) -> bool:
    return bool(_QUERY.match(text) or _CONDITION.match(text))


def note_soql(
    draft: Draft,
    pieces: Sequence[str | None],
    package: str,
    earlier: str,
    variable: Callable[[str], Value | None],
) -> str:
    """Note a query, or a condition that is added to one, and give the name of its object.

    `pieces` are what the code joins, with None for all but literals. `earlier` is the object of the last
    query that this method has begun.
    """
    text = with_full_names(_joined(pieces), package)
    if condition := _CONDITION.match(text):
        text = f"SELECT Id FROM {earlier} WHERE {text[condition.end() :]}" if earlier else ""
    query = next(_readable_parts(text), None)
    if query is None:
        return earlier if condition else ""
    binds = {name: value for name in _BIND.findall(text) if (value := variable(name))}
    sobject = QueryUses(draft, binds, is_dynamic=True).note(query)
    return sobject.name if sobject else ""


def _joined(pieces: Sequence[str | None]) -> str:
    """With something harmless in place of each piece that is known only when the code runs."""
    text = ""
    for piece in pieces:
        if piece is not None:
            text += piece
        elif len(_QUOTE.findall(text)) % 2 == 0:
            text += " :unknown " if _WANTS_VALUE.search(text[-40:].rstrip()) else " Id "
    return text


def _readable_parts(text: str) -> Iterator[Query]:
    """The whole text if it parses, and then ever shorter beginnings of it."""
    ends = [len(text), *reversed([found.start() for found in _CLAUSE.finditer(text)])]
    for end in ends[:_CUTS_MAX]:
        try:
            yield parse(QueryText(text[:end]))
        except (SoqlError, Unsupported):
            continue
