"""What a schedule's jobs do that can affect other jobs."""

from dataclasses import dataclass, field

ANY_FIELD = "*"  # Stands for all fields, when a record is added or deleted, or a formula is read.
SAFETY_FACTOR = 2  # Estimates may be out by this factor, either way.


@dataclass
class Footprint:
    """The most that was seen in any of its runs. Times are estimates at the org's own costs."""

    runs: int = 0
    duration_ms: int = 0  # Includes the jobs that it starts, but not its waits for other schedules.
    # Bit n is set if it may be at work n minutes after it fires, with room for wrong estimates.
    minutes: int = 1
    longest_transaction_ms: int = 0
    slots: int = 0  # how many of its batch jobs run at once
    selects: bool = False  # It has a batch job or a scheduled flow.
    selected: int = 0
    is_replayed: bool = False
    locked: set[str] = field(default_factory=set)
    # The class and Id of each record in a chunk.
    in_chunks: set[tuple[str, str]] = field(default_factory=set)
    read_ids: set[str] = field(default_factory=set)
    written_ids: set[str] = field(default_factory=set)
    read_fields: set[tuple[str, str]] = field(default_factory=set)  # objects and fields
    written_fields: set[tuple[str, str]] = field(default_factory=set)
    # Objects that it reads without listing their records, as in an aggregate or through a lookup.
    read_whole: set[str] = field(default_factory=set)
    starts_ms: set[int] = field(default_factory=set)

    @property
    def is_idle(self) -> bool:
        """It looked for records and found none, so its duration says nothing."""
        if self.selects:
            return not self.selected
        return bool(self.read_fields) and not (self.read_ids or self.read_whole or self.written_ids)

    def add(self, other: "Footprint") -> None:
        self.runs += other.runs
        self.minutes |= other.minutes
        for name, value in vars(other).items():
            if isinstance(value, set):
                getattr(self, name).update(value)
            elif name not in ("runs", "minutes"):
                setattr(self, name, max(getattr(self, name), value))
