"""The queues, groups, roles, record types and templates that rules name. The project may lack them."""

from collections.abc import Iterator

from sfsim.project.problems import Place
from sfsim.project.project import SetupRow
from sfsim.project.rows.assumed import (
    assumed_email_template,
    assumed_group,
    assumed_record_type,
    assumed_role,
)
from sfsim.schema.rules import Definition, Metadata

_TEMPLATES = ("template", "assignedToTemplate", "notifyToTemplate")
# Each tag that holds a name, with the tag that says what kind of thing it names.
_TYPED = {"lookupValue": "lookupValueType", "assignedTo": "assignedToType", "recipient": "type"}


def rows_named_by(definition: Definition, place: Place) -> Iterator[SetupRow]:
    for kind, name in _names_in(definition.metadata):
        key = {"DeveloperName": name.rpartition("/")[2].rpartition(".")[2].rpartition("__")[2]}
        if not key["DeveloperName"]:
            continue
        if kind == "template":
            yield assumed_email_template(key, place)
        elif kind in ("queue", "group"):
            yield assumed_group(key | {"Type": "Queue" if kind == "queue" else "Regular"}, place)
        elif kind == "recordtype":
            yield assumed_record_type(key | {"SobjectType": definition.sobject}, place)
        elif kind.startswith(("role", "portalrole")):
            yield assumed_role(key, place)


def _names_in(metadata: Metadata) -> Iterator[tuple[str, str]]:
    """Yield the kind, in lower case, and the name of each thing that the metadata refers to."""
    for tag, value in metadata.items():
        if tag in _TEMPLATES:
            yield "template", value
        elif tag in _TYPED:
            yield metadata.get(_TYPED[tag], "").lower(), value
        elif tag in ("sharedTo", "sharedFrom"):
            yield from ((kind.lower(), name) for kind, name in value.items() if isinstance(name, str))
        elif isinstance(value, list):
            yield from (found for each in value if isinstance(each, dict) for found in _names_in(each))
