"""Entries, assets and line items show their product's details. A product in use cannot be deleted."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.row_behaviour import Derivation
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row

# For each object: its fields, and the product's field that each one shows.
_SHOWN = {
    "PricebookEntry": {"Name": "Name", "ProductCode": "ProductCode"},
    "OpportunityLineItem": {"ProductCode": "ProductCode"},
    "Asset": {
        "ProductCode": "ProductCode",
        "ProductDescription": "Description",
        "ProductFamily": "Family",
        "StockKeepingUnit": "StockKeepingUnit",
    },
}


def _shown(sobject: str, product: Row) -> Row:
    return {name: product.get(source) for name, source in _SHOWN[sobject].items()}


def shown_from_product(sobject: str) -> tuple[tuple[str, ...], Derivation]:
    return ("Product2Id",), lambda row, old, store: _shown(sobject, store.find(row.get("Product2Id")))


def line_name(row: Row, old: Row, store: Store) -> Row:
    """An opportunity's line item is named after the opportunity and the product."""
    names = (store.find(row.get(lookup)).get("Name") for lookup in ("OpportunityId", "Product2Id"))
    return {"Name": " ".join(filter(None, names)) or None}


def rename_lines(store: Store, lookup: str, parent_id: str) -> None:
    lines = store.table("OpportunityLineItem")
    for line in lines.where(lookup, parent_id):
        lines.change(line["Id"], **line_name(line, line, store))


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    store = txn.db.store
    for old, product in ((old, new) for old, new in row_changes if old and new):
        for sobject in _SHOWN:
            if (values := _shown(sobject, product)) != _shown(sobject, old):
                for row in store.table(sobject).where("Product2Id", product["Id"]):
                    store.table(sobject).change(row["Id"], **values)
        if product.get("Name") != old.get("Name"):
            rename_lines(store, "Product2Id", product["Id"])


BEHAVIOUR = Behaviour(follow=_follow)
