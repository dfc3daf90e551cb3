"""Looking up the objects and fields that a flow names, and recording those that the org lacks."""

import dataclasses
from dataclasses import dataclass

from sfsim.errors import InputError, LocatedError, Unsupported
from sfsim.flows.values import ANY, DataType, FlowType
from sfsim.project.draft import ASSUMABLE_SUFFIXES
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import is_assumed, likely_typo, mistyped_field
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.namespaces import full_name
from sfsim.schema.objects import ObjectKind, SObjectType


@dataclass
class MissingName:
    """A custom object, field or relationship that the org lacks. A deployment then assumes it."""

    sobject: str
    name: str = ""  # empty if it is the object that is missing
    type: FlowType = ANY  # the type of a value that the field is compared with or assigned to or from
    kind: ObjectKind | None = None  # for an object, if its use shows the kind
    members: set[str] = dataclasses.field(default_factory=set)  # the names read through a relationship

    def hint(self, other: FlowType) -> None:
        if self.type.data is DataType.ANY or (other.is_id and not self.type.is_id):
            self.type = other


class FlowSchema:
    def __init__(self, schema: Schema, package: str) -> None:
        self.schema = schema
        self.package = package
        self.missing: dict[tuple[str, str], MissingName] = {}
        # Compiling continues after a missing field, to find the others. The element then stops with the first
        # of these errors.
        self.missing_errors: list[LocatedError] = []

    def sobject(self, name: str, kind: ObjectKind | None = None) -> SObjectType:
        if found := self.schema.get(name, self.package):
            return found
        defined = (each.name for each in self.schema.own if not is_assumed(each))
        meant = likely_typo(name, defined if "__" in name else self.schema.names)
        if meant and ("__" in name or not unmodelled.has_object(self.schema, name)):
            raise InputError(f"this org has no object named {name!r}", fix=f"did you mean {meant}?")
        if name.lower().endswith(ASSUMABLE_SUFFIXES):
            self._note(MissingName(self._full_name(name), kind=kind))
        raise Unsupported(f"this org has no object named {name!r}")

    def field(self, sobject: SObjectType, name: str, like: FlowType = ANY) -> Field:
        """Look up a field.

        A missing custom field is recorded, and a stand-in is returned. `like` is its probable type.
        """
        if found := sobject.field(name, self.package):
            return found
        self.note_missing(sobject, name).hint(like)
        return Field(name, FieldType.TEXT)

    def note_missing(self, sobject: SObjectType, name: str) -> MissingName:
        """Record a field or relationship as missing. Raises if it looks like a typo, or cannot be assumed."""
        cause = f"{sobject.name} has no field {name}"
        is_record_type = name.lower() in ("recordtype", "recordtypeid")
        if not is_record_type and (not sobject.modelled or unmodelled.has_member(sobject, name)):
            if "__" not in name:
                raise Unsupported(
                    f"the field {sobject.name}.{name} is valid, but this org has no schema for it"
                )
        elif meant := mistyped_field(sobject, name):
            raise InputError(cause, fix=f"did you mean {meant}?")
        if not (is_record_type or name.lower().endswith(("__c", "__pc", "__r"))):
            raise Unsupported(cause)
        self.missing_errors.append(Unsupported(cause, fix="retrieve the field into the project"))
        return self._note(MissingName(sobject.name, self._full_name(name)))

    def _note(self, missing: MissingName) -> MissingName:
        return self.missing.setdefault((missing.sobject.lower(), missing.name.lower()), missing)

    def _full_name(self, name: str) -> str:
        return full_name(name, self.package or self.schema.namespace)
