"""Putting a project's flows into an org, and checking them.

An object or a field that an active flow names and the org lacks is assumed, like one that a formula names.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sfsim.clock import to_ms
from sfsim.database.configuration.stored_flows import FLOW_TESTS, FLOWS, job_name
from sfsim.database.database import Database
from sfsim.errors import InputError, LocatedError
from sfsim.flows.compiler import CompilingLibrary
from sfsim.flows.library import ApexTypes
from sfsim.flows.shapes import MissingName
from sfsim.flows.values import DataType
from sfsim.project.project import Project
from sfsim.release.calculations import possible_fields
from sfsim.release.objects import apply_objects
from sfsim.scheduler.flow_schedules import flow_schedule
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import assumed_object, with_assumed_fields
from sfsim.schema.catalog import Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.flow_definitions import StoredFlow, Trigger, metadata_of
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import EVERY_OBJECT, always_left_out
from sfsim.store.store import Store

_ROUNDS_MAX = 6  # an assumed object or lookup can lead to more that is missing
_FIELD_TYPES = {
    DataType.TEXT: FieldType.TEXT,
    DataType.NUMBER: FieldType.NUMBER,
    DataType.BOOLEAN: FieldType.CHECKBOX,
    DataType.DATE: FieldType.DATE,
    DataType.DATETIME: FieldType.DATETIME,
    DataType.TIME: FieldType.TIME,
}
_Users = dict[tuple[str, str], tuple[MissingName, StoredFlow]]  # each with the first flow that names it


def put_flows(store: Store, project: Project, apex: ApexTypes | None) -> list[InputError]:
    """Store the flows, and return the active ones' errors. Missing names go to the project's problems."""
    table = store.state(FLOWS)
    for key, flow in project.flows.items():
        table.put(key, flow)
    for test in project.flow_tests:
        store.state(FLOW_TESTS).put(test["name"].lower(), test)
    active = [flow for flow in project.flows.values() if flow["active"] and _can_run_unseen(flow)]
    library, tried = CompilingLibrary(store.schema, dict(table.items()), apex), set[tuple[str, str]]()
    for _ in range(_ROUNDS_MAX):
        users = {key: each for key, each in _missing(library, active).items() if key not in tried}
        if not users:
            break
        tried.update(users)
        project.problems.missing += _as_errors(store.schema, users)
        apply_objects(store, _with_assumed(store.schema, [missing for missing, _ in users.values()]))
        library = CompilingLibrary(store.schema, library.stored, apex)
    return [error for flow in active for error in library.flow(flow).errors]


def schedule_flows(scheduler: Scheduler, flows: Iterable[StoredFlow]) -> None:
    """Assumed: deploying an active flow schedules it, also where its job had been aborted."""
    db, schedules = scheduler.db, scheduler.schedules
    present = {each.class_name.lower(): each for each in schedules.all() if each.is_flow}
    for flow in flows:
        wanted, old = None, present.get(job_name(flow).lower())
        if flow["active"] and flow["trigger"] == Trigger.SCHEDULED:
            try:
                wanted = flow_schedule(metadata_of(flow))
            except LocatedError:
                _leave_out(db, flow)
        first_ms = to_ms(wanted.first.replace(tzinfo=db.zone)) if wanted else 0
        if old:
            schedules.withdraw(old.id)
        if wanted:  # A project holds one version of a flow, which counts as its first.
            schedules.schedule_flow(job_name(flow), f"{flow['name']}-1", wanted.expression, first_ms)


def _leave_out(db: Database, flow: StoredFlow) -> None:
    """List a flow with an unusable schedule as left out in every result, as no run would ever reach it."""
    holder = db.schema[EVERY_OBJECT]
    unknowns = (*holder.unknowns, always_left_out("scheduled flow", flow["name"]))
    apply_objects(db.store, [replace(holder, unknowns=unknowns)])


def _can_run_unseen(flow: StoredFlow) -> bool:
    """Whether the flow has no screens. Nothing in sfsim starts a screen flow."""
    return '"screens":[' not in flow["metadata"]


def _missing(library: CompilingLibrary, flows: Iterable[StoredFlow]) -> _Users:
    users: _Users = {}
    for flow in flows:
        library.flow(flow)
        for key, missing in library.declared(flow).names.shapes.missing.items():
            first, _ = users.setdefault(key, (missing, flow))
            first.hint(missing.type)
            first.members |= missing.members
    return users


def _as_errors(schema: Schema, users: _Users) -> Iterator[InputError]:
    """Yield the errors that a real deployment would give, except for a managed package's names."""
    for missing, flow in users.values():
        if not any(
            unmodelled.is_packaged(name, schema.namespace) for name in (missing.sobject, missing.name)
        ):
            name = ".".join(filter(None, (missing.sobject, missing.name)))
            cause = f"the flow {flow['name']} names {name}, which neither the project nor the org has"
            yield InputError(cause, file=flow.get("file"), fix="add it to the project")


def _with_assumed(schema: Schema, missing: Sequence[MissingName]) -> list[SObjectType]:
    """The objects that are assumed, or that have fields assumed."""
    fields: dict[str, dict[str, Field]] = {}
    objects = [assumed_object(each.sobject, each.kind) for each in missing if not each.name]
    # A relationship comes last, so that its lookup takes the place of a text field of the same name.
    for each in sorted(missing, key=lambda each: each.name.lower().endswith("__r")):
        if each.name and (field := _assumed_field(schema, each)):
            earlier, own = schema[each.sobject].field(field.name), fields.setdefault(each.sobject, {})
            new = [assumed_object(name) for name in field.reference_to if not schema.get(name)]
            known = own.get(field.name.lower(), earlier)
            # A lookup to a new object would refuse the Ids that other code is known to put there.
            if new and known and known.type in (FieldType.ID, FieldType.LOOKUP):
                continue
            if earlier is None or earlier.inferred:
                own[field.name.lower()] = field
                objects += new
    return objects + [with_assumed_fields(schema[name], each.values()) for name, each in fields.items()]


def _assumed_field(schema: Schema, missing: MissingName) -> Field | None:
    like, possible = missing.type, possible_fields(schema, missing.name)
    if len(possible) <= 1:  # a relationship
        return next(iter(possible), None) or _lookup_by_members(schema, missing)
    if like.field and like.is_id:
        parents = like.field.reference_to or ((like.sobject.name,) if like.sobject else ())
        if parents:
            return Field(missing.name, FieldType.LOOKUP, reference_to=parents)
    return next(each for each in possible if each.type is _FIELD_TYPES.get(like.data, FieldType.TEXT))


def _lookup_by_members(schema: Schema, missing: MissingName) -> Field | None:
    """Assume a lookup to the one object that has all the custom names which flows read through it.

    If no object has them, it leads to a new one, provided that flows read only what any custom object has.
    """
    names = [each for each in missing.members if "__" in each]
    parents = [each for each in schema.own if all(each.field(name) or each.parent(name) for name in names)]
    lookup = f"{missing.name[:-1]}c"
    if not names or len(parents) != 1:
        parents = [assumed_object(lookup)]
        if not all(parents[0].field(each) for each in missing.members if "__" not in each):
            return None
    return Field(lookup, FieldType.LOOKUP, reference_to=(parents[0].name,))
