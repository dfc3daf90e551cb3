"""The limits on how many records one delete statement may cascade to."""

from collections.abc import Collection, Iterator

from sfsim.database.behaviour import behaviour_of
from sfsim.database.dml.children import children_with_rows
from sfsim.database.dml.save import Save
from sfsim.errors import RowError
from sfsim.schema.catalog import Child
from sfsim.schema.fields import OnDelete
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.unknowns import assumed
from sfsim.store.store import Area, Store

CASCADE_REFUSED_FROM = 100_000  # Documented: rows in the Recycle Bin count too, until they are purged.
JUNCTION_ROWS_MAX = 200
_TOO_LARGE = "DELETE_OPERATION_TOO_LARGE"


def check_size(save: Save) -> None:
    """Fail a delete that cascades too far. Only keys are read, and counting stops at the limit."""
    cascades = _Cascades(save.store)
    if not cascades.children(save.sobject.name):
        return
    for child in cascades.children(save.sobject.name):
        for change in save.passing if _rolls_up_to_other_master(save.store, child) else ():
            change.fail_if(_too_many_junction_rows(save.store, child, change.old["Id"]))
    counted = save.cascaded
    for sobject, keys in cascades.descendants(save.sobject, [each.old["Id"] for each in save.passing]):
        counted.setdefault(sobject.name, set()).update(keys)
        own_max = behaviour_of(sobject).cascade_max
        is_over_own = 0 < own_max < len(counted[sobject.name])
        if is_over_own:
            save.txn.reach(assumed("cascade ceiling", sobject.name, f"{own_max:,} rows for each delete"))
        if is_over_own or sum(map(len, counted.values())) >= CASCADE_REFUSED_FROM:
            cause = f"Cascade deleting too many records: occurring when cascading to {sobject.label} records"
            for change in save.passing:
                change.fail(RowError(_TOO_LARGE, cause))
            return


def _rolls_up_to_other_master(store: Store, child: Child) -> bool:
    junction, lookup = child.sobject, child.field
    if not lookup.master_detail or len(junction.masters) < 2:
        return False
    summaries = (field.summary for _, fields in store.schema.summaries(junction) for field in fields)
    return any(each and each.foreign_key != lookup.name for each in summaries)


def _too_many_junction_rows(store: Store, child: Child, master_id: str) -> RowError | None:
    """Check a master's junction rows. The rule is documented, and the message is assumed."""
    if len(store.table(child.object_name).finder(child.field_name)(master_id)) <= JUNCTION_ROWS_MAX:
        return None
    message = (
        f"You can't delete more than {JUNCTION_ROWS_MAX} {child.sobject.label} records at a time, "
        "because they roll up to another record"
    )
    return RowError(_TOO_LARGE, message)


class _Cascades:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._children: dict[str, list[Child]] = {}

    def children(self, name: str) -> list[Child]:
        # Assumed: shares and history, which the platform writes by itself, do not count.
        if name not in self._children:
            self._children[name] = [
                child
                for child in children_with_rows(self._store, name, (Area.LIVE, Area.RECYCLE_BIN))
                if child.field.on_delete is OnDelete.CASCADE and child.sobject.kind is ObjectKind.DATA
            ]
        return self._children[name]

    def descendants(
        self, sobject: SObjectType, ids: Collection[str]
    ) -> Iterator[tuple[SObjectType, set[str]]]:
        """Yield the Ids of live and deleted descendants, one relationship and one generation at a time."""
        seen, pending = set(ids), [(sobject, ids)]
        for parent, parent_ids in pending:
            for child in self.children(parent.name):
                tables = self._store.table(child.object_name), self._store.bin(child.object_name)
                finders = [table.finder(child.field_name) for table in tables if len(table)]
                keys = {key for find in finders for each in parent_ids for key in find(each)} - seen
                if keys:
                    seen |= keys
                    pending.append((child.sobject, keys))
                    yield child.sobject, keys
