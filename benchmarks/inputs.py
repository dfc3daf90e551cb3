"""Generated files for the commands to read."""

import csv
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from random import Random

HEADER = "Id,AccountId,FirstName,LastName,Email,LeadSource,Birthdate,Score__c,Active__c,OwnerId,CreatedDate"

METHOD = """\
    public static Map<Id, Decimal> totals{n}(List<Account> accounts, String prefix) {{
        Map<Id, Decimal> totals = new Map<Id, Decimal>();
        for (Opportunity deal : [
            SELECT AccountId, Amount, Name FROM Opportunity WHERE AccountId IN :accounts LIMIT {n}
        ]) {{
            if (String.isNotBlank(prefix) && !deal.Name.toLowerCase().startsWith(prefix.trim())) {{
                continue;
            }}
            totals.put(deal.AccountId, (totals.get(deal.AccountId) ?? 0) + deal.Amount * 1.{n});
        }}
        try {{
            update accounts;
        }} catch (DmlException error) {{
            System.debug(LoggingLevel.ERROR, 'Step ' + {n} + ' failed: ' + error.getMessage());
        }}
        return totals.isEmpty() ? Service0.totals1(accounts, null) : totals;
    }}

"""
METHODS_PER_CLASS = 25

JOB = """\
public class Job{n} implements Database.Batchable<Account>, Database.Stateful {{
    List<Id> seen = new List<Id>();
    public Iterable<Account> start(Database.BatchableContext context) {{
        return [SELECT Id, Name, Site FROM Account WHERE NumberOfEmployees > {n}];
    }}
    public void execute(Database.BatchableContext context, List<Account> scope) {{
        {work}
    }}
    public void finish(Database.BatchableContext context) {{}}
}}
"""
JOB_WORK = (  # Only the first fails at its own size.
    "for (Account each : scope) { update each; }",
    "for (Account each : scope) { each.Site = each.Name; } update scope;",
    "for (Account each : scope) { seen.add(each.Id); } update scope;",
    "update [SELECT Id FROM Contact WHERE AccountId IN :scope];",
    "Object total = [SELECT SUM(Amount) FROM Opportunity WHERE AccountId IN :scope];",
)

TEST_CLASS = """\
@IsTest
class Deals{n}Test {{
    @TestSetup
    static void makeAccounts() {{
        List<Account> accounts = new List<Account>();
        for (Integer i = 0; i < 200; i++) {{ accounts.add(new Account(Name = 'Account ' + i)); }}
        insert accounts;
    }}
{tests}}}
"""
TEST = """\
    @IsTest
    static void closes{n}() {{
        List<Opportunity> deals = new List<Opportunity>();
        for (Account each : [SELECT Name FROM Account]) {{
            deals.add(new Opportunity(
                Name = each.Name, AccountId = each.Id, StageName = 'Prospecting', Amount = {n},
                CloseDate = Date.today()
            ));
        }}
        insert deals;
        for (Opportunity each : deals) {{ each.StageName = 'Closed Won'; }}
        update deals;
        Assert.areEqual(200, [SELECT COUNT() FROM Opportunity WHERE IsWon = true AND Amount = {n}]);
    }}
"""
TESTS_PER_CLASS = 10


def write_tests(folder: Path, count: int) -> None:
    """Bulk tests, of 200 records each."""
    tests = "".join(TEST.format(n=n) for n in range(TESTS_PER_CLASS))
    folder.mkdir(exist_ok=True)
    for n in range(count // TESTS_PER_CLASS):
        (folder / f"Deals{n}Test.cls").write_text(TEST_CLASS.format(n=n, tests=tests))


def write_classes(folder: Path, lines: int) -> None:
    methods = "".join(METHOD.format(n=n) for n in range(1, METHODS_PER_CLASS + 1))
    folder.mkdir(exist_ok=True)
    for n in range(-(-lines // methods.count("\n"))):
        (folder / f"Service{n}.cls").write_text(f"public class Service{n} {{\n{methods}}}\n")


def write_jobs(folder: Path, count: int) -> None:
    folder.mkdir(exist_ok=True)
    for n in range(count):
        (folder / f"Job{n}.cls").write_text(JOB.format(n=n, work=JOB_WORK[n % len(JOB_WORK)]))


def contact_id(number: int) -> str:
    return f"0035g{number:010}AAA"


def write_contacts(path: Path, rows: int) -> None:
    """In Data Loader's form. Ids, last names, addresses and creation times all differ: the slow case."""
    random, start = Random(1), datetime(2020, 1, 1)
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
        writer.writerow(HEADER.split(","))
        for number in range(rows):
            writer.writerow(
                (
                    contact_id(number),
                    f"0015g{number // 20:010}AAA",
                    random.choice(("Ada", "José", "Mei", "")),
                    f"Name {number}",
                    f"contact{number}@example.com",
                    random.choice(("Web", "Other", "")),
                    (start - timedelta(days=random.randrange(7_000, 25_000))).date(),
                    random.randrange(10_000) / 100,
                    random.choice(("true", "false")),
                    f"0055g{random.randrange(50):010}AAA",
                    f"{start + timedelta(seconds=number * 20):%Y-%m-%dT%H:%M:%S}.000Z",
                )
            )


def write_history(folder: Path, rows: int) -> None:
    """A week of 100 schedules that each start a chain of two batch jobs, among futures and queueables."""
    random, monday = Random(1), datetime(2027, 1, 4, tzinfo=UTC)
    schedules = ["Id,CronJobDetail.Name,CronExpression,TimeZoneSidKey"]
    jobs = [
        "Id,JobType,Status,ApexClass.Name,ApexClass.NamespacePrefix,TotalJobItems,NumberOfErrors,"
        "CreatedDate,CompletedDate,CronTriggerId"
    ]

    def add(kind: str, name: str, at_s: int, end_s: int | None, chunks: int = 0, trigger: str = "") -> None:
        times = (
            f"{monday + timedelta(seconds=s):%Y-%m-%dT%H:%M:%S}.000+0000" if s else "" for s in (at_s, end_s)
        )
        status = "Completed" if end_s else "Queued"
        jobs.append(f"707AB{len(jobs):010},{kind},{status},{name},pkg,{chunks},0,{','.join(times)},{trigger}")

    for n in range(100):
        hours, minute = range(24) if n % 10 == 0 else [n % 5], n * 7 % 60
        schedules.append(f'08eAB{n:010},Job {n},"0 {minute} {",".join(map(str, hours))} * * ?",GMT')
        add("ScheduledApex", f"Scheduler{n}", 1, None, trigger=f"08eAB{n:010}")
        for day, hour in product(range(7), hours):
            at_s = ((day * 24 + hour) * 60 + minute) * 60 + random.randint(1, 9)
            for step in ("First", "Second"):
                end_s = at_s + random.randint(20, 400)
                add("BatchApex", f"{step}{n}", at_s, end_s, random.randint(1, 30))
                at_s = end_s
    while len(jobs) <= rows:
        n, at_s = random.randrange(40), random.randrange(1, 7 * 86_400 - 10)
        add("Future" if n % 2 else "Queueable", f"Async{n}", at_s, at_s + random.randint(0, 5))
    folder.mkdir(exist_ok=True)
    for name, lines in (("CronTrigger", schedules), ("AsyncApexJob", jobs)):
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
