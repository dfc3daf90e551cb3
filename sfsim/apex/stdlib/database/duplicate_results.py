"""The result classes for duplicate rules, as a refused save and Datacloud return them."""

from dataclasses import dataclass, field

from sfsim.apex.stdlib.holders import ValueObject, declare_input_class, declare_value_class
from sfsim.records.record import Record
from sfsim.rules.duplicates import DuplicateFinding, Matches


@dataclass
class FieldDiff(ValueObject):
    name: str
    difference: str


@dataclass
class MatchRecord(ValueObject):
    record: Record
    field_diffs: list[FieldDiff]
    match_confidence: float = 100.0
    additional_information: list[object] = field(default_factory=list)


@dataclass
class MatchResult(ValueObject):
    entity_type: str
    match_engine: str
    rule: str
    match_records: list[MatchRecord]
    size: int
    errors: list[object] = field(default_factory=list)
    success: bool = True

    @classmethod
    def of(cls, finding: DuplicateFinding, matches: Matches) -> "MatchResult":
        """Reported: the records come with only their Ids."""
        comparison = matches.comparison
        records = [
            MatchRecord(
                Record(comparison.target, {"Id": row["Id"]}, queried=True),
                [FieldDiff(*each) for each in comparison.differences(finding.row, row).items()],
            )
            for row in matches.rows
        ]
        return cls(comparison.target.name, comparison.engine, comparison.name, records, len(records))


@dataclass
class DuplicateResult(ValueObject):
    allow_save: bool
    duplicate_rule: str
    duplicate_rule_entity_type: str
    error_message: str | None
    match_results: list[MatchResult]

    @classmethod
    def of(cls, finding: DuplicateFinding) -> "DuplicateResult":
        rule, results = finding.rule, [MatchResult.of(finding, each) for each in finding.matches]
        message = finding.message if finding.rows else None
        return cls(finding.is_allowed, rule.own_name, rule.sobject, message, results)


declare_input_class("Datacloud.AdditionalInformationMap", "String name, String value", constructors=())
declare_value_class("Datacloud.FieldDiff", FieldDiff, "String name, String difference")
declare_value_class(
    "Datacloud.MatchRecord",
    MatchRecord,
    """SObject record, List<Datacloud.FieldDiff> fieldDiffs, Double matchConfidence,
    List<Datacloud.AdditionalInformationMap> additionalInformation""",
)
declare_value_class(
    "Datacloud.MatchResult",
    MatchResult,
    """String entityType, String matchEngine, String rule, List<Datacloud.MatchRecord> matchRecords,
    Integer size, List<Database.Error> errors, Boolean success""",
)
declare_value_class(
    "Datacloud.DuplicateResult",
    DuplicateResult,
    """Boolean allowSave, String duplicateRule, String duplicateRuleEntityType, String errorMessage,
    List<Datacloud.MatchResult> matchResults""",
)
