"""Apex that does not compile, or names a class that the org lacks, stops only the runs that reach it."""

import pytest
from support import NOW, write_files

from sfsim import InputError, Org, Unsupported
from sfsim.release.errors import project_errors

GOOD = "public class Good { public static Integer one() { return 1; } }"


@pytest.fixture
def org_of(tmp_path):
    def make(**files):
        named = {
            f"{name}.{'trigger' if text.startswith('trigger') else 'cls'}": text
            for name, text in files.items()
        }
        org = Org(now=NOW)
        org.deploy(write_files(tmp_path / "project", {"Good.cls": GOOD, **named}), accept_errors=True)
        org.save(tmp_path / "org.duckdb")  # what stops a run must not depend on the deployment's own checking
        return Org.open(tmp_path / "org.duckdb")

    return make


def value(org, expression):
    return org.execute(f"System.debug({expression});").debug[0]


def stop(org, statement):
    """No catch block may take it."""
    with pytest.raises(Unsupported) as raised:
        org.execute(f"try {{ {statement}; }} catch (Exception e) {{ }}")
    return raised.value


def errors(org):
    return [(each.file.rpartition("/")[2], each.line) for each in project_errors(org.database.store)]


def test_a_statement_with_a_typo_stops_only_the_run_that_reaches_it(org_of):
    org = org_of(
        C="""public class C { public static Integer f(Boolean bad) {
            if (bad) { Integer n = Good.oen(), m = 2; return n + m; }
            return 7; } }"""
    )
    assert errors(org) == [("C.cls", 2)]
    assert value(org, "C.f(false)") == "7"
    found = stop(org, "C.f(true)")
    assert (found.line, found.fix) == (2, "did you mean one?")
    assert "C does not compile: Method does not exist" in found.cause


def test_a_syntax_error_in_a_method_costs_only_that_method(org_of):
    org = org_of(
        C="""public class C { public static Integer good() { return 1; }
            public static Integer bad() { Integer n = 1 return n; } }"""
    )
    assert errors(org) == [("C.cls", 2)]
    assert value(org, "C.good()") == "1"
    assert "expected ';'" in stop(org, "C.bad()").cause


@pytest.mark.parametrize(
    "text", ["public class C { void f( }", "public class C { String s = 'open; }", "public class D { }", ""]
)
def test_the_callers_of_an_unreadable_class_have_no_errors(text, org_of):
    org = org_of(
        C=text,
        Caller="""public class Caller { C.Part kept; public static Integer f(Boolean bad) {
            if (bad) { for (C.Part each : C.parts) { each.size += new C(1).total(); } }
            return Good.one(); } }""",
    )
    assert {file for file, _ in errors(org)} == {"C.cls"}
    assert value(org, "Caller.f(false)") == "1"
    for use in ("Caller.f(true)", "Type.forName('C')", "Type.forName('C.Part')"):
        assert stop(org, use).file.endswith("C.cls")


@pytest.mark.parametrize(
    ("members", "use"),
    [
        ("public static Strng kept;", "Object o = C.kept"),
        ("public static void f(Strng text) {}", "C.f('a')"),
        ("public static void f(Strng text) {} public static void f(Object other) {}", "C.f('a')"),
        ("public static void f() {} public static void f() {}", "C.f()"),
        ("public static void f() { Strng text = 'a'; }", "C.f()"),
        ("public static void f() { try { Good.one(); } catch (DmlExcepton e) {} }", "C.f()"),
        ("public static void f() { for (Account a : new List<Account>()) {} a.clear(); }", "C.f()"),
        ("public static Boolean f(Object o) { return o instanceof Godo; }", "C.f(new Good())"),
        ("public class D implements Comparable {}", "new C.D()"),
        (
            """public virtual class A { public virtual void f(String text) {} }
            public class B extends A { public override void f(Strng text) {} }""",
            "C.A a = new C.B(); a.f('a')",
        ),
    ],
)
def test_an_error_stops_what_it_could_change(members, use, org_of):
    org = org_of(C=f"public class C {{ public static Integer other() {{ return 2; }} {members} }}")
    assert len(errors(org)) == 1
    assert value(org, "C.other()") == "2"
    assert "C does not compile" in stop(org, use).cause


