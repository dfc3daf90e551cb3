"""What a load of the real org's schedules and jobs brought, and what that history shows."""

from collections.abc import Iterator, Sequence

from sfsim.analysis.finding import Finding, Severity
from sfsim.data.history.summary import HistorySummary, SeenClass
from sfsim.report.document import Line, Part, Table, Tone
from sfsim.report.findings import findings_parts, tally
from sfsim.words import counted, duration, moment, some_of

_CLASSES_SHOWN = 40
_TYPES = {"BatchApex": "batch", "Queueable": "queueable", "Future": "future", "ScheduledApex": "one-shot"}


def history_tables(history: HistorySummary) -> Iterator[Part]:
    """The tables of schedules and classes, each followed by an empty line."""
    if history.schedules:
        rows = [
            (each.name, each.class_name, each.expression, "replayed" if each.replayed else "real code")
            for each in history.schedules
        ]
        yield from (Table(("Schedule", "Class", "Expression", "Runs as"), rows), "")
    if history.classes:
        largest = sorted(history.classes, key=lambda each: -each.jobs * ((each.chunks or 0) + 1))
        shown = sorted(largest[:_CLASSES_SHOWN], key=lambda each: each.name.lower())
        headers = ("Class", "Type", "Jobs", "Usual chunks", "Usual time", "Started by")
        yield Table(headers, list(map(_class_row, shown)), (2, 3, 4))
        if more := len(largest) - len(shown):
            yield f"{counted(more, 'more class')}: --json lists them all."
        yield ""


def _class_row(seen: SeenClass) -> tuple[str, ...]:
    chunks = "-" if seen.chunks is None else f"{seen.chunks:,}"
    starters = [some_of(seen.started_by, 2)] if seen.started_by else []
    if seen.unscheduled or not starters:
        starters.append(f"{seen.unscheduled:,} by nothing known" if starters else "nothing known")
    time = duration(seen.work_ms) if seen.work_ms else "-"
    return seen.name, _TYPES[seen.type], f"{seen.jobs:,}", chunks, time, "; ".join(starters)


def history_verdict(history: HistorySummary, findings: Sequence[Finding]) -> Iterator[Part]:
    replayed = sum(each.replayed for each in history.schedules)
    schedules = f"{counted(len(history.schedules), 'schedule')} ({replayed:,} replayed)"
    if not (history.start and history.end):
        yield Line(f"The org has {schedules}, and no history of jobs.", Tone.WARNING)
        return
    span = f"from {moment(history.start)} to {moment(history.end)}"
    yield f"The org has {schedules}, and the history of {counted(history.jobs, 'job')} {span}."
    yield from findings_parts(findings)
    tone = Tone.BAD if any(each.severity is Severity.ERROR for each in findings) else Tone.WARNING
    yield from ("", Line(f"The history shows {tally(findings)}.", tone if findings else Tone.PLAIN))
    yield "`sfsim advance 7d --report week.html` rehearses a week of it."
