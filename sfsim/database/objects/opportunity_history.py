"""An opportunity has a row from its creation, and gains one when its stage, amount, odds or date changes."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.row_behaviour import View
from sfsim.database.rows import RowChange, assign
from sfsim.database.transaction import Transaction
from sfsim.schema.ids import derived_id
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Row

HISTORY = "OpportunityHistory"
_WATCHED = ("StageName", "Amount", "Probability", "CloseDate")
_COPIED = (*_WATCHED, "ExpectedRevenue", "ForecastCategory", "CurrencyIsoCode")
_COPIED_FIRST = (*_COPIED, "CreatedDate", "CreatedById")


def _snapshot(opportunity: Row, names: tuple[str, ...]) -> Row:
    values = {name: opportunity[name] for name in names if name in opportunity}
    values["OpportunityId"], values["IsDeleted"] = opportunity["Id"], False
    return values


def _first_row(store: Store, history: SObjectType, opportunity: Row) -> Sequence[Row]:
    """Derive an opportunity's first history row.

    It is stored only when a second follows, to keep inserts fast.
    """
    if store.table(HISTORY).finder("OpportunityId")(opportunity["Id"]):
        return []
    row = _snapshot(opportunity, _COPIED_FIRST)
    row["Id"], row["SystemModstamp"] = derived_id(history.key_prefix, opportunity["Id"]), row["CreatedDate"]
    return [row]


def record_stage_changes(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    changes = [(old, new) for old, new in row_changes if old and new and _is_stage_change(old, new)]
    if not changes:
        return
    store, history = txn.db.store, txn.db.schema[HISTORY]
    table, writer = store.table(HISTORY), txn.db.writer(history, txn.user_id)
    for old, new in changes:
        for first in _first_row(store, history, old):
            table.put(first["Id"], first)
        row = writer.defaults | writer.created | _snapshot(new, _COPIED)
        assign(row, {"PrevAmount": old.get("Amount"), "PrevCloseDate": old.get("CloseDate")})
        table.put(writer.complete_new(row)["Id"], row)


def _is_stage_change(old: Row, new: Row) -> bool:
    return [*map(old.get, _WATCHED)] != [*map(new.get, _WATCHED)]


BEHAVIOUR = Behaviour(view=View(lambda schema, history: "Opportunity", _first_row, is_per_parent=True))
