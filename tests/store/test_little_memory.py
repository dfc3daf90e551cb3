"""Jobs give the same results when their rows, their locator and their trace are on disk."""

import os
import subprocess
import sys
import tempfile

import pytest
from support import NOW, column

from sfsim import InputError, Org

FILES = {
    "objects/Account.object": """<CustomObject xmlns="http://soap.sforce.com/2006/04/metadata">
        <fields><fullName>Twice__c</fullName><type>Number</type><precision>18</precision><scale>0</scale>
            <formula>NumberOfEmployees * 2</formula></fields>
        <fields><fullName>ParentSite__c</fullName><type>Text</type><formula>Parent.Site</formula></fields>
        </CustomObject>""",
    "classes/Grow.cls": """public class Grow implements Database.Batchable<Account> {
        public Database.QueryLocator start(Database.BatchableContext c) {
            return Database.getQueryLocator('SELECT NumberOfEmployees FROM Account WHERE ParentId != null');
        }
        public void execute(Database.BatchableContext c, List<Account> scope) {
            for (Account each : scope) { each.NumberOfEmployees += 1; }
            update scope;
        }
        public void finish(Database.BatchableContext c) {}
    }""",
    "triggers/Watch.trigger": """trigger Watch on Account (before update) {
        for (Account each : Trigger.new) {
            if (each.ParentId == null) { continue; }
            each.NumberOfEmployees = 1000;
            update new Account(Id = each.ParentId, Site = 'Moved');
            System.debug('heap ' + Limits.getHeapSize());
            Account old = Trigger.oldMap.get(each.Id);
            each.Description = each.Twice__c + ' ' + old.Twice__c + ' ' + each.ParentSite__c;
            each.Fax = null;
            each.Phone = '' + each.clone().getPopulatedFieldsAsMap().containsKey('Industry');
        }
    }""",
}
SOQL = "SELECT Description, Fax, Phone, Industry FROM Account WHERE ParentId != null ORDER BY Id"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def filled(project):
    org = Org(NOW)
    org.deploy(project)
    (parent,) = org.insert("Account", [{"Name": "Parent", "Site": "Leeds"}])
    values = {"Name": "Child", "ParentId": parent, "Fax": "1", "Industry": "Energy"}
    org.insert("Account", [values | {"NumberOfEmployees": n} for n in range(5)])
    return org


@pytest.mark.parametrize("is_tight", [False, True])
def test_a_triggers_formulas_keep_the_values_that_they_had_when_it_started(project, request, is_tight):
    if is_tight:
        request.getfixturevalue("no_room_in_memory")
    org = filled(project)
    assert org.run_batch("Grow", size=3).ok
    assert column(org, SOQL, "Description") == [
        "2 0 Leeds",
        "4 2 Leeds",
        "6 4 Leeds",
        "8 6 Moved",
        "10 8 Moved",
    ]
    assert {(row["Fax"], row["Phone"], row["Industry"]) for row in org.query(SOQL)} == {
        (None, "true", "Energy")
    }


def test_the_heap_and_the_trace_do_not_depend_on_where_the_rows_are(project, request, tmp_path):
    def run():
        chunks = Org.open(tmp_path / "org.duckdb").run_batch("Grow", size=3).transactions
        return [(list(each.origin.record_ids), list(each.locked), each.debug) for each in chunks]

    filled(project).save(tmp_path / "org.duckdb")
    in_memory = run()
    request.getfixturevalue("no_room_in_memory")
    assert run() == in_memory and "heap" in in_memory[1][2][0]


def test_a_job_goes_on_after_a_save_in_its_middle(project, no_room_in_memory, tmp_path):
    org = filled(project)
    org.run_batch("Grow", size=2, until=lambda trace: trace.origin.chunk == 1)
    org.save(tmp_path / "org.duckdb")
    with Org.open(tmp_path / "org.duckdb") as opened:
        opened.advance("1h")
        assert column(opened, SOQL, "Phone") == ["true"] * 5


def test_an_org_goes_on_where_an_open_file_cannot_be_replaced(
    project, no_room_in_memory, tmp_path, monkeypatch
):
    filled(project).save(path := tmp_path / "org.duckdb")
    org, replace, refusals = Org.open(path), os.replace, [PermissionError("in use")]

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    org.delete(column(org, "SELECT Id FROM Account WHERE NumberOfEmployees = 0", "Id"))
    org.save(path)
    assert [column(each, SOQL, "Fax") for each in (org, Org.open(path))] == [["1"] * 4] * 2 and not refusals


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_temporary_folder_gets_a_message(project, no_room_in_memory, tmp_path):
    from durability.test_saving import disk_full_at

    filled(project).save(path := tmp_path / "org.duckdb")
    org = Org.open(path)
    with pytest.raises(InputError, match="no room left in"), disk_full_at(10):
        org.query(SOQL)
    assert column(org, SOQL, "Fax") == ["1"] * 5


@pytest.mark.slow
def test_the_folder_of_a_killed_process_goes_and_that_of_a_running_one_stays(tmp_path, monkeypatch):
    killed = "import os; from sfsim.store.scratch import Scratch; (s := Scratch()).table_name(); os._exit(1)"
    subprocess.run([sys.executable, "-c", killed], env=os.environ | {"TMPDIR": str(tmp_path)}, check=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("sfsim.store.scratch._SECONDS_TO_LOCK", -1)
    (left,) = tmp_path.iterdir()
    with Org(NOW) as first, Org(NOW) as second:
        for org in (first, second):
            org.database.store.scratch.table_name()
        assert not left.exists() and len(list(tmp_path.iterdir())) == 2
    assert not list(tmp_path.iterdir())


def test_files_may_be_larger_than_duckdbs_share_of_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("sfsim.store.scratch._MEMORY_MB", 48)
    monkeypatch.setattr("sfsim.store.scratch._MB_PER_COLUMN", 0)
    org, content = Org(NOW), os.urandom(4_000_000)
    (parent,) = org.insert("Account", [{"Name": "Holder"}])
    org.insert("Attachment", [{"Name": "Scan", "ParentId": parent, "Body": content}] * 20)
    org.save(path := tmp_path / "org.duckdb")
    assert column(Org.open(path), "SELECT Body FROM Attachment", "Body") == [content] * 20
