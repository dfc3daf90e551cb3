"""The headers that control assignment and duplicate rules, and the details of a duplicate error."""

import re
from typing import Any

from werkzeug.datastructures import Headers

from sfsim.errors import RowError
from sfsim.records.rule_headers import RuleHeaders
from sfsim.rules.duplicates import DuplicatesDetected, Matches


def rule_headers(headers: Headers) -> RuleHeaders:
    """Documented: unlike Apex, the REST API uses the active assignment rule unless it is told not to."""
    assign = headers.get("Sforce-Auto-Assign", "").strip() or "true"
    duplicates = headers.get("Sforce-Duplicate-Rule-Header", "")
    switched_on = {name.lower() for name in re.findall(r"(\w{1,30})\s*=\s*true", duplicates, re.IGNORECASE)}
    return RuleHeaders(
        assigns=assign.lower() == "true",
        assignment_rule_id=None if assign.lower() in ("true", "false") else assign,
        allows_duplicates="allowsave" in switched_on,
        duplicates_as_user="runascurrentuser" in switched_on,
    )


def duplicate_json(error: RowError) -> dict[str, Any]:
    """What the error's JSON has besides its code and message."""
    if not (isinstance(error, DuplicatesDetected) and (finding := error.finding)):
        return {}
    result = {
        "allowSave": finding.is_allowed,
        "duplicateRule": finding.rule.own_name,
        "duplicateRuleEntityType": finding.rule.sobject,
        "errorMessage": finding.message,
        "matchResults": list(map(_matches_json, finding.matches)),
    }
    return {"duplicateResult": result}


def _matches_json(matches: Matches) -> dict[str, Any]:
    comparison = matches.comparison
    records = [{"attributes": {"type": comparison.target.name}, "Id": row["Id"]} for row in matches.rows]
    about_each = {"additionalInformation": [], "fieldDiffs": [], "matchConfidence": 100.0}
    return {
        "entityType": comparison.target.name,
        "errors": [],
        "matchEngine": comparison.engine,
        "matchRecords": [about_each | {"record": record} for record in records],
        "rule": comparison.name,
        "size": len(records),
        "success": True,
    }
