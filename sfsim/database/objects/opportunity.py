"""The stage sets the probability and forecast. Amount follows the line items, and a quote can be synced."""

from collections.abc import Sequence
from decimal import Decimal

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.dml.save import Save
from sfsim.database.objects._activities import move_activities
from sfsim.database.objects._campaign_statistics import count_changes, of_opportunity
from sfsim.database.objects._common import changed, inserted, integrity_error, is_set
from sfsim.database.objects._line_items import OPPORTUNITY_LINES
from sfsim.database.objects._opportunity_totals import ignore_writes
from sfsim.database.objects._quote_sync import check_synced_quote, switch_quote
from sfsim.database.objects.opportunity_history import record_stage_changes
from sfsim.database.objects.product2 import rename_lines
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.parts import FORECAST_CATEGORIES, Choice
from sfsim.store.store import Store
from sfsim.store.table import Row

# The stages of a new org, with their probability and forecast category.
_STAGES = {
    "Prospecting": (10, "Pipeline"),
    "Qualification": (10, "Pipeline"),
    "Needs Analysis": (20, "Pipeline"),
    "Value Proposition": (50, "Pipeline"),
    "Id. Decision Makers": (60, "Pipeline"),
    "Perception Analysis": (70, "Pipeline"),
    "Proposal/Price Quote": (75, "Pipeline"),
    "Negotiation/Review": (90, "Pipeline"),
    "Closed Won": (100, "Closed"),
    "Closed Lost": (0, "Omitted"),
}
_STANDARD_STAGES = {
    name: Choice(name, name, True, name.startswith("Closed"), name == "Closed Won", *outlook)
    for name, outlook in _STAGES.items()
}


def standard_stage(name: str) -> Choice | None:
    return _STANDARD_STAGES.get(name)


def _stage_of(row: Row, store: Store) -> Choice | None:
    name, field = row.get("StageName", ""), store.schema["Opportunity"].by_name["StageName"]
    return (field.choice(name) if field.choices else None) or standard_stage(name)


def _stage(row: Row, old: Row, store: Store) -> Row:
    stage = _stage_of(row, store)
    values: Row = {"LastStageChangeDate": row["LastModifiedDate"]} if old else {}
    if stage:
        values |= {"IsClosed": stage.closed, "IsWon": stage.won}
        probability = None if stage.probability is None else Decimal(stage.probability)
        defaults = {"Probability": probability, "ForecastCategoryName": stage.forecast_category or None}
        values |= {field: value for field, value in defaults.items() if row.get(field) == old.get(field)}
    return values


def _forecast(row: Row, old: Row, store: Store) -> Row:
    name = row.get("ForecastCategoryName")
    return {"ForecastCategory": name and FORECAST_CATEGORIES.get(name, name)}


def _expected_revenue(row: Row, old: Row, store: Store) -> Row:
    amount, chance = row.get("Amount"), row.get("Probability")
    return {"ExpectedRevenue": None if amount is None or chance is None else round(amount * chance / 100, 2)}


def _fiscal_period(row: Row, old: Row, store: Store) -> Row:
    if (day := row.get("CloseDate")) is None:
        return {}
    first_month = store.organization["FiscalYearStartMonth"]
    year, month = divmod(day.year * 12 + day.month - first_month, 12)
    if first_month > 1 and not store.organization["UsesStartDateAsFiscalYearName"]:
        year += 1
    quarter = month // 3 + 1
    return {"FiscalYear": year, "FiscalQuarter": quarter, "Fiscal": f"{year} {quarter}"}


def _probability(db: Database, row: Row, old: Row) -> RowError | None:
    """Refuse a probability outside 0 to 100. This rule is assumed."""
    if is_set(row, old, "Probability") and not 0 <= row["Probability"] <= 100:
        return integrity_error("Probability must be between 0 and 100", "Probability")
    return None


def _close_today(txn: Transaction, change: Change) -> None:
    """Documented: winning a deal moves a future close date to today in UTC, which no validation rule sees.

    Reported: a close date that the same save sets stays.
    """
    row, old, today = change.new, change.old, txn.db.clock.stamp.date()
    is_kept_in_future = old.get("CloseDate") == row["CloseDate"] > today
    if (
        is_kept_in_future
        and not old.get("IsClosed")
        and (stage := _stage_of(row, txn.db.store))
        and stage.won
    ):
        row["CloseDate"] = today


def _before_checks(save: Save) -> None:
    ignore_writes(save)
    OPPORTUNITY_LINES.keep_book(save)
    check_synced_quote(save)


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    move_activities(txn, row_changes, "WhatId")
    count_changes(of_opportunity, txn, row_changes)
    record_stage_changes(txn, row_changes)
    store = txn.db.store
    for row in changed(row_changes, "Name"):
        rename_lines(store, "OpportunityId", row["Id"])
    for row in changed(row_changes, "AccountId"):
        for quote in store.table("Quote").where("OpportunityId", row["Id"]):
            store.table("Quote").change(quote["Id"], AccountId=row.get("AccountId"))
    for row in inserted(row_changes):
        if "ContactId" in row:
            roles = txn.db.writer("OpportunityContactRole", txn.user_id)
            roles.add(OpportunityId=row["Id"], ContactId=row["ContactId"], IsPrimary=True)


BEHAVIOUR = Behaviour(
    derivations=[
        (("StageName",), _stage),
        (("ForecastCategoryName",), _forecast),
        (("Amount", "Probability"), _expected_revenue),
        (("CloseDate",), _fiscal_period),
    ],
    before_triggers=ignore_writes,
    before_checks=_before_checks,
    rules=(_probability,),
    before_store=_close_today,
    follow=_follow,
    after_triggers=switch_quote,
    status_field="StageName",
    followed_fields=("ContactId",),
)
