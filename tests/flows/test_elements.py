"""What each element does. Documented: Metadata API guide, "Flow", and Salesforce Help."""

import json
from datetime import date

import pytest
from flows.kit import (
    Ref,
    action,
    assign,
    conditions,
    create,
    decide,
    delete,
    element,
    filters,
    flow,
    formula,
    get,
    loop,
    org_of,
    update,
    value,
    variable,
)
from support import add_accounts, column

from sfsim.database.transaction import Transaction
from sfsim.errors import PlatformError
from sfsim.flows.interview import Interview
from sfsim.flows.storing import restore_interview, store_interview
from sfsim.flows.values import FlowRecord

PEOPLE = """new List<Contact>{new Contact(LastName = 'b', Title = 'Boss'), new Contact(LastName = 'C'),
    new Contact(LastName = 'a', Title = 'Aide')}"""


def run(org, inputs="", shown="run.getVariableValue('out')"):
    apex = f"""Flow.Interview run = Flow.Interview.createInterview('Try',
        new Map<String, Object>{{{inputs}}});
        run.start(); System.debug({shown});"""
    return org.execute(apex).debug[-1]


def result(folder, *parts, inputs="", **more):
    return run(org_of(folder, flow("Try", None, *parts, **more)), inputs)


def names_in(org, inputs):
    return run(org, inputs, "JSON.serialize(run.getVariableValue('out'))")


@pytest.mark.parametrize(
    ("operator", "given", "expected"),
    [
        ("Add", "d", "(a, b, a, c, d)"),
        ("AddAtStart", "d", "(d, a, b, a, c)"),
        ("RemoveFirst", "a", "(b, a, c)"),
        ("RemoveAll", "A", "(b, c)"),
        ("RemoveBeforeFirst", "b", "(b, a, c)"),
        ("RemoveAfterFirst", "b", "(a, b)"),
        ("RemovePosition", 2, "(a, a, c)"),
        ("RemoveUncommon", Ref("other"), "(b, c)"),
    ],
)
def test_collection_operators(tmp_path, operator, given, expected):
    parts = assign("Do", ("out", operator, given)), variable("out", many=True), variable("other", many=True)
    inputs = "'out' => 'a b a c'.split(' '), 'other' => 'c b x'.split(' ')"
    assert result(tmp_path, *parts, inputs=inputs) == expected


@pytest.mark.parametrize(
    ("declared", "operator", "given", "expected"),
    [
        (variable("out", "Number", scale=1), "Add", 1.26, "1.3"),
        (variable("out", "Number", 5), "Subtract", 2, "3"),
        (variable("out", "Date", date(2027, 2, 27)), "Add", 2, "2027-03-01 00:00:00"),
        (variable("out", default="a"), "Add", " {!$Flow.CurrentDate}", "a January 4, 2027"),
    ],
)
def test_operators_on_single_values(tmp_path, declared, operator, given, expected):
    assert result(tmp_path, assign("Do", ("out", operator, given)), declared) == expected


@pytest.mark.parametrize(
    ("tests", "logic", "expected"),
    [
        ([("text", "EqualTo", "ACME"), ("text", "Contains", "cm")], "and", "true"),
        ([("unset", "EqualTo", "")], "and", "false"),
        ([("unset", "IsNull", True), ("unset", "IsBlank", True), ("text", "IsNull", False)], "and", "true"),
        ([("count", "LessThan", 1), ("count", "GreaterThanOrEqualTo", 1)], "or", "false"),
        (
            [("text", "EndsWith", "x"), ("text", "StartsWith", "a"), ("unset", "WasSet", True)],
            "NOT 3 AND (1 OR 2)",
            "true",
        ),
    ],
)
def test_conditions(tmp_path, tests, logic, expected):
    variables = (
        variable("text", default="Acme"),
        variable("unset"),
        variable("count", "Number"),
        variable("out", "Boolean"),
    )
    steps = (
        decide("Ask", *tests, yes="Tell", no="Tell", logic=logic),
        assign("Tell", ("out", "Assign", Ref("Ask_Yes"))),
    )
    assert result(tmp_path, *steps, *variables) == expected


def test_a_collection_is_filtered_sorted_and_walked(tmp_path):
    keep = {
        "conditions": conditions(("item.LastName", "NotEqualTo", "c")),
        "assignNextValueToReference": "item",
    }
    parts = (
        element(
            "collectionProcessors",
            "Keep",
            "Sort",
            collectionProcessorType="FilterCollectionProcessor",
            collectionReference="people",
            **keep,
        ),
        element(
            "collectionProcessors",
            "Sort",
            "Each",
            collectionProcessorType="SortCollectionProcessor",
            collectionReference="Keep",
            sortOptions={"sortField": "Title", "sortOrder": "Asc"},
        ),
        loop("Each", "Keep", "Note"),
        assign("Note", ("out", "Add", Ref("Each.LastName")), then="Each"),
        *(variable("people", "Contact", many=True), variable("item", "Contact"), variable("out")),
    )
    assert result(tmp_path, *parts, inputs=f"'people' => {PEOPLE}") == "ab"


