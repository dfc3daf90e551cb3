"""The products and prices that generated rows need, where their recipe made none."""

from decimal import Decimal

from sfsim.database.configuration.price_books import find_entry, standard_book_id
from sfsim.database.database import Database
from sfsim.store.table import Row

_PRICE = Decimal("100.00")


def add_product(db: Database) -> str:
    name = f"Product {len(db.store.table('Product2')) + 1}"
    return str(db.writer("Product2", db.admin_id).add(Name=name, IsActive=True)["Id"])


def entry_for(db: Database, book_id: str, product_id: str, price: Decimal | None = None) -> Row:
    """Return the product's entry in the book. If it is missing, add it, with a standard price first."""
    if entry := find_entry(db.store, book_id, product_id, None):
        return entry
    price = _PRICE if price is None else price
    if (standard_id := standard_book_id(db.store)) and book_id != standard_id:
        price = entry_for(db, standard_id, product_id, price).get("UnitPrice", price)
    writer = db.writer("PricebookEntry", db.admin_id)
    return writer.add(Pricebook2Id=book_id, Product2Id=product_id, UnitPrice=price, IsActive=True)
