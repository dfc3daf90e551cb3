"""Small helpers for the modules of standard objects."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from sfsim.database.database import Database
from sfsim.database.row_behaviour import Derivation
from sfsim.database.rows import RowChange
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row


def integrity_error(message: str, field: str) -> RowError:
    return RowError("FIELD_INTEGRITY_EXCEPTION", message, (field,))


def is_set(row: Row, old: Row, name: str) -> bool:
    return name in row and row[name] != old.get(name)


def inserted(row_changes: Sequence[RowChange]) -> Iterator[Row]:
    return (new for old, new in row_changes if not old)


def changed(row_changes: Sequence[RowChange], name: str) -> Iterator[Row]:
    return (new for old, new in row_changes if old and new and old.get(name) != new.get(name))


def closing(sobject: str, closed_status: str, date_field: str) -> Derivation:
    def derive(row: Row, old: Row, store: Store) -> Row:
        status = store.schema[sobject].by_name["Status"].choice(row.get("Status"))
        closed = status.closed if status else row.get("Status") == closed_status
        if closed and old.get("IsClosed"):
            return {}
        return {"IsClosed": closed, date_field: row["LastModifiedDate"] if closed else None}

    return derive


def take_id_of_twin(store: Store, sobject: str, row: Row, *names: str) -> None:
    """Give the row the Id of its existing duplicate. Documented: such an insert returns the existing row."""
    if found := twin(store, sobject, row, *names):
        row["Id"] = found["Id"]


def twin(store: Store, sobject: str, row: Row, lookup: str, *others: str) -> Row | None:
    rows = store.table(sobject).where(lookup, row[lookup])
    return next((each for each in rows if all(each.get(name) == row.get(name) for name in others)), None)


def give_id(db: Database, sobject: str, row: Row) -> str:
    """Give a new row its Id early, so that other rows can refer to it before it is stored."""
    if "Id" not in row:
        row["Id"] = db.store.sequences.new_id(db.schema[sobject].key_prefix)
    return str(row["Id"])


def name_for_developers(row: Row, old: Row, store: Store) -> Row:
    """A row that is given no DeveloperName gets one from its Name."""
    if "DeveloperName" in row:
        return {}
    name = re.sub(r"[^A-Za-z0-9]+", "_", row.get("Name", "")).strip("_")
    return {"DeveloperName": (name if name[:1].isalpha() else f"X{name}")[:80]}


def each_generated(
    complete: Callable[[Database, Row], None] | None = None,
    *,
    unless: Callable[[Store, Row], object] | None = None,
) -> Callable[[Database, Iterable[Row]], Iterator[Row]]:
    """Make a `complete_generated` hook from a function that completes one row in place.

    A row is skipped if `unless` is true for it, as when the generator has paired the same two records twice.
    """

    def hook(db: Database, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if not (unless and unless(db.store, row)):
                if complete:
                    complete(db, row)
                yield row

    return hook
