"""Predicts when a Stateful batch job will fail, if its state goes on growing at the same rate."""

from collections.abc import Iterable
from dataclasses import dataclass

from sfsim.errors import FailureKind
from sfsim.limits.table import BATCH_LOCATOR_ROWS_MAX, JOB_SIZE_MAX, Limit
from sfsim.trace import TransactionTrace

_NOTICED_BYTES = 64  # Counters gain a digit now and then, which is no growth.

REMEDY = "Keep totals instead of a value for each record, or save the values as each chunk ends."


@dataclass(frozen=True)
class StateGrowth:
    class_name: str
    records: int  # How many records the run processed.
    size: int  # The bytes of state after those records.
    bytes_per_record: float
    limit: str  # The limit that it will reach first.
    fails_at_records: int

    @property
    def summary(self) -> str:
        return (
            f"The state of {self.class_name} grows with each chunk, and a run will fail at about "
            f"{self.fails_at_records:,} records, on the limit on {self.limit}."
        )

    @property
    def evidence(self) -> str:
        rate = f"{self.bytes_per_record:,.{0 if self.bytes_per_record >= 10 else 1}f}"
        return (
            f"It kept an estimated {self.size:,} bytes after {self.records:,} records, adding {rate} for each"
        )


def state_growth(transactions: Iterable[TransactionTrace]) -> StateGrowth | None:
    """The growth in one run. None if the state does not grow, or the run has already exceeded a limit.

    The rate is that of the run's second half, so that a cache which fills early does not count. It therefore
    takes two chunks to see any growth.
    """
    transactions = list(transactions)
    kept = [(trace, trace.kept) for trace in transactions if trace.kept]
    if len(kept) < 2 or any(each.failure and each.failure.kind is FailureKind.LIMIT for each in transactions):
        return None
    (_, middle), (last_chunk, last) = kept[(len(kept) - 1) // 2], kept[-1]
    if last.size - middle.size < _NOTICED_BYTES:
        return None
    rate = (last.size - middle.size) / (last.records - middle.records)
    usage = last_chunk.usage
    room = {
        "the size of a stored job": JOB_SIZE_MAX - last.size,
        "heap": usage.maxima[Limit.HEAP_BYTES] - usage.used(Limit.HEAP_BYTES),
    }
    limit = min(room, key=room.__getitem__)
    fails_at = last.records + int(room[limit] / rate) + 1
    if fails_at > BATCH_LOCATOR_ROWS_MAX:
        return None
    return StateGrowth(last_chunk.origin.class_name, last.records, last.size, rate, limit, fails_at)
