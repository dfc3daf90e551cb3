"""How much of a limit each flow used, and in which of its elements."""

from collections import Counter
from dataclasses import dataclass

from sfsim.limits.meter import FlowElement
from sfsim.limits.table import Limit
from sfsim.trace import TransactionTrace
from sfsim.words import percent

_WORTH_TELLING = 0.1  # The least share of the transaction's usage to report.
_NOUNS = {
    Limit.CPU_MS: "CPU is",
    Limit.QUERIES: "queries are by",
    Limit.QUERY_ROWS: "query rows are read by",
    Limit.DML_STATEMENTS: "DML statements are by",
    Limit.DML_ROWS: "DML rows are saved by",
}


@dataclass(frozen=True)
class FlowShare:
    """A flow's own usage, without that of the triggers and Apex that it set off."""

    flow: str
    used: int
    share: float
    part: str  # The element that used the most. A loop includes the elements inside it.
    part_used: int


def flow_shares(trace: TransactionTrace, limit: Limit) -> list[FlowShare]:
    """Each flow's share of the limit, the largest first."""
    parts: dict[str, Counter[str]] = {}
    total = 0
    for (name, _), used in trace.usage.places(limit) if limit in _NOUNS else ():
        total += used
        if isinstance(name, FlowElement) and used:
            parts.setdefault(name.flow, Counter())[name.loop or name.element] += used
    shares = [
        FlowShare(flow, uses.total(), uses.total() / total, *uses.most_common(1)[0])
        for flow, uses in parts.items()
    ]
    return sorted(shares, key=lambda each: -each.used)


def flow_sentences(trace: TransactionTrace, limit: Limit) -> list[str]:
    whose = "this chunk's" if trace.origin.chunk else "this transaction's"
    return [
        f"{percent(each.share)} of {whose} {_NOUNS[limit]} the flow {each.flow}, "
        f"{'mostly' if each.part_used * 2 > each.used else 'above all'} its {each.part}"
        for each in flow_shares(trace, limit)
        if each.share >= _WORTH_TELLING
    ]
