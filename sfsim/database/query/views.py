"""Rows that the platform shows to queries, and that sfsim works out from others instead of storing them.

Every account has an Owner row in AccountShare, for example. Storing those would slow every save and double
every org file, so they are made when a query first asks, and then kept up to date from the changes.
"""

from sfsim.database.row_behaviour import View
from sfsim.schema.catalog import Schema
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Table


class ViewTable:
    """An object's stored rows, together with those that its view makes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._table = Table([])
        self._schema: Schema | None = None
        self._made: dict[str, list[str]] = {}  # by the Id of the row that they were made from

    def current(self, sobject: SObjectType, view: View) -> Table:
        store, follower = self._store, f"view {sobject.name}"
        stored, source = store.table(sobject.name), store.table(view.source(store.schema, sobject))
        own_changes, source_changes = stored.changes(follower), source.changes(follower)
        changed, stale = set(own_changes or ()), set(source_changes or ())
        is_lost = own_changes is None or source_changes is None
        if is_lost or self._schema is not store.schema or (changed and not view.is_per_parent):
            self._schema = store.schema
            changed, stale = {*self._table, *stored}, set(source)
            self._made.clear()
        for key in changed:
            new = stored.get(key)
            old = self._table.write(key, new)
            if view.is_per_parent:
                parent_field = sobject.lookups[0].name
                stale.update(row[parent_field] for row in (old, new) if row and parent_field in row)
        for source_id in stale:
            for key in self._made.pop(source_id, ()):
                self._table.write(key, stored.get(key))
            if (origin := source.get(source_id)) and (rows := view.rows(store, sobject, origin)):
                self._made[source_id] = [row["Id"] for row in rows]
                for row in rows:
                    self._table.write(row["Id"], row)
        return self._table
