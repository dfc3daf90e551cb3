"""Pulls from sfsim's own API."""

import json
from itertools import count

import pytest
from metadata.kit import deployed, field, project, sobject, xml
from remote.pull_support import FILES, answering, gaps, recording, records, refusing, reply, rows, target
from support import NOW, column, org_with

from sfsim import InputError, Org, PlatformError, Unsupported
from sfsim.cli import main
from sfsim.remote.pull import pull
from sfsim.schema.custom_objects import custom_object
from sfsim.schema.fields import Field


def test_a_pull_has_the_same_rows_ids_and_schedules_despite_paging_and_503s(source, through, tmp_path):
    calls, pages = count(), []

    def wrap(app):
        def flaky(environ, start):
            if next(calls) % 3 == 0:
                return reply(
                    start, [{"errorCode": "SERVER_UNAVAILABLE", "message": "later"}], "503 Unavailable"
                )
            pages.append("/query/01g" in target(environ))
            return app(environ | {"HTTP_SFORCE_QUERY_OPTIONS": "batchSize=200"}, start)

        return flaky

    pulled = through(source, wrap)
    pulled.org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    assert rows(org) == rows(source)
    assert org.schedules() == source.schedules()
    assert (org.zone, org.settings.allowances) == (source.zone, source.settings.allowances)
    assert org.now == source.now
    assert (sum(pages), pulled.gaps, pulled.notes) == (8, [], [])


def test_the_pulled_org_behaves_as_its_source(source):
    org = pull(source.salesforce()).org
    with pytest.raises(PlatformError, match="Not_Negative"):
        org.insert("Kit__c", [{"Price__c": -1}])
    (key,) = org.insert("Kit__c", [{"Price__c": 2}])
    (kit,) = org.query("SELECT Name, Double__c, Due__c FROM Kit__c WHERE Id = :key", key=key)
    assert (kit["Name"], kit["Double__c"], kit["Due__c"]) == ("K-0031", 4, org.now)
    assert org.query("SELECT COUNT() FROM Kit__c", user="Ana") == 1
    assert org.execute("System.debug(Label.Hi + Knobs__c.getOrgDefaults().Size__c);").debug == ["Hello7"]
    org.advance("2d")
    assert org.query("SELECT COUNT() FROM Account WHERE Name = 'Fired' AND CreatedBy.Name = 'Ana'") == 2


def test_a_pull_only_reads(source, through):
    before, seen = rows(source.fork()), []
    pulled = through(source, recording(seen))
    paths = {path.partition("?")[0].removeprefix("/services/data/v67.0/") for _, path in seen}
    assert {method for method, _ in seen} == {"GET"}
    assert {path for path in paths if not path.endswith("/describe")} == {
        *(
            "limits",
            "limits/recordCount",
            "sobjects",
            "query",
            "tooling/query",
            "/services/data",
            "/services/oauth2/userinfo",
        )
    }
    assert (rows(source), pulled.requests) == (before, len(seen))


def test_an_org_with_other_ids_replaces_the_users_and_profiles_of_a_new_org(source, through):
    def wrap(app):
        def renamed(environ, start):
            environ["REQUEST_URI"] = environ["REQUEST_URI"].replace("Rxx0", "Sim0")
            return [b"".join(app(environ, start)).replace(b"Sim0", b"Rxx0")]

        return renamed

    org = through(source, wrap).org
    renamed = {
        name: [key.replace("Sim0", "Rxx0") for key in sorted(table)] for name, table in rows(source).items()
    }
    assert {name: sorted(table) for name, table in rows(org).items()} == renamed
    assert org.database.admin_id == source.database.admin_id.replace("Sim0", "Rxx0")
    assert org.execute("System.debug(Knobs__c.getOrgDefaults().Size__c);").debug == ["7"]


