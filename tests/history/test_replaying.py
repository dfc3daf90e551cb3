"""Replayed jobs take part in everything that other jobs do, and never pass for real ones."""

from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from history.history_kit import MONDAY, NEXT_MONDAY, Night, batches
from metadata.kit import project
from remote.pull_support import records, reply, target
from scheduler.kit import batch, scheduled, submit, taking
from support import add_accounts, org_with

from sfsim import Org, Unsupported
from sfsim.analysis import findings, review, tune
from sfsim.check import check
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.remote.connection import connect
from sfsim.remote.pull import pull
from sfsim.scheduler.replay.runs import LOGGED

ONE = "0 0 1 * * ?"
CHUNK_LOG = """\
64.0 APEX_CODE,FINE;APEX_PROFILING,FINE;DB,INFO
01:00:05.0 (1000)|EXECUTION_STARTED
01:00:05.0 (2000)|CODE_UNIT_STARTED|[EXTERNAL]|01p000000000001|{name}
01:00:05.0 (3000)|SOQL_EXECUTE_BEGIN|[7]|Aggregations:0|SELECT Id FROM Account WHERE Name = 'Secret Ltd'
01:00:05.0 (4000)|SOQL_EXECUTE_END|[7]|Rows:200
01:00:05.0 (5000)|DML_BEGIN|[9]|Op:Update|Type:Account|Rows:200
01:00:35.0 (30000000000)|DML_END|[9]
01:00:35.0 (30000001000)|CUMULATIVE_LIMIT_USAGE
01:00:35.0 (30000001000)|LIMIT_USAGE_FOR_NS|acme|
  Number of SOQL queries: 190 out of 200
  Number of DML rows: 200 out of 10000

01:00:35.0 (30000001000)|CUMULATIVE_LIMIT_USAGE_END
01:00:35.0 (30000002000)|CODE_UNIT_FINISHED|{name}
01:00:35.0 (30000003000)|EXECUTION_FINISHED
"""
REAL_SYNC = {
    "classes/Nightly.cls": "public class Nightly implements Schedulable { Integer days;"
    "public void execute(SchedulableContext c) { insert new Account(Name = 'Real'); } }"
}


@pytest.fixture
def night():
    made = Night()
    made.schedule("Sync", ONE, "Nightly")
    made.daily("SyncBatch", 1, lambda day: 10 + day % 2, 4)
    return made


def kinds(org):
    return {(each.kind, each.subject) for each in findings(org)}


def test_each_firing_replays_its_own_weekday_and_its_chain(night, tmp_path):
    for day in range(7):
        night.job("Cleanup", MONDAY + timedelta(days=day, hours=1, minutes=10 + day % 2, seconds=2), 3, day)
    org = night.loaded(tmp_path)
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    org.advance("2d")
    assert batches(org, "SyncBatch") == [("Mon 01:00", 4, 10), ("Tue 01:00", 4, 11)]
    assert [run[1] for run in batches(org, "Cleanup")] == [0, 1]
    assert "replayed job SyncBatch" in Disclosure.of_runs(org.database.store).left_out


def test_a_moved_schedule_takes_its_jobs_along_also_into_a_sandbox(night, tmp_path):
    org = night.loaded(tmp_path)
    (file := tmp_path / "jobs.yaml").write_text(org.export_schedules().replace(ONE, "0 30 4 * * ?"))
    for each in (org.refresh_sandbox("uat"), org):
        each.apply_schedules(file)
        assert [found.match for found in each.diff_schedules(file)] == ["same"]
        each.advance("1d")
        assert batches(each, "SyncBatch") == [("Mon 04:30", 4, 10)]


def test_costs_can_stretch_a_replay(night, tmp_path):
    org = night.loaded(tmp_path, Org(NEXT_MONDAY, costs={"replay_factor": 2}))
    org.advance("1d")
    assert batches(org, "SyncBatch") == [("Mon 01:00", 4, 20)]


