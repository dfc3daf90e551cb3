"""Line coverage of Apex, as an observer."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.marks import LINE
from sfsim.apex.program import Program
from sfsim.apex.runtime import frames
from sfsim.apex.syntax.lines import executable_lines
from sfsim.apex.types import JobWorkKind
from sfsim.database.observers import LineMark, Observer
from sfsim.database.transaction import Transaction
from sfsim.records.record import Record

REQUIRED_PERCENT = 75  # in production. Documented: Apex Developer Guide, "Testing and Code Coverage".


@dataclass(frozen=True)
class FileCoverage:
    name: str  # of the class or trigger
    file: str
    is_trigger: bool
    covered: list[int]
    uncovered: list[int]

    @property
    def lines(self) -> int:
        return len(self.covered) + len(self.uncovered)


def percent_covered(files: Iterable[FileCoverage]) -> int:
    """Rounded down, so that it never shows a threshold as met when it is not."""
    counts = [(len(each.covered), each.lines) for each in files]
    lines = sum(total for _, total in counts)
    return 100 * sum(covered for covered, _ in counts) // lines if lines else 100


class Coverage(Observer):
    """Collects the lines that have run.

    One instance can watch several orgs with the same code, such as forks.
    """

    wants_lines = True

    def __init__(self) -> None:
        self.marks: set[LineMark] = set()

    def ran(self, txn: Transaction, marks: Collection[LineMark]) -> None:
        self.marks.update(marks)

    def saving(self, txn: Transaction, operation: str, records: Sequence[Record]) -> None:
        """Mark a save as run only if it has records.

        Saving an empty list shows nothing about its triggers.
        """
        if records:
            for routine, line in frames.stack_lines()[:1]:
                self.marks.add((routine.owner.mark_name, line, JobWorkKind.SAVE))

    def of(self, program: Program, keys: Iterable[str]) -> list[FileCoverage]:
        """The coverage of these `Program.files`, except test classes and files without code."""
        ran: dict[str, set[int]] = {}
        for name, line, kind in self.marks:
            if kind == LINE:
                ran.setdefault(name, set()).add(line)
        found = []
        for top in map(program.top_level, sorted(keys)):
            if isinstance(top, UserClass) and not top.is_test:
                lines, marked = executable_lines(top.file.source, top.tree), ran.get(top.mark_name, set())
                if lines:
                    is_trigger = top.tree.kind == "trigger"
                    parts = sorted(lines & marked), sorted(lines - marked)
                    found.append(FileCoverage(top.name, top.file.source.file, is_trigger, *parts))
        return found
