from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import NOW, add_accounts, column, org_with, trigger_on

from sfsim import InputError, Org
from sfsim.data.generate import shipped_recipes
from sfsim.data.generate.recipe import read_recipe
from sfsim.packages import Field, FieldType, custom_object, custom_setting

THING = custom_object(
    "Thing__c",
    [
        Field("Code__c", FieldType.TEXT, length=5, unique=True),
        Field("Size__c", FieldType.PICKLIST, picklist=("Small", "Large"), restricted=True),
        Field("Price__c", FieldType.CURRENCY, scale=2),
        Field("Due__c", FieldType.DATE),
        Field("Done__c", FieldType.CHECKBOX),
        Field("Note__c", FieldType.TEXT, default="none"),
        Field("Account__c", FieldType.LOOKUP, reference_to=("Account",)),
    ],
)


@pytest.fixture
def org():
    return org_with(objects=[THING])


@pytest.fixture
def recipe(tmp_path):
    def write(*blocks, head=""):
        file = tmp_path / "recipe.yaml"
        file.write_text(head + "objects:\n" + "".join(f"- {{{block}}}\n" for block in blocks))
        return file

    return write


def things(fields, count=400):
    return f"object: Thing__c, count: {count}, fields: {{{fields}}}"


def values(org, field, sobject="Thing__c"):
    return column(org, f"SELECT {field} FROM {sobject} ORDER BY Id", field)


@pytest.mark.parametrize(
    ("field", "spec", "expected"),
    [
        ("Name", "007", ["007"] * 3),
        ("Name", "no", ["no"] * 3),
        ("Name", "'Row {n}'", ["Row 1", "Row 2", "Row 3"]),
        ("Name", "{n}", ["1", "2", "3"]),
        ("Name", """'{"a": {n:3}}'""", ['{"a": 001}', '{"a": 002}', '{"a": 003}']),
        ("Size__c", "{in_turn: [small, null]}", ["Small", None, "Small"]),
        ("Price__c", "'{n}.5'", [Decimal("1.5"), Decimal("2.5"), Decimal("3.5")]),
        ("Done__c", "{in_turn: [yes, FALSE, null]}", [True, False, False]),
        ("Note__c", "null", [None] * 3),
        (
            "Due__c",
            "{in_turn: [today, +1w, 1950-02-01]}",
            [date(2027, 1, 4), date(2027, 1, 11), date(1950, 2, 1)],
        ),
    ],
)
def test_exact_values(org, recipe, field, spec, expected):
    org.generate(recipe(things(f"{field.lower()}: {spec}", count=3)))
    assert values(org, field) == expected


def test_weights_lists_and_nulls(org, recipe):
    fields = (
        "Size__c: {weights: {Small: 6, Large: 3, null: 1}}, Name: [a, b], Note__c: {one_of: [x], nulls: 25%}"
    )
    org.generate(recipe(things(fields, count=4000)))
    assert Counter(values(org, "Size__c")) == pytest.approx(
        {"Small": 2400, "Large": 1200, None: 400}, abs=100
    )
    assert Counter(values(org, "Name")) == pytest.approx({"a": 2000, "b": 2000}, abs=100)
    assert Counter(values(org, "Note__c")) == pytest.approx({"x": 3000, None: 1000}, abs=100)


def test_ranges_include_both_ends_and_follow_the_orgs_zone(recipe):
    org = org_with(objects=[THING], now="2027-01-04T02:00:00Z", timezone="America/New_York")
    org.generate(recipe(things("Price__c: {between: [0.99, 1.01]}, Due__c: {between: [-1d, today]}")))
    assert sorted(map(str, set(values(org, "Price__c")))) == ["0.99", "1.00", "1.01"]
    assert set(values(org, "Due__c")) == {date(2027, 1, 2), date(2027, 1, 3)}


