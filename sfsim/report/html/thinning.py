"""Reduces a chart's points without losing its peaks."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Point = TypeVar("Point")


def highest(
    points: Sequence[Point], most: int, place: Callable[[Point], int], height: Callable[[Point], float]
) -> list[Point]:
    """The highest point in each of `most` equal intervals. The points must be sorted by `place`."""
    if len(points) <= most:
        return list(points)
    first = place(points[0])
    width = (place(points[-1]) - first) // most + 1
    best: dict[int, tuple[float, Point]] = {}
    for point in points:
        interval, own = (place(point) - first) // width, height(point)
        if interval not in best or own > best[interval][0]:
            best[interval] = own, point
    return [point for _, point in best.values()]
