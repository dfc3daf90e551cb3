"""The fast path and DuckDB give the same answers."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import add_accounts, column, org_with

from sfsim.packages import Field

TEXTS = ["a", "A", "ab", "a b", "a_", "b%", "é", "É", "ß", "ẞ", "ǆ", "ﬁ", "😀", "a\nb", "a\\"]
VALUES = {
    "Text__c": TEXTS,
    "Size__c": ["Small", "Large", "Tiny"],
    "Amount__c": [-1, 0, 0.1, 2, 2.005],
    "Day__c": ["2026-12-31", "2027-01-04", "2027-01-05"],
    "At__c": ["2027-01-03T23:59:59Z", "2027-01-04T00:00:00Z"],
    "Time__c": ["00:00:00", "12:30:00.500"],
    "Tags__c": ["Red", "Red;Blue", "Redwood"],
    "Done__c": [True, False],
}
FILTERED = VALUES | {"Account__r.Name": TEXTS, "Account__r.IsPartner": [True, False]}
ORDERED = [name for name in FILTERED if name not in ("Tags__c", "Done__c", "Account__r.IsPartner")]


@pytest.fixture(scope="module")
def twins(new_org):
    orgs = [new_org(fast_path=fast_path) for fast_path in (True, False)]
    for org in orgs:
        choices = VALUES | {"Account__c": org.insert("Account", [{"Name": text} for text in TEXTS])}
        pick = Random(1).choice
        org.insert(
            "Thing__c", [{name: pick([None, *pool]) for name, pool in choices.items()} for _ in range(80)]
        )
    return orgs


def comparisons(name):
    value = st.sampled_from([None, *FILTERED[name]])
    options = [
        st.tuples(st.sampled_from(["=", "!=", *(["<", "<=", ">", ">="] if name in ORDERED else [])]), value),
        st.tuples(st.sampled_from(["IN", "NOT IN"]), st.lists(value, max_size=3)),
    ]
    if FILTERED[name] is TEXTS:
        options.append(st.tuples(st.just("LIKE"), st.text("ab%_\\é \n", max_size=4)))
    if name == "Tags__c":
        options.append(st.tuples(st.sampled_from(["INCLUDES", "EXCLUDES"]), st.lists(value, max_size=2)))
    return st.tuples(st.just(name), st.one_of(options))


CONDITIONS = st.recursive(
    st.sampled_from(sorted(FILTERED)).flatmap(comparisons),
    lambda inner: st.tuples(st.sampled_from(["AND", "OR", "NOT"]), st.tuples(inner, inner)),
    max_leaves=4,
)
ORDERS = st.tuples(
    st.sampled_from([*ORDERED, "Done__c", "Account__c"]),
    st.sampled_from(["", "DESC"]),
    st.sampled_from(["", "NULLS LAST"]),
).map(" ".join)


def written(condition, binds):
    head, (left, right) = condition
    if head == "NOT":
        return f"(NOT {written(left, binds)})"
    if head in ("AND", "OR"):
        return f"({written(left, binds)} {head} {written(right, binds)})"
    binds[name := f"b{len(binds)}"] = right
    return f"{head} {left} :{name}"


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(CONDITIONS, st.lists(ORDERS, max_size=2), st.sampled_from(["", "LIMIT 3", "LIMIT 5 OFFSET 2"]))
def test_both_paths_agree(twins, condition, orders, window):
    binds = {}
    where, order = written(condition, binds), f"ORDER BY {', '.join(orders)}" if orders else ""
    for soql in (
        f"SELECT Text__c FROM Thing__c WHERE {where} {order} {window}",
        f"SELECT COUNT() FROM Thing__c WHERE {where} {window}",
        f"SELECT (SELECT Id FROM Things__r WHERE {where} {order} LIMIT 2) FROM Account",
        f"SELECT Id FROM Account WHERE Id IN (SELECT Account__c FROM Thing__c WHERE {where})",
    ):
        fast, duckdb = (org.query(soql, **binds) for org in twins)
        assert fast == duckdb, soql


@pytest.mark.parametrize("name", VALUES)
def test_both_paths_agree_on_a_long_condition(twins, name):
    soql = f"SELECT Id FROM Thing__c WHERE {'Name NOT IN :other AND ' * 50}{name} IN :some"
    fast, duckdb = (org.query(soql, other=["x", "y"], some=[None, *VALUES[name][1:]]) for org in twins)
    assert fast == duckdb != []


def test_the_duckdb_copy_follows_changes_rollbacks_and_forks(org):
    ids = add_accounts(org, 1200)
    soql = "SELECT Name FROM Account WHERE Name LIKE 'new%'"
    assert org.query(soql) == []
    org.update("Account", [{"Id": key, "Name": f"New {n}"} for n, key in enumerate(ids[:2])])
    assert column(org, soql, "Name") == ["New 0", "New 1"]
    fork = org.fork()
    with suppress(ZeroDivisionError), org.transaction() as txn:
        txn.insert(txn.new("Account", Name="New 2"))
        assert len(txn.query(soql)) == 3
        raise ZeroDivisionError
    org.delete(ids[:1])
    assert column(org, soql, "Name") == ["New 1"]
    assert column(org, f"{soql} AND Site = null", "Name") == ["New 1"]
    assert column(fork, soql, "Name") == ["New 0", "New 1"]


def test_keys_narrow_a_large_table_without_losing_rows(org):
    accounts = add_accounts(org, 1100)
    org.insert("Contact", [{"LastName": f"{n % 3}", "AccountId": accounts[n // 2]} for n in range(2100)])
    some = [accounts[0], accounts[1], accounts[-1]]
    assert column(
        org, "SELECT COUNT(Id) n FROM Contact WHERE AccountId IN :ids GROUP BY AccountId", "n", ids=some
    ) == [2, 2]
    assert column(org, "SELECT LastName FROM Contact WHERE Account.Name = 'ACCOUNT 00001'", "LastName") == [
        "2",
        "0",
    ]
    joined = """SELECT Id FROM Account WHERE Id IN :ids
        AND Id NOT IN (SELECT AccountId FROM Contact WHERE LastName = '1')"""
    assert column(org, joined, "Id", ids=some) == some[1:]
    families = column(org, "SELECT (SELECT Id FROM Contacts) FROM Account", "Contacts")
    assert list(map(len, families)) == [2] * 1050 + [0] * 50


def test_searches_by_time_and_status_follow_changes(new_org):
    orgs, random = [new_org(fast_path=fast_path) for fast_path in (True, False)], Random(1)
    conditions = [
        "SystemModstamp >= :since",
        "Size__c != 'Small'",
        "Size__c = 'Tiny' OR SystemModstamp > :since",
    ]
    ids, moments = [], []
    for _ in range(25):
        row = {"Size__c": random.choice(["Small", "Small", "Large", "Tiny", None])}
        changed, deleted = random.sample(ids, len(ids) // 2), [ids.pop(0)] if ids[2:] else []
        for org in orgs:
            org.advance("1s")
            new = org.insert("Thing__c", [row] * 2)
            org.update("Thing__c", [row | {"Id": key} for key in changed])
            org.delete(deleted)
        ids += new
        moments.append(orgs[0].now)
        since, rows = random.choice(moments[-3:]), random.choice(["", "ALL ROWS"])
        for where in conditions:
            fast, duckdb = (
                org.query(f"SELECT Id FROM Thing__c WHERE {where} {rows}", since=since) for org in orgs
            )
            assert fast == duckdb, where


FORMULAS = {
    "Account": [Field("Loud__c", "text", formula="UPPER(Name) & Parent.Site")],
    "Task": [
        Field("Account_Id__c", "lookup", reference_to="Account"),
        Field("Key__c", "text", formula="Subject & '/' & Account_Id__r.Loud__c"),
        Field("Due__c", "checkbox", formula="ActivityDate < TODAY()"),
        Field("Mine__c", "checkbox", formula="Account_Id__r.OwnerId = $User.Id"),
        Field("Old__c", "checkbox", formula="NOW() - CreatedDate > 1 / 24"),
    ],
}
COMPUTED = [
    "Subject LIKE '7%' OR Account_Id__r.Name LIKE '%7'",
    "Subject LIKE '77%' AND Key__c LIKE '%1%'",
    "Account_Id__r.Parent.Site != 'North' AND Due__c = true",
    "Key__c LIKE '%South'",
    "Mine__c = true OR What.Name LIKE 'New%'",
    "Old__c = false AND Account_Id__r.Loud__c LIKE '%3%'",
]


def test_formulas_and_parents_in_a_large_table_follow_every_change(monkeypatch):
    monkeypatch.setattr("sfsim.database.query.matching.FEW_ROWS", 5)
    monkeypatch.setattr("sfsim.database.query.matching.MANY_ROWS", 20)
    orgs = [org_with(fields=FORMULAS, fast_path=fast_path) for fast_path in (True, False)]
    for org in orgs:
        for sobject in ("Account", "Task"):
            org.set_sharing(sobject, "Private")
        rep = org.create_user("Rep")
        org.grant("Rep", "Task", fields=[field.name for field in FORMULAS["Task"]])
        org.grant("Rep", "Account", fields=["Loud__c"])
        tops = add_accounts(org, 2, Site="North")
        ids = add_accounts(org, 8, ParentId=tops[0]) + add_accounts(org, 4, ParentId=tops[1], OwnerId=rep)
        links = [{"Account_Id__c": key, "WhatId": key} for key in (None, *ids)]
        rows = [
            {"Subject": f"{n}", "ActivityDate": f"2027-01-0{n % 4 + 2}"} | links[n % 13] for n in range(200)
        ]
        tasks = org.insert("Task", [row | {"OwnerId": rep} for row in rows[:100]] + rows[100:])

    def rolled_back(org):
        with suppress(ZeroDivisionError), org.transaction() as txn:
            txn.update(txn.new("Account", Id=tops[1], Site="South"))
            assert txn.query("SELECT Id FROM Task WHERE Key__c LIKE '%South' AND WhatId != null")
            raise ZeroDivisionError

    changes = [
        lambda org: org.update(
            "Account", [{"Id": tops[0], "Site": "South"}, {"Id": ids[9], "Name": "New 7"}]
        ),
        lambda org: org.update("Account", [{"Id": ids[3], "ParentId": tops[1], "OwnerId": rep}]),
        rolled_back,
        lambda org: (
            org.delete([ids[7], tasks[3]]),
            org.update("Task", [{"Id": tasks[1], "Subject": "771"}]),
        ),
        lambda org: org.advance("1d"),
    ]
    for step, change in enumerate([lambda org: None, *changes]):
        for org in orgs:
            change(org)
        for where, (rows, viewer) in product(COMPUTED, [("", None), ("ALL ROWS", None), ("", "Rep")]):
            fast, duckdb = (org.query(f"SELECT Id FROM Task WHERE {where} {rows}", viewer) for org in orgs)
            assert fast == duckdb, (step, where, rows, viewer)
