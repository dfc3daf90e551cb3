"""Expected values follow "Triggers and Order of Execution" and the Metadata API guide."""

from datetime import date

import pytest
from flows.kit import Ref, action, flow, on
from metadata.kit import deployed, field, project, sobject, trigger, xml
from metadata.kit import rule as validation_rule
from rules.rule_kit import disclosed, item, logged, queue, read, rule, sets, template, workflow
from support import add_accounts

from sfsim import InputError, Org, PlatformError, Unsupported
from sfsim.limits.table import Limit
from sfsim.migrations import migrate_schema
from sfsim.remote.pull import pull
from sfsim.schema.serialization import load_schema

MARK = sets("Mark", "Site", "Site & 'x'")
LOG = """for (Account a : Trigger.new) {
    System.debug(Trigger.operationType + ' ' + Trigger.oldMap?.get(a.Id)?.Site + ' ' + a.Site);
}"""
LOGGING = trigger("Account", "after insert, before update, after update", LOG)


def marking(when, **options):
    return workflow("Account", rule("Tidy", when, "Mark", **options), [MARK])


@pytest.mark.parametrize(
    ("trigger_type", "marks"),
    [("onCreateOnly", "x"), ("onCreateOrTriggeringUpdate", "xx"), ("onAllChanges", "xxx")],
)
def test_trigger_types(tmp_path, trigger_type, marks):
    org = deployed(tmp_path, marking("ISPICKVAL(Rating, 'Hot')", on=trigger_type))
    (key,) = add_accounts(org, 1, Rating="Hot")
    for rating in ("Hot", "Cold", "Hot"):
        org.update("Account", [{"Id": key, "Rating": rating}])
    assert read(org, key, "Site") == marks


def test_criteria_items(tmp_path):
    """Today is Monday, 4 January 2027."""
    cases = [
        (True, item("Opportunity.Name", "equals", 'other, "big, deal"')),
        (False, item("Opportunity.Name", "notEqual", 'other, "BIG, DEAL"')),
        (True, item("Opportunity.Name", "startsWith", "Big")),
        (False, item("Opportunity.Name", "notContain", "x,deal")),
        (True, item("Opportunity.NextStep", "equals")),
        (True, item("Opportunity.NextStep", "notEqual", "Call")),
        (True, item("Opportunity.Amount", "greaterThan", "1,000")),
        (False, item("Opportunity.Amount", "lessOrEqual", "USD 1,499.99")),
        (True, item("Opportunity.IsClosed", "equals", "False")),
        (True, item("Opportunity.CloseDate", "equals", "NEXT 7 DAYS")),
        (False, item("Opportunity.CloseDate", "greaterThan", "THIS WEEK")),
        (True, item("Opportunity.CloseDate", "greaterThan", "3 DAYS AGO")),
        (False, item("Opportunity.CloseDate", "lessOrEqual", "TODAY")),
        (True, item("Opportunity.CloseDate", "lessThan", "1/7/2027")),
        (True, item("Opportunity.CreatedDate", "equals", "TODAY")),
        (True, item("Opportunity.OwnerId", "equals", "Pat")),
        (False, item("Opportunity.OwnerId", "notEqual", "Pat")),
        (True, item("Opportunity.RecordTypeId", "notEqual", "Renewal")),
        (True, item("Account.Rating", "equals", "Hot")),
        (True, item("User.ProfileId", "equals", "System Administrator")),
        (False, item("User.UserType", "equals", "Partner,Guest")),
    ]
    rules = [rule(f"R{n}", [each], f"Task:T{n}") for n, (_, each) in enumerate(cases)]
    rules.append(rule("Either", [cases[0][1], cases[1][1]], "Task:Either", booleanFilter="2 OR 1"))
    names = [*(f"T{n}" for n in range(len(cases))), "Either"]
    org = deployed(
        tmp_path, workflow("Opportunity", rules, tasks=[{"fullName": n, "subject": n} for n in names])
    )
    values = {"Name": "Big, deal", "StageName": "Prospecting", "CloseDate": "2027-01-06", "Amount": 1500}
    values |= {"OwnerId": org.create_user("Pat"), "AccountId": add_accounts(org, 1, Rating="Hot")[0]}
    org.insert("Opportunity", [values])
    expected = {f"T{n}" for n, (is_met, _) in enumerate(cases) if is_met} | {"Either"}
    assert {row["Subject"] for row in org.query("SELECT Subject FROM Task")} == expected


