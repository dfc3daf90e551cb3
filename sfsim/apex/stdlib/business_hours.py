"""The BusinessHours class. Assumed: its calls do not count as queries."""

from datetime import datetime, timedelta

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.schema.ids import is_made_up, to_id
from sfsim.schema.unknowns import assumed
from sfsim.setup.opening_hours import HOLIDAY_LINKS, OpeningHours

_MILLISECOND = timedelta(milliseconds=1)
_SUPPLY_SETTINGS = "add settings/BusinessHours.settings-meta.xml to the project"

declare("System.BusinessHours", is_also_object=True)


def _hours(rt: Runtime, hours_id: str) -> OpeningHours:
    store = rt.db.store
    hours = store.table("BusinessHours").get(to_id(hours_id))
    if hours is None:  # The message is assumed.
        raise ApexError("System.MathException", f"BusinessHours record not found: {hours_id}")
    if hours["Name"] not in store.state(HOLIDAY_LINKS):
        detail = "always open" if is_made_up(hours["Id"]) else "no holiday suspends them"
        rt.txn.reach(assumed("business hours", hours["Name"], detail, _SUPPLY_SETTINGS))
    return OpeningHours(store, hours)


@apex("static Datetime BusinessHours.add(Id, Datetime, Long)")
@apex("static Datetime BusinessHours.addGmt(Id, Datetime, Long)")
def add(rt: Runtime, hours_id: str, start: datetime, interval_ms: int) -> datetime:
    """Documented: any part of the interval below a whole minute is ignored."""
    return _hours(rt, hours_id).add(start, timedelta(minutes=int(interval_ms / 60_000)))


@apex("static Long BusinessHours.diff(String, Datetime, Datetime)")
def diff(rt: Runtime, hours_id: str, start: datetime, end: datetime) -> int:
    return _hours(rt, hours_id).between(start, end) // _MILLISECOND


@apex("static Boolean BusinessHours.isWithin(String, Datetime)")
def is_within(rt: Runtime, hours_id: str, moment: datetime) -> bool:
    return _hours(rt, hours_id).is_open(moment)


@apex("static Datetime BusinessHours.nextStartDate(Id, Datetime)")
def next_start_date(rt: Runtime, hours_id: str, moment: datetime) -> datetime:
    return _hours(rt, hours_id).next_opening(moment)
