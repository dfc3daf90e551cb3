"""EventBus."""

from dataclasses import dataclass
from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.data import records_of
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.database.results import SaveResult
from sfsim.apex.stdlib.database.saving import overloads, results_for
from sfsim.apex.types import JobWorkKind
from sfsim.scheduler.events import Delivery


@dataclass(frozen=True)
class TriggerContext:
    def __str__(self) -> str:
        return "EventBus.TriggerContext"


class _EventUuids(dict[str | None, str]):
    """The UUIDs of the events that this transaction has published, by the Id in each SaveResult."""


declare("System.EventBus")
declare("EventBus.TriggerContext", python=TriggerContext)
apex("static EventBus.TriggerContext EventBus.TriggerContext.currentContext()")(lambda: TriggerContext())


@apex(*overloads("EventBus.publish", "Database.SaveResult", "SObject"), work=JobWorkKind.SAVE)
def publish(rt: Runtime, events: Any) -> Any:
    records = records_of(events)
    results = rt.scheduler.events.publish(rt.txn, records)
    published = zip(results, records, strict=True)
    rt.state(_EventUuids).update((result.id, event["EventUuid"]) for result, event in published if result.id)
    return results_for(events, SaveResult, results)


@apex("static String EventBus.getOperationId(Database.SaveResult)")
def get_operation_id(rt: Runtime, result: SaveResult) -> str | None:
    return rt.state(_EventUuids).get(result.id)


def _delivery(rt: Runtime) -> Delivery:
    """The current delivery. Outside an event trigger, it is one with no retries."""
    found: Delivery = rt.txn.statics.get(Delivery) or Delivery(0, None)
    return found


apex("Integer EventBus.TriggerContext.retries")(lambda rt, _: _delivery(rt).retries)
apex("String EventBus.TriggerContext.lastError")(lambda rt, _: _delivery(rt).last_error)
apex("String EventBus.TriggerContext.getResumeCheckpoint()")(lambda rt, _: _delivery(rt).checkpoint)


@apex("void EventBus.TriggerContext.setResumeCheckpoint(String)")
def set_resume_checkpoint(rt: Runtime, _: TriggerContext, replay_id: str) -> None:
    stack = rt.txn.trigger_stack
    if not (stack and any(event.peek("ReplayId") == replay_id for event in stack[0].new)):
        # The message is assumed.
        message = f"The replay ID {replay_id} is not that of an event in this trigger"
        raise ApexError("EventBus.InvalidReplayIdException", message)
    _delivery(rt).checkpoint = replay_id
