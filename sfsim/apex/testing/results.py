"""How a test ended."""

from dataclasses import dataclass, field
from enum import StrEnum
from traceback import format_exception

from sfsim.errors import PlatformError, Unsupported
from sfsim.schema.unknowns import Unknown


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNSUPPORTED = "unsupported"
    FAULT = "fault"  # a bug in sfsim itself


@dataclass(frozen=True)
class TestResult:
    class_name: str
    method: str
    outcome: Outcome = Outcome.PASSED
    message: str = ""  # the error or, for an unsupported test, the missing feature
    stack: str = ""
    python_trace: str = field(default="", repr=False)  # only for a bug in sfsim
    reached: tuple[Unknown, ...] = ()  # what was assumed or left out in the test or its setup

    @property
    def name(self) -> str:
        return f"{self.class_name}.{self.method}"

    @classmethod
    def of(cls, class_name: str, method: str, error: Exception | None) -> "TestResult":
        if error is None:
            return cls(class_name, method)
        if isinstance(error, PlatformError):
            return cls(class_name, method, Outcome.FAILED, f"{error.apex_type}: {error}", error.stack)
        if isinstance(error, Unsupported):
            place = ":".join(str(part) for part in (error.file, error.line) if part)
            return cls(class_name, method, Outcome.UNSUPPORTED, error.cause, place)
        message = f"this is a fault in sfsim: {type(error).__name__}: {error}"
        return cls(class_name, method, Outcome.FAULT, message, python_trace="".join(format_exception(error)))
