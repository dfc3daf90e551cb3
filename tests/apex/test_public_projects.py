"""What projects that deploy on real orgs rely on."""

import json

import pytest
from flows.kit import assign, flow, on, org_of
from metadata.kit import field, xml
from support import write_files

from sfsim import InputError, Org, PlatformError, Unsupported


def project(folder, files, *packages):
    manifest = {"packageDirectories": packages or [{"path": "a"}], "sourceApiVersion": "61.0"}
    org = Org()
    org.deploy(write_files(folder, {"sfdx-project.json": json.dumps(manifest), **files}))
    return org


def problems(folder, body, **classes):
    files = {f"a/{name}.cls": text for name, text in classes.items()}
    files["a/T.cls"] = f"@IsTest class T {{ @IsTest static void run() {{ {body} }} }}"
    return project(folder, files).run_tests()[0].message


def test_the_last_package_folder_decides_a_class(tmp_path):
    files = {f"{name}/C.cls": f"public class C {{ public static String s = '{name}'; }}" for name in "ab"}
    org = project(tmp_path, files, {"path": "a"}, {"path": "b"})
    assert org.execute("System.debug(C.s);").debug == ["b"]


USES_A_LOGGER = {
    "a/C.cls": """public class C {
        public static void go() { Log__c x; Logger.save([SELECT Id FROM Log__c]); } }"""
}


def test_what_a_declared_dependency_may_hold_is_unsupported_when_reached(tmp_path):
    org = project(tmp_path, USES_A_LOGGER, {"path": "a", "dependencies": [{"package": "Logger@1.0"}]})
    with pytest.raises(Unsupported, match="is not in this org"):
        org.execute("C.go();")


def test_without_a_dependency_a_strict_deployment_refuses_it(tmp_path):
    with pytest.raises(InputError, match="Log__c"):
        Org().deploy(write_files(tmp_path, USES_A_LOGGER), strict=True)


@pytest.mark.parametrize("use", ["C.Iner x;", "C.Iner.run();", "Object x = C.Iner.class;", "new C.Iner();"])
def test_a_misspelt_member_of_an_own_class_is_a_compile_error(tmp_path, use):
    org = project(tmp_path, {"a/C.cls": "public class C { public class Inner1 {} }"})
    with pytest.raises(InputError, match="Iner"):
        org.execute(f"if (false) {{ {use} }}")


def test_before_version_62_a_loop_may_change_its_set(tmp_path):
    body = """Set<Integer> s = new Set<Integer>{1, 2};
        for (Integer i : s) s.remove(i);
        Assert.isTrue(s.isEmpty());"""
    assert not problems(tmp_path, body)


def test_only_an_id_equals_its_short_form_in_an_assertion(tmp_path):
    body = """Id own = UserInfo.getUserId(); String whole = own, part = whole.left(15);
        Assert.areEqual(own, part); Assert.areNotEqual(whole, part);"""
    assert not problems(tmp_path, body)


def test_a_search_finds_the_fixed_results_that_pass_its_filter(tmp_path):
    body = """List<Account> made = new List<Account>();
        for (String name : 'a,b,c'.split(',')) made.add(new Account(Name = name));
        insert made;
        Assert.isTrue(Search.query('FIND {any} RETURNING Account')[0].isEmpty());
        Test.setFixedSearchResults(new List<Id>{ made[0].Id, made[1].Id });
        String other = 'a';
        List<List<SObject>> found = [
            FIND :(other + 'z')
            RETURNING Account(Name WHERE Name != :other OR Name IN ('c)')), Contact
        ];
        Assert.areEqual('1 b 0', found[0].size() + ' ' + found[0][0].get('Name') + ' ' + found[1].size());
        Assert.areEqual('0 2', Limits.getQueries() + ' ' + Limits.getSoslQueries());"""
    assert not problems(tmp_path, body)


def test_an_install_script_is_told_of_the_previous_version(tmp_path):
    script = """public class Setup1 implements InstallHandler { public String seen = '';
        public void onInstall(InstallContext c) {
            seen += c.isUpgrade() + ' ' + c.previousVersion() + ';'; } }"""
    body = """Setup1 s = new Setup1(); Test.testInstall(s, null); Test.testInstall(s, new Version(1, 2));
        Assert.areEqual('false null;true 1.2;', s.seen);"""
    assert not problems(tmp_path, body, Setup1=script)


