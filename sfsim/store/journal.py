"""Changes since the org file was saved, in a file beside it. See docs/internals/org-file.md."""

import json
import os
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from sfsim.schema.fields import ID_TYPES, Field, FieldType
from sfsim.schema.values import coerce
from sfsim.store.pages import PagedList
from sfsim.store.store import Area, Store
from sfsim.store.table import Row

SIZE_MAX = 64_000_000  # beyond this the org is saved, or opening it would take too long


def journal_of(org_file: Path) -> Path:
    path = org_file.resolve()
    return path.with_name(f"{path.name}.journal")


def sync_folder(folder: Path) -> None:
    """Sync a folder, so that a new name in it survives a power cut. Some systems have no such call."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _line(entry: object) -> bytes:
    text = json.dumps(entry, default=_as_json, separators=(",", ":")).encode()
    return b"%08x %s\n" % (crc32(text), text)


def _as_json(value: object) -> object:
    if isinstance(value, PagedList):
        return list(value)
    return b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _entry(line: bytes) -> Any:
    """Parse a line, or return None if it was not written completely."""
    checksum, _, text = line.partition(b" ")
    return json.loads(text) if checksum == b"%08x" % crc32(text) else None


def replay(journal: bytes, save_id: str, store: Store) -> None:
    """Apply the journal if it belongs to this save. Raises ValueError if it is damaged before its end."""
    entries = [_entry(line) for line in journal.split(b"\n")[:-1]]
    if entries and entries[-1] is None:
        entries.pop()
    if not entries or entries[0] not in (None, {"follows": save_id}):
        return
    if None in entries:
        raise ValueError(f"line {entries.index(None) + 1} is damaged")
    for entry in entries[1:]:
        store.sequences.counters.update({name: int(count) for name, count in entry["sequences"].items()})
        for area, name, key, row in entry["rows"]:
            if row is not None and area != Area.STATE:
                fields = store.schema[name].by_name
                row = {field: _value(fields[field], value) for field, value in row.items()}
            store.find_table(Area(area), name).write(key, row)


def _value(field: Field, written: Any) -> Any:
    if field.type is FieldType.BASE64:
        return b64decode(written)
    return str(written) if field.type in ID_TYPES else coerce(field, written)


class Journal:
    """Appends the changes of a store, starting from the state in which it was saved."""

    def __init__(self, store: Store, org_file: Path, save_id: str) -> None:
        self._store = store
        self._org_file = org_file
        self._path = journal_of(org_file)
        self._schema = store.schema
        self._bulk_writes = store.bulk_writes
        self._counters = dict(store.sequences.counters)
        self._saved = org_file.stat()
        self._head = _line({"follows": save_id})
        self._size = 0
        self._forget_changes()

    @property
    def has_changes(self) -> bool:
        store = self._store
        if self._needs_save or store.sequences.counters != self._counters:
            return True
        tables = (table for tables in store.tables.values() for table in tables.values())
        return any(len(table) if table.unsaved is None else table.unsaved for table in tables)

    @property
    def _needs_save(self) -> bool:
        return self._store.schema is not self._schema or self._store.bulk_writes != self._bulk_writes

    @property
    def can_append(self) -> bool:
        """False if a full save is needed: after a deployment or a load, or if someone has touched a file."""
        try:
            now = self._org_file.stat()
            is_intact = os.path.samestat(self._saved, now) and self._saved.st_mtime_ns == now.st_mtime_ns
            is_intact = is_intact and (not self._size or self._path.stat().st_size == self._size)
        except OSError:
            return False
        return is_intact and not self._needs_save and self._size < SIZE_MAX

    def append(self) -> None:
        """Write the changes and sync them to disk. If this raises, they are still pending."""
        counters = self._store.sequences.counters
        moved = {name: count for name, count in counters.items() if self._counters.get(name) != count}
        lines = (b"" if self._size else self._head) + _line({"sequences": moved, "rows": self._changes()})
        with open(self._path, "ab" if self._size else "wb", opener=self._open) as file:
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
        if not self._size:
            sync_folder(self._path.parent)
        self._size += len(lines)
        self._counters.update(moved)
        self._forget_changes()

    def _open(self, path: str, flags: int) -> int:
        """Open the journal with permissions no wider than the org file's."""
        if not self._size:
            self._path.unlink(missing_ok=True)
        return os.open(path, flags, self._saved.st_mode & 0o666 | 0o600)

    def _changes(self) -> list[tuple[Area, str, str, Row | None]]:
        return [
            (area, name, key, self._stored(area, name, table.get(key)))
            for area, tables in self._store.tables.items()
            for name, table in tables.items()
            for key in (table if table.unsaved is None else table.unsaved)
        ]

    def _stored(self, area: Area, name: str, row: Row | None) -> Row | None:
        if row is None or area is Area.STATE:
            return row
        fields = self._schema[name].by_name
        return {key: value for key, value in row.items() if key in fields and value is not None}

    def _forget_changes(self) -> None:
        for tables in self._store.tables.values():
            for table in tables.values():
                table.unsaved = {}
