"""The search for a timetable: take a few jobs out, put them back elsewhere, and keep what is no worse.

It takes a fixed number of steps from a fixed seed, so that its answer does not depend on the machine.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable
from random import Random

from sfsim.analysis.timetable.constraints import Constraints
from sfsim.analysis.timetable.times import DAY

_STEPS_MAX = 2_000
_PATIENCE_PER_JOB = 20  # The search ends after this many steps per job without a gain.
_GROUP_SIZES = (2, 2, 3, 3, 4, 5, 6, 8, 12)
_WHOLE_ATTEMPTS = 8

_Preference = Callable[[int], object]  # Gives the sort key of a shift.
_NEAREST, _LATER, _EARLIEST = (lambda s: (abs(s), -s)), (lambda s: (s < 0, abs(s))), (lambda s: s)
# For each job that is still to be placed, the smallest and largest shift that the orders allow.
_Bounds = dict[int, tuple[int, int]]


def solve(constraints: Constraints) -> dict[int, int]:
    """Finds a shift for each job. A job for which no time was found is left out."""
    shifts = _Search(constraints, tight=False).best()
    if len(shifts) < len(constraints.jobs):
        shifts = max(shifts, _Search(constraints, tight=True).best(), key=len)
    return shifts


class _Search:
    def __init__(self, constraints: Constraints, *, tight: bool) -> None:
        self._constraints = constraints
        self._random = Random(0)
        every = {job: constraints.choices(job, tight=tight) for job in constraints.movable}
        self._choices = {job: shifts for job, shifts in every.items() if shifts}
        self._ranked: dict[tuple[int, _Preference], list[int]] = {}
        self._shifts = dict(constraints.pinned)
        self._slots = constraints.slots_with(self._shifts)

    def best(self) -> dict[int, int]:
        jobs = list(self._choices)
        self._try(self._by_time(jobs), _NEAREST, staying_first=True)
        if not self._unsettled():
            return self._shifts
        for preference in (_NEAREST, _LATER, _EARLIEST):
            self._try(self._by_time(jobs), preference, staying_first=False)
        for _ in range(_WHOLE_ATTEMPTS):
            self._step(jobs)
        idle = 0
        for _ in range(_STEPS_MAX):
            if idle > _PATIENCE_PER_JOB * len(jobs) or not (unsettled := self._unsettled()):
                break
            idle = 0 if self._step(self._around(self._random.choice(unsettled))) else idle + 1
        while any([self._try([job], _NEAREST, staying_first=True) for job in self._unsettled()]):  # noqa: C419
            pass
        return self._shifts

    def _unsettled(self) -> list[int]:
        return [job for job in self._choices if self._shifts.get(job) != 0]

    def _cost(self) -> tuple[int, ...]:
        moves = [(job, abs(shift)) for job, shift in self._shifts.items() if shift]
        by_hand = sum(bool(self._constraints.jobs[job].by_hand) for job, _ in moves)
        return -len(self._shifts), by_hand, len(moves), sum(minutes for _, minutes in moves)

    def _around(self, job: int) -> list[int]:
        """The job, with some others that are or were near its time.

        Those that it conflicts with are likeliest.
        """
        random, jobs, shifts = self._random, self._constraints.jobs, self._shifts
        spot = jobs[job].starts.times[0] + random.choice(
            [0, shifts.get(job) or random.choice(self._choices[job])]
        )

        def distance(other: int) -> float:
            times = jobs[other].starts.shifted(random.choice([0, shifts.get(other, 0)]))
            apart = min(min((each - spot) % DAY, (spot - each) % DAY) for each in times)
            return (apart + 10) * random.random() * (1 if other in self._constraints.conflicts[job] else 3)

        others = sorted((other for other in self._choices if other != job), key=distance)
        return [job, *others[: random.choice(_GROUP_SIZES) - 1]]

    def _step(self, jobs: list[int]) -> bool:
        random = self._random
        shuffled = random.sample(jobs, len(jobs))
        shortest_first = sorted(shuffled, key=lambda job: self._constraints.jobs[job].footprint.duration_ms)
        order = random.choice([shuffled, shuffled, shortest_first, self._by_time(shuffled)])
        preference = random.choices([_NEAREST, _LATER, _EARLIEST], weights=[8, 2, 1])[0]
        return self._try(order, preference, staying_first=random.random() < 0.7)

    def _by_time(self, jobs: Iterable[int]) -> list[int]:
        """Sorted by start time, counting from the start of the window or from midnight."""
        first = self._constraints.window.start if self._constraints.window else 0
        return sorted(jobs, key=lambda job: (self._constraints.jobs[job].starts.times[0] - first) % DAY)

    def _try(self, jobs: list[int], preference: _Preference, *, staying_first: bool) -> bool:
        """Places these jobs again, in this order, and undoes that if it is worse. True if it is better."""
        before, old = self._cost(), {job: self._shifts[job] for job in jobs if job in self._shifts}
        self._lift(jobs)
        bounds = self._bounds(jobs)
        for job in jobs if staying_first else ():
            self._place(job, [0] if 0 in self._choices[job] else [], bounds)
        for job in jobs:
            if (job, preference) not in self._ranked:
                self._ranked[job, preference] = sorted(self._choices[job], key=preference)  # type: ignore[arg-type]
            self._place(job, self._ranked[job, preference], bounds)
            bounds.pop(job, None)
        if (after := self._cost()) > before:
            self._lift(jobs)
            for job, shift in old.items():
                self._put(job, shift)
        return after < before

    def _lift(self, jobs: Iterable[int]) -> None:
        for job in jobs:
            if (shift := self._shifts.pop(job, None)) is not None:
                self._slots.remove(
                    self._constraints.occupancy(job, shift), self._constraints.jobs[job].footprint.slots
                )

    def _put(self, job: int, shift: int) -> None:
        self._shifts[job] = shift
        self._slots.add(self._constraints.occupancy(job, shift), self._constraints.jobs[job].footprint.slots)

    def _place(self, job: int, shifts: Iterable[int], bounds: _Bounds) -> None:
        """Places the job at the first of these shifts that is free, if any is."""
        if job not in bounds:
            return
        least, most = bounds[job]
        if not (allowed := [shift for shift in shifts if least <= shift <= most]):
            return
        constraints, taken, blocked = self._constraints, dict[int, int](), dict[int, int]()
        for other in constraints.conflicts[job].keys() & self._shifts.keys():
            for days, minutes in constraints.occupancy(other, self._shifts[other]):
                taken[days] = taken.get(days, 0) | minutes

        def is_free(days: int, minutes: int) -> bool:
            if days not in blocked:
                blocked[days] = self._slots.too_full(days, constraints.jobs[job].footprint.slots)
                for their_days, theirs in taken.items():
                    blocked[days] |= theirs if their_days & days else 0
            return not minutes & blocked[days]

        for shift in allowed:
            if all(is_free(*part) for part in constraints.occupancy(job, shift)):
                self._put(job, shift)
                bounds[job] = shift, shift
                self._narrow(bounds, [job])
                bounds.pop(job, None)
                return

    def _bounds(self, jobs: Collection[int]) -> _Bounds:
        bounds: _Bounds = {}
        constraints, shifts = self._constraints, self._shifts
        for job in jobs:
            least = [shifts[o.first] + o.gap for o in constraints.earlier[job] if o.first in shifts]
            most = [shifts[o.second] - o.gap for o in constraints.later[job] if o.second in shifts]
            bounds[job] = -DAY, DAY
            self._limit(bounds, job, max(least, default=-DAY), min(most, default=DAY))
        self._narrow(bounds, list(bounds))
        return bounds

    def _narrow(self, bounds: _Bounds, changed: Iterable[int]) -> None:
        """Propagates bounds along the orders, so that a job leaves room for those before and after it."""
        waiting = dict.fromkeys(changed)
        while waiting:
            del waiting[job := next(iter(waiting))]
            if job not in bounds:
                continue
            least, most = bounds[job]
            for order in self._constraints.later[job]:
                if order.second in bounds and least + order.gap > bounds[order.second][0]:
                    self._limit(bounds, order.second, least + order.gap, DAY)
                    waiting[order.second] = None
            for order in self._constraints.earlier[job]:
                if order.first in bounds and most - order.gap < bounds[order.first][1]:
                    self._limit(bounds, order.first, -DAY, most - order.gap)
                    waiting[order.first] = None

    def _limit(self, bounds: _Bounds, job: int, least: int, most: int) -> None:
        """Tightens a job's bounds, and drops the job if no shift is left."""
        choices = self._choices[job]
        first = bisect_left(choices, max(least, bounds[job][0]))
        last = bisect_right(choices, min(most, bounds[job][1])) - 1
        if first <= last:
            bounds[job] = choices[first], choices[last]
        else:
            del bounds[job]
