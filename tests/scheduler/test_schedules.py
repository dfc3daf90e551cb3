"""Documented in the Apex Developer Guide and the Object Reference, unless marked."""

from datetime import timedelta

import pytest
from scheduler.kit import (
    DAILY,
    HOURLY,
    batch,
    fail,
    in_turn,
    job_row,
    mark,
    marks,
    runs,
    said,
    scheduled,
    statuses,
    taking,
)
from support import add_accounts, org_with

from sfsim import PlatformError
from sfsim.packages import Limit, Schedulable

Tick, Batch = scheduled(), batch(finish=mark)
ONCE = "0 0 13 4 1 ? 2027"


def trigger(org):
    fields = "State, TimesTriggered, NextFireTime, PreviousFireTime, CronExpression, TimeZoneSidKey, OwnerId"
    return org.query(f"SELECT {fields}, CronJobDetail.Name, CronJobDetail.JobType FROM CronTrigger")[0]


def org_scheduling(job, cron=HOURLY, *others, **settings):
    org = org_with(job, *others, **settings)
    org.schedule("job", cron, job.__name__)
    return org


def test_rows_before_and_after_a_run():
    org = org_scheduling(Tick)
    row, start = trigger(org), org.now
    assert (row["State"], row["TimesTriggered"], row["PreviousFireTime"]) == ("WAITING", 0, None)
    assert (row["CronJobDetail"]["Name"], row["CronJobDetail"]["JobType"]) == ("job", "7")
    assert statuses(org, "ScheduledApex") == ["Queued"]  # reported
    org.advance("90m")
    row = trigger(org)
    assert (row["State"], row["TimesTriggered"]) == ("WAITING", 1)
    assert (row["PreviousFireTime"], row["NextFireTime"]) == (
        start + timedelta(hours=1),
        start + timedelta(hours=2),
    )
    assert statuses(org, "ScheduledApex") == ["Completed", "Queued"]


def test_runs_as_its_user_in_the_zone_of_the_time_with_synchronous_limits():
    org = org_with(scheduled(lambda txn: txn.debug((txn.user_id, txn.now.hour, txn.maximum(Limit.QUERIES)))))
    user = org.create_user("Tomo Sato", timezone="Asia/Tokyo")
    org.schedule("job", DAILY, "Tick", user=user)
    org.update("User", [{"Id": user, "TimeZoneSidKey": "Europe/London"}])  # assumed: it does not move
    org.advance("2d")
    assert said(org) == [str((user, 16, 100))] * 2
    assert (trigger(org)["OwnerId"], trigger(org)["TimeZoneSidKey"]) == (user, "Asia/Tokyo")


def test_every_run_starts_from_the_instance_as_scheduled():
    class Counter(Schedulable):
        transient = ("cache",)

        def __init__(self):
            self.count, self.cache = 1, "full"

        def on_schedule(self, txn):
            self.count += 1
            txn.debug((self.count, self.cache))

    org = org_with(Counter)
    with org.transaction() as txn:
        txn.schedule("job", HOURLY, job := Counter())
        job.count = 50
    org.advance("2h")
    assert said(org) == ["(2, None)"] * 2


def test_a_run_that_throws_rolls_back_and_the_schedule_stays():  # reported
    org = org_scheduling(scheduled(in_turn(mark, fail)))
    org.advance("150m")
    assert marks(org) == 0 and statuses(org, "ScheduledApex") == ["Failed", "Failed", "Queued"]
    job_id = runs(org, "scheduled")[0].origin.job_id
    assert job_row(org, job_id)["ExtendedStatus"] == (
        f"Scheduler: failed to execute scheduled job: jobId: {job_id[:15]}, "
        "class: common.apex.async.AsyncApexJobModel, reason: on purpose"
    )


def test_executing_for_as_long_as_the_run_takes_and_blocked_if_due_meanwhile():
    org = org_scheduling(scheduled(taking(9)))
    org.advance("1h1s")
    assert (trigger(org)["State"], statuses(org, "ScheduledApex")) == ("EXECUTING", ["Processing"])
    org.pause("job")
    org.resume("job")
    org.advance("1s")
    assert trigger(org)["State"] == "BLOCKED"
    org.advance("1m")
    first, second = runs(org, "scheduled")
    assert second.start_ms == first.end_ms and trigger(org)["State"] == "WAITING"


def test_a_run_finishes_though_its_schedule_is_aborted():
    org = org_scheduling(scheduled(in_turn(taking(9), mark)))
    org.advance("1h1s")
    org.abort("job")
    org.advance("3h")
    assert (marks(org), statuses(org, "ScheduledApex")) == (1, ["Completed"])


def test_abort_takes_only_the_cron_trigger_id_and_only_once():
    org = org_scheduling(Tick)
    trigger_id = org.schedules()[0].id
    with pytest.raises(PlatformError, match="parent CronTrigger ID"):
        org.abort(org.query("SELECT Id FROM AsyncApexJob")[0]["Id"])
    org.abort(trigger_id[:15])
    assert org.query("SELECT COUNT() FROM CronJobDetail") == 0
    assert statuses(org, "ScheduledApex") == ["Aborted"]  # assumed
    with pytest.raises(PlatformError, match=r"^Job does not exist or is already aborted\.$"):
        org.abort(trigger_id)


