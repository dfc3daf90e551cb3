"""CPU, heap and stack depth, and the lines that get the blame."""

from contextlib import nullcontext

import pytest
from support import NOW, add_accounts, write_files

from sfsim import Org, PlatformError
from sfsim.apex.runtime.runtime import Runtime
from sfsim.limits.table import Limit

DEAR = {"statement_us": 100}  # so that the CPU limit comes soon
TOO_DEEP = "Maximum stack depth reached: 1001"


def failure_of(org, script):
    with pytest.raises(PlatformError) as caught:
        org.execute(f"try {{ {script} }} catch (Exception e) {{}}")
    return str(caught.value)


@pytest.mark.parametrize(
    "script",
    [
        "while (true) {}",
        "do { continue; } while (true);",
        "for (;;) { try { Integer x = 1 / 0; } catch (Exception e) {} }",
        "for (Integer n : new Endless()) {}",
        "new Endless().branch(60);",
    ],
)
def test_endless_work_ends_at_the_cpu_limit(script, tmp_path):
    endless = """public class Endless implements Iterable<Integer>, Iterator<Integer> {
        public Iterator<Integer> iterator() { return this; }
        public Boolean hasNext() { return true; }
        public Integer next() { return 1; }
        public void branch(Integer n) { if (n > 0) { branch(n - 1); branch(n - 1); } }
    }"""
    org = Org(now=NOW, costs=DEAR)
    org.deploy(write_files(tmp_path, {"Endless.cls": endless}))
    assert failure_of(org, script) == "Apex CPU time limit exceeded"


@pytest.mark.parametrize(
    ("member", "use"),
    [
        ("public void f() { f(); }", "r.f();"),
        ("public Integer p { get { return new R().p; } }", "Integer i = r.p;"),
        ("public Integer p { set { new R().p = value; } }", "r.p = 1;"),
        ("R other = new R();", ""),
        ("public R() { this(1); } R(Integer n) { new R(); }", ""),
        ("public Boolean equals(Object o) { return this == new R(); }", "Boolean b = r == new R();"),
        ("public Integer hashCode() { return new Set<R>{this}.size(); }", "r.hashCode();"),
        ("public override String toString() { return '' + new List<R>{this}; }", "System.debug(r);"),
        ("public void compare() { new List<R>{this, this}.sort(); }", "r.compare();"),
        ("", "List<Object> a = new List<Object>(); a.add(a); a.hashCode();"),
        (
            "",
            "List<Object> a = new List<Object>(), b = a.clone(); a.add(a); b.add(b); Boolean same = a == b;",
        ),
    ],
)
def test_endless_recursion_ends_at_the_stack_limit(member, use, tmp_path):
    compare = "compare();" if "compare()" in member else ""
    text = f"""public class R implements Comparable {{
        public Integer compareTo(Object o) {{ {compare} return 0; }}
        {member}
    }}"""
    org = Org(now=NOW)
    org.deploy(write_files(tmp_path, {"R.cls": text}))
    assert failure_of(org, f"R r = new R(); {use}") == TOO_DEEP


def test_recursion_within_the_limit_runs():
    script = "Integer depth(Integer n) { return n == 0 ? 0 : 1 + depth(n - 1); } System.debug(depth(990));"
    assert Org(now=NOW).execute(script).debug == ["990"]


@pytest.mark.parametrize(
    "script",
    [
        "String s = 'x'; while (true) s += s;",
        "List<Integer> a = new List<Integer>{1}; while (true) a.addAll(a.clone());",
        "List<String> a = new List<String>(); for (Integer i = 0; ; i++) a.add('x'.repeat(1000) + i);",
        "Set<String> a = new Set<String>(); while (a.size() < 70000) a.add('x'.repeat(150) + a.size());",
        "List<Account> all1 = [SELECT Description FROM Account];",
    ],
)
def test_what_is_kept_ends_at_the_heap_limit(script):
    org = Org(now=NOW)
    if "SELECT" in script:
        org.insert("Account", [{"Name": "a", "Description": f"{n:x<30000}"} for n in range(400)])
    assert failure_of(org, script).startswith("Apex heap size too large")


@pytest.mark.parametrize("append", ["file += line", "file = file + line + i"])
def test_text_that_is_built_line_by_line_is_seldom_measured(append, monkeypatch):
    measure, calls = Runtime.measure_heap, []
    monkeypatch.setattr(Runtime, "measure_heap", lambda *args: calls.append(1) or measure(*args))
    script = f"String file = '', line = 'x'.repeat(500); for (Integer i = 0; i < 2000; i++) {append};"
    assert Org(now=NOW).execute(script).usage.used(Limit.HEAP_BYTES) > 1_000_000
    assert len(calls) < 50