def test_a_wait_in_the_flex_queue_is_not_taken_for_work(tmp_path):
    night = Night()
    for n in range(6):
        night.schedule(f"Job {n}", ONE, f"Job{n}")
        night.daily(f"Job{n}", 1, 30 if n < 5 else 40, 2)
    org = night.loaded(tmp_path)
    alone = org.fork()
    for n in range(5):
        alone.abort(f"Job {n}")
    for each, minutes in ((org, 40), (alone, 10)):
        each.advance("1d")
        assert batches(each, "Job5") == [("Mon 01:00", 2, minutes)]


def test_schedules_that_fire_together_are_not_guessed_between(night, tmp_path):
    other = night.schedule("Other", ONE, "Another")
    org = night.loaded(tmp_path)
    assert 'Any of "Sync", "Other" may start SyncBatch' in night.notes
    org.abort("Other")
    org.advance("1d")
    assert len(batches(org, "SyncBatch")) == 1

    night.jobs[3]["CronTriggerId"] = other
    org = night.loaded(tmp_path)
    assert [each.started_by for each in night.summary.history.classes] == [['"Other"']]
    org.abort("Other")
    org.advance("1d")
    assert batches(org, "SyncBatch") == []


def test_a_package_s_schedule_is_taken_to_start_its_own_jobs(night, tmp_path):
    night.schedule("Vendor", ONE, "acme.Scheduler")
    night.daily("acme.Work", 1, 5, 1)
    night.loaded(tmp_path)
    assert [each.started_by for each in night.summary.history.classes] == [['"Sync"'], ['"Vendor"']]


def test_an_endless_chain_goes_on_whenever_the_org_s_clock_stands(tmp_path):
    night, at = Night(), MONDAY
    while at < NEXT_MONDAY:
        at = night.job("acme.Continuous", at, 60, 1)
    org = night.loaded(tmp_path, Org(NEXT_MONDAY + timedelta(days=6, minutes=30)))
    org.advance("2d")
    assert len(batches(org, "Continuous")) == 47
    assert kinds(org) == set()


def test_failures_and_overlaps_come_again_in_a_rehearsal(tmp_path):
    night = Night()
    night.schedule("Hourly", "0 0 1,2 * * ?", "Slow")
    night.daily("Slow", 1, 90, 5, NumberOfErrors=2)
    night.daily("Slow", 2, 20, 5)
    org = night.loaded(tmp_path)
    org.advance("1d")
    assert kinds(org) == {("failed-chunks", "Slow"), ("overlap", "Slow")}
    assert sum(bool(each.failure) for each in org.trace.transactions) == 2


def test_a_log_gives_a_replay_its_limits_and_locks(tmp_path):
    night = Night()
    night.schedule("Vendor", ONE, "acme.Work")
    night.daily("acme.Work", 1, 2, 4)
    (night.save(tmp_path / "night") / "chunk.log").write_text(CHUNK_LOG.format(name="acme.Work"))
    saving = batch(execute=lambda txn, scope: txn.update(scope))
    org = org_with(saving, now=NEXT_MONDAY)
    add_accounts(org, 3)
    night.loaded(tmp_path, org).advance("1h3s")
    submit(org, saving())
    org.advance("1h")
    assert {("near-limit", "acme.Work"), ("lock-wait", "Batch")} <= kinds(org)
    assert batches(org, "Work") == [("Mon 01:00", 4, 2)]
    assert "Secret" not in repr(list(org.database.store.state(LOGGED).scan()))


def test_a_replayed_job_is_never_tuned_run_or_passed(night, tmp_path):
    org = night.loaded(tmp_path)
    for attempt in (tune, Org.run_batch):
        with pytest.raises(Unsupported, match="SyncBatch is a replayed job"):
            attempt(org, "SyncBatch")
    assert {(each.name, each.verdict) for each in check(org)} == {
        ("Nightly", "not_run"),
        ("SyncBatch", "not_run"),
    }


