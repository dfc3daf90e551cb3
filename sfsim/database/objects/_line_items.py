"""What the line items of opportunities, quotes, orders, work orders and service contracts have in common.

Each is a detail of its parent, and names an entry in the parent's price book.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import cycle

from sfsim.database.configuration.price_books import ensure_standard_book, find_entry
from sfsim.database.database import Database
from sfsim.database.dml.change import Change, Operation
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import integrity_error, is_set
from sfsim.database.objects._generated_prices import add_product, entry_for
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

_CENT = Decimal("0.01")
_WIDE = Context(prec=60)  # A quantity times a price can pass the usual 28 digits.


def money(amount: Decimal) -> Decimal:
    return amount.quantize(_CENT, ROUND_HALF_UP, _WIDE)


def share_paid(line: Row) -> Decimal:
    """Return the fraction of the price that is left after the discount."""
    return 1 - Decimal(line.get("Discount", 0)) / 100


def _totals(row: Row, old: Row, store: Store) -> Row:
    if "Quantity" not in row or "UnitPrice" not in row:
        return {"Subtotal": None, "TotalPrice": None}
    subtotal = row["Quantity"] * row["UnitPrice"]
    return {"Subtotal": money(subtotal), "TotalPrice": money(subtotal * share_paid(row))}


def _from_entry(row: Row, old: Row, store: Store) -> Row:
    entry = store.find(row.get("PricebookEntryId"))
    return {"Product2Id": entry.get("Product2Id"), "ListPrice": entry.get("UnitPrice")} if entry else {}


TOTALS = (("Quantity", "UnitPrice", "Discount"), _totals)
FROM_ENTRY = (("PricebookEntryId",), _from_entry)


def field_error(field: str, problem: str) -> RowError:
    return integrity_error(f"field integrity exception: {field} ({problem})", field)


def check_numbers(db: Database, row: Row, old: Row) -> RowError | None:
    if is_set(row, old, "Quantity") and not row["Quantity"]:
        return field_error("Quantity", "quantity must be nonzero")
    if is_set(row, old, "Discount") and not 0 <= row["Discount"] <= 100:
        return field_error("Discount", "discount must be between 0 and 100")  # The message is assumed.
    return None


@dataclass(frozen=True)
class LineItems:
    """The methods are hooks for the behaviour of one kind of line item, and for that of its parent."""

    name: str
    parent: str
    no_entry: RowError | None  # None if a line needs no entry
    wrong_book: RowError
    no_book: RowError | None  # None if the parent takes the book of its first line

    @property
    def lookup(self) -> str:
        return f"{self.parent}Id"

    def parent_of(self, store: Store, line: Row) -> Row:
        return store.table(self.parent).get(line.get(self.lookup), {})

    def of_parent(self, store: Store, parent_id: str) -> list[Row]:
        return store.table(self.name).where(self.lookup, parent_id)

    def exist_for(self, store: Store, parent_id: str) -> bool:
        return bool(store.table(self.name).finder(self.lookup)(parent_id))

    def match_product(self, save: Save) -> None:
        """The entry gives the product. Reported: a product alone finds its entry in the parent's book."""
        store = save.store
        for row in (change.new for change in save.passing if save.operation is Operation.INSERT):
            parent = self.parent_of(store, row)
            currency = parent.get("CurrencyIsoCode")
            entry = store.find(row.get("PricebookEntryId"))
            if not entry and self.no_entry:
                entry = find_entry(store, parent.get("Pricebook2Id"), row.get("Product2Id"), currency) or {}
            values = {"PricebookEntryId": entry.get("Id"), "Product2Id": entry.get("Product2Id")}
            row.update({name: value for name, value in values.items() if value})

    def check_entry(self, txn: Transaction, change: Change) -> None:
        row, store = change.new, txn.db.store
        if not change.old and "PricebookEntryId" not in row:
            change.fail_if(self.no_entry)
        elif is_set(row, change.old, "PricebookEntryId"):
            entry, parent = store.find(row["PricebookEntryId"]), self.parent_of(store, row)
            change.fail_if(self._bad_entry(store, entry, parent))
            if parent and not change.errors and "Pricebook2Id" not in parent:
                store.table(self.parent).change(parent["Id"], Pricebook2Id=entry.get("Pricebook2Id"))

    def _bad_entry(self, store: Store, entry: Row, parent: Row) -> RowError | None:
        book = store.find(entry.get("Pricebook2Id"))
        if "Pricebook2Id" not in parent:
            if self.no_book:
                return self.no_book
            if book and not (book.get("IsActive") or book.get("IsStandard")):  # The message is assumed.
                return field_error("PricebookEntryId", "pricebook is inactive")
        elif parent["Pricebook2Id"] != entry.get("Pricebook2Id"):
            return self.wrong_book
        if entry.get("IsArchived"):
            return field_error("PricebookEntryId", "pricebook entry has been archived")
        if not entry.get("IsActive"):
            return field_error("PricebookEntryId", "pricebook entry is inactive")
        return None

    def keep_book(self, save: Save) -> None:
        """A hook for the parent. Documented: its price book and currency cannot change once it has lines."""
        for change in save.passing if len(save.store.table(self.name)) else ():
            for name in ("Pricebook2Id", "CurrencyIsoCode"):
                if change.old.get(name, change.new.get(name)) == change.new.get(name):
                    continue
                if name not in change.new and _was_queried_empty(change, name):
                    change.new[name] = change.old[name]
                elif self.exist_for(save.store, change.old["Id"]):
                    noun = "pricebook" if name == "Pricebook2Id" else "currency"
                    problem = f"cannot change {noun} on {self.parent.lower()} with line items"
                    change.fail(field_error(name, problem))

    def give_parents_books(self, db: Database) -> None:
        """Give parents the price book of their lines, after a load whose file lacked that column."""
        store = db.store
        for line in store.table(self.name).scan():
            parent = self.parent_of(store, line)
            book_id = store.find(line.get("PricebookEntryId")).get("Pricebook2Id")
            if book_id and parent and "Pricebook2Id" not in parent:
                store.table(self.parent).change(parent["Id"], Pricebook2Id=book_id)

    def complete_generated(self, db: Database, rows: Iterable[Row]) -> Iterator[Row]:
        """Each line gets an entry in its parent's book, and a price."""
        store = db.store
        standard_id = ensure_standard_book(store, db.writer("Pricebook2", db.admin_id))
        products = None
        for given in rows:
            row = {name: value for name, value in given.items() if value is not None}
            parent, chosen = self.parent_of(store, row), store.find(row.get("PricebookEntryId"))
            book_id = parent.get("Pricebook2Id") or chosen.get("Pricebook2Id") or standard_id
            if not (product_id := chosen.get("Product2Id") or row.get("Product2Id")):
                products = products or cycle(sorted(store.table("Product2")) or [add_product(db)])
                product_id = next(products)
            entry = entry_for(db, book_id, product_id)
            if "Pricebook2Id" not in parent:
                store.table(self.parent).change(parent["Id"], Pricebook2Id=book_id)
            row |= {"PricebookEntryId": entry["Id"], "Product2Id": product_id}
            row["Quantity"] = row.get("Quantity") or money(Decimal(1))
            if "UnitPrice" in row or "TotalPrice" not in row:
                row.pop("TotalPrice", None)
                row.setdefault("UnitPrice", entry.get("UnitPrice", Decimal(0)))
            yield row


