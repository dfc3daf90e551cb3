"""How a job's breaking point is drawn and worded."""

from sfsim.check.jobs import JobKind
from sfsim.check.results import BreakingPoint, JobCheck, Location, UsagePoint, Verdict
from sfsim.report.check import _cause_text
from sfsim.report.html.curves import curves, height_of

CHUNK, DML = "records in a chunk", "DML statements"


def test_the_line_meets_the_limit_at_the_break_and_not_at_the_run_that_was_stopped():
    points = tuple(
        UsagePoint(CHUNK, size, DML, used, 150) for size, used in ((10, 11), (100, 101), (200, 151))
    )
    breaks = (BreakingPoint(CHUNK, 150, DML, confirmed=False),)
    job = JobCheck(
        "Job", JobKind.BATCH, Verdict.FAILS, Location("", 0, "Job"), breaks_at=breaks, points=points
    )
    (curve,) = curves(job)
    (series,) = curve.series
    assert [dot.point.count for dot in series.measured] == [10, 100]
    assert series.projected == (curve.break_x, height_of(1))
    assert curve.has_stopped_run


def test_a_break_outside_the_users_code_names_no_place():
    found = BreakingPoint("records", 76_000, "Heap (bytes)", False, Location("", 0, "(platform)"))
    assert _cause_text(found) == "Heap (bytes)"
