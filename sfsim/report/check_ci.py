"""The result of `sfsim check` for CI: against a baseline, as JUnit and as SARIF."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sfsim.check.baseline import Change, Compared, Recorded
from sfsim.check.results import JobCheck, Location, Verdict
from sfsim.report.check import check_status, job_sentences
from sfsim.report.document import Line, Part, Report, Status, Tone
from sfsim.report.junit import Case
from sfsim.report.paths import repository_path
from sfsim.words import counted

SARIF_MARK = "sarif-2.1.0"
_SUITE = "sfsim check"
_RULES = {
    Verdict.FAILS: "At its own batch size, the job goes over a governor limit or calls out after a save.",
    Verdict.LOW_HEADROOM: "The job comes close to a governor limit.",
    Verdict.NOT_RUN: "The job could not be checked.",
    Verdict.PARTIAL: "Only part of the job could be checked.",
}
_SARIF_STATES = {
    Change.NEW: "new",
    Change.WORSE: "updated",
    Change.BETTER: "updated",
    Change.SAME: "unchanged",
}


def against_baseline(report: Report, jobs: Sequence[Compared], vanished: Sequence[Recorded]) -> Report:
    status = check_status([each.job.verdict for each in jobs if each.fails_build])
    changes = {kind.value: [each.job.name for each in jobs if each.change is kind] for kind in Change}
    data = {**report.data, "baseline": {**changes, "vanished": [each.name for each in vanished]}}
    parts = [*report.parts, "", *baseline_parts(jobs, vanished)]
    return replace(report, data=data, parts=parts, ok=status is None, status=status)


def baseline_parts(jobs: Sequence[Compared], vanished: Sequence[Recorded]) -> Iterator[Part]:
    changed = [each for each in jobs if each.change is not Change.SAME]
    for each in sorted(changed, key=lambda each: not each.fails_build):
        was = f", was {each.before}" if each.before else ""
        text = f"{each.change.capitalize()}: {each.job.name}: {Recorded.of(each.job)}{was}."
        yield Line(text, Tone.BAD if each.fails_build else Tone.PLAIN)
    for gone in vanished:
        yield Line(f"Vanished: {gone.name} is in the baseline, but is no longer found.", Tone.WARNING)
    if changed or vanished:
        yield "`--update-baseline` accepts these changes."
    if failing := sum(each.fails_build for each in jobs):
        yield Line(f"New or worse than the baseline: {counted(failing, 'job')}.", Tone.BAD)
    else:
        yield Line("No job is worse than the baseline.", Tone.GOOD)


def _is_failure(job: JobCheck) -> bool:
    return check_status([job.verdict]) is Status.FAILED


def check_case(compared: Compared) -> Case:
    """A job that the baseline excuses is reported as skipped, so that it does not look as if it passed."""
    job = compared.job
    if job.verdict is Verdict.PASSES:
        return Case(_SUITE, job.name)
    detail = "\n".join([f"{job.file}:{job.line}" if job.line else job.file, *job_sentences(job)])
    case = Case(
        _SUITE, job.name, "failure" if _is_failure(job) else "error", job.verdict, job.error or "", detail
    )
    if compared.fails_build:
        return case
    return replace(case, problem="skipped", message=f"In the baseline as {compared.before}: {case.message}")


def sarif_text(jobs: Sequence[Compared] | None, project: Path, *, has_baseline: bool = False) -> str:
    """With None for `jobs`, it writes the log of a check that did not finish."""
    rules = [
        {"id": verdict.value, "shortDescription": {"text": text}, "help": {"text": text}}
        for verdict, text in _RULES.items()
    ]
    run: dict[str, Any] = {
        "tool": {"driver": {"name": "sfsim", "version": version("sfsim"), "rules": rules}},
        "invocations": [{"executionSuccessful": jobs is not None}],
    }
    if jobs is not None:
        run["results"] = [
            _result(each, project) | ({"baselineState": _SARIF_STATES[each.change]} if has_baseline else {})
            for each in jobs
            if each.job.verdict is not Verdict.PASSES
        ]
    log = {"$schema": f"https://json.schemastore.org/{SARIF_MARK}.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _result(compared: Compared, project: Path) -> dict[str, Any]:
    job = compared.job
    text = " ".join([f"{job.name}: {job.verdict}.", *job_sentences(job), *job.disclosure.sentences()])
    # A pull request can show only the project's own files, and a limit may be spent in a dependency.
    places = [*([job.location] if job.location else job.unreached), job.declared]
    shown = next((each for each in places if (project / each.file).is_file()), None)
    return {
        "ruleId": job.verdict.value,
        "level": "note" if not compared.fails_build else "error" if _is_failure(job) else "warning",
        "message": {"text": _plain(text)},
        "locations": [_location(shown, project) if shown else {"logicalLocations": [{"name": job.name}]}],
        "partialFingerprints": {"job/v1": job.name},
    }


def _location(location: Location, project: Path) -> dict[str, Any]:
    uri = quote(repository_path(project, location.file), errors="surrogateescape")
    return {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": location.line or 1}}
    }


def _plain(text: str) -> str:
    """In a SARIF message, braces stand for arguments and [text](target) is a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")
