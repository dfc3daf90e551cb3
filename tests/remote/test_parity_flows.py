"""The probes and benchmarks that need the shipped flows in the other org."""

import pytest
from remote.parity_kit import developer_org, names, parity, served

from sfsim import Org
from sfsim.remote.parity.running import add_project


def test_a_flow_probe_agrees_once_the_flows_are_deployed():
    org = developer_org()
    with served(org, speed=0) as url:
        assert "add --flows" in parity("run", url, "--only", "flows/").out
        absent = parity("run", url, "--only", "flows/subflow", "--flows")
    assert (absent.status, names(absent, "not_run")) == (3, ["flows/subflow"])
    add_project(org)
    with served(org, speed=0) as url:
        found = parity("run", url, "--only", "flows/subflow", "--flows")
    assert (found.status, names(found, "agrees")) == (0, ["flows/subflow"])
    assert org.query("SELECT COUNT() FROM Flow_Probe__c") == 0


def test_calibration_recovers_changed_flow_costs(tmp_path, monkeypatch):
    monkeypatch.setattr("sfsim.remote.parity.calibration._BENCHMARKS", ())
    monkeypatch.setattr("sfsim.remote.parity.calibration._ROUNDS", 1)
    changed = {
        "flow_element_us": 120,
        "flow_interview_us": 700,
        "flow_loop_element_us": 90,
        "flow_item_us": 30,
    }
    org = developer_org(costs=changed)
    add_project(org)
    with served(org) as url:
        assert parity("calibrate", url, "--flows", "--output", str(tmp_path / "costs.yaml")).status == 0
    assert Org(costs=tmp_path / "costs.yaml").settings.costs == pytest.approx(changed, rel=0.05)
