"""Duplicate rules: what they find, and how they refuse or report a record."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from sfsim.database.access.sharing import visible_to
from sfsim.database.calculated.rule_criteria import criteria_of
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.dml.permissions import sharing_user
from sfsim.database.dml.related import fail_with, insert_related
from sfsim.database.dml.save import Save
from sfsim.database.dml.validating import formulas_of
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.rule_gaps import evaluating, is_left_out
from sfsim.errors import InputError, RowError, Unsupported
from sfsim.rules.common import charged_to, stored_rows
from sfsim.rules.standard_matching import standard_mapping, standard_rule
from sfsim.schema.assumptions import way_to_supply
from sfsim.schema.features import PERSON_ACCOUNT
from sfsim.schema.fields import Field
from sfsim.schema.objects import SObjectType
from sfsim.schema.rules import Definition, Metadata, RuleKind, choice
from sfsim.schema.unknowns import assumed
from sfsim.store.store import Store
from sfsim.store.table import Row

if TYPE_CHECKING:
    from sfsim.rules.matching import Matcher

_MESSAGES = {  # reported
    "Allow": "Use one of these records?",
    "Block": "You're creating a duplicate record. We recommend you use an existing record instead.",
}
_SHOWN_MAX = 5  # Reported: a refused save lists at most this many matches.
_UNCHANGED = (
    "A duplicate rule refused an update that changed none of the fields that it compares. Public debug logs "
    "show such refusals, but Salesforce's Help says that the rule does not run then."
)


@dataclass(frozen=True)
class Comparison:
    """One of a duplicate rule's matching rules."""

    name: str
    target: SObjectType
    matcher: "Matcher"
    inputs: list[Field]  # for each of the matcher's items, the field of the record being saved
    of_people: bool  # whether it looks among person accounts

    @property
    def engine(self) -> str:
        return "FuzzyMatchEngine" if self.matcher.is_fuzzy else "ExactMatchEngine"

    def differences(self, row: Row, match: Row) -> dict[str, str]:
        """By the name of each field that it compares: Same, Different, or Null if both are blank."""
        found = {}
        for item, own in zip(self.matcher.items, self.inputs, strict=True):
            values = {row.get(own.name), match.get(item.field.name)}
            found[item.field.name] = "Different" if len(values) > 1 else "Null" if None in values else "Same"
        return found


@dataclass(frozen=True)
class Matches:
    comparison: Comparison
    rows: list[Row]


@dataclass(frozen=True)
class DuplicateFinding:
    """What one duplicate rule has found for one record."""

    rule: Definition
    row: Row
    matches: list[Matches]

    @property
    def rows(self) -> list[Row]:
        return [row for each in self.matches for row in each.rows]

    @property
    def is_allowed(self) -> bool:
        return _action(self.rule, "Update" if "Id" in self.row else "Insert") == "Allow"

    @property
    def message(self) -> str:
        return self.rule.metadata.get("alertText") or _MESSAGES["Allow" if self.is_allowed else "Block"]

    def is_about_a_change(self, old: Row) -> bool:
        compared = (field.name for each in self.matches for field in each.comparison.inputs)
        return not old or any(self.row.get(name) != old.get(name) for name in compared)


@dataclass(frozen=True, slots=True)
class DuplicatesDetected(RowError):
    finding: DuplicateFinding | None = None

    def __hash__(self) -> int:
        return hash(self.message)


