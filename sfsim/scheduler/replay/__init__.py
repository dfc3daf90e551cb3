"""Replayed jobs, which stand in for classes whose code the org lacks. See docs/reference/pull.md.

A replayed job is submitted, queued and run like any other. Instead of logic it has a *run*: the chunks and
the time that one job took in the real org, and the jobs that it started there.

- `runs` declares what the org stores about them. sfsim.data.history works that out from exports.
- `classes` has the class that performs a run.
- `replays` finds those classes by name, and submits the jobs that no schedule starts.
"""
