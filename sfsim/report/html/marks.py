"""What the timeline marks: each transaction, and each event around them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sfsim.analysis.causes import causes
from sfsim.analysis.checks.check import grouped
from sfsim.analysis.firings import Missed
from sfsim.clock import from_ms
from sfsim.report.html.stretch import Stretch
from sfsim.trace import NoteKind, TransactionTrace
from sfsim.words import counted, with_few_ids


class Kind(StrEnum):
    """In the order in which they are drawn. assets/timeline.js gives each its shape."""

    RAN = "Ran"
    DEPLOYMENT = "Deployment"
    REFUSED = "Deployment refused"
    REFRESH = "Refresh"
    FAULT = "Fault"
    CLOCK_CHANGE = "Clock change"
    SCHEDULED = "Scheduled"
    ABORTED = "Aborted"
    HELD_UP = "Held up"
    MISSED = "Missed firing"
    SWALLOWED = "Swallowed an error"
    FAILED = "Failed"


_NOTE_KINDS = {
    NoteKind.DEPLOYMENT: Kind.DEPLOYMENT,
    NoteKind.DEPLOYMENT_REFUSED: Kind.REFUSED,
    NoteKind.DEPLOYMENT_FAILED: Kind.REFUSED,
    NoteKind.REFRESH: Kind.REFRESH,
    NoteKind.FAULT: Kind.FAULT,
    NoteKind.FAULT_OVER: Kind.FAULT,
    NoteKind.FAULT_MISSED: Kind.FAULT,
    NoteKind.SCHEDULED: Kind.SCHEDULED,
    NoteKind.ABORTED: Kind.ABORTED,
    NoteKind.BATCH_CUT_SHORT: Kind.ABORTED,
}
_OF_MISSED_FIRINGS = (NoteKind.FIRING_SKIPPED, NoteKind.CLOCK_CHANGE, NoteKind.INACTIVE_USER)


class Mark(NamedTuple):
    kind: Kind
    start_ms: int
    end_ms: int
    text: str
    transaction: TransactionTrace | None = None
    missed: Missed | None = None

    def start(self, zone: ZoneInfo) -> datetime:
        return self.missed.due(zone) if self.missed else from_ms(self.start_ms).astimezone(zone)


def transaction_marks(traces: Sequence[TransactionTrace]) -> Iterator[Mark]:
    errors = {id(trace): cause.error for cause in reversed(causes(traces)) for trace in cause.transactions}
    for trace in traces:
        error = errors.get(id(trace), "")
        kind = Kind.FAILED if trace.failure else Kind.SWALLOWED if error else Kind.RAN
        text = with_few_ids(str(trace.failure)) if trace.failure else error
        yield Mark(kind, trace.start_ms, trace.end_ms, text, trace)


def event_marks(stretch: Stretch) -> list[Mark]:
    missed = [missed_mark([each]) for each in stretch.missed]
    return sorted([*_notes(stretch), *_clock_changes(stretch), *missed], key=lambda mark: mark.start_ms)


def missed_runs(missed: Sequence[Missed]) -> list[Mark]:
    """One for all the firings that a schedule missed for one reason."""
    return [missed_mark(own) for own in grouped(missed, lambda each: (each.schedule, each.why)).values()]


def missed_mark(missed: Sequence[Missed]) -> Mark:
    first, what = missed[0], f"missed {counted(len(missed), 'firing')}" if missed[1:] else "did not fire"
    return Mark(
        Kind.MISSED, first.at_ms, missed[-1].at_ms, f'"{first.schedule}" {what}: {first.why}', missed=first
    )


def _notes(stretch: Stretch) -> Iterator[Mark]:
    ends = {note.subject: note.at_ms for note in stretch.notes if note.kind is NoteKind.FAULT_OVER}
    begun = {note.subject for note in stretch.notes if note.kind is NoteKind.FAULT}
    for note in stretch.notes:
        kind = _NOTE_KINDS.get(note.kind, Kind.HELD_UP)
        if note.kind is NoteKind.FAULT:
            yield Mark(kind, note.at_ms, ends.get(note.subject, note.at_ms), note.text)
        elif note.kind is NoteKind.DOWNTIME:
            yield Mark(kind, note.at_ms, min(note.at_ms + note.wait_ms, stretch.end_ms), note.text)
        elif note.kind is NoteKind.FAULT_OVER:
            if note.subject not in begun:
                yield Mark(kind, stretch.start_ms, note.at_ms, f"{note.text}, which began earlier")
        elif note.kind not in _OF_MISSED_FIRINGS:
            yield Mark(kind, note.at_ms, note.at_ms, note.text)


def _clock_changes(stretch: Stretch) -> Iterator[Mark]:
    for before, after in pairwise(stretch.offsets):
        way = "forward" if after.ahead_ms > before.ahead_ms else "back"
        text = f"The clocks go {way}, from {before.name} to {after.name}"
        yield Mark(Kind.CLOCK_CHANGE, after.from_ms, after.from_ms, text)
