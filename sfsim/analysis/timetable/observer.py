"""An observer that traces every transaction back to the firing that led to it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from sfsim.analysis.timetable.footprints import ANY_FIELD, SAFETY_FACTOR, Footprint
from sfsim.analysis.timetable.jobs import timed_schedules
from sfsim.analysis.timetable.times import DAY
from sfsim.clock import DAY_MS, MINUTE_MS
from sfsim.database.locks import LOCK_WAIT_MS
from sfsim.database.observers import Observer
from sfsim.database.query import QueryResult
from sfsim.database.transaction import QueryLocator, Transaction
from sfsim.errors import PlatformError
from sfsim.limits.allowances import ACTIVE_BATCHES_MAX
from sfsim.limits.table import Context, Limit
from sfsim.org import Org
from sfsim.scheduler.jobs import Status
from sfsim.schema.fields import Field
from sfsim.soql import CheckOptions, ResultKind, check
from sfsim.trace import TransactionTrace

_JOB_OBJECTS = ("AsyncApexJob", "CronTrigger", "CronJobDetail", "FlexQueueItem")
_NOTICED_WAIT_MS = LOCK_WAIT_MS  # A chained job waits a moment for the slot of the job that submitted it.
_LONGEST_RUN = 2 * DAY


def self_starting_name(class_name: str) -> str:
    """The name for a job that no standing schedule starts, such as one that schedules its own next run."""
    return f"{class_name} (starts itself)"


@dataclass(frozen=True)
class Span:
    """One run of a schedule, with all that it started."""

    name: str
    start_ms: int
    end_ms: int
    flex_wait_ms: int  # the longest that one of its batch jobs waited for other schedules' to end


@dataclass(eq=False)
class _Run:
    name: str
    is_standing: bool  # True if it began with a schedule that existed before the rehearsal.
    scheduled: set[str] = field(default_factory=set)  # the classes whose schedules have fired in it
    traces: list[TransactionTrace] = field(default_factory=list)
    # By job Id, when it began to wait behind other schedules' jobs.
    held_ms: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class _Query:
    sobject: str
    fields: frozenset[tuple[str, str]]
    whole: frozenset[str]


class FootprintObserver(Observer):
    def __init__(self, org: Org, factor: int) -> None:
        """`factor` is the multiple of the org's costs with which this rehearsal runs."""
        self._org, self._factor = org, factor
        self._standing = {each.name: each.expression for each in timed_schedules(org)}
        self._runs: list[_Run] = []
        self._run_of: dict[str, _Run] = {}  # by the Id of a job, or of a schedule that a job made
        self._last_writer: _Run | None = None
        self._footprints: dict[str, Footprint] = {}
        self._queries: dict[str, _Query] = {}
        self._created: set[str] = set()
        self._current = Footprint()  # what the running transaction has read

    def matched(
        self, txn: Transaction, soql: str, binds: Mapping[str, object], found: QueryResult | QueryLocator
    ) -> None:
        query = self._queries.get(soql) or self._queries.setdefault(soql, self._parsed(soql))
        self._current.read_fields |= query.fields
        self._current.read_whole |= query.whole
        if query.sobject not in _JOB_OBJECTS:
            items = found.items if isinstance(found, QueryLocator) else found.records
            self._current.read_ids.update(
                filter(None, (item if isinstance(item, str) else item.get("Id") for item in items))
            )

    def ended(self, txn: Transaction, trace: TransactionTrace) -> None:
        seen, self._current = self._current, Footprint()
        if not trace.origin.class_name:
            return
        run = self._run_for(trace)
        run.traces.append(trace)
        if not trace.failure:
            self._note_writes(txn, run, seen)
        if trace.usage.used(Limit.DML_ROWS) or trace.usage.used(Limit.PUBLISH_IMMEDIATE):
            self._last_writer = run
        seen.locked.update(trace.locked)
        if trace.origin.chunk:
            seen.in_chunks.update((trace.origin.class_name, key) for key in trace.origin.record_ids)
        self._footprints.setdefault(run.name, Footprint()).add(seen)

    def is_busy(self, began_before_ms: int) -> bool:
        """Whether a standing schedule that fired before then still has jobs to run."""
        scheduler = self._org.scheduler
        waiting = [*(job_id for job_id, _ in scheduler.pending_jobs()), *scheduler.schedules.pending]
        runs = filter(None, map(self._run_of.get, waiting))
        return any(run.is_standing and run.traces[0].start_ms < began_before_ms for run in runs)

    def results(self, tag: str) -> tuple[dict[str, Footprint], list[Span]]:
        """Every rehearsal generates the same new Ids, so `tag` is appended to them to keep them distinct."""
        trace, spans = self._org.trace, []
        kept = set(map(id, trace.transactions))  # A postponed transaction ends twice, but is traced once.
        lock_waits: Counter[str | None] = Counter()
        for note in trace.notes:
            lock_waits[note.subject] += note.wait_ms if any(note.schedules) else 0
        for run in self._runs:
            run.traces = sorted((t for t in run.traces if id(t) in kept), key=lambda each: each.start_ms)
            end_ms = max((each.end_ms for each in run.traces), default=0)
            # A job that was under way at the start, and has ended for good, needs no place in a timetable.
            if run.traces and (run.scheduled or end_ms - run.traces[0].start_ms > DAY_MS):
                self._footprints[run.name].add(self._timed(run, lock_waits))
                spans.append(Span(run.name, run.traces[0].start_ms, end_ms, _flex_wait_ms(run)))
        for footprint in self._footprints.values():
            for ids in (footprint.locked, footprint.read_ids, footprint.written_ids):
                new = ids & self._created
                ids -= new
                ids.update(key + tag for key in new)
            footprint.in_chunks = {
                (name, key + tag if key in self._created else key) for name, key in footprint.in_chunks
            }
        return self._footprints, spans

    def _parsed(self, soql: str) -> _Query:
        schema = self._org.database.schema
        try:
            statement = check(soql, schema, CheckOptions())
        except PlatformError:  # It uses a package's names without their prefix. Its locks still count.
            return _Query("", frozenset(), frozenset())
        uses = [use for use in statement.uses if use.sobject.name not in _JOB_OBJECTS]
        fields = {(use.sobject.name, _field_name(use.field)) for use in uses}
        listed = {statement.sobject.name} if statement.kind is ResultKind.RECORDS else set()
        whole = {use.sobject.name for use in uses} - listed
        return _Query(statement.sobject.name, frozenset(fields), frozenset(whole))

    def _run_for(self, trace: TransactionTrace) -> _Run:
        origin = trace.origin
        if origin.job_id is None:  # Events and time-based automation are attributed to the latest save.
            return self._last_writer or self._begin(self_starting_name(origin.class_name))
        is_firing = origin.context is Context.SCHEDULED or origin.context is Context.FLOW_START
        known = self._run_of.get(origin.cron_trigger_id or origin.job_id)
        if is_firing and origin.schedule in self._standing and not (known and origin.cron_trigger_id):
            run = self._begin(origin.schedule, is_standing=True)
        else:
            is_next_lap = known and is_firing and origin.class_name in known.scheduled
            run = known if known and not is_next_lap else self._begin(self_starting_name(origin.class_name))
        if is_firing:
            run.scheduled.add(origin.class_name)
        self._run_of[origin.job_id] = run
        return run

    def _begin(self, name: str, *, is_standing: bool = False) -> _Run:
        self._runs.append(_Run(name, is_standing))
        return self._runs[-1]

    def _note_writes(self, txn: Transaction, run: _Run, seen: Footprint) -> None:
        store, began = txn.db.store, txn.began
        objects = (store.schema.of_id(key) for key in {k[:3]: k for k in store.written_since(began)}.values())
        for sobject in filter(None, objects):
            table = store.table(sobject.name)
            for key, old in store.rows_before(began, table).items():
                new = table.get(key)
                if sobject.name in _JOB_OBJECTS:
                    if new and not old:
                        self._note_started(key, new, run, txn.now_ms)
                    continue
                seen.written_ids.add(key)
                if old is None:
                    self._created.add(key)
                if old is None or new is None:
                    seen.written_fields.add((sobject.name, ANY_FIELD))
                else:
                    changed = (name for name in {*old, *new} if old.get(name) != new.get(name))
                    seen.written_fields.update((sobject.name, name) for name in changed)

    def _note_started(self, key: str, row: Mapping[str, object], run: _Run, at_ms: int) -> None:
        scheduler = self._org.scheduler
        if "CronExpression" in row:
            name = self._org.database.store.table("CronJobDetail")[str(row["CronJobDetailId"])]["Name"]
            if self._standing.get(name) == row["CronExpression"]:  # It has made a standing schedule again.
                return
        self._run_of[key] = run
        if row.get("Status") == Status.HOLDING:
            own = sum(self._run_of.get(job_id) is run for job_id in scheduler.batches.pending)
            if own <= ACTIVE_BATCHES_MAX:  # With more than that, it would wait in any timetable.
                run.held_ms[key] = at_ms

    def _timed(self, run: _Run, lock_waits: Counter[str | None]) -> Footprint:
        traces, code = run.traces, self._org.database.code
        pieces = list(self._pieces(run))
        busy_ms = sum(work_ms for _, work_ms in pieces)
        waited_ms = sum(lock_waits[job_id] for job_id in {each.origin.job_id for each in traces} if job_id)
        scale = max(1 - waited_ms / max(busy_ms, 1), 0) / self._factor
        # Work takes longer with higher costs. A pause, such as the delay of System.scheduleBatch, does not.
        paused_ms, worked_ms, minutes = traces[0].start_ms % MINUTE_MS, 0.0, 1
        for pause_ms, work_ms in pieces:
            paused_ms += pause_ms
            first = int(paused_ms + worked_ms / SAFETY_FACTOR) // MINUTE_MS
            worked_ms += work_ms * scale
            last = int(paused_ms + worked_ms * SAFETY_FACTOR) // MINUTE_MS
            if first < _LONGEST_RUN:
                minutes |= (2 << min(last, _LONGEST_RUN)) - (1 << first)
        selections = [each.selection.items for each in traces if each.selection]
        classes = {each.origin.class_name for each in traces}
        return Footprint(
            runs=1,
            duration_ms=sum(pause_ms for pause_ms, _ in pieces) + round(worked_ms),
            minutes=minutes,
            longest_transaction_ms=max(each.duration_ms for each in traces) // self._factor,
            slots=_most_batches(traces),
            selects=bool(selections),
            selected=sum(selections),
            is_replayed=any(each.is_replayed for each in filter(None, map(code.find, classes))),
            starts_ms={traces[0].start_ms},
        )

    def _pieces(self, run: _Run) -> Iterator[tuple[int, int]]:
        """For each transaction, the pause before it and the time that it adds, its dispatch included."""
        dispatch_ms = max(int(self._org.settings.cost_table.dispatch_ms), 1)
        reached_ms = run.traces[0].start_ms
        for trace in run.traces:
            gap_ms = max(trace.start_ms - reached_ms, 0)
            was_held = trace.origin.context is Context.BATCH_START and trace.origin.job_id in run.held_ms
            work_ms = min(gap_ms, dispatch_ms) + max(trace.end_ms - max(reached_ms, trace.start_ms), 0)
            yield 0 if was_held else max(gap_ms - dispatch_ms, 0), work_ms
            reached_ms = max(reached_ms, trace.end_ms)


def _field_name(read: Field | None) -> str:
    return "Id" if read is None else ANY_FIELD if read.formula else read.name


def _flex_wait_ms(run: _Run) -> int:
    starts = (each for each in run.traces if each.origin.context is Context.BATCH_START)
    waits = [each.start_ms - run.held_ms.get(each.origin.job_id or "", each.start_ms) for each in starts]
    return max((wait_ms for wait_ms in waits if wait_ms >= _NOTICED_WAIT_MS), default=0)


def _most_batches(traces: Sequence[TransactionTrace]) -> int:
    spans: dict[str | None, tuple[int, int]] = {}
    for trace in traces:
        if trace.origin.context.is_batch:
            start_ms, _ = spans.get(trace.origin.job_id, (trace.start_ms, 0))
            spans[trace.origin.job_id] = start_ms, trace.end_ms + 1
    changes = sorted(change for start, end in spans.values() for change in ((start, 1), (end, -1)))
    return min(max(accumulate(step for _, step in changes), default=0), ACTIVE_BATCHES_MAX)
