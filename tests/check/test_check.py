"""Expected figures follow from the documented limits: 200 queries, 150 saves, 10,000 saved rows."""

from pathlib import Path

import pytest
from flows import kit
from support import contents, write_files

from sfsim import Org
from sfsim.check import check

NOW = "2026-06-17T10:00:00"
ALL_ACCOUNTS = "SELECT Id, Name FROM Account"


def batch(name, work, query=ALL_ACCOUNTS, members="", also=""):
    """Its `work` stands on line 5."""
    return f"""public class {name} implements Database.Batchable<SObject>{also} {{ {members}
        public Database.QueryLocator start(Database.BatchableContext c) {{
            return Database.getQueryLocator([{query}]); }}
        public void execute(Database.BatchableContext c, List<SObject> scope) {{
            {work}
        }}
        public void finish(Database.BatchableContext c) {{}}
    }}"""


def project(folder, files=None, **classes):
    sources = {f"classes/{name}.cls": text for name, text in classes.items()}
    return write_files(folder / "project", sources | (files or {}))


def org_of(folder, files=None, **classes):
    org = Org(NOW)
    org.deploy(project(folder, files, **classes), accept_errors=True)
    return org


def checked(folder, files=None, **classes):
    return {job.name: job for job in check(org_of(folder, files, **classes))}


def breaks(job, what):
    return [each for each in job.breaks_at if each.what.startswith(what)]


SAVE_EACH = "for (SObject each : scope) { update each; }"
SAVE_CONTACTS = "update [SELECT Id FROM Contact WHERE AccountId IN :scope];"


def test_a_save_for_each_record_fails_on_its_line_and_a_smaller_size_is_safe(tmp_path):
    job = checked(tmp_path, Job=batch("Job", SAVE_EACH))["Job"]
    assert (job.verdict, job.size, job.recommended, job.line) == ("fails", 200, 100, 5)
    assert "Too many DML statements: 151" in job.error


def test_one_query_for_each_of_200_records_leaves_no_headroom(tmp_path):
    work = "for (SObject each : scope) { Object all = [SELECT Id FROM Case WHERE AccountId = :each.Id]; }"
    job = checked(tmp_path, Job=batch("Job", work))["Job"]
    assert (job.verdict, job.used, job.recommended) == ("low_headroom", 200, 100)


@pytest.mark.parametrize(
    "starter",
    [
        "void go() { Database.executeBatch(new Job(), 50); }",
        "static final Integer SIZE = 50; void go() { Job j = new Job(); Database.executeBatch(j, SIZE); }",
        "void go() { Database.executeBatch(new Job(), Test.isRunningTest() ? 200 : 50); }",
        "void go() { if (!Test.isRunningTest()) { Database.executeBatch(new Job(), 50); } "
        "else { Database.executeBatch(new Job()); } }",
        "void go() { Integer size = 50; if (Test.isRunningTest()) { size = 200; } "
        "Database.executeBatch(new Job(), size); }",
        "void go() { System.scheduleBatch(new Job(), 'Later', 5, 50); }",
        "public class Nightly implements Schedulable { public void execute(SchedulableContext c) "
        "{ Database.executeBatch(new Job(), Integer.valueOf('50')); } }",
    ],
)
def test_the_size_is_the_one_that_code_outside_tests_gives(tmp_path, starter):
    test = "@IsTest class JobTest { @IsTest static void runs() { Database.executeBatch(new Job(), 2000); } }"
    classes = {
        "Job": batch("Job", SAVE_EACH),
        "Starter": f"public class Starter {{ {starter} }}",
        "JobTest": test,
    }
    job = checked(tmp_path, **classes)["Job"]
    assert (job.verdict, job.size) == ("passes", 50)
    assert [(each.count, each.location.line) for each in breaks(job, "records in a chunk")] == [(151, 5)]


