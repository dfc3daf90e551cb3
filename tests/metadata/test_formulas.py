"""Documented in the vendor's "Formula Operators and Functions", unless a case says otherwise."""

from dataclasses import replace
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from metadata.kit import deployed, field, project, rule, sobject, trigger, xml
from support import NOW, column, org_with

from sfsim import InputError, Org, PlatformError, Unsupported
from sfsim.packages import Field
from sfsim.release.objects import apply_objects

TYPES = {bool: "checkbox", Decimal: "number", int: "number", date: "date", datetime: "datetime", time: "time"}
INPUTS = [Field("Blank__c", "number"), Field("Share__c", "percent"), Field("Tags__c", "multipicklist")]


@pytest.fixture(scope="module")
def account():
    org = org_with(fields={"Account": INPUTS}, timezone="Pacific/Auckland")
    (parent,) = org.insert("Account", [{"Name": "Parent"}])
    values = {"NumberOfEmployees": 7, "Share__c": 25, "Tags__c": "a;b", "Industry": "Energy"}
    org.insert("Account", [{"Name": "Acme", "ParentId": parent} | values])
    return org


def value_of(org, formula, kind, **options):
    org, defined = org.fork(), Field("F__c", kind, formula=formula, scale=2)
    apply_objects(
        org.database.store, [org.database.schema["Account"].with_fields([replace(defined, **options)])]
    )
    return org.query("SELECT F__c FROM Account WHERE Name = 'Acme'")[0]["F__c"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + 2 * 3 - -4 /* comment */", 11),
        ("0.1 + 0.2 = 0.3", True),
        ("12.345", Decimal("12.35")),
        ("NumberOfEmployees / 2", Decimal("3.5")),
        ("2 * (3 ^ 2)", 18),
        ("Share__c * 200", 50),
        ("ROUND(-1.5, 0) + ROUND(1250, -2)", 1298),
        ("CEILING(-2.5) * 10 + FLOOR(-2.5)", -32),
        ("MCEILING(-2.5) * 10 + MFLOOR(-2.5)", -23),
        ("FLOOR(1 / 3 * 3)", 1),
        ("MOD(-7, 3) + MAX(1, 5, 2) + SQRT(16) + ABS(-1)", 9),
        ("VALUE('1.5') + LEN(Site) + FIND('m', Name)", Decimal("4.5")),
        ("BLANKVALUE(Blank__c, 4)", 4),
        ("SIN(PI() / 2) + ATAN2(0, 1) + BLANKVALUE(ACOS(2), 1)", 2),
        (
            "DISTANCE(GEOLOCATION(0, 0), GEOLOCATION(0, 1), 'km')",
            Decimal("111.20"),
        ),  # a 360th of the way round
        ("ISBLANK(DISTANCE(BillingAddress, GEOLOCATION(0, 1), 'mi'))", True),
        ("FORMATDURATION(90061) & ' ' & FORMATDURATION(90061, TRUE)", "25:01:01 1:01:01:01"),
        ("LEFT($Api.Partner_Server_URL_540, 42)", "https://sfsim.example/services/Soap/u/54.0"),
        ("Name & ' ' + Site & Parent.Name & Parent.Parent.Name", "Acme Parent"),
        ("UPPER(LEFT(Name, 2)) & MID(Name, 3, 1) & RIGHT(Name, 9) & RIGHT(Name, -1)", "ACmAcme"),
        ("LPAD(TEXT(7), 3, '0') & RPAD('abc', 2) & SUBSTITUTE('a-b', '-', '')", "007abab"),
        ("TEXT(1.50) & TEXT(Industry) & TEXT(DATE(2027, 1, 2))", "1.5Energy2027-01-02"),
        ("TEXT(NOW())", "2027-01-04 12:00:00Z"),
        ("CASE(Industry, 'Retail', 'r', 'Energy', 'e', 'other')", "e"),
        ("IF(Blank__c > 0 || Blank__c <= 0, 'known', 'neither')", "neither"),
        ("HYPERLINK('/a?b&c', 'go')", '<a href="/a?b&amp;c" target="_blank">go</a>'),  # reported
        ("'it\\'s' & $User.LastName & $Profile.Name", "it'sAdminSystem Administrator"),
        ("Name = 'acme'", False),
        ("Site = '' && Site <> 'x' && ISBLANK(Site) && !ISNULL(Site)", True),
        ("NOT(Blank__c = 1)", False),  # the vendor's open formula engine: a blank stays blank
        ("ISPICKVAL(Industry, 'Energy') && ISPICKVAL(Rating, '') && INCLUDES(Tags__c, 'b')", True),
        ("BEGINS(Name, 'Ac') && CONTAINS(Name, 'cm') && REGEX(Name, '\\\\p{Alpha}{4}')", True),
        ("REGEX(Name, 'Ac')", False),
        ("REGEX('a.c', '\\\\Qa.\\\\E[a-d&&[^b]]')", True),  # Java's syntax
        ("LEN(Id) = 15 && LEN(CASESAFEID(Id)) = 18 && OwnerId = $User.Id", True),
        ("OR(TRUE, 1 / 0 = 1)", True),
        ("TODAY()", date(2027, 1, 5)),
        ("DATEVALUE(CreatedDate) - 5.9", date(2026, 12, 31)),
        ("ADDMONTHS(DATE(2027, 2, 28), 1)", date(2027, 3, 31)),
        ("ADDMONTHS(DATE(2027, 1, 30), 1)", date(2027, 2, 28)),
        ("WEEKDAY(DATE(2027, 1, 3)) + (DATE(2027, 2, 1) - DATEVALUE('2027-01-01'))", 32),
        ("NOW() + 1 / 24", datetime(2027, 1, 4, 13, tzinfo=UTC)),
        ("NOW() - DATETIMEVALUE('2027-01-03 00:00:00')", Decimal("1.5")),
        ("TIMEVALUE('23:30:00.000') + 3600000", time(0, 30)),
        ("ISOWEEK(NOW()) + ISOYEAR(NOW()) + UNIXTIMESTAMP(TIMEVALUE('00:01:02.000'))", 2090),
    ],
)
def test_values(account, formula, expected):
    assert value_of(account, formula, TYPES.get(type(expected), "text")) == expected


