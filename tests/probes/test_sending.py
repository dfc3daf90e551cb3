"""A probe that says it can run on a real org gives its answer when it is sent as parity sends it."""

from datetime import UTC, datetime
from functools import cache

import pytest
from probes.kit import FILES, PROBES, topic_of

from sfsim.limits.table import LATEST_RELEASE
from sfsim.remote.parity.normalising import IdNormaliser
from sfsim.remote.parity.parity_org import OrgFacts, ParityOrg
from sfsim.remote.parity.running import ProbeRunner, add_project

pytestmark = pytest.mark.slow


@cache
def asker(has_records):
    """Its time and zone are those of no file of probes."""
    now = datetime(2029, 7, 19, 22, 10, tzinfo=UTC)
    org = OrgFacts(now, "Pacific/Auckland", "en_US", "Developer", LATEST_RELEASE, is_sfsim=True).new_org()
    add_project(org)
    if has_records:
        [account] = org.insert("Account", [{"Name": "A", "Site": "Leeds", "NumberOfEmployees": 3}])
        org.insert("Contact", [{"LastName": "P", "AccountId": account}])
        org.insert("Lead", [{"LastName": "L", "Company": "C"}])
        org.insert("Opportunity", [{"Name": "O", "StageName": "Prospecting", "CloseDate": "2029-08-01"}])
    return ProbeRunner(ParityOrg.of(org), IdNormaliser(org, is_copy=False))


@pytest.mark.parametrize("topic", FILES)
def test_the_answer_comes_back(topic):
    wrong = {}
    for probe in PROBES:
        if topic_of(probe) == topic and not (probe.entry.only_in_sfsim or probe.entry.commit):
            answer = asker(has_records=not probe.needs_empty)(probe)
            if answer.obstacle or not answer.meets(probe.entry):
                wrong[probe.name] = answer.obstacle or answer.shown
    assert wrong == {}, "mend the probe, or give it needs_empty or only_in_sfsim"
