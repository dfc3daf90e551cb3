"""Coverage for a scheduled flow: which of its elements do work, and which of those ran."""

from collections.abc import Iterable, Iterator

from sfsim.check.jobs import Job
from sfsim.check.locations import location_of
from sfsim.check.work import JobWork
from sfsim.database.observers import LineMark
from sfsim.iterables import reachable
from sfsim.limits.meter import FlowElement
from sfsim.org import Org
from sfsim.schema.flow_definitions import StoredFlow, metadata_of
from sfsim.trace import TransactionTrace

_WITH_RECORDS = ("recordLookups", "recordCreates", "recordUpdates", "recordDeletes")
_CALLS = ("actionCalls", "subflows")
_COUNTED = " counted"  # Ends the name in a coverage mark if the element used a limit that is counted exactly.


def stored(org: Org, job: Job) -> StoredFlow:
    flow = org.flows.named(job.name)
    assert flow
    return flow


def work_in(org: Org, job: Job) -> list[JobWork]:
    """The elements that query, save or call something, outside fault paths."""
    flow = stored(org, job)
    metadata = metadata_of(flow)
    elements = {part.text("name"): (tag, part) for tag in metadata.data for part in metadata.parts(tag)}
    links = {name: list(_targets(part.data)) for name, (_, part) in elements.items()}
    found = []
    for name in reachable(_targets(metadata.part("start").data), lambda name: links.get(name, ())):
        tag, _ = elements.get(name, ("", None))
        if tag in _WITH_RECORDS or tag in _CALLS:
            where = location_of(org, FlowElement.place(flow["name"], name))
            kind = name + _COUNTED if tag in _WITH_RECORDS else name
            found.append(JobWork(where, (flow["name"], where.line, kind)))
    return found


def _targets(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        for key, value in data.items():
            if key == "targetReference" and isinstance(value, str):
                yield value
            elif key != "faultConnector":
                yield from _targets(value)
    elif isinstance(data, list):
        for each in data:
            yield from _targets(each)


def marks(org: Org, traces: Iterable[TransactionTrace]) -> Iterator[LineMark]:
    for limit, place in (key for trace in traces for key in trace.usage.by_place):
        if isinstance(element := place[0], FlowElement):
            line, name = location_of(org, place).line, element.element.split()[-1]
            yield element.flow, line, name
            if not limit.estimated:
                yield element.flow, line, name + _COUNTED
