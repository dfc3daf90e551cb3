"""`sfsim schedule suggest`: new times for the schedules that get in each other's way.

1. `rehearsing` runs each schedule alone, and all of them together. `watching` notes the `Footprint` of each:
   how long it takes with all that it starts, and what it locks, reads and writes.
2. `relations` works out which jobs must stay apart or in order, and `puzzle` where each of them may go.
   `calendar` turns a start time into the minutes that the job takes up over the next fifteen months.
3. `search` looks for the fewest and smallest moves, and `bounds` tells whether there could be fewer.
4. `suggesting` applies the schedule file to a copy of the org and rehearses it, also with costs doubled. Only
   that counts as proof. If the rehearsal shows something new, the search runs again with that knowledge.
"""

from sfsim.analysis.timetable.proposal import Proposal, Verdict
from sfsim.analysis.timetable.suggesting import suggest

__all__ = ["Proposal", "Verdict", "suggest"]
