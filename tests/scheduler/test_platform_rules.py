"""Rules for jobs that the Apex guide, the Object Reference or several users' reports state."""

import pytest
from support import NOW, write_files

from sfsim import InputError, Org, PlatformError, Unsupported
from sfsim.analysis import findings
from sfsim.database.unknowns.disclosure import Disclosure

BATCH = """public %s implements Database.Batchable<SObject> {
    public Iterable<SObject> start(Database.BatchableContext c) { return new List<SObject>(); }
    public void execute(Database.BatchableContext c, List<SObject> scope) {}
    public void finish(Database.BatchableContext c) { %s }
}"""
HELPERS = {
    "classes/Sweep.cls": BATCH % ("virtual class Sweep", ""),
    "classes/Later.cls": """public class Later implements Queueable, Schedulable {
        public void execute(QueueableContext c) {}
        public void execute(SchedulableContext c) {}
        @future public static void soon() {}
    }""",
}
TIER = {
    "objects/Account/fields/Tier__c.field-meta.xml": "<CustomField><fullName>Tier__c</fullName>"
    "<label>Tier</label><type>Text</type><length>5</length></CustomField>"
}
ADMIN, GRADERS = "profiles/Admin.profile-meta.xml", "permissionsets/Graders.permissionset-meta.xml"


@pytest.fixture
def org_of(tmp_path):
    def deployed(files, **settings):
        org = Org(NOW, **settings)
        org.deploy(write_files(tmp_path, files))
        return org

    return deployed


def failures(org):
    return [each.failure.message for each in org.trace.transactions if each.failure]


def assumed(org):
    return [each.title for each in Disclosure.of_runs(org.database.store).assumed]


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("System.assertEquals(1000000, Limits.getLimitQueryRows());", None),
        ("insert new Account(Name = 'a');", "Too many DML statements: 1"),
        ("Database.executeBatch(new Sweep());", "@ReadOnly"),
        ("System.scheduleBatch(new Sweep(), 'Sweep', 1);", "@ReadOnly"),
        ("System.schedule('Later', '0 0 1 * * ?', new Later());", "@ReadOnly"),
        ("System.enqueueJob(new Later());", "@ReadOnly"),
        ("Later.soon();", "@ReadOnly"),
    ],
)
def test_a_read_only_schedulable(org_of, body, error):
    base = """public virtual class Base implements Schedulable {
        @ReadOnly public void execute(SchedulableContext c) {"""
    files = {
        "classes/Base.cls": f"{base} {body} }} }}",
        "classes/Reader.cls": "public class Reader extends Base {}",
    }
    org = org_of(HELPERS | files)
    org.schedule("Reader", "0 0 1 * * ?", "Reader")
    org.advance("1d")
    assert [error in message for message in failures(org)] == ([True] if error else [])
    assert len(org.trace.transactions) == 2  # the scheduling, and the firing


def test_only_a_top_level_class_implements_batchable(org_of):
    with pytest.raises(InputError, match=r"Only top-level classes can implement Database.Batchable<SObject>"):
        org_of({"classes/Jobs.cls": "public class Jobs { " + BATCH % ("class Part", "") + " }"})


@pytest.mark.parametrize(
    ("member", "start", "kind", "error"),
    [
        (
            BATCH % ("class Part", ""),
            "Database.executeBatch(new Jobs.Part());",
            PlatformError,
            "Only top-level",
        ),
        (
            "public class Part implements Queueable { void execute(QueueableContext c) {} }",
            "System.enqueueJob(new Jobs.Part());",
            Unsupported,
            "must be global or public",
        ),
    ],
)
def test_a_job_that_would_not_compile_stops_the_run_in_a_partial_project(
    tmp_path, member, start, kind, error
):
    org = Org(NOW)
    write_files(tmp_path, {"classes/Jobs.cls": f"public class Jobs {{ {member} }}"})
    org.deploy(tmp_path, accept_errors=True)
    with pytest.raises(kind, match=error):
        org.execute(start)
        org.advance("1m")


def test_a_future_method_that_takes_records_fails_in_a_partial_project(tmp_path):
    org, member = Org(NOW), "@future public static void f(List<Account> rows) {}"
    write_files(tmp_path, {"classes/Jobs.cls": f"public class Jobs {{ {member} }}"})
    org.deploy(tmp_path, accept_errors=True)
    org.execute("Jobs.f(null);")
    org.advance("1m")
    assert ["parameter type" in message for message in failures(org)] == [True]