def test_children_per_parent_are_grown_until_a_run_fails(tmp_path):
    job = checked(tmp_path, Job=batch("Job", SAVE_CONTACTS))["Job"]
    found, second, *_ = breaks(job, "Contact records per Account")
    assert job.verdict == "passes"
    assert (found.count, found.limit, found.confirmed, found.location.line) == (51, "DML rows", True, 5)
    assert (second.count, second.limit, second.confirmed) == (251, "Query rows", False)


def test_state_that_grows_is_projected_to_its_line(tmp_path):
    work = "for (SObject each : scope) { seen.add(each.Id); } update scope;"
    source = batch("Job", work, members="List<Id> seen = new List<Id>();", also=", Database.Stateful")
    first = checked(tmp_path, Job=source)["Job"].breaks_at[0]
    assert (first.what, first.confirmed, first.location.line) == ("records", False, 5)
    assert 100_000 < first.count < 400_000  # an Id takes about 20 of a stored job's 6 million characters


def test_the_daily_allowance_bounds_the_records(tmp_path):
    job = checked(
        tmp_path, Job=batch("Job", "update scope;", members="void go() { Database.executeBatch(this, 1); }")
    )
    assert [each.count for each in job["Job"].breaks_at if "Daily" in each.limit] == [250_000 - 2 + 1]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT Id FROM Opportunity WHERE IsWon = true AND Amount > 500 AND CloseDate = LAST_MONTH",
        "SELECT Id FROM Contact WHERE Account.Name LIKE 'A%' AND Email != null AND CreatedDate < LAST_YEAR",
        "SELECT Id FROM Account WHERE Id IN (SELECT AccountId FROM Case WHERE Status = 'Escalated')",
        "SELECT Id FROM Lead WHERE (NOT Status LIKE 'Open%') AND (Company = 'A b' OR Company = null)",
        "SELECT Id FROM Account WHERE Big__c = true",
    ],
)
def test_rows_are_made_for_a_filter(tmp_path, query):
    formula = "<type>Checkbox</type><formula>AND(AnnualRevenue &gt; 5000, Parent.Site = 'HQ')</formula>"
    files = {"objects/Account/fields/Big__c.field-meta.xml": f"<CustomField>{formula}</CustomField>"}
    job = checked(tmp_path, files, Job=batch("Job", SAVE_EACH, query))["Job"]
    assert (job.verdict, job.data_from) == ("fails", ("queries",))


def test_made_rows_please_validation_rules_and_copies_keep_keys_unique(tmp_path):
    rule = "<active>true</active><errorConditionFormula>ISBLANK(Key__c)</errorConditionFormula>"
    files = {
        "objects/Account/fields/Key__c.field-meta.xml": "<CustomField><type>Text</type><length>9</length>"
        "<unique>true</unique></CustomField>",
        "objects/Account/validationRules/Keyed.validationRule-meta.xml": f"<ValidationRule>{rule}"
        "<errorMessage>No key</errorMessage></ValidationRule>",
    }
    (job,) = check(org_of(tmp_path, files, Job=batch("Job", "update scope;")), keep=True)
    assert job.verdict == "passes"
    assert len({row["Key__c"] for row in job.reproduction.org.query("SELECT Key__c FROM Account")}) == 200


CALLING = """public class Sync implements Queueable, Database.AllowsCallouts {
    List<Id> ids;
    public Sync(List<Id> ids, Sync.Token token) { this.ids = token.isValid ? ids : null; }
    public class Token { public Boolean isValid; }
    public void execute(QueueableContext c) {
        for (Id each : ids) {
            HttpRequest request = new HttpRequest();
            request.setEndpoint('https://example.com/items/' + each);
            request.setMethod('GET');
            System.assertEquals('fine', new Http().send(request).getBody());
        }
    }
}"""
CALLING_TEST = """@IsTest class SyncTest {
    class Fine implements HttpCalloutMock {
        public HttpResponse respond(HttpRequest request) {
            HttpResponse response = new HttpResponse();
            response.setStatusCode(200);
            response.setBody('fine');
            return response;
        }
    }
    @IsTest static void runs() {
        Account one = new Account(Name = 'One');
        insert one;
        Test.setMock(HttpCalloutMock.class, new Fine());
        Sync.Token token = new Sync.Token();
        token.isValid = true;
        Test.startTest();
        System.enqueueJob(new Sync(new List<Id>{one.Id}, token));
        Test.stopTest();
    }
}"""


