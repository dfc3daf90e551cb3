"""Scheduled flows, scheduled and asynchronous paths, and waits."""

from datetime import timedelta

import pytest
from flows.kit import (
    Ref,
    assign,
    conditions,
    create,
    decide,
    element,
    filters,
    flow,
    named_values,
    on,
    org_of,
    to,
    update,
    variable,
    write_project,
)

from sfsim import Org, Unsupported
from sfsim.analysis import findings, review, tune
from sfsim.analysis.idle import idle_jobs
from sfsim.analysis.jobs import apex_jobs
from sfsim.cli import main
from sfsim.limits.table import Limit
from sfsim.report.html.content import OrgRun
from sfsim.report.html.schedules import schedules_table
from sfsim.report.html.trace_slice import TraceSlice

RECORD = Ref("$Record")
MARK = update("Mark", RECORD, {"Site": "Seen"})
NOTE = create("Note", "Task", {"Subject": Ref("$Record.Name")})


def scheduled(*parts, frequency="Daily", day="2020-01-01", sobject="Account", **more):
    schedule = {"frequency": frequency, "startDate": day, "startTime": "02:30:00.000Z"}
    tests = filters(("Rating", "EqualTo", "Hot")) if sobject else None
    start = {"triggerType": "Scheduled", "schedule": schedule, "object": sobject, "filters": tests}
    return flow("Nightly", start, *parts or [MARK], **more)


def accounts(org, count, **values):
    return org.insert("Account", [{"Name": f"A{n}", "Rating": "Hot"} | values for n in range(count)])


def seen(org):
    return org.query("SELECT COUNT() FROM Account WHERE Site = 'Seen'")


def tasks(org):
    return [row["Subject"] for row in org.query("SELECT Subject FROM Task ORDER BY Id")]


def kinds(org):
    return [each.kind for each in findings(org)]


# Scheduled flows


def test_a_scheduled_flow_runs_its_records_in_batches_of_200_by_the_orgs_clock(tmp_path):
    org = org_of(tmp_path, scheduled(), timezone="Asia/Tokyo")
    accounts(org, 201)
    accounts(org, 1, Rating="Cold")
    assert f"{org.schedules()[0].next_fire.astimezone(org.zone):%H:%M}" == "02:30"
    org.advance("1d")
    batches = [each for each in org.trace.transactions if each.origin.chunk]
    assert [len(each.origin.record_ids) for each in batches] == [200, 1]
    assert [each.usage.used(Limit.DML_STATEMENTS) for each in batches] == [1, 1]
    assert seen(org) == 201
    waiting, ran = apex_jobs(org)
    assert (ran.class_name, ran.status, ran.chunks_done, waiting.status) == (
        "Flow.Nightly",
        "Completed",
        2,
        "Queued",
    )


def test_its_job_is_a_crontrigger_of_type_6_that_takes_no_slot_and_no_apex_job(tmp_path):
    org = org_of(tmp_path, scheduled())
    org.inject("fill-slots")
    accounts(org, 1)
    org.advance("1d")
    (job,) = org.query(
        "SELECT TimesTriggered, CronJobDetail.Name FROM CronTrigger WHERE CronJobDetail.JobType = '6'"
    )
    assert (job["CronJobDetail"]["Name"], job["TimesTriggered"]) == ("Nightly-1", 1)
    assert (org.usage().scheduled_jobs, len(org.schedules()), org.usage().async_executions) == (100, 101, 0)
    assert org.query("SELECT COUNT() FROM AsyncApexJob") == 0


@pytest.mark.parametrize(
    ("frequency", "in_days", "runs"), [("Once", -1, 0), ("Once", 3, 1), ("Daily", 13, 3), ("Weekly", 2, 2)]
)
def test_it_starts_on_its_start_date_and_runs_once_each_time_without_an_object(
    tmp_path, frequency, in_days, runs
):
    org = Org("2027-03-01T12:00:00")
    day = org.now.date() + timedelta(in_days)
    once = create("Note", "Task", {"Subject": "Ran"})
    org.deploy(write_project(tmp_path, scheduled(once, frequency=frequency, day=day, sobject=None)))
    org.advance("15d")
    assert len(tasks(org)) == runs


@pytest.mark.parametrize(("version", "queries"), [(60, 100), (61, 200)])
def test_its_limits_are_asynchronous_from_version_61(tmp_path, version, queries):
    org = org_of(tmp_path, scheduled(apiVersion=version))
    accounts(org, 1)
    assert org.run_batch("Nightly").transactions[-1].usage.maxima[Limit.QUERIES] == queries


