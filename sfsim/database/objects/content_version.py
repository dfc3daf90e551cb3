"""A first version makes its document and links; a later one becomes the latest. Both count toward limits."""

from collections.abc import Iterator, Sequence
from hashlib import md5
from pathlib import PureWindowsPath

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change, Operation, missing_fields
from sfsim.database.dml.related import fail_with, insert_related
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import each_generated, give_id, integrity_error
from sfsim.database.objects._files import DOCUMENT, LINK, VERSION, file_restriction
from sfsim.database.objects.content_note import show_as_note
from sfsim.database.rolling_count import RollingCount
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import PlatformError, RowError
from sfsim.limits.allowances import FILE_VERSIONS
from sfsim.store.store import Store
from sfsim.store.table import Row

# Any other extension that the platform knows is its own type, in upper case.
_RENAMED_TYPES = {
    "doc": "WORD",
    "docx": "WORD_X",
    "htm": "HTML",
    "ppt": "POWER_POINT",
    "pptx": "POWER_POINT_X",
    "txt": "TEXT",
    "xls": "EXCEL",
    "xlsx": "EXCEL_X",
}
_SHOWN_ON_DOCUMENT = (
    "Title",
    "Description",
    "OwnerId",
    "FileType",
    "FileExtension",
    "ContentSize",
    "ContentSizeLong",
    "ContentModifiedDate",
    "PublishStatus",
    "SharingOption",
    "SharingPrivacy",
)


class PublicationLimitExceeded(PlatformError):
    """Reports differ on whether code can catch it."""

    apex_type = "System.UnexpectedException"
    catchable = False

    def __init__(self) -> None:
        super().__init__("ContentPublication Limit exceeded.")


def _size(row: Row, old: Row, store: Store) -> Row:
    data = row.get("VersionData", b"")
    checksum = md5(data, usedforsecurity=False).hexdigest()
    return {"ContentSize": len(data), "ContentSizeLong": len(data), "Checksum": checksum}


def _file_type(row: Row, old: Row, store: Store) -> Row:
    if "PathOnClient" not in row:
        return {
            "FileType": "LINK",
            "ContentSize": 0,
            "Title": row.get("Title", row.get("ContentUrl", "")[:255]),
        }
    path = PureWindowsPath(row["PathOnClient"])  # which takes both kinds of slash
    extension = path.suffix[1:].lower()[:20]
    return {
        "FileExtension": extension or None,
        "FileType": _RENAMED_TYPES.get(extension, extension.upper() or "UNKNOWN"),
        "Title": row.get("Title", path.stem[:255]),
    }


def _check_content(db: Database, row: Row, old: Row) -> RowError | None:
    """The rules are documented, and their texts are assumed."""
    if old:
        return _check_change(row, old)
    if ("PathOnClient" in row) == ("ContentUrl" in row) and row["ContentLocation"] == "S":
        return integrity_error("You must specify either a PathOnClient or a ContentUrl.", "PathOnClient")
    if "ContentUrl" not in row and row["ContentLocation"] == "S" and not row.get("VersionData"):
        return missing_fields("VersionData")
    return None


def _check_change(row: Row, old: Row) -> RowError | None:
    if old.get("IsMajorVersion") and row.get("VersionData") != old.get("VersionData"):
        message = "Unable to create/update fields: VersionData. A major version cannot be replaced."
        return RowError("INVALID_FIELD_FOR_INSERT_UPDATE", message, ("VersionData",))
    if not old.get("IsLatest") and "VersionNumber" in old:  # an export may have left both out
        return RowError("INVALID_STATUS", "You can only update the latest version of a document.")
    return None


def _copy_bodies(save: Save) -> None:
    """Copy the body of another version, for a new version that gives only its ContentBodyId."""
    for row in (change.new for change in save.passing if not change.old and "ContentBodyId" in change.new):
        for other in save.store.table(VERSION).where("ContentBodyId", row["ContentBodyId"])[:1]:
            row.setdefault("VersionData", other.get("VersionData", b""))


def _publish(txn: Transaction, change: Change) -> None:
    """Reported: the document's triggers run between the version's before and after triggers."""
    if change.old:
        return
    db, row, published = txn.db, change.new, RollingCount(txn.db, FILE_VERSIONS)
    if published.used_with(txn) >= db.settings.allowances.daily_file_versions:
        raise PublicationLimitExceeded
    _number(db, row, txn.user_id)
    if "ContentDocumentId" not in row:
        (document,) = insert_related(
            txn, DOCUMENT, [_shown(db.writer(VERSION, txn.user_id).preview(row, {}))]
        )
        fail_with(change, [document])
        row["ContentDocumentId"] = document.new.get("Id")
    published.use_in(txn, 1)


