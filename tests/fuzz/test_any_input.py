"""A short run of each fuzzer. benchmarks/fuzz.py makes long ones."""

from random import Random

import pytest
from fuzz.apex import Apex
from fuzz.cron import Cron
from fuzz.flows import Flows
from fuzz.formulas import Formulas
from fuzz.library import Library
from fuzz.logs import Logs
from fuzz.projects import Projects
from fuzz.queries import Queries
from fuzz.searches import Searches

INPUTS = {Queries: 400, Cron: 150, Formulas: 30, Apex: 100, Library: 150, Logs: 100}
INPUTS |= {Flows: 50, Searches: 150, Projects: 12}


@pytest.mark.parametrize("kind", INPUTS)
def test_any_input_ends_in_a_result_or_a_clear_error(kind):
    fuzzer, outcomes = kind(), set()
    for seed in range(INPUTS[kind]):
        given = fuzzer.make(Random(seed))
        try:
            outcomes.add(fuzzer.attempt(given))
        except Exception as error:
            error.add_note(f"The input: {given!a}")
            raise
    assert outcomes == {True, False}