def test_a_failed_interview_rolls_its_batch_back_and_the_others_run_again(tmp_path):
    copy_name = update("Mark", RECORD, {"Name": Ref("$Record.Description"), "Site": "Seen"})
    org = org_of(tmp_path, scheduled(create("Note", "Task", {"Subject": "Ran"}, then="Mark"), copy_name))
    accounts(org, 2, Description="Fine")
    accounts(org, 1)
    org.advance("1d")
    assert (seen(org), len(tasks(org))) == (2, 2)
    (failed,) = findings(org)
    assert (failed.kind, failed.subject) == ("failed-chunks", "Flow.Nightly")
    assert "At Flow Nightly, update Mark" in failed.evidence


def test_one_that_selects_nothing_is_named(tmp_path):
    org = org_of(tmp_path, scheduled())
    org.advance("1d")
    (idle,) = idle_jobs(org)
    assert (idle.class_name, idle.query) == ("Flow.Nightly", "SELECT Id FROM Account WHERE Rating = 'Hot'")


def test_the_report_counts_a_scheduled_flows_firings(tmp_path):
    org = org_of(tmp_path, scheduled())
    org.advance("2d")
    table = schedules_table(TraceSlice.of(OrgRun("production", org, [])))
    assert [row[:3] for row in table.rows] == [("Nightly-1", "2", "0")]


def test_an_abort_holds_until_a_deployment_and_a_draft_is_not_scheduled(tmp_path):
    org = org_of(tmp_path, scheduled())
    org.abort("Nightly-1")
    assert org.schedules() == []
    org.deploy(tmp_path)
    org.deploy(tmp_path)
    assert [each.name for each in org.schedules()] == ["Nightly-1"]
    org.deploy(write_project(tmp_path, scheduled(status="Draft")))
    org.advance("2d")
    assert (org.schedules(), findings(org)) == ([], [])


def test_a_refresh_loses_its_job_and_a_schedule_file_leaves_it_alone(tmp_path):
    org = org_of(tmp_path / "project", scheduled())
    (tmp_path / "jobs.yaml").write_text(org.export_schedules())
    assert not any(each.differs for each in org.apply_schedules(tmp_path / "jobs.yaml"))
    sandbox = org.refresh_sandbox("uat")
    assert (sandbox.schedules(), kinds(sandbox)) == ([], ["lost-in-refresh"])
    sandbox.deploy(tmp_path / "project")
    assert kinds(sandbox) == []


def test_one_that_cannot_run_stops_the_clock_until_it_is_left_out(tmp_path):
    org = org_of(tmp_path, scheduled(element("screens", "Ask")))
    accounts(org, 1)
    with pytest.raises(Unsupported, match="Nightly"):
        org.advance("1d")
    org.configure(leave_out=["Nightly"])
    org.advance("1d")
    assert [each.name for each in org.trace.reached.since(0)] == ["Nightly"]


def test_tuning_tries_no_size_above_200(tmp_path):
    org = org_of(tmp_path, scheduled())
    accounts(org, 3)
    assert [trial.size for trial in tune(org, "Nightly").trials] == [200]
    assert tune(org, "Flow.Nightly").recommended == 200


# Paths


def with_path(path, sobject="Account", tests=(("Rating", "EqualTo", "Hot"),), last=NOTE):
    paths = {"name": "Later", "connector": to(last[1]["name"])} | path
    start = on(
        sobject, filters=filters(*tests), doesRequireRecordChangedToMeetCriteria=True, scheduledPaths=paths
    )
    return flow("Follow_Up", start, assign("Now", ("text", "Assign", "x")), last, variable("text"))


IN_AN_HOUR = {"timeSource": "RecordTriggerEvent", "offsetNumber": 1, "offsetUnit": "Hours"}
BEFORE_CLOSING = {
    "timeSource": "RecordField",
    "recordField": "CloseDate",
    "offsetNumber": -2,
    "offsetUnit": "Days",
}
AT_ONCE = {"pathType": "AsyncAfterCommit"}


