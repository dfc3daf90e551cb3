"""The guides document the post-copy user, that a schedule takes its user's zone, and the 75% rule."""

from datetime import timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from history.history_kit import Night
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import contents, write_files

from sfsim import Org
from sfsim.clock import from_ms
from sfsim.errors import PlatformError
from sfsim.runbook.other_zones import day_fields
from sfsim.scheduler.cron import fire_times

NEW_YORK = "America/New_York"
PROJECT = '{"packageDirectories": [{"path": "force-app"}], "sourceApiVersion": "61.0"}'
CLASS = "SandboxSchedules"


def job(name, body="", members="", modifiers="public without sharing"):
    return {
        f"force-app/classes/{name}.cls": f"""{modifiers} class {name} implements Schedulable {{
            {members}
            public void execute(SchedulableContext context) {{ {body} }}
        }}"""
    }


@pytest.fixture
def production(tmp_path):
    def make(files=None, now="2027-01-04T12:00", **options):
        org = Org(now, timezone=NEW_YORK, **options)
        org.deploy(write_files(tmp_path / "app", {"sfdx-project.json": PROJECT} | job("Job") | (files or {})))
        return org

    return make


@pytest.fixture
def refreshed(tmp_path):
    """Does what the runbook says, up to the refresh."""

    def refresh(org, plan):
        assert not plan.rehearsal.problems
        org.deploy(write_files(tmp_path / "runbook", plan.files) / "post-copy")
        sandbox = org.refresh_sandbox("uat", post_copy=plan.class_name)
        assert sandbox.sandbox.post_copy_error is None
        return sandbox

    return refresh


def firings(org, duration):
    """By job, on the clock of New York."""
    org.advance(duration)
    found = {}
    for trace in org.trace.transactions:
        if (name := trace.origin.schedule) and "clock" not in name:
            assert not trace.failure
            local = from_ms(trace.start_ms)
            found.setdefault(name, []).append(f"{local.astimezone(org.zone):%m-%d %H:%M}")
    return found


def by_name(items):
    return {getattr(each, "schedule", each).name: each for each in items}


@pytest.mark.slow
@pytest.mark.parametrize("now", ["2027-03-11T12:00", "2027-11-04T12:00", "2027-10-29T12:00"])
def test_the_class_passes_its_test_and_each_job_keeps_its_local_time(production, refreshed, now):
    """The clocks change on 14 March and 7 November in New York, and on 31 October in London."""
    org = production(now=now)
    for number, expression in enumerate(
        ["0 0 19 * * ?", "0 0 0 * * ?", "0 0 1 * * ?", "0 57 1 * * ?", "0 30 2 * * ?", "0 0 3 * * ?"]
    ):
        org.schedule(f"Daily {number}", expression, "Job")
    org.schedule("Weekdays", "0 30 22 ? * MON-FRI", "Job")
    org.schedule("Month end", "0 0 21 L * ?", "Job")
    org.schedule("Twice", "0 15 7,19 * * ?", "Job")
    for zone in ("Europe/London", "Asia/Kolkata"):
        user = org.create_user(zone.partition("/")[2], "System Administrator", timezone=zone)
        org.schedule(zone, "0 0 4 ? * MON,SUN", "Job", user=user)
    plan = org.plan_refresh("uat")
    assert plan.rehearsal.coverage >= 75
    assert len(plan.rehearsal.on_time) == len(plan.jobs) == 11
    sandbox = refreshed(org, plan)
    for each in (org, sandbox):
        assert {result.outcome for result in each.run_tests()} == {"passed"}
    assert firings(sandbox, "5d") == firings(org, "5d")


def test_in_the_jobs_own_zone_nothing_is_converted(production, refreshed):
    org = production()
    org.database.store.table("User").change(org.database.automated_process_id, TimeZoneSidKey=NEW_YORK)
    org.schedule("Last Friday", "0 0 22 ? * 6L", "Job")
    (made,) = refreshed(org, org.plan_refresh("uat")).schedules()
    assert (made.expression, made.timezone) == ("0 0 22 ? * 6L", NEW_YORK)


def test_times_that_cannot_be_converted_are_named_and_their_user_takes_over(production, refreshed):
    org = production()
    org.schedule("Last Friday", "0 0 22 ? * 6L", "Job")
    org.schedule("Only in summer", "0 0 19 ? * 2#1", "Job")
    org.schedule("Fine", "0 0 9 ? * 6L", "Job")
    plan = org.plan_refresh("uat")
    assert [bool(each.take_over) for each in plan.jobs] == [True, True, False]
    sandbox = refreshed(org, plan)
    assert "Last Friday" not in by_name(sandbox.schedules())
    for _ in range(2):
        sandbox.execute(plan.files["take-over.apex"])
    made, old = by_name(sandbox.schedules()), by_name(org.schedules())
    assert all(made[name].next_fire == old[name].next_fire for name in old)


