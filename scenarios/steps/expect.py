"""The step that looks at what the others did."""

from typing import Annotated

from pydantic import Field

from sfsim.errors import InputError, SeveralErrors
from sfsim.scenarios.expectations import AnyExpectation
from sfsim.scenarios.state import FilePlace, OrgState, collected
from sfsim.scenarios.steps.step import Step


class Expect(Step):
    """Expectations at this point. Those on jobs, limits and errors cover the time since the last one."""

    expect: Annotated[list[AnyExpectation], Field(min_length=1)]

    def check(self, state: OrgState, at: FilePlace) -> None:
        problems: list[InputError] = []
        for position, expectation in enumerate(self.expect):
            with collected(problems):
                expectation.check_in(state.session, state.name, at.below("expect", position))
        if problems:
            raise SeveralErrors(problems)

    def run(self, state: OrgState, at: FilePlace) -> str:
        session = state.session
        for position, expectation in enumerate(self.expect):
            expectation.test_in(session, state.name, at.below("expect", position))
        for each in (session.state(expectation.org or state.name) for expectation in self.expect):
            each.reviewed = len(each.org.trace.transactions)
        return ""