def test_a_test_gives_its_arguments_and_mock_and_the_kept_org_shows_the_failure(tmp_path):
    (job,) = check(org_of(tmp_path, Sync=CALLING, SyncTest=CALLING_TEST), keep=True)
    assert (job.verdict, job.line, job.data_from) == ("fails", 10, ("test",))
    assert "answer to a callout" not in [each.kind for each in job.disclosure.assumed]
    job.reproduction.org.advance(job.reproduction.advance)
    assert job.reproduction.org.trace.transactions[-1].failure.message == "Too many callouts: 101"


def test_users_are_multiplied_with_the_records_through_which_they_are_found(tmp_path):
    source = batch("Job", SAVE_EACH, "SELECT Id FROM User WHERE Id IN :owners()").replace(
        "public void finish",
        """static Set<Id> owners() {
            Set<Id> ids = new Set<Id>();
            for (Account each : [SELECT OwnerId FROM Account]) { ids.add(each.OwnerId); }
            return ids;
        }
        public void finish""",
    )
    job = checked(tmp_path, Job=source)["Job"]
    assert (job.verdict, job.limit) == ("fails", "DML statements")


def test_work_that_tests_skip_is_run(tmp_path):
    job = checked(tmp_path, Job=batch("Job", f"if (!Test.isRunningTest()) {{ {SAVE_EACH} }}"))["Job"]
    assert job.verdict == "fails"


def test_a_limit_in_what_a_chunk_enqueues_fails_the_batch(tmp_path):
    later = f"""public class Later implements Queueable {{
        public List<SObject> scope;
        public void execute(QueueableContext c) {{ {SAVE_EACH} }}
    }}"""
    work = "Later later = new Later(); later.scope = scope; System.enqueueJob(later);"
    job = checked(tmp_path, Job=batch("Job", work), Later=later)["Job"]
    assert (job.verdict, job.location.name, job.starts) == ("fails", "Later.execute", ("Later",))


@pytest.mark.parametrize(
    "work",
    [
        f"update scope;\nif (scope[0].get('Name') == Label.Secret + '?') {{ {SAVE_EACH} }}",
        "try { update scope; String none; none.length(); } catch (Exception e) {}",
        "Integer count = scope.size();",
    ],
)
def test_a_run_that_proves_little_is_partial(tmp_path, work):
    assert checked(tmp_path, Job=batch("Job", work))["Job"].verdict == "partial"


def test_a_call_in_a_loop_that_never_ran_keeps_a_job_from_passing(tmp_path):
    helper = "public class Helper { public static void save(SObject one) { update one; } }"
    work = "update scope;\nfor (SObject each : scope) { if (each.get('Name') == 'Rare')\nHelper.save(each); }"
    job = checked(tmp_path, Job=batch("Job", work), Helper=helper)["Job"]
    assert (job.verdict, [each.line for each in job.unreached]) == ("partial", [7, 1])


def with_service(folder, body, members="", **classes):
    service = f"public class Service {{ {members}\n public void run(List<Account> scope) {{\n{body} }} }}"
    return checked(folder, Job=batch("Job", "new Service().run(scope);"), Service=service, **classes)["Job"]


RARELY = "if (Date.today().day() == 1)"
UNIT_OF_WORK = """public class Unit {
    List<SObject> changed = new List<SObject>(), removed = new List<SObject>();
    public void change(List<SObject> all) { changed.addAll(all); }
    public void remove(List<SObject> all) { removed.addAll(all); }
    public void save() {
        update changed;
        if (!removed.isEmpty()) { delete removed; } } }"""
LOGGER = """public class AppLogger { static List<Task> notes = new List<Task>();
    public static void note() { notes.add(new Task()); }
    public static void flush() { insert notes; } }"""
