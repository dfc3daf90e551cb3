"""`schedule suggest`. The rules are sfsim's own; docs/reference/scheduling.md states them."""

import os
import random
import subprocess
import sys
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import combinations, islice
from pathlib import Path

import pytest
from flows.kit import Ref, flow, update, write_project
from history.history_kit import Night
from support import NOW, add_accounts, write_files

from sfsim import Org
from sfsim.analysis import findings
from sfsim.analysis.timetable import Verdict, suggest
from sfsim.analysis.timetable.calendar import Calendar, Starts, overlap
from sfsim.analysis.timetable.times import moved, start_times
from sfsim.clock import DAY_MS, MINUTE_MS, to_ms, zone_named
from sfsim.limits.costs import Costs
from sfsim.report.timetable import verdict, warnings
from sfsim.scenarios import library
from sfsim.scheduler.cron import fire_times

NEW_YORK = "America/New_York"
# With these, a job that saves five records takes 3.5 minutes, and so needs room for 7.
COSTS = {"dispatch_ms": 60_000, "dml_row_wait_us": 6_000_000}
CLASSES = {
    "Work.cls": """
public class Work implements Schedulable, Database.Batchable<SObject> {
    String query; String field;
    public Work(String query, String field) { this.query = query; this.field = field; }
    public void execute(SchedulableContext c) { Database.executeBatch(this); }
    public Database.QueryLocator start(Database.BatchableContext c) {
        return Database.getQueryLocator(query);
    }
    public void execute(Database.BatchableContext c, List<SObject> rows) {
        if (field == 'fail') { throw new MathException('on purpose'); }
        if (field == '') { return; }
        for (SObject row : rows) { row.put(field, String.valueOf(Date.today())); }
        update rows;
    }
    public void finish(Database.BatchableContext c) {}
}""",
    "Later.cls": """
public class Later implements Schedulable {
    public void execute(SchedulableContext c) {
        System.scheduleBatch(new Work('SELECT Id FROM Account', 'Fax'), 'Second part', 60);
    }
}""",
    "Stubborn.cls": """
public class Stubborn implements Schedulable {
    public void execute(SchedulableContext c) {
        Database.executeBatch(new Work('SELECT Id FROM Account', 'Fax'));
        System.abortJob(c.getTriggerId());
        System.schedule('Stubborn', '0 0 4 * * ?', new Stubborn());
    }
}""",
    "Watchdog.cls": """
public class Watchdog implements Schedulable {
    public void execute(SchedulableContext c) {
        if ([SELECT COUNT() FROM CronTrigger WHERE CronJobDetail.Name = 'W0' AND State != 'PAUSED'] == 0) {
            Database.executeBatch(new Work('SELECT Id FROM Account', 'Fax'));
        }
    }
}""",
    "Tomorrow.cls": """
public class Tomorrow implements Schedulable {
    public void execute(SchedulableContext c) {
        Database.executeBatch(new Work('SELECT Id FROM Account', 'Fax'));
        Date day = Date.today() + 1;
        System.schedule('Run ' + day, '0 0 4 ' + day.day() + ' ' + day.month() + ' ? ' + day.year(), this);
    }
}""",
}
FIELDS = ("Site", "Description", "AccountNumber", "BillingCity", "ShippingCity", "Sic")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    org = Org(NOW, NEW_YORK, costs=COSTS)
    org.deploy(write_files(tmp_path_factory.mktemp("project"), CLASSES))
    add_accounts(org, 5)
    return org


@pytest.fixture
def org(made):
    return made.fork()


def writers(org, *crons, user=None):
    for cron in crons:
        n = len(org.schedules())
        org.schedule(f"W{n}", cron, "Work", "SELECT Id FROM Account", FIELDS[n], user=user)


def reader(org, name, cron, query="SELECT Id FROM Account"):
    org.schedule(name, cron, "Work", query, "")


def proved(org, *args, **options):
    proposal = suggest(org, *args, **options)
    assert proposal.verdict is Verdict.PROVED, verdict(proposal).text
    return {move.job.name: move.new for move in proposal.moves}


def doubled(costs):
    return {name: 2 * cost for name, cost in asdict(Costs(**costs)).items()}


