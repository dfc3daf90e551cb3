"""The rows of Setup's Apex Jobs page."""

from dataclasses import dataclass
from datetime import datetime

from sfsim.database.objects.async_apex_job import SCHEDULED_FLOW
from sfsim.org import Org


@dataclass(frozen=True)
class ApexJob:
    id: str
    job_type: str
    class_name: str
    status: str
    status_detail: str | None
    chunks: int
    chunks_done: int
    failures: int
    submitted: datetime  # in the org's zone
    submitted_by: str
    completed: datetime | None


def apex_jobs(org: Org) -> list[ApexJob]:
    """The newest come first. As on that page, BatchApexWorker rows are left out."""
    rows = org.scheduler.jobs.table.scan()
    jobs = [apex_job(org, row["Id"]) for row in rows if row["JobType"] != "BatchApexWorker"]
    return sorted(jobs, key=lambda job: (job.submitted, job.id), reverse=True)


def apex_job(org: Org, job_id: str) -> ApexJob:
    row = org.scheduler.jobs.table[job_id]

    def name_in(lookup: str) -> str:
        parent = org.database.find_row(row[lookup]) if lookup in row else None
        return str(parent["Name"]) if parent else ""

    return ApexJob(
        job_id,
        row["JobType"],
        row["MethodName"] if row["JobType"] == SCHEDULED_FLOW else name_in("ApexClassId"),
        row["Status"],
        row.get("ExtendedStatus"),
        row["TotalJobItems"],
        row["JobItemsProcessed"],
        row["NumberOfErrors"],
        row["CreatedDate"].astimezone(org.zone),
        name_in("CreatedById"),
        row["CompletedDate"].astimezone(org.zone) if "CompletedDate" in row else None,
    )
