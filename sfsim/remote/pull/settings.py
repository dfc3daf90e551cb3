"""The settings that give the local org the source's features and org-wide limits."""

from sfsim.database.database import Database
from sfsim.limits.allowances import Edition, allowances
from sfsim.remote.pull.org_reader import Json

_EDITIONS = {"Developer": Edition.DEVELOPER, "Unlimited": Edition.UNLIMITED, "Performance": Edition.UNLIMITED}
_MANY = 1_000_000


def settings_of(db: Database, limits: Json) -> Json:
    """Call it after restoring the records. Storage and async executions beyond theirs count as used."""
    edition = _EDITIONS.get(db.organization.get("OrganizationType", "").partition(" ")[0], Edition.ENTERPRISE)
    settings: Json = {
        "edition": edition,
        **dict.fromkeys(db.schema.features, True),
        "email_deliverability": not db.organization.get("IsSandbox"),  # the API does not show it
    }
    if daily := limits.get("DailyAsyncApexExecutions"):
        # Below the minimum, the allowance does not show the number of licences.
        if daily["Max"] > allowances(edition, 1).daily_async_executions:
            per_licence = allowances(edition, _MANY).daily_async_executions // _MANY
            settings["licences"] = min(daily["Max"] // per_licence, _MANY)
        most = allowances(edition, settings.get("licences", 1)).daily_async_executions
        settings["async_used"] = min(max(daily["Max"] - daily["Remaining"], 0), most - 1)
    if storage := limits.get("DataStorageMB"):
        used_mb = storage["Max"] - storage["Remaining"] - db.storage_used_kb() // 1024
        settings |= {"storage_limit_mb": storage["Max"], "storage_used_mb": max(used_mb, 0)}
    return settings
