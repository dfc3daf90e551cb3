"""The batch size that a job is given when it runs on a schedule. Found by firing the schedule on a fork."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sfsim.clock import DAY_MS
from sfsim.database.code import Interface
from sfsim.errors import InputError, PlatformError, Unsupported
from sfsim.org import Org
from sfsim.runbook.deployment_plan import firings


@dataclass(frozen=True, order=True)
class ScheduledSize:
    size: int
    by: str  # the Schedulable class, which may be the batch class itself
    runs_a_day: int  # How often that class's schedules fire in the next 24 hours.


def scheduled_size(
    org: Org, class_name: str, args: Sequence[object], user: str | None
) -> ScheduledSize | None:
    """The largest size with which a Schedulable class submits this batch. None if no class does."""
    if org.scheduler.scheduled_flow(class_name):
        return None
    batch = org.database.code[class_name].unit.full_name
    found: list[ScheduledSize] = []
    for deployed in org.database.code.classes():
        unit = deployed.unit
        if Interface.SCHEDULABLE in deployed.interfaces and batch in (unit.full_name, *unit.references):
            # This is only advice, so it must not stop the tuning.
            with suppress(InputError, PlatformError, Unsupported):
                sizes = _sizes(
                    org.fork(), unit.full_name, args if unit.full_name == batch else (), user, batch
                )
                found += [ScheduledSize(size, unit.name, _runs_a_day(org, unit.full_name)) for size in sizes]
    return max(found, default=None)


def _runs_a_day(org: Org, schedulable: str) -> int:
    now_ms = org.database.clock.now_ms
    own = (each for each in org.schedules() if each.class_name == schedulable)
    return sum(len(firings(each, now_ms + 1, now_ms + DAY_MS)) for each in own)


def _sizes(
    fork: Org, schedulable: str, args: Sequence[object], user: str | None, batch: str
) -> Iterator[int]:
    schedules, pending = fork.scheduler.schedules, fork.scheduler.batches.pending
    own = [each.id for each in fork.schedules() if each.class_name == schedulable and each.next_fire]
    if not own:
        for schedule in fork.schedules():  # They may take up every slot.
            fork.abort(schedule.id)
        own = [fork.schedule("Trial", "0 0 0 * * ?", schedulable, *args, user=user)]
    earlier = set(pending)
    for trigger_id in own:
        if trigger_id in schedules.pending:
            schedules.run_now(trigger_id)
    return (job["size"] for key, job in pending.items() if key not in earlier and job["class"] == batch)
