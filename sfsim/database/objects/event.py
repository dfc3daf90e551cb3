"""The start, end and duration fill each other in. It counts toward its records' last activity."""

from datetime import UTC, datetime, time, timedelta
from functools import partial

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import missing_fields
from sfsim.database.objects._activities import ACTIVITY_ACCOUNT, check_links, follow_activity
from sfsim.database.objects._common import integrity_error, is_set
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

_DAY_MINUTES = 1_440


_EVENT_DAYS_MAX = 14


_MINUTE = timedelta(minutes=1)


_TIMES = ("StartDateTime", "ActivityDateTime", "ActivityDate", "EndDateTime", "DurationInMinutes")


def _event_times(row: Row, old: Row, store: Store) -> Row:
    def changed(name: str) -> bool:
        return row.get(name) != old.get(name)

    is_all_day, day = row.get("IsAllDayEvent"), row.get("ActivityDate")
    start = row.get("StartDateTime" if changed("StartDateTime") else "ActivityDateTime")
    if is_all_day and day and changed("ActivityDate"):
        start = datetime.combine(day, time(), UTC)
    if start is None:
        return {}
    last_day = _DAY_MINUTES if is_all_day else 0  # assumed: such an event ends as its last day begins
    end, minutes = row.get("EndDateTime"), row.get("DurationInMinutes", last_day or None)
    if end and changed("EndDateTime"):
        minutes = (end - start) // timedelta(minutes=1) + last_day
    elif minutes is not None:
        end = start + timedelta(minutes=max(minutes - last_day, 0))
    day = day if changed("ActivityDate") else start.date()
    starts = {"StartDateTime": start, "ActivityDateTime": start, "ActivityDate": day}
    return starts | {"EndDateTime": end, "EndDate": end and end.date(), "DurationInMinutes": minutes}


def _untimed_event(db: Database, row: Row, old: Row) -> RowError | None:
    if old:
        return None
    if row["IsAllDayEvent"]:
        return None if row.keys() & {"ActivityDate", "StartDateTime"} else missing_fields("ActivityDate")
    if not row.keys() & {"DurationInMinutes", "EndDateTime"}:
        return missing_fields("DurationInMinutes")
    return None if row.keys() & {"ActivityDateTime", "StartDateTime"} else missing_fields("ActivityDateTime")


def _event_length(db: Database, row: Row, old: Row) -> RowError | None:
    """Check the duration. The messages are assumed."""
    minutes = row["DurationInMinutes"] if is_set(row, old, "DurationInMinutes") else None
    name = "EndDateTime" if minutes is None else "DurationInMinutes"
    start = row.get("StartDateTime" if is_set(row, old, "StartDateTime") else "ActivityDateTime")
    if start and is_set(row, old, "EndDateTime"):
        between = (row["EndDateTime"] - start) // _MINUTE
        if minutes is not None and abs(minutes - between) > 1 and not row["IsAllDayEvent"]:
            return integrity_error("DurationInMinutes and EndDateTime must add up to the same time", name)
        minutes = between
    if minutes and minutes < 0:
        return integrity_error("Event duration cannot be negative", name)
    if minutes and minutes > _EVENT_DAYS_MAX * 24 * 60:
        return integrity_error(f"An event can't last longer than {_EVENT_DAYS_MAX} days", name)
    return None


def _event_owner(db: Database, row: Row, old: Row) -> RowError | None:
    """Refuse the Automated Process user. The rule is documented; its code and message are assumed."""
    if is_set(row, old, "OwnerId") and row["OwnerId"] == db.automated_process_id:
        message = "The Automated Process user can't own an event"
        return RowError("INVALID_CROSS_REFERENCE_KEY", message, ("OwnerId",))
    return None


BEHAVIOUR = Behaviour(
    derivations=[(_TIMES, _event_times), ACTIVITY_ACCOUNT],
    rules=(_untimed_event, _event_length, check_links, _event_owner),
    follow=partial(follow_activity, "Event"),
)
