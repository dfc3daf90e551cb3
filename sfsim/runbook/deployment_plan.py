"""Planning a deployment: the jobs in its way, and the scripts that abort and reschedule them."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from sfsim.apex.code import ApexCode
from sfsim.clock import DAY_MS, from_ms, to_ms, zone_named
from sfsim.errors import InputError
from sfsim.release.deployment import Deployment
from sfsim.release.locks import Blocker, blockers, could_lock
from sfsim.runbook.scripts import Script, abort_script, reschedule_scripts
from sfsim.scheduler.cron import fire_times
from sfsim.scheduler.cron_triggers import SIMPLE_TRIGGER, CronState, Schedule
from sfsim.words import moment

_WINDOW_DAYS_MAX = 31


@dataclass(frozen=True)
class Plan:
    name: str
    classes: list[str]
    blockers: list[Blocker]
    blocked: bool  # False if the Deployment Settings switch allows pending jobs
    start: datetime
    end: datetime
    missed: dict[str, list[datetime]]  # by schedule name: what falls due while it is aborted
    scripts: list[Script]


def plan(apex: ApexCode, deployment: Deployment, start_ms: int, window_ms: int) -> Plan:
    """Plan on a copy of the org. It really deploys, so that nobody aborts jobs for code that would fail."""
    scheduler = apex.scheduler
    db, end_ms = scheduler.db, start_ms + window_ms
    if start_ms < db.clock.now_ms // 1000 * 1000:
        now = db.clock.now.astimezone(db.zone)
        raise InputError(f"the window cannot start before the org's time, {moment(now)}")
    if window_ms > _WINDOW_DAYS_MAX * DAY_MS:
        raise InputError(f"a deployment window can be {_WINDOW_DAYS_MAX} days long at most")
    found = blockers(scheduler, deployment.classes)
    schedules = [blocker.schedule for blocker in found if blocker.schedule]
    missed = {each.name: times for each in schedules if (times := firings(each, start_ms, end_ms))}
    scripts = []
    if found:  # the abort script is written against the old code, and the reschedule against the new
        watched = [*(each.class_name for each in found), *could_lock(db, deployment.classes)]
        scripts.append(abort_script(db, schedules, watched))
    deployment.apply()
    scripts += reschedule_scripts(apex, schedules)
    return Plan(
        deployment.name,
        sorted(deployment.classes),
        found,
        bool(found) and not db.settings.deploy_with_pending_jobs,
        from_ms(start_ms),
        from_ms(end_ms),
        missed,
        scripts,
    )


def firings(schedule: Schedule, start_ms: int, end_ms: int) -> list[datetime]:
    """List the firings in the window, including both ends: a job touched at its very second may not fire."""
    if schedule.state == CronState.PAUSED or schedule.next_fire is None:
        return []
    zone, next_ms = zone_named(schedule.timezone), to_ms(schedule.next_fire)
    due = [next_ms] if next_ms >= start_ms else []
    if schedule.expression != SIMPLE_TRIGGER:
        later = fire_times(schedule.expression, zone, max(next_ms, start_ms - 1), schedule.end)
        due += takewhile(lambda ms: ms <= end_ms, later)
    return [from_ms(ms).astimezone(zone) for ms in due if ms <= end_ms]
