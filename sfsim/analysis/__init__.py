"""Draws conclusions from an org's trace, which records every transaction that has run.

There are four ways in:

- `findings` (in `checks/`) lists the problems in a period, such as failed chunks or overlapping jobs.
- `review` describes one run of a batch job.
- `tune` runs a job at several batch sizes, on forks of the org, and recommends one.
- `timetable.suggest` finds new times for schedules that collide.

The results are plain data. `sfsim.report` turns them into text.
"""

from sfsim.analysis.checks import FINDING_KINDS, findings
from sfsim.analysis.finding import Finding, Severity
from sfsim.analysis.review import BatchReview, review
from sfsim.analysis.trial import Outcome, Trial
from sfsim.analysis.tuning import Tuning, tune

__all__ = [
    "FINDING_KINDS",
    "BatchReview",
    "Finding",
    "Outcome",
    "Severity",
    "Trial",
    "Tuning",
    "findings",
    "review",
    "tune",
]
