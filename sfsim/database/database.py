"""Database: the parts of an org that all its transactions share, such as the store, clock, code and locks."""

from datetime import date
from functools import partial
from random import Random
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from sfsim.clock import Clock, zone_named
from sfsim.database.access.permissions import SECURITY_OBJECTS, RunningUser
from sfsim.database.code import Code
from sfsim.database.faults import RowFaults
from sfsim.database.file_storage import FileStorage, RowSizes
from sfsim.database.locks import RowLocks
from sfsim.database.observers import Observer
from sfsim.database.query import QueryEngine
from sfsim.database.row_behaviour import row_behaviour_of
from sfsim.database.rows import RowWriter
from sfsim.errors import InputError, did_you_mean
from sfsim.limits.meter import Meter, Usage
from sfsim.schema.catalog import Schema
from sfsim.schema.ids import to_id
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.settings import Settings
from sfsim.store.states import ORG, ORG_CLOCK, ORG_USERS
from sfsim.store.store import Area, Store
from sfsim.store.table import Row, Table
from sfsim.trace import Note, NoteKind, Trace

T = TypeVar("T")
_USAGES_KEPT = 2_000
_TAKES_STORAGE = (ObjectKind.DATA, ObjectKind.LIST_SETTING, ObjectKind.HIERARCHY_SETTING)


