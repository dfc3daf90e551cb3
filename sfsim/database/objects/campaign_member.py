"""A lead or contact joins a campaign once, with one of the campaign's statuses."""

from functools import partial

from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.change import Change
from sfsim.database.objects._campaign_statistics import count_changes, of_member
from sfsim.database.objects._common import twin
from sfsim.database.objects.campaign_member_status import FIRST_STATUSES, STATUS, labelled, statuses_of
from sfsim.database.rows import assign
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError, Unsupported
from sfsim.store.store import Store
from sfsim.store.table import Row


def _before_store(txn: Transaction, change: Change) -> None:
    row, store = change.new, txn.db.store
    if not change.old:
        change.fail_if(_bad_member(store, row))
    elif row.get("Status") == change.old.get("Status"):
        return
    status = _status_for(store, row)
    assign(row, {"Status": status["Label"], "HasResponded": status["HasResponded"]})
    if status["HasResponded"]:
        today = txn.db.today(txn.user_id)
        row.setdefault("FirstRespondedDate", today)


def _bad_member(store: Store, row: Row) -> RowError | None:
    if "ContactId" in row:
        row.pop("LeadId", None)
    elif "LeadId" not in row:
        return RowError("REQUIRED_FIELD_MISSING", "Specify a lead or a contact")  # the message is assumed
    person = "ContactId" if "ContactId" in row else "LeadId"
    memberships = store.table("CampaignMember").where(person, row[person])
    is_twice = any(each.get("CampaignId") == row["CampaignId"] for each in memberships)
    return RowError("DUPLICATE_VALUE", "Already a campaign member.") if is_twice else None


def _status_for(store: Store, member: Row) -> Row:
    """Return the member's status. One that the campaign does not have is replaced by its default."""
    statuses, label = statuses_of(store, member), member.get("Status", "")
    if found := labelled(statuses or list(FIRST_STATUSES), label):
        return found
    if not statuses:  # the campaign was loaded or generated without them
        raise Unsupported("the member statuses of this campaign are not in the org", fix=f"load {STATUS}")
    return next(
        (each for each in statuses if each["IsDefault"]), {"Label": label or None, "HasResponded": False}
    )


def _in_merge(store: Store, row: Row, old: Row) -> Row | None:
    """Assumed: where both are members of a campaign, the winner's membership stays."""
    person = "ContactId" if row.get("ContactId") != old.get("ContactId") else "LeadId"
    return None if person in row and twin(store, "CampaignMember", row, person, "CampaignId") else row


def _person(row: Row, old: Row, store: Store) -> Row:
    return {"LeadOrContactId": row.get("ContactId") or row.get("LeadId")}


BEHAVIOUR = Behaviour(
    derivations=[(("ContactId", "LeadId"), _person)],
    before_store=_before_store,
    follow=partial(count_changes, of_member),
    in_merge=_in_merge,
)