def test_a_field_update_runs_the_update_triggers_once_more_and_no_validation_rule(tmp_path):
    org = deployed(tmp_path, marking("true"), LOGGING, validation_rule("Account.No", "Site = 'ax'"))
    assert logged(org, "insert new Account(Name = 'A', Site = 'a');") == [
        "AFTER_INSERT null a",
        "BEFORE_UPDATE a ax",
        "AFTER_UPDATE a ax",
    ]
    code = """Account a = [SELECT Id FROM Account]; a.Site = 'b'; update a;
        System.debug(Limits.getDmlStatements());"""
    assert logged(org, code) == [
        "BEFORE_UPDATE ax b",
        "AFTER_UPDATE ax b",
        "BEFORE_UPDATE ax bx",
        "AFTER_UPDATE ax bx",
        "1",
    ]


def test_an_update_that_changes_nothing_runs_no_trigger(tmp_path):
    org = deployed(
        tmp_path, workflow("Account", rule("R", "true", "Same"), [sets("Same", "Site", "Site")]), LOGGING
    )
    assert logged(org, "insert new Account(Name = 'A', Site = 'a');") == ["AFTER_INSERT null a"]


def test_a_recursive_save_runs_no_rule(tmp_path):
    body = "update new Account(Id = Trigger.new[0].Id, Site = 'a');"
    org = deployed(tmp_path, marking("true"), trigger("Account", "after insert", body))
    assert read(org, add_accounts(org, 1)[0], "Site") == "ax"


@pytest.mark.parametrize(("reevaluate", "reached"), [(False, 1), (True, 6)])
def test_rules_are_evaluated_again_at_most_five_times(tmp_path, reevaluate, reached):
    rules = [rule(f"R{n}", f"NumberOfEmployees = {n}", "Next") for n in range(9)]
    update = sets("Next", "NumberOfEmployees", "NumberOfEmployees + 1", reevaluateOnChange=reevaluate)
    org = deployed(tmp_path, workflow("Account", rules, [update]))
    assert read(org, add_accounts(org, 1, NumberOfEmployees=0)[0], "NumberOfEmployees") == reached


def test_the_operations_of_field_updates(tmp_path):
    updates = [
        {"fullName": "A", "field": "IsEscalated", "operation": "Literal", "literalValue": 1},
        {"fullName": "B", "field": "Subject", "operation": "Null"},
        {"fullName": "C", "field": "Status", "operation": "NextValue"},
        {"fullName": "D", "field": "OwnerId", "operation": "LookupValue"}
        | {"lookupValue": "Desk", "lookupValueType": "Queue"},
    ]
    org = deployed(tmp_path, workflow("Case", rule("R", "true", *"ABCD"), updates), queue("Desk", "Case"))
    org.insert("Case", [{"Subject": "Help", "Status": "New"}])
    (case,) = org.query("SELECT IsEscalated, Subject, Status, Owner.Name FROM Case")
    assert (case["IsEscalated"], case["Subject"], case["Status"]) == (True, None, "Working")
    assert case["Owner"]["Name"] == "Desk"


def test_a_cross_object_update_saves_the_parent_with_its_rules(tmp_path):
    detail = field("Visit__c.Account__c", "MasterDetail", referenceTo="Account", relationshipName="Visits")
    to_parent = workflow(
        "Visit__c", rule("R", "true", "Up"), [sets("Up", "Site", "Name", targetObject="Account__c")]
    )
    org = deployed(tmp_path, sobject("Visit__c"), detail, to_parent, marking("ISCHANGED(Site)"))
    (key,) = add_accounts(org, 1)
    org.insert("Visit__c", [{"Name": "Spring", "Account__c": key}])
    assert read(org, key, "Site") == "Springx"


