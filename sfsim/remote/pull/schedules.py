"""Making the pulled CronTrigger rows fire. The API shows a schedule's class, but not its instance."""

from dataclasses import replace

from sfsim.clock import to_ms
from sfsim.data.history.evidence import PastSchedule
from sfsim.data.history.plan import ReplayPlan
from sfsim.database.database import Database
from sfsim.remote.pull.gaps import Gaps, left_out, stop
from sfsim.remote.pull.history import install_history, past_jobs_in, past_schedule
from sfsim.remote.pull.org_reader import Cells
from sfsim.scheduler.cron_triggers import SIMPLE_TRIGGER, CronState, PendingSchedule
from sfsim.scheduler.replay.replays import variables_assumed
from sfsim.scheduler.replay.runs import JobType
from sfsim.scheduler.scheduler import Scheduler
from sfsim.store.table import Row

_UNKNOWN_CLASS = "(unknown)"
_BATCH_JOB = "9"


def adopt_schedules(scheduler: Scheduler, job_rows: list[Cells], gaps: Gaps) -> ReplayPlan:
    """Schedules that cannot run their real code are replayed, if the history shows what they do."""
    db, schedules = scheduler.db, scheduler.schedules
    triggers, details = db.store.table("CronTrigger"), db.store.table("CronJobDetail")
    jobs = past_jobs_in(db, job_rows, gaps)
    if count := sum(job.ended_ms is None and job.type != JobType.SCHEDULED for job in jobs):
        gaps.add(left_out("unpulled", "jobs under way", f"{count:,}"))
    classes = {job.trigger: job.name for job in jobs if job.trigger and db.class_id(job.name)}
    seen: dict[str, PastSchedule] = {}
    for key, trigger in sorted(triggers.items()):
        if detail := details.get(trigger.get("CronJobDetailId")):
            trigger = triggers.change(key, **_completed(db, trigger, detail))
            seen[key] = past_schedule(trigger, detail["Name"], classes.get(key[:15], _UNKNOWN_CLASS))
        else:
            gaps.add(left_out("unread", f"schedule {key}", "its name could not be read"))
            triggers.remove(key)
    live = [key for key in seen if _next_fire_ms(triggers[key]) or seen[key]["paused"]]
    plan = install_history(scheduler, jobs, [seen[key] for key in live if key[:15] in classes])
    for key, schedule in seen.items():
        name, job = schedule["name"], _job(scheduler, key, schedule, gaps)
        if "missing" in job and name in plan.classes and _can_be_replayed(scheduler, plan, name):
            gaps.listed.append(left_out("schedule", name, f"it is replayed, as {job['missing']}"))
            job = scheduler.replays.replayed_job(name, plan.classes[name])
        schedules.adopt(key, job, _next_fire_ms(triggers[key]))
        if "missing" in job and key in schedules.pending:
            gaps.listed.append(stop("schedule", name, (), job["missing"]))
    for key in details.keys() - {trigger["CronJobDetailId"] for trigger in triggers.scan()}:
        details.remove(key)
    return plan


def _can_be_replayed(scheduler: Scheduler, plan: ReplayPlan, name: str) -> bool:
    """If the org has the real class, it is replayed only if the history shows its firings."""
    is_hidden = not scheduler.replays.real_class(plan.classes[name])
    return bool(plan.end_ms) and (is_hidden or bool(plan.firings(name)["runs"]))


def _completed(db: Database, trigger: Row, detail: Row) -> Row:
    """Any field of a CronTrigger may be null. The documented sign of System.scheduleBatch is its JobType."""
    usual = {
        "TimeZoneSidKey": "GMT",
        "State": CronState.WAITING.value,
        "TimesTriggered": 0,
        "OwnerId": db.admin_id,
    }
    missing = {name: value for name, value in usual.items() if name not in trigger}
    is_one_shot = detail.get("JobType") == _BATCH_JOB or "CronExpression" not in trigger
    return missing | ({"CronExpression": SIMPLE_TRIGGER} if is_one_shot else {})


def _next_fire_ms(trigger: Row) -> int | None:
    due = trigger.get("NextFireTime")
    if (
        not due
        or due > trigger.get("EndTime", due)
        or trigger["State"] in (CronState.DELETED, "COMPLETE", "ERROR")
    ):
        return None
    return to_ms(due)


def _job(scheduler: Scheduler, trigger_id: str, schedule: PastSchedule, gaps: Gaps) -> PendingSchedule:
    class_name, job = schedule["class_name"], PendingSchedule({"class": schedule["class_name"]})
    if schedule["expression"] == SIMPLE_TRIGGER:
        return job | {"missing": "the API does not show what System.scheduleBatch was given"}
    if class_name == _UNKNOWN_CLASS:
        return job | {"missing": "the pull could not tell its class"}
    real = scheduler.replays.real_job(class_name, scheduler.db.store.find(trigger_id)["OwnerId"])
    if isinstance(real, str):
        return job | {"missing": real}
    if scheduler.db.code[class_name].has_variables:  # Whoever scheduled it may have set these afterwards.
        gaps.add(replace(variables_assumed(schedule["name"]), record_id=trigger_id), ["CronTrigger"])
    return real
