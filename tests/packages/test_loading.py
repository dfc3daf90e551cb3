import re
from pathlib import Path

import pytest
from scheduler.kit import batch, said
from support import org_with

from sfsim import InputError, Org
from sfsim.packages import Batchable, Package, Schedulable, Trigger

MANUAL = Path(__file__).parents[2] / "docs/reference/python.md"
[PACKAGE_FILE] = re.findall(r"```python reviews.py\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reviews.py").write_text(PACKAGE_FILE)
    return tmp_path


def test_an_entry_point_is_found_again_when_the_org_is_opened(folder, monkeypatch):
    info = folder / "reviews-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: reviews\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[sfsim.packages]\nreviews = reviews:PACKAGE\nbroken = reviews:NONE\n"
    )
    monkeypatch.syspath_prepend(folder)
    Org(packages=["reviews"]).save("org.duckdb")
    assert Org.open("org.duckdb").run_batch("FlagAccounts").ok
    with pytest.raises(InputError, match="does not load"):
        Org(packages=["broken"])


def test_without_its_file_an_org_stops_and_loses_nothing(folder):
    org = Org(packages=["reviews.py"])
    org.insert("Account", [{"Name": "Acme"}])
    org.schedule("job", "0 0 1 * * ?", "NightlyReview")
    org.save("org.duckdb")
    org = Org.open("org.duckdb")
    for needs_code in (lambda: org.advance("1d"), lambda: org.insert("Account", [{"Name": "Test"}])):
        with pytest.raises(InputError, match="needs the code of package 'reviews'"):
            needs_code()
    org.save("org.duckdb")
    org = Org.open("org.duckdb", packages=["reviews.py"])
    org.advance("1h")
    assert said(org) == ["1 flagged"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ndef broken(:\n", r"mine\.py:2: "),
        ("\n\nimport no_such_module\n", r"mine\.py:3: ModuleNotFoundError"),
        ("raise SystemExit\n", r"mine\.py:1: SystemExit"),
        ("package = 1\n", "sets no PACKAGE"),
    ],
)
def test_a_bad_file(tmp_path, text, message):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(InputError, match=message):
        Org(packages=[tmp_path / "mine.py"])


async def awaited(txn):
    pass


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (dict, "is not a PackageClass"),
        (type("Job", (Schedulable,), {"transient": "cache"}), "must be a list of names"),
        (type("Job", (Schedulable,), {"on_schedule": awaited}), "cannot be async"),
        (type("Hook", (Trigger,), {"sobject": "Account", "events": ["on insert"]}), "before insert"),
    ],
)
def test_a_bad_declaration(declared, message):
    with pytest.raises(InputError, match=message):
        Org(packages=[Package("tests", classes=[declared])])


def test_constructor_arguments_are_converted_or_refused():
    class Job(batch()):
        def __init__(self, days: int, dry: bool = False):
            self.given = days, dry

        def finish(self, txn):
            txn.debug(self.given)

    org = org_with(Job, type("Unfinished", (Batchable,), {}))
    org.run_batch("job", "3", "true")
    assert said(org) == ["(3, True)"]
    for args, message in (
        (["Job"], "missing"),
        (["Job", "many"], "does not fit days"),
        (["Unfinished"], "execute, start"),
    ):
        with pytest.raises(InputError, match=message):
            org.run_batch(*args)
