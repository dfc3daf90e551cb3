"""The layouts are documented in the Salesforce DX and Metadata API guides."""

from datetime import date

import pytest
from metadata.kit import BASE, deployed, field, project, sobject, trigger, xml
from support import NOW, add_accounts, column, write_files

from sfsim import InputError, Org, PlatformError, Unsupported

BROKEN = "not Apex"
THING = sobject("Thing__c") | field("Thing__c.Code__c", "Text", length=10)


def apex_class(name, body=""):
    return {f"classes/{name}.cls": f"public class {name} {{ {body} }}"}


def test_only_package_folders_are_source(tmp_path):
    settings = '\ufeff{"packageDirectories": [{"path": ".\\\\src\\\\a"}, {"path": "b/"}],\r\n'
    settings += '"sourceApiVersion": "58.0"}'
    write_files(
        tmp_path,
        {
            "sfdx-project.json": settings,
            ".forceignore": "# old\r\n**/retired/**\r\n",
            "scripts/X.cls": BROKEN,
        },
    )
    write_files(
        tmp_path / "src/a",
        THING | {"classes/A.cls": "\ufeffpublic class A {\r\n}", "node_modules/Y.cls": BROKEN},
    )
    write_files(
        tmp_path / "b",
        field("Thing__c.More__c", "Date") | apex_class("B") | {"retired/Z.cls": BROKEN, ".old/Z.cls": BROKEN},
    )
    write_files(tmp_path / "b", {"classes/B.cls-meta.xml": xml("ApexClass", apiVersion="45.0")})
    write_files(
        tmp_path / "b",
        {"lwc/card/card.js": "", "lwc/card/card.js-meta.xml": "", "layouts/T.layout-meta.xml": ""},
    )
    org = Org(NOW)
    assert org.deploy(tmp_path).contents.passed_over == {"layout": 1, "lwc": 1}
    assert column(org, "SELECT ApiVersion FROM ApexClass ORDER BY Name", "ApiVersion") == [58, 45]
    assert org.query("SELECT Code__c, More__c FROM Thing__c") == []
    below = Org(NOW)
    assert below.deploy(tmp_path / "src").classes == ["A"]
    assert column(below, "SELECT ApiVersion FROM ApexClass", "ApiVersion") == [58]


def test_the_older_layout(tmp_path):
    values = [{"fullName": "Old", "default": False}, {"fullName": "New", "default": True}]
    inline = xml(
        "CustomObject",
        label="Thing",
        nameField={"type": "AutoNumber", "displayFormat": "T-{000}"},
        fields={"fullName": "Age__c", "type": "Picklist", "picklist": {"picklistValues": values}},
        recordTypes={"fullName": "Big", "label": "Big", "active": True},
        validationRules={
            "fullName": "R",
            "active": True,
            "errorMessage": "No",
            "errorConditionFormula": "$RecordType.Name = 'Big'",
        },
    )
    write_files(
        tmp_path / "src", {"objects/Thing__c.object": inline, "package.xml": xml("Package", version="40.0")}
    )
    org = Org(NOW)
    org.deploy(write_files(tmp_path, {"attic/Old.cls": BROKEN, "src/classes/A.cls": "public class A {}"}))
    org.insert("Thing__c", [{}])
    assert list(org.query("SELECT Name, Age__c FROM Thing__c")[0].values())[:2] == ["T-001", "New"]
    assert column(org, "SELECT ApiVersion FROM ApexClass", "ApiVersion") == [40]
    with pytest.raises(PlatformError, match="No"):
        org.insert("Thing__c", [{"RecordTypeId": column(org, "SELECT Id FROM RecordType", "Id")[0]}])


def test_an_inactive_trigger_does_not_fire(tmp_path):
    meta = {"triggers/OnAcco.trigger-meta.xml": xml("ApexTrigger", status="Inactive")}
    org = deployed(tmp_path, trigger("Account", "before insert", "Trigger.new[0].addError('No');"), meta)
    assert add_accounts(org, 1)