def test_the_real_class_takes_over_whichever_comes_first(night, tmp_path):
    source = project(tmp_path, REAL_SYNC)
    later, earlier = night.loaded(tmp_path), Org(NEXT_MONDAY)
    assert [each.schedule.name for each in later.plan_deployment(source).blockers] == ["Sync"]
    assert later.deploy(source).replaced == ["Nightly"]
    earlier.deploy(source)
    for org in (later, night.loaded(tmp_path, earlier)):
        org.advance("1d")
        assert (org.query("SELECT COUNT() FROM Account"), batches(org, "SyncBatch")) == (1, [])
        assert [each.name for each in Disclosure.of_runs(org.database.store).assumed] == ["Sync"]


@pytest.mark.slow
def test_a_pull_replays_what_a_package_hides(monkeypatch):
    work = batch(execute=taking(30), name="Work")
    source = org_with(work, scheduled(lambda txn: txn.execute_batch(work(), 1), "Vendor"), now=MONDAY)
    add_accounts(source, 4)
    source.schedule("Sync", ONE, "Vendor")
    source.advance("2d")

    def with_a_log(app):
        def answer(environ, start):
            if "FROM ApexLog" in target(environ):
                return reply(start, records({"Id": "07L000000000001"}))
            if "/ApexLog/" not in target(environ):
                return app(environ, start)
            start("200 OK", [("Content-Type", "text/plain")])
            return [CHUNK_LOG.format(name="Work").encode()]

        return answer

    with source.serve(speed=0, wrap=with_a_log) as server:
        monkeypatch.setenv("SF_ACCESS_TOKEN", server.token)
        client = connect(url=server.url)
        with client.session:
            org = pull(client, ["Account"]).org
    assert org.usage().async_executions == source.usage().async_executions
    for each in (org, source):
        each.advance("1d")
    assert batches(org, "Work") == batches(source, "Work")[-1:] == [("Wed 01:00", 4, 2)]
    assert org.usage().async_executions == source.usage().async_executions
    assert kinds(org) == {("near-limit", "Work")}


def test_a_replayed_failure_is_not_held_against_a_real_job(tmp_path):
    night = Night()
    night.job("Mail", MONDAY + timedelta(seconds=1), 0, JobType="Future", Status="Failed")
    org = org_with(batch(execute=taking(5)), now=NEXT_MONDAY)
    add_accounts(org, 1)
    run = night.loaded(tmp_path, org).run_batch("Batch")
    assert ("failed-job", "Mail") in kinds(org)
    assert review(org, run).ok


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_linked_every_job_is_replayed_once_a_week(tmp_path, seed):
    random, night = Random(seed), Night()
    for n in range(3):
        night.schedule(f"S{n}", f"0 {random.randrange(2)} 1 * * ?", f"C{n}")
    for day in range(7):
        at = MONDAY + timedelta(days=day, hours=1)
        for _ in range(12):
            kind = random.choice(["BatchApex", "Queueable", "Future", "ScheduledApex"])
            status = random.choice(["Completed"] * 5 + ["Failed"])
            ended = night.job(
                f"C{random.randrange(5)}{kind}", at, random.choice([0.05, 2]), 1, JobType=kind, Status=status
            )
            at = random.choice([at, ended])
    org = night.loaded(tmp_path)
    org.advance("7d")
    jobs = {
        t.origin.job_id: t.origin.class_name for t in org.trace.transactions if len(t.origin.class_name) > 2
    }
    assert Counter(jobs.values()) == Counter(job["ApexClass.Name"] for job in night.jobs[3:])


def test_a_job_that_schedules_itself_keeps_one_slot_and_its_name(tmp_path):
    night, at = Night(), MONDAY
    while at < NEXT_MONDAY:
        at = night.job("acme.Poller", at, 120, JobType="ScheduledApex")
    night.schedule("Poll", "0 0 2 11 1 ? 2027", "acme.Poller", NextFireTime=at + timedelta(hours=2))
    org = night.loaded(tmp_path)
    org.advance("25h")
    assert [(each.name, f"{each.next_fire:%a %H:%M}") for each in org.schedules()] == [("Poll", "Tue 02:00")]
    assert kinds(org) == set()
