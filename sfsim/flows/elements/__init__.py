"""The kinds of element, by their tags in a flow's metadata."""

from collections.abc import Callable
from typing import NamedTuple

from sfsim.flows.elements import assignments, calls, collections, logic, lookups, saves, transforms
from sfsim.flows.interview import Element
from sfsim.flows.later import waits
from sfsim.flows.references import FlowNames
from sfsim.schema.flow_definitions import Part


class ElementKind(NamedTuple):
    noun: str  # what reports call it
    build: Callable[[FlowNames, Part], Element]
    # Declares the names of the element's results, before any element is built. It must not raise.
    declare: Callable[[FlowNames, Part], None] = lambda names, part: None


ELEMENTS = {
    "assignments": ElementKind("assignment", assignments.assignment),
    "decisions": ElementKind("decision", logic.decision, logic.declare_outcomes),
    "loops": ElementKind("loop", logic.loop, logic.declare_item),
    "customErrors": ElementKind("custom error", logic.custom_error),
    "waits": ElementKind("wait", waits.wait, logic.declare_outcomes),
    "collectionProcessors": ElementKind(
        "collection element", collections.processor, collections.declare_result
    ),
    "transforms": ElementKind("transform", transforms.transform, transforms.declare_result),
    "recordLookups": ElementKind("lookup", lookups.get_records, lookups.declare_result),
    "recordCreates": ElementKind("create", saves.create_records, saves.declare_id),
    "recordUpdates": ElementKind("update", saves.update_records),
    "recordDeletes": ElementKind("delete", saves.delete_records),
    "subflows": ElementKind("subflow", calls.subflow, calls.declare_subflow_outputs),
    "actionCalls": ElementKind("action", calls.action_call, calls.declare_action_outputs),
}
UNSUPPORTED_ELEMENTS = {
    "screens": "sfsim shows no screens",
    "recordRollbacks": "only a screen flow can roll back records, and sfsim shows no screens",
    "apexPluginCalls": "sfsim does not call Process.Plugin classes",
    "orchestratedStages": "sfsim does not run orchestrations",
    "steps": "sfsim does not run steps",
}
