"""Nothing that a pull could not get may pass for a green run."""

import pytest
from metadata.kit import deployed, field, project, rule, sobject, trigger
from remote.pull_support import answering, gaps, job, records, refusing, reply, target, without_field
from rules.rule_kit import duplicate_rule
from support import NOW, add_accounts, column, org_with, trigger_on

from sfsim import Org, PlatformError, Unsupported
from sfsim.cli import main
from sfsim.packages import Package
from sfsim.remote.pull import pull
from sfsim.schema.custom_objects import custom_object
from sfsim.schema.fields import Field


def test_a_schedule_without_its_arguments_keeps_its_name_and_stops_the_clock(source, tmp_path):
    key = source.schedule("Clean", "0 0 3 * * ?", "Cleaner", 7)
    pulled = pull(source.salesforce())
    org = pulled.org
    assert (gaps(pulled), org.schedules()[-1].id) == ({"schedule Clean": "stops"}, key)
    with pytest.raises(PlatformError, match="already scheduled"):
        org.schedule("Clean", "0 0 3 * * ?", "Cleaner", 7)
    for _ in range(2):
        with pytest.raises(Unsupported, match="constructor arguments of Cleaner"):
            org.advance("1d")
    (tmp_path / "jobs.yaml").write_text(org.export_schedules().replace("args: unknown", "args: [7]"))
    org.apply_schedules(tmp_path / "jobs.yaml")
    org.advance("1d")
    assert [each.times_triggered for each in org.schedules() if each.name == "Clean"] == [1]


def test_the_clock_can_be_run_up_to_a_schedule_that_cannot_fire(source, tmp_path):
    source.schedule("Clean", "0 0 3 * * ?", "Cleaner", 7)
    pull(source.salesforce()).org.save(file := str(tmp_path / "org.duckdb"))
    assert [main(["advance", time, "--org", file]) for time in ("1h", "1d")] == [0, 3]


def test_a_package_deployed_later_keeps_the_pulled_rules(tmp_path):
    source = Org(NOW, packages=["interest-manager"])
    source.deploy(project(tmp_path, rule("FPM_Log__c.Never", "TRUE")))
    org = pull(source.salesforce()).org
    org.deploy("interest-manager")
    with pytest.raises(PlatformError, match="Never"):
        org.insert("FPM_Log__c", [{}])


def test_what_a_constructor_saves_is_not_saved_again(tmp_path):
    source = deployed(tmp_path, job("Eager", "public Eager() { insert new Account(Name = 'Made'); }"))
    source.schedule("Eager", "0 0 1 * * ?", "Eager")
    assert pull(source.salesforce()).org.query("SELECT COUNT() FROM Account") == 1


def test_a_hidden_trigger_stops_saves_unless_its_package_is_given():
    @trigger_on("Account", "before insert")
    def Stamp(txn, context):
        context.new[0]["Site"] = "stamped"

    package = Package("vendor", namespace="v", classes=[Stamp])
    client = Org(NOW, packages=[package]).salesforce()
    with pytest.raises(Unsupported, match=r"trigger v\.Stamp"):
        add_accounts(pull(client).org, 1)
    later = pull(client).org
    later.deploy(package)
    for org in (pull(client, packages=[package]).org, later):
        add_accounts(org, 1)
        assert column(org, "SELECT Site FROM Account", "Site") == ["stamped"]


def test_a_hidden_class_cannot_fire_and_its_schedule_can_be_exported(tmp_path):
    source = Org(NOW, packages=["interest-manager"])
    source.schedule("Recalc", "0 0 1 * * ?", "FPMRuleRecalcBatch")
    org = pull(source.salesforce()).org
    (tmp_path / "jobs.yaml").write_text(org.export_schedules())
    assert [(each.name, each.match) for each in org.apply_schedules(tmp_path / "jobs.yaml")] == [
        ("Recalc", "same")
    ]
    with pytest.raises(Unsupported, match="the code of FPMRuleRecalcBatch"):
        org.advance("1d")


