"""The CodeSource for replayed classes, and the starting of their jobs. It is asked after all real code."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, islice

from sfsim.clock import MINUTE_MS, from_ms
from sfsim.database.code import DeployedClass, DeployedTrigger, Interface
from sfsim.database.transaction import Transaction
from sfsim.errors import InputError, PlatformError, Unsupported
from sfsim.scheduler.batch import Batches
from sfsim.scheduler.chunks import DEFAULT_SIZE
from sfsim.scheduler.cron_triggers import SIMPLE_TRIGGER, PendingSchedule
from sfsim.scheduler.futures import FutureMethod, Futures
from sfsim.scheduler.jobs import Jobs
from sfsim.scheduler.queueables import Queueables, QueueOptions
from sfsim.scheduler.replay.classes import INTERFACES, STORED_PREFIX, Replay, ReplayedClass
from sfsim.scheduler.replay.runs import (
    FIRINGS,
    LOGGED,
    RUNS,
    STAND_INS,
    UNSCHEDULED,
    JobType,
    LoggedChunk,
    Run,
)
from sfsim.scheduler.schedules import Schedules, stored_job
from sfsim.schema.assumptions import with_unknowns
from sfsim.schema.unknowns import Unknown, assumed, caveat
from sfsim.trace import NoteKind

_NEXT, _UNDER_WAY = "unscheduled replay", "replay under way"
_DELAY_MAX_MINUTES = 10
_LOCKED_MAX = 20  # the most records that a chunk locks; more would be slower and show no new collision


def variables_assumed(schedule: str) -> Unknown:
    return assumed("variables of the schedule", schedule, "as its class's constructor leaves them")


class Replays:
    def __init__(
        self, jobs: Jobs, schedules: Schedules, batches: Batches, queueables: Queueables, futures: Futures
    ) -> None:
        self._db = db = jobs.db
        self._loop = jobs.loop
        self.schedules = schedules
        self._batches = batches
        self._queueables = queueables
        self._futures = futures
        self._stand_ins = db.store.state(STAND_INS)
        self._classes: dict[str, ReplayedClass] = {}
        self._record_ids: dict[str, list[str]] = {}
        self._stand_ins.caches.append(self._classes)
        self._loop.on(_NEXT, self._submit_next)
        self._loop.on(_UNDER_WAY, self._submit)

    # As a source of code

    def classes(self) -> Iterator[DeployedClass]:
        """Yield the replayed classes for which the org has no real class."""
        for key in sorted(self._stand_ins):
            if not self.real_class(self._stand_ins[key]["name"]):
                yield self._class(key)

    def find(self, name: str) -> ReplayedClass | None:
        key = name.removeprefix(STORED_PREFIX).lower()
        if key in self._stand_ins:
            return self._class(key)
        in_packages = [each for each in self._stand_ins if each.partition(".")[2] == key]
        return self._class(in_packages[0]) if len(in_packages) == 1 else None

    def class_of(self, instance: object) -> ReplayedClass | None:
        return self.find(instance.class_name) if isinstance(instance, Replay) else None

    def triggers(self, sobject: str) -> Sequence[DeployedTrigger]:
        return ()

    def _class(self, key: str) -> ReplayedClass:
        if key not in self._classes:
            self._classes[key] = ReplayedClass(self, self._stand_ins[key])
        return self._classes[key]

    def real_class(self, name: str) -> DeployedClass | None:
        with suppress(Unsupported):  # The org has the class, but it does not compile.
            return self._db.code.find_real(name)
        return None

    # What a replay looks up

    def run(self, key: str, class_name: str) -> Run:
        """Return a stored run, or an empty one for a schedule that was never seen firing."""
        return self._db.store.state(RUNS).get(key) or {"type": JobType.SCHEDULED, "name": class_name}

    def logged(self, class_name: str) -> LoggedChunk | None:
        """Return what logs show of the class.

        It is also tried without its namespace, which some logs omit.
        """
        table, key = self._db.store.state(LOGGED), class_name.lower()
        return table.get(key) or table.get(key.rpartition(".")[2])

    def firing(self, txn: Transaction, replay: Replay) -> str:
        """Pick the real firing nearest to this time of the week, so that a moved schedule keeps its days."""
        table = self._db.store.state(FIRINGS)
        same_class = (each for each in table.scan() if each["name"] == replay.class_name and each["runs"])
        seen = table.get((replay.schedule or txn.origin.schedule).lower()) or next(same_class, None)
        if seen and "chain" in seen and txn.origin.cron_trigger_id:  # Free its name for the chain's next run.
            self.schedules.abort(txn.origin.cron_trigger_id, txn)
            return ""
        if seen and "note" in seen:
            txn.reach(caveat(seen["note"]))
        elif not (seen and seen["runs"]):
            fix = "load an AsyncApexJob export from a week in which it ran"
            txn.reach(assumed("to start nothing", f'"{txn.origin.schedule}"', fix=fix))
        if not (seen and seen["runs"]):
            return ""
        period_ms = seen["period_ms"]
        apart = [
            abs((at_ms - txn.start_ms + period_ms // 2) % period_ms - period_ms // 2)
            for at_ms in seen["times_ms"]
        ]
        return seen["runs"][apart.index(min(apart))]

    def records(self, sobject: str, first: int, rows: int) -> list[str]:
        """Return the Ids to lock: the org's own, so that real jobs can collide, and then made-up ones."""
        found = self._db.schema.get(sobject)
        if sobject not in self._record_ids:
            self._record_ids[sobject] = list(self._db.store.table(found.name)) if found else []
        own, prefix = self._record_ids[sobject], found.key_prefix if found else f"{sobject} "
        positions = islice(range(first, first + rows, max(rows // _LOCKED_MAX, 1)), _LOCKED_MAX)
        return [own[n] if n < len(own) else f"{prefix}replay{n:09}" for n in positions]

    # Schedules

    def of_schedule(self, name: str, class_name: str) -> Replay | None:
        """Return the replay for this schedule, if the history has it with this class."""
        seen = self._db.store.state(FIRINGS).get(name.strip().lower())
        return Replay(class_name, schedule=name.strip()) if seen and seen["name"] == class_name else None

    def replayed_job(self, name: str, class_name: str) -> PendingSchedule:
        txn = Transaction(self._db, self._db.admin_id)
        return stored_job(txn, self._class(class_name.lower()), Replay(class_name, schedule=name))

    def real_job(self, class_name: str, user_id: str) -> PendingSchedule | str:
        """Return a schedule of the real class, made with no arguments, or else the reason why not."""
        db, deployed = self._db, self.real_class(class_name)
        if deployed is None or Interface.SCHEDULABLE not in deployed.interfaces:
            return f"sfsim does not have the code of {class_name}"
        if deployed.takes_arguments:
            return f"the API does not show the constructor arguments of {class_name}"
        with db.store.atomic():
            mark = db.store.mark()
            try:
                with Transaction(db, user_id).running() as txn:
                    return stored_job(txn, deployed, deployed.construct(txn, ()))
            except (InputError, PlatformError, Unsupported) as error:
                return f"the constructor of {class_name} failed here: {error}"
            finally:
                db.store.rollback(mark)  # Whatever the constructor saves already exists in the real org.

    def assume_variables(self, trigger_id: str, name: str, class_name: str) -> None:
        """Note the assumption that nothing set the real schedule's variables after its constructor."""
        if self._db.code[class_name].has_variables:
            held = replace(variables_assumed(name), record_id=trigger_id)
            schema = self._db.schema
            self._db.store.schema = schema.with_objects([with_unknowns(schema["CronTrigger"], [held])])

    def is_replayed(self, trigger_id: str) -> bool:
        job = self.schedules.pending.get(trigger_id)
        return job is not None and f'"instance","{STORED_PREFIX}' in job.get("instance", "")

    def use_real_classes(self, classes_used: Callable[[str], Iterable[str]]) -> None:
        """Give replayed schedules their real classes, where the org now has them."""
        schedules, unscheduled = self.schedules, self._db.store.state(UNSCHEDULED)
        for each in schedules.all() if self._stand_ins else ():
            seen = self._db.store.state(FIRINGS).get(each.name.lower())
            is_its_own = each.by_job or each.expression == SIMPLE_TRIGGER or (seen and "note" in seen)
            if is_its_own or not self.is_replayed(each.id):
                continue
            if not isinstance(job := self.real_job(each.class_name, each.user_id), str):
                schedules.pending.put(each.id, schedules.pending[each.id] | job)
                self.assume_variables(each.id, each.name, each.class_name)
                if UNSCHEDULED.name in unscheduled:
                    covered = {*self._covered, *classes_used(each.class_name)}
                    unscheduled.change(UNSCHEDULED.name, covered=sorted(covered))

    @property
    def _covered(self) -> Sequence[str]:
        timetable = self._db.store.state(UNSCHEDULED).get(UNSCHEDULED.name)
        return timetable.get("covered", ()) if timetable else ()

    # Starting jobs

    def start_all(self, txn: Transaction, starter: Replay, keys: Iterable[str]) -> None:
        """Start these runs, with real classes where possible.

        A job that no schedule leads to stays replayed, because real code would change records for no known
        reason.
        """
        for key in keys:
            run = self._db.store.state(RUNS).get(key)
            if run and not starter.is_unscheduled:
                real = self._real_instance(txn, run)
                self._start(txn, run, Replay(run["name"], key) if real is None else real)
            elif run and run["name"] not in self._covered:
                self._start(txn, run, Replay(run["name"], key, is_unscheduled=True))

    def _real_instance(self, txn: Transaction, run: Run) -> object | None:
        """Construct the real job, if the org has its class and no arguments would have to be guessed."""
        real = self.real_class(run["name"])
        if (
            real is None
            or real.takes_arguments
            or INTERFACES.get(JobType(run["type"])) not in real.interfaces
        ):
            return None
        if run["type"] != JobType.BATCH:
            return None if real.has_variables else real.construct(txn, ())
        fix = "deploy the class that starts it"
        txn.reach(assumed("batch size", run["name"], str(DEFAULT_SIZE), fix))
        return real.construct(txn, ())

    def _start(self, txn: Transaction, run: Run, instance: object) -> None:
        name, delay_ms = run["name"], run.get("delay_ms", 0)
        if run["type"] == JobType.BATCH:  # A replay's start method gives one item for each chunk.
            self._batches.submit(txn, instance, 1 if isinstance(instance, Replay) else DEFAULT_SIZE)
        elif run["type"] == JobType.QUEUEABLE:
            minutes = min(delay_ms // MINUTE_MS, _DELAY_MAX_MINUTES)
            self._queueables.enqueue(txn, instance, QueueOptions(minutes))
        elif run["type"] == JobType.FUTURE:
            method = FutureMethod(name, run.get("method", "run"), stand_in=STORED_PREFIX + name)
            self._futures.call(txn, method, [instance])
        else:
            due = from_ms(txn.now_ms + max(delay_ms, 1000)).astimezone(self._db.user(txn.user_id).zone)
            own = (
                each["chain"] for each in self._db.store.state(FIRINGS).where("name", name) if "chain" in each
            )
            names = chain(own, (f"{name} (replay {number})" for number in count(1)))
            free = next(each for each in names if not self.schedules.id_named(each))
            expression = f"{due.second} {due.minute} {due.hour} {due.day} {due.month} ? {due.year}"
            self.schedules.schedule(txn, free, expression, instance)

    # Jobs that no schedule starts

    def restart(self, under_way: Iterable[tuple[int, str]]) -> None:
        """Follow the timetable from now on. `under_way` has the next job of each chain, with its time."""
        loop = self._loop
        for key, event in list(loop.events.items()):
            if event["kind"] in (_NEXT, _UNDER_WAY):
                loop.cancel(key)
        for due_ms, key in under_way:
            loop.call_at(due_ms, _UNDER_WAY, key)
        timetable = self._db.store.state(UNSCHEDULED).get(UNSCHEDULED.name)
        if timetable and (times := timetable["times_ms"]):
            periods, into_ms = divmod(self._db.clock.now_ms - times[0], timetable["period_ms"])
            self._plan(periods * len(times) + bisect_left(times, times[0] + into_ms))

    def _plan(self, number: int) -> None:
        """Plan the run of this number.

        Numbers count on across periods, from the first run in the real org.
        """
        timetable = self._db.store.state(UNSCHEDULED)[UNSCHEDULED.name]
        periods, position = divmod(number, len(timetable["runs"]))
        due_ms = timetable["times_ms"][position] + periods * timetable["period_ms"]
        self._loop.call_at(due_ms, _NEXT, str(number))

    def _submit_next(self, number: str) -> None:
        runs = self._db.store.state(UNSCHEDULED)[UNSCHEDULED.name]["runs"]
        self._submit(runs[int(number) % len(runs)])
        self._plan(int(number) + 1)

    def _submit(self, key: str) -> None:
        db, run = self._db, self._db.store.state(RUNS)[key]
        txn = Transaction(db, db.admin_id)
        trace = txn.attempt(lambda: self.start_all(txn, Replay("", is_unscheduled=True), [key]))
        db.trace.transactions.pop()  # Nothing is known of the transaction that submitted it in the real org.
        if trace.failure:
            text = f"The replayed job {run['name']} was refused: {trace.failure.message}"
            db.note(NoteKind.AUTOMATION_LOST, text, job=run["name"])
