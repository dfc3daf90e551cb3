"""A caller's options for assignment and duplicate rules: Apex's DMLOptions, or the API's headers."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class RuleHeaders:
    assigns: bool = False  # run the active assignment rule
    assignment_rule_id: str | None = None  # run this rule instead
    auto_responds: bool = False
    allows_duplicates: bool = False  # save anyway if a duplicate rule only alerts
    duplicates_as_user: bool = False  # match only the records that the running user can see


NO_HEADERS = RuleHeaders()
