"""The schedule that a schedule-triggered flow's start asks for."""

from dataclasses import dataclass
from datetime import date, datetime, time

from sfsim.errors import InputError, Unsupported
from sfsim.schema.flow_definitions import Part

_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")


@dataclass(frozen=True)
class FlowSchedule:
    expression: str
    first: datetime  # in the org's time zone


def flow_schedule(metadata: Part) -> FlowSchedule:
    """Documented: the start time is in the org's time zone, although it ends in Z."""
    given = metadata.part("start").part("schedule")
    day_text, time_text = given.required("startDate"), given.required("startTime")
    try:
        day, at = date.fromisoformat(day_text[:10]), time.fromisoformat(time_text[:8])
    except ValueError:
        raise InputError(f"the schedule cannot start on {day_text!r} at {time_text!r}") from None
    days = {
        "Once": f"{day.day} {day.month} ? {day.year}",
        "Daily": "* * ?",
        "Weekly": f"? * {_WEEKDAYS[day.weekday()]}",
    }
    if (frequency := given.required("frequency")) not in days:
        raise Unsupported(f"sfsim runs a flow Once, Daily or Weekly, and not {frequency}")
    return FlowSchedule(f"{at.second} {at.minute} {at.hour} {days[frequency]}", datetime.combine(day, at))
