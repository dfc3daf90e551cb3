"""The manual's list of the standard objects that have behaviour.

`python -m sfsim.database.object_list docs/reference/standard-objects.md` brings it up to date.
"""

import re
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from sfsim.database.row_behaviour import module_name
from sfsim.schema.standard import index
from sfsim.schema.standard.definitions import read_definition

_WITH_MODULE = "| Object | What sfsim does |"
_WITHOUT_MODULE = "These need no more than their fields, or sfsim itself writes their rows:"


def brought_up_to_date(page: str) -> str:
    """Rewrite the page's two lists. Each is found by its first line, and ends at the next empty one."""
    names = [entry.name for entry in index.entries().values()]
    with_module = [name for name in names if find_spec(module_name(name))]
    known = [name for name in names if name not in with_module and _is_known(name)]
    lists = {_WITH_MODULE: ["|---|---|", *_rows(with_module)], _WITHOUT_MODULE: [", ".join(known) + "."]}
    for heading, lines in lists.items():
        before, after = re.split(rf"{re.escape(heading)}\n(?:.+\n)*", page)
        page = "\n".join([before + heading, *lines, after])
    return page


def _is_known(name: str) -> bool:
    definition = read_definition(name)
    return bool(definition.get("behaviour_known") or definition.get("shared_behaviour"))


def _rows(names: list[str]) -> Iterator[str]:
    for name in names:
        summary = (import_module(module_name(name)).__doc__ or "").partition("\n")[0]
        yield f"| {name} | {summary} |"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(brought_up_to_date(path.read_text(encoding="utf-8")), encoding="utf-8")