def mapping(field, source, tag="elementReference"):
    return {"outputFieldApiName": field, "transformType": "Map", "value": {tag: source}}


def test_a_transform_maps_counts_and_joins(tmp_path):
    sides = {
        f"{side}{key}": given
        for side in ("left", "right")
        for key, given in [("ElementReference", "people"), ("JoinKeys", ["Title"])]
    }
    join = {
        "transformType": "InnerJoin",
        "inputParameters": {"name": "Table", "value": {"complexValue": json.dumps(sides)}},
    }
    joined = [
        {"transformValueName": "Both", "transformValueActions": join},
        {
            "transformValueActions": mapping(
                "Subject", "Both[$EachItem].RightTable.Title", "transformValueReference"
            )
        },
    ]
    count = {
        "transformType": "Count",
        "inputParameters": {"name": "aggregationValues", "value": value(Ref("Join"))},
    }
    subjects = {"transformValueActions": mapping(None, "Join[$EachItem].Subject")}
    parts = (
        element(
            "transforms",
            "Join",
            "Count",
            dataType="SObject",
            objectType="Task",
            isCollection=True,
            transformValues=joined,
        ),
        element(
            "transforms", "Count", "Map", dataType="Number", transformValues={"transformValueActions": count}
        ),
        element("transforms", "Map", "Tell", dataType="String", isCollection=True, transformValues=subjects),
        assign("Tell", ("out", "Assign", "{!Count} {!Map}")),
        *(variable("people", "Contact", many=True), variable("out")),
    )
    assert result(tmp_path, *parts, inputs=f"'people' => {PEOPLE}") == "2 [Boss, Aide]"


def test_a_transform_keeps_collections_within_apex_objects(tmp_path):
    box = {
        "classes/Box.cls": "public class Box { @AuraEnabled public String label; "
        "@AuraEnabled public List<Box> inside; }"
    }
    inner = mapping("inside[$EachItem].label", "out[$EachItem].inside[$EachItem].label")
    types = {"dataType": "Apex", "apexClass": "Box", "isCollection": True}
    parts = (
        element("transforms", "Map", "Tell", transformValues={"transformValueActions": inner}, **types),
        assign("Tell", ("out", "Assign", Ref("Map"))),
        variable("out", "Apex", many=True, apexClass="Box"),
    )
    given = """'out' => JSON.deserialize('[{"label": "a", "inside": [{"label": "b"}]}]', List<Box>.class)"""
    shown = json.loads(names_in(org_of(tmp_path, box, flow("Try", None, *parts)), given))
    assert shown == [{"label": None, "inside": [{"label": "b", "inside": None}]}]


@pytest.mark.parametrize("text", ["100%", "x\\' OR Name != \\'", "_", "{!out}"])
def test_text_in_a_filter_stays_text(tmp_path, text):
    parts = (
        get("Found", "Account", ("Name", "Contains", Ref("text")), first=False, then="Tell"),
        assign("Tell", ("out", "AssignCount", Ref("Found"))),
        *(variable("text"), variable("out", "Number")),
    )
    org = org_of(tmp_path, flow("Try", None, *parts))
    org.insert("Account", [{"Name": "1000"}, {"Name": "a " + text.replace("\\", "")}])
    assert run(org, f"'text' => '{text}'") == "1"


def test_a_lookup_sorts_and_limits_and_a_loop_changes_what_it_found(tmp_path):
    parts = (
        get("Last", "Account", first=False, sortField="Name", sortOrder="Desc", limit=value(2), then="Each"),
        loop("Each", "Last", "Mark", "Save"),
        assign("Mark", ("Each.Site", "Assign", "late"), then="Each"),
        update("Save", Ref("Last"), then="Drop"),
        delete("Drop", "Account", ("Name", "EndsWith", "0")),
    )
    org = org_of(tmp_path, flow("Try", None, *parts))
    add_accounts(org, 4)
    run(org)
    assert column(org, "SELECT Site FROM Account ORDER BY Name", "Site") == [None, "late", "late"]


@pytest.mark.parametrize(
    ("options", "saved"), [({}, 0), ({"doesUpsert": True, "doesUpsertAllOrNone": False}, 1)]
)
def test_a_bad_record_takes_the_fault_path(tmp_path, options, saved):
    parts = (
        create("Make", Ref("people"), fault="Tell", **options),
        assign("Tell", ("out", "Assign", Ref("$Flow.FaultMessage"))),
        *(variable("people", "Contact", many=True), variable("out")),
    )
    org = org_of(tmp_path, flow("Try", None, *parts))
    message = run(org, "'people' => new List<Contact>{new Contact(LastName = 'a'), new Contact()}")
    assert "records: REQUIRED_FIELD_MISSING: Required fields are missing: [LastName]. You can look" in message
    assert org.query("SELECT COUNT() FROM Contact") == saved


