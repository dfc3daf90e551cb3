import copy
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from support import add_accounts, column, org_with

from sfsim import PlatformError
from sfsim.packages import DmlException, Field, custom_setting


@pytest.mark.parametrize(("short", "suffix"), [("003R000000ATjnC", "IAT"), ("005x0000000sMgY", "AAU")])
def test_ids_take_the_suffix_of_the_reference(org, short, suffix):
    """Documented: the Object Reference's own examples. An 18-character Id keeps its letter case."""
    with org.transaction() as txn:
        assert txn.new("Task", WhoId=short)["WhoId"] == short + suffix
        for bad in ((short + suffix).lower(), short[:-1], short[:-1] + "é"):
            with pytest.raises(PlatformError, match=f"^Invalid id: {bad}$"):
                txn.new("Task", WhoId=bad)


def test_new_ids_are_valid_and_ascend(org):
    ids = add_accounts(org, 700)
    assert sorted(set(ids)) == ids
    with org.transaction() as txn:
        assert [txn.new("Account", Id=each[:15])["Id"] for each in ids] == ids
    assert {each[:3] for each in ids} == {"001"}


def test_only_a_queried_record_throws_on_an_unselected_field(org):
    """Documented; the text is reported."""
    add_accounts(org, 1)
    with org.transaction() as txn:
        [row] = txn.query("SELECT Name FROM Account")
        with pytest.raises(PlatformError, match=r"without querying the requested field: Account\.Industry$"):
            row["industry"]
        row["industry"] = "Energy"
        assert (row["Industry"], txn.new("Account")["Name"]) == ("Energy", None)


def test_every_way_to_write_a_record_is_checked(org):
    add_accounts(org, 1)
    with org.transaction() as txn:
        record = copy.copy(txn.query("SELECT Site, Phone, CreatedDate FROM Account")[0])
        record |= {"site": "s"}
        record.setdefault("phone", "1")
        txn.update(record)
        for values in ({"Nmae": "x"}, {"Name": 1}, {"NumberOfEmployees": True}, {"IsDeleted": True}):
            with pytest.raises(PlatformError):
                record.update(values)
    assert org.query("SELECT COUNT() FROM Account WHERE Site = 's' AND Phone = '1'") == 1


def test_records_are_equal_and_hash_by_value(org):
    """Documented."""
    with org.transaction() as txn:
        first, same, other = (txn.new(name, Name="x") for name in ("Account", "Account", "Order__c"))
    assert (first == same, first != same, first != other) == (True, False, True)
    kept = {first, same, other}
    assert len(kept) == 2
    first["Name"] = "y"
    assert same not in kept


def test_a_record_keeps_no_subclass_of_a_date(org):
    day, moment = (
        type("Day", (date,), {})(2027, 2, 3),
        type("Moment", (datetime,), {})(2027, 2, 3, tzinfo=UTC),
    )
    with org.transaction() as txn:
        task = txn.new("Task", ActivityDate=day, ReminderDateTime=moment)
    assert (type(task["ActivityDate"]), type(task["ReminderDateTime"])) == (date, datetime)


def test_auto_numbers_and_a_parent_by_external_id(org):
    """Documented."""
    [order] = org.insert("Order__c", [{"Key__c": "k"}])
    org.insert("Line__c", [{"Order__r": {"Key__c": "K"}}, {"Order__c": order}])
    rows = org.query("SELECT Name, Order__c FROM Line__c ORDER BY Name")
    assert [(row["Name"], row["Order__c"]) for row in rows] == [("L-27-001", order), ("L-27-002", order)]


def test_upsert_inserts_or_updates(org):
    """Documented: only a unique key matches in any letter case."""
    [old] = org.insert("Order__c", [{"Key__c": "a", "Loose__c": "a"}])
    with org.transaction() as txn:
        records = [txn.new("Order__c", Key__c=key, Note__c="n") for key in ("b", "A")]
        results = txn.upsert(records, "key__c")
        assert [result.created for result in results] == [True, False]
        assert results[1].id == records[1]["Id"] == old
        assert txn.upsert(txn.new("Order__c", Loose__c="A"), "Loose__c")[0].created
        by_id = txn.upsert([txn.new("Order__c", Id=old), txn.new("Order__c")])
        assert [result.created for result in by_id] == [False, True]
    [contact] = org.insert("Contact", [{"LastName": "x", "Email": "a@b.co"}])
    assert org.upsert("Contact", [{"Email": "A@b.co"}], key="email") == [contact]


