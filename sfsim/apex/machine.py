"""The one way into Apex from the platform. It also keeps the org's compiled Program up to date."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from sfsim.apex import stdlib  # noqa: F401  # declares the library
from sfsim.apex.classes import ApexFile, UserClass
from sfsim.apex.compiler.checking import check
from sfsim.apex.compiler.link import add_marks, python_class
from sfsim.apex.compiler.routines import SCRIPT
from sfsim.apex.packaged import packaged_types
from sfsim.apex.program import Program
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.exceptions import ThrownException, as_platform_error
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stored_files import APEX_FILES, APEX_NAMESPACES, FileRow
from sfsim.apex.syntax.parser import parse_anonymous
from sfsim.apex.syntax.source import ApexSource, CompileError
from sfsim.database.transaction import Transaction
from sfsim.errors import FinalException, LocatedError, PlatformError, Unsupported
from sfsim.packages.deployed import PackageCode
from sfsim.scheduler.scheduler import Scheduler
from sfsim.trace import Failure, TransactionTrace

T = TypeVar("T")
assert __name__ == frames.ENTRY_MODULE


class Machine:
    """Runs the Apex of one org."""

    def __init__(self, scheduler: Scheduler, packages: PackageCode, compiled: Program | None) -> None:
        """A fork passes what its parent has `compiled`, which is kept while its code stays the same."""
        self.scheduler = scheduler
        self.db = scheduler.db
        self.files = self.db.store.state(APEX_FILES)
        self.namespaces = self.db.store.state(APEX_NAMESPACES)
        self.compiled = compiled
        self._packages = packages
        self.shared: Runtime | None = None  # Set in a test, whose jobs all share the test's statics.
        self.built_from: object = None
        # A class that the running anonymous block declares, and has submitted as a job.
        self.script_job: UserClass | None = None

    @property
    def program(self) -> Program:
        """The org's Apex.

        It is rebuilt when the code, the schema, the packages or the settings have changed.
        """
        inputs = (
            self.db.schema,
            self.files.version,
            self.namespaces.version,
            self._packages.packages,
            self.db.settings,
        )
        if self.compiled is None or inputs != self.built_from:
            wanted = self.program_of({key: apex_file(row) for key, row in self.files.items()})
            if self.compiled is None or not self.compiled.same_as(wanted):
                self.compiled = wanted
            self.built_from = inputs
        return self.compiled

    def program_of(self, files: Mapping[str, ApexFile]) -> Program:
        packaged = packaged_types(tuple(self._packages.packages.values()))
        program = Program(
            self.db.schema, files, frozenset(self.namespaces), packaged, self.db.settings.cost_table
        )
        if self.compiled:
            program.reuse_syntax_trees(self.compiled)
        return program

    def checked_script(self, text: str, file: str) -> UserClass:
        """Parse and check an anonymous block. Raises CompileError."""
        source = ApexSource(file, text)
        block = UserClass(self.program, parse_anonymous(source), ApexFile(source, self.db.settings.release))
        check(block)
        if block.problems:
            raise CompileError(block.problems)
        return block

    def execute(self, user_id: str, text: str, file: str) -> TransactionTrace:
        """Run anonymous Apex in a transaction of its own."""
        block = self.checked_script(text, file)
        txn, self.script_job = Transaction(self.db, user_id), None
        try:
            with txn.running():
                self.run(txn, getattr(python_class(block), SCRIPT))
                if self.script_job:
                    raise not_deployed(self.script_job)
        except Unsupported as gap:
            gap.debug = [line.text for line in txn.debug_lines]
            raise
        assert txn.trace
        return txn.trace

    def runtime(self, txn: Transaction) -> Runtime:
        if self.shared:
            return self.shared
        if Runtime not in txn.statics:
            txn.statics[Runtime] = Runtime(txn, self.scheduler, self.program)
        found: Runtime = txn.statics[Runtime]
        return found

    def run(self, txn: Transaction, work: Callable[[Runtime], T]) -> T:
        """Call `work` with the transaction's Runtime.

        Any error comes out with its Apex stack trace, and one that Apex cannot catch also fails the
        transaction.
        """
        rt = self.runtime(txn)
        if self.db.observers and any(each.wants_lines for each in self.db.observers):
            add_marks(rt.program)
        outer = rt.move_to(txn)
        try:
            result = work(rt)
            rt.charge_steps()
            return result
        except Exception as raised:
            error = as_platform_error(raised)
            assert isinstance(error, Exception)
            _locate(error)
            if rt.in_test and isinstance(error, PlatformError):
                rt.escaped[Failure.of(error)] = error
            if not isinstance(error, PlatformError) or not (
                error.catchable or isinstance(error, FinalException)
            ):
                txn.mark_failed(error)
            elif not txn.meter.breach:
                rt.charge_steps()
            raise error from None
        finally:
            rt.move_to(outer)
            if rt.marks:
                for observer in self.db.observers:
                    observer.ran(txn, rt.marks)
                rt.marks.clear()


def apex_file(row: FileRow) -> ApexFile:
    source = ApexSource(row["file"], row["text"])
    return ApexFile(source, row["api_version"], row.get("has_dependencies", False), row.get("package", ""))


def not_deployed(info: UserClass) -> Unsupported:
    return Unsupported(f"{info.name} is declared in a script, so no job can keep it", fix="deploy it")


def _locate(error: Exception) -> None:
    lines = frames.traceback_lines(error.__traceback__)
    if lines and isinstance(error, PlatformError) and not isinstance(error, ThrownException):
        error.stack = frames.stack_trace(lines)
    elif lines and isinstance(error, LocatedError) and error.file in (None, "query"):
        error.file, error.line, error.column = lines[0][0].owner.file.source.file, lines[0][1], None
