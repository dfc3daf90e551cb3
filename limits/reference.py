"""Rewrites the tables of limits and costs in docs/reference/limits.md, whose path is the argument."""

import re
import sys
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from sfsim.limits.costs import Costs
from sfsim.limits.table import Limit


def brought_up_to_date(page: str) -> str:
    """Each table is found by its first line."""
    for heading, *rows in (_limits(), _costs()):
        before, after = re.split(rf"{re.escape(heading)}\n(?:\|.*\n)*", page)
        page = "\n".join([before + heading, "|---|---|---|---|", *rows, after])
    return page


def _limits() -> Iterator[str]:
    yield "| Limit | Synchronous | Asynchronous | Message |"
    for limit in Limit:
        rule = limit.value
        message = rule.message.format("<bytes>" if limit is Limit.HEAP_BYTES else rule.sync_max + 1)
        evidence = " (text assumed)" if rule.message_assumed else ""
        yield f"| {rule.label} | {rule.sync_max:,} | {rule.async_max:,} | `{message}`{evidence} |"
        if rule.raised_in:
            sync_max, async_max = rule.earlier
            label = f"{rule.label}, before release {rule.raised_in}"
            yield f"| {label} | {sync_max:,} | {async_max:,} | the same |"


def _costs() -> Iterator[str]:
    yield "| Name | Value | For | Source |"
    for cost in fields(Costs):
        yield f"| `{cost.name}` | {cost.default:,} | {cost.metadata['of']} | {cost.metadata['source']} |"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(brought_up_to_date(path.read_text(encoding="utf-8")), encoding="utf-8")