@pytest.mark.parametrize("step", ["file += line;", "kept.add(file); file += 'y';"])
def test_text_that_is_built_line_by_line_ends_at_the_heap_limit(step):
    start = "String line = 'x'.repeat(100000), file = line; List<String> kept = new List<String>();"
    script = f"{start} for (Integer i = 0; i < 3000; i++) {{ {step} }}"
    assert failure_of(Org(now=NOW), script).startswith("Apex heap size too large")


@pytest.mark.parametrize("length, rounds", [(100_000, 70), (1_000_000, 7), (3_500_000, 1)])
def test_old_values_of_a_text_count_if_they_are_kept(length, rounds):
    start = f"String file = 'x'.repeat({length}); List<String> kept = new List<String>();"
    script = f"{start} for (Integer i = 0; i < {rounds}; i++) {{ kept.add(file); file += 'y'; }}"
    assert failure_of(Org(now=NOW, release=60), script).startswith("Apex heap size too large")


def test_what_is_let_go_does_not_count():
    script = """
        for (Integer i = 0; i < 100; i++) { String s = 'x'.repeat(1000000) + i; s = null; }
        System.debug(Limits.getHeapSize() < 1000);
    """
    assert Org(now=NOW).execute(script).debug == ["true"]


def test_the_cpu_time_that_code_reads_is_the_one_enforced():
    org = Org(now=NOW, costs=DEAR)
    trace = org.execute("while (Limits.getCpuTime() < 9990) {}")
    assert 9_990 <= trace.usage.used(Limit.CPU_MS) <= 10_000


def test_a_failed_chunk_names_the_lines_that_spent_the_limit(tmp_path):
    job = """public class Touch implements Database.Batchable<SObject> {
        public Database.QueryLocator start(Database.BatchableContext c) {
            return Database.getQueryLocator('SELECT Id FROM Account');
        }
        public void execute(Database.BatchableContext c, List<SObject> scope) {
            for (Integer i = 0; i < 10000; i++) {}
            update scope;
        }
        public void finish(Database.BatchableContext c) {}
    }"""
    trigger = """trigger Slow on Account (before update) {
        for (Account a : Trigger.new)
            for (Integer i = 0; i < 5000; i++) {}
    }"""
    org = Org(now=NOW, costs=DEAR)
    org.deploy(write_files(tmp_path, {"Touch.cls": job, "Slow.trigger": trigger}))
    add_accounts(org, 200)
    assert org.run_batch("Touch").first_error == "Apex CPU time limit exceeded"
    [chunk] = [trace for trace in org.trace.transactions if trace.failure]
    assert chunk.failure.stack == "Trigger.Slow: line 3, column 1\nClass.Touch.execute: line 7, column 1"
    assert [place for place, _ in chunk.usage.places(Limit.CPU_MS)[:2]] == [("Slow", 3), ("Touch.execute", 6)]


def test_only_exceptions_that_lose_work_count_as_swallowed():
    script = """
        try { Integer.valueOf('x'); } catch (TypeException e) {}
        try { Account a = [SELECT Id FROM Account]; } catch (QueryException e) {}
        try { Database.query('SELECT Nope__c FROM Account'); } catch (QueryException e) {}
        for (Integer i = 0; i < 3; i++) try { String s; s.length(); } catch (Exception e) {}
    """
    caught = Org(now=NOW).execute(script).caught
    assert [each.apex_type for each in caught] == ["System.QueryException", "System.NullPointerException"]


@pytest.mark.parametrize(
    "statement",
    [
        "Profile p = [SELECT Id FROM Profile];",
        "Database.query('SELECT Id FROM Account WHERE Name = :absent');",
        "new Account(Id = UserInfo.getUserId());",
        "'abc'.substring(5);",
        "Messaging.reserveSingleEmailCapacity(5001);",
        "Messaging.sendEmail(new List<Messaging.Email>{new Messaging.SingleEmailMessage()}, false);",
    ],
)
def test_other_ways_to_go_on_without_the_work(statement):
    assert len(Org(now=NOW).execute(f"try {{ {statement} }} catch (Exception e) {{}}").caught) == 1


def test_an_aura_exception_is_a_limit_outside_tests(tmp_path):  # reported
    body = "try { throw new AuraHandledException('No'); } catch (Exception e) {}"
    org = Org(now=NOW)
    with pytest.raises(PlatformError, match="Can only throw this exception type from VisualForce or Aura"):
        org.execute(body)
    (tmp_path / "T.cls").write_text(f"@IsTest class T {{ @IsTest static void run() {{ {body} }} }}")
    org.deploy(tmp_path)
    assert [result.message for result in org.run_tests()] == [""]


