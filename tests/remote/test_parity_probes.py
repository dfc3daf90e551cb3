"""Probes, against a second sfsim org that is served on loopback."""

import json
from functools import partial
from pathlib import Path

import pytest
from remote.parity_kit import altering, answering, contents, developer_org, names, parity, replying, served

from sfsim import Org
from sfsim.limits.table import Limit
from sfsim.remote.parity.probes import PROJECT
from sfsim.remote.parity.running import add_project

HEAP_RAISED_IN = Limit.HEAP_BYTES.value.raised_in
SOME_TOPICS = ("schedules", "jobs", "soql-errors", "query-activity-lists", "apex-merges")
RECORDING_0_4 = {
    "format": 1,
    "org": {
        "now": "2027-01-04T12:00:00Z",
        "timezone": "GMT",
        "language": "en_US",
        "edition": "Developer",
        "release": 68,
        "is_sfsim": True,
    },
    "probes": {
        "dml/truncation": {"fingerprint": "3380d003a0d21b32", "answer": {"lines": ["80"]}},
        "soql-nulls/equals-null": {"fingerprint": "4a97ea81ad789bd1", "answer": {"lines": ['["N"]']}},
    },
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("leeds.apex", "System.debug('Leeds');")


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_shipped_probes_of_each_kind_agree_and_the_org_keeps_its_data():
    org = developer_org(timezone="Pacific/Auckland")
    add_project(org)
    before = contents(org)
    with served(org, speed=0) as url:
        found = parity("run", url, *(f"--only={topic}/" for topic in SOME_TOPICS))
    assert (found.status, names(found, "differs"), names(found, "not_run")) == (0, [], [])
    assert {name.partition("/")[0] for name in names(found, "agrees")} >= {*SOME_TOPICS} - {"jobs"}
    assert found.data["other_is_sfsim"]
    assert [note.partition(":")[0] for note in found.data["notes"]] == [
        "Probes left out because they run only in sfsim",
        "Probes left out because they need --commit",
    ]
    assert contents(org) == before
    assert org.query("SELECT COUNT() FROM AsyncApexJob") == 0


def test_probes_that_the_org_does_not_suit_are_left_out_with_the_reason():
    org = developer_org()
    org.delete(org.insert("Account", [{"Name": "In the Recycle Bin"}]))
    with served(org) as url:
        found = parity("run", url, "--only=query-nulls/", "--only=using-scope", "--only=select-star")
        nothing = parity("run", url, "--only=using-scope")
    assert (found.status, names(found, "agrees")) == (0, ["query-grammar/select-star-refused"])
    assert "an org with no Account records: 1 (a new scratch org" in found.data["notes"][0]
    assert f"the object Query_Probe__c: 21 (deploy {PROJECT}" in found.data["notes"][1]
    assert (nothing.status, "none of these probes is left" in nothing.out) == (2, True)


def test_a_run_that_would_use_up_the_api_requests_is_refused_before_the_first_probe():
    def nearly_spent(app):
        def start(start_response, status, headers):
            others = [each for each in headers if each[0] != "Sforce-Limit-Info"]
            return start_response(status, [*others, ("Sforce-Limit-Info", "api-usage=13490/15000")])

        return lambda environ, start_response: app(environ, partial(start, start_response))

    with served(developer_org(), nearly_spent) as url:
        found = parity("run", url, "--only=dml/")
    assert (found.status, "choose fewer probes with --only" in found.out) == (2, True)


def test_a_recording_of_version_0_4_still_holds_and_newer_probes_are_left_out():
    write("parity.json", json.dumps(RECORDING_0_4))
    found = parity("run", "--replay", "parity.json")
    assert (found.status, names(found, "agrees")) == (0, list(RECORDING_0_4["probes"]))
    assert "are not in the recording" in found.data["notes"][-1]


def test_an_error_agrees_whatever_part_of_the_query_it_quotes():
    with served(
        developer_org(), answering("/query", lambda body: body.replace("Column:8", "Column:7"))
    ) as url:
        [result] = parity("run", url, "--only=select-star").data["results"]
    assert (result["verdict"], result["local"] == result["other"]) == ("agrees", False)


def test_output_is_compared_as_a_debug_log_shows_it():
    probe = "probes:\n  a:\n    apex: System.debug(new List<String>{'a'}); System.debug(1);\n    output: |\n"
    with served(developer_org()) as url:
        assert parity("run", write("own.yaml", probe + "      (a)\n      1"), url).status == 0
        assert parity("run", write("own.yaml", probe + "      [a]\n      1"), url).status == 3


def test_the_list_gives_each_source_and_what_keeps_a_probe_from_an_org():
    shown = parity("list", "--only=dml/truncation", "--only=search/term-needs", as_json=False).out
    assert 'source: Apex Developer Guide, "Setting DML Options"' in shown
    assert "only in sfsim: parity sends no searches" in shown
    assert "2 probes, of which 1 can run on a real org." in shown


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("documented: so, apex: x, expect: y", "this is documented, but has no source"),
        ("reported: so, apex: x, expect: y", "this is reported, but has no source"),
        ("apex: x, expect: y", "takes one of documented"),
        ("assumed: so, apex: x", "takes one of expect"),
    ],
)
def test_a_shipped_probe_needs_its_evidence_its_source_and_its_answer(entry, cause, tmp_path, monkeypatch):
    monkeypatch.setattr("sfsim.remote.parity.probes.SHIPPED", tmp_path)
    file = tmp_path / write("new.yaml", f"probes:\n  a: {{{entry}}}")
    error = parity("run", str(file)).data["error"]
    assert (cause in error["message"], error["line"]) == (True, 2)


