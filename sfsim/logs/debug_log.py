"""Writes sfsim's transactions in the format of Salesforce's debug log."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from sfsim.clock import from_ms
from sfsim.database.code import TriggerContext
from sfsim.database.database import Database
from sfsim.database.observers import CodeUnit, Observer, Work, WorkKind
from sfsim.database.query import QueryResult
from sfsim.database.transaction import QueryLocator, Transaction
from sfsim.errors import DmlException, PlatformError
from sfsim.limits.meter import FlowElement
from sfsim.limits.table import FLOW_LOG_LABELS, Context, Limit
from sfsim.trace import DebugLine, Failure, TransactionTrace

LEVELS = "APEX_CODE,FINE;APEX_PROFILING,FINE;CALLOUT,INFO;DB,INFO;WORKFLOW,FINER"

_Event = tuple[int, str]  # microseconds into its transaction, and the text after the time
_ENTRY_POINTS = {
    Context.BATCH_START: "Database.QueryLocator start(Database.BatchableContext)",
    Context.BATCH_EXECUTE: "void execute(Database.BatchableContext, List<SObject>)",
    Context.BATCH_FINISH: "void finish(Database.BatchableContext)",
    Context.QUEUEABLE: "void execute(System.QueueableContext)",
    Context.SCHEDULED: "void execute(System.SchedulableContext)",
}
_OTHER_UNITS = {Context.FUTURE: "FutureHandler - state load", Context.EVENT: "EventService:{}"}


class _Recording:
    """The events of one transaction so far."""

    def __init__(self, txn: Transaction) -> None:
        self.txn = txn
        self.events: list[_Event] = []
        self.query_end = ""  # the event that closes the query that is running
        self.flow_counts: list[tuple[int, dict[Limit, int]]] = []  # at the start of each open flow element
        self._debug_lines = 0

    @property
    def now_us(self) -> int:
        return int(self.txn.meter.cpu_us + self.txn.meter.wait_us)

    @property
    def line(self) -> str:
        return f"[{self.txn.meter.place[1] or 'EXTERNAL'}]"

    @property
    def is_in_flow(self) -> bool:
        """A flow logs its elements, and not their queries and statements."""
        return isinstance(self.txn.meter.place[0], FlowElement)

    def add(self, *texts: str) -> None:
        self.events += map(_debug_event, self.txn.debug_lines[self._debug_lines :])
        self._debug_lines = len(self.txn.debug_lines)
        if self.query_end:  # A query is still open, because it has just ended or a limit stopped it.
            texts, self.query_end = (self.query_end, *texts), ""
        now_us = self.now_us
        self.events += [(now_us, text) for text in texts]

    def add_statement(self, text: str) -> None:
        if namespace := self.txn.meter.namespace:
            self.add(f"ENTERING_MANAGED_PKG|{namespace}")
        self.add(text)


class DebugLog(Observer):
    """Attach it before a run, and the run's logs have its queries, saves, callouts, triggers and flows."""

    def __init__(self) -> None:
        self._open: dict[Transaction, _Recording] = {}
        self._ends: list[list[str]] = []  # For each open piece of work, the events that will close it.
        # By id(trace). The trace is kept too, so that its id cannot be reused.
        self._logged: dict[int, tuple[TransactionTrace, list[_Event]]] = {}

    def events_of(self, trace: TransactionTrace) -> list[_Event] | None:
        return self._logged[id(trace)][1] if id(trace) in self._logged else None

    def matched(
        self, txn: Transaction, soql: str, binds: Mapping[str, object], found: QueryResult | QueryLocator
    ) -> None:
        if isinstance(found, QueryLocator):
            rows, subqueries = len(found.items), 0
        else:
            rows, subqueries = found.rows_used, found.subqueries_used
        self._query(txn, "SOQL", f"Aggregations:{subqueries}|{' '.join(soql.split())}", rows)

    def searched(self, txn: Transaction, sosl: str, rows: int) -> None:
        self._query(txn, "SOSL", " ".join(sosl.split()), rows)

    def _query(self, txn: Transaction, language: str, text: str, rows: int) -> None:
        if not (recording := self._of(txn)).is_in_flow:
            recording.add_statement(f"{language}_EXECUTE_BEGIN|{recording.line}|{text}")
            recording.query_end = f"{language}_EXECUTE_END|{recording.line}|Rows:{rows}"

    def answered(self, txn: Transaction) -> None:
        self._of(txn).add()

    def entered(self, txn: Transaction, code: CodeUnit) -> None:
        """Logs a trigger's start. The job's own code unit is written later, from its trace."""
        if isinstance(cause := code.cause, TriggerContext):
            name = f"{code.unit.name} on {cause.sobject.name} trigger event {cause.event.platform_name}"
            unit = f"{name}|__sfdc_trigger/{code.unit.full_name.replace('.', '/')}"
            trigger_id = _id_of(txn.db, "ApexTrigger", "01q", code.unit.name)
            self._of(txn).add(f"CODE_UNIT_STARTED|[EXTERNAL]|{trigger_id}|{unit}")
            self._ends.append([f"CODE_UNIT_FINISHED|{unit}"])

    def left(self, txn: Transaction, code: CodeUnit) -> None:
        if isinstance(code.cause, TriggerContext):
            self._of(txn).add(*self._ends.pop())

    def began(self, txn: Transaction, work: Work) -> None:
        recording, ends = self._of(txn), []
        match work.kind:
            case WorkKind.SAVE if not recording.is_in_flow:
                fields = f"Op:{work.action}|Type:{work.subject}|Rows:{work.count}"
                recording.add_statement(f"DML_BEGIN|{recording.line}|{fields}")
                ends = [f"DML_END|{recording.line}"]
            case WorkKind.CALLOUT:
                recording.add_statement(f"CALLOUT_REQUEST|{recording.line}|System.HttpRequest")
                ends = [f"CALLOUT_RESPONSE|{recording.line}|System.HttpResponse"]
            case WorkKind.FLOW:
                # The platform ends an interview's event when the interview first waits for the others.
                interviews = (
                    f"FLOW_START_INTERVIEW_{end}|{number}|{work.action}"
                    for number in range(1, work.count + 1)
                    for end in ("BEGIN", "END")
                )
                recording.add(f"CODE_UNIT_STARTED|[EXTERNAL]|Flow:{work.subject}")
                recording.add(f"FLOW_START_INTERVIEWS_BEGIN|{work.count}", *interviews)
                ends = [f"FLOW_START_INTERVIEWS_END|{work.count}", f"CODE_UNIT_FINISHED|Flow:{work.subject}"]
            case WorkKind.FLOW_ELEMENT:
                recording.add(f"FLOW_BULK_ELEMENT_BEGIN|{work.action}|{work.subject}")
                counts = {limit: txn.meter.used_by_all(limit) for limit in FLOW_LOG_LABELS}
                recording.flow_counts.append((recording.now_us, counts))
        self._ends.append(ends)

    def finished(self, txn: Transaction, work: Work, error: PlatformError | None) -> None:
        recording, meter = self._of(txn), txn.meter
        if work.kind is WorkKind.FLOW_ELEMENT:
            start_us, before = recording.flow_counts.pop()
            for limit, label in FLOW_LOG_LABELS.items():
                if (used := meter.used_by_all(limit) - before[limit]) > 0:
                    total = f"total {meter.used(limit)} out of {meter.maxima[limit]}"
                    recording.add(f"FLOW_BULK_ELEMENT_LIMIT_USAGE|{used} {label}, {total}")
            elapsed_ms = (recording.now_us - start_us) // 1000
            recording.add(f"FLOW_BULK_ELEMENT_END|{work.action}|{work.subject}|{work.count}|{elapsed_ms}")
        recording.add(*self._ends.pop())
        # The trace does not record a DmlException that is caught.
        if isinstance(error, DmlException) and work.kind is WorkKind.SAVE:
            recording.add(f"EXCEPTION_THROWN|{recording.line}|{Failure.of(error)}")

    def ended(self, txn: Transaction, trace: TransactionTrace) -> None:
        recording = self._of(txn)
        recording.add()
        self._logged[id(trace)] = trace, recording.events
        del self._open[txn]

    def _of(self, txn: Transaction) -> _Recording:
        if txn not in self._open:
            self._open[txn] = _Recording(txn)
        return self._open[txn]


