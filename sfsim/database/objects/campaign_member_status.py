"""Labels and sort orders are unique in a campaign. A status that is in use cannot be deleted."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.values import fold
from sfsim.store.store import Store
from sfsim.store.table import Row

STATUS = "CampaignMemberStatus"


FIRST_STATUSES: tuple[Row, ...] = (
    {"Label": "Sent", "SortOrder": 1, "IsDefault": True, "HasResponded": False},
    {"Label": "Responded", "SortOrder": 2, "IsDefault": False, "HasResponded": True},
)


def statuses_of(store: Store, row: Row) -> list[Row]:
    return store.table(STATUS).where("CampaignId", row["CampaignId"])


def labelled(statuses: list[Row], label: str) -> Row | None:
    return next((each for each in statuses if fold(each["Label"]) == fold(label)), None)


def _before_store(txn: Transaction, change: Change) -> None:
    """Reported: a new default takes over from the old one."""
    row, store = change.new, txn.db.store
    others = [each for each in statuses_of(store, row) if each["Id"] != row.get("Id")]
    orders = [each.get("SortOrder", 0) for each in others]
    row.setdefault("SortOrder", max(orders, default=0) + 1)
    if labelled(others, row["Label"]) or row["SortOrder"] in orders:
        message = "A campaign member status already has that label or sort order."  # assumed
        change.fail(RowError("DUPLICATE_VALUE", message))
    elif row["IsDefault"]:
        for other in others:
            store.table(STATUS).change(other["Id"], IsDefault=False)


def _keep_if_used(save: Save) -> None:
    for change in save.passing:
        status = change.old
        members = save.store.table("CampaignMember").where("CampaignId", status["CampaignId"])
        if status["IsDefault"] or any(each.get("Status") == status["Label"] for each in members):
            message = "Can't delete a status that is the default or in use"  # assumed
            change.fail(RowError("DELETE_FAILED", message))


BEHAVIOUR = Behaviour(before_store=_before_store, before_delete=_keep_if_used)
