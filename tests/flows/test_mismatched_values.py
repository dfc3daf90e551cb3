"""Flows that take one kind of value for another, and values at the ends of their ranges."""

import pytest
from flows.kit import (
    Ref,
    assign,
    conditions,
    decide,
    element,
    flow,
    get,
    loop,
    on,
    org_of,
    update,
    value,
    variable,
)

from sfsim import InputError, PlatformError, Unsupported

VARIABLES = (
    variable("text", default="a"),
    variable("count", "Number", 2),
    variable("texts", many=True),
    variable("row", "Account"),
    variable("rows", "Account", many=True),
)


def processor(kind, source, **more):
    kind = f"{kind}CollectionProcessor"
    return element(
        "collectionProcessors", "Do", collectionProcessorType=kind, collectionReference=source, **more
    )


def transform(kind, source, **more):
    action = {"transformType": kind, "value": value(Ref(source))}
    return element(
        "transforms", "Do", dataType="Number", transformValues={"transformValueActions": action}, **more
    )


def run(folder, *parts):
    org = org_of(folder, flow("Try", None, *parts, *VARIABLES), timezone="Pacific/Auckland")
    apex = """Flow.Interview run = Flow.Interview.createInterview('Try', new Map<String, Object>());
        run.start(); System.debug(run.getVariableValue('text'));"""
    return org.execute(apex).debug[-1]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (loop("Do", "text", None), "text is no collection"),
        (assign("Do", ("count", "AssignCount", Ref("text"))), "what it counts is no collection"),
        (processor("Sort", "count"), "count is no collection"),
        (transform("Count", "row"), "what it totals is no collection"),
        (transform("Map", "count[$EachItem]", isCollection=True), "count is no collection"),
        (processor("Sort", "rows", sortOptions={"sortOrder": "Asc"}), "only a single text"),
        (decide("Do", ("row", "GreaterThan", Ref("row"))), "only a single text"),
        (decide("Do", ("text", "StartsWith", Ref("texts"))), "only a single text"),
        (
            processor(
                "Filter",
                "texts",
                assignNextValueToReference="row",
                conditions=conditions(("row.Name", "IsNull", True)),
            ),
            "row cannot hold one of its items",
        ),
        (decide("Do", ("text", "IsNull", True), logic="0000000019"), "does not fit its 1 conditions"),
        (assign("Do", ("text", "Assign", {"numberValue": "1e999999"})), "is no <numberValue>"),
    ],
)
def test_a_deployment_names_the_element(tmp_path, part, message):
    with pytest.raises(InputError, match=f"in Do of the flow Try: .*{message}"):
        run(tmp_path, part)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (("row", "Assign", "a"), "The value a isn't a valid Record"),
        (("rows", "Add", 5), "The value 5 isn't a valid Record"),
        (("count", "Assign", "1e999999"), "The value 1e999999 isn't a valid Number"),
    ],
)
def test_a_value_that_does_not_fit_fails_the_interview(tmp_path, item, message):
    with pytest.raises(PlatformError, match=message):
        run(tmp_path, assign("Do", item))


def test_the_last_moment_of_the_calendar_can_be_written_as_text(tmp_path):
    last = {"dateTimeValue": "9999-12-31T23:59:00Z"}
    assert run(tmp_path, assign("Do", ("text", "Assign", last))) == "12/31/9999, 11:59 PM"


def test_a_filter_on_an_address_fails_the_interview(tmp_path):
    with pytest.raises(PlatformError, match="tried to look up records"):
        run(
            tmp_path,
            assign("Fill", ("texts", "Add", "a"), then="Do"),
            get("Do", "Account", ("BillingAddress", "EqualTo", Ref("texts"))),
        )


def test_a_record_triggered_flow_cannot_be_called(tmp_path):
    mark = update("Mark", Ref("$Record"), {"Site": "a"})
    org = org_of(tmp_path, flow("Try", on("Account", "RecordBeforeSave"), mark))
    with pytest.raises(Unsupported, match="only a record or an event can start it"):
        org.execute("Flow.Interview.createInterview('Try', new Map<String, Object>()).start();")