def test_a_batch_outlives_the_schedule_that_launched_it():  # assumed
    org = org_scheduling(scheduled(lambda txn: txn.execute_batch(Batch())), HOURLY, Batch)
    org.advance("1h")
    org.abort("job")
    org.advance("2h")
    assert marks(org) == 1


def test_a_job_replaces_itself_in_a_full_org():  # reported
    def again(txn):
        txn.abort_job(txn.cron_trigger_id)
        txn.schedule("job", f"{txn.now + timedelta(minutes=2):%S %M %H %d %m ? %Y}", Again())

    Again = scheduled(again)
    org = org_scheduling(Again, ONCE)
    org.inject("fill-slots")
    org.advance("81m")
    assert statuses(org, "ScheduledApex") == ["Completed"] * 11 + ["Queued"]
    assert org.usage().scheduled_jobs == 100


@pytest.mark.parametrize("call", ["abort_job", "pause_job"])
def test_stopping_itself_is_undone_if_the_run_fails(call):  # reported
    def stop(txn):
        getattr(txn, call)(txn.cron_trigger_id)

    for steps, expected in (((stop,), 1), ((stop, fail), 3)):
        org = org_scheduling(scheduled(in_turn(*steps)))
        org.advance("3h")
        assert len(runs(org, "scheduled")) == expected


def test_scheduling_aborting_and_pausing_roll_back_to_a_savepoint():  # reported
    org = org_scheduling(Tick, HOURLY, Batch)
    before = org.schedules()
    with org.transaction() as txn:
        savepoint = txn.savepoint()
        txn.pause_job(before[0].id)
        txn.abort_job(before[0].id)
        txn.schedule("job", "0 5 * * * ?", Tick())
        txn.schedule_batch(Batch(), "later", 1)
        txn.rollback(savepoint)
    assert org.schedules() == before
    org.advance("1h")
    assert marks(org) == 1


def test_resuming_runs_once_at_once_and_drops_what_was_missed():
    org = org_scheduling(Tick)
    org.pause("job")
    org.advance("310m")
    assert (marks(org), trigger(org)["State"], org.usage().scheduled_jobs) == (0, "PAUSED", 1)
    org.resume("job")
    org.advance("1s")
    assert marks(org) == 1
    org.advance("1h")
    assert marks(org) == 2


def test_a_job_that_resumes_itself_does_not_stop_the_clock():
    org = org_scheduling(
        scheduled(lambda txn: (txn.pause_job(txn.cron_trigger_id), txn.resume_job(txn.cron_trigger_id)))
    )
    org.advance("1h2s")
    assert len(runs(org, "scheduled")) == 11


def test_a_fired_one_shot_frees_its_slot_and_keeps_its_name():  # reports conflict
    org = org_scheduling(Tick, ONCE)
    org.advance("1d")
    assert (trigger(org)["State"], trigger(org)["NextFireTime"]) == ("DELETED", None)
    assert org.usage().scheduled_jobs == 0
    with pytest.raises(PlatformError, match="already scheduled"):
        org.schedule("job", HOURLY, "Tick")
    org.configure(spent_schedules_keep_names=False)
    org.schedule("job", HOURLY, "Tick")
    with pytest.raises(PlatformError, match="already scheduled"):
        org.schedule("JOB ", HOURLY, "Tick")  # assumed


def test_a_name_without_its_cron_trigger_is_free():
    org = org_with(Tick)
    org.database.add_system_row("CronJobDetail", {"Name": "job", "JobType": "7"})
    org.schedule("job", HOURLY, "Tick")
    assert trigger(org)["State"] == "WAITING"


def test_schedule_batch_holds_a_slot_and_name_until_it_fires():
    org = org_with(Batch)
    add_accounts(org, 3)
    with org.transaction() as txn:
        txn.schedule_batch(Batch(), "later", 5, 1)
        with pytest.raises(PlatformError, match='named "later" is already scheduled'):
            txn.schedule_batch(Batch(), "later", 5)
        with pytest.raises(PlatformError, match="greater than zero"):
            txn.schedule_batch(Batch(), "now", 0)
    assert (trigger(org)["CronExpression"], trigger(org)["TimeZoneSidKey"]) == (
        "SimpleTrigger",
        "GMT",
    )  # reported
    org.advance("299s")
    assert (org.usage().scheduled_jobs, statuses(org, "BatchApex")) == (1, [])
    org.advance("1m")
    assert (org.schedules(), len(runs(org, "batch execute")), marks(org)) == ([], 3, 1)


def test_developer_edition_has_five_slots():
    org = org_with(Tick, edition="developer")
    with pytest.raises(PlatformError, match=r"maximum number \(5\)"):
        for number in range(6):
            org.schedule(f"job {number}", DAILY, "Tick")
    assert len(org.schedules()) == 5


@pytest.mark.parametrize(
    ("change", "known"),
    [
        (lambda job: None, True),
        (lambda job: setattr(job, "days", 3), False),
        (lambda job: job.kinds.append("b"), False),
    ],
)
def test_constructor_arguments_are_kept_only_while_they_make_the_same_job(change, known):
    class Cleaner(Schedulable):
        def __init__(self, days):
            self.days, self.kinds = days, ["a"]

        def on_schedule(self, txn):
            txn.schedule("copy", DAILY, self)

    org = org_with(Cleaner)
    with org.transaction() as txn:
        change(job := Cleaner(days=7))
        txn.schedule("job", HOURLY, job)
    org.advance("1h")
    assert [schedule.stored_arguments is not None for schedule in org.schedules()] == [known, known]
