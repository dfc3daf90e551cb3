"""Deployments of custom metadata that Apex enqueues, and their callbacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from sfsim.database.code import Entry, Interface
from sfsim.database.transaction import Transaction
from sfsim.limits.table import Context
from sfsim.scheduler.jobs import Jobs, Status
from sfsim.scheduler.serialization import class_named, restore, store_job, store_value
from sfsim.setup.metadata_records import RecordResult, write_record
from sfsim.store.states import StateTable
from sfsim.store.table import Row
from sfsim.trace import NoteKind, Origin

_DEPLOY = "metadata deployment"
_KEY_PREFIX = "0Af"

MetadataRecord = tuple[str, str | None, Row]  # its full name, its label, and its values by field


class _Pending(TypedDict):
    user: str
    job: str  # the class whose transaction enqueued it
    records: str
    callback_class: NotRequired[str]
    callback: NotRequired[str]


_DEPLOYMENTS = StateTable[_Pending]("metadata deployments")  # by the Id of the request


@dataclass(frozen=True)
class MetadataDeployResult:
    """What a deployment's callback is given. If any record has a problem, none was saved."""

    id: str
    records: list[RecordResult]

    @property
    def succeeded(self) -> bool:
        return not any(record.problem for record in self.records)


class MetadataDeployments:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._db = jobs.db
        self._pending = jobs.db.store.state(_DEPLOYMENTS)
        jobs.loop.on(_DEPLOY, self._deploy)

    def enqueue(self, txn: Transaction, records: Sequence[MetadataRecord], callback: object | None) -> str:
        pending: _Pending = {
            "user": txn.user_id,
            "job": txn.origin.class_name or "a script",
            "records": store_value(txn, list(records)),
        }
        if callback is not None:
            deployed = self._jobs.class_of(callback, Interface.DEPLOY_CALLBACK)
            pending["callback_class"] = deployed.unit.full_name
            pending["callback"] = store_job(txn, deployed, callback)
        request_id = self._db.store.sequences.new_id(_KEY_PREFIX)
        self._pending.put(request_id, pending)
        txn.on_commit(lambda: self._jobs.after(txn.now_ms, _DEPLOY, request_id))
        return request_id

    def _deploy(self, request_id: str) -> None:
        if (pending := self._pending.get(request_id)) is None:
            return
        store, user_id = self._db.store, pending["user"]
        self._pending.remove(request_id)
        records = restore(Transaction(self._db, user_id), pending["records"])
        mark = store.mark()
        outcome = MetadataDeployResult(
            request_id, [write_record(self._db, user_id, *record) for record in records]
        )
        if not outcome.succeeded:
            store.rollback(mark)
            self._note_failure(outcome, pending["job"])
        if "callback" in pending:
            self._call_back(pending, outcome)

    def _note_failure(self, outcome: MetadataDeployResult, job: str) -> None:
        first = next(record for record in outcome.records if record.problem)
        text = f"A deployment from Apex failed at {first.full_name}: {first.problem}"
        self._db.note(NoteKind.DEPLOYMENT_FAILED, text, outcome.id, job=job)

    def _call_back(self, pending: _Pending, outcome: MetadataDeployResult) -> None:
        """Documented: a callback runs as a queueable job."""
        name = pending["callback_class"]
        job_id = self._jobs.add(pending["user"], "Queueable", name, Status.QUEUED)

        def work(txn: Transaction) -> None:
            deployed = class_named(txn, name)
            txn.allows_callouts = Interface.ALLOWS_CALLOUTS in deployed.interfaces
            txn.call(deployed, restore(txn, pending["callback"]), Entry.DEPLOYED, outcome)

        origin = Origin(Context.QUEUEABLE, name, job_id)
        self._jobs.run_simple_job(Transaction(self._db, pending["user"], origin), work)
