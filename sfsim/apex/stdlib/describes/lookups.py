"""Checking by name whether the org has an object or a field.

A project may hold only part of an org, so sfsim answers "no" only if the real org would too, or else lists
its answer as an assumption.
"""

from collections.abc import Callable, Iterable
from typing import Any, Self

from sfsim.apex.stdlib.collections.caseless import CaselessMap
from sfsim.apex.stored_files import APEX_NAMESPACES
from sfsim.apex.types import Type
from sfsim.database.database import Database
from sfsim.database.unknowns.reaching import reach
from sfsim.errors import Unsupported
from sfsim.records.record import unmodelled_field
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import FIELD, is_assumed
from sfsim.schema.namespaces import is_custom, namespace_of
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.setup.managed_packages import is_installed

# An org has these only once a feature is turned on, and code asks for them to learn whether it is.
_FEATURE_OBJECTS = "CurrencyType DatedConversionRate OmniProcess"
_FEATURE_FIELDS = """
BillingCountryCode BillingStateCode CountryCode CurrencyIsoCode DefaultCurrencyIsoCode Division
IsPersonAccount MailingCountryCode MailingStateCode MiddleName PersonContactId RecordTypeId StateCode Suffix
"""
_OF_FEATURES = frozenset((_FEATURE_OBJECTS + _FEATURE_FIELDS).lower().split())


def no_schema_for(name: str) -> Unsupported:
    return Unsupported(f"the object {name} is valid, but this org has no schema for it")


def check_no_object(db: Database, name: str) -> None:
    if db.schema.get(name):  # the org has it, but the code left off a prefix that it needed
        return
    if unmodelled.is_packaged(name, db.schema.namespace):
        _check_no_package(db, name)
    elif name.lower() not in _OF_FEATURES and unmodelled.has_object(db.schema, name):
        raise no_schema_for(name)
    elif is_custom(name) and any(map(is_assumed, db.schema.own)):
        _assume_absent(db, name)


def check_no_field(db: Database, sobject: SObjectType, name: str) -> None:
    if sobject.parent(name) or db.schema.child(sobject, name):
        return
    if unmodelled.is_packaged(name, db.schema.namespace):
        _check_no_package(db, name)
    elif name.lower() not in _OF_FEATURES and unmodelled.has_member(sobject, name):
        raise unmodelled_field(sobject, name)
    elif is_custom(name) and any(each.kind == FIELD for each in sobject.unknowns):
        _assume_absent(db, f"{sobject.name}.{name}")


def _assume_absent(db: Database, name: str) -> None:
    """List "it does not exist" as an assumption, because the project is known to lack some objects or some of
    these fields.
    """
    reach(db.store, assumed("object or field", name, "does not exist", "if it does, add it to the project"))


def _check_no_package(db: Database, name: str) -> None:
    """Code looks up a package's object to learn whether the package is installed, and usually skips work if
    it is not.
    """
    namespace = namespace_of(name)
    if namespace.lower() in db.store.state(APEX_NAMESPACES):  # The package's project may be incomplete.
        reach(db.store, assumed("object or field", name, "does not exist", "add it to its package's folder"))
    elif is_installed(db.store, namespace):
        raise Unsupported(
            f"{name} belongs to the package {namespace}, which this org has but sfsim lacks",
            fix=f"give its source or a stub as --project {namespace}=DIR or, if the real org lacks it too, "
            f"set absent_packages={namespace}",
        )


class DescribeMap(CaselessMap):
    """A map of objects or fields. Its keys are full names in lower case, and lookups ignore case."""

    __slots__ = ("_check_absent", "_meanings")

    def __init__(
        self,
        of: Type,
        items: Any,
        meanings: Callable[[str], Iterable[str]],
        check_absent: Callable[[str], None] | None = None,
    ) -> None:
        """`meanings` gives the keys that a name can stand for, the best first."""
        super().__init__(of, items)
        self._meanings = meanings
        self._check_absent = check_absent

    def _key(self, name: str | None) -> str | None:
        known = (key for key in self._meanings(name or "") if dict.__contains__(self, key))
        return name and next(known, name.lower())

    def get(self, name: Any, default: Any = None) -> Any:
        found = super().get(name, default)
        if found is None and name and self._check_absent:
            self._check_absent(name)
        return found

    def __contains__(self, name: object) -> bool:
        return self.get(name) is not None

    def copy(self) -> Self:
        return type(self)(self.type, self, self._meanings, self._check_absent)
