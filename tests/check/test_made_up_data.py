"""The check makes the data that a job needs. Each job here saves in a loop, so it fails once it has work."""

import pytest
from check.test_check import SAVE_EACH, batch, checked

SETTING = {
    "objects/Link__c/Link__c.object-meta.xml": "<CustomObject><customSettingsType>List</customSettingsType>"
    "</CustomObject>",
    **{
        f"objects/Link__c/fields/{name}.field-meta.xml": "<CustomField><type>Text</type><length>99</length>"
        "</CustomField>"
        for name in ("Endpoint__c", "Admin__c")
    },
}
CALL = "HttpRequest r = new HttpRequest(); r.setMethod('GET'); r.setEndpoint({}); new Http().send(r);"
MAIL = """Messaging.SingleEmailMessage m = new Messaging.SingleEmailMessage(); m.setPlainTextBody('a');
    m.setToAddresses(new List<String>{{{}}}); Messaging.sendEmail(new List<Messaging.Email>{{m}});"""


@pytest.mark.parametrize(
    "query",
    [
        "SELECT Id FROM Account WHERE CALENDAR_MONTH(CreatedDate) = 12",
        "SELECT Id FROM Account WHERE CALENDAR_MONTH(CreatedDate) = 2 AND CALENDAR_YEAR(CreatedDate) < 2020",
        "SELECT Id FROM Account WHERE DAY_ONLY(CreatedDate) = YESTERDAY",
        "SELECT Id FROM Contact WHERE CALENDAR_MONTH(Birthdate) = 12 AND DAY_IN_MONTH(Birthdate) = 31",
        "SELECT Id FROM Contact WHERE Due__c = true",
    ],
)
def test_rows_are_made_for_a_filter_on_a_date(tmp_path, query):
    formula = "<type>Checkbox</type><formula>Birthdate + 7 = TODAY()</formula>"
    files = {"objects/Contact/fields/Due__c.field-meta.xml": f"<CustomField>{formula}</CustomField>"}
    assert checked(tmp_path, files, Job=batch("Job", SAVE_EACH, query))["Job"].verdict == "fails"


@pytest.mark.parametrize(
    "condition",
    [
        "each.Birthdate.addDays(-2) == Date.today()",
        "each.Birthdate.daysBetween(Date.today()) == 20",
        "each.Title == null",
        "String.isBlank(each.Title)",
        "each.Title == 'Chief'",
        "each.MailingLatitude > 60",
    ],
)
def test_values_that_the_code_tests_for_are_tried(tmp_path, condition):
    work = f"for (Contact each : (List<Contact>) scope) {{ if ({condition}) {{ update each; }} }}"
    job = batch("Job", work, "SELECT Title, Birthdate, MailingLatitude FROM Contact")
    assert checked(tmp_path, Job=job)["Job"].verdict == "fails"


def test_an_account_with_a_persons_field_is_made_a_person(tmp_path):
    work = "for (Account each : (List<Account>) scope) { each.PersonTitle = 'Dr'; update each; }"
    job = batch("Job", work, "SELECT Id FROM Account WHERE PersonEmail != null")
    assert checked(tmp_path, Job=job)["Job"].verdict == "fails"


@pytest.mark.parametrize(
    ("setting", "use"),
    [
        ("Link__c.getValues('Ma' + 'in').Endpoint__c", CALL),
        ("Link__c.getAll().get('Main').Endpoint__c", CALL),
        ("Link__c.getInstance('Main').Admin__c", MAIL),
    ],
)
def test_the_settings_that_a_run_asks_for_are_filled_in(tmp_path, setting, use):
    job = batch("Job", use.format(setting) + SAVE_EACH, also=", Database.AllowsCallouts")
    found = checked(tmp_path, SETTING, Job=job)["Job"]
    assert "Too many DML statements" in found.error
    assert "Link__c" in [each.name for each in found.disclosure.assumed]


def schedulable(work):
    return f"""public class Job implements Schedulable {{
        public void execute(SchedulableContext c) {{ {work} }} }}"""


def test_a_record_that_must_be_the_only_one_is_not_copied(tmp_path):
    work = """Account home = [SELECT Id FROM Account WHERE Name = 'Home'];
        for (Lead each : [SELECT Id FROM Lead]) { update each; }"""
    job = checked(tmp_path, Job=schedulable(work))["Job"]
    assert "Too many DML statements" in job.error
    assert "one record" in [each.detail for each in job.disclosure.assumed]


def test_a_job_that_expects_one_record_for_a_whole_chunk_does_not_pass(tmp_path):
    work = "Contact one = [SELECT Id FROM Contact WHERE AccountId IN :scope]; update one;"
    assert "more than 1 row" in checked(tmp_path, Job=batch("Job", work))["Job"].error


LOG_ERRORS = """List<Task> errors = new List<Task>();
    for (Database.SaveResult each : Database.update(scope, false)) {
        if (!each.isSuccess()) { errors.add(new Task()); } }"""
RARELY = "if (scope.size() == 4321)"


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("if (!errors.isEmpty()) { insert errors; }", "passes"),
        ("if (errors != null && errors.size() > 0) { Database.insert(errors, false); }", "passes"),
        ("insert errors;", "passes"),
        (f"{RARELY} errors.add(new Task()); if (!errors.isEmpty()) {{ insert errors; }}", "partial"),
        (f"{RARELY} fill(errors); if (!errors.isEmpty()) {{ insert errors; }}", "partial"),
        (f"{RARELY} errors = new List<Task>{{new Task()}}; insert errors;", "partial"),
        ("if (!errors.isEmpty() || scope.size() == 4321) { insert new Task(); }", "partial"),
    ],
)
def test_saving_a_list_that_only_errors_fill_need_not_run(tmp_path, ending, verdict):
    job = batch("Job", LOG_ERRORS + ending, members="void fill(List<Task> all) { all.add(new Task()); }")
    assert checked(tmp_path, Job=job)["Job"].verdict == verdict