def test_a_sample_is_seeded_and_keeps_lookups_whole(source):
    first, again, other = (pull(source.salesforce(), ["kit__c"], sample=5, seed=n) for n in (1, 1, 2))
    assert rows(first.org) == rows(again.org)
    assert rows(first.org)["Kit__c"].keys() != rows(other.org)["Kit__c"].keys()
    assert (first.objects["Kit__c"], first.objects["Contact"]) == (5, 5)
    db = first.org.database
    links = [
        row.get(f.name)
        for name, table in rows(first.org).items()
        for row in table.values()
        for f in db.schema[name].lookups
    ]
    assert all(map(db.find_row, filter(None, links)))
    assert gaps(first)["unpulled Kit__c records"] == "left out"


def test_a_filter_takes_its_records_and_their_parents(source):
    org = pull(source.salesforce(), where={"contact": "LastName = 'Zoë 5'"}).org
    assert column(org, "SELECT Name FROM Account ORDER BY Name", "Name") == [
        f"Account {n:05}" for n in (0, 1, 2, 5)
    ]
    assert org.query("SELECT COUNT() FROM Contact") == 1
    with pytest.raises(Unsupported, match="Kit__c"):
        org.execute("try { Database.query('SELECT Price__c FROM Kit__c'); } catch (Exception e) {}")


def test_a_project_can_be_deployed_over_a_partial_pull(source, tmp_path):
    org = pull(source.salesforce(), ["Account"]).org
    for schedule in org.schedules():
        org.abort(schedule.id)
    org.deploy(project(tmp_path / "without", *(part for part in FILES if "Not_Negative" not in str(part))))
    with pytest.raises(Unsupported, match="Not_Negative"):  # the object's automation was not forgotten
        org.insert("Kit__c", [{"Price__c": 1}])
    org.deploy(project(tmp_path / "with", *FILES))
    assert len(org.insert("Kit__c", [{"Price__c": 1}])) == 1


def test_a_wide_object_is_read_in_parts_that_fit_a_url(through):
    fields = [Field(f"A_Field_With_A_Very_Long_Name_Indeed_{n:03}__c", "text") for n in range(700)]
    source, seen = org_with(objects=[custom_object("Wide__c", fields)]), []
    source.insert("Wide__c", [{each.name: f"{n} {each.name[-6:]}" for each in fields} for n in range(3)])
    org = through(source, recording(seen), "Wide__c").org
    assert rows(org)["Wide__c"] == rows(source)["Wide__c"]
    assert sum("Indeed" in path for _, path in seen) > 1


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_large_object_comes_by_bulk_or_else_by_rest(source, through, is_refused):
    seen = []
    inner = refusing("jobs/query" if is_refused else "nothing")
    org = through(source, lambda app: recording(seen)(inner(app)), "Kit__c", bulk_from=30, sample=30).org
    assert rows(org)["Kit__c"] == rows(source)["Kit__c"]
    assert {each for each in seen if each[0] != "GET"} == {("POST", "/services/data/v67.0/jobs/query")}
    assert any("Notes__c" in path for _, path in seen) == is_refused


@pytest.mark.parametrize(("remaining", "most_requests"), [(1400, 1), (1510, 3)])
def test_the_last_share_of_the_quota_is_left_alone(source, through, remaining, most_requests):
    seen = []

    def wrap(app):
        def counted(environ, start):
            def started(status, headers):
                usage = ("Sforce-Limit-Info", f"api-usage={15000 - remaining + len(seen)}/15000")
                start(status, [*(each for each in headers if each[0] != usage[0]), usage])

            daily = {"DailyApiRequests": {"Max": 15000, "Remaining": remaining}}
            limits = answering("/limits", daily | {"sObjects": []})
            return limits(app)(environ, started)

        return recording(seen)(counted)

    with pytest.raises(InputError, match="leaves the last 10%"):
        through(source, wrap)
    assert len(seen) == most_requests


