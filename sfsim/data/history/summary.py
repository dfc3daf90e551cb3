"""What a load of history did, and what its evidence left open."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from statistics import median

from sfsim.clock import DAY_MS, from_ms
from sfsim.data.history.evidence import JOBS_QUERY, SCHEDULES_QUERY, PastSchedule
from sfsim.data.history.plan import UNKNOWN_CLASS, WEEK_MS, ReplayPlan
from sfsim.data.wording import listed, quoted
from sfsim.scheduler.replay.runs import FIRINGS, JobType, Timetable
from sfsim.scheduler.scheduler import Scheduler
from sfsim.words import counted, some_of

_UNSETTLED_SHOWN = 8


@dataclass(frozen=True)
class LoadedSchedule:
    name: str
    class_name: str
    expression: str
    replayed: bool


@dataclass(frozen=True)
class SeenClass:
    """The jobs of one class and type. Chunks and time are medians."""

    name: str
    type: str
    jobs: int
    chunks: int | None
    work_ms: int
    started_by: list[str]
    unscheduled: int  # How many are replayed at their old times, with no known starter.
    writes: list[str] | None  # None without a log


@dataclass(frozen=True)
class HistorySummary:
    """All the history that the org now has, from this load and earlier ones."""

    start: datetime | None
    end: datetime | None
    schedules: list[LoadedSchedule]
    classes: list[SeenClass]

    @property
    def jobs(self) -> int:
        return sum(each.jobs for each in self.classes)


def summarise(scheduler: Scheduler, plan: ReplayPlan, unscheduled: Timetable) -> HistorySummary:
    db, replays, names = scheduler.db, scheduler.replays, set(map(str.lower, plan.classes))
    schedules = [
        LoadedSchedule(each.name, each.class_name, each.expression, replays.is_replayed(each.id))
        for each in scheduler.schedules.all()
        if each.name.lower() in names
    ]
    by_kind: dict[tuple[str, str], list[str]] = {}
    for job in plan.jobs:
        by_kind.setdefault((job.name, job.type), []).append(job.id)
    alone = Counter((plan.runs[key]["name"], plan.runs[key]["type"]) for key in unscheduled["runs"])
    classes = []
    for (name, kind), keys in sorted(by_kind.items()):
        runs, logged = [plan.runs[key] for key in keys], replays.logged(name)
        chunks = round(median(run.get("chunks", 0) for run in runs)) if kind == JobType.BATCH else None
        work_ms = round(median(run.get("work_ms", 0) for run in runs))
        starters = [each.title for each in plan.links.starters.get((kind, name), ())]
        writes = sorted(logged["writes"]) if logged else None
        classes.append(SeenClass(name, kind, len(keys), chunks, work_ms, starters, alone[name, kind], writes))
    start, end = (
        from_ms(at_ms).astimezone(db.zone) if at_ms else None for at_ms in (plan.start_ms, plan.end_ms)
    )
    return HistorySummary(start, end, schedules, classes)


def open_questions(
    scheduler: Scheduler,
    plan: ReplayPlan,
    schedules: Sequence[PastSchedule],
    why_replayed: Mapping[str, str],
    summary: HistorySummary,
) -> Iterator[str]:
    """What the evidence leaves open, each with the export that would settle it."""
    firings = scheduler.db.store.state(FIRINGS)
    replayed = [each.name for each in summary.schedules if each.replayed]
    if schedules and not plan.end_ms:
        yield f"To replay the jobs that these schedules start, load an export of: {JOBS_QUERY}"
    elif unknown := [quoted(name) for name, of in plan.classes.items() if of.startswith(UNKNOWN_CLASS)]:
        yield (
            f"Nothing shows the class of {listed(unknown)}. An export of AsyncApexJob does, if it has the "
            "ScheduledApex rows and the column CronTriggerId."
        )
    if pasted := [quoted(each["name"]) for each in schedules if not each["expression"]]:
        yield (
            f"The Scheduled Jobs page has no cron expressions, so these fire only once here: "
            f"{listed(pasted)}. To have them repeat, load an export of: {SCHEDULES_QUERY}"
        )
    elif plan.jobs and not schedules:
        yield f"No schedule is known, so jobs keep their old times. Load an export of: {SCHEDULES_QUERY}"
    for name, why in why_replayed.items():
        if firings[name.lower()].get("note") is None:
            yield f"{quoted(name)} is replayed, because {why}. To run its code, schedule it anew."
    seen = {
        name: firings[name.lower()]
        for name in replayed
        if not firings[name.lower()].keys() & {"note", "chain"}
    }
    if plan.end_ms and (unseen := [quoted(name) for name, own in seen.items() if not own["runs"]]):
        yield f"The history has no firing of {listed(unseen)}. Load another export after the next one."
    yield from unsettled_starters(plan)
    if plan.jobs and plan.period_ms < WEEK_MS:
        days = counted(plan.period_ms // DAY_MS, "day")
        yield f"The history covers only {days}, which the replay repeats. Salesforce keeps a week of it."
    if len(replayed) < len(summary.schedules):
        yield "Schedules with real code work on this org's records. Load those too, or they do too little."
    if unlogged := [
        each.name
        for each in summary.classes
        if each.chunks and each.writes is None and not scheduler.replays.real_class(each.name)
    ]:
        yield (f"Without the debug log of a chunk, these use no limits and lock nothing: {listed(unlogged)}.")


def unsettled_starters(plan: ReplayPlan) -> Iterator[str]:
    by_rivals: dict[tuple[str, ...], list[str]] = {}
    for name, rivals in plan.links.unsettled.items():
        by_rivals.setdefault(tuple(rivals), []).append(name)
    for titles, names in islice(by_rivals.items(), _UNSETTLED_SHOWN):
        yield f"Any of {some_of(titles, 5)} may start {some_of(names, 5)}, as they fire together."
    if more := [name for names in list(by_rivals.values())[_UNSETTLED_SHOWN:] for name in names]:
        yield f"It is also open which schedules start {listed(more)}."
    if by_rivals:
        yield (
            "Such jobs keep their old times when the schedules move. To settle it, deploy the schedules' "
            "classes; or, in an export of AsyncApexJob, put the schedule's Id in the CronTriggerId cell of "
            "one of the job's rows, and load that."
        )
