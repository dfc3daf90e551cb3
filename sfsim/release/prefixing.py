"""Giving an org of version 0.3 its namespace. That version stored a project's names without their prefix."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from sfsim.apex.stored_files import APEX_NAMESPACES
from sfsim.database.configuration.labels import LABELS
from sfsim.database.database import Database
from sfsim.schema.catalog import Schema
from sfsim.schema.namespaces import component_name, full_name
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.shares import share_names
from sfsim.store.states import PACKAGES
from sfsim.store.store import Area, Store

_WHOLE_NAMES = re.compile(r'(?:^|(?<=["$.<,]))\w+__\w+(?=$|[".>,])|(?<=^\w{18} )\w+__\w+$')
_USERS_TEXT = {"picklist", "choices", "default", "dependencies", "values", "value", "formula", "text"}
# The setup fields whose values are names of objects or fields.
_NAMING_FIELDS = (
    "SobjectType",
    "TableEnumOrId",
    "Field",
    "DurableId",
    "EntityDefinitionId",
    "QualifiedApiName",
)
_PACKAGED_OBJECTS = ("RecordType", "CustomPermission", "StaticResource", "PlatformCachePartition")


def add_prefixes(db: Database) -> None:
    """Add the org's namespace to its names. With several namespaces, nothing shows which is whose."""
    store = db.store
    if len(store.state(APEX_NAMESPACES)) != 1:
        return
    key = next(iter(store.state(APEX_NAMESPACES)))
    namespace = db.schema.namespace or db.organization.get("NamespacePrefix") or key
    renaming = _Renaming(db.schema, namespace)
    _rename_rows(store, renaming)
    for name, table in store.tables_of(Area.STATE).items():
        for old_key, row in list(table.items()) if name not in (LABELS.name, PACKAGES.name) else ():
            table.remove(old_key)
            table.put(renaming.of(old_key), renaming.of(row))
    counters = store.sequences.counters  # auto-number counters are keyed by their fields' names
    counters.update({renaming.of(name): counters.pop(name) for name in list(counters)})
    _mark_components(store, namespace)


class _Renaming:
    """Renames what a project defined or added to. Formulas and queries can keep the short names."""

    def __init__(self, schema: Schema, namespace: str) -> None:
        self.namespace = namespace
        self._names: dict[str, str] = {}
        for sobject in (each for each in schema.own if each.namespace):
            names = [sobject.name, share_names(sobject)[0]]
            names += (name for f in sobject.fields for name in (f.name, f.relationship, f.child_relationship))
            self._names |= {name: full_name(name, namespace) for name in names}

    def of(self, value: Any) -> Any:
        """Return a copy with every whole name renamed, also inside paths and stored JSON."""
        if isinstance(value, str):
            return _WHOLE_NAMES.sub(lambda name: self._names.get(name[0], name[0]), value)
        if isinstance(value, list | tuple):
            return type(value)(map(self.of, value))
        if isinstance(value, dict):
            return {self.of(k): part if k in _USERS_TEXT else self.of(part) for k, part in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **self.of({each.name: getattr(value, each.name) for each in fields(value)}))
        return value

    def of_object(self, sobject: SObjectType) -> SObjectType:
        sets = (replace(each, name=component_name(each.name, self.namespace)) for each in sobject.field_sets)
        renamed: SObjectType = self.of(replace(sobject, field_sets=tuple(sets)))
        return renamed

    def of_row(self, sobject: SObjectType, row: dict[str, Any]) -> dict[str, Any]:
        def is_a_name(field: str) -> bool:
            holds_definition = sobject.kind is ObjectKind.METADATA and sobject.by_name[field].reference_to
            return bool(holds_definition) or field in _NAMING_FIELDS

        return {self._names.get(k, k): self.of(value) if is_a_name(k) else value for k, value in row.items()}


def _rename_rows(store: Store, renaming: _Renaming) -> None:
    before = store.schema
    changed = {each.name for each in before.own if renaming.of_object(each) != each}
    moved = [
        (area, sobject, [renaming.of_row(sobject, row) for row in table.scan()])
        for area in (Area.LIVE, Area.RECYCLE_BIN)
        for sobject, table in store.objects_with_rows(area)
        if sobject.name in changed or not sobject.by_name.keys().isdisjoint(_NAMING_FIELDS)
    ]
    store.schema = before.with_own(map(renaming.of_object, before.own)).with_namespace(renaming.namespace)
    for name in changed - set(store.schema.names):
        store.drop_rows(name)
    for area, sobject, rows in moved:
        table = (store.table if area is Area.LIVE else store.bin)(renaming.of(sobject.name))
        for row in rows:
            table.put(row["Id"], row)


def _mark_components(store: Store, namespace: str) -> None:
    store.table("Organization").change(store.organization["Id"], NamespacePrefix=namespace)
    of_python = {key for package in store.state(PACKAGES).scan() for key in package.get("units", ())}
    for sobject, table in store.objects_with_rows():
        is_metadata = sobject.kind is ObjectKind.METADATA
        is_code = sobject.name in ("ApexClass", "ApexTrigger")
        for key, row in (
            list(table.items()) if is_metadata or is_code or sobject.name in _PACKAGED_OBJECTS else ()
        ):
            if "NamespacePrefix" not in row and key not in of_python:
                table.change(key, NamespacePrefix=namespace)
                if is_metadata:
                    table.change(key, QualifiedApiName=component_name(row["DeveloperName"], namespace))
