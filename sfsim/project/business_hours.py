"""BusinessHours.settings: the org's business hours, and the holidays that suspend them."""

from collections.abc import Callable
from datetime import date, time
from typing import TypeVar
from zoneinfo import available_timezones

from sfsim.project.components import META, Components
from sfsim.project.fields import one_of
from sfsim.project.nodes import Node
from sfsim.project.project import Project, Values
from sfsim.schema.calendar_names import MONTHS, WEEKDAYS

_Parsed = TypeVar("_Parsed")
_FILE_NAMES = ("businesshours.settings", f"businesshours.settings{META}")
_RECURRENCES = [
    "RecursDaily",
    "RecursEveryWeekday",
    "RecursWeekly",
    "RecursMonthly",
    "RecursMonthlyNth",
    "RecursYearly",
    "RecursYearlyNth",
]


def read_business_hours(components: Components, project: Project) -> None:
    for path, file in components.files.items():
        if path.name.lower() in _FILE_NAMES:
            with project.problems.noted():
                node = Node.parse(file, "BusinessHoursSettings", project.namespace)
                holidays = [(_holiday(each), _names(each, "businessHours")) for each in node.all("holidays")]
                project.business_hours = [_hours(each) for each in node.all("businessHours")]
                project.holidays = holidays


def _hours(node: Node) -> Values:
    zone = node.text("timeZoneId")
    if zone and zone not in available_timezones():
        raise node.at("timeZoneId").error(f"{zone!r} is not a time zone", "write it as Europe/London")
    values: Values = {
        "Name": node.required("name"),
        "IsActive": node.flag("active"),
        "IsDefault": node.flag("default"),
    }
    for day in WEEKDAYS:
        for edge in ("StartTime", "EndTime"):
            values[day + edge] = _time(node, day.lower() + edge)
    return values | ({"TimeZoneSidKey": zone} if zone else {})


def _holiday(node: Node) -> Values:
    start, end = _time(node, "startTime"), _time(node, "endTime")
    values: Values = {
        "Name": node.required("name"),
        "Description": node.text("description") or None,
        "ActivityDate": _date(node, "activityDate"),
        "IsAllDay": start is None or start == end,
        "StartTimeInMinutes": start and start.hour * 60 + start.minute,
        "EndTimeInMinutes": end and end.hour * 60 + end.minute,
        "IsRecurrence": node.flag("isRecurring"),
    }
    return values | _recurrence(node) if values["IsRecurrence"] else values


def _recurrence(node: Node) -> Values:
    days = _names(node, "recurrenceDayOfWeek")
    if unknown := sorted(set(days).difference(WEEKDAYS)):
        raise node.at("recurrenceDayOfWeek").error(f"{unknown[0]!r} is not a day", "write it as Monday")
    has_month = node.text("recurrenceMonthOfYear")
    return {
        "RecurrenceType": one_of(node, "recurrenceType", _RECURRENCES),
        "RecurrenceStartDate": _date(node, "recurrenceStartDate"),
        "RecurrenceEndDateOnly": _date(node, "recurrenceEndDate"),
        "RecurrenceInterval": node.number("recurrenceInterval") or None,
        "RecurrenceDayOfWeekMask": sum(1 << (WEEKDAYS.index(day) + 1) % 7 for day in set(days)) or None,
        "RecurrenceDayOfMonth": node.number("recurrenceDayOfMonth") or None,
        "RecurrenceInstance": node.text("recurrenceInstance") or None,
        "RecurrenceMonthOfYear": one_of(node, "recurrenceMonthOfYear", MONTHS) if has_month else None,
    }


def _names(node: Node, tag: str) -> list[str]:
    return [each.value for each in node.all(tag)]


def _time(node: Node, tag: str) -> time | None:
    """Read a time. It ends in Z, but is local to the hours' time zone."""
    return _parsed(node, tag, lambda text: time.fromisoformat(text.removesuffix("Z")), "09:00:00.000Z")


def _date(node: Node, tag: str) -> date | None:
    return _parsed(node, tag, date.fromisoformat, "2027-12-25")


def _parsed(node: Node, tag: str, parse: Callable[[str], _Parsed], example: str) -> _Parsed | None:
    text = node.text(tag)
    try:
        return parse(text) if text else None
    except ValueError:
        raise node.at(tag).error(f"{tag} cannot be {text!r}", f"write it as {example}") from None
