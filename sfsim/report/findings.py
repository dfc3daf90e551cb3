"""Findings, for the terminal and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

from sfsim.analysis.finding import Finding, Severity
from sfsim.analysis.merged_findings import merge_collisions
from sfsim.report.document import Line, Part, Tone
from sfsim.words import counted, moment

_SHOWN = 20
_TONES = {Severity.ERROR: Tone.BAD, Severity.WARNING: Tone.WARNING}


def findings_data(findings: Sequence[Finding]) -> list[dict[str, object]]:
    return [
        {each.name: getattr(finding, each.name) for each in fields(Finding) if each.repr}
        for finding in findings
    ]


def findings_parts(findings: Sequence[Finding]) -> Iterator[Part]:
    """The lines for each finding, preceded by an empty line."""
    findings = merge_collisions(findings)
    for finding in findings[:_SHOWN]:
        yield ""
        yield Line(f"{finding.severity} [{finding.kind}] {finding.summary}", _TONES[finding.severity])
        yield Line(when(finding), indent=2)
        yield from (Line(text, indent=2, wrap=False) for text in finding.evidence)
        yield Line(f"Remedy: {finding.remedy}", indent=2)
    if hidden := len(findings[_SHOWN:]):
        yield from ("", f"{counted(hidden, 'more finding')}: --json lists them all.")


def when(finding: Finding) -> str:
    first, last = moment(finding.first), moment(finding.last)
    return f"At {first}" if first == last else f"First at {first}, last at {last}"


def tally(findings: Sequence[Finding]) -> str:
    """Such as "1 error and 2 warnings"."""
    findings = merge_collisions(findings)
    counts = {severity: sum(finding.severity is severity for finding in findings) for severity in Severity}
    return " and ".join(counted(n, severity) for severity, n in counts.items() if n) or "no findings"
