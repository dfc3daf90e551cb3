"""Prints docs/reference/evidence.md, which counts how the shipped probes' answers are known."""

from collections import Counter
from dataclasses import fields

from sfsim.limits.costs import Costs
from sfsim.remote.parity.probes import EVIDENCE, shipped_probes

COMMAND = "python -m sfsim.remote.parity.evidence > docs/reference/evidence.md"
_ALL, _PORTABLE = "all", "can run on a real org"
_COLUMNS = (*EVIDENCE, _ALL, _PORTABLE)
_INTRODUCTION = f"""# Evidence

Each [probe](../internals/probes.md) and cost says how its answer is known. **None has been checked on a real org.**
[Parity](parity.md) lets you check the probes on one of yours.
`sfsim parity list` shows each one's source.

| Kind | Meaning |
|---|---|
| documented | The named section of Salesforce's documentation states the behaviour |
| reported | The named public repository shows it, in code or in an issue |
| assumed | No source for it is named |

All are model-labelled. A source covers a probe's main claim. Details, such as an error's wording or the order
of unsorted rows, may go beyond it. Several probes may show one behaviour.
`{COMMAND}` writes this page.
"""


def page() -> str:
    counts: dict[str, Counter[str | None]] = {}
    for probe in shipped_probes():
        topic = counts.setdefault(probe.name.partition("/")[0], Counter())
        topic.update([probe.entry.evidence, _ALL, *[_PORTABLE] * (not probe.entry.only_in_sfsim)])
    counts["**All probes**"] = sum(counts.values(), Counter())
    costs = [each.metadata["source"].partition(":")[0] for each in fields(Costs)]
    rows = [("Probes", *_COLUMNS), ("---", *["---:"] * len(_COLUMNS))]
    rows += [(name, *(f"{found[column]:,}" for column in _COLUMNS)) for name, found in counts.items()]
    kinds = ", ".join(f"{costs.count(kind)} are {kind}" for kind in EVIDENCE if kind in costs)
    ending = f"Of the {len(costs)} figures in [the cost table](limits.md#the-cost-table), {kinds}."
    return "\n".join([_INTRODUCTION, *(f"| {' | '.join(row)} |" for row in rows), "", ending, ""])


if __name__ == "__main__":
    print(page(), end="")