STEPS = """public class Steps { public interface Step { void run(List<Account> all); }
    public class Loader { List<Lead> all = [SELECT Id FROM Lead]; }
    public class Usual implements Step { public void run(List<Account> all) { update all; } }
    public class Other implements Step { public void run(List<Account> all) { delete all; } } }"""


@pytest.mark.parametrize(
    ("body", "unreached"),
    [
        (f"update scope; {RARELY}\n insert new Task();", ["Service.run"]),
        (f"Unit u = new Unit(); u.change(scope); {RARELY} u.remove(scope); u.save();", ["Service.run"]),
        ("Unit u = new Unit(); u.change(new List<Lead>()); u.save();", ["Unit.save", "Unit.save"]),
        (
            f"Steps.Step s = new Steps.Usual(); {RARELY} s = new Steps.Other(); s.run(scope);",
            ["Steps.Other.run"],
        ),
        (f"update scope; for (Account each : scope) {{ {RARELY}\n AppLogger.flush(); }}", ["Service.run"]),
        (
            f"update scope; {RARELY} {{ if (own == null) {{ own = [SELECT Id FROM Lead]; }} }}",
            ["Service.run"],
        ),
        (f"update scope; {RARELY} new Steps.Loader();", ["Steps.Loader.<init>"]),
        ("Unit u = new Unit(); u.change(scope); u.save();", []),
        ("update scope; AppLogger.flush();", []),
        (f"update scope; {RARELY} {{ if (known == null) {{ known = [SELECT Id FROM Lead]; }} }}", []),
        (f"update scope; {RARELY} {{ insert new Task(); throw new MathException(); }}", []),
    ],
)
def test_work_counts_in_whichever_class_it_is_written(tmp_path, body, unreached):
    job = with_service(
        tmp_path,
        body,
        "static List<Lead> known; List<Lead> own;",
        Unit=UNIT_OF_WORK,
        AppLogger=LOGGER,
        Steps=STEPS,
    )
    assert [each.name for each in job.unreached] == unreached
    assert job.verdict == ("partial" if unreached else "passes")


def test_data_is_made_to_reach_an_email_in_a_service(tmp_path):
    body = """for (Account each : [SELECT Industry FROM Account WHERE Id IN :scope]) {
        if (each.Industry != 'Energy') { continue; }
        Messaging.SingleEmailMessage mail = new Messaging.SingleEmailMessage();
        mail.setToAddresses(new List<String>{ 'someone@example.com' }); mail.setPlainTextBody('Hello');
        Messaging.sendEmail(new List<Messaging.Email>{ mail }); }"""
    assert "Too many Email Invocations: 11" in with_service(tmp_path, body).error


@pytest.mark.parametrize(("result", "verdict"), [("SUCCESS", "fails"), ("UNHANDLED_EXCEPTION", "passes")])
def test_a_finalizer_is_run(tmp_path, result, verdict):
    source = f"""public class Job implements Queueable, Finalizer {{
        List<Account> scope;
        public void execute(QueueableContext c) {{ scope = [{ALL_ACCOUNTS}]; System.attachFinalizer(this); }}
        public void execute(FinalizerContext c) {{
            if (c.getResult() == ParentJobResult.{result}) {{ {SAVE_EACH} }} }} }}"""
    assert checked(tmp_path, Job=source)["Job"].verdict == verdict


def test_a_future_method_that_a_schedulable_calls_is_run(tmp_path):
    later = (
        f"public class Later {{ @future public static void run() {{ List<Account> scope = [{ALL_ACCOUNTS}];"
    )
    nightly = "public class Nightly implements Schedulable { public void execute(SchedulableContext c) {"
    job = checked(tmp_path, Later=f"{later} {SAVE_EACH} }} }}", Nightly=nightly + " Later.run(); } }")[
        "Nightly"
    ]
    assert (job.verdict, job.location.name) == ("fails", "Later.run")