class DuplicateRules:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._schema = store.schema
        self._matchers: dict[str, Matcher] = {}
        self._comparisons: dict[Definition, list[Comparison]] = {}

    def refuse(self, save: Save) -> None:
        """Refuse duplicates.

        This runs before the write, so records are compared with stored rows and not with each other.
        """
        operation, rules = save.operation.value, _in_order(save.sobject)
        if all(_action(rule, operation) == "Allow" and not _does(rule, operation, "Alert") for rule in rules):
            return
        for change in save.passing:
            finding = self._first_finding(
                save, change, save.writer.preview(change.new, change.old), _SHOWN_MAX
            )
            if finding is None:
                continue
            is_waived = save.headers_of(change).allows_duplicates
            if not finding.is_allowed or (_does(finding.rule, operation, "Alert") and not is_waived):
                change.fail(DuplicatesDetected("DUPLICATES_DETECTED", finding.message, (), finding))
                if not finding.is_about_a_change(change.old):
                    save.txn.caveat(_UNCHANGED)

    def report(self, save: Save) -> None:
        """Add duplicates to record sets.

        This runs after the write. Documented: records that were saved together are reported too.
        """
        operation = save.operation.value
        if not any(_does(rule, operation, "Report") for rule in _in_order(save.sobject)):
            return
        for change, row in stored_rows(save, save.changes):
            finding = self._first_finding(save, change, row, None)
            if finding and _does(finding.rule, operation, "Report") and finding.is_about_a_change(change.old):
                fail_with(change, _add_to_record_set(save.txn, finding))

    def _first_finding(
        self, save: Save, change: Change, row: Row, most: int | None
    ) -> DuplicateFinding | None:
        """Documented: once one rule has found a match, later rules skip the record."""
        as_user = save.headers_of(change).duplicates_as_user or bool(sharing_user(save.txn, save.options))
        findings = self.findings(save.txn, save.sobject, row, as_user=as_user, most=most)
        return next((each for each in findings if each.rows), None)

    def findings(
        self, txn: Transaction, sobject: SObjectType, row: Row, *, as_user: bool, most: int | None = None
    ) -> Iterator[DuplicateFinding]:
        """What each rule finds, in rule order. `as_user` says whether sharing rules apply to the caller."""
        for rule in _in_order(sobject):
            finding = None
            with charged_to(txn, rule), evaluating(self._store, rule):
                txn.meter.spend_cpu(txn.costs.formula_function_us)
                finding = DuplicateFinding(rule, row, list(self._matches(txn, rule, row, as_user, most)))
            if finding and not (finding.rows and is_left_out(self._store, rule)):
                yield finding

    def _matches(
        self, txn: Transaction, rule: Definition, row: Row, as_user: bool, most: int | None
    ) -> Iterator[Matches]:
        store = self._store
        if _is_for_people(rule) != bool(rule.sobject == "Account" and row.get("IsPersonAccount")):
            return
        if not criteria_of(store.schema, rule)[0].are_met(formulas_of(txn), row, {}):
            return
        is_enforced = as_user and rule.metadata.get("securityOption") != "BypassSharingRules"
        for each in self.comparisons(rule):
            if each.matcher.is_fuzzy:
                txn.reach(assumed("fuzzy matching of", each.name, "close to Salesforce's, but not the same"))
            pairs = zip(each.matcher.items, each.inputs, strict=True)
            found = each.matcher.matches(
                [item.value(store, row, field) for item, field in pairs], row.get("Id")
            )
            if each.target.name == "Account":
                found = (other for other in found if bool(other.get("IsPersonAccount")) == each.of_people)
            if is_enforced and (is_visible := visible_to(store, txn.db.user(txn.user_id), each.target)):
                found = filter(is_visible, found)
            yield Matches(each, list(islice(found, most)))

    def comparisons(self, rule: Definition) -> list[Comparison]:
        """The rule's matching rules, cached with their indexes until the schema changes.

        Raises InputError or Unsupported.
        """
        if self._schema is not self._store.schema:
            self._schema, self._matchers, self._comparisons = self._store.schema, {}, {}
        if rule not in self._comparisons:
            if not (named := rule.metadata.get("duplicateRuleMatchRules")):
                raise InputError("it names no matching rule in <duplicateRuleMatchRules>")
            self._comparisons[rule] = [self._comparison(rule, each) for each in named]
        return self._comparisons[rule]

    def _comparison(self, rule: Definition, named: Metadata) -> Comparison:
        from sfsim.rules.matching import Matcher, matched_field  # It loads the library of string measures.

        name, target_name = named.get("matchingRule", ""), named.get("matchRuleSObjectType", "")
        target = self._schema.get("Account" if target_name == PERSON_ACCOUNT else target_name)
        custom = target and target.definition(RuleKind.MATCHING_RULE, name)
        if not target or not (metadata := custom.metadata if custom else standard_rule(name)):
            cause = f"this org has no matching rule {target_name}.{name}"
            raise Unsupported(cause, fix=way_to_supply("matching rules"))
        key = f"{target.name}.{name}"
        if key not in self._matchers:
            self._matchers[key] = Matcher(self._store, target, key, metadata)
        mapped = standard_mapping(rule.sobject, target_name)
        for each in named.get("objectMapping", {}).get("mappingFields", ()):
            if output := target.field(each.get("outputField", "")) or target.parent(
                each.get("outputField", "")
            ):
                mapped[output.name] = each.get("inputField", "")
        names = (item.field.name for item in self._matchers[key].items)
        inputs = [matched_field(self._schema[rule.sobject], mapped.get(each, each)) for each in names]
        return Comparison(name, target, self._matchers[key], inputs, target_name == PERSON_ACCOUNT)


