"""All that there is to say about one run of a batch job, including what its Apex Jobs row hides."""

from dataclasses import dataclass, replace

from sfsim.analysis.causes import Cause, CauseKind, causes
from sfsim.analysis.checks.check import TraceWindow
from sfsim.analysis.checks.users import hidden_rows
from sfsim.analysis.finding import Finding
from sfsim.analysis.followers import followers, still_awaited
from sfsim.analysis.jobs import ApexJob, apex_job, apex_jobs
from sfsim.analysis.peaks import Peak, peaks
from sfsim.analysis.state_growth import StateGrowth, state_growth
from sfsim.analysis.suspects import suspects
from sfsim.clock import to_ms
from sfsim.database.objects.async_apex_job import SCHEDULED_FLOW
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.limits.table import Context, Limit
from sfsim.org import Org
from sfsim.scheduler.jobs import ENDED
from sfsim.scheduler.outcome import BatchRun
from sfsim.scheduler.replay.classes import ReplayedFailure
from sfsim.scheduler.waiting import Backlog
from sfsim.schema.unknowns import Unknown
from sfsim.trace import Note, NoteKind

_TOLD_ELSEWHERE = (NoteKind.DEPLOYMENT, NoteKind.DEPLOYMENT_REFUSED, NoteKind.REFRESH, NoteKind.SCHEDULED)


@dataclass(frozen=True)
class BatchReview:
    run: BatchRun
    job: ApexJob
    peaks: list[Peak]
    causes: list[Cause]
    other_causes: list[Cause]  # Errors of other jobs and event triggers that ran meanwhile.
    pending: list[ApexJob]  # Jobs that were submitted after this one, and have not ended.
    followers: list[ApexJob]  # The jobs that it started, directly or through others.
    follower_causes: list[Cause]  # Those of `other_causes` that are the followers'.
    notes: list[Note]
    hidden: list[Finding]  # records that sharing kept from the job
    disclosure: Disclosure
    waiting: list[Backlog]  # flows' paths and waits, and time-based rules, that are still to run
    suspects: list[Unknown]  # the assumptions that may have caused its errors

    @property
    def is_flow(self) -> bool:
        return self.job.job_type == SCHEDULED_FLOW

    @property
    def caveats(self) -> list[str]:
        return self.disclosure.caveats

    @property
    def ok(self) -> bool:
        return self.run.ok and not (self.other_causes or self.hidden)

    @property
    def untried(self) -> list[ApexJob]:
        """The followers whose class has not yet had a job run to its end."""
        return still_awaited(1, self.followers)

    @property
    def selected_nothing(self) -> bool:
        starts = (t for t in self.run.transactions if t.origin.context.selects)
        return not self.run.chunks and any(not start.failure for start in starts)

    @property
    def state_growth(self) -> StateGrowth | None:
        return state_growth(self.run.transactions)

    @property
    def not_saved(self) -> int:
        """Records that a transaction tried to save, and then committed without."""
        ids = [write.record_id for write in self.run.lost_writes]
        return len(set(filter(None, ids))) + ids.count(None)

    @property
    def async_executions(self) -> int:
        return self.enqueued + (0 if self.is_flow else self.run.chunks + 2)

    @property
    def enqueued(self) -> int:
        """How many queueable jobs and future calls its transactions enqueued."""
        return sum(
            counts.get(Limit.QUEUEABLE_JOBS, 0) + counts.get(Limit.FUTURE_CALLS, 0)
            for trace in self.run.transactions
            if not trace.failure
            for counts in trace.usage.by_namespace.values()
        )

    def with_peaks_of(self, other: "BatchReview") -> "BatchReview":
        """Adds what another run of the job used, and what it had to assume."""
        both = peaks(each.transaction for each in (*self.peaks, *other.peaks))
        return replace(self, peaks=both, disclosure=self.disclosure.plus(other.disclosure.unknowns))

    def of_kind(self, *kinds: CauseKind) -> list[Cause]:
        return [cause for cause in self.causes if cause.kind in kinds]


def review(org: Org, run: BatchRun) -> BatchReview:
    """Reviews a run. Other jobs are included from this one's submission until now."""
    job = apex_job(org, run.job_id)
    since_ms = to_ms(job.submitted)
    # Replayed failures come from the history, and not from any job here.
    others = [
        trace
        for trace in org.trace.transactions
        if trace.start_ms >= since_ms
        if trace.origin.job_id not in (None, job.id)
        or trace.origin.context in (Context.EVENT, Context.RESUMED)
        if not (trace.failure and trace.failure.apex_type == ReplayedFailure.apex_type)
    ]
    started = followers(org, job.id)
    started_ids = {each.id for each in started}
    errors, other_errors = causes(run.transactions), causes(others)
    hidden = list(hidden_rows.findings(TraceWindow(org, since_ms, job.id)))
    return BatchReview(
        run,
        job,
        peaks(run.transactions),
        errors,
        other_errors,
        [other for other in _submitted_since(org, job) if other.status not in ENDED],
        started,
        causes(trace for trace in others if trace.origin.job_id in started_ids),
        [note for note in org.trace.notes if note.at_ms >= since_ms and note.kind not in _TOLD_ELSEWHERE],
        hidden,
        Disclosure.of_runs(org.database.store, since_ms),
        org.scheduler.waiting.backlogs(),
        suspects(org.database, [] if hidden else errors + other_errors, since_ms),
    )


def _submitted_since(org: Org, job: ApexJob) -> list[ApexJob]:
    """The jobs submitted after this one, except new firings of schedules that already existed."""
    rows, jobs = org.scheduler.jobs.table, apex_jobs(org)
    place = jobs.index(job)
    standing = {rows[older.id].get("CronTriggerId") for older in jobs[place:]} - {None}
    return [later for later in jobs[:place] if rows[later.id].get("CronTriggerId") not in standing]
