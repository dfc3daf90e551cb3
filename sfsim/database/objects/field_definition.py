"""Has a row for each field but the parts of an address or a location. A query must name their objects."""

from collections.abc import Iterator

from sfsim.database.behaviour import Behaviour
from sfsim.database.demand import RowRequest, made_id
from sfsim.database.objects import _definitions as definitions
from sfsim.database.restrictions import ObjectQuery
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import ID_TYPES, Field, FieldType
from sfsim.schema.objects import ID, SObjectType
from sfsim.store.table import Row

# As Setup shows them.
_DATA_TYPES = {
    FieldType.ID: "Lookup()",
    FieldType.TEXT: "Text({length})",
    FieldType.TEXT_AREA: "Text Area({length})",
    FieldType.LONG_TEXT: "Long Text Area({length})",
    FieldType.ENCRYPTED: "Text (Encrypted)({length})",
    FieldType.URL: "URL({length})",
    FieldType.MULTI_PICKLIST: "Picklist (Multi-Select)",
    FieldType.INTEGER: "Number({digits}, 0)",
    FieldType.NUMBER: "Number({digits}, {scale})",
    FieldType.CURRENCY: "Currency({digits}, {scale})",
    FieldType.PERCENT: "Percent({digits}, {scale})",
    FieldType.DATETIME: "Date/Time",
    FieldType.LOCATION: "Geolocation",
}


def _data_type(schema: Schema, field: Field) -> str:
    if field.auto_number:
        return "Auto Number"
    if field.summary:
        return f"Roll-Up Summary ({field.summary.operation.upper()} {_label(schema, field.summary.child)})"
    if field.type is FieldType.LOOKUP:
        targets = ",".join(_label(schema, name) for name in field.reference_to)
        return f"{'Master-Detail' if field.master_detail else 'Lookup'}({targets})"
    pattern = _DATA_TYPES.get(field.type, field.type.title())
    if field.formula:
        return f"Formula ({pattern.partition('(')[0]})"
    return pattern.format(length=field.length, digits=field.precision - field.scale, scale=field.scale)


def _label(schema: Schema, name: str) -> str:
    sobject = schema.get(name)
    return sobject.label if sobject else name


def _row(schema: Schema, sobject: SObjectType, field: Field) -> Row:
    return definitions.field_values(sobject, field) | {
        "Id": made_id("4fe", f"{sobject.name}.{field.name}"),
        "DataType": _data_type(schema, field),
        "IsIndexed": field.type in ID_TYPES or field.unique or sobject.is_key(field),
        "IsPolymorphicForeignKey": field.polymorphic,
        "ControllingFieldDefinitionId": f"{sobject.name}.{field.controller}" if field.controller else None,
    }


def _rows(demand: RowRequest) -> Iterator[Row]:
    for sobject in definitions.objects_of_fields(demand):
        # Custom metadata may point at a part, and finds it by its key.
        parts = () if "DurableId" in demand.filters else definitions.components_of(sobject)
        yield from (
            _row(demand.store.schema, sobject, each) for each in sobject.fields if each.name not in parts
        )
    yield from definitions.stored_stand_ins(demand, "FieldDefinition")


def _restrict(query: ObjectQuery) -> None:
    definitions.require_entity_filter(query, "EntityDefinitionId,DurableId")
    definitions.note_unfilled(query, lambda sobject: _row(query.store.schema, sobject, ID))


BEHAVIOUR = Behaviour(rows_on_demand=_rows, restrict_query=_restrict)
