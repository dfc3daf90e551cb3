"""A report as a Markdown page. Whatever the parts hold comes out as text, never as markup."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from sfsim.report.document import Line, Part, Table, Tone
from sfsim.report.terminal import printable

# An underscore inside a word, as in Rule__c, is no markup. The rest would begin a list, a link or a mention.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$@]|(?<![^\W_])_+|_+(?![^\W_])|^[-+=]|(?<=^\d)[.)]|:(?=//)|(?<=www)\.")


def markdown(title: str, parts: Iterable[Part]) -> str:
    """Lines that must not be wrapped become code blocks, and other indented lines become list items."""
    blocks = [f"# {_text(title)}"]
    lines = (Line(part) if isinstance(part, str) else part for part in parts if part != "")
    for kind, group in groupby(lines, _kind):
        blocks += _blocks(kind, list(group))
    return "\n\n".join(blocks) + "\n"


def _kind(part: Part) -> str:
    if not isinstance(part, Line):
        return "table"
    return "code" if not part.wrap else "item" if part.indent else "paragraph"


def _blocks(kind: str, parts: list[Part]) -> Iterator[str]:
    lines = [part for part in parts if isinstance(part, Line)]
    if kind == "table":
        yield from (_table(part) for part in parts if isinstance(part, Table))
    elif kind == "code":
        code = "\n".join(printable(line.text) for line in lines)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        yield f"{fence}\n{code}\n{fence}"
    elif kind == "item":
        yield "\n".join(f"{' ' * (line.indent - 2)}- {_text(line.text)}" for line in lines)
    else:
        yield from (f"{'## ' if line.tone is Tone.HEADING else ''}{_text(line.text)}" for line in lines)


def _table(table: Table) -> str:
    headers, *rows = (f"| {' | '.join(map(_text, row))} |" for row in (table.headers, *table.rows))
    return "\n".join([headers, f"|{'---|' * len(table.headers)}", *rows])


def _text(text: str) -> str:
    return _MARKUP.sub(lambda found: "".join(f"\\{each}" for each in found[0]), printable(text).strip())
