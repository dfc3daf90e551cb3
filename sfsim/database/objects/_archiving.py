"""Documented: a price book or an entry that line items use is archived instead of deleted."""

from collections.abc import Callable

from sfsim.database.access.sharing import visible_to
from sfsim.database.configuration.price_books import UNSEEN_BOOKS
from sfsim.database.dml.save import Save
from sfsim.database.restrictions import ObjectQuery, RowTest
from sfsim.store.store import Store
from sfsim.store.table import Row


def is_on_a_line(store: Store, entry_id: str) -> bool:
    holders = (sobject for sobject, _ in store.objects_with_rows() if sobject.masters and not sobject.custom)
    lookups = store.schema.children_among(store.schema["PricebookEntry"], holders)
    return any(store.table(each.object_name).finder(each.field_name)(entry_id) for each in lookups)


def archive_if_used(save: Save, entries_of: Callable[[Row], list[Row]]) -> None:
    """Archive the rows that are in use. They leave the save, so the delete succeeds without removing them."""
    archived = []
    for change in save.passing:
        entries = entries_of(change.old)
        if any(is_on_a_line(save.store, entry["Id"]) for entry in entries):
            archived.append(change)
            save.store.table(save.sobject.name).change(change.old["Id"], IsArchived=True, IsActive=False)
            for entry in entries:
                save.store.table("PricebookEntry").change(entry["Id"], IsArchived=True, IsActive=False)
    save.take_out(archived)


def hide_archived(query: ObjectQuery) -> RowTest | None:
    """Only ALL ROWS finds an archived row."""
    store, sobject = query.store, query.plan.sobject
    hidden = set(store.state(UNSEEN_BOOKS)) if sobject.name == "Pricebook2" else set()
    if not query.statement.all_rows:
        hidden.update(store.table(sobject.name).finder("IsArchived")(True))
    if not hidden:
        return None
    is_shared = visible_to(store, query.user, sobject) if query.with_sharing else None
    return lambda row: row["Id"] not in hidden and (is_shared is None or is_shared(row))
