"""LeadConvertSettings, which say what a lead's custom fields become."""

from sfsim.project.components import Components
from sfsim.project.fields import one_of
from sfsim.project.project import Project

_TARGETS = ("Account", "Contact", "Opportunity")


def read_lead_mappings(components: Components, project: Project) -> None:
    """Read the mappings, which replace all earlier ones. Field names are checked when a lead is converted."""
    for component in components["LeadConvertSetting"]:
        with components.reading(component):
            mappings: dict[str, dict[str, str]] = {target: {} for target in _TARGETS}
            for mapping in component.node.all("objectMapping"):
                fields = mappings[one_of(mapping, "outputObject", _TARGETS)]
                for each in mapping.all("mappingFields"):
                    fields[each.required("outputField")] = each.required("inputField")
            project.lead_mappings = mappings
