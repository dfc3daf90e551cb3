"""A flow's use of the limits is charged to its name and its elements."""

import json

import pytest
from flows.kit import Ref, assign, flow, get, loop, on, org_of, variable

from sfsim.analysis import findings
from sfsim.cli import main
from sfsim.logs.debug_log import DebugLog

BATCH = """public class Touch implements Database.Batchable<SObject> {
    public Database.QueryLocator start(Database.BatchableContext c) {
        return Database.getQueryLocator('SELECT Id FROM Account');
    }
    public void execute(Database.BatchableContext c, List<Account> scope) { update scope; }
    public void finish(Database.BatchableContext c) {}
}"""
FLOW = flow(
    "Account_After_Save",
    on("Account", change="Update"),
    get("Contacts", "Contact", ("AccountId", "EqualTo", Ref("$Record.Id")), first=False, then="Each_Contact"),
    loop("Each_Contact", "Contacts", "Count"),
    assign("Count", ("total", "Add", 1), then="Each_Contact"),
    variable("total", "Number"),
)
SENTENCE = "of this chunk's CPU is the flow Account_After_Save, mostly its loop Each_Contact"


@pytest.fixture
def org(tmp_path, monkeypatch):
    """Each account takes five runs of the loop or its body, at 100 ms each: 100 s for 200 accounts."""
    monkeypatch.chdir(tmp_path)
    org = org_of(
        tmp_path / "project", FLOW, {"classes/Touch.cls": BATCH}, costs={"flow_loop_element_us": 100_000}
    )
    ids = org.insert("Account", [{"Name": "A"}] * 200)
    org.insert("Contact", [{"LastName": "C", "AccountId": each} for each in ids * 2])
    org.save("org.duckdb")
    return org


def printed(capsys, command):
    main(command.split())
    return " ".join(capsys.readouterr().out.split())


def test_a_finding_and_the_debug_log_name_the_element(org):
    org.observe(DebugLog())
    chunk = org.run_batch("Touch").transactions[1]
    (failed,) = findings(org)
    assert any(line.endswith(SENTENCE) for line in failed.evidence)
    assert "|FLOW_BULK_ELEMENT_LIMIT_USAGE|1 SOQL queries, total 1 out of 200\n" in org.debug_log(chunk)
    assert "|FLOW_BULK_ELEMENT_END|FlowRecordLookup|Contacts|200|" in org.debug_log(chunk)


def test_a_run_that_passes_names_it_too(org, capsys):
    assert SENTENCE in printed(capsys, "batch run Touch --size 50")
    (share,) = json.loads(printed(capsys, "batch run Touch --size 50 --json"))["peaks"]["cpu_ms"]["flows"]
    assert (share["flow"], share["part"], share["part_used"]) == (
        "Account_After_Save",
        "loop Each_Contact",
        25_000,
    )


def test_tuning_names_it_and_gives_the_new_size(org, capsys):
    text = printed(capsys, "batch tune Touch --sizes 200,100,50")
    assert "Recommended batch size: 50" in text
    assert SENTENCE in text
