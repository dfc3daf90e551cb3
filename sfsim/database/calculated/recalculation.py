"""Bringing calculated values up to date after a load or a deployment, which bypass the save path."""

from sfsim.database.behaviour import behaviour_of
from sfsim.database.calculated.activities import count_loaded_activities
from sfsim.database.calculated.summaries import recount
from sfsim.database.database import Database
from sfsim.iterables import slices
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field
from sfsim.schema.objects import ACTIVITIES, ObjectKind, SObjectType
from sfsim.store.store import Area, Store

LARGE_TABLE = 10_000  # rows. A larger table is looked at only if the load concerns it.
_ROWS_AT_ONCE = 5_000


class Written:
    """Tells which objects' rows have been written since it was made."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._versions = {name: table.version for name, table in store.tables_of(Area.LIVE).items()}

    def objects(self) -> list[SObjectType]:
        in_use = self._store.objects_with_rows()
        return [sobject for sobject, table in in_use if table.version != self._versions.get(sobject.name)]

    def may_concern(self, name: str) -> bool:
        """Whether it is small, or has been written, or is the parent or the child of one that has."""
        schema = self._store.schema
        if len(self._store.table(name)) <= LARGE_TABLE:
            return True
        own = schema[name]
        return any(
            other.name == name
            or any(schema.points_at(lookup, own) for lookup in other.lookups)
            or (
                other.kind is ObjectKind.DATA
                and any(schema.points_at(lookup, other) for lookup in own.lookups)
            )
            for other in self.objects()
        )


def complete_loaded_rows(db: Database, written: Written | None = None) -> None:
    """Let each standard object update what depends on rows that were loaded without a save."""
    for sobject, _ in db.store.objects_with_rows():
        if (after_load := behaviour_of(sobject).after_load) and (
            not written or written.may_concern(sobject.name)
        ):
            after_load(db)


def refresh_summaries(db: Database, since: Schema | None = None, written: Written | None = None) -> None:
    """Recalculate summaries after a load or, with `since`, after a deployment changed the schema.

    If the org has no rows of the child object, an existing value is kept, because it came from the real org.
    """
    schema, done = db.schema, set()

    def is_as_before(parent: SObjectType, child: SObjectType | None) -> bool:
        both = [each for each in (parent, child) if each]
        if written and any(len(db.store.table(each.name)) > LARGE_TABLE for each in both):
            return {each.name for each in both}.isdisjoint(each.name for each in written.objects())
        return since is not None and all(since.get(each.name) == each for each in both)

    def refresh(parent: SObjectType) -> None:
        done.add(parent.name)
        for each in parent.summary_fields:
            assert each.summary
            child = schema.get(each.summary.child)
            if child and child.name not in done:  # its own summaries may be what is summarized
                refresh(child)
            if not is_as_before(parent, child):
                _recount_all(db, parent, each)

    with db.store.atomic():
        if since is None:
            complete_loaded_rows(db, written)
        for sobject, _ in db.store.objects_with_rows():
            if sobject.name not in done:
                refresh(sobject)
        if since is None:
            count_all_activities(db, written)


def count_all_activities(db: Database, written: Written | None = None) -> None:
    in_use = [name for name in ACTIVITIES if db.store.table(name)]
    if not written or any(map(written.may_concern, in_use)):
        with db.store.atomic():
            for some in slices(
                (row for name in in_use for row in db.store.table(name).scan()), _ROWS_AT_ONCE
            ):
                count_loaded_activities(db, some)
                db.store.condense_undo_log()


def _recount_all(db: Database, parent: SObjectType, field: Field) -> None:
    assert field.summary
    has_children = len(db.store.table(field.summary.child))
    ids = (key for key, row in db.store.table(parent.name).items() if has_children or field.name not in row)
    for some in slices(ids, _ROWS_AT_ONCE):
        recount(db, parent, [field], some)
        db.store.condense_undo_log()
