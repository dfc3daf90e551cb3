"""An org's currencies, and conversion between them."""

from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal

from sfsim.schema.features import CURRENCY
from sfsim.schema.unknowns import assumed
from sfsim.schema.values import STORED_SCALE
from sfsim.store.store import Store
from sfsim.store.table import Row

USER_CURRENCY = "DefaultCurrencyIsoCode"
_DEFAULT = "USD"
_ONE = Decimal(1)
_SMALLEST = _ONE.scaleb(-STORED_SCALE)
_DIGITS = Context(prec=60, rounding=ROUND_HALF_UP)


class Currencies:
    """A snapshot of the org's currencies, taken when the instance is made."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows = {row.get("IsoCode"): row for row in store.table("CurrencyType").scan()}
        corporate = (row["IsoCode"] for row in self._rows.values() if row.get("IsCorporate"))
        self.corporate: str = next(corporate, None) or store.organization.get(USER_CURRENCY, _DEFAULT)

    @property
    def active(self) -> list[str]:
        return sorted(row["IsoCode"] for row in self._rows.values() if row.get("IsActive"))

    @property
    def are_several(self) -> bool:
        return len(self._rows) > 1

    def of_user(self, user: Row) -> str:
        return str(user.get(USER_CURRENCY) or self.corporate)

    def of_record(self, row: Row) -> str:
        return str(row.get(CURRENCY) or self.corporate)

    def admits(self, code: str) -> bool:
        """Whether a record may use this currency.

        If the org knows only one currency, any real one is assumed.
        """
        from babel.numbers import is_currency

        if code in self._rows or self.are_several:
            return bool(self._rows.get(code, {}).get("IsActive"))
        if is_currency(code):
            self._assume(code)
        return is_currency(code)

    def converted(self, amount: Decimal, source: str, target: str, day: date | None = None) -> Decimal:
        """Convert an amount. If a day is given, use the dated conversion rates."""
        if source == target:
            return amount
        exact = _DIGITS.divide(_DIGITS.multiply(amount, self._rate(target, day)), self._rate(source, day))
        return exact.quantize(_SMALLEST, context=_DIGITS)

    def rounded(self, amount: Decimal, code: str) -> Decimal:
        places = self._rows.get(code, {}).get("DecimalPlaces", 2)
        return amount.quantize(_ONE.scaleb(-places), context=_DIGITS)

    def _rate(self, code: str, day: date | None) -> Decimal:
        dated = self._store.table("DatedConversionRate").where("IsoCode", code) if day else []
        begun = [row for row in dated if day and row.get("StartDate", date.min) <= day]
        row = max(begun, key=lambda row: row.get("StartDate", date.min), default=self._rows.get(code, {}))
        if not row.get("ConversionRate") and code != self.corporate:
            self._assume(code)
        return row.get("ConversionRate") or _ONE

    def _assume(self, code: str) -> None:
        fix = "load an export of CurrencyType"
        self._store.reached.add(assumed("currency", code, f"active, and worth 1 {self.corporate}", fix))
