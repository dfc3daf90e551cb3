"""Reading flows and processes. They are kept as data, and checked once the org's objects are known."""

import json

from sfsim.errors import InputError
from sfsim.project.components import Component, Components
from sfsim.project.draft import Draft
from sfsim.project.fields import one_of
from sfsim.schema.flow_definitions import TRIGGERED_KINDS, StoredFlow, StoredFlowTest, stored_flow
from sfsim.schema.namespaces import full_name

ELEMENTS_MAX = 3_000  # with its resources; a very large flow has a few hundred
_STATUSES = ("Active", "Draft", "Obsolete", "InvalidDraft", "UnderReview")
_ANY_VERSION = "unknown"  # for a flow whose definition is unreadable, and which may therefore be active
_NAMED_TAGS = """actionCalls apexPluginCalls assignments choices collectionProcessors constants customErrors
decisions dynamicChoiceSets formulas loops orchestratedStages recordCreates recordDeletes recordLookups
recordRollbacks recordUpdates screens stages steps subflows textTemplates transforms variables waits"""
_INNER_LISTS = """assignmentItems conditions customErrorMessages dataTypeMappings environments filters
inputAssignments inputParameters mapItems outputAssignments outputParameters processMetadataValues
queriedFields relatedRecords rules scheduledPaths sortOptions transformValueActions transformValues
waitEvents"""
_LISTS = frozenset(f"{_NAMED_TAGS} {_INNER_LISTS}".split())
_TEST_LISTS = ("assertions", "conditions", "parameters", "testPoints")
# These only say how Flow Builder and screens look.
_DROPPED = frozenset(["locationX", "locationY", "description", "fields", "defaultConnectorLabel"])


def flow_versions(components: Components) -> dict[str, str]:
    """The active version of each flow that has a flow definition."""
    versions = {each.name: each.node.text("activeVersionNumber") for each in components["flowDefinition"]}
    return versions | {
        each.name: _ANY_VERSION for each in components.unreadable if each.kind == "flowDefinition"
    }


def flow_state(flow: Component, versions: dict[str, str]) -> tuple[str, bool]:
    """Return a flow's name and whether it is active. A flow definition overrides the flow's own status."""
    name, _, version = flow.name.partition("-")
    if versions.get(name) == _ANY_VERSION:
        return name, True
    if name in versions:
        return name, versions[name] not in ("", "0") and version in ("", versions[name])
    return name, bool(flow.node.text("status")) and one_of(flow.node, "status", _STATUSES) == "Active"


def read_flows(draft: Draft, components: Components) -> None:
    versions, flows = flow_versions(components), draft.project.flows
    for component in components["flow"]:
        # Salesforce retrieves a managed package's flow without its elements.
        if "__" in component.name and not any(map(component.node.child, ["start", *_NAMED_TAGS.split()])):
            draft.project.packages.append(component.name.partition("__")[0])
            continue
        with components.reading(component):
            flow = _read(draft, component, *flow_state(component, versions))
            key = flow["name"].lower()
            if flow["active"] or not (key in flows and flows[key]["active"]):
                flows[key] = flow
    for component in components["flowtest"]:
        with components.reading(component):
            if not component.file.is_dependency:
                draft.project.flow_tests.append(_read_test(component))
    # An org file of 0.3, or a pull that could not read a flow, holds only its name.
    draft.drop_unknowns(lambda each: each.kind in TRIGGERED_KINDS and each.name.lower() in flows)


def _read_test(component: Component) -> StoredFlowTest:
    node = component.node
    metadata = json.dumps(node.as_data(_TEST_LISTS, _DROPPED))
    flow = node.component(node.required("flowApiName"))
    return StoredFlowTest(name=component.name, flow=flow, metadata=metadata, file=node.place.file)


def _read(draft: Draft, component: Component, name: str, is_active: bool) -> StoredFlow:
    node = component.node
    name = node.component(name)
    named = [each for tag in _NAMED_TAGS.split() for each in node.all(tag)]
    if len(named) > ELEMENTS_MAX:
        cause = f"a flow can have at most {ELEMENTS_MAX:,} elements and resources"
        raise node.place.error(cause, "move some of them into a subflow")
    try:
        flow = stored_flow(name, node.as_data(_LISTS, _DROPPED), active=is_active)
    except InputError as error:
        if is_active:
            raise node.at("start" if node.child("start") else "processType").error(error.cause) from None
        flow = stored_flow(name, {}, active=False)  # a draft may be unfinished
    if is_active and flow["sobject"]:
        owners = draft.owners(full_name(flow["sobject"], node.namespace), node.place)
        flow["sobject"] = owners[0].name if owners else flow["sobject"]
    if node.namespace.lower() != draft.project.namespace.lower():
        flow["package"] = node.namespace
    # A retrieve gives a flow's latest version, while its definition may name an earlier one as active.
    if is_active and "-" not in component.name and node.text("status") not in ("", "Active"):
        flow["is_draft"] = True
    flow["file"] = node.place.file
    flow["lines"] = {each.text("name"): each.place.line for each in named} | {"": node.at("start").line}
    return flow