def test_a_value_that_does_not_fit_and_a_broken_formula_fail_only_their_records(tmp_path):
    org = deployed(tmp_path, marking("1 / NumberOfEmployees > 0"))
    code = """for (Database.SaveResult r : Database.insert(new List<Account>{
        new Account(Name = 'A', NumberOfEmployees = 1, Site = 'a'.repeat(80)),
        new Account(Name = 'B', NumberOfEmployees = 0), new Account(Name = 'C', NumberOfEmployees = 1)
    }, false)) System.debug(r.isSuccess() ? 'saved' : r.getErrors()[0].getMessage());"""
    too_long, by_zero, good = logged(org, code)
    assert (
        too_long.startswith("A workflow or approval field update caused an error") and "too large" in too_long
    )
    assert (by_zero.endswith("Division by zero"), good) == (True, "saved")


def test_a_task_and_an_alert_see_the_updated_record_and_its_text_stays_text(tmp_path):
    task = {"fullName": "Call", "subject": "Call", "assignedToType": "owner", "dueDateOffset": -2}
    task["offsetFromField"] = "Contact.Birthdate"
    recipients = [{"type": "email", "field": "Email"}, {"type": "user", "recipient": "boss@example.com"}]
    alert = {"fullName": "Hello", "template": "unfiled$public/Hi", "recipients": recipients}
    rules = rule("R", "true", "Alert:Hello", "Task:Call", "Title")
    files = workflow("Contact", rules, [sets("Title", "Title", "'Dr'")], tasks=task, alerts=alert)
    org = deployed(
        tmp_path, files, template("Hi", "Hi {!Contact.Title}", "<p>{!Contact.LastName}</p>", "custom")
    )
    (key,) = org.insert(
        "Contact", [{"LastName": "<b>{!User.Id}", "Email": "a@b.co", "Birthdate": "1990-03-05"}]
    )
    (saved,) = org.query("SELECT WhoId, ActivityDate FROM Task")
    assert (saved["WhoId"], saved["ActivityDate"]) == (key, date(1990, 3, 3))
    (email,) = org.outbox
    assert (email.to, email.subject) == (["a@b.co", "boss@example.com"], "Hi Dr")
    assert email.html == "<p>&lt;b&gt;{!User.Id}</p>"
    assert "user boss@example.com" in [each.title for each in disclosed(org).assumed]
    with pytest.raises(PlatformError):
        org.execute("insert new Contact(LastName = 'B'); Integer i = 1 / 0;")
    assert len(org.outbox) == 1


def test_cpu_is_charged_to_the_rule(tmp_path):
    org = deployed(tmp_path, marking("true"))
    add_accounts(org, 200)
    places = dict(org.trace.transactions[-1].usage.places(Limit.CPU_MS))
    assert places["Workflow rule Account.Tidy", 0] > 0


def test_a_rule_that_is_left_out_is_named_only_once_it_would_have_fired(tmp_path):
    org = deployed(tmp_path, marking("ISPICKVAL(Rating, 'Hot')"))
    org.configure(leave_out="Tidy")
    add_accounts(org, 1)
    assert disclosed(org).left_out == []
    assert read(org, add_accounts(org, 1, Rating="Hot")[0], "Site") is None
    assert disclosed(org).left_out == ["workflow rule Account.Tidy"]


@pytest.mark.parametrize("action", ["Absent", "FlowAction:Launch", "Broken"])
def test_an_action_that_cannot_run_stops_only_when_it_fires(tmp_path, action):
    files = workflow("Account", rule("Tidy", "Site = 'a'", action), [sets("Broken", "Site", "1 +")])
    org = Org()
    org.deploy(project(tmp_path, files), accept_errors=True)
    add_accounts(org, 1)
    with pytest.raises(Unsupported, match=rf"{action.rpartition(':')[2]}(.|\n)*--leave-out"):
        add_accounts(org, 1, Site="a")