def test_a_class_from_elsewhere_is_no_error(org_of):
    org = org_of(
        C="""public class C {
            public class Handler extends BaseHandler { public override void run() { records.clear(); } }
            public class Step implements BaseStep {}
            public static String f(Logger logger) { return 'logger'; }
            public static String f(Object other) { return 'other'; }
            public static String g(String text) { return 'text'; }
            public static String g(Object other) { return 'other'; }
            public static String withNull() { Logger none; return g(none); }
            public static Boolean isStep(Object o) { return o instanceof BaseStep; }
            public static Boolean isJob(Object o) { return o instanceof Queueable; }
            public static void log() { Logger.Level level = Logger.DEFAULT_LEVEL; } }"""
    )
    assert errors(org) == []
    assert value(org, "C.f('a')") == "other"
    assert value(org, "'' + C.isStep(new C.Step()) + C.isStep(new Good())") == "truefalse"
    assert value(org, "Type.forName('Unheard')") == "null"
    assert [each.title for each in org.database.store.reached.take()] == ["absent class Unheard"]
    for use in (
        "C.log()",
        "C.withNull()",
        "Type.forName('Logger')",
        "new C.Handler()",
        "C.isJob(new C.Step())",
    ):
        assert "is not in this org" in stop(org, use).cause


def test_a_job_whose_superclass_is_missing_says_so(org_of):
    with pytest.raises(Unsupported, match="BaseBatch is not in this org"):
        org_of(Job="public class Job extends BaseBatch {}").run_batch("Job")


def test_code_that_the_platform_refuses_stops_the_run_that_reaches_it(org_of):
    org = org_of(C="public class C { public static Integer f() { Integer limit = 2; return limit; } }")
    assert errors(org) == [("C.cls", 1)]
    with pytest.raises(Unsupported, match="Identifier name is reserved"):
        value(org, "C.f()")


@pytest.mark.parametrize(
    "text",
    [
        "trigger T on Account (before insert) { if (false) { Good.oen(); } }",
        "trigger T on Account (before insert) { Integer n = ; }",
        "trigger T on Account (before insert) { String s = 'open; }",
        "trigger T on Acount (before insert) { }",
        "trigger T on Account (befor insert) { }",
        "trigger T on Account (before insert) { Dispatcher.run(); }",
    ],
)
def test_a_trigger_that_cannot_run_stops_saves_unless_it_is_left_out(text, org_of):
    org = org_of(T=text)
    stop(org, "insert new Account(Name = 'a')")
    org.execute("insert new Contact(LastName = 'a');")
    org.configure(leave_out=["T"])
    org.execute("insert new Account(Name = 'a');")
    assert [each.title for each in org.database.store.reached.take()] == ["Apex trigger T"]


def test_a_deployment_mends_a_trigger_and_refuses_only_new_errors(org_of, tmp_path):
    org = org_of(T="trigger T on Account (before insert) { Good.oen(); }", C="public class C { Strng s; }")
    mended = {"T.trigger": "trigger T on Account (before insert) { Trigger.new[0].Site = 'set'; }"}
    org.deploy(write_files(tmp_path / "mended", mended), strict=True)
    org.execute("insert new Account(Name = 'a');")
    assert org.query("SELECT Site FROM Account")[0]["Site"] == "set"
    assert errors(org) == [("C.cls", 1)]
    with pytest.raises(InputError, match="Invalid type: Intger"):
        org.deploy(write_files(tmp_path / "worse", {"D.cls": "public class D { Intger n; }"}))
    with pytest.raises(InputError, match="Invalid type: Elsewhere"):
        org.deploy(
            write_files(tmp_path / "strict", {"D.cls": "public class D { Elsewhere e; }"}), strict=True
        )


def test_the_tests_of_an_unreadable_class_do_not_vanish(org_of):
    org = org_of(
        Stale="@IsTest class Stale { @IsTest static void first() {} static testMethod void second() { ",
        Sound="@IsTest class Sound { @IsTest static void passes() { Assert.areEqual(1, Good.one()); } }",
    )
    outcomes = {each.name: each.outcome for each in org.run_tests()}
    assert outcomes == {"Stale.first": "unsupported", "Stale.second": "unsupported", "Sound.passes": "passed"}
    chosen = org.run_tests(only=["Stale.hidden", "Sound.passes"])
    assert [(each.name, each.outcome) for each in chosen] == [
        ("Stale.hidden", "unsupported"),
        ("Sound.passes", "passed"),
    ]
