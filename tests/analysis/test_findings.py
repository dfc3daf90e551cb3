"""Each kind of finding, raised and not raised. The rules are sfsim's own. See docs/reference/findings.md."""

from datetime import datetime, timedelta
from importlib import import_module
from pkgutil import iter_modules

import pytest
from scheduler.kit import (
    DAILY,
    HOURLY,
    batch,
    enqueue,
    fail,
    in_turn,
    mark,
    nothing,
    queued,
    scheduled,
    submit,
    taking,
)
from support import NOW, add_accounts, org_with, printed

from sfsim import Org, PlatformError
from sfsim.analysis import checks, findings, review
from sfsim.analysis.checks.check import Check
from sfsim.analysis.period import period
from sfsim.jobs.leandata import LeanDataJobs
from sfsim.jobs.saleswings import SwtEngine
from sfsim.report.period import period_report
from sfsim.store.states import StateTable


def kinds(org, since=None):
    return [finding.kind for finding in findings(org, since)]


def only(org, kind, severity="warning"):
    (finding,) = findings(org)
    assert (finding.kind, finding.severity) == (kind, severity)
    return finding


def after_batch(job, accounts=6, size=2, **settings):
    org = org_with(job, **settings)
    add_accounts(org, accounts)
    org.run_batch("Batch", size=size)
    return org


def hourly(on_schedule=mark, **settings):
    org = org_with(scheduled(on_schedule), **settings)
    org.schedule("Hourly", HOURLY, "Tick")
    return org


def save(txn, scope):
    txn.update(scope)


# Errors


def test_failed_chunks_are_one_finding():
    finding = only(after_batch(batch(execute=fail)), "failed-chunks", "error")
    assert (finding.subject, finding.count) == ("Batch", 3)
    assert "on purpose" in finding.evidence[0] and finding.first < finding.last


def test_a_batch_that_saves_its_records_has_no_finding():
    assert kinds(after_batch(batch(execute=save))) == []


def test_another_schedules_next_firing_is_not_left_pending_by_a_batch():
    org = org_with(scheduled(), batch(execute=taking(50)))
    add_accounts(org, 2)
    org.schedule("Hourly", "0 1 * * * ?", "Tick")
    found = review(org, org.run_batch("Batch", size=1))
    assert (org.schedules()[0].times_triggered, found.pending) == (1, [])


def test_failed_firings_are_dated_in_the_orgs_zone_and_counted_from_a_time():
    org = hourly(fail, timezone="America/New_York")
    org.advance("190m")
    finding = only(org, "failed-job", "error")
    assert (finding.count, f"{finding.first:%H:%M %Z}", f"{finding.last:%H:%M}") == (3, "08:00 EST", "10:00")
    assert kinds(org, org.now) == []


@pytest.mark.parametrize(("rate", "expected"), [(1, ["lost-writes"]), (0, [])])
def test_lost_writes(rate, expected):
    org = org_with(batch(execute=lambda txn, scope: txn.update(scope, all_or_none=False)))
    add_accounts(org, 3)
    if rate:
        org.inject("refuse", object="Account", rate=rate)
    assert org.run_batch("Batch").status == "Completed"
    assert kinds(org) == expected


@pytest.mark.parametrize(("cron", "expected"), [("bad", ["swallowed-errors"]), (DAILY, [])])
def test_swallowed_errors(cron, expected):
    def try_to_schedule(txn, *_):
        try:
            txn.schedule("Next", cron, tick())
        except PlatformError:
            txn.debug("oh well")

    tick = scheduled()
    org = org_with(tick, batch(finish=try_to_schedule))
    org.run_batch("Batch")
    assert kinds(org) == expected


@pytest.mark.parametrize(("job", "expected"), [("Nothing", ["fault-missed"]), ("Hourly", [])])
def test_a_fault_that_hits_nothing(job, expected):
    org = hourly()
    org.inject("abort", job=job, at=org.now + timedelta(minutes=5))
    org.advance("10m")
    assert kinds(org) == expected


def test_errors_come_before_earlier_warnings():
    org = hourly(fail)
    org.inject("abort", job="Nothing")
    org.advance("61m")
    assert kinds(org) == ["failed-job", "fault-missed"]


# Limits


