"""Gaps in schedules: the time from aborting one, as for a deployment, until it is scheduled again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from sfsim.clock import to_ms
from sfsim.database.database import Database
from sfsim.scheduler.cron_triggers import Schedule, why_one_shot
from sfsim.store.states import StateTable


@dataclass(frozen=True)
class ScheduleGap:
    name: str
    expression: str
    timezone: str
    aborted_ms: int
    due_ms: int  # the first firing that it missed
    remade_ms: int = 0  # 0 while it is open
    deployed_ms: int = 0  # the first deployment after the abort
    class_name: str = ""
    # Jobs replace such schedules routinely, so it counts as a gap only across a deployment.
    by_job: bool = False


class _GapRow(TypedDict):
    """A `ScheduleGap` as it is stored. Rows of old files lack the last two keys."""

    name: str
    expression: str
    timezone: str
    aborted_ms: int
    due_ms: int
    remade_ms: NotRequired[int]
    deployed_ms: NotRequired[int]
    class_name: NotRequired[str]
    by_job: NotRequired[bool]


_OPEN = StateTable[_GapRow]("aborted schedules")  # by name, in lower case
_CLOSED = StateTable[_GapRow]("schedule gaps")  # by the time at which it closed, and its name


class ScheduleGaps:
    """The org's gaps. They are stored, because one command may abort a schedule and a later one remake it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._open = db.store.state(_OPEN)
        self._closed = db.store.state(_CLOSED)

    def open(self, schedule: Schedule) -> None:
        key = schedule.name.lower()
        if schedule.next_fire and (key not in self._open or _can_replace(schedule, self._open[key])):
            gap = _GapRow(
                name=schedule.name,
                expression=schedule.expression,
                timezone=schedule.timezone,
                aborted_ms=self._db.clock.now_ms,
                due_ms=to_ms(schedule.next_fire),
                class_name=schedule.class_name,
                by_job=schedule.by_job,
            )
            self._open.put(key, gap)

    def close(self, new: Schedule) -> None:
        """Close the gap that a new schedule fills: the one with its name, or else one with its class."""
        rows, named, now_ms = self._open, new.name.lower(), self._db.clock.now_ms
        ended = [
            (key != named, "deployed_ms" not in gap, gap["expression"] != new.expression, key)
            for key, gap in rows.items()
            if (key == named or _may_be_renamed(gap, new)) and _can_replace(new, gap)
        ]
        if ended:
            gap = rows[key := min(ended)[-1]]
            self._open.remove(key)
            if gap["due_ms"] <= now_ms and ("deployed_ms" in gap or (key == named and not gap.get("by_job"))):
                self._closed.put(f"{now_ms} {key}", gap | {"remade_ms": now_ms})

    def note_deployment(self, schedules: Sequence[Schedule]) -> None:
        """Mark the open gaps as caused by this deployment, unless their class is still scheduled."""
        waiting = [each for each in schedules if each.next_fire]
        for key, gap in list(self._open.items()):
            if not any(
                each.class_name == gap.get("class_name") and _can_replace(each, gap) for each in waiting
            ):
                self._open.put(key, gap | {"deployed_ms": gap.get("deployed_ms", self._db.clock.now_ms)})

    @property
    def any_open(self) -> bool:
        return len(self._open) > 0

    def left_open(self) -> list[ScheduleGap]:
        """List the open gaps that a deployment followed. Any other abort may be meant to be permanent."""
        return [ScheduleGap(**row) for _, row in sorted(self._open.items()) if "deployed_ms" in row]

    def all(self) -> list[ScheduleGap]:
        """List the closed gaps in which a firing was missed, earliest first."""
        return [ScheduleGap(**row) for _, row in sorted(self._closed.items())]


def _may_be_renamed(gap: _GapRow, new: Schedule) -> bool:
    """Whether the new schedule may be the aborted one under another name.

    If a user schedules the class for other times, with no deployment in between, it is a different schedule.
    """
    return gap.get("class_name") == new.class_name and bool(
        "deployed_ms" in gap or gap.get("by_job") or gap["expression"] == new.expression or _is_one_shot(gap)
    )


def _can_replace(schedule: Schedule, gap: _GapRow) -> bool:
    """Whether the schedule can fill the gap. A user's one-time run cannot replace a recurring schedule."""
    return schedule.by_job or _is_one_shot(gap) or not why_one_shot(schedule.expression, by_job=False)


def _is_one_shot(gap: _GapRow) -> bool:
    return bool(why_one_shot(gap["expression"], by_job=gap.get("by_job", False)))