def test_a_scheduled_path_runs_later_in_its_batch_size_as_the_user_who_saved(tmp_path):
    org = org_of(tmp_path, with_path(IN_AN_HOUR | {"maxBatchSize": 2}))
    user_id = org.create_user("Pat Lee")
    org.insert("Account", [{"Name": name, "Rating": "Hot"} for name in "ABC"], user=user_id)
    org.advance("59m")
    assert tasks(org) == []
    org.advance("2m")
    assert tasks(org) == ["A", "B", "C"]
    later = [each for each in org.trace.transactions if each.origin.class_name == "Flow.Follow_Up"]
    assert [(len(each.origin.record_ids), each.user_id) for each in later] == [(2, user_id), (1, user_id)]


def test_it_is_cancelled_when_its_record_stops_meeting_the_conditions_or_is_deleted(tmp_path):
    org = org_of(tmp_path, with_path(IN_AN_HOUR))
    cooled, deleted, renamed = accounts(org, 3)
    org.update("Account", [{"Id": cooled, "Rating": "Cold"}, {"Id": renamed, "Name": "Renamed"}])
    org.delete([deleted])
    org.advance("2h")
    assert tasks(org) == ["Renamed"]


def test_it_moves_with_its_date_field_and_waits_in_the_org_file(tmp_path):
    org = org_of(
        tmp_path / "project", with_path(BEFORE_CLOSING, "Opportunity", [("Name", "EqualTo", "Deal")])
    )
    today = org.now.date()
    deal = {"Name": "Deal", "StageName": "Prospecting", "CloseDate": today + timedelta(30)}
    (deal_id,) = org.insert("Opportunity", [deal])
    org.update("Opportunity", [{"Id": deal_id, "CloseDate": today + timedelta(5)}])
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    org.advance("31d")
    (task,) = org.query("SELECT CreatedDate FROM Task")
    assert f"{task['CreatedDate']:%F %H:%M}" == f"{today + timedelta(3)} 00:00"


def test_an_asynchronous_path_runs_after_each_commit_and_reads_the_record_again(tmp_path):
    org = org_of(tmp_path, with_path(AT_ONCE))
    (key,) = accounts(org, 1)
    org.update("Account", [{"Id": key, "Rating": "Cold"}])
    org.update("Account", [{"Id": key, "Rating": "Hot", "Name": "Latest"}])
    assert tasks(org) == []
    org.advance("1s")
    assert tasks(org) == ["Latest", "Latest"]


def test_a_path_that_fails_is_an_error_of_its_flow(tmp_path):
    org = org_of(tmp_path, with_path(AT_ONCE, last=create("Nameless", "Account")))
    accounts(org, 1)
    org.advance("5h")
    assert {(each.kind, each.subject) for each in findings(org)} == {("failed-job", "Flow.Follow_Up")}
    assert sum(each.failure is not None for each in org.trace.transactions) == 5


def test_a_path_of_a_flow_that_was_switched_off_is_reported(tmp_path):
    org = org_of(tmp_path, with_path(IN_AN_HOUR))
    accounts(org, 1)
    file = tmp_path / "flows/Follow_Up.flow-meta.xml"
    file.write_text(file.read_text().replace("Active", "Obsolete"))
    org.deploy(tmp_path)
    org.advance("2h")
    assert (tasks(org), kinds(org)) == ([], ["failed-job"])


