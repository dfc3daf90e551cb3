"""Date literals. Each stands for a range of days in the running user's calendar."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from sfsim.schema.values import YEARS

_MONTHS_IN = {"MONTH": 1, "QUARTER": 3, "YEAR": 12, "FISCAL_QUARTER": 3, "FISCAL_YEAR": 12}
_UNITS = "|".join(("DAY", "WEEK", *_MONTHS_IN))
_COUNTED = re.compile(rf"(?:(LAST|NEXT)_N_({_UNITS})S|N_({_UNITS})S_AGO):([0-9]+)")
_NEAR = {"LAST": -1, "THIS": 0, "NEXT": 1}
# One day beyond what a field can hold, at each end.
_EARLIEST, _LATEST = date(YEARS.start - 1, 12, 30).toordinal(), date(YEARS.stop, 1, 3).toordinal()

# The first day of the week by country, after the Unicode CLDR. Elsewhere it is Monday.
_SUNDAY_FIRST = (
    "AG AS BD BR BS BT BW BZ CA CO DM DO ET GT GU HK HN ID IL IN JM JP KE KH KR LA MH MM MO MT MX MZ "
    "NI NP PA PE PH PK PR PT PY SA SG SV TH TT TW UM US VE VI WS YE ZA ZW"
)
_SATURDAY_FIRST = "AF BH DJ DZ EG IQ IR JO KW LY OM QA SD SY"
_FIRST_WEEKDAYS = dict.fromkeys(_SUNDAY_FIRST.split(), 6) | dict.fromkeys(_SATURDAY_FIRST.split(), 5)


@dataclass(frozen=True, slots=True)
class Period:
    """The units from `first` up to, but not including, `stop`. The unit that contains today is 0."""

    unit: str
    first: int
    stop: int


NAMED_PERIODS = {
    "YESTERDAY": Period("DAY", -1, 0),
    "TODAY": Period("DAY", 0, 1),
    "TOMORROW": Period("DAY", 1, 2),
    "LAST_90_DAYS": Period("DAY", -90, 1),
    "NEXT_90_DAYS": Period("DAY", 1, 91),
    **{
        f"{word}_{unit}": Period(unit, n, n + 1)
        for word, n in _NEAR.items()
        for unit in ("WEEK", *_MONTHS_IN)
    },
}


def period_named(literal: str) -> Period | None:
    match = _COUNTED.fullmatch(literal.upper())
    if not match:
        return NAMED_PERIODS.get(literal.upper())
    direction, unit, count = match[1], match[2] or match[3], int(match[4])
    if direction == "LAST":
        return Period(unit, -count, 1 if unit == "DAY" else 0)  # only LAST_N_DAYS includes the present
    return Period(unit, 1, count + 1) if direction else Period(unit, -count, 1 - count)


@dataclass(frozen=True, slots=True)
class Calendar:
    now: datetime
    zone: ZoneInfo
    locale: str
    fiscal_start_month: int
    fiscal_year_named_by_start: bool

    def first_day(self, unit: str, offset: int) -> date:
        """Return the first day of the unit that is `offset` units from the current one."""
        today = self.now.astimezone(self.zone).date()
        if unit == "DAY":
            ordinal = today.toordinal() + offset
        elif unit == "WEEK":
            first_weekday = _FIRST_WEEKDAYS.get(self.locale.partition("_")[2][:2], 0)
            ordinal = today.toordinal() - (today.weekday() - first_weekday) % 7 + 7 * offset
        else:
            length = _MONTHS_IN[unit]
            shift = self.fiscal_start_month - 1 if unit.startswith("FISCAL") else 0
            months = today.year * 12 + today.month - 1
            year, month = divmod(months - (months - shift) % length + offset * length, 12)
            ordinal = date(min(max(year, 1), date.max.year), month + 1, 1).toordinal()
        return date.fromordinal(min(max(ordinal, _EARLIEST), _LATEST))

    def first_moment(self, unit: str, offset: int) -> datetime:
        return datetime.combine(self.first_day(unit, offset), time(), self.zone).astimezone(UTC)
