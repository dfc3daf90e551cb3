import duckdb
import pytest

from sfsim import InputError, Org


@pytest.fixture
def path(tmp_path):
    with Org() as org:
        org.insert("Account", [{"Name": "Saved"}])
        org.save(tmp_path / "org.duckdb")
    return tmp_path / "org.duckdb"


def test_a_closed_org_can_be_neither_used_nor_saved(path):
    with Org.open(path) as org:
        org.insert("Account", [{"Name": "Not saved"}])
    org.close()
    for use in (lambda: org.query("SELECT Id FROM Account"), lambda: org.save(path), org.fork):
        with pytest.raises(InputError, match="this org is closed"):
            use()
    assert Org.open(path).query("SELECT COUNT() FROM Account") == 1


def test_the_file_is_free_once_the_last_fork_is_closed(path):
    with Org.open(path) as org:
        fork = org.fork()
    with fork:
        assert [each["Name"] for each in fork.query("SELECT Name FROM Account")] == ["Saved"]
    with duckdb.connect(path) as writer:
        assert writer.sql("SELECT count(*) FROM Account").fetchall() == [(1,)]
