"""Platform events: published by transactions, and delivered to triggers in transactions of their own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NotRequired, TypedDict
from uuid import UUID

from sfsim.database.code import DeployedTrigger, TriggerContext, TriggerEvent
from sfsim.database.dml.change import SaveResult, missing_fields
from sfsim.database.dml.lost_writes import note_publish_result
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.reaching import reach_on
from sfsim.errors import FailureKind, PlatformError, RowError
from sfsim.limits.table import Context, Limit
from sfsim.records.record import Record
from sfsim.scheduler.allowance import Allocation, HourlyEvents
from sfsim.scheduler.change_events import ChangeEvents, with_header
from sfsim.scheduler.jobs import Jobs, UnexpectedException
from sfsim.scheduler.serialization import restore, store_value
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.values import BadValue, stored
from sfsim.store.states import Present, StateTable
from sfsim.store.store import Store
from sfsim.store.table import Row
from sfsim.trace import NoteKind, Origin, TransactionTrace
from sfsim.words import counted

DELIVER = "event delivery"
_REPLAY_DIGITS = 15  # in a key, so that keys sort in the order of publication
_RUNS_MAX = 10  # the first, and nine retries
_TOO_MANY = "The number of platform event messages published exceeds the limit."  # assumed
_OVER_ALLOCATION = SaveResult(None, (RowError("LIMIT_EXCEEDED", _TOO_MANY),))
_PLATFORM_ONLY = SaveResult(  # the code is reported, and the message assumed
    None, (RowError("CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY", "entity type cannot be inserted"),)
)


class _WaitingEvent(TypedDict):
    subscriber: str
    event: str
    runs: int
    user: NotRequired[str]  # who runs the subscriber, if not the Automated Process user
    error: NotRequired[str | None]  # the message of the last RetryableException


_WAITING = StateTable[_WaitingEvent]("platform events")  # one row for each event and subscriber
_STOPPED = StateTable[Present]("stopped subscribers")  # by the trigger's full name, in lower case


class RetryableException(PlatformError):
    """Raised by an event trigger, to be given the same events again."""

    apex_type = "EventBus.RetryableException"
    kind = FailureKind.RETRY


@dataclass
class Delivery:
    """What an event trigger knows about its run. It is kept in `txn.statics`, with this class as the key."""

    retries: int
    last_error: str | None  # the message of the last RetryableException
    checkpoint: str | None = None  # set by the trigger: the ReplayId of the last event that it has dealt with


def restart_subscribers(store: Store, triggers: Iterable[str]) -> None:
    """Documented: saving a trigger ends its error state."""
    stopped = store.state(_STOPPED)
    for name in stopped.keys() & map(str.lower, triggers):
        stopped.remove(name)


class PlatformEvents:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._db = jobs.db
        self.pending = jobs.db.store.state(_WAITING)
        self._stopped = jobs.db.store.state(_STOPPED)
        self.published = HourlyEvents(jobs.db)
        self.allocation: Allocation = self.published
        self.changes = ChangeEvents(jobs.db, self._send)
        jobs.runaways.queues.append(
            lambda: (each["subscriber"].partition(" ")[2] for each in self.pending.scan())
        )
        jobs.loop.on(DELIVER, self._deliver)

    def publish(self, txn: Transaction, records: Sequence[Record]) -> list[SaveResult]:
        for record in records:
            if record.sobject.kind is not ObjectKind.EVENT:
                raise UnexpectedException(  # the message is assumed
                    "The specified sObject or list of sObjects contains objects that aren't platform events"
                )
        after_commit = sum(not record.sobject.publish_immediately for record in records)
        if after_commit:
            txn.meter.charge(Limit.DML_STATEMENTS)
            txn.meter.charge(Limit.DML_ROWS, after_commit)
        if after_commit < len(records):
            txn.meter.charge(Limit.PUBLISH_IMMEDIATE)
        if records:
            txn.meter.spend_cpu(txn.costs.dml_us + len(records) * txn.costs.dml_row_us)
        room, results = self.allocation.room(txn), []
        for record in records:
            results.append(result := self._publish(txn, record) if room > 0 else _OVER_ALLOCATION)
            note_publish_result(txn, record, result.errors)
            room -= result.success
        if count := sum(result.success for result in results):
            self.allocation.use_in(txn, count)
        return results

    def _publish(self, txn: Transaction, record: Record) -> SaveResult:
        sobject = record.sobject
        if not (sobject.custom or sobject.createable):
            return _PLATFORM_ONLY
        reach_on(self._db.store, sobject, "publish")
        try:
            row = self._db.writer(sobject, txn.user_id).defaults | {
                name: stored(sobject.by_name[name], value) for name, value in record.items()
            }
        except BadValue as bad:
            return SaveResult(None, (bad.error,))
        if error := missing_fields(*(f.name for f in sobject.required_fields if row.get(f.name) is None)):
            return SaveResult(None, (error,))
        event = self._stamped(txn, sobject, row)
        dict.__setitem__(record, "EventUuid", event["EventUuid"])
        # This raises if a subscriber's code is missing, which must happen before the commit.
        self._db.code.triggers(sobject.name, TriggerEvent.AFTER_INSERT)
        when = txn.on_end if sobject.publish_immediately else txn.on_commit
        when(lambda: self._send(txn, event))
        return SaveResult(self._db.store.sequences.new_id(sobject.key_prefix))

    def batch_failed(self, txn: Transaction, trace: TransactionTrace, job_id: str) -> None:
        """Raise the BatchApexErrorEvent for a failed start, execute or finish."""
        sobject, failure = self._db.schema["BatchApexErrorEvent"], trace.failure
        assert failure
        scope = ",".join(trace.origin.record_ids)
        values = {
            "AsyncApexJobId": job_id,
            "Phase": trace.origin.context.value.split()[-1].upper(),
            "ExceptionType": failure.apex_type,
            "Message": failure.message,
            "StackTrace": failure.stack,
            "JobScope": scope,
            "RequestId": txn.request_id,
        }
        row: Row = {name: text[: sobject.by_name[name].length] or None for name, text in values.items()}
        row["DoesExceedJobScopeMaxLength"] = len(scope) > sobject.by_name["JobScope"].length
        self._send(txn, self._stamped(txn, sobject, row))

    def _stamped(self, txn: Transaction, sobject: SObjectType, row: Row) -> Record:
        uuid = UUID(int=self._db.random("event").getrandbits(128), version=4)
        stamps = {"EventUuid": str(uuid), "CreatedDate": self._db.clock.stamp, "CreatedById": txn.user_id}
        return Record(sobject, row | stamps)

    def _send(self, txn: Transaction, event: Record) -> None:
        name = event.sobject.name
        replay_id = self._db.store.sequences.next("replay id")
        dict.__setitem__(event, "ReplayId", str(replay_id))
        for trigger in self._db.code.triggers(name, TriggerEvent.AFTER_INSERT):
            subscriber = f"{name} {trigger.unit.full_name}"
            self._jobs.runaways.queued(txn, trigger.unit.full_name, is_repeat=True)
            if not self.pending.index("subscriber").find(subscriber):
                self._jobs.after(txn.now_ms, DELIVER, subscriber)
            waiting = _WaitingEvent(subscriber=subscriber, event=store_value(txn, event), runs=0)
            if user_id := trigger.user_for(txn.user_id):
                waiting["user"] = user_id
            self.pending.put(f"{replay_id:0{_REPLAY_DIGITS}} {subscriber}", waiting)

    def _deliver(self, subscriber: str) -> None:
        name, _, trigger_name = subscriber.partition(" ")
        keys = sorted(self.pending.index("subscriber").find(subscriber))
        triggers = self._db.code.triggers(name, TriggerEvent.AFTER_INSERT)
        trigger = next((each for each in triggers if each.unit.full_name == trigger_name), None)
        batch = self._next_batch(trigger, keys) if trigger else {key: self.pending[key] for key in keys}
        for key in batch:
            self.pending.remove(key)
        if batch and trigger_name.lower() in self._stopped:
            text = (
                f"{counted(len(batch), 'event')} went past {trigger_name}, which stopped after nine retries"
            )
            self._db.note(NoteKind.EVENTS_LOST, f"{text}. Deploy it again to restart it", job=subscriber)
            keys, batch = keys[len(batch) :], {}
        end_ms, again = self._db.clock.now_ms, len(keys) > len(batch)
        if batch and trigger:
            first = next(iter(batch.values()))
            delivery = Delivery(first["runs"], first.get("error"))
            trace = self._fire(trigger, list(batch.values()), delivery)
            end_ms = trace.end_ms
            if trace.failure and trace.failure.kind is FailureKind.RETRY:
                again |= self._retry(subscriber, batch, trace.failure.message)
            elif delivery.checkpoint:
                again |= self._resume(batch, delivery.checkpoint)
        if again:
            self._jobs.after(end_ms, DELIVER, subscriber)

    def _next_batch(self, trigger: DeployedTrigger, keys: list[str]) -> dict[str, _WaitingEvent]:
        """Take the next events that share a running user, since one transaction runs as one user."""
        first = [(key, self.pending[key]) for key in keys[: trigger.events_per_delivery]]
        return dict(takewhile(lambda pair: pair[1].get("user") == first[0][1].get("user"), first))

    def _fire(
        self, trigger: DeployedTrigger, batch: list[_WaitingEvent], delivery: Delivery
    ) -> TransactionTrace:
        def work(txn: Transaction) -> None:
            events = [with_header(restore(txn, waiting["event"])) for waiting in batch]
            txn.statics[Delivery] = delivery
            context = TriggerContext(TriggerEvent.AFTER_INSERT, events[0].sobject, events, [])
            txn.trigger_stack.append(context)
            try:
                with txn.inside(trigger.unit, context):
                    trigger.fire(txn, context)
            except PlatformError as error:
                if not delivery.checkpoint or error.kind is FailureKind.RETRY:
                    raise
                txn.commit_despite(error)

        user_id = batch[0].get("user", self._db.automated_process_id)
        return self._jobs.run(user_id, Origin(Context.EVENT, trigger.unit.full_name), work)

    def _resume(self, batch: dict[str, _WaitingEvent], checkpoint: str) -> bool:
        """The events after the checkpoint are delivered again."""
        later = [key for key in batch if key.partition(" ")[0] > checkpoint.zfill(_REPLAY_DIGITS)]
        for key in later:
            self.pending.put(key, batch[key] | {"runs": 0, "error": None})
        return bool(later)

    def _retry(self, subscriber: str, batch: dict[str, _WaitingEvent], error: str) -> bool:
        if next(iter(batch.values()))["runs"] + 1 >= _RUNS_MAX:
            self._db.note(
                NoteKind.EVENTS_LOST,
                f"Gave up on {counted(len(batch), 'event')} after nine retries: {subscriber}",
                job=subscriber,
            )
            # documented: the trigger enters the error state
            self._stopped.put(subscriber.partition(" ")[2].lower(), {})
            return False
        for key, waiting in batch.items():
            self.pending.put(key, waiting | {"runs": waiting["runs"] + 1, "error": error})
        return True
