"""sfsim's own logs, read back, and jobs whose code is hidden from the reader."""

import re

import pytest
from logs.hidden_jobs import as_for_managed_code, hidden_trials, org_with_package

from sfsim.limits.table import Limit
from sfsim.logs import JobStep, read_log
from sfsim.logs.debug_log import DebugLog

pytestmark = pytest.mark.slow
HIDDEN = ["SlowCallouts", "Searches", "EnqueueEvery300"]
COUNTED = (Limit.QUERIES, Limit.QUERY_ROWS, Limit.DML_STATEMENTS, Limit.DML_ROWS)


@pytest.fixture(scope="module")
def org(tmp_path_factory):
    return org_with_package(tmp_path_factory.mktemp("hidden"), [*HIDDEN, "FlowAndTrigger", "QueryEach"])


def chunk_log(org, name, observed=True):
    fork = org.fork()
    if observed:
        fork.observe(DebugLog())
    first = [row["Id"] for row in fork.query("SELECT Id FROM Account ORDER BY Id LIMIT 3")]
    chunk = fork.run_batch(f"pkg.{name}", only=first).transactions[1]
    return chunk, fork.debug_log(chunk)


@pytest.mark.parametrize("name", ["FlowAndTrigger", "QueryEach", "SlowCallouts", "Searches"])
def test_the_events_add_up_to_the_limit_block(org, name):
    chunk, log = chunk_log(org, name)
    (found,) = read_log("own.log", re.sub(r"(?m)^  (Number|Maximum).*\n", "", log).encode())
    assert (found.name, found.step, found.duration_ms) == (f"pkg.{name}", JobStep.CHUNK, chunk.duration_ms)
    for limit in (*COUNTED, Limit.CALLOUTS, Limit.SOSL_QUERIES):
        logged, used = found.counts.values(), chunk.usage.by_namespace.values()
        assert sum(each.get(limit, 0) for each in logged) == sum(each.get(limit, 0) for each in used)


def test_a_save_holds_its_triggers_and_flows_in_the_order_of_execution(org):
    events = re.findall(
        r"\)\|((?:DML|CODE_UNIT|FLOW_BULK_ELEMENT)_(?:BEGIN|STARTED|END)\b.*)",
        chunk_log(org, "FlowAndTrigger")[1],
    )
    assert [re.sub(r"\|(\[\w+\]|01[pq]\w+|\d+$)", "", each) for each in events] == [
        "CODE_UNIT_STARTED|pkg.FlowAndTrigger",
        "DML_BEGIN|Op:Update|Type:Account|Rows:3",
        "CODE_UNIT_STARTED|Sites on Account trigger event AfterUpdate|__sfdc_trigger/Sites",
        "CODE_UNIT_STARTED|Flow:Account",
        "FLOW_BULK_ELEMENT_BEGIN|FlowRecordLookup|Contacts",
        "FLOW_BULK_ELEMENT_END|FlowRecordLookup|Contacts|3",
        "FLOW_BULK_ELEMENT_BEGIN|FlowRecordUpdate|Mark",
        "CODE_UNIT_STARTED|Sites on Account trigger event AfterUpdate|__sfdc_trigger/Sites",
        "FLOW_BULK_ELEMENT_END|FlowRecordUpdate|Mark|3",
        "DML_END",
    ]


def test_a_run_that_is_not_observed_records_no_events_and_uses_the_same(org):
    (plain, log), (observed, _) = chunk_log(org, "QueryEach", observed=False), chunk_log(org, "QueryEach")
    assert "SOQL_EXECUTE_BEGIN" not in log
    assert plain.usage == observed.usage


def test_a_save_that_the_code_catches_is_logged_as_thrown(org):
    fork = org.fork()
    fork.observe(DebugLog())
    fork.execute("try { insert new Account(); } catch (DmlException e) { System.debug('after'); }")
    events = re.findall(r"\)\|(DML_END|EXCEPTION_THROWN|USER_DEBUG)", fork.debug_log())
    assert events == ["DML_END", "EXCEPTION_THROWN", "USER_DEBUG"]


@pytest.mark.parametrize("name", HIDDEN)
def test_logs_alone_lead_to_the_size_that_tuning_finds(org, name, tmp_path):
    for result in hidden_trials(org, name, tmp_path, (str, as_for_managed_code)):
        assert result.tuned
        assert (result.is_within_one_step, result.failed) == (True, [])
