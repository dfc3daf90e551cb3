"""The Task and EmailMessage records that sending an email creates."""

from typing import Any

from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.messaging.messages import Refused
from sfsim.database.dml.related import insert_related
from sfsim.database.objects.email_message import SENT, email_task
from sfsim.messaging.outbox import Email
from sfsim.store.table import Row


def save_task(rt: Runtime, message: Any) -> Row:
    """Save the email's Task.

    Its triggers count toward the sender's limits, and an error in them fails the email.
    """
    task = email_task(rt.txn, message.subject, message.plain_text_body, message.what_id)
    if message.target_object_id in rt.db.store.table("Lead"):
        task["WhatId"] = None  # a lead's task cannot be about another record
    return _insert(rt, "Task", task | {"WhoId": message.target_object_id})


def save_email(rt: Runtime, message: Any, email: Email) -> None:
    """Save an EmailMessage beside the task, as Enhanced Email does. Orgs have that on by default."""
    fields = rt.db.schema["EmailMessage"].by_name
    texts = {
        "Subject": email.subject,
        "TextBody": email.text,
        "HtmlBody": email.html,
        "FromAddress": email.sender,
        "ToAddress": "; ".join(email.to),
        "CcAddress": "; ".join(email.cc),
        "BccAddress": "; ".join(email.bcc),
    }
    row: Row = {name: text[: fields[name].length] for name, text in texts.items() if text}
    row |= {"Status": SENT, "RelatedToId": message.what_id, "EmailTemplateId": message.template_id}
    row |= {"HasAttachment": bool(email.attachments), "ActivityId": save_task(rt, message)["Id"]}
    saved = _insert(rt, "EmailMessage", row)
    person, relations = rt.db.store.find(message.target_object_id), rt.db.store.table("EmailMessageRelation")
    for relation in relations.where("EmailMessageId", saved["Id"]) if person else ():
        if relation["RelationType"] == "ToAddress" and relation.get("RelationAddress") == person.get("Email"):
            kind = "Lead" if person["Id"] in rt.db.store.table("Lead") else "Contact"
            relations.change(relation["Id"], RelationId=person["Id"], RelationObjectType=kind)


def _insert(rt: Runtime, sobject: str, row: Row) -> Row:
    (change,) = insert_related(rt.txn, sobject, [row])
    if change.errors:
        raise Refused(change.errors[0].code, change.errors[0].message)
    return change.new
