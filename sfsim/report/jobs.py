"""The Apex Jobs page, and the automation that waits."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from sfsim.analysis.jobs import ApexJob
from sfsim.clock import from_ms
from sfsim.org import Org
from sfsim.report.document import Line, Part, Report, Table, Tone
from sfsim.words import counted, moment


def jobs_report(jobs: Sequence[ApexJob], shown: int) -> Report:
    return Report(
        {"apex_jobs": [asdict(job) for job in jobs[:shown]], "total": len(jobs)}, _page(jobs, shown)
    )


def waiting_report(org: Org) -> Report:
    """Setup's Time-Based Automations page. It is shown only if something waits."""
    backlogs = [
        (each, from_ms(each.next_ms).astimezone(org.zone)) for each in org.scheduler.waiting.backlogs()
    ]
    data = [
        {"name": each.name, "kind": each.kind, "count": each.count, "next": due} for each, due in backlogs
    ]
    rows = [(each.name, counted(each.count, each.kind), moment(due)) for each, due in backlogs]
    parts: list[Part] = [
        Line("Time-Based Automations", Tone.HEADING),
        Table(("Name", "Waiting", "Next"), rows),
    ]
    return Report({"waiting_automation": data}, parts if rows else [])


def _page(jobs: Sequence[ApexJob], shown: int) -> Iterator[Part]:
    yield Line("Apex Jobs", Tone.HEADING)
    yield jobs_table(jobs[:shown]) if jobs else "None yet. Run one with `sfsim batch run CLASS`."
    if len(jobs) > shown:
        yield f"These are the newest {shown:,} of {len(jobs):,}. --limit shows more."


def jobs_table(jobs: Sequence[ApexJob]) -> Table:
    rows = [
        (job.class_name, job.status, f"{job.chunks_done:,} of {job.chunks:,}", f"{job.failures:,}")
        for job in jobs
    ]
    return Table(("Apex class", "Status", "Batches", "Failures"), rows, (2, 3), [*map(_details, jobs)])


def _details(job: ApexJob) -> list[Line]:
    origin = Line(f"{job.job_type} {job.id}, {moment(job.submitted)}, by {job.submitted_by}", indent=2)
    return [origin, Line(job.status_detail, indent=2, wrap=False)] if job.status_detail else [origin]
