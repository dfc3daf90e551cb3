"""TimeZone."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import available_timezones

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.dates.arithmetic import in_zone
from sfsim.clock import from_ms, platform_zone_name, zone_named
from sfsim.errors import Unsupported

_OFFSET_ID = re.compile(r"GMT([+-])([01]?[0-9]|2[0-3])(?::?([0-5][0-9]))?")
_JAVA_ALIASES = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
}
GMT = timezone(timedelta(0), "GMT")
_zone_names = cache(available_timezones)


@dataclass(frozen=True)
class TimeZone:
    id: str

    def __str__(self) -> str:
        return self.id

    @property
    def rules(self) -> tzinfo:
        if self.id == "GMT":
            return GMT
        if parts := _OFFSET_ID.fullmatch(self.id):
            offset = timedelta(hours=int(parts[2]), minutes=int(parts[3]))
            return timezone(-offset if parts[1] == "-" else offset, self.id)
        return zone_named(_JAVA_ALIASES.get(self.id, self.id))


declare("System.TimeZone", python=TimeZone)
apex("String TimeZone.getID()")(str)


@apex("static TimeZone UserInfo.getTimeZone()")
def users_time_zone(rt: Runtime) -> TimeZone:
    return TimeZone(platform_zone_name(rt.user.zone.key))


@apex("static TimeZone TimeZone.getTimeZone(String)")
def get_time_zone(name: str) -> TimeZone:
    """As in Java, a name that is not known means GMT."""
    if parts := _OFFSET_ID.fullmatch(name):
        return TimeZone(f"GMT{parts[1]}{parts[2]:0>2}:{parts[3] or '00'}")
    return TimeZone(name if name in _JAVA_ALIASES or name in _zone_names() else "GMT")


def offset_text(local: datetime, separator: str) -> str:
    digits = f"{local:%z}"
    return f"{digits[:3]}{separator}{digits[3:5]}"


def short_name(local: datetime) -> str:
    name = local.tzname() or ""
    if not name[0].isalpha():
        raise Unsupported(f"the abbreviation of the time zone {local.tzinfo}")
    return name


def long_name(local: datetime) -> str:
    from babel.dates import get_timezone_name

    if isinstance(local.tzinfo, timezone):
        return "Greenwich Mean Time" if local.tzinfo is GMT else short_name(local)
    # `dst()` will not do, because the time zone database treats Ireland's winter as its daylight saving time.
    least = min(
        local.replace(month=month, day=1).utcoffset() or timedelta(0) for month in (1, local.month, 7)
    )
    is_summer = (local.utcoffset() or timedelta(0)) > least
    return get_timezone_name(local, locale="en_US", zone_variant="daylight" if is_summer else "standard")


@apex("Integer TimeZone.getOffset(Datetime)")
def get_offset(zone: TimeZone, moment: datetime) -> int:
    return (in_zone(moment, zone.rules).replace(tzinfo=UTC) - moment) // timedelta(milliseconds=1)


@apex("String TimeZone.getDisplayName()")
def get_display_name(rt: Runtime, zone: TimeZone) -> str:
    local = in_zone(from_ms(rt.txn.now_ms), zone.rules)
    return f"(GMT{offset_text(local, ':')}) {long_name(local)} ({zone})"
