"""The event loop, which is the only thing that moves the org's clock.

An event is a due time, a kind and a subject: "batch execute" for a job Id, say. Each part of the scheduler
registers a handler for its kinds with `on`, and adds events with `call_at`. `steps` takes the earliest event,
jumps the clock to it and calls its handler, so idle time costs nothing. The loop knows nothing about
Salesforce. A batch job is just a handler that runs one chunk and then adds an event for the next.

A handler runs to its end while the clock stands still. Its transaction estimates how long the work would have
taken, and the handler puts the job's next event that far ahead. Other jobs' events fall in between, which is
how jobs overlap without threads. Ties run in the order of adding, so every run is repeatable.

Events are rows in the store and hold no callbacks. So they are rolled back with the transaction that added
them, copied by a fork, and saved in the org file. The heap is only an index of those rows: an entry whose row
is gone or has moved is dropped when it comes up.

Each event is atomic. A handler that cannot go on yet, as during maintenance or when the daily allowance is
used up, raises `Postponed`. All that it did is then undone, and the event runs again later.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from typing import NotRequired, TypedDict

from sfsim.database.database import Database
from sfsim.store.collector import collecting_rarely
from sfsim.store.states import StateTable
from sfsim.trace import Note


class _Event(TypedDict):
    due_ms: int
    kind: str
    subject: str
    noted: NotRequired[str]  # the kind of note that has already explained why it was postponed
    began_ms: NotRequired[int]  # its transaction counts as running since then


_EVENTS = StateTable[_Event]("events")  # by a number, which gives the order of adding


@dataclass
class Postponed(Exception):
    """Raised by a handler: undo what it did, and run the event again later."""

    until_ms: int
    note: Note | None = None
    # Set if the transaction counts as running while it waits, and so keeps its start time. The function makes
    # that visible to other jobs.
    show_begun: Callable[[], object] | None = None
    then: Callable[[], object] | None = None  # called after the rollback, so that its changes stay


class EventLoop:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._store = db.store
        self._clock = db.clock
        self.events = db.store.state(_EVENTS)
        self._handlers: dict[str, Callable[[str], None]] = {}
        self._heap = [(event["due_ms"], int(key), key) for key, event in self.events.items()]
        heapify(self._heap)
        self._interrupting: set[str] = set()
        self._until_ms = 0  # the time that `steps` is running up to
        self.began_ms: int | None = None  # when the running event first began, if it was postponed midway

    def on(self, kind: str, handler: Callable[[str], None], *, interrupts: bool = False) -> None:
        """Register a handler. An event that `interrupts` may stop jobs, so none is postponed past it."""
        self._handlers[kind] = handler
        if interrupts:
            self._interrupting.add(kind)

    def turn_after_others(self, wanted_ms: int) -> int | None:
        """Return the latest time, up to `wanted_ms`, to which the running event can be postponed.

        Return None if waiting would let no other event go first.
        """
        earlier = [event for event in self.events.scan() if event["due_ms"] < wanted_ms]
        stops = (event["due_ms"] - 1 for event in earlier if event["kind"] in self._interrupting)
        turn_ms = min(wanted_ms, self._until_ms, *stops)
        lets_one_pass = turn_ms > self._clock.now_ms and any(event["due_ms"] < turn_ms for event in earlier)
        return turn_ms if lets_one_pass else None

    def call_at(self, due_ms: int, kind: str, subject: str = "") -> str:
        """Add an event and return its key. Events that are due together run in the order of adding."""
        due_ms = max(due_ms, self._clock.now_ms)
        order = self._store.sequences.next("event")
        self.events.put(key := str(order), {"due_ms": due_ms, "kind": kind, "subject": subject})
        heappush(self._heap, (due_ms, order, key))
        return key

    def cancel(self, event: str) -> None:
        self.events.remove(event)

    def steps(self, until_ms: int) -> Iterator[None]:
        """Run the events that are due by `until_ms`, yielding after each. Then move the clock there."""
        heap, events = self._heap, self.events
        with collecting_rarely():
            while heap and heap[0][0] <= until_ms:
                due_ms, _, key = entry = heap[0]
                event = events.get(key)
                if event is None or event["due_ms"] != due_ms:  # done, postponed, cancelled or rolled back
                    heappop(heap)
                    continue
                if due_ms > self._clock.now_ms:
                    self._clock.now_ms = due_ms
                self._until_ms = until_ms
                try:
                    self.run_now(key)
                    if heap and heap[0] is entry:
                        heappop(heap)
                finally:
                    self._until_ms = 0
                yield
        self._clock.now_ms = max(until_ms, self._clock.now_ms)

    def run_now(self, key: str) -> None:
        """Run one event atomically. If it raises, it stays pending and leaves no rows, trace or used Ids."""
        event, trace, counters = self.events[key], self._db.trace, self._store.sequences.counters
        transactions, notes, counted = len(trace.transactions), len(trace.notes), counters.copy()
        self.began_ms = event.get("began_ms")
        self._store.begin()
        try:
            self.events.remove(key)
            self._handlers[event["kind"]](event["subject"])
        except BaseException as error:
            self._store.end(undo=True)
            del trace.transactions[transactions:], trace.notes[notes:]
            counters.clear()
            counters.update(counted)
            if not isinstance(error, Postponed):
                raise
            self._postpone(key, error)
        else:
            self._store.end()
        finally:
            self.began_ms = None

    def _postpone(self, key: str, postponed: Postponed) -> None:
        event = self.events[key] | {"due_ms": postponed.until_ms}
        event.pop("began_ms", None)
        if postponed.show_begun:
            event["began_ms"] = self._clock.now_ms
            postponed.show_begun()
        if postponed.then:
            postponed.then()
        if postponed.note and event.get("noted") != postponed.note.kind:  # once, however long it waits
            self._db.trace.notes.append(postponed.note)
            event["noted"] = postponed.note.kind.value
        self.events.put(key, event)
        heappush(self._heap, (postponed.until_ms, int(key), key))
