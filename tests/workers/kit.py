"""Tasks that worker processes import, and commands whose output must not depend on who ran them."""

import os
import time
from pathlib import Path

from sfsim import InputError, Org
from sfsim.errors import SeveralErrors

NOW = "2027-01-04T12:00:00Z"


def add_account(org, name):
    with org.fork() as copy:
        return copy.insert("Account", [{"Name": name}])[0], copy.query("SELECT COUNT() FROM Account")


def whereabouts(org, _):
    return os.getpid(), id(org)


def refuse_odd(org, number):
    if number % 2:
        raise SeveralErrors([InputError(f"{number} is odd", file="numbers.txt", line=number, fix="add one")])
    return number


def die_unless_in(parent_id, org, _):
    if os.getpid() != parent_id:
        os._exit(0)


def hang_once(marker, org, number):
    """The first worker to get number 3 says so, and waits to be killed."""
    if number == 3 and not Path(marker).exists():
        Path(marker).write_text(str(os.getpid()))
        time.sleep(60)
    return add_account(org, f"Account {number}")


def wait_for_ever(folder, org, _):
    Path(folder, f"{os.getpid()}.pid").touch()
    time.sleep(60)


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


_JOB = """public class {name} implements Database.Batchable<SObject> {{
    public Database.QueryLocator start(Database.BatchableContext context) {{
        return Database.getQueryLocator('SELECT Id FROM Account');
    }}
    public void execute(Database.BatchableContext context, List<Account> scope) {{
        System.debug(Label.Missing_{name});
        {work}
    }}
    public void finish(Database.BatchableContext context) {{}}
}}
"""
_TEST = """@IsTest class {name}Test {{
    @TestSetup static void prepare() {{ insert new Account(Name = 'From setup'); }}
    @IsTest static void runs() {{ Database.executeBatch(new {name}()); }}
    @IsTest static void showsIds() {{
        Account made = new Account(Name = 'New');
        insert made;
        Assert.fail(made.Id + ' ' + Math.random() + ' ' + Datetime.now() + ' ' + [SELECT Id FROM Account]);
    }}
}}
"""
_PACKAGE = """from datetime import datetime

from sfsim.packages import Batchable, Package


class Dated(Batchable):
    def start(self, txn):
        return txn.locator("SELECT Id FROM Account")

    def execute(self, txn, scope):
        print("This is no part of the result.")
        raise ValueError(f"{len(scope)} records on {datetime.now():%Y-%m-%d}")


PACKAGE = Package("dated", classes=[Dated])
"""
_SCENARIO = """org: {{file: org.duckdb, packages: [dated.py]}}
steps:
  - {step}
  - batch: Single
expect:
  - job: Single
    status: Completed
"""
_ORG = ("--org", "org.duckdb", "--package", "dated.py")
COMMANDS = {
    "check": ("check", "project", "--keep", "kept"),
    "test": ("test", "project", "--coverage", *_ORG),
    "tune": ("batch", "tune", "Single", "--sizes", "200,125,100", *_ORG),
    "run": ("run", "inline.yaml", "clock-changes", "scripted.yaml", "--report", "page.html"),
}


def write_inputs():
    """In the current folder."""
    Path("project").mkdir()
    jobs = {"Bulky": "update scope;", "Single": "for (Account each : scope) { update each; }"}
    for name, work in jobs.items():
        Path(f"project/{name}.cls").write_text(_JOB.format(name=name, work=work))
        Path(f"project/{name}Test.cls").write_text(_TEST.format(name=name))
    Path("dated.py").write_text(_PACKAGE)
    Path("script.apex").write_text("insert new Account(Name = 'Scripted');")
    Path("inline.yaml").write_text(_SCENARIO.format(step="batch: Dated"))
    Path("scripted.yaml").write_text(_SCENARIO.format(step="script: script.apex"))
    with Org(NOW, packages=["dated.py"]) as org:
        org.deploy("project", accept_errors=True)
        org.insert("Account", [{"Name": f"Account {n}"} for n in range(160)])
        org.save("org.duckdb")


def outputs(sfsim, command, *options):
    """The exit status, the JSON and the web page."""
    result, page = sfsim(*COMMANDS[command], "--json", *options), Path("page.html")
    assert "errors" not in result.json or not result.json["errors"], result.out
    return result.status, result.json, page.read_text("utf-8") if page.exists() else None


_ALONE = {}


def outputs_alone(sfsim, command):
    """Those of one worker. Several tests compare with them."""
    if command not in _ALONE:
        _ALONE[command] = outputs(sfsim, command, "--workers", "1")
    return _ALONE[command]
