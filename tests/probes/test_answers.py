"""sfsim gives the answer that each shipped probe expects."""

import re

import pytest
from probes.kit import APEX, QUERIES, org_of, org_with_records, output, rows, topic_of

from sfsim import PlatformError
from sfsim.remote.parity.answers import fits


def named(probe):
    return probe.name


@pytest.mark.parametrize("probe", APEX, ids=named)
def test_apex(probe):
    expected = probe.entry.output.rstrip("\n").split("\n")
    got = output(org_of(topic_of(probe)).fork(), probe).split("\n")
    for position, (line, pattern) in enumerate(zip(got, expected, strict=False)):
        if fits(pattern, line):
            got[position] = pattern
    assert got == expected


@pytest.mark.parametrize("fast_path", [True, False], ids=["fast path", "duckdb"])
@pytest.mark.parametrize("probe", QUERIES, ids=named)
def test_query(probe, fast_path):
    org, ids = org_with_records(topic_of(probe), fast_path)
    query = probe.entry.query.strip()
    if probe.entry.rows is not None:
        assert rows(org, ids, query) == [re.split(" {2,}", line) for line in probe.entry.rows.splitlines()]
        return
    with pytest.raises(PlatformError) as caught:
        rows(org, ids, query)
    assert fits(probe.entry.expect, f"! {caught.value.code}: {caught.value}", re.DOTALL), caught.value
