"""Something that an experienced operator would notice."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"  # work was lost
    WARNING = "warning"  # work is at risk


@dataclass(frozen=True)
class Finding:
    """Repeats are one finding. Times are in the org's zone."""

    kind: str  # a key of FINDING_KINDS; scenarios name it
    severity: Severity
    subject: str  # the class, schedule, user or limit that it is about
    summary: str
    evidence: tuple[str, ...]
    remedy: str
    first: datetime
    last: datetime
    count: int = 1
    times_ms: tuple[int, ...] = field(default=(), repr=False)  # of its repeats, for the report's timeline
    # These two are for collisions: both classes, or one that failed on a lock, and the schedules behind them.
    colliding: tuple[str, ...] = field(default=(), repr=False)
    schedules: tuple[str, ...] = field(default=(), repr=False)
