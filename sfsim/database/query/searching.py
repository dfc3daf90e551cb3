"""Finding the rows that match a SOSL search's terms."""

from itertools import islice

from sfsim.database.access.permissions import Permission, RunningUser
from sfsim.database.query.word_index import WordIndex, candidates, searched_fields, words_in
from sfsim.database.unknowns.reaching import reach
from sfsim.records.record import Record
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.soql.search_terms import Terms, Words, matches
from sfsim.soql.sosl import MAX_MATCHES, SearchGroup, is_searchable
from sfsim.store.store import Store
from sfsim.store.table import Row

_SEARCH_INDEX = assumed(
    "search index",
    "SOSL",
    "it finds whole words at once, in Id order; Salesforce also finds stems and synonyms, "
    "ranks by relevance, and may take 15 minutes to index a record",
)
# Documented: SOQL and SOSL Reference, "IN SearchGroup".
_NAME_FIELDS = ("Name", "FirstName", "LastName", "CaseNumber", "ContractNumber", "OrderNumber")
_MORE_NAME_FIELDS = {
    "Account": ("Website", "Site"),
    "Asset": ("SerialNumber",),
    "Case": ("SuppliedName", "SuppliedCompany", "Subject"),
    "Contact": ("AssistantName",),
    "Event": ("Subject",),
    "Lead": ("Company",),
    "Note": ("Title",),
    "PermissionSet": ("Label",),
    "Report": ("Description",),
    "Task": ("Subject",),
    "User": ("CommunityNickname",),
}
# These are searched only when RETURNING names them, and then always in all their fields.
_SEARCHED_WHOLE = (
    "ContentDocument",
    "ContentVersion",
    "Document",
    "FeedComment",
    "FeedItem",
    "Product2",
    "Solution",
)


class Finder:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._indexes: dict[str, WordIndex] = {}

    def objects(self, user: RunningUser) -> tuple[str, ...]:
        """List the objects that a search without RETURNING covers."""
        return tuple(
            sobject.name
            for sobject, _ in self._store.objects_with_rows()
            if (sobject.kind is ObjectKind.DATA or sobject.name == "User")
            and is_searchable(sobject)
            and sobject.name not in _SEARCHED_WHOLE
            and user.may(Permission.READ, sobject)
        )

    def find(
        self, sobject: SObjectType, terms: Terms, group: SearchGroup, reader: RunningUser | None
    ) -> list[str]:
        """Return the first matching Ids, ignoring sharing.

        With a `reader`, search only fields they may read.
        """
        reach(self._store, _SEARCH_INDEX)
        fields = [
            field
            for field in searched_fields(sobject)
            if _is_in_group(sobject, field, group)
            and (reader is None or reader.may_use_field(Permission.READ, sobject, field))
        ]
        table = self._store.table(sobject.name)
        by_account_name = sobject.name == "Contact" and group not in (SearchGroup.EMAIL, SearchGroup.PHONE)

        def rows_with(word: str) -> set[str]:
            ids = self._index(sobject).rows_with(word)
            if by_account_name:
                accounts = self._index(self._store.schema["Account"]).rows_with(word)
                ids.update(*map(table.finder("AccountId"), accounts))
            return ids

        def is_match(row: Row) -> bool:
            return matches(
                terms, words_in(row, fields) + (self._account_name(row) if by_account_name else [])
            )

        rows = filter(None, map(table.get, sorted(candidates(terms, rows_with))))
        return [row["Id"] for row in islice(filter(is_match, rows), MAX_MATCHES)]

    def _account_name(self, contact: Row) -> list[Words]:
        account = self._store.find(contact.get("AccountId"))
        return words_in(account, [self._store.schema["Account"].by_name["Name"]])

    def _index(self, sobject: SObjectType) -> WordIndex:
        index = self._indexes.get(sobject.name)
        if index is None or index.sobject is not sobject:
            index = self._indexes[sobject.name] = WordIndex(sobject, self._store.table(sobject.name))
        return index


def share_limit(lists: list[list[Record]], limit: int) -> None:
    """Cut the lists evenly to a total of `limit`. Room that a short list leaves goes to the others."""
    for position, records in enumerate(sorted(lists, key=len)):
        del records[limit // (len(lists) - position) :]
        limit -= len(records)


def _is_in_group(sobject: SObjectType, field: Field, group: SearchGroup) -> bool:
    if group is SearchGroup.ALL or sobject.name in _SEARCHED_WHOLE:
        return True
    is_name = field.name in _NAME_FIELDS or field.name in _MORE_NAME_FIELDS.get(sobject.name, ())
    if group is SearchGroup.SIDEBAR:
        return is_name or field.external_id or field.type in (FieldType.EMAIL, FieldType.PHONE)
    return is_name if group is SearchGroup.NAME else field.type == group.lower()
