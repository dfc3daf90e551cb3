"""The tuning curve: each limit's peak at each batch size."""

from dataclasses import dataclass, replace

from sfsim.analysis.peaks import is_limit_of_one
from sfsim.analysis.tuning import Tuning
from sfsim.report.batch import limit_label
from sfsim.report.document import Part, Table
from sfsim.report.html.limits import JobLimits, job_limits
from sfsim.report.html.trace_slice import Chart, by_job
from sfsim.report.tuning import trials_table, tuning_report

_CURVES_MAX = 4


@dataclass(frozen=True)
class TuningView:
    class_name: str
    chart: Chart | None
    parts: list[Part]  # The terminal's report, without its heading.
    size: int  # The recommended size, or else the last one tried.
    jobs: list[JobLimits]  # The usage at that size.


def tuning_view(tuning: Tuning, points_max: int) -> TuningView:
    shown = tuning.proof or tuning.trials[-1]
    run = shown.review.run
    _, *parts = tuning_report(tuning).parts
    table = trials_table(tuning.trials)
    parts = [_as_in_the_chart(table, tuning) if part == table else part for part in parts]
    jobs = job_limits(by_job(run.transactions), None, points_max, 100 - tuning.headroom)
    return TuningView(run.class_name, _curve(tuning), parts, shown.size, jobs)


def _as_in_the_chart(table: Table, tuning: Tuning) -> Table:
    """The smallest size first, and the recommended one marked."""
    rows = [
        (*row[:-1], f"{row[-1]}: use this") if trial is tuning.proof else row
        for trial, row in zip(tuning.trials, table.rows, strict=True)
    ][::-1]
    marked = [place for place, trial in enumerate(reversed(tuning.trials)) if trial is tuning.proof]
    return replace(table, rows=rows, marked=marked)


def _curve(tuning: Tuning) -> Chart | None:
    trials = tuning.trials[::-1]
    peaks = [(place, trial, peak) for place, trial in enumerate(trials) for peak in trial.review.peaks]
    telling = [p for _, _, p in peaks if p.breached or not is_limit_of_one(p.transaction.usage, p.limit)]
    telling.sort(key=lambda peak: (peak.breached, peak.share), reverse=True)
    curves = [
        {
            "label": limit_label(limit),
            "points": [
                (place, peak.used, peak.maximum, peak.breached, trial.complete)
                for place, trial, peak in peaks
                if peak.limit is limit
            ],
        }
        for limit in list(dict.fromkeys(peak.limit for peak in telling))[:_CURVES_MAX]
    ]
    chart = {
        "type": "tuning",
        "sizes": [trial.size for trial in trials],
        "recommended": tuning.recommended,
        "line": 100 - tuning.headroom,
        "curves": curves,
    }
    return chart if curves else None
