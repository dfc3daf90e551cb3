"""One run of a batch job."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from sfsim.analysis.causes import CauseKind
from sfsim.analysis.flow_shares import flow_sentences, flow_shares
from sfsim.analysis.idle import HOW_TO_GET_DATA, locator_query
from sfsim.analysis.jobs import ApexJob
from sfsim.analysis.peaks import Peak
from sfsim.analysis.review import BatchReview
from sfsim.analysis.state_growth import REMEDY
from sfsim.limits.table import Limit
from sfsim.report.causes import cause_data, cause_parts
from sfsim.report.document import Line, Part, Report, Table, Tone
from sfsim.report.findings import findings_data, findings_parts
from sfsim.report.jobs import jobs_table
from sfsim.scheduler.jobs import Status
from sfsim.words import counted, duration, percent, some_of

ESTIMATES = "* Estimated, good to about a factor of two. The other figures are exact counts."


def batch_report(review: BatchReview) -> Report:
    run = review.run
    data = {
        "job_id": run.job_id,
        "class": run.class_name,
        "size": run.size,
        "ok": review.ok,
        "status": run.status,
        "chunks": run.chunks,
        "failed_chunks": run.failed_chunks,
        "first_error": run.first_error,
        "records_not_saved": review.not_saved,
        "selected_nothing": review.selected_nothing,
        "async_executions": review.async_executions,
        "estimated_duration_ms": run.duration_ms,
        "peaks": peaks_data(review.peaks),
        "causes": map(cause_data, review.causes),
    }
    return Report(data | surroundings_data(review), _parts(review), review.ok)


def peaks_data(peaks: Sequence[Peak]) -> dict[str, object]:
    return {
        peak.limit.name.lower(): {
            "used": peak.used,
            "limit": peak.maximum,
            "exceeded": peak.breached,
            "estimated": peak.limit.estimated,
            **(
                {"flows": list(map(asdict, shares))}
                if (shares := flow_shares(peak.transaction, peak.limit))
                else {}
            ),
        }
        for peak in peaks
    }


def surroundings_data(review: BatchReview) -> dict[str, object]:
    return {
        "query": locator_query(review.run.transactions),
        "state_growth": review.state_growth and asdict(review.state_growth),
        "hidden_rows": findings_data(review.hidden),
        "other_job_errors": map(cause_data, review.other_causes),
        "pending_jobs": map(asdict, review.pending),
        "waiting_automation": map(asdict, review.waiting),
        "notes": [note.text for note in review.notes],
    }


def flow_lines(peaks: Sequence[Peak]) -> Iterator[Line]:
    """The flows' share of the nearest limit and of CPU time. An exceeded limit is covered by its failure."""
    for peak in peaks:
        if (peak is peaks[0] or peak.limit is Limit.CPU_MS) and not peak.breached:
            where = peak.transaction.origin.chunk
            for text in flow_sentences(peak.transaction, peak.limit):
                yield Line(f"Chunk {where:,}: {text}." if where else f"{text}.")


def limit_label(limit: Limit) -> str:
    return f"{limit.label}*" if limit.estimated else limit.label


def class_names(jobs: Sequence[ApexJob]) -> str:
    return some_of(list(dict.fromkeys(job.class_name for job in jobs)))


def verdict(review: BatchReview) -> Line:
    run = review.run
    text = f"{run.status}, {counted(review.job.failures, 'error')}"
    if run.failed_chunks:
        text += f": {run.failed_chunks:,} of {counted(run.chunks, 'chunk')} failed and rolled back"
    hidden = []
    if lost := review.not_saved:
        hidden.append(f"{counted(lost, 'record')} {'was' if lost == 1 else 'were'} not saved")
    if run.caught:
        hidden.append(f"the job swallowed {counted(len(run.caught), 'exception')}")
    if review.hidden:
        hidden.append("its user could not see all the records that it asked for")
    if review.other_causes:
        hidden.append("other jobs had errors")
    if review.untried:
        hidden.append(f"jobs that it started have not run yet: {class_names(review.untried)}")
    if run.status not in (Status.COMPLETED, Status.FAILED):
        hidden.append("the job did not run to its end")
    elif review.selected_nothing:
        hidden.append("the job selected no records, so this shows nothing about its limits")
    if growth := review.state_growth:
        hidden.append(f"its state grows, and will fail it at about {growth.fails_at_records:,} records")
    if hidden:
        text += f", {'and' if review.job.failures else 'but'} {' and '.join(hidden)}"
    return Line(f"{text}.", Tone.BAD if not review.ok else Tone.WARNING if hidden else Tone.GOOD)


