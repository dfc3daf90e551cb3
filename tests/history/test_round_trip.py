"""A simulated week is exported, and replayed in an org that has none of its code."""

from collections import Counter
from datetime import timedelta

import pytest
from history.history_kit import export
from scheduler.kit import batch, nothing, queued, scheduled, taking
from support import org_with

from sfsim import Org
from sfsim.packages import PackageClass

ZONE = "America/New_York"


class Mailer(PackageClass):
    @classmethod
    def send(cls, txn):
        txn.cpu(500)


def busy_week():
    """Piled schedules, a chain of batches, queueables from chunks, a job that schedules itself, and users."""
    follow_up = queued(taking(2), name="FollowUp")
    second = batch(execute=taking(20), name="Second")
    first = batch(execute=taking(30), finish=lambda txn: txn.execute_batch(second(), 5), name="First")
    fanning = batch(execute=lambda txn, _: txn.enqueue(follow_up()), name="Fanning")
    piled = [batch(execute=taking(40), name=f"Piled{n}") for n in range(7)]
    hourly = batch(name="Sweep")

    def again(txn):
        if txn.cron_trigger_id:
            txn.abort_job(txn.cron_trigger_id)
            txn.execute_batch(poll(), 20)
        due = (txn.now + timedelta(minutes=170)).astimezone(txn.zone)
        txn.schedule(
            "Poll", f"{due.second} {due.minute} {due.hour} {due.day} {due.month} ? {due.year}", poller()
        )

    poll, poller = batch(name="PollBatch"), scheduled(again, "Poller")
    starts = {
        "0 0 22 ? * MON-FRI": (first, 2),
        "0 30 3 ? * SUN": (fanning, 2),
        "0 0 * * * ?": (hourly, 20),
        **{f"0 {n // 2} 1 * * ?": (job, 2) for n, job in enumerate(piled) if n % 2 == 0},
        **{f"1 {n // 2} 1 * * ?": (job, 2) for n, job in enumerate(piled) if n % 2},
    }
    schedulers = {
        cron: scheduled(lambda txn, job=job, size=size: txn.execute_batch(job(), size), f"Run{job.__name__}")
        for cron, (job, size) in starts.items()
    }
    schedulers["0 15 6 * * ?"] = scheduled(nothing, "Quiet")
    classes = [follow_up, second, first, fanning, *piled, hourly, poll, poller, Mailer, *schedulers.values()]
    org = org_with(*classes, timezone=ZONE)
    org.insert("Account", [{"Name": f"Account {n}"} for n in range(20)])
    for cron, job in schedulers.items():
        org.schedule(job.__name__, cron, job.__name__)
    with org.transaction() as txn:
        again(txn)
    for _ in range(7 * 4):
        org.advance("127m")
        with org.transaction() as txn:
            txn.call_future(Mailer.send)
        org.advance("233m")
    return org


def firings(org, standing, shift=timedelta()):
    shift_ms = shift.total_seconds() * 1000
    fired = (each for each in org.trace.transactions if each.origin.cron_trigger_id)
    return sorted((t.origin.schedule, t.start_ms + shift_ms) for t in fired if t.origin.schedule in standing)


def executions(org):
    return Counter(each.origin.class_name for each in org.trace.transactions if each.origin.job_id)


@pytest.mark.slow
def test_a_replayed_week_has_the_same_firings_and_use_of_the_allowance(tmp_path):
    real = busy_week()
    replay = Org(real.now)
    replay.load(export(real, tmp_path / "week"))
    assert replay.usage().async_executions == pytest.approx(real.usage().async_executions, rel=0.1)
    replay.advance("7d")

    standing = {each.name for each in real.schedules()} - {"Poll"}
    assert firings(replay, standing) == firings(real, standing, timedelta(days=7))
    seen, replayed = executions(real), executions(replay)
    assert replayed.keys() == seen.keys()
    for name, count in seen.items():
        assert replayed[name] == pytest.approx(count, rel=0.1), name
    assert replay.usage().async_executions == pytest.approx(real.usage().async_executions, rel=0.1)
    held = [max(each.held_batches for each in org.trace.org_usage) for org in (real, replay)]
    assert held[0] == held[1]
