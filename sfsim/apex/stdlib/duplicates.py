"""Datacloud: looking for duplicates by the org's duplicate rules."""

from dataclasses import dataclass, field

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ApexError, null_pointer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.database.duplicate_results import DuplicateResult
from sfsim.apex.stdlib.database.results import Error
from sfsim.apex.stdlib.holders import ValueObject, declare_value_class
from sfsim.errors import InvalidParameterValueException, Unsupported
from sfsim.records.record import Record
from sfsim.rules.duplicates import duplicate_rules_of
from sfsim.schema.objects import SObjectType
from sfsim.schema.rules import RuleKind
from sfsim.schema.unknowns import assumed
from sfsim.store.table import Row

_RESULTS = "static List<Datacloud.FindDuplicatesResult>"
_RECORDS_MAX = 50  # documented


@dataclass
class FindDuplicatesResult(ValueObject):
    duplicate_results: list[DuplicateResult]
    errors: list[Error] = field(default_factory=list)
    success: bool = True


declare("Datacloud.FindDuplicates")
declare("Datacloud.FindDuplicatesByIds")
declare_value_class(
    "Datacloud.FindDuplicatesResult",
    FindDuplicatesResult,
    "List<Datacloud.DuplicateResult> duplicateResults, List<Database.Error> errors, Boolean success",
)


@apex(f"{_RESULTS} Datacloud.FindDuplicates.findDuplicates(List<SObject>)")
def find_duplicates(rt: Runtime, records: list[Record | None]) -> list[FindDuplicatesResult]:
    given = [null_pointer() if record is None else record for record in records]
    return _find(rt, [(record.sobject, _as_row(rt, record)) for record in given])


def _as_row(rt: Runtime, record: Record) -> Row:
    row = {name: value for name, value in record.items() if value not in (None, "")}
    return rt.db.writer(record.sobject, rt.txn.user_id).preview(row, {})


@apex(f"{_RESULTS} Datacloud.FindDuplicatesByIds.findDuplicatesByIds(List<Id>)")
def find_duplicates_by_ids(rt: Runtime, ids: list[str | None]) -> list[FindDuplicatesResult]:
    records = []
    for record_id in ids:
        if not (sobject := rt.db.schema.of_id(record_id or "")):
            raise Unsupported(f"looking for the duplicates of {record_id or 'null'}, which is no record's Id")
        records.append((sobject, rt.db.store.find(record_id)))
    return _find(rt, records)


def _find(rt: Runtime, records: list[tuple[SObjectType, Row]]) -> list[FindDuplicatesResult]:
    if not records:
        raise Unsupported("looking for the duplicates of no record")
    if len(records) > _RECORDS_MAX:
        raise InvalidParameterValueException(
            "Configuration error: The number of records to check is greater than the permitted batch size."
        )
    rules, results = duplicate_rules_of(rt.db), []
    for sobject, row in records:
        _require_rules(rt, sobject)
        findings = rules.findings(rt.txn, sobject, row, as_user=rt.access(None).sharing)
        results.append(FindDuplicatesResult([DuplicateResult.of(each) for each in findings]))
    return results


def _require_rules(rt: Runtime, sobject: SObjectType) -> None:
    for each in sobject.unknowns:
        if each.kind.endswith(RuleKind.DUPLICATE_RULE):
            rt.txn.reach(each)
    if not sobject.definitions(RuleKind.DUPLICATE_RULE):
        fix = "add the rules to the project"
        rt.txn.reach(assumed("duplicate rules of", sobject.name, "none is active", fix))
        message = f"No active duplicate rules are defined for the {sobject.name} object type."
        raise ApexError("System.HandledException", message)
