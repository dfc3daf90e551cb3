"""Runs the probes that have to commit.

Each deploys one class, and perhaps a trigger, with a unique name. The names of its records and schedules
start with that name too. The class is deployed first and deleted last, so it marks what a killed run left
behind.
"""

import io
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from zipfile import ZipFile

from sfsim.remote.connection import API_VERSION
from sfsim.remote.failures import RemoteError, clear_errors
from sfsim.remote.parity.parity_org import BlockResult, CannotRun, OrgMayBeChanged, ParityOrg
from sfsim.remote.parity.probes import Commit
from sfsim.remote.pull.org_reader import ACTIVE, Json

TAG = "TAG"
_PREFIX, _RANDOM_BYTES = "SfsimParity", 6
_XMLNS = 'xmlns="http://soap.sforce.com/2006/04/metadata"'
_CLASS_META = f"<ApexClass {_XMLNS}><apiVersion>{API_VERSION}</apiVersion><status>Active</status></ApexClass>"
_ENDED = ("Succeeded", "SucceededPartial", "Failed", "Canceled")
_JOBS = (
    "SELECT Id FROM AsyncApexJob WHERE ApexClass.Name = 'TAG' "
    f"AND JobType IN ('BatchApex', 'Queueable', 'Future') AND Status IN {ACTIVE}"
)
_STOP = f"""
for (CronTrigger each : [SELECT Id FROM CronTrigger WHERE CronJobDetail.Name LIKE 'TAG%']) {{
System.abortJob(each.Id);
}}
for (AsyncApexJob each : [{_JOBS}]) System.abortJob(each.Id);"""
_ERASE = """
List<Account> rows = [SELECT Id FROM Account WHERE Name LIKE 'TAG%'];
delete rows;
if (!rows.isEmpty()) Database.emptyRecycleBin(rows);"""


def run_committing(side: ParityOrg, commit: Commit, block: str) -> tuple[BlockResult, str]:
    """Returns the answer, and the unique name that replaced TAG."""
    tag = _PREFIX + secrets.token_hex(_RANDOM_BYTES)
    job = commit.job.replace(TAG, tag)
    with _cleaned_up(side, tag):
        if problems := _deploy_class(side, tag, job, commit.trigger):
            raise CannotRun(f"its class cannot be deployed: {'; '.join(problems)}")
        side.commit(commit.start.replace(TAG, tag))
        if until := commit.until:
            side.wait("the schedule to fire", lambda: side.rows(until.replace(TAG, tag)))
        _wait_for_jobs(side, tag)
        refusals = [_deploy_class(side, tag, f"{job}\n// changed")] if commit.redeploy else []
        logged = side.observe(block.replace(TAG, tag))
    return replace(logged, values=[*refusals, *logged.values]), tag


def clean(side: ParityOrg) -> list[str]:
    """Remove what killed runs have left. Gives the names of their classes."""
    names = [row["Name"] for row in side.rows(f"SELECT Name FROM ApexClass WHERE Name LIKE '{_PREFIX}%'")]
    tags = sorted(name for name in names if re.fullmatch(f"{_PREFIX}[0-9a-f]{{{2 * _RANDOM_BYTES}}}", name))
    for tag in tags:
        _remove(side, tag)
    return tags


@contextmanager
def _cleaned_up(side: ParityOrg, tag: str) -> Iterator[None]:
    try:
        yield
    finally:
        try:
            _remove_despite_interruption(side, tag)
        except (RemoteError, CannotRun) as error:
            cause = f"the class, Accounts and schedules named {tag} may be left in the org: {error.cause}"
            raise OrgMayBeChanged(cause, fix="run `sfsim parity clean`") from None


def _remove_despite_interruption(side: ParityOrg, tag: str) -> None:
    try:
        _remove(side, tag)
    except KeyboardInterrupt:
        _remove(side, tag)
        raise


def _remove(side: ParityOrg, tag: str) -> None:
    side.commit(_STOP.replace(TAG, tag))
    _wait_for_jobs(side, tag)
    side.commit(_ERASE.replace(TAG, tag))
    has_trigger = bool(side.rows(f"SELECT Id FROM ApexTrigger WHERE Name = '{tag}'"))
    removed = _manifest(tag, "ApexClass", *(["ApexTrigger"] if has_trigger else []))
    # Deployments take turns, so this also follows one that was under way at an interruption.
    problems = _deploy(side, {"package.xml": _manifest(tag), "destructiveChanges.xml": removed})
    if side.rows(f"SELECT Id FROM ApexClass WHERE Name = '{tag}'"):
        raise CannotRun(f"the class {tag} cannot be deleted: {'; '.join(problems)}")
    side.commit(_ERASE.replace(TAG, tag))  # code that was running at the abort may have made more


def _wait_for_jobs(side: ParityOrg, tag: str) -> None:
    side.wait("the job to end", lambda: not side.rows(_JOBS.replace(TAG, tag)))


def _deploy_class(side: ParityOrg, tag: str, job: str, trigger: str | None = None) -> list[str]:
    path = f"classes/{tag}.cls"
    files = {"package.xml": _manifest(tag, "ApexClass"), path: job, f"{path}-meta.xml": _CLASS_META}
    if trigger:
        path = f"triggers/{tag}.trigger"
        files["package.xml"] = _manifest(tag, "ApexClass", "ApexTrigger")
        files[path] = trigger.replace(TAG, tag)
        files[f"{path}-meta.xml"] = _CLASS_META.replace("ApexClass", "ApexTrigger")
    return _deploy(side, files)


def _manifest(tag: str, *kinds: str) -> str:
    types = "".join(f"<types><members>{tag}</members><name>{kind}</name></types>" for kind in kinds)
    return f"<Package {_XMLNS}>{types}<version>{API_VERSION}</version></Package>"


def _deploy(side: ParityOrg, files: dict[str, str]) -> list[str]:
    """Deploys the files, and returns the errors. The list is empty on success."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    status: Json = {}

    def has_ended() -> bool:
        status.update(side.client.checkDeployStatus(str(started["asyncId"])))
        return status["state"] in _ENDED

    with clear_errors():
        started = side.client.deploy(content, sandbox=False)
        side.wait("the deployment to end", has_ended)
    problems = [str(each["message"]) for each in status["deployment_detail"]["errors"]]
    return [] if status["state"] == "Succeeded" else problems or [status["state"]]
