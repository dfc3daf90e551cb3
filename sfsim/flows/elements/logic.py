"""Decisions, loops and custom errors."""

from sfsim.errors import RowError
from sfsim.flows.conditions import conditions, newly_met
from sfsim.flows.connectors import connector
from sfsim.flows.interview import Interview, PerInterviewElement
from sfsim.flows.references import FlowNames
from sfsim.flows.values import BOOLEAN, TEXT, FlowType
from sfsim.schema.flow_definitions import Part


def declare_outcomes(names: FlowNames, part: Part) -> None:
    for outcome in (*part.parts("rules"), *part.parts("waitEvents")):
        names.declare_variable(outcome.text("name"), lambda: BOOLEAN)


def decision(names: FlowNames, part: Part) -> PerInterviewElement:
    rules = []
    for rule in part.parts("rules"):
        test = conditions(names, rule)
        if rule.flag("doesRequireRecordChangedToMeetCriteria"):
            test = newly_met(test)
        rules.append((rule.text("name").lower(), test, connector(names, rule)))
    otherwise = connector(names, part, "defaultConnector")
    none_taken = {name: False for name, _, _ in rules}

    def run(interview: Interview) -> str:
        for name, holds, target in rules:
            if holds(interview):
                interview.update(none_taken)
                interview[name] = True
                return target
        interview.update(none_taken)
        return otherwise

    return PerInterviewElement(run)


def _item_type(names: FlowNames, part: Part) -> FlowType:
    return names.collection(part.required("collectionReference")).type.item


def declare_item(names: FlowNames, part: Part) -> None:
    names.declare_variable(part.text("name"), lambda: _item_type(names, part))


def loop(names: FlowNames, part: Part) -> PerInterviewElement:
    """The loop variable is the item itself, so assigning to its fields changes the collection."""
    key, collection = part.text("name").lower(), names.collection(part.required("collectionReference")).get
    remaining = f"{key} remaining"  # the items still to come, the next one last
    each, after = (connector(names, part, tag) for tag in ("nextValueConnector", "noMoreValuesConnector"))
    target, is_descending = part.text("assignNextValueToReference"), part.text("iterationOrder") == "Desc"
    copy_to = names.setter(target, _item_type(names, part)) if target else None

    def run(interview: Interview) -> str:
        if (items := interview.get(remaining)) is None:
            given = collection(interview) or []
            items = interview[remaining] = given[:] if is_descending else given[::-1]
        if not items:
            del interview[remaining]
            return after
        interview[key] = item = items.pop()
        if copy_to:
            copy_to(interview, item)
        return each

    return PerInterviewElement(run)


def custom_error(names: FlowNames, part: Part) -> PerInterviewElement:
    messages = [
        (
            names.converted(names.merged(each.verbatim("errorMessage")), TEXT),
            (each.text("fieldSelection"),)
            if each.flag("isFieldError") and each.text("fieldSelection")
            else (),
        )
        for each in part.parts("customErrorMessages")
    ]

    def run(interview: Interview) -> None:
        interview.errors = tuple(
            RowError("FIELD_CUSTOM_VALIDATION_EXCEPTION", text(interview), fields)
            for text, fields in messages
        )

    return PerInterviewElement(run)
