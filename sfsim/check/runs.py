"""Running one job on a fork of a seed, and counting the work that this takes."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from sfsim.analysis.peaks import Peak, is_limit_of_one, lacks_headroom, peaks
from sfsim.apex.coverage import Coverage
from sfsim.check import flows
from sfsim.check.jobs import Job, apex_class
from sfsim.check.locations import location_in
from sfsim.check.observed_queries import ObservedQuery, QueryObserver
from sfsim.check.refused_callouts import RefusedCallout, refused_callout
from sfsim.check.results import JobKind, Location
from sfsim.check.seeds import Launch, Seed
from sfsim.check.work import ANY_LINE, JobWork, WorkFinder
from sfsim.clock import DAY_MS, MINUTE_MS
from sfsim.database.observers import LineMark
from sfsim.database.transaction import Transaction
from sfsim.errors import FailureKind, LocatedError, PlatformError, Unsupported
from sfsim.limits.table import Context, Limit
from sfsim.messaging.outbox import Tally, recipients_today
from sfsim.org import Org
from sfsim.scheduler.chunks import DEFAULT_SIZE, chunk_end
from sfsim.scheduler.queueables import QueueOptions
from sfsim.scheduler.serialization import restore
from sfsim.scheduler.waiting import BATCH_SIZE
from sfsim.schema.unknowns import Unknown, assumed
from sfsim.store.states import CALLOUT_MOCKS
from sfsim.trace import TransactionTrace

HEADROOM_PERCENT = 20
ANY_URL = ""  # The mock for the empty URL answers every callout that has no other mock.
ROWS_PER_WORK = 20
_WORK_PER_RUN = 15
_FOLLOWERS_MAX = 3
# Bounds what runs after the job has ended, because event triggers can fire each other for ever.
_OTHER_TRANSACTIONS_MAX = 50
_AFTERWARDS = (Context.BATCH_FINISH, Context.FINALIZER)
_SCHEDULE_NAME = "Trial"
_SCRIPTS = {
    JobKind.BATCH: "Database.executeBatch({job});",
    JobKind.QUEUEABLE: "System.enqueueJob({job});",
    JobKind.SCHEDULABLE: f"System.schedule('{_SCHEDULE_NAME}', '{{cron}}', {{job}});",
}


@dataclass(frozen=True)
class Problem:
    text: str
    location: Location | None = None


@dataclass
class Run:
    """What happened in one run of a job."""

    seed: Seed
    size: int | None  # Only for a batch job or scheduled flow.
    queries: QueryObserver = field(default_factory=QueryObserver)
    coverage: Coverage = field(default_factory=Coverage)
    job_id: str = ""
    submitted_size: int | None = None  # The size that the launching code asked for.
    own: list[TransactionTrace] = field(default_factory=list)
    # Transactions of the jobs and events that it started.
    followers: list[TransactionTrace] = field(default_factory=list)
    items: int = 0  # How many items a batch job's start method returned.
    has_locator: bool = False
    # The serialized job after start, after the first chunk, and after the latest.
    states: list[str] = field(default_factory=list)
    starts: dict[str, None] = field(default_factory=dict)
    error: Problem | None = None  # What kept it from doing its work, other than a limit.
    doubt: Problem | None = None  # An error that was swallowed, or that came after its work was done.
    obstacle: Problem | None = None  # What stopped another run, whose data might have reached more code.
    reached: list[Unknown] = field(default_factory=list)
    refused_callout: RefusedCallout | None = None
    emailed: dict[Tally, int] = field(default_factory=dict)  # What it used of each daily email allowance.

    @property
    def chunks(self) -> list[TransactionTrace]:
        return [each for each in self.own if each.origin.chunk]

    @property
    def full_chunks(self) -> list[TransactionTrace]:
        """Its chunks, without the one that only warms it up."""
        return self.chunks[self.seed.warm_up :] or self.chunks

    @property
    def records_run(self) -> int:
        return sum(len(each.origin.record_ids) or self.size or 0 for each in self.chunks)

    @property
    def has_work(self) -> bool:
        return bool(self.chunks if self.size else self.own)

    @property
    def breach(self) -> TransactionTrace | None:
        """The first transaction that exceeded a limit."""
        return next(filter(exceeded_a_limit, [*self.own, *self.followers]), None)

    @cached_property
    def marks(self) -> set[LineMark]:
        return self.coverage.marks | {(file, ANY_LINE, kind) for file, _, kind in self.coverage.marks}

    @cached_property
    def peaks(self) -> list[Peak]:
        """The peak usage of each limit, the nearest first. A limit of one counts only if it was exceeded."""
        found = peaks([*self.own, *self.followers])
        return [
            each for each in found if each.breached or not is_limit_of_one(each.transaction.usage, each.limit)
        ]

    @property
    def lacks_headroom(self) -> bool:
        return any(
            lacks_headroom(each.transaction.usage, each.limit, HEADROOM_PERCENT) for each in self.peaks
        )

    @property
    def own_queries(self) -> list[ObservedQuery]:
        """The queries of the job, its future methods and the code that started it, outside triggers."""
        later = {each.origin.job_id for each in self.followers if each.origin.context is not Context.FUTURE}
        found = self.queries.by_text.values()
        return [each for each in found if not each.in_trigger and each.origin.job_id not in later - {None}]


def exceeded_a_limit(trace: TransactionTrace) -> bool:
    return trace.failure is not None and trace.failure.kind is FailureKind.LIMIT


class Runner:
    """Runs one job as often as its check needs.

    `work` adds up the cost of those runs, and bounds the searches. Its unit is roughly a millisecond, but it
    is counted and not timed, so that results are the same on every machine.
    """

    def __init__(self, org: Org, job: Job) -> None:
        self.job = job
        self.size = DEFAULT_SIZE if job.kind is JobKind.BATCH else None
        self.work = 0
        self._finder: WorkFinder | None = None
        self._marks: set[LineMark] = set()  # Those of all the runs that met no error.
        self._worth_trying: set[JobWork] = set()
        if job.kind is JobKind.FLOW:
            self._required = set(flows.work_in(org, job))
            self.size = BATCH_SIZE if flows.stored(org, job)["sobject"] else None
        else:
            self._finder = WorkFinder(apex_class(org, job.name), is_scheduled=job.kind is JobKind.SCHEDULABLE)
            self._required = self._finder.required(())
        own_files = (
            {top.file.source.file for top in self._finder.own} if self._finder else {job.declared.file}
        )
        self._own_work = [each.location for each in self._required if each.location.file in own_files]

    def missed(self, *runs: Run) -> set[JobWork]:
        """The job's work that none of these runs reached. A later run may show that there is more."""
        return {work for work in self._required if not any(work.mark in run.marks for run in runs)}

    def unfinished(self, run: Run) -> set[str]:
        """The mark names of the files in which other data might reach more work than this run did."""
        return {work.mark[0] for work in self._required | self._worth_trying if work.mark not in run.marks}

    def repeated_work_ran(self, run: Run) -> bool:
        return any(work.is_repeated and work.mark in run.marks for work in self._required)

    def texts(self, mark_names: Iterable[str]) -> list[str]:
        """The source of these classes and triggers."""
        return [top.file.source.text for top in self._finder.files_named(mark_names)] if self._finder else []

    def run(self, seed: Seed, records_max: int, size: int | None = None) -> Run:
        """Runs the job on a fork of the seed. A batch job skips to its finish after `records_max` records."""
        fork, run = seed.org.fork(), Run(seed, size or self.size)
        fork.observe(run.queries)
        try:
            self.start(fork, run)
            fork.observe(run.coverage)
            if records_max:
                self._run_clock(fork, run, records_max + seed.warm_up)
        except PlatformError as error:
            run.error = Problem(f"{error.apex_type}: {error}", location_in(fork, error.stack))
        except LocatedError as error:
            problem = Problem(error.cause, Location(error.file, error.line or 0, "") if error.file else None)
            if run.queries.origin.context in _AFTERWARDS:
                run.doubt = problem
            else:
                run.error = problem
        self._collect_results(fork, run)
        return run

    def start(self, fork: Org, run: Run) -> None:
        """Submits the job in the fork, without running it. Raises what the launching code throws."""
        launch, scheduler = run.seed.launch, fork.scheduler
        if self.job.kind is JobKind.FLOW:
            run.job_id = scheduler.flow_runs.submit(self.job.name, launch.user_id, run.size or BATCH_SIZE)
            scheduler.flow_runs.pending.change(run.job_id, warm_up=run.seed.warm_up)
            return
        _submit(fork, launch)
        if launch.kind is not self.job.kind:
            for trigger_id in list(scheduler.schedules.pending):
                scheduler.schedules.run_now(trigger_id)
            for trigger_id, schedule in list(scheduler.schedules.pending.items()):
                if "size" in schedule:
                    scheduler.schedules.run_now(trigger_id)
        waiting = [job_id for job_id, name in scheduler.pending_jobs() if name == self.job.name]
        if self.job.kind is JobKind.SCHEDULABLE:
            waiting = [scheduler.schedules.job_of(scheduler.schedules.id_named(_SCHEDULE_NAME) or "") or ""]
        if not waiting:
            raise Unsupported(f"{launch.started_by} did not submit it")
        run.job_id = waiting[0]
        if run.size:
            run.submitted_size = scheduler.batches.pending[run.job_id]["size"]
            scheduler.batches.pending.change(run.job_id, size=run.size, warm_up=run.seed.warm_up)
        _abort_other_jobs(fork, run)
        run.starts.clear()

    def _run_clock(self, fork: Org, run: Run, records_max: int) -> None:
        scheduler, traces = fork.scheduler, fork.trace.transactions
        seen, until_ms = len(traces), fork.database.clock.now_ms + DAY_MS
        # A queueable that a Schedulable enqueues is checked separately, with data that suits it.
        queues: list[Container[str]] = [scheduler.futures.pending]
        queues += [] if self.job.kind is JobKind.SCHEDULABLE else [scheduler.queueables.pending]
        try:
            for _ in scheduler.loop.steps(until_ms):
                for trace in traces[seen:]:
                    (run.own if trace.origin.job_id == run.job_id else run.followers).append(trace)
                seen = len(traces)
                _limit_records(fork, run, records_max)
                _abort_other_jobs(fork, run, queues)
                is_idle = not (any(scheduler.pending_jobs()) or _has_events_or_paths(fork))
                # A queueable is pending until its finalizer has run.
                running = scheduler.batches.pending, scheduler.flow_runs.pending, scheduler.queueables.pending
                has_ended = run.own and not any(run.job_id in each for each in running)
                if run.breach or (has_ended and (is_idle or len(run.followers) > _OTHER_TRANSACTIONS_MAX)):
                    break
            if loop := scheduler.jobs.runaways.still_repeating():
                run.doubt = Problem(f"What it set off was stopped: {loop}.")
        except Unsupported as gap:
            if run.queries.origin.job_id == run.job_id or not run.has_work:
                raise
            run.doubt = Problem(f"What it set off could not run: {gap.cause}")

    def _collect_results(self, fork: Org, run: Run) -> None:
        for trace in (*run.own, *run.followers):
            is_own_work = trace.origin.job_id == run.job_id and trace.origin.context not in _AFTERWARDS
            if (failure := trace.failure) and not exceeded_a_limit(trace):
                problem = Problem(str(failure), location_in(fork, failure.stack))
                run.error = run.error or (problem if is_own_work else None)
                run.doubt = run.doubt or problem
            for caught in trace.caught:
                run.doubt = run.doubt or Problem(f"It caught {caught}", location_in(fork, caught.stack))
            for lost in trace.lost_writes:
                run.doubt = run.doubt or Problem(
                    f"It could not {lost.operation} {lost.sobject}: {lost.error}"
                )
        run.coverage.marks.update(flows.marks(fork, run.own))
        if self._finder and not (run.error or run.doubt or run.coverage.marks <= self._marks):
            self._marks |= run.coverage.marks
            self._required = self._finder.required(self._marks)
            self._worth_trying = self._finder.worth_trying(self._marks)
        before, after = run.seed.org.database, fork.database
        run.emailed = {each: recipients_today(after, each) - recipients_today(before, each) for each in Tally}
        run.reached = [*run.seed.assumed, *fork.trace.reached.since()]
        mocked = tuple(url for url in fork.database.store.state(CALLOUT_MOCKS) if url != ANY_URL)
        if url := next((each for each in run.queries.urls if not each.startswith(mocked)), None):
            fix = "give its test a mock, or use `sfsim mock` and --org"
            run.reached.append(assumed("answer to a callout", url.partition("?")[0], "an empty success", fix))
        # This counts only with the user's mocks: a made-up response could lead to DML that a real one would
        # not.
        else:
            run.refused_callout = refused_callout(fork, run.own, self._own_work)
        self.work += _WORK_PER_RUN + sum(map(_work_of, fork.trace.transactions))