def test_one_bad_job_costs_only_its_own_row(tmp_path):
    pages = (
        "while (true) { HttpRequest r = new HttpRequest(); r.setEndpoint('https://example.com'); "
        "r.setMethod('GET'); new Http().send(r); }"
    )
    jobs = checked(
        tmp_path,
        Throws=batch("Throws", "String none; none.length();"),
        Lacks=batch("Lacks", "Elsewhere.run();"),
        Pages=batch("Pages", pages, also=", Database.AllowsCallouts"),
        Broken="public class Broken implements Queueable { void (",
        Good=batch("Good", "update scope;"),
    )
    assert [(name, job.verdict) for name, job in jobs.items()] == [
        *((name, "not_run") for name in ("Broken", "Lacks", "Pages", "Throws")),
        ("Good", "passes"),
    ]
    assert ("NullPointerException" in jobs["Throws"].error, jobs["Throws"].line) == (True, 5)


def test_real_volumes_stand_beside_the_breaking_point_and_the_org_is_unchanged(tmp_path):
    org = org_of(
        tmp_path, Job=batch("Job", SAVE_CONTACTS, members="void go() { Database.executeBatch(this, 2); }")
    )
    accounts = org.insert("Account", [{"Name": f"Account {n}"} for n in range(10)])
    for pause in ("100d", "1d"):
        org.insert("Contact", [{"LastName": "C", "AccountId": each} for each in accounts for _ in range(50)])
        org.advance(pause)
    org.database.snapshot()
    before = contents(org)
    (job,) = check(org, has_real_data=True)
    found = breaks(job, "Contact")[0]
    assert (job.data_from, found.count, found.actual) == (("org",), 5_001, 100)
    assert (found.reached_on - org.now.date()).days == round((5_001 - 100) * 90 / 50)
    assert contents(org) == before


def test_a_scheduled_flow_that_saves_in_a_loop_breaks_on_that_element(tmp_path):
    schedule = {"frequency": "Daily", "startDate": "2020-01-01", "startTime": "02:30:00.000Z"}
    hot = kit.filters(("Rating", "EqualTo", "Hot"))
    nightly = kit.flow(
        "Nightly",
        {"triggerType": "Scheduled", "schedule": schedule, "object": "Account", "filters": hot},
        kit.get(
            "People", "Contact", ("AccountId", "EqualTo", kit.Ref("$Record.Id")), first=False, then="Each"
        ),
        kit.loop("Each", "People", "Note"),
        kit.create("Note", "Task", {"Subject": "Call"}, then="Each"),
    )
    (job,) = check(kit.org_of(tmp_path, nightly))
    first = job.breaks_at[0]
    assert (job.name, job.verdict, job.size) == ("Flow.Nightly", "passes", 200)
    assert (first.count, first.limit, first.location.name.split()[-1]) == (51, "DML rows", "Note")


def test_the_command_gives_the_same_json_twice_and_exits_by_the_worst_verdict(sfsim, tmp_path):
    folder = str(project(tmp_path, Bad=batch("Bad", SAVE_EACH), Good=batch("Good", "update scope;")))
    first, second = sfsim("check", folder, "--json"), sfsim("check", folder, "--json")
    assert (first.status, first.out) == (1, second.out)
    assert [(job["name"], job["verdict"]) for job in first.json["jobs"]] == [
        ("Bad", "fails"),
        ("Good", "passes"),
    ]
    assert sfsim("check", folder, "--job", "good").status == 0
    assert "did you mean Good?" in sfsim("check", folder, "--job", "Goood").err


def test_a_folder_without_jobs_says_so(sfsim, tmp_path):
    result = sfsim("check", str(project(tmp_path, Plain="public class Plain {}")))
    assert (result.status, "There are no jobs here" in result.prose) == (0, True)


def lines_of(job, what):
    return [(each.count, each.limit, each.location.line) for each in breaks(job, what) if each.location]


def sized(size):
    return f"void go() {{ Database.executeBatch(this, {size}); }}"


