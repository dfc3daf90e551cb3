"""The messages and options that a controller gives its page."""

from dataclasses import dataclass

from sfsim.apex.registry import apex, declare, declare_enum
from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.holders import ValueObject, declare_value_class
from sfsim.apex.types import EnumValue
from sfsim.errors import DmlException, FinalException, PlatformError


@dataclass(frozen=True)
class Message:
    severity: EnumValue
    summary: str | None
    detail: str | None
    component_label: str | None = None

    def __str__(self) -> str:
        return f'ApexPages.Message["{self.summary}"]'


@dataclass
class SelectOption(ValueObject):
    value: str
    label: str
    disabled: bool = False
    escape_item: bool = True


class _Messages(list[Message]):
    """The page messages of the running test."""


declare("System.ApexPages")
_ERROR = declare_enum("ApexPages.Severity", "FATAL ERROR WARNING INFO CONFIRM").info.constants["error"]
declare_value_class(
    "ApexPages.Message",
    Message,
    "ApexPages.Severity severity, String summary, String detail, String componentLabel",
)
declare_value_class(
    "System.SelectOption", SelectOption, "String value, String label, Boolean disabled, Boolean escapeItem"
)
apex("new SelectOption(String, String)", "new SelectOption(String, String, Boolean)")(
    lambda *parts: SelectOption(*parts)
)
apex("void SelectOption.setValue(String)")(lambda option, value: setattr(option, "value", value))
apex("void SelectOption.setLabel(String)")(lambda option, label: setattr(option, "label", label))
apex("void SelectOption.setDisabled(Boolean)")(lambda option, flag: setattr(option, "disabled", flag))
apex("void SelectOption.setEscapeItem(Boolean)")(lambda option, flag: setattr(option, "escape_item", flag))


@apex("new ApexPages.Message(ApexPages.Severity, String?)")
@apex("new ApexPages.Message(ApexPages.Severity, String?, String?)")
@apex("new ApexPages.Message(ApexPages.Severity, String?, String?, String?)")
def new_message(
    severity: EnumValue, summary: str | None, detail: str | None = None, _component_id: str | None = None
) -> Message:
    return Message(severity, summary, detail or summary)


@apex("static void ApexPages.addMessage(ApexPages.Message)")
def add_message(rt: Runtime, message: Message) -> None:
    if not rt.in_test:
        raise FinalException("ApexPages.addMessage can only be called from a Visualforce page")
    if message not in (messages := get_messages(rt)):
        messages.append(message)


@apex("static void ApexPages.addMessages(Exception)")
def add_messages(rt: Runtime, exception: ExceptionValue) -> None:
    add_errors(rt, exception.error, exception.message)


def add_errors(rt: Runtime, error: PlatformError | None, text: str | None) -> None:
    """A failed save gives one message for each error of its records."""
    rows = error.rows if isinstance(error, DmlException) else ()
    texts: list[str | None] = [each.message for row in rows for each in row.errors]
    for summary in texts or [text]:
        add_message(rt, new_message(_ERROR, summary))


@apex("static List<ApexPages.Message> ApexPages.getMessages()")
def get_messages(rt: Runtime) -> list[Message]:
    return rt.state(_Messages)


@apex("static Boolean ApexPages.hasMessages()", "static Boolean ApexPages.hasMessages(ApexPages.Severity)")
def has_messages(rt: Runtime, severity: EnumValue | None = None) -> bool:
    return any(severity in (None, message.severity) for message in get_messages(rt))


@apex("static void Test.clearApexPageMessages()")
def clear_messages(rt: Runtime) -> None:
    get_messages(rt).clear()
