"""Location and Address. A query gives either as a dict of its components."""

from decimal import Decimal
from functools import partial
from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import null_pointer
from sfsim.apex.runtime.operators import to_double
from sfsim.errors import InvalidParameterValueException
from sfsim.schema.fields import ADDRESS_COMPONENTS
from sfsim.schema.geography import EARTH_RADIUS, distance

Place = dict[str, Any]

declare("System.Location")
declare("System.Address", python=dict, extends="Location")


def _component(name: str, place: Place) -> Any:
    value = place.get(name)
    return to_double(value) if isinstance(value, Decimal | int) else value


for _name in ADDRESS_COMPONENTS:
    _member = "Double Location" if _name in ("latitude", "longitude") else "String Address"
    _getter = f"get{_name[0].upper()}{_name[1:]}"
    apex(f"{_member}.{_name}", f"{_member}.{_getter}()")(partial(_component, _name))


@apex("static Location Location.newInstance(Decimal?, Decimal?)")
def new_location(latitude: Decimal | None, longitude: Decimal | None) -> Place:
    return {"latitude": latitude, "longitude": longitude}


@apex(
    "Double Location.getDistance(Location, String)",
    "static Double Location.getDistance(Location, Location, String)",
)
def get_distance(one: Place, other: Place, unit: str) -> float:
    if unit not in EARTH_RADIUS:
        raise InvalidParameterValueException(f"Invalid distance unit: {unit}. Valid unit: 'mi', 'km'")
    degrees = [place.get(name) for place in (one, other) for name in ("latitude", "longitude")]
    north, east, to_north, to_east = (null_pointer() if each is None else float(each) for each in degrees)
    return distance((north, east), (to_north, to_east), unit)