def test_an_inner_class_may_extend_a_batch_class(org_of):
    org = org_of(HELPERS | {"classes/Jobs.cls": "public class Jobs { public class Part extends Sweep {} }"})
    org.execute("Database.executeBatch(new Jobs.Part());")
    org.advance("1m")
    assert org.query("SELECT COUNT() FROM AsyncApexJob WHERE Status = 'Completed'") == 1


def test_a_stateful_queueable_cannot_be_enqueued(org_of):
    work = """public class Work implements Queueable, Database.Stateful {
        public void execute(QueueableContext c) {}
    }"""
    org = org_of({"classes/Work.cls": work})
    with pytest.raises(PlatformError, match="Queueable cannot be implemented with other system interfaces"):
        org.execute("System.enqueueJob(new Work());")


@pytest.mark.parametrize(("version", "failed"), [(25, 1), (26, 0)])
def test_finish_can_chain_from_api_26(org_of, version, failed):
    files = {
        "classes/First.cls": BATCH % ("class First", "Database.executeBatch(new Sweep());"),
        "classes/First.cls-meta.xml": f"<ApexClass><apiVersion>{version}.0</apiVersion></ApexClass>",
    }
    org = org_of(HELPERS | files)
    org.run_batch("First")
    assert len(failures(org)) == failed


def granting(root, is_given):
    flags = f"<readable>{is_given}</readable><editable>{is_given}</editable>"
    return f"<{root}><fieldPermissions><field>Account.Tier__c</field>{flags}</fieldPermissions></{root}>"


USES = [
    "List<Account> rows = [SELECT Tier__c FROM Account WITH USER_MODE];",
    "insert as user new Account(Name = 'a', Tier__c = 'Gold');",
    "if (!Account.Tier__c.getDescribe().isAccessible()) throw new NoAccessException();",
]


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("grants", "listed"),
    [
        ({}, ["field access Account.Tier__c"]),
        ({ADMIN: granting("Profile", "true")}, []),
        (
            {ADMIN: granting("Profile", "false"), GRADERS: granting("PermissionSet", "true")},
            ["field access Account.Tier__c"],
        ),
    ],
)
def test_modify_all_data_gives_no_field_so_access_is_assumed(org_of, use, grants, listed):
    org = org_of(TIER | grants)
    org.execute(use)
    assert assumed(org) == listed


@pytest.mark.parametrize("use", USES)
def test_a_field_that_the_administrators_profile_withholds_is_refused(org_of, use):
    with pytest.raises(PlatformError, match=r"No such column|inaccessible|Script-thrown|ccess"):
        org_of(TIER | {ADMIN: granting("Profile", "false")}).execute(use)


def test_system_mode_and_the_users_own_calls_assume_no_access(org_of):
    org = org_of(TIER)
    org.insert("Account", [{"Name": "a", "Tier__c": "Gold"}])
    org.execute("update as system [SELECT Tier__c FROM Account WITH SYSTEM_MODE];")
    assert assumed(org) == []


def test_job_rows_need_view_setup_in_user_mode():
    org, query = Org(NOW), "List<AsyncApexJob> jobs = [SELECT Status FROM AsyncApexJob WITH %s];"
    org.create_user("Min", profile="Minimum Access - Salesforce")
    org.create_user("Sam", profile="Standard User")
    org.execute(query % "USER_MODE")
    org.execute(query % "SYSTEM_MODE", user="Min")
    with pytest.raises(PlatformError, match="AsyncApexJob"):
        org.execute(query % "USER_MODE", user="Min")
    assert assumed(org) == []
    org.execute(query % "USER_MODE", user="Sam")
    assert assumed(org) == ["right to read AsyncApexJob"]


@pytest.mark.parametrize(("cron", "expected"), [("0 0 19 * * ?", ["other-zone"]), ("0 0 * * * ?", [])])
def test_a_post_copy_class_schedules_in_another_zone(org_of, cron, expected):
    post = f"""global class Post implements SandboxPostCopy {{
        global void runApexClass(SandboxContext c) {{ System.schedule('Again', '{cron}', new Later()); }}
    }}"""
    org = org_of(HELPERS | {"classes/Post.cls": post}, timezone="America/New_York")
    org.schedule("Evening", cron, "Later")
    found = findings(org.refresh_sandbox("uat", post_copy="Post"))
    assert [each.kind for each in found] == expected
    assert all("14:00:00 EST" in each.evidence[0] and "19:00:00 EST" in each.evidence[0] for each in found)
