"""Classes that the platform does not compile. The texts are reported: they are those of its compiler."""

import json

import pytest
from support import NOW, write_files

from sfsim import Org, Unsupported
from sfsim.apex.stored_files import APEX_FILES
from sfsim.apex.syntax.source import CompileProblem

OTHER = """public virtual class Other {
    class Hidden {}
    @TestVisible class ForTests {}
    protected Integer kept;
    public Integer shown { get; protected set; }
    protected void guarded() {}
    public virtual Integer open() { return 1; }
    public static void take(String text) {}
    public static void take(Integer number1) {}
}"""
FORMULA = """<CustomField><fullName>Twice__c</fullName><type>Number</type><precision>9</precision>
    <scale>0</scale><formula>2 * NumberOfEmployees</formula></CustomField>"""
EVENT = "<CustomObject><label>Ping</label><eventType>HighVolume</eventType></CustomObject>"


@pytest.fixture(scope="module")
def shared_org(tmp_path_factory):
    files = {
        "Other.cls": OTHER,
        "objects/Account/fields/Twice__c.field-meta.xml": FORMULA,
        "objects/Ping__e/Ping__e.object-meta.xml": EVENT,
    }
    org = Org(now=NOW)
    org.deploy(write_files(tmp_path_factory.mktemp("other"), files))
    return org


def deploy(org, folder, text, api_version=67, name="C"):
    project = {"packageDirectories": [{"path": "app"}], "sourceApiVersion": f"{api_version}.0"}
    file = f"app/{name}.{'trigger' if text.startswith('trigger') else 'cls'}"
    org.deploy(write_files(folder, {file: text, "sfdx-project.json": json.dumps(project)}))


def public(members, heading=""):
    return f"public class C {heading} {{ {members} }}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("class C {}", "Top-level type must have public or global visibility"),
        ("public final class C {}", "final is not allowed on classes"),
        ("public with sharing without sharing class C {}", "Declarations can only have one sharing keyword"),
        (public("public static class D {}"), "static is not allowed on classes"),
        (public("public private Integer n;"), "Declarations can only have one scope"),
        (public("public static virtual void f() {}"), "static methods cannot be virtual"),
        (public("global void f() {}"), "Defining type for global methods must be declared as global"),
        (public("protected void f() {}"), "New protected methods cannot be defined in non-virtual classes"),
        (public("interface I { public void f(); }"), "public is not allowed on interface methods"),
        (public("class D { static { } }"), "Inner types are not allowed to have static blocks"),
        (public("@Futur public static void f() {}"), "Annotation does not exist: futur"),
        (public("Integer limit;"), "Identifier name is reserved: limit"),
        (public("void f(Case case) {}"), "Identifier name is reserved: case"),
        (public("void do__it() {}"), "Invalid character in identifier: do__it"),
        (public("@future static void f(List<Account> all1) {}"), "Future methods do not support parameter"),
        (
            public("@future static void f(Map<Id, List<Id>> ids) {}"),
            "Future methods do not support parameter",
        ),
        (public("@InvocableMethod public static void f(Id one) {}"), "InvocableMethod methods take one List"),
        (
            public("@InvocableMethod public void f() {}"),
            "@invocablemethod methods must be declared as static",
        ),
        (
            public("@AuraEnabled public static void f() {} @AuraEnabled public static void f(Id one) {}"),
            "Overload of AuraEnabled method: f",
        ),
        (public("@IsTest static void f() {}"), "Defining type for test methods must be declared as IsTest"),
        ("@IsTest class C { @IsTest void f() {} }", "@istest methods must be declared as static"),
        ("@IsTest class C { @IsTest static void f(Id one) {} }", "Test methods must have no arguments"),
        (
            "@IsTest class C { @TestSetup static void f() {} @TestSetup static void g() {} }",
            "Only one method per type can be defined with: @testsetup",
        ),
        (
            "@IsTest(SeeAllData=true) class C { @TestSetup static void f() {} }",
            "A test class with a test setup method cannot use",
        ),
        (
            public("class BadException extends Exception { BadException(String text) {} }"),
            "System exception constructor already defined",
        ),
        (
            public("void execute(SchedulableContext c) {}", "implements Schedulable"),
            "C: Overriding implementations of global or public interface methods must be global or public",
        ),
        (
            public("public Integer execute(QueueableContext c) { return 1; }", "implements Queueable"),
            "Method return types clash: Integer vs void",
        ),
        (
            public("protected override Integer open() { return 2; }", "extends Other"),
            "Cannot reduce the visibility of method",
        ),
        (
            public("public override String open() { return ''; }", "extends Other"),
            "Method return types clash: String vs Integer",
        ),
        (
            public("public override Integer open(Id one) { return 2; }", "extends Other"),
            "@Override specified",
        ),
        (public("public String toString() { return ''; }"), "Method must use the override keyword"),
        (public("class C {}"), "Type name already in use: C"),
        ("public interface C { Integer n = 1; }", "An interface has only methods"),
        (public("static final Integer N; C() { N = 1; }"), "Final members can only be assigned"),
        (public("Integer n { get { n = 1; return n; } }"), "Variable is not visible: C.n"),
        (public("{ new Other().shown = 1; }"), "Variable is not visible: Other.shown"),
        ("public abstract class C { abstract void f(); }", "Abstract methods require at least one of"),
        (public("Other.Hidden hidden;"), "Type is not visible: Other.Hidden"),
        (public("Object made = new Other.ForTests();"), "Type is not visible: Other.ForTests"),
        (public("Integer n = new Other().kept;"), "Variable is not visible: Other.kept"),
        (public("{ new Other().guarded(); }"), "Method is not visible: void guarded()"),
        (public("{ Other.take(null); }"), "Ambiguous method signature"),
        (public("{ new Account().Twice__c = 1; }"), "Field is not writeable: Account.Twice__c"),
        (public("{ new Account(Twice__c = 1); }"), "Field is not writeable: Account.Twice__c"),
        ("trigger C on Account (after insert, after insert) {}", "Duplicate Trigger Usage: after insert"),
        ("trigger C on Ping__e (before insert) {}", "Platform Event SObjects only supports after insert"),
    ],
)
def test_the_platform_refuses(text, cause, shared_org, tmp_path):
    with pytest.raises(CompileProblem) as caught:
        deploy(shared_org.fork(), tmp_path, text)
    assert caught.value.cause.startswith(cause)