def test_an_outbound_message_is_disclosed(tmp_path):
    message = {"fullName": "Sync", "endpointUrl": "https://example.com", "fields": ["Id"]}
    org = deployed(
        tmp_path, workflow("Account", rule("R", "true", "OutboundMessage:Sync"), outboundMessages=message)
    )
    add_accounts(org, 1)
    assert disclosed(org).left_out == ["outbound message Account.Sync"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (marking("Site +"), "Account.Tidy"),
        (marking([]), "neither a <formula> nor"),
        (marking([item("Account.Site", "equals")], booleanFilter="1 AND 2"), "filter logic"),
        (marking("true", on="sometimes"), "<triggerType> cannot be"),
        (marking("true", description={"b": "bold"}), "<description> must hold text"),
    ],
)
def test_a_rule_with_an_error_is_refused_or_stops_saves(tmp_path, files, cause):
    org = Org()
    with pytest.raises(InputError, match=cause) as refusal:
        org.deploy(project(tmp_path, files))
    assert refusal.value.file.endswith("Account.workflow-meta.xml")
    org.deploy(tmp_path, accept_errors=True)
    with pytest.raises(Unsupported, match=r"to insert Account(.|\n)*Account\.Tidy"):
        add_accounts(org, 1)
    org.deploy(project(tmp_path, marking("true")))
    assert read(org, add_accounts(org, 1)[0], "Site") == "x"


def test_fields_that_the_project_lacks_are_assumed(tmp_path):
    criteria = [item("Account.Gold__c", "equals", "True")]
    org = deployed(
        tmp_path, workflow("Account", rule("R", criteria, "S"), [sets("S", "Score__c", "Base__c * 2")])
    )
    assert read(org, add_accounts(org, 1, Gold__c=True, Base__c=4)[0], "Score__c") == 8
    assert {each.name for each in disclosed(org).assumed} >= {"Account.Gold__c", "Account.Score__c"}


def test_a_field_update_settles_the_type_of_a_field_that_apex_left_open(tmp_path):
    reading = {"classes/Reader.cls": "public class Reader { Object all = [SELECT Seen__c FROM Account]; }"}
    org = deployed(
        tmp_path, reading, workflow("Account", rule("R", "true", "S"), [sets("S", "Seen__c", "NOW()")])
    )
    assert read(org, add_accounts(org, 1)[0], "Seen__c") == org.now


def test_rules_outlast_the_org_file_and_a_deployment_of_their_object_until_switched_off(tmp_path):
    org = deployed(tmp_path / "whole", marking("true"))
    org.deploy(
        project(tmp_path / "part", {"objects/Account.object": xml("CustomObject", sharingModel="Read")})
    )
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    assert read(org, add_accounts(org, 1)[0], "Site") == "x"
    org.deploy(project(tmp_path / "whole", marking("true", active=False)))
    assert read(org, add_accounts(org, 1)[0], "Site") is None


def test_a_pull_brings_rules_with_their_actions(tmp_path):
    task = {"fullName": "Call", "subject": "Call", "dueDateOffset": 1}
    rules = rule("Tidy", [item("Account.Rating", "equals", "Hot")], "Mark", "Task:Call")
    source = deployed(tmp_path, workflow("Account", rules, [MARK], tasks=task))
    org = pull(source.salesforce(), ["Account"]).org
    hot, cold = (add_accounts(org, 1, Rating=rating)[0] for rating in ("Hot", "Cold"))
    assert (read(org, hot, "Site"), read(org, cold, "Site")) == ("x", None)
    assert org.query("SELECT COUNT() FROM Task") == 1


def test_an_org_file_that_holds_only_a_rules_name_says_to_deploy_again(tmp_path):
    held = {"kind": "workflow rule", "name": "Account.Tidy", "operations": ["insert"]}
    objects = [{"name": "Account", "fields": [], "key_prefixes": ["001"], "automations": [held]}]
    migrate_schema(1, objects)
    org = Org()
    org.database.store.schema = load_schema(objects)
    with pytest.raises(Unsupported, match="deploy the project again"):
        add_accounts(org, 1)
    org.deploy(project(tmp_path, marking("true")))
    assert read(org, add_accounts(org, 1)[0], "Site") == "x"


def test_a_flow_sends_an_alert(tmp_path):
    alert = {"fullName": "Hello", "template": "unfiled$public/Hi", "ccEmails": "desk@example.com"}
    sending = action("Send", "emailAlert", {"SObjectRowId": Ref("$Record.Id")}, "Account.Hello")
    files = workflow("Account", [], alerts=alert), template("Hi", "{!Account.Name}", ".")
    org = deployed(tmp_path, *files, flow("Greet", on("Account"), sending))
    org.insert("Account", [{"Name": "Acme"}])
    assert [(email.cc, email.subject) for email in org.outbox] == [(["desk@example.com"], "Acme")]
