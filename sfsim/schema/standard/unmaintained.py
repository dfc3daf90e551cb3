"""Standard fields that Salesforce updates by itself, and that sfsim does not maintain."""

from collections.abc import Iterable

from sfsim.schema.fields import Field

# A real org fills these for ordinary records. Here they hold what was loaded, or nothing.
_NOT_COMPUTED = """
AgeInDays CreatorName DefaultAccountAccess DefaultCampaignAccess DefaultCaseAccess DefaultContactAccess
DefaultLeadAccess DefaultOpportunityAccess GrandTotalAmount HasCommentsUnreadByOwner IsCustomerPortal
IsGroupEvent IsPartner LastActivityInDays LastAmountChangedHistoryId LastCloseDateChangedHistoryId
LastPasswordChangeDate LastStageChangeInDays LastTransferDate LeadOrContactOwnerId MilestoneStatus
PartnerAccountId PushCount RecurrenceActivityId SlaExitDate StopStartDate TotalLicenses UsedLicenses WhatCount
WhoCount
"""
_REASONS = {
    **dict.fromkeys(_NOT_COMPUTED.split(), "sfsim does not compute it"),
    "LastLoginDate": "nobody logs in to sfsim",
    **dict.fromkeys(
        ("LastViewedDate", "LastReferencedDate", "IsUnreadByOwner"), "nobody views records in sfsim"
    ),
    **dict.fromkeys(("HasOpenActivity", "HasOverdueTask"), "it follows saved activities, but not the clock"),
    **dict.fromkeys(
        ("ToIds", "CcIds", "BccIds", "ContentDocumentIds"), "sfsim keeps only the rows made from it"
    ),
    "IsArchived": "sfsim does not archive old activities",
}


def caveats_of(fields: Iterable[Field]) -> tuple[str, ...]:
    """Return the caveats for a run that queries these fields."""
    names = sorted(_REASONS.keys() & {field.name for field in fields})
    return tuple(f"A query reads {name}, which may differ in a real org: {_REASONS[name]}." for name in names)
