"""Components that become rows. Their elements are documented in the Metadata API guide."""

import pytest
from metadata.kit import deployed, field, project, sobject, xml
from metadata.test_partial import assumed
from support import NOW, add_accounts, column

from sfsim import Org, PlatformError


def file(folder, name, root, /, **elements):
    return {f"{folder}/{name}-meta.xml": xml(root, **elements)}


def apex(body, members=""):
    return {"classes/Use.cls": f"public class Use {{ {members} public static Object go() {{ {body} }} }}"}


def test_a_queue_owns_records_of_its_objects_and_has_its_members(tmp_path):
    members = {
        "publicGroups": {"publicGroup": "Night"},
        "roles": {"role": "Clerk"},
        "users": {"user": ["admin@sfsim.example", "gone@example.com"]},
    }
    org = deployed(
        tmp_path,
        file(
            "queues",
            "Tier_2.queue",
            "Queue",
            name="Tier 2",
            queueSobject={"sobjectType": "Case"},
            queueMembers=members,
        ),
        file("groups", "Night.group", "Group", name="Night shift"),
        file("roles", "Clerk.role", "Role", name="Clerk", parentRole="Head"),
        file("roles", "Head.role", "Role", name="Head of all"),
    )
    org.deploy(tmp_path)
    (queue,) = column(org, "SELECT Id FROM Group WHERE Type = 'Queue' AND Name = 'Tier 2'", "Id")
    assert org.insert("Case", [{"OwnerId": queue}])
    with pytest.raises(PlatformError, match="Queue not associated"):
        org.insert("Lead", [{"LastName": "L", "Company": "C", "OwnerId": queue}])
    assert org.query("SELECT COUNT() FROM GroupMember WHERE Group.DeveloperName = 'Tier_2'") == 3
    (head,) = column(org, "SELECT Id FROM UserRole WHERE Name = 'Head of all'", "Id")
    assert column(org, "SELECT ParentRoleId FROM UserRole WHERE Name = 'Clerk'", "ParentRoleId") == [head]
    assert assumed(org) == []


def test_a_permission_set_group_grants_its_sets_less_what_is_muted(tmp_path):
    def group(*sets):
        elements = {"label": "Crew", "permissionSets": list(sets), "mutingPermissionSets": "Quiet"}
        return file("permissionsetgroups", "Crew.permissionsetgroup", "PermissionSetGroup", **elements)

    rights = {
        "object": "Log__c",
        "allowRead": True,
        "allowCreate": True,
        "allowEdit": True,
        "allowDelete": True,
    }
    muted = {"object": "Log__c", "allowEdit": True}
    org = deployed(
        tmp_path,
        sobject("Log__c") | group("Logs"),
        file("permissionsets", "Logs.permissionset", "PermissionSet", objectPermissions=rights),
        file(
            "mutingpermissionsets",
            "Quiet.mutingpermissionset",
            "MutingPermissionSet",
            objectPermissions=muted,
        ),
    )
    (crew,) = column(org, "SELECT Id FROM PermissionSetGroup WHERE Status = 'Updated'", "Id")
    org.insert(
        "PermissionSetAssignment", [{"AssigneeId": org.create_user("Pat"), "PermissionSetGroupId": crew}]
    )
    script = """Schema.DescribeSObjectResult d = Log__c.SObjectType.getDescribe();
        System.debug('' + d.isCreateable() + d.isUpdateable() + d.isDeletable());"""
    assert org.execute(script, user="Pat").debug == ["truefalsefalse"]
    org.deploy(project(tmp_path, group()))
    assert org.execute(script, user="Pat").debug == ["falsefalsefalse"]


def test_profiles_have_their_licences(tmp_path):
    org = deployed(
        tmp_path,
        file("profiles", "Member.profile", "Profile", userLicense="Customer Community Plus"),
        file("profiles", "StandardAul.profile", "Profile"),
    )
    rows = org.query("SELECT Name, UserType, UserLicense.Name FROM Profile")
    found = {row["Name"]: (row["UserLicense"]["Name"], row["UserType"]) for row in rows}
    assert found["Member"] == ("Customer Community Plus", "PowerCustomerSuccess")
    assert found["Standard Platform User"] == ("Salesforce Platform", "Standard")
    assert found["Chatter External User"] == ("Chatter External", "CsnOnly")
    assert "StandardAul" not in found
    assert assumed(org) == ["object permissions of the profile Member"]