@contextmanager
def recording(db: Database) -> Iterator[None]:
    """Records all events of the transactions that run in the block, for `debug_log` to write."""
    db.observers.append(log := DebugLog())
    try:
        yield
    finally:
        db.observers.remove(log)


def debug_log(
    db: Database, trace: TransactionTrace, zone: ZoneInfo, first: TransactionTrace | None = None
) -> str:
    """One transaction's log. Times count from the start of `first`, if it is one of several.

    Unless a `DebugLog` watched the transaction, its log has only its debug lines, its failure and its limits.
    """
    found = (each.events_of(trace) for each in db.observers if isinstance(each, DebugLog))
    recorded = next((events for events in found if events is not None), None)
    events = [_debug_event(line) for line in trace.debug_lines] if recorded is None else recorded
    log_start_ms = (first or trace).start_ms
    lines, latest_us = [], 0
    for elapsed_us, text in _framed(db, trace, events):
        latest_us = max(latest_us, min(elapsed_us, trace.duration_ms * 1000))
        in_log_us = (trace.start_ms - log_start_ms) * 1000 + latest_us
        # Log analyzers find the start of a log by its whole second, and pass over an event at 0 ns.
        moment = from_ms(log_start_ms // 1000 * 1000 + in_log_us // 1000).astimezone(zone)
        lines.append(f"{moment:%H:%M:%S}.{moment.microsecond // 1000} ({in_log_us * 1000 + 1})|{text}")
    return "\n".join(lines)


def job_logs(db: Database, traces: Sequence[TransactionTrace], zone: ZoneInfo) -> Iterator[str]:
    """A log for each transaction. Only the first has a header, so together they form one log."""
    for trace in traces:
        header = f"{db.settings.release}.0 {LEVELS}\n" if trace is traces[0] else ""
        yield f"{header}{debug_log(db, trace, zone, traces[0])}\n"


def _framed(db: Database, trace: TransactionTrace, events: Sequence[_Event]) -> Iterator[_Event]:
    context, name, end_us = trace.origin.context, trace.origin.class_name, trace.duration_ms * 1000
    unit = name or "execute_anonymous_apex"
    class_id = f"{_id_of(db, 'ApexClass', '01p', name.rpartition('.')[2])}|" if name else ""
    if context not in _ENTRY_POINTS and name:
        class_id, unit = "", _OTHER_UNITS.get(context, "{}").format(name)
    yield from ((0, "EXECUTION_STARTED"), (0, f"CODE_UNIT_STARTED|[EXTERNAL]|{class_id}{unit}"))
    yield from events
    closing = [*_exceptions(trace), *_limit_blocks(trace), f"CODE_UNIT_FINISHED|{unit}", "EXECUTION_FINISHED"]
    if signature := _ENTRY_POINTS.get(context):
        entry = f"External entry point: public {signature}: executed 1 time in {trace.duration_ms} ms"
        profile = f"CUMULATIVE_PROFILING|method invocations|\n{entry}\n"
        closing += ["CUMULATIVE_PROFILING_BEGIN", profile, "CUMULATIVE_PROFILING_END"]
    yield from ((end_us, text) for text in closing)


def _exceptions(trace: TransactionTrace) -> Iterator[str]:
    """The trace does not keep when an exception was caught, so those come at the end too."""
    for failure in (*trace.caught, trace.failure) if trace.failure else trace.caught:
        line_number = re.search(r"line (\d+)", failure.stack)
        yield f"EXCEPTION_THROWN|[{line_number[1] if line_number else 'EXTERNAL'}]|{failure}"
    if trace.failure:
        yield f"FATAL_ERROR|{trace.failure}\n\n{trace.failure.stack}"


def _limit_blocks(trace: TransactionTrace) -> Iterator[str]:
    yield "CUMULATIVE_LIMIT_USAGE"
    for namespace, counts in trace.usage.by_namespace.items():
        lines = [f"LIMIT_USAGE_FOR_NS|{namespace or '(default)'}|"]
        for limit in Limit:
            if label := limit.value.log_label:
                used, maximum = counts.get(limit, 0), trace.usage.maxima[limit]
                warning = " ******* CLOSE TO LIMIT" if used * 2 > maximum else ""
                lines.append(f"  {label}: {used} out of {maximum}{warning}")
        yield "\n".join([*lines, ""])
    yield "CUMULATIVE_LIMIT_USAGE_END"


def _debug_event(line: DebugLine) -> _Event:
    return line.elapsed_ms * 1000, f"USER_DEBUG|[{line.line}]|{line.level}|{line.text}"


def _id_of(db: Database, table: str, prefix: str, name: str) -> str:
    """Code that has no row, such as a scheduled flow, gets an Id of the right form."""
    rows = db.store.table(table).where("Name", name, folded=True)
    return next((str(row["Id"])[:15] for row in rows), prefix.ljust(15, "0"))
