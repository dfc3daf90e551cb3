"""Fields that follow from other rows. Documented in the Object Reference, unless a test says otherwise."""

from datetime import date, timedelta

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import NOW, add_accounts, column, org_with, trigger_on, write_files

from sfsim import Org

DEAL = {"Name": "Deal", "StageName": "Prospecting", "CloseDate": "2027-03-01"}


def value(org, sobject, key, name="LastActivityDate"):
    return column(org, f"SELECT {name} FROM {sobject} WHERE Id = :key", name, key=key)[0]


def add(org, sobject, **values):
    return org.insert(sobject, [values])[0]


def call(org, day, **values):
    return add(org, "Task", Status="Completed", ActivityDate=day, **values)


def test_the_last_activity_is_the_latest_closed_task_or_event(org):
    (account,) = add_accounts(org, 1)
    contact = add(org, "Contact", LastName="C", AccountId=account)
    task = add(org, "Task", WhoId=contact, ActivityDate="2027-01-02")
    assert value(org, "Contact", contact) is None
    org.advance("1h")
    org.update("Task", [{"Id": task, "Status": "Completed"}])
    assert value(org, "Contact", contact) == value(org, "Account", account) == date(2027, 1, 2)
    assert value(org, "Account", account, "SystemModstamp") == org.now
    assert value(org, "Account", account, "LastModifiedDate") == org.now - timedelta(hours=1)

    deal = add(org, "Opportunity", AccountId=account, **DEAL)
    add(org, "Event", WhatId=deal, StartDateTime="2027-02-01T10:00Z", DurationInMinutes=30)
    assert value(org, "Opportunity", deal) == value(org, "Account", account) == date(2027, 2, 1)
    org.delete([deal])
    assert value(org, "Account", account) == date(2027, 1, 2)
    org.execute(f"undelete new Opportunity(Id = '{deal}');")
    assert org.query("SELECT COUNT() FROM Account WHERE LastActivityDate > TODAY") == 1


def test_a_record_with_many_activities_follows_their_removal_and_a_rollback(org, monkeypatch):
    monkeypatch.setattr("sfsim.database.calculated.activities._FEW_ACTIVITIES", 1)
    (key,) = add_accounts(org, 1)
    tasks = [call(org, f"2026-12-0{day}", WhatId=key) for day in (1, 2, 3, 3, 4)]
    org.execute("Savepoint s = Database.setSavepoint(); delete [SELECT Id FROM Task]; Database.rollback(s);")
    days = []
    for task in reversed(tasks):
        org.delete([task])
        days.append(value(org, "Account", key))
    assert [day and day.day for day in days] == [3, 3, 2, 1, None]


def test_activities_go_along_to_a_contacts_new_account(org):
    """Assumed: from how an activity's AccountId is defined."""
    first, second = add_accounts(org, 2)
    contact = add(org, "Contact", LastName="C", AccountId=first)
    task = call(org, "2027-01-02", WhoId=contact)
    org.update("Contact", [{"Id": contact, "AccountId": second}])
    assert value(org, "Task", task, "AccountId") == second
    assert [value(org, "Account", key) for key in (first, second)] == [None, date(2027, 1, 2)]


def test_an_undeleted_record_has_caught_up_with_its_contact(org):  # assumed
    first, second = add_accounts(org, 2)
    contact = add(org, "Contact", LastName="C", AccountId=first)
    task, case = call(org, "2027-01-02", WhoId=contact), add(org, "Case", ContactId=contact)
    org.delete([task, case])
    org.update("Contact", [{"Id": contact, "AccountId": second, "Email": "new@example.com"}])
    org.undelete([task, case])
    assert value(org, "Task", task, "AccountId") == second
    assert [value(org, "Account", key) for key in (first, second)] == [None, date(2027, 1, 2)]
    assert value(org, "Case", case, "ContactEmail") == "new@example.com"


def test_an_undeleted_record_keeps_what_it_shows_of_a_contact_that_was_not_loaded(org, tmp_path):
    (account,), contact = add_accounts(org, 1), "0035g00000AbCdEAAV"
    (tmp_path / "Task.csv").write_text(f"Subject,WhoId,AccountId\nCall,{contact},{account}\n")
    (tmp_path / "Case.csv").write_text(f"Subject,ContactId,ContactEmail\nHelp,{contact},c@example.com\n")
    org.load(tmp_path)
    task, case = (org.query(f"SELECT Id FROM {name}")[0]["Id"] for name in ("Task", "Case"))
    org.delete([task, case])
    org.undelete([task, case])
    assert value(org, "Task", task, "AccountId") == account
    assert value(org, "Case", case, "ContactEmail") == "c@example.com"