@pytest.mark.parametrize(("size", "expected"), [(160, []), (161, ["near-limit"]), (201, ["failed-chunks"])])
def test_a_limit_above_four_fifths(size, expected):
    def query_each(txn, scope):
        for account in scope:
            txn.query("SELECT Id FROM Account WHERE Id = :id", id=account["Id"])

    assert kinds(after_batch(batch(execute=query_each), size, size)) == expected


def test_an_estimate_is_called_one():
    assert "an estimated 92%" in only(after_batch(batch(execute=taking(55))), "near-limit").summary


def test_the_one_queueable_that_a_chunk_may_enqueue_is_not_near_a_limit():
    later = queued()
    org = org_with(later, batch(execute=lambda txn, _: txn.enqueue(later())))
    add_accounts(org, 2)
    org.run_batch("Batch")
    assert kinds(org) == []


# Users


def test_an_inactive_user_before_and_after_a_firing():
    org = org_with(scheduled())
    org.create_user("Ann Lee", "System Administrator")
    org.schedule("Hourly", HOURLY, "Tick", user="Ann Lee")
    org.advance("61m")
    assert kinds(org) == []
    org.inject("deactivate", user="Ann Lee")
    assert "will not run" in only(org, "inactive-user").summary
    org.advance("2h")
    assert only(org, "inactive-user", "error").count == 2


# Schedules


@pytest.mark.parametrize(("hour", "expected"), [(2, ["clock-change"]), (3, [])])
def test_the_spring_clock_change(hour, expected):
    org = org_with(scheduled(), now="2027-03-13T12:00:00", timezone="America/New_York")
    org.schedule("Nightly", f"0 0 {hour} * * ?", "Tick")
    org.advance("2d")
    assert kinds(org) == expected


def test_a_deployment_window_is_known_across_files(tmp_path):
    org = Org(NOW, packages=["interest-manager"])
    org.schedule("Hourly", HOURLY, "FPMRuleRecalcBatch")
    org.abort("Hourly")
    org.advance("150m")
    assert kinds(org) == []
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    org.schedule("Hourly", HOURLY, "FPMRuleRecalcBatch")
    finding = only(org, "deployment-window")
    assert (finding.count, finding.first.hour, finding.last.hour) == (2, 13, 14)
    org.advance("1m")
    assert kinds(org, org.now) == []


def test_a_schedule_that_was_not_made_again_after_a_deployment():
    org = Org(NOW, packages=["interest-manager"])
    org.schedule("Hourly", HOURLY, "FPMRuleRecalcBatch")
    org.abort("Hourly")
    org.deploy("interest-manager")
    assert kinds(org) == []
    renamed = org.fork()
    org.advance("150m")
    assert only(org, "not-rescheduled").count == 2
    assert kinds(org, org.now) == []
    renamed.schedule("Each hour", HOURLY, "FPMRuleRecalcBatch")
    renamed.advance("150m")
    assert kinds(renamed) == []


def test_one_schedule_of_a_class_is_renamed_late_and_another_forgotten():
    org = Org(NOW, packages=["interest-manager"])
    for minute in (10, 20):
        org.schedule(f"At {minute}", f"0 {minute} * * * ?", "FPMRuleRecalcBatch")
        org.abort(f"At {minute}")
    org.deploy("interest-manager")
    org.advance("30m")
    org.schedule("Renamed", "0 20 * * * ?", "FPMRuleRecalcBatch")
    assert {each.kind: each.subject for each in findings(org)} == {
        "not-rescheduled": "At 10",
        "deployment-window": "At 20",
    }


