"""Rows that arrive at a rate. They are made here, and the caller saves them."""

from collections import deque
from collections.abc import Callable
from itertools import takewhile
from typing import TypedDict

from sfsim.data.generate.block import Block
from sfsim.database.database import Database
from sfsim.store.states import StateTable
from sfsim.store.table import Row


class _Number(TypedDict):
    last: int  # the last {n} that was handed out


_NUMBERS = StateTable[_Number]("arrival numbers")  # by object


class Arrivals:
    """Exactly the block's count in each period, at random times. A period's rows are drawn at its start."""

    def __init__(self, db: Database, block: Callable[[], Block], period_ms: int, end_ms: float) -> None:
        """With a period of 0, all the rows arrive at once."""
        self.sobject = block().sobject.name
        self.delivered = 0
        self._db = db
        self._block = block  # made anew for each period, so that `now` in its fields moves on
        self._period_ms = period_ms
        self._end_ms = end_ms
        self._random = db.random("arrivals")
        self._next_period_ms = db.clock.now_ms
        self._waiting: deque[tuple[int, Row]] = deque()

    @property
    def next_ms(self) -> int | None:
        """When to call `due` again. None when all have arrived."""
        at_ms = self._waiting[0][0] if self._waiting else self._next_period_ms
        return at_ms if at_ms < self._end_ms else None

    def due(self) -> list[Row]:
        now_ms = self._db.clock.now_ms
        while self._next_period_ms <= now_ms and self._next_period_ms < self._end_ms:
            self._draw()
        arrived = list(takewhile(lambda each: each[0] <= now_ms and each[0] < self._end_ms, self._waiting))
        self.delivered += len(arrived)
        return [self._waiting.popleft()[1] for _ in arrived]

    def _draw(self) -> None:
        block, start_ms = self._block(), self._next_period_ms
        done = self.delivered + len(self._waiting)
        rows = list(block.rows(block.count(1), self._random, {}, self._first_number(), done))
        self._took_numbers(len(rows))
        times = sorted(start_ms + self._random.randrange(self._period_ms or 1) for _ in rows)
        self._waiting.extend(zip(times, rows, strict=True))
        self._next_period_ms += self._period_ms or 1

    def _first_number(self) -> int:
        """Past the rows that exist, and past those that are still on their way."""
        taken = self._db.store.state(_NUMBERS).get(self.sobject, {"last": 0})["last"]
        return max(int(taken), len(self._db.store.table(self.sobject))) + 1

    def _took_numbers(self, count: int) -> None:
        self._db.store.state(_NUMBERS).write(self.sobject, {"last": self._first_number() + count - 1})
