"""The kinds of step.

To add one, subclass `Step` in the module for its topic. Its first field is its key in a file, and its
docstring is its text in the manual and in editors. Then run `make docs`.
"""

from typing import TYPE_CHECKING

from sfsim.scenarios.steps import data, expect, jobs, releases, time, timetable
from sfsim.scenarios.steps.step import Step
from sfsim.scenarios.values import keyed_union, kinds_in

if TYPE_CHECKING:
    AnyStep = Step
else:
    STEPS = kinds_in((data, jobs, time, releases, timetable, expect), Step)
    AnyStep = keyed_union("step", STEPS)
