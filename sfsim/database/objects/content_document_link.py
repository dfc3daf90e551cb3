"""A file is linked to a record only once. A query must filter on the link, the file or the record."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import NO_ACCESS, Change
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import each_generated, is_set, twin
from sfsim.database.objects._files import DOCUMENT, LINK, queries_all_files
from sfsim.database.restrictions import ObjectQuery
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

_NEEDS_FILTER = (
    "ContentDocumentLink requires a filter by a single Id on ContentDocumentId or LinkedEntityId using the "
    "equals operator or multiple Id's using the IN operator."
)
_CAN_COLLABORATE = ("User", "CollaborationGroup", "Organization", "ContentWorkspace")


def _fill_in(row: Row) -> None:
    row.setdefault("ShareType", "V")
    row.setdefault("Visibility", "InternalUsers")


def _check_share_type(db: Database, row: Row, old: Row) -> RowError | None:
    """Reported: a record's readers cannot be made collaborators."""
    entity = db.schema.of_id(row["LinkedEntityId"])
    if (
        is_set(row, old, "ShareType")
        and row["ShareType"] == "C"
        and entity
        and entity.name not in _CAN_COLLABORATE
    ):
        return RowError("INSUFFICIENT_ACCESS_OR_READONLY", "Invalid sharing type C", ("ShareType",))
    return None


def _refuse_second_link(txn: Transaction, change: Change) -> None:
    row = change.new
    _fill_in(row)
    if not change.old and _is_linked(txn.db.store, row):
        document_id, entity_id = row["ContentDocumentId"], row["LinkedEntityId"]
        message = f"Document with ID: {document_id} is already linked with the entity with ID: {entity_id}"
        change.fail(RowError("DUPLICATE_VALUE", message, ("LinkedEntityId",)))


def _is_linked(store: Store, row: Row) -> bool:
    return twin(store, LINK, row, "ContentDocumentId", "LinkedEntityId") is not None


def _keep_owners_link(save: Save) -> None:
    """Refuse to delete the owner's link. This rule is assumed."""
    for change in save.passing:
        document = save.store.table(DOCUMENT).get(change.old["ContentDocumentId"], {})
        if change.old["LinkedEntityId"] == document.get("OwnerId"):
            change.fail(NO_ACCESS)


def _require_filter(query: ObjectQuery) -> None:
    if not (query.filters_on("Id", "ContentDocumentId", "LinkedEntityId") or queries_all_files(query.user)):
        raise query.refusal(_NEEDS_FILTER, "filter on one of them, or give the user Query All Files")


BEHAVIOUR = Behaviour(
    rules=(_check_share_type,),
    before_store=_refuse_second_link,
    before_delete=_keep_owners_link,
    in_merge=lambda store, row, old: None if _is_linked(store, row) else row,
    complete_generated=each_generated(lambda db, row: _fill_in(row), unless=_is_linked),
    restrict_query=_require_filter,
)
