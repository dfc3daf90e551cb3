"""A repository is a partial picture of an org that works. Shapes are assumed; logic never is."""

import random
from decimal import Decimal

import pytest
from metadata.kit import BASE, deployed, field, project, rule, sobject, trigger, xml
from support import NOW, add_accounts, column, write_files

from sfsim import InputError, Org, PlatformError, Unsupported
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.release.errors import project_errors

THING = sobject("Thing__c") | field("Thing__c.Colour__c", "Text", length=10)
SIZE = field("Thing__c.Size__c", "Picklist", valueSet={"valueSetName": "Sizes"})
FLOW = xml("Flow", start={"object": "Account", "triggerType": "RecordAfterSave"}, status="Active")


def opened(folder, *parts):
    """As `sfsim init` does it."""
    org = Org(NOW)
    org.deploy(project(folder, *parts), accept_errors=True)
    return org


def assumed(org):
    """What the runs since the last call have used."""
    return sorted(each.title for each in Disclosure(tuple(org.database.store.reached.take())).assumed)


def errors(org):
    return [(each.file.rpartition("/")[2], each.line) for each in project_errors(org.database.store)]


def test_a_missing_value_set_takes_any_value_until_the_real_one_comes(tmp_path):
    org = deployed(tmp_path, THING, SIZE)
    org.insert("Thing__c", [{}])
    assert assumed(org) == []
    org.insert("Thing__c", [{"Size__c": "Huge"}])
    assert assumed(org) == ["value set of Thing__c.Size__c"]
    sizes = xml("GlobalValueSet", customValue={"fullName": "Small"})
    org.deploy(project(tmp_path, {"globalValueSets/Sizes.globalValueSet-meta.xml": sizes}))
    with pytest.raises(PlatformError, match="restricted picklist"):
        org.insert("Thing__c", [{"Size__c": "Huge"}])
    assert assumed(org) == []


@pytest.mark.parametrize(
    "files",
    [
        field("Person__c.Age__c", "Number"),
        {"objects/Person__c/Person__c.object-meta.xml": xml("CustomObject")},
        field("Account.Person__c", "Lookup", referenceTo="Person__c"),
        sobject("Pet__c") | field("Pet__c.Keeper__c", "MasterDetail", referenceTo="Person__c"),
    ],
)
def test_an_object_that_is_named_but_not_defined(tmp_path, files):
    org = deployed(tmp_path, files)
    org.insert("Person__c", [{"Name": "Kim"}])
    assert assumed(org) == ["object Person__c"]
    with pytest.raises(InputError, match="Person__c"):
        Org(NOW).deploy(tmp_path, strict=True)
    org.deploy(project(tmp_path, sobject("Person__c")))
    assert column(org, "SELECT Name FROM Person__c", "Name") == ["Kim"]
    assert assumed(org) == []


def test_a_formula_shows_the_types_of_the_fields_that_it_names(tmp_path):
    formula = (
        "IF(Urgent__c, YEAR(Due__c) + Extra__c + LEN(Billing_Account__r.Code__c), $Setup.Knobs__c.Floor__c)"
    )
    org = deployed(tmp_path, THING, field("Thing__c.Score__c", "Number", formula=formula))
    (account,) = add_accounts(org, 1, Code__c="abc")
    org.insert("Knobs__c", [{"Floor__c": 7}])
    urgent = {"Urgent__c": True, "Due__c": "2030-05-01", "Extra__c": 2, "Billing_Account__c": account}
    org.insert("Thing__c", [urgent, {}])
    assumed(org)
    assert column(org, "SELECT Score__c FROM Thing__c", "Score__c") == [2035, 7]
    assert {"field Account.Code__c", "field Thing__c.Due__c", "object Knobs__c"} <= set(assumed(org))
    assert errors(org) == []


def test_a_missing_label_reads_as_its_name(tmp_path):
    org = deployed(tmp_path, field("Account.Hello__c", "Text", formula="$Label.Greeting"))
    add_accounts(org, 1)
    assert column(org, "SELECT Hello__c FROM Account", "Hello__c") == ["Greeting"]
    assert assumed(org) == ["label Greeting"]


