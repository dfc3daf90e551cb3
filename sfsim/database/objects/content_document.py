"""It shows its latest version. Deleting it takes its versions and links, without their triggers."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.objects._files import LINK, NOTE, VERSION, file_restriction, links_of
from sfsim.database.objects.content_note import show_as_note
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row

_SHOWN_ON_VERSION = ("Title", "Description", "OwnerId", "SharingOption", "SharingPrivacy")


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    store = txn.db.store
    for old, document in row_changes:
        if not document:
            if old["Id"] in store.table(NOTE):
                store.table(NOTE).remove(old["Id"])
        elif old:
            _follow_change(store, old, document)
            show_as_note(txn.db, document)


def _follow_change(store: Store, old: Row, document: Row) -> None:
    versions = store.table(VERSION)
    if latest := versions.get(document.get("LatestPublishedVersionId")):
        changed = (
            name for name in _SHOWN_ON_VERSION if document.get(name) not in (old.get(name), latest.get(name))
        )
        versions.change(latest["Id"], **{name: document.get(name) for name in changed})
    if document.get("OwnerId") != old.get("OwnerId"):
        links = {link["LinkedEntityId"]: link["Id"] for link in links_of(store, document["Id"])}
        if old.get("OwnerId") in links and document["OwnerId"] not in links:
            store.table(LINK).change(links[old["OwnerId"]], LinkedEntityId=document["OwnerId"])


BEHAVIOUR = Behaviour(follow=_follow, restrict_query=file_restriction("Id"))
