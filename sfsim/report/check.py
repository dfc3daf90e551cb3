"""The result of `sfsim check`: one row for each job, the worst first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from sfsim.check.results import SOME_NEVER_RAN, BreakingPoint, JobCheck, JobKind, Location, Verdict
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.limits.meter import PLATFORM
from sfsim.report.caveats import disclosure_lines
from sfsim.report.document import Line, Part, Report, Status, Table, Tone
from sfsim.words import counted, some_of

_TONES = {Verdict.FAILS: Tone.BAD, Verdict.LOW_HEADROOM: Tone.WARNING}
_VERBS = {  # for one job, and for several
    Verdict.FAILS: ("fails", "fail"),
    Verdict.LOW_HEADROOM: ("has low headroom", "have low headroom"),
    Verdict.NOT_RUN: ("was not run", "were not run"),
    Verdict.PARTIAL: ("ran in part", "ran in part"),
    Verdict.PASSES: ("passes", "pass"),
}
_FAR_RECORDS = 10_000_000  # Beyond this, every batch job meets one of the platform's own limits.
_LATER_SHOWN = 3
_FLOW = "Flow "


def check_report(jobs: Sequence[JobCheck]) -> Report:
    status = check_status([job.verdict for job in jobs])
    return Report({"jobs": [job_data(job) for job in jobs]}, _parts(jobs), status is None, status)


def check_status(verdicts: Sequence[Verdict]) -> Status | None:
    if Verdict.FAILS in verdicts or Verdict.LOW_HEADROOM in verdicts:
        return Status.FAILED
    return Status.UNSUPPORTED if Verdict.PARTIAL in verdicts or Verdict.NOT_RUN in verdicts else None


def job_data(job: JobCheck) -> dict[str, Any]:
    return {
        "name": job.name,
        "kind": job.kind.value,
        "verdict": job.verdict.value,
        "size": job.size,
        "recommended": job.recommended,
        "error": job.error,
        "file": job.file,
        "line": job.line,
        "place": job.location.name if job.location else None,
        "called_from": asdict(job.called_from) if job.called_from else None,
        "limit": job.limit,
        "used": job.used,
        "maximum": job.maximum,
        "started_by": job.started_by,
        "size_from": job.size_from,
        "data_from": list(job.data_from),
        "starts": list(job.starts),
        "unreached": [asdict(each) for each in job.unreached],
        "breaks_at": [_break_data(each) for each in job.breaks_at],
        "points": [asdict(each) for each in job.points],
        **job.disclosure.as_data(),
    }


def _break_data(found: BreakingPoint) -> dict[str, Any]:
    where = found.location
    return {
        "what": found.what,
        "count": found.count,
        "limit": found.limit,
        "confirmed": found.confirmed,
        "file": where.file if where else None,
        "line": where.line if where else None,
        "actual": found.actual,
        "reached_on": found.reached_on.isoformat() if found.reached_on else None,
        "query_limit": found.query_limit,
    }


def location_text(location: Location) -> str:
    """A file and line or, for a flow, the element, which is how people know it."""
    if location.name.startswith(_FLOW) or not location.line:
        return location.name
    return f"{PurePath(location.file).name}:{location.line}"


def locations_text(locations: Sequence[Location], shown: int = 6) -> str:
    """It names each file or flow once, as in "Job.cls:5, 9; Helper.cls:2"."""
    groups: dict[str, list[str]] = {}
    for each in locations[:shown]:
        owner, mark, part = location_text(each).partition(", " if each.name.startswith(_FLOW) else ":")
        groups.setdefault(owner + mark.replace(",", ":"), []).append(part)
    more = f" and {len(locations) - shown:,} more" if len(locations) > shown else ""
    return "; ".join(owner + ", ".join(parts) for owner, parts in groups.items()) + more


def _cause_text(found: BreakingPoint) -> str:
    place = location_text(found.location) if found.location else None
    return f"{found.limit} at {place}" if place and place != PLATFORM[0] else found.limit


def _known_by(found: BreakingPoint) -> str:
    return "confirmed by a run" if found.confirmed else "projected"


def break_text(found: BreakingPoint) -> str:
    text = f"at {found.count:,} {found.what}: {_cause_text(found)} ({_known_by(found)})."
    if found.query_limit:
        return f"Its query has LIMIT {found.query_limit:,}. Without that, it would break {text}"
    text = f"Breaks {text}"
    if found.actual is None:
        return text
    when = f", and will get there about {found.reached_on}" if found.reached_on else ""
    return f"{text} Your org has {found.actual:,}{when}."


def _parts(jobs: Sequence[JobCheck]) -> Iterator[Part]:
    if not jobs:
        yield "There are no jobs here: no batch, schedulable or queueable class, and no scheduled flow."
        return
    yield jobs_table(jobs)
    yield ""
    disclosure = Disclosure().plus(each for job in jobs for each in job.disclosure.unknowns)
    yield from disclosure_lines(disclosure)
    if disclosure.unknowns:
        yield ""
    counts = Counter(job.verdict for job in jobs)
    summary = ", ".join(f"{n:,} {_VERBS[each][n > 1]}" for each in Verdict if (n := counts[each]))
    yield Line(f"{counted(len(jobs), 'job')}: {summary}.", Tone.HEADING)


def jobs_table(jobs: Sequence[JobCheck]) -> Table:
    return Table(
        ("Job", "Verdict", "Size", "Safe size", "Nearest limit"),
        [_row(job) for job in jobs],
        numeric=(2, 3),
        details=[list(_details(job)) for job in jobs],
    )


def _row(job: JobCheck) -> list[str]:
    sizes = (f"{size:,}" if size else "" for size in (job.size, job.recommended))
    nearest = f"{job.limit}: {job.used:,} of {job.maximum:,}" if job.limit else ""
    return [job.name, job.verdict.value, *sizes, nearest]


def job_sentences(job: JobCheck) -> list[str]:
    """The job's details as sentences, for formats that have no table."""
    sizes = [f"Batch size {job.size:,}; the safe size is {job.recommended:,}."] if job.recommended else []
    return [*sizes, *(f"{line.text.removesuffix('.')}." for line in _details(job))]