def test_a_schedule_of_an_unknown_class_has_scripts_that_abort_it(source, through):
    source.schedule("Mystery", "0 0 1 * * ?", "Nightly")
    org = through(source, refusing("FROM AsyncApexJob"), "Kit__c").org
    abort, *reschedule = org.schedule_scripts()
    org.execute(abort.text)
    assert "Mystery" not in [each.name for each in org.schedules()]
    assert any(job.startswith("Mystery: ") for script in reschedule for job in script.by_hand)


def test_a_field_that_the_user_cannot_see_is_assumed_for_apex_and_stops_its_rule(tmp_path, through):
    helper = {
        "classes/Helper.cls": "public class Helper { public static void go() { new Lead().Score__c = 1; } }"
    }
    parts = field("Lead.Score__c", "Number"), helper, trigger("Account", "after insert", "Helper.go();")
    source = deployed(tmp_path, *parts, rule("Lead.R", "Score__c > 1"))
    pulled = through(source, without_field(source, "Lead", "Score__c"))
    assert gaps(pulled) == {"validation rule Lead.R": "stops", "field Lead.Score__c": "assumed"}
    add_accounts(pulled.org, 1)
    lead = {"LastName": "L", "Company": "C", "Score__c": 2}
    with pytest.raises(Unsupported, match=r"Lead\.R"):
        pulled.org.insert("Lead", [lead])
    pulled.org.deploy(tmp_path)
    with pytest.raises(PlatformError, match="FIELD_CUSTOM_VALIDATION_EXCEPTION"):
        pulled.org.insert("Lead", [lead])


def test_apex_that_does_not_compile_stops_only_what_reaches_it(tmp_path):
    text = "public class Helper { public static void good() {} public static void bad() { BAD } }"
    user = job("User_Of", body="Helper.good();")
    source = deployed(tmp_path, {"classes/Helper.cls": text.replace("BAD", "")}, user)
    (row,) = (classes := source.database.store.table("ApexClass")).where("Name", "Helper")
    classes.change(row["Id"], Body=text.replace("BAD", "Integer n = 'one';"))
    pulled = pull(source.salesforce())
    assert gaps(pulled) == {"class Helper": "stops"}
    pulled.org.execute("new User_Of().execute(null);")
    with pytest.raises(Unsupported, match="Helper"):
        pulled.org.execute("Helper.bad();")


def test_a_roll_up_keeps_its_values_and_stops_saves_of_its_details(tmp_path):
    source = deployed(
        tmp_path,
        sobject("Line__c"),
        field("Line__c.Account__c", "MasterDetail", referenceTo="Account", relationshipName="Lines"),
        field(
            "Account.Lines__c", "Summary", summaryOperation="count", summaryForeignKey="Line__c.Account__c"
        ),
    )
    line = {"Account__c": add_accounts(source, 1)[0]}
    source.insert("Line__c", [line] * 3)
    org = pull(source.salesforce(), ["Line__c"], sample=1).org
    assert column(org, "SELECT Lines__c FROM Account", "Lines__c") == [3]
    with pytest.raises(Unsupported, match=r"roll-up summary Account\.Lines__c"):
        org.insert("Line__c", [line])
    org.deploy(project(tmp_path / "other", job("Unrelated")))
    with pytest.raises(Unsupported, match="roll-up summary"):
        org.insert("Line__c", [line])
    org.deploy(tmp_path)
    org.insert("Line__c", [line])
    assert column(org, "SELECT Lines__c FROM Account", "Lines__c") == [2]


def test_a_duplicate_rule_stops_saves_of_its_object(tmp_path):
    files = duplicate_rule("Account", "Standard_Account_Match_Rule_v1_0", name="Tidy")
    org = pull(deployed(tmp_path, files).salesforce(), ["Lead"]).org
    org.insert("Contact", [{"LastName": "Free"}])
    with pytest.raises(Unsupported, match="Tidy"):
        add_accounts(org, 1)
    org.configure(leave_out=["Tidy"])
    add_accounts(org, 1)


@pytest.mark.parametrize("table", ["FlowDefinitionView", "ValidationRule", "WorkflowRule", "ApexTrigger"])
def test_automation_that_cannot_be_listed_stops_every_save(through, table):
    org = through(Org(NOW), refusing(f"FROM {table}")).org
    with pytest.raises(Unsupported, match="unread"):
        add_accounts(org, 1)