def test_a_roll_up_of_an_object_that_is_missing(tmp_path):
    total = {
        "summaryOperation": "sum",
        "summaryForeignKey": "Line__c.Order__c",
        "summarizedField": "Line__c.Cost__c",
    }
    org = deployed(tmp_path, THING, field("Thing__c.Total__c", "Summary", **total))
    (thing,) = org.insert("Thing__c", [{}])
    org.insert("Line__c", [{"Order__c": thing, "Cost__c": cost} for cost in (1, Decimal("2.5"))])
    assert column(org, "SELECT Total__c FROM Thing__c", "Total__c") == [Decimal("3.5")]


def test_records_show_what_a_missing_custom_metadata_type_holds(tmp_path):
    record = """<CustomMetadata xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
        <values><field>On__c</field><value xsi:type="xsd:boolean">true</value></values>
        <values><field>Size__c</field><value xsi:type="xsd:double">2.5</value></values></CustomMetadata>"""
    org = deployed(
        tmp_path, {"customMetadata/Knob.Main.md-meta.xml": record, "customMetadata/README.md": "Hi"}
    )
    (row,) = org.query("SELECT On__c, Size__c FROM Knob__mdt")
    assert (row["On__c"], row["Size__c"]) == (True, Decimal("2.5"))


def test_a_typo_in_a_rule_is_an_error_that_stops_only_its_object(tmp_path):
    org = opened(tmp_path, THING, rule("Thing__c.Red", "TRUE &&\nColuor__c = 'red'"))
    assert errors(org) == [("Red.validationRule-meta.xml", 3)]
    add_accounts(org, 1)
    with pytest.raises(Unsupported, match=r"(?s)Red\.validationRule-meta\.xml:3: .*did you mean Colour__c"):
        org.insert("Thing__c", [{}])
    org.configure(leave_out="Red")
    assert org.insert("Thing__c", [{}])


def test_a_formula_with_an_error_stops_what_reads_it(tmp_path):
    org = opened(
        tmp_path,
        field("Account.Bad__c", "Number", formula="1 +"),
        field("Contact.Worse__c", "Number", formula="Account.Bad__c"),
        trigger("Account", "before update", "Decimal n = Trigger.new[0].Bad__c;"),
    )
    (key,) = add_accounts(org, 1)
    org.insert("Contact", [{"LastName": "C", "AccountId": key}])
    org.configure(leave_out="*")  # there is no value to go on with
    for run in (
        lambda: org.query("SELECT Bad__c FROM Account"),
        lambda: org.query("SELECT Worse__c FROM Contact"),
        lambda: org.update("Account", [{"Id": key}]),
    ):
        with pytest.raises(Unsupported, match="__c"):
            run()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("objects/Account/validationRules/R.validationRule-meta.xml", "<ValidationRule>"),
        ("objects/Account/fields/F__c.field-meta.xml", xml("CustomField", type="Txt")),
        ("objects/Account.object", "<CustomObject><validationRules>"),
        ("workflows/Account.workflow-meta.xml", ""),
        ("duplicateRules/Account.Same.duplicateRule-meta.xml", b"\xff\x00"),
        (
            "duplicateRules/Account.Same.duplicateRule",
            xml("DuplicateRule", isActive=True, actionOnInsert="Blok"),
        ),
        ("workflows/Account.workflow", xml("Workflow", rules={"fullName": "W"})),
        ("flows/Tidy.flow-meta.xml", FLOW[:-9]),
        ("flows/Tidy.flow-meta.xml", FLOW.replace("Active", "Actve")),
        ("flows/Tidy.flow-meta.xml", FLOW.replace("Account", "Acount")),
    ],
)
def test_unreadable_logic_stops_saves_of_its_object(tmp_path, name, text):
    org = opened(tmp_path, THING, {name: text})
    assert org.insert("Thing__c", [{}])
    with pytest.raises(Unsupported, match=name.rpartition("/")[2]):
        add_accounts(org, 1)


def test_a_flow_whose_object_cannot_be_told_stops_every_save_until_it_is_mended(tmp_path):
    org = opened(tmp_path, THING, {"flows/Tidy.flow-meta.xml": FLOW[:60]})
    with pytest.raises(Unsupported, match="--leave-out Tidy"):
        org.insert("Thing__c", [{}])
    org.deploy(project(tmp_path, {"flows/Tidy.flow-meta.xml": FLOW}))
    assert org.insert("Thing__c", [{}])
    assert errors(org) == []


