"""An org's time zone as a table, so that the page shows the same times in every browser."""

from bisect import bisect_left
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sfsim.clock import DAY_MS, from_ms


class Offset(NamedTuple):
    from_ms: int
    ahead_ms: int  # of UTC
    name: str


def offsets(zone: ZoneInfo, start_ms: int, end_ms: int) -> list[Offset]:
    """The zone's offset at the start, and after each clock change."""

    def rule(at_ms: int) -> tuple[int, str]:
        local = from_ms(at_ms).astimezone(zone)
        ahead = local.utcoffset()
        return int(ahead.total_seconds() * 1000) if ahead else 0, local.tzname() or ""

    def has_changed(at_ms: int) -> bool:
        return rule(at_ms) != found[-1][1:]

    found = [Offset(start_ms, *rule(start_ms))]
    for day_ms in range(start_ms, end_ms, DAY_MS):
        day = range(day_ms, min(day_ms + DAY_MS, end_ms) + 1)
        if has_changed(day[-1]):
            change_ms = day[bisect_left(day, True, key=has_changed)]
            found.append(Offset(change_ms, *rule(change_ms)))
    return found
