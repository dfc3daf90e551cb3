"""The use of the org-wide limits over time."""

from collections.abc import Callable, Iterator
from operator import attrgetter

from sfsim.analysis.checks.check import NEAR_PERCENT
from sfsim.limits.allowances import ACTIVE_BATCHES_MAX, FLEX_QUEUE_MAX
from sfsim.report.html.limits import Gauge
from sfsim.report.html.thinning import highest
from sfsim.report.html.trace_slice import TraceSlice
from sfsim.trace import OrgUsage

_POINTS_MAX = 300


def org_use(trace_slice: TraceSlice) -> list[Gauge]:
    """Charts of the org-wide limits that were used at all. A short run has too few samples for any."""
    return list(_gauges(trace_slice)) if len(trace_slice.usage) > 2 else []


def _gauges(trace_slice: TraceSlice) -> Iterator[Gauge]:
    allowed = trace_slice.org.settings.allowances
    for label, field, maximum in (
        ("Scheduled jobs", "scheduled_jobs", allowed.scheduled_jobs),
        ("Async executions in 24 hours", "async_executions", allowed.daily_async_executions),
        ("Data storage (KB)", "storage_kb", allowed.data_storage_kb),
        ("Batch jobs running", "active_batches", ACTIVE_BATCHES_MAX),
        ("Flex queue", "held_batches", FLEX_QUEUE_MAX),
    ):
        points = _points(trace_slice.usage, attrgetter(field))
        if peak := max(used for _, used in points):
            chart = {"type": "orgUse", "axis": trace_slice.axis, "points": points, "maximum": maximum}
            yield Gauge(label, peak, maximum, peak > maximum, peak * 100 > maximum * NEAR_PERCENT, chart)


def _points(samples: list[OrgUsage], used: Callable[[OrgUsage], int]) -> list[tuple[int, int]]:
    """Thins the samples, keeping the highs, the lows and both ends."""
    at_ms = attrgetter("at_ms")
    highs = highest(samples, _POINTS_MAX, at_ms, used)
    lows = highest(samples, _POINTS_MAX, at_ms, lambda sample: -used(sample))
    return sorted({(sample.at_ms, used(sample)) for sample in (samples[0], *highs, *lows, samples[-1])})
