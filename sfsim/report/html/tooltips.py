"""The data of the timeline's tooltips: a transaction's chunk, its job and its usage of the limits."""

from collections.abc import Hashable, Iterable
from heapq import nlargest
from typing import TypeVar

from sfsim.analysis.causes import has_errors
from sfsim.analysis.peaks import limits_used
from sfsim.report.batch import limit_label
from sfsim.trace import TransactionTrace

Key = TypeVar("Key", bound=Hashable)


class Tooltips:
    """A tooltip refers to its job and limits by their positions in two lists, to keep the page small."""

    def __init__(self, transactions: Iterable[TransactionTrace], most: int) -> None:
        every = list(transactions)
        self.is_thinned = len(every) > most
        self._kept = set(map(id, nlargest(most, every, key=_interest) if self.is_thinned else every))
        self.jobs: dict[tuple[str, str], int] = {}  # each one's Id, and the schedule behind it
        self.limits: dict[tuple[str, int], int] = {}  # each one's label and maximum

    def of(self, trace: TransactionTrace | None) -> list[object] | None:
        """Its chunk or context, its job, and two numbers for each limit: which it is, and its usage."""
        if trace is None or id(trace) not in self._kept:
            return None
        origin, usage = trace.origin, trace.usage
        job = _place(self.jobs, (origin.job_id or "", origin.schedule))
        tooltip: list[object] = [origin.chunk or origin.context.value, job]
        for limit in sorted(dict.fromkeys(limits_used(trace)), key=usage.share, reverse=True):
            tooltip += _place(self.limits, (limit_label(limit), usage.maxima[limit])), usage.used(limit)
        return tooltip


def _place(places: dict[Key, int], key: Key) -> int:
    return places.setdefault(key, len(places))


def _interest(trace: TransactionTrace) -> tuple[bool, float]:
    return has_errors(trace), max(map(trace.usage.share, limits_used(trace)), default=0)