@pytest.mark.slow
def test_a_crowded_night_has_no_findings_after_suggest_and_apply_also_with_costs_doubled(sfsim):
    folder, costs = library.FOLDER / "crowded-night", {"dispatch_ms": 30_000, "dml_row_wait_us": 4_000_000}
    org = Org("2027-03-10 12:00", NEW_YORK, costs=costs)
    org.deploy(folder / "jobs")
    org.generate(folder / "recipe.yaml")
    org.apply_schedules(folder / "schedules.yaml")
    old = {each.name: each.expression for each in org.schedules()}
    assert len(old) == 25 and all(start_times(cron)[0] <= 180 for cron in old.values())
    org.save("org.duckdb")
    by_apex = org.fork()
    org.advance("7d")
    assert {"overlap", "lock-wait", "clock-change"} <= {each.kind for each in findings(org)}

    saved = Path("org.duckdb").read_bytes()
    result = sfsim("schedule", "suggest", "--window", "00:00-06:00", "--output", "new.yaml", "--json")
    assert (result.status, result.json["verdict"]) == (0, "proved")
    assert Path("org.duckdb").read_bytes() == saved
    assert sfsim("schedule", "apply", "new.yaml").status == 0
    for each in (costs, doubled(costs)):
        week = Org.open("org.duckdb")
        week.configure(costs=each)
        week.advance("7d")
        assert findings(week) == []
    new = {each.name: each.expression for each in week.schedules()}
    assert {name: cron.split()[3:] for name, cron in new.items()} == {
        n: c.split()[3:] for n, c in old.items()
    }
    for script in ("new-abort.apex", "new-reschedule.apex"):
        by_apex.execute(Path(script).read_text())
    assert {each.name: each.expression for each in by_apex.schedules()} == new


def test_jobs_that_are_apart_already_stay(org):
    writers(org, "0 0 1 * * ?", "0 10 1 * * ?")
    assert proved(org) == {}


def test_room_is_left_for_a_job_to_take_twice_as_long(org):
    writers(org, "0 0 4 * * ?", "0 5 4 * * ?")
    assert proved(org, fixed=["w0"]) == {"W1": "0 10 4 * * ?"}


def test_one_move_is_preferred_to_two_smaller_ones(org):
    writers(org, "0 0 4 * * ?", "0 5 4 * * ?", "0 10 4 * * ?")
    proposal = suggest(org)
    assert [(move.job.name, abs(move.shift)) for move in proposal.moves] == [("W1", 15)]
    assert proposal.fewest == 1


def test_jobs_on_different_records_may_run_together(org):
    for n, sign in enumerate(("<", ">=")):
        org.schedule(
            f"W{n}",
            "0 0 4 * * ?",
            "Work",
            f"SELECT Site FROM Account WHERE Name {sign} 'Account 00002'",
            "Site",
        )
    assert proved(org) == {}


def test_only_five_batch_jobs_start_together(org):
    for n in range(7):
        reader(org, f"R{n}", "0 0 4 * * ?", f"SELECT Id FROM Account LIMIT {n + 1}")
    proposal = suggest(org)
    assert (len(proposal.before.flex_waits), len(proposal.moves), proposal.fewest) == (2, 2, 2)
    assert proposal.verdict is Verdict.PROVED


def test_a_chain_counts_where_it_runs_and_not_while_it_waits(org):
    org.schedule("Chain", "0 0 4 * * ?", "Later")
    writers(org, "0 30 4 * * ?", "0 0 5 * * ?")
    assert list(proved(org, fixed=["Chain"])) == ["W2"]


@pytest.mark.parametrize("query", ["SELECT Site FROM Account", "SELECT Id FROM Account WHERE Site = null"])
def test_a_reader_stays_after_its_writer(org, query):
    """The nearest free time for the writer is 03:00, which is after the reader."""
    writers(org, "0 45 2 * * ?")
    reader(org, "Reader", "0 0 3 * * ?", query)
    assert proved(org, fixed=["Reader"]) == {"W0": "0 55 0 * * ?"}


def test_a_writer_goes_first_if_both_start_together(org):
    writers(org, "0 0 4 * * ?")
    reader(org, "Reader", "0 0 4 * * ?", "SELECT Site FROM Account")
    reader(org, "Other field", "0 0 4 * * ?", "SELECT Name FROM Account")
    assert proved(org, fixed=["W0"]) == {"Reader": "0 10 4 * * ?"}


@pytest.mark.slow
def test_an_hourly_job_stays_hourly_and_the_window_does_not_hold_for_it(org):
    writers(org, "0 0 4 * * ?", "0 0 * * * ?")
    assert proved(org, "03:00-05:00", ["W0"]) == {"W1": "0 10 * * * ?"}


