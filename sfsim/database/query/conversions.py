"""What toLabel(), convertCurrency() and FORMAT() make of a field's values."""

from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from sfsim import locales
from sfsim.database.access.permissions import RunningUser
from sfsim.database.configuration.currencies import Currencies
from sfsim.schema.features import Feature
from sfsim.schema.fields import Field, FieldType
from sfsim.soql.plan import Conversion, Path
from sfsim.store.store import Store
from sfsim.store.table import Row


class Converter:
    def __init__(self, store: Store, user: RunningUser) -> None:
        self._store = store
        self._user = user
        self._currencies = Currencies(store)

    def values(self, path: Path, values: Sequence[Any], rows: Sequence[Row]) -> list[Any]:
        """Convert values. `rows` are the rows that hold them."""
        pairs = zip(values, rows, strict=True)
        return [None if value is None else self._value(path, value, row) for value, row in pairs]

    def formatted_aggregate(self, field: Field, value: Any) -> str | None:
        return None if value is None else self._formatted(field, value, self._currencies.corporate)

    def _value(self, path: Path, value: Any, row: Row) -> Any:
        currencies = self._currencies
        code = currencies.of_record(row)
        for conversion in path.conversions:
            if conversion is Conversion.CORPORATE_CURRENCY:
                value = currencies.converted(value, code, currencies.corporate)
            elif conversion is Conversion.USER_CURRENCY:
                source, code = code, currencies.of_user(self._user.row)
                value = currencies.rounded(
                    currencies.converted(value, source, code, self._day(path, row)), code
                )
            elif conversion is Conversion.LABEL:
                value = _label(path.field, value)
            else:
                value = self._formatted(path.field, value, code)
        return value

    def _day(self, path: Path, row: Row) -> date | None:
        """Return the date for dated exchange rates, which apply only to opportunities and their lines."""
        name = path.objects[-1].name
        if name == "OpportunityLineItem":
            return row.get("ServiceDate") or self._store.find(row.get("OpportunityId")).get("CloseDate")
        return row.get("CloseDate") if name in ("Opportunity", "OpportunityHistory") else None

    def _formatted(self, field: Field, value: Any, currency: str) -> str:
        from babel import dates, numbers

        key = self._user.locale
        locale = locales.locale_named(key)
        if isinstance(value, datetime):
            return dates.format_datetime(
                value, locales.datetime_pattern(key, "short"), self._user.zone, locale
            )
        if isinstance(value, date):
            return dates.format_date(value, locales.date_pattern(key), locale)
        if isinstance(value, time):
            return dates.format_time(value, "short", locale=locale).replace("\N{NARROW NO-BREAK SPACE}", " ")
        if field.type is FieldType.CURRENCY and Feature.MULTI_CURRENCY not in self._store.schema.features:
            return numbers.format_currency(value, currency, locale=locale)
        if field.type is FieldType.CURRENCY:
            return f"{currency} {numbers.format_currency(value, currency, '#,##0.00', locale)}"
        text = numbers.format_decimal(Decimal(value), f"#,##0.{'0' * field.scale}".rstrip("."), locale)
        return f"{text}%" if field.type is FieldType.PERCENT else text


def _label(field: Field, value: str) -> str:
    """Return a picklist value's label, in the org's own language: sfsim has no translations."""
    parts = value.split(";") if field.type is FieldType.MULTI_PICKLIST else [value]
    return ";".join(choice.label if (choice := field.choice(part)) else part for part in parts)
