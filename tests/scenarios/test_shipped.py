import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from sfsim.scenarios import library
from sfsim.scenarios.scenario import json_schema

SHIPPED = library.shipped()


@pytest.mark.parametrize("name", SHIPPED)
def test_a_copy_of_each_shipped_scenario_passes(sfsim, name):
    assert sfsim("run", "--copy", name, "--to", "mine").status == 0
    result = sfsim("run", f"mine/{name}.yaml")
    assert result.status == 0, result.out
    assert result.out.endswith(" held.\n")


def test_the_list_names_them_all(sfsim):
    listed = sfsim("run", "--list", "--json").json["scenarios"]
    assert len(listed) == len(SHIPPED) >= 14
    assert all(each["title"] for each in listed)


def test_all_runs_every_one_and_fails_if_one_does(sfsim, monkeypatch, tmp_path):
    monkeypatch.setattr(library, "FOLDER", tmp_path)
    for name, count in (("a", 0), ("b", 1), ("c", 0)):
        Path(f"{name}.yaml").write_text(f"expect: [{{query: SELECT Id FROM Lead, count: {count}}}]")
    result = sfsim("run", "--all")
    assert (result.status, result.out.splitlines()[-1]) == (1, "2 passed, 1 failed.")


@pytest.mark.parametrize("taken", ["locked-deployment.yaml", "locked-deployment/NightlyReminder.cls"])
def test_a_copy_replaces_nothing(sfsim, taken):
    Path(taken).parent.mkdir(exist_ok=True)
    Path(taken).write_text("mine")
    assert sfsim("run", "--copy", "locked-deployment").status == 2
    assert [path.read_text() for path in Path().rglob("*.*")] == ["mine"]


def test_the_shipped_schema_is_current():
    assert library.SCHEMA.read_text() == json_schema(), "run: make docs"


def test_an_editor_finds_the_schema_and_accepts_the_shipped_files(sfsim):
    yaml = YAML(typ="safe", pure=True)
    for name in SHIPPED:
        sfsim("run", "--copy", name)
        text = Path(f"{name}.yaml").read_text()
        schema = json.loads(Path(text.splitlines()[0].partition("$schema=")[2]).read_text())
        editor = jsonschema.Draft202012Validator(schema)
        editor.validate(json.loads(json.dumps(yaml.load(text), default=str)))
    assert not editor.is_valid({"steps": [{"batch": "X", "sise": 5}]})
    assert not editor.is_valid({"expect": [{"finding": "lost-write"}]})


def test_the_json_does_not_depend_on_hash_seed_or_zone():
    names = ["leandata-outage", "locked-deployment", "sandbox-refresh", "silent-dml-failure"]
    command = [sys.executable, "-m", "sfsim", "run", "--json", *names]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone})
        for seed, zone in (("1", "Asia/Tokyo"), ("2", "America/Los_Angeles"))
    )
    assert json.loads(first)["passed"] == len(names)
    assert first == second
