"""What the API works on: the org's parts, behind one lock."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sfsim.apex.code import ApexCode
from sfsim.api.pace import Pace
from sfsim.api.quota import Quota
from sfsim.api.sessions import Sessions

T = TypeVar("T")


class Service:
    def __init__(self, apex: ApexCode, fork: Callable[[], "Service"]) -> None:
        self.fork = fork  # an independent copy of the org
        self.apex = apex
        self.scheduler = apex.scheduler
        self.db = apex.scheduler.db
        self.sessions = Sessions(self.db)
        self.pace = Pace(self.scheduler)
        self.quota = Quota(self.db)
        self.lock = threading.RLock()
        self.keep: Callable[[], None] | None = None  # Saves the changes so far to the org file.
        self._parts: dict[object, Any] = {}

    def part(self, kind: Callable[[], T]) -> T:
        """The state that a group of routes keeps between requests. It is created on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind()
        found: T = self._parts[kind]
        return found

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Holds the org's lock. The block's changes are saved before any client is told of them."""
        with self.lock:
            try:
                with self.apex.packages.runner.time.span():
                    self.pace.catch_up()
                    yield
            finally:
                if self.keep:
                    self.keep()
