"""A lower bound on the number of jobs that must move. If the search moves no more, it found the fewest."""

from collections import Counter

from sfsim.analysis.timetable.calendar import overlap
from sfsim.analysis.timetable.constraints import Constraints
from sfsim.limits.allowances import ACTIVE_BATCHES_MAX


def fewest_moves(constraints: Constraints) -> int:
    forced = {
        job for job in constraints.movable if any(constraints.violations(job, {**constraints.pinned, job: 0}))
    }
    rest = sorted(
        set(constraints.movable) - forced, key=lambda job: (constraints.jobs[job].starts.times, job)
    )
    out_of_order = {frozenset((each.first, each.second)) for each in constraints.orders if each.gap > 0}

    def clash(one: int, other: int) -> bool:
        at_once = other in constraints.conflicts[one] and overlap(
            constraints.occupancy(one, 0), constraints.occupancy(other, 0)
        )
        return at_once or frozenset((one, other)) in out_of_order

    # Of jobs that all clash with each other, only one can stay.
    groups: list[list[int]] = []
    for job in rest:
        if group := next((each for each in groups if all(clash(job, other) for other in each)), None):
            group.append(job)
        else:
            groups.append([job])
    # Of groups whose batch jobs all start together, only five can keep a job.
    batches = [
        {constraints.jobs[job].starts for job in each} for each in groups if _take_slots(constraints, each)
    ]
    together = Counter(starts.pop() for starts in batches if len(starts) == 1)
    crowded_out = sum(max(count - ACTIVE_BATCHES_MAX, 0) for count in together.values())
    return len(forced) + len(rest) - len(groups) + crowded_out


def _take_slots(constraints: Constraints, jobs: list[int]) -> bool:
    return all(constraints.jobs[job].footprint.slots for job in jobs)
