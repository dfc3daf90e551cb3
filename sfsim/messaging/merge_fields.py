"""The merge fields of email templates: {!Contact.Name} in Classic ones, {{{Recipient.Name}}} in Lightning."""

import re
from datetime import date, datetime
from decimal import Decimal
from html import escape
from typing import Any

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.transaction import Transaction
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.ids import USER_DOMAIN
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.store.table import Row

_MERGE_FIELD = re.compile(r"\{!([^{}]*)\}|\{\{\{?([^{}]*)\}\}\}?")
_PATH = re.compile(r"\$?(\w+)((?:\.\w+)+)")
_WITH_DEFAULT = re.compile(r"(?:null|blank)value\(\s*([\w.$]+)\s*,\s*(['\"])(.*)\2\s*\)", re.IGNORECASE)


class MergeFields:
    """Fills templates for one recipient and one related record. Values have the formats of US English."""

    def __init__(self, txn: Transaction, who_id: str | None, what_id: str | None) -> None:
        db = txn.db
        self._txn = txn
        self._user = db.user(txn.user_id)
        self._formulas = Formulas(db.store, self._user, db.clock.stamp)
        who, what = db.store.find(who_id), db.store.find(what_id)
        account = db.store.find(what.get("AccountId") or who.get("AccountId"))
        # By the first part of a merge field, in lower case.
        self._records = {self._object_of(row).name.lower(): row for row in (account, who, what) if row}
        self._records |= {"user": self._user.row, "sender": self._user.row, "organization": db.organization}
        self._records |= {"recipient": who, "relatedto": what}
        if who_id in db.store.table("User"):
            self._records["receiving_user"] = who

    def fill(self, template: str | None, *, is_html: bool = False) -> str | None:
        def replacement(found: re.Match[str]) -> str:
            text = self._value((found[1] or found[2] or "").strip())
            return escape(text) if is_html else text

        return template and _MERGE_FIELD.sub(replacement, template)

    def fill_template(self, template: Row) -> tuple[str | None, str | None, str | None]:
        """Return the subject, plain text and HTML of an email from this EmailTemplate."""
        subject, text = self.fill(template.get("Subject")), self.fill(template.get("Body"))
        return subject, text, self.fill(template.get("HtmlValue"), is_html=True)

    def _value(self, expression: str) -> str:
        if with_default := _WITH_DEFAULT.fullmatch(expression):
            return self._value(with_default[1]) or with_default[3]
        if expression.lower() == "today":
            return self._text(self._txn.db.today(self._user.id))
        if path := _PATH.fullmatch(expression):
            row = self._records.get(path[1].lower())
            if not row and not expression.startswith("$"):
                return ""  # the platform leaves out the fields of a record that the email is not about
            if row and (text := self._read(row, path[2].split(".")[1:])) is not None:
                return text
        self._txn.reach(assumed("merge field", expression, "empty, as sfsim cannot work it out"))
        return ""

    def _read(self, row: Row, names: list[str]) -> str | None:
        """Follow the names from this row, and return the value as text. None if there is no such field."""
        if not row:
            return ""
        sobject, name, find = self._object_of(row), names[0], self._txn.db.store.find
        field = sobject.field(name)
        # A lookup shows its record's name, and the same with Id added shows the Id: Owner__c, OwnerId__c.
        if lookup := sobject.parent(name) or (
            field if field and field.custom and field.reference_to else None
        ):
            return self._read(find(row.get(lookup.name)), names[1:] or ["Name"])
        if field := field or sobject.field(re.sub("Id(?=__c$)", "", name)):
            return self._text(self._field_value(sobject, field, row), field)
        return f"https://{USER_DOMAIN}/{row['Id'][:15]}" if name.lower() == "link" else None

    def _field_value(self, sobject: SObjectType, field: Field, row: Row) -> Any:
        if field.components:
            return " ".join(row[name] for name in field.components if isinstance(row.get(name), str))
        return self._formulas.values(sobject, field, [row])[0] if field.formula else row.get(field.name)

    def _text(self, value: Any, field: Field | None = None) -> str:
        if isinstance(value, datetime):
            local = value.astimezone(self._user.zone)
            clock = f"{local.hour % 12 or 12}:{local:%M} {'AM' if local.hour < 12 else 'PM'}"
            return f"{self._text(local.date())} {clock}"
        if isinstance(value, date):
            return f"{value.month}/{value.day}/{value.year}"
        if isinstance(value, bool):
            return str(int(value))
        if field and isinstance(value, Decimal):
            number = f"{value:,.{field.scale}f}"
            return {FieldType.CURRENCY: f"${number}", FieldType.PERCENT: f"{number}%"}.get(field.type, number)
        return "" if value is None else str(value)

    def _object_of(self, row: Row) -> SObjectType:
        sobject = self._txn.db.schema.of_id(row["Id"])
        assert sobject
        return sobject