def test_upsert_refuses_what_is_ambiguous(org):
    """Reported."""
    twins = org.insert("Order__c", [{"Loose__c": "twin"}] * 2)
    with org.transaction() as txn:
        records = [txn.new("Order__c", Loose__c=key) for key in (None, "x", "x", "twin", "fine")]
        results = txn.upsert(records, "Loose__c", all_or_none=False)
        with pytest.raises(PlatformError, match="Invalid field for upsert, must be an External Id"):
            txn.upsert(records, "Note__c")
    assert [str(error) for result in results for error in result.errors] == [
        "MISSING_ARGUMENT, Loose__c not specified: []",
        *["DUPLICATE_VALUE, Duplicate external id specified: x: [Loose__c]"] * 2,
        "DUPLICATE_EXTERNAL_ID, Loose: more than one record found for external id field: "
        f"[{', '.join(twins)}]: [Loose__c]",
    ]
    assert results[4].created


def values(org, soql):
    [row] = org.query(soql)
    return [value for name, value in row.items() if name != "Id"]


def test_an_opportunity_follows_its_stage_amount_and_close_date(org):
    """Documented."""
    row = {"Name": "x", "StageName": "Needs Analysis", "Amount": 50, "CloseDate": "2027-05-01"}
    [deal] = org.insert("Opportunity", [row])
    state = (
        "SELECT Probability, ExpectedRevenue, IsWon, ForecastCategory, LastStageChangeDate FROM Opportunity"
    )
    assert values(org, state) == [20, 10, False, "Pipeline", None]
    assert values(org, "SELECT FiscalYear, FiscalQuarter, Fiscal FROM Opportunity") == [2027, 2, "2027 2"]
    org.update("Opportunity", [{"Id": deal, "Probability": 30, "ForecastCategoryName": "Commit"}])
    assert values(org, state) == [30, 15, False, "Forecast", None]
    org.update("Opportunity", [{"Id": deal, "StageName": "Closed Won"}])
    assert values(org, state) == [100, 50, True, "Closed", org.now]


def test_activities_and_cases_find_their_account(org):
    """Documented for activities; assumed for cases."""
    first, second = add_accounts(org, 2)
    [contact] = org.insert("Contact", [{"FirstName": "A", "LastName": "B", "AccountId": first, "Phone": "1"}])
    deal = {"Name": "x", "StageName": "Prospecting", "CloseDate": "2027-05-01", "AccountId": second}
    [deal_id] = org.insert("Opportunity", [deal])
    org.insert("Task", [{"WhoId": contact}, {"WhoId": contact, "WhatId": deal_id}, {"WhatId": second}, {}])
    assert column(org, "SELECT AccountId FROM Task ORDER BY Id", "AccountId") == [first, second, second, None]
    org.insert("Case", [{"ContactId": contact, "Status": "Closed"}])
    assert values(org, "SELECT AccountId, ContactPhone, IsClosed, ClosedDate FROM Case") == [
        first,
        "1",
        True,
        org.now,
    ]
    assert values(org, "SELECT Name FROM Contact") == ["A B"]


def test_an_event_keeps_its_times_in_step(org):
    """Documented."""
    [event] = org.insert(
        "Event", [{"StartDateTime": "2027-01-05T10:00Z", "EndDateTime": "2027-01-05T10:30Z"}]
    )
    assert values(org, "SELECT DurationInMinutes, ActivityDate FROM Event") == [30, date(2027, 1, 5)]
    org.update("Event", [{"Id": event, "DurationInMinutes": 60}])
    assert values(org, "SELECT EndDateTime FROM Event") == [datetime(2027, 1, 5, 11, tzinfo=UTC)]


