"""What a sandbox refresh copies, changes and loses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from random import Random
from typing import Any, NotRequired, TypedDict

from sfsim.apex.stored_files import APEX_FILES, APEX_NAMESPACES
from sfsim.clock import DAY_MS, from_ms
from sfsim.database.access.permissions import DEFAULT_RECORD_TYPES, DEPLOYED_FIELDS
from sfsim.database.calculated.activities import EXPORTED_ACTIVITY
from sfsim.database.calculated.recalculation import refresh_summaries
from sfsim.database.code import Entry, Interface, SandboxContext
from sfsim.database.configuration.labels import LABELS
from sfsim.database.configuration.price_books import standard_book_id
from sfsim.database.configuration.stored_flows import FLOWS
from sfsim.database.database import Database
from sfsim.database.dml.approval_locks import APPROVAL_LOCKS
from sfsim.database.dml.lead_mapping import LEAD_MAPPINGS
from sfsim.database.transaction import Transaction
from sfsim.errors import InputError, PlatformError, did_you_mean
from sfsim.release.deployment import PROJECT_OF_FILE
from sfsim.release.errors import PROJECT_ERRORS
from sfsim.release.exported_schedules import why_not_exported
from sfsim.release.locks import REFERENCES
from sfsim.release.sample import sample, with_required_parents
from sfsim.scheduler.replay.runs import KEPT_IN_SANDBOX
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.ids import Sequences
from sfsim.schema.objects import CUSTOM_SETTING_KINDS, ObjectKind, SObjectType
from sfsim.store.states import ASSUMED_RIGHTS, CALLOUT_MOCKS, ORG, PACKAGES, StateTable
from sfsim.store.store import Store
from sfsim.trace import NoteKind, Origin
from sfsim.words import moment

# All that survives a refresh besides records. Whatever is not named here is lost.
_KEPT_STATE: tuple[StateTable[Any], ...] = (
    ORG,
    PACKAGES,
    REFERENCES,
    APEX_FILES,
    APEX_NAMESPACES,
    PROJECT_OF_FILE,
    PROJECT_ERRORS,
    FLOWS,
    LABELS,
    DEFAULT_RECORD_TYPES,
    DEPLOYED_FIELDS,
    CALLOUT_MOCKS,
    ASSUMED_RIGHTS,
    EXPORTED_ACTIVITY,
    LEAD_MAPPINGS,
    APPROVAL_LOCKS,
    *KEPT_IN_SANDBOX,
)
_KEPT_KINDS = (ObjectKind.SETUP, *CUSTOM_SETTING_KINDS, ObjectKind.METADATA)
_LEFT_BEHIND = ("AsyncApexJob", "CronJobDetail", "CronTrigger", "FlexQueueItem", "LoginHistory")

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]{0,9}")


@dataclass(frozen=True)
class SandboxKind:
    name: str
    label: str
    interval_days: int
    storage_mb: int | None  # None means as much as the source org
    records_per_object: int | None  # None means all of them


DEVELOPER = SandboxKind("developer", "Developer", 1, 200, 0)
KINDS = {
    kind.name: kind
    for kind in (
        DEVELOPER,
        SandboxKind("developer-pro", "Developer Pro", 1, 1024, 0),
        SandboxKind("partial", "Partial Copy", 5, 5 * 1024, 10_000),
        SandboxKind("full", "Full", 29, None, None),
    )
}


@dataclass(frozen=True)
class Sandbox:
    """What a sandbox remembers of its refresh."""

    name: str
    kind: str
    id: str
    refreshed_ms: int
    lost_schedules: list[dict[str, str]]  # each has a name, a class and an expression
    post_copy: str | None
    post_copy_error: str | None = None
    lost_chains: Sequence[dict[str, str]] = ()  # the one-shots that jobs had scheduled
    source_zones: Sequence[tuple[str, str]] = ()  # the name of each lost schedule, and its time zone


class _SandboxRow(TypedDict):
    name: str
    kind: str
    id: str
    refreshed_ms: int
    lost_schedules: list[dict[str, str]]
    post_copy: str | None
    post_copy_error: str | None
    lost_chains: NotRequired[Sequence[dict[str, str]]]
    source_zones: NotRequired[Sequence[tuple[str, str]]]


class _Refresh(TypedDict):
    kind: str
    ms: int


_ABOUT = StateTable[_SandboxRow]("sandbox")  # a sandbox has one row, under the table's own name
_REFRESHES = StateTable[_Refresh]("sandbox refreshes")  # in its source, by name


def sandbox_of(db: Database) -> Sandbox | None:
    row = db.store.state(_ABOUT).get(_ABOUT.name)
    return Sandbox(**row) if row else None


def production_username(db: Database, user_id: str) -> str:
    """Return a username without the sandbox's suffix, so that one file serves production and sandboxes."""
    username, sandbox = str(db.user(user_id).row["Username"]), sandbox_of(db)
    return username.removesuffix(f".{sandbox.name.lower()}") if sandbox else username