def test_jobs_on_different_weekdays_do_not_meet(org):
    writers(org, "0 0 4 ? * MON", "0 0 4 ? * TUE-FRI")
    assert proved(org) == {}


def test_a_monthly_job_is_rehearsed_on_the_night_that_it_meets_a_weekly_one(org):
    writers(org, "0 0 4 ? * SUN", "0 0 4 1 * ?")
    proposal = suggest(org, fixed=["W0"])
    assert [move.new for move in proposal.moves] == ["0 10 4 1 * ?"]
    assert {each.first.date().isoformat() for each in proposal.before.collisions} == {"2027-08-01"}
    assert proposal.verdict is Verdict.PROVED


def test_two_fixed_jobs_that_meet_only_months_from_now_are_not_proved(org):
    writers(org, "0 0 4 ? * SUN", "0 0 4 1 * ?")
    proposal = suggest(org, fixed=["W0", "W1"])
    assert (proposal.verdict, proposal.in_the_way) == (Verdict.NOT_PROVED, ["W0", "W1"])


def test_jobs_in_two_zones_that_meet_only_while_one_has_summer_time(org):
    london = org.create_user("Lee", "System Administrator", timezone="Europe/London")
    writers(org, "0 0 4 * * ?")
    writers(org, "0 0 8 * * ?", user=london)
    assert proved(org, fixed=["W0"]) == {"W1": "0 10 8 * * ?"}


def test_the_window_is_by_the_orgs_clock(org):
    tokyo = org.create_user("Kei", "System Administrator", timezone="Asia/Tokyo")
    writers(org, "0 0 12 * * ?", user=tokyo)
    assert proved(org, "03:00-06:00") == {"W0": "0 0 17 * * ?"}


def test_no_job_crosses_midnight_uninvited(org):
    writers(org, "0 0 0 * * ?", "0 10 0 * * ?", "0 0 0 * * ?")
    assert proved(org, fixed=["W0", "W1"]) == {"W2": "0 20 0 * * ?"}


@pytest.mark.parametrize(("days", "expected"), [("* * ?", "0 50 23"), ("? * TUE", "0 20 0")])
def test_only_a_daily_job_crosses_midnight_in_a_window_that_does(org, days, expected):
    writers(org, "0 0 0 * * ?", "0 10 0 * * ?", f"0 0 0 {days}")
    proposal = suggest(org, "22:00-05:00", ["W0", "W1"])
    assert [move.new for move in proposal.moves] == [f"{expected} {days}"]
    assert any("across midnight" in text for text in warnings(proposal)) == (days == "* * ?")


@pytest.mark.parametrize(
    ("cron", "expected"), [("0 5 2 * * ?", {"W0": "0 0 3 * * ?"}), ("0 5 2 ? * MON-FRI", {})]
)
def test_a_job_leaves_the_skipped_hour_and_does_not_enter_the_repeated_one(org, cron, expected):
    writers(org, cron)
    assert proved(org) == expected


def test_a_job_that_puts_its_own_time_back_stays(org):
    org.schedule("Stubborn", "0 0 4 * * ?", "Stubborn")
    writers(org, "0 0 4 ? * MON-WED", "0 0 4 ? * THU-SUN")
    proposal = suggest(org)
    assert (proposal.verdict, [move.job.name for move in proposal.moves]) == (Verdict.PROVED, ["W1", "W2"])
    assert "Stubborn" not in proposal.changes.schedule_file


def test_others_keep_clear_of_a_job_that_schedules_its_own_next_run(org):
    org.schedule("First run", "0 0 4 5 1 ? 2027", "Tomorrow")
    writers(org, "0 0 4 ? * FRI")
    assert list(proved(org)) == ["W1"]


def test_a_watchdog_is_not_measured_as_the_job_that_it_would_start(org):
    writers(org, "0 0 4 * * ?")
    org.schedule("Watchdog", "0 0 4 * * ?", "Watchdog")
    assert proved(org) == {}


def test_a_paused_job_stays_paused_and_takes_no_room(org):
    writers(org, "0 0 4 * * ?", "0 0 4 * * ?")
    org.pause("W1")
    proposal = suggest(org)
    proposal.changes.apply(org)
    assert (proposal.moves, [each.state for each in org.schedules()]) == ([], ["WAITING", "PAUSED"])


