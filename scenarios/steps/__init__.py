"""The kinds of step. Each is one class, in the module of its theme."""

from typing import TYPE_CHECKING

from sfsim.scenarios.steps import data, expect, jobs, releases, time, timetable
from sfsim.scenarios.steps.step import Step
from sfsim.scenarios.values import keyed_union, kinds_in

if TYPE_CHECKING:
    AnyStep = Step
else:
    STEPS = kinds_in((data, jobs, time, releases, timetable, expect), Step)
    AnyStep = keyed_union("step", STEPS)
