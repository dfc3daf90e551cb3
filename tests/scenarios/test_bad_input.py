"""All of these are refused before anything runs."""

from pathlib import Path

import pytest

from sfsim import Org

HEAD = "org: {packages: [interest-manager]}\nsteps:\n  - advance: 1h\n"
RECALC = "FPMRuleRecalcBatch"


@pytest.fixture(autouse=True)
def nothing_runs(monkeypatch):
    monkeypatch.setattr(Org, "advance", lambda *_: pytest.fail("a step ran"))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("advnce: 1h", "did you mean advance?"),
        ("advance 1h", "a colon and a space"),
        ("{advance: 1h, abort: X}", "stand in one step"),
        ("{size: 5}", "starts with one of"),
        ("advance:", "advance is missing"),
        ("advance: 01:00", "is not a length of time"),
        *((f"advance: {length}", "may mean months or minutes") for length in ("1M", "1.5M", "1M15d")),
        ("advance: 7", "has no unit"),
        ("advance_to: tomorrow", "is not a time"),
        ("advance_to: 2027-01-04 00:30", "in the org's past"),
        (f"{{batch: {RECALC}, sise: 5}}", "did you mean size?"),
        (f"{{batch: {RECALC}, size: 0}}", "greater than 0"),
        (f"{{batch: {RECALC}, as: Nobody}}", "no user 'Nobody'"),
        (f"{{batch: {RECALC}, args: [1]}}", "too many"),
        ("batch: FPMRuleRecalc", f"did you mean {RECALC}?"),
        (f"{{schedule: N, class: {RECALC}, cron: 0 1 * * *}}", "0 0 1 * * ?"),
        (f"{{schedule: N, class: {RECALC}, cron: * 0 1 * * ?}}", "in quotes"),
        ("generate: interest-manger", "did you mean interest-manager?"),
        ("load: exports", "no file or folder"),
        ("script: none.apex", "no file or folder"),
        ("deploy: leandta", "did you mean leandata?"),
        ("deploy: ../none", "no file or folder"),
        ("schedules: none.yaml", "no file or folder"),
        ("schedules_from: uat", "no org named 'uat'"),
        ("{refresh: uat, kind: huge}", "unknown kind of sandbox"),
        ("settings: {sead: 1}", "did you mean seed?"),
        ("apex: Integer x = ;", "error"),
        ("apex: Acount a;", "Acount"),
        ("{insert: Lead, fields: {Emial: x}}", "did you mean Email?"),
        ("{insert: Lead, for: 1d}", "for goes with per"),
        ("{insert: Lead, per: 0s}", "a second or more"),
        ("{insert: Lead, count: 9999999999}", "more than 20,000,000"),
        ("fault: maintainance", "did you mean maintenance?"),
        ("fault: maintenance", "needs a duration"),
        ("{fault: abort, with: {jbo: X}}", "it takes job"),
        ("{fault: lock, records: SELECT Id FROM Acount}", "Acount"),
        ("{fault: maintenance, for: 1h, at: 2027-01-04 00:30}", "in the org's past"),
        ("expect: []", "at least 1"),
        ("expect: [{findng: storage}]", "did you mean finding?"),
        ("expect: [{finding: storge}]", "did you mean storage?"),
        ("expect: [{no_finding: storge}]", "did you mean storage?"),
        ("expect: [{finding: storage, count: 0}]", "no_finding"),
        ("expect: [{limit: querys, peak: 5}]", "did you mean queries?"),
        ("expect: [{limit: queries, peak: few}]", "is no amount"),
        ("expect: [{limit: queries, peak: 5, in: Nope}]", "no class named 'Nope'"),
        ("expect: [{job: Nope, failed: 0}]", "no class named 'Nope'"),
        (f"expect: [{{job: {RECALC}, faild: 0}}]", "did you mean failed?"),
        (f"expect: [{{job: {RECALC}, failed: }}]", "failed has no value"),
        (f"expect: [{{job: {RECALC}, failed: 5%}}]", "is a percentage"),
        (f"expect: [{{job: {RECALC}, status: Complete}}]", "did you mean Completed?"),
        (f"expect: [{{job: {RECALC}, failed: at least 0}}]", "always holds"),
        ("expect: [{limit: queries, peak: at least 0%}]", "always holds"),
        ("expect: [{query: SELECT Id, Name FROM Lead, count: 0}]", "holds a comma in quotes"),
        ("""expect: [{query: "SELECT MAX(Id) FROM Lead WHERE City = 'group by'", count: 1}]""", "totals"),
        ("apex: >\n      // check\n      System.assert(false);", "comment would hide the code"),
        ("expect: [{error: ''}]", "at least 1 character"),
        ("expect: [{query: SELECT Id FROM Lead}]", "one of count, value and rows"),
        ("expect: [{query: SELECT Nme FROM Lead, count: 0}]", "Nme"),
        ("expect: [{query: SELECT COUNT(Id) FROM Lead, count: 1}]", "one row of totals"),
        ("expect: [{query: SELECT Name FROM Lead, rows: [{Nam: x}]}]", "did you mean Name?"),
        ("expect: [{query: SELECT Name FROM Lead, rows: [{}]}]", "at least one"),
    ],
)
def test_a_bad_step_is_refused_at_its_line(run, step, message):
    result = run(f"{HEAD}  - {step}\n")
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("s.yaml:4")
    assert message in result.err


@pytest.mark.parametrize(
    ("org", "message"),
    [
        ("timezone: America/NewYork", "did you mean America/New_York?"),
        ("timezone: EST", "use America/New_York"),
        ("packages: leandta", "did you mean leandata?"),
        ("project: none", "no file or folder"),
        ("file: none.duckdb", "no file or folder"),
        ("settings: {licences: 0}", "licences must be"),
        ("users: [{name: A, profile: Standard Usr}]", "did you mean Standard User?"),
        ("users: [{name: A, grants: {Lead: write}}]", "unknown right"),
        ("sharing: {Account: Secret}", "unknown org-wide default"),
    ],
)
def test_a_bad_org_is_refused_at_its_line(run, org, message):
    result = run(f"steps: [advance: 1h]\norg:\n  {org}\n")
    assert (result.status, result.err[:8]) == (2, "s.yaml:3")
    assert message in result.err


def test_apex_errors_have_the_scenarios_line(run):
    result = run(f"{HEAD}  - apex: |\n      Integer a = 1;\n      Integer b = c;\n")
    assert result.err.startswith("s.yaml:6: error")


def test_after_a_refresh_a_step_has_to_name_its_org(run):
    result = run(f"{HEAD}  - refresh: uat\n  - advance: 1d\n")
    assert (result.status, result.err[:8]) == (2, "s.yaml:5")
    assert "'org: production' or 'org: uat'" in result.err


def test_all_files_are_checked_before_one_runs_and_junit_says_so(run):
    Path("bad.yaml").write_text("steps: [advnce: 1h]")
    Path("old.xml").write_text("<testsuites failures='0'/>")
    result = run(HEAD, "bad.yaml", "--junit", "old.xml")
    assert (result.status, result.err[:10]) == (2, "bad.yaml:1")
    assert 'errors="1"' in Path("old.xml").read_text()


@pytest.mark.parametrize(
    "args", [(), ("--list", "--all"), ("soql-limt",), ("soql-limit", "--junit", "org.duckdb")]
)
def test_bad_arguments(sfsim, args):
    assert (sfsim("run", *args).status, list(Path().iterdir())) == (2, [])
