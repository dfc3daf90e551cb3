"""`schedule suggest` for a full Scheduled Jobs page."""

from pathlib import Path
from random import Random

from harness import NOW, Cost, command

_REGIONS = 12
_ACCOUNTS_PER_REGION = 50
_FIELDS = ("Site", "Description", "AccountNumber", "BillingCity", "ShippingCity", "Sic", "Fax", "Phone")
_JOB = """
public class Regional implements Schedulable, Database.Batchable<SObject> {
    String region; String reads; String writes;
    public Regional(String region, String reads, String writes) {
        this.region = region; this.reads = reads; this.writes = writes;
    }
    public void execute(SchedulableContext context) { Database.executeBatch(this, 25); }
    public Database.QueryLocator start(Database.BatchableContext context) {
        return Database.getQueryLocator('SELECT ' + reads + ' FROM Account WHERE TickerSymbol = :region');
    }
    public void execute(Database.BatchableContext context, List<SObject> accounts) {
        if (writes == '') { return; }
        for (SObject account : accounts) { account.put(writes, String.valueOf(Date.today())); }
        update accounts;
    }
    public void finish(Database.BatchableContext context) {}
}
"""


def suggest(schedules: int) -> Cost:
    _save_org(path := Path(f"night-{schedules}.duckdb"), schedules)
    return command("schedule", "suggest", "--window", "22:00-07:00", "--org", path, shows="Proved in")


def _save_org(path: Path, schedules: int) -> None:
    """Of every 20 jobs, one is hourly, two are monthly and three are weekly. A fifth are London's."""
    from sfsim import Org

    (source := Path("regional")).mkdir(exist_ok=True)
    (source / "Regional.cls").write_text(_JOB)
    org = Org(NOW, "America/New_York", costs={"dispatch_ms": 20_000, "dml_row_wait_us": 2_000_000})
    org.deploy(source)
    count = _REGIONS * _ACCOUNTS_PER_REGION
    org.insert("Account", [{"Name": f"A{n}", "TickerSymbol": f"R{n % _REGIONS}"} for n in range(count)])
    london, random = org.create_user("Lee", "System Administrator", timezone="Europe/London"), Random(1)
    for n in range(schedules):
        kind, user = n % 20, london if n % 5 == 4 else None
        days = f"{random.randint(1, 28)} * ?" if kind < 3 else f"? * {random.randint(1, 7)}"
        hour = random.randint(0, 2) + (5 if user else 0)
        cron = (
            f"0 {random.choice([0, 0, 30])} {hour} {days if kind < 6 else '* * ?'}" if kind else "0 0 * * * ?"
        )
        writes = random.choice(_FIELDS) if n % 4 else ""
        org.schedule(
            f"Job {n}", cron, "Regional", f"R{n % _REGIONS}", random.choice(_FIELDS), writes, user=user
        )
    path.unlink(missing_ok=True)
    org.save(path)