def test_created_date(org, recipe):
    org.generate(recipe(things("CreatedDate: {between: [-30d, now]}"), things("CreatedDate: today-1d", 1)))
    *created, last = values(org, "CreatedDate")
    assert {(org.now - moment) // timedelta(days=1) for moment in created} == set(range(30))
    assert last == datetime(2027, 1, 3, tzinfo=UTC)
    assert values(org, "LastModifiedDate") == [*created, last]


def test_counts_scale_unless_fixed(org, recipe):
    blocks = [things("", 100), things("", 3) + ", fixed: true", "object: account, count: 1", things("", 0)]
    assert org.generate(recipe(*blocks), scale=0.1).rows == {"Thing__c": 13, "Account": 1}
    assert org.query("SELECT COUNT() FROM Thing__c") == 13


def test_row_numbers_go_on_across_blocks_and_runs(org, recipe):
    file = recipe(things("Code__c: 'C{n}'", 1), things("Code__c: 'C{n}'", 1))
    org.generate(file)
    org.generate(file)
    assert values(org, "Code__c") == ["C1", "C2", "C3", "C4"]


def test_lookups_to_a_block_or_to_the_whole_object(org, recipe):
    [old] = add_accounts(org, 1, Rating="Hot")
    lookups = ["{lookup: new}", "{lookup: Account}", "{lookup: Account, where: {Rating: hot}}", old[:15]]
    org.generate(
        recipe("object: Account, name: new, count: 2", *(things(f"Account__c: {x}", 50) for x in lookups))
    )
    every, found = set(values(org, "Id", "Account")), values(org, "Account__c")
    assert [set(found[n : n + 50]) for n in (0, 50, 100, 150)] == [every - {old}, every, {old}, {old}]


@pytest.mark.parametrize(("per_parent", "sizes"), [("3", {3}), ("[1, 4]", {1, 2, 3, 4})])
def test_fan_out(org, recipe, per_parent, sizes):
    children = f"object: Contact, fields: {{AccountId: {{lookup: Account, per_parent: {per_parent}}}}}"
    org.generate(recipe("object: Account, count: 30", children), scale=2)
    families = Counter(values(org, "AccountId", "Contact"))
    assert (len(families), set(families.values())) == (60, sizes)


def test_skew(org, recipe):
    org.generate(
        recipe("object: Account, count: 100", things("Account__c: {lookup: Account, skew: 40%}", 2000))
    )
    (_, largest), (_, second) = Counter(values(org, "Account__c")).most_common(2)
    assert largest == pytest.approx(812, abs=70)
    assert second < 40


@pytest.mark.parametrize("sobject", ["Account", "Contact", "Lead", "Opportunity", "Case", "Task", "User"])
def test_rows_without_fields_pass_the_save_path(org, recipe, sobject):
    org.generate(recipe(f"object: {sobject}, count: 5"))
    ids = values(org, "Id", sobject)[-5:]
    assert len(org.update(sobject, [{"Id": each} for each in ids])) == 5


def test_required_fields_of_every_type_are_filled_and_survive_a_file(recipe, tmp_path):
    kinds = sorted(set(FieldType) - {"id", "address", "location"})
    fields = [Field(f"{kind}__c", kind, required=True) for kind in kinds if kind != "lookup"]
    fields += [
        Field("Short__c", FieldType.TEXT, length=1, required=True),
        Field("Key__c", FieldType.NUMBER, required=True, unique=True),
        Field("Master__c", FieldType.LOOKUP, reference_to=("Account",), master_detail=True),
    ]
    org = org_with(objects=[custom_object("All__c", fields)])
    org.generate(recipe("object: Account, count: 1", "object: All__c, count: 20"))
    org.save(tmp_path / "org.duckdb")
    soql = "SELECT FIELDS(CUSTOM) FROM All__c ORDER BY Id LIMIT 200"
    rows = org.query(soql)
    assert len(rows) == 20
    assert all(value is not None for row in rows for value in row.values())
    assert Org.open(tmp_path / "org.duckdb").query(soql) == rows


def test_generated_users_can_run_things_and_own_records(org, recipe):
    org.generate(recipe("object: User, name: reps, count: 2", things("OwnerId: {lookup: reps}", 20)))
    owners = set(values(org, "OwnerId"))
    assert len(owners) == 2
    assert all(org.query("SELECT COUNT() FROM Account", user=owner) == 0 for owner in owners)


def test_a_hierarchy_setting_applies_to_the_org(recipe):
    org = org_with(objects=[custom_setting("Options__c", [Field("Level__c", FieldType.NUMBER)])])
    org.generate(recipe("object: Options__c, count: 1, fields: {Level__c: 3}"))
    with org.transaction() as txn:
        assert txn.setting("Options__c")["Level__c"] == 3


def test_triggers_do_not_fire(recipe):
    @trigger_on("Account", "before insert")
    def refuse(txn, context):
        raise AssertionError

    assert org_with(refuse).generate(recipe("object: Account, count: 2")).rows == {"Account": 2}


def test_seeds_decide_and_fields_are_independent(recipe):
    def prices(other="", head="", seed=0):
        org = org_with(objects=[THING], seed=seed)
        org.generate(recipe(things(other + "Price__c: {between: [0, 1000]}", 9), head=head))
        return values(org, "Price__c")

    assert prices() == prices() == prices(other="Name: [a, b], ")
    assert prices(seed=1) != prices() != prices(head="seed: 1\n")


def test_includes(org, recipe, tmp_path):
    (tmp_path / "base.yaml").write_text("objects: [{object: Account, name: base, count: 10}]")
    file = recipe(
        things("Account__c: {lookup: base}", 1), head="include: [{recipe: base.yaml, scale: 0.5}]\n"
    )
    assert org.generate(file, scale=2).rows == {"Account": 10, "Thing__c": 2}


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("object: Acount, count: 1", "did you mean Account?"),
        ("object: AsyncApexJob, count: 1", "cannot be generated"),
        ("object: Account", "either a count or"),
        ("object: Account, count: -1", "count: Input should be greater than or equal to 0"),
        ("object: Account, count: 1000000000", "more than 20,000,000 rows"),
        ("object: Account, cuont: 1", "did you mean count?"),
        ("object: Account, count: 1, name: first", "two blocks are named"),
        ("object: Account, count: 1, fields: {Name: [a, null]}", "Name is required"),
        ("object: OpportunityContactRole, count: 1", "put a block of Opportunity above"),
        (things("Prize__c: 1"), "did you mean Price__c?"),
        (things("Name: a, NAME: b"), "given twice"),
        (things("Id: a"), "set by the platform"),
        (things("Price__c: cheap"), "'cheap' does not fit the currency field Price__c"),
        (things("Done__c: perhaps"), "write true or false"),
        (things("Size__c: Smal"), "did you mean Small?"),
        (things("Due__c: 01/02/2027"), "write 2027-01-31"),
        (things("Due__c: -3m"), "not a whole number of days"),
        (things("CreatedDate: +1d"), "cannot be in the future"),
        (things("Name: 'a{x}'"), "unknown placeholder {x}"),
        (things("Code__c: same"), "must be unique"),
        (things("Code__c: 'abc{n}'"), "data value too large: abc100"),
        (things("Name: []"), "at least 1 item"),
        (things("Name: {weights: {a: 0}}"), "add up to a number above 0"),
        (things("Name: {weights: {a: many}}"), "takes a number"),
        (things("Name: {one_of: [a], nulls: 10}"), "write a tenth as 10% or 0.1"),
        (things("Name: {one_of: [a], nulls: some%}"), "nulls takes a number"),
        (things("Name: {one_of: [a], in_turn: [b]}"), "exactly one of"),
        (things("Name: {one_of: [a], skew: 5%}"), "go with lookup"),
        (things("Name: {between: [a, z]}"), "between takes numbers or dates"),
        (things("Price__c: {between: [2, 1]}"), "runs backwards"),
        (things("Price__c: {between: [0.001, 1]}"), "has 2 decimal places"),
        (things("Name: {lookup: Account}"), "not a lookup"),
        (things("Account__c: {lookup: frist}"), "did you mean first?"),
        (things("Account__c: {lookup: User}"), "points at Account, not User"),
        (things("Account__c: {lookup: first, where: {Rating: Hot}}"), "loosen its where"),
        (things("Account__c: {lookup: first, per_parent: 2}"), "either a count or"),
        (things("Account__c: Acme"), "write {lookup: NAME}"),
        (things("Account__c: 001000000000001"), "has no Account with the Id"),
        (
            "object: Contact, fields: {AccountId: {lookup: first, per_parent: [0, 99999999]}}",
            "20,000,000 rows",
        ),
    ],
)
def test_a_bad_block_is_named_and_nothing_is_added(org, recipe, block, words):
    file = recipe("object: Account, name: first, count: 2", block)
    with pytest.raises(InputError) as raised:
        org.generate(file)
    assert words in str(raised.value)
    assert (raised.value.file, raised.value.line) == (str(file), 3)
    assert org.query("SELECT COUNT() FROM Account") == org.query("SELECT COUNT() FROM Thing__c") == 0