def test_a_stage_or_status_that_the_org_lacks_is_a_caveat(tmp_path):
    org = deployed(tmp_path, sobject("Log__c"))
    org.execute("insert new Opportunity(Name = 'A', CloseDate = Date.today(), StageName = 'Closed Won');")
    assert org.trace.caveats() == []
    org.execute("update new Opportunity(Id = [SELECT Id FROM Opportunity].Id, StageName = 'Signed');")
    org.execute("insert new Case(Status = 'Solved');")
    (tmp_path / "Task.csv").write_text("Subject,Status\nCall,Done\n")
    org.load(tmp_path / "Task.csv")
    stage, status, loaded = org.trace.caveats()
    assert "Task.Status 'Done'" in loaded
    assert "Opportunity.StageName 'Signed'" in stage
    assert "Case.Status 'Solved'" in status


def test_stages_and_statuses_drive_the_closed_flags(tmp_path):
    signed = {
        "fullName": "Signed",
        "closed": True,
        "won": True,
        "probability": 100,
        "forecastCategory": "Closed",
    }
    org = deployed(
        tmp_path,
        {
            f"standardValueSets/{name}.standardValueSet-meta.xml": xml(
                "StandardValueSet", standardValue=value
            )
            for name, value in {
                "OpportunityStage": signed,
                "CaseStatus": {"fullName": "Solved", "closed": True, "default": True},
                "TaskStatus": {"fullName": "Dropped", "closed": True},
            }.items()
        },
    )
    org.insert("Opportunity", [{"Name": "O", "StageName": "Signed", "CloseDate": "2027-01-04"}])
    org.insert("Case", [{}])
    org.insert("Task", [{"Status": "Dropped"}])
    assert org.query("SELECT COUNT() FROM Opportunity WHERE IsWon = TRUE AND Probability = 100") == 1
    for name in ("Opportunity", "Case", "Task"):
        assert column(org, f"SELECT IsClosed FROM {name}", "IsClosed") == [True]


def test_the_children_of_an_activity_s_lookup_are_tasks(tmp_path):
    """Reported."""
    lookup = field("Activity.Thing__c", "Lookup", referenceTo="Thing__c", relationshipName="Steps")
    org = deployed(tmp_path, THING, lookup)
    [thing] = org.insert("Thing__c", [{"Name": "a"}])
    org.insert("Task", [{"Thing__c": thing, "Status": "Completed"}])
    [row] = org.query("SELECT (SELECT IsClosed FROM Steps__r) FROM Thing__c")
    assert [step["IsClosed"] for step in row["Steps__r"]] == [True]


def test_a_global_value_set_reaches_fields_that_were_deployed_earlier(tmp_path):
    def sizes(*names):
        values = [{"fullName": name} for name in names]
        return {"globalValueSets/Size.globalValueSet-meta.xml": xml("GlobalValueSet", customValue=values)}

    org = deployed(
        tmp_path / "1", sizes("S"), field("Activity.Size__c", "Picklist", valueSet={"valueSetName": "Size"})
    )
    with pytest.raises(PlatformError, match="restricted picklist"):
        org.insert("Task", [{"Size__c": "M"}])
    org.deploy(project(tmp_path / "2", sizes("S", "M")))
    assert org.insert("Task", [{"Size__c": "M"}])
    assert org.query("SELECT Size__c FROM Event") == []


def test_setup_rows_survive_a_redeploy_a_save_and_a_refresh(tmp_path):
    values = [{"field": "Target__c", "value": "Thing__c"}, {"field": "From__c", "value": "2027-02-01"}]
    org = deployed(
        tmp_path,
        THING | sobject("Cfg__mdt") | field("Cfg__mdt.From__c", "Date"),
        field("Cfg__mdt.Target__c", "MetadataRelationship", referenceTo="EntityDefinition"),
        apex_class("Greeter", "public static String hello() { return Label.Hello; }"),
        {
            "customMetadata/Cfg.Main.md-meta.xml": xml("CustomMetadata", label="Main", values=values),
            "labels/L.labels-meta.xml": xml("CustomLabels", labels={"fullName": "Hello", "value": "Hi"}),
            "staticresources/Rates.resource-meta.xml": xml("StaticResource", contentType="text/csv"),
            "staticresources/Rates.csv": "a,b",
        },
    )
    soql = "SELECT Id, From__c FROM Cfg__mdt WHERE Target__r.QualifiedApiName = 'Thing__c'"
    (record,) = org.query(soql)
    assert record["From__c"] == date(2027, 2, 1)
    org.deploy(tmp_path)
    org.save(tmp_path / "org.duckdb")
    code = "System.debug(Greeter.hello() + [SELECT Body FROM StaticResource].Body.toString());"
    for each in (Org.open(tmp_path / "org.duckdb"), org.refresh_sandbox("dev")):
        assert each.query(soql) == [record]
        assert each.execute(code).debug == ["Hia,b"]


