"""A flow as an org stores it: its metadata in the Tooling API's shape, whether from a file or a pull."""

import json
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NotRequired, TypedDict

from sfsim.errors import InputError
from sfsim.schema.unknowns import SAVES

RECORD_TRIGGERS = {"Create": ("insert",), "Update": ("update",), "Delete": ("delete",)}


class Trigger(StrEnum):
    """What starts a flow. The values are stored in org files."""

    BEFORE_SAVE = "RecordBeforeSave"
    AFTER_SAVE = "RecordAfterSave"
    BEFORE_DELETE = "RecordBeforeDelete"
    PLATFORM_EVENT = "PlatformEvent"
    SCHEDULED = "Scheduled"
    PROCESS = "Workflow"
    EVENT_PROCESS = "CustomEvent"
    CALL = ""  # by Apex or by another flow


_KINDS = {
    Trigger.PLATFORM_EVENT: "event-triggered flow",
    Trigger.SCHEDULED: "scheduled flow",
    Trigger.PROCESS: "process",
    Trigger.EVENT_PROCESS: "process",
    Trigger.CALL: "flow",
}
TRIGGERED_KINDS = ("record-triggered flow", "event-triggered flow", "scheduled flow", "process")


class StoredFlow(TypedDict):
    name: str  # it has a namespace only for a package's flow
    active: bool
    trigger: str
    sobject: str  # whose records or events start it, if any do
    operations: list[str]  # on that object: insert, update, delete or publish
    metadata: str  # JSON
    package: NotRequired[str]
    is_draft: NotRequired[bool]  # The real org runs another version, which the project does not hold.
    file: NotRequired[str]
    lines: NotRequired[dict[str, int]]  # line numbers in that file, by the names of elements and resources


class StoredFlowTest(TypedDict):
    name: str
    flow: str
    metadata: str  # JSON
    file: str


def kind_of(flow: StoredFlow) -> str:
    """Return what results call this kind of flow, such as "scheduled flow"."""
    return _KINDS.get(Trigger(flow["trigger"]), "record-triggered flow")


class Part:
    """A piece of a flow's metadata. From a file every value is text, and from the Tooling API it is typed."""

    __slots__ = ("data",)

    def __init__(self, data: object) -> None:
        self.data: Mapping[str, Any] = data if isinstance(data, dict) else {}

    def __bool__(self) -> bool:
        return any(value is not None for value in self.data.values())

    def has(self, tag: str) -> bool:
        return self.data.get(tag) is not None

    def part(self, tag: str) -> "Part":
        """Return the first child with this tag, or an empty part."""
        return next(iter(self.parts(tag)), Part(None))

    def parts(self, tag: str) -> list["Part"]:
        return [Part(each) for each in self._listed(tag)]

    def texts(self, tag: str) -> list[str]:
        return [str(each).strip() for each in self._listed(tag)]

    def _listed(self, tag: str) -> list[Any]:
        given = self.data.get(tag)
        return given if isinstance(given, list) else [] if given is None else [given]

    def text(self, tag: str) -> str:
        return self.verbatim(tag).strip()

    def verbatim(self, tag: str) -> str:
        """Return the text without stripping its white space."""
        return str(self.data[tag]) if self.has(tag) else ""

    def required(self, tag: str) -> str:
        if not (text := self.text(tag)):
            raise InputError(f"<{tag}> is missing")
        return text

    def flag(self, tag: str, default: bool = False) -> bool:
        text = self.text(tag).lower()
        if text not in ("", "true", "false", "1", "0"):
            raise InputError(f"<{tag}> must be true or false, not {text!r}")
        return text in ("true", "1") if text else default

    def number(self, tag: str, default: int = 0) -> int:
        try:
            return int(float(self.text(tag) or default))
        except (ValueError, OverflowError):
            raise InputError(f"<{tag}> must be a number, not {self.text(tag)!r}") from None

    def setting(self, name: str) -> str:
        """Return one of the processMetadataValues, in which Process Builder says what starts a process."""
        for each in self.parts("processMetadataValues"):
            if each.text("name") == name:
                return each.part("value").text("stringValue") or each.part("value").text("elementReference")
        return ""


def metadata_of(flow: StoredFlow | StoredFlowTest) -> Part:
    return Part(json.loads(flow["metadata"]))


def stored_flow(name: str, metadata: Mapping[str, Any], *, active: bool) -> StoredFlow:
    """Turn metadata into a StoredFlow. Raises InputError if it does not say what starts the flow."""
    trigger, sobject, operations = _start(Part(metadata))
    return StoredFlow(
        name=name,
        active=active,
        trigger=trigger.value,
        sobject=sobject,
        operations=list(operations),
        metadata=json.dumps(metadata, separators=(",", ":")),
    )


def _start(flow: Part) -> tuple[Trigger, str, tuple[str, ...]]:
    process_type, start = flow.text("processType"), flow.part("start")
    if process_type in ("Workflow", "") and flow.setting("ObjectType"):
        only_new = flow.setting("TriggerType") == "onCreateOnly"
        return Trigger.PROCESS, flow.setting("ObjectType"), ("insert",) if only_new else SAVES
    if process_type == "CustomEvent" and flow.setting("EventType"):
        return Trigger.EVENT_PROCESS, flow.setting("EventType"), ("publish",)
    if process_type in ("Workflow", "CustomEvent"):
        raise InputError("this process does not say which object starts it")
    given, on_record = start.text("triggerType"), start.text("recordTriggerType")
    if given == Trigger.SCHEDULED:
        return Trigger.SCHEDULED, start.text("object"), ()
    if not (given.startswith("Record") or on_record or given == Trigger.PLATFORM_EVENT):
        return Trigger.CALL, "", ()
    if not (sobject := start.text("object")):
        raise InputError("<start> needs a <object>")
    if given == Trigger.PLATFORM_EVENT:
        return Trigger.PLATFORM_EVENT, sobject, ("publish",)
    if given == Trigger.BEFORE_DELETE:
        return Trigger.BEFORE_DELETE, sobject, ("delete",)
    if given not in (Trigger.BEFORE_SAVE, Trigger.AFTER_SAVE) or on_record == "Delete":
        raise InputError(f"a flow cannot start on {on_record or 'a record'} with the <triggerType> {given!r}")
    if on_record not in ("", "CreateAndUpdate", *RECORD_TRIGGERS):
        raise InputError(f"<recordTriggerType> cannot be {on_record!r}")
    return Trigger(given), sobject, RECORD_TRIGGERS.get(on_record, SAVES)
