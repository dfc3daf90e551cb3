"""What versions, documents, links and notes have in common: who can reach a file."""

from collections.abc import Callable

from sfsim.database.access.permissions import RunningUser
from sfsim.database.access.sharing import Level, access_level
from sfsim.database.restrictions import ObjectQuery, RowTest
from sfsim.store.store import Store
from sfsim.store.table import Row

VERSION, DOCUMENT, LINK, NOTE = "ContentVersion", "ContentDocument", "ContentDocumentLink", "ContentNote"
NOTE_TYPE = "SNOTE"


def links_of(store: Store, document_id: str | None) -> list[Row]:
    return store.table(LINK).where("ContentDocumentId", document_id)


def queries_all_files(user: RunningUser) -> bool:
    return user.views_all_data and user.has_permission("QueryAllFiles")


def file_restriction(document_field: str) -> Callable[[ObjectQuery], RowTest | None]:
    """Documented: only a query that names a file finds it through the records that it is linked to.

    View All Data does not change that. Assumed: `without sharing` does not either.
    """

    def restrict(query: ObjectQuery) -> RowTest | None:
        store, user = query.store, query.user
        is_named = query.filters_on("Id", document_field)
        if queries_all_files(user) or (is_named and (user.views_all_data or not query.with_sharing)):
            return None
        opens = _opens_to_readers if is_named else _is_shared_with
        return lambda row: (
            row.get("OwnerId") == user.id
            or any(
                opens(store, user, link["LinkedEntityId"])
                for link in links_of(store, row.get(document_field))
            )
        )

    return restrict


def _is_shared_with(store: Store, user: RunningUser, entity_id: str) -> bool:
    """Whether the link is to the user, the whole org, or a library or Chatter group that the user is in."""
    if entity_id in (user.id, store.organization["Id"]):
        return True
    members = [
        *store.table("ContentWorkspaceMember").where("ContentWorkspaceId", entity_id),
        *store.table("CollaborationGroupMember").where("CollaborationGroupId", entity_id),
    ]
    return any(member.get("MemberId") in user.acts_for for member in members)


def _opens_to_readers(store: Store, user: RunningUser, entity_id: str) -> bool:
    sobject, record = store.schema.of_id(entity_id), store.find(entity_id)
    if (
        sobject
        and record
        and sobject.name != "User"
        and access_level(store, user, sobject, record) >= Level.READ
    ):
        return True
    return _is_shared_with(store, user, entity_id)
