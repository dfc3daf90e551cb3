"""Row locks. A lock lasts from the statement that takes it to the simulated end of its transaction.

Transactions really run one after another, although their estimated times overlap. So each one records when it
held each row, and the transactions that run after it wait for those times to pass.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple, NotRequired, TypedDict

from sfsim.store.states import StateTable
from sfsim.store.store import Store

LOCK_WAIT_MS = 10_000
# Estimates cannot tell the order of two statements that are closer than this. The one that ran first wins.
SAME_MOMENT_MS = 1_000


class LockHolder(NamedTuple):
    name: str  # a job's class
    schedule: str = ""  # the schedule that started that job

    def __str__(self) -> str:
        return f'"{self.schedule}" ({self.name})' if self.schedule else self.name


class _Lock(TypedDict):
    until_ms: int
    holder: str
    schedule: NotRequired[str]
    ids: dict[str, int]  # the time from which each row is held


_LOCKS = StateTable[_Lock]("row locks")


class RowLocks:
    """The locks of the transactions that have run."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._table = store.state(_LOCKS)

    def hold(self, since_ms: Mapping[str, int], until_ms: int, holder: LockHolder) -> None:
        key = str(self._store.sequences.next("row lock"))
        name, schedule = holder
        self._table.put(
            key, {"until_ms": until_ms, "holder": name, "schedule": schedule, "ids": {**since_ms}}
        )

    def expire(self, now_ms: int) -> None:
        for key, lock in [*self._table.items()]:
            if lock["until_ms"] <= now_ms:
                self._table.remove(key)

    def held(self, ids: Collection[str], at_ms: int) -> dict[str, tuple[int, LockHolder]]:
        """Return the rows that are locked at that time, each with when it is released and who holds it."""
        found: dict[str, tuple[int, LockHolder]] = {}
        for lock in sorted(self._lasting_past(at_ms), key=itemgetter("until_ms")):
            since_ms, release = lock["ids"], (lock["until_ms"], _holder(lock))
            for record_id in filter(since_ms.__contains__, ids):
                free_ms = found[record_id][0] if record_id in found else at_ms
                if since_ms[record_id] < free_ms + SAME_MOMENT_MS:
                    found[record_id] = release
        return found

    def overtaken(
        self, since_ms: Mapping[str, int], until_ms: int, now_ms: int
    ) -> Iterator[tuple[LockHolder, int]]:
        """Yield the finished transactions that would have waited for these locks, and how long."""
        for lock in self._lasting_past(now_ms):
            theirs = lock["ids"]
            shared = theirs.keys() & since_ms.keys()
            later = [theirs[key] for key in shared if theirs[key] >= since_ms[key] + SAME_MOMENT_MS]
            if later and min(later) < until_ms:
                yield _holder(lock), until_ms - min(later)

    def _lasting_past(self, at_ms: int) -> list[_Lock]:
        return [lock for lock in self._table.scan() if lock["until_ms"] > at_ms]


def _holder(lock: _Lock) -> LockHolder:
    return LockHolder(lock["holder"], lock.get("schedule", ""))


@dataclass(slots=True)
class OwnLocks:
    """The locks of the transaction that is running."""

    since_ms: dict[str, int]  # the rows that it holds now and since when, in the order of locking
    released: list[tuple[dict[str, int], int]]  # the rows that it released early, and when
    first_ms: int | None = None  # when it first asked for a lock, since its last callout

    def release(self, now_ms: int, keep: int = 0) -> None:
        if gone := dict(self.since_ms.popitem() for _ in range(len(self.since_ms) - keep)):
            self.released.append((gone, now_ms))