def _number(db: Database, row: Row, user_id: str) -> None:
    """Number a new version, and make it the latest of its document."""
    earlier = db.store.table(VERSION).where("ContentDocumentId", row.get("ContentDocumentId"))
    for version in earlier:
        row["OwnerId"] = version["OwnerId"]
        row["FirstPublishLocationId"] = version.get("FirstPublishLocationId", version["OwnerId"])
        if version.get("IsLatest"):
            db.store.table(VERSION).change(version["Id"], IsLatest=False)
    location = row.setdefault("FirstPublishLocationId", row["OwnerId"])
    row.setdefault("ContentModifiedDate", row.get("CreatedDate", db.clock.stamp))
    if "ContentBodyId" not in row and "VersionData" in row:
        row["ContentBodyId"] = db.writer("ContentBody", user_id).add()["Id"]
    row.update(
        IsLatest=True,
        VersionNumber=str(len(earlier) + 1),
        ContentModifiedById=user_id,
        PublishStatus="R" if location == row["OwnerId"] else "P",
    )


def _shown(version: Row) -> Row:
    return {name: version.get(name) for name in _SHOWN_ON_DOCUMENT}


def _show_on_documents(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    documents, stamps = txn.db.store.table(DOCUMENT), txn.db.writer(DOCUMENT, txn.user_id).modified
    for old, version in row_changes:
        document_id = version.get("ContentDocumentId", "")
        if version.get("IsLatest") and document_id in documents and not old.get("IsDeleted"):
            shown = {name: value for name, value in _shown(version).items() if value != old.get(name)}
            old_document = documents[document_id]
            documents.put(document_id, _with(old_document, shown | stamps, version["Id"]))
            show_as_note(txn.db, documents[document_id])


def _with(document: Row, values: Row, version_id: str) -> Row:
    merged = document | values | {"LatestPublishedVersionId": version_id}
    return {name: value for name, value in merged.items() if value is not None}


def _first_links(version: Row) -> Iterator[Row]:
    """Reported: the owner's link is inferred, and that of the first location is for viewing."""
    document = {"ContentDocumentId": version["ContentDocumentId"], "Visibility": "AllUsers"}
    yield document | {"LinkedEntityId": version["OwnerId"], "ShareType": "I"}
    if version["FirstPublishLocationId"] != version["OwnerId"]:
        yield document | {"LinkedEntityId": version["FirstPublishLocationId"], "ShareType": "V"}


def _link(save: Save) -> None:
    """Insert a new file's links. Assumed, as it uses more of the limits: the triggers run once for each."""
    for change in save.passing if save.operation is Operation.INSERT else ():
        for link in _first_links(change.new) if change.new["VersionNumber"] == "1" else ():
            fail_with(change, insert_related(save.txn, LINK, [link]))


def _complete_generated(db: Database, row: Row) -> None:
    row.update(db.writer(VERSION, db.admin_id).defaults | row)
    for name in [name for name, value in row.items() if value is None]:
        del row[name]
    version_id = give_id(db, VERSION, row)
    if "ContentUrl" not in row:
        row.setdefault("PathOnClient", f"{row.get('Title', version_id)}.txt")
        row.setdefault("VersionData", version_id.encode())
    _number(db, row, db.admin_id)
    shown = _shown(db.writer(VERSION, db.admin_id).preview(row, {}))
    documents = db.store.table(DOCUMENT)
    if document_id := row.get("ContentDocumentId"):
        documents.put(document_id, _with(documents[document_id], shown, version_id))
        return
    dates = dict.fromkeys(("CreatedDate", "LastModifiedDate"), row.get("CreatedDate"))
    document = db.writer(DOCUMENT, db.admin_id).add(**_with(dates, shown, version_id))
    row["ContentDocumentId"] = document["Id"]
    for link in _first_links(row):
        db.writer(LINK, db.admin_id).add(**link)


BEHAVIOUR = Behaviour(
    derivations=[(("VersionData",), _size), (("PathOnClient", "ContentUrl"), _file_type)],
    before_checks=_copy_bodies,
    rules=(_check_content,),
    before_store=_publish,
    follow=_show_on_documents,
    after_store=_link,
    complete_generated=each_generated(_complete_generated),
    restrict_query=file_restriction("ContentDocumentId"),
    file_size_field="ContentSize",
)