def test_a_profile_gives_rights_and_a_default_record_type(tmp_path):
    profile = xml(
        "Profile",
        objectPermissions={"object": "Thing__c", "allowRead": True, "allowCreate": True},
        recordTypeVisibilities={"recordType": "Thing__c.Big", "default": True},
    )
    big = {"objects/Thing__c/recordTypes/Big.recordType-meta.xml": xml("RecordType", active=True)}
    org = deployed(tmp_path, THING, big, {"profiles/Field%3A Crew.profile-meta.xml": profile})
    org.create_user("Pat", "Field: Crew")
    org.insert("Thing__c", [{}], user="Pat")
    assert org.query("SELECT RecordType.Name FROM Thing__c", user="Pat")[0]["RecordType"]["Name"] == "Big"
    with pytest.raises(PlatformError, match="No such column 'Code__c'"):
        org.query("SELECT Code__c FROM Thing__c", user="Pat")


def test_the_projects_own_namespace_is_an_optional_prefix(tmp_path):
    org = Org(NOW)
    link = field("Thing__c.Account__c", "Lookup", referenceTo="Account", relationshipName="Things")
    twice = field("Thing__c.Twice__c", "Text", formula="acme__Code__c & 'acme__Code__c'")
    org.deploy(project(tmp_path, THING, link, twice, settings='"namespace": "acme",'))
    org.insert("acme__Thing__c", [{"acme__Code__c": "x", "Account__c": add_accounts(org, 1)[0]}])
    soql = (
        "SELECT (SELECT acme__Twice__c FROM acme__Things__r WHERE acme__Account__r.Name != NULL) FROM Account"
    )
    assert org.query(soql)[0]["Things__r"][0]["acme__Twice__c"] == "xacme__Code__c"
    with pytest.raises(Unsupported):
        org.query("SELECT other__Code__c FROM Thing__c")


def test_what_a_project_adds_to_objects_that_sfsim_lacks_is_noted(tmp_path):
    org = Org(NOW)
    link = field("Thing__c.Gift__c", "Lookup", referenceTo="npsp__Gift__c")
    done = org.deploy(project(tmp_path, THING, link, field("DataGraph.Crew__c", "Text")))
    assert "DataGraph" in done.contents.notes[0]
    assert org.query("SELECT Gift__r.Name FROM Thing__c") == []


@pytest.mark.parametrize(
    ("files", "refusal"),
    [
        (field("Account.F__c", "LongTextArea", length=500, required=True), "Can not specify 'required'"),
        (
            field("Account.F__c", "Lookup", referenceTo="Contact", required=True, deleteConstraint="SetNull"),
            "either cascade delete or restrict delete",
        ),
        (
            sobject("Line__c", sharingModel="ReadWrite")
            | field("Line__c.F__c", "MasterDetail", referenceTo="Account"),
            "Cannot set sharingModel to ReadWrite",
        ),
        (
            field("Account.F__c", "Date", required=True)
            | {
                "permissionsets/P.permissionset-meta.xml": xml(
                    "PermissionSet", label="P", fieldPermissions={"field": "Account.F__c", "readable": True}
                )
            },
            "You cannot deploy to a required field: Account.F__c",
        ),
    ],
)
def test_metadata_that_salesforce_refuses(tmp_path, files, refusal):  # reported
    with pytest.raises(InputError, match=refusal):
        deployed(tmp_path, files)


