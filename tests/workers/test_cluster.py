"""One real Dask cluster, on the loopback interface, serves all these tests."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pytest
from workers import kit

from sfsim import InputError, Org
from sfsim.packages import Package
from sfsim.workers import Workers

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parent.parent
LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Dask:
    def __init__(self, folder, cleanup):
        import distributed

        self.folder, self.workers, self._cleanup = folder, {}, cleanup
        file = folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", file)
        self.address = json.loads(kit.until(lambda: file.exists() and file.read_text()))["address"]
        self.client = cleanup.enter_context(distributed.Client(self.address, set_as_default=False))

    def _start(self, *arguments, path=()):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK_ONLY],
            cwd=self.folder,  # The tests' own files are elsewhere, as if on another machine.
            env=os.environ
            | {"PYTHONPATH": os.pathsep.join(map(str, [*path, TESTS])), "TMPDIR": str(self.folder)},
            stderr=subprocess.DEVNULL,
        )
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)
        return process

    def add_workers(self, count, path=()):
        added = [
            self._start("worker", self.address, "--no-nanny", "--nthreads", "1", path=path)
            for _ in range(count)
        ]
        self.workers |= {process.pid: process for process in added}
        self._settle()
        return added

    def kill(self, pid):
        self.workers.pop(pid).kill()
        self._settle()

    def _settle(self):
        kit.until(lambda: len(self.client.nthreads()) == len(self.workers))

    @contextmanager
    def serving(self, org):
        with Workers(cluster=self.address).on(org) as pool:
            yield pool


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with ExitStack() as cleanup:
        yield Dask(tmp_path_factory.mktemp("dask"), cleanup)


@pytest.fixture
def dask(started):
    started.add_workers(2 - len(started.workers))
    return started


@pytest.mark.parametrize("command", kit.COMMANDS)
def test_a_cluster_gives_what_one_worker_gives(sfsim, dask, command):
    kit.write_inputs()
    alone = kit.outputs_alone(sfsim, command)
    assert kit.outputs(sfsim, command, "--cluster", dask.address) == alone
    kit.until(lambda: not any(dask.folder.rglob("org.duckdb")))


def test_each_worker_has_the_org_once_and_only_during_the_run(dask):
    def copies():
        return list(dask.folder.rglob("org.duckdb"))

    with dask.serving(Org(kit.NOW)) as pool:
        places = {place for _ in range(2) for place in pool.map(kit.whereabouts, range(10))}
        assert len(places) == len(copies()) == len({pid for pid, _ in places})
        assert {pid for pid, _ in places} <= dask.workers.keys()
    kit.until(lambda: not copies())


def test_a_package_from_a_script_is_refused(dask):
    org = Org(packages=[Package("mine")])
    with pytest.raises(InputError, match="package mine was made in this program"), dask.serving(org):
        pass


def test_another_version_on_a_worker_is_refused(sfsim, dask, tmp_path):
    (tmp_path / "sfsim-0.1.dist-info").mkdir()
    (tmp_path / "sfsim-0.1.dist-info/METADATA").write_text("Name: sfsim\nVersion: 0.1\n")
    [old] = dask.add_workers(1, path=[tmp_path])
    try:
        result = sfsim("run", "clock-changes", "--cluster", dask.address)
    finally:
        dask.kill(old.pid)
    assert result.status == 2
    assert "has sfsim 0.1, and this machine has" in result.err


def test_killing_a_worker_midway_changes_no_result_until_none_is_left(dask, tmp_path, monkeypatch):
    monkeypatch.setattr("sfsim.workers.cluster._WORKERS_WAIT_S", 0.1)
    org, marker = Org(kit.NOW), tmp_path / "pid"

    def run_and_kill(pool):
        marker.unlink(missing_ok=True)
        with ThreadPoolExecutor() as killer:
            killer.submit(lambda: dask.kill(int(kit.until(lambda: marker.exists() and marker.read_text()))))
            return list(pool.map(partial(kit.hang_once, marker), range(8)))

    with dask.serving(org) as pool:
        assert run_and_kill(pool) == [kit.add_account(org, "Any")] * 8
        assert len(dask.workers) == 1
        with pytest.raises(InputError, match=r"has no workers|lost the workers"):
            run_and_kill(pool)


@pytest.fixture
def address():
    """Of a port that has just been closed."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"


def test_an_unreachable_cluster_is_an_error_before_any_work(sfsim, monkeypatch, address):
    monkeypatch.setattr("sfsim.workers.cluster._CONNECT_S", 0.2)
    result = sfsim("check", "no-such-project", "--cluster", address)
    assert result.status == 2
    assert f"no Dask scheduler answers at {address}" in result.err


def test_a_port_that_never_answers_is_an_error(sfsim, monkeypatch):
    monkeypatch.setattr("sfsim.workers.cluster._CONNECT_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        result = sfsim("check", "--cluster", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert result.status == 2
    assert "no Dask scheduler answers" in result.err


def test_a_missing_extra_is_named(sfsim, monkeypatch, address):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = sfsim("check", "--cluster", address)
    assert result.status == 2
    assert 'pip install ".[cluster]"' in result.err
