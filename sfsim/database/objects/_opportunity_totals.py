"""An opportunity's Amount and quantity, which are the sums of its line items once it has any.

Each save adjusts them by the difference that it makes. So a save costs no more for an opportunity with many
lines, and an exported Amount still counts lines that were not loaded. The differences wait in a state table
until the opportunity is saved, because a line's after trigger may save more lines first. That inner save then
applies them all.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import TypedDict

from sfsim.database.database import Database
from sfsim.database.dml.save import Save
from sfsim.database.objects._line_items import OPPORTUNITY_LINES
from sfsim.database.rows import RowChange, assign
from sfsim.database.transaction import Transaction
from sfsim.schema.values import with_scale
from sfsim.store.states import StateTable
from sfsim.store.table import Row

_SUMS = {"Amount": "TotalPrice", "TotalOpportunityQuantity": "Quantity"}
_HAS_LINES = "HasOpportunityLineItem"


class _Pending(TypedDict):
    sums: dict[str, str]  # by the opportunity's field: a decimal to add


_PENDING = StateTable[_Pending]("pending line item totals")  # It is empty between statements.


def note_lines(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    """Record the lines' differences. Lines that were deleted or restored with their opportunity make none."""
    store = txn.db.store
    pending = store.state(_PENDING)
    for old, new in row_changes:
        key = (old or new).get("OpportunityId")
        if key and key in store.table("Opportunity") and not old.get("IsDeleted"):
            earlier = pending[key]["sums"] if key in pending else {}
            sums = {
                name: str(Decimal(earlier.get(name, 0)) + new.get(source, 0) - old.get(source, 0))
                for name, source in _SUMS.items()
            }
            pending.put(key, {"sums": sums})


def new_totals(txn: Transaction, row_changes: Sequence[RowChange]) -> dict[str, Row]:
    store, values = txn.db.store, {}
    pending = store.state(_PENDING)
    for key in dict.fromkeys((old or new).get("OpportunityId", "") for old, new in row_changes):
        if (waiting := pending.get(key)) is None:
            continue
        pending.remove(key)
        if opportunity := store.table("Opportunity").get(key):
            totals = plus(opportunity, {name: Decimal(text) for name, text in waiting["sums"].items()})
            totals[_HAS_LINES] = OPPORTUNITY_LINES.exist_for(store, key) or bool(totals["Amount"])
            if any(opportunity.get(name) != value for name, value in totals.items()):
                values[key] = totals
    return values


def plus(opportunity: Row, sums: Row) -> Row:
    """Add sums to an opportunity's totals. The first line replaces an amount that was entered by hand."""
    base = opportunity if opportunity.get(_HAS_LINES) else {}
    return {name: with_scale(base.get(name, 0) + amount, 2) for name, amount in sums.items()}


def ignore_writes(save: Save) -> None:
    """Documented: once there are lines, a write to Amount is ignored without an error."""
    opportunities = save.store.table("Opportunity")
    for change in save.passing:
        if change.new.get(_HAS_LINES) and change.old:
            kept = opportunities.get(change.id, change.old) | (change.imposed or {})
            assign(change.new, {name: kept.get(name) for name in _SUMS})


def add_generated(db: Database, line: Row) -> None:
    opportunity = OPPORTUNITY_LINES.parent_of(db.store, line)
    _store(db, opportunity, plus(opportunity, {name: line[source] for name, source in _SUMS.items()}))


def count_loaded(db: Database) -> None:
    """Work out the totals that an export left out. Those that it has are kept."""
    store = db.store
    for key in sorted(store.table(OPPORTUNITY_LINES.name).index("OpportunityId").values):
        opportunity = store.table("Opportunity").get(key)
        if opportunity and not (opportunity.get(_HAS_LINES) and opportunity.keys() >= _SUMS.keys()):
            lines = OPPORTUNITY_LINES.of_parent(store, key)
            sums = {name: sum((line.get(_SUMS[name], 0) for line in lines), Decimal(0)) for name in _SUMS}
            _store(db, opportunity, {name: opportunity.get(name, total) for name, total in sums.items()})


def _store(db: Database, opportunity: Row, totals: Row) -> None:
    """Write the totals, without firing triggers or changing audit fields."""
    row = db.writer("Opportunity", db.admin_id).preview(
        opportunity | totals | {_HAS_LINES: True}, opportunity
    )
    db.store.table("Opportunity").put(row["Id"], row)
