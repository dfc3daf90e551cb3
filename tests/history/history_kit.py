"""Exports as an admin gets them, written from a simulated org or from a few lines."""

import csv
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sfsim import Org
from sfsim.data.history.evidence import JOBS_QUERY, SCHEDULES_QUERY

MONDAY = datetime(2027, 1, 4, tzinfo=UTC)
NEXT_MONDAY = MONDAY + timedelta(days=7)


def write(path, rows):
    rows = list(rows)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _cell(value):
    return f"{value:%Y-%m-%dT%H:%M:%S}.000+0000" if isinstance(value, datetime) else value


def export(org, folder):
    """The two queries of the manual."""
    folder.mkdir(exist_ok=True)
    for name, soql in (("jobs", JOBS_QUERY), ("schedules", SCHEDULES_QUERY)):
        paths = soql.removeprefix("SELECT ").partition(" FROM ")[0].split(", ")
        write(folder / f"{name}.csv", ({p: _at(row, p) for p in paths} for row in org.query(soql)))
    return folder


def _at(record, path):
    for name in path.split("."):
        record = record and record.get(name)
    return record


class Night:
    """A made-up week of history."""

    def __init__(self):
        self.jobs, self.schedules = [], []

    def schedule(self, name, expression, class_name, **more):
        trigger_id = f"08eAB{len(self.schedules):010}"
        row = {"Id": trigger_id, "CronJobDetail.Name": name, "CronExpression": expression}
        self.schedules.append(row | {"TimeZoneSidKey": "GMT"} | more)
        made = MONDAY - timedelta(days=90)
        self.job(class_name, made, None, JobType="ScheduledApex", Status="Queued", CronTriggerId=trigger_id)
        return trigger_id

    def job(self, class_name, created, minutes, chunks=0, **more):
        namespace, _, name = class_name.rpartition(".")
        ended = None if minutes is None else created + timedelta(minutes=minutes)
        row = {"Id": f"707AB{len(self.jobs):010}", "JobType": "BatchApex", "Status": "Completed"}
        row |= {"ApexClass.Name": name, "ApexClass.NamespacePrefix": namespace, "TotalJobItems": chunks}
        self.jobs.append(row | {"NumberOfErrors": 0, "CreatedDate": created, "CompletedDate": ended} | more)
        return ended

    def daily(self, class_name, hour, minutes, chunks, **more):
        """Submitted two seconds after the hour. `minutes` may be a function of the day."""
        for day in range(7):
            created = MONDAY + timedelta(days=day, hours=hour, seconds=2)
            self.job(class_name, created, minutes(day) if callable(minutes) else minutes, chunks, **more)

    def save(self, folder):
        folder.mkdir(exist_ok=True)
        for name, rows in (("AsyncApexJob", self.jobs), ("CronTrigger", self.schedules)):
            if rows:
                write(folder / f"{name}.csv", rows)
        return folder

    def loaded(self, folder, org=None):
        org = org or Org(NEXT_MONDAY)
        self.summary = org.load(self.save(folder / "night"))
        return org

    @property
    def notes(self):
        return " ".join(self.summary.notes)


def batches(org, class_name):
    """The class's batch jobs in the org: when each was submitted, its chunks, and its minutes."""
    rows = org.query(
        "SELECT CreatedDate, CompletedDate, TotalJobItems FROM AsyncApexJob WHERE JobType = 'BatchApex' "
        "AND ApexClass.Name = :name AND Status = 'Completed' ORDER BY CreatedDate",
        name=class_name,
    )
    return [
        (
            f"{row['CreatedDate']:%a %H:%M}",
            row["TotalJobItems"],
            round((row["CompletedDate"] - row["CreatedDate"]).total_seconds() / 60),
        )
        for row in rows
    ]
