"""One heap of events, which alone moves the clock. Events are rows, so they roll back, fork and save."""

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
    noted: NotRequired[str]  # the kind of note that has told why it was postponed
    began_ms: NotRequired[int]  # its transaction counts as running since then


_EVENTS = StateTable[_Event]("events")  # by a number, which gives the order of adding


@dataclass
class Postponed(Exception):
    """Raised by a handler: undo what it did, and run the event again later."""

    until_ms: int
    note: Note | None = None
    # Given if the transaction is under way meanwhile, and keeps its start. It shows that to other jobs.
    show_begun: Callable[[], object] | None = None
    then: Callable[[], object] | None = None  # done after the undoing, so that it stands


class EventLoop:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._store = db.store
        self._clock = db.clock
        self.events = db.store.state(_EVENTS)
        self._handlers: dict[str, Callable[[str], None]] = {}
        self._heap = [(event["due_ms"], int(key)) for key, event in self.events.items()]
        heapify(self._heap)
        self._interrupting: set[str] = set()
        self._until_ms = 0  # where the steps that are being taken end
        self.began_ms: int | None = None  # of the event that is running, if it was under way before

    def on(self, kind: str, handler: Callable[[str], None], *, interrupts: bool = False) -> None:
        """An event that `interrupts` may stop jobs, so it must find those that have begun already run."""
        self._handlers[kind] = handler
        if interrupts:
            self._interrupting.add(kind)

    def turn_after_others(self, wanted_ms: int) -> int | None:
        """The latest time, up to this, to which the running event can be put off to let others go first."""
        earlier = [event for event in self.events.scan() if event["due_ms"] < wanted_ms]
        stops = (event["due_ms"] - 1 for event in earlier if event["kind"] in self._interrupting)
        turn_ms = min(wanted_ms, self._until_ms, *stops)
        lets_one_pass = turn_ms > self._clock.now_ms and any(event["due_ms"] < turn_ms for event in earlier)
        return turn_ms if lets_one_pass else None

    def call_at(self, due_ms: int, kind: str, subject: str = "") -> str:
        """Events that are due at the same time run in the order in which they were added."""
        due_ms = max(due_ms, self._clock.now_ms)
        order = self._store.sequences.next("event")
        self.events.put(str(order), {"due_ms": due_ms, "kind": kind, "subject": subject})
        heappush(self._heap, (due_ms, order))
        return str(order)

    def cancel(self, event: str) -> None:
        self.events.remove(event)

    def steps(self, until_ms: int) -> Iterator[None]:
        """Run the events that are due by then, and pause after each."""
        heap, events = self._heap, self.events
        with collecting_rarely():
            while heap and heap[0][0] <= until_ms:
                due_ms, order = heap[0]
                event = events.get(key := str(order))
                if event is None or event["due_ms"] != due_ms:  # done, postponed, cancelled or rolled back
                    heappop(heap)
                    continue
                self._clock.now_ms = max(due_ms, self._clock.now_ms)
                self._until_ms = until_ms
                try:
                    self.run_now(key)
                finally:
                    self._until_ms = 0
                yield
        self._clock.now_ms = max(until_ms, self._clock.now_ms)

    def run_now(self, key: str) -> None:
        """An event happens whole. One that raises stays pending, and leaves no row, trace or used Id."""
        event, trace, counters = self.events[key], self._db.trace, self._store.sequences.counters
        transactions, notes, counted = len(trace.transactions), len(trace.notes), counters.copy()
        self.began_ms = event.get("began_ms")
        try:
            with self._store.atomic():
                self.events.remove(key)
                self._handlers[event["kind"]](event["subject"])
        except BaseException as error:
            del trace.transactions[transactions:], trace.notes[notes:]
            counters.clear()
            counters.update(counted)
            if not isinstance(error, Postponed):
                raise
            self._postpone(key, error)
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
        heappush(self._heap, (postponed.until_ms, int(key)))