@pytest.mark.parametrize(
    "formula", ["Blank__c + 1", "1 / 0", "VALUE('x')", "10 ^ 30", "4 ^ 0.5", "DAY(DATE(2027, 2, 30))"]
)
def test_blanks_and_errors_read_as_null(account, formula):
    assert value_of(account, formula, "number") is None


def test_blanks_can_count_as_zero(account):
    assert value_of(account, "Blank__c + 1", "number", blanks_as_zero=True) == 1


def test_a_percent_result_is_a_fraction_in_the_formula(account):
    assert value_of(account, "Share__c * 2", "percent") == 50


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 +\n\n* 2", r"xml:5: .*expected a value, but found '\*'"),
        ("1 +\nAnualRevenue", r"xml:4: .*no field AnualRevenue\n.*AnnualRevenue"),
        ("Name", "needs a Number here, not a Text"),
        ("TODAY() - NOW()", "between a Date and a DateTime"),
        ("ROUNDD(1, 2)", "did you mean ROUND"),
        ("LEN(1)", r"LEN takes \(Text\), not \(Number\)"),
        ("F__c + 1", "depends on itself"),
        ("PRIORVALUE(AnnualRevenue)", "only in a validation rule"),
        ("IF(Industry = 'Energy', 1, 0)", r"= cannot take a picklist\n.*ISPICKVAL"),
        ("LEN(Parent.Rating)", "LEN cannot take a picklist"),
        ("1 +\nLEN(Description)", "xml:4: .*long text area"),
        ("IF(CASE(Name, 'a', TRUE, FALSE), 1, 0)", "CASE cannot take a Boolean"),
        ("IF(ISBLANK(IsDeleted), 1, 0)", "ISBLANK cannot take a Boolean"),
        ("IF(IsDeleted > FALSE, 1, 0)", "> cannot take a Boolean"),
        pytest.param("(" * 5000 + "1" + ")" * 5000, "nested more than 100", id="deep"),
    ],
)
def test_a_bad_formula_is_refused_at_its_line(tmp_path, formula, cause):
    with pytest.raises(InputError, match=cause):
        deployed(tmp_path, field("Account.F__c", "Number", formula=formula))


def test_a_rule_sees_only_its_own_records_changes(tmp_path):
    with pytest.raises(InputError, match="ISCHANGED takes a field of the record itself"):
        deployed(tmp_path, rule("Account.Moved", "ISCHANGED(Parent.Name)"))


def test_a_refused_formula_that_the_org_has_already_stops_what_reads_it():
    """As in a file from a release that let it through."""
    org = org_with(fields={"Account": [Field("F__c", "text", formula="Name & Industry")]})
    org.insert("Account", [{"Name": "Big", "Industry": "Energy"}])
    assert column(org, "SELECT Name FROM Account", "Name") == ["Big"]
    with pytest.raises(InputError, match="cannot take a picklist"):
        org.query("SELECT F__c FROM Account")


