"""What a load did."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sfsim.words import some_of

if TYPE_CHECKING:
    from sfsim.data.history import HistorySummary

_LISTED_MAX = 8
_QUOTED_MAX = 60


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


def listed(names: Collection[object]) -> str:
    return some_of(list(names), _LISTED_MAX)


def quoted(text: str) -> str:
    """Text from a file, short and without control characters."""
    return repr(text if len(text) <= _QUOTED_MAX else f"{text[:_QUOTED_MAX]}...")
