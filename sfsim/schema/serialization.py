"""A schema as JSON-ready data. Only what differs from the standard catalogue is stored, so that can grow."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from sfsim.schema.catalog import Schema
from sfsim.schema.features import Feature
from sfsim.schema.fields import Field
from sfsim.schema.objects import SObjectType
from sfsim.schema.standard import standard_schema

# No org can change these attributes of a standard object, so today's catalogue overrides what an earlier
# release saved.
_FIXED_BY_THE_PLATFORM = (
    "kind",
    "createable",
    "updateable",
    "deletable",
    "apex_dml",
    "access",
    "behaviour_known",
    "row_kb",
)


def dump_schema(schema: Schema) -> list[dict[str, Any]]:
    changes: list[dict[str, Any]] = [{"features": sorted(schema.features)}] if schema.features else []
    catalogue = standard_schema().with_features(schema.features)
    for sobject in schema.own:
        standard = catalogue.get(sobject.name)
        if sobject != standard:
            own = tuple(f for f in sobject.fields if not standard or standard.field(f.name) != f)
            changes.append(_as_data(replace(sobject, fields=own)))
    return changes


def _as_data(value: Any) -> Any:
    """Like `asdict`, but without what is at its default, which is most of a field."""
    if isinstance(value, tuple):
        return list(map(_as_data, value))
    if not is_dataclass(value):
        return value
    given = ((each.name, getattr(value, each.name), each.default) for each in fields(value))
    return {name: _as_data(part) for name, part, default in given if part != default}


def load_schema(changes: list[dict[str, Any]]) -> Schema:
    features = [Feature(name) for change in changes for name in change.get("features", ())]
    catalogue = standard_schema().with_features(features) if features else standard_schema()
    objects = []
    for change in changes:
        if "features" not in change:
            standard = catalogue.get(change["name"])
            own = [Field(**field) for field in change.pop("fields")]
            if standard:
                change |= {name: getattr(standard, name) for name in _FIXED_BY_THE_PLATFORM}
                change["modelled"] = standard.modelled or change.get("modelled", True)
            objects.append(SObjectType(fields=standard.fields if standard else (), **change).with_fields(own))
    return catalogue.with_own(objects)
