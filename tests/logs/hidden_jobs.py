"""Batch jobs of many shapes, and an admin who cannot see their code.

The admin takes the logs of the job at 200, and then only the logs that `sfsim logs` asks for.
benchmarks/hidden_jobs.py tries all of the jobs.
"""

import io
import json
import re
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache

from flows.kit import Ref, flow, get, on, update
from support import NOW

from sfsim import Org
from sfsim.analysis import tune
from sfsim.cli import main
from sfsim.logs.debug_log import DebugLog, job_logs
from sfsim.scheduler.chunks import SIZES

ACCOUNTS = 2_100
ROUNDS_MAX = 8
ONE_QUERY = "Integer n = [SELECT Id FROM Contact WHERE AccountId = :a.Id].size();"
FIXED_QUERY = "Integer n = [SELECT Id FROM User WHERE Id = :UserInfo.getUserId()].size();"
CALLOUT = """HttpRequest r = new HttpRequest(); r.setMethod('GET');
    r.setEndpoint('https://example.test/{}'); new Http().send(r);"""
TASKS = """List<Task> t = new List<Task>();
    for (Account a : scope) for (Integer i = 0; i < {}; i++) t.add(new Task(WhatId = a.Id, Subject = '{}'));
    insert t;"""


def each(code):
    return f"for (Account a : scope) {{ {code} }}"


def times(count, code):
    return f"for (Integer k = 0; k < {count}; k++) {{ {code} }}"


def marked(mark):
    """Saves the chunk so that the org's own trigger or flow of that name acts on it."""
    return each(f"a.Site = '{mark}';") + " update scope;"


# The name, the records that the job selects, and its execute method.
JOBS = {
    "Bulkified": (ACCOUNTS, "Integer n = [SELECT Id FROM Contact WHERE AccountId IN :scope].size();"),
    "QueryEach": (400, each(ONE_QUERY)),
    "FiveQueriesEach": (200, each(times(5, ONE_QUERY))),
    "SaveEach": (400, each("update a;")),
    "MostlyFixed": (400, times(140, FIXED_QUERY) + each(ONE_QUERY)),
    "AllFixed": (ACCOUNTS, times(90, FIXED_QUERY)),
    "FixedNearTheLimit": (ACCOUNTS, times(170, FIXED_QUERY)),
    "QueryEachChild": (
        400,
        "for (Contact c : [SELECT Id FROM Contact WHERE AccountId IN :scope])"
        " { Integer n = [SELECT Id FROM Task WHERE WhoId = :c.Id].size(); }",
    ),
    "HeavyParentLate": (
        600,
        each(f"if (a.NumberOfEmployees == 555) {{ {times(120, ONE_QUERY)} }} {ONE_QUERY}"),
    ),
    "QueryEveryTenth": (ACCOUNTS, each(f"if (Math.mod(a.NumberOfEmployees, 10) == 0) {{ {ONE_QUERY} }}")),
    "SavedRows": (250, TASKS.format(45, "plain")),
    "Subqueries": (
        400,
        each(
            "Account b = [SELECT (SELECT Id FROM Contacts), (SELECT Id FROM Cases), (SELECT Id FROM Tasks),"
            " (SELECT Id FROM Assets), (SELECT Id FROM Events) FROM Account WHERE Id = :a.Id];"
        ),
    ),
    "Searches": (40, each("Integer n = [FIND 'nothing' RETURNING Lead(Id)].size();")),
    "CpuEach": (600, each("Integer x = 0;" + times(100, "x += k;"))),
    "CpuSquared": (400, each("Integer x = 0; for (Account b : scope) { x++; }")),
    "CpuCubed": (200, each("Integer x = 0; for (Account b : scope) for (Account c : scope) { x++; }")),
    "RowsSquared": (
        500,
        times("scope.size() / 2", "Integer n = [SELECT Id FROM Account WHERE Id IN :scope].size();"),
    ),
    "HeapEach": (
        1_000,
        "List<String> kept = new List<String>();" + each("kept.add('x'.repeat(45000) + a.Id);"),
    ),
    "CalloutEach": (200, each(CALLOUT.format("quick"))),
    "SlowCallouts": (200, each(CALLOUT.format("slow"))),
    "EmailEach": (
        40,
        each(
            "Messaging.SingleEmailMessage m = new Messaging.SingleEmailMessage(); m.setPlainTextBody('x');"
            " m.setTargetObjectId(UserInfo.getUserId()); m.setSaveAsActivity(false);"
            " Messaging.sendEmail(new List<Messaging.Email>{ m });"
        ),
    ),
    "TriggerQueriesEach": (400, marked("each")),
    "TriggerSteps": (ACCOUNTS, marked("steps")),
    "FlowAndTrigger": (ACCOUNTS, marked("flow")),
    "EnqueueEvery300": (1_000, times("scope.size() / 300 + 1", "System.enqueueJob(new Idle());")),
    "SlowPathAbove450": (1_000, f"if (scope.size() > 450) {{ {each(ONE_QUERY)} }}"),
}
BATCH = """global class {} implements Database.Batchable<SObject>, Database.AllowsCallouts {{
    global Database.QueryLocator start(Database.BatchableContext c) {{
        return Database.getQueryLocator('SELECT NumberOfEmployees FROM Account ORDER BY Id LIMIT {}');
    }}
    global void execute(Database.BatchableContext context, List<Account> scope) {{ {} }}
    global void finish(Database.BatchableContext c) {{}}
}}"""
IDLE = "public class Idle implements Queueable { public void execute(QueueableContext c) {} }"
OWN_CODE = {
    "triggers/Sites.trigger": f"""trigger Sites on Account (after update) {{
        String mark = Trigger.new[0].Site;
        if (mark == 'each') for (Account a : Trigger.new) {{ {ONE_QUERY} }}
        if (mark == 'steps') {times(45, FIXED_QUERY)}
        if (mark == 'flowed') {times(25, FIXED_QUERY)}
    }}""",
    **flow(
        "After_Save",
        on("Account", filters=[{"field": "Site", "operator": "EqualTo", "value": {"stringValue": "flow"}}]),
        get("Contacts", "Contact", ("AccountId", "EqualTo", Ref("$Record.Id")), then="Mark"),
        update("Mark", Ref("$Record"), {"Site": "flowed"}),
    ),
}


