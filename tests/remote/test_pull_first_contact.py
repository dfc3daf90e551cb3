"""What real orgs do to a first pull: they refuse things, hide things, and hold odd values."""

import json
import re
from datetime import timedelta

import pytest
from metadata.kit import deployed
from remote.parity_kit import developer_org, names, parity
from remote.pull_support import (
    answering,
    gaps,
    job,
    reached,
    recording,
    records,
    refusing,
    reply,
    target,
    together,
    without_field,
)
from support import NOW, add_accounts, column, org_with

from sfsim import InputError, Org, Unsupported
from sfsim.cli import main
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.remote.pull import pull
from sfsim.remote.pull.org_reader import OrgReader, in_filters
from sfsim.schema.custom_objects import custom_object
from sfsim.schema.fields import Field

# Documented: reading these needs View Setup and Configuration.
_NEED_VIEW_SETUP = [
    "ApexClass",
    "ApexTrigger",
    "FlowDefinitionView",
    "PermissionSet",
    "ObjectPermissions",
    "FieldPermissions",
    "UserRole",
]


def _changing(sobject, change):
    """Changes the records that the org gives for a query of this object."""

    def wrap(app):
        def changed(environ, start):
            if f" FROM {sobject} " not in f"{target(environ)} ":
                return app(environ, start)
            page = json.loads(b"".join(app(environ | {"HTTP_ACCEPT_ENCODING": ""}, lambda *_: None)))
            for number, record in enumerate(page["records"]):
                change(number, record)
            return reply(start, page)

        return changed

    return wrap


def _hiding_site(app):
    """Documented: a block that names a field which its user cannot see does not compile."""
    failure = {"success": False, "compiled": False, "compileProblem": "No such column 'Site'"}
    names_site = re.compile(r"anonymousBody=.*\bSite\b", re.DOTALL).search
    return lambda env, start: reply(start, failure) if names_site(target(env)) else app(env, start)


def test_a_first_pull_and_parity_run_without_view_setup(tmp_path, monkeypatch, capsys):
    source = developer_org()
    source.create_user("Sync", profile="Minimum Access - Salesforce")
    for name in ("Account", "Contact", "Lead", "Opportunity", "Case", "Contract", "Product2"):
        source.grant("Sync", name, "create", "edit", "delete")
    assert not source.database.find_user("Sync").has_permission("ViewSetup")
    (account,) = source.insert("Account", [{"Name": "Acme", "Site": "Leeds"}])
    source.insert("Contact", [{"LastName": "P", "AccountId": account}])
    source.insert("Lead", [{"LastName": "L", "Company": "C"}])
    middleware = [
        without_field(source, "Account", "Site"),
        _hiding_site,
        refusing("sobjects/Lead/describe"),
        refusing("tooling/query"),
        *(refusing(f"FROM {name}") for name in _NEED_VIEW_SETUP),
    ]
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SFSIM_ORG", raising=False)
    with source.serve(speed=0, wrap=together(*middleware)) as server:
        monkeypatch.setenv("SF_ACCESS_TOKEN", server.salesforce("Sync").session_id)
        assert main(["pull", f"--instance-url={server.url}", "--json"]) == 0
        summary = json.loads(capsys.readouterr().out)
        found = parity("run", f"--instance-url={server.url}", "--only", "soql-*", "--only", "dml")
    assert (found.status, names(found, "differs")) == (3, [])
    assert names(found, "not_run") == [
        "dml/mixed-dml",
        "soql-dates/last-n-days-ends-tonight",
    ]  # a role, a task

    listed = {f"{gap['kind']} {gap['name']}": gap["reason"] for gap in summary["gaps"]}
    assert listed["unpulled Account fields"].endswith(": Site")
    assert {"unread org limits", "unread Lead records", "unread Lead definition", "unread triggers"} <= {
        *listed
    }
    assert not {"unread Contact records", "unpulled Contact records", "unpulled Contact fields"} & {*listed}
    org = Org.open("org.duckdb")
    assert org.query("SELECT Account.Name FROM Contact")[0]["Account"]["Name"] == "Acme"
    always = set(reached(org, "System.debug([SELECT Name FROM Account]);"))
    assert not [title for title in always if "Account " in title or "Lead" in title]
    assert {*reached(org, "System.debug([SELECT Site FROM Account]);")} - always == {
        "unpulled Account.Site values"
    }
    assert "unread Lead records" in reached(org, "System.debug([SELECT Id FROM Lead]);")
    with pytest.raises(Unsupported, match="unread triggers"):
        add_accounts(org, 1)
    org.configure(leave_out=["*"])
    add_accounts(org, 1)


def test_an_org_whose_api_is_off_is_told_so(through):
    off = answering("/", [{"errorCode": "API_DISABLED_FOR_ORG", "message": "off"}], "403 Forbidden")
    with pytest.raises(InputError, match="edition has the API"):
        through(Org(NOW), off)


def test_a_query_of_records_that_did_not_come_says_so_and_no_other_does(source):
    source.insert("WorkOrder", [{"Subject": "Mend"}])
    org = pull(source.salesforce(), ["Account"]).org
    assert reached(org, "System.debug([SELECT Id FROM Account LIMIT 1]);") == []
    assert reached(org, "System.debug([SELECT Id FROM CaseStatus]);") == []
    for soql, name in (
        ("SELECT Id FROM WorkOrder", "WorkOrder"),
        ("SELECT Id FROM AccountHistory", "AccountHistory"),
        ("SELECT (SELECT Id FROM Contacts) FROM Account LIMIT 1", "Contact"),
    ):
        assert reached(org, f"System.debug([{soql}]);") == [f"unpulled {name} records"]


