import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from support import NOW, add_accounts, column, org_with

from sfsim import InputError, Org
from sfsim.packages import Field, FieldType, Package, custom_object

VALUES = {
    "text": "Zoë's \"\\ \x00 😀",
    "textarea": "a\r\nb",
    "longtext": "x" * 32_768,
    "encrypted": "secret",
    "email": "a@b.co",
    "phone": "+44 20",
    "url": "https://a.example/?q=1",
    "picklist": "A",
    "multipicklist": "A;B",
    "checkbox": True,
    "integer": -(10**18 - 1),
    "number": Decimal("9999999999999999.123456789012345678"),
    "currency": Decimal("0.00"),
    "percent": Decimal("-12.50"),
    "date": date(1700, 1, 1),
    "datetime": datetime(4000, 12, 31, 23, 59, 59, tzinfo=UTC),
    "time": time(0, 0),
    "base64": b"\x00\xff",
}


def run_sql(path, sql):
    with duckdb.connect(path) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    org = Org(now=NOW)
    first, _ = add_accounts(org, 2)
    org.insert("Contact", [{"LastName": "x", "AccountId": first}])
    path = tmp_path_factory.mktemp("original") / "org.duckdb"
    org.save(path)
    return path


@pytest.fixture
def path(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def test_every_field_type_comes_back_as_it_was(tmp_path):
    assert set(FieldType) - VALUES.keys() == {"id", "lookup", "address", "location"}
    fields = [Field(f"{kind}__c", kind, scale=2) for kind in VALUES]
    org = org_with(objects=[custom_object("Thing__c", fields)])
    full = {f"{kind}__c": value for kind, value in VALUES.items()}
    org.insert("Thing__c", [full, {}])
    org.save(tmp_path / "org.duckdb")
    soql = f"SELECT Id, OwnerId, CreatedDate, {', '.join(full)} FROM Thing__c ORDER BY Id"
    rows = Org.open(tmp_path / "org.duckdb").query(soql)
    assert repr({name: rows[0][name] for name in full}) == repr(full)
    assert rows == org.query(soql)


def test_the_clock_settings_sharing_ids_and_the_bin_come_back(tmp_path):
    org = Org(now=NOW, timezone="Asia/Tokyo", release=67)
    org.create_user("Bob")
    org.set_sharing("Account", "Private")
    _, gone = add_accounts(org, 2)
    org.insert("Contact", [{"LastName": "x", "AccountId": gone}])
    org.delete([gone])
    org.advance("1h")
    org.save(tmp_path / "org.duckdb")
    opened = Org.open(tmp_path / "org.duckdb")
    assert (opened.now, opened.zone, opened.settings) == (org.now, org.zone, org.settings)
    assert opened.query("SELECT COUNT() FROM Account", user="Bob") == 0
    assert add_accounts(opened, 1) == add_accounts(org, 1)
    opened.undelete([gone])
    assert opened.query("SELECT COUNT() FROM Contact") == 1


def test_a_table_is_read_only_when_needed_and_survives_saves_unread(path):
    org = Org.open(path)
    add_accounts(org, 1)
    org.save(path)
    org.save(path.with_name("other.duckdb"))
    assert not org.database.store.table("Contact").in_memory
    for each in (org, Org.open(path), Org.open(path.with_name("other.duckdb"))):
        assert [each.query(f"SELECT COUNT() FROM {name}") for name in ("Account", "Contact")] == [3, 1]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot replace a file that is open")
def test_an_open_org_keeps_its_rows_when_the_file_is_replaced(path):
    org = Org.open(path)
    path.chmod(0o600)
    Org(now=NOW).save(path)
    assert org.query("SELECT COUNT() FROM Contact") == 1
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_failed_save_leaves_the_file_and_the_org_as_they_were(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    org, before = Org.open(path), path.read_bytes()
    add_accounts(org, 1)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="left the file as it was"):
        patch.setattr("os.fsync", full_disk)
        org.save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
    with pytest.raises(InputError, match="no such folder"):
        org.save(path.parent / "no folder" / "org.duckdb")
    org.save(path)
    assert Org.open(path).query("SELECT COUNT() FROM Account") == 3


@pytest.mark.parametrize("name", ["my org's été [1].duckdb", "memory", "org.csv"])
def test_any_file_name_will_do(path, name):
    Org.open(path).save(path.with_name(name))
    assert Org.open(path.with_name(name)).query("SELECT COUNT() FROM Account") == 2


def test_users_can_read_the_file_but_keep_no_table_in_it(path):
    assert run_sql(path, "SELECT a.Name FROM Contact c JOIN Account a ON a.Id = c.AccountId") == [
        ("Account 00000",)
    ]
    run_sql(path, "CREATE TABLE notes AS SELECT Name FROM Account")
    with pytest.raises(
        InputError, match=r"main\.notes was added outside sfsim, and the next save would lose it"
    ):
        Org.open(path)


def sqlite_file(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE t (a)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.unlink, "there is no org file here"),
        (lambda path: path.write_bytes(b""), "not a readable org file"),
        (lambda path: path.write_text("Id,Name\n1,x\n"), "not a readable org file"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "not a readable org file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100_000]), "not a readable org file"),
        (sqlite_file, "not a readable org file"),
        (lambda path: run_sql(path, "DROP SCHEMA sfsim CASCADE"), "not an sfsim org file"),
        (
            lambda path: run_sql(path, "UPDATE sfsim.header SET value = '99' WHERE key = 'format'"),
            "upgrade sfsim",
        ),
        (
            lambda path: run_sql(path, "UPDATE sfsim.header SET value = '[1]' WHERE key = 'schema'"),
            "not a readable",
        ),
    ],
)
def test_a_file_that_is_no_org_of_ours_is_refused(path, spoil, cause):
    spoil(path)
    with pytest.raises(InputError, match=cause):
        Org.open(path).fork()


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE Contact",
        "ALTER TABLE Contact RENAME TO c; CREATE VIEW Contact AS FROM c",
        "CREATE TABLE Lead AS FROM Contact",
        "ALTER TABLE Account DROP COLUMN Site",
        "ALTER TABLE Account ADD COLUMN Score__c INTEGER",
        "ALTER TABLE Account ALTER NumberOfEmployees TYPE VARCHAR",
        "INSERT INTO Account (Name) VALUES ('x')",
        "DELETE FROM Account",
        "DELETE FROM sfsim.state WHERE key = 'clock'",
        "UPDATE Account SET Id = (SELECT min(Id) FROM Account)",
        "UPDATE Account SET Id = NULL",
        "UPDATE Account SET OwnerId = left(OwnerId, 15)",
    ],
)
def test_a_file_that_was_altered_with_duckdb_is_refused(path, sql):
    run_sql(path, sql)
    with pytest.raises(InputError, match="was changed outside sfsim"):
        Org.open(path).query("SELECT Name FROM Account")


