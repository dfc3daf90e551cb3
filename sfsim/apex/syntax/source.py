"""A piece of Apex text, and the errors that point into it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from sfsim.errors import InputError, SeveralErrors, Unsupported

SOURCE_LENGTH_MAX = 3_000_000  # the platform takes a million characters, not counting comments


@dataclass(frozen=True)
class ApexSource:
    file: str
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    def line(self, at: int) -> int:
        return bisect_right(self._line_starts, at)

    def problem(self, at: int, cause: str, fix: str | None = None) -> "CompileProblem":
        line = self.line(at)
        return CompileProblem(
            cause, file=self.file, line=line, column=at - self._line_starts[line - 1] + 1, fix=fix
        )


class NotDeployable(Unsupported):
    """Compiled code turns this into a failure of the job, since the fault is surely not sfsim's."""


class CompileProblem(InputError):
    """One syntax or type error."""

    # Most errors may come from what sfsim or the project lacks. A broken rule for jobs cannot.
    breaks_job_rule = False

    def as_unsupported(self) -> Unsupported:
        """The error that ends a run which reaches the code with this problem."""
        cause = f"{PurePath(self.file or '').stem} does not compile: {self.cause}"
        kind = NotDeployable if self.breaks_job_rule else Unsupported
        return kind(cause, file=self.file, line=self.line, column=self.column, fix=self.fix)


class CompileError(SeveralErrors):
    """All the syntax and type errors that were found."""
