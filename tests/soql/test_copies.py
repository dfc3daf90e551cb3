"""Queries on large tables keep copies and results between runs. None of that may change an answer.

The thresholds are made tiny, and each answer is held against a fork in which Python tests every row.
"""

from contextlib import contextmanager, suppress
from datetime import timedelta
from random import Random

import pytest
from metadata.kit import deployed, xml
from rules.rule_kit import item
from support import add_accounts, org_with

from sfsim import PlatformError, Unsupported
from sfsim.database.query import Caller, matching
from sfsim.database.query.changes import Changes
from sfsim.database.query.fast_path import FastPath
from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.sharing_inputs import SharingInputs
from sfsim.packages import SYSTEM_MODE, WITH_SHARING, Field, Package, custom_object

HOURS = "(NOW() - At__c) * 24"
ITEM = custom_object(
    "Item__c",
    [
        Field("Done__c", "checkbox"),
        Field("Size__c", "picklist", picklist=("Small", "Large")),
        Field("At__c", "datetime"),
        Field("Account__c", "lookup", reference_to="Account", child_relationship="Items__r"),
        Field("Site__c", "text", formula="Account__r.Site"),
        Field("Hours__c", "number", scale=0, formula=HOURS),
        Field("Seconds__c", "number", precision=3, scale=0, formula=f"{HOURS} * 3600"),  # mostly too large
        Field("Due__c", "checkbox", formula="AND(NOW() > At__c, NOW() < At__c + 1 / 24)"),
        Field("Age__c", "text", formula=f"IF({HOURS} > 2, 'far', IF({HOURS} > 0, 'near', 'far'))"),
        Field("Odd__c", "checkbox", formula=f"MOD(FLOOR({HOURS}), 2) = 1"),
        Field("Late__c", "checkbox", formula="MINUTE(TIMENOW()) > 30"),
        Field("Gap__c", "number", scale=1, formula=f"ABS({HOURS})"),
    ],
    sharing="Private",
)
PART = custom_object(
    "Part__c",
    [Field("Done__c", "checkbox"), Field("Item__c", "lookup", reference_to="Item__c", master_detail=True)],
    sharing="ControlledByParent",
)
QUERIES = [
    "SELECT Id FROM Item__c WHERE Done__c = false LIMIT 3",
    "SELECT Id FROM Item__c WHERE Done__c = false LIMIT 3 ALL ROWS",
    "SELECT Id FROM Item__c WHERE Size__c = 'Small' ORDER BY At__c DESC LIMIT 2 OFFSET 1",
    "SELECT Id FROM Item__c WHERE Size__c != 'Small' ORDER BY Account__r.Site, Site__c LIMIT 4",
    "SELECT Id FROM Item__c WHERE Account__r.Site != 'York' LIMIT 30",
    "SELECT Id FROM Item__c WHERE Account__r.Site LIKE 'Y%' ALL ROWS",
    "SELECT Id FROM Item__c WHERE Done__c = false AND Hours__c > 1 LIMIT 30",
    "SELECT Id FROM Item__c WHERE Hours__c = 1 OR Seconds__c > 0 LIMIT 30",
    "SELECT Id FROM Item__c WHERE Due__c = true LIMIT 2",
    "SELECT Id FROM Item__c WHERE Age__c = 'near' AND Gap__c < 1.5",
    "SELECT Id FROM Item__c WHERE Odd__c = true OR Late__c = true LIMIT 30",
    "SELECT Id FROM Item__c WHERE Site__c = 'York' ORDER BY Gap__c LIMIT 3",
    "SELECT COUNT() FROM Item__c",
    "SELECT COUNT() FROM Item__c WHERE Done__c = false AND Hours__c < 2",
    "SELECT COUNT() FROM Item__c WHERE Done__c = true LIMIT 5",
    "SELECT Size__c, COUNT(Id) FROM Item__c WHERE Account__r.Site != null GROUP BY Size__c",
    "SELECT Id FROM Item__c WHERE Account__c IN (SELECT Id FROM Account WHERE Site = 'York') LIMIT 30",
    "SELECT Id FROM Item__c WHERE Id NOT IN (SELECT Item__c FROM Part__c WHERE Done__c = true) LIMIT 3",
    "SELECT Id FROM Account WHERE Id IN (SELECT Account__c FROM Item__c WHERE Due__c = true) LIMIT 30",
    "SELECT Id FROM Account WHERE Id NOT IN (SELECT AccountId FROM Case WHERE Subject LIKE 'x%') ALL ROWS",
    "SELECT Id, (SELECT Id FROM Items__r WHERE Done__c = false) FROM Account LIMIT 30",
    "SELECT Id FROM Part__c WHERE Item__r.Due__c = false LIMIT 30",
    "SELECT Id FROM Case LIMIT 30",
    "SELECT Id FROM Contact LIMIT 30",
    "SELECT Id FROM Task LIMIT 30",
    "SELECT Id FROM Task WHERE What.Name LIKE '%1%' AND Subject != 'x' LIMIT 3",
]


