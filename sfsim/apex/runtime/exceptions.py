"""Apex exceptions have two forms: a value that Apex holds, and a Python error while it is thrown."""

import sys
from typing import NoReturn

from sfsim.apex.registry import LIBRARY
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.values import Instance
from sfsim.apex.types import EXCEPTION, INIT, Type, library_type, type_key
from sfsim.errors import FailureKind, LimitException, NullPointerException, PlatformError
from sfsim.limits.table import STACK_DEPTH_MAX

_TOO_DEEP = f"Maximum stack depth reached: {STACK_DEPTH_MAX + 1}"
# Its constructor's text goes to the page, and is not its message.
AURA_HANDLED = library_type("System.AuraHandledException")


class ApexError(PlatformError):
    """What library code raises for an exception that has no class in sfsim.errors."""

    def __init__(self, apex_type: str, message: str) -> None:
        super().__init__(message)
        self.apex_type = apex_type
        self.kind = FailureKind.of_type(apex_type)
        self.catchable = not self.kind.is_fatal


def null_pointer(message: str | None = None) -> NoReturn:
    raise NullPointerException(message) if message else NullPointerException()


def null_argument() -> NoReturn:
    null_pointer("Argument cannot be null.")


def too_deep() -> NoReturn:
    raise LimitException(_TOO_DEEP)


class ExceptionValue(Instance):
    """An exception as Apex code holds it.

    `error` is set if the platform raised it, and not if `new` made it.
    """

    info = EXCEPTION.info
    stored_attributes = ("message", "cause", "stack", "line")
    message: str | None = "Script-thrown exception"
    cause: "ExceptionValue | None" = None
    error: PlatformError | None = None
    stack = "()"
    line = -1
    library_type: Type | None = None  # set for a System exception, which has no class of its own

    @property
    def type(self) -> Type:
        return self.library_type or self.info.type

    def locate(self, lines: list[tuple[frames.Routine, int]]) -> None:
        if lines:
            self.stack, self.line = frames.stack_trace(lines), lines[0][1]


def initialize(exception: ExceptionValue, *args: str | ExceptionValue | None) -> ExceptionValue:
    """The four constructors that every exception has."""
    for argument in args:
        if isinstance(argument, ExceptionValue):
            exception.cause = argument
        elif argument is not None and exception.type is not AURA_HANDLED:
            exception.message = argument
    lines = frames.stack_lines()
    while lines and lines[0][0].name.endswith(INIT) and exception.type.is_a(lines[0][0].owner.type):
        del lines[0]
    exception.locate(lines)
    return exception


class ThrownException(PlatformError):
    """The Python error that carries an ExceptionValue from a `throw` statement."""

    def __init__(self, value: ExceptionValue) -> None:
        super().__init__(value.message or "", code=value.error.code if value.error else None)
        self.value = value
        self.apex_type = str(value.type)
        self.kind = value.error.kind if value.error else FailureKind.of_type(self.apex_type)
        self.catchable = not self.kind.is_fatal
        self.stack = value.stack


def exception_value(
    rt: object, error: PlatformError, lines: list[tuple[frames.Routine, int]]
) -> ExceptionValue:
    if isinstance(error, ThrownException):
        return error.value
    exception = ExceptionValue(rt)
    known = LIBRARY.get(type_key(error.apex_type))
    exception.library_type = known.type if known else EXCEPTION
    exception.message, exception.error = str(error), error
    exception.locate(lines)
    return exception


def as_platform_error(error: BaseException) -> BaseException:
    """Turn a Python error in compiled code into the Apex exception that it stands for.

    To be fast, compiled code has no null check wherever Python would fail on None anyway.
    """
    meant: PlatformError
    innermost = error.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    if isinstance(error, RecursionError):
        meant = LimitException(_TOO_DEEP)
    elif innermost and frames.routine_of(innermost.tb_frame) and _is_about_none(error):
        meant = NullPointerException()
    else:
        return error
    return meant.with_traceback(error.__traceback__)


def runs_finally(earlier: BaseException | None) -> bool:
    """Whether a finally block should run.

    It does not after an error that Apex cannot catch. `earlier` is the error that was already being handled
    when the try block began.
    """
    raised = sys.exception()
    if raised is None or raised is earlier:
        return True
    error = as_platform_error(raised)
    return isinstance(error, PlatformError) and error.catchable


def _is_about_none(error: BaseException) -> bool:
    return isinstance(error, AttributeError | TypeError) and "'NoneType'" in str(error)
