"""An object's declarative rules and their actions, in the shape of the Tooling API's Metadata JSON.

Deployments and pulls both pass their rules through `normalised`, so the layers above see one model.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sfsim.errors import InputError
from sfsim.schema.namespaces import with_full_names
from sfsim.schema.unknowns import Unknown

Metadata = dict[str, Any]


class RuleKind(StrEnum):
    """The kinds of rule and action. The values are also used as `Unknown.kind` for those that cannot run."""

    WORKFLOW_RULE = "workflow rule"
    FIELD_UPDATE = "field update"
    ALERT = "email alert"
    TASK = "workflow task"
    OUTBOUND_MESSAGE = "outbound message"
    DUPLICATE_RULE = "duplicate rule"
    MATCHING_RULE = "matching rule"
    ASSIGNMENT_RULE = "assignment rule"
    AUTO_RESPONSE_RULE = "auto-response rule"
    ESCALATION_RULE = "escalation rule"
    SHARING_RULE = "sharing rule"


# The Tooling API gives the metadata of only these kinds.
TOOLING_OBJECTS = {
    RuleKind.WORKFLOW_RULE: "WorkflowRule",
    RuleKind.FIELD_UPDATE: "WorkflowFieldUpdate",
    RuleKind.ALERT: "WorkflowAlert",
    RuleKind.TASK: "WorkflowTask",
    RuleKind.OUTBOUND_MESSAGE: "WorkflowOutboundMessage",
}


@dataclass(frozen=True)
class Definition:
    """A rule, or an action that rules and flows call by name."""

    kind: RuleKind
    name: str  # includes its object, as in Account.Set_Rating
    metadata: Metadata
    file: str = ""
    line: int = 0

    def __post_init__(self) -> None:
        self.__dict__["kind"] = RuleKind(self.kind)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def sobject(self) -> str:
        return self.name.partition(".")[0]

    @property
    def own_name(self) -> str:
        return self.name.partition(".")[2]

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def operations(self) -> tuple[str, ...]:
        """The operations that it blocks if it cannot run. Other kinds stop a run only when they are used."""
        if self.kind is RuleKind.WORKFLOW_RULE and self.metadata.get("triggerType") == "onCreateOnly":
            return ("insert",)
        is_on_every_save = self.kind in (
            RuleKind.WORKFLOW_RULE,
            RuleKind.DUPLICATE_RULE,
            RuleKind.ESCALATION_RULE,
        )
        return ("insert", "update") if is_on_every_save else ()

    def as_unknown(self, detail: str = "", fix: str | None = None) -> Unknown:
        """Return the Unknown that stands for it when it is left out or, with `detail`, cannot run."""
        place: dict[str, Any] = {"file": self.file, "line": self.line}
        return Unknown(self.kind.value, self.name, self.operations, detail=detail, fix=fix or "", **place)


_LISTS_OF_GROUPS = {
    "actions",
    "criteriaItems",
    "duplicateRuleFilterItems",
    "duplicateRuleMatchRules",
    "escalationAction",
    "mappingFields",
    "matchingRuleItems",
    "recipients",
    "ruleEntry",
    "workflowTimeTriggers",
}
_GROUPS = {
    *_LISTS_OF_GROUPS,
    "accountSettings",
    "duplicateRuleFilter",
    "objectMapping",
    "sharedFrom",
    "sharedTo",
}
LISTS = {*_LISTS_OF_GROUPS, "ccEmails", "fields", "notifyEmail", "operationsOnInsert", "operationsOnUpdate"}
_FLAGS = {
    "active",
    "disableEscalationWhenModified",
    "includeRecordsOwnedByAll",
    "isActive",
    "notifyAssignee",
    "notifyCaseOwner",
    "reevaluateOnChange",
}
_NAMING_FIELDS = {
    "field",
    "fieldName",
    "formula",
    "inputField",
    "matchRuleSObjectType",
    "offsetFromField",
    "outputField",
    "table",
    "targetObject",
    "valueField",
}
_NOT_KEPT = {"fullName", "urls", "protected"}


def normalised(given: Mapping[str, Any], namespace: str = "") -> Metadata:
    """Flags become booleans, other values text, and fields get their full names. Nulls are dropped."""
    metadata: Metadata = {}
    for tag, value in given.items():
        if value in (None, []) or tag in _NOT_KEPT:
            continue
        items = [_item(tag, each, namespace) for each in (value if isinstance(value, list) else [value])]
        metadata[tag] = items if tag in LISTS else items[-1]
    return metadata


def _item(tag: str, value: Any, namespace: str) -> Any:
    if tag in _GROUPS:
        return normalised(value, namespace) if isinstance(value, dict) else {}
    if isinstance(value, dict):
        raise InputError(f"<{tag}> must hold text, not other elements")
    text = str(value).strip()
    if tag not in _FLAGS:
        return with_full_names(text, namespace) if tag in _NAMING_FIELDS else text
    if text.lower() not in ("", "true", "false", "1", "0"):
        raise InputError(f"<{tag}> must be true or false, not {text!r}")
    return text.lower() in ("true", "1")


def choice(metadata: Metadata, tag: str, allowed: tuple[str, ...], default: str = "") -> str:
    """The value of an enumeration, as `allowed` spells it."""
    given = metadata.get(tag) or default
    for each in allowed:
        if each.lower() == given.lower():
            return each
    cause = f"<{tag}> cannot be {given!r}" if given else f"it needs a <{tag}>"
    raise InputError(cause, fix=f"use one of {', '.join(allowed)}")


def whole_number(metadata: Metadata, tag: str) -> int:
    """Read a number, or 0 if absent. The six-digit cap keeps dates derived from it within the calendar."""
    text = metadata.get(tag) or "0"
    if not (text.isascii() and text.removeprefix("-").isdigit() and len(text.removeprefix("-")) <= 6):
        raise InputError(f"<{tag}> must be a whole number of at most six digits, not {text!r}")
    return int(text)