def _details(job: JobCheck) -> Iterator[Line]:
    if job.error and job.error != SOME_NEVER_RAN:  # The list of those lines says it better.
        where = f"{location_text(job.location)}: " if job.location else ""
        yield Line(f"{where}{job.error}", _TONES.get(job.verdict, Tone.PLAIN), indent=2)
    if job.called_from:
        yield Line(f"Called from {location_text(job.called_from)}.", indent=2)
    if job.verdict in _TONES and job.kind is JobKind.BATCH:
        remedy = "" if job.recommended else " No smaller size helps."
        yield Line(f"Its size comes from {job.size_from}.{remedy}", indent=2)
    if job.unreached:
        yield Line(f"Never ran: {locations_text(job.unreached)}.", indent=2)
    if job.starts:
        yield Line(f"Starts {some_of(job.starts)}.", indent=2)
    for first, *later in breaks_by_volume(job.breaks_at):
        yield Line(break_text(first), indent=2)
        for found in later[:_LATER_SHOWN]:
            yield Line(f"Then at {found.count:,}: {_cause_text(found)} ({_known_by(found)}).", indent=4)
        if more := later[_LATER_SHOWN:]:
            yield Line(f"Then on {counted(len(more), 'more line')}, which --report shows.", indent=4)


def breaks_by_volume(breaks: Sequence[BreakingPoint]) -> list[list[BreakingPoint]]:
    """Groups by volume, and keeps the first breaking point and then the first for each other line.

    The JSON has them all.
    """
    volumes: dict[str, list[BreakingPoint]] = {}
    for found in sorted(breaks, key=lambda each: each.count):
        if earlier := volumes.get(found.what):
            if found.location and all(each.location != found.location for each in earlier):
                earlier.append(found)
        elif found.location or found.count < _FAR_RECORDS or found.actual is not None:
            volumes[found.what] = [found]
    return list(volumes.values())
