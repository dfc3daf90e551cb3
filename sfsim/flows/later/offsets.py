"""Computing a time that is some minutes, hours, days or months before or after another."""

from calendar import monthrange
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from sfsim.clock import to_ms
from sfsim.flows.values import Fault

UNITS = ("minutes", "hours", "days", "months")


def unit_named(name: str) -> str | None:
    """Flows write a unit in any letter case, and also in the singular."""
    unit = f"{name.lower().removesuffix('s')}s"
    return unit if unit in UNITS else None


def offset_ms(base: date, amount: Decimal | int, unit: str, zone: ZoneInfo) -> int:
    """Assumed: a date means midnight in the org's time zone, and days follow that zone's calendar."""
    try:
        local = base.astimezone(zone) if isinstance(base, datetime) else datetime.combine(base, time(), zone)
        if unit == "months":
            year, month = divmod(local.year * 12 + local.month - 1 + int(amount), 12)
            return to_ms(local.replace(year, month + 1, min(local.day, monthrange(year, month + 1)[1])))
        length = timedelta(**{unit: float(amount)})
        return (
            to_ms(local + length) if unit == "days" else to_ms(local) + round(length.total_seconds() * 1000)
        )
    except (OverflowError, ValueError):
        raise Fault(f"The time that is {amount} {unit} from {base} isn't valid.") from None
