"""Managed packages whose code is hidden: results name what went without them, and users can stub them."""

import json

import pytest
from metadata.kit import field, project, xml
from support import NOW, write_files

from sfsim import Org, PlatformError, Unsupported
from sfsim.database.unknowns.disclosure import Disclosure

TRIGGERS = "triggers of the package SBQQ"
CALLER = """public class Caller {
    static Integer calls = 0;
    static Integer count() { return ++calls; }
    public static Integer save() {
        SBQQ.TriggerControl.disable(count());
        insert new Account(Name = 'a');
        return calls;
    }
    public static Boolean ask() { return SBQQ.TriggerControl.isEnabled(); }
}"""
CALLS = {"classes/Caller.cls": CALLER}
INSTALLED = {"installedPackages/SBQQ.installedPackage-meta.xml": xml("InstalledPackage", versionNumber="1.0")}
VERSIONS = {
    "classes/A.cls": "public class A {}",
    "classes/A.cls-meta.xml": xml("ApexClass", packageVersions={"namespace": "SBQQ"}),
}


def org_with(folder, *parts, **settings):
    org = Org(NOW, **settings)
    org.deploy(project(folder, *parts))
    return org


def disclosed(org):
    return Disclosure.of_runs(org.database.store)


@pytest.mark.parametrize("sign", [INSTALLED, VERSIONS, CALLS, field("Contact.SBQQ__Rank__c", "Date")])
def test_a_save_names_the_triggers_of_a_package_that_the_project_shows(tmp_path, sign):
    org = org_with(tmp_path, sign)
    org.execute("[SELECT Id FROM Account];")
    assert disclosed(org).left_out == []
    without = org.fork()
    without.configure(absent_packages=["sbqq"])
    for each in (org, without):
        each.execute("insert new Account(Name = 'a');")
    assert (disclosed(org).left_out, disclosed(without).left_out) == ([TRIGGERS], [])


def test_a_dependency_is_named_until_its_project_is_given(sfsim, tmp_path):
    def folders(**entry):
        return json.dumps({"packageDirectories": [{"path": "src", **entry}]})

    write_files(
        tmp_path,
        {
            "app/sfdx-project.json": folders(package="App", dependencies=[{"package": "Base@1.2.0-1"}]),
            "app/src/A.cls": "public class A {}",
            "base/sfdx-project.json": folders(package="Base"),
            "base/src/B.cls": "public class B {}",
        },
    )
    assert sfsim("init", "--project=app", "--json").json["left_out"] == ["triggers of the package Base"]
    assert sfsim("deploy", "base", "--json").json["left_out"] == []


def test_leave_out_skips_only_the_calls_whose_result_is_not_used(tmp_path):
    org = org_with(tmp_path, CALLS, leave_out=["*"])
    with pytest.raises(Unsupported, match=r"SBQQ\.TriggerControl is not in this org") as stop:
        org.execute("Caller.save();")
    assert "'SBQQ.*'" in stop.value.fix
    org.configure(leave_out=["sbqq.*"])
    assert org.execute("System.debug(Caller.save());").debug == ["1"]
    assert disclosed(org).left_out == ["call to SBQQ.TriggerControl.disable", TRIGGERS]
    with pytest.raises(Unsupported, match=r"SBQQ\.TriggerControl is not in this org"):
        org.execute("Caller.ask();")


def test_leave_out_must_name_a_package_that_the_code_calls(sfsim, tmp_path):
    project(tmp_path / "app", CALLS)
    assert sfsim("init", "--project=app", "--leave-out=SBQX.*").status == 2
    assert sfsim("init", "--project=app", "--leave-out=SBQQ.*").status == 0


def test_a_stub_stands_for_a_package_and_what_it_lacks_still_stops(tmp_path):
    stub = """global class TriggerControl {
        static Boolean enabled = true;
        global static void disable(Integer times) { enabled = false; }
        global static Boolean isEnabled() { return enabled; }
    }"""
    write_files(tmp_path, {"stubs/TriggerControl.cls": stub})
    other = {"classes/Other.cls": "public class Other { public static void run() { SBQQ.Quotes.make(); } }"}
    org = org_with(tmp_path / "app", CALLS, INSTALLED, other)
    org.deploy(f"SBQQ={tmp_path / 'stubs'}")
    script = (
        "Caller.save(); System.debug(Caller.ask()); System.debug(UserInfo.isCurrentUserLicensed('SBQQ'));"
    )
    assert org.execute(script).debug == ["false", "true"]
    assert disclosed(org).left_out == []
    with pytest.raises(Unsupported, match=r"SBQQ\.Quotes is not in this org"):
        org.execute("Other.run();")


