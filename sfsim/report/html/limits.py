"""Each job's use of each limit, transaction by transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sfsim.analysis.causes import has_errors
from sfsim.analysis.checks.check import NEAR_PERCENT
from sfsim.analysis.peaks import Peak, is_limit_of_one, lacks_headroom, limits_used
from sfsim.limits.table import Context, Limit
from sfsim.report.batch import limit_label
from sfsim.report.html.thinning import highest
from sfsim.report.html.trace_slice import Chart, Jobs
from sfsim.trace import TransactionTrace

Place = Callable[[TransactionTrace], int]  # A transaction's position on the horizontal axis.

_POINTS = range(12, 301)  # The fewest and most points that one chart may be thinned to.


@dataclass(frozen=True)
class Gauge:
    """A limit, the most that was used of it, and a chart of its use."""

    label: str
    used: int
    maximum: int
    is_over: bool
    is_near: bool
    chart: Chart

    @property
    def share(self) -> float:
        return self.used / (self.maximum or 1)


@dataclass(frozen=True)
class JobLimits:
    name: str
    transactions: int
    failed: int
    swallowed: int
    gauges: list[Gauge]  # The nearest limit comes first.
    is_thinned: bool


def job_limits(
    jobs: Jobs, axis: Chart | None, points_max: int, line: float = NEAR_PERCENT
) -> list[JobLimits]:
    """Each job's charts, the job nearest to a limit first. A single batch run is drawn by chunk."""
    uses = {name: _by_limit(traces) for name, traces in jobs.items()}
    charts = sum(map(len, uses.values())) or 1
    most = min(max(points_max // charts, _POINTS[0]), _POINTS[-1])
    found = []
    for name, traces in jobs.items():
        along = (_start_ms, axis) if axis and not _is_one_batch(traces) else _by_chunk(traces)
        gauges = [_gauge(limit, users, most, *along, line) for limit, users in uses[name].items()]
        failed = sum(trace.failure is not None for trace in traces)
        swallowed = sum(map(has_errors, traces)) - failed
        gauges.sort(key=_nearness, reverse=True)
        found.append(JobLimits(name, len(traces), failed, swallowed, gauges, len(traces) > most))
    return sorted(
        (job for job in found if job.gauges), key=lambda job: _nearness(job.gauges[0]), reverse=True
    )


def _nearness(gauge: Gauge) -> tuple[bool, bool, float]:
    return gauge.is_over, gauge.maximum > 1, gauge.share


def _by_limit(traces: Sequence[TransactionTrace]) -> dict[Limit, list[TransactionTrace]]:
    users: dict[Limit, list[TransactionTrace]] = {}
    for trace in traces:
        for limit in dict.fromkeys(limits_used(trace)):
            users.setdefault(limit, []).append(trace)
    return users


def _is_one_batch(traces: Sequence[TransactionTrace]) -> bool:
    job_id = traces[0].origin.job_id
    return all(trace.origin.context.is_in_chunks and trace.origin.job_id == job_id for trace in traces)


def _start_ms(trace: TransactionTrace) -> int:
    return trace.start_ms


def _by_chunk(traces: Sequence[TransactionTrace]) -> tuple[Place, Chart]:
    chunks = max(trace.origin.chunk or 0 for trace in traces)

    def place(trace: TransactionTrace) -> int:
        return chunks + 1 if trace.origin.context is Context.BATCH_FINISH else trace.origin.chunk or 0

    return place, {"chunks": chunks}


def _gauge(
    limit: Limit,
    traces: Sequence[TransactionTrace],
    most: int,
    place: Place,
    axis: Chart,
    line: float,
) -> Gauge:
    def height(trace: TransactionTrace) -> float:
        return trace.usage.share(limit) + (trace.usage.breached is limit)

    shown = [Peak(limit, trace) for trace in highest(traces, most, place, height)]
    peak = max(shown, key=lambda each: height(each.transaction))
    usage = peak.transaction.usage
    points = [
        (place(each.transaction), each.used, each.maximum, int(each.breached), _where(each.transaction))
        for each in shown
    ]
    if "chunks" in axis:  # The times let the chart follow the timeline's zoom.
        axis = {**axis, "times": [each.transaction.start_ms for each in shown]}
    chart = {"type": "limit", "axis": axis, "points": points, "line": line, "estimated": limit.estimated}
    is_near = lacks_headroom(usage, limit, 100 - line) and not is_limit_of_one(usage, limit)
    return Gauge(limit_label(limit), peak.used, peak.maximum, peak.breached, is_near, chart)


def _where(trace: TransactionTrace) -> int | str:
    return trace.origin.chunk or trace.origin.context.value
