"""The standard objects of the catalogue, as an org shows them."""

import subprocess
import sys

import pytest
from support import NOW, THING, column, org_with, write_files

from sfsim import Org
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.errors import PlatformError, Unsupported

_EVERYDAY_WORK = """
import sys
from sfsim import Org
from sfsim.schema.standard.definitions import standard_object
Org().save(sys.argv[1])
org = Org.open(sys.argv[1])
org.execute('''
    insert new Account(Name = 'Acme');
    System.debug(Schema.getGlobalDescribe().size());
    System.debug(Account.SObjectType.getDescribe().getChildRelationships().size());
    delete [SELECT Id, (SELECT Id FROM Contacts) FROM Account];
''')
org.save(sys.argv[1])
print(standard_object.cache_info().currsize)
"""


@pytest.fixture
def org():
    return Org(NOW)


def assumed(org):
    return [each.title for each in Disclosure.of_runs(org.database.store).assumed]


def test_everyday_work_reads_few_definitions(tmp_path):
    command = [sys.executable, "-c", _EVERYDAY_WORK, tmp_path / "org.duckdb"]
    assert int(subprocess.run(command, capture_output=True, check=True).stdout) < 40


def test_only_a_save_of_an_object_whose_behaviour_is_missing_is_an_assumption(org):
    org.execute("insert new Account(Name = 'Acme'); Integer shifts = [SELECT COUNT() FROM Shift];")
    assert assumed(org) == []
    org.execute("insert new WorkType(Name = 'Repair', EstimatedDuration = 2);")
    assert assumed(org) == ["plain object WorkType"]


def test_an_apex_test_that_fails_for_want_of_a_system_objects_rows_is_unsupported(org, tmp_path):
    tests = """@IsTest class Menu {
        @IsTest static void needsRows() { System.debug([SELECT Name FROM AppMenuItem][0]); }
        @IsTest static void takesNone() { System.debug([SELECT Name FROM AppMenuItem]); }
        @IsTest static void wrong() { System.debug([SELECT Name FROM Account][0]); }
    }"""
    org.deploy(write_files(tmp_path, {"Menu.cls": tests}))
    results = org.run_tests()
    assert [each.outcome for each in results] == ["unsupported", "passed", "failed"]
    assert "the rows of AppMenuItem" in results[0].message


def test_an_account_of_health_cloud_is_inactive_until_it_is_made_active(org):
    """Documented: Health Cloud's object reference, "Fields on Account"."""
    org.insert("Account", [{"Name": "Default"}, {"Name": "Set", "IsActive": True}])
    assert column(org, "SELECT IsActive FROM Account ORDER BY Name", "IsActive") == [False, True]


def test_a_system_object_without_rows_is_an_assumption_until_some_are_loaded(org, tmp_path):
    loaded = org.fork()
    assert org.query("SELECT COUNT() FROM SetupAuditTrail") == 0
    assert assumed(org) == ["empty object SetupAuditTrail"]
    (tmp_path / "SetupAuditTrail.csv").write_text("Action,Section\nchangedPassword,Manage Users\n")
    loaded.load(tmp_path / "SetupAuditTrail.csv")
    assert column(loaded, "SELECT Action FROM SetupAuditTrail", "Action") == ["changedPassword"]
    assert assumed(loaded) == []


def test_a_file_can_be_named_by_the_label_of_any_object(org, tmp_path):
    (tmp_path / "Work Types.csv").write_text("Name,EstimatedDuration\nRepair,2\n")
    org.load(tmp_path / "Work Types.csv")
    assert column(org, "SELECT Name FROM WorkType", "Name") == ["Repair"]


def test_the_header_of_any_object_is_recognised_once_the_object_is_given(org, tmp_path):
    (tmp_path / "export.csv").write_text("Action,Section\nchangedPassword,Manage Users\n")
    org.load(tmp_path / "export.csv", "SetupAuditTrail")
    assert column(org, "SELECT Action FROM SetupAuditTrail", "Action") == ["changedPassword"]


def test_a_required_field_and_a_cascade_hold_on_a_plain_object(org):
    with pytest.raises(PlatformError, match=r"REQUIRED_FIELD_MISSING.*EstimatedDuration"):
        org.insert("WorkType", [{"Name": "Repair"}])
    (hours,) = org.insert("OperatingHours", [{"Name": "Days"}])
    org.insert("TimeSlot", [{"OperatingHoursId": hours, "StartTime": "09:00:00", "EndTime": "17:00:00"}])
    org.delete([hours])
    assert org.query("SELECT COUNT() FROM TimeSlot") == 0


