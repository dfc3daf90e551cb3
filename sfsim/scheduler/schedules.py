"""Scheduling, pausing and firing jobs."""

from datetime import datetime
from functools import partial
from itertools import takewhile

from sfsim.clock import MINUTE_MS, from_ms, zone_named
from sfsim.database.code import DeployedClass, Entry, Interface
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.reaching import reach_rows
from sfsim.errors import AsyncException, BadJobArgument, Unsupported
from sfsim.limits.table import Context
from sfsim.scheduler.batch import Batches, check_may_submit
from sfsim.scheduler.cron import fire_times, next_firing, skipped_wall_time
from sfsim.scheduler.cron_triggers import SIMPLE_TRIGGER, CronState, CronTriggers, PendingSchedule, Schedule
from sfsim.scheduler.flow_runs import FlowRuns
from sfsim.scheduler.gaps import ScheduleGaps
from sfsim.scheduler.jobs import SCHEDULE_END, Jobs, NoSuchJob, Status, check_may_start
from sfsim.scheduler.loop import Postponed
from sfsim.scheduler.serialization import restore_job, store_job, store_value
from sfsim.scheduler.waiting import BATCH_SIZE
from sfsim.schema.ids import to_id
from sfsim.trace import NoteKind, Origin, TransactionTrace
from sfsim.words import moment

__all__ = ["SIMPLE_TRIGGER", "CronState", "Schedule", "Schedules", "stored_job"]

_FIRE, _SKIP = "cron fire", "cron skip"
# While a firing is postponed, the schedule's later times are skipped. These are the event kinds that note
# such a time, by the cause of the delay, and those causes in words.
_PASSED = {NoteKind.DOWNTIME: "cron downtime", NoteKind.WAITING_FOR_ALLOWANCE: "cron allowance"}
IN_MAINTENANCE, NO_ALLOWANCE = "the org was down for maintenance", "the daily async allowance was used up"


