"""What the interviews of one later transaction have in common."""

from collections.abc import Mapping, Sequence

from sfsim.database.stored_flows import as_unknown
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns import stops
from sfsim.flows import engine
from sfsim.flows.interview import Flow, Interview, Session
from sfsim.flows.values import FlowRecord
from sfsim.limits.meter import place_text
from sfsim.scheduler.waiting import SomeFailed, Waiting
from sfsim.schema.flow_definitions import StoredFlow
from sfsim.trace import NoteKind
from sfsim.words import counted


def goes_without(txn: Transaction, stored: StoredFlow) -> bool:
    """Whether the setting leave_out names the flow. The run's result then does too."""
    if is_left_out := not stops(txn.db.store, unknown := as_unknown(stored)):
        txn.reach(unknown)
    return is_left_out


def for_record(session: Session, flow: Flow, record_id: str) -> Interview | None:
    """An interview with the record as it is now. None if the record has been deleted."""
    sobject = session.txn.db.schema[flow.stored["sobject"]]
    if (row := session.store.table(sobject.name).get(record_id)) is None:
        return None
    interview = Interview(session, flow)
    interview[flow.record] = FlowRecord(sobject, row)
    return interview


def raise_failures(interviews: Mapping[str, Interview]) -> None:
    """The interviews are by the keys that the scheduler knows them by."""
    if failed := {key: each for key, each in interviews.items() if each.has_failed}:
        first = next(iter(failed.values()))
        error = engine.FlowException(engine.failure_text(first))
        element = first.flow.elements.get(first.at)
        error.stack = place_text(element.place if element else first.flow.start_place)
        raise SomeFailed(error, failed)


def give_up(session: Session, entries: Sequence[Waiting], why: str) -> None:
    name = entries[0]["name"]
    text = f"{counted(len(entries), 'waiting interview')} of {name} did not run: {why}"
    session.txn.db.note(NoteKind.AUTOMATION_LOST, text, job=name)
