"""A note is a file of the type SNOTE, and has its document's Id. Changing it adds a version."""

import re
from html import unescape

from sfsim.database.behaviour import Behaviour, behaviour_of
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.dml.related import delete_related, fail_with, insert_related
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import each_generated
from sfsim.database.objects._files import DOCUMENT, NOTE, NOTE_TYPE, VERSION, file_restriction
from sfsim.database.transaction import Transaction
from sfsim.store.table import Row

_TAG = re.compile(r"<[^<>]*>")
_PREVIEW_LENGTH = 255


def show_as_note(db: Database, document: Row) -> None:
    """Copy a document and its latest version, which hold the real data, into its ContentNote row."""
    version = db.store.table(VERSION).get(document.get("LatestPublishedVersionId"))
    if version and document.get("FileType") == NOTE_TYPE:
        content = version.get("VersionData", b"")
        preview = unescape(_TAG.sub("", content.decode(errors="replace"))).strip()[:_PREVIEW_LENGTH]
        note = {name: value for name, value in document.items() if name in db.schema[NOTE].by_name}
        note |= {"Content": content, "IsReadOnly": False} | ({"TextPreview": preview} if preview else {})
        db.store.table(NOTE).put(note["Id"], note)


def _as_version(note: Row) -> Row:
    return {
        "ContentDocumentId": note.get("Id"),
        "Title": note["Title"],
        "PathOnClient": f"{note['Title']}.snote",
        "VersionData": note.get("Content") or b" ",  # a note may be empty, and a file may not
        "OwnerId": note.get("OwnerId"),
    }


def _save_as_version(txn: Transaction, change: Change) -> None:
    note = change.new
    (saved,) = insert_related(txn, VERSION, [_as_version(note)])
    fail_with(change, [saved])
    if not change.errors:
        note.update(txn.db.store.table(NOTE)[saved.new["ContentDocumentId"]])


def _delete_documents(save: Save) -> None:
    changes = {change.old["Id"]: change for change in save.passing}
    for deleted in delete_related(save.txn, DOCUMENT, changes):
        fail_with(changes[deleted.id], [deleted])


def _complete_generated(db: Database, note: Row) -> None:
    complete = behaviour_of(db.schema[VERSION]).complete_generated
    assert complete
    (version,) = complete(db, [_as_version({"OwnerId": db.admin_id} | note)])
    db.writer(VERSION, db.admin_id).add(**version)
    show_as_note(db, db.store.table(DOCUMENT)[version["ContentDocumentId"]])
    note.update(db.store.table(NOTE)[version["ContentDocumentId"]])


BEHAVIOUR = Behaviour(
    before_store=_save_as_version,
    before_delete=_delete_documents,
    complete_generated=each_generated(_complete_generated),
    restrict_query=file_restriction("Id"),
)
