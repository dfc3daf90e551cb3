"""A product has one entry in a book, and its standard price comes first. UseStandardPrice follows it."""

from collections.abc import Iterable, Iterator, Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.configuration.price_books import find_entry, standard_book_id
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.objects._archiving import archive_if_used, hide_archived
from sfsim.database.objects._common import changed, integrity_error, is_set
from sfsim.database.objects._generated_prices import add_product, entry_for
from sfsim.database.objects.product2 import shown_from_product
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

_NO_STANDARD_PRICE = RowError("STANDARD_PRICE_NOT_DEFINED", "No standard price defined for this product")
_DUPLICATE = RowError("FIELD_INTEGRITY_EXCEPTION", "This price definition already exists in this price book")


def _in_book(store: Store, book_id: str | None, entry: Row) -> Row | None:
    return find_entry(store, book_id, entry.get("Product2Id"), entry.get("CurrencyIsoCode"))


def _before_store(txn: Transaction, change: Change) -> None:
    row, old, store = change.new, change.old, txn.db.store
    standard_id = standard_book_id(store)
    standard = _in_book(store, standard_id, row)
    if not old and _in_book(store, row["Pricebook2Id"], row):
        change.fail(_DUPLICATE)
    elif not old and not standard and (row["Pricebook2Id"] != standard_id or row["UseStandardPrice"]):
        change.fail(_NO_STANDARD_PRICE)
    elif standard and row.get("UseStandardPrice") and row.get("Pricebook2Id") != standard_id:
        if is_set(row, old, "UnitPrice") and row["UnitPrice"] != standard.get("UnitPrice"):
            change.fail(integrity_error("field integrity exception", "UnitPrice"))
        row["UnitPrice"] = standard.get("UnitPrice", row.get("UnitPrice"))


def _custom_entries(store: Store, entry: Row) -> list[Row]:
    """List the custom prices that depend on this entry, if it is a standard price."""
    if entry.get("Pricebook2Id") != standard_book_id(store):
        return []
    siblings = store.table("PricebookEntry").where("Product2Id", entry.get("Product2Id"))
    in_currency = (each for each in siblings if each.get("CurrencyIsoCode") == entry.get("CurrencyIsoCode"))
    return [each for each in in_currency if each["Id"] != entry["Id"] and not each.get("IsArchived")]


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    store = txn.db.store
    for entry in changed(row_changes, "UnitPrice"):
        for custom in _custom_entries(store, entry):
            if custom.get("UseStandardPrice"):
                store.table("PricebookEntry").change(custom["Id"], UnitPrice=entry["UnitPrice"])


def _before_delete(save: Save) -> None:
    """Assumed: a standard price stays while a custom one depends on it."""
    leaving = {change.id for change in save.passing}
    for change in save.passing:
        if any(each["Id"] not in leaving for each in _custom_entries(save.store, change.old)):
            change.fail(
                RowError("DELETE_FAILED", "A standard price that has custom prices cannot be deleted.")
            )
    archive_if_used(save, lambda entry: [entry])


def _complete_generated(db: Database, rows: Iterable[Row]) -> Iterator[Row]:
    """Complete generated entries.

    Products are picked at random, so a duplicate is given an unused product.
    """
    store, standard_id = db.store, standard_book_id(db.store)
    untried: dict[str, Iterator[str]] = {}  # by book
    for row in rows:
        book_id = row["Pricebook2Id"]
        while _in_book(store, book_id, row):
            if book_id not in untried:
                untried[book_id] = iter(sorted(store.table("Product2")))
            row["Product2Id"] = next(untried[book_id], None) or add_product(db)
        if standard_id and book_id != standard_id:
            standard = entry_for(db, standard_id, row["Product2Id"], row["UnitPrice"])
            if row.get("UseStandardPrice"):
                row["UnitPrice"] = standard["UnitPrice"]
        yield {"IsActive": True} | row


BEHAVIOUR = Behaviour(
    derivations=[shown_from_product("PricebookEntry")],
    before_store=_before_store,
    before_delete=_before_delete,
    follow=_follow,
    complete_generated=_complete_generated,
    restrict_query=hide_archived,
    skips_recycle_bin=True,
)
