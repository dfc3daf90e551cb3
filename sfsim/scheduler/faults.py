"""Injected faults: things that go wrong on purpose, at a given time or at seeded random times."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NotRequired, TypedDict

from sfsim.database.locks import LockHolder
from sfsim.errors import InputError, RowError, did_you_mean
from sfsim.limits.allowances import ACTIVE_BATCHES_MAX, FLEX_QUEUE_MAX
from sfsim.scheduler.cron_syntax import LAST_YEAR
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.ids import to_id
from sfsim.store.states import StateTable
from sfsim.trace import NoteKind

_BEGIN, _END = "fault begins", "fault ends"
_FOR_EVER_MS = 2**53


@dataclass(frozen=True)
class Occurrence:
    scheduler: Scheduler
    key: str
    end_ms: int


class Fault(ABC):
    """A kind of fault. Its dataclass fields are its parameters."""

    kind: ClassVar[str]
    lasts: ClassVar[bool] = True  # whether a duration means anything
    repeats_without_end: ClassVar[bool] = False  # whether a second one adds to a first that never ended

    def check(self, scheduler: Scheduler) -> None:  # noqa: B027
        """Refuse invalid parameters now, instead of when the fault begins."""

    @abstractmethod
    def begin(self, now: Occurrence) -> list[str]:
        """Start the fault, and return the Ids that `end` will need."""

    def end(self, now: Occurrence, ids: list[str]) -> None:  # noqa: B027
        """Put things back when the duration is over."""


@dataclass(frozen=True)
class RefuseRows(Fault):
    """These rows, or this share of the writes to an object, fail as under a validation rule."""

    kind = "refuse"
    object: str
    ids: tuple[str, ...] = ()
    rate: float = 0
    message: str = "This record cannot be saved"

    def check(self, scheduler: Scheduler) -> None:
        sobject = scheduler.db.schema[self.object]
        if not 0 <= self.rate <= 1 or not (self.ids or self.rate):
            raise InputError(f"the fault {self.kind!r} needs a list of ids, or a rate above 0 and up to 1")
        for given in self.ids:
            if (to_id(given) or "") not in scheduler.db.store.table(sobject.name):
                raise InputError(f"this org has no {sobject.name} with the Id {given}")

    def begin(self, now: Occurrence) -> list[str]:
        self._refuse(now, self._ids, RowError("FIELD_CUSTOM_VALIDATION_EXCEPTION", self.message))
        return []

    def end(self, now: Occurrence, ids: list[str]) -> None:
        now.scheduler.db.faults.end(now.key)

    @property
    def _ids(self) -> list[str]:
        return [to_id(given) or given for given in self.ids]

    def _refuse(self, now: Occurrence, ids: list[str], error: RowError) -> None:
        db = now.scheduler.db
        db.faults.begin(now.key, db.schema[self.object].name, ids, self.rate, error)


@dataclass(frozen=True)
class LockRows(RefuseRows):
    """Another transaction holds these rows, or this share of the writes to an object meets a lock."""

    kind = "lock"
    message: str = "unable to obtain exclusive access to this record"

    def begin(self, now: Occurrence) -> list[str]:
        now.scheduler.db.locks.hold(dict.fromkeys(self._ids, 0), now.end_ms, LockHolder("a fault"))
        self._refuse(now, [], RowError("UNABLE_TO_LOCK_ROW", self.message))
        return []


@dataclass(frozen=True)
class AbortJob(Fault):
    """Someone aborts the schedule of this name, or else all pending jobs of this class."""

    kind = "abort"
    lasts = False
    repeats_without_end = True
    job: str

    def begin(self, now: Occurrence) -> list[str]:
        scheduler = now.scheduler
        deployed = scheduler.db.code.find(self.job)
        running = [
            key for key, name in scheduler.pending_jobs() if deployed and name == deployed.unit.full_name
        ]
        targets = [named] if (named := scheduler.schedules.id_named(self.job)) else running
        for job_id in targets:
            if job_row_id := scheduler.schedules.job_of(job_id) if named else job_id:
                scheduler.jobs.chains.broke(job_row_id, "It was aborted")
            scheduler.abort(job_id)
        if not targets:
            scheduler.db.note(NoteKind.FAULT_MISSED, f"There was no job {self.job!r} to abort")
        return []


@dataclass(frozen=True)
class DeactivateUser(Fault):
    kind = "deactivate"
    user: str

    def check(self, scheduler: Scheduler) -> None:
        scheduler.db.find_user(self.user)

    def begin(self, now: Occurrence) -> list[str]:
        user = now.scheduler.db.find_user(self.user)
        now.scheduler.db.store.table("User").change(user.id, IsActive=False)
        return [user.id] if user.is_active else []

    def end(self, now: Occurrence, ids: list[str]) -> None:
        for user_id in ids:
            now.scheduler.db.store.table("User").change(user_id, IsActive=True)


@dataclass(frozen=True)
class Maintenance(Fault):
    """No job runs. The window is recorded in advance, so that work which would run into it is rolled back."""

    kind = "maintenance"

    def begin(self, now: Occurrence) -> list[str]:
        return []

    def end(self, now: Occurrence, ids: list[str]) -> None:
        now.scheduler.jobs.downtime.remove(now.key)


@dataclass(frozen=True)
class _Filling(Fault):
    repeats_without_end = True
    leave: int = 0  # how much room stays free

    def check(self, scheduler: Scheduler) -> None:
        if self.leave < 0:
            raise InputError(f"leave must be a whole number, 0 or more, not {self.leave!r}")

    def end(self, now: Occurrence, ids: list[str]) -> None:
        scheduler = now.scheduler
        for job_id in reversed(ids):
            if job_id in scheduler.schedules.pending or job_id in scheduler.batches.pending:
                scheduler.abort(job_id)


@dataclass(frozen=True)
class FillSlots(_Filling):
    """Other scheduled jobs take the free slots."""

    kind = "fill-slots"

    def begin(self, now: Occurrence) -> list[str]:
        db, schedules = now.scheduler.db, now.scheduler.schedules
        free = db.settings.allowances.scheduled_jobs - schedules.slots_taken - self.leave
        names = [f"Other job {db.store.sequences.next('other job')}" for _ in range(free)]
        return [
            schedules.add(db.admin_id, name, f"0 0 0 31 12 ? {LAST_YEAR}", "GMT", {"class": ""})
            for name in names
        ]


@dataclass(frozen=True)
class FillFlexQueue(_Filling):
    """Other batch jobs, which do not end by themselves, take the five places and the flex queue."""

    kind = "fill-flex-queue"

    def begin(self, now: Occurrence) -> list[str]:
        batches = now.scheduler.batches
        free = ACTIVE_BATCHES_MAX + FLEX_QUEUE_MAX - len(batches.pending) - self.leave
        return [batches.add_placeholder() for _ in range(free)]


@dataclass(frozen=True)
class UseAllowance(_Filling):
    """Other jobs use up the daily async allowance. It comes back 24 hours later."""

    kind = "use-allowance"
    lasts = False

    def begin(self, now: Occurrence) -> list[str]:
        allowance = now.scheduler.allowance
        if allowance.remaining > self.leave:
            allowance.use(allowance.remaining - self.leave)
        return []


FAULTS: dict[str, Any] = {
    fault.kind: fault
    for fault in (
        RefuseRows,
        LockRows,
        AbortJob,
        DeactivateUser,
        Maintenance,
        FillSlots,
        FillFlexQueue,
        UseAllowance,
    )
}


class _Plan(TypedDict):
    kind: str
    parameters: dict[str, Any]  # the fields of that Fault class
    duration_ms: int | None
    gap_ms: int | None  # the mean, for a fault that repeats
    end_ms: NotRequired[int]  # once its time is chosen
    ids: NotRequired[list[str]]  # once it has begun


_PLANS = StateTable[_Plan]("faults")


class Faults:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._db = scheduler.db
        self._planned = scheduler.db.store.state(_PLANS)
        scheduler.loop.on(_BEGIN, self._begin, interrupts=True)
        scheduler.loop.on(_END, self._end)

    def inject(
        self,
        kind: str,
        parameters: Mapping[str, Any],
        at_ms: int | None,
        duration_ms: int | None,
        mean_gap_ms: int | None,
    ) -> None:
        """Plan a fault for `at_ms`, or now. With `mean_gap_ms`, it repeats from then on at random times."""
        fault = _checked(kind, parameters)
        fault.check(self._scheduler)
        now_ms = self._db.clock.now_ms
        if at_ms is not None and at_ms < now_ms:
            raise InputError("a fault cannot begin in the past")
        _check_timing(fault, duration_ms, mean_gap_ms)
        plan = _Plan(kind=kind, parameters=asdict(fault), duration_ms=duration_ms, gap_ms=mean_gap_ms)
        with self._db.store.atomic():
            event = self._plan(plan, at_ms or now_ms)
            if mean_gap_ms is None and at_ms in (None, now_ms):
                self._scheduler.loop.run_now(event)

    def _plan(self, plan: _Plan, from_ms: int) -> str:
        gap_ms = round(self._db.random("faults").expovariate(1 / plan["gap_ms"])) if plan["gap_ms"] else 0
        start_ms = from_ms + gap_ms
        end_ms = start_ms + plan["duration_ms"] if plan["duration_ms"] else _FOR_EVER_MS
        key = str(self._db.store.sequences.next("fault"))
        self._planned.put(key, plan | {"end_ms": end_ms})
        if plan["kind"] == Maintenance.kind:
            self._scheduler.jobs.downtime.put(key, {"start_ms": start_ms, "end_ms": end_ms})
        return self._scheduler.loop.call_at(start_ms, _BEGIN, key)

    def _begin(self, key: str) -> None:
        plan = self._planned[key]
        given = {name: value for name, value in plan["parameters"].items() if value and name != "message"}
        details = ", ".join(f"{name} {_shown(value)}" for name, value in given.items())
        self._db.note(NoteKind.FAULT, f"{plan['kind']} ({details})" if details else plan["kind"], key)
        ids = FAULTS[plan["kind"]](**plan["parameters"]).begin(
            Occurrence(self._scheduler, key, plan["end_ms"])
        )
        if plan["duration_ms"]:
            self._planned.put(key, plan | {"ids": ids})
            self._scheduler.loop.call_at(plan["end_ms"], _END, key)
        else:
            self._planned.remove(key)
        if plan["gap_ms"]:
            self._plan(plan, self._db.clock.now_ms + (plan["duration_ms"] or 0))

    def _end(self, key: str) -> None:
        plan = self._planned[key]
        self._planned.remove(key)
        self._db.note(NoteKind.FAULT_OVER, plan["kind"], key)
        FAULTS[plan["kind"]](**plan["parameters"]).end(
            Occurrence(self._scheduler, key, plan["end_ms"]), plan["ids"]
        )


def _shown(value: object) -> object:
    return " ".join(value) if isinstance(value, list | tuple) else value


def _check_timing(fault: Fault, duration_ms: int | None, mean_gap_ms: int | None) -> None:
    if duration_ms is not None and not fault.lasts:
        raise InputError(f"the fault {fault.kind!r} takes no duration")
    if duration_ms == 0:
        raise InputError("a fault cannot last no time", fix="leave the duration out, or give a longer one")
    endless = isinstance(fault, Maintenance) or (mean_gap_ms is not None and not fault.repeats_without_end)
    if duration_ms is None and endless:
        raise InputError(f"the fault {fault.kind!r} needs a duration")
    if mean_gap_ms is not None and mean_gap_ms < 1000:
        raise InputError("a fault can repeat about once a second at most")


def _checked(kind: str, parameters: Mapping[str, Any]) -> Any:
    from pydantic import TypeAdapter, ValidationError  # slow to import

    if kind not in FAULTS:
        raise InputError(
            f"unknown fault {kind!r}", fix=did_you_mean(kind, FAULTS) or f"use {', '.join(FAULTS)}"
        )
    signature = inspect.signature(FAULTS[kind])
    try:
        signature.bind(**parameters)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "no parameters"
        raise InputError(f"the fault {kind!r}: {error}", fix=f"it takes {takes}") from None
    try:
        return TypeAdapter(FAULTS[kind]).validate_python(dict(parameters))
    except ValidationError as error:
        first = error.errors()[0]
        cause = "Input should be a list" if first["type"] == "tuple_type" else first["msg"]
        raise InputError(f"the fault {kind!r}, {first['loc'][0]}: {cause}, not {first['input']!r}") from None
