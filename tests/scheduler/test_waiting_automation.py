"""The queue that flows' paths and waits, and time-based rules, share."""

import pytest

from sfsim import Org
from sfsim.clock import HOUR_MS, MINUTE_MS
from sfsim.database.transaction import Transaction
from sfsim.errors import PlatformError
from sfsim.limits.table import Limit
from sfsim.scheduler.waiting import SomeFailed, WaitKind
from sfsim.trace import NoteKind


class Reminders:
    """Notes each batch that commits, as the minute since the start and the records."""

    def __init__(self, org=None, **options):
        self.org = org or Org(now="2026-03-02T09:00:00")
        self.start_ms = self.org.database.clock.now_ms
        self.batches, self.attempts, self.bad = [], [], set()
        self.org.scheduler.waiting.register(WaitKind("reminder", self._run, **options))

    def _run(self, txn, entries):
        batch = (txn.start_ms - self.start_ms) // MINUTE_MS, [entry["key"] for entry in entries]
        self.attempts.append(batch)
        if failing := self.bad.intersection(batch[1]):
            raise SomeFailed(PlatformError("refused"), failing)
        self.batches.append(batch)

    def accounts(self, count):
        return self.org.insert("Account", [{"Name": f"A{number}"} for number in range(count)])

    def put(self, ids, minutes, **options):
        db = self.org.database
        with Transaction(db, db.admin_id).running() as txn:
            for key in ids:
                due_ms = self.start_ms + int(minutes * MINUTE_MS)
                self.org.scheduler.waiting.put(txn, "reminder", "Remind", "Later", key, due_ms, **options)


def test_entries_of_one_minute_run_together_in_batches_under_async_limits():
    queue = Reminders()
    ids = queue.accounts(5)
    queue.put(ids[:2], 9.2, size=3)
    queue.put(ids[2:4], 9.9, size=3)
    queue.put(ids[4:], 10.1, size=3)
    queue.org.advance("1h")
    assert queue.batches == [(10, ids[:3]), (10, ids[3:4]), (11, ids[4:])]
    assert queue.org.trace.transactions[-1].usage.maxima[Limit.QUERIES] == 200


def test_an_entry_moves_and_is_cancelled_also_by_a_cascade_that_is_undone():
    queue = Reminders()
    moved, cancelled, parent = queue.accounts(3)
    (child,) = queue.org.insert("Contact", [{"LastName": "C", "AccountId": parent}])
    queue.put([moved, cancelled, child], 10)
    queue.put([moved], 20)
    queue.org.scheduler.waiting.cancel("reminder", "Remind", "Later", cancelled)
    queue.org.delete([parent])
    queue.org.undelete([parent])
    queue.org.advance("1h")
    assert queue.batches == [(20, [moved])]


def test_a_failed_entry_is_retried_four_times_and_does_not_hold_up_the_others():
    queue = Reminders()
    bad, good = queue.accounts(2)
    queue.bad.add(bad)
    queue.put([bad, good], 10)
    queue.org.advance("1d")
    assert queue.batches == [(10, [good])]
    assert [minute for minute, keys in queue.attempts if bad in keys] == [10, 25, 55, 115, 235]
    assert [note.kind for note in queue.org.trace.notes] == [NoteKind.AUTOMATION_LOST]


def test_entries_over_the_allowance_wait():
    queue = Reminders(allowance=lambda: 2, allowance_ms=HOUR_MS)
    ids = queue.accounts(3)
    queue.put(ids, 10)
    queue.org.advance("2h")
    assert queue.batches == [(10, ids[:2]), (71, ids[2:])]


def test_an_entry_rolls_back_with_its_transaction():
    queue = Reminders()
    db, (key,) = queue.org.database, queue.accounts(1)
    with pytest.raises(PlatformError), Transaction(db, db.admin_id).running() as txn:
        queue.org.scheduler.waiting.put(txn, "reminder", "Remind", "Now", key, None)
        raise PlatformError("stop")
    queue.org.advance("1h")
    assert queue.batches == []


def test_an_inactive_user_gives_way_to_the_default_workflow_user():
    queue = Reminders()
    user_id = queue.org.create_user("Pat Lee")
    queue.put(queue.accounts(1), 10, user_id=user_id)
    queue.org.update("User", [{"Id": user_id, "IsActive": False}])
    queue.org.advance("1h")
    assert queue.org.trace.transactions[-1].user_id == queue.org.database.admin_id
    assert len(queue.batches) == 1


def test_a_saved_org_goes_on(tmp_path):
    before = Reminders()
    ids = before.accounts(2)
    before.put(ids, 10)
    before.org.save(tmp_path / "org.duckdb")
    after = Reminders(Org.open(tmp_path / "org.duckdb"))
    after.org.advance("1h")
    assert after.batches == [(10, ids)]
