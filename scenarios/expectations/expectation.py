"""What all expectations share."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from pydantic import model_validator

from sfsim.scenarios.state import ExpectationResult, FilePlace, OrgState, ScenarioSession
from sfsim.scenarios.values import Name
from sfsim.yamlfile import Section


class Result(NamedTuple):
    about: str
    expected: str
    actual: str
    ok: bool


class Expectation(Section, ABC):
    """A kind of expectation is a subclass, named in a file by the first key that it declares."""

    org: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _no_empty_keys(cls, given: Any) -> Any:
        """Refuses a key with no value. Treating it as absent would check less than the file seems to."""
        if empty := [key for key, value in given.items() if value is None]:
            advice = "; for an empty field, use rows" if empty[0] == "value" else ""
            if " " in str(empty[0]):
                advice = "; inside braces, put text that holds a comma in quotes"
            raise ValueError(f"{empty[0]} has no value{advice}")
        return given

    @abstractmethod
    def check(self, state: OrgState, at: FilePlace) -> None:
        """Raises every error that can be found before anything runs."""

    @abstractmethod
    def test(self, state: OrgState) -> Result:
        """Tests the expectation. It must fail if there is nothing to test, such as when no job ran."""

    def check_in(self, session: ScenarioSession, org: str | None, at: FilePlace) -> None:
        with at.located():
            self.check(session.state(self.org or org), at)

    def test_in(self, session: ScenarioSession, org: str | None, at: FilePlace) -> None:
        state = session.state(self.org or org)
        with at.located():
            session.events.append(ExpectationResult(state.name, at.line, *self.test(state)))
