"""Copying a record's values into its row, with the checks on formats, lengths, picklists and references."""

from collections.abc import Mapping
from typing import Any

from sfsim.database.access.audit_fields import SETTABLE, may_set_audit_fields
from sfsim.database.access.sharing import Level, access_level
from sfsim.database.behaviour import behaviour_of
from sfsim.database.dml.change import ENTITY_IS_DELETED, Change, Options
from sfsim.database.dml.foreign_ids import assume_record
from sfsim.database.dml.permissions import sharing_user
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.fields import TEXT_TYPES, Field, FieldType
from sfsim.schema.ids import MASTER_RECORD_TYPE
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.values import BadValue, coerce, stored

_LOOKUP = FieldType.LOOKUP


class Assigner:
    """Assigns the values of one save, which has up to 200 records."""

    def __init__(self, txn: Transaction, sobject: SObjectType, options: Options) -> None:
        self._txn = txn
        self._store = txn.db.store
        self._sobject = sobject
        self._truncate = options.truncate
        self._user = sharing_user(txn, options)

    def assign(self, change: Change, values: Mapping[str, Any]) -> None:
        """Write values into the new row, checking those that change it."""
        row, fields = change.new, self._sobject.by_name
        for name, value in values.items():
            if row.get(name) == value:
                continue
            field = fields.get(name)
            if field is None:
                self._assign_parent(change, name, value)
            elif (field.updateable if change.old else field.createable) or (
                name in SETTABLE and self._keeps_audit_fields(change)
            ):
                self._set(change, field, value)
            elif field.createable and not self._is_unchanged(change, field, value):
                # Other read-only fields come from a query, and are ignored.
                message = (
                    f"Unable to create/update fields: {name}. Please check the security settings of this "
                    "field and verify that it is read/write for your profile or permission set."
                )
                change.fail(RowError("INVALID_FIELD_FOR_INSERT_UPDATE", message, (name,)))

    def _keeps_audit_fields(self, change: Change) -> bool:
        return not (change.old or change.record.queried) and may_set_audit_fields(self._txn, self._sobject)

    def _is_unchanged(self, change: Change, field: Field, value: Any) -> bool:
        """Whether the value differs only in a picklist's case, or by a change that the platform made."""
        if field.type is FieldType.PICKLIST and str(value).lower() == change.new.get(field.name, "").lower():
            return True
        return change.record.queried and field.name in behaviour_of(self._sobject).followed_fields

    def _set(self, change: Change, field: Field, value: Any) -> None:
        is_long = value and field.type in TEXT_TYPES and len(value) > field.length
        if is_long and (self._truncate or change.record.truncates):
            value = value.strip()[: field.length]
        try:
            value = stored(field, value)
        except BadValue as bad:
            change.fail(bad.error)
            return
        if value is None or (field.name == "RecordTypeId" and value == MASTER_RECORD_TYPE):
            change.new.pop(field.name, None)
        elif field.type is _LOOKUP and (error := self._bad_reference(field, value)):
            change.fail(error)
        else:
            change.new[field.name] = value

    def _assign_parent(self, change: Change, relationship: str, parent: Any) -> None:
        """A lookup can be given as a parent record that holds nothing but an external Id."""
        lookup = self._sobject.parent(relationship)
        if lookup is None or not parent or getattr(parent, "queried", False):
            return
        keys = {name: value for name, value in parent.items() if value is not None}
        if dict.get(change.record, lookup.name) or ("Id" in keys and len(keys) > 1):
            return  # reported: a whole saved record is ignored, and sets no lookup
        target = getattr(parent, "sobject", None) or self._store.schema[lookup.reference_to[0]]
        found = self._parent_id(target, keys)
        if isinstance(found, RowError):
            change.fail(found)
        else:
            self.assign(change, {lookup.name: found})

    def _parent_id(self, target: SObjectType, keys: Mapping[str, Any]) -> str | RowError:
        name, value = next(iter(keys.items()), ("", None))
        field = target.field(name)
        if len(keys) > 1:
            problem = (
                f"More than 1 field provided in an external foreign key reference in entity: {target.name}"
            )
        elif field is None or not target.is_key(field):
            problem = f"Field name provided, {name} is not an External ID or indexed field for {target.name}"
        else:
            table = self._store.table(target.name)
            matches = table.where(field.name, coerce(field, value), folded=field.ignores_case)
            if len(matches) == 1:
                return str(matches[0]["Id"])
            found = "matches more than one record" if matches else "not found"
            problem = f"Foreign key external ID: {value} {found} for field {name} in entity {target.name}"
        return RowError("INVALID_FIELD", problem)

    def _bad_reference(self, field: Field, parent_id: str) -> RowError | None:
        store = self._store
        target = store.schema.of_id(parent_id)
        parent = store.table(target.name).get(parent_id) if target else None
        if not parent and assume_record(store, field, parent_id):
            return None
        if target is None or not store.schema.points_at(field, target):
            message = f"{field.label}: id value of incorrect type: {parent_id}"
            return RowError("FIELD_INTEGRITY_EXCEPTION", message, (field.name,))
        if parent:
            needed = self._needed(field)
            if self._user is None or access_level(store, self._user, target, parent, needed) >= needed:
                return None
        elif parent_id in store.bin(target.name):
            return ENTITY_IS_DELETED
        message = f"insufficient access rights on cross-reference id: {parent_id[:15]}"
        return RowError("INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY", message)

    def _needed(self, lookup: Field) -> Level:
        if self._sobject.kind is ObjectKind.SHARE:
            return Level.ALL
        return Level.EDIT if lookup.master_detail else Level.READ
