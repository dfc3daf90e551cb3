"""An org's schedules as things to make again: their arguments, and which of them come and go."""

from datetime import datetime
from typing import Any

from sfsim.clock import zone_named
from sfsim.database.database import Database
from sfsim.database.transaction import Transaction
from sfsim.scheduler.cron_triggers import CronState, Schedule, why_one_shot
from sfsim.scheduler.serialization import restore

UNKNOWN = "unknown"  # in place of arguments


def arguments(db: Database, schedule: Schedule) -> list[Any] | None:
    """Its constructor's, or None where they are not known."""
    stored = schedule.stored_arguments
    return None if stored is None else list(restore(Transaction(db, db.admin_id), stored))


def shown_end(end: datetime | None, timezone: str) -> str:
    return end.astimezone(zone_named(timezone)).isoformat(" ") if end else "none"


def why_not_exported(schedule: Schedule) -> str | None:
    """What makes this a job that comes and goes by itself. None for a standing schedule."""
    if not schedule.class_name:
        return "a fault put it there"
    if schedule.is_flow:
        return "its flow says when it runs, and a deployment schedules it"
    if schedule.state == CronState.DELETED:
        return "it has fired for the last time"
    return why_one_shot(schedule.expression, by_job=schedule.by_job)
