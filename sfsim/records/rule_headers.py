"""What a caller asks of the rules that its save meets: Apex's DMLOptions, or the API's headers."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class RuleHeaders:
    assigns: bool = False  # by the active assignment rule
    assignment_rule_id: str | None = None  # by this one instead
    auto_responds: bool = False
    allows_duplicates: bool = False  # where a duplicate rule only alerts
    duplicates_as_user: bool = False  # only among the records that the running user can see


NO_HEADERS = RuleHeaders()
