"""Finds an org's jobs, and the code that refers to them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sfsim.apex.classes import UserClass
from sfsim.apex.types import TypeKind, library_type
from sfsim.check.results import JobKind, Location
from sfsim.database.code import Interface
from sfsim.database.configuration.stored_flows import job_name
from sfsim.org import Org
from sfsim.scheduler.replay.classes import cannot_be_tried
from sfsim.schema.flow_definitions import Trigger

# A class that implements several of these is checked once, as the first.
_KINDS = {
    Interface.BATCHABLE: JobKind.BATCH,
    Interface.QUEUEABLE: JobKind.QUEUEABLE,
    Interface.SCHEDULABLE: JobKind.SCHEDULABLE,
}
_HEADING = re.compile(r"\bimplements\b[^{;]*?\b(Batchable|Queueable|Schedulable)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Job:
    name: str
    kind: JobKind
    declared: Location
    problem: str = ""  # Why it cannot run at all, if that is so.


def find_jobs(org: Org, classes: Collection[str] | None = None) -> list[Job]:
    """The jobs in these top-level classes or, by default, in all classes outside installed packages."""
    program = org.apex.machine.program
    wanted = None if classes is None else {name.lower() for name in classes}
    jobs: list[Job] = []
    for key, row in sorted(org.apex.files.items()):
        if "sobject" in row or (row.get("package") if wanted is None else key not in wanted):
            continue
        top = program.top_level(key)
        if isinstance(top, UserClass):
            jobs += [] if top.is_test else _jobs_in(top)
        elif top and (heading := _HEADING.search(row["text"])):
            kind = next(each for name, each in _KINDS.items() if name.lower().endswith(heading[1].lower()))
            stop = top.as_unsupported()
            jobs.append(Job(row["name"], kind, Location(row["file"], stop.line or 1, top.name), stop.cause))
    for _, flow in sorted(org.flows.table.items()):
        if flow["active"] and flow["trigger"] == Trigger.SCHEDULED and not flow.get("package"):
            jobs.append(Job(job_name(flow), JobKind.FLOW, Location(flow.get("file", ""), 1, job_name(flow))))
    return jobs


def replayed_jobs(org: Org) -> Iterator[Job]:
    for deployed in org.scheduler.replays.classes():
        name = deployed.unit.full_name
        if kind := next((kind for each, kind in _KINDS.items() if each in deployed.interfaces), None):
            yield Job(name, kind, Location("", 0, name), cannot_be_tried(name).cause)


def _jobs_in(info: UserClass) -> Iterator[Job]:
    if info.kind is TypeKind.CLASS and not info.has("abstract") and (kind := kind_of(info)):
        source = info.file.source
        yield Job(info.name, kind, Location(source.file, source.line(info.tree.at), info.name))
    for inner in info.inner.values():
        yield from _jobs_in(inner)


def kind_of(info: UserClass) -> JobKind | None:
    return next((kind for name, kind in _KINDS.items() if info.type.is_a(library_type(name))), None)


def apex_class(org: Org, name: str) -> UserClass:
    found = org.apex.machine.program.find(name)
    assert found
    assert isinstance(found.info, UserClass)
    return found.info


def classes_naming(org: Org, names: Collection[str]) -> list[UserClass]:
    """The classes and triggers that use any of these top-level classes directly."""
    wanted, program = {name.lower() for name in names}, org.apex.machine.program
    rows = sorted(org.apex.files.items())
    keys = (key for key, row in rows if not wanted.isdisjoint(map(str.lower, row["references"])))
    return [top for top in map(program.top_level, keys) if isinstance(top, UserClass)]