def test_another_limit_and_another_null_rule_are_exactly_what_differs():
    def as_sql_would(code):
        return code.replace(
            "BillingCity != \\'Leeds\\'", "BillingCity != \\'Leeds\\' AND BillingCity != null"
        )

    def newer(body):
        return body.replace(f'"{HEAP_RAISED_IN - 1}.0"', f'"{HEAP_RAISED_IN}.0"')

    org = developer_org(release=HEAP_RAISED_IN - 1)
    with served(org, altering(as_sql_would), answering("/services/data", newer)) as url:
        found = parity("run", url, "--only", "soql-nulls", "--only", "limits/*maximum")
        shown = parity("run", url, "--only", "soql-nulls/not-equals", as_json=False)
    assert (found.status, names(found, "not_run")) == (1, [])
    assert names(found, "differs") == ["limits/heap-maximum", "soql-nulls/not-equals"]
    assert 'sfsim: ["B", "N"]\n  other: ["B"]' in shown.out


@pytest.mark.parametrize(
    "command", ["run leeds.apex", "record leeds.apex", "calibrate", "clean", "job Sweep --commit"]
)
def test_a_production_org_is_refused_before_any_apex_is_sent(command):
    sent = []
    with served(Org(), altering(lambda code: sent.append(code) or code)) as url:
        found = parity(*command.split(), url)
    assert (found.status, sent) == (2, [])
    assert "this is a production org" in found.out


def test_an_org_that_does_not_say_what_it_is_is_refused():
    with served(developer_org(), answering("/query", lambda _: '{"done": true, "records": []}')) as url:
        assert "cannot tell" in parity("run", "leeds.apex", url).out


def test_a_sandbox_is_no_production_org():
    with served(Org().refresh_sandbox("uat")) as url:
        assert parity("run", "leeds.apex", url).status == 0


def failed(message):
    return {"compiled": True, "success": False, "exceptionMessage": message}


@pytest.mark.parametrize(
    ("status", "body", "why"),
    [
        (200, {"compiled": False, "success": False, "compileProblem": "No such column"}, "does not compile"),
        (200, failed("System.AssertException: Assertion Failed: SFSIM[W1si..."), "cut off"),
        (200, failed("System.AssertException: Assertion Failed: SFS"), "cut off"),
        (200, failed("System.AssertException: Assertion Failed: SFSIM[AAAA]SFSIM"), "cannot be read"),
        (200, failed("System.DmlException: STORAGE_LIMIT_EXCEEDED"), "in its setup"),
        (
            403,
            [{"errorCode": "REQUEST_LIMIT_EXCEEDED", "message": "TotalRequests"}],
            "REQUEST_LIMIT_EXCEEDED",
        ),
        (401, [{"errorCode": "INVALID_SESSION_ID", "message": "Expired"}], "expired"),
        (503, {}, "not answering"),
    ],
)
def test_a_probe_that_could_not_run_there_does_not_agree(status, body, why):
    with served(developer_org(), replying("Leeds", status, body)) as url:
        found = parity("run", "leeds.apex", url)
    assert (found.status, found.data["agrees"], found.data["differs"]) == (3, 0, 0)
    assert why in found.data["results"][0]["note"]