@contextmanager
def thresholds(few, many):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "FEW_ROWS", few)
        patch.setattr(matching, "MANY_ROWS", many)
        patch.setattr(matching, "_SLICE", few)
        patch.setattr("sfsim.database.query.repeats._FEW_ROWS", few)
        patch.setattr(matching, "_ROWS_SCANNED_PER_ROW_READ", 2)
        yield


def ask(org, soql, user=None):
    """The answer, the objects of which rows were hidden, and the assumptions that were reached."""
    db = org.database
    caller = Caller(db.find_user(user), WITH_SHARING if user else SYSTEM_MODE)
    db.store.reached.take()
    result = db.queries.run(soql, {}, caller)
    hidden = {name: tally.count for name, tally in caller.hidden.items()}
    return (result.records, result.count), hidden, set(db.store.reached.take())


class RandomOrg:
    def __init__(self, folder, seed):
        self.random = Random(seed)
        rule = {"accessLevel": "Read", "accountSettings": {"caseAccessLevel": "Read"}}
        rules = [
            rule | {"fullName": site, "sharedTo": to, "criteriaItems": item("Site", "equals", site)}
            for site, to in [("Leeds", {"role": "Sales"}), ("Hull", {"group": "Unknown"})]
        ]
        files = {
            "roles/Sales.role": xml("Role", name="Sales", caseAccessLevel="Read"),
            "sharingRules/Account.sharingRules": xml("SharingRules", sharingCriteriaRules=rules),
        }
        self.org = org = deployed(folder, files)
        org.deploy(Package("items", objects=[ITEM, PART]))
        for name in ("Account", "Case"):
            org.set_sharing(name, "Private")
        [self.group] = org.insert("Group", [{"Name": "Helpers"}])
        self.ann = org.create_user("Ann", role="Sales")
        self.owners = [self.ann, org.database.admin_id, org.database.admin_id, org.create_user("Bob")]
        self.ids = {name: [] for name in self._choices()}
        self.deleted = []
        for name, count in [("Account", 16), ("Item__c", 40), ("Part__c", 30), ("Case", 12), ("Contact", 12)]:
            for _ in range(count):
                self.insert(name)
        for name in ("Task", "AccountShare", "CaseShare", "Item__Share"):
            for _ in range(12 if name == "Task" else 2):
                self.insert(name)

    def _choices(self):
        ids = getattr(self, "ids", {})
        accounts, items = [None, *ids.get("Account", ())], ids.get("Item__c", [])
        shared = {"UserOrGroupId": [self.ann, self.group]}
        owned = {"OwnerId": self.owners}
        return {
            "Account": owned | {"Name": ["A1", "A2"], "Site": ["York", "York", "Leeds", "Hull", None]},
            "Item__c": owned
            | {"Done__c": [True, False], "Size__c": ["Small", "Large", None], "Account__c": accounts}
            | {"At__c": [None, *(self.org.now + timedelta(minutes=n) for n in range(-180, 180, 17))]},
            "Part__c": {"Done__c": [True, False], "Item__c": items},
            "Case": owned | {"Subject": ["x", "y"], "AccountId": accounts},
            "Contact": owned | {"LastName": ["x"], "AccountId": accounts},
            "Task": owned | {"Subject": ["x", "y"], "WhatId": [*accounts, *ids.get("Case", ())]},
            "AccountShare": shared
            | {"AccountId": accounts, "AccountAccessLevel": ["Read"], "CaseAccessLevel": ["Read", "None"]}
            | {"OpportunityAccessLevel": ["None"]},
            "CaseShare": shared | {"CaseId": ids.get("Case", []), "CaseAccessLevel": ["Read"]},
            "Item__Share": shared | {"ParentId": items, "AccessLevel": ["Read"]},
            "GroupMember": {"GroupId": [self.group], "UserOrGroupId": [self.ann]},
        }

    def insert(self, name):
        row = {field: self.random.choice(values) for field, values in self._choices()[name].items()}
        with suppress(PlatformError):  # The parent may be deleted, or the share may be there already.
            self.ids[name] += self.org.insert(name, [row])

    def change(self, ask_in_between=True):
        org, pick = self.org, self.random.choice
        name = pick([*self.ids, "Account", "Item__c", "Item__c", "Case"])
        kind = pick(["insert", "update", "update", "update", "delete", "undelete", "roll back", "work"])
        key = pick(self.ids[name] or [None])
        field, values = pick(list(self._choices()[name].items()))
        with suppress(PlatformError, ZeroDivisionError):
            if kind == "insert" or key is None:
                self.insert(name)
            elif kind == "update":
                org.update(name, [{"Id": key, field: pick(values)}])
            elif kind == "delete":
                self.deleted += org.delete([key])
            elif kind == "undelete" and self.deleted:
                org.undelete([self.deleted.pop()])
            elif kind == "work":
                (records, _), _, _ = ask(org, QUERIES[0], pick([None, "Ann"]))
                org.update("Item__c", [{"Id": each["Id"], "Done__c": True} for each in records])
            elif kind == "roll back":
                with org.transaction() as txn:
                    txn.update(txn.new(name, **{"Id": key, field: pick(values)}))
                    for soql in self.random.sample(QUERIES, 5) if ask_in_between else ():
                        ask(org, soql, "Ann")
                    raise ZeroDivisionError