def test_values_that_were_edited_with_duckdb_are_read_in_their_stored_form(path):
    run_sql(path, "UPDATE Account SET Site = '', IsPartner = NULL")
    rows = Org.open(path).query("SELECT Site, IsPartner FROM Account WHERE Site = null AND IsPartner = false")
    assert [(row["Site"], row["IsPartner"]) for row in rows] == [(None, False)] * 2


def test_opening_a_file_runs_no_code_that_it_names(tmp_path):
    source, ran = tmp_path / "mine.py", tmp_path / "ran"
    source.write_text(f"open({str(ran)!r}, 'w').close()")
    Org(now=NOW, packages=[Package(str(source))]).save(tmp_path / "org.duckdb")
    Org.open(tmp_path / "org.duckdb")
    assert not ran.exists()


def test_a_field_can_be_added_to_saved_rows_but_not_changed_under_them(tmp_path):
    def package(*fields):
        return Package("mine", fields={"Account": fields})

    org = Org(now=NOW, packages=[package(Field("Code__c", "text"))])
    add_accounts(org, 1, Code__c="a")
    org.save(tmp_path / "org.duckdb")
    grown = Org.open(
        tmp_path / "org.duckdb", [package(Field("Code__c", "date"), Field("New__c", "checkbox"))]
    )
    grown.save(tmp_path / "org.duckdb")
    assert column(
        Org.open(tmp_path / "org.duckdb"), "SELECT Code__c FROM Account WHERE New__c = false", "Code__c"
    ) == ["a"]


def test_forks_are_independent(path):
    org = Org.open(path)
    soql = "SELECT Site FROM Account WHERE Name LIKE 'Account%' ORDER BY Id"
    first, second = column(org, "SELECT Id FROM Account ORDER BY Id", "Id")
    fork = org.fork()
    fork.update("Account", [{"Id": first, "Site": "fork"}])
    fork.set_sharing("Account", "Private")
    fork.advance("1d")
    org.create_user("Bob")
    org.delete([second])
    assert (column(org, soql, "Site"), column(fork, soql, "Site")) == ([None], ["fork", None])
    assert org.query("SELECT COUNT() FROM Account", user="Bob") == 1
    assert org.now < fork.now
    assert add_accounts(org, 1) == add_accounts(fork, 1)