def test_a_probe_that_logs_nothing_does_not_agree():
    with served(developer_org()) as url:
        found = parity("run", write("quiet.apex", "Integer rows = [SELECT COUNT() FROM Account];"), url)
    assert (found.status, names(found, "not_run")) == (3, ["quiet"])


def test_success_is_an_alarm_that_stops_the_run():
    with served(developer_org(), replying("Leeds", 200, {"compiled": True, "success": True})) as url:
        found = parity("run", "leeds.apex", url)
    assert found.status == 2
    assert "may have committed" in found.out


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("typo.soql", "SELECT Nmae FROM Account"),
        ("typo.apex", "Integer n = 'a';"),
        ("gap.apex", "Database.getAsyncSaveResult(String.valueOf(1));"),
        ("long.apex", "System.debug(1);" * 2000),
        ("wrong.yaml", "probes: {sum: {apex: System.debug(1 + 1);, expect: 3}}"),
        ("beside.apex", "void fail() { Integer n = 1 / 0; } System.debug(1); fail();"),
    ],
    ids=lambda value: value[:12],
)
def test_failing_alike_on_both_sides_is_not_agreeing(name, text):
    with served(developer_org()) as url:
        found = parity("run", write(name, text), url)
    assert (found.status, found.data["agrees"], found.data["not_run"]) == (3, 0, 1)


def test_own_probes_use_the_org_file_and_keep_the_ids_that_both_orgs_have():
    org = developer_org()
    first, _ = org.insert("Account", [{"Name": "A", "Site": "x"}, {"Name": "B"}])
    org.save("org.duckdb")
    Path("probes").mkdir()
    write("probes/which.SOQL", "\ufeffSELECT Id FROM Account\r\nWHERE Site = null LIMIT 1;\r\n")
    write("probes/which one.apex", "System.debug([SELECT Id FROM Account WHERE Site = null LIMIT 1].Id);")
    write(
        "probes/new.apex",
        "Account a = new Account(Name = 'N'); insert a;\n"
        "system . DEBUG(LoggingLevel.INFO, [SELECT CreatedDate FROM Account WHERE Id = :a.Id]); // end",
    )
    org.insert("Account", [{"Name": "C", "Site": "x"}])
    org.advance("1h")
    with served(org) as url:
        assert parity("run", "probes", url).data["agrees"] == 3
    org.update("Account", [{"Id": first, "Site": None}])
    with served(org) as url:
        assert names(parity("run", "probes", url), "differs") == ["which one", "which"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("rows[0].Id", "rows[1].Id"),
        ("rows[0].Id", "String.valueOf(rows[0].Id).left(15)"),
        ("System.now()", "System.now().addMinutes(1)"),
        ("1.0", "1.00"),
        ("1", "'1'"),
        ("'001abcdefghijkl'", "'001abcdefghijkm'"),
        ("new List<Integer>{1,1,1,1,1,1,1,1,1,1,1}", "new List<Integer>{1,1,1,1,1,1,1,1,1,1,2}"),
    ],
)
def test_normalising_keeps_real_differences(ours, theirs):
    made = "Account[] rows = new Account[]{new Account(Name = 'A'), new Account(Name = 'B')}; insert rows;"
    file = write("own.apex", f"{made} System.debug(rows); Object shown = {ours}; System.debug(shown);")
    with served(developer_org(), altering(lambda code: code.replace(f"= {ours};", f"= {theirs};"))) as url:
        assert names(parity("run", file, url), "differs") == ["own"]


