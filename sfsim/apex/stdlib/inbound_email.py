"""The classes that a test passes to an inbound email handler. sfsim never delivers email to an org."""

from dataclasses import dataclass

from sfsim.apex.registry import declare_interface
from sfsim.apex.stdlib.holders import ValueObject, declare_input_class, declare_value_class

_HEADERS = "List<Messaging.InboundEmail.Header> headers"
_HOLDERS = {
    "InboundEmail": f"""{_HEADERS}, String fromAddress, String fromName, String replyTo, String subject,
        List<String> toAddresses, List<String> ccAddresses, List<String> references, String inReplyTo,
        String messageId, String htmlBody, Boolean htmlBodyIsTruncated, String plainTextBody,
        Boolean plainTextBodyIsTruncated, List<Messaging.InboundEmail.TextAttachment> textAttachments,
        List<Messaging.InboundEmail.BinaryAttachment> binaryAttachments""",
    "InboundEmail.Header": "String name, String value",
    "InboundEmail.BinaryAttachment": f"{_HEADERS}, Blob body, String fileName, String mimeTypeSubType",
    "InboundEmail.TextAttachment": f"""{_HEADERS}, String body, Boolean bodyIsTruncated, String charset,
        String fileName, String mimeTypeSubType""",
    "InboundEnvelope": "String fromAddress, String toAddress",
}


@dataclass
class InboundEmailResult(ValueObject):
    message: str | None = None
    success: bool | None = True  # reported: tests assert it of handlers that never set it


declare_value_class(
    "Messaging.InboundEmailResult",
    InboundEmailResult,
    "String message, Boolean success",
    made_by_code=True,
    methods=False,
)
for _name, _properties in _HOLDERS.items():
    declare_input_class(f"Messaging.{_name}", _properties, methods=False)

declare_interface(
    "Messaging.InboundEmailHandler",
    "Messaging.InboundEmailResult Messaging.InboundEmailHandler.handleInboundEmail"
    "(Messaging.InboundEmail, Messaging.InboundEnvelope)",
)
