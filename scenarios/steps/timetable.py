"""The step that gives the org's schedules new times."""

from pydantic import Field

from sfsim.analysis.timetable import Verdict, suggest
from sfsim.analysis.timetable.times import TimeWindow, shown_times
from sfsim.report import timetable
from sfsim.report.document import Line
from sfsim.scenarios.state import ExpectationResult, FilePlace, OrgState
from sfsim.scenarios.steps.step import Step
from sfsim.scenarios.values import Name, Names
from sfsim.words import counted

_ANY_HOUR = "any time"


class Suggest(Step):
    """Propose a timetable within this window, or at `any time`, and apply it if it is proved."""

    suggest: Name = Field(examples=["00:00-06:00", _ANY_HOUR])
    fixed: Names = ()

    @property
    def _window(self) -> str | None:
        return None if self.suggest.lower() == _ANY_HOUR else self.suggest

    def check(self, state: OrgState, at: FilePlace) -> None:
        if self._window:
            with at.located("suggest"):
                TimeWindow.of(self._window)

    def run(self, state: OrgState, at: FilePlace) -> str:
        with at.located():
            proposal = suggest(state.org, self._window, self.fixed, progress=state.session.progress)
        is_proved, verdict = proposal.verdict is Verdict.PROVED, timetable.verdict(proposal).text
        if is_proved:
            proposal.changes.apply(state.org)
        problems = [*timetable.stuck_parts(proposal), *timetable.remaining_parts(proposal)]
        notes = [
            f'"{move.job.name}": {shown_times(move.old)} to {shown_times(move.new)}'
            for move in proposal.moves
        ]
        notes += [each.text for each in problems if isinstance(each, Line) and not each.indent]
        done = f"suggest {self.suggest}: {counted(len(proposal.moves), 'move')}"
        done += "" if is_proved else ", not applied"
        state.session.events.append(
            ExpectationResult(state.name, at.line, "timetable", "it is proved", verdict, is_proved)
        )
        return "\n".join([done, *notes, *timetable.warnings(proposal)])
