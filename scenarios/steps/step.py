"""What all steps share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import Field

from sfsim.errors import PlatformError
from sfsim.scenarios.state import FilePlace, OrgState
from sfsim.scenarios.values import Name
from sfsim.yamlfile import Section


class Step(Section, ABC):
    """A kind of step is a subclass, named in a file by the first key that it declares."""

    org: Name | None = None

    @abstractmethod
    def check(self, state: OrgState, at: FilePlace) -> None:
        """Raises every error that can be found before anything runs."""

    @abstractmethod
    def run(self, state: OrgState, at: FilePlace) -> str:
        """Runs the step, and returns a few words on what it did."""


class Refusable(Step):
    """A step that the org may refuse. `fails` is part of the error that it has to give."""

    fails: Name | None = None

    @contextmanager
    def checking(self, at: FilePlace, key: str) -> Iterator[None]:
        """Like `located`, but if the step has `fails`, a platform error is left for the run."""
        with at.located(key), suppress(*[PlatformError] if self.fails else []):
            yield


class UserStep(Refusable):
    user: Name | None = Field(None, alias="as")
