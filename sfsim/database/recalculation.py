"""Bringing calculated values up to date after a load or a deployment, which bypass the save path."""

from sfsim.database.activities import count_loaded_activities
from sfsim.database.behaviour import behaviour_of
from sfsim.database.database import Database
from sfsim.database.summaries import recount
from sfsim.schema.catalog import Schema
from sfsim.schema.objects import SObjectType


def complete_loaded_rows(db: Database) -> None:
    """Let each standard object update what depends on rows that were loaded without a save."""
    for sobject, _ in db.store.objects_with_rows():
        if after_load := behaviour_of(sobject).after_load:
            after_load(db)


def refresh_summaries(db: Database, since: Schema | None = None) -> None:
    """Recalculate summaries after a load or, with `since`, after a deployment changed the schema.

    If the org has no rows of the child object, an existing value is kept, because it came from the real org.
    """
    schema, done = db.schema, set()

    def refresh(parent: SObjectType) -> None:
        done.add(parent.name)
        for each in parent.summary_fields:
            assert each.summary
            child = schema.get(each.summary.child)
            if child and child.name not in done:  # its own summaries may be what is summarized
                refresh(child)
            is_as_before = since and all(since.get(o.name) == o for o in (parent, child) if o)
            if not is_as_before and len(table := db.store.table(parent.name)):
                has_children = len(db.store.table(each.summary.child))
                ids = [key for key, row in table.items() if has_children or each.name not in row]
                recount(db, parent, [each], ids)

    if since is None:
        complete_loaded_rows(db)
    for sobject, _ in db.store.objects_with_rows():
        if sobject.name not in done:
            refresh(sobject)
    if since is None:
        count_loaded_activities(db)
