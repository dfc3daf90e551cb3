"""Steps that run code, and that start and stop jobs."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import Field, PositiveInt

from sfsim.apex.syntax.parser import parse_anonymous
from sfsim.apex.syntax.source import ApexSource
from sfsim.apex.syntax.tokens import has_line_comment
from sfsim.database.code import Interface
from sfsim.database.transaction import Transaction
from sfsim.decoding import unicode_text
from sfsim.errors import InputError, PlatformError, SeveralErrors
from sfsim.scenarios.state import FilePlace, OrgState
from sfsim.scenarios.steps.step import Refusable, UserStep
from sfsim.scenarios.values import Name, Scalars
from sfsim.scheduler.chunks import DEFAULT_SIZE
from sfsim.scheduler.cron_syntax import parse_cron
from sfsim.scheduler.jobs import ENDED
from sfsim.words import counted

_MAY_ADD_USERS = re.compile(r"\bUser\b", re.IGNORECASE)
_APEX_SHOWN = 50


def _check_apex(state: OrgState, source: ApexSource) -> None:
    if state.may_have_more_fields:
        parse_anonymous(source)
    else:
        state.org.apex.machine.checked_script(source.text, source.file)
    state.may_have_more_users |= bool(_MAY_ADD_USERS.search(source.text))


def _check_job(state: OrgState, class_name: str, interface: Interface, args: Sequence[object]) -> None:
    """Only a constructor can tell whether the arguments fit. It may throw for want of the data."""
    db = state.org.database
    deployed = db.code.implementing(class_name, interface)
    with suppress(PlatformError), Transaction(db, db.admin_id).running() as txn:
        deployed.construct(txn, args)


class Apex(UserStep):
    """Run anonymous Apex. The jobs that it starts wait for the clock."""

    apex: Name

    def check(self, state: OrgState, at: FilePlace) -> None:
        if at.document.is_folded((*at.path, "apex")) and has_line_comment(self.apex):
            cause = "YAML joins these lines, so the // comment would hide the code below it"
            raise InputError(cause, fix="write 'apex: |', and the code on the lines below")
        try:
            _check_apex(state, self._source(at))
        except InputError as error:
            for problem in error.problems if isinstance(error, SeveralErrors) else [error]:
                problem.column = None  # it counts from the start of the Apex, not of the line
            raise

    def run(self, state: OrgState, at: FilePlace) -> str:
        source = self._source(at)
        state.org.execute(source.text, self.user, file=source.file)
        code = " ".join(self.apex.split())
        return f"apex {code[:_APEX_SHOWN]}{'...' if code[_APEX_SHOWN:] else ''}"

    def _source(self, at: FilePlace) -> ApexSource:
        """Padded, so that its lines have the numbers that they have in the scenario."""
        first_line = at.document.text_line((*at.path, "apex"))
        return ApexSource(str(at.document.file), "\n" * (first_line - 1) + self.apex)


class Script(UserStep):
    """Run a file of anonymous Apex."""

    script: Name

    def check(self, state: OrgState, at: FilePlace) -> None:
        _check_apex(state, self._source(at))

    def run(self, state: OrgState, at: FilePlace) -> str:
        source = self._source(at)
        state.org.execute(source.text, self.user, file=source.file)
        return f"script {self.script}"

    def _source(self, at: FilePlace) -> ApexSource:
        path = at.file(self.script)
        try:
            return ApexSource(str(path), unicode_text(path, path.read_bytes()))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None


class Batch(UserStep):
    """Submit a batch job, and run the clock until it ends."""

    batch: Name
    size: PositiveInt = DEFAULT_SIZE
    args: Scalars = ()

    def check(self, state: OrgState, at: FilePlace) -> None:
        if not state.org.scheduler.scheduled_flow(self.batch):
            _check_job(state, self.batch, Interface.BATCHABLE, self.args)

    def run(self, state: OrgState, at: FilePlace) -> str:
        run = state.org.run_batch(
            self.batch,
            *self.args,
            size=self.size,
            user=self.user,
            progress=lambda *done: _meanwhile(state, *done),
        )
        if run.status not in ENDED:
            state.session.events.append(state.unmet(at, f"batch {self.batch}", "it ends", run.status))
        failed = f", {run.failed_chunks:,} failed" if run.failed_chunks else ""
        return f"batch {self.batch} at {self.size:,}: {run.status}, {counted(run.chunks, 'chunk')}{failed}"


def _meanwhile(state: OrgState, done: int, total: int) -> None:
    state.insert_arrivals()
    state.session.progress("chunks", done, total)


class Schedule(UserStep):
    """Schedule a class under this name, in its user's time zone."""

    schedule: Name
    cron: Name
    class_name: Name = Field(alias="class")
    args: Scalars = ()

    def check(self, state: OrgState, at: FilePlace) -> None:
        with self.checking(at, "cron"):
            parse_cron(self.cron)
        with at.located("class"):
            _check_job(state, self.class_name, Interface.SCHEDULABLE, self.args)

    def run(self, state: OrgState, at: FilePlace) -> str:
        state.org.schedule(self.schedule, self.cron, self.class_name, *self.args, user=self.user)
        return f'schedule "{self.schedule}": {self.cron}'


class Abort(Refusable):
    """Abort the schedule of this name."""

    abort: Name

    def check(self, state: OrgState, at: FilePlace) -> None:
        """Jobs make schedules too, so only the run can tell whether there is one."""

    def run(self, state: OrgState, at: FilePlace) -> str:
        state.org.abort(self.abort)
        return f'abort "{self.abort}"'
