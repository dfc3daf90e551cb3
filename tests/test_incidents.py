"""Failures that operators have reported from real orgs. The messages are theirs; the set-ups are ours."""

from datetime import timedelta

import pytest
from scheduler.kit import (
    DAILY,
    HOURLY,
    batch,
    failures,
    in_turn,
    job_row,
    marks,
    queued,
    runs,
    scheduled,
    submit,
    taking,
)
from support import add_accounts, org_with, trigger_on

from sfsim import PlatformError
from sfsim.clock import from_ms
from sfsim.packages import Batchable, PackageClass, Stateful

Tick, Marker, Idle = scheduled(), queued(), batch(name="Idle")
Updater = batch(execute=lambda txn, scope: txn.update(scope), name="Updater")


def test_a_trigger_that_queries_per_record_limits_the_batch_size():
    @trigger_on("Account", "after update")
    def Rollup(txn, context):
        for account in context.new * 2:
            txn.query("SELECT Id FROM Contact WHERE AccountId = :id", id=account["Id"])

    org = org_with(Updater, Rollup)
    add_accounts(org, 1000)
    run = org.run_batch("Updater", size=200)
    assert (run.failed_chunks, run.first_error) == (5, "Too many SOQL queries: 201")
    assert org.run_batch("Updater", size=50).ok


def test_a_purge_deletes_too_many_rows():
    def purge(txn, scope):
        txn.delete(
            txn.query("SELECT Id FROM Contact WHERE AccountId IN :ids", ids=[row["Id"] for row in scope])
        )
        txn.delete(scope)

    org = org_with(batch(execute=purge))
    org.insert(
        "Contact", [{"LastName": "Entry", "AccountId": parent} for parent in add_accounts(org, 300) * 60]
    )
    smaller = org.fork()
    run = org.run_batch("Batch", size=200)
    assert (run.failed_chunks, run.first_error) == (1, "Too many DML rows: 10001")
    assert org.query("SELECT COUNT() FROM Account") == 200
    assert smaller.run_batch("Batch", size=100).ok and smaller.query("SELECT COUNT() FROM Contact") == 0


def test_a_smaller_size_exhausts_the_daily_allowance():
    org = org_with(Idle)
    add_accounts(org, 1000)
    org.inject("use-allowance", leave=100)
    assert org.run_batch("Idle", size=5).extended_status.endswith("AsyncApexExecutions Limit exceeded.")
    assert org.run_batch("Idle", size=200).ok


def test_a_stateful_batch_grows_too_large():
    class Collector(Batchable):
        def __init__(self):
            self.texts = []

        def start(self, txn):
            return range(20)

        def execute(self, txn, scope):
            self.texts.append(f"{scope[0]:02}" * 500_000)

    class Hoarder(Collector, Stateful):
        pass

    org = org_with(Collector, Hoarder)
    run = org.run_batch("Hoarder", size=1)
    assert run.first_error == "Batchable instance is too big: Hoarder"
    assert not run.transactions[1].failure and run.transactions[20].failure
    assert org.run_batch("Collector", size=1).ok


class Later(PackageClass):
    @classmethod
    def sync(cls, txn):
        pass


@pytest.mark.parametrize(
    ("start_one", "message", "works_singly"),
    [
        (lambda txn: txn.enqueue(Marker()), "Too many queueable jobs added to the queue: 2", True),
        (
            lambda txn: txn.call_future(Later.sync),
            "Future method cannot be called from a future or batch method: Later.sync()",
            False,
        ),
        (
            lambda txn: txn.execute_batch(Idle()),
            "Database.executeBatch cannot be called from a batch start, batch execute, or future method.",
            False,
        ),
    ],
)
def test_a_trigger_starts_async_work_inside_a_batch(start_one, message, works_singly):
    @trigger_on("Account", "after update")
    def Sync(txn, context):
        for _ in context.new:
            start_one(txn)

    org = org_with(Updater, Sync, Marker, Later, Idle)
    org.update("Account", [{"Id": each} for each in add_accounts(org, 2)])
    run = org.run_batch("Updater")
    assert (run.status, run.failed_chunks) == ("Completed", 1) and message in run.first_error
    assert org.run_batch("Updater", size=1).ok == works_singly