def test_all_problems_are_told_at_once_and_nothing_changes(tmp_path):
    org = Org(NOW)
    project(
        tmp_path,
        THING | field("Thing__c.A__c", "Txt") | field("Thing__c.B__c", "Text", length="long"),
        field("Thing__c.C__c", "Lookup", referenceTo="Thin__c"),
        {
            "labels/L.labels-meta.xml": "<CustomLabels>\n<labels>\n</CustomLabels>",
            "classes/A.cls": b"public class A {}\n//\xe9",
        },
    )
    with pytest.raises(InputError) as raised:
        org.deploy(tmp_path)
    places = [(each.file.rpartition("/")[2].partition(".")[0], each.line) for each in raised.value.problems]
    assert places == [("A", 2), ("L", 3), ("A__c", 2), ("B__c", 3), ("C__c", 3)]
    assert org.database.schema.get("Thing__c") is None


def test_a_compile_error_takes_the_objects_back(tmp_path):
    org = Org(NOW)
    with pytest.raises(InputError, match=r"A\.cls:1"):
        org.deploy(project(tmp_path, THING, apex_class("A", "Integer n = 'x';")))
    assert org.database.schema.get("Thing__c") is None


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("sfdx-project.json", '{\n"packageDirectories": [,]}', "json:2:24: this is not valid JSON"),
        ("sfdx-project.json", "```json\n{}\n```", "json:1: this starts with a Markdown code fence"),
        (f"{BASE}/a.labels-meta.xml", "```xml\n<CustomLabels/>\n```", "Markdown code fence"),
        (f"{BASE}/A.cls", "public class A {}".encode("utf-16-le"), "looks like UTF-16"),
        ("sfdx-project.json", "[]", "packageDirectories must list folders"),
        (
            "sfdx-project.json",
            '{"packageDirectories": [\n{"path": "gone"}]}',
            "json:2: the package folder gone",
        ),
        pytest.param("sfdx-project.json", "[" * 100_000, "nested too deeply", id="deep JSON"),
        pytest.param(f"{BASE}/a.labels-meta.xml", "<a>" * 9_000, "not well-formed", id="deep XML"),
        (f"{BASE}/a.labels-meta.xml", "", "not well-formed"),
        (f"{BASE}/a.labels-meta.xml", "<Flow/>", "should hold a <CustomLabels>"),
        (
            f"{BASE}/a.labels-meta.xml",
            '<!DOCTYPE a [<!ENTITY e SYSTEM "sfdx-project.json">]><a>&e;</a>',
            "DOCTYPE",
        ),
        ("force-app/b/Thing__c/fields/Code__c.field-meta.xml", xml("CustomField", type="Date"), "is also in"),
    ],
)
def test_bad_files(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        Org(NOW).deploy(write_files(project(tmp_path, THING), {name: text}))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_project_file_in_utf_16(tmp_path, encoding):
    file = project(tmp_path, apex_class("A")) / "sfdx-project.json"
    file.write_bytes(f"\ufeff{file.read_text()}".encode(encoding))
    assert Org(NOW).deploy(tmp_path).classes == ["A"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (field("Thing__c.Code__c", "Number"), "change from text to number"),
        (field("Thing__c.Code__c", "Text", length=2), "shrink to 2 characters"),
        (field("Thing__c.Code__c", "Text", formula="Name"), "become a formula"),
        (field("Thing__c.Code__c", "Text", unique=True), "cannot become unique"),
        (field("Thing__c.Size__c", "Number", precision=2), "shrink to 2 digits"),
    ],
)
def test_a_change_that_would_lose_data_is_refused(tmp_path, change, cause):
    org = deployed(tmp_path, THING, field("Thing__c.Size__c", "Number"))
    org.insert("Thing__c", [{"Code__c": "abc", "Size__c": 500}] * 2)
    with pytest.raises(InputError, match=rf"__c\.field-meta\.xml:1: .*{cause}"):
        org.deploy(project(tmp_path, change))
    assert column(org, "SELECT Code__c FROM Thing__c", "Code__c") == ["abc"] * 2