class Database:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._state = store.state(ORG)
        self._own_users = store.state(ORG_USERS)
        self._settings = Settings(**self._state["settings"])
        self.clock = Clock(store.state(ORG_CLOCK)["clock"]["now_ms"])
        self.code = Code()
        self._parts: dict[type, Any] = {}
        self.trace = Trace(reached=store.reached)
        self.observers: list[Observer] = []
        store.reached.now_ms = partial(getattr, self.clock, "now_ms")
        self.locks = RowLocks(store)
        self.faults = RowFaults(store, self.random)
        self.queries = QueryEngine(store, self.clock)
        self.file_storage = FileStorage(store)
        self._extra_kb: dict[str, RowSizes] = {}  # by object, where its rows differ in size
        self.runs_tests = False  # whether this is the copy of an org in which Apex tests run
        self.rankings: dict[object, Any] = {}  # caches that roll-ups and activity fields keep between saves
        self._weighed: tuple[Schema | None, int, list[tuple[int, Table]]] = None, 0, []
        self._usages: dict[object, Usage] = {}
        self._users: dict[str, RunningUser] = {}
        self._class_ids: dict[str, str | None] = {}
        for name in SECURITY_OBJECTS:
            store.table(name).caches.append(self._users)
        store.table("ApexClass").caches.append(self._class_ids)

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        """Also write them to the store, for code that has no Database."""
        self._settings = settings
        self._state.write("settings", settings.as_row())

    @property
    def schema(self) -> Schema:
        return self.store.schema

    @property
    def admin_id(self) -> str:
        return self._own_users["users"]["admin"]

    @property
    def automated_process_id(self) -> str:
        return self._own_users["users"]["automated_process"]

    @property
    def organization(self) -> Row:
        return self.store.organization

    @property
    def zone(self) -> ZoneInfo:
        return zone_named(self.organization["TimeZoneSidKey"])

    def part(self, kind: type[T], *arguments: object) -> T:
        """Return this org's single instance of a higher layer's class, made with `arguments` on first use."""
        found: T | None = self._parts.get(kind)
        if found is None:
            found = self._parts[kind] = kind(*arguments)
        return found

    def snapshot(self) -> Store:
        """Write the clock into the store and return it. The store is then all that a fork or a file needs."""
        self.store.state(ORG_CLOCK).write("clock", {"now_ms": self.clock.now_ms})
        return self.store

    def user(self, user_id: str) -> RunningUser:
        if user_id not in self._users:
            self._users[user_id] = RunningUser(self.store, self.store.table("User")[user_id])
        return self._users[user_id]

    def today(self, user_id: str) -> date:
        return self.clock.stamp.astimezone(self.user(user_id).zone).date()

    def find_user(self, name: str | None) -> RunningUser:
        """Find a user by Id, username, full name or alias. None means the administrator."""
        users = self.store.table("User")
        if name is None or to_id(name) in users:
            return self.user(to_id(name or "") or self.admin_id)
        for field in ("Username", "Name", "Alias"):
            matches = users.where(field, name, folded=True)
            if len(matches) > 1:
                usernames = ", ".join(match["Username"] for match in matches[:5])
                raise InputError(
                    f"{len(matches)} users are called {name!r}", fix=f"give a username: {usernames}"
                )
            if matches:
                return self.user(matches[0]["Id"])
        known = [row[field] for row in users.scan() for field in ("Username", "Name") if field in row]
        raise InputError(f"this org has no user {name!r}", fix=did_you_mean(name, known))

    def writer(self, sobject: SObjectType | str, user_id: str) -> RowWriter:
        sobject = self.schema[sobject] if isinstance(sobject, str) else sobject
        return RowWriter(self.store, sobject, user_id, self.clock.stamp)

    def add_system_row(self, name: str, values: Row) -> str:
        """Store a row such as a job's, and return its new Id.

        Unlike a `writer`, this adds only the constant defaults. It is quicker, and every job makes several.
        """
        store = self.store
        sobject = store.schema[name]
        row_id = store.sequences.new_id(sobject.key_prefix)
        store.table(name).put(row_id, {"Id": row_id, **sobject.defaults, **values})
        return row_id

    def find_row(self, record_id: str, *, deleted: bool = False) -> Row | None:
        sobject = self.schema.of_id(record_id)
        tables = self.store.bin if deleted else self.store.table
        return tables(sobject.name).get(record_id) if sobject else None

    def class_id(self, full_name: str) -> str | None:
        """Return the Id of a class's ApexClass row. An inner class has that of its outer class."""
        if full_name not in self._class_ids:
            self._class_ids[full_name] = self._find_class_id(full_name)
        return self._class_ids[full_name]

    def _find_class_id(self, full_name: str) -> str | None:
        first, second, *_ = f"{full_name}.".split(".")
        for namespace, name in ((first, second), (self.schema.namespace, first), ("", first)):
            for row in self.store.table("ApexClass").where("Name", name, folded=True):
                if row.get("NamespacePrefix", "").lower() == namespace.lower():
                    return str(row["Id"])
        return None

    def storage_used_kb(self) -> int:
        """Return the data storage in use now, without the lag that Setup shows.

        The Recycle Bin takes none.
        """
        live = self.store.tables_of(Area.LIVE)
        if self._weighed[0] is not self.schema or self._weighed[1] != len(live):
            kinds = ((self.schema.get(name), table) for name, table in live.items())
            weights = [(of.row_kb, table) for of, table in kinds if of and of.kind in _TAKES_STORAGE]
            self._weighed = self.schema, len(live), weights
            for of in filter(None, map(self.schema.get, live.keys() - self._extra_kb.keys())):
                if extra_kb := row_behaviour_of(of).extra_kb:
                    self._extra_kb[of.name] = RowSizes(live[of.name], extra_kb)
        rows_kb = sum([row_kb * len(table) for row_kb, table in self._weighed[2]])
        rows_kb += sum([each.total for each in self._extra_kb.values()])
        return rows_kb + self.settings.storage_used_mb * 1024

    def random(self, purpose: str) -> Random:
        """Return a new generator, seeded by the org's seed, the purpose and its count of uses."""
        return Random(f"{self.settings.seed}/{purpose}/{self.store.sequences.next(f'random {purpose}')}")

    def usage_of(self, meter: Meter) -> Usage:
        """Return the meter's usage. Equal usages share one object, which keeps a year's trace small."""
        usage = self._usages.get(key := meter.fingerprint())
        if usage is None:
            if len(self._usages) >= _USAGES_KEPT:
                self._usages.clear()
            usage = self._usages[key] = meter.usage()
        return usage

    def note(
        self,
        kind: NoteKind,
        text: str,
        subject: str | None = None,
        *,
        job: str = "",
        obstacle: str = "",
        wait_ms: int = 0,
    ) -> None:
        self.trace.notes.append(Note(self.clock.now_ms, kind, text, subject, job, obstacle, wait_ms))
