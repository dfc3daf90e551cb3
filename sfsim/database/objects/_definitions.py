"""What EntityDefinition, FieldDefinition and EntityParticle have in common: they show the schema as rows."""

from collections.abc import Callable, Collection, Iterator

from sfsim.database.demand import RowRequest
from sfsim.database.restrictions import ObjectQuery
from sfsim.database.unknowns.reaching import reach
from sfsim.schema.fields import DECIMAL_TYPES, TEXT_TYPES, Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.soql.terms import UNFILTERABLE, UNSORTABLE, is_groupable
from sfsim.store.table import Row

_PREFIX = "EntityDefinition."


def name_values(api_name: str, label: str) -> Row:
    parts = api_name.split("__")
    names = {"QualifiedApiName": api_name, "DeveloperName": parts[-2] if parts[1:] else api_name}
    return names | {"NamespacePrefix": parts[0] if parts[2:] else None, "Label": label, "MasterLabel": label}


def objects_wanted(demand: RowRequest, prefix: str = "") -> Iterator[SObjectType]:
    """Yield the objects that the query names. Filtering first matters, as reading them all takes seconds."""
    schema = demand.store.schema
    names = demand.values(f"{prefix}DurableId", f"{prefix}QualifiedApiName")
    if names is None and (developer_names := demand.values(f"{prefix}DeveloperName")) is not None:
        wanted = {each.lower() for each in developer_names}
        names = [each for each in schema.names if name_values(each, "")["DeveloperName"].lower() in wanted]
    return filter(None, map(schema.get, schema.names if names is None else names))


def objects_of_fields(demand: RowRequest) -> Iterator[SObjectType]:
    keys = demand.values("EntityDefinitionId", "DurableId", "FieldDefinitionId")
    if keys is None:
        return objects_wanted(demand, _PREFIX)
    return filter(None, map(demand.store.schema.get, {key.partition(".")[0]: None for key in keys}))


def field_values(sobject: SObjectType, field: Field) -> Row:
    """Return the values that a FieldDefinition and an EntityParticle share."""
    is_decimal = field.type in DECIMAL_TYPES
    return name_values(field.name, field.label) | {
        "DurableId": f"{sobject.name}.{field.name}",
        "EntityDefinitionId": sobject.name,
        "Length": field.length if field.type in TEXT_TYPES else 18 if field.reference_to else 0,
        "Precision": field.precision if is_decimal else 0,
        "Scale": field.scale if is_decimal else 0,
        "RelationshipName": field.relationship or None,
        "IsCalculated": field.calculated,
        "IsCompound": bool(field.components),
        "IsNameField": field.name == "Name",
        "IsNillable": not (field.required or field.type in (FieldType.ID, FieldType.CHECKBOX)),
        "IsApiFilterable": field.type not in UNFILTERABLE,
        "IsApiSortable": field.type not in UNSORTABLE,
        "IsApiGroupable": is_groupable(field),
    }


def components_of(sobject: SObjectType) -> set[str]:
    return {name for field in sobject.fields for name in field.components}


def stored_stand_ins(demand: RowRequest, name: str) -> Iterator[Row]:
    """Yield the stored placeholders for objects or fields that custom metadata names and the org lacks."""
    store = demand.store
    for key in demand.values("DurableId") or ():
        object_name, _, field_name = key.partition(".")
        sobject = store.schema.get(object_name)
        if sobject is None or (field_name and sobject.field(field_name) is None):
            yield from store.table(name).where("DurableId", key, folded=True)


def require_entity_filter(query: ObjectQuery, reified: str) -> None:
    """Refuse a query that does not filter on its objects. The message is reported."""
    through_entity = (name for name in query.plan.terms if name.startswith(_PREFIX))
    if not query.filters_on(*reified.split(","), *through_entity):
        message = f"{query.plan.sobject.name}: a filter on a reified column is required [{reified}]"
        raise query.statement.source.reject(0, message, fix="filter on EntityDefinition.QualifiedApiName")


def note_unfilled(query: ObjectQuery, row_of: Callable[[SObjectType], Collection[str]]) -> None:
    """Note an assumption for each queried field that sfsim cannot fill, and so returns empty."""
    sobject = query.plan.sobject
    filled = row_of(sobject)
    for use in query.statement.uses:
        if use.sobject is sobject and use.field and use.field.name not in filled:
            reach(query.store, assumed("value of", f"{sobject.name}.{use.field.name}", "empty"))
