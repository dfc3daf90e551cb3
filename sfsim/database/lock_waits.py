"""Recording who waited for whose row locks. sfsim.database.locks explains how the locks work."""

from sfsim.database.database import Database
from sfsim.database.locks import LOCK_WAIT_MS, LockHolder, OwnLocks
from sfsim.trace import Note, NoteKind, Origin


def note_wait(db: Database, origin: Origin, holder: LockHolder, needed_ms: int) -> None:
    """Add to the trace that the running transaction needed rows which `holder` keeps for `needed_ms`."""
    kind = NoteKind.LOCK_TIMEOUT if needed_ms > LOCK_WAIT_MS else NoteKind.LOCK_WAIT
    _note(db, kind, LockHolder(origin.class_name, origin.schedule), holder, needed_ms, origin.job_id)


def leave_locks(db: Database, origin: Origin, own: OwnLocks, start_ms: int, end_ms: int) -> None:
    """Record when a finished transaction held its rows, so that later transactions wait for them.

    A transaction that has already run may turn out to have needed these rows while they were held. It has
    committed and can no longer fail, so its wait is only noted.
    """
    db.locks.expire(start_ms)
    for since_ms, until_ms in (*own.released, (own.since_ms, end_ms)):
        if since_ms:
            holder = LockHolder(origin.class_name, origin.schedule)
            for waiter, needed_ms in db.locks.overtaken(since_ms, until_ms, start_ms):
                kind = NoteKind.LOCK_MISSED if needed_ms > LOCK_WAIT_MS else NoteKind.LOCK_WAIT
                _note(db, kind, waiter, holder, needed_ms, None)
            db.locks.hold(since_ms, until_ms, holder)


_OUTCOMES = {
    NoteKind.LOCK_WAIT: "waited for",
    NoteKind.LOCK_TIMEOUT: "gave up on",
    NoteKind.LOCK_MISSED: "would have given up on",
}


def _note(
    db: Database, kind: NoteKind, waiter: LockHolder, holder: LockHolder, needed_ms: int, job_id: str | None
) -> None:
    waited_ms = min(needed_ms, LOCK_WAIT_MS)
    text = f"{str(waiter) or 'A save'} {_OUTCOMES[kind]} rows locked by {holder} ({waited_ms} ms)"
    schedules = waiter.schedule, holder.schedule
    note = Note(db.clock.now_ms, kind, text, job_id, waiter.name, holder.name, waited_ms, schedules)
    db.trace.notes.append(note)