def test_an_activity_that_stays_in_the_recycle_bin_does_not_count(org):
    (account,) = add_accounts(org, 1)
    contact = add(org, "Contact", LastName="C")
    call(org, "2027-01-01", WhoId=contact)
    call(org, "2027-01-02", WhoId=contact, WhatId=account)
    org.delete([contact])
    org.delete([account])
    org.undelete([contact])
    assert column(org, "SELECT ActivityDate FROM Task", "ActivityDate") == [date(2027, 1, 1)]
    assert value(org, "Contact", contact) == date(2027, 1, 1)


def test_an_email_that_is_saved_as_an_activity_counts(org):  # assumed: its task is due that day
    contact = add(org, "Contact", LastName="C", Email="c@example.com")
    org.execute(
        "Messaging.SingleEmailMessage mail = new Messaging.SingleEmailMessage();"
        f"mail.setTargetObjectId('{contact}'); mail.setPlainTextBody('Hello');"
        "Messaging.sendEmail(new List<Messaging.SingleEmailMessage>{mail});"
    )
    assert value(org, "Contact", contact) == date(2027, 1, 4)


def test_a_file_from_before_the_field_was_maintained_catches_up(org, tmp_path):
    (key,) = add_accounts(org, 1)
    call(org, "2027-01-02", WhatId=key)
    org.database.store.table("Account").change(key, LastActivityDate=None)
    org.save(tmp_path / "org.duckdb")
    with duckdb.connect(tmp_path / "org.duckdb") as file:
        file.execute("UPDATE sfsim.header SET value = '1' WHERE key = 'format'")
    assert value(Org.open(tmp_path / "org.duckdb"), "Account", key) == date(2027, 1, 2)


def test_a_task_from_a_before_trigger_counts_for_that_triggers_record():
    @trigger_on("Account", "before update")
    def log_call(txn, context):
        about = context.new[0]["Id"]
        txn.insert([txn.new("Task", WhatId=about, Status="Completed", ActivityDate="2027-01-03")])

    org = org_with(log_call)
    (key,) = add_accounts(org, 1)
    org.update("Account", [{"Id": key, "Site": "Leeds"}])
    assert value(org, "Account", key) == date(2027, 1, 3)


@pytest.mark.parametrize("day", ["2026-11-01", "2026-12-01", "2027-01-03"])
def test_an_exported_date_survives_without_its_activities(org, tmp_path, day):
    org.load(write_files(tmp_path, {"Account.csv": "Name,LastActivityDate\nAcme,2026-12-01\n"}))
    (key,) = column(org, "SELECT Id FROM Account", "Id")
    task = call(org, day, WhatId=key)
    assert str(value(org, "Account", key)) == max(day, "2026-12-01")
    org.save(tmp_path / "org.duckdb")
    for each in (Org.open(tmp_path / "org.duckdb"), org.refresh_sandbox("uat", "full")):
        each.delete([task])
        assert value(each, "Account", key) == date(2026, 12, 1)


def test_loaded_activities_fill_in_what_the_export_left_out(org, tmp_path):
    files = {
        "Lead.csv": "Id,LastName,Company,LastActivityDate\n"
        "00Q000000000001,A,A,\n00Q000000000002,B,B,2026-12-24\n",
        "Task.csv": "WhoId,Status,ActivityDate\n"
        "00Q000000000001,Completed,2026-10-01\n00Q000000000002,Completed,2026-10-01\n",
    }
    org.load(write_files(tmp_path, files))
    days = column(org, "SELECT LastActivityDate FROM Lead ORDER BY LastName", "LastActivityDate")
    assert days == [date(2026, 10, 1), date(2026, 12, 24)]


STEPS = st.tuples(
    st.sampled_from(["insert", "update", "delete", "undelete"]),
    st.lists(st.tuples(st.integers(0, 1), st.integers(1, 4), st.booleans()), min_size=1, max_size=3),
)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(STEPS, max_size=8))
def test_the_last_activity_always_agrees_with_the_tasks(steps):
    org = Org(NOW)
    accounts = add_accounts(org, 2)
    for verb, tasks in steps:
        rows = [
            {"WhatId": accounts[n], "ActivityDate": date(2027, 1, day), "Status": "Completed" if done else ""}
            for n, day, done in tasks
        ]
        with org.transaction() as txn:
            found = txn.query("SELECT Id FROM Task WHERE IsDeleted = :gone ALL ROWS", gone=verb == "undelete")
            if verb != "insert":
                rows = [row | {"Id": each["Id"]} for row, each in zip(rows, found, strict=False)]
            getattr(txn, verb)([txn.new("Task", **row) for row in rows])
        for key in accounts:
            closed = "SELECT ActivityDate FROM Task WHERE IsClosed = true AND WhatId = :key"
            assert value(org, "Account", key) == max(
                column(org, closed, "ActivityDate", key=key), default=None
            )


