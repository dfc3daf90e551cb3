"""The field that a rule set writes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from sfsim.packages import Field, FieldType, QueryLocator, Record, SObjectType, Transaction

_NUMBERS = (FieldType.NUMBER, FieldType.CURRENCY, FieldType.PERCENT)
_READERS: dict[FieldType, Callable[[str], object]] = {
    **dict.fromkeys((FieldType.TEXT, FieldType.PICKLIST), str),
    **dict.fromkeys(_NUMBERS, Decimal),
    FieldType.INTEGER: int,
    FieldType.CHECKBOX: lambda text: {"true": True, "false": False}[text.lower()],
}


@dataclass(frozen=True)
class Target:
    sobject: SObjectType
    field: Field

    @classmethod
    def named(cls, txn: Transaction, name: str) -> "Target":
        """Raises ValueError, with what is wrong."""
        object_name, dot, field_name = name.partition(".")
        if not dot:
            raise ValueError(f"'{name}' must name an object and a field, such as Lead.Rating")
        sobject = txn.describe(object_name)
        field = sobject.field(field_name)
        if field is None:
            raise ValueError(f"{sobject.name} has no field '{field_name}'")
        if field.type not in _READERS or not field.updateable:
            raise ValueError(f"{name} is not a text, picklist, number or checkbox field that can be edited")
        return cls(sobject, field)

    @property
    def is_number(self) -> bool:
        return self.field.type in (*_NUMBERS, FieldType.INTEGER)

    def records(self, txn: Transaction, changed_since: datetime | None) -> QueryLocator:
        """The records changed since then or, with None, all of them."""
        soql = f"SELECT {self.field.name} FROM {self.sobject.name} WHERE {self._editable_filter}"
        if changed_since is None:
            return txn.locator(soql)
        return txn.locator(f"{soql} AND SystemModstamp >= :since", since=changed_since)

    def editable(self, txn: Transaction, ids: list[str]) -> set[str]:
        """Leaves out records that have been deleted or converted."""
        return self.matching(txn, self._editable_filter, ids)

    @property
    def _editable_filter(self) -> str:
        return "IsConverted = false" if self.sobject.name == "Lead" else "Id != null"

    def matching(self, txn: Transaction, condition: str, ids: list[str]) -> set[str]:
        soql = f"SELECT Id FROM {self.sobject.name} WHERE Id IN :ids AND ({condition})"
        return {record["Id"] for record in txn.query(soql, ids=ids)}

    def edit(self, txn: Transaction, record_id: str, text: str | None) -> Record:
        return txn.new(self.sobject.name, Id=record_id, **{self.field.name: self.value_of(text)})

    def value_of(self, text: str | None) -> Any:
        """Rules and backups keep values as text. Raises ValueError."""
        try:
            return None if text is None else _READERS[self.field.type](text)
        except (ValueError, LookupError, ArithmeticError):
            raise ValueError(f"'{text}' does not fit the {self.field.type} field {self.field.name}") from None
