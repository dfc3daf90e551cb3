"""The Apex call stack, read from Python's.

Each compiled function carries its Apex method and line numbers.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType, TracebackType

from sfsim.apex.classes import UserClass

ROUTINE = "<routine>"  # in the globals of a compiled function
ENTRY_MODULE = "sfsim.apex.machine"  # through which the platform calls Apex
LOCAL_PREFIX = "$"
HIDING = " again"  # the suffix of a variable that hides another of the same name
THIS = f"{LOCAL_PREFIX}this"


@dataclass(frozen=True, slots=True)
class Routine:
    owner: UserClass
    name: str  # such as "Outer.Inner.method"
    label: str  # as in a stack trace


def routine_of(frame: FrameType) -> Routine | None:
    return frame.f_globals.get(ROUTINE)


def apex_frames(*, past_entries: bool = True) -> Iterator[tuple[Routine, FrameType]]:
    """The running Apex frames, innermost first.

    Without `past_entries`, it stops where the platform called Apex.
    """
    frame: FrameType | None = sys._getframe(1)
    while frame:
        names = frame.f_globals
        if ROUTINE in names:
            yield names[ROUTINE], frame
        elif not past_entries and names.get("__name__") == ENTRY_MODULE:
            return
        frame = frame.f_back


def running_package() -> str:
    """The namespace of the running code, if that is an installed package's."""
    return next((routine.owner.file.package for routine, _ in apex_frames()), "")


def stack_lines() -> list[tuple[Routine, int]]:
    """The Apex stack, out to the trigger or job that the platform called."""
    return [(routine, frame.f_lineno) for routine, frame in apex_frames(past_entries=False)]


def traceback_lines(traceback: TracebackType | None) -> list[tuple[Routine, int]]:
    """The Apex lines that an exception has come up through, the innermost first."""
    lines = []
    while traceback:
        if routine := routine_of(traceback.tb_frame):
            lines.append((routine, traceback.tb_lineno))
        traceback = traceback.tb_next
    return lines[::-1]


def stack_trace(lines: list[tuple[Routine, int]]) -> str:
    return "\n".join(f"{routine.label}: line {line}, column 1" for routine, line in lines)


def local_values(frame: FrameType) -> dict[str, object]:
    """The frame's Apex variables, by lower-case name."""
    return {name[1:]: value for name, value in frame.f_locals.items() if name[0] == LOCAL_PREFIX}