def test_a_job_with_unknown_arguments_is_moved_by_hand_and_never_aborted(org):
    writers(org, "0 0 4 * * ?")
    org.execute("""
        Object made = JSON.deserialize('{"query": "SELECT Id FROM Account", "field": "Fax"}', Work.class);
        System.schedule('Unknown', '0 0 4 * * ?', (Work) made);
    """)
    proposal = suggest(org, fixed=["W0"])
    assert [bool(move.job.by_hand) for move in proposal.moves] == [True]
    assert (proposal.verdict, proposal.scripts) == (Verdict.PROVED, [])


def test_a_job_whose_user_is_inactive_proves_nothing(org):
    user = org.create_user("Gone", "System Administrator")
    writers(org, "0 0 4 * * ?", user=user)
    writers(org, "0 0 2 * * ?")
    org.update("User", [{"Id": user, "IsActive": False}])
    proposal = suggest(org)
    assert (proposal.verdict, [move.job.name for move in proposal.moves]) == (Verdict.NOT_PROVED, ["W1"])


def test_a_job_that_is_running_now_takes_no_place_in_the_timetable(org):
    writers(org, "0 1 7 * * ?")
    org.advance("150s")
    proposal = suggest(org)
    assert (proposal.verdict, [job.name for job in proposal.jobs]) == (Verdict.PROVED, ["W0"])


def nightly_flow(org, folder):
    schedule = {"frequency": "Daily", "startDate": "2020-01-01", "startTime": "04:00:00.000Z"}
    start = {"triggerType": "Scheduled", "schedule": schedule, "object": "Account"}
    org.deploy(write_project(folder, flow("Nightly", start, update("Mark", Ref("$Record"), {"Fax": "1"}))))


def test_a_scheduled_flow_is_moved_last_and_by_hand(org, tmp_path):
    writers(org, "0 0 4 * * ?")
    nightly_flow(org, tmp_path)
    assert list(proved(org)) == ["W0"]
    proposal = suggest(org, fixed=["W0"])
    assert (proposal.verdict, proposal.scripts) == (Verdict.PROVED, [])
    assert 'Move "Nightly-1" to 03:55 by hand' in next(warnings(proposal))
    assert verdict(proposal).tone.name == "WARNING"


def test_replayed_jobs_are_measured_from_their_history_and_moved(tmp_path):
    night = Night()
    for n in range(6):
        trigger_id = night.schedule(f"Hidden {n}", "0 0 1 * * ?", f"pkg.Scheduler{n}")
        night.daily(f"pkg.Batch{n}", 1, 20 if n < 5 else 40, 2, CronTriggerId=trigger_id)  # One had to wait.
    org = night.loaded(tmp_path)
    proposal = suggest(org, "01:00-05:00")
    (move,) = proposal.moves
    assert (proposal.verdict, move.new, move.job.by_hand) == (Verdict.PROVED, "0 45 1 * * ?", "")
    assert max(span.end_ms - span.start_ms for span in proposal.doubled.spans) > 39 * MINUTE_MS
    assert verdict(proposal).tone.name == "WARNING"


# The command


def run(sfsim, org, *options):
    org.save("org.duckdb")
    return sfsim("schedule", "suggest", *options)


def test_no_timetable_fits(sfsim, org):
    writers(org, *["0 0 4 * * ?"] * 3)
    result = run(sfsim, org, "--window", "04:00-04:20", "--fixed", "W0", "--fixed", "W1", "--fixed", "W2")
    assert (result.status, '"W0" cannot move: you fixed it' in result.prose) == (1, True)
    result = sfsim("schedule", "suggest", "--window", "04:00-04:20", "--output", "new.yaml", "--json")
    assert (result.status, result.json["verdict"], len(result.json["cannot_fit"])) == (1, "no_fit", 1)
    assert not Path("new.yaml").exists()


@pytest.mark.slow
def test_a_job_that_outlasts_its_next_firing_is_never_green(sfsim, org):
    writers(org, "0 0 * * * ?")
    org.configure(costs={"dispatch_ms": 1000, "dml_row_wait_us": 500_000_000})  # 42 minutes, or 83
    result = run(sfsim, org, "--output", "new.yaml", "--report", "new.html")
    assert result.status == 1 and '"W0" would still collide if costs doubled' in result.prose
    assert Path("new.yaml").read_text().startswith("# NOT PROVED")
    assert 'class="verdict bad"' in Path("new.html").read_text(encoding="utf-8")


def test_a_job_that_fails_proves_nothing(sfsim, org):
    org.schedule("Broken", "0 0 4 * * ?", "Work", "SELECT Id FROM Account", "fail")
    result = run(sfsim, org)
    assert result.status == 1 and "[failed-chunks]" in result.out and "Not proved" in result.out


