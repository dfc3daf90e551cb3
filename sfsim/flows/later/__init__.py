"""What a flow does later, in transactions of its own.

`scheduled` is a schedule-triggered flow as the scheduler sees it. `paths` and `waits` put interviews on the
scheduler's queue of waiting automation, and run them when they are due.
"""

SCHEDULED_PATH, WAIT = "scheduled path", "flow wait"  # on the queue of waiting automation
