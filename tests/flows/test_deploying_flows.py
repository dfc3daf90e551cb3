"""Flows in partial projects, flows with errors, leaving flows out, and flow tests."""

import json
from pathlib import Path

import pytest
from flows.kit import (
    Ref,
    action,
    assign,
    conditions,
    create,
    decide,
    filters,
    flow,
    formula,
    on,
    org_of,
    update,
    write_project,
    xml,
)
from support import add_accounts, column

from sfsim import Org
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.errors import InputError, Unsupported
from sfsim.migrations import migrate_schema
from sfsim.schema.serialization import load_schema

HOT = filters(("Rating", "EqualTo", "Hot"))


def rating(**more):
    return flow(
        "Rate", on("Account", "RecordBeforeSave"), assign("Set", ("$Record.Rating", "Assign", "Hot")), **more
    )


def test_only_an_active_flow_runs_and_an_org_file_keeps_it(tmp_path):
    org_of(tmp_path / "app", rating()).save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    add_accounts(org, 1)
    org.deploy(write_project(tmp_path / "app", rating(status="Obsolete")))
    add_accounts(org, 1)
    off = {"flowDefinitions/Rate.flowDefinition-meta.xml": xml("FlowDefinition", {"activeVersionNumber": 0})}
    org.deploy(write_project(tmp_path / "app", rating(), off))
    add_accounts(org, 1)
    assert column(org, "SELECT Rating FROM Account", "Rating") == ["Hot", None, None]


@pytest.mark.parametrize(("status", "listed"), [("Draft", ["Rate"]), ("Active", [])])
def test_a_draft_that_stands_for_the_active_version_is_listed(tmp_path, status, listed):
    second = {
        "flowDefinitions/Rate.flowDefinition-meta.xml": xml("FlowDefinition", {"activeVersionNumber": 2})
    }
    org = org_of(tmp_path, rating(status=status), second)
    add_accounts(org, 1)
    assert column(org, "SELECT Rating FROM Account", "Rating") == ["Hot"]
    assert [each.name for each in Disclosure.of_runs(org.database.store).assumed] == listed


def test_what_sfsim_lacks_stops_only_the_interviews_that_reach_it(tmp_path):
    parts = (
        decide("Ask", ("$Record.Rating", "EqualTo", "Hot"), yes="Tell"),
        action("Tell", "slackPostMessage", {}),
    )
    org = org_of(tmp_path, flow("Tell_Sales", on("Account"), *parts))
    add_accounts(org, 1)
    with pytest.raises(
        Unsupported, match=r"Tell_Sales\.flow-meta\.xml:\d+: in Tell of .* lacks the action slackPost"
    ):
        org.execute("try { insert new Account(Name = 'a', Rating = 'Hot'); } catch (Exception e) { }")


def test_a_flow_that_is_left_out_is_named_only_if_it_would_have_started(tmp_path):
    org = org_of(
        tmp_path, flow("Call", on("Account", filters=HOT), create("Make", "Task")), leave_out=["call"]
    )
    add_accounts(org, 1)
    assert Disclosure.of_runs(org.database.store).left_out == []
    add_accounts(org, 1, Rating="Hot")
    assert Disclosure.of_runs(org.database.store).left_out == ["record-triggered flow Call"]
    assert org.query("SELECT COUNT() FROM Task") == 0


def test_objects_and_fields_that_a_flow_names_are_assumed(tmp_path):
    values = {
        "Account__c": Ref("$Record.Id"),
        "Done__c": True,
        "Score__c": Ref("Sum"),
        "Town__c": Ref("$Record.Main_Contact__r.MailingCity"),
    }
    files = flow(
        "Log",
        on("Account"),
        create("Make", "Log__c", values),
        formula("Sum", "Number", "{!$Record.A__c} * {!$Record.B__c}"),
    )
    org = org_of(tmp_path, files)
    (key,) = add_accounts(org, 1, A__c=2, B__c=3)
    assert [
        (e["Account__c"], e["Done__c"], e["Score__c"])
        for e in org.query("SELECT Account__c, Done__c, Score__c FROM Log__c")
    ] == [(key, True, 6)]
    assumed = {each.name: each.detail for each in Disclosure.of_runs(org.database.store).assumed}
    assert (assumed["Log__c.Account__c"], assumed["Account.A__c"]) == ("lookup to Account", "number")
    with pytest.raises(InputError, match="the flow Log names"):
        Org().deploy(tmp_path, strict=True)


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (
            update("Do", Ref("$Record"), {"Ratting": "Hot"}),
            "Account has no field Ratting\n  fix: did you mean Rating",
        ),
        (assign("Do", ("nothing", "Assign", 1)), "the flow has nothing named nothing"),
        (assign("Do", then="Away"), "the flow has no element Away"),
        (decide("Do", ("$Record.Name", "IsNull", True), logic="1 AND 2"), "does not fit its 1 conditions"),
        (assign("Do", ("$Record.Site", "Assign", Ref("Itself"))), "itself depends on itself"),
    ],
)
def test_an_error_names_its_file_line_and_element(tmp_path, part, message):
    files = flow("Bad", on("Account"), part, formula("Itself", "String", "{!Itself}"))
    with pytest.raises(
        InputError, match=rf"Bad\.flow-meta\.xml:7: in Do of the record-triggered flow Bad: .*{message}"
    ):
        org_of(tmp_path, files)
    org = Org()
    org.deploy(tmp_path, accept_errors=True)
    with pytest.raises(Unsupported, match="in Do of"):
        add_accounts(org, 1)


