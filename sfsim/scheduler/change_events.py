"""Change Data Capture. When a transaction commits, it publishes one event for each record that it changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from sfsim.database.database import Database
from sfsim.database.dml.save import Automation, Save, Stage
from sfsim.database.dml.steps import Step
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.reaching import reach_on
from sfsim.records.record import Record
from sfsim.schema.companions import CompanionKind
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Mark
from sfsim.store.table import Row

HEADER = "ChangeEventHeader"
_NEVER_SENT = ("Id", "IsDeleted", "SystemModstamp")


@dataclass(eq=False)
class ChangeEventHeader:
    entity_name: str | None = None
    change_type: str | None = None
    record_ids: list[str] = field(default_factory=list)
    changed_fields: list[str] = field(default_factory=list)
    nulled_fields: list[str] = field(default_factory=list)
    diff_fields: list[str] = field(default_factory=list)
    change_origin: str | None = None
    transaction_key: str | None = None
    sequence_number: int | None = None
    commit_timestamp: int | None = None
    commit_number: int | None = None
    commit_user: str | None = None


def with_header(event: Record) -> Record:
    """Turn the header of a queued event, which is stored as plain data, back into its class."""
    if header := dict.get(event, HEADER):
        dict.__setitem__(event, HEADER, ChangeEventHeader(**header))
    return event


class ChangeEvents:
    """An object's changes are captured if the org has a trigger on its change event."""

    def __init__(self, db: Database, send: Callable[[Transaction, Record], None]) -> None:
        self._db = db
        self._send = send
        self._triggers = db.store.table("ApexTrigger")
        self._captured: tuple[int, list[tuple[str, str]]] = -1, []  # with the version of that table
        self.are_enabled_in_test = False
        db.part(Automation).sources.append(self._watch)

    def _watch(self, save: Save) -> dict[Step, Stage]:
        """Arrange to publish at the commit. No stage is needed, since the undo log shows every change."""
        if self._captured_objects() and (self.are_enabled_in_test or not self._db.runs_tests):
            txn = save.txn
            txn.on_commit(partial(self._publish, txn, save.store.mark(), txn.statics.get(ChangeEvents, 0)))
        return {}

    def _captured_objects(self) -> list[tuple[str, str]]:
        """Return the name of each captured object, with that of its change event."""
        if self._captured[0] != self._triggers.version:
            names = sorted({row.get("TableEnumOrId", "") for row in self._triggers.scan()})
            companions = filter(None, map(self._db.schema.companion, names))
            found = [
                (each.parent, each.name) for each in companions if each.kind is CompanionKind.CHANGE_EVENT
            ]
            self._captured = self._triggers.version, found
        return self._captured[1]

    def _publish(self, txn: Transaction, start: Mark, commits_before: int) -> None:
        """Publish all changes since `start`. Only the first surviving save of each commit does this."""
        if txn.statics.get(ChangeEvents, 0) != commits_before:
            return
        txn.statics[ChangeEvents] = commits_before + 1
        schema = self._db.schema
        events = [
            event
            for name, event_name in self._captured_objects()
            for event in self._events(schema[name], schema[event_name], start)
        ]
        for event_name in sorted({event.sobject.name for event in events}):
            reach_on(self._db.store, schema[event_name], "insert")  # A trigger on it may not compile.
        commit_number = self._db.store.sequences.next("commit") if events else 0
        for number, event in enumerate(events, 1):
            event[HEADER].update(
                transaction_key=txn.request_id,
                sequence_number=number,
                commit_timestamp=txn.now_ms,
                commit_number=commit_number,
                commit_user=txn.user_id,
            )
            self._send(txn, event)

    def _events(self, sobject: SObjectType, event_type: SObjectType, start: Mark) -> Iterator[Record]:
        """Documented: several changes of one record give one event, of the first one's type."""
        store = self._db.store
        table, binned = store.table(sobject.name), store.rows_before(start, store.bin(sobject.name))
        for record_id, old in store.rows_before(start, table).items():
            new = table.get(record_id, {})
            if old and new:
                changed = _changed_fields(sobject, old, new)
                if not changed:
                    continue
                change_type, values = "UPDATE", {name: new[name] for name in changed if name in new}
            elif old or new:
                change_type = "DELETE" if old else "UNDELETE" if binned.get(record_id) else "CREATE"
                changed, values = [], {name: value for name, value in new.items() if name not in _NEVER_SENT}
            else:
                continue
            header = {"entity_name": sobject.name, "change_type": change_type, "record_ids": [record_id]}
            fields = {
                "changed_fields": changed,
                "nulled_fields": [name for name in changed if name not in new],
            }
            yield Record(event_type, values | {HEADER: header | fields})


def _changed_fields(sobject: SObjectType, old: Row, new: Row) -> list[str]:
    """Documented: LastModifiedDate is always among them."""
    names = [each.name for each in sobject.stored_fields if old.get(each.name) != new.get(each.name)]
    changed = [name for name in names if name not in _NEVER_SENT]
    return list(dict.fromkeys([*changed, "LastModifiedDate"])) if changed else []
