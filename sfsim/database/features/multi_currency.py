"""Multiple currencies: each record is in one of the org's active currencies."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

from sfsim.database.behaviour import Behaviour
from sfsim.database.calculated.summaries import recount
from sfsim.database.configuration.currencies import USER_CURRENCY, Currencies
from sfsim.database.database import Database
from sfsim.database.dml.save import Save
from sfsim.errors import RowError
from sfsim.schema.features import CURRENCY
from sfsim.schema.fields import FieldType
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Area, Store
from sfsim.store.table import Row

# These always have the currency of the record that this lookup names.
_FOLLOW_A_PARENT = {
    "OpportunityLineItem": "OpportunityId",
    "OrderItem": "OrderId",
    "Quote": "OpportunityId",
    "QuoteLineItem": "QuoteId",
}
CURRENCY_FIELDS = (CURRENCY, USER_CURRENCY)


def set_up(db: Database) -> None:
    corporate = Currencies(db.store).corporate
    if not len(db.store.table("CurrencyType")):
        db.writer("CurrencyType", db.admin_id).add(
            IsoCode=corporate, ConversionRate=Decimal("1.0"), DecimalPlaces=2, IsActive=True, IsCorporate=True
        )
    relabel(db.store, None, corporate)


def behaviour(sobject: SObjectType) -> Behaviour:
    own = Behaviour(before_checks=_check_currencies, after_store=_convert_summaries)
    if lookup := _FOLLOW_A_PARENT.get(sobject.name):
        return replace(
            own,
            derivations=[((lookup,), partial(_currency_of_parent, lookup))],
            before_triggers=partial(_take_currency_of_parent, lookup),
            rules=[_check_price_book_entry],
        )
    return own


def relabel(store: Store, old_code: str | None, new_code: str) -> None:
    for area in (Area.LIVE, Area.RECYCLE_BIN):
        for sobject, table in store.objects_with_rows(area):
            for name in (each for each in CURRENCY_FIELDS if each in sobject.by_name):
                for key in [key for key, row in table.items() if row.get(name) == old_code]:
                    table.change(key, **{name: new_code})


def _check_currencies(save: Save) -> None:
    currencies = Currencies(save.store)
    for name in (each for each in CURRENCY_FIELDS if each in save.sobject.by_name):
        for change in save.passing:
            code = change.new.get(name)
            if code is None:
                change.new[name] = change.old.get(name) or save.writer.defaults[name]
            elif code != change.old.get(name):
                change.new[name] = code.upper()
                if not currencies.admits(code.upper()):
                    message = f"Currency ISO Code: invalid currency code: {code}"
                    change.fail(RowError("INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST", message, (name,)))


def _convert_summaries(save: Save) -> None:
    """Recalculate currency roll-ups when a record's currency changes. Its own amounts are not converted."""
    for change in save.passing if save.sobject.summary_fields else ():
        if change.old and change.new and change.old.get(CURRENCY) != change.new.get(CURRENCY):
            amounts = (each for each in save.sobject.summary_fields if each.type is FieldType.CURRENCY)
            with_rows = (
                each for each in amounts if each.summary and len(save.store.table(each.summary.child))
            )
            recount(save.txn.db, save.sobject, with_rows, [change.new["Id"]])


def _currency_of_parent(lookup: str, row: Row, old: Row, store: Store) -> Row:
    code = store.find(row.get(lookup)).get(CURRENCY)
    return {CURRENCY: code} if code else {}


def _take_currency_of_parent(lookup: str, save: Save) -> None:
    for change in save.passing:
        change.new |= _currency_of_parent(lookup, change.new, change.old, save.store)


def _check_price_book_entry(db: Database, row: Row, old: Row) -> RowError | None:
    entry = db.store.find(row.get("PricebookEntryId"))
    if old or not entry or entry.get(CURRENCY) == row.get(CURRENCY):
        return None
    parent = "opportunity" if "OpportunityId" in row else "order" if "OrderId" in row else "quote"
    message = (
        "field integrity exception: PricebookEntryId "
        f"(pricebook entry currency code does not match {parent} currency code)"
    )
    return RowError("FIELD_INTEGRITY_EXCEPTION", message, ("PricebookEntryId",))