def test_finally_runs_while_the_caller_handles_an_error_of_its_own():
    try:
        raise KeyError
    except KeyError:
        assert Org(now=NOW).execute("try {} finally { System.debug(1); }").debug == ["1"]


def test_an_org_opens_10000_cursors_a_day():  # documented; that failed transactions count is assumed
    org = Org(now=NOW, costs={"query_us": 0, "query_wait_us": 0})
    open_one = "Database.getCursor('SELECT Id FROM User');"
    used = "System.debug(OrgLimits.getMap().get('{}').getValue());"
    with pytest.raises(PlatformError, match="Assertion Failed"):
        org.execute(f"for (Integer i = 0; i < 9999; i++) {open_one} Assert.fail();")
    figures = used.format("DailyApexCursorLimit") + used.format("DailyApexCursorRowsLimit")
    assert org.execute(open_one + figures).debug == ["10000", "20000"]
    assert failure_of(org, open_one) == "DailyApexCursorLimit exceeded"
    org.advance("25h")
    assert org.execute(open_one + figures).debug == ["1", "2"]


def test_a_locator_pays_for_its_subqueries_and_their_rows():  # documented of any query
    org = Org(now=NOW)
    [account] = add_accounts(org, 1)
    org.insert("Contact", [{"LastName": "a", "AccountId": account}] * 3)
    script = "for (SObject a : Database.getQueryLocator('SELECT (SELECT Id FROM Contacts) FROM Account')) {}"
    usage = org.execute(script).usage
    assert (usage.used(Limit.SUBQUERIES), usage.used(Limit.QUERY_ROWS)) == (1, 4)


LONG_ROWS = "SELECT Description FROM Account"


@pytest.fixture(scope="module")
def twelve_megabytes():
    """Every row has the very same text, as generated data can."""
    org = Org(now=NOW)
    add_accounts(org, 400, Description="x" * 30_000)
    return org


@pytest.mark.parametrize(
    "script",
    [
        f"kept.add([{LONG_ROWS}]);",
        f"kept.add(Database.query('{LONG_ROWS}'));",
        f"for (Integer i = 0; i < 400; i++) if (Math.mod(i, 5) == 0) kept.add([{LONG_ROWS} LIMIT 5]);",
        f"for (Account a : [{LONG_ROWS}]) kept.add(a);",
        f"for (Account a : [{LONG_ROWS}]) kept.add(a.Description);",
        f"for (List<Account> page : [{LONG_ROWS}]) {{ kept.addAll(page); page.clear(); }}",
        f"for (Account a : Database.query('{LONG_ROWS}')) kept.add(a);",
        f"for (SObject a : Database.getQueryLocator('{LONG_ROWS}')) kept.add(a);",
        f"Iterator<SObject> i = Database.getQueryLocator('{LONG_ROWS}').iterator();"
        "while (i.hasNext()) kept.add(i.next());",
        f"kept.add(Database.getCursor('{LONG_ROWS}').fetch(0, 400));",
        f"kept.add(Database.getPaginationCursor('{LONG_ROWS}').fetchPage(0, 400));",
        "List<String> one = new List<String>{'x'.repeat(999999)};"
        "while (kept.size() < 12) kept.add(String.valueOf(one));",
        "String s = 'x'.repeat(999999); while (kept.size() < 12) kept.add(s.capitalize());",
    ],
)
def test_rows_and_text_count_on_the_heap_however_they_came(script, twelve_megabytes):
    script = "List<Object> kept = new List<Object>();" + script
    assert failure_of(twelve_megabytes, script).startswith("Apex heap size too large")


@pytest.mark.parametrize(
    "script",
    [
        f"for (Account a : [{LONG_ROWS}]) n++;",
        f"for (List<Account> page : [{LONG_ROWS}]) n += page.size();",
        f"for (Account a : Database.query('{LONG_ROWS}')) n++;",
        f"for (List<Account> page : Database.query('{LONG_ROWS}')) n += page.size();",
        f"Database.QueryLocatorIterator i = Database.getQueryLocator('{LONG_ROWS}').iterator();"
        "for (; i.hasNext(); n++) i.next();",
    ],
)
def test_a_soql_for_loop_saves_heap(script, twelve_megabytes):  # documented
    script = f"Integer n = 0; {script} Limits.getHeapSize(); System.debug(n);"
    assert twelve_megabytes.execute(script).debug == ["400"]


@pytest.mark.parametrize("rows", ["[{}]", "Database.query('{}')"])
def test_a_for_loop_cannot_page_through_groups(rows):  # documented: "SOQL For Loops"
    org = Org(now=NOW)
    add_accounts(org, 2001)
    loop = f"for (AggregateResult each : {rows}) {{{{}}}}"
    org.execute(loop.format("SELECT Name FROM Account GROUP BY Name LIMIT 2000"))
    with pytest.raises(PlatformError, match="does not support queryMore"):
        org.execute(loop.format("SELECT Name FROM Account GROUP BY Name"))


