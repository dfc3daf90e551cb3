"""The standard price book, which every org has, and the entries of a product."""

from collections.abc import Iterator
from contextlib import contextmanager

from sfsim.database.rows import RowWriter
from sfsim.store.states import Present, StateTable
from sfsim.store.store import Store
from sfsim.store.table import Row

STANDARD_NAME = "Standard Price Book"
# A test that sees no data may use the standard book, but its queries do not find it.
UNSEEN_BOOKS = StateTable[Present]("price books unseen by a test")


def standard_book_id(store: Store) -> str | None:
    return next((row["Id"] for row in store.table("Pricebook2").where("IsStandard", True)), None)


def ensure_standard_book(store: Store, writer: RowWriter) -> str:
    return standard_book_id(store) or writer.add(Name=STANDARD_NAME, IsStandard=True, IsActive=True)["Id"]


@contextmanager
def keeping_standard_book_unseen(store: Store) -> Iterator[None]:
    """Keep the standard price book while the block drops a test org's data, but hide it from queries."""
    books = store.table("Pricebook2").where("IsStandard", True)
    yield
    for book in books:
        store.table("Pricebook2").write(book["Id"], book)
        store.state(UNSEEN_BOOKS).write(book["Id"], {})


def find_entry(store: Store, book_id: str | None, product_id: str | None, currency: str | None) -> Row | None:
    for entry in store.table("PricebookEntry").where("Product2Id", product_id):
        is_in_currency = currency is None or entry.get("CurrencyIsoCode", currency) == currency
        if entry.get("Pricebook2Id") == book_id and is_in_currency and not entry.get("IsArchived"):
            return entry
    return None