def copy(
    source: Scheduler, user_id: str, name: str, kind_name: str, template: Sequence[str], post_copy: str | None
) -> Store:
    """Copy the org, and return the new sandbox's store. `finish` completes the refresh."""
    db, kind = source.db, check_request(source.db, name, kind_name, template)
    objects = _template(db, kind, template)
    if post_copy is not None:
        post_copy = db.code.implementing(post_copy, Interface.SANDBOX_POST_COPY).unit.full_name
    _check_interval(db, name)
    org_id, sandbox_id = map(db.store.sequences.new_id, ("00D", "0GQ"))
    store = Store(db.schema, Sequences(db.snapshot().sequences.counters), db.store.scratch)
    for table in _KEPT_STATE:
        store.state(table).fill(db.store.state(table).items())
    _copy_rows(db.store, store, kind, objects, Random(f"{db.settings.seed}/sandbox/{org_id}"))
    settings = replace(db.settings, email_deliverability=False, async_used=0)  # other jobs stay behind too
    if kind.storage_mb:
        settings = replace(settings, storage_limit_mb=kind.storage_mb, storage_used_mb=0)
    lost, chains, zones = [], [], []
    for each in source.schedules.all():
        line = {"name": each.name, "class": each.class_name, "expression": each.expression}
        if not why_not_exported(each) or (each.is_flow and each.next_fire):
            lost.append(line)
            zones.append((each.name, each.timezone))
        elif each.by_job and each.next_fire:
            chains.append(line)
    with store.atomic():
        _change_org_id(store, org_id)
        _rename_users(store, name, user_id)
        store.state(ORG).put("settings", settings.as_row())
        about = _SandboxRow(
            name=name,
            kind=kind.name,
            id=sandbox_id,
            refreshed_ms=db.clock.now_ms,
            lost_schedules=lost,
            post_copy=post_copy,
            post_copy_error=None,
            lost_chains=chains,
            source_zones=zones,
        )
        store.state(_ABOUT).put(_ABOUT.name, about)
    return store


def finish(source: Database, db: Database) -> None:
    """Run the post-copy class, and start the refresh interval. If the class fails, the copy still stands."""
    about = sandbox_of(db)
    assert about
    if KINDS[about.kind].records_per_object:  # some children were not copied
        with db.store.atomic():
            refresh_summaries(db)
    for org in (source, db):
        org.note(NoteKind.REFRESH, f"Refreshed the {KINDS[about.kind].label} sandbox {about.name}")
    if about.post_copy:
        deployed = db.code[about.post_copy]
        context = SandboxContext(db.organization["Id"], about.id, about.name)
        txn = Transaction(db, db.automated_process_id, Origin(class_name=about.post_copy))
        trace = txn.attempt(lambda: txn.call(deployed, deployed.construct(txn, ()), Entry.POST_COPY, context))
        if trace.failure:
            table = db.store.state(_ABOUT)
            table.write(_ABOUT.name, table[_ABOUT.name] | {"post_copy_error": str(trace.failure)})
    source.store.state(_REFRESHES).write(about.name.lower(), {"kind": about.kind, "ms": about.refreshed_ms})


def _kind(given: str) -> SandboxKind:
    name = re.sub(r"[\s_]+", "-", given.strip().lower()).removesuffix("-copy")
    if name not in KINDS:
        raise InputError(f"unknown kind of sandbox {given!r}", fix=f"use one of {', '.join(KINDS)}")
    return KINDS[name]


def _template(db: Database, kind: SandboxKind, names: Sequence[str]) -> list[SObjectType]:
    """The objects whose records are copied."""
    data = {each.name: each for each, _ in db.store.objects_with_rows() if each.kind is ObjectKind.DATA}
    if not names:
        if kind.records_per_object:
            fix = "name the objects to copy, as in --template Account,Contact"
            raise InputError(f"a {kind.label} sandbox needs a template", fix=fix)
        return [] if kind.records_per_object == 0 else list(data.values())
    if kind.records_per_object == 0:
        raise InputError(
            f"a {kind.label} sandbox copies no records", fix="for a template, use partial or full"
        )
    objects = {sobject.name: sobject for sobject in map(db.schema.__getitem__, names)}
    for name, sobject in objects.items():
        if sobject.kind is not ObjectKind.DATA:
            raise InputError(f"a template cannot hold {name}", fix=did_you_mean(name, data) or "leave it out")
    return with_required_parents(db.store, objects.values())


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a sandbox", fix="use up to 10 letters and digits, a letter first"
        )