def _has_events_or_paths(fork: Org) -> bool:
    """Whether a platform event or a flow's asynchronous path is about to run."""
    scheduler, soon_ms = fork.scheduler, fork.database.clock.now_ms + MINUTE_MS
    return len(scheduler.events.pending) > 0 or scheduler.waiting.last_event_by(soon_ms) is not None


def _work_of(trace: TransactionTrace) -> int:
    used = trace.usage.used
    return used(Limit.CPU_MS) + (used(Limit.QUERY_ROWS) + 3 * used(Limit.DML_ROWS)) // ROWS_PER_WORK


def _submit(fork: Org, launch: Launch) -> None:
    db, scheduler = fork.database, fork.scheduler
    soon = (fork.now + timedelta(minutes=2)).astimezone(db.user(launch.user_id).zone)
    cron = f"0 {soon.minute} {soon.hour} * * ?"
    if launch.expression:
        script = _SCRIPTS[launch.kind].format(job=launch.expression, cron=cron)
        fork.apex.machine.execute(launch.user_id, script, "")
        return
    with Transaction(db, launch.user_id).running() as txn:
        job = (
            restore(txn, launch.instance)
            if launch.instance
            else db.code[launch.class_name].construct(txn, ())
        )
        if launch.kind is JobKind.BATCH:
            scheduler.batches.submit(txn, job, DEFAULT_SIZE)
        elif launch.kind is JobKind.QUEUEABLE:
            scheduler.queueables.enqueue(txn, job, QueueOptions())
        else:
            scheduler.schedules.schedule(txn, _SCHEDULE_NAME, cron, job)


