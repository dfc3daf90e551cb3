"""When a row lock begins and ends, and which parents a write locks.

Documented: a wait ends after ten seconds, and a callout releases the locks of FOR UPDATE. The parents are
those of Salesforce's Record Locking Cheat Sheet, as docs/reference/scheduling.md lists them.
"""

from contextlib import nullcontext
from datetime import date

import pytest
from scheduler.kit import batch, in_turn, notes, runs, scheduled, taking
from support import NOW, add_accounts, org_with

from sfsim import Org, PlatformError
from sfsim.analysis import findings
from sfsim.packages import AllowsCallouts, Field, custom_object


def save(txn, *_):
    txn.update(txn.query("SELECT Id FROM Account"))


def hold(txn, *_):
    txn.query("SELECT Id FROM Account FOR UPDATE")


def save_a_lead(txn, *_):
    txn.update(txn.query("SELECT Id FROM Lead"))


def call_out(txn, *_):
    txn.callout("https://erp.example.com")


def starter(job):
    return scheduled(lambda txn: txn.execute_batch(job()), name=f"Start{job.__name__}")


def race(first, second):
    """The second job begins five seconds after the first. A callout takes forty."""
    early = batch(AllowsCallouts, execute=in_turn(*first), name="Early")
    late = batch(AllowsCallouts, execute=in_turn(*second), name="Late")
    org = org_with(early, late, starter(early), starter(late))
    org.mock_callout("https://erp.example.com", duration_ms=40_000)
    add_accounts(org, 50)
    org.insert("Lead", [{"LastName": "Lee", "Company": "Acme"}])
    org.schedule("At one", "0 0 1 * * ?", "StartEarly")
    org.schedule("Just after", "5 0 1 * * ?", "StartLate")
    org.advance("1d")
    return org


@pytest.mark.parametrize(
    ("first", "second", "failed", "waited"),
    [
        ([call_out, save], [save], [], []),
        ([call_out, save], [save, taking(40)], [], ["Early"]),
        ([call_out, save], [save, taking(55)], ["Early"], []),
        ([call_out, save, taking(30)], [call_out, save], ["Late"], []),
        ([call_out, save], [taking(20), save, taking(35)], ["Early"], []),
        ([taking(30), save], [save], [], []),
        ([save, taking(30)], [save], ["Late"], []),
        ([hold, call_out], [save], [], []),
        ([hold, taking(30), call_out], [save], ["Late"], []),
        ([hold, taking(8), call_out], [save], [], ["Late"]),
        ([save_a_lead, taking(30), save], [save], [], []),
    ],
)
def test_a_lock_lasts_from_its_statement(first, second, failed, waited):
    org = race(first, second)
    chunks = runs(org, "batch execute")
    assert sorted(chunk.origin.class_name for chunk in chunks) == ["Early", "Late"]
    assert [chunk.origin.class_name for chunk in chunks if chunk.failure] == failed
    assert all("UNABLE_TO_LOCK_ROW" in chunk.failure.message for chunk in chunks if chunk.failure)
    assert [note.job for note in notes(org, "lock wait")] == waited
    starts = {chunk.origin.class_name: chunk.start_ms for chunk in chunks}
    assert starts["Late"] - starts["Early"] == 5_000


def test_a_timeout_that_shows_after_its_commit_is_an_error():
    org = race([save_a_lead, taking(30), save], [save, taking(55)])
    (finding,) = (each for each in findings(org) if each.kind == "lock-wait")
    assert (finding.subject, finding.severity) == ("Early", "error")


def test_findings_name_schedules_and_few_ids():
    found = {each.kind: each for each in findings(race([save, taking(30)], [save]))}
    assert found["lock-wait"].summary == (
        '"Just after" (Late) gave up on records that "At one" (Early) had locked.'
    )
    error, *facts = found["failed-chunks"].evidence
    assert "50 records" in error and "and 48 more" in error and len(error) < 300
    assert 'Started by "Just after"' in facts