def check_against_python(folder, seed, steps):
    world = RandomOrg(folder, seed)
    org, random = world.org, world.random
    asked = random.sample([(soql, user) for soql in QUERIES for user in (None, "Ann")], 25)
    for step in range(steps):
        with thresholds(2, 4):
            for _ in range(random.choice([0, 1, 3, 8])):
                world.change()
        org.advance(random.choice(["0s", "5s", "3m", "11m", "50m"] * 4 + ["1d"]))
        plain = org.fork()
        for soql, user in random.sample(asked, 18):
            with thresholds(2, 4):
                answer, hidden, reached = ask(org, soql, user)
            expected, all_hidden, all_reached = ask(plain, soql, user)
            assert answer == expected, (step, soql, user)
            if "__r." not in soql and "(SELECT" not in soql and "What." not in soql:
                assert all(count <= all_hidden.get(name, 0) for name, count in hidden.items()), (step, soql)
                assert reached <= all_reached, (step, soql)
                if "LIMIT" not in soql or ("LIMIT 30" in soql and len(answer[0]) < 30):
                    assert (hidden.keys(), reached) == (all_hidden.keys(), all_reached), (step, soql)


@pytest.mark.slow
def test_every_way_gives_pythons_answer_whatever_changes(tmp_path):
    check_against_python(tmp_path, 0, 25)


@pytest.mark.slow
def test_no_change_of_access_goes_unnoticed(tmp_path):
    """The test above meets each way of sharing only now and then. This one can take many more steps."""
    world = RandomOrg(tmp_path, 3)
    db = world.org.database
    changes, last = Changes(db.store, "test"), {}
    for step in range(500):
        world.change(ask_in_between=False)
        changes.look_again()
        visible = VisibleRows(db.store, db.clock, db.user(world.ann), True, True, {})
        for sobject in (db.schema[name] for name in ("Account", "Case", "Contact", "Task", "Part__c")):
            inputs, sees = SharingInputs(visible, sobject), visible.sharing_test(sobject)
            seen = {row["Id"] for table in visible.tables(sobject) for row in table.scan() if sees(row)}
            stale, (definition, seen_before) = inputs.stale(changes), last.get(sobject.name, (None, None))
            if definition == inputs.definition():
                assert seen ^ seen_before <= stale, (step, sobject.name)
            last[sobject.name] = inputs.definition(), seen


@pytest.mark.slow
def test_every_way_gives_pythons_answer_when_the_rows_are_not_in_memory(
    tmp_path, no_room_in_memory, monkeypatch
):
    monkeypatch.setattr("sfsim.store.spilling.WRITES_BETWEEN_CHECKS", 60)
    check_against_python(tmp_path, 2, 6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "where",
    [
        "Hours__c = 1",
        "Seconds__c > 0",
        "Due__c = true",
        "Age__c = 'near'",
        "Odd__c = true",
        "Late__c = true",
        "Gap__c < 0.5",
    ],
)
def test_a_kept_answer_about_the_time_runs_out_when_it_should(where):
    org = org_with(objects=[ITEM])
    org.insert("Item__c", [{"At__c": org.now + timedelta(minutes=37 * n)} for n in range(-3, 5)])
    soql, answers = f"SELECT Id FROM Item__c WHERE {where} LIMIT 9", set()
    for _ in range(30):
        with thresholds(2, 4):
            answer = ask(org, soql)[0]
        assert answer == ask(org, soql)[0], org.now
        answers.add(len(answer[0]) and answer[0][-1]["Id"])
        org.advance("431s")
    assert len(answers) > 1


