"""A campaign's counts of members and opportunities, and their totals over its hierarchy.

Each save adjusts them by the difference that it makes, so an exported figure still counts rows that were not
loaded. Assumed: they change without a save of the campaign, and so fire none of its triggers.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sfsim.database.database import Database
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.schema.values import coerce
from sfsim.store.store import Store
from sfsim.store.table import Row

Figures = Mapping[str, Any]  # by the campaign's field


def of_member(member: Row) -> Figures:
    """A converted lead's membership counts as a lead, a converted lead and a contact."""
    is_lead, is_contact = "LeadId" in member, "ContactId" in member
    return {
        "NumberOfLeads": int(is_lead),
        "NumberOfConvertedLeads": int(is_lead and is_contact),
        "NumberOfContacts": int(is_contact),
        "NumberOfResponses": int(member.get("HasResponded", False)),
    }


def of_opportunity(opportunity: Row) -> Figures:
    won, amount = int(opportunity.get("IsWon", False)), opportunity.get("Amount", 0)
    return {
        "NumberOfOpportunities": 1,
        "NumberOfWonOpportunities": won,
        "AmountAllOpportunities": amount,
        "AmountWonOpportunities": amount * won,
    }


_SOURCES = {"CampaignMember": of_member, "Opportunity": of_opportunity}
_TYPED_IN = ("ActualCost", "BudgetedCost", "ExpectedRevenue", "NumberSent")
_COUNTED = (*of_member({}), *of_opportunity({}))


def _in_hierarchy(campaign: Row) -> Figures:
    return {name: campaign.get(f"Hierarchy{name}", 0) for name in (*_COUNTED, *_TYPED_IN)}


def _difference(new: Figures, old: Figures) -> Figures:
    return {name: new.get(name, 0) - old.get(name, 0) for name in {**old, **new}}


def _add(store: Store, campaign_id: str, figures: Figures, prefix: str = "") -> None:
    campaigns, fields = store.table("Campaign"), store.schema["Campaign"].by_name
    campaign = campaigns[campaign_id]
    sums = {prefix + name: campaign.get(prefix + name, 0) + n for name, n in figures.items() if n}
    if sums:
        campaigns.change(campaign_id, **{name: coerce(fields[name], total) for name, total in sums.items()})


def _add_to_hierarchy(
    store: Store, campaign_id: str | None, figures: Figures, parents: Mapping[str, str | None]
) -> None:
    """Add to the campaign and its ancestors. `parents` overrides the stored ParentId of some campaigns."""
    campaigns, seen = store.table("Campaign"), set()  # Loaded data can hold a circle.
    while campaign_id and campaign_id in campaigns and campaign_id not in seen:
        seen.add(campaign_id)
        _add(store, campaign_id, figures, "Hierarchy")
        campaign_id = parents.get(campaign_id, campaigns[campaign_id].get("ParentId"))


def count_changes(
    figures_of: Callable[[Row], Figures], txn: Transaction, row_changes: Sequence[RowChange]
) -> None:
    """Adjust the campaigns' statistics after members or opportunities were written."""
    store = txn.db.store
    changes: dict[str, Counter[str]] = {}
    for old, new in row_changes:
        if "CampaignId" in old and not old.get("IsDeleted"):
            changes.setdefault(old["CampaignId"], Counter()).subtract(figures_of(old))
        if "CampaignId" in new:
            changes.setdefault(new["CampaignId"], Counter()).update(figures_of(new))
    for campaign_id, figures in changes.items():
        if campaign_id in store.table("Campaign"):
            _add(store, campaign_id, figures)
            _add_to_hierarchy(store, campaign_id, figures, {})


def follow_campaigns(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    """Update hierarchy totals when a campaign's own costs change, or when it gets another parent."""
    store = txn.db.store
    campaigns = store.table("Campaign")
    # One save may reparent a campaign and its ancestors, so the changes are applied one at a time.
    parents = {
        (old or new)["Id"]: None if old.get("IsDeleted") else old.get("ParentId") for old, new in row_changes
    }
    for old, new in row_changes:
        key = (old or new)["Id"]
        totals = _in_hierarchy(campaigns[key] if new else old)
        if old.get("IsDeleted"):
            totals = _reset_restored(store, campaigns[key])
        elif new:
            typed = _difference(_typed_in(new), _typed_in(old))
            _add_to_hierarchy(store, key, typed, parents)
            totals = _in_hierarchy(campaigns[key])
        if parents[key] != new.get("ParentId"):
            _add_to_hierarchy(store, parents[key], _difference({}, totals), parents)
            parents[key] = new.get("ParentId")
            _add_to_hierarchy(store, parents[key], totals, parents)


def _typed_in(campaign: Row) -> Figures:
    return {name: campaign.get(name, 0) for name in _TYPED_IN}


def _counted(store: Store, campaign_id: str, sources: Iterable[str] = _SOURCES) -> Counter[str]:
    figures: Counter[str] = Counter(dict.fromkeys(_COUNTED, 0))
    for name in sources:
        for row in store.table(name).where("CampaignId", campaign_id):
            figures.update(_SOURCES[name](row))
    return figures


def _with_children(store: Store, campaign: Row) -> Figures:
    totals = Counter({name: campaign.get(name, 0) for name in (*_COUNTED, *_TYPED_IN)})
    for child in store.table("Campaign").where("ParentId", campaign["Id"]):
        totals.update(_in_hierarchy(child))
    return totals


def _set(store: Store, campaign_id: str, figures: Figures, prefix: str = "") -> Row:
    campaign = store.table("Campaign")[campaign_id]
    _add(
        store, campaign_id, {name: n - campaign.get(prefix + name, 0) for name, n in figures.items()}, prefix
    )
    return store.table("Campaign")[campaign_id]


def _reset_restored(store: Store, campaign: Row) -> Figures:
    """Reset an undeleted campaign's counts. Its members are counted again as they are restored."""
    campaign = _set(store, campaign["Id"], _counted(store, campaign["Id"], ["Opportunity"]))
    return _in_hierarchy(_set(store, campaign["Id"], _with_children(store, campaign), "Hierarchy"))


def count_loaded(db: Database) -> None:
    """Recount after a load.

    No figure is lowered, since an exported one may count rows that were not loaded.
    """
    store = db.store
    campaigns = store.table("Campaign")
    top_down = sorted(key for key, row in campaigns.items() if row.get("ParentId") not in campaigns)
    for key in top_down:
        top_down += sorted(campaigns.finder("ParentId")(key))
    for key in reversed(top_down):
        campaign = _set(store, key, _highest(_counted(store, key), campaigns[key]))
        _set(store, key, _highest(_with_children(store, campaign), _in_hierarchy(campaign)), "Hierarchy")


def _highest(counted: Figures, present: Figures) -> Figures:
    return {name: max(n, present.get(name) or n) for name, n in counted.items()}