QUERY_EACH = "for (SObject each : scope) { Object all = [SELECT Id FROM Case WHERE AccountId = :each.Id]; }"


@pytest.mark.parametrize(("size", "verdict"), [(10, "passes"), (70, "low_headroom"), (200, "fails")])
def test_every_limit_and_line_that_grows_is_reported(tmp_path, size, verdict):
    work = "\n".join([SAVE_EACH, QUERY_EACH, SAVE_EACH])
    job = checked(tmp_path, Job=batch("Job", work, members=sized(size)))["Job"]
    assert job.verdict == verdict
    assert lines_of(job, "records in a chunk")[:3] == [
        (76, "DML statements", 5),
        (151, "DML statements", 7),  # once line 5 is mended
        (201, "SOQL queries", 6),
    ]


def test_a_failing_job_without_chunks_gets_its_breaking_volume_and_its_own_line(tmp_path):
    helper = "public class Helper {\n public static void save(SObject one) { update one; } }"
    nightly = f"""public class Nightly implements Schedulable {{ public void execute(SchedulableContext c) {{
        List<Account> scope = [{ALL_ACCOUNTS}];
        for (Account each : scope) {{ Helper.save(each); }} }} }}"""
    job = checked(tmp_path, Nightly=nightly, Helper=helper)["Nightly"]
    assert (job.verdict, job.location.name, job.called_from.line) == ("fails", "Helper.save", 3)
    assert (job.breaks_at[0].count, job.breaks_at[0].confirmed) == (151, True)


@pytest.mark.parametrize("fails_after", ["seen.size() > 300", "seen.size() - scope.size() > 20"])
def test_each_growing_field_is_reported_behind_an_earlier_limit(tmp_path, fails_after):
    work = """for (SObject each : scope) { seen.add(each.Id); }
        for (SObject each : scope) { notes.add('x'.repeat(60)); }
        update scope; if (LATE) { for (Integer i = 0; i < 200; i++) { update scope[0]; } }"""
    work = work.replace("LATE", fails_after)
    members = "List<Id> seen = new List<Id>(); List<String> notes = new List<String>();"
    job = checked(tmp_path, Job=batch("Job", work, members=members, also=", Database.Stateful"))["Job"]
    assert [line for _, _, line in lines_of(job, "records")][:1] == [7]
    assert [line for _, limit, line in lines_of(job, "records") if "Stateful" in limit] == [6, 5]


def test_a_break_beyond_the_limit_of_its_query_is_told_as_such(sfsim, tmp_path):
    folder = str(project(tmp_path, Job=batch("Job", SAVE_EACH, f"{ALL_ACCOUNTS} LIMIT 20")))
    result = sfsim("check", folder)
    assert result.status == 0
    assert "LIMIT 20. Without that, it would break at 151 records in a chunk" in result.prose
    assert "Job had no full chunk" in result.prose


CALL = "HttpRequest r = new HttpRequest(); r.setEndpoint('https://example.com'); r.setMethod('GET');"
CALL += " new Http().send(r);"


@pytest.mark.parametrize("call", [CALL, f"try {{ {CALL} }} catch (Exception e) {{}}"])
def test_a_callout_after_a_save_fails_on_the_save(tmp_path, call):
    source = batch("Job", f"update scope;\n{call}", also=", Database.AllowsCallouts")
    job = checked(tmp_path, Job=source)["Job"]
    assert (job.verdict, job.line, job.recommended) == ("fails", 5, None)
    assert "uncommitted work pending" in job.error


@pytest.mark.parametrize(("is_mocked", "expected"), [(True, ("fails", 1)), (False, ("not_run", None))])
def test_a_save_between_callouts_is_blamed_only_if_the_answers_are_not_made_up(tmp_path, is_mocked, expected):
    work = f"for (SObject each : scope) {{ {CALL} update each; }}"
    org = org_of(tmp_path, Job=batch("Job", work, also=", Database.AllowsCallouts"))
    if is_mocked:
        org.mock_callout("https://example.com", body="fine")
    (job,) = check(org)
    assert (job.verdict, job.recommended) == expected


