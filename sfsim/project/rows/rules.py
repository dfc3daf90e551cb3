"""The rules that code can query for."""

from collections.abc import Iterator

from sfsim.project.components import Component, ComponentKind
from sfsim.project.project import SetupRow
from sfsim.project.rows import ProjectContext, rows_from
from sfsim.schema.rules import RuleKind


@rows_from(ComponentKind("assignmentRules", "AssignmentRules", "assignmentRules", "assignment rule file"))
def assignment_rules(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """Yield all the object's assignment rules, since activating one deactivates another."""
    for sobject in source.draft.known(component.name):
        for rule in sobject.definitions(RuleKind.ASSIGNMENT_RULE):
            key = {"Name": rule.own_name, "SobjectType": sobject.name}
            values = {"Active": rule.metadata.get("active", False)}
            yield SetupRow("AssignmentRule", key, values, component.node.place)


@rows_from(ComponentKind("duplicateRule", "DuplicateRule", "duplicateRules", "duplicate rule"))
def duplicate_rule(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node, (owner, _, name) = component.node, component.name.rpartition(".")
    values = {"MasterLabel": node.text("masterLabel") or name, "IsActive": node.flag("isActive")}
    yield SetupRow("DuplicateRule", {"DeveloperName": name, "SobjectType": owner}, values, node.place)
