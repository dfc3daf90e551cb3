"""Running an org's Apex: the way in from the platform, and the program that it runs."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from sfsim.apex import stdlib  # noqa: F401  # declares the library
from sfsim.apex.classes import ApexFile, UserClass
from sfsim.apex.code import ApexCode, FileRow
from sfsim.apex.compiler.checking import check
from sfsim.apex.compiler.link import add_marks, python_class
from sfsim.apex.compiler.routines import SCRIPT
from sfsim.apex.deployed import ApexClass, ApexTrigger
from sfsim.apex.packaged import packaged_types
from sfsim.apex.program import Program
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.exceptions import Thrown, as_platform_error
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import Instance
from sfsim.apex.storage import stored_value_named, stored_value_of
from sfsim.apex.syntax.parser import parse_anonymous
from sfsim.apex.syntax.source import CompileError, Source
from sfsim.apex.types import MissingClass
from sfsim.database.code import DeployedClass, DeployedTrigger, Storable
from sfsim.database.transaction import Transaction
from sfsim.errors import FinalException, LocatedError, PlatformError, Unsupported
from sfsim.trace import Failure, TransactionTrace

T = TypeVar("T")
assert __name__ == frames.ENTRY_MODULE


class Machine:
    def __init__(self, code: ApexCode) -> None:
        self.code = code
        self.scheduler = code.scheduler
        self.db = code.scheduler.db
        self.shared: Runtime | None = None  # in a test, all transactions run on the test's statics
        self._built_from: object = None
        self._script_job: UserClass | None = None  # a class of the running block that it has submitted
        self._deployed: dict[UserClass, ApexClass] = {}

    @property
    def program(self) -> Program:
        code = self.code
        inputs = (
            self.db.schema,
            code.files.version,
            code.namespaces.version,
            code.packages.packages,
            self.db.settings,
        )
        if code.compiled is None or inputs != self._built_from:
            wanted = self.program_of({key: apex_file(row) for key, row in code.files.items()})
            if code.compiled is None or not code.compiled.same_as(wanted):
                code.compiled = wanted
            self._built_from, self._deployed = inputs, {}
        return code.compiled

    def program_of(self, files: Mapping[str, ApexFile]) -> Program:
        packaged = packaged_types(tuple(self.code.packages.packages.values()))
        program = Program(
            self.db.schema, files, frozenset(self.code.namespaces), packaged, self.db.settings.cost_table
        )
        if self.code.compiled:
            program.take_trees(self.code.compiled)
        return program

    def find(self, name: str) -> DeployedClass | None:
        """As with a Python package, the namespace may be left off if no other class has that name."""
        program = self.program
        found = program.find(name)
        if found is None:
            in_packages = {program.find(f"{each}.{name}") for each in program.namespaces} - {None}
            found = in_packages.pop() if len(in_packages) == 1 else None
        if found and isinstance(found.info, MissingClass):
            raise found.info.stop()
        if found is None or not isinstance(found.info, UserClass):
            return None
        ancestor = found.info
        while ancestor.superclass:
            ancestor = ancestor.superclass
        if ancestor.parent and isinstance(ancestor.parent.info, MissingClass):  # which may make it a job
            raise ancestor.parent.info.stop()
        return self._class(found.info)

    def class_of(self, value: object) -> Storable | None:
        if isinstance(value, Instance) and isinstance(value.info, UserClass):
            if value.info.top.tree.kind == "anonymous":  # harmless unless the block commits
                self._script_job = value.info
                return ApexClass(self, value.info, ())
            if value.info.top.tree.script:
                raise _not_deployed(value.info)
            return self._class(value.info)
        return stored_value_of(self, value)

    def stored_value(self, name: str) -> Storable | None:
        return stored_value_named(self, name)

    def _class(self, info: UserClass) -> DeployedClass:
        if info not in self._deployed:
            self._deployed[info] = ApexClass(self, info, self.code.files[info.top.name.lower()]["references"])
        return self._deployed[info]

    def trigger(self, row: FileRow) -> DeployedTrigger:
        return ApexTrigger(self, row)

    def checked_script(self, text: str, file: str) -> UserClass:
        """Raises CompileError."""
        source = Source(file, text)
        block = UserClass(self.program, parse_anonymous(source), ApexFile(source, self.db.settings.release))
        check(block)
        if block.problems:
            raise CompileError(block.problems)
        return block

    def execute(self, user_id: str, text: str, file: str) -> TransactionTrace:
        """Anonymous Apex, in a transaction of its own."""
        block = self.checked_script(text, file)
        txn, self._script_job = Transaction(self.db, user_id), None
        try:
            with txn.running():
                self.run(txn, getattr(python_class(block), SCRIPT))
                if self._script_job:
                    raise _not_deployed(self._script_job)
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
        """Whatever Apex raises comes out with its Apex lines."""
        rt = self.runtime(txn)
        if self.db.observers and any(each.wants_lines for each in self.db.observers):
            add_marks(rt.program)
        outer = rt.move_to(txn)
        try:
            result = work(rt)
            rt.settle()
            return result
        except Exception as raised:
            error = as_platform_error(raised)
            assert isinstance(error, Exception)
            _locate(error)
            if rt.test and isinstance(error, PlatformError):
                rt.test.escaped[Failure.of(error)] = error
            if not isinstance(error, PlatformError) or not (
                error.catchable or isinstance(error, FinalException)
            ):
                txn.doom(error)
            elif not txn.meter.breach:
                rt.settle()
            raise error from None
        finally:
            rt.move_to(outer)
            if rt.marks:
                for observer in self.db.observers:
                    observer.ran(txn, rt.marks)
                rt.marks.clear()


def apex_file(row: FileRow) -> ApexFile:
    source = Source(row["file"], row["text"])
    return ApexFile(source, row["api_version"], row.get("has_dependencies", False), row.get("package", ""))


def _not_deployed(info: UserClass) -> Unsupported:
    return Unsupported(f"{info.name} is declared in a script, so no job can keep it", fix="deploy it")


def _locate(error: Exception) -> None:
    lines = frames.traceback_lines(error.__traceback__)
    if lines and isinstance(error, PlatformError) and not isinstance(error, Thrown):
        error.stack = frames.stack_trace(lines)
    elif lines and isinstance(error, LocatedError) and error.file in (None, "query"):
        error.file, error.line, error.column = lines[0][0].owner.file.source.file, lines[0][1], None
