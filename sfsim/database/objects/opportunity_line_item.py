"""The entry gives the product and list price. One price gives the other, and lines add up to the Amount."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.objects import _opportunity_totals as totals
from sfsim.database.objects._common import is_set
from sfsim.database.objects._line_items import (
    FROM_ENTRY,
    OPPORTUNITY_LINES,
    check_numbers,
    field_error,
    money,
    share_paid,
)
from sfsim.database.objects._quote_sync import mirror_deletes, mirror_writes
from sfsim.database.objects.product2 import line_name, shown_from_product
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

# The first two texts were reported.
_BOTH_PRICES = field_error("UnitPrice", "only one of unit price or total price may be specified")
_BOTH_CHANGED = RowError(
    "INVALID_FIELD", "Cannot change both 'UnitPrice' and 'TotalPrice' in update call", ("UnitPrice",)
)
_NO_PRICE = field_error("UnitPrice", "one of unit price or total price must be specified")


def _prices(row: Row, old: Row, store: Store) -> Row:
    """Derive whichever of UnitPrice and TotalPrice the row lacks."""
    if "Quantity" not in row or not ("UnitPrice" in row or "TotalPrice" in row):
        return {}
    units_paid = row["Quantity"] * share_paid(row)
    if "UnitPrice" in row:
        unit_price = row["UnitPrice"]
    else:
        unit_price = row["TotalPrice"] / units_paid if units_paid else old.get("UnitPrice", Decimal(0))
    return {
        "UnitPrice": row.get("UnitPrice", money(unit_price)),
        "TotalPrice": row.get("TotalPrice", money(unit_price * units_paid)),
        "Subtotal": money(unit_price * row["Quantity"]),
    }


def _before_checks(save: Save) -> None:
    OPPORTUNITY_LINES.match_product(save)
    for change in save.passing:
        change.fail_if(_choose_price(change))


def _choose_price(change: Change) -> RowError | None:
    """Remove the price that must be recalculated from the other."""
    row, old = change.new, change.old
    given = [name for name in ("UnitPrice", "TotalPrice") if is_set(row, old, name)]
    if len(given) == 2:
        return _BOTH_CHANGED if old else _BOTH_PRICES
    if "UnitPrice" not in row or "TotalPrice" not in row:
        is_priced = "UnitPrice" in row or "TotalPrice" in row
        return None if is_priced or (old and not {"UnitPrice", "TotalPrice"} & old.keys()) else _NO_PRICE
    moved = [name for name in ("Quantity", "Discount") if row.get(name) != old.get(name)]
    if moved and not (given := given or _held_price(change, moved)):
        return _NO_PRICE
    if given:
        del row["TotalPrice" if given == ["UnitPrice"] else "UnitPrice"]
    return None


def _held_price(change: Change, moved: list[str]) -> list[str]:
    """Return the price that stays fixed. Documented: a new quantity keeps the total, unless UnitPrice is set.

    Reported: it is enough that UnitPrice was queried. A trigger's records have all their fields.
    """
    record = change.record
    is_by_caller = "Quantity" in moved and dict.get(record, "Quantity") not in (
        None,
        change.old.get("Quantity"),
    )
    if not is_by_caller or dict.get(record, "UnitPrice") is not None:
        return ["UnitPrice"]
    return ["TotalPrice"] if len(moved) == 1 or dict.get(record, "TotalPrice") is not None else []


def _complete_generated(db: Database, rows: Iterable[Row]) -> Iterator[Row]:
    for row in OPPORTUNITY_LINES.complete_generated(db, rows):
        totals.add_generated(db, row | _prices(row, {}, db.store))
        yield row


def _after_load(db: Database) -> None:
    OPPORTUNITY_LINES.give_parents_books(db)
    totals.count_loaded(db)


BEHAVIOUR = Behaviour(
    derivations=[
        FROM_ENTRY,
        shown_from_product("OpportunityLineItem"),
        (("Product2Id",), line_name),
        (("Quantity", "UnitPrice", "TotalPrice", "Discount"), _prices),
    ],
    before_triggers=OPPORTUNITY_LINES.match_product,
    before_checks=_before_checks,
    rules=(check_numbers,),
    before_store=OPPORTUNITY_LINES.check_entry,
    before_delete=mirror_deletes,
    follow=totals.note_lines,
    after_triggers=mirror_writes,
    master_values=totals.new_totals,
    complete_generated=_complete_generated,
    after_load=_after_load,
    skips_recycle_bin=True,
    cascade_max=2_000,  # Assumed: the error has been reported, but not the number.
)
