"""How near a set of transactions came to each limit."""

from collections.abc import Iterable
from dataclasses import dataclass

from sfsim.limits.meter import Usage
from sfsim.limits.table import Limit
from sfsim.trace import TransactionTrace


@dataclass(frozen=True)
class Peak:
    limit: Limit
    transaction: TransactionTrace  # The first transaction to use this much.

    @property
    def used(self) -> int:
        return self.transaction.usage.used(self.limit)

    @property
    def maximum(self) -> int:
        return self.transaction.usage.maxima[self.limit]

    @property
    def share(self) -> float:
        return self.transaction.usage.share(self.limit)

    @property
    def breached(self) -> bool:
        """The transaction was stopped here, so it needed more than `used`."""
        return self.transaction.usage.breached is self.limit


def lacks_headroom(usage: Usage, limit: Limit, percent: float) -> bool:
    return usage.used(limit) * 100 > usage.maxima[limit] * (100 - percent)


def is_limit_of_one(usage: Usage, limit: Limit) -> bool:
    """Whether the limit is 1, as for the job that a chunk may enqueue. Using all of it is then normal."""
    return usage.maxima[limit] == 1


def limits_used(trace: TransactionTrace) -> list[Limit]:
    by_namespace = trace.usage.by_namespace.values()
    return [limit for counts in by_namespace for limit, used in counts.items() if used]


def peaks(transactions: Iterable[TransactionTrace]) -> list[Peak]:
    """One for each limit that was used, the nearest first."""
    highest: dict[Limit, tuple[tuple[bool, float], TransactionTrace]] = {}
    for trace in transactions:
        for limit in limits_used(trace):
            height = (trace.usage.breached is limit, trace.usage.share(limit))
            if limit not in highest or height > highest[limit][0]:
                highest[limit] = (height, trace)
    nearest_first = sorted(highest, key=lambda limit: highest[limit][0], reverse=True)
    return [Peak(limit, highest[limit][1]) for limit in nearest_first]