def test_a_class_name_has_at_most_40_characters(shared_org, tmp_path):
    deploy(shared_org.fork(), tmp_path / "a", f"public class {'C' * 40} {{}}", name="C" * 40)
    with pytest.raises(CompileProblem, match="Identifier name is too long"):
        deploy(shared_org.fork(), tmp_path / "b", f"public class {'C' * 41} {{}}", name="C" * 41)


@pytest.mark.parametrize(
    ("text", "api_version"),
    [
        ("@IsTest class C { Other.ForTests seen; }", 67),
        (public("{ kept = shown = 1; guarded(); } class D { { new C().guarded(); } }", "extends Other"), 67),
        (public("@future static void f(Map<Id, String> a, List<Date> b, Blob c) {}"), 67),
        (public("Id id; String _name; void sort() {}"), 67),
        ("public abstract class C { abstract void f(); }", 64),
        (public("Integer n { get { n = 1; return n; } }"), 41),
        (public("void f() { return; f(); }"), 40),
        ("@IsTest class C { @TestSetup static void f() {} @TestSetup static void g() {} }", 38),
        (public("static testMethod void f() {}"), 27),
        (public("{ for (Integer i = 0; i < 3; i) { i++; } }"), 67),
        (public("{ Network n = [SELECT Id FROM Network]; Network.getLoginUrl(n.Id); update n; }"), 67),
        (public("Object a = Network.SObjectType, b = new Contact().MiddleName, c = Case.EntitlementId;"), 67),
        (public("List<LiveChatTranscript> chats; ContentNote note;"), 67),
        (public("Integer n; class D extends acme.Base { Integer m = n; }"), 67),
        (public("{ Network.createExternalUserAsync(new User(), new Contact(), new Account()); }"), 67),
    ],
)
def test_the_platform_takes(text, api_version, shared_org, tmp_path):
    org = shared_org.fork()
    deploy(org, tmp_path, text, api_version)
    assert org.query("SELECT COUNT() FROM ApexClass WHERE Name = 'C'") == 1


def test_code_that_an_org_has_already_opens_and_stops_the_run_that_reaches_it(tmp_path):
    """An org file can hold code that sfsim took when it checked less."""
    org = Org(now=NOW)
    deploy(org, tmp_path / "a", public("public static Integer f() { return 1; }"))
    files = org.database.store.state(APEX_FILES)
    lax = "class C { public static Integer f() { Integer limit = 2; return limit; } }"
    files.put("c", files["c"] | {"text": lax})
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    assert org.execute("System.debug(1);").debug == ["1"]
    with pytest.raises(Unsupported, match="C does not compile"):
        org.execute("C.f();")
    deploy(org, tmp_path / "b", public("public static Integer f() { return 3; }"))
    assert org.execute("System.debug(C.f());").debug == ["3"]
