"""The values that the platform itself writes into a row: Id, defaults, auto-numbers and audit fields."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from sfsim.database.access.permissions import RunningUser
from sfsim.database.calculated.formulas import Formulas
from sfsim.database.configuration.currencies import USER_CURRENCY, Currencies
from sfsim.database.row_behaviour import Derivations, row_behaviour_of
from sfsim.schema import auto_numbers
from sfsim.schema.features import CURRENCY
from sfsim.schema.objects import SObjectType, once_per_object
from sfsim.schema.values import BadValue, coerce, stored
from sfsim.store.store import Store
from sfsim.store.table import Row

RowChange = tuple[Row, Row]  # a row before and after a write; a side on which it does not exist is empty

_AUDIT_FIELDS = (  # each field's name, whether it holds a time (not a user), and whether updates set it
    ("CreatedDate", True, False),
    ("CreatedById", False, False),
    ("LastModifiedDate", True, True),
    ("LastModifiedById", False, True),
    ("SystemModstamp", True, True),
)


@once_per_object
def _facts_of(sobject: SObjectType) -> tuple[Derivations, bool, list[tuple[str, bool, bool]]]:
    """Return the object's derivations, whether an unnamed row is named after its Id, and its audit fields."""
    audit_fields = [each for each in _AUDIT_FIELDS if each[0] in sobject.by_name]
    return row_behaviour_of(sobject).derivations, "Name" in sobject.by_name and sobject.custom, audit_fields


class RowWriter:
    """Completes the rows of one object that one user writes at one moment."""

    def __init__(self, store: Store, sobject: SObjectType, user_id: str, moment: datetime) -> None:
        self._store = store
        self._sequences = store.sequences
        self._table = store.table(sobject.name)
        self._sobject = sobject
        self._moment = moment
        self._user_id = user_id
        self._derivations, self._names_by_id, audit_fields = _facts_of(sobject)
        self.created: Row = {}
        self.modified: Row = {}
        for name, is_time, is_renewed in audit_fields:
            self.created[name] = stamp = moment if is_time else user_id
            if is_renewed:
                self.modified[name] = stamp
        self._defaults: Row | None = None

    @property
    def defaults(self) -> Row:
        if self._defaults is None:
            self._defaults = self.defaults_for(None)
        return self._defaults

    def defaults_for(self, record_type_id: str | None) -> Row:
        """Return the default values for a record type, which their formulas may read.

        None is the user's default.
        """
        sobject = self._sobject
        row: Row = {"OwnerId": self._user_id} if "OwnerId" in sobject.by_name else {}
        row.update(sobject.defaults)
        if CURRENCY in sobject.by_name:
            code = Currencies(self._store).of_user(self._store.find(self._user_id))
            row |= {name: code for name in (CURRENCY, USER_CURRENCY) if name in sobject.by_name}
        is_typed = "RecordTypeId" in sobject.by_name and len(self._store.table("RecordType"))
        if is_typed or sobject.formula_defaults:
            users = self._store.table("User")  # a setting's owner can also be the org or a profile
            user = RunningUser(self._store, users.get(self._user_id) or users[min(users)])
            assign(row, {"RecordTypeId": record_type_id or user.default_record_type(sobject.name)})
            formulas = Formulas(self._store, user, self._moment)
            for field in sobject.formula_defaults:
                with suppress(BadValue):
                    assign(
                        row, {field.name: stored(field, coerce(field, formulas.default(sobject, field, row)))}
                    )
        return row

    def preview(self, row: Row, old: Row) -> Row:
        """Return an unsaved row with the derived fields that a save would give it."""
        return self._derived(self.modified | row, old) if self._derivations else row

    def complete_new(self, row: Row) -> Row:
        """Add the Id, audit fields, auto-numbers and derived fields in place. Apply the defaults first."""
        if "Id" not in row:
            row["Id"] = self._sequences.new_id(self._sobject.key_prefix)
        for name, stamp in self.created.items():
            if name not in row:
                row[name] = stamp
        return self.work_out_new(row)

    def work_out_new(self, row: Row) -> Row:
        """Add the auto-numbers and derived fields to a row that has its Id and audit fields."""
        for field in self._sobject.auto_numbered_fields:
            if field.name not in row:
                number = self._sequences.next(f"{self._sobject.name}.{field.name}")
                row[field.name] = auto_numbers.formatted(field.auto_number, number, self._moment)
        if self._names_by_id and "Name" not in row:
            row["Name"] = row["Id"][:15]
        return self._derived(row, {}) if self._derivations else row

    def complete_changed(self, row: Row, old: Row) -> Row:
        row.update(self.modified)
        return self._derived(row, old) if self._derivations else row

    def add(self, **values: Any) -> Row:
        """Store a row that the platform itself creates, without validation or triggers."""
        if None in values.values():
            values = {name: value for name, value in values.items() if value is not None}
        row = self.complete_new(self.defaults | values)
        self._table.put(row["Id"], row)
        return row

    def _derived(self, row: Row, old: Row) -> Row:
        for inputs, derive in self._derivations:
            for name in inputs:
                if (name in row or name in old) and row.get(name) != old.get(name):
                    values = derive(row, old, self._store)
                    if not (old or row.keys().isdisjoint(values)):
                        # A read-only value on a new row was exported from a real org, so keep it.
                        fields = self._sobject.by_name
                        values = {k: v for k, v in values.items() if fields[k].createable or not row.get(k)}
                    assign(row, values)
                    break
        return row


def assign(row: Row, values: Row) -> None:
    """Write values into a row that is not stored yet. None removes the key."""
    for name, value in values.items():
        if value is None:
            row.pop(name, None)
        else:
            row[name] = value
