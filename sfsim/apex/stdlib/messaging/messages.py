"""The classes that describe an email, and the outcome of sending it."""

from dataclasses import dataclass, field

from sfsim.apex.registry import apex, declare, declare_enum
from sfsim.apex.stdlib.database.results import Error
from sfsim.apex.stdlib.holders import ValueObject, declare_input_class, declare_value_class
from sfsim.apex.types import library_type
from sfsim.errors import RowError


@dataclass
class SendEmailError(Error):
    target_object_id: str | None = None


@dataclass
class SendEmailResult(ValueObject):
    success: bool = False
    errors: list[SendEmailError] = field(default_factory=list)


class Refused(Exception):
    """The platform does not send this email."""

    def __init__(self, code: str, message: str) -> None:
        self.error = RowError(code, message)


declare("System.Messaging")
declare_enum("Messaging.AttachmentRetrievalOption", "METADATA_ONLY METADATA_WITH_BODY NONE")
declare_input_class(
    "Messaging.Email",
    _COMMON := """Boolean bccSender, String emailPriority, String replyTo, Boolean saveAsActivity,
    String senderDisplayName, String subject, Boolean useSignature""",
)
library_type("Messaging.Email").info.constructors.clear()  # it is only a base class
SingleEmail = declare_input_class(
    "Messaging.SingleEmailMessage",
    f"""{_COMMON}, List<String> toAddresses, List<String> ccAddresses, List<String> bccAddresses,
    String plainTextBody, String htmlBody, String charset, String inReplyTo, String references,
    String optOutPolicy, Id orgWideEmailAddressId, Id targetObjectId, Id templateId, Id whatId,
    Boolean treatBodiesAsTemplate, Boolean treatTargetObjectAsRecipient, List<String> entityAttachments,
    List<Messaging.EmailFileAttachment> fileAttachments, Boolean oneClickPost, String unsubscribeComment,
    List<String> unsubscribeUrls""",
    extends="Messaging.Email",
)
MassEmail = declare_input_class(
    "Messaging.MassEmailMessage",
    f"{_COMMON}, String description, List<Id> targetObjectIds, Id templateId, List<Id> whatIds",
    extends="Messaging.Email",
)
FileAttachment = declare_input_class(
    "Messaging.EmailFileAttachment", "Blob body, String contentType, String fileName, Boolean inline"
)
declare_value_class(
    "Messaging.SendEmailError",
    SendEmailError,
    "String targetObjectId",
    extends="Database.Error",  # reported
)
declare_value_class(
    "Messaging.SendEmailResult", SendEmailResult, "Boolean success, List<Messaging.SendEmailError> errors"
)
apex("void Messaging.SingleEmailMessage.setDocumentAttachments(List<Id>?)")(
    lambda message, ids: setattr(message, "entity_attachments", ids)
)
