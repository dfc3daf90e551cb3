"""Helpers for running a batch of interviews in a later transaction."""

from collections.abc import Mapping, Sequence

from sfsim.database.configuration.stored_flows import as_unknown
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.reaching import stops
from sfsim.flows import engine
from sfsim.flows.interview import Flow, FlowSession, Interview
from sfsim.flows.values import FlowRecord
from sfsim.limits.meter import place_text
from sfsim.scheduler.waiting import SomeFailed, Waiting
from sfsim.schema.flow_definitions import StoredFlow
from sfsim.trace import NoteKind
from sfsim.words import counted


def skips_flow(txn: Transaction, stored: StoredFlow) -> bool:
    """Whether the setting leave_out names this flow. If so, the run's result will list it."""
    if is_left_out := not stops(txn.db.store, unknown := as_unknown(stored)):
        txn.reach(unknown)
    return is_left_out


def for_record(session: FlowSession, flow: Flow, record_id: str) -> Interview | None:
    """An interview with the record as it is now. None if the record has been deleted."""
    sobject = session.txn.db.schema[flow.stored["sobject"]]
    if (row := session.store.table(sobject.name).get(record_id)) is None:
        return None
    interview = Interview(session, flow)
    interview[flow.record] = FlowRecord(sobject, row)
    return interview


def raise_failures(interviews: Mapping[str, Interview]) -> None:
    """Tell the scheduler which interviews have failed. The keys are those of their queue entries."""
    if failed := {key: each for key, each in interviews.items() if each.has_failed}:
        first = next(iter(failed.values()))
        error = engine.FlowException(engine.failure_text(first))
        element = first.flow.elements.get(first.at)
        error.stack = place_text(element.place if element else first.flow.start_place)
        raise SomeFailed(error, failed)


def note_dropped(session: FlowSession, entries: Sequence[Waiting], why: str) -> None:
    name = entries[0]["name"]
    text = f"{counted(len(entries), 'waiting interview')} of {name} did not run: {why}"
    session.txn.db.note(NoteKind.AUTOMATION_LOST, text, job=name)
