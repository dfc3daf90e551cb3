"""Putting a project's rows into an org: record types, custom metadata, labels and permissions."""

from collections.abc import Sequence

from sfsim.database.access.permission_set_groups import combined_set, recalculate
from sfsim.database.configuration.components import component_row
from sfsim.database.configuration.labels import LABELS, label_name
from sfsim.database.database import Database
from sfsim.database.dml.lead_mapping import LEAD_MAPPINGS
from sfsim.database.objects._definitions import name_values
from sfsim.errors import InputError
from sfsim.project.project import Project, RowRef, SetupRow
from sfsim.release.assumed_rows import assume_no_longer, assume_no_rights, assume_rows, rename_assumed
from sfsim.release.grants import put_default_record_types, put_grants
from sfsim.release.keyed_rows import find_row, upsert_row
from sfsim.schema.fields import Field, label_of
from sfsim.schema.objects import ObjectKind
from sfsim.setup.feature_parameters import FEATURE_PARAMETERS
from sfsim.store.table import Row


def put_rows(db: Database, project: Project) -> None:
    """Store the rows. One that the org has keeps its Id, and errors go to the project's problems."""
    for name, value in project.labels.items():
        db.store.state(LABELS).put(label_name(db.store, name).lower(), {"value": value})
    parameters = db.store.state(FEATURE_PARAMETERS)
    for name, text in project.feature_parameters.items():
        if name.lower() not in parameters:  # a value that code has set survives a deployment
            parameters.put(name.lower(), {"text": text} if text else {})
    for target, fields in project.lead_mappings.items():
        db.store.state(LEAD_MAPPINGS).put(target, {"fields": fields})
    defined = [row for row in project.rows if not row.assumption]
    real_ids = {_put_unlinked(db, row) for row in defined if not _refs(row.key)}
    holders = [(grants, put_grants(db, grants, project.problems)) for grants in project.grants]
    real_ids |= {holder.get("ProfileId") or holder["Id"] for _, holder in holders}
    assume_no_longer(db, real_ids)
    assume_rows(db, project.rows)
    for row in defined:
        with project.problems.noted(row.place):
            _put_linked(db, row)
    for grants, holder in holders:
        if "ProfileId" in holder:
            put_default_record_types(db, holder["ProfileId"], grants)
            assume_no_rights(db, holder)
    for group_id in list(db.store.table("PermissionSetGroup")):
        if db.store.table("PermissionSetGroupComponent").where(
            "PermissionSetGroupId", group_id
        ) or not combined_set(db.store, group_id):
            recalculate(db, group_id)


def _refs(values: Row) -> list[str]:
    return [name for name, value in values.items() if isinstance(value, RowRef)]


def _put_unlinked(db: Database, row: SetupRow) -> str:
    """Store a row without its references to other rows, since those may not exist yet."""
    rename_assumed(db, row)
    is_metadata = db.schema[row.sobject].kind is ObjectKind.METADATA
    values = {} if is_metadata else row.values | dict.fromkeys(_refs(row.values))
    row_id: str = upsert_row(db, row.sobject, row.key, values, row.namespace)["Id"]
    for child, lookup in row.replaces:
        for each in db.store.table(child).where(lookup, row_id):
            db.store.table(child).remove(each["Id"])
    return row_id


def _put_linked(db: Database, row: SetupRow) -> None:
    if db.schema[row.sobject].kind is ObjectKind.METADATA:
        upsert_row(db, row.sobject, row.key, _linked(db, row), row.namespace)
    elif (_refs(row.key) or _refs(row.values)) and None not in (key := _with_ids(db, row.key)).values():
        upsert_row(db, row.sobject, key, _with_ids(db, row.values), row.namespace)


def _with_ids(db: Database, values: Row) -> Row:
    """Replace each RowRef with its row's Id, or None if the org lacks that row."""
    resolved = dict(values)
    for name, value in values.items():
        if isinstance(value, RowRef):
            key = _with_ids(db, value.key)
            row = None if None in key.values() else find_row(db, value.sobject, key)
            resolved[name] = row and row["Id"]
    return resolved


def _linked(db: Database, row: SetupRow) -> Row:
    """The record's values, with the key of each row that it names."""
    fields = db.schema[row.sobject].by_name
    links = [
        (fields[name], value) for name, value in row.values.items() if value and fields[name].reference_to
    ]
    entities = [value for field, value in links if field.reference_to == ("EntityDefinition",)]
    return row.values | {
        field.name: _target(db, field, value, entities, row.namespace) for field, value in links
    }


def _target(db: Database, field: Field, name: str, entities: Sequence[str], namespace: str) -> str:
    kind = field.reference_to[0]
    if kind == "EntityDefinition":
        sobject = db.schema.get(name)
        return sobject.name if sobject else _stand_in(db, kind, name)
    if kind == "FieldDefinition":
        entity, _, name = name.rpartition(".")
        for sobject in filter(None, map(db.schema.get, [entity] if entity else entities)):
            if found := sobject.field(name):
                return f"{sobject.name}.{found.name}"
        owner = entity or next(iter(entities), "")
        return _stand_in(db, kind, f"{owner}.{name}", EntityDefinitionId=owner)
    if parent := component_row(db.store, kind, "DeveloperName", name, namespace):
        return str(parent["Id"])
    raise InputError(f"{field.name} names {name!r}, but {kind} has no such record")


def _stand_in(db: Database, kind: str, key: str, **values: object) -> str:
    """Add a placeholder row for a missing object or field, and return the DurableId that refers to it."""
    name = key.rpartition(".")[2]
    upsert_row(db, kind, {"DurableId": key}, name_values(name, label_of(name)) | values)
    return key
