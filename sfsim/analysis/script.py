"""A run of anonymous Apex, and the jobs that it left."""

from dataclasses import dataclass

from sfsim.analysis.jobs import ApexJob, apex_job
from sfsim.errors import PlatformError
from sfsim.org import Org
from sfsim.trace import TransactionTrace


@dataclass(frozen=True)
class ScriptRun:
    trace: TransactionTrace
    submitted: list[ApexJob]


def run_script(org: Org, text: str, file: str, user: str | None) -> ScriptRun:
    """An Apex exception is not raised. It is in the trace, along with the debug lines before it."""
    jobs = org.scheduler.jobs.table
    earlier = set(jobs)
    try:
        trace = org.execute(text, user, file=file)
    except PlatformError:
        trace = org.trace.transactions[-1]
    return ScriptRun(trace, [apex_job(org, job_id) for job_id in jobs if job_id not in earlier])