def items_org(count):
    """Ann owns every second item, and every second pair of them is old."""
    org = org_with(objects=[ITEM, PART])
    owners, times = [org.create_user("Ann"), org.database.admin_id], [org.now - timedelta(days=9), None]
    rows = [{"OwnerId": owners[n % 2], "At__c": times[n // 2 % 2], "Size__c": "Small"} for n in range(count)]
    org.insert("Item__c", rows)
    return org


@pytest.mark.parametrize(
    ("where", "user", "done"),
    [("", "Ann", 400), ("AND Hours__c > 24", None, 400), ("AND Size__c = 'Small'", None, 800)],
)
def test_a_job_tests_each_row_a_few_times_and_seldom_calls_duckdb(monkeypatch, where, user, done):
    org, tested, chunks = items_org(800), [], []
    soql = f"SELECT Id FROM Item__c WHERE Done__c = false {where} LIMIT 8"
    original, duckdb = FastPath.filter, org.database.queries._copies.duckdb
    select_ids, calls = duckdb.select_ids, []
    monkeypatch.setattr(FastPath, "filter", lambda *given: tested.append(len(given[1])) or original(*given))
    monkeypatch.setattr(duckdb, "select_ids", lambda *given: calls.append(1) or select_ids(*given))
    with thresholds(4, 16):
        while records := ask(org, soql, user)[0][0]:
            chunks.append(org.update("Item__c", [{"Id": each["Id"], "Done__c": True} for each in records]))
    assert sum(map(len, chunks)) == done
    assert sum(tested) < 4 * 800
    assert len(calls) < len(chunks) / 2


def test_a_formula_that_changes_all_the_time_is_not_kept_up_for_every_row(monkeypatch):
    org, tested, original = items_org(200), [], FastPath.filter
    monkeypatch.setattr(FastPath, "filter", lambda *given: tested.append(len(given[1])) or original(*given))
    with thresholds(4, 16):
        for _ in range(80):
            assert len(ask(org, "SELECT Id FROM Item__c WHERE Gap__c > 1 LIMIT 4")[0][0]) == 4
            org.advance("1s")
    assert sum(tested) < 10 * 200


def test_a_remembered_count_follows_changes_among_its_first_rows_and_behind_them():
    org, random = items_org(60), Random(1)
    done = dict.fromkeys((row["Id"] for row in org.query("SELECT Id FROM Item__c")), False)
    for step in range(40):
        key = random.choice(list(done)[: 8 if step % 4 else None])
        done[key] = not done[key]
        org.update("Item__c", [{"Id": key, "Done__c": done[key]}])
        with thresholds(2, 4):
            assert org.query("SELECT COUNT() FROM Item__c WHERE Done__c = false") == 60 - sum(done.values())


def test_a_remembered_anti_join_follows_inner_rows_that_move_or_go():
    org = org_with(objects=[ITEM])
    accounts = add_accounts(org, 8)
    items = org.insert("Item__c", [{"Account__c": key} for key in accounts[:6]])
    soql = "SELECT Id FROM Account WHERE Id NOT IN (SELECT Account__c FROM Item__c) LIMIT 2"

    def first_two():
        with thresholds(2, 4):
            return [accounts.index(each["Id"]) for each in ask(org, soql)[0][0]]

    assert first_two() == first_two() == [6, 7]
    org.update("Item__c", [{"Id": items[3], "Account__c": accounts[6]}])
    assert first_two() == [3, 7]
    org.delete([items[1]])
    assert first_two() == [1, 3]


def test_a_hidden_parent_is_reported_though_it_makes_the_row_fail_the_filter():
    org = org_with(objects=[ITEM])
    org.set_sharing("Account", "Private")
    ann = org.create_user("Ann")
    [hidden] = add_accounts(org, 1, Site="York")
    org.insert("Item__c", [{"OwnerId": ann, "Account__c": hidden}] * 10)
    with thresholds(2, 4):
        for _ in range(4):
            assert ask(org, "SELECT Id FROM Item__c WHERE Account__r.Site LIKE 'Y%' LIMIT 5", "Ann")[:2] == (
                ([], None),
                {"Account": 1},
            )


def test_a_count_under_sharing_says_how_many_rows_were_hidden():
    org = items_org(40)
    with thresholds(2, 4):
        for _ in range(3):
            assert ask(org, "SELECT COUNT() FROM Item__c", "Ann")[:2] == (([], 20), {"Item__c": 20})


def test_a_rule_that_cannot_run_stops_only_a_query_whose_rows_need_it(tmp_path):
    rule = {"fullName": "West", "accessLevel": "Read", "sharedTo": {"territory": "West"}}
    rule["criteriaItems"] = item("Site", "equals", "Leeds")
    org = deployed(
        tmp_path, {"sharingRules/Account.sharingRules": xml("SharingRules", sharingCriteriaRules=rule)}
    )
    org.set_sharing("Account", "Private")
    add_accounts(org, 10, OwnerId=org.create_user("Ann"), Site="York")
    add_accounts(org, 1)
    with thresholds(2, 4):
        for _ in range(4):
            assert ask(org, "SELECT COUNT() FROM Account WHERE Site LIKE 'Y%'", "Ann")[0] == ([], 10)
        with pytest.raises(Unsupported, match="West"):
            ask(org, "SELECT COUNT() FROM Account", "Ann")
