"""The parts of a flow that run later, in transactions of their own.

`scheduled_paths` and `waits` put interviews on the scheduler's queue of waiting automation, and run them when
they are due.
"""

SCHEDULED_PATH, WAIT = "scheduled path", "flow wait"  # their kinds on the scheduler's queue
