"""Literals and escapes are documented (Apex Developer Guide, "Primitive Data Types")."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import NOW, org_with

from sfsim import Org
from sfsim.packages import Batchable, Package, Schedulable

DAILY = "0 0 1 * * ?"


class Job(Schedulable, Batchable):
    def __init__(self, *args):
        self.args = args

    def on_schedule(self, txn):
        pass

    def start(self, txn):
        return []

    def execute(self, txn, scope):
        pass


@pytest.mark.parametrize(
    ("value", "apex"),
    [
        (None, "null"),
        (True, "true"),
        (-30, "-30"),
        (2**31, "2147483648L"),
        (Decimal("1.50"), "1.50"),
        (Decimal("1E+3"), "Decimal.valueOf('1000')"),
        (0.5, "Double.valueOf('0.5')"),
        ("it's a\\b\n", r"'it\'s a\\b\n'"),
        ("é😀", r"'\u00e9\ud83d\ude00'"),
        (date(2027, 2, 1), "Date.newInstance(2027, 2, 1)"),
        (datetime(2027, 2, 1, 3, 4, 5, tzinfo=UTC), "Datetime.newInstanceGmt(2027, 2, 1, 3, 4, 5)"),
        (datetime(1970, 1, 1, 0, 0, 1, 500_000, tzinfo=UTC), "Datetime.newInstance(1500L)"),
    ],
)
def test_arguments_become_apex_literals(value, apex):
    org = org_with(Job)
    org.schedule("A", DAILY, "Job", value)
    assert f"System.schedule('A', '{DAILY}', new Job({apex}));" in org.schedule_scripts()[1].text


@pytest.mark.parametrize("value", [["a list"], float("nan"), 2**63, datetime(2027, 1, 1)])
def test_a_call_that_is_not_known_is_left_to_the_operator(value):
    org = org_with(Job)
    org.schedule("A", DAILY, "Job", value)
    script = org.schedule_scripts()[1]
    assert "System.schedule(" not in script.text
    assert "NOT SCHEDULED: A" in script.text
    assert len(script.by_hand) == 1


def test_a_plan_covers_every_kind_of_schedule_by_name():
    package = Package("jobs", classes=[Job], namespace="acme")
    org = Org(NOW, packages=[package])
    with org.transaction() as txn:
        txn.schedule_batch(Job(), "Later", 5, 50)
    org.schedule("Once", "0 0 1 5 1 ? 2027", "Job")
    org.pause(org.schedule("Paused", DAILY, "Job"))
    abort, reschedule = org.plan_deployment(package).scripts
    assert re.search(r"'Later',\s+'Once',\s+'Paused'", abort.text)
    assert "08e" not in abort.text + reschedule.text
    assert reschedule.by_hand == ["Later: start acme.Job again with System.scheduleBatch, at size 50"]
    assert re.search(r"try \{\s+System.schedule\('Once'", reschedule.text)
    assert f"System.pauseJobById(System.schedule('Paused', '{DAILY}', new acme.Job()));" in reschedule.text


def test_each_user_gets_scripts_of_their_own_that_stay_within_limits():
    org = org_with(Job)
    org.create_user("ops@acme.example", timezone="Europe/Berlin")
    org.schedule("Theirs", DAILY, "Job", user="ops@acme.example")
    for number in range(99):
        org.schedule(f"Job {number}", DAILY, "Job")
    _, theirs, *mine = org.schedule_scripts()
    assert "startsWithIgnoreCase('ops@acme.example.')" in theirs.text
    assert "assertEquals('Europe/Berlin'" in theirs.text
    assert [script.text.count("System.schedule(") for script in mine] == [40, 40, 19]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.sampled_from("'\\\n\r\u2028{}*/;u0a é"), max_size=12))
def test_text_stays_inside_its_quotes(text):
    def code(name):
        org = org_with(Job)
        org.schedule(f"A{name}", DAILY, "Job", name)
        return [re.sub(r"//.*|'(?:[ -&(-\[\]-~]|\\.)*'", "", each.text) for each in org.schedule_scripts()]

    assert code(text) == code("plain")


@pytest.mark.parametrize("planned", [True, False])
def test_the_abort_script_sees_a_batch_that_was_not_running_when_it_was_written(tmp_path, planned):
    (tmp_path / "Starter.cls").write_text(
        "public class Starter implements Schedulable {"
        " public void execute(SchedulableContext c) { Database.executeBatch(new Work()); } }"
    )
    (tmp_path / "Work.cls").write_text(
        "public class Work implements Database.Batchable<Integer> {"
        " public List<Integer> start(Database.BatchableContext c) { return new List<Integer>(); }"
        " public void execute(Database.BatchableContext c, List<Integer> scope) {}"
        " public void finish(Database.BatchableContext c) {} }"
    )
    org = Org(NOW)
    org.deploy(tmp_path)
    org.schedule("Nightly", DAILY, "Starter")
    abort = (org.plan_deployment(tmp_path).scripts if planned else org.schedule_scripts())[0].text
    org.execute("Database.executeBatch(new Work());")
    assert org.execute(abort).debug == ["Aborted: Nightly", "STILL BLOCKING: BatchApex Work"]
    org.execute(abort.replace("abortOtherJobs = false", "abortOtherJobs = true"))
    assert org.deploy(tmp_path).classes == ["Starter", "Work"]


@pytest.mark.parametrize(
    ("argument", "parameter", "why"),
    [("'a'", "Integer n", "Constructor not defined"), ("UserInfo.getUserId()", "String s", "only this org")],
)
def test_a_call_that_would_not_work_there_does_not_take_the_others_with_it(
    tmp_path, argument, parameter, why
):
    def write(parameter):
        (tmp_path / "S.cls").write_text(
            f"public class S implements Schedulable {{ public S() {{}} public S({parameter}) {{}}"
            " public void execute(SchedulableContext c) {} }"
        )

    org = Org(NOW)
    write("String s")
    org.deploy(tmp_path)
    org.execute(f"System.schedule('Odd', '{DAILY}', new S({argument}));")
    org.schedule("Plain", DAILY, "S")
    write(parameter)
    abort, reschedule = org.plan_deployment(tmp_path).scripts
    org.execute(abort.text)
    org.deploy(tmp_path)
    (said,) = org.execute(reschedule.text).debug
    assert said.startswith("NOT SCHEDULED: Odd") and why in said and why in reschedule.by_hand[0]
    assert [schedule.name for schedule in org.schedules()] == ["Plain"]