def org_with_package(folder, names):
    """A statement costs much, so that a job reaches the CPU limit in little real time."""
    package = {f"classes/{name}.cls": BATCH.format(name, *JOBS[name]) for name in names}
    for root, files in {"package": package | {"classes/Idle.cls": IDLE}, "own": OWN_CODE}.items():
        for name, text in files.items():
            (folder / root / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / root / name).write_text(text)
    org = Org(NOW, costs={"statement_us": 1_000})
    ids = org.insert("Account", [{"Name": f"A{n}", "NumberOfEmployees": n} for n in range(ACCOUNTS)])
    org.insert("Contact", [{"LastName": "C", "AccountId": each} for each in ids[:400] * 3])
    org.deploy([f"pkg={folder / 'package'}", str(folder / "own")])
    org.mock_callout("https://example.test/quick")
    org.mock_callout("https://example.test/slow", duration_ms=4_000)
    return org


def as_for_managed_code(log):
    """A real org may not name a package's method, and often shows 0 for the heap and the CPU time."""
    log = re.sub(r"(?m)^External entry point.*\n", "", log)
    return re.sub(r"(Maximum (?:CPU time|heap size)): \d+", r"\1: 0", log)


@dataclass
class Result:
    tuned: int | None
    logged_at: list[int] = field(default_factory=list)
    recommended: list[int | None] = field(default_factory=list)  # after each log
    failed: list[int] = field(default_factory=list)  # the recommended sizes that failed when run

    @property
    def is_within_one_step(self):
        sizes = self.tuned, self.recommended[-1]
        if None in sizes:
            return sizes == (None, None)
        return abs(SIZES.index(sizes[0]) - SIZES.index(sizes[1])) <= 1


def hidden_trials(org, name, folder, forms=(str,)):
    """One result for each form that the logs are put into."""

    @cache
    def run_at(size):
        fork = org.fork()
        fork.observe(DebugLog())
        run = fork.run_batch(f"pkg.{name}", size=size)
        return run, "\n".join(job_logs(fork.database, run.transactions, fork.zone))

    tuned = tune(org, f"pkg.{name}").recommended
    for form in forms:
        result, arguments, size = Result(tuned), [], 200
        while size and len(result.logged_at) < ROUNDS_MAX:
            (path := folder / f"{name}-{size}.log").write_text(form(run_at(size)[1]))
            result.logged_at.append(size)
            arguments += [str(path), "--size", str(size)]
            with redirect_stdout(io.StringIO()) as printed:
                main(["logs", *arguments, "--json"])
            (job,) = json.loads(printed.getvalue())["jobs"]
            result.recommended.append(job["recommended"])
            size = job["next_log"] and job["next_log"]["size"]
        result.failed = [each for each in filter(None, result.recommended) if run_at(each)[0].first_error]
        yield result