def test_a_filter_does_not_count_the_whole_object(source, through):
    seen = []
    pulled = through(source, recording(seen), where={"Contact": "LastName = 'Zoë 5'"})
    assert not [path for _, path in seen if path.endswith("COUNT() FROM Contact")]
    assert gaps(pulled)["unpulled Contact records"] == "left out"


def test_what_is_refused_costs_only_itself_unless_it_was_named(source, through):
    wrap = together(refusing("COUNT() FROM Lead"), refusing("Knobs__c/describe"), refusing("FROM CaseStatus"))
    pulled = through(source, wrap)
    assert (pulled.objects["Account"], pulled.objects["Kit__c"]) == (451, 30)
    assert gaps(pulled) == {
        "unread Lead records": "left out",
        "unread CaseStatus records": "left out",
        "unread Knobs__c definition": "stops",
    }
    with pytest.raises(Unsupported, match="Knobs__c"):
        pulled.org.execute("System.debug(Knobs__c.getOrgDefaults());")
    with pytest.raises(InputError, match="refused to give the records of Lead"):
        through(source, wrap, "Lead")


def test_an_odd_value_costs_only_itself(through):
    source = Org(NOW)
    source.create_user("Ana")
    source.insert("Contact", [{"LastName": f"C{n}", "Birthdate": "1980-01-01"} for n in range(4)])
    source.insert("Account", [{"Name": f"A{n}", "AnnualRevenue": 5} for n in range(2)])
    wrap = together(
        _changing("Contact", lambda n, row: row.update({"Birthdate": f"160{n}-01-01"} if n % 2 else {})),
        _changing("Account", lambda n, row: row.update({"AnnualRevenue": 10**19} if n else {})),
        _changing(
            "PermissionSetAssignment", lambda n, row: row.update({} if n else {"PermissionSetId": None})
        ),
    )
    pulled = through(source, wrap)
    assert set(gaps(pulled)) == {
        "unpulled Contact.Birthdate values",
        "unpulled Account.AnnualRevenue values",
        "unpulled PermissionSetAssignment records",
    }
    assert pulled.org.query("SELECT COUNT() FROM Contact WHERE Birthdate != null") == 2
    assert column(pulled.org, "SELECT AnnualRevenue FROM Account ORDER BY Name", "AnnualRevenue") == [5, None]


def test_schedules_keep_their_end_dates_and_may_lack_an_expression(tmp_path, through):
    """Documented: Object Reference, CronTrigger."""
    source = deployed(tmp_path, job("Nightly"))
    ending = source.schedule("Ending", "0 0 1 * * ?", "Nightly")
    source.database.store.table("CronTrigger").change(ending, EndTime=source.now + timedelta(hours=20))
    bare = source.schedule("Bare", "0 0 1 1 6 ?", "Nightly")
    nulls = dict.fromkeys(("CronExpression", "TimeZoneSidKey", "TimesTriggered"))
    pulled = through(
        source, _changing("CronTrigger", lambda _, row: row.update(nulls if row["Id"] == bare else {}))
    )
    assert gaps(pulled) == {"schedule Bare": "stops"}
    assert "end:" in pulled.org.export_schedules()
    pulled.org.advance("3d")
    assert pulled.org.query("SELECT COUNT() FROM Account WHERE Name = 'Fired'") == 1


def test_a_job_with_variables_says_at_its_firing_that_they_are_assumed(tmp_path):
    source = deployed(tmp_path, job("Sweep", "public Integer days;"))
    source.schedule("Sweep", "0 0 1 * * ?", "Sweep")
    org = pull(source.salesforce(), ["Lead"]).org
    for time, expected in (("1h", []), ("1d", ["variables of the schedule Sweep"])):
        org.advance(time)
        assert [each.title for each in Disclosure.of_runs(org.database.store).assumed] == expected


def test_a_long_token_leaves_less_room_in_the_url():
    """Documented: the URL and the headers get 16,384 bytes together."""
    fields = [Field(f"A_Field_With_A_Very_Long_Name_Indeed_{n:03}__c", "text") for n in range(261)]
    client, sizes = org_with(objects=[custom_object("Wide__c", fields)]).salesforce(), []
    short, client.headers["Authorization"] = client.headers["Authorization"], f"Bearer {'x' * 2000}"
    reader = OrgReader(client, None, lambda *_: None)
    client.headers["Authorization"] = short
    client.session.hooks["response"].append(lambda response, **_: sizes.append(len(response.request.url)))
    where = next(in_filters("Name", [f"{n:018}" for n in range(400)]))
    reader.read("Wide__c", ["Id", *(each.name for each in fields)], where)
    assert 10_000 < max(sizes) < 16_384 - 2000 - 300


def test_flows_are_read_without_a_second_page(through):
    """Reported: FlowDefinitionView has no queryMore."""
    flow = {"ProcessType": "AutoLaunchedFlow", "TriggerType": "Scheduled", "TriggerObjectOrEvent": None}
    flows = [flow | {"ApiName": f"F{n}"} for n in range(201)]
    pages = (answering(f"LIMIT 200 OFFSET {n}", records(*flows[n : n + 200])) for n in (0, 200))
    pulled = through(Org(NOW), together(refusing("FROM FlowDefinitionView"), *pages))
    assert list(gaps(pulled)) == [f"scheduled flow F{n}" for n in range(201)]
