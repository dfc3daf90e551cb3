"""An order starts as a draft and needs a product to be activated. It then cannot be deleted."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.save import Save
from sfsim.database.objects._generated_accounts import with_accounts
from sfsim.database.objects._line_items import ORDER_LINES
from sfsim.database.objects._status_categories import activation, is_activated, will_be_activated
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

ACTIVATED = "unable to modify activated order"


def _before_checks(save: Save) -> None:
    ORDER_LINES.keep_book(save)
    for change in save.passing:
        contract = save.store.find(change.new.get("ContractId"))
        if not change.old and "AccountId" in contract:
            change.new.setdefault("AccountId", contract["AccountId"])
        change.fail_if(_refusal(save.store, change.new, change.old, contract))


def _refusal(store: Store, row: Row, old: Row, contract: Row) -> RowError | None:
    """Check an order.

    A new order's message is reported, the fixed lookups are documented, the rest is assumed.
    """
    if "AccountId" not in row and (not old or "AccountId" in old):
        return RowError("REQUIRED_FIELD_MISSING", "Select an account.", ("AccountId",))
    if not will_be_activated(store, "Order", row, old):
        return None
    if not old:
        return RowError("FAILED_ACTIVATION", "For a new or cloned order, choose Draft.", ("Status",))
    if is_activated(old):
        moved = tuple(name for name in ("AccountId", "ContractId") if row.get(name) != old.get(name))
        return RowError("ENTITY_IS_LOCKED", ACTIVATED, moved) if moved else None
    if not (old.get("TotalAmount") or ORDER_LINES.exist_for(store, old["Id"])):  # Lines may not be loaded.
        return RowError("FAILED_ACTIVATION", "An order must have at least one product.")
    if contract and not is_activated(contract):
        return RowError("FAILED_ACTIVATION", "An order cannot be activated while its contract is inactive.")
    return None


def _keep_activated(save: Save) -> None:
    for change in save.passing:
        if is_activated(change.old):
            change.fail(RowError("DELETE_FAILED", ACTIVATED))


BEHAVIOUR = Behaviour(
    derivations=[activation("Order")],
    before_checks=_before_checks,
    before_delete=_keep_activated,
    complete_generated=with_accounts,
)
