"""How a batch job went."""

from dataclasses import dataclass

from sfsim.database.database import Database
from sfsim.limits.table import Limit
from sfsim.scheduler.jobs import Status
from sfsim.trace import Failure, LostWrite, TransactionTrace


@dataclass(frozen=True)
class BatchRun:
    """The job's row on the Apex Jobs page, and the transactions behind it."""

    job_id: str
    class_name: str
    size: int
    status: str
    chunks: int
    chunks_done: int
    extended_status: str | None
    transactions: tuple[TransactionTrace, ...]

    @classmethod
    def of(cls, db: Database, job_id: str, class_name: str, size: int, since: int) -> "BatchRun":
        row = db.store.table("AsyncApexJob")[job_id]
        own = tuple(trace for trace in db.trace.transactions[since:] if trace.origin.job_id == job_id)
        counts = row["TotalJobItems"], row["JobItemsProcessed"]
        return cls(job_id, class_name, size, row["Status"], *counts, row.get("ExtendedStatus"), own)

    @property
    def failed_chunks(self) -> int:
        return sum(1 for trace in self.transactions if trace.failure and trace.origin.chunk)

    @property
    def first_error(self) -> str | None:
        return next((trace.failure.message for trace in self.transactions if trace.failure), None)

    @property
    def lost_writes(self) -> list[LostWrite]:
        return [lost for trace in self.transactions for lost in trace.lost_writes]

    @property
    def caught(self) -> list[Failure]:
        return [failure for trace in self.transactions for failure in trace.caught]

    @property
    def ok(self) -> bool:
        """Whether it completed with no failure, no lost write and no caught error."""
        return self.status == Status.COMPLETED and not (self.first_error or self.lost_writes or self.caught)

    @property
    def duration_ms(self) -> int:
        return self.transactions[-1].end_ms - self.transactions[0].start_ms if self.transactions else 0

    def peak(self, limit: Limit) -> int:
        return max((trace.usage.used(limit) for trace in self.transactions), default=0)