@pytest.mark.parametrize(
    ("language", "verdicts"), [("en_US", ["differs", "differs"]), ("de", ["agrees", "not_run"])]
)
def test_a_translated_error_is_compared_by_its_code(language, verdicts):
    def translated(code):
        code = code.replace("UserInfo.getLanguage()", f"'{language}'")
        return code.replace("sfsimE.getMessage()", "sfsimE.getMessage().replace('ss', 'x')")

    with served(developer_org(), altering(translated)) as url:
        found = parity("run", url, "--only", "dml/required-field", "--only", "no-rows-for-one")
    assert [each["verdict"] for each in found.data["results"]] == verdicts


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("insert new Account(Name = 'A'); if (true) { RETURN; }", "commit its work"),
        ("} catch (Exception e) {} try {", "expected"),
        ("System.debug(1); /*", "never closed"),
        ("// \\u000a return;", "could end a string or comment"),
        ("new Http().send(null);", "Http may make a callout"),
        ("Object http = new Http();", "Http may make a callout"),
        ('insert (SObject) JSON.deserialize(\'{"type": "Ping__e"}\', SObject.class);', "does not undo"),
        ("Object h = new System.Http();", "Http may make a callout"),
        ("System.EventBus.publish(new List<SObject>());", "EventBus may"),
        ("Database.insert(new Ping__e());", "does not undo work on Ping__e"),
        ("Database.insertImmediate(new Account());", "may not undo"),
        ("{ Integer Billing; } Billing.charge();", "Billing may"),
        ("class Inside { void go() { Billing.charge(); } }", "Billing may"),
        ("Type.forName('Billing').newInstance();", "Type may"),
        ("class System { }", "hides"),
        ("sfsimLines.clear();", "are taken"),
        ("class Quiet { void go() { System.debug(1); } }", "cannot be read back"),
    ],
)
def test_a_block_that_could_change_the_org_is_refused_before_logging_in(code, cause):
    found = parity("run", write("own.apex", f"\n{code}"))
    assert (found.status, found.data["error"]["line"]) == (2, 2)
    assert cause in found.data["error"]["message"]


def test_the_block_is_parsed_and_not_searched_for_words(tmp_path):
    org = developer_org()
    (tmp_path / "src").mkdir()
    write("src/Billing.cls", "public class Billing { public static Integer due() { return 2; } }")
    org.deploy(tmp_path / "src")
    org.save("org.duckdb")
    code = "Integer twice(Integer n) { return 2 * n; } // return\n"
    code += "System.debug('new Http()' + twice(Billing.due()));"
    with served(org) as url:
        found = parity("run", write("own.apex", code), url, "--trust", "Billing")
    assert (found.status, found.data["results"][0]["other"]["lines"]) == (0, ['"new Http()4"'])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("own.apex", " \n", "is empty"),
        ("own.soql", "SELECT Id FROM Account for view", "changes the org"),
        ("own.txt", "x", "holds no probes"),
        ("own.yaml", "probes: {}", "holds no probes"),
        ("own.yaml", "probes: {a: {apex: x, query: y}}", "either apex or query"),
        ("own.yaml", "probes: {a: {apx: x}}", "did you mean apex"),
        ("own.yaml", "probes: {a: {apex: x, commit: {job: y, start: z}}}", "only shipped probes"),
        ("own.yaml", "files: {A.cls: x}\nprobes: {a: {apex: x}}", "only shipped probes may have files"),
        ("own.yaml", "probes: {a: {apex: x, expect: y, output: z}}", "either expect or output"),
        ("own.yaml", "probes: {a: {query: x, output: z}}", "not for this kind"),
    ],
)
def test_a_bad_probe_file_gets_one_message(name, text, cause):
    found = parity("run", write(name, text))
    assert (found.status, cause in found.out) == (2, True)


def test_a_recording_is_replayed_without_the_org():
    probes = "probes:\n  a: {apex: System.debug(Date.today());}\n  b: {apex: System.debug(2);}\n"
    write("own.yaml", probes + "  c: {apex: System.debug(3);}")
    with served(developer_org(), altering(lambda code: code.replace("(3)", "(4)"))) as url:
        assert parity("record", "own.yaml", url).data["saved"] == 3
        assert "exists already" in parity("record", "own.yaml", url).out
    saved = Path("parity.json").read_text(encoding="utf-8")
    assert json.loads(saved)["org"]["is_sfsim"]
    assert not any(secret in saved for secret in ("00D", "127.0.0.1", "admin@", "005"))
    found = parity("run", "own.yaml", "--replay", "parity.json")
    assert (found.status, names(found, "agrees"), names(found, "differs")) == (
        1,
        ["own/a", "own/b"],
        ["own/c"],
    )

    write("own.yaml", probes.replace("(2)", "(1 + 1)") + "  d: {apex: System.debug(5);}")
    found = parity("run", "own.yaml", "--replay", "parity.json")
    assert (found.status, names(found, "not_run")) == (3, ["own/b", "own/d"])

    for text, cause in {
        saved[:-20]: "not valid JSON",
        saved.replace("\n", "\n// by hand\n", 1): "it has a comment",
        '{"format": 1}': "not a recording: org",
        "[" * 100_000: "nested too deeply",
    }.items():
        write("parity.json", text)
        assert cause in parity("run", "own.yaml", "--replay", "parity.json").out
