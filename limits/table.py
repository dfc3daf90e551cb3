"""Every per-transaction limit. Enforcement, the getters and the reports all read this one table."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache

LATEST_RELEASE = 68  # Winter '27. A release is named by its API version.
NAMESPACES_TOTAL_FACTOR = 11  # all certified packages together get this many times one allowance

TRIGGER_DEPTH_MAX = 16
STACK_DEPTH_MAX = 1_000
JOB_SIZE_MAX = 6_000_000  # reported: one measurement, in characters of the stored instance
CALLOUT_TIME_MAX_MS = 120_000
BATCH_LOCATOR_ROWS_MAX = 50_000_000
CURSOR_LIFE_MS = 2 * 24 * 3_600_000  # this also applies to a batch job's locator


class Context(Enum):
    """What started a transaction, which decides its limits."""

    __hash__ = object.__hash__  # faster than Enum's own hash

    SYNCHRONOUS = "synchronous"
    SCHEDULED = "scheduled"
    FUTURE = "future"
    BATCH_START = "batch start"
    BATCH_EXECUTE = "batch execute"
    BATCH_FINISH = "batch finish"
    QUEUEABLE = "queueable"
    FINALIZER = "finalizer"
    BULK = "bulk"
    EVENT = "platform event"
    FLOW_START = "scheduled flow start"
    FLOW_BATCH = "scheduled flow batch"
    RESUMED = "waiting automation"  # a flow's path or wait, or a time-based rule

    @property
    def is_batch(self) -> bool:
        return self in _BATCH_CONTEXTS

    @property
    def selects(self) -> bool:
        """Whether it selects the records that later transactions process in chunks."""
        return self in (Context.BATCH_START, Context.FLOW_START)

    @property
    def is_in_chunks(self) -> bool:
        """Whether it is part of a batch job, or of a scheduled flow's run."""
        return self in (*_BATCH_CONTEXTS, Context.FLOW_START, Context.FLOW_BATCH)


_BATCH_CONTEXTS = (Context.BATCH_START, Context.BATCH_EXECUTE, Context.BATCH_FINISH)


@dataclass(frozen=True)
class Rule:
    label: str
    sync_max: int
    async_max: int
    message: str
    getter: str | None = None  # "Queries" makes Apex's Limits.getQueries() and Limits.getLimitQueries()
    log_label: str | None = None  # its line in a debug log's LIMIT_USAGE_FOR_NS block
    estimated: bool = False  # estimated limits are also the ones that all namespaces share
    message_assumed: bool = False  # whether no public log shows the message
    raised_in: int = 0  # before this release, the figures were `earlier`
    earlier: tuple[int, int] = (0, 0)

    def figures(self, release: int) -> tuple[int, int]:
        """Return the synchronous and the asynchronous maximum in this release."""
        return self.earlier if release < self.raised_in else (self.sync_max, self.async_max)


