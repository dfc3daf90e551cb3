"""Running Apex in one transaction: its statics, and the metering of its CPU and heap."""

import re
import sys
from typing import Any, TypeVar

from sfsim.apex.classes import UserClass
from sfsim.apex.program import Program
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.exceptions import (
    AURA_HANDLED,
    ExceptionValue,
    as_platform_error,
    exception_value,
    initialize,
)
from sfsim.apex.runtime.heap import reachable_bytes
from sfsim.apex.runtime.values import Instance
from sfsim.apex.types import Type
from sfsim.database.access.permissions import Access, RunningUser
from sfsim.database.observers import LineMark
from sfsim.database.transaction import Transaction
from sfsim.database.unknowns.reaching import reach
from sfsim.errors import FailureKind, LimitException, PlatformError, TypeException, Unsupported
from sfsim.limits.table import Limit
from sfsim.scheduler.scheduler import Scheduler
from sfsim.schema.assumptions import assumption_of
from sfsim.schema.fields import Field
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import Unknown
from sfsim.trace import Failure

T = TypeVar("T")
STATIC_INITIALIZER = "<static init>"
_STEPS_PER_TICK = 499  # A prime, so that the checks do not keep landing on the same line of a loop.
_LOOP_STEPS_NOTICED = 20
_BYTES_PER_STEP = 8  # an estimate, used only to decide when to measure the heap again
_HEAP_GAP_MIN = 100_000
_LONG_TEXT = 1_000
# Code that catches one of these exceptions has lost work that it meant to do, so reports mention it. Failed
# saves are tracked separately. Catching any other, such as a failed conversion, is normal Apex.
_LOSES_WORK = re.compile(
    r"""System\.(
        (Callout|Email|\w+Cursor|Handled|List|Math|NoAccess|NullPointer|Security|Serialization|SObject
            |Unexpected)Exception
        | QueryException:\ (?!List\ has\ no\ rows)
        | StringException:\ ((Starting|Ending)\ position|Specified\ index)
        | TypeException:\ (DML|Cannot\ have\ more|Invalid\ id\ value|Savepoint|Collection\ store)
    )""",
    re.VERBOSE,
)


class Statics(dict[type[Instance], Instance]):
    """Each class's static variables, initialized when they are first used."""

    def __init__(self, rt: "Runtime") -> None:
        self._rt = rt

    def __missing__(self, python_class: type[Instance]) -> Instance:
        info = python_class.info
        assert isinstance(info, UserClass)
        self[python_class] = holder = Instance(self._rt)
        vars(holder).update({v.attribute: None for v in info.variables.values() if v.is_static})
        if info.superclass:
            self[python_class.__mro__[1]]
        if initializer := vars(python_class).get(STATIC_INITIALIZER):
            initializer(self._rt)
        return holder