@pytest.mark.parametrize(
    "user", [field("Account.F__c", "Number", formula="LEN(T__c)"), rule("Account.R", "T__c = 'x'")]
)
def test_a_field_cannot_become_what_a_formula_of_the_org_refuses(tmp_path, user):
    org = deployed(tmp_path, field("Account.T__c", "Text", length=20), user)
    with pytest.raises(InputError, match="cannot take a picklist"):
        org.deploy(project(tmp_path / "next", field("Account.T__c", "Picklist")))


def test_a_filter_follows_a_setting_that_two_formulas_read_differently(tmp_path, monkeypatch):
    monkeypatch.setattr("sfsim.database.query.matching.FEW_ROWS", 0)
    size = "$Setup.Knobs__c.Size__c"
    org = deployed(
        tmp_path,
        sobject("Knobs__c", customSettingsType="Hierarchy") | field("Knobs__c.Size__c", "Number"),
        field("Account.Inner__c", "Number", formula=size, formulaTreatBlanksAs="BlankAsZero"),
        field("Account.F__c", "Number", formula=f"{size} + Inner__c", formulaTreatBlanksAs="BlankAsBlank"),
    )
    org.insert("Account", [{"Name": "A"}])
    for _ in range(2):  # DuckDB's copy is made only once Python has tested every row.
        assert org.query("SELECT COUNT() FROM Account WHERE F__c = 0") == 0
    org.insert("Knobs__c", [{"Size__c": 0}])
    assert org.query("SELECT COUNT() FROM Account WHERE F__c = 0") == 1


@pytest.mark.slow
def test_formulas_that_double_at_each_step_are_refused(tmp_path):
    fields = [field(f"Account.F{n}__c", "Number", formula=f"F{n + 1}__c + " * 9 + "1") for n in range(5)]
    with pytest.raises(InputError, match="20,000 terms"):
        deployed(tmp_path, *fields, field("Account.F5__c", "Number"))


@pytest.mark.parametrize("fast_path", [True, False])
def test_queries_filter_sort_and_sum_by_present_values(tmp_path, fast_path):
    formula = "Account.NumberOfEmployees + (TODAY() - Birthdate)"
    org = deployed(tmp_path, field("Contact.Score__c", "Number", formula=formula), fast_path=fast_path)
    ids = org.insert("Account", [{"Name": "A", "NumberOfEmployees": n} for n in (1, 5, 9)])
    org.insert("Contact", [{"LastName": "C", "AccountId": key, "Birthdate": "2027-01-04"} for key in ids])
    soql = "SELECT Score__c FROM Contact WHERE Score__c > 2 ORDER BY Score__c DESC"
    assert column(org, soql, "Score__c") == [9, 5]
    org.update("Account", [{"Id": ids[0], "NumberOfEmployees": 20}])
    org.advance("1d")
    org.save(tmp_path / "org.duckdb")
    for each in (org, Org.open(tmp_path / "org.duckdb")):
        assert column(each, soql, "Score__c") == [21, 10, 6]
        assert column(each, "SELECT SUM(Score__c) total FROM Contact", "total") == [37]


def test_triggers_see_formula_fields_and_a_gap_shows_only_when_read(tmp_path):
    body = "for (Account a : Trigger.new) { a.Site = a.Name == 'gap' ? a.Session__c : a.Loud__c; }"
    org = deployed(
        tmp_path,
        field("Account.Loud__c", "Text", formula="UPPER(Name)"),
        field("Account.Session__c", "Text", formula="GETSESSIONID()"),
        trigger("Account", "before insert", body),
    )
    org.insert("Account", [{"Name": "quiet"}])
    assert column(org, "SELECT Site FROM Account", "Site") == ["QUIET"]
    with pytest.raises(Unsupported, match=r"Account\.Session__c uses the function GETSESSIONID"):
        org.query("SELECT Session__c FROM Account")
    with pytest.raises(Unsupported, match="Session__c"):
        org.insert("Account", [{"Name": "gap"}])


def test_an_exported_formula_column_is_ignored(tmp_path):
    org = deployed(tmp_path, field("Account.Loud__c", "Text", formula="UPPER(Name)"))
    (tmp_path / "Account.csv").write_text("Name,Loud__c\nAcme,STALE\n")
    assert "a formula" in str(org.load(tmp_path / "Account.csv"))
    assert column(org, "SELECT Loud__c FROM Account", "Loud__c") == ["ACME"]