def _job_with(parameter, work):
    kind, name = parameter.split()
    return f"""public class Job implements Queueable {{
        {kind} given;
        public Job({parameter}) {{ given = {name}; }}
        public void execute(QueueableContext context) {{ {work} }}
    }}"""


@pytest.mark.parametrize(
    ("parameter", "rows"),
    [
        ("String query", "Database.query(given)"),
        ("String sObjectName", "Database.query('SELECT Id FROM ' + given)"),
        ("String whereClause", "Database.query('SELECT Id FROM Account WHERE ' + given)"),
        ("List<Id> giftBatchIds", "Database.query('SELECT Id FROM Gift' + '_Batch__c WHERE Id IN :given')"),
    ],
)
def test_a_made_up_argument_suits_its_name(tmp_path, parameter, rows):
    files = {"objects/Gift_Batch__c.object": "<CustomObject><label>Gift batch</label></CustomObject>"}
    job = _job_with(parameter, f"for (SObject each : {rows}) {{ update each; }}")
    assert checked(tmp_path, files, Job=job)["Job"].verdict == "fails"


def test_an_aura_exception_on_made_up_data_is_no_broken_limit(tmp_path):
    job = _job_with("String code", "if (given.length() != 3) throw new AuraHandledException('No');")
    assert checked(tmp_path, Job=job)["Job"].verdict == "not_run"


def test_what_follows_a_skip_of_each_success_is_error_handling(tmp_path):
    work = """Map<Id, String> failed = new Map<Id, String>();
        for (Database.SaveResult each : Database.update(scope, false)) {
            if (each.isSuccess()) { continue; }
            failed.put(each.getId(), 'No');
        }
        for (Id each : failed.keySet()) { insert new Task(WhatId = each); }"""
    assert checked(tmp_path, Job=batch("Job", work))["Job"].verdict == "passes"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT Id FROM User WHERE Name = 'Integration User'",
        "SELECT Id FROM User WHERE UserRole.DeveloperName = 'Boss' AND IsActive = true",
        "SELECT Id FROM User WHERE Profile.Name = 'Sales Rep'",
        "SELECT Id FROM Case WHERE Owner.Type = 'Queue'",
    ],
)
def test_a_user_or_queue_that_a_chunk_looks_up_is_made(tmp_path, query):
    job = batch("Job", f"Id found = [{query} LIMIT 1].Id; {SAVE_EACH}")
    assert checked(tmp_path, Job=job)["Job"].verdict == "fails"


def test_a_setting_that_switches_the_job_on_is_tried(tmp_path):
    files = SETTING | {
        "objects/Link__c/fields/On__c.field-meta.xml": "<CustomField><type>Checkbox</type></CustomField>"
    }
    job = batch("Job", f"if (Link__c.getInstance('Main').On__c) {{ {SAVE_EACH} }}")
    assert checked(tmp_path, files, Job=job)["Job"].verdict == "fails"


@pytest.mark.slow
def test_a_triggers_many_queries_do_not_keep_settings_from_being_tried(tmp_path):
    queries = "".join(f"Object a{n} = [SELECT Id FROM Lead WHERE Title = '{n}'];" for n in range(45))
    files = SETTING | {"triggers/Busy.trigger": f"trigger Busy on Account (before update) {{ {queries} }}"}
    job = batch("Job", "update scope; Link__c.getInstance('Main').Admin__c.length();")
    assert checked(tmp_path, files, Job=job)["Job"].verdict == "passes"


def once_for_each(key):
    mail = MAIL.format("'someone@example.com'")
    work = f"""Set<Object> seen = new Set<Object>();
        for (Contact each : (List<Contact>) scope) {{ if (seen.add({key})) {{ {mail} }} }}"""
    fields = "OwnerId, Owner.Email, Birthdate, Email, MailingPostalCode, LeadSource, ReportsToId"
    return batch("Job", work, f"SELECT {fields} FROM Contact WHERE Title = 'Chief' AND Email != null")


@pytest.mark.parametrize(
    ("key", "field"),
    [
        ("each.OwnerId", "OwnerId"),
        ("each.Owner.Email", "OwnerId"),
        ("each.MailingPostalCode", "MailingPostalCode"),
        ("each.Birthdate", "Birthdate"),
        ("each.ReportsToId", "ReportsToId"),
        ("each.Email.substringAfter('@')", "Email"),
    ],
)
def test_a_cost_for_each_different_value_is_found(tmp_path, key, field):
    job = checked(tmp_path, Job=once_for_each(key))["Job"]
    first = job.breaks_at[0]
    assert (job.verdict, first.what, first.count) == ("partial", f"different values of Contact.{field}", 11)


def test_a_picklist_keeps_its_few_values(tmp_path):
    assert checked(tmp_path, Job=once_for_each("each.LeadSource"))["Job"].verdict == "passes"


def test_a_save_for_each_user_is_found(tmp_path):
    work = "for (User each : [SELECT Id FROM User WHERE IsActive = true]) { insert new Task(); }"
    job = checked(tmp_path, Job=schedulable(work))["Job"]
    assert (job.verdict, job.breaks_at[0].what) == ("partial", "different users")