class Limit(Enum):
    """Figures: Apex Developer Guide, "Per-Transaction Apex Limits". In debug-log order."""

    __hash__ = object.__hash__  # Enum's own hash is Python code, and the meter is a hot path

    # fmt: off
    QUERIES = Rule(
        "SOQL queries", 100, 200, "Too many SOQL queries: {}", "Queries", "Number of SOQL queries")
    QUERY_ROWS = Rule(
        "Query rows", 50_000, 50_000, "Too many query rows: {}", "QueryRows", "Number of query rows")
    SOSL_QUERIES = Rule(
        "SOSL queries", 20, 20, "Too many SOSL queries: {}", "SoslQueries", "Number of SOSL queries")
    DML_STATEMENTS = Rule(
        "DML statements", 150, 150, "Too many DML statements: {}", "DmlStatements",
        "Number of DML statements")
    PUBLISH_IMMEDIATE = Rule(
        "Immediate events", 150, 150, "Too many Publish Immediate DML: {}", "PublishImmediateDML",
        "Number of Publish Immediate DML", message_assumed=True)
    DML_ROWS = Rule(
        "DML rows", 10_000, 10_000, "Too many DML rows: {}", "DmlRows", "Number of DML rows")
    CPU_MS = Rule(
        "CPU time (ms)", 10_000, 60_000, "Apex CPU time limit exceeded", "CpuTime", "Maximum CPU time",
        estimated=True)
    HEAP_BYTES = Rule(
        "Heap (bytes)", 10_000_000, 25_000_000, "Apex heap size too large: {}", "HeapSize",
        "Maximum heap size", estimated=True, raised_in=68, earlier=(6_000_000, 12_000_000))
    CALLOUTS = Rule(
        "Callouts", 100, 100, "Too many callouts: {}", "Callouts", "Number of callouts")
    EMAILS = Rule(
        "Email calls", 10, 10, "Too many Email Invocations: {}", "EmailInvocations",
        "Number of Email Invocations")
    FUTURE_CALLS = Rule(
        "Future calls", 50, 50, "Too many future calls: {}", "FutureCalls", "Number of future calls")
    QUEUEABLE_JOBS = Rule(
        "Queueable jobs", 50, 1, "Too many queueable jobs added to the queue: {}", "QueueableJobs",
        "Number of queueable jobs added to the queue")
    PUSH_CALLS = Rule(
        "Push calls", 10, 10, "Too many Mobile Apex push calls: {}", "MobilePushApexCalls",
        "Number of Mobile Apex push calls", message_assumed=True)
    SUBQUERIES = Rule(
        "Child subqueries", 300, 600, "Too many aggregate queries: {}", "AggregateQueries",
        message_assumed=True)
    LOCATOR_ROWS = Rule(
        "Query locator rows", 10_000, 10_000, "Too many query locator rows: {}", "QueryLocatorRows")
    CURSORS = Rule(
        "Cursors", 10_000, 10_000, "Too many cursors: {}", "ApexCursors", message_assumed=True)
    CURSOR_ROWS = Rule(
        "Cursor rows", 50_000_000, 50_000_000, "Too many cursor rows: {}", "ApexCursorRows",
        message_assumed=True)
    CURSOR_FETCHES = Rule(
        "Cursor fetches", 100, 100, "Too many cursor fetch calls: {}", "FetchCallsOnApexCursor",
        message_assumed=True, raised_in=67, earlier=(10, 10))
    PAGINATION_CURSORS = Rule(
        "Pagination cursors", 50, 50, "Too many pagination cursors: {}", "ApexPaginationCursors",
        message_assumed=True)
    PAGINATION_ROWS = Rule(
        "Pagination cursor rows", 100_000, 100_000, "Too many pagination cursor rows: {}",
        "ApexPaginationCursorRows", message_assumed=True)
    CALLOUT_MS = Rule(
        "Callout time (ms)", CALLOUT_TIME_MAX_MS, CALLOUT_TIME_MAX_MS,
        f"Exceeded maximum time allotted for callout ({CALLOUT_TIME_MAX_MS} ms)", estimated=True)
    ELAPSED_MS = Rule(
        "Elapsed time (ms)", 600_000, 600_000, "Apex transaction exceeded its maximum time",
        estimated=True, message_assumed=True)
    # fmt: on

    @property
    def label(self) -> str:
        return self.value.label

    @property
    def estimated(self) -> bool:
        return self.value.estimated


# Flows have words of their own for the limits, in a debug log's FLOW_..._LIMIT_USAGE events.
FLOW_LOG_LABELS = {
    Limit.QUERIES: "SOQL queries",
    Limit.QUERY_ROWS: "SOQL query rows",
    Limit.DML_STATEMENTS: "DML statements",
    Limit.DML_ROWS: "DML rows",
}


@cache
def maxima(context: Context, release: int) -> Mapping[Limit, int]:
    return {limit: _maximum(limit, context, *limit.value.figures(release)) for limit in Limit}


@cache
def read_only_maxima(context: Context, release: int) -> Mapping[Limit, int]:
    """Return the limits under @ReadOnly. Documented: more rows. Reported: DML fails as a limit of zero."""
    none = dict.fromkeys((Limit.DML_STATEMENTS, Limit.PUBLISH_IMMEDIATE), 0)
    return {**maxima(context, release), **none, Limit.QUERY_ROWS: 1_000_000}


def _maximum(limit: Limit, context: Context, sync_max: int, async_max: int) -> int:
    if limit is Limit.FUTURE_CALLS and (context is Context.FUTURE or context.is_batch):
        return 0
    if context is Context.FINALIZER:
        if limit in (Limit.FUTURE_CALLS, Limit.QUEUEABLE_JOBS):
            return 1
        return async_max if limit is Limit.HEAP_BYTES else sync_max
    if context is Context.BULK:
        return max(sync_max, async_max)
    return sync_max if context in (Context.SYNCHRONOUS, Context.SCHEDULED, Context.EVENT) else async_max
