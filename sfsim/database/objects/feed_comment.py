"""It takes its post's record, and counts toward the post's CommentCount. Querying takes View All Data."""

from collections import Counter
from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import missing_fields
from sfsim.database.objects._common import each_generated
from sfsim.database.objects.feed_item import share_related_file
from sfsim.database.restrictions import ObjectQuery
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row


def _fill_in(row: Row, old: Row, store: Store) -> Row:
    kind = "ContentComment" if "RelatedRecordId" in row else "TextComment"
    return {
        "ParentId": store.find(row.get("FeedItemId")).get("ParentId"),
        "CommentType": row.get("CommentType", kind),
        "InsertedById": row.get("CreatedById"),
        "Revision": row.get("Revision", 1),
    }


def _check_body(db: Database, row: Row, old: Row) -> RowError | None:
    return (
        missing_fields("CommentBody") if row.keys().isdisjoint(("CommentBody", "RelatedRecordId")) else None
    )


def _add_to_count(store: Store, post_id: str, more: int) -> None:
    if post := store.table("FeedItem").get(post_id):
        store.table("FeedItem").change(post_id, CommentCount=max(post.get("CommentCount", 0) + more, 0))


def _count(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    """Keep CommentCount current. An undeleted comment comes back with its post, which still counts it."""
    counts = Counter(new["FeedItemId"] for old, new in row_changes if not old)
    counts.subtract(old["FeedItemId"] for old, new in row_changes if not new)
    for post_id, more in counts.items():
        _add_to_count(txn.db.store, post_id, more)


def _complete_generated(db: Database, row: Row) -> None:
    row["CommentBody"] = row.get("CommentBody") or "Comment"
    _add_to_count(db.store, row["FeedItemId"], 1)


def _restrict(query: ObjectQuery) -> None:
    if query.with_sharing and not query.user.views_all_data:
        raise query.refusal(
            "directly querying feed comment is only supported for admin users. "
            "Non-admin users must use a subquery on a feed",  # assumed: the second sentence
            "select FeedComments in a subquery",
        )


BEHAVIOUR = Behaviour(
    derivations=[(("FeedItemId",), _fill_in)],
    rules=(_check_body,),
    follow=_count,
    after_store=share_related_file,
    complete_generated=each_generated(_complete_generated),
    restrict_query=_restrict,
    skips_recycle_bin=True,
)