def _was_queried_empty(change: Change, name: str) -> bool:
    """Whether the field is empty only because the record was queried before its first line was added."""
    return change.record.queried and name not in getattr(change.record, "nulled", ())


_ENTRY_REQUIRED = RowError(
    "REQUIRED_FIELD_MISSING", "Required fields are missing: [PricebookEntryId]", ("PricebookEntryId",)
)


def _other_book(parent: str) -> RowError:
    message = (
        f"The price book entry is in a different price book than the one assigned to the {parent}, "
        f"or {parent} has no price book assigned."
    )
    return integrity_error(message, "PricebookEntryId")


# Reported: the texts for opportunities, quotes and orders. The others are assumed.
OPPORTUNITY_LINES = LineItems(
    "OpportunityLineItem",
    "Opportunity",
    no_entry=RowError(
        "FIELD_INTEGRITY_EXCEPTION",
        "field integrity exception: PricebookEntryId, unknown (versions 3.0 and higher must specify "
        "pricebook entry id, others must specify product id)",
        ("PricebookEntryId", "unknown"),
    ),
    wrong_book=field_error(
        "PricebookEntryId",
        "pricebook entry is in a different pricebook than the one assigned to the opportunity",
    ),
    no_book=None,
)
QUOTE_LINES = LineItems("QuoteLineItem", "Quote", _ENTRY_REQUIRED, _other_book("Quote"), _other_book("Quote"))
ORDER_LINES = LineItems(
    "OrderItem",
    "Order",
    _ENTRY_REQUIRED,
    wrong_book=_other_book("Order"),
    no_book=RowError("FIELD_INTEGRITY_EXCEPTION", "Price Book Not Set on Order"),
)
WORK_ORDER_LINES = LineItems(
    "WorkOrderLineItem", "WorkOrder", None, _other_book("Work Order"), _other_book("Work Order")
)
CONTRACT_LINES = LineItems(
    "ContractLineItem",
    "ServiceContract",
    _ENTRY_REQUIRED,
    _other_book("Service Contract"),
    _other_book("Service Contract"),
)