class Schedules(CronTriggers):
    def __init__(self, jobs: Jobs, batches: Batches, flows: FlowRuns) -> None:
        super().__init__(jobs.db)
        self._jobs = jobs
        self._batches = batches
        self._flows = flows
        self.gaps = ScheduleGaps(jobs.db)
        jobs.loop.on(_FIRE, self._fire_or_wait)
        jobs.loop.on(_PASSED[NoteKind.DOWNTIME], partial(self._note_passed, IN_MAINTENANCE))
        jobs.loop.on(_PASSED[NoteKind.WAITING_FOR_ALLOWANCE], partial(self._note_passed, NO_ALLOWANCE))
        jobs.loop.on(SCHEDULE_END, self._end)
        jobs.loop.on(_SKIP, self._note_skip)

    def schedule(
        self, txn: Transaction, name: str, expression: str, instance: object, end: datetime | None = None
    ) -> str:
        if txn.origin.context is Context.BATCH_EXECUTE:  # reports conflict, so this is the stricter reading
            raise AsyncException("System.schedule cannot be called from a batch execute method.")
        check_may_start(txn, "System.schedule")
        deployed = self._jobs.class_of(instance, Interface.SCHEDULABLE)
        zone = self._db.user(txn.user_id).zone
        fire_ms, skipped = next_firing(expression, zone, txn.now_ms, end)
        if fire_ms is None:
            now = moment(from_ms(txn.now_ms).astimezone(zone))
            raise AsyncException(
                "Based on configured schedule, the given trigger 'SCHEDULED_APEX_JOB_TYPE.000000000000000' "
                "will never fire.",
                fix="the clock change skips its time" if skipped else f"it has no time after {now}",
            )
        trigger_id = self.add(txn.user_id, name, expression, zone.key, stored_job(txn, deployed, instance))
        if end:
            self._triggers.change(trigger_id, EndTime=end)
        self._jobs.chains.started(txn, "ScheduledApex", deployed.unit.full_name)
        self._close_gap(trigger_id)
        self._plan_skips(trigger_id, skipped)
        self._wait_for(trigger_id, fire_ms)
        if txn.origin.job_id is None:  # jobs schedule their own next runs all the time
            name = self._name(trigger_id)
            self._jobs.note_change(txn, NoteKind.SCHEDULED, f'Scheduled "{name}"', trigger_id, name)
        return trigger_id

    def schedule_batch(self, txn: Transaction, instance: object, name: str, minutes: int, size: int) -> str:
        check_may_submit(txn, "System.scheduleBatch", size)
        if minutes < 1:  # the message is assumed
            raise BadJobArgument("minutesFromNow must be greater than zero")
        job = stored_job(txn, self._jobs.class_of(instance, Interface.BATCHABLE), instance)
        trigger_id = self.add(txn.user_id, name, SIMPLE_TRIGGER, "GMT", job | {"size": size})
        self._jobs.chains.batch_scheduled(txn, job["class"])
        self._close_gap(trigger_id)
        self._wait_for(trigger_id, txn.now_ms + minutes * MINUTE_MS)
        return trigger_id

    def schedule_flow(self, flow: str, name: str, expression: str, first_ms: int) -> None:
        """Schedule a flow.

        Documented: it uses the org's time zone, and a single run in the past never fires.
        """
        db = self._db
        fire_ms, skipped = next_firing(expression, db.zone, max(db.clock.now_ms, first_ms - 1))
        if fire_ms is not None:
            trigger_id = self.add(
                db.admin_id, name, expression, db.zone.key, {"class": flow, "is_flow": True}
            )
            self._close_gap(trigger_id)
            self._plan_skips(trigger_id, skipped)
            self._wait_for(trigger_id, fire_ms)

    def adopt(self, trigger_id: str, job: PendingSchedule, fire_ms: int | None) -> None:
        """Take over a CronTrigger row that came from another org."""
        self.pending.put(trigger_id, job)
        if self._triggers[trigger_id]["State"].startswith(CronState.PAUSED):
            self.pause(trigger_id)
            self._queue_job_row(trigger_id)
        elif fire_ms is None:
            self._mark_finished(trigger_id)
        else:
            self._wait_for(trigger_id, max(fire_ms, self._db.clock.now_ms))

    def change_times(self, trigger_id: str, expression: str) -> None:
        """Change a waiting schedule's cron expression.

        This is for rehearsals: Salesforce has no such call.
        """
        self._triggers.change(trigger_id, CronExpression=expression)
        if (fire_ms := self._next_fire_ms(trigger_id)) is None:
            self.withdraw(trigger_id)
        else:
            self._wait_for(trigger_id, fire_ms)

    def abort(self, trigger_id: str, txn: Transaction | None = None) -> None:
        """Abort a schedule. A run that has already begun continues to its end."""
        if schedule := self.pending.get(trigger_id):
            is_routine = txn and txn.origin.job_id and (schedule.get("by_job") or "event" not in schedule)
            if schedule["class"] and not is_routine:
                name = self._name(trigger_id)
                self._jobs.note_change(txn, NoteKind.ABORTED, f'Aborted "{name}"', trigger_id, name)
            if "event" in schedule:
                self.gaps.open(self._describe(trigger_id))
        self.withdraw(trigger_id)

    def withdraw(self, trigger_id: str) -> None:
        """Remove a schedule, as when its flow is replaced. Unlike an abort, this leaves no gap to report."""
        if schedule := self.pending.get(trigger_id):
            self._replace_firing(trigger_id, schedule, None)
            if (job_id := schedule.get("job")) and self._jobs.table[job_id]["Status"] == Status.QUEUED:
                self._jobs.set_status(job_id, Status.ABORTED)
        self._remove(trigger_id)

    def pause(self, trigger_id: str) -> None:
        self._set_firing(trigger_id := self._live(trigger_id), None)
        self._triggers.change(trigger_id, State=CronState.PAUSED.value)

    def resume(self, txn: Transaction, trigger_id: str) -> None:
        """Resume a paused schedule. Missed runs are dropped, but the job runs once immediately."""
        if self._triggers[trigger_id := self._live(trigger_id)]["State"] == CronState.PAUSED:
            self._wait_for(trigger_id, self._jobs.dispatched_ms(txn.now_ms))

    def run_now(self, trigger_id: str) -> None:
        """Fire ahead of time, and end the run without the clock, as Test.stopTest does.

        Reported: if it is to fire again, neither its CronTrigger nor its job row shows a sign of the run.
        """
        unfired = self._triggers[trigger_id]
        self._set_firing(trigger_id, self._db.clock.now_ms)
        job_id = self.pending[trigger_id]["job"]
        queued = self._jobs.table[job_id]
        self._jobs.loop.run_now(self.pending[trigger_id]["event"])
        if self._jobs.table[job_id]["Status"] == Status.PROCESSING:
            self._end(job_id)
        if self._triggers.get(trigger_id, {}).get("State") == CronState.WAITING:
            self._triggers.put(trigger_id, unfired)
            self._jobs.table.remove(self.pending[trigger_id]["job"])
            self._jobs.table.put(job_id, queued)
            self.pending.change(trigger_id, job=job_id)

    def job_of(self, trigger_id: str) -> str | None:
        """The ScheduledApex row of a schedule that is pending."""
        return schedule.get("job") if (schedule := self.pending.get(trigger_id)) else None

    def _close_gap(self, trigger_id: str) -> None:
        if self.gaps.any_open:
            self.gaps.close(self._describe(trigger_id))

    def _live(self, given: str) -> str:
        trigger_id = to_id(given or "")
        if trigger_id is None or trigger_id not in self.pending:
            raise NoSuchJob
        return trigger_id

    def _is_running(self, schedule: PendingSchedule) -> bool:
        return "job" in schedule and self._jobs.table[schedule["job"]]["Status"] != Status.QUEUED

    def _set_firing(self, trigger_id: str, fire_ms: int | None) -> None:
        schedule = self.pending[trigger_id]
        if (event := self._replace_firing(trigger_id, schedule, fire_ms)) != schedule.get("event"):
            self.pending.change(trigger_id, event=event)

    def _replace_firing(self, trigger_id: str, schedule: PendingSchedule, fire_ms: int | None) -> str | None:
        if "event" in schedule:
            self._jobs.loop.cancel(schedule["event"])
        return None if fire_ms is None else self._jobs.loop.call_at(fire_ms, _FIRE, trigger_id)

    def _wait_for(self, trigger_id: str, fire_ms: int) -> None:
        schedule = self.pending[trigger_id]
        is_running = self._is_running(schedule)
        self._show(trigger_id, CronState.EXECUTING if is_running else CronState.WAITING, fire_ms)
        event = self._replace_firing(trigger_id, schedule, fire_ms)
        self.pending.change(trigger_id, event=event, job=self._job_row(trigger_id, schedule))

    def _queue_job_row(self, trigger_id: str) -> None:
        self.pending.change(trigger_id, job=self._job_row(trigger_id, self.pending[trigger_id]))

    def _job_row(self, trigger_id: str, schedule: PendingSchedule) -> str:
        """Return the Id of the schedule's AsyncApexJob row, which is added if it has none."""
        if "job" in schedule:
            return schedule["job"]
        owner_id, name = self._triggers[trigger_id]["OwnerId"], schedule["class"]
        if "is_flow" in schedule:
            return self._flows.add_row(name, owner_id, CronTriggerId=trigger_id)
        return self._jobs.add(owner_id, "ScheduledApex", name, Status.QUEUED, CronTriggerId=trigger_id)

    def _next_fire_ms(self, trigger_id: str) -> int | None:
        trigger = self._triggers[trigger_id]
        if trigger["CronExpression"] == SIMPLE_TRIGGER:
            return None
        zone = zone_named(trigger["TimeZoneSidKey"])
        fire_ms, skipped = next_firing(
            trigger["CronExpression"], zone, self._db.clock.now_ms, trigger.get("EndTime")
        )
        self._plan_skips(trigger_id, skipped)
        return fire_ms

    def _plan_skips(self, trigger_id: str, skipped: list[int]) -> None:
        for due_ms in skipped:
            if due_ms > self.pending[trigger_id].get("skipped", 0):
                self._jobs.loop.call_at(due_ms, _SKIP, trigger_id)
                self.pending.change(trigger_id, skipped=due_ms)

    def _fire_or_wait(self, trigger_id: str) -> None:
        try:
            self._fire(trigger_id)
        except Postponed as postponed:
            if event := postponed.note and _PASSED.get(postponed.note.kind):
                postponed.then = partial(self._plan_passed, event, trigger_id, postponed.until_ms)
            raise

    def _plan_passed(self, event: str, trigger_id: str, until_ms: int) -> None:
        """Plan a note for each time that passes while a firing is postponed. Those firings are lost."""
        schedule = self._describe(trigger_id)
        if schedule.expression != SIMPLE_TRIGGER:
            zone, now_ms = zone_named(schedule.timezone), self._db.clock.now_ms
            times = fire_times(schedule.expression, zone, now_ms, schedule.end)
            for due_ms in takewhile(lambda due_ms: due_ms <= until_ms, times):
                self._jobs.loop.call_at(due_ms, event, trigger_id)

    def _fire(self, trigger_id: str) -> None:
        schedule = self.pending[trigger_id]
        if missing := schedule.get("missing"):
            raise Unsupported(
                f'the schedule "{self._name(trigger_id)}" is due, but {missing}',
                fix="abort it, or make it again with its class and arguments: see docs/reference/pull.md",
            )
        if self._is_running(schedule):  # it fires when that run ends
            self._set_firing(trigger_id, None)
            self._triggers.change(trigger_id, State=CronState.BLOCKED.value)
            return
        next_ms = self._next_fire_ms(trigger_id)
        self._set_firing(trigger_id, next_ms)
        owner = self._db.user(self._triggers[trigger_id]["OwnerId"])
        if owner.is_active:
            self._show(trigger_id, CronState.EXECUTING, next_ms, PreviousFireTime=self._db.clock.stamp)
            if "is_flow" in schedule:
                self._flows.begin(
                    schedule["job"], schedule["class"], owner.id, BATCH_SIZE, self._name(trigger_id)
                )
            else:
                trace = self._run(trigger_id, owner.id, schedule)
                self._jobs.loop.call_at(trace.end_ms, SCHEDULE_END, schedule["job"])
            if trigger := self._triggers.get(trigger_id):
                self._triggers.change(trigger_id, TimesTriggered=trigger["TimesTriggered"] + 1)
            return
        text = f'"{self._name(trigger_id)}" did not run: its user {owner.row["Username"]} is inactive'
        username = owner.row["Username"]
        self._db.note(NoteKind.INACTIVE_USER, text, trigger_id, job=self._name(trigger_id), obstacle=username)
        self._show(trigger_id, CronState.WAITING, next_ms)
        self._jobs.chains.stopped(schedule["job"], f"Its user {username} was inactive")
        if next_ms is None:
            self._jobs.set_status(schedule["job"], Status.ABORTED)
            self._retire(trigger_id)

    def _run(self, trigger_id: str, user_id: str, schedule: PendingSchedule) -> TransactionTrace:
        job_id, class_name = schedule["job"], schedule["class"]

        def work(txn: Transaction) -> None:
            reach_rows(self._db.store, self._db.schema["CronTrigger"], [trigger_id])
            if "size" in schedule:
                self._batches.submit_stored(txn, class_name, schedule["instance"], schedule["size"])
            else:
                txn.meter.hold(len(schedule["instance"]))
                txn.call(*restore_job(txn, schedule["instance"]), Entry.SCHEDULED)

        self._jobs.take_allowance(job_id)
        self._jobs.set_status(job_id, Status.PROCESSING)
        origin = Origin(Context.SCHEDULED, class_name, job_id, trigger_id, schedule=self._name(trigger_id))
        origin.arguments = schedule.get("arguments") or schedule["instance"]
        trace = self._jobs.run(user_id, origin, work)
        if trace.failure:
            self._jobs.count_error(
                job_id,
                f"Scheduler: failed to execute scheduled job: jobId: {job_id[:15]}, "
                f"class: common.apex.async.AsyncApexJobModel, reason: {trace.failure.message}",
            )
        return trace

    def _end(self, job_id: str) -> None:
        trigger_id = self._jobs.table.get(job_id, {}).get("CronTriggerId", "")
        self._jobs.end(job_id)
        if self.job_of(trigger_id) != job_id:  # aborted, or ended by run_now
            return
        schedule, state = self.pending.change(trigger_id, job=None), self._triggers[trigger_id]["State"]
        if state == CronState.BLOCKED:
            self._wait_for(trigger_id, self._db.clock.now_ms)
        elif state == CronState.PAUSED:
            self._queue_job_row(trigger_id)
        elif "event" in schedule:
            self._triggers.change(trigger_id, State=CronState.WAITING.value)
            self._queue_job_row(trigger_id)
        else:
            self._retire(trigger_id)

    def _retire(self, trigger_id: str) -> None:
        if "size" in self.pending[trigger_id]:  # System.scheduleBatch leaves nothing behind
            self._remove(trigger_id)
        else:
            self._mark_finished(trigger_id)

    def _note_skip(self, trigger_id: str) -> None:
        if trigger := self._triggers.get(trigger_id):
            due = skipped_wall_time(self._db.clock.now_ms, zone_named(trigger["TimeZoneSidKey"]))
            why = f"the clock change skipped {due:%H:%M} in {trigger['TimeZoneSidKey']}"
            self._note_passed(why, trigger_id, NoteKind.CLOCK_CHANGE)

    def _note_passed(self, why: str, trigger_id: str, kind: NoteKind = NoteKind.FIRING_SKIPPED) -> None:
        if trigger_id in self._triggers and self._triggers[trigger_id]["State"] != CronState.PAUSED:
            name = self._name(trigger_id)
            self._db.note(kind, f'"{name}" did not fire: {why}', trigger_id, job=name, obstacle=why)


def stored_job(txn: Transaction, deployed: DeployedClass, instance: object) -> PendingSchedule:
    job: PendingSchedule = {"class": deployed.unit.full_name, "instance": store_job(txn, deployed, instance)}
    job["by_job"] = txn.origin.job_id is not None
    arguments = deployed.arguments_of(instance)
    return job if arguments is None else job | {"arguments": store_value(txn, list(arguments))}
