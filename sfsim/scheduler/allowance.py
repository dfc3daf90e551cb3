"""The org-wide allowances of asynchronous executions and platform events."""

from typing import Protocol

from sfsim.clock import HOUR_MS
from sfsim.database.database import Database
from sfsim.database.rolling_count import RollingCount
from sfsim.database.transaction import Transaction
from sfsim.errors import OverAllowance


class DailyAllowance(RollingCount):
    """The daily allowance of asynchronous Apex executions."""

    def __init__(self, db: Database) -> None:
        super().__init__(db, "async executions")

    @property
    def maximum(self) -> int:
        return self._db.settings.allowances.daily_async_executions

    @property
    def used(self) -> int:
        return super().used + self._db.settings.async_used

    @property
    def remaining(self) -> int:
        return max(self.maximum - self.used, 0)

    def require(self, executions: int) -> None:
        if executions > self.remaining:
            raise OverAllowance("Rate Limiting Exception : AsyncApexExecutions Limit exceeded.")


class Allocation(Protocol):
    """How many platform events may still be published."""

    def room(self, txn: Transaction) -> int: ...

    def use_in(self, txn: Transaction, amount: int) -> None: ...


class HourlyEvents(RollingCount):
    def __init__(self, db: Database) -> None:
        super().__init__(db, "published events", HOUR_MS)

    def room(self, txn: Transaction) -> int:
        return self._db.settings.allowances.hourly_events - self.used_with(txn)