def test_bad_names_packages_includes_and_scales(org, recipe):
    with pytest.raises(InputError, match="did you mean search-logs"):
        org.generate("searchlogs")
    with pytest.raises(InputError, match="sfsim init --package interest-manager"):
        org.generate("search-logs")
    with pytest.raises(InputError, match="part of this recipe already"):
        org.generate(recipe(things(""), head="include: [{recipe: recipe.yaml}]\n"))
    with pytest.raises(InputError, match=r"recipe\.yaml:1:11: there is no recipe or file"):
        org.generate(recipe(things(""), head="include: [{recipe: gone.yaml}]\n"))
    for scale in (0, -1, float("nan"), float("inf"), 1e300):
        with pytest.raises(InputError, match="scale"):
            org.generate(recipe(things("")), scale=scale)


@pytest.mark.parametrize("name", shipped_recipes())
@settings(derandomize=True, max_examples=3, deadline=None)
@given(scale=st.floats(0.0001, 0.05), seed=st.integers(0, 99))
def test_shipped_recipes_work_at_any_scale_and_repeat(name, scale, seed):
    packages = read_recipe(name).value.packages
    first, second = (Org(now=NOW, packages=packages, seed=seed) for _ in range(2))
    summary = first.generate(name, scale)
    assert second.generate(name, scale) == summary
    for sobject, count in summary.rows.items():
        soql = f"SELECT FIELDS(ALL) FROM {sobject} ORDER BY Id LIMIT 200"
        assert first.query(f"SELECT COUNT() FROM {sobject}") >= count > 0
        assert first.query(soql) == second.query(soql)


def test_too_many_rows_with_their_children_are_refused_before_any_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr("sfsim.data.generate._store", lambda *_: pytest.fail("rows were made"))
    (tmp_path / "r.yaml").write_text(
        "objects:\n- {object: Account, name: a, count: 4400000}\n"
        "- {object: Contact, fields: {AccountId: {lookup: a, per_parent: 4}}}"
    )
    with pytest.raises(InputError, match="more than 20,000,000 rows"):
        Org().generate(tmp_path / "r.yaml")