@pytest.mark.parametrize(
    "probe",
    [
        "try { Schema.describeSObjects(new String[]{'SBQQ__G__c'}); } catch (Exception e) { lacks = true; }",
        "lacks = !Schema.getGlobalDescribe().containsKey('SBQQ__Quote__c');",
        "lacks = Type.forName('SBQQ__Quote__c') == null;",
        "lacks = Account.SObjectType.getDescribe().fields.getMap().get('SBQQ__Total__c') == null;",
    ],
)
def test_a_package_that_nothing_shows_is_assumed_to_be_absent(tmp_path, probe):
    script = f"Boolean lacks = false; {probe} System.debug(lacks);"
    for settings, assumed in (({}, ["package SBQQ"]), ({"absent_packages": ["sbqq"]}, [])):
        org = Org(NOW, **settings)
        assert org.execute(script).debug == ["true"]
        assert [each.title for each in disclosed(org).assumed] == assumed
    with pytest.raises(Unsupported, match="belongs to the package SBQQ"):
        org_with(tmp_path, INSTALLED).execute(script)


def test_nobody_has_a_licence_for_a_package_that_is_not_installed():
    with pytest.raises(PlatformError, match="Managed Package corresponding to namespace prefix not found"):
        Org(NOW).execute("UserInfo.isCurrentUserLicensed('SBQQ');")


OUTLINE = """/*
This file is generated and isn't the actual source code for this
managed global class.
*/
global class Rates { global static Boolean ask() { return null; } }"""


@pytest.mark.parametrize("text", ["(hidden)", OUTLINE])
def test_a_retrieved_managed_class_shows_its_package_and_is_never_run(tmp_path, text):
    caller = "public class Caller { public static void ask() { Rates.ask(); } }"
    files = {"classes/SBQQ__Rates.cls": text, "classes/Rates.cls": text, "classes/Caller.cls": caller}
    org = org_with(tmp_path, files)
    org.insert("Account", [{"Name": "a"}])
    assert disclosed(org).left_out == [TRIGGERS]
    with pytest.raises(Unsupported, match="Rates"):
        org.execute("Caller.ask();")


HIDDEN_PROCESS = {
    "flows/SBQQ__Price.flow-meta.xml": xml("Flow", label="Price", processType="Workflow"),
    "flowDefinitions/SBQQ__Price.flowDefinition-meta.xml": xml("FlowDefinition", activeVersionNumber=1),
}


@pytest.mark.parametrize("files", [{"triggers/SBQQ__Price.trigger": "(hidden)"}, HIDDEN_PROCESS])
def test_a_retrieved_managed_trigger_or_process_shows_its_package_and_stops_no_save(tmp_path, files):
    org = org_with(tmp_path, files | {"classes/A.cls": "public class A {}"})
    org.insert("Account", [{"Name": "a"}])
    assert disclosed(org).left_out == [TRIGGERS]


def test_a_retrieved_metadata_record_of_a_package_has_its_prefix(tmp_path):
    link = {"field": "SBQQ__Tool__c", "value": "SBQQ__Saw"}
    files = {
        **field("SBQQ__Use__mdt.SBQQ__Tool__c", "MetadataRelationship", referenceTo="SBQQ__Tool__mdt"),
        "customMetadata/SBQQ__Tool.SBQQ__Saw.md-meta.xml": xml("CustomMetadata", label="Saw"),
        "customMetadata/SBQQ__Use.Cut.md-meta.xml": xml("CustomMetadata", label="Cut", values=link),
    }
    [use] = org_with(tmp_path, files).query("SELECT SBQQ__Tool__r.NamespacePrefix FROM SBQQ__Use__mdt")
    assert use["SBQQ__Tool__r"]["NamespacePrefix"] == "SBQQ"