def test_a_class_with_only_private_constructors_has_no_stub(tmp_path):
    provider = """public class P implements StubProvider { public Object handleMethodCall(
        Object a, String b, Type c, List<Type> d, List<String> e, List<Object> f) { return null; } }"""
    lone = "public class Lone { private Lone() {} }"
    assert "private constructors" in problems(
        tmp_path, "Test.createStub(Lone.class, new P());", P=provider, Lone=lone
    )


FILTERED = """<CustomField><fullName>Partner__c</fullName><label>Partner</label><type>Lookup</type>
<referenceTo>Account</referenceTo><relationshipName>Partners</relationshipName>
<lookupFilter><active>true</active><isOptional>false</isOptional>
<booleanFilter>1 OR (2 AND NOT 3)</booleanFilter>
<filterItems><field>Account.Type</field><operation>equals</operation><value>Partner, Reseller</value>
</filterItems>
<filterItems><field>Account.Name</field><operation>equals</operation><valueField>$Source.Title</valueField>
</filterItems>
<filterItems><field>Account.Type</field><operation>equals</operation><value/></filterItems>
</lookupFilter></CustomField>"""


@pytest.mark.parametrize(
    ("kind", "title", "passes"),
    [("Reseller", "x", True), ("Other", "Acme", True), ("Other", "x", False), (None, "Acme", False)],
)
def test_a_lookup_filter_runs_in_a_reopened_org(tmp_path, kind, title, passes):
    field = {"a/objects/Contact/fields/Partner__c.field-meta.xml": FILTERED}
    project(tmp_path, field).save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    (parent,) = org.insert("Account", [{"Name": "Acme", "Type": kind}])
    contact = {"LastName": "a", "Title": title, "Partner__c": parent}
    if passes:
        assert org.insert("Contact", [contact])
    else:
        with pytest.raises(PlatformError, match="FIELD_FILTER_VALIDATION_EXCEPTION"):
            org.insert("Contact", [contact])


def test_a_lookup_filter_reads_a_parent_as_it_is_saved_in_the_same_statement(tmp_path):
    same_title = {"field": "Contact.Title", "operation": "equals", "valueField": "$Source.Title"}
    rule = {"active": "true", "isOptional": "false", "filterItems": same_title}
    peer = field("Contact.Peer__c", "Lookup", referenceTo="Contact", relationshipName="P", lookupFilter=rule)
    org = project(tmp_path, {f"a/{name}": text for name, text in peer.items()})
    [first] = org.insert("Contact", [{"LastName": "a", "Title": "old"}])
    [second] = org.insert("Contact", [{"LastName": "b", "Title": "old", "Peer__c": first}])
    with pytest.raises(PlatformError, match="FIELD_FILTER_VALIDATION_EXCEPTION"):
        org.update("Contact", [{"Id": second, "Title": "new"}])
    org.update("Contact", [{"Id": second, "Title": "new"}, {"Id": first, "Title": "new"}])
    assert org.query("SELECT COUNT() FROM Contact WHERE Title = 'new'") == 2


def test_the_own_namespace_may_stand_before_a_field_set_and_a_grouped_field(tmp_path):
    files = {
        "sfdx-project.json": json.dumps({"packageDirectories": [{"path": "a"}], "namespace": "own"}),
        **field("Account.Day__c", "Date"),
        "objects/Account/fieldSets/Card.fieldSet-meta.xml": xml("FieldSet", label="Card"),
    }
    org = project(tmp_path, {f"a/{name}" if "/" in name else name: text for name, text in files.items()})
    org.insert("Account", [{"Name": "a", "Day__c": "2027-01-04"}])
    script = """System.debug(SObjectType.Account.fieldSets.getMap().get('own__Card').getLabel());
        System.debug([SELECT own__Day__c FROM Account GROUP BY own__Day__c][0].get('own__Day__c'));"""
    assert org.execute(script).debug == ["Card", "2027-01-04 00:00:00"]


def test_a_subclass_without_a_constructor_sets_its_fields_after_its_parents_constructor(tmp_path):
    classes = {
        "Base": """public virtual class Base {
            static String text = 'made'; protected String made; public Base() { made = text; } }""",
        "Middle": "public virtual class Middle extends Base { public String first = made + '1'; }",
        "Plain": "public class Plain extends Middle { public String second = first + '2'; }",
        "Own": "public class Own extends Middle { public String second = first + '2'; public Own() {} }",
    }
    body = "Assert.areEqual('made12', new Plain().second); Assert.areEqual('null12', new Own().second);"
    assert problems(tmp_path, body, **classes) == ""


