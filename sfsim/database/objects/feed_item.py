"""A post needs a body, a link or a file. Querying posts takes View All Data, or a filter by Id."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Operation, missing_fields
from sfsim.database.dml.related import fail_with, insert_related
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import each_generated
from sfsim.database.objects._files import LINK, links_of
from sfsim.database.restrictions import ObjectQuery
from sfsim.errors import RowError
from sfsim.soql.plan import ResultKind
from sfsim.store.store import Store
from sfsim.store.table import Row


def _fill_in(row: Row, old: Row, store: Store) -> Row:
    kind = row.get("Type", "TextPost")
    if kind == "TextPost":
        kind = "ContentPost" if "RelatedRecordId" in row else "LinkPost" if "LinkUrl" in row else kind
    return {
        "Type": kind,
        "HasLink": "LinkUrl" in row,
        "HasContent": "RelatedRecordId" in row,
        "CommentCount": 0,
        "LikeCount": 0,
        "Revision": row.get("Revision", 1),
        "InsertedById": row.get("CreatedById"),
        "Visibility": row.get("Visibility", "InternalUsers"),
    }


def _check_body(db: Database, row: Row, old: Row) -> RowError | None:
    if row.get("Type") == "TextPost" and row.keys().isdisjoint(("Body", "LinkUrl", "RelatedRecordId")):
        return missing_fields("Body")
    return None


def share_file(save: Save, version_field: str, parent_ids: Sequence[str | None]) -> None:
    """A file that is posted to a record's feed is linked to that record."""
    for change, parent_id in zip(save.passing, parent_ids, strict=True):
        document_id = save.store.find(change.new.get(version_field)).get("ContentDocumentId")
        linked = {link["LinkedEntityId"] for link in links_of(save.store, document_id)}
        if save.operation is Operation.INSERT and document_id and parent_id and parent_id not in linked:
            link = {"ContentDocumentId": document_id, "LinkedEntityId": parent_id}
            fail_with(change, insert_related(save.txn, LINK, [link]))


def share_related_file(save: Save) -> None:
    share_file(save, "RelatedRecordId", [change.new.get("ParentId") for change in save.passing])


def _restrict(query: ObjectQuery) -> None:
    """Reported: code that runs without sharing needs no filter."""
    if query.with_sharing and not query.user.views_all_data and not query.filters_on("Id"):
        fix = "query the record's own feed, such as CaseFeed"
        raise query.refusal("FeedItem requires a filter by Id", fix)
    if query.plan.kind is ResultKind.AGGREGATE:  # the rule is documented, and the message assumed
        raise query.refusal("FeedItem does not support aggregate functions")


BEHAVIOUR = Behaviour(
    derivations=[(("ParentId",), _fill_in)],
    rules=(_check_body,),
    after_store=share_related_file,
    complete_generated=each_generated(lambda db, row: row.update(Body=row.get("Body") or "Post")),
    restrict_query=_restrict,
    skips_recycle_bin=True,
)
