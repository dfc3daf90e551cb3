"""The objects and fields that a flow names, and what is noted about those that the org lacks."""

import dataclasses
from dataclasses import dataclass

from sfsim.errors import InputError, LocatedError, Unsupported
from sfsim.flows.values import ANY, DataType, Type
from sfsim.project.draft import ASSUMABLE_SUFFIXES
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import is_assumed, likely_typo, mistyped_field
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.namespaces import full_name
from sfsim.schema.objects import ObjectKind, SObjectType


@dataclass
class Missing:
    """A custom object, field or relationship that a deployment assumes."""

    sobject: str
    name: str = ""  # empty if it is the object that is missing
    type: Type = ANY  # of a value that the flow compares the field with, or assigns to or from it
    kind: ObjectKind | None = None  # of an object, if its use shows that
    members: set[str] = dataclasses.field(default_factory=set)  # that the flow names through a relationship

    def hint(self, other: Type) -> None:
        if self.type.data is DataType.ANY or (other.is_id and not self.type.is_id):
            self.type = other


class Shapes:
    def __init__(self, schema: Schema, package: str) -> None:
        self.schema = schema
        self.package = package
        self.missing: dict[tuple[str, str], Missing] = {}
        # Compiling goes on past a missing field, to find the others. Its element then stops with the first.
        self.lacks: list[LocatedError] = []

    def sobject(self, name: str, kind: ObjectKind | None = None) -> SObjectType:
        if found := self.schema.get(name, self.package):
            return found
        defined = (each.name for each in self.schema.own if not is_assumed(each))
        meant = likely_typo(name, defined if "__" in name else self.schema.names)
        if meant and ("__" in name or not unmodelled.has_object(self.schema, name)):
            raise InputError(f"this org has no object named {name!r}", fix=f"did you mean {meant}?")
        if name.lower().endswith(ASSUMABLE_SUFFIXES):
            self._note(Missing(self._full_name(name), kind=kind))
        raise Unsupported(f"this org has no object named {name!r}")

    def field(self, sobject: SObjectType, name: str, like: Type = ANY) -> Field:
        """For a custom field that the org lacks, it gives a stand-in. `like` is the type of its value."""
        if found := sobject.field(name, self.package):
            return found
        self.lack(sobject, name).hint(like)
        return Field(name, FieldType.TEXT)

    def lack(self, sobject: SObjectType, name: str) -> Missing:
        """Note a field or a relationship as missing, or raise if it is none to assume."""
        cause = f"{sobject.name} has no field {name}"
        is_record_type = name.lower() in ("recordtype", "recordtypeid")
        if not is_record_type and (not sobject.modelled or unmodelled.has_member(sobject, name)):
            if "__" not in name:
                raise Unsupported(
                    f"the field {sobject.name}.{name} is valid, but this org has no schema for it"
                )
        elif meant := mistyped_field(sobject, name):
            raise InputError(cause, fix=f"did you mean {meant}?")
        if not (is_record_type or name.lower().endswith(("__c", "__r"))):
            raise Unsupported(cause)
        self.lacks.append(Unsupported(cause, fix="retrieve the field into the project"))
        return self._note(Missing(sobject.name, self._full_name(name)))

    def _note(self, missing: Missing) -> Missing:
        return self.missing.setdefault((missing.sobject.lower(), missing.name.lower()), missing)

    def _full_name(self, name: str) -> str:
        return full_name(name, self.package or self.schema.namespace)
