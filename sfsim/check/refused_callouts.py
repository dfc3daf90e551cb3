"""Detects a callout after uncommitted work: the only error besides limits that makes a job fail."""

from collections.abc import Iterable
from dataclasses import dataclass

from sfsim.callouts import UNCOMMITTED_WORK
from sfsim.check.locations import location_in, location_of
from sfsim.check.results import Location
from sfsim.limits.table import Limit
from sfsim.org import Org
from sfsim.trace import TransactionTrace

_UNCOMMITTED = (Limit.DML_STATEMENTS, Limit.QUEUEABLE_JOBS, Limit.FUTURE_CALLS, Limit.EMAILS)


@dataclass(frozen=True)
class RefusedCallout:
    save: Location
    text: str


def refused_callout(
    org: Org, traces: Iterable[TransactionTrace], work: list[Location]
) -> RefusedCallout | None:
    """Counts only if the DML is in the job's own `work`. Other DML may just log an error in made-up data."""
    for trace in traces:
        errors = (each for each in (*trace.caught, trace.failure) if each)
        failure = next((each for each in errors if each.message == UNCOMMITTED_WORK), None)
        # Places are kept in the order of their first use.
        place = next((place for limit, place in trace.usage.by_place if limit in _UNCOMMITTED), None)
        if not (failure and place):
            continue
        save, callout = location_of(org, place), location_in(org, failure.stack)
        if any((each.file, each.line) == (save.file, save.line) for each in work):
            where = f" in {callout.name}, line {callout.line}" if callout else ""
            caught = "" if failure is trace.failure else " The job catches this, so the call is never made."
            return RefusedCallout(save, f"This comes before the callout{where}. {failure}.{caught}")
    return None