def surroundings(review: BatchReview) -> Iterator[Part]:
    """What else happened while the clock ran, and what the job did not see."""
    yield from findings_parts(review.hidden)
    if growth := review.state_growth:
        yield from ("", Line(growth.summary, Tone.WARNING), Line(f"{growth.evidence}. {REMEDY}", indent=2))
    if review.other_causes:
        yield from ("", Line("Errors in other jobs while this one ran", Tone.HEADING))
        yield from cause_parts(review.other_causes)
    if review.pending:
        waiting = Counter(f"{job.class_name} ({job.job_type}, {job.status})" for job in review.pending)
        jobs = ", ".join(f"{count:,} x {name}" for name, count in waiting.items())
        yield from (
            "",
            Line(f"Submitted while this job ran, and not yet run to the end: {jobs}.", Tone.WARNING),
        )
        yield Line("Nothing here shows that they pass their limits.", indent=2)
    if review.waiting:
        entries = some_of([f"{each.name} ({counted(each.count, each.kind)})" for each in review.waiting], 5)
        yield from ("", Line(f"Waiting for a later time, and so not tried: {entries}.", Tone.WARNING))
    if review.notes:
        yield ""
    for kind, count in Counter(note.kind for note in review.notes).items():
        first = next(note.text for note in review.notes if note.kind == kind)
        yield Line(f"Note: {first}" + (f" (and {count - 1:,} like it)" if count > 1 else ""), Tone.WARNING)


def empty_selection(review: BatchReview) -> Iterator[Part]:
    query = locator_query(review.run.transactions)
    yield Line(f"Its query: {query}" if query else "Its start gave an empty list.", indent=2, wrap=False)
    yield Line(HOW_TO_GET_DATA, indent=2)


def _parts(review: BatchReview) -> Iterator[Part]:
    run = review.run
    yield jobs_table([review.job])
    work = f"Batch size {run.size:,}, {counted(review.async_executions, 'async execution')}"
    yield Line(f"{work}, about {duration(run.duration_ms)}*", indent=2)
    if review.peaks:
        yield from (
            "",
            Table(("Limit", "Peak", "Of", "Use", "In"), [*map(_peak_row, review.peaks)], (1, 2, 3)),
        )
    yield ESTIMATES
    yield from flow_lines(review.peaks)
    for title, causes in (
        ("Failures, by cause", review.of_kind(CauseKind.FAILURE)),
        (
            "Errors that the job swallowed (Apex Jobs hides them)",
            review.of_kind(CauseKind.LOST_WRITE, CauseKind.CAUGHT),
        ),
    ):
        if causes:
            yield from ("", Line(title, Tone.HEADING), *cause_parts(causes))
    yield from surroundings(review)
    yield from ("", verdict(review))
    if review.selected_nothing:
        yield from empty_selection(review)
    if any(cause.limit and cause.chunks for cause in review.causes):
        yield "`sfsim batch tune` looks for a size that works."


def _peak_row(peak: Peak) -> tuple[str, ...]:
    origin = peak.transaction.origin
    where = f"chunk {origin.chunk:,}" if origin.chunk else origin.context.value
    use = "over" if peak.breached else percent(peak.share)
    return limit_label(peak.limit), f"{peak.used:,}", f"{peak.maximum:,}", use, where