@pytest.mark.parametrize("table", ["PermissionSet", "Profile", "CronJobDetail", "AsyncApexJob", "ApexClass"])
def test_setup_that_cannot_be_read_is_named(source, through, table):
    pulled = through(source, refusing(f"FROM {table}"), "Kit__c")
    assert gaps(pulled)[f"unread {table} records"] == "left out"
    assert pulled.org.query("SELECT COUNT() FROM Kit__c") == 30


def test_an_org_wide_default_that_cannot_be_read_is_taken_as_private(source, through):
    pulled = through(source, refusing("FROM EntityDefinition"))
    assert gaps(pulled)["unread Kit__c org-wide default"] == "left out"
    assert pulled.org.query("SELECT COUNT() FROM Kit__c", user="Ana") == 1


def test_a_user_who_does_not_see_all_records_is_named(source):
    pulled = pull(source.salesforce("Ana"), ["Kit__c"])
    assert pulled.objects["Kit__c"] == 1
    assert "unpulled records that the pulling user cannot see" in gaps(pulled)


def test_a_lookup_filter_stops_a_save_that_sets_the_lookup(through):
    source = Org(NOW)
    describe = source.salesforce().Contact.describe()
    for each in describe["fields"]:
        each["filteredLookupInfo"] = {"optionalFilter": False} if each["name"] == "AccountId" else None
    org = through(source, answering("Contact/describe", describe)).org
    org.insert("Contact", [{"LastName": "Free"}])
    with pytest.raises(Unsupported, match="lookup filter"):
        org.insert("Contact", [{"LastName": "Held", "AccountId": add_accounts(org, 1)[0]}])


def test_a_share_by_rule_shows_that_there_are_rules(source):
    (key,) = (shares := source.database.store.table("Kit__Share"))
    shares.change(key, RowCause="Rule")
    with pytest.raises(Unsupported, match="sharing rules"):
        pull(source.salesforce()).org.query("SELECT Id FROM Kit__c", user="Ana")


def test_a_standard_object_that_sfsim_lacks_comes_as_a_plain_table(through):
    source = org_with(objects=[custom_object("Thing__c", [Field("Size__c", "integer")])])
    source.insert("Thing__c", [{"Size__c": 3}])

    def wrap(app):
        def renamed(environ, start):
            environ["REQUEST_URI"] = environ["REQUEST_URI"].replace("Claimant", "Thing__c")
            return [b"".join(app(environ, start)).replace(b"Thing__c", b"Claimant")]

        return renamed

    pulled = through(source, wrap, "Claimant")
    assert column(pulled.org, "SELECT Size__c FROM Claimant", "Size__c") == [3]
    assert gaps(pulled) == {"the platform's own Claimant logic": "left out"}


def test_an_orgs_own_stages_close_an_opportunity(through):
    source = Org(NOW)
    listed = source.salesforce().describe()
    listed["sobjects"].append({"name": "OpportunityStage", "queryable": True, "keyPrefix": "01J"})
    stage = {
        "ApiName": "Signed",
        "MasterLabel": "Signed",
        "IsClosed": True,
        "IsWon": True,
        "DefaultProbability": 100.0,
    }

    def wrap(app):
        rest = answering("FROM OpportunityStage", records(stage))(app)
        return lambda env, start: (
            reply(start, listed) if target(env).endswith("/sobjects") else rest(env, start)
        )

    org = through(source, wrap).org
    org.insert("Opportunity", [{"Name": "O", "StageName": "Signed", "CloseDate": "2027-01-01"}])
    assert column(org, "SELECT IsWon FROM Opportunity", "IsWon") == [True]


def test_an_unknown_pulling_user_may_not_have_seen_all_records(through):
    pulled = through(Org(NOW), refusing("userinfo"))
    assert gaps(pulled) == {"unpulled records that the pulling user cannot see": "left out"}


def test_a_sandbox_is_taken_to_send_no_email():
    """Assumed: a sandbox starts as "System email only". The API does not show whether that was changed."""
    sandbox = Org(NOW).refresh_sandbox("uat")
    pulled = pull(sandbox.salesforce(), ["Account"])
    assert not pulled.org.settings.email_deliverability
    assert "email_deliverability=true" in pulled.notes[-1]