def test_an_object_too_large_to_hold_is_refused_before_it_is_read(source, through):
    with pytest.raises(InputError, match="Contact is too large"):
        through(source, answering("COUNT() FROM Contact", records() | {"totalSize": 50_000_000}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objects": ["Acount"]}, "did you mean Account"),
        ({"objects": ["AsyncApexJob"]}, "cannot be pulled"),
        ({"where": {"Account": "Nme = 1"}}, "(?s)INVALID_FIELD.*correct its --where"),
        ({"where": {"Account": "Name = '" + "é" * 2000 + "'"}}, "too long"),
        ({"where": {"Organization": "Id = null"}}, "taken whole"),
        ({"sample": -1}, "sample"),
    ],
)
def test_bad_input(source, options, message):
    with pytest.raises(InputError, match=message):
        pull(source.salesforce(), **options)


@pytest.fixture
def command(source, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SFSIM_ORG", raising=False)
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    def run(*args, wrap=None):
        with source.serve(wrap=wrap, speed=0) as server:
            monkeypatch.setenv("SF_ACCESS_TOKEN", server.token)
            status = main(["pull", "--instance-url", server.url, *args])
        text = "".join(capsys.readouterr())
        assert server.token not in text
        assert all(server.token.encode() not in file.read_bytes() for file in tmp_path.iterdir())
        return status, text

    return run


def test_the_command_writes_a_file_and_replaces_one_only_if_told_to(command, capsys):
    status, text = command("Account,Contact", "--where", "Contact: LastName = 'Zoë 5'", "--json")
    assert (status, json.loads(text)["objects"]["Contact"]) == (0, 1)
    assert main(["settings", "leave_out=A rule, Other", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["settings"]["leave_out"] == ["A rule", "Other"]
    assert main(["query", "SELECT COUNT() FROM Contact"]) == 0
    assert "unpulled Contact records" in " ".join("".join(capsys.readouterr()).split())
    status, text = command()
    assert (status, "--force" in text) == (2, True)
    status, text = command("--force", "--leave-out", "Typo")
    assert "no active automation named 'Typo'" in text
    assert (status, "3 schedules" in text) == (0, True)
    assert Org.open("org.duckdb").query("SELECT COUNT() FROM Contact") == 450


def _dropping(app):
    def cut_short(environ, start):
        start("200 OK", [("Content-Length", "5000")])
        yield b'{"records": ['
        raise ConnectionResetError

    return lambda env, start: (cut_short if "Birthdate" in target(env) else app)(env, start)


@pytest.mark.parametrize(
    ("wrap", "message"),
    [
        (
            answering("FROM CronTrigger", [{"errorCode": "INVALID_SESSION_ID"}], "401 Unauthorized"),
            "has expired",
        ),
        (answering("FROM FlowDef", "<html>", "503 Unavailable"), "not answering"),
        (_dropping, "dropped"),
    ],
)
def test_a_failed_pull_leaves_the_org_file_whole(command, tmp_path, wrap, message):
    Org(NOW).save("org.duckdb")
    before = (tmp_path / "org.duckdb").read_bytes()
    status, text = command("--force", wrap=wrap)
    assert (status, message in text) == (2, True)
    assert (tmp_path / "org.duckdb").read_bytes() == before


def test_custom_metadata_still_names_the_object_and_field_that_it_points_at(tmp_path):
    values = [{"field": "Object__c", "value": "Account"}, {"field": "Field__c", "value": "Site"}]
    source = deployed(
        tmp_path,
        sobject("Cfg__mdt"),
        field("Cfg__mdt.Object__c", "MetadataRelationship", referenceTo="EntityDefinition"),
        field("Cfg__mdt.Field__c", "MetadataRelationship", referenceTo="FieldDefinition"),
        {"customMetadata/Cfg.Main.md-meta.xml": xml("CustomMetadata", label="Main", values=values)},
    )
    soql = "SELECT Field__r.QualifiedApiName FROM Cfg__mdt WHERE Object__r.QualifiedApiName = 'Account'"
    (row,) = pull(source.salesforce(), ["Account"]).org.query(soql)
    assert row["Field__r"]["QualifiedApiName"] == "Site"