def test_a_full_flex_queue_stops_an_unrelated_schedule():
    Long = batch(start=lambda txn: range(3), execute=taking(50), name="Long")
    org = org_with(Long, Idle, scheduled(lambda txn: txn.execute_batch(Idle())))
    for _ in range(105):
        submit(org, Long(), 1)
    org.schedule("unrelated", "0 1 * * * ?", "Tick")
    org.advance("3m")
    org_id = org.query("SELECT Id FROM Organization")[0]["Id"][:15]
    assert failures(org) == [
        f"System.AsyncException: You've exceeded the limit of 100 jobs in the flex queue for org {org_id}. "
        "Wait for some of your batch jobs to finish before adding more. To monitor and reorder jobs, use the "
        "Apex Flex Queue page in Setup."
    ]
    assert job_row(org, submit(org, Idle()))["Status"] == "Holding"


@pytest.mark.parametrize(("second_cron", "failed"), [(DAILY, 1), ("0 0 2 * * ?", 0)])
def test_jobs_that_start_together_collide_on_row_locks(second_cron, failed):
    Slow = batch(execute=in_turn(lambda txn, scope: txn.update(scope), taking(20)))
    org = org_with(Slow, scheduled(lambda txn: txn.execute_batch(Slow())))
    ids = add_accounts(org, 4)
    org.schedule("accounts", DAILY, "Tick")
    org.schedule("contacts", second_cron, "Tick")
    org.advance("1d")
    text = f"unable to obtain exclusive access to this record or 4 records: {','.join(ids)}: []"
    assert [failure.endswith(f"UNABLE_TO_LOCK_ROW, {text}") for failure in failures(org)] == [True] * failed


def test_a_name_is_taken_until_its_job_is_aborted():
    org = org_with(Tick)
    first = org.schedule("Nightly", DAILY, "Tick")
    with pytest.raises(
        PlatformError, match=r'^The Apex job named "Nightly" is already scheduled for execution\.$'
    ):
        org.schedule("Nightly", HOURLY, "Tick")
    org.abort("Nightly")
    assert org.schedule("Nightly", HOURLY, "Tick") != first


def test_one_schedule_per_rollup_uses_all_slots():
    org = org_with(Tick)
    for number in range(100):
        org.schedule(f"Rollup {number}", DAILY, "Tick")
    with pytest.raises(
        PlatformError, match=r"^You have exceeded the maximum number \(100\) of Apex scheduled jobs\.$"
    ):
        org.schedule("One more", DAILY, "Tick")
    org.abort("Rollup 7")
    org.schedule("One more", DAILY, "Tick")


def test_every_quarter_hour_takes_four_schedules():
    org = org_with(Tick)
    for minutes in ("0,15,30,45", "0/15"):
        with pytest.raises(PlatformError, match="Seconds and minutes must be specified as integers"):
            org.schedule("Often", f"0 {minutes} * * * ?", "Tick")
    for minute in (0, 15, 30, 45):
        org.schedule(f"At {minute}", f"0 {minute} * * * ?", "Tick")
    org.advance("2h")
    assert marks(org) == 8


def test_a_chain_ends_when_its_next_time_has_just_passed():
    def again(txn):
        soon = txn.now + timedelta(seconds=2)
        txn.cpu(3_000)
        txn.schedule("Next", f"{soon:%S %M %H %d %m ? %Y}", Again())

    org = org_with(Again := scheduled(again))
    org.schedule("First", "0 0 13 4 1 ? 2027", "Tick")
    org.advance("1d")
    assert len(runs(org, "scheduled")) == 1 and failures(org)[0].endswith("will never fire.")
    assert org.usage().scheduled_jobs == 0


def test_work_stops_when_the_scheduling_user_is_deactivated():
    org = org_with(Tick)
    leaver = org.create_user("Lee Leaver")
    org.schedule("Nightly", DAILY, "Tick", user=leaver)
    org.advance("1d")
    org.update("User", [{"Id": leaver, "IsActive": False}])
    org.advance("1d")
    assert (marks(org), len(org.schedules())) == (1, 1)
    org.abort("Nightly")
    org.schedule("Nightly", DAILY, "Tick")
    org.advance("1d")
    assert marks(org) == 2


@pytest.mark.parametrize("eve", ["2027-03-13T12:00", "2027-11-06T12:00"])
def test_nightly_jobs_keep_their_local_time_across_a_clock_change(eve):
    org = org_with(Tick, now=eve, timezone="America/Chicago")
    for hour in (1, 2, 3):
        org.schedule(f"At {hour}", f"0 0 {hour} * * ?", "Tick")
    org.advance("2d")
    hours = [from_ms(run.start_ms).astimezone(org.zone).hour for run in runs(org, "scheduled")]
    assert [hour for hour in hours if hour != 2] == [1, 3, 1, 3]  # no report confirms 02:00 for Apex
