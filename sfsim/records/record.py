"""A record as code sees it: an sObject."""

from collections.abc import Mapping
from typing import Any, Self

from sfsim.errors import FinalException, RowError, SObjectException, TypeException, Unsupported, did_you_mean
from sfsim.records.rule_headers import NO_HEADERS, RuleHeaders
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import is_assumed
from sfsim.schema.fields import FieldType
from sfsim.schema.namespaces import local_name
from sfsim.schema.objects import SObjectType
from sfsim.schema.values import coerce


class Record(dict[str, Any]):
    """A dict of the fields that are set, under the schema's spelling. Access is case-insensitive.

    A parent is a Record or None, and children are a list of Records. The constructor trusts its values;
    `Record.of` checks them.
    """

    __slots__ = (
        "cloned_from",
        "errors",
        "nulled",
        "options",
        "queried",
        "read_only",
        "sobject",
        "takes_errors",
        "unread",
    )
    # These are rare, and stay unset until they are needed.
    cloned_from: str | None
    nulled: frozenset[str]  # what code has set to null since the query
    options: object  # Apex's Database.DMLOptions
    unread: tuple[dict[str, Any], Any]  # only a `LazyRecord` has this: its row, and what works out formulas

    def __init__(self, sobject: SObjectType, values: Any = (), queried: bool = False) -> None:
        dict.__init__(self, values)
        self.sobject = sobject
        self.queried = queried
        self.read_only = self.takes_errors = False
        self.errors: tuple[RowError, ...] = ()

    @classmethod
    def of(cls, sobject: SObjectType, values: Mapping[str, object]) -> "Record":
        record, plain = cls(sobject, values), sobject.plain_types
        for name, value in values.items():
            if type(value) is not plain.get(name):
                if name not in sobject.by_name:  # it is set again below, under the schema's spelling
                    del record[name]
                record[name] = value
        return record

    def __missing__(self, name: str) -> Any:
        spelling: str | None
        if field := self.sobject.field(name):
            spelling = field.name
        elif lookup := self.sobject.parent(name):
            spelling = lookup.relationship
        else:  # a child list or an aggregate's alias, perhaps without its namespace
            spelling = next(
                (key for key in self if name.lower() in (key.lower(), local_name(key).lower())), None
            )
        if spelling is None and name == "Id":  # every sObject has Id, even an event or an aggregate result
            return None
        if spelling is None:
            raise self.invalid_field(name)
        if spelling in self:
            return self[spelling]
        # A trigger's record has every formula that can be evaluated.
        if field and field.formula and (self.takes_errors or self.read_only):
            cause = f"the formula of {self.sobject.name}.{field.name} uses something that sfsim lacks"
            raise Unsupported(cause, fix="query the field to see what")
        if self.queried:
            raise SObjectException(
                "SObject row was retrieved via SOQL without querying the requested field: "
                f"{self.sobject.name}.{spelling}"
            )
        return False if field and field.type is FieldType.CHECKBOX else None

    def __setitem__(self, name: str, value: object) -> None:
        if self.read_only:
            raise FinalException("Record is read-only")
        if type(value) is self.sobject.plain_types.get(name):
            dict.__setitem__(self, name, value)
        elif field := self.sobject.field(name):
            if not (field.createable or field.updateable or field.type is FieldType.ID):
                raise SObjectException(f"Field {field.name} is not editable")
            typed = coerce(field, value)
            if typed and field.name == "Id" and _is_foreign(self.sobject, typed[:3]):
                raise TypeException(f"Invalid id value for this SObject type: {typed}")
            dict.__setitem__(self, field.name, typed)
            if value is None and self.queried:
                self.nulled = getattr(self, "nulled", frozenset()) | {field.name}
        elif (lookup := self.sobject.parent(name)) and isinstance(value, Mapping | None):
            dict.__setitem__(self, lookup.relationship, value)
        else:
            raise self.invalid_field(name)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return dict.__eq__(self, other)
        if other.sobject.name != self.sobject.name:
            return False
        return dict.__eq__(self, other) or self._not_empty() == other._not_empty()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        """Hash by value, as Apex does: a record that changes is no longer found in a set."""
        scalars = (item for item in self.items() if not isinstance(item[1], dict | list | None))
        return hash((self.sobject.name, frozenset(scalars)))

    def peek(self, name: str, default: Any = None) -> Any:
        """The value under exactly this name, if it is set. Unlike `get`, it never throws."""
        return dict.get(self, name, default)

    def touched(self) -> Mapping[str, Any]:
        """Return a mapping that has at least the fields that code has set."""
        return self

    def complete(self) -> None:
        """Load every field into the dict, for code that reads it as a plain dict.

        Only LazyRecord needs to.
        """

    @property
    def truncates(self) -> bool:
        """Whether the record's DMLOptions allow text that is too long to be truncated."""
        return bool(getattr(getattr(self, "options", None), "allow_field_truncation", False))

    @property
    def headers(self) -> RuleHeaders:
        """The rule headers from the record's DMLOptions."""
        return getattr(getattr(self, "options", None), "headers", NO_HEADERS)

    def holds_children(self, name: str) -> bool:
        """Whether the value is a list of child records.

        A list in a field, such as ToIds, holds Ids instead.
        """
        return isinstance(self.peek(name), list) and name not in self.sobject.by_name

    def populated(self) -> dict[str, Any]:
        """Return the populated fields. A field that a query found empty is selected, but not populated."""
        if not self.queried:
            return dict(self)
        return self._not_empty() | {
            name: self[name] for name in sorted(getattr(self, "nulled", ())) if name in self
        }

    def _not_empty(self) -> dict[str, Any]:
        return {name: value for name, value in self.items() if value is not None and value != []}

    def get(self, name: str, default: Any = None) -> Any:
        """Like `record[name]`: a field that was not selected throws here too."""
        value = self[name]
        return default if value is None else value

    def update(self, values: Any = (), /, **more: object) -> None:
        for name, value in dict(values, **more).items():
            self[name] = value

    def setdefault(self, name: str, default: Any = None) -> Any:
        if self[name] is None:
            self[name] = default
        return self[name]

    def copy(self) -> "Record":
        """A writable copy, as a trigger needs before it can save one of its own records."""
        return Record(self.sobject, self, self.queried)

    __copy__ = copy

    def __ior__(self, values: Any) -> Self:  # type: ignore[override,misc]
        self.update(values)
        return self

    def add_error(self, message: str, field: str | None = None) -> None:
        """Refuse to save the record. Allowed on a trigger's new records or, on delete, its old ones."""
        if not self.takes_errors:
            raise FinalException("SObject row does not allow errors")
        self.note_error(message, field)

    def note_error(self, message: str, field: str | None) -> None:
        self.errors += (RowError("FIELD_CUSTOM_VALIDATION_EXCEPTION", message, (field,) if field else ()),)

    def invalid_field(self, name: str) -> SObjectException | Unsupported:
        if not self.sobject.parent(name) and unmodelled.has_member(self.sobject, name):
            return unmodelled_field(self.sobject, name)
        fix = did_you_mean(name, [*self.sobject.by_name, *self])
        return SObjectException(f"Invalid field {name} for {self.sobject.name}", fix=fix)


def _is_foreign(sobject: SObjectType, prefix: str) -> bool:
    """Whether an Id's prefix is surely another object's.

    Only those that start with a digit are the same in every org, and 000 is the empty Id's.
    """
    if not sobject.key_prefixes or prefix in sobject.key_prefixes or prefix == "000":
        return False
    return prefix[0].isdigit() or sobject.key_prefix[0].isdigit()


def unmodelled_field(sobject: SObjectType, name: str) -> Unsupported:
    if is_assumed(sobject):
        return Unsupported(
            f"the project lacks the object {sobject.name}, and its field {name} is named only at run time",
            fix="retrieve the object into the project, or add the project that defines it with --project",
        )
    return Unsupported(f"the field {sobject.name}.{name} is valid, but this org has no schema for it")