def test_errors_that_list_more_or_fewer_rows_are_one_finding():
    cases = batch(start=lambda txn: txn.locator("SELECT Id FROM Case ORDER BY Id"), execute=_update)
    org = org_with(cases)
    accounts = org.insert("Account", [{"Name": name} for name in "abc"])
    org.insert("Case", [{"AccountId": accounts[n]} for n in (0, 0, 0, 0, 1, 1, 0, 1, 2)])
    org.inject("lock", object="Account", ids=accounts)
    org.run_batch("Batch", size=3)
    assert [each.count for each in findings(org) if each.kind == "failed-chunks"] == [3]


def _update(txn, scope):
    txn.update(scope)


@pytest.fixture(scope="module")
def family():
    org = Org(NOW)
    (account,) = org.insert("Account", [{"Name": "Acme"}])
    (contact,) = org.insert("Contact", [{"LastName": "Lee", "AccountId": account}])
    (campaign,) = org.insert("Campaign", [{"Name": "Spring"}])
    return org, {"Account": account, "Contact": contact, "Campaign": campaign}


DAY = date(2027, 3, 1)
EVENT = {"IsAllDayEvent": True, "ActivityDate": DAY}


@pytest.mark.parametrize(
    ("locked", "sobject", "links", "values", "refused"),
    [
        ("Account", "Task", {"WhatId": "Account"}, {}, "update delete"),
        ("Account", "Task", {"WhoId": "Contact"}, {"ActivityDate": DAY}, "insert update delete"),
        (
            "Contact",
            "Task",
            {"WhoId": "Contact"},
            {"ActivityDate": DAY, "Status": "Completed"},
            "update delete",
        ),
        ("Account", "Event", {"WhoId": "Contact"}, EVENT, "insert update delete"),
        ("Account", "Contact", {"AccountId": "Account"}, {"LastName": "Kim"}, "insert update delete"),
        ("Contact", "Case", {"ContactId": "Contact"}, {}, "insert delete"),
        (
            "Campaign",
            "CampaignMember",
            {"CampaignId": "Campaign", "ContactId": "Contact"},
            {},
            "insert update delete",
        ),
        (
            "Account",
            "Attachment",
            {"ParentId": "Account"},
            {"Name": "a", "Body": b"a"},
            "insert update delete",
        ),
        ("Account", "Account", {"ParentId": "Account"}, {"Name": "Branch"}, ""),
    ],
)
def test_the_parents_that_a_write_locks(family, locked, sobject, links, values, refused):
    row = values | {name: family[1][parent] for name, parent in links.items()}

    def is_refused(operation):
        org = family[0].fork()
        ids = [] if operation == "insert" else org.insert(sobject, [row])
        org.inject("lock", object=locked, ids=[family[1][locked]])
        try:
            with org.transaction() as txn:
                getattr(txn, operation)(txn.new(sobject, Id=ids[0]) if ids else txn.new(sobject, **row))
        except PlatformError as error:
            assert "UNABLE_TO_LOCK_ROW" in str(error)
            return True
        return False

    assert list(filter(is_refused, ("insert", "update", "delete"))) == refused.split()


def test_group_changes_share_one_lock():
    def add_group(txn, *_):
        txn.insert(txn.new("Group", Name=f"Group {len(txn.query('SELECT Id FROM Group'))}"))

    chunks = runs(race([add_group, taking(30)], [add_group]), "batch execute")
    assert [chunk.origin.class_name for chunk in chunks if chunk.failure] == ["Late"]


@pytest.mark.parametrize(
    ("options", "refused"),
    [({}, []), ({"on_delete": "Restrict"}, ["insert"]), ({"master_detail": True}, ["insert", "update"])],
)
def test_the_parents_of_a_custom_object(options, refused):
    lookup = Field("Account__c", "lookup", reference_to="Account", **options)
    org = org_with(objects=[custom_object("Visit__c", [lookup])])
    (account,) = org.insert("Account", [{"Name": "Acme"}])
    (visit,) = org.insert("Visit__c", [{"Account__c": account}])
    org.inject("lock", object="Account", ids=[account])
    for operation, row in (("insert", {"Account__c": account}), ("update", {"Id": visit, "Name": "Again"})):
        is_refused = operation in refused
        with pytest.raises(PlatformError, match="UNABLE_TO_LOCK_ROW") if is_refused else nullcontext():
            getattr(org, operation)("Visit__c", [row])
