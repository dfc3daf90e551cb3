"""Documented: triggers get 200 records at a time, and statics last for the transaction."""

import pytest
from support import NOW, write_files

from sfsim import Org
from sfsim.analysis import Outcome, tune
from sfsim.limits.table import Limit

JOB = """public class Job implements Database.Batchable<SObject>, Database.AllowsCallouts {
    public Database.QueryLocator start(Database.BatchableContext context) {
        return Database.getQueryLocator('SELECT LastName, Email, AccountId FROM Contact');
    }
    public void execute(Database.BatchableContext context, List<Contact> scope) {
        List<Contact> some = new List<Contact>();
        for (Contact each : scope) { if (some.size() < %d) { some.add(each); } }
        %s
    }
    public void finish(Database.BatchableContext context) {}
}"""
LATER = """public class Later implements Queueable {
    public List<Contact> rest;
    public void execute(QueueableContext context) { update rest; }
}"""
POST = """HttpRequest request = new HttpRequest(); request.setMethod('POST');
    request.setEndpoint('https://example.com'); request.setBody(%s); new Http().send(request);"""
WORK = {
    "a callout": POST % "JSON.serialize(some)",
    "an email": """List<Messaging.SingleEmailMessage> mails = new List<Messaging.SingleEmailMessage>();
        for (Contact each : some) {
            Messaging.SingleEmailMessage mail = new Messaging.SingleEmailMessage();
            mail.setToAddresses(new List<String>{ each.Email }); mail.setPlainTextBody('Hello');
            mails.add(mail);
        }
        Messaging.sendEmail(mails);""",
    "a new Lead": "for (Contact each : some) { insert new Lead(LastName = each.LastName, Company = 'A'); }",
    "a change to Contact.Title": "for (Contact each : some) { each.Title = 'Seen'; } update scope;",
    "a deletion": "delete some;",
}


@pytest.fixture
def org_with_job(tmp_path):
    def make(body, most=2000, contacts=8, **files):
        sources = {"Job.cls": JOB % (most, body), "Later.cls": LATER}
        org = Org(NOW)
        org.deploy(write_files(tmp_path, sources | {f"{name}.trigger": text for name, text in files.items()}))
        org.mock_callout("https://example.com")
        (parent,) = org.insert("Account", [{"Name": "Parent", "NumberOfEmployees": contacts}])
        rows = [{"LastName": f"Person{n}", "Email": f"p{n}@example.com"} for n in range(contacts)]
        org.insert("Contact", [row | {"AccountId": parent} for row in rows])
        return org

    return make


@pytest.mark.parametrize("what", WORK)
def test_work_that_stops_after_five_records_is_named(org_with_job, what):
    large, small = tune(org_with_job(WORK[what], most=5), "Job", sizes=[10, 5]).trials
    assert (large.outcome, small.outcome) == (Outcome.SKIPS_RECORDS, Outcome.PASSED)
    assert (large.skipping.what in (what, "a save"), len(large.skipping.record_ids)) == (True, 3)


@pytest.mark.parametrize(
    "body",
    [
        "insert new Task(Subject = 'Handled ' + scope.size(), WhatId = scope[0].AccountId);",
        POST % "'Handled ' + scope.size()",
        # Chunks of one change the parent for a while, and end at the value that it had.
        """Integer known = [SELECT NumberOfEmployees FROM Account].NumberOfEmployees;
        Integer total = Math.mod(known, 8) + scope.size();
        if (total != known) { update new Account(Id = scope[0].AccountId, NumberOfEmployees = total); }""",
        # The first chunk, whatever its size, only sets up what the later ones need.
        """if ([SELECT COUNT() FROM Campaign] == 0) { insert new Campaign(Name = 'Set up'); }
        else { update scope; }""",
        """update some; Later job = new Later(); job.rest = scope;
        if (scope.size() > 5) { System.enqueueJob(job); }""",
    ],
)
def test_work_that_differs_by_chunk_is_not_skipped(org_with_job, body):
    assert tune(org_with_job(body, most=5), "Job", sizes=[10]).recommended == 10


@pytest.mark.slow
@pytest.mark.parametrize("smaller", [1, 200])
def test_a_trigger_that_runs_once_on_the_jobs_new_records(org_with_job, monkeypatch, smaller):
    body = """for (Integer n = 0; n < 200; n++) { Math.abs(n); }
        List<Task> tasks = new List<Task>();
        for (Contact each : scope) { tasks.add(new Task(WhoId = each.Id)); }
        insert tasks;"""
    trigger = """trigger Once on Task (before insert) {
        if (Limits.getQueries() == 0) { for (Task each : Trigger.new) { each.Subject = 'Set'; } }
        Integer mark = [SELECT COUNT() FROM Account];
    }"""
    org = org_with_job(body, contacts=210, Once=trigger)
    if smaller == 200:  # Chunks of one then use up their time before they reach the last records.
        chunk_ms = org.fork().run_batch("Job", size=400).transactions[1].usage.used(Limit.CPU_MS)
        monkeypatch.setattr("sfsim.analysis.skipping._CPU_MAX_MS", 2 * chunk_ms)
    (trial,) = tune(org, "Job", sizes=[400]).trials
    assert (trial.skipping.what, len(trial.skipping.record_ids)) == ("a new Task with Subject", 10)
    assert trial.skipping.smaller_size == smaller
