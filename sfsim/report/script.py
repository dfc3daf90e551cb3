"""What a run of anonymous Apex logged, used and submitted."""

from collections.abc import Iterator
from dataclasses import asdict

from sfsim.analysis.causes import causes, has_errors, use_by_place
from sfsim.analysis.peaks import peaks
from sfsim.analysis.script import ScriptRun
from sfsim.org import Org
from sfsim.report.batch import ESTIMATES, limit_label, peaks_data
from sfsim.report.causes import cause_data, cause_in_brief
from sfsim.report.document import Line, Part, Report, Table, Tone
from sfsim.trace import TransactionTrace
from sfsim.words import counted, with_few_ids


def script_report(org: Org, run: ScriptRun, *, as_log: bool) -> Report:
    trace, failure = run.trace, run.trace.failure
    ok = not has_errors(trace)
    data = {
        "ok": ok,
        "debug": trace.debug,
        "failure": failure and asdict(failure),
        "peaks": peaks_data(peaks([trace])),
        "causes": map(cause_data, causes([trace])),
        "jobs": map(asdict, run.submitted),
    }
    if as_log:
        log = org.debug_log(trace)
        return Report(data | {"log": log}, _verbatim(log), ok)
    return Report(data, _parts(run), ok)


def _verbatim(text: str, indent: int = 0) -> list[Line]:
    return [Line(line, indent=indent, wrap=False) for line in text.split("\n")]


def _parts(run: ScriptRun) -> Iterator[Part]:
    trace = run.trace
    for text in trace.debug:
        yield from _verbatim(text)
    if trace.debug:
        yield ""
    if rows := [(limit_label(each.limit), f"{each.used:,}", f"{each.maximum:,}") for each in peaks([trace])]:
        yield from (Table(("Limit", "Used", "Of"), rows, (1, 2)), ESTIMATES, "")
    yield from _failure(trace) if trace.failure else _success(run)


def _failure(trace: TransactionTrace) -> Iterator[Part]:
    assert trace.failure
    yield Line(with_few_ids(str(trace.failure)), Tone.BAD, wrap=False)
    yield from _verbatim(trace.failure.stack, indent=2)[:20]
    if limit := trace.usage.breached:
        yield from (Line(text, indent=2) for text in use_by_place(trace, limit))
    yield Line("Failed. The org is as it was.", Tone.BAD)


def _success(run: ScriptRun) -> Iterator[Part]:
    if swallowed := causes([run.trace]):
        yield Line("Errors that the code swallowed", Tone.WARNING)
        for cause in swallowed:
            yield from cause_in_brief(cause)
    if run.submitted:
        yield f"Submitted {counted(len(run.submitted), 'job')}. `sfsim advance` runs the clock."
        yield from (Line(f"{job.class_name} ({job.job_type}, {job.id})", indent=2) for job in run.submitted)
    yield Line("Saved, but with swallowed errors.", Tone.BAD) if swallowed else Line("Done.", Tone.GOOD)
