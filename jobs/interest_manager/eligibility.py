"""Decides which research status a preference rule should have."""

from sfsim.jobs.interest_manager.objects import Status
from sfsim.jobs.interest_manager.validation_rules import FieldTest, active_validation_rules
from sfsim.packages import WITH_SHARING, PackageClass, Record, Transaction


class FPMResearchRuleValidationService(PackageClass):
    """Reads what one chunk of preference rules needs in four queries, then validates them one by one."""

    access = WITH_SHARING

    def __init__(self, txn: Transaction, rules: list[Record]) -> None:
        self.txn = txn
        self.validation_rules = active_validation_rules(txn)
        if not self.validation_rules:
            txn.caveat(
                "The org has no active Research_Validation_Rule__c. Those rules cause this job's limit "
                "errors, so this says little about your org. No export holds them: "
                "docs/reference/vendor-models.md shows how to type them in."
            )
        self.contacts = self._visible("Contact", [rule["Contact__c"] for rule in rules], "AccountId")
        self.accounts = self._visible("Account", [contact["AccountId"] for contact in self.contacts.values()])
        self.approved = self._approved_today(rules)

    def validatePreferenceRuleEligibility(self, rule: Record) -> Status:
        if self._failed_tests(rule) == 0:
            return Status.ELIGIBLE
        return Status.TEMPORARILY_APPROVED if rule["Id"] in self.approved else Status.NOT_ELIGIBLE

    def _failed_tests(self, rule: Record) -> int:
        """Every test that applies is run. A record that is missing, or hidden from the user, fails."""
        contact = self.contacts.get(rule["Contact__c"])
        account = self.accounts.get(contact["AccountId"]) if contact else None
        options = rule.get("Delivery_Options__c", "").lower().split(";")
        failed = 0
        for each in self.validation_rules:
            if each.delivery_option is None or each.delivery_option in options:
                record = contact if each.test.subject == "Contact" else account
                if not each.test.passes(self.txn, record):
                    failed += 1
        return failed

    def _visible(self, sobject: str, lookups: list[str | None], *more_fields: str) -> dict[str, Record]:
        """The records that the running user can see, with the fields that the validation rules test."""
        tests = [each.test for each in self.validation_rules if each.test.subject == sobject]
        tested = {test.condition.field for test in tests if isinstance(test, FieldTest)}
        fields = ", ".join(sorted({"Id", *more_fields, *tested}))
        ids = [record_id for record_id in lookups if record_id]
        records = self.txn.query(f"SELECT {fields} FROM {sobject} WHERE Id IN :ids", ids=ids)
        tests_needing_them = self.validation_rules if sobject == "Contact" else tests
        if tests_needing_them and len(records) < len(set(ids)):
            self.txn.caveat(
                f"Some {sobject} records are not in the org, or are hidden. Their tests failed, "
                "so your org may give those rules another status."
            )
        return {record["Id"]: record for record in records}

    def _approved_today(self, rules: list[Record]) -> set[str]:
        approvals = self.txn.query(
            "SELECT Preference_Rule__c FROM Research_Approval__c WHERE Preference_Rule__c IN :ids "
            "AND (Start_Date__c = null OR Start_Date__c <= :day) "
            "AND (End_Date__c = null OR End_Date__c >= :day)",
            ids=[rule["Id"] for rule in rules],
            day=self.txn.today,
        )
        return {approval["Preference_Rule__c"] for approval in approvals}
