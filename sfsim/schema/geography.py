"""Distances on the earth."""

from math import asin, cos, radians, sin, sqrt

Point = tuple[float, float]  # latitude and longitude, in degrees
EARTH_RADIUS = {"km": 6371.009, "mi": 3958.761}  # assumed: the mean radius


def distance(one: Point, other: Point, unit: str) -> float:
    """Return the distance by the haversine formula, which the Apex Reference names."""
    north, east, to_north, to_east = map(radians, (*one, *other))
    half_chord = (
        sin((to_north - north) / 2) ** 2 + cos(north) * cos(to_north) * sin((to_east - east) / 2) ** 2
    )
    return 2 * EARTH_RADIUS[unit] * asin(sqrt(min(1, abs(half_chord))))