@pytest.mark.parametrize("name", ["Hourly", "Catch up"])
@pytest.mark.parametrize("call", ["schedule", "schedule_batch"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_single_run_does_not_replace_a_recurring_schedule(name, call, when):
    def catch_up():
        if call == "schedule":
            org.schedule(name, "0 5 12 4 1 ? 2027", "Both")
        else:
            with org.transaction() as txn:
                txn.schedule_batch(both(), name, 5)

    both = type("Both", (scheduled(), batch()), {})
    org = org_with(both)
    org.schedule("Hourly", HOURLY, "Both")
    org.abort("Hourly")
    steps = [catch_up, lambda: org.deploy("leandata")]
    for step in steps if when == "before" else steps[::-1]:
        step()
    org.advance("150m")
    finding = only(org, "not-rescheduled")
    assert (finding.subject, finding.count) == ("Hourly", 2)


def test_a_schedule_that_turns_itself_into_a_chain_is_not_missed():
    def again(txn):
        txn.abort_job(txn.cron_trigger_id)
        later = txn.now + timedelta(minutes=25)
        txn.schedule("Poll", f"{later:0 %M %H %d %m ? %Y}", job())

    job = scheduled(again)
    org = org_with(job)
    org.schedule("Poll", HOURLY, "Tick")
    org.advance("3h")
    org.deploy("leandata")
    org.advance("2h")
    assert kinds(org) == []


def test_schedules_that_were_replaced_long_before_a_deployment_are_not_missed():
    org = org_with(scheduled())
    for version in range(4):
        org.schedule(f"Hourly v{version}", HOURLY, "Tick")
        org.advance("1h")
        org.abort(f"Hourly v{version}")
    org.deploy("leandata")
    org.schedule("Hourly v4", HOURLY, "Tick")
    org.advance("2h")
    assert kinds(org) == []


def test_a_schedule_that_was_retired_while_its_class_went_on():
    org = hourly()
    org.schedule("Spare", "0 30 * * * ?", "Tick")
    org.abort("Spare")
    org.deploy("leandata")
    org.advance("2h")
    assert kinds(org) == []


@pytest.mark.parametrize("call", ["schedule", "schedule_batch"])
def test_a_chain_that_was_not_started_again_after_a_deployment(call):
    def again(txn):
        if call == "schedule":
            later = txn.now + timedelta(minutes=10)
            txn.schedule(f"Next {later:%M}", f"{later:0 %M %H %d %m ? %Y}", job())
        else:
            txn.schedule_batch(job(), "Next", 10)

    job = scheduled(again) if call == "schedule" else batch(finish=again)
    org = org_with(job)
    with org.transaction() as txn:
        again(txn)
    org.advance("25m")
    org.abort(org.schedules()[-1].name)
    org.deploy("leandata")
    restarted = org.fork()
    with restarted.transaction() as txn:
        again(txn)
    for each in (org, restarted):
        each.advance("20m")
    assert (kinds(org), kinds(restarted)) == (["not-rescheduled"], [])


def test_a_chain_dies_of_a_cron_expression_whose_error_it_catches(tmp_path):
    (tmp_path / "Poll.cls").write_text("""
        public class Poll implements Schedulable {
            public void execute(SchedulableContext context) {
                System.abortJob(context.getTriggerId());
                Integer minute = System.now().minute() + 15;
                try { System.schedule('Poll', '0 ' + minute + ' * * * ?', this); } catch (Exception e) {}
            }
        }""")
    org = Org(NOW)
    org.deploy(tmp_path)
    org.schedule("Poll", "0 15 * * * ?", "Poll")
    org.advance("2h")
    assert kinds(org) == ["dead-chain", "swallowed-errors"]


@pytest.mark.parametrize(("accounts", "expected"), [(2, []), (3, ["aborted-batch"])])
def test_a_batch_that_is_aborted_midway(accounts, expected):
    org = after_batch(batch(execute=lambda txn, *_: txn.abort_job(txn.job_id)), accounts)
    assert kinds(org) == expected
    org.advance("1m")
    assert kinds(org, org.now) == []


@pytest.mark.parametrize(("length", "expected"), [("11h", []), ("13h", ["held-batch"])])
def test_a_batch_that_never_gets_a_place(length, expected):
    org = org_with(job := batch())
    org.inject("fill-flex-queue", leave=100)
    submit(org, job())
    org.advance(length)
    assert kinds(org) == expected


def test_a_deployment_window_between_firings():
    org = hourly()
    org.abort("Hourly")
    org.advance("59m")
    org.schedule("Hourly", HOURLY, "Tick")
    assert kinds(org) == []


def test_deployments_and_refreshes_leave_notes():
    org = Org(NOW)
    org.deploy("leandata")
    uat = org.refresh_sandbox("uat")
    assert [note.kind for note in (*org.trace.notes, *uat.trace.notes)] == [
        "deployment",
        "refresh",
        "refresh",
    ]


@pytest.mark.parametrize(
    ("length", "expected"),
    [
        ("50m", []),
        ("90m", ["Maintenance put off 1 run."]),
        ("190m", ["Maintenance put off 1 run and skipped 2 firings."]),
    ],
)
def test_downtime(length, expected):
    org = hourly()
    org.inject("maintenance", duration=length)
    org.advance("5h")
    assert [finding.summary for finding in findings(org)] == expected


@pytest.mark.parametrize("name", ["Hourly", "Under another name"])
def test_a_schedule_is_lost_in_a_refresh_until_it_is_made_again(name):
    uat = hourly().refresh_sandbox("uat")
    uat.advance("1d")
    assert '"Hourly"' in only(uat, "lost-in-refresh").evidence[0]
    assert kinds(uat, uat.now) == ["lost-in-refresh"]
    uat.schedule(name, HOURLY, "Tick")
    assert kinds(uat) == []


def test_files_from_before_chains_were_remembered_give_their_findings():
    uat = hourly().refresh_sandbox("uat")
    uat.schedule("Daily", DAILY, "Tick")
    uat.abort("Daily")
    for name, added in (("sandbox", "lost_chains"), ("aborted schedules", "by_job")):
        table = uat.database.store.state(StateTable(name))
        ((key, row),) = table.items()
        table.put(key, {field: value for field, value in row.items() if field != added})
    uat.advance("1d")
    uat.schedule("Daily", DAILY, "Tick")
    assert sorted(kinds(uat)) == ["deployment-window", "lost-in-refresh"]


def test_one_schedule_does_not_stand_for_two_that_a_refresh_lost():
    org = Org(NOW, packages=["interest-manager"])
    for name, days in (("Logs", 7), ("Cache", 1)):
        org.schedule(name, DAILY, "FPMPreferenceSearchStorageCleaner", days)
    uat = org.refresh_sandbox("uat")
    uat.schedule("Logs", DAILY, "FPMPreferenceSearchStorageCleaner", 7)
    assert [line.split(":")[0] for line in only(uat, "lost-in-refresh").evidence] == ['"Cache"']


def test_a_chain_is_lost_in_a_refresh_until_it_is_started_again():
    org = Org(NOW, packages=["leandata"])
    with org.transaction() as txn:
        LeanDataJobs.start(txn)
    org.advance("5m")
    for name in ("LeanData Scheduling Monitor", "LeanData CODA"):
        org.abort(name)
    uat = org.refresh_sandbox("uat")
    assert "CC Scheduler" in only(uat, "lost-in-refresh").evidence[0]
    with uat.transaction() as txn:
        LeanDataJobs.start(txn)
    assert kinds(uat) == []


@pytest.mark.parametrize(
    ("cron", "days", "expected"),
    [
        (DAILY, 7, ["scheduled-twice"]),
        ("0 0 1 ? * MON-FRI", 7, ["scheduled-twice"]),
        (DAILY, 1, []),
        ("0 15 1 * * ?", 7, []),
    ],
)
def test_a_job_under_two_names(cron, days, expected):
    org = Org(NOW, packages=["interest-manager"])
    org.schedule("One", DAILY, "FPMPreferenceSearchStorageCleaner", 7)
    org.schedule("Two", cron, "FPMPreferenceSearchStorageCleaner", days)
    assert kinds(org) == expected


# Collisions


def two_jobs(first, second, accounts=6, apart="0s"):
    org = org_with(*dict.fromkeys((first, second)))
    add_accounts(org, accounts)
    submit(org, first(), 1)
    org.advance(apart)
    submit(org, second(), 1)
    org.advance("1h")
    return org


@pytest.mark.parametrize(("apart", "expected"), [("5s", ["overlap"]), ("1m", [])])
def test_two_runs_of_one_class(apart, expected):
    job = batch(execute=in_turn(taking(2), mark))
    assert kinds(two_jobs(job, job, apart=apart)) == expected


def test_runs_that_only_read_may_overlap():
    job = batch(execute=taking(2))
    assert kinds(two_jobs(job, job)) == []


def test_two_jobs_on_the_same_records():
    one, two = (batch(execute=in_turn(taking(2), save), name=name) for name in ("One", "Two"))
    finding = only(two_jobs(one, two, accounts=20, apart="5s"), "overlap")
    assert finding.summary == "One and Two worked on the same Account records at the same time."


def test_two_jobs_on_different_records_of_an_object():
    def half(name, sign):
        query = f"SELECT Id FROM Account WHERE Name {sign} 'Account 00010'"
        return batch(start=lambda txn: txn.locator(query), execute=in_turn(taking(2), save), name=name)

    assert kinds(two_jobs(half("One", "<"), half("Two", ">="), accounts=20)) == []


@pytest.mark.parametrize(
    ("seconds", "expected"), [(2, []), (8, ["lock-wait"]), (20, ["failed-chunks", "lock-wait"])]
)
def test_a_wait_for_a_lock(seconds, expected):
    slow, quick = (
        batch(execute=in_turn(save, taking(seconds)), name="Slow"),
        batch(execute=save, name="Quick"),
    )
    org = two_jobs(slow, quick, accounts=1)
    assert [kind for kind in kinds(org) if kind != "overlap"] == expected
    assert all("that Slow had locked" in each.summary for each in findings(org) if each.kind == "lock-wait")


def test_one_collision_is_shown_as_one_finding():
    one, two = (batch(execute=in_turn(save, taking(s)), name=n) for n, s in (("One", 20), ("Two", 5)))
    org = two_jobs(one, two, accounts=6)
    assert {"failed-chunks", "lock-wait", "overlap"} == set(kinds(org))
    text = printed(period_report(period(org, datetime.fromisoformat(NOW))))
    assert text.count("Remedy:") == 1 and text.endswith(" 1 error.")
    assert "error [lock-wait]" in text and "[failed-chunks]" in text and "[overlap]" in text


# Chains


def started(package, start, ago="25m"):
    org = Org(NOW, packages=[package])
    with org.transaction() as txn:
        start(txn)
    org.advance(ago)
    return org


def test_a_chain_that_its_monitor_restarts():
    org = started("leandata", LeanDataJobs.start)
    org.inject("abort", job="LeanData CC Scheduler")
    org.advance("1h")
    finding = only(org, "dead-chain")
    assert "was dead for 35m" in finding.summary and finding.first.minute == 25


def test_a_chain_that_dies_of_two_causes():
    org = started("saleswings", SwtEngine.turn_on, ago="10m")
    org.inject("abort", job="SalesWings Toolbox : Runner")
    org.advance("1h")
    org.inject("fill-flex-queue", leave=0, duration="20m")
    org.advance("2h")
    (finding,) = [each for each in findings(org) if each.kind == "dead-chain"]
    assert "died 2 times" in finding.summary
    assert finding.evidence[0] == "It was aborted (and 1 other cause)"


def test_a_chain_of_several_classes_is_still_dead_in_a_saved_org(tmp_path):
    org = started("saleswings", SwtEngine.turn_on, ago="10m")
    for job in ("Watcher", "Runner"):
        org.inject("abort", job=f"SalesWings Toolbox : {job}")
    org.advance("3d")
    assert "still dead after 3d 0h" in only(org, "dead-chain", "error").summary
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    assert kinds(org, org.now) == ["dead-chain"]


def test_a_chain_that_is_turned_off():
    org = started("saleswings", SwtEngine.turn_on)
    with org.transaction() as txn:
        SwtEngine.turn_off(txn)
    org.advance("3h")
    assert kinds(org) == []


@pytest.mark.parametrize(("end", "expected"), [(fail, ["failed-job", "dead-chain"]), (nothing, [])])
def test_a_queueable_chain_that_fails_or_is_done(end, expected):
    def run(txn):
        mark(txn)
        if len(txn.query("SELECT Id FROM Task")) < 3:
            txn.enqueue(job())
        else:
            end(txn)

    job = queued(run)
    org = org_with(job)
    enqueue(org, job())
    org.advance("1h")
    assert kinds(org) == expected


def test_a_chain_that_leaves_its_schedules_behind_dies_when_the_slots_are_full():
    def again(txn):
        due = txn.now + timedelta(days=1)
        txn.schedule(f"Run {due:%j}", f"0 0 1 {due.day} {due.month} ?", tick())

    tick = scheduled(again)
    org = org_with(tick, edition="Developer")
    org.schedule("First", "0 0 1 5 1 ?", "Tick")
    org.advance("10d")
    assert kinds(org) == ["failed-job", "dead-chain", "schedule-slots"]


def test_a_standing_schedule_is_no_chain():
    org = Org(NOW, packages=["interest-manager"])
    org.schedule("Hourly", HOURLY, "FPMRuleRecalcBatch")  # it submits its own class as a batch
    org.advance("90m")
    org.inject("abort", job="Hourly")
    org.advance("2h")
    assert kinds(org) == []


def test_a_chain_whose_user_is_inactive():
    org = started("leandata", LeanDataJobs.start)
    org.inject("deactivate", user="Admin")
    org.advance("10m")
    assert kinds(org) == ["inactive-user", "dead-chain"]


# Org-wide limits


@pytest.mark.parametrize(
    ("fault", "kind", "fifth"),
    [
        ("fill-slots", "schedule-slots", 20),
        ("fill-flex-queue", "flex-queue", 20),
        ("use-allowance", "daily-allowance", 50_000),
    ],
)
def test_an_org_wide_limit_above_four_fifths(fault, kind, fifth):
    for leave, expected in ((fifth, []), (fifth - 1, [kind])):
        org = Org(NOW)
        org.inject(fault, leave=leave)
        org.advance("4d")
        assert kinds(org) == expected


def growing(rows_each_day):
    """An org with 10 MB of storage, in which an Account takes 2 KB."""
    org = Org(NOW, storage_limit_mb=10)
    for rows in rows_each_day:
        add_accounts(org, rows)
        org.advance("1d")
    return org


def test_the_date_on_which_storage_runs_out():
    # 1,280 KB of 10,240 are used on 9 January, and 256 KB a day take 35 days more.
    assert "reaches the limit on 2027-02-13" in only(growing([128] * 5), "storage").summary


def test_weekly_growth_is_a_trend():
    # 4,200 KB are used on 25 January, and 1,400 KB a week take 30 days more.
    assert "limit on 2027-02-24" in only(growing([0, 0, 700, 0, 0, 0, 0] * 3), "storage").summary


@pytest.mark.parametrize(
    "rows", [[10] * 5, [0, 0, 2000, 0, 0], [0, 0, 2000], [0, 2000], [0] * 10 + [2000] + [0] * 10]
)
def test_slow_growth_and_bulk_loads_are_no_trend(rows):
    assert kinds(growing(rows)) == []


def test_slots_that_leak_within_a_day():
    def leak(txn):
        txn.schedule(f"Leak {txn.now:%H}", f"0 {txn.now.hour} 0 1 1 ? 2099", tick())

    tick = scheduled(leak)
    org = org_with(tick)
    org.schedule("Hourly", HOURLY, "Tick")
    org.advance("23h30m")
    assert "reaches the limit on 2027-01-08" in only(org, "schedule-slots").summary


def test_three_vendors_with_leads_arriving_have_no_finding():
    org = Org(NOW, "America/New_York", ["interest-manager", "leandata", "saleswings"])
    org.generate("interest-manager", scale=0.01)
    org.generate("saleswings", scale=0.1)
    org.schedule("Recalculation", DAILY, "FPMRuleRecalcBatch")
    org.schedule("Cleanup", "0 0 2 * * ?", "FPMPreferenceSearchStorageCleaner", 7)
    org.schedule("Cache cleanup", "0 0 2 * * ?", "FPMPreferenceSearchStorageCleaner", 1, "%:%")
    with org.transaction() as txn:
        LeanDataJobs.start(txn)
        SwtEngine.turn_on(txn)
    for hour in range(24):
        org.insert(
            "Lead", [{"LastName": f"{hour}-{n}", "Company": "Acme", "LeadSource": "Web"} for n in range(20)]
        )
        org.advance("61m")
    assert kinds(org) == []


@pytest.mark.parametrize("trigger", ["", "trigger T on Account (before insert) { Integer i = 1; }"])
def test_rows_that_the_api_refused_to_its_caller_are_no_finding(tmp_path, trigger):
    org = org_with()
    if trigger:
        (tmp_path / "T.trigger").write_text(trigger)
        org.deploy(tmp_path)
    rows = [{"attributes": {"type": "Account"}, "Name": name} for name in ("Acme", None)]
    results = org.salesforce().restful("composite/sobjects", method="POST", json={"records": rows})
    assert [each["success"] for each in results] == [True, False]
    assert findings(org) == []


def after_cleanup(days):
    """Storage grows by 2.5% a day, until it is 90% full and most of it is deleted."""
    org = growing([4100, *[128] * 4])
    org.delete([row["Id"] for row in org.query("SELECT Id FROM Account LIMIT 3500")])
    for rows in days:
        add_accounts(org, rows)
        org.advance("1d")
    return only(org, "storage")


def test_growth_before_a_cleanup_is_no_forecast():
    finding = after_cleanup([0])
    assert finding.summary == "Use of the data storage reached 90%, and has come down to 22%."
    assert finding.remedy.startswith("Nothing")


def test_growth_after_a_cleanup_is_forecast_from_the_new_level():
    # 1,112 + 4 x 256 of 5,120 records are there on 13 January, and the rest take 11.7 days.
    assert "reaches the limit on 2027-01-2" in after_cleanup([0, *[256] * 4]).summary


# Findings rest on what happened, not on what is left at the end.


def hourly_with_maintenance():
    """The firing of 13:00 is put off until 16:30, and those of 14:00, 15:00 and 16:00 are lost."""
    org = hourly()
    org.inject("maintenance", at="2027-01-04T12:30", duration="4h")
    return org


def test_skipped_firings_outlast_their_schedule():
    org = hourly_with_maintenance()
    org.advance("2d")
    org.abort("Hourly")
    finding = only(org, "downtime")
    assert finding.summary == "Maintenance put off 1 run and skipped 3 firings."
    assert finding.evidence[0] == 'Late: "Hourly" by 3h 30m'


@pytest.mark.parametrize("stop", [Org.abort, Org.pause])
def test_a_schedule_that_is_stopped_during_maintenance_skips_no_more(stop):
    org = hourly_with_maintenance()
    org.advance("150m")
    stop(org, "Hourly")
    org.advance("1d")
    assert only(org, "downtime").summary.endswith("skipped 1 firing.")


def test_a_later_command_reports_the_firings_that_maintenance_skips_then(tmp_path):
    org = Org(NOW, packages=["interest-manager"])
    org.schedule("Hourly", HOURLY, "FPMRuleRecalcBatch")
    org.inject("maintenance", at="2027-01-04T12:30", duration="4h")
    org.advance("150m")
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    org.advance("1d")
    assert only(org, "downtime").summary == "Maintenance skipped 2 firings."


@pytest.mark.parametrize(
    ("zone", "now", "cron", "due"),
    [
        ("America/New_York", "2027-03-13T12:00", "0 30 2 * * ?", "02:30"),
        ("Europe/London", "2027-03-27T12:00", "0 15 1 * * ?", "01:15"),
        ("Australia/Lord_Howe", "2027-10-02T12:00", "0 10 2 * * ?", "02:10"),
    ],
)
def test_a_skipped_firing_is_given_at_its_own_time(zone, now, cron, due):
    org = org_with(scheduled(), now=now, timezone=zone)
    org.schedule("Nightly", cron, "Tick")
    org.advance("2d")
    finding = only(org, "clock-change")
    assert finding.summary == f'"Nightly" did not fire: the clock change skipped {due} in {zone}.'
    assert f"{finding.first:%H:%M}" == due


def test_twins_that_fired_together_outlast_their_abort():
    org = hourly()
    org.schedule("Twin", HOURLY, "Tick")
    org.advance("150m")
    org.abort("Twin")
    assert "Fired together 2 times" in only(org, "scheduled-twice").evidence


def test_an_aborted_batch_outlasts_its_row_in_apex_jobs():
    job = batch(execute=taking(30))
    org = org_with(job)
    add_accounts(org, 10)
    job_id = submit(org, job(), size=1)
    org.advance("150s")
    org.abort(job_id)
    org.advance("9d")
    assert org.query("SELECT COUNT() FROM AsyncApexJob") == 0
    assert "of 10 chunks" in only(org, "aborted-batch").evidence[0]


def test_a_long_wait_in_the_flex_queue_outlasts_the_wait():
    job = batch()
    org = org_with(job)
    org.inject("fill-flex-queue", leave=99, duration="13h")
    submit(org, job())
    org.advance("14h")
    assert only(org, "held-batch").evidence == ("The longest wait was 13h 00m",)


def test_no_module_of_checks_is_forgotten():
    modules = [import_module(each.name) for each in iter_modules(checks.__path__, f"{checks.__name__}.")]
    declared = {each.kind for module in modules for each in vars(module).values() if isinstance(each, Check)}
    assert declared == set(checks.FINDING_KINDS), "list the new module in _THEMES"
