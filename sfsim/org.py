"""Org, the public Python interface.

An Org creates the database, the scheduler and the engines for Apex, flows and rules, and connects them. Its
methods turn what users type (user names, times, durations) into Ids and milliseconds, and call the layer that
does the work. Layers that few runs need are imported inside the methods, to keep start-up fast.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from sfsim import callouts
from sfsim import packages as job_api
from sfsim.apex.code import ApexCode
from sfsim.clock import duration_ms, moment_ms, typed_zone
from sfsim.database import api_calls
from sfsim.database.code import Interface
from sfsim.database.database import Database
from sfsim.database.dml.change import Operation
from sfsim.database.dml.save import Automation
from sfsim.database.observers import Observer
from sfsim.database.query import QueryResult
from sfsim.database.transaction import Transaction
from sfsim.errors import InputError
from sfsim.flows.code import Flows
from sfsim.logs.debug_log import debug_log
from sfsim.migrations import migrate_rows, migrate_schema
from sfsim.packages.deployed import PackageCode
from sfsim.packages.package import Package, PackageSpec, find_package
from sfsim.release import sandbox as refresh
from sfsim.release.deployable import Deployable, deployment_of
from sfsim.release.deployment import Deployed, deploy
from sfsim.release.errors import Refuse
from sfsim.release.install import install, reinstall
from sfsim.release.objects import switch_on
from sfsim.release.sandbox import Sandbox
from sfsim.rules.stages import Rules
from sfsim.runbook.deployment_plan import Plan, plan
from sfsim.runbook.scripts import Script, abort_and_reschedule_scripts
from sfsim.scheduler.chunks import DEFAULT_SIZE
from sfsim.scheduler.cron_triggers import Schedule
from sfsim.scheduler.faults import Faults
from sfsim.scheduler.foreground import Progress, run_batch
from sfsim.scheduler.outcome import BatchRun
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.ids import to_id
from sfsim.settings import Settings
from sfsim.setup import administration
from sfsim.setup.new_org import STANDARD_USER, new_store
from sfsim.store.orgfile import OrgFile
from sfsim.store.saving import Keeper, Saver
from sfsim.store.store import Store
from sfsim.trace import OrgUsage, Trace, TransactionTrace

if TYPE_CHECKING:
    from simple_salesforce.api import Salesforce

    from sfsim.apex.testing.results import TestResult
    from sfsim.api.server import Server, Wrap
    from sfsim.api.service import Service
    from sfsim.data.generate import GenerateSummary
    from sfsim.data.load import LoadSummary
    from sfsim.messaging.notifications import Notification
    from sfsim.messaging.outbox import Email
    from sfsim.runbook.reconcile import Comparison
    from sfsim.runbook.refresh_plan import RefreshPlan

Values = Mapping[str, object]

_PARTS = ("database", "scheduler", "apex", "flows", "_saver", "_faults", "_package_code")


class Org:
    """A local Salesforce org. Calls run as its administrator, or as `user`: an Id, username or name."""

    def __init__(
        self,
        now: str | datetime | None = None,
        timezone: str = "UTC",
        packages: Iterable[PackageSpec] = (),
        **settings: Any,
    ) -> None:
        now_ms = moment_ms(now or datetime.now(UTC).replace(microsecond=0), typed_zone(timezone))
        self._wire(new_store(now_ms, timezone, Settings.of(settings)), ())
        switch_on(self.database, self.database.settings.features)
        for package in _found(packages):
            install(self.database, self._package_code, package)

    def _wire(
        self,
        store: Store,
        packages: Iterable[Package],
        file: OrgFile | None = None,
        parent: "Org | None" = None,
    ) -> None:
        self._saver: Saver = Saver(file, parent._saver if parent else None)
        self.database = Database(store)
        self.scheduler = Scheduler(self.database)
        self._faults = Faults(self.scheduler)
        self._package_code = PackageCode(self.scheduler)
        self._package_code.use(packages)
        self.apex: ApexCode = ApexCode(self.scheduler, self._package_code, parent.apex if parent else None)
        self.flows: Flows = Flows(self.scheduler, self.apex, parent.flows if parent else None)
        self.database.code.sources += [self._package_code, self.apex, self.flows, self.scheduler.replays]
        self.database.part(Automation).sources += [self.flows.stages, Rules(self.scheduler).stages_for]

    # Files and copies

    @classmethod
    def open(cls, path: str | PathLike[str], packages: Iterable[PackageSpec] = ()) -> "Org":
        """Open an org file. Packages that are installed in Python are found again by name.

        A package that came from a .py file must be listed in `packages`, so that opening an org never runs a
        file that the caller did not name.
        """
        file = OrgFile(Path(path))
        org = cls.__new__(cls)
        with file.interpreting():
            org._wire(file.load(partial(migrate_schema, file.format)), (), file)
            migrate_rows(file.format, org.database)
        reinstall(org.database, org._package_code, _found(packages))
        return org

    @classmethod
    def _of_store(cls, store: Store, packages: Iterable[PackageSpec]) -> "Org":
        """Like `open`, for a store that another process of the same sfsim has sent."""
        org = cls.__new__(cls)
        org._wire(store, ())
        reinstall(org.database, org._package_code, _found(packages))
        return org

    def save(self, path: str | PathLike[str]) -> None:
        """Write the org to a file.

        This is refused if the file is not an org, or has changed since it was read.
        """
        with self.saving(path):
            pass

    def saving(self, path: str | PathLike[str]) -> AbstractContextManager[None]:
        """Write the org now, and put it in place when the block ends without an exception."""
        return self._saver.saving(self.database.snapshot(), Path(path))

    def fork(self) -> "Org":
        """Return an independent copy of the org, with an empty trace."""
        return self._with_store(self.database.snapshot().fork())

    def close(self) -> None:
        """Free the org's memory and its file, without saving. Its forks go on working."""
        if not vars(self):
            return
        self.database.queries.close()
        self.database.store.close()
        vars(self).clear()

    def __enter__(self) -> "Org":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    if not TYPE_CHECKING:  # If mypy saw this, it would accept any misspelt attribute.

        def __getattr__(self, name):
            if not vars(self) and name in _PARTS:
                raise InputError("this org is closed", fix="use it inside its `with` block, or open it again")
            return object.__getattribute__(self, name)

    def observe(self, observer: Observer) -> None:
        """Tell the observer about queries, DML, triggers, jobs and locks from now on.

        Forks are not observed.
        """
        self.database.observers.append(observer)

    def _with_store(self, store: Store) -> "Org":
        org = type(self).__new__(type(self))
        org._wire(store, self._package_code.packages.values(), parent=self)
        return org

    # Deployments and refreshes

    def deploy(self, source: Deployable, *, strict: bool = False, accept_errors: bool = False) -> Deployed:
        """Deploy a project folder or a Python package. Nothing is deployed if a job locks one of its classes.

        A package is given as an object, a name or a .py file. NAMESPACE=DIR deploys a project as an installed
        package, and a list deploys several projects together.

        By default, whatever a project refers to but lacks is assumed, and any new compile error fails the
        deployment. With `strict`, both fail it. With `accept_errors` neither does, which is how `sfsim init`
        works.
        """
        refuse = Refuse.ALL if strict else Refuse.NOTHING if accept_errors else Refuse.NEW_ERRORS
        return deploy(self.scheduler, deployment_of(self.apex, source, refuse))

    def plan_deployment(
        self,
        source: Deployable,
        at: str | datetime | None = None,
        window: str | timedelta | None = None,
        *,
        strict: bool = False,
    ) -> Plan:
        """List the jobs that block a deployment, the firings its window would miss, and the Apex to run."""
        copy = self.fork()
        return plan(
            copy.apex,
            deployment_of(copy.apex, source, Refuse.ALL if strict else Refuse.NEW_ERRORS),
            moment_ms(at or self.now, self.zone),
            duration_ms("1h" if window is None else window),
        )

    def refresh_sandbox(
        self,
        name: str,
        kind: str = refresh.DEVELOPER.name,
        post_copy: str | None = None,
        template: Sequence[str] | str = (),
        user: str | None = None,
    ) -> "Org":
        """Return a new sandbox org.

        `template` names the objects to copy; `.sandbox` reports on `post_copy`.
        """
        objects = _object_names(template)
        org = self._with_store(
            refresh.copy(self.scheduler, self._user_id(user), name, kind, objects, post_copy)
        )
        refresh.finish(self.database, org.database)
        return org

    def plan_refresh(
        self,
        name: str,
        kind: str = refresh.DEVELOPER.name,
        post_copy: str | None = None,
        template: Sequence[str] | str = (),
    ) -> "RefreshPlan":
        """List what a real refresh loses, and write a class that runs `post_copy` and restores it."""
        from sfsim.runbook.refresh_plan import plan_refresh

        return plan_refresh(self.fork(), name, kind, _object_names(template), post_copy)

    @property
    def sandbox(self) -> Sandbox | None:
        """The sandbox's details, or None in a production org."""
        return refresh.sandbox_of(self.database)

    def export_schedules(self) -> str:
        """Return the text of a schedule file for the org's scheduled jobs."""
        from sfsim.runbook.schedule_file import export

        return export(self.database, self.schedules())

    def schedule_scripts(self) -> list[Script]:
        """Return anonymous Apex that aborts the exportable schedules, and Apex that schedules them again."""
        return abort_and_reschedule_scripts(self.apex, self.schedules())

    def diff_schedules(self, path: str | PathLike[str], user: str | None = None) -> "list[Comparison]":
        """Compare the org with a schedule file. Jobs for which the file names no user belong to `user`."""
        from sfsim.runbook.reconcile import compare
        from sfsim.runbook.schedule_file import ScheduleFile

        return compare(self.scheduler, ScheduleFile(self.database, path, self._user_id(user)))

    def apply_schedules(self, path: str | PathLike[str], user: str | None = None) -> "list[Comparison]":
        """Make the org match a schedule file, and return the comparison from before the change."""
        from sfsim.runbook.reconcile import apply
        from sfsim.runbook.schedule_file import ScheduleFile

        return apply(self.scheduler, ScheduleFile(self.database, path, self._user_id(user)))

    # Data

    def load(self, path: str | PathLike[str], object: str | None = None, **options: Any) -> "LoadSummary":
        """Restore a file, folder or zip of exported records. See docs/reference/data.md."""
        from sfsim.data.load import load

        with self._running_code():
            summary = load(self.scheduler, Path(path), object, **options)
        self.scheduler.housekeeping.restored()
        return summary

    def generate(self, recipe: str | PathLike[str], scale: float = 1) -> "GenerateSummary":
        """Fill the org from a shipped recipe or a recipe file."""
        from sfsim.data.generate import generate

        summary = generate(self.database, recipe, scale)
        self.scheduler.housekeeping.restored()
        return summary

    def query(self, soql: str, /, user: str | None = None, **binds: object) -> Any:
        """Return the records, or the number for COUNT(). As over the API, no governor limit applies."""
        result = self.select(soql, binds, user)
        return result.records if result.count is None else result.count

    def search(self, sosl: str, /, user: str | None = None, **binds: object) -> list[QueryResult]:
        """Run a SOSL search in the API's form, `FIND {terms}`, and return one result for each object."""
        return api_calls.search(self.database, self._user_id(user), sosl, binds)

    def select(self, soql: str, binds: Values | None = None, user: str | None = None) -> QueryResult:
        """Like `query`, but return the whole result, which also names the selected columns."""
        return api_calls.query(self.database, self._user_id(user), soql, binds or {})

    def insert(self, sobject: str, rows: Iterable[Values], user: str | None = None) -> list[str]:
        with self._running_code():
            return api_calls.write(self.database, self._user_id(user), Operation.INSERT, sobject, rows)

    def update(self, sobject: str, rows: Iterable[Values], user: str | None = None) -> list[str]:
        with self._running_code():
            return api_calls.write(self.database, self._user_id(user), Operation.UPDATE, sobject, rows)

    def upsert(
        self, sobject: str, rows: Iterable[Values], key: str = "Id", user: str | None = None
    ) -> list[str]:
        with self._running_code():
            return api_calls.write(self.database, self._user_id(user), Operation.UPSERT, sobject, rows, key)

    def delete(self, ids: Iterable[str], user: str | None = None) -> list[str]:
        with self._running_code():
            return api_calls.write_by_id(self.database, self._user_id(user), Operation.DELETE, ids)

    def undelete(self, ids: Iterable[str], user: str | None = None) -> list[str]:
        with self._running_code():
            return api_calls.write_by_id(self.database, self._user_id(user), Operation.UNDELETE, ids)

    def execute(self, apex: str, user: str | None = None, *, file: str = "anonymous") -> TransactionTrace:
        """Run anonymous Apex.

        The result's `debug` holds its log lines. Jobs that it starts run on `advance`.
        """
        with self._running_code():
            return self.apex.machine.execute(self._user_id(user), apex, file)

    def run_tests(
        self,
        classes: Iterable[str] | None = None,
        only: Sequence[str] = (),
        progress: Progress | None = None,
        observer: Observer | None = None,
        flow_tests: bool = False,
    ) -> "list[TestResult]":
        """Run the Apex tests of these classes, or of all, on a copy. `only` has patterns: Class.method."""
        from sfsim.apex.testing.runner import run_tests

        def watched_copy() -> "Org":
            copy = self.fork()
            if observer:
                copy.observe(observer)
            return copy

        with self._running_code():
            return run_tests(
                lambda: watched_copy().apex.machine, classes, only, progress, flow_tests=flow_tests
            )

    @property
    def outbox(self) -> "list[Email]":
        """The emails that committed transactions have sent. None leaves the machine."""
        from sfsim.messaging.outbox import sent

        return sent(self.database)

    @property
    def notifications(self) -> "list[Notification]":
        """The custom notifications that committed transactions have sent."""
        from sfsim.messaging.notifications import sent

        return sent(self.database)

    @contextmanager
    def transaction(self, user: str | None = None) -> Iterator[job_api.Transaction]:
        """Open a synchronous transaction with governor limits on.

        It is Python's counterpart of anonymous Apex.
        """
        with Transaction(self.database, self._user_id(user)).running() as txn:
            yield job_api.Transaction(txn, self.scheduler)

    # The API

    def salesforce(self, user: str | None = None) -> "Salesforce":
        """A simple-salesforce client that reaches this org in process. See docs/reference/api.md."""
        from sfsim.api.client import in_process

        return in_process(self._service, self._user_id(user))

    def serve(
        self,
        port: int = 0,
        *,
        tls: bool = False,
        speed: float = 1,
        durable: bool = False,
        wrap: "Wrap | None" = None,
    ) -> "AbstractContextManager[Server]":
        """Serve the API on 127.0.0.1 during the block, with the clock running at `speed`.

        With `durable`, each change is in the org's file before it is acknowledged. `wrap` may put WSGI
        middleware around the API.
        """
        from sfsim.api.server import serving

        keeper = Keeper(self._saver, self.database.snapshot) if durable else None
        return serving(self._service, port, tls=tls, speed=speed, keeper=keeper, wrap=wrap)

    @cached_property
    def _service(self) -> "Service":
        from sfsim.api.service import Service

        return Service(self.apex, lambda: self.fork()._service)

    # Users and sharing

    def create_user(
        self, name: str, profile: str = STANDARD_USER, role: str | None = None, timezone: str | None = None
    ) -> str:
        return administration.create_user(self.database, name, profile, role, timezone)

    def create_role(self, name: str, parent: str | None = None) -> str:
        return administration.create_role(self.database, name, parent)

    def grant(self, user: str, sobject: str, *rights: str, fields: Iterable[str] | None = None) -> None:
        """Grant read access, plus any of create, edit, delete, view_all and modify_all, on `fields` or on
        all.
        """
        administration.grant(self.database, self.database.find_user(user).id, sobject, rights, fields)

    def set_sharing(self, sobject: str, default: str) -> None:
        """Set the org-wide default: Private, Read, ReadWrite or ControlledByParent."""
        administration.set_sharing(self.database, sobject, default)

    # Time and jobs

    @property
    def now(self) -> datetime:
        return self.database.clock.now

    @property
    def zone(self) -> ZoneInfo:
        return self.database.zone

    @property
    def trace(self) -> Trace:
        return self.database.trace

    def freeze_time(self) -> AbstractContextManager[None]:
        """In the block, Python's own `datetime.now()` follows the org's clock."""
        return self._package_code.runner.time.following(lambda: self.now)

    def debug_log(self, transaction: TransactionTrace | None = None) -> str:
        """Format a transaction, by default the latest, as a Salesforce debug log.

        The log has queries, saves, triggers and flows only if a `DebugLog` observed the transaction.
        """
        if not (transaction or self.trace.transactions):
            raise InputError("no transaction has run since this org was made or opened")
        return debug_log(self.database, transaction or self.trace.transactions[-1], self.zone)

    def advance(self, duration: str | timedelta, progress: Progress | None = None) -> None:
        """Move the clock and run all that falls due.

        `progress` gets the milliseconds done and their total.
        """
        clock, length_ms = self.database.clock, duration_ms(duration)
        start_ms = clock.now_ms
        with self._running_code():
            for _ in self.scheduler.loop.steps(start_ms + length_ms):
                if progress:
                    progress(clock.now_ms - start_ms, length_ms)

    def run_batch(
        self,
        class_name: str,
        *args: object,
        size: int = DEFAULT_SIZE,
        user: str | None = None,
        progress: Progress | None = None,
        only: Sequence[str] | None = None,
        until: Callable[[TransactionTrace], bool] | None = None,
        warm_up: bool = False,
    ) -> BatchRun:
        """Submit a batch job, and run the clock until it has ended and its platform events are delivered.

        `progress` is called with chunks. `only` keeps just these Ids of what the job selects. `until` is
        shown each of the job's transactions, and stops the clock, with the job unfinished, by returning True.
        `warm_up` gives the first record a chunk to itself, so that no full chunk is the job's first.
        """
        with self._running_code():
            return run_batch(
                self.scheduler, self._user_id(user), class_name, args, size, progress, only, until, warm_up
            )

    def schedule(self, name: str, cron: str, class_name: str, *args: object, user: str | None = None) -> str:
        """Call System.schedule and return the CronTrigger Id. `args` go to the class's constructor."""
        deployed = self.database.code.implementing(class_name, Interface.SCHEDULABLE)
        with Transaction(self.database, self._user_id(user)).running() as txn:
            return self.scheduler.schedules.schedule(txn, name, cron, deployed.construct(txn, args))

    def schedules(self) -> list[Schedule]:
        return self.scheduler.schedules.all()

    def abort(self, job: str) -> None:
        """Abort a schedule, by name or CronTrigger Id, or any other job by its Id."""
        with self.transaction() as txn:
            txn.abort_job(self._job_id(job))

    def pause(self, job: str) -> None:
        with self.transaction() as txn:
            txn.pause_job(self._job_id(job))

    def resume(self, job: str) -> None:
        with self.transaction() as txn:
            txn.resume_job(self._job_id(job))

    def inject(
        self,
        fault: str,
        /,
        at: str | datetime | None = None,
        duration: str | timedelta | None = None,
        every: str | timedelta | None = None,
        **parameters: Any,
    ) -> None:
        """Inject a fault: now, `at` a given time, or at random with `every` as the average gap."""
        at_ms = None if at is None else moment_ms(at, self.zone)
        length_ms, gap_ms = (None if given is None else duration_ms(given) for given in (duration, every))
        self._faults.inject(fault, parameters, at_ms, length_ms, gap_ms)

    def mock_callout(self, url: str, status: int = 200, body: str = "", duration_ms: int = 200) -> None:
        """Answer callouts to every URL that starts like this."""
        callouts.mock(self.database, url, callouts.HttpResponse(status, body, duration_ms))

    def usage(self) -> OrgUsage:
        """Return how much of the org-wide limits is in use. The limits are in `settings.allowances`."""
        return self.scheduler.usage()

    @property
    def settings(self) -> Settings:
        features: dict[str, Any] = dict.fromkeys(self.database.schema.features, True)
        return replace(self.database.settings, **features) if features else self.database.settings

    def configure(self, **settings: Any) -> None:
        """Change settings that `Org()` takes, such as the Deployment Settings switch."""
        wanted = Settings.of(self.settings.as_row() | settings)
        for feature in sorted(self.database.schema.features - wanted.features):
            raise InputError(f"{feature} cannot be switched off, as in Salesforce", fix="make a new org")
        switch_on(self.database, wanted.features)
        self.database.settings = wanted
        row = self.database.organization | {"OrganizationType": f"{self.settings.edition} Edition"}
        self.database.store.table("Organization").write(row["Id"], row)

    def _running_code(self) -> AbstractContextManager[None]:
        """Patch Python's clock once for a block of transactions, instead of once for each of them."""
        return self._package_code.runner.time.span()

    def _job_id(self, job: str) -> str:
        schedules = self.scheduler.schedules
        return schedules.id_named(job) or to_id(job) or schedules.require_named(job)

    def _user_id(self, user: str | None) -> str:
        found = self.database.find_user(user)
        if not found.is_active:
            raise InputError(f"{found.row['Username']} is inactive, and cannot log in")
        return found.id


def _found(packages: Iterable[PackageSpec]) -> list[Package]:
    return [find_package(packages)] if isinstance(packages, str) else list(map(find_package, packages))


def _object_names(template: Sequence[str] | str) -> Sequence[str]:
    return template.replace(",", " ").split() if isinstance(template, str) else template
