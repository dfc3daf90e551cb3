"""Scenario files: YAML that sets up an org, runs steps in time, and checks expectations.

Start at `scenario`, which reads a file and checks it before anything runs. `runner` then runs it, and
`report` presents the result. Each kind of step is one class in `steps/`, and each kind of expectation one in
`expectations/`. The scenarios, recipes and sample project that ship with sfsim are in the other folders.
"""

DEFAULT_NOW = "2027-01-04T00:00:00"  # a Monday; fixed, so that a rehearsal gives the same result on any day
