"""Reading and writing what follows a variable's name, as in $Record.Account.Owner:User.Name."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sfsim.errors import Unsupported
from sfsim.flows.interview import Getter, Interview, Setter
from sfsim.flows.shapes import FlowSchema, MissingName
from sfsim.flows.values import (
    ANY,
    ApexObject,
    DataType,
    Fault,
    FlowRecord,
    FlowType,
    converter,
    type_of_field,
)
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType


@dataclass(frozen=True)
class Expression:
    """A compiled reference, literal or formula: its type, and the closures that read and write it."""

    type: FlowType
    get: Getter
    put: Setter | None = None  # None if it is read-only. The value must be converted already.
    missing: MissingName | None = None  # set if it is a field that the org lacks

    def hint_type(self, other: FlowType) -> None:
        """If this is a missing field, record that it probably has the type `other`."""
        if self.missing:
            self.missing.hint(other)

    def setter(self, name: str) -> Setter:
        """A setter that first converts the value to this type. `name` is for the error message."""
        put, convert = self.put, converter(self.type)
        if put is None:
            raise Unsupported(f"sfsim cannot assign to {name}")
        return lambda interview, value: put(interview, convert(value, interview.session.zone))


def constant(of: FlowType, value: Any) -> Expression:
    return Expression(of, lambda interview: value)


def variable(key: str, of: FlowType) -> Expression:
    return Expression(of, lambda interview: interview.get(key), lambda i, value: i.__setitem__(key, value))


def record_type(sobject: SObjectType) -> FlowType:
    return FlowType(DataType.RECORD, sobject=sobject)


def field_of(shapes: FlowSchema, record: Expression, name: str) -> Expression:
    sobject = record.type.sobject
    assert sobject
    field = sobject.field("Name" if (sobject.name, name) == ("Group", "QueueName") else name, shapes.package)
    if field is None:
        return Expression(
            ANY, lambda interview: None, lambda interview, value: None, shapes.note_missing(sobject, name)
        )
    key, get_record = field.name, record.get

    def put(interview: Interview, value: Any) -> None:
        if (holder := get_record(interview)) is None:
            holder = FlowRecord(sobject, {})
            if record.put:
                record.put(interview, holder)
        holder.assigned[key] = value

    of = FlowType(DataType.TEXT, sobject=sobject, field=field) if key == "Id" else type_of_field(field)
    return Expression(of, field_reader(sobject, field, get_record), put)


def field_reader(sobject: SObjectType, field: Field, get_record: Getter) -> Getter:
    name, blank, is_integer = field.name, field.blank, field.type is FieldType.INTEGER
    unknowns = [each for each in sobject.unknowns if each.field == name and "query" in each.operations]

    def stored(interview: Interview) -> Any:
        if (record := get_record(interview)) is None:
            return None
        return record.assigned[name] if name in record.assigned else record.row.get(name, blank)

    def worked_out(interview: Interview) -> Any:
        if (record := get_record(interview)) is None:
            return None
        for unknown in unknowns:
            interview.session.txn.reach(unknown)
        if field.formula and name not in record.assigned and name not in record.row:
            value = interview.session.world.values(sobject, field, [record.row])[0]
        else:
            value = record.assigned[name] if name in record.assigned else record.row.get(name, blank)
        return Decimal(value) if is_integer and value is not None else value

    return worked_out if unknowns or field.formula or is_integer else stored


def parent_of(shapes: FlowSchema, record: Expression, step: str, must_exist: str = "") -> Expression | None:
    """The parent record that `step` names, or None if it is not a relationship.

    If `must_exist` gives the whole path, an empty lookup is a fault.
    """
    sobject, (relationship, _, chosen) = record.type.sobject, step.partition(":")
    assert sobject
    if (lookup := sobject.parent(relationship, shapes.package)) is None:
        return None
    if lookup.polymorphic and not chosen and lookup.name != "OwnerId":
        raise Unsupported(f"sfsim cannot tell which object {sobject.name}.{step} leads to")
    default = "User" if lookup.polymorphic else next(iter(lookup.reference_to), "")
    parent = shapes.sobject("Group" if chosen == "Queue" else chosen or default)
    get_record, name, held = record.get, lookup.name, lookup.relationship

    def get(interview: Interview) -> FlowRecord | None:
        child: FlowRecord | None = get_record(interview)
        if child is not None:
            # Apex may have attached the parent to the record.
            if isinstance(given := child.assigned.get(held), FlowRecord):
                return given
            key = child.get(name)
            if key and key.startswith(parent.key_prefixes) and (row := interview.session.store.find(key)):
                return FlowRecord(parent, row)
        if must_exist:
            raise Fault(
                f"The flow failed to access the value for {must_exist} "
                "because it hasn't been set or assigned."
            )
        return None

    return Expression(record_type(parent), get)


def member_of(holder: Expression, name: str, of: FlowType) -> Expression:
    key = name.lower()

    def get(interview: Interview) -> Any:
        found = holder.get(interview)
        return None if found is None else found.members.get(key)

    def put(interview: Interview, value: Any) -> None:
        if (found := holder.get(interview)) is None:
            found = ApexObject(holder.type.apex_class, {})
            if holder.put:
                holder.put(interview, found)
        found.members[key] = value

    return Expression(of, get, put)
