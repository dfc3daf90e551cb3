"""The demo's story. Its figures and errors all come from the runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sfsim.analysis import findings
from sfsim.analysis.demo import CLEANUP, DAYS_KEPT, RECALC, SANDBOX, Demo, Recalc, Refresh
from sfsim.check.results import JobCheck, Verdict
from sfsim.report.batch import ESTIMATES, batch_report, verdict
from sfsim.report.causes import error_line
from sfsim.report.check import break_text, job_data, jobs_table, location_text
from sfsim.report.document import Line, Part, Report, Tone
from sfsim.report.html.content import OrgRun, Rehearsal
from sfsim.report.tuning import recommendation, trials_table, tuning_report
from sfsim.words import counted

_TITLES = ("An org whose validation rules look up related records", "An org with many field checks")
_CHECK_TITLE = "Checking every job of a project, with no data"
_CHECKED = "`sfsim check` read the sample project, made records for each job, and ran it."
_CLEANUP_TITLE = "Cleaning up old search logs"
_REFRESH_TITLE = "Refreshing a sandbox"
_NEXT = (
    "sfsim check PROJECT            # the folder with sfdx-project.json",
    "sfsim init --project PROJECT",
    "sfsim data load EXPORTS        # CSV files of the records that the job reads",
    "sfsim batch tune CLASS",
)


def demo_report(demo: Demo, jobs: Sequence[JobCheck], page: str) -> Report:
    """`jobs` are the sample project's results. `page` says whether the web page was written."""
    refresh = demo.refresh
    data = {
        "check": {"jobs": [job_data(job) for job in jobs]},
        "tunings": {recalc.recipe: tuning_report(recalc.tuning).data for recalc in demo.recalcs},
        "cleanup": {**batch_report(demo.cleanup).data, "rows_deleted": demo.logs_before - demo.logs_after},
        "refresh": {
            "schedules_lost": refresh.lost,
            "firings_without": refresh.fired_without,
            "firings_with": refresh.fired_with,
        },
    }
    ok = demo.cleanup.ok and all(each.tuning.ok for each in demo.recalcs)
    return Report(data, _parts(demo, jobs, page), ok and _restored(refresh).tone is Tone.GOOD)


def demo_rehearsals(demo: Demo, jobs: Sequence[JobCheck]) -> list[Rehearsal]:
    production, sandbox = demo.production, demo.refresh.sandbox
    found = Line(" ".join(_check_findings(jobs)), Tone.WARNING)
    return [
        Rehearsal(_CHECK_TITLE, found, description=_CHECKED, details=[jobs_table(jobs)]),
        *(
            Rehearsal(title, recommendation(each.tuning), description=_failing(each), tunings=[each.tuning])
            for title, each in zip(_TITLES, demo.recalcs, strict=True)
        ),
        Rehearsal(
            _CLEANUP_TITLE,
            verdict(demo.cleanup),
            [OrgRun("production", production, findings(production))],
            description=_deleted(demo),
        ),
        Rehearsal(
            _REFRESH_TITLE,
            _restored(demo.refresh),
            [OrgRun(SANDBOX, sandbox, findings(sandbox))],
            description=_lost(demo.refresh),
        ),
    ]


def _parts(demo: Demo, jobs: Sequence[JobCheck], page: str) -> Iterator[Part]:
    yield "sfsim rehearses Salesforce batch jobs in a local org."
    vendor = (
        f"Next, a model of a vendor's nightly job, "
        f'{RECALC}, fails in two made-up orgs. The vendor says "try a batch size of 50-100". Which is safe?'
    )
    sections: dict[str, list[Part]] = {
        _CHECK_TITLE: [
            _CHECKED,
            "",
            replace(jobs_table(jobs), details=()),
            *_check_findings(jobs),
            "",
            vendor,
        ],
        **{title: list(_recalc(each)) for title, each in zip(_TITLES, demo.recalcs, strict=True)},
        _CLEANUP_TITLE: [_deleted(demo), verdict(demo.cleanup)],
        _REFRESH_TITLE: [_lost(demo.refresh), _restored(demo.refresh)],
    }
    for number, (title, parts) in enumerate(sections.items(), 1):
        yield from ("", Line(f"{number}. {title}", Tone.HEADING), *parts)
    yield from ("", ESTIMATES, page, "`sfsim run --list` shows more rehearsals.")
    yield from ("", Line("Next, on your own project, or on one from `sfsim demo --sample DIR`", Tone.HEADING))
    yield from (Line(text, indent=2, wrap=False) for text in _NEXT)


def _check_findings(jobs: Sequence[JobCheck]) -> Iterator[str]:
    for job in jobs:
        if job.verdict is Verdict.FAILS and job.location:
            yield f"{job.name} fails at {location_text(job.location)}."
        elif job.verdict is Verdict.PASSES and job.breaks_at:
            yield f"{job.name} passes today. {break_text(job.breaks_at[0])}"


def _recalc(recalc: Recalc) -> Iterator[Part]:
    yield _failing(recalc)
    yield from map(error_line, recalc.tuning.trials[0].review.causes)
    yield from ("", trials_table(recalc.tuning.trials), recommendation(recalc.tuning))


def _failing(recalc: Recalc) -> str:
    run = recalc.tuning.trials[0].review.run
    return (
        f"With {recalc.rows['Preference_Rule__c']:,} preference rules and the default size of "
        f"{run.size}, {run.failed_chunks} of {run.chunks} chunks fail."
    )


def _deleted(demo: Demo) -> str:
    run = demo.cleanup.run
    return (
        f"{CLEANUP}, keeping {DAYS_KEPT} days, deleted {demo.logs_before - demo.logs_after:,} of "
        f"{demo.logs_before:,} rows in {run.chunks:,} chunks of {run.size:,}."
    )


def _lost(refresh: Refresh) -> str:
    return (
        f"A full copy kept the records and lost {counted(refresh.lost, 'nightly schedule')}: "
        f"{counted(refresh.fired_without, 'job')} fired in the sandbox's first night, and nothing said so."
    )


def _restored(refresh: Refresh) -> Line:
    text = f"Scheduled again, {refresh.fired_with} of {refresh.lost} fired in the next night."
    return Line(text, Tone.GOOD if refresh.fired_with == refresh.lost else Tone.BAD)
