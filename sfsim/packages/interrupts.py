"""Ctrl-C must stop a run even if it lands inside a job's bare `except`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupts:
    def __init__(self) -> None:
        self.seen = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Record Ctrl-C during the block. A program that has its own signal handler keeps it."""
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, self._interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            self.seen = False

    def _interrupt(self, *_: object) -> None:
        self.seen = True
        raise KeyboardInterrupt
