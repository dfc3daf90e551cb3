"""What Salesforce does or checks and sfsim does not must stop the run, or be listed in its result."""

import pytest
from metadata.kit import deployed, xml
from support import add_accounts, org_with

from sfsim import PlatformError, Unsupported
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.setup.leave_out import check_names

PRODUCT = """
Product2 product = new Product2(Name = 'P', IsActive = true, {});
insert product;
Id book = [SELECT Id FROM Pricebook2 WHERE IsStandard = true].Id;
PricebookEntry entry = new PricebookEntry(
    Pricebook2Id = book, Product2Id = product.Id, UnitPrice = 1, IsActive = true);
insert entry;
Account account = new Account(Name = 'A');
insert account;
"""
LINE = """
Opportunity deal = new Opportunity(Name = 'D', StageName = 'Prospecting', CloseDate = Date.today());
insert deal;
insert new OpportunityLineItem(
    OpportunityId = deal.Id, PricebookEntryId = entry.Id, Quantity = 1, UnitPrice = 1);
"""
ORDER = "insert new Order(AccountId = account.Id, Status = 'Draft', EffectiveDate = Date.today(), {});"


def assumptions(org):
    return [each.title for each in Disclosure.of_runs(org.database.store).assumed]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("insert new Task(IsRecurrence = true);", "RecurringActivities"),
        (
            "insert new Event(IsRecurrence = true, ActivityDateTime = System.now(), DurationInMinutes = 5);",
            "RecurringActivities",
        ),
        (
            PRODUCT.format("CanUseRevenueSchedule = true, RevenueScheduleType = 'Divide'") + LINE,
            "ProductSchedules",
        ),
        (PRODUCT.format("Family = null") + ORDER.format("IsReductionOrder = true"), "ReductionOrders"),
    ],
)
def test_the_platforms_own_work_stops_the_run_until_it_is_left_out(code, name):
    org = org_with()
    with pytest.raises(Unsupported, match=f"--leave-out {name}"):
        org.execute(code)
    check_names(org.database.store, [name])
    org.configure(leave_out=[name])
    org.execute(code)
    assert Disclosure.of_runs(org.database.store).left_out == [f"built-in automation {name}"]


def test_a_case_that_enters_an_entitlement_process_stops_the_run(tmp_path):
    org = org_with()
    (account,) = add_accounts(org, 1)
    export = tmp_path / "Entitlement.csv"
    export.write_text(f"Name,AccountId,SlaProcessId\nGold,{account},552000000000001\nPlain,{account},\n")
    org.load(export)
    gold, plain = (row["Id"] for row in org.query("SELECT Id FROM Entitlement ORDER BY Name"))
    org.insert("Case", [{"EntitlementId": plain}])
    with pytest.raises(Unsupported, match="EntitlementProcesses"):
        org.insert("Case", [{"EntitlementId": gold}])


@pytest.mark.parametrize(("also", "listed"), [({}, False), ({"Description": "Signed"}, True)])
def test_an_activation_with_other_changes_is_assumed_to_pass(also, listed):
    org = org_with()
    (key,) = org.insert("Contract", [{"AccountId": add_accounts(org, 1)[0], "Status": "Draft"}])
    org.update("Contract", [{"Id": key, "Status": "Activated", **also}])
    assert any("activation" in title for title in assumptions(org)) == listed


def test_rights_that_sfsim_cannot_see_are_listed(tmp_path):
    record_type = xml("RecordType", label="Big", active=True)
    org = deployed(tmp_path, {"objects/Account/recordTypes/Big.recordType-meta.xml": record_type})
    user = org.create_user("Pat")
    org.execute(
        """insert new Account(Name = 'A', RecordTypeId = [SELECT Id FROM RecordType].Id);
        Lead lead = new Lead(LastName = 'L', Company = 'C');
        insert lead;
        Database.LeadConvert request = new Database.LeadConvert();
        request.setLeadId(lead.Id);
        request.setConvertedStatus('Closed - Converted');
        Database.convertLead(request);
        Task task = new Task();
        insert task;
        delete task;
        Database.emptyRecycleBin(task);""",
        user="Pat",
    )
    org.update("User", [{"Id": user, "IsActive": False}])
    assert set(assumptions(org)) >= {
        "right to use the record type Account.Big",
        "right to convert leads",
        "right to empty the Recycle Bin",
        "success of deactivating a user",
    }


@pytest.mark.parametrize(
    ("endpoint", "title"),
    [
        ("https://api.example.com/v1?key=secret", "remote site setting https://api.example.com"),
        ("callout:Billing/v1", "named credential Billing"),
    ],
)
def test_the_permission_for_a_callout_is_listed(endpoint, title):
    org = org_with()
    org.mock_callout(endpoint)
    org.execute(
        f"HttpRequest r = new HttpRequest(); r.setEndpoint('{endpoint}');"
        "r.setMethod('GET'); new Http().send(r);"
    )
    assert assumptions(org) == [title]


def test_a_value_that_an_earlier_transaction_cached_is_listed(tmp_path):
    kinds = {"allocatedCapacity": 1, "cacheType": "Organization"}
    partition = xml("PlatformCachePartition", isDefaultPartition=True, platformCachePartitionTypes=kinds)
    org = deployed(tmp_path, {"cachePartitions/P.cachePartition-meta.xml": partition})
    org.execute("Cache.Org.put('a', 1); Cache.Org.get('a');")
    assert assumptions(org) == []
    org.execute("Cache.Org.get('a');")
    assert assumptions(org) == ["cache hit in local.P"]


def test_a_transfer_permission_lets_an_editor_give_a_record_away():
    org = org_with()
    user, (account,) = org.create_user("Pat"), add_accounts(org, 1)
    with pytest.raises(PlatformError, match="INSUFFICIENT_ACCESS"):
        org.update("Account", [{"Id": account, "OwnerId": user}], user="Pat")
    (rights,) = org.insert(
        "PermissionSet", [{"Name": "T", "Label": "T", "PermissionsTransferAnyEntity": True}]
    )
    org.insert("PermissionSetAssignment", [{"AssigneeId": user, "PermissionSetId": rights}])
    org.update("Account", [{"Id": account, "OwnerId": user}], user="Pat")
    assert org.query("SELECT OwnerId FROM Account")[0]["OwnerId"] == user


@pytest.mark.parametrize(("level", "seen"), [("None", 0), ("Read", 1)])
def test_an_accounts_owner_gets_what_their_role_gives_on_its_children(level, seen):
    org = org_with()
    org.insert("UserRole", [{"Name": "Sales", "CaseAccessForAccountOwner": level}])
    org.set_sharing("Case", "Private")
    (account,) = add_accounts(org, 1, OwnerId=org.create_user("Pat", role="Sales"))
    org.insert("Case", [{"AccountId": account}])
    assert org.query("SELECT COUNT() FROM Case", user="Pat") == seen
