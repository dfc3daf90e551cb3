"""What the org keeps in order to replay jobs: only names, counts and times."""

from enum import StrEnum
from typing import Any, NotRequired, TypedDict

from sfsim.store.states import StateTable


class JobType(StrEnum):
    """The values of AsyncApexJob.JobType that are replayed."""

    BATCH = "BatchApex"
    QUEUEABLE = "Queueable"
    FUTURE = "Future"
    SCHEDULED = "ScheduledApex"


class Run(TypedDict):
    """One job of the real org, or one firing of a schedule."""

    type: str  # a JobType
    name: str  # its class, in full
    method: NotRequired[str]  # of a future
    delay_ms: NotRequired[int]  # of a queueable or a one-shot schedule: from its submission to its start
    work_ms: NotRequired[int]  # from its start to its end
    chunks: NotRequired[int]
    errors: NotRequired[int]  # how many chunks failed
    fails: NotRequired[bool]  # whether the job as a whole did
    cause: NotRequired[str]  # the limit or status code that its first error named
    starts: NotRequired[list[str]]  # the keys of the runs that it started at its end
    enqueues: NotRequired[list[str]]  # the keys of the queueables that its chunks enqueued


class Timetable(TypedDict):
    """Runs by their time in the real org. The whole is repeated after each period."""

    period_ms: int
    times_ms: list[int]  # in order
    runs: list[str]  # the key of the run at each of those times


class Firings(Timetable):
    name: str  # the schedule's class
    note: NotRequired[str]  # a caveat for results that involve this schedule
    # Its name, if it is the latest of a chain of one-time schedules, which is replayed separately.
    chain: NotRequired[str]


class Unscheduled(Timetable):
    # The classes that real code now starts. Their jobs would otherwise run twice.
    covered: NotRequired[list[str]]


class LoggedChunk(TypedDict):
    """What a debug log shows of one chunk, or of a job that is one transaction."""

    limits: dict[str, dict[str, int]]  # by namespace, and then by the name of a Limit
    writes: dict[str, int]  # how many rows of each object it changed
    busy_ms: int


class StandIn(TypedDict):
    name: str  # in full
    types: list[str]  # the kinds of job that it was seen to be


STAND_INS = StateTable[StandIn]("replayed classes")  # by name in lower case
RUNS = StateTable[Run]("replayed runs")  # by job Id, or by schedule and time
FIRINGS = StateTable[Firings]("replayed firings")  # by schedule name in lower case
LOGGED = StateTable[LoggedChunk]("replayed chunks")  # by class name in lower case
UNSCHEDULED = StateTable[Unscheduled]("unscheduled runs")  # one row, under the table's own name

# A sandbox has these too, so that the same schedules can be made there.
KEPT_IN_SANDBOX: tuple[StateTable[Any], ...] = (STAND_INS, RUNS, FIRINGS, LOGGED)
