"""The volumes in the user's own org, and when their growth will reach a job's breaking point."""

from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

from sfsim.check.results import BreakingPoint
from sfsim.check.runs import Run
from sfsim.check.volumes import Family
from sfsim.org import Org

_GROWTH_DAYS = 90
_FAR_DAYS = 50 * 365


def with_actual_records(found: BreakingPoint, org: Org, run: Run, count: int) -> BreakingPoint:
    selected = next((each.plan.sobject.name for each in run.own_queries if each.is_of_data), None)
    return replace(
        found, actual=count, reached_on=_date(org, selected, count, found.count) if selected else None
    )


def with_actual_children(found: BreakingPoint, org: Org, family: Family) -> BreakingPoint:
    """Adds the org's own figure, for the worst case: the parents with most children share one chunk."""
    rows = org.database.store.table(family.child).scan()
    sizes = Counter(row[family.lookup] for row in rows if family.lookup in row)
    actual = sum(size for _, size in sizes.most_common(family.parents)) // family.parents
    return replace(found, actual=actual, reached_on=_date(org, family.child, actual, found.count))


def _date(org: Org, sobject: str, actual: int, limit: int) -> date | None:
    """The day on which `actual` reaches `limit`, if it grows as its object did over the last 90 days."""
    rows, since = org.database.store.table(sobject).scan(), org.now - timedelta(_GROWTH_DAYS)
    recent = sum(1 for row in rows if "CreatedDate" in row and row["CreatedDate"] >= since)
    # If all rows are recent, a data load probably set their dates, and they show no real growth.
    if not 0 < actual < limit or not 0 < recent < len(rows):
        return None
    days = (limit - actual) / (actual * recent / len(rows) / _GROWTH_DAYS)
    return (org.now + timedelta(days)).date() if days < _FAR_DAYS else None
