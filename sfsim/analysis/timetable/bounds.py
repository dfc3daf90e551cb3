"""How many jobs have to move in any timetable. If the search needed no more, its moves are the fewest."""

from collections import Counter

from sfsim.analysis.timetable.calendar import meet
from sfsim.analysis.timetable.puzzle import Puzzle
from sfsim.limits.allowances import ACTIVE_BATCHES_MAX


def fewest_moves(puzzle: Puzzle) -> int:
    forced = {job for job in puzzle.movable if any(puzzle.objections(job, {**puzzle.pinned, job: 0}))}
    rest = sorted(set(puzzle.movable) - forced, key=lambda job: (puzzle.jobs[job].starts.times, job))
    out_of_order = {frozenset((each.first, each.second)) for each in puzzle.orders if each.gap > 0}

    def clash(one: int, other: int) -> bool:
        at_once = other in puzzle.rivals[one] and meet(puzzle.occupancy(one, 0), puzzle.occupancy(other, 0))
        return at_once or frozenset((one, other)) in out_of_order

    # Of jobs that all clash with each other, only one can stay.
    groups: list[list[int]] = []
    for job in rest:
        if group := next((each for each in groups if all(clash(job, other) for other in each)), None):
            group.append(job)
        else:
            groups.append([job])
    # Of groups whose batch jobs all start together, only five can keep a job.
    batches = [{puzzle.jobs[job].starts for job in each} for each in groups if _take_slots(puzzle, each)]
    together = Counter(starts.pop() for starts in batches if len(starts) == 1)
    crowded_out = sum(max(count - ACTIVE_BATCHES_MAX, 0) for count in together.values())
    return len(forced) + len(rest) - len(groups) + crowded_out


def _take_slots(puzzle: Puzzle, jobs: list[int]) -> bool:
    return all(puzzle.jobs[job].footprint.slots for job in jobs)
