"""Makes `datetime.now()` in users' own Python follow the org's clock."""

import datetime as datetime_module
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from sfsim.errors import InputError

if TYPE_CHECKING:
    from time_machine import Traveller


def refuse_freezegun() -> None:
    """freezegun swaps the date classes of every module for its own, which Apex would not know as dates."""
    if datetime_module.date.__module__.startswith("freezegun"):
        fix = "use `with org.freeze_time():`, or `time_machine.travel(...)` for a time of your own"
        raise InputError("an org cannot run while freezegun's freeze_time is on", fix=fix)


def _frozen_at(moment: datetime) -> "AbstractContextManager[Traveller]":
    """`moment` is in UTC, which becomes the local zone too."""
    import time_machine  # It loads pytest, where that is installed, so it waits until it is needed.

    return time_machine.travel(moment, tick=False)


class FrozenTime:
    """Freezing time sets the process's time zone, which is slow, so a span of many jobs does it once."""

    def __init__(self, meanwhile: Callable[[], AbstractContextManager[None]]) -> None:
        self._meanwhile = meanwhile  # a context manager that is active while time is frozen
        self._stack: ExitStack | None = None
        self._clock: Traveller | None = None
        self._shown = datetime.min  # what the clock says
        self._followers: list[Callable[[], None]] = []

    @property
    def in_span(self) -> bool:
        return self._stack is not None

    @contextmanager
    def span(self) -> Iterator[None]:
        """Time stays frozen from the first use of `move_to` to the end of the outermost span."""
        if self.in_span:
            yield
            return
        refuse_freezegun()
        try:
            with ExitStack() as self._stack:
                yield
        finally:
            self._stack = self._clock = None
            for catch_up in self._followers:
                catch_up()

    @contextmanager
    def following(self, now: Callable[[], datetime]) -> Iterator[None]:
        """Time is frozen at `now()` for the whole block. The org's clock moves only within a span."""
        refuse_freezegun()
        with _frozen_at(now()) as clock:
            self._followers.append(lambda: clock.move_to(now()))
            try:
                yield
            finally:
                self._followers.pop()

    def move_to(self, moment: datetime) -> None:
        """`moment` is in UTC."""
        assert self._stack is not None
        if self._clock is None:
            self._stack.enter_context(self._meanwhile())
            self._clock = self._stack.enter_context(_frozen_at(moment))
        else:
            self._clock.shift(moment - self._shown)
        self._shown = moment