def test_an_unreadable_custom_metadata_record_stops_what_reads_its_type(tmp_path):
    org = opened(tmp_path, sobject("Knob__mdt"), {"customMetadata/Knob.Main.md-meta.xml": "<Cus"})
    for script in ("Knob__mdt.getAll();", "Integer n = [SELECT COUNT() FROM Knob__mdt];"):
        with pytest.raises(Unsupported, match=r"Knob\.Main"):
            org.execute(script)


def test_a_deployment_refuses_only_new_errors(tmp_path):
    org = opened(tmp_path / "app", THING, rule("Thing__c.Old", "1 +"), {"labels/L.labels-meta.xml": "<"})
    org.save(tmp_path / "org.duckdb")
    org = Org.open(tmp_path / "org.duckdb")
    org.deploy(project(tmp_path / "app", field("Thing__c.More__c", "Date")) / "force-app")
    assert len(errors(org)) == 2
    with pytest.raises(InputError) as raised:
        org.deploy(project(tmp_path / "app", rule("Account.New", "Nmae = 'x' && Website2")))
    assert "Old" not in str(raised.value)
    assert add_accounts(org, 1)


def test_files_of_other_kinds_with_the_same_suffix_are_passed_over(tmp_path):
    files = {"moderation/Site.Banned.rule-meta.xml": xml("ModerationRule", active=True)}
    assert Org(NOW).deploy(project(tmp_path, THING, files), strict=True).contents.passed_over == {
        "moderationRule": 1
    }


def test_a_later_package_folder_replaces_a_field(tmp_path):
    write_files(tmp_path, {"sfdx-project.json": '{"packageDirectories": [{"path": "a"}, {"path": "b"}]}'})
    write_files(tmp_path / "a", THING)
    write_files(tmp_path / "b", field("Thing__c.Colour__c", "Text", length=20))
    org = Org(NOW)
    org.deploy(tmp_path)
    assert org.insert("Thing__c", [{"Colour__c": "x" * 20}])


@pytest.mark.parametrize("linked", ["staticresources/Notes.txt", "classes/Notes.cls", "triggers", ""])
def test_no_link_is_followed_out_of_the_project(tmp_path, linked):
    outside = write_files(tmp_path / "outside", {"Notes.cls": "public class Notes { /* secret */ }"})
    folder = project(tmp_path / "app")
    link = folder / BASE / linked if linked else folder / "force-app"
    if linked:
        write_files(folder / BASE, THING | {"staticresources/Notes.resource-meta.xml": xml("StaticResource")})
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(outside / "Notes.cls" if "." in linked else outside)
    with pytest.raises(InputError, match="leads out of the project"):
        Org(NOW).deploy(folder)
    if linked:
        org = Org(NOW)
        org.deploy(folder, accept_errors=True)
        assert org.query("SELECT Id FROM StaticResource") == []
        assert "secret" not in str(org.query("SELECT Body FROM ApexClass"))


def test_a_link_within_the_project_is_followed(tmp_path):
    folder = project(tmp_path, THING)
    write_files(folder / "shared", {"Util.cls": "public class Util {}"})
    (folder / BASE / "classes").symlink_to(folder / "shared")
    assert Org(NOW).deploy(folder).classes == ["Util"]


def test_what_real_repositories_show_that_the_platform_accepts(tmp_path):
    values = [{"fullName": "Desk", "label": "Front desk", "default": True}, {"fullName": "Phone"}]
    value_set = {"restricted": True, "valueSetDefinition": {"value": values}}
    org = Org(NOW)
    files = (
        field(
            "Activity.Kind__c",
            "Text",
            formula="IF(ISBLANK(TEXT(Status)), 'event', 'task') & IF(IsTask, '!', '')",
        ),
        field("Account.Source__c", "Picklist", defaultValue='"Gone"', valueSet=value_set),
        rule("Account.Fixed", "ISCHANGED(Source__c) && PRIORVALUE(Source__c) <> NULL"),
    )
    org.deploy(project(tmp_path, *files), strict=True)
    org.insert("Task", [{}])
    org.insert("Event", [{"ActivityDateTime": NOW, "DurationInMinutes": 5}])
    assert [column(org, f"SELECT Kind__c FROM {name}", "Kind__c") for name in ("Task", "Event")] == [
        ["task!"],
        ["event"],
    ]
    (key,) = add_accounts(org, 1)
    assert column(org, "SELECT Source__c FROM Account", "Source__c") == [
        "Desk"
    ]  # documented: the list's default
    with pytest.raises(PlatformError, match="Fixed"):
        org.update("Account", [{"Id": key, "Source__c": "Phone"}])


