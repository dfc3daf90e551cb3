"""The rows of scheduled jobs: CronTrigger and CronJobDetail, with the names and slots that they take."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sfsim.clock import DAY_MS, from_ms, platform_zone_name
from sfsim.database.database import Database
from sfsim.errors import AsyncException, BadSchedule, did_you_mean
from sfsim.scheduler.cron import first_interval_ms
from sfsim.scheduler.jobs import NoSuchJob, OfClass
from sfsim.store.states import StateTable

SIMPLE_TRIGGER = "SimpleTrigger"  # the expression that System.scheduleBatch leaves
_SCHEDULED_FLOW, _SCHEDULED_APEX = "6", "7"
_NAME_LENGTH = 255


class CronState(StrEnum):
    WAITING = "WAITING"
    EXECUTING = "EXECUTING"
    BLOCKED = "BLOCKED"  # due while its last run is still going
    PAUSED = "PAUSED"
    DELETED = "DELETED"  # fired for the last time


class PendingSchedule(OfClass, total=False):
    instance: str
    missing: str  # set instead of `instance`: why a job from another org cannot run here
    arguments: str  # the constructor's arguments, if they were plain values
    size: int  # set by System.scheduleBatch
    is_flow: bool  # its `class` is the name of a schedule-triggered flow
    by_job: bool  # made by a running job, not by a user
    job: str  # its ScheduledApex row, Queued while it waits and Processing while it runs
    event: str  # the loop's event for its next firing
    skipped: int  # the last of its times that a clock change is known to skip


# Both tables are by CronTrigger Id. A pending schedule takes a slot and a name. A spent one, which has fired
# for the last time, keeps only its name.
_PENDING = StateTable[PendingSchedule]("schedules")
_SPENT = StateTable[PendingSchedule]("spent schedules")  # these keep `class`, `by_job` and `is_flow`


@dataclass(frozen=True)
class Schedule:
    """A line of the Scheduled Jobs page."""

    id: str
    name: str
    class_name: str  # empty for the placeholder jobs that a fault adds
    expression: str
    timezone: str
    user_id: str
    state: str
    next_fire: datetime | None
    previous_fire: datetime | None
    times_triggered: int
    stored_arguments: str | None  # the constructor's, serialized; None if they were not plain values
    batch_size: int | None  # set by System.scheduleBatch
    by_job: bool  # made by a running job, not by a user
    end: datetime | None = None  # it does not fire after this; only Setup's Schedule Apex form can set one
    is_flow: bool = False  # `class_name` is then the flow's name


def why_one_shot(expression: str, *, by_job: bool) -> str | None:
    """Return why the schedule fires only once, or None if it recurs."""
    if expression == SIMPLE_TRIGGER:
        return "System.scheduleBatch made it"
    if (interval_ms := first_interval_ms(expression)) is None:
        return "it fires only once"
    if by_job and interval_ms >= 365 * DAY_MS:  # its expression has no year
        return "a job scheduled it for one date"
    return None


class CronTriggers:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._triggers = db.store.table("CronTrigger")
        self._details = db.store.table("CronJobDetail")
        self.pending = db.store.state(_PENDING)
        self._spent = db.store.state(_SPENT)

    def all(self) -> list[Schedule]:
        return [self._describe(trigger_id) for trigger_id in sorted(self._triggers)]

    @property
    def slots_taken(self) -> int:
        """Documented: scheduled flows take none."""
        return sum("is_flow" not in schedule for schedule in self.pending.scan())

    def id_named(self, name: str) -> str | None:
        details = self._details.index("Name", folded=True).find(name.strip())
        triggers = self._triggers.where("CronJobDetailId", max(details)) if details else ()
        return triggers[0]["Id"] if triggers else None

    def require_named(self, name: str) -> str:
        if trigger_id := self.id_named(name):
            return trigger_id
        names = sorted(detail["Name"] for detail in self._details.scan())
        raise NoSuchJob(fix=did_you_mean(name, names))

    def add(self, user_id: str, name: str, expression: str, timezone: str, job: PendingSchedule) -> str:
        """Add the rows, which take a name and a slot. The first firing is not planned yet."""
        self._check_name(name)
        slots, is_flow = self._db.settings.allowances.scheduled_jobs, "is_flow" in job
        if not is_flow and len(self.pending) >= slots and self.slots_taken >= slots:
            raise AsyncException(f"You have exceeded the maximum number ({slots}) of Apex scheduled jobs.")
        job_type = _SCHEDULED_FLOW if is_flow else _SCHEDULED_APEX
        db, now = self._db, self._db.clock.stamp
        trigger = {
            "CronJobDetailId": db.add_system_row(
                "CronJobDetail", {"Name": name.strip(), "JobType": job_type}
            ),
            "CronExpression": expression,
            "TimeZoneSidKey": platform_zone_name(timezone),
            "State": str(CronState.WAITING),
            "StartTime": now,
            "CreatedDate": now,
            "OwnerId": user_id,
            "CreatedById": user_id,
            "LastModifiedById": user_id,
        }
        trigger_id = db.add_system_row("CronTrigger", trigger)
        self.pending.put(trigger_id, job)
        return trigger_id

    def _check_name(self, name: str | None) -> None:
        if not name or not name.strip() or len(name) > _NAME_LENGTH:  # the message is assumed
            raise BadSchedule(f"Job name must be between 1 and {_NAME_LENGTH} characters")
        taken = self.id_named(name)
        if taken in self.pending or (taken and self._db.settings.spent_schedules_keep_names):
            raise AsyncException(
                f'The Apex job named "{name}" is already scheduled for execution.',
                fix="abort that job first, or choose another name",
            )

    def _show(self, trigger_id: str, state: CronState, next_ms: int | None, **values: object) -> None:
        next_fire = None if next_ms is None else from_ms(next_ms // 1000 * 1000)
        self._triggers.change(trigger_id, State=str(state), NextFireTime=next_fire, **values)

    def _mark_finished(self, trigger_id: str) -> None:
        """Free the slot of a schedule that will never fire again. Its row stays."""
        job = self.pending[trigger_id]
        self._show(trigger_id, CronState.DELETED, None)
        spent: PendingSchedule = {"class": job["class"], "by_job": job.get("by_job", False)}
        self._spent.put(trigger_id, spent | {"is_flow": True} if "is_flow" in job else spent)
        self.pending.remove(trigger_id)

    def _remove(self, trigger_id: str) -> None:
        self._details.remove(self._triggers[trigger_id]["CronJobDetailId"])
        for table in (self._triggers, self.pending, self._spent):
            table.remove(trigger_id)

    def _name(self, trigger_id: str) -> str:
        return str(self._details[self._triggers[trigger_id]["CronJobDetailId"]]["Name"])

    def _describe(self, trigger_id: str) -> Schedule:
        trigger = self._triggers[trigger_id]
        job = self.pending.get(trigger_id) or self._spent[trigger_id]
        return Schedule(
            id=trigger_id,
            name=self._name(trigger_id),
            class_name=job["class"],
            expression=trigger["CronExpression"],
            timezone=trigger["TimeZoneSidKey"],
            user_id=trigger["OwnerId"],
            state=trigger["State"],
            next_fire=trigger.get("NextFireTime"),
            previous_fire=trigger.get("PreviousFireTime"),
            times_triggered=trigger["TimesTriggered"],
            stored_arguments=job.get("arguments"),
            batch_size=job.get("size"),
            by_job=job.get("by_job", False),
            end=trigger.get("EndTime"),
            is_flow="is_flow" in job,
        )
