"""A deployment: what it changes, whether it may go in, and putting it in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

from sfsim.database.database import Database
from sfsim.errors import Unsupported
from sfsim.release.locks import Blocker, DeploymentLocked, blockers, classes_used
from sfsim.scheduler.jobs import Status
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.unknowns import Unknown
from sfsim.store.states import StateTable
from sfsim.trace import NoteKind
from sfsim.words import some_of


class _ProjectFile(TypedDict):
    name: str
    project: str


PROJECT_OF_FILE = StateTable[_ProjectFile]("project of file")  # by the keys of the Apex files


@dataclass(frozen=True)
class Contents:
    """What a project holds."""

    counts: Mapping[str, int]  # by kind of component, in the singular
    passed_over: Mapping[str, int]  # by kind of file
    notes: Sequence[str]
    unknowns: Sequence[Unknown] = ()  # what its Apex names and the org lacks, known once it is deployed


@dataclass(frozen=True)
class Deployment:
    name: str
    classes: frozenset[str]  # the full names of those that it adds, changes or removes
    apply: Callable[[], None]  # all or nothing
    contents: Contents | None = None
    unchanged: frozenset[str] = frozenset()  # those of its classes whose code the org has already
    dependencies: frozenset[str] = frozenset()  # those of its classes that belong to dependencies


@dataclass(frozen=True)
class Deployed:
    name: str
    classes: list[str]
    bypassed: list[Blocker]  # jobs whose code changed under them, with the Deployment Settings switch on
    contents: Contents | None
    replaced: Sequence[str] = ()  # the classes that were replayed until now


def in_sequence(db: Database, name: str, steps: Sequence[Deployment]) -> Deployment:
    """Combine steps into one deployment, which applies them all or none."""

    def apply() -> None:
        with db.store.atomic():
            for step in steps:
                step.apply()

    contents = next((step.contents for step in steps if step.contents), None)
    classes = frozenset(name for step in steps for name in step.classes)
    unchanged = frozenset(name for step in steps for name in step.unchanged)
    return Deployment(name, classes, apply, contents, unchanged)


def deploy(scheduler: Scheduler, deployment: Deployment) -> Deployed:
    """Deploy, unless jobs lock a class. A replayed class is never locked, as the real org already has it."""
    replayed = {each.unit.full_name.lower() for each in scheduler.replays.classes()}
    replaced = sorted(name for name in deployment.classes if name.lower() in replayed)
    changed = deployment.classes.difference(replaced)
    in_the_way = blockers(scheduler, changed)
    if in_the_way and not scheduler.db.settings.deploy_with_pending_jobs:
        locked = DeploymentLocked(in_the_way)
        text = f"{deployment.name} was not deployed: jobs lock {some_of(list(locked.messages))}"
        scheduler.db.note(NoteKind.DEPLOYMENT_REFUSED, text)
        raise locked
    _refuse_under_a_running_batch(scheduler, changed - deployment.unchanged)
    deployment.apply()
    scheduler.replays.use_real_classes(partial(classes_used, scheduler.db))
    scheduler.schedules.gaps.note_deployment(scheduler.schedules.all())
    scheduler.db.note(NoteKind.DEPLOYMENT, f"Deployed {deployment.name}")
    return Deployed(deployment.name, sorted(deployment.classes), in_the_way, deployment.contents, replaced)


def _refuse_under_a_running_batch(scheduler: Scheduler, classes: frozenset[str]) -> None:
    """Refuse to change a running batch's code.

    Salesforce's help and a published test disagree on the result.
    """
    for job in blockers(scheduler, classes):
        row = scheduler.jobs.table.get(job.job_id)
        if row and row["JobType"] == "BatchApex" and row["Status"] in (Status.PREPARING, Status.PROCESSING):
            raise Unsupported(
                f"this changes {job.chains[0][-1]} under the running batch job {job.class_name}, and it is "
                "not known whether Salesforce goes on with the old code or the new",
                fix=f"advance the clock until the job has ended, or run `sfsim schedule abort {job.job_id}`",
            )
