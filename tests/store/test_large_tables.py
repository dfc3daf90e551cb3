"""A large table stays in the org file while a few of its rows are used, and nothing shows the difference."""

from contextlib import suppress
from decimal import Decimal
from random import Random

import pytest
from support import NOW, add_accounts, column

from sfsim import Org, PlatformError

CONTACTS = "SELECT LastName, Title, AccountId, IsDeleted FROM Contact ORDER BY Id ALL ROWS"


@pytest.fixture(autouse=True)
def contacts_are_many(monkeypatch):
    monkeypatch.setattr("sfsim.store.base.SMALL_CELLS", 50_000)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """The org, its file, and the Ids of its Accounts and Contacts."""
    org, path = Org(NOW), tmp_path_factory.mktemp("large") / "org.duckdb"
    accounts = add_accounts(org, 20)
    rows = [{"LastName": f"{n}", "AccountId": accounts[n % 20] if n < 60 else None} for n in range(9_000)]
    contacts = org.insert("Contact", rows)
    org.save(path)
    return org, path, accounts, contacts


def is_read(org):
    return org.database.store.table("Contact").overlay is None


def test_keyed_queries_and_small_saves_leave_the_table_in_the_file(large, tmp_path):
    _, path, accounts, contacts = large
    org = Org.open(path)
    (found,) = org.query("SELECT LastName, Account.Name FROM Contact WHERE Id = :id", id=contacts[21])
    assert (found["LastName"], found["Account"]["Name"]) == ("21", "Account 00001")
    org.update("Contact", [{"Id": contacts[21], "AccountId": None}])
    org.delete([contacts[41]])
    org.insert("Contact", [{"LastName": "New", "AccountId": accounts[1]}] * 2)
    family = f"SELECT LastName FROM Contact WHERE AccountId = '{accounts[1]}'"
    assert column(org, family, "LastName") == ["1", "New", "New"]
    org.save(tmp_path / "org.duckdb")
    assert not is_read(org)
    saved = Org.open(tmp_path / "org.duckdb")
    assert column(saved, family, "LastName") == ["1", "New", "New"]
    assert saved.query("SELECT COUNT() FROM Contact") == 9_001


def test_shared_and_varied_values_are_saved_exactly(tmp_path):
    org = Org(NOW, timezone="Asia/Kolkata")
    shared = {"StageName": "Won's", "CloseDate": "2027-02-01", "Amount": Decimal("123456789012345.67")}
    varied = ({"Name": f"{n}", "TotalOpportunityQuantity": Decimal(n).scaleb(-12)} for n in range(10_001))
    org.insert("Opportunity", [shared | each for each in varied])
    org.save(tmp_path / "org.duckdb")
    soql = "SELECT FIELDS(STANDARD) FROM Opportunity WHERE Name = '10000'"
    assert Org.open(tmp_path / "org.duckdb").query(soql) == org.query(soql) != []


def test_a_fork_reads_only_the_tables_that_it_uses(large):
    org = Org.open(large[1])
    fork = org.fork().fork()
    add_accounts(fork, 1)
    fork.advance("1d")
    assert (fork.query("SELECT COUNT() FROM Account"), is_read(org)) == (21, False)


def test_a_fork_keeps_the_rows_of_its_moment_whatever_happens_to_the_file(large, tmp_path):
    _, source, _, contacts = large
    path = tmp_path / "org.duckdb"
    path.write_bytes(source.read_bytes())
    org = Org.open(path)
    org.update("Contact", [{"Id": contacts[0], "Title": "Before"}])
    org.save(path)
    forks = [org.fork(), org.fork().fork()]
    org.update("Contact", [{"Id": contacts[0], "Title": "After"}])
    org.save(path)
    forks[0].delete([contacts[1]])
    forks[1].save(tmp_path / "fork.duckdb")
    soql = "SELECT Title FROM Contact WHERE Id IN :ids ORDER BY Id"
    orgs = [org, *forks, Org.open(tmp_path / "fork.duckdb")]
    titles = [column(each, soql, "Title", ids=contacts[:2]) for each in orgs]
    assert titles == [["After", None], ["Before"], ["Before", None], ["Before", None]]


def roll_back(org, contact):
    with suppress(ZeroDivisionError), org.transaction() as txn:
        txn.delete(txn.new("Contact", Id=contact))
        txn.insert(txn.new("Contact", LastName="Gone"))
        raise ZeroDivisionError


def random_outcome(org, random, accounts, contacts, path):
    account, contact = random.choice(accounts[:3]), random.choice(contacts[:9])
    action = random.choice(
        [
            lambda: org.query("SELECT Title, Account.Name FROM Contact WHERE Id = :id", id=contact),
            lambda: org.query("SELECT (SELECT Title FROM Contacts) FROM Account WHERE Id = :id", id=account),
            lambda: org.update("Contact", [{"Id": contact, "Title": "Moved", "AccountId": account}]),
            lambda: org.insert("Contact", [{"LastName": "New", "AccountId": account}]),
            lambda: org.delete([contact]),
            lambda: org.undelete([contact]),
            lambda: roll_back(org, contact),
            lambda: path and org.save(path),
        ]
    )
    try:
        return action()
    except PlatformError as error:
        return str(error)


@pytest.mark.parametrize(("seed", "steps"), [(1, 12), (2, 40)])
def test_an_opened_org_does_what_one_in_memory_does(large, tmp_path, seed, steps):
    original, source, *ids = large
    path = tmp_path / "org.duckdb"
    path.write_bytes(source.read_bytes())
    in_memory, opened, first, second = original.fork(), Org.open(path), Random(seed), Random(seed)
    for _ in range(steps):
        assert random_outcome(opened, first, *ids, path) == random_outcome(in_memory, second, *ids, None)
    opened.save(path)
    assert Org.open(path).query(CONTACTS) == in_memory.query(CONTACTS)
