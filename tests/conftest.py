import json
from dataclasses import dataclass

import pytest

from sfsim.cli import main


@pytest.fixture(autouse=True, scope="session")
def _one_process():
    """The suite has its own workers. tests/workers starts sfsim's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SFSIM_WORKERS", "1")
        yield


def pytest_collection_modifyitems(items):
    """The month takes a fifth of the suite's time. Begun late, it would end with the other cores idle."""
    items.sort(key=lambda item: "three-vendors-month" not in item.name)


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
