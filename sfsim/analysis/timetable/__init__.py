"""`sfsim schedule suggest`: finds new times for schedules that get in each other's way.

Start at `suggest`, in `suggesting`. A timetable gives each job a shift: the minutes by which it moves.

- `rehearsing` runs each schedule alone, and then all together. `observer` records each one's `Footprint`: how
  long it takes, with the jobs that it starts, and what it locks, reads and writes.
- `relations` works out which jobs must stay apart or keep their order, and `constraints` which shifts each
  may have. `calendar` turns a start time into the minutes that the job occupies in the next fifteen months.
- `search` looks for the fewest and smallest moves, and `bounds` tells whether there could be fewer.
- `suggesting` applies the result to a fork and rehearses it, also with costs doubled. Only that counts as
  proof. If the rehearsal shows something new, the search runs again.
"""

from sfsim.analysis.timetable.proposal import Proposal, Verdict
from sfsim.analysis.timetable.suggesting import suggest

__all__ = ["Proposal", "Verdict", "suggest"]
