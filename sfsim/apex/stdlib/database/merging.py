"""Database.merge and Database.convertLead."""

from typing import Any

from sfsim.apex.registry import apex
from sfsim.apex.runtime.data import merged_ids, records_of
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.database import results
from sfsim.apex.stdlib.database.saving import dml_options, overloads
from sfsim.apex.stdlib.holders import ValueObject, declare_value_class
from sfsim.apex.types import JobWorkKind
from sfsim.database.dml import conversion_checks
from sfsim.database.dml.converting import convert_leads
from sfsim.database.dml.merging import merge
from sfsim.errors import ListException
from sfsim.records.record import Record


class LeadConvert(conversion_checks.LeadConvert, ValueObject):
    pass


declare_value_class(
    "Database.LeadConvert",
    LeadConvert,
    """Id leadId, String convertedStatus, Id ownerId, Id accountId, Id contactId, Id opportunityId,
    String opportunityName, Boolean doNotCreateOpportunity, Boolean overwriteLeadSource,
    Boolean sendNotificationEmail""",
    made_by_code=True,
)


def _merge(rt: Runtime, winner: Record, given: Any, *options: object) -> Any:
    """A list of duplicates is still one merge, so the returned list has one result."""
    loser_ids = merged_ids(given)
    outcome = merge(rt.txn, records_of(winner)[0], loser_ids, dml_options(rt, options))
    errors = list(map(results.Error.of, outcome.errors))
    merged = [] if errors else list(map(str, loser_ids))
    result = results.MergeResult(outcome.id, not errors, errors, merged, outcome.moved)
    return [result] if isinstance(given, list) else result


def _convert(rt: Runtime, given: Any, *options: object) -> Any:
    requests = given if isinstance(given, list) else [given]
    if None in requests:
        raise ListException(f"DML statement found null SObject at position {requests.index(None)}")
    made = [
        results.LeadConvertResult(
            success=not each.errors,
            errors=list(map(results.Error.of, each.errors)),
            lead_id=each.lead_id,
            account_id=each.ids.get("Account"),
            contact_id=each.ids.get("Contact"),
            opportunity_id=each.ids.get("Opportunity"),
        )
        for each in convert_leads(rt.txn, requests, dml_options(rt, options))
    ]
    return made if isinstance(given, list) else made[0]


for _level in ("", ", AccessLevel"):
    for _rest in ("", ", Boolean"):
        for _loser in ("SObject", "Id"):
            apex(
                f"static Database.MergeResult Database.merge(SObject, {_loser}{_rest}{_level})",
                f"static List<Database.MergeResult> Database.merge(SObject, List<{_loser}>{_rest}{_level})",
                work=JobWorkKind.SAVE,
            )(_merge)
    for _rest in ("", ", Boolean", ", Database.DMLOptions"):
        _result, _request = "Database.LeadConvertResult", "Database.LeadConvert"
        apex(*overloads("Database.convertLead", _result, _request, _rest + _level), work=JobWorkKind.SAVE)(
            _convert
        )
