"""Custom metadata records."""

from collections.abc import Iterator

from sfsim.errors import InputError, PlatformError
from sfsim.project.components import Component, ComponentKind
from sfsim.project.draft import Draft
from sfsim.project.nodes import Node
from sfsim.project.project import SetupRow, Values
from sfsim.project.rows import ProjectContext, rows_from
from sfsim.schema.assumptions import is_assumed, with_assumed_fields
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.namespaces import component_name, full_name, split_component
from sfsim.schema.values import BadValue, coerce_text, stored

_TEXT_LENGTH = 255
_VALUE_TYPES = {
    "boolean": FieldType.CHECKBOX,
    "date": FieldType.DATE,
    "dateTime": FieldType.DATETIME,
    "double": FieldType.NUMBER,
    "int": FieldType.NUMBER,
}


@rows_from(ComponentKind("md", "CustomMetadata", "customMetadata", "custom metadata record"))
def metadata_record(record: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """Read a custom metadata record. Its relationships still hold names, which are resolved later."""
    type_name, _, name = record.name.partition(".")
    if not name:
        raise InputError("a custom metadata record's file is named Type.Record.md-meta.xml")
    type_name = full_name(f"{type_name.removesuffix('__mdt')}__mdt", record.node.namespace)
    qualified = component_name(name, record.node.namespace)
    namespace, name = split_component(name)
    for sobject in source.draft.owners(type_name, record.node.place):
        label = record.node.text("label") or name
        values: Values = {
            "MasterLabel": label,
            "Label": label,
            "QualifiedApiName": qualified,
            "Language": "en_US",
        }
        for entry in record.node.all("values"):
            field = _field(source.draft, sobject.name, entry)
            values[field.name] = _value(field, entry)
        yield SetupRow(sobject.name, {"DeveloperName": name}, values, record.node.place, namespace=namespace)


def _field(draft: Draft, type_name: str, entry: Node) -> Field:
    """Find an entry's field. If the project lacks it, assume one of the type that its value shows."""
    (sobject,), name = draft.known(type_name), entry.names("field")
    field = sobject.field(name)
    if field is None:
        draft.note_missing_field(sobject, name, entry.at("field").error(f"{type_name} has no field {name!r}"))
    elif not (field.type is FieldType.TEXT and is_assumed(sobject, field)):
        return field
    fitting = _fitting(field.name if field else name, entry.child("value") or entry)
    if field is None or fitting.type is not field.type:
        draft.put(with_assumed_fields(sobject, [fitting]))
    return fitting


def _fitting(name: str, value: Node) -> Field:
    kind = _VALUE_TYPES.get(value.value_type)
    if kind is FieldType.NUMBER:
        return Field(name, kind, scale=min(len(value.value.partition(".")[2]), 6))
    return Field(name, kind or (FieldType.LONG_TEXT if len(value.value) > _TEXT_LENGTH else FieldType.TEXT))


def _value(field: Field, entry: Node) -> object:
    if field.relationship:
        return entry.names("value") or None
    text = entry.text("value")
    try:
        return stored(field, coerce_text(field, text) if text else None)
    except (BadValue, PlatformError) as error:
        why = str(error) if isinstance(error, BadValue) else f"it is a {field.type} field"
        raise entry.at("value").error(f"{field.name} cannot hold {text[:80]!r}: {why[:200]}") from None
