"""Handles rows, such as record types, that the org has already and an export brings with real Ids."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sfsim.database.access.permissions import DEFAULT_RECORD_TYPES
from sfsim.database.behaviour import behaviour_of
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.store.store import Area, Store
from sfsim.store.table import Row, Table

_Identity = Callable[[Row], object]


@contextmanager
def replacing_namesakes(store: Store, notes: list[str]) -> Iterator[None]:
    """Rows added in the block replace those of the same name, since exported records use the real Ids."""
    identities = {each.name: found for each, _ in store.objects_with_rows() if (found := _identity_of(each))}
    before = {name: (store.table(name).version, store.table(name).fork([])) for name in identities}
    yield
    for name, identity in identities.items():
        table, (version, earlier) = store.table(name), before[name]
        if table.version == version:
            continue
        new_ids = _ids_by(identity, table, (key for key in table if key not in earlier))
        old_ids = _ids_by(identity, table, earlier) if new_ids else {}
        if moved := {old_ids[key]: new_id for key, new_id in new_ids.items() if key in old_ids}:
            _replace(store, store.schema[name], moved)
            notes.append(f"Loaded {name} rows took the place of those of the same name: {len(moved):,}.")


def _identity_of(sobject: SObjectType) -> _Identity | None:
    if sobject.name == "RecordType" or sobject.kind is ObjectKind.METADATA:
        return _developer_name
    return behaviour_of(sobject).identity


def _developer_name(row: Row) -> str | None:
    return f"{row.get('SobjectType')}.{row['DeveloperName']}".lower() if "DeveloperName" in row else None


def _ids_by(identity: _Identity, table: Table, ids: Iterable[str]) -> dict[object, str]:
    return {key: row["Id"] for row in table.get_many(sorted(ids)) if (key := identity(row)) is not None}


def _objects_in_use(store: Store) -> list[SObjectType]:
    areas = (Area.LIVE, Area.RECYCLE_BIN)
    return list({each.name: each for area in areas for each, _ in store.objects_with_rows(area)}.values())


def _replace(store: Store, sobject: SObjectType, moved: dict[str, str]) -> None:
    holders: list[tuple[Table[Any], str]] = [(store.state(DEFAULT_RECORD_TYPES), "id")]
    for child in store.schema.children_among(sobject, _objects_in_use(store)):
        holders += [(area(child.object_name), child.field_name) for area in (store.table, store.bin)]
    for old_id, new_id in moved.items():
        store.table(sobject.name).remove(old_id)
        for table, field in holders:
            for key in sorted(table.index(field).find(old_id)):
                table.change(key, **{field: new_id})
                store.condense_undo_log()
