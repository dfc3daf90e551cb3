"""Apex batch jobs that run one query in every chunk, and work off the rows that it gives.

Each query is in its hard form: the rows that do not match stay in front of those that do, and pile up.
"""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from harness import NOW, Cost, best, command, require, timed

from sfsim import Org
from sfsim.packages import Field, Package, custom_object

_CHUNK = 200
_ITEM = custom_object(
    "Item__c",
    [
        Field("Done__c", "checkbox"),
        Field("At__c", "datetime"),
        Field("Age__c", "number", scale=2, formula="NOW() - At__c"),
        Field("Account__c", "lookup", reference_to="Account"),
    ],
    sharing="Private",
)
_RESULT = custom_object("Result__c", [Field("Item__c", "lookup", reference_to="Item__c")])
_BATCH = """\
public {sharing} sharing class Work implements Database.Batchable<Integer>, Database.Stateful {{
    Id lastId;
    public Iterable<Integer> start(Database.BatchableContext context) {{
        return new Integer[{chunks}];
    }}
    public void execute(Database.BatchableContext context, List<Integer> scope) {{
        List<Item__c> items = [SELECT Id FROM Item__c WHERE {where} LIMIT 200 {rows}];
        System.assertEquals(200, items.size());
        {work}
    }}
    public void finish(Database.BatchableContext context) {{}}
}}
"""
_MARK_DONE = "for (Item__c item : items) { item.Done__c = true; } update items;"
_ADD_RESULTS = """List<Result__c> results = new List<Result__c>();
        for (Item__c item : items) { results.add(new Result__c(Item__c = item.Id)); }
        insert results;"""
_CHAIN = """\
public class Chain implements Queueable {
    Integer remaining;
    public Chain(Integer remaining) { this.remaining = remaining; }
    public void execute(QueueableContext context) {
        AsyncApexJob latest = [
            SELECT Id FROM AsyncApexJob WHERE ApexClass.Name = 'Chain' ORDER BY CreatedDate DESC LIMIT 1
        ];
        if (remaining > 1) { System.enqueueJob(new Chain(remaining - 1)); }
    }
}
"""


@dataclass(frozen=True)
class _Job:
    where: str = "Done__c = false"
    rows: str = ""
    work: str = _MARK_DONE
    user: str | None = None  # who owns half of the items, and half of their accounts
    share: float = 0.5  # of the items that match


_JOBS = {
    "plain": _Job(share=1),
    "sharing": _Job(user="Ann"),
    "all_rows": _Job(rows="ALL ROWS", share=1),
    "now": _Job("Done__c = false AND Age__c > 30"),
    "semi_join": _Job("Done__c = false AND Account__c IN (SELECT Id FROM Account WHERE Site = 'Even')"),
    "after_last": _Job("Id > :lastId ORDER BY Id", work=f"{_MARK_DONE} lastId = items[199].Id;", share=1),
    "anti_join": _Job("Id NOT IN (SELECT Item__c FROM Result__c)", work=_ADD_RESULTS, share=1),
    "count": _Job(
        user="Ann",
        work=f"{_MARK_DONE} Integer remaining = [SELECT COUNT() FROM Item__c WHERE Done__c = false];",
    ),
    "hidden_parent": _Job("Done__c = false AND Account__r.Site != 'Even'", user="Ann", share=0.25),
}


def _org(job: _Job, rows: int) -> Org:
    org = Org(NOW, packages=[Package("items", objects=[_ITEM, _RESULT])])
    org.set_sharing("Account", "Private")
    owners = [org.create_user("Ann"), org.database.admin_id]
    org.grant("Ann", "Item__c", "read", "edit")
    accounts = [
        {"Name": "A", "Site": ("Even", "Odd")[n % 2], "OwnerId": owners[n // 2 % 2]} for n in range(rows // 4)
    ]
    ids = org.insert("Account", accounts)
    # The ages are spread over 61 days, so some items come of age while the job runs.
    times = [org.now - timedelta(days=61 * (n * 7_919 % rows) / rows) for n in range(rows)]
    items = [{"OwnerId": owners[n % 2], "At__c": times[n], "Account__c": ids[n // 4]} for n in range(rows)]
    org.insert("Item__c", items)
    sharing, chunks = "with" if job.user else "without", int(rows * job.share) // _CHUNK
    _deploy(org, "Work", _BATCH.format(sharing=sharing, chunks=chunks, **vars(job)))
    return org


def _deploy(org: Org, name: str, source: str) -> None:
    folder = Path(mkdtemp(dir="."))
    (folder / f"{name}.cls").write_text(source)
    org.deploy(folder)


def _in_process(job: _Job, rows: int) -> Cost:
    org = _org(job, rows)

    def work() -> None:
        run = org.run_batch("Work", size=1, user=job.user)
        require(run.ok and run.chunks, f"{run.status} with {run.chunks} chunks: {run.first_error}")

    return timed(work)


def _whole(job: _Job, rows: int) -> Cost:
    path = Path(mkdtemp(dir="."), "org.duckdb")
    _org(job, rows).save(path)
    user = ["--as", job.user] if job.user else []
    # Rows that sharing hides from a job are an error finding.
    return command(
        "batch", "run", "Work", "--size", 1, "--org", path, *user, shows="Completed", exits=len(user) // 2
    )


def last_job(runs: int) -> Cost:
    org = Org(NOW)
    _deploy(org, "Chain", _CHAIN)
    org.execute(f"System.enqueueJob(new Chain({runs}));")
    cost = timed(lambda: org.advance("6d"))
    completed = org.query("SELECT COUNT() FROM AsyncApexJob WHERE Status = 'Completed'")
    require(completed == runs, f"{completed} jobs completed")
    return cost


def activities(tasks: int) -> Cost:
    return best(partial(_delete_activities, tasks))


def _delete_activities(tasks: int) -> Cost:
    """One account's tasks are deleted newest first, so that its last activity changes in every chunk."""
    org = Org(NOW)
    [account] = org.insert("Account", [{"Name": "Busy"}])
    days = (org.now.date() - timedelta(days=n // _CHUNK) for n in range(tasks))
    ids = org.insert(
        "Task", [{"WhatId": account, "Status": "Completed", "ActivityDate": day} for day in days]
    )
    cost = timed(lambda: [org.delete(ids[first : first + _CHUNK]) for first in range(0, tasks, _CHUNK)])
    require(org.query("SELECT COUNT() FROM Account WHERE LastActivityDate = null") == 1, "a date was left")
    return cost


# The runner finds a benchmark by its name: `sharing` is timed in process, and `sharing_command` whole.
for _name, _job in _JOBS.items():
    globals()[_name] = partial(_in_process, _job)
    globals()[f"{_name}_command"] = partial(_whole, _job)