def flow_test(name, expected):
    record = {"type": "InputTriggeringRecordInitial", "value": {"sobjectValue": json.dumps({"Name": "Acme"})}}
    finish = {
        "conditions": conditions(("$Record.Rating", "EqualTo", expected)),
        "errorMessage": f"Not {expected}",
    }
    points = [
        {"elementApiName": "Start", "parameters": record},
        {"elementApiName": "Finish", "assertions": finish},
    ]
    return {
        f"flowtests/{name}.flowtest-meta.xml": xml("FlowTest", {"flowApiName": "Rate", "testPoints": points})
    }


def test_the_test_command_runs_flow_tests(sfsim):
    write_project(Path("app"), rating(status="Draft"), flow_test("Heats", "Hot"), flow_test("Cools", "Cold"))
    result = sfsim("test", "app")
    assert (result.status, "1 passed, 1 failed" in result.out) == (1, True)
    assert "FlowTesting.Rate.Cools" in result.out and "Not Cold" in result.out
    assert sfsim("test", "app", "-k", "Heats").status == 0


def test_an_owner_that_is_named_by_its_id_is_assumed_and_another_record_stops_the_run(tmp_path):
    def routing(field, record_id):
        return flow(
            "Route", on("Case", "RecordBeforeSave"), update("Set", Ref("$Record"), {field: record_id})
        )

    org = org_of(tmp_path / "a", routing("OwnerId", "00Gb00000031LU9"))
    org.insert("Case", [{}])
    assert column(org, "SELECT OwnerId FROM Case", "OwnerId")[0].startswith("00Gb00000031LU9")
    assert "queue" in [each.kind for each in Disclosure.of_runs(org.database.store).assumed]
    org = org_of(tmp_path / "user", routing("OwnerId", "005b00000031LU9"))
    org.insert("Case", [{}])
    assert "005b00000031LU9" in [each.name for each in Disclosure.of_runs(org.database.store).assumed]
    with pytest.raises(Unsupported, match="the flow Route names the record 001b00000031LU9"):
        org_of(tmp_path / "b", routing("AccountId", "001b00000031LU9")).insert("Case", [{}])


def test_an_org_file_that_holds_only_the_name_of_a_flow_says_to_deploy_again(tmp_path):
    held = {"kind": "record-triggered flow", "name": "Rate", "operations": ["insert"]}
    objects = [{"name": "Account", "fields": [], "key_prefixes": ["001"], "automations": [held]}]
    migrate_schema(1, objects)
    org = Org()
    org.database.store.schema = load_schema(objects)
    with pytest.raises(Unsupported, match="deploy the project again"):
        add_accounts(org, 1)
    org.deploy(write_project(tmp_path, rating()))
    add_accounts(org, 1)
    assert column(org, "SELECT Rating FROM Account", "Rating") == ["Hot"]


def test_a_relationship_that_only_a_flow_names_is_assumed(tmp_path):
    values = {"Subject": Ref("$Record.Desk__r.Floor__c"), "Description": Ref("$Record.ContactId1__r.Email")}
    org = org_of(tmp_path, flow("Log", on("Account"), create("Make", "Task", values)))
    org.execute("insert new Desk__c(Floor__c = '3');")
    add_accounts(org, 1, Desk__c=org.query("SELECT Id FROM Desk__c")[0]["Id"])
    assert [each["Subject"] for each in org.query("SELECT Subject FROM Task")] == ["3"]
    org.query("SELECT ContactId1__c FROM Account")
    assumed = {each.name: each.detail for each in Disclosure.of_runs(org.database.store).assumed}
    assert assumed["Account.Desk__c"] == "lookup to Desk__c"
    assert assumed["Account.ContactId1__c"] == "lookup to Contact"