def test_a_query_or_null_may_be_assigned_to_one_record(tmp_path):
    body = """insert new Contact(LastName = 'Ash');
        for (Boolean asks : new List<Boolean>{true, false}) {
            Contact found = asks ? [SELECT LastName FROM Contact] : null;
            Assert.areEqual(asks ? 'Ash' : null, found?.LastName);
        }"""
    assert problems(tmp_path, body) == ""


def test_a_test_may_set_a_visible_property_that_has_only_a_getter(tmp_path):
    holder = "public class Holder { @TestVisible public String text { get; } }"
    body = "Holder h = new Holder(); h.text = 'set'; Assert.areEqual('set', h.text);"
    assert problems(tmp_path, body, Holder=holder) == ""


def test_a_class_from_elsewhere_may_have_a_standard_objects_name(tmp_path):
    assert problems(tmp_path, "new Note('a', 1);") == "the class Note is not in this org"


def test_a_static_and_an_instance_variable_may_share_a_name(tmp_path):
    """As in ProfileUtilities.cls of vishantshah/zopa-sfdc, and in Groundwire/GWBase."""
    twins = """public class Twins {
        public static String name = 'static'; public String Name = 'own';
        public static Integer size { get { return 1; } } public Integer size { get { return 2; } }
        public static String ofClass() { return name + Database.countQuery(NAMED); }
        public String ofInstance() { return name + Database.countQuery(NAMED); }
        static final String NAMED = 'SELECT COUNT() FROM Account WHERE Name = :name'; }"""
    org = project(tmp_path, {"a/Twins.cls": twins})
    org.insert("Account", [{"Name": "own"}])
    script = """Twins t = new Twins();
        System.debug(new List<Object>{Twins.name, Twins.size, Twins.ofClass()});
        System.debug(new List<Object>{t.name, t.size, t.ofInstance()});"""
    assert org.execute(script).debug == ["(static, 1, static0)", "(own, 2, own1)"]
    with pytest.raises(InputError, match="Duplicate field: A"):
        project(tmp_path / "b", {"a/C.cls": "public class C { Integer a; static Integer a, A; }"})


def test_an_inner_class_s_name_leads_to_the_outer_class_s_static_methods(tmp_path):
    """As in SalesOrderErrorHandlingService.cls of Alonsegal7/salesforce-trailhead."""
    service = """public class Service { class Reply {}
        static String parse() { return 'parsed'; } public static String run() { return Reply.parse(); } }"""
    org = project(tmp_path, {"a/Service.cls": service})
    assert org.execute("System.debug(Service.run());").debug == ["parsed"]


def test_only_an_old_class_may_be_global_and_public(tmp_path):
    """As in GW_BATCH_OppRollup.cls of Groundwire/GWBase, which has API version 21."""
    old = {"a/Old.cls": "global public class Old { global public static Integer one = 1; }"}
    org = project(tmp_path / "a", old | {"a/Old.cls-meta.xml": xml("ApexClass", apiVersion="21.0")})
    assert org.execute("System.debug(Old.one);").debug == ["1"]
    with pytest.raises(InputError, match="only have one scope"):
        project(tmp_path / "b", old)


def test_a_lookup_filter_sees_the_account_that_a_case_takes_from_its_contact(tmp_path):
    """As in CaseNutritionHistoryBatchTest.cls of bhavik-sanghvi123/tiger_sfdc_github."""
    same = {"field": "Contact.AccountId", "operation": "equals", "valueField": "$Source.AccountId"}
    rule = {"active": "true", "isOptional": "false", "filterItems": same}
    about = field("Case.About__c", "Lookup", referenceTo="Contact", relationshipName="A", lookupFilter=rule)
    org = project(tmp_path, {f"a/{name}": text for name, text in about.items()})
    homes = org.insert("Account", [{"Name": "a"}, {"Name": "b"}])
    caller, stranger = org.insert("Contact", [{"LastName": "a", "AccountId": each} for each in homes])
    assert org.insert("Case", [{"ContactId": caller, "About__c": caller}])
    with pytest.raises(PlatformError, match="FIELD_FILTER_VALIDATION_EXCEPTION"):
        org.insert("Case", [{"ContactId": caller, "About__c": stranger}])


