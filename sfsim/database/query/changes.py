"""What has changed in the org since a DuckDB copy, or a cached result, was last brought up to date."""

from collections.abc import Collection, Iterator

from sfsim.store.store import Store
from sfsim.store.table import Row, Table

_Change = tuple[str, Row, Row]  # the Id, the row as it was and as it is. An absent row is empty


class Changes:
    """Tracks live and deleted rows alike. An object is tracked from the first time that it is asked about."""

    def __init__(self, store: Store, follower: str) -> None:
        self._store = store
        self._follower = follower
        self._followed: set[Table] = set()
        self._by_object: dict[str, list[_Change]] = {}
        self.are_complete = True  # False if a table could not tell what has changed

    def look_again(self) -> None:
        """Start a new round: the answers are now about what has changed since the previous call."""
        self._by_object, self.are_complete = {}, True

    def close(self) -> None:
        for table in self._followed:
            table.unfollow(self._follower)

    def ids(self, sobject: str, fields: Collection[str] | None = None) -> set[str]:
        """Return the Ids of the rows that were added, removed, or changed in these fields.

        None means any field.
        """
        return {key for key, _, _ in self._changes(sobject, fields)}

    def values(self, sobject: str, field: str, also: Collection[str] | None = None) -> set[str]:
        """The old and new values of a lookup, in the rows where it, or one of the other fields, changed."""
        changes = self._changes(sobject, None if also is None else (field, *also))
        return {value for _, *rows in changes for row in rows if (value := row.get(field))}

    def present_values(self, sobject: str, field: str, ids: Collection[str]) -> set[str]:
        rows = (row for table in self._tables(sobject) for row in table.get_many(ids))
        return {value for row in rows if (value := row.get(field))}

    def children(self, sobject: str, lookup: str, parent_ids: Collection[str]) -> set[str]:
        """The Ids of this object's rows whose lookup holds one of these."""
        if lookup == "Id" or not parent_ids:
            return set(parent_ids)
        finders = [table.finder(lookup) for table in self._tables(sobject) if table]
        return {child for find in finders for key in parent_ids for child in find(key)}

    def _tables(self, sobject: str) -> tuple[Table, Table]:
        return self._store.table(sobject), self._store.bin(sobject)

    def _changes(self, sobject: str, fields: Collection[str] | None) -> Iterator[_Change]:
        if sobject not in self._by_object:
            self._by_object[sobject] = [each for table in self._tables(sobject) for each in self._ask(table)]
        for key, old, new in self._by_object[sobject]:
            if fields is None or any(old.get(name) != new.get(name) for name in ("Id", *fields)):
                yield key, old, new

    def _ask(self, table: Table) -> list[_Change]:
        self._followed.add(table)
        changed = table.changes(self._follower)
        self.are_complete &= changed is not None
        return [(key, old or {}, table.get(key, {})) for key, old in (changed or {}).items()]