def test_results_name_what_still_waits(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    org = org_of(tmp_path / "project", with_path(IN_AN_HOUR), scheduled())
    accounts(org, 2)
    org.save("org.duckdb")
    for command, text in {
        "batch run Nightly": "not tried: Flow.Follow_Up (2 scheduled paths)",
        "advance 1m": "Not ended yet: Flow.Follow_Up (2)",
        "jobs": "Flow.Follow_Up 2 scheduled paths",
        "sandbox refresh uat": "2 scheduled paths of Flow.Follow_Up",
    }.items():
        main(command.split())
        assert text in " ".join(capsys.readouterr().out.split())


def test_a_run_is_not_ok_if_the_paths_of_its_last_chunk_fail(tmp_path):
    failing = with_path(AT_ONCE, tests=[("Site", "EqualTo", "Seen")], last=create("Nameless", "Account"))
    org = org_of(tmp_path, failing, scheduled())
    accounts(org, 1)
    found = review(org, org.run_batch("Nightly"))
    assert (found.run.ok, found.ok, found.other_causes[0].subject) == (True, False, "Flow.Follow_Up")


# Waits, and a process's scheduled actions


def event(name, target, kind="AlarmEvent", tests=(), **inputs):
    given = {"conditions": conditions(*tests), "inputParameters": named_values(inputs)}
    return {"name": name, "eventType": kind, "connector": to(target)} | given


def process(wait_event):
    """As Process Builder writes it: a save that fails the criteria names the wait in cancelWaits."""
    settings = {"ObjectType": "Opportunity", "TriggerType": "onAllChanges"}
    return flow(
        "Remind",
        None,
        decide(
            "Is_Open", ("myVariable_current.StageName", "EqualTo", "Prospecting"), yes="myWait", no="Cancel"
        ),
        assign("Cancel", ("cancelWaits", "Add", "myWait")),
        element("waits", "myWait", waitEvents=wait_event),
        create("Note", "Task", {"Subject": Ref("myVariable_current.Name")}),
        variable("cancelWaits", many=True),
        variable("myVariable_current", "Opportunity"),
        variable("myVariable_old", "Opportunity"),
        processType="Workflow",
        processMetadataValues=named_values(settings),
    )


DAY_BEFORE_CLOSING = event(
    "Due",
    "Note",
    "DateRefAlarmEvent",
    TimeTableColumnEnumOrId="Opportunity",
    TimeFieldColumnEnumOrId="CloseDate",
    EntityObjectId=Ref("myVariable_current.Id"),
    TimeOffset=-1,
    TimeOffsetUnit="Days",
)


def test_a_processs_scheduled_action_follows_its_record(tmp_path):
    org = org_of(tmp_path, process(DAY_BEFORE_CLOSING))
    today = org.now.date()
    deal = {"StageName": "Prospecting", "CloseDate": today + timedelta(9)}
    _, won, moved = org.insert("Opportunity", [deal | {"Name": name} for name in ("Kept", "Won", "Moved")])
    org.update("Opportunity", [{"Id": won, "StageName": "Closed Won"}])
    org.update("Opportunity", [{"Id": moved, "CloseDate": today + timedelta(3)}])
    org.advance("4d")
    assert tasks(org) == ["Moved"]
    org.advance("9d")
    assert tasks(org) == ["Moved", "Kept"]


def test_a_wait_resumes_at_its_earliest_event_with_its_variables_after_the_org_is_reopened(tmp_path):
    now = Ref("$Flow.CurrentDateTime")
    events = [
        event("Late", None, AlarmTime=now, TimeOffset=2, TimeOffsetUnit="Days"),
        event("Never", None, tests=[("text", "EqualTo", "other")], AlarmTime=now),
        event("Soon", "Pause_Again", AlarmTime=now, TimeOffset=0.5, TimeOffsetUnit="Hours"),
    ]
    parts = (
        assign("Keep", ("text", "Assign", Ref("$Record.Name")), then="Pause"),
        element("waits", "Pause", waitEvents=events),
        element(
            "waits",
            "Pause_Again",
            waitEvents={"offset": 10, "offsetUnit": "Minutes", "connector": to("Note")},
        ),
        create("Note", "Task", {"Subject": "{!text} {!Soon} {!Late}"}),
        variable("text"),
    )
    org = org_of(tmp_path / "project", scheduled(*parts, frequency="Once"))
    accounts(org, 2)
    org.run_batch("Nightly")
    org.advance("39m")
    org.save(tmp_path / "org.duckdb")
    assert tasks(org) == []
    org = Org.open(tmp_path / "org.duckdb")
    org.advance("5m")
    assert tasks(org) == ["A0 true false", "A1 true false"]


TEST = """@isTest class LaterTest {
    @isTest static void run() {
        Test.startTest();
        insert new Account(Name = 'Path', Rating = 'Hot');
        insert new Opportunity(Name = 'Action', StageName = 'Prospecting', CloseDate = Date.today() + 90);
        Assert.areEqual(0, [SELECT COUNT() FROM Task]);
        Test.stopTest();
        Assert.areEqual('Action', [SELECT Subject FROM Task].Subject);
    }
}"""


@pytest.mark.parametrize("path", [IN_AN_HOUR, AT_ONCE])
def test_stop_test_runs_scheduled_actions_but_no_paths(tmp_path, path):
    """Documented in the Spring '19 release notes for actions; reported for paths."""
    org = org_of(tmp_path, with_path(path), process(DAY_BEFORE_CLOSING), {"classes/LaterTest.cls": TEST})
    (result,) = org.run_tests()
    assert result.outcome == "passed", result