def test_the_clock_leaves_a_deleted_or_paused_job_so_and_locks_no_job_class(production, refreshed, tmp_path):
    org = production(now="2027-03-13T23:00")
    for name in ("Deleted", "Paused"):
        org.schedule(name, "0 0 9 * * ?", "Job")
    org.pause("Paused")
    sandbox = refreshed(org, org.plan_refresh("uat"))
    sandbox.abort("Deleted")
    sandbox.advance("5h")
    made = by_name(sandbox.schedules())
    assert "Deleted" not in made
    assert (made["Paused"].state, made["Paused"].expression) == ("PAUSED", "0 0 13 * * ?")
    sandbox.abort("Paused")
    sandbox.deploy(tmp_path / "app")
    sandbox.advance("1h")
    assert not sandbox.schedules()


def test_it_names_the_jobs_that_need_a_real_user_and_those_that_call_out(production, refreshed):
    org = production(
        job("Shares", modifiers="public with sharing")
        | job("Indirect", "new Mailer();")
        | job("Mailer", "Messaging.sendEmail(new List<Messaging.Email>());")
        | job("Sync", "HttpRequest request;")
        | job("Commented", "/* WITH USER_MODE */")
    )
    for name in ("Shares", "Indirect", "Sync", "Commented"):
        org.schedule(name, "0 0 9 * * ?", name)
    plan = org.plan_refresh("uat")
    assert {name: (each.needs_user, each.calls_out) for name, each in by_name(plan.jobs).items()} == {
        "Shares": (["Shares obeys sharing rules"], False),
        "Indirect": (["Mailer sends email as its user"], False),
        "Sync": ([], True),
        "Commented": ([], False),
    }
    sandbox = refreshed(org, plan)
    sandbox.execute(plan.files["take-over.apex"])
    owners = {each.name: each.user_id == sandbox.database.admin_id for each in sandbox.schedules()}
    assert [name for name, is_admin in owners.items() if is_admin] == ["Shares", "Indirect"]


def test_arguments_are_kept_and_what_would_be_a_guess_is_left_to_the_admin(production, refreshed, tmp_path):
    org = production(
        job("Sized", "System.debug(size);", "public Integer size; public Sized(Integer n) { size = n; }")
    )
    vendor = job("Open", modifiers="global") | job("Closed")
    org.deploy(f"acme={write_files(tmp_path / 'acme', {'sfdx-project.json': PROJECT} | vendor)}")
    org.schedule("Thirty", "0 0 13 * * ?", "Sized", 30)
    org.execute("Sized job = new Sized(1); job.size = 2; System.schedule('Changed', '0 0 9 * * ?', job);")
    org.schedule("Open", "0 0 9 * * ?", "acme.Open")
    org.schedule("Closed", "0 0 9 * * ?", "acme.Closed")
    org.schedule("Once", "0 0 9 5 1 ? 2027", "Job")
    org.schedule("Left", "0 0 9 * * ?", "Job", user=(left := org.create_user("Left", "System Administrator")))
    org.update("User", [{"Id": left, "IsActive": False}])
    plan = org.plan_refresh("uat")
    assert [each.schedule.name for each in plan.jobs if each.by_hand] == ["Changed", "Closed", "Once", "Left"]
    sandbox = refreshed(org, plan)
    sandbox.advance("61m")
    assert [trace.debug for trace in sandbox.trace.transactions if trace.origin.schedule == "Thirty"] == [
        ["30"]
    ]


def test_a_replayed_job_is_named_and_kept_out_of_the_class(tmp_path):
    night = Night()
    night.schedule("Vendor sync", "0 0 2 * * ?", "acme.SyncScheduler")
    night.daily("acme.SyncBatch", 2, 10, 5)
    plan = night.loaded(tmp_path).plan_refresh("uat")
    assert [(each.schedule.name, "hidden" in each.by_hand) for each in plan.jobs] == [("Vendor sync", True)]
    assert not plan.rehearsal.problems
    assert not any("SyncScheduler" in text for text in plan.files.values())


def test_a_constructor_that_fails_in_the_sandbox_stops_no_other_job(production):
    org = production(job("Needy", members="Account one = [SELECT Id FROM Account];"))
    org.insert("Account", [{"Name": "Only in production"}])
    for name in ("Needy", "Job"):
        org.schedule(name, "0 0 9 * * ?", name)
    plan = org.plan_refresh("uat")
    assert plan.rehearsal.on_time == ["Job"]
    assert "List has no rows" in plan.jobs[0].needs_user[0]


@pytest.mark.slow
def test_a_full_org_can_deploy_the_class_and_is_told_that_the_clock_has_no_slot(production):
    org = production()
    for number in range(100):
        org.schedule(f"Job {number}", "0 0 9 * * ?", "Job")
    rehearsal = org.plan_refresh("uat").rehearsal
    assert (len(rehearsal.on_time), rehearsal.coverage >= 75) == (100, True)
    assert ["maximum number (100)" in problem for problem in rehearsal.problems] == [True]


