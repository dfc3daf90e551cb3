"""How the org's clock moves while clients talk to it."""

from collections.abc import Iterable
from time import monotonic

from sfsim.clock import DAY_MS
from sfsim.errors import InputError, LocatedError
from sfsim.scheduler.jobs import ENDED
from sfsim.scheduler.scheduler import Scheduler

SPEED_MAX = 100_000
_CATCH_UP_MAX_S = 0.25  # a clock that cannot keep up falls behind, and requests still get their turns
_POLLS_KEPT = 1_000


class Pace:
    """A served org's clock follows real time. In process, it moves only when a client polls for a job."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._clock = scheduler.db.clock
        self._caught_up_s = 0.0
        self._polls: dict[str, int] = {}  # by query, the org's time when it was last asked
        self.speed: float | None = None  # the org's seconds to a real one; None in process
        self.obstacle: LocatedError | None = None  # what the next event ran into

    def set_speed(self, speed: float | None) -> None:
        if speed is not None and not 0 <= speed <= SPEED_MAX:
            raise InputError(f"the speed must be from 0 to {SPEED_MAX}, not {speed}")
        self.speed, self.obstacle, self._caught_up_s = speed, None, monotonic()

    def catch_up(self) -> None:
        if not self.speed or self.obstacle:
            return
        now_s = monotonic()
        behind_ms = int((now_s - self._caught_up_s) * self.speed * 1000)
        self._caught_up_s += behind_ms / self.speed / 1000
        try:
            for _ in self._scheduler.loop.steps(self._clock.now_ms + behind_ms):
                if monotonic() > now_s + _CATCH_UP_MAX_S:
                    break
        except LocatedError as error:
            self.obstacle = error

    def advance(self, length_ms: int) -> None:
        for _ in self._scheduler.loop.steps(self._clock.now_ms + length_ms):
            pass
        self.set_speed(self.speed)

    def poll(self, query: str) -> None:
        """Moves the clock for a client that polls about jobs, which would otherwise wait for ever."""
        if self.obstacle:
            self.advance(0)  # Raises the error again, unless the job has been aborted or fixed.
        if self.speed is not None:
            return
        if self._polls.get(query) == self._clock.now_ms:
            self._finish_jobs()
        if len(self._polls) >= _POLLS_KEPT:
            self._polls.clear()
        self._polls[query] = self._clock.now_ms

    def _finish_jobs(self) -> None:
        """Runs the jobs that are pending now to their ends, but not the chains that they may start."""
        jobs = self._scheduler.jobs.table

        def unfinished(ids: Iterable[str]) -> list[str]:
            return [key for key in ids if key in jobs and jobs[key]["Status"] not in ENDED]

        waiting = unfinished(key for key, job in jobs.items() if "CronTriggerId" not in job)
        for _ in self._scheduler.loop.steps(self._clock.now_ms + DAY_MS) if waiting else ():
            if not (waiting := unfinished(waiting)):
                break
