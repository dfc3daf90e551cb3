"""Finding and running Apex tests. Each starts from the same state, because all that a test does is undone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import chain, groupby

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.current_test import RunningTest
from sfsim.apex.machine import Machine
from sfsim.apex.program import Program
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.syntax.salvage import test_names
from sfsim.apex.testing.results import Outcome, TestResult
from sfsim.apex.types import Method, MissingClass
from sfsim.database.access.permissions import Access
from sfsim.database.code import Unit
from sfsim.database.configuration.price_books import keeping_standard_book_unseen
from sfsim.database.configuration.stored_flows import FLOW_TESTS
from sfsim.database.database import Database
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.plain_objects import EMPTY_OBJECT
from sfsim.errors import InputError, PlatformError, TypeException, Unsupported, did_you_mean
from sfsim.schema.flow_definitions import StoredFlowTest
from sfsim.schema.objects import CUSTOM_SETTING_KINDS, ObjectKind
from sfsim.schema.unknowns import Unknown
from sfsim.store.store import Area, Store

_ISOLATED_FROM = 24  # before this API version, every test sees the org's data
_TEST_MARKS = ("@istest", "testmethod")
_HIDDEN = (ObjectKind.DATA, ObjectKind.SHARE, *CUSTOM_SETTING_KINDS)


@dataclass(frozen=True)
class _Test:
    key: str
    owner: UserClass
    method: Method
    position: int

    @property
    def method_name(self) -> str:
        return self.method.name

    @property
    def sees_all_data(self) -> bool:
        if self.owner.file.api_version < _ISOLATED_FROM:
            return True
        assert self.method.declaration
        both = self.owner.tree.modifiers, self.method.declaration.modifiers
        return any(each.is_on("istest", "seealldata") for each in both)


@dataclass(frozen=True)
class _UnreadableTest:
    """A test of a class that cannot be parsed. It must not vanish from the results."""

    key: str
    owner: MissingClass
    method_name: str


@dataclass(frozen=True)
class _FlowTest:
    stored: StoredFlowTest
    position: int

    @property
    def class_name(self) -> str:
        """Salesforce also lists a flow's tests as a class in the FlowTesting namespace."""
        return f"FlowTesting.{self.stored['flow']}"

    @property
    def method_name(self) -> str:
        return self.stored["name"]


_AnyTest = _Test | _UnreadableTest | _FlowTest


@dataclass(frozen=True)
class TestGroup:
    """Tests that run after one setup. It holds only names, so that it can be sent to another process."""

    owner: str  # a class's key in `Program.files`, or the class name of a flow's tests
    methods: tuple[str, ...]
    sees_all_data: bool = False
    # Each test's index among its class's tests, or among all flow tests. Names can repeat.
    positions: tuple[int, ...] = ()
    is_flow: bool = False

    def split(self, most: int) -> Iterator["TestGroup"]:
        for start in range(0, len(self.methods), most):
            part = slice(start, start + most)
            yield replace(self, methods=self.methods[part], positions=self.positions[part])


class TestRunner:
    """`fork` gives a new copy of the org."""

    def __init__(self, fork: Callable[[], Machine]) -> None:
        self._copy = cache(lambda with_data: _prepared(fork(), with_data))

    def groups(
        self, classes: Iterable[str] | None, only: Sequence[str], *, flow_tests: bool
    ) -> list[TestGroup]:
        """The tests in the order of their results: unparsed classes, other classes, then flows."""
        of_flows = self._flow_tests() if flow_tests else []
        tests = _chosen([*_tests_in(self._copy(False).program, classes), *of_flows], only)
        unreadable = (test for test in tests if isinstance(test, _UnreadableTest))
        groups = [TestGroup(test.key, (test.method_name,)) for test in unreadable]
        readable = (test for test in tests if isinstance(test, _Test))
        for (key, with_data), same in groupby(readable, lambda test: (test.key, test.sees_all_data)):
            names, positions = zip(*((test.method_name, test.position) for test in same), strict=True)
            groups.append(TestGroup(key, names, with_data, positions))
        return groups + [
            TestGroup(test.class_name, (test.method_name,), True, (test.position,), is_flow=True)
            for test in tests
            if isinstance(test, _FlowTest)
        ]

    def run(self, group: TestGroup) -> Iterable[TestResult]:
        machine = self._copy(group.sees_all_data)
        if group.is_flow:
            return [_run_flow_test(machine.db, self._flow_tests()[each]) for each in group.positions]
        owner = machine.program.top_level(group.owner)
        assert owner
        if isinstance(owner, MissingClass):
            return [TestResult.of(owner.name, name, owner.as_unsupported()) for name in group.methods]
        methods = _methods(owner, *_TEST_MARKS)
        return _run_class(machine, owner, [methods[each] for each in group.positions])

    def _flow_tests(self) -> list[_FlowTest]:
        stored = sorted(self._copy(False).db.store.state(FLOW_TESTS).items())
        return [_FlowTest(each, position) for position, (_, each) in enumerate(stored)]


def run_tests(
    fork: Callable[[], Machine],
    classes: Iterable[str] | None,
    only: Sequence[str],
    progress: Callable[[int, int], None] | None,
    *,
    flow_tests: bool = False,
) -> list[TestResult]:
    """`fork` gives a new copy of the org."""
    runner, results = TestRunner(fork), []
    groups = runner.groups(classes, only, flow_tests=flow_tests)
    total = sum(len(group.methods) for group in groups)
    for result in chain.from_iterable(map(runner.run, groups)):
        results.append(result)
        if progress:
            progress(len(results), total)
    return results


