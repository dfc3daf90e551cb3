"""What came of scenarios: for the terminal, as JSON, as JUnit XML and for the web page."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from sfsim.analysis.firings import missed_firings
from sfsim.analysis.idle import idle_jobs
from sfsim.clock import to_ms
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.errors import InputError, LocatedError, PlatformError, Unsupported
from sfsim.org import Org
from sfsim.report.caveats import disclosure_lines
from sfsim.report.document import Line, Part, Report, Status, Table, Tone
from sfsim.report.findings import findings_data, findings_parts, tally
from sfsim.report.html import content
from sfsim.report.html.marks import Mark, MarkKind, missed_runs
from sfsim.report.junit import Case
from sfsim.scenarios.runner import FinishedOrg, ScenarioOutcome, Stop, error_text
from sfsim.scenarios.state import ExpectationResult, StepResult
from sfsim.trace import NoteKind
from sfsim.words import counted, some_of

_UNPLANNED_SHOWN = 100  # In the table of steps. The timeline has them all.


@dataclass(frozen=True)
class Summary:
    """All that the reports need of one scenario. It is made in the process that ran it."""

    name: str
    ok: bool
    status: Status | None
    verdict: Line
    data: dict[str, object]
    parts: list[Part]  # The full report or, among several scenarios, what follows this one's verdict.
    cases: list[Case]
    rehearsal: content.Rehearsal | None  # only for a web page, as it holds the orgs


def summary(outcome: ScenarioOutcome, *, in_full: bool, for_page: bool) -> Summary:
    return Summary(
        outcome.name,
        outcome.ok,
        _status(outcome),
        verdict(outcome),
        _without_iterators(_data(outcome)),
        list(_in_full(outcome) if in_full else _details(outcome)),
        list(_junit_cases(outcome)),
        _rehearsal(outcome) if for_page else None,
    )


def scenarios_report(summaries: Sequence[Summary]) -> Report:
    passed = sum(each.ok for each in summaries)
    failed = len(summaries) - passed
    data = {"ok": not failed, "passed": passed, "failed": failed, "scenarios": [s.data for s in summaries]}
    status = min(filter(None, (each.status for each in summaries)), default=None)
    return Report(
        data, _briefly(summaries, passed) if len(summaries) > 1 else summaries[0].parts, not failed, status
    )


def _status(outcome: ScenarioOutcome) -> Status | None:
    error = outcome.stop and outcome.stop.error
    if isinstance(error, InputError | Unsupported) and not outcome.failed:
        return Status.BAD_INPUT if isinstance(error, InputError) else Status.UNSUPPORTED
    return None if outcome.ok else Status.FAILED


def _without_iterators(data: Any) -> Any:
    """Report data may be lazy, which pickle cannot send."""
    if isinstance(data, dict):
        return {key: _without_iterators(value) for key, value in data.items()}
    return [_without_iterators(each) for each in data] if isinstance(data, list | Iterator) else data


def _data(outcome: ScenarioOutcome) -> dict[str, object]:
    stop = outcome.stop
    return {
        "name": outcome.name,
        "title": outcome.scenario.title,
        "ok": outcome.ok,
        "verdict": verdict(outcome).text,
        "steps": [asdict(event) for event in outcome.events if isinstance(event, StepResult)],
        "expectations": [asdict(each) for each in outcome.checked],
        "stopped": stop and {"line": stop.line, "kind": _kind(stop), "message": _message(stop)},
        "orgs": [
            {
                "name": org.state.name,
                "now": org.state.now,
                "findings": findings_data(org.findings),
                "unexpected_errors": [finding.summary for finding in org.unexpected],
                "pending": _pending(org),
                "selected_nothing": map(asdict, idle_jobs(org.state.org)),
                **Disclosure.of_runs(org.state.org.database.store).as_data(),
            }
            for org in outcome.orgs
        ],
    }


def verdict(outcome: ScenarioOutcome) -> Line:
    problems = [
        outcome.stop and f"stopped at line {outcome.stop.line}",
        outcome.failed
        and f"{len(outcome.failed):,} of {counted(len(outcome.checked), 'expectation')} failed",
        outcome.unexpected and f"{tally(outcome.unexpected)} among the findings that nothing expects",
    ]
    if not outcome.ok:
        return Line(f"FAILED: {'; '.join(str(each) for each in problems if each)}.", Tone.BAD)
    others = [
        finding
        for org in outcome.orgs
        for finding in org.findings
        if not any(
            (finding.kind, finding.subject) == (e.kind, e.subject) for e in org.state.expected_findings
        )
    ]
    also = f", with {tally(others)} that nothing expects" if others else ""
    if idle := sorted({name for org in outcome.orgs for name in org.state.unexpectedly_idle()}):
        also += f", but {some_of(idle)} selected no records"
    if not outcome.checked:
        return Line(f"Ran{also}. It has no expectations, so it proves little.", Tone.WARNING)
    held = f"Passed: {counted(len(outcome.checked), 'expectation')} held{also}."
    return Line(held, Tone.WARNING if also else Tone.GOOD)


def _in_full(outcome: ScenarioOutcome) -> Iterator[Part]:
    yield Line(outcome.scenario.title or outcome.name, Tone.HEADING)
    if outcome.scenario.description:
        yield " ".join(outcome.scenario.description.split())
    yield ""
    for event in outcome.events:
        yield from _step(outcome, event) if isinstance(event, StepResult) else _expectation(outcome, event)
    yield from _stopped(outcome)
    for org in outcome.orgs:
        if org.findings:
            yield from ("", Line(f"Findings in {org.state.name}: {tally(org.findings)}", Tone.HEADING))
            yield from findings_parts(org.findings)
        if pending := _pending(org):
            yield from ("", Line(f"Not ended in {org.state.name}: {', '.join(pending)}.", Tone.WARNING))
    yield ""
    yield from _idle(outcome)
    yield from _how_to_expect(outcome)
    yield from _caveats(outcome)
    yield verdict(outcome)


def _briefly(summaries: Sequence[Summary], passed: int) -> Iterator[Part]:
    width = max(len(each.name) for each in summaries)
    for each in summaries:
        yield Line(f"{each.name:{width}}  {each.verdict.text}", each.verdict.tone, wrap=False)
        yield from each.parts
    failed = len(summaries) - passed
    yield from ("", Line(f"{passed:,} passed, {failed:,} failed.", Tone.BAD if failed else Tone.GOOD))


def _details(outcome: ScenarioOutcome) -> Iterator[Part]:
    yield from _idle(outcome)
    yield from _caveats(outcome)
    if not outcome.ok:
        yield from (line for each in outcome.failed for line in _expectation(outcome, each))
        yield from _stopped(outcome)
        yield from findings_parts(outcome.unexpected)
        yield from (*_how_to_expect(outcome), "")


def _idle(outcome: ScenarioOutcome) -> Iterator[Line]:
    for org in outcome.orgs:
        unexpected = org.state.unexpectedly_idle()
        for job in idle_jobs(org.state.org):
            text = f"{job.class_name} selected no records in {org.state.name}"
            tone = Tone.WARNING if job.class_name in unexpected else Tone.PLAIN
            yield Line(f"{text}: {job.query}" if job.query else f"{text}.", tone, wrap=False)


def _caveats(outcome: ScenarioOutcome) -> list[Line]:
    disclosure = Disclosure()
    for each in outcome.orgs:
        disclosure = disclosure.plus(Disclosure.of_runs(each.state.org.database.store).unknowns)
    return disclosure_lines(disclosure)


def _in_org(outcome: ScenarioOutcome, event: StepResult | ExpectationResult) -> str:
    return f"[{event.org}] " if len(outcome.orgs) > 1 else ""


def _step(outcome: ScenarioOutcome, step: StepResult) -> Iterator[Line]:
    first, *notes = step.text.split("\n")
    yield Line(f"{step.at:%Y-%m-%d %H:%M}  {_in_org(outcome, step)}{first}", wrap=False)
    yield from (Line(note, indent=4) for note in notes)


def _expectation(outcome: ScenarioOutcome, each: ExpectationResult) -> Iterator[Line]:
    about = f"{_in_org(outcome, each)}{each.about}"
    if each.ok:
        yield Line(f"ok  {about}: {each.actual}", indent=2)
        return
    yield Line(f"FAILED  {outcome.name}:{each.line}: {about}", Tone.BAD, indent=2, wrap=False)
    yield Line(f"expected: {each.expected}\nactual:   {each.actual}", indent=4, wrap=False)


def _stopped(outcome: ScenarioOutcome) -> Iterator[Line]:
    if stop := outcome.stop:
        label = "UNSUPPORTED" if isinstance(stop.error, Unsupported) else "STOPPED"
        yield Line(f"{label}  {outcome.name}:{stop.line}", Tone.BAD, indent=2, wrap=False)
        yield Line(_message(stop), indent=4, wrap=False)


def _how_to_expect(outcome: ScenarioOutcome) -> Iterator[str]:
    if outcome.unexpected and not outcome.stop:
        kinds = dict.fromkeys(f"'- finding: {each.kind}'" for each in outcome.unexpected)
        yield f"If these errors are meant to happen, add under the last expect: {', '.join(kinds)}"


def _kind(stop: Stop) -> str:
    if isinstance(stop.error, PlatformError):
        return "platform"
    return "unsupported" if isinstance(stop.error, Unsupported) else "input"


def _message(stop: Stop) -> str:
    error = stop.error
    if isinstance(error, LocatedError):
        return str(error)
    notes = getattr(error, "__notes__", ())
    return "\n".join(
        filter(None, [error_text(error), *notes, error.stack, error.fix and f"fix: {error.fix}"])
    )


def _pending(org: FinishedOrg) -> list[str]:
    scheduler = org.state.org.scheduler
    waiting = {each.name for each in scheduler.waiting.backlogs()}
    return sorted({name for _, name in scheduler.pending_jobs() if name} | waiting)


def _junit_cases(outcome: ScenarioOutcome) -> Iterator[Case]:
    for each in outcome.checked:
        name = f"line {each.line}: {_in_org(outcome, each)}{each.about}"
        message = f"expected: {each.expected}; actual: {each.actual}"
        yield Case(outcome.name, name, None if each.ok else "failure", "expectation", message, message)
    name = "runs to its end, with no unexpected error"
    if stop := outcome.stop:
        yield Case(outcome.name, name, "error", _kind(stop), f"stopped at line {stop.line}", _message(stop))
    else:
        errors = [text for each in outcome.unexpected for text in (each.summary, *each.evidence)]
        problem: Literal["failure"] | None = "failure" if errors else None
        yield Case(outcome.name, name, problem, "finding", tally(outcome.unexpected), "\n".join(errors))


def _rehearsal(outcome: ScenarioOutcome) -> content.Rehearsal:
    checks = [
        content.ExpectationRow(
            _in_org(outcome, c) + c.about, c.ok, f"{outcome.name}:{c.line}", c.expected, c.actual
        )
        for c in outcome.checked
    ]
    return content.Rehearsal(
        outcome.scenario.title or outcome.name,
        verdict(outcome),
        [content.OrgRun(org.state.name, org.state.org, org.findings) for org in outcome.orgs],
        checks,
        " ".join(outcome.scenario.description.split()),
        [*_stopped(outcome), _steps_table(outcome), *_idle(outcome)],
        name=outcome.name,
    )


def _steps_table(outcome: ScenarioOutcome) -> Table:
    """What happened by itself, such as a missed firing, follows the step during which it did."""
    steps = [each for each in outcome.events if isinstance(each, StepResult)]
    for state in (org.state for org in outcome.orgs):
        for mark in _unplanned(state.org, steps):
            at = mark.start(state.org.zone)
            earlier = [place for place, step in enumerate(steps) if step.org == state.name and step.at <= at]
            steps.insert(earlier[-1] + 1 if earlier else 0, StepResult(state.name, 0, at, mark.text))
    rows = [(str(s.line or ""), s.org, f"{s.at:%Y-%m-%d %H:%M}", s.text.split("\n")[0]) for s in steps]
    notes = [[Line(note) for note in step.text.split("\n")[1:]] for step in steps]
    return Table(("Line", "Org", "Time", "Step"), rows, (0,), notes)


def _unplanned(org: Org, steps: Sequence[StepResult]) -> list[Mark]:
    """Missed firings, and aborts by faults and jobs, which are those that no step began with."""
    begun_ms = {to_ms(step.at) for step in steps}
    aborts = [
        Mark(MarkKind.ABORTED, note.at_ms, note.at_ms, note.text)
        for note in org.trace.notes
        if note.kind in (NoteKind.ABORTED, NoteKind.BATCH_CUT_SHORT) and note.at_ms not in begun_ms
    ]
    events = sorted([*aborts, *missed_runs(missed_firings(org))], key=lambda mark: mark.start_ms)
    return events[:_UNPLANNED_SHOWN]