def check_request(db: Database, name: str, kind_name: str, template: Sequence[str]) -> SandboxKind:
    """Check everything about a refresh request except the refresh interval."""
    kind = _kind(kind_name)
    _template(db, kind, template)
    check_name(name)
    if about := sandbox_of(db):
        raise InputError(f"this org is the sandbox {about.name}", fix="refresh from its production org")
    return kind


def next_refresh(db: Database, name: str) -> datetime | None:
    """Return when the sandbox can next be refreshed, or None if it can be now."""
    last = db.store.state(_REFRESHES).get(name.lower())
    free_ms = last["ms"] + KINDS[last["kind"]].interval_days * DAY_MS if last else 0
    return from_ms(free_ms).astimezone(db.zone) if db.clock.now_ms < free_ms else None


def forget_refresh(db: Database, name: str) -> None:
    """Clear the refresh interval, so that a plan can rehearse a refresh that is not allowed yet."""
    db.store.state(_REFRESHES).write(name.lower(), None)


def _check_interval(db: Database, name: str) -> None:
    if free := next_refresh(db, name):
        kind = KINDS[db.store.state(_REFRESHES)[name.lower()]["kind"]]
        raise PlatformError(  # the message is assumed
            f"The {kind.label} sandbox {name} cannot be refreshed before {moment(free)}.",
            code="REFRESH_INTERVAL",
            fix=f"advance the source org's clock ({kind.interval_days}d is enough), or use another name",
        )


def _is_setup(store: Store, sobject: SObjectType) -> bool:
    """Whether every sandbox gets this object's rows. Jobs and record history are not copied."""
    if sobject.kind is not ObjectKind.SYSTEM:
        return sobject.kind in _KEPT_KINDS
    return not store.schema.is_about_data(sobject) and sobject.name not in _LEFT_BEHIND


def _copy_rows(
    source: Store, store: Store, kind: SandboxKind, objects: list[SObjectType], random: Random
) -> None:
    in_use = [sobject for sobject, _ in source.objects_with_rows()]
    kept = [each for each in in_use if _is_setup(source, each)]
    shares = [each for each in in_use if each.kind is ObjectKind.SHARE and objects]
    chosen = sample(source, objects, kind.records_per_object, random) if kind.records_per_object else {}
    for sobject in (*kept, *objects, *shares):
        rows, ids = source.table(sobject.name), chosen.get(sobject.name)
        if ids is None:
            store.table(sobject.name).become(rows)
        else:
            store.table(sobject.name).fill((key, rows[key]) for key in sorted(ids))
    if book_id := standard_book_id(source):  # Every org has it, whatever records are copied.
        store.table("Pricebook2").write(book_id, source.table("Pricebook2")[book_id])
    for sobject in (*kept, *objects, *shares):
        _cut_loose(source, store, sobject)


def _cut_loose(source: Store, store: Store, sobject: SObjectType) -> None:
    """Clear the lookups to records that were not copied, and drop the shares of such records."""
    table = store.table(sobject.name)
    thinned = [each for each, rows in source.objects_with_rows() if len(store.table(each.name)) < len(rows)]
    for field in sobject.lookups:
        if not any(store.schema.points_at(field, parent) for parent in thinned):
            continue
        for row in [row for row in table.scan() if field.name in row and not store.find(row[field.name])]:
            blanked = row.copy()
            del blanked[field.name]
            table.write(row["Id"], None if sobject.kind is ObjectKind.SHARE else blanked)


def _change_org_id(store: Store, org_id: str) -> None:
    old, table = store.organization, store.table("Organization")
    table.remove(old["Id"])
    table.put(org_id, old | {"Id": org_id, "IsSandbox": True})
    for sobject in store.schema.own:
        if sobject.kind is ObjectKind.HIERARCHY_SETTING:
            for row in store.table(sobject.name).where("SetupOwnerId", old["Id"]):
                store.table(sobject.name).change(row["Id"], SetupOwnerId=org_id)


def _rename_users(store: Store, sandbox_name: str, requester_id: str) -> None:
    users = store.table("User")
    for user_id, user in list(users.items()):
        email = user.get("Email")
        if email and user_id != requester_id and not email.endswith(".invalid"):
            email += ".invalid"
        users.change(user_id, Username=f"{user['Username']}.{sandbox_name.lower()}", Email=email)