def test_a_create_can_update_a_matching_record_instead(tmp_path):
    tag, data = create(
        "Make",
        "Account",
        {"Name": "Acme", "Site": Ref("site")},
        operationOneMatchingRecord="UpdateAllRecords",
    )
    org = org_of(
        tmp_path,
        flow("Try", None, (tag, data | {"filters": filters(("Name", "EqualTo", "Acme"))}), variable("site")),
    )
    run(org, "'site' => 'first'")
    run(org, "'site' => 'second'")
    assert column(org, "SELECT Site FROM Account", "Site") == ["second"]


def test_a_subflow_takes_inputs_and_gives_outputs(tmp_path):
    inner = flow(
        "Inner",
        None,
        assign("Do", ("text", "Assign", Ref("Loud"))),
        variable("text"),
        formula("Loud", "String", "UPPER({!text})"),
    )
    call = element(
        "subflows",
        "Call",
        "Tell",
        flowName="Inner",
        storeOutputAutomatically=True,
        inputAssignments={"name": "text", "value": value("a")},
    )
    outer = flow("Try", None, call, assign("Tell", ("out", "Assign", Ref("Call.text"))), variable("out"))
    assert run(org_of(tmp_path, inner, outer)) == "A"


@pytest.mark.parametrize(
    ("version", "step", "message"),
    [
        (56, ("count", "Add", 1), "Number of iterations exceeded"),
        (62, ("count", "Add", 1), "Apex CPU time limit exceeded"),
        (62, ("text", "Add", Ref("text")), "Apex heap size too large"),
        (62, ("all", "Add", Ref("all")), "Apex CPU time limit exceeded"),
    ],
)
def test_a_loop_without_an_end_stops_on_a_limit(tmp_path, version, step, message):
    variables = variable("count", "Number"), variable("text", default="a"), variable("all", many=True)
    files = flow("Try", None, assign("Again", step, then="Again"), *variables, apiVersion=version)
    org = org_of(tmp_path, files, costs={"flow_element_us": 2_000, "query_row_us": 2_000})
    with pytest.raises(PlatformError, match=message):
        run(org, "'all' => new List<String>{'a'}")


def test_emails_notifications_and_posts_go_to_the_outbox_or_their_objects(tmp_path):
    email = {
        "emailAddresses": "a@example.com, b@example.com",
        "emailSubject": "Hi",
        "emailBody": Ref("Body"),
        "sendRichBody": True,
    }
    notice = {
        "customNotifTypeId": Ref("Kind.Id"),
        "recipientIds": Ref("$User.Id"),
        "title": "T",
        "body": "B",
        "targetId": Ref("$User.Id"),
    }
    parts = (
        action("Mail", "emailSimple", email, then="Kind"),
        get("Kind", "CustomNotificationType", ("DeveloperName", "EqualTo", "Nudge"), then="Notify"),
        action("Notify", "customNotificationAction", notice, then="Post"),
        action("Post", "chatterPost", {"text": Ref("name"), "subjectNameOrId": Ref("$User.Id")}),
        ("textTemplates", {"name": "Body", "text": "<p>{!name}</p>"}),
        variable("name"),
    )
    org = org_of(tmp_path, flow("Try", None, *parts))
    run(org, "'name' => '<b>{!name}'")
    assert [(each.to, each.html) for each in org.outbox] == [
        (["a@example.com", "b@example.com"], "<p>&lt;b&gt;{!name}</p>")
    ]
    assert [each.type for each in org.notifications] == ["Nudge"]
    assert column(org, "SELECT Body FROM FeedItem", "Body") == ["<b>{!name}"]


def test_an_interview_comes_back_from_data_with_its_loop_item_still_in_its_collection(tmp_path):
    org = org_of(
        tmp_path, flow("Try", None, loop("Each", "people", None), variable("people", "Contact", many=True))
    )
    session = org.flows.session(Transaction(org.database, org.database.admin_id))
    interview = Interview(session, org.flows.library.flow(org.flows.library.find("Try")))
    person = FlowRecord(org.database.schema["Contact"], {"Birthdate": date(2000, 1, 2)})
    interview.update(people=[person], each=person)
    back = restore_interview(session, interview.flow, store_interview(interview))
    assert (back.at, back["people"][0].get("Birthdate")) == ("each", date(2000, 1, 2))
    assert back["each"] is back["people"][0]
