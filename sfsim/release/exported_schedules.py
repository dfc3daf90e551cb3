"""Which schedules are exported to files and scripts, and with which arguments."""

from datetime import datetime
from typing import Any

from sfsim.clock import zone_named
from sfsim.database.database import Database
from sfsim.database.transaction import Transaction
from sfsim.scheduler.cron_triggers import CronState, Schedule, why_one_shot
from sfsim.scheduler.serialization import restore

UNKNOWN = "unknown"  # written in place of arguments that are not known


def arguments(db: Database, schedule: Schedule) -> list[Any] | None:
    """Return the schedule's constructor arguments, or None if they are not known."""
    stored = schedule.stored_arguments
    return None if stored is None else list(restore(Transaction(db, db.admin_id), stored))


def shown_end(end: datetime | None, timezone: str) -> str:
    return end.astimezone(zone_named(timezone)).isoformat(" ") if end else "none"


def why_not_exported(schedule: Schedule) -> str | None:
    """Return why a schedule is temporary or managed elsewhere, or None if it should be exported."""
    if not schedule.class_name:
        return "a fault put it there"
    if schedule.is_flow:
        return "its flow says when it runs, and a deployment schedules it"
    if schedule.state == CronState.DELETED:
        return "it has fired for the last time"
    return why_one_shot(schedule.expression, by_job=schedule.by_job)
