"""Org-wide limits, which follow from the edition and the number of licences."""

from dataclasses import dataclass
from enum import StrEnum

ACTIVE_BATCHES_MAX = 5
FLEX_QUEUE_MAX = 100
DAILY_ASYNC_MIN = 250_000  # async executions; an org with many licences has more
FLOW_INTERVIEWS_MAX = 250_000  # in one run of a scheduled flow
# These limits are for any 24 hours, and have their names in OrgLimits. The rows cover both kinds of cursor.
CURSORS, PAGINATION_CURSORS = "DailyApexCursorLimit", "DailyApexPCursorLimit"
CURSOR_ROWS = "DailyApexCursorRowsLimit"
FILE_VERSIONS = "ContentPublicationLimit"
DAILY_CURSOR_LIMITS = {CURSORS: 10_000, PAGINATION_CURSORS: 200_000, CURSOR_ROWS: 100_000_000}


class Edition(StrEnum):
    DEVELOPER = "Developer"
    ENTERPRISE = "Enterprise"
    UNLIMITED = "Unlimited"


@dataclass(frozen=True, slots=True)
class Allowances:
    daily_async_executions: int
    scheduled_jobs: int
    queueable_depth: int | None
    data_storage_kb: int
    file_storage_kb: int
    daily_email_recipients: int = 5_000  # outside the org, in one day of GMT
    hourly_events: int = 250_000  # platform events published
    daily_file_versions: int = 200_000  # published in any 24 hours
    daily_mass_email_recipients: int = 5_000
    hourly_notifications: int = 10_000  # calls that send a custom notification

    @property
    def daily_flow_interviews(self) -> int:
        """The allowance for scheduled flows. Scheduled paths have another of the same size."""
        return self.daily_async_executions


def allowances(edition: Edition, licences: int) -> Allowances:
    daily_async = max(DAILY_ASYNC_MIN, 200 * licences)
    if edition is Edition.DEVELOPER:
        return Allowances(
            daily_async,
            scheduled_jobs=5,
            queueable_depth=5,
            data_storage_kb=5 * 1024,
            file_storage_kb=20 * 1024,
            daily_email_recipients=15,
            daily_file_versions=2_500,
            daily_mass_email_recipients=10,
            hourly_events=50_000,
        )
    per_licence_mb = 120 if edition is Edition.UNLIMITED else 20
    storage_kb = (10 * 1024 + per_licence_mb * licences) * 1024
    return Allowances(
        daily_async,
        scheduled_jobs=100,
        queueable_depth=None,
        data_storage_kb=storage_kb,
        file_storage_kb=(10 + 2 * licences) * 1024 * 1024,
    )
