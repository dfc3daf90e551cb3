"""Time, which wraps around at midnight."""

from datetime import time
from functools import partial
from operator import attrgetter

from sfsim.apex.registry import apex
from sfsim.clock import DAY_MS, HOUR_MS, MINUTE_MS, from_ms


@apex("static Time Time.newInstance(Integer, Integer, Integer, Integer)")
def new_time(hour: int, minute: int, second: int, ms: int) -> time:
    return from_ms((hour * HOUR_MS + minute * MINUTE_MS + second * 1000 + ms) % DAY_MS).time()


@apex("Integer Time.millisecond()")
def millisecond(of_day: time) -> int:
    return of_day.microsecond // 1000


def _add(unit_ms: int, of_day: time, count: int) -> time:
    return new_time(of_day.hour, of_day.minute, of_day.second, millisecond(of_day) + unit_ms * count)


for _field in ("hour", "minute", "second"):
    apex(f"Integer Time.{_field}()")(attrgetter(_field))
for _unit, _ms in {"Hours": HOUR_MS, "Minutes": MINUTE_MS, "Seconds": 1000, "Milliseconds": 1}.items():
    apex(f"Time Time.add{_unit}(Integer)")(partial(_add, _ms))
