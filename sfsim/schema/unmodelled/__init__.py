"""The names of objects and fields that some real orgs have, and that a schema lacks.

Code that names one is valid, so it must end as Unsupported, and not in an error that a job could catch.
"""

import tomllib
from functools import cache
from importlib.resources import files

from sfsim.schema.assumptions import is_assumed
from sfsim.schema.catalog import Schema
from sfsim.schema.namespaces import namespace_of, without_prefix
from sfsim.schema.objects import SObjectType


@cache
def _groups(file: str) -> dict[str, str]:
    groups = tomllib.loads(files(__name__).joinpath(f"{file}.toml").read_text(encoding="utf-8"))
    return {key.lower(): names for key, names in groups.items()}


@cache
def _names(file: str, key: str) -> frozenset[str]:
    return frozenset(_groups(file).get(key, "").lower().split())


def is_packaged(name: str, own_namespace: str) -> bool:
    """Whether it has the prefix of a namespace other than the org's own, as npsp__Allocation__c has."""
    return bool(namespace_of(without_prefix(name, own_namespace)))


def has_object(schema: Schema, name: str) -> bool:
    lower, known = name.lower(), _names("objects", "objects")
    stems = [lower.removesuffix(suffix) for suffix in _names("objects", "suffixes")]
    return is_packaged(name, schema.namespace) or any(
        stem in known or schema.get(f"{stem}c" if stem.endswith("__") else stem) for stem in stems
    )


def has_member(sobject: SObjectType, name: str) -> bool:
    """Whether a real org may have a field or a relationship of this name on the object."""
    if sobject.custom and not sobject.modelled:  # the org knows its name, but not its fields
        return True
    if sobject.name.endswith("ChangeEvent") and name.lower() == "changeeventheader":
        return True
    if "__" in name:
        return is_assumed(sobject) or is_packaged(name, sobject.namespace)
    _, custom, ending = sobject.name.lower().rpartition("__")
    return name.lower() in _names("members", custom + ending)