def test_a_scope_of_objects_counts_on_the_heap(tmp_path):
    job = """public class Lazy implements Database.Batchable<Lazy>, Iterable<Lazy>, Iterator<Lazy> {
        Integer left = 13;
        String text;
        public Iterator<Lazy> iterator() { return this; }
        public Boolean hasNext() { return left-- > 0; }
        public Lazy next() { Lazy made = new Lazy(); made.text = 'x'.repeat(2000000); return made; }
        public Iterable<Lazy> start(Database.BatchableContext c) { return this; }
        public void execute(Database.BatchableContext c, List<Lazy> scope) {}
        public void finish(Database.BatchableContext c) {}
    }"""
    org = Org(now=NOW)
    org.deploy(write_files(tmp_path, {"Lazy.cls": job}))
    assert org.run_batch("Lazy", size=10).ok
    assert org.run_batch("Lazy").first_error.startswith("Apex heap size too large")


@pytest.mark.parametrize(
    ("source", "use", "fails"),
    [
        ("Database.getQueryLocator([{}])", "List<Contact> all1 = a.Contacts;", True),
        ("Database.getQueryLocator([{}])", "for (Contact each : a.Contacts) {}", False),
        ("[{}]", "List<Contact> all1 = a.Contacts;", False),
    ],
)
def test_many_children_in_a_locators_scope_need_a_for_loop(source, use, fails, tmp_path):
    """That a locator pages its children is reported; that it fails as a SOQL for loop does, assumed."""
    job = f"""public class Family implements Database.Batchable<SObject> {{
        public Iterable<SObject> start(Database.BatchableContext c) {{
            return {source.format("SELECT (SELECT Id FROM Contacts) FROM Account")};
        }}
        public void execute(Database.BatchableContext c, List<Account> scope) {{
            for (Account a : scope) {{ {use} }}
        }}
        public void finish(Database.BatchableContext c) {{}}
    }}"""
    org = Org(now=NOW)
    org.deploy(write_files(tmp_path, {"Family.cls": job}))
    org.insert("Contact", [{"LastName": "a", "AccountId": add_accounts(org, 1)[0]}] * 250)
    refusal = "Aggregate query has too many rows for direct assignment, use FOR loop"
    assert org.run_batch("Family").first_error == (refusal if fails else None)


@pytest.mark.parametrize(("count", "fits"), [(100, True), (200, False)])
def test_each_record_of_a_trigger_has_its_own_long_text(count, fits, tmp_path):
    """Old and new records of 30,000 characters each: 6 MB, and 12 MB."""
    org = Org(now=NOW)
    rows = [{"Id": each, "Name": "b"} for each in add_accounts(org, count, Description="x" * 30_000)]
    org.deploy(write_files(tmp_path, {"Idle.trigger": "trigger Idle on Account (before update) {}"}))
    with nullcontext() if fits else pytest.raises(PlatformError, match="Apex heap size too large"):
        org.update("Account", rows)
    assert org.query("SELECT COUNT() FROM Account WHERE Name = 'b'") == (count if fits else 0)


@pytest.mark.parametrize(
    "loop",
    [
        "while (System.currentTimeMillis() - start < 8000) {}",
        "Long t; do { t = Datetime.now().getTime(); } while (t < start + 8000);",
        "while (true) { if (Limits.getCpuTime() >= 8000) break; }",
    ],
)
def test_a_loop_that_waits_for_the_clock_spends_that_cpu_time(loop):
    script = f"Long start = System.currentTimeMillis(); {loop}"
    Org(now=NOW).execute(f"{script} Assert.areEqual(80, Limits.getCpuTime() / 100);")
    assert "CPU time" in failure_of(Org(now=NOW), script.replace("8000", "11000"))


def test_a_loop_that_reads_the_clock_as_it_counts_is_not_waiting():
    loop = "Long t; for (Integer i = 0; i < 1000; i = i + 1) { t = System.currentTimeMillis(); }"
    Org(now=NOW).execute(f"{loop} Assert.isTrue(Limits.getCpuTime() < 100);")


@pytest.mark.parametrize(("version", "errors"), [(41, 0), (42, 1)])
def test_unreachable_statements_are_refused_from_api_42(tmp_path, sfsim, version, errors):  # reported
    meta = f"<ApexClass><apiVersion>{version}.0</apiVersion></ApexClass>"
    source = "class T { Object f() { throw new NoAccessException(); return null; } }"
    write_files(tmp_path / "old", {"T.cls": f"public {source}", "T.cls-meta.xml": meta})
    assert len(sfsim("init", "--project", "old", "--json").json["errors"]) == errors
