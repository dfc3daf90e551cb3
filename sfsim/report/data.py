"""What loading or generating put into the org."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from sfsim.analysis.causes import causes
from sfsim.analysis.finding import Finding
from sfsim.analysis.history import history_findings
from sfsim.data.generate import GenerateSummary
from sfsim.data.load import LoadSummary
from sfsim.org import Org
from sfsim.report.causes import cause_data, cause_parts
from sfsim.report.caveats import with_runs_disclosed
from sfsim.report.document import Line, Part, Report, Table, Tone
from sfsim.report.findings import findings_data
from sfsim.report.history import history_tables, history_verdict
from sfsim.words import counted


def load_report(summary: LoadSummary, org: Org) -> Report:
    """Findings are about the real org's past, so they do not make the load fail."""
    findings = history_findings(org) if summary.history else []
    totals = {"added": summary.added, "updated": summary.updated, "findings": findings_data(findings)}
    return Report(asdict(summary) | totals, _loaded(summary, findings))


def with_triggers(report: Report, org: Org) -> Report:
    """A load's report, with the errors that its triggers swallowed."""
    found = causes(org.trace.transactions)
    heading: list[Part] = ["", Line("Errors that triggers swallowed", Tone.BAD)] if found else []
    parts = [*report.parts, *heading, *cause_parts(found)]
    return with_runs_disclosed(
        Report({**report.data, "causes": map(cause_data, found)}, parts, ok=not found), org
    )


def _loaded(summary: LoadSummary, findings: Sequence[Finding]) -> Iterator[Part]:
    rows = [
        (Path(each.file).name, each.object, f"{each.added:,}", f"{each.updated:,}") for each in summary.files
    ]
    if rows:
        yield from (Table(("File", "Object", "Added", "Updated"), rows, (2, 3)), "")
    if summary.history:
        yield from history_tables(summary.history)
    if summary.notes:
        yield Line("Notes", Tone.HEADING)
        yield from (Line(note, indent=2) for note in summary.notes)
        yield ""
    total = summary.added + summary.updated
    if total or not summary.history:
        yield Line(f"Loaded {counted(total, 'record')}.", Tone.GOOD if total else Tone.WARNING)
    if summary.history:
        yield from history_verdict(summary.history, findings)


def generate_report(summary: GenerateSummary) -> Report:
    table = Table(("Object", "Records"), [(name, f"{count:,}") for name, count in summary.rows.items()], (1,))
    total = Line(
        f"Generated {counted(sum(summary.rows.values()), 'record')} from {summary.recipe}.", Tone.GOOD
    )
    return Report(asdict(summary), [table, "", total])
