"""What `sfsim check` says of one job. docs/reference/check.md explains the verdicts."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from sfsim.database.disclosure import Disclosure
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
    file: str  # as the org keeps it; empty where it is not known
    line: int  # 0 in a flow
    name: str  # the method, the trigger or the flow's element


@dataclass(frozen=True)
class Point:
    """The most that one transaction of a run used of one limit."""

    what: str  # the volume that was varied, as in Break.what
    count: int
    limit: str  # its label
    used: int
    maximum: int


@dataclass(frozen=True)
class Break:
    """A volume at which the job stops working, if what breaks at a smaller one is mended."""

    what: str  # "records", "records in a chunk", or a relationship such as "Contact per Account (AccountId)"
    count: int
    limit: str
    confirmed: bool  # by a run that failed at this count; otherwise it is projected
    location: Location | None = None
    actual: int | None = None  # the same volume in the user's org
    reached_on: date | None = None  # when that will reach `count`, if it goes on growing as it has
    query_limit: int | None = None  # the LIMIT of the job's query, if that keeps it below `count`


@dataclass(frozen=True)
class Reproduction:
    """An org in which the job waits to run, with the data and the mocks behind its verdict."""

    org: Org
    advance: str  # `sfsim advance` by this much runs it


@dataclass(frozen=True)
class JobCheck:
    name: str
    kind: JobKind
    verdict: Verdict
    declared: Location  # the job's class or flow
    size: int | None = None  # its batch size or, for other jobs, how many records it was given
    recommended: int | None = None  # the largest batch size, up to its own, that leaves headroom
    error: str | None = None  # why the verdict is not `passes`
    limit: str | None = None  # the label of the one that it passed, or came nearest to
    used: int | None = None
    maximum: int | None = None
    location: Location | None = None  # where that limit went, or where the error arose
    called_from: Location | None = None  # the job's own line, if it failed in another file
    started_by: str = ""  # such as "its test NightlyTest.runs"
    size_from: str = ""  # such as "Nightly, line 4"
    data_from: tuple[str, ...] = ()  # "org", "test", "queries"
    starts: tuple[str, ...] = ()  # the jobs that it submitted, enqueued or scheduled
    unreached: tuple[Location, ...] = ()  # its queries, saves, callouts and enqueues that never ran
    breaks_at: tuple[Break, ...] = ()
    points: tuple[Point, ...] = ()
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