def test_guessed_columns_give_way_to_the_projects_definitions(tmp_path):
    org = Org(NOW)
    rows = "ID,NAME,CODE__C,DONE__C,LOUD__C,EXTRA__C\na01000000000001,One,42,1,stale,kept\n"
    org.load(write_files(tmp_path, {"Thing__c.csv": rows}) / "Thing__c.csv")
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    with pytest.raises(InputError, match="holds 'kept'"):
        org.deploy(project(tmp_path / "bad", THING, field("Thing__c.Extra__c", "Date")))
    loud = field("Thing__c.Loud__c", "Text", formula="UPPER(Name)")
    org.deploy(project(tmp_path / "app", THING, field("Thing__c.Done__c", "Checkbox"), loud))
    org.save(tmp_path / "org.duckdb")
    (row,) = Org.open(tmp_path / "org.duckdb").query(
        "SELECT Code__c, Done__c, Loud__c, Extra__c FROM Thing__c"
    )
    assert list(row.values())[:4] == ["42", True, "ONE", "kept"]
    assert org.insert("Thing__c", [{}])[0].startswith("a01")


def test_locks_follow_references_across_deployments(tmp_path):
    job = "public class Job implements Schedulable {"
    job += " public void execute(SchedulableContext c) { Helper.go(); } }"
    helper = apex_class("Helper", "public static void go() {}")
    org = deployed(tmp_path / "all", helper, apex_class("Deep"), {"classes/Job.cls": job})
    deep = project(tmp_path / "deep", apex_class("Deep"))
    org.schedule("Nightly", "0 0 1 * * ?", "Job")
    org.deploy(deep)
    org.abort("Nightly")
    org.deploy(project(tmp_path / "helper", apex_class("Helper", "public static void go() { new Deep(); }")))
    org.schedule("Nightly", "0 0 1 * * ?", "Job")
    assert org.plan_deployment(deep).blockers[0].chains == [("Job", "Helper", "Deep")]
    with pytest.raises(PlatformError, match="jobs pending"):
        org.deploy(deep)


def test_code_that_left_the_project_stays_in_the_org_and_is_named(tmp_path):
    org = deployed(tmp_path, apex_class("A"), apex_class("B"))
    (tmp_path / BASE / "classes/B.cls").unlink()
    assert "as in Salesforce: B." in org.deploy(tmp_path).contents.notes[0]
    assert org.query("SELECT COUNT() FROM ApexClass") == 2


def test_who_holds_a_custom_permission():
    soql = "SELECT Id FROM SetupEntityAccess WHERE SetupEntityId IN (SELECT Id FROM CustomPermission)"
    assert Org(NOW).query(soql) == []


def test_an_exports_record_types_replace_the_deployed_ones(tmp_path):
    big = {"objects/Account/recordTypes/Big.recordType-meta.xml": xml("RecordType", active=True)}
    org = deployed(tmp_path, big)
    add_accounts(org, 1, RecordTypeId=column(org, "SELECT Id FROM RecordType", "Id")[0])
    export = {
        "RecordType.csv": "Id,Name,DeveloperName,SobjectType\n012000000000001,Big,Big,Account\n",
        "Account.csv": "Name,RecordTypeId\nAcme,012000000000001\n",
    }
    org.load(write_files(tmp_path / "export", export))
    org.deploy(tmp_path)
    (real,) = column(org, "SELECT Id FROM RecordType", "Id")
    assert column(org, "SELECT RecordTypeId FROM Account", "RecordTypeId") == [real] * 2


def test_with_person_accounts_a_lead_needs_no_company():
    """Documented: the Object Reference, Lead.Company."""
    assert Org(NOW, person_accounts=True).insert("Lead", [{"LastName": "Solo"}])
    with pytest.raises(PlatformError, match=r"missing: \[Company\]"):
        Org(NOW).insert("Lead", [{"LastName": "Solo"}])


def test_a_row_of_stars_in_forceignore_is_one_wildcard(tmp_path):
    write_files(tmp_path, {".forceignore": "*" * 80 + "old.cls\n# " + "* " * 40})
    org = deployed(tmp_path, {"classes/A.cls": "public class A {}", "classes/VeryOld.cls": BROKEN})
    assert org.query("SELECT COUNT() FROM ApexClass") == 1
    write_files(tmp_path, {".forceignore": "*?" * 9 + "!"})
    with pytest.raises(InputError, match=r"forceignore: the pattern .* has more than 8 wildcards"):
        org.deploy(tmp_path)