@pytest.mark.parametrize(
    ("folder_file", "document_file"),
    [("Mails.emailFolder", "logo.document"), ("Mails", "logo.png")],
    ids=["source layout", "metadata layout"],
)
def test_templates_and_documents(tmp_path, folder_file, document_file):
    org = deployed(
        tmp_path,
        file("email", folder_file, "EmailFolder", name="Our mails"),
        file(
            "email/Mails",
            "Hi.email",
            "EmailTemplate",
            name="Hi",
            type="custom",
            textOnly="Hi",
            available=True,
        ),
        file("documents/Art", document_file, "Document", name="Logo"),
        {"email/Mails/Hi.email": "<b>Hi</b>", "documents/Art/logo.png": b"\x89PNG"},
    )
    (row,) = org.query("SELECT Body, HtmlValue, FolderId FROM EmailTemplate WHERE IsActive = TRUE")
    assert (row["Body"], row["HtmlValue"]) == ("Hi", "<b>Hi</b>")
    assert column(org, "SELECT Id FROM Folder WHERE Name = 'Our mails'", "Id") == [row["FolderId"]]
    soql = "SELECT BodyLength FROM Document WHERE DeveloperName = 'logo' AND ContentType = 'image/png'"
    assert column(org, soql, "BodyLength") == [4]


def test_a_named_credential_leads_to_the_mock_of_its_address(tmp_path):
    credential = file(
        "namedCredentials", "Pay.namedCredential", "NamedCredential", endpoint="https://pay.example/"
    )
    org = deployed(
        tmp_path, credential, file("notificationtypes", "Ping.notiftype", "CustomNotificationType")
    )
    org.mock_callout("https://pay.example/v1", body="paid")
    script = """HttpRequest r = new HttpRequest(); r.setMethod('GET'); r.setEndpoint('callout:Pay/v1/bills');
        System.debug(new Http().send(r).getBody());"""
    assert org.execute(script).debug == ["paid"]
    assert column(org, "SELECT DeveloperName FROM CustomNotificationType", "DeveloperName") == ["Ping"]


def test_a_business_process_gives_its_record_type_a_first_status(tmp_path):
    values = [{"fullName": "Received", "default": True}, {"fullName": "Closed"}]
    org = deployed(
        tmp_path,
        file("objects/Case/businessProcesses", "Claims.businessProcess", "BusinessProcess", values=values),
        file(
            "objects/Case/recordTypes",
            "Claim.recordType",
            "RecordType",
            active=True,
            businessProcess="Claims",
        ),
    )
    (row,) = org.query("SELECT Id, BusinessProcessId FROM RecordType")
    assert column(org, "SELECT Id FROM BusinessProcess", "Id") == [row["BusinessProcessId"]]
    org.insert("Case", [{"RecordTypeId": row["Id"]}])
    assert column(org, "SELECT Status FROM Case", "Status") == ["Received"]


def test_a_standard_value_set_is_found_by_its_name(tmp_path):
    values = {"fullName": "Dire", "default": True}
    name = "WorkOrderPriority.standardValueSet"
    org = deployed(tmp_path, file("standardValueSets", name, "StandardValueSet", standardValue=values))
    org.insert("WorkOrder", [{}])
    assert column(org, "SELECT Priority FROM WorkOrder", "Priority") == ["Dire"]


@pytest.mark.parametrize(
    ("body", "title"),
    [
        (
            "return Schema.SObjectType.Case.getRecordTypeInfosByDeveloperName().get(NAME).getRecordTypeId();",
            "record type Case.Big_Deal",
        ),
        (
            "return Case.SObjectType.getDescribe().getRecordTypeInfosByName()\n"
            ".get('Big Deal').getRecordTypeId();",
            "record type Case.Big_Deal",
        ),
        (
            "return [SELECT Id FROM RecordType WHERE SObjectType = 'Case' AND DeveloperName = :Use.NAME].Id;",
            "record type Case.Big_Deal",
        ),
        (
            "Profile p = [SELECT Id FROM Profile WHERE Name = 'Sales and Care' LIMIT 1]; return p;",
            "profile Sales and Care",
        ),
        ("return [SELECT g.Id FROM Group g WHERE g.Name = 'Tier 3'].Id;", "queue Tier_3"),
        ("return [SELECT Id FROM Folder WHERE Name = 'Old Files'].Id;", "folder Old_Files"),
        ("return [SELECT Id FROM User WHERE Username = 'erp@example.com'].Id;", "user erp@example.com"),
        ("List<UserRole> r = [SELECT Id FROM UserRole WHERE Name = 'Boss']; return r[0];", "role Boss"),
        ("return [SELECT Id FROM PermissionSet WHERE Name = :NAME][0];", "permission set Big_Deal"),
        ("return [SELECT Id FROM EmailTemplate WHERE DeveloperName = :NAME].Id;", "email template Big_Deal"),
        (
            "return [SELECT Id FROM CustomNotificationType WHERE DeveloperName = :NAME].Id;",
            "notification type Big_Deal",
        ),
        (
            "return [SELECT Id FROM OrgWideEmailAddress WHERE Address = 'hi@example.com'].Id;",
            "org-wide email address hi@example.com",
        ),
        (
            "insert new Case(OwnerId = [SELECT Id FROM Group WHERE Name = 'Tier 3'].Id); return 1;",
            "queue Tier_3",
        ),
    ],
)
def test_a_row_without_which_code_would_throw_is_assumed(tmp_path, body, title):
    org = deployed(tmp_path, apex(body, "static final String NAME = 'Big_Deal';"))
    assert assumed(org) == []
    org.execute("System.assertNotEquals(null, Use.go());")
    assert assumed(org) == [title]


