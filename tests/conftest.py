import gc
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from sfsim.cli import main

# Folders and modules that `make quick` leaves out whole. They start processes or servers, or run large jobs.
_SLOW = """
analysis api check cli data docs durability fuzz history jobs logs remote report runbook scenarios workers
test_incidents.py test_pytest_plugin.py
apex/test_bad_input.py apex/test_broken_code.py apex/test_json_properties.py apex/test_scalar_properties.py
scheduler/test_continuity.py schema/test_catalogue_files.py schema/test_every_object.py soql/test_paths.py
store/test_large_tables.py store/test_little_memory.py store/test_org_file.py
"""


@pytest.fixture(autouse=True, scope="session")
def _one_process():
    """The suite has its own workers. tests/workers starts sfsim's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SFSIM_WORKERS", "1")
        yield


def pytest_collection_modifyitems(items):
    slow = {Path(__file__).parent / name for name in _SLOW.split()}
    for item in items:
        if item.path in slow or item.path.parent in slow:
            item.add_marker(pytest.mark.slow)
    # The month takes a fifth of the suite's time. Begun late, it would end with the other cores idle.
    items.sort(key=lambda item: "three-vendors-month" not in item.name)


def pytest_collection_finish():
    """All that is loaded by now lasts for the whole run, so the garbage collector need not walk it again."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def prose(self):
        return " ".join(self.out.split())


@pytest.fixture
def sfsim(tmp_path, monkeypatch, capsys):
    """Runs the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("SFSIM_ORG", "SFSIM_PACKAGES", "SFSIM_DEBUG"):
        monkeypatch.delenv(name, raising=False)

    def run(*args):
        return Result(main(args), *capsys.readouterr())

    return run


@pytest.fixture
def no_room_in_memory(monkeypatch):
    """Every table is treated as a large one, and every commit moves its rows out of memory."""
    monkeypatch.setattr("sfsim.trace.DETAILS_IN_MEMORY", 0)
    monkeypatch.setattr("sfsim.store.base.SMALL_CELLS", 0)
    monkeypatch.setattr("sfsim.store.base.BLOCK", 128)
    monkeypatch.setattr("sfsim.store.pages.CACHE_BYTES", 10_000)
    monkeypatch.setattr("sfsim.store.scratch.LIST_MAX", 3)
    monkeypatch.setattr("sfsim.store.spilling.MEMORY_BYTES", 0)
    monkeypatch.setattr("sfsim.store.spilling.WRITES_BETWEEN_CHECKS", 0)