def test_checkbox_and_date_formulas_can_be_grouped(tmp_path):
    """By "What Can You GROUP BY?", at ktema.org."""
    fields = {
        **field("Account.Big__c", "Checkbox", formula="NumberOfEmployees = 9"),
        **field("Account.Due__c", "Date", formula="DATE(2027, 1, NumberOfEmployees)"),
        **field("Account.Loud__c", "Text", formula="UPPER(Name)"),
    }
    org = project(tmp_path, {f"a/{name}": text for name, text in fields.items()})
    org.insert("Account", [{"Name": "a", "NumberOfEmployees": size} for size in (1, 9, 9)])
    rows = org.query(
        "SELECT Big__c, Due__c, COUNT(Id) n FROM Account GROUP BY Big__c, Due__c ORDER BY Due__c"
    )
    assert [(row["Big__c"], row["Due__c"].day, row["n"]) for row in rows] == [(False, 1, 1), (True, 9, 2)]
    with pytest.raises(PlatformError, match="'Loud__c' can not be grouped"):
        org.query("SELECT Loud__c FROM Account GROUP BY Loud__c")


def test_a_project_file_without_package_folders_stands_for_its_whole_folder(tmp_path):
    files = {"sfdx-project.json": '{"sourceApiVersion": "43.0"}', "src/classes/C.cls": "public class C {}"}
    assert project(tmp_path, files).execute("System.debug(C.class);").debug == ["C"]


def test_a_field_update_with_an_empty_formula_clears_its_field(tmp_path):
    update = {"fullName": "Clear", "field": "Site", "operation": "Formula"}
    action = {"name": "Clear", "type": "FieldUpdate"}
    rule = {
        "fullName": "R",
        "active": True,
        "formula": "TRUE",
        "triggerType": "onAllChanges",
        "actions": action,
    }
    workflow = xml("Workflow", fieldUpdates=update, rules=rule)
    org = project(tmp_path, {"a/workflows/Account.workflow-meta.xml": workflow})
    org.insert("Account", [{"Name": "a", "Site": "x"}])
    assert org.query("SELECT COUNT() FROM Account WHERE Site = null") == 1


def test_a_folder_of_lightning_email_templates_is_read(tmp_path):
    folder = {"a/email/Offers-meta.xml": xml("EmailTemplateFolder", name="All offers")}
    org = project(tmp_path, folder | {"a/C.cls": "public class C {}"})
    assert org.query("SELECT Name FROM Folder WHERE DeveloperName = 'Offers'")[0]["Name"] == "All offers"


def test_a_project_with_an_asset_file_has_the_asset_library(tmp_path):
    """As in DeleteRecordsBatch.cls of bhavik-sanghvi123/tiger_sfdc_github."""
    files = {"a/contentassets/Logo.asset-meta.xml": xml("ContentAsset"), "a/C.cls": "public class C {}"}
    script = "System.debug([SELECT Name FROM ContentWorkspace WHERE DeveloperName LIKE 'sfdc_asset%'].Name);"
    assert project(tmp_path, files).execute(script).debug == ["Asset Library"]


def test_a_picklist_that_only_an_insert_can_set_is_not_changed_by_its_case():
    """As in UtilitiesTest.cls of Alonsegal7/salesforce-trailhead."""
    script = """EmailTemplate t = new EmailTemplate(
            Name = 'a', DeveloperName = 'a', TemplateType = 'Text', FolderId = UserInfo.getUserId());
        insert t; update t;
        System.debug([SELECT TemplateType FROM EmailTemplate].TemplateType);"""
    assert Org().execute(script).debug == ["text"]


def test_a_person_account_field_that_only_a_flow_names_is_assumed(tmp_path):
    start = on("Account", "RecordBeforeSave", filterFormula="ISBLANK({!$Record.Score__pc})")
    org = org_of(tmp_path, flow("Rate", start, assign("Set", ("$Record.Grade__pc", "Assign", "none"))))
    org.insert("Account", [{"Name": "a"}])
    assert org.query("SELECT COUNT() FROM Account WHERE Grade__pc = 'none' AND Score__pc = null") == 1


def test_no_user_is_assumed_whom_a_test_may_make(tmp_path):
    test = """@IsTest class T { @IsTest static void run() {
        User made = [SELECT Id FROM User WHERE Username = 'user1@example.com']; } }"""
    assert project(tmp_path, {"a/T.cls": test}).query("SELECT COUNT() FROM User WHERE Alias = 'user1'") == 0


def test_a_missing_label_that_names_recipients_can_be_mailed(tmp_path):
    job = """public class Job { public static void tell() {
        Messaging.SingleEmailMessage m = new Messaging.SingleEmailMessage();
        m.setToAddresses(Label.Job_Recipients.split(',')); m.setPlainTextBody(Label.Done);
        Messaging.sendEmail(new List<Messaging.Email>{m}); } }"""
    org = project(tmp_path, {"a/Job.cls": job})
    org.execute("Job.tell();")
    assert [(list(each.to), each.text) for each in org.outbox] == [(["job_recipients@sfsim.example"], "Done")]
