"""The search index: which rows hold a word. It is made by an object's first search, and then kept current."""

from collections.abc import Callable, Collection, Iterable

from sfsim.schema.fields import TEXT_TYPES, Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.soql.search_terms import AllOf, AnyOf, Terms, Words, has_wildcard, word_test, words_of
from sfsim.store.table import Row, Table

_FOLLOWER = "search index"
_SEARCHED_TYPES = TEXT_TYPES - {FieldType.PICKLIST, FieldType.MULTI_PICKLIST, FieldType.ENCRYPTED}
_NATIONAL_NUMBER_DIGITS = 10
_BUCKET_LETTERS = 2


def searched_fields(sobject: SObjectType) -> list[Field]:
    return [field for field in sobject.stored_fields if field.type in _SEARCHED_TYPES]


def words_in(row: Row, fields: Iterable[Field]) -> list[Words]:
    found: list[Words] = []
    for field in fields:
        if text := row.get(field.name):
            found.append(words_of(text))
            if field.type is FieldType.PHONE:  # found however it is punctuated, and without its country code
                digits = "".join(found[-1])
                found += [[digits], [digits[-_NATIONAL_NUMBER_DIGITS:]]]
    return found


class WordIndex:
    def __init__(self, sobject: SObjectType, table: Table) -> None:
        self.sobject = sobject
        self._table = table
        self._fields = searched_fields(sobject)
        # By a word's first letters, so that a wildcard need not try every word.
        self._buckets: dict[str, dict[str, set[str]]] = {}
        table.unfollow(_FOLLOWER)

    def rows_with(self, word: str) -> set[str]:
        """The Ids of the rows that hold the word, and of some that once did."""
        changed = self._table.changes(_FOLLOWER)
        self._add(self._table.scan() if changed is None else self._table.get_many(changed))
        start = word[:_BUCKET_LETTERS]
        if not has_wildcard(word):
            return set(self._buckets.get(start, {}).get(word, ()))
        starts = [each for each in self._buckets if each[:1] == word[0]] if has_wildcard(start) else [start]
        fits = word_test(word)
        buckets = (self._buckets.get(each, {}) for each in starts)
        return set().union(*(ids for bucket in buckets for known, ids in bucket.items() if fits(known)))

    def _add(self, rows: Collection[Row]) -> None:
        for row in rows:
            for words in words_in(row, self._fields):
                for word in words:
                    self._buckets.setdefault(word[:_BUCKET_LETTERS], {}).setdefault(word, set()).add(
                        row["Id"]
                    )


def candidates(terms: Terms, rows_with: Callable[[str], set[str]]) -> set[str]:
    """Return a superset of the Ids that match."""
    if isinstance(terms, AnyOf):
        return set().union(*(candidates(each, rows_with) for each in terms.choices))
    if isinstance(terms, AllOf):
        return set.intersection(*(candidates(each, rows_with) for each in terms.wanted))
    return set.intersection(*map(rows_with, terms.words))