def test_the_orgs_own_class_runs_first_keeps_its_name_and_has_its_hour_put_right(production, refreshed):
    own = f"""global class {CLASS} implements SandboxPostCopy {{
        global void runApexClass(SandboxContext context) {{
            insert new Account(Name = context.sandboxName());
            System.schedule('Evening', '0 0 19 * * ?', new Job());
        }}
    }}"""
    org = production({f"force-app/classes/{CLASS}.cls": own})
    org.schedule("Evening", "0 0 19 * * ?", "Job")
    plan = org.plan_refresh("uat", post_copy=CLASS)
    sandbox = refreshed(org, plan)
    assert sandbox.query("SELECT COUNT() FROM Account WHERE Name = 'uat'") == 1
    assert by_name(sandbox.schedules())["Evening"].next_fire == org.schedules()[0].next_fire
    again = org.plan_refresh("uat", post_copy=CLASS)
    assert (again.class_name, again.files) == (f"{CLASS}2", plan.files)
    assert again.not_before == org.now + timedelta(days=1)


def test_a_plan_changes_nothing_and_its_scripts_refuse_production(production, refreshed):
    org = production()
    org.schedule("Morning", "0 0 9 * * ?", "Job")
    before = contents(org)
    plan = org.plan_refresh("uat")
    assert contents(org) == before
    refreshed(org, plan)
    with pytest.raises(PlatformError, match="not in production"):
        org.execute(plan.files["restore.apex"])


@pytest.mark.slow
def test_the_command_writes_a_runbook_in_which_names_stay_text(sfsim, tmp_path):
    name = "1. it's */ $name {0} `x` | <b>[a](http://b) \\ é\n# _c_"
    write_files(
        tmp_path / "app", {"sfdx-project.json": PROJECT} | job("Job", modifiers="public with sharing")
    )
    sfsim("init", "--project", "app", "--timezone", NEW_YORK)
    sfsim("schedule", "add", name, "0 0 19 * * ?", "Job")
    saved = (tmp_path / "org.duckdb").read_bytes()
    result = sfsim("sandbox", "refresh", "uat", "--plan", "--scripts", "my $dir")
    assert (result.status, (tmp_path / "org.duckdb").read_bytes()) == (0, saved)
    assert not (tmp_path / "uat.duckdb").exists()
    assert "sfsim deploy 'my $dir/post-copy'" in result.out

    tokens = MarkdownIt().enable("table").parse((tmp_path / "my $dir/RUNBOOK.md").read_text())
    inline = [child for token in tokens for child in token.children or ()]
    assert {each.type for each in inline} == {"text"}
    assert name.replace("\n", "\\n") in [each.content for each in inline]

    assert sfsim("deploy", "my $dir/post-copy").status == 0
    refresh = sfsim("sandbox", "refresh", "uat", "--post-copy", CLASS)
    assert refresh.status == 0
    # Applying production's schedules would replace the ones that the class has just brought back.
    assert "schedule apply" not in refresh.out
    assert '"SandboxSchedules clock' in refresh.prose
    sandbox = Org.open("uat.duckdb")
    sandbox.execute((tmp_path / "my $dir/take-over.apex").read_text())
    assert by_name(sandbox.schedules())[name].timezone == NEW_YORK
    queries = [token.content for token in tokens if token.content.startswith("SELECT")]
    assert [len(sandbox.query(each)) for each in queries] == [2, 1, 2, 0]


def test_scripts_belong_to_a_plan(sfsim):
    sfsim("init")
    assert "add --plan" in sfsim("sandbox", "refresh", "uat", "--scripts", "out").err
    assert sfsim("sandbox", "refresh", "uat", "--plan", "--output", "x.duckdb").status == 2
    assert "needs a template" in sfsim("sandbox", "refresh", "uat", "--plan", "--kind", "partial").err


DAYS = ["*", "1", "2", "15,16", "1,15", "27", "28", "29", "31", "1/5", "L", "L-2", "LW", "15W"]
WEEKDAYS = ["*", "MON-FRI", "SUN", "7", "FRI-MON", "L", "6L", "2#1"]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.sampled_from([(day, "?") for day in DAYS] + [("?", weekday) for weekday in WEEKDAYS]),
    st.sampled_from(["*", "*", "FEB", "1/3"]),
    st.sampled_from(["", "", " 2027-2029"]),
)
def test_moved_days_are_exactly_one_day_away(days, month, year):
    def noons(fields, start_ms):
        return list(islice(fire_times(f"0 0 12 {fields}", ZoneInfo("UTC"), start_ms), 40))

    day_ms, start_ms = 86_400_000, 1_798_761_600_000  # 1 January 2027
    before, same, after = day_fields(f"0 0 12 {days[0]} {month} {days[1]}{year}")
    for step, moved in ((-day_ms, before), (day_ms, after)):
        if moved:
            assert noons(moved, start_ms + step) == [ms + step for ms in noons(same, start_ms)]
