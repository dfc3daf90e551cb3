"""Passes the scheduler's queue entries to the scheduled paths and waits that made them."""

from collections.abc import Sequence
from contextlib import suppress

from sfsim.database.dml.save import Save
from sfsim.database.transaction import Transaction
from sfsim.flows.later import SCHEDULED_PATH, WAIT, scheduled_paths, waits
from sfsim.flows.later.batches import note_dropped, skips_flow
from sfsim.flows.org_flows import OrgFlows
from sfsim.flows.values import Fault
from sfsim.scheduler.waiting import Waiting

_RUN = {SCHEDULED_PATH: scheduled_paths.run_paths, WAIT: waits.resume_waits}
_FOLLOW = {SCHEDULED_PATH: scheduled_paths.follow_record, WAIT: waits.follow_record}


def run_due(flows: OrgFlows, txn: Transaction, entries: Sequence[Waiting]) -> None:
    session, stored = flows.session(txn), flows.named(entries[0]["name"])
    if stored is None:
        note_dropped(session, entries, "the flow has been removed")
    elif not skips_flow(txn, stored):
        _RUN[entries[0]["kind"]](session, flows.library.flow(stored), entries)


def follow_records(flows: OrgFlows, save: Save) -> None:
    """Move or cancel what waits for the records that this save has updated."""
    session, queue = flows.session(save.txn), flows.scheduler.waiting
    for change in save.passing:
        for entry in queue.for_record(change.old["Id"]):
            if entry["kind"] in _FOLLOW and (stored := flows.named(entry["name"])):
                with suppress(Fault):  # It keeps its time, and meets the fault when it runs.
                    _FOLLOW[entry["kind"]](session, flows.library.flow(stored), entry)