def test_an_opportunity_shows_its_open_and_overdue_tasks(org):
    deal = add(org, "Opportunity", **DEAL)

    def flags():
        return [value(org, "Opportunity", deal, name) for name in ("HasOpenActivity", "HasOverdueTask")]

    add(org, "Task", WhatId=deal, ActivityDate="2027-01-04")
    assert flags() == [True, False]
    late = add(org, "Task", WhatId=deal, ActivityDate="2027-01-03")
    assert flags() == [True, True]
    org.update("Task", [{"Id": late, "Status": "Completed"}])
    assert flags() == [True, False]


@pytest.mark.parametrize(
    ("changes", "is_moved"),
    [
        ({"StageName": "Closed Won"}, True),
        ({"StageName": "Closed Lost"}, False),
        ({"StageName": "Closed Won", "CloseDate": date(2099, 2, 1)}, False),
    ],
)
def test_winning_a_deal_moves_its_future_close_date_to_today(org, changes, is_moved):
    deal = add(org, "Opportunity", **DEAL | {"StageName": "Prospecting", "CloseDate": date(2099, 1, 1)})
    org.update("Opportunity", [{"Id": deal, **changes}])
    assert (value(org, "Opportunity", deal, "CloseDate") == org.now.date()) is is_moved


def test_primary_roles_that_are_inserted_together_replace_only_the_earlier_one(org):
    ann, bob, cat = org.insert("Contact", [{"LastName": name} for name in ("Ann", "Bob", "Cat")])
    deal = add(org, "Opportunity", ContactId=ann, **DEAL)
    roles = [{"OpportunityId": deal, "ContactId": each, "IsPrimary": True} for each in (bob, cat)]
    org.insert("OpportunityContactRole", roles)
    primary = "SELECT ContactId FROM OpportunityContactRole WHERE IsPrimary = true"
    assert column(org, primary, "ContactId") == [bob, cat]


def test_an_opportunitys_contact_is_that_of_its_one_primary_role(org):
    ann, bob = org.insert("Contact", [{"LastName": "Ann"}, {"LastName": "Bob"}])
    deal = add(org, "Opportunity", ContactId=ann, **DEAL)
    primary = "SELECT ContactId FROM OpportunityContactRole WHERE IsPrimary = true"
    assert column(org, primary, "ContactId") == [ann]
    with org.transaction() as txn:
        queried_before = txn.query("SELECT ContactId FROM Opportunity")
        role = txn.new("OpportunityContactRole", OpportunityId=deal, ContactId=bob, IsPrimary=True)
        txn.insert([role])
        txn.update(queried_before)
    assert column(org, primary, "ContactId") == [value(org, "Opportunity", deal, "ContactId")] == [bob]
    org.delete([role["Id"]])
    assert value(org, "Opportunity", deal, "ContactId") is None


def test_a_case_shows_its_contacts_present_email_and_takes_comments(org):
    contact = add(org, "Contact", LastName="C", Email="old@example.com")
    case = add(org, "Case", ContactId=contact, Comments="Called")
    org.update("Contact", [{"Id": contact, "Email": "new@example.com"}])
    assert value(org, "Case", case, "ContactEmail") == "new@example.com"
    assert column(org, "SELECT CommentBody FROM CaseComment", "CommentBody") == ["Called"]


def test_a_user_has_the_type_of_their_profile(org):
    org.create_user("Chatty", profile="Chatter Free User")
    assert column(org, "SELECT UserType FROM User WHERE LastName = 'Chatty'", "UserType") == ["CsnOnly"]


def test_a_query_on_what_sfsim_cannot_maintain_leaves_a_caveat(org):
    org.execute(
        "List<Task> tasks = [SELECT Subject FROM Task]; Database.query('SELECT FIELDS(STANDARD) FROM User');"
    )
    assert org.trace.caveats() == []
    org.execute("List<User> idle = [SELECT Id FROM User WHERE LastLoginDate < LAST_N_DAYS:90];")
    org.execute("Database.getQueryLocator('SELECT Account.LastViewedDate FROM Contact');")
    assert [each.split()[3] for each in org.trace.caveats()] == ["LastLoginDate,", "LastViewedDate,"]