def test_an_all_day_event_needs_only_its_date(org):
    """Documented: midnight UTC, and one day. That it ends as its last day begins is assumed."""
    [event] = org.insert("Event", [{"IsAllDayEvent": True, "ActivityDate": "2027-01-05"}])
    soql, first = (
        "SELECT StartDateTime, EndDateTime, DurationInMinutes FROM Event",
        datetime(2027, 1, 5, tzinfo=UTC),
    )
    assert values(org, soql) == [first, first, 1440]
    org.update("Event", [{"Id": event, "EndDateTime": "2027-01-06T00:00Z"}])
    assert values(org, soql) == [first, first.replace(day=6), 2880]


def test_an_activity_on_a_case_has_its_contacts_account(org):
    """Documented, as is that one on an opportunity has the opportunity's."""
    ours, theirs = org.insert("Account", [{"Name": "Ours"}, {"Name": "Theirs"}])
    [contact] = org.insert("Contact", [{"LastName": "C", "AccountId": theirs}])
    deal = {"Name": "D", "StageName": "Prospecting", "CloseDate": "2027-02-01", "AccountId": ours}
    subjects = org.insert("Case", [{"AccountId": ours}]) + org.insert("Opportunity", [deal])
    org.insert("Task", [{"WhatId": subject, "WhoId": contact} for subject in subjects])
    assert [row["AccountId"] for row in org.query("SELECT AccountId FROM Task")] == [theirs, ours]


def test_derived_values_of_an_export_survive_loading_and_other_updates(org, tmp_path):
    case = "500000000000001AAA"
    (tmp_path / "Case.csv").write_text(
        f"Id,Status,IsClosed,ClosedDate\n{case},Solved,true,2026-03-01T00:00:00Z\n"
    )
    org.load(tmp_path / "Case.csv")
    org.update("Case", [{"Id": case, "Subject": "x"}])
    assert values(org, "SELECT IsClosed, ClosedDate FROM Case") == [True, datetime(2026, 3, 1, tzinfo=UTC)]


def test_a_hierarchy_setting_is_overridden_field_by_field():
    """Documented."""
    fields = [Field("Days__c", "number", default=7), Field("Mode__c", "text")]
    org = org_with(objects=[custom_setting("Knobs__c", fields)])
    ann = org.create_user("Ann")

    def seen_by(user):
        with org.transaction(user=user) as txn:
            setting = txn.setting("Knobs__c")
            return setting["Days__c"], setting["Mode__c"], setting["Id"] is not None

    assert seen_by(ann) == (7, None, False)
    with org.transaction() as txn:
        defaults = txn.org_defaults("Knobs__c")
        defaults.update(Days__c=30, Mode__c="org")
        txn.upsert(defaults)
    [profile] = column(org, "SELECT ProfileId FROM User WHERE Id = :id", "ProfileId", id=ann)
    org.insert("Knobs__c", [{"SetupOwnerId": profile, "Days__c": None, "Mode__c": "profile"}])
    assert (seen_by(None), seen_by(ann)) == ((30, "org", False), (30, "profile", False))
    org.insert("Knobs__c", [{"SetupOwnerId": ann, "Days__c": Decimal(1)}])
    assert seen_by(ann) == (1, "profile", True)
    with pytest.raises(DmlException, match="DUPLICATE_VALUE"):
        org.insert("Knobs__c", [{"Mode__c": "a second row for the org"}])


def test_a_list_setting_is_found_by_its_unique_name():
    """Documented; the text is reported."""
    org = org_with(objects=[custom_setting("Codes__c", [Field("Value__c", "text")], hierarchy=False)])
    org.insert("Codes__c", [{"Name": "uk", "Value__c": "44"}])
    with org.transaction() as txn:
        assert (txn.setting("Codes__c", "uk")["Value__c"], txn.setting("Codes__c", "fr")) == ("44", None)
    with pytest.raises(DmlException, match="There is already an item in this list with the name uk"):
        org.insert("Codes__c", [{"Name": "uk"}])
