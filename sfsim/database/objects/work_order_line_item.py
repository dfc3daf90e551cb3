"""The status category, duration, root and prices are derived. Lines add up to their work order's totals."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.objects._field_work import DURATIONS, status_category, update_appointments
from sfsim.database.objects._hierarchies import Hierarchy
from sfsim.database.objects._line_items import FROM_ENTRY, TOTALS, WORK_ORDER_LINES
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row

_HIERARCHY = Hierarchy("WorkOrderLineItem", "ParentWorkOrderLineItemId")


def _list_price_by_default(row: Row, old: Row, store: Store) -> Row:
    return {"UnitPrice": row.get("UnitPrice", row.get("ListPrice"))}


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    _HIERARCHY.follow(txn, row_changes)
    update_appointments(txn, row_changes)


BEHAVIOUR = Behaviour(
    derivations=[
        status_category("WorkOrderLineItem"),
        *DURATIONS,
        _HIERARCHY.derivation,
        FROM_ENTRY,
        (("PricebookEntryId",), _list_price_by_default),
        TOTALS,
    ],
    before_triggers=WORK_ORDER_LINES.match_product,
    before_store=WORK_ORDER_LINES.check_entry,
    follow=_follow,
)