def test_the_api_can_save_an_object_that_apex_cannot(org):
    """Documented: Apex Developer Guide, "sObjects That Don't Support DML Operations"."""
    values = {
        "Name": "Help",
        "MasterLabel": "Help",
        "ApiVersion": 60,
        "ControllerType": "0",
        "Markup": "<p/>",
    }
    org.insert("ApexPage", [values])
    with pytest.raises(PlatformError, match="DML operation DELETE not allowed on ApexPage"):
        org.execute("Database.delete((List<SObject>) [SELECT Id FROM ApexPage]);")


@pytest.mark.parametrize(
    ("profile", "sobject", "rights"),
    [
        ("Standard User", "Contract", "true true"),
        ("Standard User", "OpportunityLineItem", "true true"),
        ("Standard User", "Pricebook2", "true false"),
        ("Standard User", "WorkOrder", "false false"),
        ("Read Only", "Asset", "true false"),
        ("Standard Platform User", "OpportunityLineItem", "false false"),
        ("Minimum Access - Salesforce", "Order", "false false"),
        ("Minimum Access - Salesforce", "ContentVersion", "true true"),
    ],
)
def test_what_a_standard_profile_may_read_and_create(org, profile, sobject, rights):
    user = org.create_user("Ann", profile=profile)
    describe = f"SObjectType.{sobject}"
    run = org.execute(f"System.debug({describe}.isAccessible() + ' ' + {describe}.isCreateable());", user)
    assert run.debug == [rights]


def test_a_permission_set_opens_an_object_and_its_line_items(org):
    user = org.create_user("Ann")
    org.grant(user, "WorkOrder")
    assert org.query("SELECT COUNT() FROM WorkOrderLineItem", user=user) == 0


def test_permissions_and_preferences_outlast_the_org_file(org, tmp_path):
    org.insert("PermissionSet", [{"Name": "Api", "Label": "Api", "PermissionsApiEnabled": True}])
    org.save(tmp_path / "org.duckdb")
    soql = "SELECT PermissionsApiEnabled, PermissionsManageRoles, Type FROM PermissionSet WHERE Name = 'Api'"
    (found,) = Org.open(tmp_path / "org.duckdb").query(soql)
    assert (found["PermissionsApiEnabled"], found["PermissionsManageRoles"]) == (True, False)
    assert found["Type"] == "Regular"


def test_companions_have_the_fields_that_real_code_names():
    org = org_with(objects=[THING])
    for soql in (
        "SELECT AccountId, AccountAccessLevel FROM AccountShare",
        "SELECT ParentId, AccessLevel FROM WorkOrderShare",
        "SELECT OpportunityId, OldValue FROM OpportunityFieldHistory",
        "SELECT ParentId, Field FROM Thing__History",
        "SELECT (SELECT NewValue FROM Histories), (SELECT Body FROM Feeds) FROM Thing__c",
    ):
        assert org.query(soql) == []
    with pytest.raises(Unsupported):
        org.query("SELECT Id FROM AccountChangeEvent")


def test_an_industry_clouds_object_is_there_but_not_listed(org):
    org.execute("insert new CareProgram(Name = 'Diabetes');")
    assert column(org, "SELECT Name FROM CareProgram", "Name") == ["Diabetes"]
    listed = "System.debug(new List<String>(Schema.getGlobalDescribe().keySet()).contains('careprogram'));"
    assert org.execute(listed).debug == ["false"]


def test_a_campaign_member_shows_its_lead_or_contact(org):
    (campaign,) = org.insert("Campaign", [{"Name": "Spring"}])
    (lead,) = org.insert("Lead", [{"LastName": "Ash", "Company": "Acme", "City": "York"}])
    (contact,) = org.insert("Contact", [{"FirstName": "Ada", "MiddleName": "M", "LastName": "Birch"}])
    org.insert(
        "CampaignMember",
        [{"CampaignId": campaign, "LeadId": lead}, {"CampaignId": campaign, "ContactId": contact}],
    )
    fields = ["Name", "Type", "City", "CompanyOrAccount", "LeadOrContactId"]
    members = org.query(f"SELECT {', '.join(fields)} FROM CampaignMember ORDER BY Name")
    assert [[member[name] for name in fields] for member in members] == [
        ["Ada M Birch", "Contact", None, None, contact],
        ["Ash", "Lead", "York", "Acme", lead],
    ]


def test_a_sandbox_gets_setup_rows_but_not_the_history_of_records(org):
    org.insert(
        "Folder", [{"Name": "Letters", "DeveloperName": "Letters", "AccessType": "Public", "Type": "Email"}]
    )
    (account,) = org.insert("Account", [{"Name": "Acme"}])
    org.insert("AccountHistory", [{"AccountId": account, "Field": "created"}])
    sandbox = org.refresh_sandbox("dev", "developer")
    assert sandbox.query("SELECT COUNT() FROM Folder WHERE Name = 'Letters'") == 1
    assert sandbox.query("SELECT COUNT() FROM AccountHistory") == 0
