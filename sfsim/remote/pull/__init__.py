"""`sfsim pull`: builds a local org from a real one, which is only read.

Start at `pull`, whose body lists the steps. `org_reader` makes every request. `objects` and `describes` build
the schema, `records` reads the data, and `restoring` writes it. Whatever cannot be pulled becomes a gap
(`gaps`), which later results disclose. docs/reference/pull.md describes the command.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from simple_salesforce.api import Salesforce

from sfsim.data.history import HistorySummary
from sfsim.data.history.installing import count_last_day, install_unscheduled
from sfsim.data.history.plan import ReplayPlan
from sfsim.data.history.summary import summarise, unsettled_starters
from sfsim.database.unknowns.unpulled import UNPULLED
from sfsim.errors import InputError
from sfsim.limits.table import LATEST_RELEASE
from sfsim.org import Org
from sfsim.packages.package import PackageSpec
from sfsim.release.install import install
from sfsim.release.objects import apply_objects
from sfsim.remote.failures import Refused, RemoteError
from sfsim.remote.pull import setup
from sfsim.remote.pull.automation import AutomationReader
from sfsim.remote.pull.code import install_code
from sfsim.remote.pull.definitions import DefinitionReader
from sfsim.remote.pull.features import features_of, set_up_features
from sfsim.remote.pull.flows import install_flows
from sfsim.remote.pull.gaps import Gaps, left_out
from sfsim.remote.pull.history import add_recent_logs, job_rows
from sfsim.remote.pull.objects import SETUP, Catalog
from sfsim.remote.pull.org_reader import Json, OrgReader, Show, checked_filter
from sfsim.remote.pull.records import RecordReader, Records, Selection
from sfsim.remote.pull.restoring import restore
from sfsim.remote.pull.schedules import adopt_schedules
from sfsim.remote.pull.settings import settings_of
from sfsim.schema.unknowns import Unknown

__all__ = ["BULK_FROM", "Pulled", "pull"]

BULK_FROM = 20_000  # Below this many records, REST takes no more requests than a Bulk job.
_NO_EMAIL = "As in a new sandbox, Apex may send no email until `sfsim settings email_deliverability=true`."


@dataclass(frozen=True)
class Pulled:
    org: Org
    objects: dict[str, int]  # how many records of each came
    apex: int  # the classes and triggers that came
    gaps: list[Unknown]
    notes: list[str]
    requests: int
    history: HistorySummary | None = None  # None if no job has run there in the last week


def pull(
    client: Salesforce,
    objects: Iterable[str] = (),
    *,
    where: Mapping[str, str] | None = None,
    sample: int | None = None,
    seed: int = 0,
    packages: Iterable[PackageSpec] = (),
    bulk_from: int | None = BULK_FROM,
    progress: Show = lambda what, done, total: None,
) -> Pulled:
    """A new org with these objects' records or, if none is named, with those of every object."""
    if sample is not None and sample < 0:
        raise InputError(f"a sample cannot have {sample} records")
    model = Org(packages=packages, seed=seed)
    source, gaps = OrgReader(client, bulk_from, progress), Gaps()
    catalog = Catalog(source, model.database.schema, gaps)
    limits = _limits(source, gaps)
    selection = _selection(
        catalog, [objects] if isinstance(objects, str) else objects, where or {}, sample, seed
    )
    catalog.describe(selection.objects)
    schema = catalog.schema(features_of(catalog.listed, catalog.describes))
    automation = AutomationReader(source, catalog, gaps)
    schema = automation.read(schema)
    found = RecordReader(source, catalog, schema, gaps).read(selection)
    whole = [name for name, records in found.items() if records.is_whole]
    schema = DefinitionReader(source, catalog, gaps, whole).read(schema)
    jobs, user_id = job_rows(source, gaps), _user_id(source)
    namespace = _namespace(found["Organization"])
    if "StaticResource" in found:
        setup.add_resource_bodies(found["StaticResource"], namespace, source, gaps)

    org = Org(now=source.now, seed=seed, release=min(source.release(), LATEST_RELEASE))
    db = org.database
    db.store.schema = db.schema.with_features(schema.features)
    apply_objects(db.store, schema.own)
    counts, notes = restore(db, found, user_id, gaps, partial(progress, "Loading records"))
    with db.store.atomic():
        if namespace:
            db.store.schema = db.schema.with_namespace(namespace)
        set_up_features(db, catalog.describes)
        setup.add_labels(db, source, gaps)
        setup.add_metadata_targets(db, source, gaps)
        setup.add_record_type_defaults(db, catalog, user_id, gaps)
        for package in model.apex.packages.packages.values():
            install(db, org.apex.packages, package, redefine=False)
        progress("Compiling Apex", 0, 1)
        apex = install_code(org.apex, catalog, gaps)
        plan = adopt_schedules(org.scheduler, jobs, gaps)
        install_flows(org.scheduler, automation.flows, source)
        setup.note_other_schedules(source, gaps)
        setup.note_user(db, user_id, gaps)
        db.store.schema = gaps.put_into(db.schema)
        for name in catalog.not_looked_at():
            db.store.state(UNPULLED).put(name, {})
        db.settings = replace(db.settings, **settings_of(db, limits))
        history = _replay(org, plan, source, notes) if plan.jobs else None
        org.scheduler.housekeeping.recount()
    if not db.settings.email_deliverability:
        notes.append(_NO_EMAIL)
    return Pulled(org.fork(), counts, apex, gaps.listed, notes, source.requests, history)


def _replay(org: Org, plan: ReplayPlan, source: OrgReader, notes: list[str]) -> HistorySummary:
    """Sets up the replay, and takes its jobs out of `async_used`, or they would be counted twice."""
    db, scheduler = org.database, org.scheduler
    others, db.settings = db.settings.async_used, replace(db.settings, async_used=0)
    db.settings = replace(db.settings, async_used=max(others - count_last_day(scheduler, plan), 0))
    if any(scheduler.replays.classes()):
        add_recent_logs(db, source)
    notes += unsettled_starters(plan)
    return summarise(scheduler, plan, install_unscheduled(scheduler, plan))


def _limits(source: OrgReader, gaps: Gaps) -> Json:
    try:
        return source.limits()
    except Refused as error:
        gaps.add(
            left_out("unread", "org limits", f"those of an idle org of its edition apply: {error.cause}")
        )
        return {}


def _selection(
    catalog: Catalog, objects: Iterable[str], where: Mapping[str, str], sample: int | None, seed: int
) -> Selection:
    """An object with a filter counts as named."""
    filters = {catalog.spelled(name): checked_filter(name, text) for name, text in where.items()}
    for name in filters:
        if name in SETUP and name != "User":
            raise InputError(f"{name} is always taken whole", fix="drop its --where")
    named = list(dict.fromkeys([*map(catalog.spelled, objects), *filters]))
    return Selection(named or catalog.data_objects(), named, filters, sample, seed)


def _user_id(source: OrgReader) -> str | None:
    with suppress(RemoteError):  # The token may lack the OAuth scope for this.
        return str(source.get("/services/oauth2/userinfo")["user_id"])
    return None


def _namespace(organization: Records) -> str:
    return organization.column("NamespacePrefix")[0] if "NamespacePrefix" in organization.fields else ""