def _limit_records(fork: Org, run: Run, records_max: int) -> None:
    batches, flow_runs = fork.scheduler.batches, fork.scheduler.flow_runs.pending
    flow_run = flow_runs.get(run.job_id)
    if run.size and not run.items and flow_run and (ids := flow_run.get("ids")):
        run.items = len(ids)
        flow_runs.change(run.job_id, ids=ids[: max(records_max, run.size + run.seed.warm_up)])
    if (job := batches.pending.get(run.job_id)) is None or "total" not in job:
        return
    if not run.states:
        run.items, run.has_locator, end = job["total"], batches.has_locator(run.job_id), 0
        while end < min(records_max, run.items):
            end = chunk_end(end, run.items, job["size"], job["fetch"], run.seed.warm_up)
        batches.pending.change(run.job_id, total=end)
    run.states[2:] = [job["instance"]]


def _abort_other_jobs(fork: Org, run: Run, followed: Sequence[Container[str]] = ()) -> None:
    """Records the jobs that this one has started, and aborts all but the first few in `followed`."""
    scheduler, room = fork.scheduler, _FOLLOWERS_MAX - len(run.followers)
    for job_id, name in list(scheduler.pending_jobs()):
        if job_id != run.job_id:
            run.starts[name] = None
            is_waiting = job_id in scheduler.jobs.waiting
            if is_waiting and room > 0 and any(job_id in queue for queue in followed):
                room -= 1
            elif is_waiting or job_id in scheduler.batches.pending:
                scheduler.abort(job_id)
    for trigger_id, schedule in list(scheduler.schedules.pending.items()):
        if trigger_id != scheduler.jobs.table.get(run.job_id, {}).get("CronTriggerId"):
            run.starts[schedule["class"]] = None
            scheduler.schedules.abort(trigger_id)