def duplicate_rules_of(db: Database) -> DuplicateRules:
    """Saves and Datacloud share one instance, so that its indexes are built only once."""
    return db.part(DuplicateRules, db.store)


def _in_order(sobject: SObjectType) -> list[Definition]:
    rules = sobject.definitions(RuleKind.DUPLICATE_RULE)
    return sorted(rules, key=lambda rule: rule.metadata.get("sortOrder", "").zfill(3))


def _is_for_people(rule: Definition) -> bool:
    named = rule.metadata.get("duplicateRuleMatchRules", ())
    return rule.sobject == "Account" and any(
        each.get("matchRuleSObjectType") == PERSON_ACCOUNT for each in named
    )


def _action(rule: Definition, operation: str) -> str:
    return str(rule.metadata.get(f"actionOn{operation}") or "Allow").title()


def _does(rule: Definition, operation: str, wanted: str) -> bool:
    return wanted in map(str.title, rule.metadata.get(f"operationsOn{operation}", ()))


def check(store: Store, rule: Definition) -> None:
    """Raises InputError or Unsupported if it cannot run."""
    for operation in ("Insert", "Update"):
        choice(rule.metadata, f"actionOn{operation}", tuple(_MESSAGES), "Allow")
    criteria_of(store.schema, rule)
    if not _is_for_people(rule) or store.schema["Account"].field("IsPersonAccount"):
        DuplicateRules(store).comparisons(rule)


def _add_to_record_set(txn: Transaction, finding: DuplicateFinding) -> list[Change]:
    """Add the record to a set that one of its duplicates is in, or else put them all in a new set."""
    store, rule = txn.db.store, finding.rule
    listed = store.table("DuplicateRule").where("DeveloperName", rule.own_name, folded=True)
    rule_id = listed[0]["Id"] if listed else None
    ids, items = [row["Id"] for row in (*finding.rows, finding.row)], store.table("DuplicateRecordItem")
    sets_of = {key: {item["DuplicateRecordSetId"] for item in items.where("RecordId", key)} for key in ids}
    known = (
        key for keys in sets_of.values() for key in keys if store.find(key).get("DuplicateRuleId") == rule_id
    )
    if (set_id := min(known, default=None)) is None:
        (saved,) = insert_related(txn, "DuplicateRecordSet", [{"DuplicateRuleId": rule_id}])
        if saved.errors:
            return [saved]
        set_id = saved.new["Id"]
    new = [{"DuplicateRecordSetId": set_id, "RecordId": key} for key in ids if set_id not in sets_of[key]]
    return insert_related(txn, "DuplicateRecordItem", new)
