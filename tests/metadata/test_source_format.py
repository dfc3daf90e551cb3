"""The expected values are what the sf CLI's library, source-deploy-retrieve, does with such files."""

import json

import pytest
from metadata.kit import deployed, project, sobject, xml
from support import NOW, add_accounts

from sfsim import InputError, Org, Unsupported
from sfsim.database.unknowns.disclosure import Disclosure

HOST = {"classes/Host.cls": "public class Host { public static String url = 'THE_URL/THE_KEY'; }"}


def replacing(folder, *replacements):
    project(folder, HOST, settings=f'"replacements": {json.dumps(replacements)},')
    (folder / "url.txt").write_text("example.test\n")
    org = Org(NOW)
    org.deploy(folder)
    return org


def test_forceignore_ignores_letter_case(tmp_path):
    (tmp_path / ".forceignore").write_text("**/OLD*.CLS\n")
    org = deployed(tmp_path, HOST, {"classes/OldHost.cls": "public class OldHost {}"})
    assert org.query("SELECT COUNT() FROM ApexClass") == 1


@pytest.mark.parametrize(
    "entry",
    [
        {"filename": "classes/Host.cls", "stringToReplace": "THE_URL"},
        {"glob": "force-app/**/*.cls", "regexToReplace": r"THE_U\w+"},
    ],
)
def test_a_replacement_from_a_file_is_applied_and_one_from_the_environment_is_named(
    tmp_path, monkeypatch, entry
):
    monkeypatch.setenv("KEY", "secret")
    from_environment = [
        {"glob": "*.cls", "stringToReplace": text, "replaceWithEnv": "KEY"} for text in ("THE_KEY", "ABSENT")
    ]
    org = replacing(tmp_path, entry | {"replaceWithFile": "url.txt"}, *from_environment)
    assert org.execute("System.debug(Host.url);").debug == ["example.test/THE_KEY"]
    assert Disclosure.of_runs(org.database.store).left_out == ["replacement of THE_KEY"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"glob": "*.cls", "regexToReplace": "(", "replaceWithEnv": "A"}, "cannot be read"),
        ({"stringToReplace": "a", "replaceWithEnv": "A"}, "cannot be read"),
        ({"glob": "*.cls", "stringToReplace": "a", "replaceWithFile": "../url.txt"}, "outside the project"),
    ],
)
def test_a_bad_replacement_is_refused(tmp_path, entry, message):
    with pytest.raises(InputError, match=message):
        replacing(tmp_path / "project", entry)


_GRANT = {"object": "Kit__c", "allowRead": True}


@pytest.mark.parametrize(
    "part",
    [
        {"objectPermissions/Kit__c.objectPermission": xml("ObjectPermission", **_GRANT)},
        {"objectSettings/Kit__c.objectSettings": xml("PermissionSet", objectPermissions=_GRANT)},
    ],
)
def test_a_decomposed_permission_set_has_its_grants(tmp_path, part):
    files = {"Kits.permissionset": xml("PermissionSet", label="Kits")} | part
    org = deployed(
        tmp_path, sobject("Kit__c"), {f"permissionsets/Kits/{n}-meta.xml": t for n, t in files.items()}
    )
    soql = "SELECT COUNT() FROM ObjectPermissions WHERE Parent.Name = 'Kits' AND SobjectType = 'Kit__c'"
    assert org.query(soql) == 1


def test_a_decomposed_sharing_rule_is_not_passed_over(tmp_path):
    rule = xml("SharingOwnerRule", fullName="All", accessLevel="Read")
    path = "sharingRules/Account/sharingOwnerRules/All.sharingOwnerRule-meta.xml"
    org = deployed(tmp_path, sobject("Account", sharingModel="Private"), {path: rule})
    add_accounts(org, 1)
    org.create_user("Ana")
    with pytest.raises(Unsupported, match=r"sharing rule Account\.All"):
        org.query("SELECT Id FROM Account", user="Ana")