def _methods(owner: UserClass, *marks: str) -> list[Method]:
    return [
        method for overloads in owner.methods.values() for method in overloads if any(map(method.has, marks))
    ]


def _tests_in(program: Program, classes: Iterable[str] | None) -> Iterator[_Test | _UnreadableTest]:
    for key in sorted(program.files if classes is None else map(str.lower, classes)):
        owner = program.top_level(key)
        if isinstance(owner, UserClass):
            methods = _methods(owner, *_TEST_MARKS)
            yield from (_Test(key, owner, method, position) for position, method in enumerate(methods))
        elif owner:
            yield from (_UnreadableTest(key, owner, name) for name in test_names(program.files[key].source))


def _chosen(tests: list[_AnyTest], patterns: Sequence[str]) -> list[_AnyTest]:
    if not tests:
        raise InputError("there are no Apex tests here", fix="a test is a static method marked @IsTest")

    def names(test: _AnyTest) -> tuple[str, ...]:
        owner = test.class_name if isinstance(test, _FlowTest) else test.owner.name
        return owner, f"{owner}.{test.method_name}", test.method_name

    def matches(test: _AnyTest, pattern: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for name in names(test))

    unreadable = {test.owner.name.lower(): test for test in tests if isinstance(test, _UnreadableTest)}

    for pattern in patterns:
        if any(matches(test, pattern) for test in tests):
            continue
        class_name, _, method_name = pattern.partition(".")
        if other := unreadable.get(class_name.lower()):  # its syntax error may hide this test's name
            tests = [*tests, replace(other, method_name=method_name)]
        else:
            known = [name for test in tests for name in names(test)[:2]]
            raise InputError(f"no test matches {pattern!r}", fix=did_you_mean(pattern, known))
    return [test for test in tests if not patterns or any(matches(test, pattern) for pattern in patterns)]


def _prepared(machine: Machine, with_data: bool) -> Machine:
    """Make a fork ready for tests.

    A test sees the org's schedules and job rows, but starts with empty queues.
    """
    db, scheduler = machine.db, machine.scheduler
    db.runs_tests = True
    queues = [kind.pending for kind in (scheduler.batches, scheduler.queueables, scheduler.events)]
    for table in (*queues, scheduler.jobs.waiting, scheduler.loop.events, db.store.table("FlexQueueItem")):
        for key in list(table):
            table.write(key, None)
    if not with_data:
        with keeping_standard_book_unseen(db.store):
            _drop_data(db.store)
    return machine


def _drop_data(store: Store) -> None:
    for area in (Area.LIVE, Area.RECYCLE_BIN):
        for sobject, _ in store.objects_with_rows(area):
            if sobject.kind in _HIDDEN or store.schema.is_about_data(sobject):
                store.drop_rows(sobject.name)


def _run_class(machine: Machine, owner: UserClass, methods: list[Method]) -> Iterator[TestResult]:
    with _undone(machine.db):
        setup_error = next(
            filter(None, (_run(machine, owner, m) for m in _methods(owner, "@testsetup"))), None
        )
        in_setup = machine.db.store.reached.take()
        for method in methods:
            with _undone(machine.db):
                error = setup_error or _run(machine, owner, method)
            reached = tuple(dict.fromkeys([*machine.db.store.reached.take(), *in_setup]))
            yield _with_unknowns_reached(TestResult.of(owner.name, method.name, error), reached)


def _with_unknowns_reached(result: TestResult, reached: tuple[Unknown, ...]) -> TestResult:
    """Add what the test assumed to its result.

    A failure becomes "unsupported" if the test queried rows that only a real org has.
    """
    empty = next((each for each in reached if each.kind == EMPTY_OBJECT), None)
    if empty and result.outcome is Outcome.FAILED:
        cause = f"the rows of {empty.name}, which Salesforce writes; without them: {result.message}"
        result = replace(result, outcome=Outcome.UNSUPPORTED, message=cause)
    return replace(result, reached=reached)


def _run_flow_test(db: Database, test: _FlowTest) -> TestResult:
    """Unlike an Apex test, a flow test sees the org's data."""
    from sfsim.flows.testing import run_flow_test

    error = None
    with _undone(db):
        try:
            with (txn := Transaction(db, db.admin_id)).running():
                run_flow_test(txn, test.stored)
        except (PlatformError, Unsupported) as raised:
            error = raised
    result = TestResult.of(test.class_name, test.method_name, error)
    return replace(result, reached=tuple(db.store.reached.take()))


@contextmanager
def _undone(db: Database) -> Iterator[None]:
    """Undo all that the block does.

    The clock and the Id counters are reset too, so that a test behaves the same alone as among others.
    """
    counters = db.store.sequences.counters
    with db.store.atomic():
        mark, now_ms, counted = db.store.mark(), db.clock.now_ms, counters.copy()
        yield
        db.store.rollback(mark)
    db.clock.now_ms = now_ms
    counters.clear()
    counters.update(counted)
    db.trace.transactions.clear()


def _run(machine: Machine, owner: UserClass, method: Method) -> Exception | None:
    if method.parameters or not method.is_static:
        return TypeException("Test methods must be static and have no arguments")
    txn = Transaction(machine.db, machine.db.admin_id)
    txn.sessionless = True
    machine.shared = rt = Runtime(txn, machine.scheduler, machine.program)
    test = RunningTest(rt, txn)
    unit = Unit(owner.name, Access(owner.shares_as_entry_point, owner.checks_permissions))
    try:
        with txn.running(), txn.inside(unit):
            machine.run(txn, getattr(python_class(owner), method.slot))
            test.finish()
    except MemoryError:
        raise
    except Exception as error:
        return error
    finally:
        machine.shared = None
    return None