def test_a_job_with_no_records_is_named(sfsim, org):
    reader(org, "Idle", "0 0 4 * * ?", "SELECT Id FROM Lead")
    assert 'take longer in your org: "Idle"' in run(sfsim, org).prose


def test_names_stay_text_in_the_file_the_apex_and_the_page(sfsim, org):
    name = "O'Neil\\'); <b>{x}: #é"
    writers(org, "0 0 4 * * ?")
    org.schedule(name, "0 0 4 * * ?", "Work", "SELECT Id FROM Account", "Fax")
    assert run(sfsim, org, "--fixed", "W0", "--output", "new.yaml", "--report", "new.html").status == 0
    assert "<b>{x}" not in Path("new.html").read_text(encoding="utf-8")
    for script in ("new-abort.apex", "new-reschedule.apex"):
        org.execute(Path(script).read_text(encoding="utf-8"))
    assert {each.name: each.expression for each in org.schedules()}[name] == "0 10 4 * * ?"
    assert not any(each.differs for each in org.diff_schedules("new.yaml"))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--window", "1-5"], "is not a window"),
        (["--window", "22:00-25:00"], "an hour that no clock shows"),
        (["--window", "04:00-04:00"], "ends when it starts"),
        (["--fixed", "W00"], "did you mean"),
        (["--output", "."], "this is a folder"),
    ],
)
def test_bad_options(sfsim, org, options, said):
    writers(org, "0 0 4 * * ?")
    result = run(sfsim, org, *options)
    assert result.status == 2 and said in result.err


def test_an_org_without_schedules(sfsim, org):
    assert "no schedule that is going to fire" in run(sfsim, org).err


def test_a_scenario_fails_if_no_timetable_fits(sfsim, org):
    writers(org, "0 0 4 * * ?")
    org.save("org.duckdb")
    Path("night.yaml").write_text("org: {file: org.duckdb}\nsteps:\n  - suggest: 05:00-05:05\n")
    result = sfsim("run", "night.yaml")
    assert result.status == 1 and '"W0" cannot fit' in result.out


@pytest.mark.slow
def test_the_answer_depends_on_neither_the_hash_seed_nor_the_workers(org, tmp_path):
    writers(org, *["0 0 2 * * ?"] * 4, "0 0 3 ? * SUN")
    org.save(path := tmp_path / "org.duckdb")
    command = [sys.executable, "-m", "sfsim", "schedule", "suggest", "--json", "--org", path]
    first, second = (
        subprocess.check_output([*command, "--workers", n], env=os.environ | {"PYTHONHASHSEED": n})
        for n in "12"
    )
    assert first == second


# The calendar, against the scheduler's own reading of cron


@pytest.mark.parametrize(
    ("cron", "shift"), [("5 10 9-17 * * ?", -20), ("5 10 9-17 * * ?", 30), ("0 30 0/6 ? * 2#1 2027", 55)]
)
def test_a_moved_expression_fires_that_much_later(cron, shift):
    old, new = (islice(fire_times(each, zone_named("UTC"), 0), 30) for each in (cron, moved(cron, shift)))
    assert {later - earlier for earlier, later in zip(old, new, strict=True)} == {shift * MINUTE_MS}


def test_two_jobs_meet_in_the_calendar_just_if_their_firings_do():
    chance, now = random.Random(1), datetime(2027, 1, 4, tzinfo=UTC)
    calendar, jobs = Calendar(now), []
    for _ in range(40):
        zone = zone_named(
            chance.choice([NEW_YORK, "Europe/London", "Australia/Lord_Howe", "America/Santiago"])
        )
        days = chance.choice(["* * ? 2027", "? * SUN 2027", "L * ? 2027", "14 * ? 2027", "? * MON-FRI 2027"])
        cron = f"0 {chance.choice([0, 30])} {chance.choice([0, 1, 2, 3, 5, 6, 7, 23])} {days}"
        length = chance.choice([10, 45, 100])
        fired = fire_times(cron, zone, to_ms(now) - 2 * DAY_MS)
        minutes = {at_ms // MINUTE_MS + n for at_ms in fired for n in range(length)}
        starts = Starts(zone, calendar.days_of(cron), start_times(cron))
        jobs.append((minutes, calendar.occupancy(starts, 0, (1 << length) - 1)))
    met = [(bool(one[0] & other[0]), overlap(one[1], other[1])) for one, other in combinations(jobs, 2)]
    assert set(met) == {(True, True), (False, False)}
