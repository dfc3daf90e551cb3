"""The components that code builds for a deployment, and the results that it gets back."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

from sfsim.apex.registry import apex, declare_enum, parse_type
from sfsim.apex.runtime.values import ApexList
from sfsim.apex.stdlib.database.status_codes import STATUS_CODES
from sfsim.apex.stdlib.holders import ValueObject, declare_input_class, declare_value_class

_ENUMS = {
    "DeployProblemType": "Error Info Warning",
    "DeployStatus": "Canceled Canceling Failed InProgress Pending Succeeded SucceededPartial",
    "MetadataType": "CustomMetadata Layout",
    "StatusCode": STATUS_CODES,
}
ENUMS = {name: declare_enum(f"Metadata.{name}", values).info.constants for name, values in _ENUMS.items()}


def _form(name: str, properties: str, **more: Any) -> type:
    python = declare_input_class(
        f"Metadata.{name}", properties, methods=False, lists_start_empty=True, **more
    )
    apex(f"Object Metadata.{name}.clone()")(lambda form: copy(form))
    return python


_form("Metadata", "String fullName", constructors=())
CustomMetadata = _form(
    "CustomMetadata",
    "String description, String label, Boolean protected_x, List<Metadata.CustomMetadataValue> values",
    extends="Metadata.Metadata",
)
CustomMetadataValue = _form("CustomMetadataValue", "String field, Object value")
DeployDetails = _form(
    "DeployDetails",
    "List<Metadata.DeployMessage> componentFailures, List<Metadata.DeployMessage> componentSuccesses",
)
DeployMessage = _form(
    "DeployMessage",
    """Boolean changed, Integer columnNumber, String componentType, Boolean created, Datetime createdDate,
    Boolean deleted, String fileName, String fullName, Id id, Integer lineNumber, String problem,
    Metadata.DeployProblemType problemType, Boolean success""",
)
DeployResult = _form(
    "DeployResult",
    """String canceledBy, String canceledByName, Boolean checkOnly, Datetime completedDate, String createdBy,
    String createdByName, Datetime createdDate, Metadata.DeployDetails details, Boolean done,
    String errorMessage, Metadata.StatusCode errorStatusCode, Id id, Boolean ignoreWarnings,
    Datetime lastModifiedDate, List<Metadata.DeployMessage> messages, Integer numberComponentErrors,
    Integer numberComponentsDeployed, Integer numberComponentsTotal, Boolean rollbackOnError,
    Datetime startDate, String stateDetail, Metadata.DeployStatus status, Boolean success""",
)


@dataclass
class DeployContainer(ValueObject):
    metadata: ApexList = field(default_factory=lambda: ApexList(parse_type("List<Metadata.Metadata>")))


declare_value_class("Metadata.DeployContainer", DeployContainer, "List<Metadata.Metadata> metadata")
apex("new Metadata.DeployContainer()")(lambda: DeployContainer())


@apex("void Metadata.DeployContainer.addMetadata(Metadata.Metadata)")
def add_metadata(container: DeployContainer, component: object) -> None:
    container.metadata.append(component)


@apex("Boolean Metadata.DeployContainer.removeMetadata(Metadata.Metadata)")
def remove_metadata(container: DeployContainer, component: Any) -> bool:
    return remove_by_full_name(container, component.full_name)


@apex("Boolean Metadata.DeployContainer.removeMetadataByFullName(String)")
def remove_by_full_name(container: DeployContainer, full_name: str) -> bool:
    count = len(container.metadata)
    container.metadata[:] = [each for each in container.metadata if each.full_name != full_name]
    return len(container.metadata) < count