@pytest.mark.parametrize("seed", range(12))
def test_cutting_off_a_file_with_logic_never_lets_a_save_through(tmp_path, seed):
    workflow = xml("Workflow", rules={"fullName": "W", "active": True, "triggerType": "onAllChanges"})
    logic = (
        rule("Account.Never", "TRUE")
        | {"flows/Tidy.flow-meta.xml": FLOW, "workflows/Account.workflow-meta.xml": workflow}
        | trigger("Account", "before insert", "Trigger.new[0].addError('No');")
    )
    name, text = list(logic.items())[seed % len(logic)]
    org = opened(tmp_path, THING, {name: text[: random.Random(seed).randrange(len(text) - 2)]})
    assert errors(org)
    with pytest.raises(Unsupported):
        add_accounts(org, 1)


def test_a_rule_settles_the_type_of_a_field_that_apex_only_selects(tmp_path):
    code = "public class A { Object o = [SELECT Gone__c FROM Account]; }"
    org = deployed(tmp_path, {"classes/A.cls": code}, rule("Account.Alive", "Gone__c && TRUE"))
    assert add_accounts(org, 1)
    with pytest.raises(PlatformError, match="Alive"):
        add_accounts(org, 1, Gone__c=True)


def _with_a_value_taken_for_text(folder, value):
    org = deployed(
        folder / "first", {"classes/A.cls": "public class A { Object o = [SELECT Rate__c FROM Account]; }"}
    )
    add_accounts(org, 1, Rate__c=value)
    return org


def test_saved_values_follow_when_a_formula_settles_their_type(tmp_path):
    org = _with_a_value_taken_for_text(tmp_path, "2")
    org.deploy(project(tmp_path / "next", field("Account.Twice__c", "Number", formula="Rate__c * 2")))
    assert column(org, "SELECT Twice__c FROM Account WHERE Rate__c > 1", "Twice__c") == [4]


def test_saved_values_follow_when_a_field_update_settles_their_type(tmp_path):
    org = _with_a_value_taken_for_text(tmp_path, "2")
    update = {"fullName": "Set", "field": "Rate__c", "operation": "Formula", "formula": "1 + 2"}
    workflow = {"workflows/Account.workflow-meta.xml": xml("Workflow", fieldUpdates=update)}
    org.deploy(project(tmp_path / "next", workflow))
    assert column(org, "SELECT Rate__c FROM Account", "Rate__c") == [2]


def test_a_formula_stops_if_saved_values_contradict_the_type_that_it_needs(tmp_path):
    org = _with_a_value_taken_for_text(tmp_path, "high")
    org.deploy(project(tmp_path / "next", field("Account.Twice__c", "Number", formula="Rate__c * 2")))
    assert column(org, "SELECT Rate__c FROM Account", "Rate__c") == ["high"]
    with pytest.raises(Unsupported, match="Twice__c"):
        org.query("SELECT Twice__c FROM Account")


def test_a_selectors_list_of_field_names_is_assumed_for_a_missing_object(tmp_path):
    selector = """public class Orders {
        static List<String> names = new List<String>{'Id', 'shop__Total__c'};
        public static List<shop__Order__c> all() {
            String soql = 'SELECT ' + String.join(names, ',');
            soql += ' FROM shop__Order__c';
            return Database.query(soql);
        }
    }"""
    (tmp_path / "Orders.cls").write_text(selector)
    org = Org(NOW)
    org.deploy(tmp_path)
    org.execute("insert new shop__Order__c(); Assert.areEqual(null, Orders.all()[0].get('shop__Total__c'));")
