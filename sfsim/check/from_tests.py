"""Seeds from a job's own tests: the org at the moment when a test starts the job."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from sfsim.apex.classes import UserClass
from sfsim.apex.runtime import frames
from sfsim.apex.syntax import nodes
from sfsim.apex.syntax.lines import walk
from sfsim.apex.testing.runner import run_tests
from sfsim.check.jobs import Job, apex_class, classes_naming
from sfsim.check.results import JobKind
from sfsim.check.seeds import Launch, Seed, make_idle
from sfsim.database.code import Entry
from sfsim.database.observers import CodeUnit, Observer
from sfsim.database.transaction import Transaction
from sfsim.errors import PlatformError
from sfsim.limits.table import Limit
from sfsim.org import Org
from sfsim.records.record import Record
from sfsim.scheduler.serialization import store_value
from sfsim.trace import TransactionTrace

_ENTRIES = {
    JobKind.BATCH: Entry.BATCH_START,
    JobKind.QUEUEABLE: Entry.QUEUED,
    JobKind.SCHEDULABLE: Entry.SCHEDULED,
}
_URL_BREAK = re.compile(r"(?<=[^/:])[/?&=]")
_LATER_MS = 2_000  # Moves the clock on, so that all that the test saved is in the past.


@dataclass
class Capture(Observer):
    """Watches one test, and takes a seed at the moment when the job first starts."""

    job: Job
    info: UserClass
    test: str
    watched: Org | None = None
    seed: Seed | None = None
    size: int | None = None  # Only for a batch job.
    cpu_ms: int = 0
    _answers: dict[str, tuple[int, str]] = field(default_factory=dict)

    def entered(self, txn: Transaction, code: CodeUnit) -> None:
        if self.seed or code.cause is not _ENTRIES[self.job.kind] or code.unit.full_name != self.job.name:
            return
        assert self.watched
        scheduler, origin = self.watched.scheduler, txn.origin
        if self.job.kind is JobKind.BATCH:
            batch = scheduler.batches.pending[origin.job_id]
            self.size = batch["size"]
            self._keep(txn, batch["instance"])
        elif self.job.kind is JobKind.QUEUEABLE:
            self._keep(txn, scheduler.queueables.pending[origin.job_id]["instance"])
        else:
            self._keep(txn, scheduler.schedules.pending[origin.cron_trigger_id]["instance"])

    def queried(self, txn: Transaction, soql: str, rows: int) -> None:
        self._notice_direct_call(txn)

    def saving(self, txn: Transaction, operation: str, records: Sequence[Record]) -> None:
        self._notice_direct_call(txn)

    def called_out(self, txn: Transaction, url: str, status: int, body: str) -> None:
        """Remembers the mock's last response.

        A mock that returns pages ends with the one that stops a loop.
        """
        for end in (*(found.end() for found in _URL_BREAK.finditer(url)), len(url)):
            self._answers[url[:end]] = status, body

    def ended(self, txn: Transaction, trace: TransactionTrace) -> None:
        self.cpu_ms += trace.usage.used(Limit.CPU_MS)

    def _notice_direct_call(self, txn: Transaction) -> None:
        """Many tests call `start` or `execute` themselves, and never submit the job."""
        for routine, frame in () if self.seed else frames.apex_frames():
            if routine.name.rpartition(".")[2].lower() in ("start", "execute"):
                this = frames.local_values(frame).get("this")
                if getattr(this, "info", None) is self.info:
                    with suppress(PlatformError):  # It may hold a value that cannot be serialized.
                        self._keep(txn, store_value(txn, this))
                    return

    def _keep(self, txn: Transaction, instance: str) -> None:
        assert self.watched
        org = make_idle(self.watched.fork())
        org.database.clock.now_ms = txn.now_ms + _LATER_MS
        user_id = txn.user_id if org.database.user(txn.user_id).is_active else org.database.admin_id
        launch = Launch(self.job.name, self.job.kind, user_id, f"its test {self.test}", instance)
        self.seed = Seed(org, launch, ("test",))

    def run(self, org: Org, class_name: str) -> None:
        def fork() -> Org:
            self.watched = org.fork()
            self.watched.observe(self)
            return self.watched

        run_tests(lambda: fork().apex.machine, [class_name], [self.test], None)
        self.watched = None
        for url, (status, body) in self._answers.items() if self.seed else ():
            assert self.seed
            self.seed.org.mock_callout(url, status, body)


def captures(org: Org, job: Job) -> Iterator[tuple[Capture, bool]]:
    """Runs the tests that may start the job, the likeliest first, one for each item that is asked for.

    The flag says whether the test class calls executeBatch itself, in which case its size is not the real
    one.
    """
    info = apex_class(org, job.name)
    for owner, method in _likely_tests(org, info):
        capture = Capture(job, info, f"{owner.name}.{method.name}")
        capture.run(org, owner.name)
        yield capture, "executebatch" in owner.file.source.text.lower()


def _likely_tests(org: Org, info: UserClass) -> list[tuple[UserClass, nodes.Method]]:
    direct = list(dict.fromkeys([info.top, *classes_naming(org, [info.top.name])]))
    callers = [each for each in direct if not each.is_test and each is not info.top]
    indirect = [each for each in classes_naming(org, [each.name for each in callers]) if each not in direct]
    own_names = {info.tree.name.lower(), info.top.tree.name.lower()}
    caller_names = {each.tree.name.lower() for each in callers}
    ranked = []
    for owner in (*direct, *indirect):
        methods = [each for each in owner.tree.members if isinstance(each, nodes.Method)]
        for method in methods:
            if method.modifiers.has("@istest") or method.modifiers.has("testmethod"):
                names = _names_in(method)
                helpers = [each for each in methods if each.name.lower() in names and each is not method]
                names = names.union(*map(_names_in, helpers))
                if names & own_names or names & caller_names or owner in direct:
                    rank = not names & own_names, not names & caller_names, "stoptest" not in names
                    # A test that sets up more is likelier to give the job real work.
                    ranked.append(((rank[0], rank[0] and rank[1], rank[2], -len(names)), owner, method))
    return [(owner, method) for _, owner, method in sorted(ranked, key=lambda each: each[0])]


def _names_in(method: nodes.Method) -> set[str]:
    named = (each for each in walk(method) if isinstance(each, nodes.Name | nodes.TypeName | nodes.Call))
    return {part for each in named for part in each.name.lower().split(".")}
