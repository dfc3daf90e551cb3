"""A job's use of its limits against one volume, laid out for an SVG drawing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, inf, log10

from sfsim.check.results import BreakingPoint, JobCheck, UsagePoint

WIDTH, HEIGHT = 480, 210
LEFT, RIGHT, TOP, BOTTOM = 42, 462, 12, 184  # the edges of the plot
_SHARE_MAX = 1.1  # A run is stopped at its limit, so nothing lies far above it.
_SERIES_MAX = 3
_SHARE_SHOWN_MIN = 0.01
_PEAK_SHOWN_MIN = 0.1


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    point: UsagePoint

    @property
    def is_over(self) -> bool:
        return self.point.used > self.point.maximum


@dataclass(frozen=True)
class Series:
    limit: str
    dots: list[Dot]
    projected: tuple[float, float] | None  # Where a straight line through its runs meets the limit.

    @property
    def measured(self) -> list[Dot]:
        """The dots that the solid line joins. A stopped run is left out, as it needed more than it shows."""
        return [dot for dot in self.dots if not dot.is_over]


@dataclass(frozen=True)
class Curve:
    what: str
    series: list[Series]
    ticks: list[tuple[float, str]]
    first_break: BreakingPoint | None  # The first that any of its series leads to.
    break_x: float

    @property
    def has_stopped_run(self) -> bool:
        return any(dot.is_over for each in self.series for dot in each.dots)

    @property
    def peak(self) -> float:
        """The largest share of a limit that it shows."""
        shares = [_share(dot.point) for each in self.series for dot in each.dots]
        return max(*shares, 1 if self.first_break else 0)


def height_of(share: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * min(share, _SHARE_MAX) / _SHARE_MAX, 1)


def curves(job: JobCheck) -> list[Curve]:
    """The job's charts, the highest first. One with little usage is drawn only if there is no other."""
    volumes = dict.fromkeys(point.what for point in job.points)
    found = sorted(filter(None, (_curve(job, what) for what in volumes)), key=lambda each: -each.peak)
    return [each for each in found if each.peak >= _PEAK_SHOWN_MIN] or found[:1]


def _curve(job: JobCheck, what: str) -> Curve | None:
    breaks = sorted((each for each in job.breaks_at if each.what == what), key=lambda each: each.count)
    tried = [point for point in job.points if point.what == what]
    # Every run is stopped at its limit, so the runs after the first failure would only draw a flat line.
    last = min((point.count for point in tried if _share(point) > 1), default=inf)
    by_limit = _growing((point for point in tried if point.count <= last), breaks)
    if not by_limit:
        return None
    first = next((each for each in breaks if each.limit in by_limit), None)
    counts = [point.count for points in by_limit.values() for point in points]
    ticks = _ticks(max(*counts, first.count if first else 1))

    def x_of(count: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * count / ticks[-1], 1)

    series = []
    for limit, points in by_limit.items():
        dots = [Dot(x_of(point.count), height_of(_share(point)), point) for point in points]
        passed = [dot.point.count for dot in dots if not dot.is_over]
        projected = None
        if first and first.limit == limit and passed and passed[-1] < first.count:
            projected = (x_of(first.count), height_of(1))
        series.append(Series(limit, dots, projected))
    labels = [(x_of(tick), _short(tick)) for tick in ticks]
    return Curve(what, series, labels, first, x_of(first.count) if first else 0)


def _share(point: UsagePoint) -> float:
    return point.used / (point.maximum or 1)


def _growing(points: Iterable[UsagePoint], breaks: Sequence[BreakingPoint]) -> dict[str, list[UsagePoint]]:
    """The points of each limit whose usage changes with the volume, starting with the nearest limit."""
    by_limit: dict[str, dict[int, UsagePoint]] = {}
    for point in sorted(points, key=lambda each: (each.count, _share(each))):
        by_limit.setdefault(point.limit, {})[point.count] = point
    broken = {each.limit for each in breaks}
    ranked = []
    for limit, by_count in by_limit.items():
        shares = [_share(point) for point in by_count.values()]
        if limit in broken or max(shares) > 1 or max(shares) - min(shares) >= _SHARE_SHOWN_MIN:
            ranked.append((limit in broken, max(shares), limit))
    return {limit: [*by_limit[limit].values()] for *_, limit in sorted(ranked, reverse=True)[:_SERIES_MAX]}


def _ticks(most: int) -> list[int]:
    """From 0, in up to five round steps."""
    power: int = 10 ** max(floor(log10(max(most, 1) / 5)), 0)
    step = next(each * power for each in (1, 2, 5, 10) if 5 * each * power >= most)
    return [step * n for n in range(max(ceil(most / step), 1) + 1)]


def _short(count: int) -> str:
    return f"{count / 1_000_000:g}M" if count >= 1_000_000 else f"{count:,}"
