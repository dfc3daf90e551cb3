"""Outside a case it creates a Task. Each address gets a relation. Only a draft can be edited."""

import re
from collections.abc import Iterator

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change, Operation
from sfsim.database.dml.related import delete_related, fail_with, insert_related
from sfsim.database.dml.save import Save
from sfsim.database.objects.email_message_relation import name_on_task
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.ids import to_id
from sfsim.store.store import Store
from sfsim.store.table import Row

NEW, READ, SENT, DRAFT = "0", "1", "3", "5"
_ADDRESS_FIELDS = ("FromAddress", "ToAddress", "CcAddress", "BccAddress")
_ALWAYS_EDITABLE = ("IsExternallyVisible", "IsOpened", "IsBounced", "FirstOpenedDate", "LastOpenedDate")
_SEPARATOR = re.compile(r"[;,\s]+")


def email_task(txn: Transaction, subject: str | None, body: str | None, what_id: str | None) -> Row:
    """Return the completed task that represents an email among a record's activities."""
    what = txn.db.schema.of_id(what_id or "")
    return {
        "Subject": f"Email: {subject or ''}".strip()[:255],
        "Description": (body or "")[:32_000] or None,
        "Status": _closed_status(txn.db),
        "TaskSubtype": "Email",
        "ActivityDate": txn.db.today(txn.user_id),  # assumed
        "WhatId": what_id if what and what.has_activities else None,
    }


def _closed_status(db: Database) -> str:
    closed = [each.value for each in db.schema["Task"].by_name["Status"].choices if each.closed]
    return closed[0] if closed and "Completed" not in closed else "Completed"


def _about_its_case(row: Row, old: Row, store: Store) -> Row:
    """Documented: for an email on a case, the two fields are the same."""
    related_id = row.get("RelatedToId")
    case_id = row.get("ParentId") or (related_id if related_id in store.table("Case") else None)
    return {"ParentId": case_id, "RelatedToId": related_id or case_id} if case_id and not old else {}


def _fill_in(save: Save) -> None:
    for change in save.passing if save.operation is Operation.INSERT else ():
        change.new.setdefault("MessageDate", save.txn.db.clock.stamp)


def _check_change(db: Database, row: Row, old: Row) -> RowError | None:
    if not old or old.get("Status") == DRAFT:
        return None
    editable = {*_ALWAYS_EDITABLE, *(("RelatedToId",) if old.get("IsClientManaged") else ())}
    if (old.get("Status"), row.get("Status")) == (NEW, READ):
        editable.add("Status")
    for field in db.schema["EmailMessage"].fields:
        is_changed = row.get(field.name) != old.get(field.name)
        if is_changed and field.updateable and not (field.custom or field.name in editable):
            message = "You cannot edit this field"  # assumed
            return RowError("INSUFFICIENT_ACCESS_OR_READONLY", message, (field.name,))
    return None


def _listed(change: Change, id_list: str) -> list[str]:
    """Return the Ids in a field such as ToIds. Only the caller's record has them; they are not stored."""
    return [key for given in dict.get(change.record, id_list) or () if (key := to_id(given or ""))]


def _relations(change: Change) -> Iterator[Row]:
    """Yield the email's relations. Reported: if a list such as ToIds is given, its addresses are ignored."""
    for kind in _ADDRESS_FIELDS:
        relation = {"EmailMessageId": change.new["Id"], "RelationType": kind}
        people = dict.fromkeys(_listed(change, kind.replace("Address", "Ids")))
        yield from (relation | {"RelationId": person_id} for person_id in people)
        addresses = () if people else dict.fromkeys(_SEPARATOR.split(change.new.get(kind, "")))
        yield from (relation | {"RelationAddress": each[:255]} for each in addresses if each)


def _add_related_rows(save: Save) -> None:
    if save.operation is Operation.DELETE:
        _delete_tasks(save)
    elif save.operation is Operation.INSERT:
        _add_tasks(save)
        relations = save.txn.db.writer("EmailMessageRelation", save.txn.user_id)
        for change in save.passing:
            name_on_task(save.txn, [({}, relations.add(**row)) for row in _relations(change)])
            files = _listed(change, "ContentDocumentIds")
            links = [{"ContentDocumentId": key, "LinkedEntityId": change.new["Id"]} for key in files]
            fail_with(change, insert_related(save.txn, "ContentDocumentLink", links) if links else ())


def _add_tasks(save: Save) -> None:
    txn, messages = save.txn, save.store.table("EmailMessage")
    logged = [each for each in save.passing if _needs_task(each.new)]
    tasks = [email_task(txn, *map(each.new.get, ("Subject", "TextBody", "RelatedToId"))) for each in logged]
    for change, task in zip(logged, insert_related(txn, "Task", tasks), strict=True):
        fail_with(change, [task])
        if not task.errors and change.new["Id"] in messages:
            change.new = messages.change(change.new["Id"], ActivityId=task.new["Id"])


def _delete_tasks(save: Save) -> None:
    """Assumed: the task goes with its email."""
    changes = {each.old["ActivityId"]: each for each in save.passing if _has_own_task(each.old)}
    for deleted in delete_related(save.txn, "Task", changes):
        fail_with(changes[deleted.id], [deleted])


def _needs_task(message: Row) -> bool:
    is_outside_case = "ParentId" not in message or message.get("IsClientManaged")
    return bool(is_outside_case) and "ActivityId" not in message and message.get("Status") != DRAFT


def _has_own_task(message: Row) -> bool:
    return "ActivityId" in message and "ParentId" not in message


def _extra_kb(message: Row) -> int:
    """Documented: an email takes its real size. Assumed: no less than another record."""
    size = sum(len(value.encode(errors="replace")) for value in message.values() if isinstance(value, str))
    return max(size // 1024 - 2, 0)


BEHAVIOUR = Behaviour(
    extra_kb=_extra_kb,
    derivations=[(("ParentId", "RelatedToId"), _about_its_case)],
    before_checks=_fill_in,
    rules=(_check_change,),
    after_store=_add_related_rows,
)
