"""Email templates, documents, notification types and named credentials."""

import mimetypes
from collections.abc import Iterator
from functools import cache

from sfsim.project.components import META, Component, ComponentKind
from sfsim.project.fields import one_of
from sfsim.project.project import SetupRow, Values
from sfsim.project.rows import ProjectContext, rows_from
from sfsim.project.rows.folders import in_folder


@rows_from(ComponentKind("email", "EmailTemplate", noun="email template"))
def email_template(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """Read an email template, whose body is in the file beside it."""
    node = component.node
    file = source.components.files.get(component.path.with_name(component.path.name[: -len(META)]))
    content = file.read().decode(errors="replace") if file else ""
    template_type = one_of(node, "type", ("text", "html", "custom", "visualforce"))
    content_field = {"text": "Body", "visualforce": "Markup"}.get(template_type, "HtmlValue")
    values: Values = {
        "Name": node.text("name") or component.name,
        "Description": node.text("description") or None,
        "Subject": node.text("subject") or None,
        "IsActive": node.flag("available"),
        "Encoding": node.text("encodingKey") or None,
        "TemplateType": template_type,
        "TemplateStyle": node.text("style") or "none",
        "UiType": node.text("uiType") or "Aloha",
        "RelatedEntityType": node.names("relatedEntityType") or None,
        "Body": node.text("textOnly") or None,
        content_field: content or None,
    }
    row = SetupRow("EmailTemplate", {"DeveloperName": component.name}, values, node.place)
    yield from in_folder(component, source, "emailFolder", row)


@rows_from(ComponentKind("document", "Document", noun="document"))
def document(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """Read a document, whose content is the file beside it with the same name and any extension."""
    node = component.node
    beside = source.components.contents.get(component.path.with_name(component.name), [])
    file = next((each for each in beside if each.path.parent == component.path.parent), None)
    body = file.read() if file else b""
    extension = file.path.suffix.lower() if file else ""
    values: Values = {
        "Name": node.text("name") or component.name,
        "Description": node.text("description") or None,
        "Keywords": node.text("keywords") or None,
        "IsPublic": node.flag("public"),
        "IsInternalUseOnly": node.flag("internalUseOnly"),
        "Body": body or None,
        "BodyLength": len(body),
        "Type": extension.removeprefix(".") or None,
        "ContentType": _built_in_types().get(extension),
    }
    row = SetupRow("Document", {"DeveloperName": component.name}, values, node.place)
    yield from in_folder(component, source, "documentFolder", row)


@cache
def _built_in_types() -> dict[str, str]:
    """Python's own table, so that the result does not depend on this machine's settings."""
    return mimetypes.MimeTypes().types_map[True]


@rows_from(ComponentKind("notiftype", "CustomNotificationType", "notificationtypes", "notification type"))
def notification_type(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    node = component.node
    label = node.text("masterLabel") or component.name
    values = {
        "MasterLabel": label,
        "CustomNotifTypeName": node.text("customNotifTypeName") or label,
        "Description": node.text("description") or None,
        "Desktop": node.flag("desktop"),
        "Mobile": node.flag("mobile"),
        "IsSlack": node.flag("slack"),
    }
    yield SetupRow("CustomNotificationType", {"DeveloperName": component.name}, values, node.place)


@rows_from(ComponentKind("namedCredential", "NamedCredential", "namedCredentials", "named credential"))
def named_credential(component: Component, source: ProjectContext) -> Iterator[SetupRow]:
    """Read a named credential's address and options, but never a password or a token."""
    node = component.node
    parameters = node.all("namedCredentialParameters")
    urls = (each.text("parameterValue") for each in parameters if each.text("parameterType") == "Url")
    values = {
        "MasterLabel": node.text("label") or component.name,
        "Endpoint": node.text("endpoint") or next(urls, "") or None,
        "PrincipalType": node.text("principalType") or None,
        "CalloutOptionsGenerateAuthorizationHeader": node.flag("generateAuthorizationHeader", True),
        "CalloutOptionsAllowMergeFieldsInHeader": node.flag("allowMergeFieldsInHeader"),
        "CalloutOptionsAllowMergeFieldsInBody": node.flag("allowMergeFieldsInBody"),
    }
    yield SetupRow("NamedCredential", {"DeveloperName": component.name}, values, node.place)
