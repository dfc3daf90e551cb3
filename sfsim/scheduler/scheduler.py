"""Scheduler, which holds an org's event loop and one part for each kind of asynchronous work."""

from collections.abc import Iterator

from sfsim.database.configuration.stored_flows import FLOWS, flow_key, job_name
from sfsim.database.database import Database
from sfsim.database.objects.async_apex_job import SCHEDULED_FLOW
from sfsim.database.transaction import Transaction
from sfsim.errors import StringException
from sfsim.scheduler.batch import Batches
from sfsim.scheduler.events import PlatformEvents
from sfsim.scheduler.flow_runs import FlowRuns, ScheduledFlow
from sfsim.scheduler.futures import Futures
from sfsim.scheduler.housekeeping import RECOUNT, Housekeeping
from sfsim.scheduler.jobs import ENDED, Jobs, NoSuchJob, Status
from sfsim.scheduler.metadata_deployments import MetadataDeployments
from sfsim.scheduler.queueables import Queueables
from sfsim.scheduler.replay.replays import Replays
from sfsim.scheduler.schedules import Schedules
from sfsim.scheduler.waiting import WaitingAutomation
from sfsim.schema.ids import to_id
from sfsim.trace import NoteKind, OrgUsage


class Scheduler:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.jobs = Jobs(db)
        self.loop = self.jobs.loop
        self.allowance = self.jobs.allowance
        self.events = PlatformEvents(self.jobs)
        self.batches = Batches(self.jobs, self.events)
        self.flow_runs = FlowRuns(self.jobs)
        self.schedules = Schedules(self.jobs, self.batches, self.flow_runs)
        self.queueables = Queueables(self.jobs)
        self.futures = Futures(self.jobs)
        self.waiting = WaitingAutomation(self.jobs)
        self.metadata_deployments = MetadataDeployments(self.jobs)
        self.replays = Replays(self.jobs, self.schedules, self.batches, self.queueables, self.futures)
        self.housekeeping = Housekeeping(self.jobs)
        self.loop.on(RECOUNT, self._record_usage)

    def abort(self, given_id: str, txn: Transaction | None = None) -> None:
        """Abort a schedule by its CronTrigger Id, or another job by its AsyncApexJob Id."""
        job_id = to_id(given_id or "") or ""
        if job_id in self.db.store.table("CronTrigger"):
            self.schedules.abort(job_id, txn)
            return
        row = self.jobs.table.get(job_id)
        if row is None or row["Status"] == Status.ABORTED:
            raise NoSuchJob
        if job_id in self.flow_runs.pending:
            self.flow_runs.abort(job_id)
            return
        if row["JobType"] == SCHEDULED_FLOW and row["Status"] == Status.QUEUED:
            self.schedules.abort(row["CronTriggerId"], txn)
            return
        if row["JobType"] == "ScheduledApex":
            raise StringException(  # the message is assumed
                "You can't abort scheduled apex jobs by calling system.abortJob with an "
                "AsyncApexJob ID. You must call system.abortJob with the parent CronTrigger ID."
            )
        if row["Status"] in ENDED:  # assumed: there is nothing left to stop, and no error
            return
        if row["JobType"] == "BatchApex":
            self.batches.abort(job_id, txn)
        else:
            (self.futures if row["JobType"] == "Future" else self.queueables).abort(job_id)
            name = self.db.store.table("ApexClass").get(row.get("ApexClassId"), {}).get("Name", "a job")
            self.jobs.note_change(txn, NoteKind.ABORTED, f"Aborted {name}, job {job_id}", job_id, name)

    def scheduled_flow(self, name: str) -> ScheduledFlow | None:
        """Find a scheduled flow that a user names in place of a batch class. A class of that name wins."""
        return None if self.db.code.find(name) else self.flow_runs.find(name)

    def job_name(self, name: str) -> str:
        """Return the name that the trace uses for this class or flow."""
        flow = None if self.db.code.find(name) else self.db.store.state(FLOWS).get(flow_key(name))
        return job_name(flow) if flow else self.db.code[name].unit.full_name

    def pending_jobs(self) -> Iterator[tuple[str, str]]:
        """Yield the Id and class of each batch, queueable, future and flow run that has not ended."""
        for kind in (self.batches, self.queueables, self.futures):
            for job_id, job in sorted(kind.pending.items()):
                if job_id in self.jobs.table and self.jobs.table[job_id]["Status"] not in ENDED:
                    yield job_id, job["class"]
        for job_id, run in sorted(self.flow_runs.pending.items()):
            yield job_id, run["class"]

    def usage(self) -> OrgUsage:
        return OrgUsage(
            at_ms=self.db.clock.now_ms,
            scheduled_jobs=self.schedules.slots_taken,
            active_batches=self.batches.active,
            held_batches=len(self.batches.flex_queue),
            async_executions=self.allowance.used,
            storage_kb=self.housekeeping.storage_shown_kb,
        )

    def _record_usage(self, _: str) -> None:
        self.housekeeping.recount_and_repeat()
        self.db.trace.org_usage.append(self.usage())
