"""Where sfsim and another org agree, and where they do not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.remote.parity.answers import Answer, Comparison, Verdict
from sfsim.remote.parity.calibration import Fit
from sfsim.remote.parity.jobs import JobParity
from sfsim.remote.parity.probes import PROJECT_OBJECT, Probe
from sfsim.remote.parity.recording import Recording
from sfsim.report.document import Line, Part, Report, Status, Table, Tone
from sfsim.words import counted

_LINES_SHOWN, _CHARACTERS_SHOWN = 10, 600
_WORDS = {Verdict.AGREES: "Agree", Verdict.DIFFERS: "Differ", Verdict.NOT_RUN: "Could not run"}
_STATUSES = {Verdict.DIFFERS: Status.FAILED, Verdict.NOT_RUN: Status.UNSUPPORTED}  # the worst first


def probes_report(comparisons: Sequence[Comparison], notes: Sequence[str], *, is_sfsim: bool) -> Report:
    topics: dict[str, Counter[Verdict]] = {}
    for each in comparisons:
        topics.setdefault(each.name.partition("/")[0], Counter())[each.verdict] += 1
    rows = [(topic, *(str(counts[verdict]) for verdict in Verdict)) for topic, counts in topics.items()]
    table = Table(("Probes", *_WORDS.values()), rows, numeric=[1, 2, 3])
    return _report(comparisons, [table], notes, is_sfsim)


def job_report(found: JobParity) -> Report:
    agreed = [
        line
        for each in found.comparisons
        if each.verdict is Verdict.AGREES
        for line in (Line(f"Both orgs agree on {each.name}", Tone.GOOD), Line(_summary(each), indent=2))
    ]
    disclosure = Disclosure.of_runs(found.pulled.org.database.store)
    watched = f"Objects watched: {', '.join(found.watched)}." if found.watched else None
    notes = [note for note in (watched, *disclosure.sentences()) if note]
    if [each.name for each in found.comparisons] == ["chunks", "errors"]:
        notes.append("The job changed no record in either org, so this says little about its logic.")
    report = _report(found.comparisons, agreed, notes, found.is_sfsim)
    return replace(report, data={**report.data, "watched": found.watched, "left_out": disclosure.left_out})


def _caveats(is_sfsim: bool) -> Iterator[Line]:
    if is_sfsim:
        yield Line("The other org is sfsim too, so this shows nothing about Salesforce.", Tone.WARNING)


def _summary(each: Comparison) -> str:
    return each.note or "; ".join(each.local.shown)[:_CHARACTERS_SHOWN] or "none"


def _report(
    comparisons: Sequence[Comparison], overview: Sequence[Part], notes: Sequence[str], is_sfsim: bool
) -> Report:
    counts = Counter(each.verdict for each in comparisons)
    status = next((status for verdict, status in _STATUSES.items() if counts[verdict]), None)
    total = ", ".join(f"{word.lower()}: {counts[verdict]}" for verdict, word in _WORDS.items())
    parts: list[Part] = [part for each in comparisons for part in _details(each)]
    parts += [*overview, *notes, *_caveats(is_sfsim)]
    parts.append(Line(f"{total.capitalize()}.", Tone.BAD if status else Tone.GOOD))
    data = {verdict.value: counts[verdict] for verdict in Verdict}
    more = {"other_is_sfsim": is_sfsim, "notes": notes, "results": list(map(asdict, comparisons))}
    return Report({**data, **more}, parts, status=status)


def _details(each: Comparison) -> Iterator[Part]:
    if each.verdict is Verdict.AGREES:
        return
    differs = each.verdict is Verdict.DIFFERS
    yield Line(
        f"{each.name} {'differs' if differs else 'could not run'}", Tone.BAD if differs else Tone.WARNING
    )
    if each.claim:
        yield Line(f"{each.evidence}: {each.claim}", indent=2)
    if each.source:
        yield Line(f"source: {each.source}", indent=2)
    if each.note:
        yield Line(each.note, indent=2)
    if not (each.local.obstacle or each.other.obstacle or each.local == each.other == Answer()):
        ours, theirs = each.local.shown, each.other.shown
        first = next((n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), None)
        start = max((min(len(ours), len(theirs)) if first is None else first) - _LINES_SHOWN // 2, 0)
        yield from _answer("sfsim", ours, start)
        yield from _answer("other", theirs, start)
    yield ""


def _answer(who: str, lines: Sequence[str], start: int) -> Iterator[Line]:
    shown = [
        line if len(line) <= _CHARACTERS_SHOWN else f"{line[:_CHARACTERS_SHOWN]}..."
        for line in lines[start:][:_LINES_SHOWN]
    ]
    if hidden := len(lines) - len(shown):
        shown.append(f"({hidden:,} more, which --json lists)")
    for line in shown or ["(nothing)"]:
        yield Line(f"{who}: {line}", indent=2, wrap=False)


def list_report(probes: Sequence[Probe]) -> Report:
    parts: list[Part] = []
    for probe in probes:
        entry = probe.entry
        details = [
            f"{entry.evidence}: {entry.claim}",
            entry.source and f"source: {entry.source}",
            _needs(probe),
        ]
        parts += [Line(probe.name), *(Line(text, indent=2) for text in details if text)]
    portable = sum(not probe.entry.only_in_sfsim for probe in probes)
    parts.append(Line(f"{counted(len(probes), 'probe')}, of which {portable:,} can run on a real org."))
    return Report({"probes": list(map(_listed, probes))}, parts)


def _needs(probe: Probe) -> str:
    if probe.entry.only_in_sfsim:
        return f"only in sfsim: {probe.entry.only_in_sfsim}"
    options = {
        "--commit": probe.entry.commit,
        "the probe project": probe.needs_project,
        "--flows": probe.file.needs_flows,
    }
    needs = [name for name, is_needed in options.items() if is_needed]
    needs += (f"no {name} records" for name in probe.needs_empty if name != PROJECT_OBJECT)
    return f"needs: {', '.join(needs)}" if needs else ""


def _listed(probe: Probe) -> dict[str, object]:
    return {
        "name": probe.name,
        "evidence": probe.entry.evidence,
        "claim": probe.entry.claim,
        "source": probe.entry.source,
        "commits": bool(probe.entry.commit),
        "needs_project": probe.needs_project,
        "needs_empty": probe.needs_empty,
        "only_in_sfsim": probe.entry.only_in_sfsim,
    }


def recording_report(recording: Recording, file: Path, notes: Sequence[str]) -> Report:
    obstacles, is_sfsim = recording.obstacles, recording.org.is_sfsim
    saved = len(recording.probes) - len(obstacles)
    parts: list[Part] = [
        Line(f"{name} could not run: {why}", Tone.WARNING) for name, why in obstacles.items()
    ]
    parts += [*notes, *_caveats(is_sfsim)]
    parts.append(
        Line(f"Saved {counted(saved, 'answer')} in {file}.", Tone.WARNING if obstacles else Tone.GOOD)
    )
    data = {"file": str(file), "saved": saved, "not_run": obstacles, "other_is_sfsim": is_sfsim}
    return Report(data, parts, status=Status.UNSUPPORTED if obstacles else None)


def calibration_report(fits: Sequence[Fit], file: Path, *, is_sfsim: bool) -> Report:
    rows = [
        (
            f.name,
            f"{f.default:,g}",
            f"{f.value:,g}" if f.value else "no figure",
            "{:,} to {:,}".format(*f.spread_ms),
        )
        for f in fits
    ]
    parts: list[Part] = [Table(("Cost", "Default", "Measured", "Benchmark, ms"), rows, numeric=[1, 2, 3])]
    parts += _caveats(is_sfsim)
    parts.append(
        Line(f"Wrote {file}. Its figures are estimates; other costs keep their defaults.", Tone.GOOD)
    )
    parts.append(Line(f"Use it with: sfsim settings costs={file}", wrap=False))
    costs = {fit.name: fit.value for fit in fits}
    return Report({"file": str(file), "costs": costs, "other_is_sfsim": is_sfsim}, parts)


def cleaning_report(removed: Sequence[str]) -> Report:
    lines = [Line(f"Removed {name}, with its Accounts, jobs and schedules.", Tone.GOOD) for name in removed]
    return Report({"removed": removed}, lines or ["No probe has left anything in this org."])
