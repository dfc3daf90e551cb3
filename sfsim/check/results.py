"""What `sfsim check` says of one job. docs/reference/check.md explains the verdicts."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.org import Org

SOME_NEVER_RAN = "Some of its queries, saves, callouts or enqueues never ran."


class Verdict(StrEnum):
    """The worst comes first."""

    FAILS = "fails"
    LOW_HEADROOM = "low_headroom"
    NOT_RUN = "not_run"
    PARTIAL = "partial"
    PASSES = "passes"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


class JobKind(StrEnum):
    BATCH = "batch"
    QUEUEABLE = "queueable"
    SCHEDULABLE = "schedulable"
    FLOW = "scheduled flow"


@dataclass(frozen=True, order=True)
class Location:
    file: str  # The path as the org stores it. Empty if it is not known.
    line: int  # 0 if it is not known.
    name: str  # The method, trigger or flow element.


@dataclass(frozen=True)
class UsagePoint:
    """The most that one transaction of a run used of one limit."""

    what: str  # The volume that was varied, as in `BreakingPoint.what`.
    count: int
    limit: str  # The limit's label.
    used: int
    maximum: int


@dataclass(frozen=True)
class BreakingPoint:
    """A volume at which the job stops working, once all that breaks at smaller volumes has been fixed."""

    # "records", "records in a chunk", or a relationship such as "Contact records per Account (AccountId)".
    what: str
    count: int
    limit: str
    confirmed: bool  # True if a run failed at this count, and False if it is projected.
    location: Location | None = None
    actual: int | None = None  # This volume in the user's org.
    reached_on: date | None = None  # When the org will reach `count`, at its recent rate of growth.
    query_limit: int | None = None  # The LIMIT of the job's query, if that keeps it below `count`.


@dataclass(frozen=True)
class Reproduction:
    """An org in which the job waits to run, with the data and the mocks behind its verdict."""

    org: Org
    advance: str  # The duration to give `sfsim advance` so that the job runs.


@dataclass(frozen=True)
class JobCheck:
    """The result for one job."""

    name: str
    kind: JobKind
    verdict: Verdict
    declared: Location  # Where the job's class or flow is declared.
    size: int | None = None  # Its batch size or, for other kinds of job, how many records it was given.
    recommended: int | None = None  # The largest batch size, up to its own, that leaves headroom.
    error: str | None = None  # Why the verdict is not `passes`.
    limit: str | None = None  # The label of the limit that it exceeded, or came nearest to.
    used: int | None = None
    maximum: int | None = None
    location: Location | None = None  # The line that used that limit, or where the error arose.
    called_from: Location | None = None  # The job's own line, if it failed in another file.
    started_by: str = ""  # For example, "its test NightlyTest.runs".
    size_from: str = ""  # For example, "Nightly, line 4".
    data_from: tuple[str, ...] = ()  # Any of "org", "test" and "queries".
    starts: tuple[str, ...] = ()  # The jobs that it submitted, enqueued or scheduled.
    unreached: tuple[Location, ...] = ()  # Its queries, DML, callouts and enqueues that never ran.
    breaks_at: tuple[BreakingPoint, ...] = ()
    points: tuple[UsagePoint, ...] = ()
    disclosure: Disclosure = field(default_factory=Disclosure)
    reproduction: Reproduction | None = field(default=None, compare=False, repr=False)

    @property
    def file(self) -> str:
        return self._shown.file

    @property
    def line(self) -> int:
        return self._shown.line

    @property
    def _shown(self) -> Location:
        return self.location if self.location and self.location.file else self.declared