@pytest.mark.parametrize(
    "body",
    [
        "List<Group> g = [SELECT Id FROM Group WHERE Name = 'Maybe']; return g.isEmpty() ? null : g[0];",
        "return [SELECT Id FROM Group WHERE Name = 'Maybe' OR Name = 'Other'].Id;",
        "insert new Group(Name = 'Maybe'); return [SELECT Id FROM Group WHERE Name = 'Maybe'].Id;",
        "return Schema.SObjectType.Case.getRecordTypeInfosByName().get('Maybe')?.getRecordTypeId();",
        "return [SELECT Id FROM Profile WHERE Name = 'Standard Usr'].Id;",
        "return 1; // [SELECT Id FROM Group WHERE Name = 'Maybe'].Id\n",
    ],
)
def test_other_code_proves_no_row(tmp_path, body):
    org, empty = deployed(tmp_path, apex(body)), Org(NOW)
    for name in ("Group", "RecordType", "Profile"):
        assert org.query(f"SELECT COUNT() FROM {name}") == empty.query(f"SELECT COUNT() FROM {name}")


def test_the_real_row_takes_the_place_of_the_assumed_one(tmp_path):
    org = deployed(tmp_path, apex("return [SELECT Id FROM Group WHERE Name = 'Tier 3'].Id;"))
    before = org.execute("System.debug(Use.go());").debug
    org.deploy(project(tmp_path, file("queues", "Third.queue", "Queue", name="Tier 3")))
    assumed(org)
    assert org.execute("System.debug(Use.go());").debug == before
    assert assumed(org) == []


def test_a_profile_s_default_record_type_is_assumed(tmp_path):
    visible = {"recordType": "Log__c.Daily", "default": True}
    profile = file("profiles", "Admin.profile", "Profile", recordTypeVisibilities=visible)
    org = deployed(tmp_path, sobject("Log__c"), profile)
    org.insert("Log__c", [{}])
    assert assumed(org) == ["record type Log__c.Daily"]


@pytest.mark.parametrize(
    "item",
    [
        {"field": "Contact.Account.RecordTypeId", "operation": "equals", "value": "Big Supplier, Other"},
        {"field": "Contact.Account.RecordType.DeveloperName", "operation": "equals", "value": "Big_Supplier"},
    ],
)
def test_a_lookup_filter_across_a_relationship_and_on_a_record_type(tmp_path, item):
    check = {"active": True, "filterItems": item}
    org = deployed(tmp_path, field("Case.Supplier__c", "Lookup", referenceTo="Contact", lookupFilter=check))
    (supplier,) = column(org, "SELECT Id FROM RecordType WHERE Name = 'Big Supplier'", "Id")
    accounts = add_accounts(org, 1, RecordTypeId=supplier) + add_accounts(org, 1)
    good, bad = org.insert("Contact", [{"LastName": "C", "AccountId": key} for key in accounts])
    assert org.insert("Case", [{"Supplier__c": good}])
    with pytest.raises(PlatformError, match="FIELD_FILTER_VALIDATION_EXCEPTION"):
        org.insert("Case", [{"Supplier__c": bad}])


def test_a_lookup_filter_on_the_running_user(tmp_path):
    own = {"field": "Account.OwnerId", "operation": "equals", "valueField": "$User.Id"}
    admin = {"field": "$Profile.Name", "operation": "equals", "value": "System Administrator"}
    check = {"active": True, "filterItems": [own, admin], "booleanFilter": "1 OR 2"}
    org = deployed(tmp_path, field("Contact.AccountId", "Lookup", lookupFilter=check))
    contact = {"LastName": "C", "AccountId": add_accounts(org, 1, OwnerId=org.create_user("Kim"))[0]}
    org.create_user("Pat")
    assert org.insert("Contact", [contact])
    assert org.insert("Contact", [contact], user="Kim")
    with pytest.raises(PlatformError, match="FIELD_FILTER_VALIDATION_EXCEPTION"):
        org.insert("Contact", [contact], user="Pat")
