"""Sharing and permissions. Documented: Apex Developer Guide, "Apex Security and Sharing"."""

import pytest
from support import column, org_with

from sfsim import PlatformError, Unsupported
from sfsim.database.query import Caller
from sfsim.packages import SYSTEM_MODE, Queueable


@pytest.fixture
def org(org, fast_path):  # pytest 8 finds that parameter only if it is named here
    """Ann sees the second of two accounts, one of its two opportunities, and one custom field."""
    ann = org.create_user("Ann")
    org.grant("Ann", "Thing__c", fields=["Account__c"])
    for sobject in ("Account", "Opportunity"):
        org.set_sharing(sobject, "Private")
    hidden, own = org.insert("Account", [{"Name": "Hidden"}, {"Name": "Own", "OwnerId": ann}])
    org.insert("Thing__c", [{"Name": "A", "Account__c": hidden}, {"Name": "B", "Account__c": own}])
    deal = {"StageName": "Prospecting", "CloseDate": "2027-02-01", "AccountId": own}
    org.insert("Opportunity", [deal | {"Name": "Hidden"}, deal | {"Name": "Own", "OwnerId": ann}])
    return org


def test_sharing_comes_before_limit_and_aggregates(org):
    assert org.query("SELECT COUNT(Id) n FROM Account") == [{"n": 2}]
    assert org.query("SELECT COUNT(Id) n FROM Account", user="Ann") == [{"n": 1}]
    assert column(org, "SELECT Name FROM Account LIMIT 1", "Name", user="Ann") == ["Own"]


def test_sharing_applies_to_subqueries(org):
    [account] = org.query("SELECT (SELECT Name FROM Opportunities) FROM Account", user="Ann")
    assert [deal["Name"] for deal in account["Opportunities"]] == ["Own"]
    soql = "SELECT Name FROM Thing__c WHERE Account__c IN (SELECT Id FROM Account)"
    assert column(org, soql, "Name", user="Ann") == ["B"]


def test_a_hidden_parent_reads_as_null(org):  # assumed
    assert org.query("SELECT Account__r.Name FROM Thing__c", user="Ann")[0]["Account__r"] is None
    soql = "SELECT Name FROM Thing__c WHERE Account__r.Name = :parent"
    assert column(org, soql, "Name", user="Ann", parent="Hidden") == []
    assert column(org, soql, "Name", user="Ann", parent=None) == ["A"]


def test_a_parent_that_was_not_exported_reads_as_null(org):
    [thing] = org.insert("Thing__c", [{"Name": "C"}])
    org.database.store.table("Thing__c").change(thing, Account__c="001000000000001AAA")
    [row] = org.query("SELECT Account__r.Name FROM Thing__c WHERE Account__r.Id = null")
    assert (row["Account__r"], row["Account__c"]) == (None, "001000000000001AAA")


@pytest.mark.parametrize(
    "soql", ["SELECT Text__c FROM Thing__c", "SELECT Id FROM Thing__c WHERE Text__c = null"]
)
def test_user_mode_treats_a_hidden_field_as_absent(org, soql):
    with pytest.raises(PlatformError, match="No such column 'Text__c' on entity 'Thing__c'"):
        org.query(soql, user="Ann")
    assert len(org.query(f"{soql} WITH SYSTEM_MODE", user="Ann")) == 2


def test_user_mode_treats_a_hidden_object_as_absent(org):
    org.create_user("Bob")
    with pytest.raises(PlatformError, match="sObject type 'Thing__c' is not supported"):
        org.query("SELECT (SELECT Id FROM Things__r) FROM Account", user="Bob")


def test_fields_selects_what_the_user_may_read(org):  # documented: SOQL Reference, "FIELDS()"
    assert org.select("SELECT FIELDS(CUSTOM) FROM Thing__c LIMIT 1", user="Ann").columns == ("Account__c",)


def in_system_mode(org, soql):
    caller = Caller(org.database.find_user("Ann"), SYSTEM_MODE, fast_path=org.database.settings.fast_path)
    return len(org.database.queries.run(soql, {}, caller).records)


def test_user_mode_applies_sharing_in_code_without_sharing(org):
    assert in_system_mode(org, "SELECT Id FROM Account") == 2
    assert in_system_mode(org, "SELECT Id FROM Account WITH USER_MODE") == 1


def test_security_enforced_checks_select_but_not_where(org):
    assert in_system_mode(org, "SELECT Id FROM Thing__c WHERE Text__c = null WITH SECURITY_ENFORCED") == 2
    with pytest.raises(PlatformError, match="secure query included inaccessible field"):
        in_system_mode(org, "SELECT Text__c FROM Thing__c WITH SECURITY_ENFORCED")


def test_a_job_has_no_current_session():  # assumed, as users report "Current session unavailable" in jobs
    soql, counts = "SELECT Id FROM AuthSession WHERE IsCurrent = true", []

    class Job(Queueable):
        def run(self, txn):
            counts.append(len(txn.query(soql)))

    org = org_with(Job)
    with org.transaction() as txn:
        txn.enqueue(Job())
    org.advance("1m")
    assert counts == [0]
    with pytest.raises(Unsupported, match="current session"):
        org.query(soql)


def test_user_record_access_tells_what_sharing_and_permissions_allow(org):
    soql = "SELECT RecordId, MaxAccessLevel FROM UserRecordAccess WHERE UserId = :who AND RecordId IN :ids"
    ids, ann = column(org, "SELECT Id FROM Account", "Id"), org.database.find_user("Ann").id
    assert sorted(column(org, soql, "MaxAccessLevel", who=ann, ids=ids)) == ["All", "None"]
    assert column(org, f"{soql} AND HasEditAccess = true", "RecordId", who=ann, ids=ids) == ids[1:]
    admin = org.database.admin_id  # nobody can delete a user
    assert (
        column(org, f"{soql} AND HasDeleteAccess = true", "RecordId", who=admin, ids=[ann, ids[0]]) == ids[:1]
    )
