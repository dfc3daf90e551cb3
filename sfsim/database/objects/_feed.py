"""What the feeds of all objects, such as CaseFeed, have in common: each shows its records' feed items."""

from collections.abc import Sequence

from sfsim.database.access.sharing import visible_to
from sfsim.database.behaviour import Behaviour
from sfsim.database.restrictions import ObjectQuery, RowTest
from sfsim.database.row_behaviour import View
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Row


def _item_if_in_feed(store: Store, feed: SObjectType, item: Row) -> Sequence[Row]:
    parent = store.schema.of_id(item.get("ParentId", ""))
    return [item] if parent and parent.name in feed.by_name["ParentId"].reference_to else []


def _seen_as_feed_items(query: ObjectQuery) -> RowTest | None:
    return visible_to(query.store, query.user, query.store.schema["FeedItem"]) if query.with_sharing else None


BEHAVIOUR = Behaviour(
    view=View(lambda schema, feed: "FeedItem", _item_if_in_feed),
    restrict_query=_seen_as_feed_items,
    stored_as="FeedItem",
)