class Runtime:
    """The state of the Apex in one transaction. Compiled code and library functions know it as `rt`.

    CPU time is counted in steps. Compiled code subtracts from `steps_left`, which is cheap, and calls `tick`
    when that runs out. Only then, or when something asks for `txn`, are the steps charged to the
    transaction's meter.

    The heap is measured by walking everything that Apex can reach, which is slow. So the runtime keeps a
    rough count of what has been allocated, and measures only when that count could matter. A library function
    that makes something large must therefore call `allocate` or `hold`.
    """

    __slots__ = (
        "_allocated",
        "_heap_gap",
        "_heap_held",
        "_last_start",
        "_library_state",
        "_steps_when_charged",
        "_txn",
        "db",
        "depth",
        "escaped",
        "in_test",
        "marks",
        "program",
        "scheduler",
        "statics",
        "steps_left",
    )

    def __init__(self, txn: Transaction, scheduler: Scheduler, program: Program) -> None:
        self.db = txn.db
        self.scheduler = scheduler
        self.program = program
        self.statics = Statics(self)
        self.in_test = False
        # In a test, the errors that have ended its jobs. A test that catches one sees that error's fields.
        self.escaped: dict[Failure, PlatformError] = {}
        self._library_state: dict[type, Any] = {}
        self.depth = 0
        self.marks: set[LineMark] = set()  # the coverage marks not yet passed to observers
        self.steps_left: float = _STEPS_PER_TICK
        self._steps_when_charged: float = self.steps_left
        self._txn = txn
        self._allocated = 0.0
        self._heap_gap = _HEAP_GAP_MIN
        self._last_start = ""
        # The meter already counts an Apex job's instance and scope, and a measurement will find them again.
        # It will not find those of a Python job that has fired a trigger.
        self._heap_held = 0 if txn.trigger_stack else txn.meter.heap_bytes

    @property
    def txn(self) -> Transaction:
        """The transaction, with its meter up to date and pointing at the Apex line that is running."""
        self.charge_steps()
        return self._txn

    def charge_steps(self) -> None:
        """Charge the steps taken since the last charge to the Apex line that is running."""
        meter = self._txn.meter
        for routine, frame in frames.apex_frames():
            meter.place = (routine.name, frame.f_lineno)
            break
        steps = self._steps_when_charged - self.steps_left
        if steps:
            self._steps_when_charged = self.steps_left
            self._allocated += steps * _BYTES_PER_STEP
            meter.spend_cpu(steps * self._txn.costs.statement_us)

    def end_loop(self) -> None:
        """Without this, the steps of a short loop would be charged to the next query or save."""
        if self._steps_when_charged - self.steps_left > _LOOP_STEPS_NOTICED:
            self.charge_steps()

    @property
    def user(self) -> RunningUser:
        return self.db.user(self._txn.user_id)

    def state(self, kind: type[T]) -> T:
        """State that a library class keeps: one instance of `kind`, which lives as long as the statics."""
        if kind not in self._library_state:
            self._library_state[kind] = kind()
        found: T = self._library_state[kind]
        return found

    def move_to(self, txn: Transaction) -> Transaction:
        """Switch to another transaction but keep the statics, as a test's jobs do.

        Returns the previous transaction.
        """
        earlier = self._txn
        if txn is not earlier:
            self._txn, self._heap_held, self._steps_when_charged = txn, txn.meter.heap_bytes, self.steps_left
        return earlier

    def reach(self, assumed: Unknown) -> None:
        reach(self.db.store, assumed)

    def reach_by_setting(self, assumed: Unknown) -> None:
        self.db.store.reached.add(assumed, by_save=True)

    def reach_if_assumed(self, sobject: SObjectType, field: Field | None = None) -> None:
        """If this object or field is an assumed one, list it in the run's result."""
        if (field is None or field.inferred) and (assumed := assumption_of(sobject, field)):
            self.reach(assumed)

    def enter_test_class(self) -> None:
        if not self.in_test:
            raise TypeException("Cannot call test methods in non-test context")

    def identity_of(self, instance: Instance) -> int:
        """An object's default hash code.

        It comes from the org's seed, because an address would differ between runs.
        """
        if instance.identity is None:
            instance.identity = self.db.random("identity").getrandbits(31)
        return instance.identity

    def tick(self) -> None:
        self.txn.check_alive()
        self.steps_left = self._steps_when_charged = _STEPS_PER_TICK
        self.allocate(0)

    def spend(self, cpu_us: float) -> None:
        """Charge CPU time for library work whose cost depends on its input."""
        self.steps_left -= cpu_us
        if self.steps_left < 0:
            self.tick()

    def spend_rest_of_millisecond(self) -> None:
        meter = self.txn.meter
        meter.spend_cpu(1000 - meter.cpu_us % 1000)

    def allocate(self, size: int) -> None:
        """Count `size` bytes toward the heap.

        Call it before making something large, so that the limit is hit first.
        """
        self._allocated += size
        if self._allocated > self._heap_gap:
            self.measure_heap(size)

    def allocate_longer(self, start: str, size: int) -> None:
        """Like `allocate`, for a text that begins with `start`, as in `file += line`.

        Code usually drops the old text, and counting each copy would have the heap measured every few lines.
        So while the limit is far off, a long `start` counts at the next such call, and only if it is in use.
        """
        if _LONG_TEXT < len(start) < (self._txn.meter.maxima[Limit.HEAP_BYTES] - self._heap_held) // 4:
            is_in_use = sys.getrefcount(self._last_start) > 2  # The attribute and the argument are two.
            self._allocated += (len(self._last_start) if is_in_use else 0) - len(start)
            self._last_start = start
        self.allocate(size)

    def hold(self, value: object) -> None:
        """Like `allocate`, for what has just been made and is not yet in a variable."""
        self.allocate(reachable_bytes([value], self._txn.costs))

    def count_if_kept(self, value: object) -> None:
        """Like `hold`, for a value that counts toward the limit only if the code still refers to it."""
        self._allocated += reachable_bytes([value], self._txn.costs)
        self.allocate(0)

    def measure_heap(self, pending: int = 0) -> int:
        txn = self.txn
        roots: list[object] = list(self.statics.values())
        roots += [value for _, frame in frames.apex_frames() for value in frames.local_values(frame).values()]
        roots += [records for context in txn.trigger_stack for records in (context.new, context.old)]
        size = reachable_bytes(roots, txn.costs) + pending
        # Measuring a large heap is slow, so measure again soon only if the limit is near.
        gap = (txn.meter.maxima[Limit.HEAP_BYTES] - size) // 4
        if size > self._heap_held:
            gap = min(gap, size // 2)
        self._allocated, self._heap_gap = 0, max(gap, size // 10, _HEAP_GAP_MIN)
        self._last_start = ""  # If it is in use, it has just been counted.
        growth, self._heap_held = size - self._heap_held, size
        txn.meter.hold(growth)
        return size

    def access(self, as_user: bool | None = None) -> Access:
        """The sharing and permission rules for a query or save in the running method.

        `as_user` is the mode that the statement names, if any.
        """
        classes = []
        for routine, _ in frames.apex_frames(past_entries=False):
            classes.append(routine.owner)
            if routine.owner.sharing is not None:
                break
        if not classes:
            return self._txn.access
        permissions = classes[0].checks_permissions if as_user is None else as_user
        return Access(
            bool(as_user) or classes[-1].shares_as_entry_point, permissions, classes[0].file.package
        )

    def variable(self, name: str) -> Any:
        """The value of a variable that dynamic SOQL binds in the running method.

        Raises KeyError if there is none.
        """
        routine, frame = next(frames.apex_frames())
        values = frames.local_values(frame)
        # Reported: a bind can see a variable whose block has ended.
        if name.lower() + frames.HIDING in values:
            raise Unsupported(
                f"dynamic SOQL binds {name}, and two variables have that name", fix="rename one of them"
            )
        if name.lower() in values:
            return values[name.lower()]
        for owner in routine.owner.scopes:
            for ancestor in owner.ancestors:
                found = ancestor.variable(name, static="this" not in values or owner is not routine.owner)
                if found and isinstance(ancestor, UserClass) and (found.is_static or "this" in values):
                    python_class = ancestor.linked
                    holder = self.statics[python_class] if found.is_static else values["this"]
                    if found.getter:
                        return getattr(python_class if found.is_static else holder, found.getter.slot)(self)
                    return getattr(holder, found.attribute)
        raise KeyError(name)

    def catch(self, raised: BaseException) -> ExceptionValue:
        """The exception value for a catch block to test. An error that Apex cannot catch is raised again."""
        error = as_platform_error(raised)
        if not (isinstance(error, PlatformError) and error.catchable):
            raise error
        self._txn.check_alive()
        lines = frames.traceback_lines(error.__traceback__) + frames.stack_lines()[1:]
        return exception_value(self, error, lines)

    def handle(self, exception: ExceptionValue) -> ExceptionValue:
        """Called when a catch block matches, so that an error which loses work is recorded."""
        if error := exception.error:
            self.note_swallowed_error(error, exception.stack)
        return exception

    def note_swallowed_error(self, error: PlatformError, stack: str) -> None:
        failure = Failure.of(error, stack)
        loses_work = error.kind.refuses_job or _LOSES_WORK.match(str(failure))
        if loses_work and failure not in self._txn.caught[-10:]:
            self._txn.caught.append(failure)


class _OutsideAura(LimitException):
    kind = FailureKind.OUTSIDE_AURA


def new_exception(rt: Runtime, of: Type, *args: str | ExceptionValue | None) -> ExceptionValue:
    if of is AURA_HANDLED and not rt.in_test:  # reported
        raise _OutsideAura("Can only throw this exception type from VisualForce or Aura context")
    exception = ExceptionValue(rt)
    exception.library_type = of
    return initialize(exception, *args)