def test_a_lookup_of_one_record_is_not_taken_for_the_most_that_a_job_selects(tmp_path):
    nightly = f"""public class Nightly implements Schedulable {{ public void execute(SchedulableContext c) {{
        List<Account> scope = [{ALL_ACCOUNTS}];
        Account first = [SELECT Id FROM Account WHERE Id = :scope[0].Id LIMIT 1];
        update scope; }} }}"""
    job = checked(tmp_path, Nightly=nightly)["Nightly"]
    assert lines_of(job, "records")[0] == (10_001, "DML rows", 4)


def test_the_page_shows_later_breaks_and_no_empty_heading(sfsim, tmp_path):
    folder = str(project(tmp_path, Job=batch("Job", f"{SAVE_EACH}\n{QUERY_EACH}")))
    sfsim("check", folder, "--report", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Then breaks at 201 records in a chunk" in page
    assert "What this verdict rests on" not in page


def test_a_callout_after_logging_an_error_in_the_data_is_not_blamed_on_the_job(tmp_path):
    logger = "public class Log { public static void error() { insert new Task(Subject = 'Error'); } }"
    work = f"if (((Account) scope[0]).Name != Label.Known + '?') {{ Log.error(); }}\n{CALL}"
    job = checked(tmp_path, Job=batch("Job", work, also=", Database.AllowsCallouts"), Log=logger)["Job"]
    assert (job.verdict, "uncommitted work" in job.error) == ("not_run", True)


# Work outside the job's own class, and trouble that a smaller size does not mend

TWO_QUERIES = "Object one = [SELECT Id FROM Case]; Object other = [SELECT Id FROM Lead];"


def with_trigger(folder, body):
    files = {"triggers/Follow.trigger": f"trigger Follow on Account (after update) {{\n{body}\n}}"}
    return checked(folder, files, Job=batch("Job", "update scope;"))["Job"]


@pytest.mark.parametrize(
    "body",
    [
        f"for (Account each : Trigger.new) {{ if (each.Industry == 'Energy') {{ {TWO_QUERIES} }} }}",
        "for (Contact each : [SELECT Id FROM Contact WHERE AccountId IN :Trigger.new]) { update each; }",
        "List<Id> ids = new List<Id>(); for (Account a : Trigger.new) { if (a.Site == 'HQ') ids.add(a.Id); }"
        f"if (!ids.isEmpty()) {{ for (Id each : ids) {{ {TWO_QUERIES} }} }}",
    ],
)
def test_data_is_made_to_reach_work_in_a_triggers_loop(tmp_path, body):
    job = with_trigger(tmp_path, body)
    assert (job.verdict, Path(job.file).name, job.line) == ("fails", "Follow.trigger", 2)


def test_data_is_made_for_a_trigger_that_sets_off_another(tmp_path):
    files = {
        "triggers/A.trigger": "trigger A on Account (after update) { "
        "update [SELECT Id FROM Contact WHERE AccountId IN :Trigger.new]; }",
        "triggers/C.trigger": "trigger C on Contact (after update) { "
        f"for (Contact c : Trigger.new) {{ {TWO_QUERIES} }} }}",
    }
    assert checked(tmp_path, files, Job=batch("Job", "update scope;"))["Job"].location.name == "C"


def test_a_trigger_frameworks_handlers_need_not_do_all_their_work(tmp_path):
    body = "for (SObject each : new List<Task>{ new Task() }) { Handler.run(Trigger.new); }"
    handler = "public class Handler { public static void run(List<SObject> all) { "
    handler += "if (Trigger.isDelete) insert new Task(); } }"
    files = {"triggers/Follow.trigger": f"trigger Follow on Account (after update) {{ {body} }}"}
    assert (
        checked(tmp_path, files, Job=batch("Job", "update scope;"), Handler=handler)["Job"].verdict
        == "passes"
    )


def test_work_in_a_triggers_loop_that_never_ran_is_listed(tmp_path):
    body = f"for (Account each : Trigger.new) {{ if (Date.today().day() == 1) {{ {TWO_QUERIES} }} }}"
    job = with_trigger(tmp_path, body)
    assert (job.verdict, [(each.name, each.line) for each in job.unreached]) == ("partial", [("Follow", 2)])


@pytest.mark.parametrize(
    "body",
    [
        f"if (Trigger.isInsert) {{\nfor (Account each : Trigger.new) {{ {TWO_QUERIES} }} }}",
        """List<Case> known; for (Account each : Trigger.new) {
            if (Date.today().day() == 1) { if (known == null) { known = [SELECT Id FROM Case]; } } }""",
    ],
)
def test_work_that_the_job_cannot_repeat_is_not_required(tmp_path, body):
    assert with_trigger(tmp_path, body).verdict == "passes"


def test_no_smaller_size_is_recommended_for_a_failure_in_finish(tmp_path):
    source = batch("Job", "seen.addAll(scope);", members="List<SObject> seen = new List<SObject>();")
    source = source.replace("<SObject> {", "<SObject>, Database.Stateful {", 1)
    source = source.replace("c) {}", "c) { for (SObject each : seen) { update each; } }")
    job = checked(tmp_path, Job=source)["Job"]
    assert (job.verdict, job.recommended) == ("fails", None)


@pytest.mark.slow
def test_a_smaller_size_must_hold_for_real_records_in_later_chunks(tmp_path):
    work = "for (Account each : (List<Account>) scope) { if (each.Name == 'Heavy') { %s } } update scope;"
    org = org_of(tmp_path, Job=batch("Job", work % TWO_QUERIES))
    org.insert("Account", [{"Name": name} for name in ("Light", "Heavy") for _ in range(200)])
    (job,) = check(org, has_real_data=True)
    assert (job.verdict, job.recommended) == ("fails", 50)


def test_an_email_for_each_record_breaks_at_the_daily_allowance(tmp_path):
    work = """List<Messaging.SingleEmailMessage> mails = new List<Messaging.SingleEmailMessage>();
        for (SObject each : scope) {
            Messaging.SingleEmailMessage mail = new Messaging.SingleEmailMessage();
            mail.setToAddresses(new List<String>{ 'someone@example.com' }); mail.setPlainTextBody('Hello');
            mails.add(mail);
        }
        Messaging.sendEmail(mails);"""
    first = checked(tmp_path, Job=batch("Job", work))["Job"].breaks_at[0]
    assert (first.what, first.count, first.limit) == ("records", 5_001, "Daily emails")


@pytest.mark.parametrize(
    "work",
    [
        "for (SObject each : scope) { if (Limits.getDmlStatements() < 100) { update each; } }",
        "update [SELECT Id FROM Account WHERE Id IN :scope LIMIT 100];",
    ],
)
def test_a_job_that_keeps_within_limits_by_leaving_records_out_does_not_pass(tmp_path, work):
    job = checked(tmp_path, Job=batch("Job", work))["Job"]
    assert job.verdict == "partial"
    assert "In a chunk of 200, 100 records went without a save" in job.error


def test_a_guard_that_leaves_nothing_out_is_no_doubt(tmp_path):
    work = "if (Limits.getDmlStatements() < 100) { update scope; }"
    assert checked(tmp_path, Job=batch("Job", work))["Job"].verdict == "passes"


@pytest.mark.parametrize(("clause", "counts"), [("", [50_001]), ("LIMIT 9", []), ("WHERE Id IN :scope", [])])
def test_a_table_that_each_chunk_reads_whole_has_a_breaking_size(tmp_path, clause, counts):
    job = checked(tmp_path, Job=batch("Job", f"Object all = [SELECT Id FROM Lead {clause}]; update scope;"))[
        "Job"
    ]
    assert [(each.count, each.location.line) for each in breaks(job, "Lead")] == [(n, 5) for n in counts]
