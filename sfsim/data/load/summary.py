"""What a load did."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sfsim.data.history import HistorySummary


@dataclass(frozen=True)
class LoadedFile:
    """The rows of one object that came from one file."""

    file: str
    object: str
    added: int
    updated: int


@dataclass(frozen=True)
class LoadSummary:
    files: list[LoadedFile]
    notes: list[str]  # all that was missing, added, assumed or left out
    history: "HistorySummary | None" = None  # if the files had schedules, jobs or logs

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def updated(self) -> int:
        return sum(file.updated for file in self.files)
