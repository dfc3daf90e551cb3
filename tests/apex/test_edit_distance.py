"""Apex Strings are Java's, so the distance counts UTF-16 units."""

import pytest

from sfsim import Org
from sfsim.runbook.apex_text import string


@pytest.mark.parametrize(
    ("one", "other", "distance"),
    [("Hello Joe", "Hello Max", 3), ("", "abc", 3), ("😀", "", 2), ("😀", "😁", 1), ("e\u0301\r\n", "", 4)],
)
def test_the_levenshtein_distance(one, other, distance):
    apex = f"System.debug({string(one)}.getLevenshteinDistance({string(other)}));"
    assert Org().execute(apex).debug == [str(distance)]