def test_defaults(tmp_path):
    org = deployed(
        tmp_path,
        field("Account.Due__c", "Date", defaultValue="NOW() + 7"),
        field("Account.Cut__c", "Percent", defaultValue="0.1"),
        field("Account.Word__c", "Text", defaultValue='"new"'),
    )
    org.insert("Account", [{"Name": "A"}, {"Name": "B", "Due__c": None, "Word__c": "own"}])
    rows = org.query("SELECT Due__c, Cut__c, Word__c FROM Account ORDER BY Name")
    assert [list(row.values())[:3] for row in rows] == [[date(2027, 1, 11), 10, "new"], [None, 10, "own"]]


def test_rules_see_old_values_and_derived_fields(tmp_path):
    org = deployed(
        tmp_path,
        rule("Opportunity.Won", "IsWon && ISBLANK(Amount)", errorDisplayField="Amount"),
        rule("Opportunity.Lower", "NOT(ISNEW()) && ISCHANGED(Amount) && Amount < PRIORVALUE(Amount)"),
        rule("Opportunity.Off", "TRUE", active=False),
    )
    deal = {"Name": "Deal", "StageName": "Closed Won", "CloseDate": "2027-01-04"}
    with pytest.raises(PlatformError, match=r"FIELD_CUSTOM_VALIDATION_EXCEPTION, Won: \[Amount\]"):
        org.insert("Opportunity", [deal])
    (key,) = org.insert("Opportunity", [deal | {"Amount": 5}])
    with pytest.raises(PlatformError, match="Lower"):
        org.update("Opportunity", [{"Id": key, "Amount": 4}])
    org.deploy(project(tmp_path, rule("Opportunity.Lower", "TRUE", active=False)))
    org.update("Opportunity", [{"Id": key, "Amount": 4}])


def test_rules_cost_cpu(tmp_path):
    """Reported: 30 µs for each function."""
    code = (
        "List<Account> all = new List<Account>(); while (all.size() < 200) all.add(new Account(Name = 'A'));"
    )
    code += "insert all; System.debug(Limits.getCpuTime());"
    org = deployed(tmp_path, rule("Account.Costly", " || ".join(["ISBLANK(Name)"] * 10)))
    assert int(org.execute(code).debug[0]) - int(Org(NOW).execute(code).debug[0]) == 60


def test_globals_switch_a_rule_off(tmp_path):
    formula = "!$Setup.Switch__c.Off__c && !$Permission.Skip"
    formula += " && Name = $Label.Banned & $CustomMetadata.Cfg__mdt.A.End__c"
    org = deployed(
        tmp_path,
        sobject("Switch__c", customSettingsType="Hierarchy") | field("Switch__c.Off__c", "Checkbox"),
        sobject("Cfg__mdt") | field("Cfg__mdt.End__c", "Text"),
        {
            "customMetadata/Cfg.A.md-meta.xml": xml(
                "CustomMetadata", values={"field": "End__c", "value": "!"}
            ),
            "labels/L.labels-meta.xml": xml("CustomLabels", labels={"fullName": "Banned", "value": "no"}),
            "customPermissions/Skip.customPermission-meta.xml": xml("CustomPermission", label="Skip"),
            "permissionsets/Skipper.permissionset-meta.xml": xml(
                "PermissionSet", customPermissions={"enabled": True, "name": "Skip"}
            ),
        },
        rule("Account.Named", formula),
    )
    with pytest.raises(PlatformError, match="Named"):
        org.insert("Account", [{"Name": "no!"}])
    switched = org.fork()
    switched.insert("Switch__c", [{"Off__c": True}])
    (held,) = column(org, "SELECT Id FROM PermissionSet WHERE Name = 'Skipper'", "Id")
    org.insert("PermissionSetAssignment", [{"PermissionSetId": held, "AssigneeId": org.database.admin_id}])
    assert all(each.insert("Account", [{"Name": "no!"}]) for each in (switched, org))


def test_vlookup_finds_a_record_by_its_name(tmp_path):
    city = "VLOOKUP($ObjectType.Zip__c.Fields.City__c, $ObjectType.Zip__c.Fields.Name, BillingPostalCode)"
    zips = sobject("Zip__c") | field("Zip__c.City__c", "Text")
    org = deployed(tmp_path, zips, rule("Account.Elsewhere", f"{city} <> BillingCity"))
    org.insert("Zip__c", [{"Name": "LS1", "City__c": "Leeds"}])
    assert org.insert("Account", [{"Name": "A", "BillingPostalCode": "LS1", "BillingCity": "Leeds"}])
    with pytest.raises(PlatformError, match="Elsewhere"):
        org.insert("Account", [{"Name": "A", "BillingPostalCode": "LS1", "BillingCity": "York"}])
