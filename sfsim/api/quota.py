"""The org's allowance of API requests in 24 hours. Only this process counts them."""

from collections import Counter

from sfsim.api.errors import ApiError
from sfsim.clock import HOUR_MS
from sfsim.database.database import Database
from sfsim.limits.allowances import Edition


class Quota:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._by_hour: Counter[int] = Counter()

    @property
    def allowed(self) -> int:
        """Documented: "API Request Limits and Allocations"."""
        settings = self._db.settings
        if settings.edition == Edition.DEVELOPER:
            return 15_000
        return 100_000 + settings.licences * (5_000 if settings.edition == Edition.UNLIMITED else 1_000)

    @property
    def used(self) -> int:
        hour = self._db.clock.now_ms // HOUR_MS
        return sum([count for at, count in self._by_hour.items() if at > hour - 24])

    def spend(self) -> str:
        """Counts a request, and gives its Sforce-Limit-Info header."""
        used, allowed = self.used + 1, self.allowed
        if used > allowed:
            raise ApiError("REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.", 403)
        self._by_hour[self._db.clock.now_ms // HOUR_MS] += 1
        return f"api-usage={used}/{allowed}"
