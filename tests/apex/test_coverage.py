"""Line coverage, and the work in a job's class. A comment at the end of a line says what to expect."""

from pathlib import Path

import pytest
from support import NOW, add_accounts, write_files

from sfsim import Org
from sfsim.apex.coverage import Coverage
from sfsim.check.work import WorkFinder
from sfsim.limits.table import Limit

SUBJECT = """public class Subject {
    static Integer calls = 0; // ran
    String unset;
    public String plain { get; set; }
    public static String pick(Integer n) { // ran
        String text;
        System.debug(n > 0 ?
            text : text);
        calls++; calls++; // ran
        text = 'a' + // ran
            'b';
        text = text // ran
            .toUpperCase(); // ran
        if (n == 1) { // ran
            text = n > 0 // ran
                ? text.left(1) // ran
                : text.right(1); // missed
        } else if (n == 2) { // missed
            return null; // missed
        } else {
            throw new DmlException(); // missed
        }
        try {
            for (Integer i = 0; i < 2; i++) { // ran
                calls++; // ran
            }
        } catch (Exception e) { // missed
            calls--; // missed
        }
        switch on n { // ran
            when 0 { // missed
            }
            when 1 { // ran
            }
            when else {
            }
        }
        return text; // ran
    }
    class Unused {
        void never() { // missed
            calls = 0; // missed
        }
    }
}"""
TRIGGER = """trigger Subject on Account (before insert) {
    for (Account each : Trigger.new) { // ran
        if (each.Name == null) // ran
            each.Name = 'x'; // missed
    }
}"""
TEST = """@IsTest class Checks {
    @IsTest static void one() { Assert.areEqual('A', Subject.pick(1)); insert new Account(Name = 'a'); }
}"""
JOB = """public class Job extends Base implements Database.Batchable<SObject> {
    public Database.QueryLocator start(Database.BatchableContext c) {
        return Database.getQueryLocator(
            [SELECT Name FROM Account]);
    }
    public void execute(Database.BatchableContext c, List<Account> scope) {
        try {
            for (Database.SaveResult result : Database.update(scope, false)) {
                if (!result.isSuccess()) { insert new Task(); }
            }
        } catch (Exception e) {
            log();
            System.enqueueJob(null);
        }
        update new List<Contact>(); // save
        Integer n = scope.isEmpty() ? [SELECT COUNT() FROM Lead] : 0; // query
        if (Test.isRunningTest()) { delete scope; }
        if (scope.isEmpty()) { rare(); }
    }
    public void finish(Database.BatchableContext c) { Database.query('SELECT Id FROM Lead'); }
    void log() { insert new Task(); }
    protected override void replaced() {}
    void rare() {
        new Http().send(new HttpRequest()); // callout
        later(); // enqueue
        Approval.process(null); // code that sfsim cannot run
        replaced();
        inherited();
    }
    @future static void later() {}
    public static void launch() { Database.executeBatch(new Job()); }
}"""
BASE = """public virtual class Base {
    protected virtual void replaced() { insert new Task(); }
    protected void inherited() { Database.queryWithBinds('', null, AccessLevel.USER_MODE); } // query
}"""


def noted(text):
    return {n: line.partition("// ")[2] for n, line in enumerate(text.splitlines(), 1) if "// " in line}


def expected(text):
    notes = {"covered": "ran", "uncovered": "missed"}
    return {key: [n for n, note in noted(text).items() if note == word] for key, word in notes.items()}


@pytest.fixture
def project(sfsim):
    files = {"classes/Subject.cls": SUBJECT, "classes/Checks.cls": TEST, "triggers/Subject.trigger": TRIGGER}
    return str(write_files(Path("project"), files))


def test_lines_count_as_the_guide_says(sfsim, project):
    """Documented: Apex Developer Guide, "Testing and Code Coverage". Headings are assumed."""
    write_files(Path("other"), {"Other.trigger": "trigger Other on Lead (before insert) { Integer n = 1; }"})
    result = sfsim("test", project, "--project", "other", "--coverage", "--json")
    assert result.json["coverage"] == {"Subject": expected(SUBJECT), "Trigger.Subject": expected(TRIGGER)}
    assert "coverage" not in sfsim("test", project, "--json").json


def test_the_table_and_lcov(sfsim, project):
    Path(".git").mkdir()
    for _ in range(2):
        result = sfsim("test", project, "--lcov", "lcov.info")
    assert result.status == 0
    assert "Coverage: 61%, 16 of 26 lines. Production requires 75%." in result.prose
    assert "17-21, 27-28, 31, 41-42" in result.prose
    record = "SF:project/triggers/Subject.trigger\nDA:2,1\nDA:3,1\nDA:4,0\nLF:3\nLH:2\nend_of_record\n"
    assert record in Path("lcov.info").read_text()


def test_lcov_replaces_no_other_file(sfsim, project):
    assert sfsim("test", project, "--lcov", "project/classes/Subject.cls").status == 2
    assert Path("project/classes/Subject.cls").read_text() == SUBJECT


def test_the_work_that_a_job_missed(tmp_path):
    org = Org(now=NOW)
    org.deploy(write_files(tmp_path, {"Job.cls": JOB, "Base.cls": BASE}))
    add_accounts(org, 2)
    watched, coverage = org.fork(), Coverage()
    plain = org.run_batch("Job")  # so the methods have been compiled without marks
    watched.observe(coverage)
    marked = watched.run_batch("Job")
    work = WorkFinder(watched.apex.machine.program.find("Job").info, is_scheduled=False).required(())
    missed = sorted({each.mark for each in work} - coverage.marks)
    assert [(line, kind) for _, line, kind in missed] == [*noted(BASE).items(), *noted(JOB).items()]
    assert [each.usage for each in marked.transactions] == [each.usage for each in plain.transactions]


def test_a_short_loop_is_charged_for_its_own_steps():
    script = """Integer total = 0;
        for (Integer round = 0; round < 50; round++) {
            for (Integer n = 0; n < 50; n++) { total += n; }
            Integer leads = [SELECT COUNT() FROM Lead];
        }"""
    org = Org(now=NOW, costs={"statement_us": 1000})
    org.execute(script)
    by_line = {line: used for (_, line), used in org.trace.transactions[-1].usage.places(Limit.CPU_MS)}
    assert by_line[3] > 10 * by_line[4]
