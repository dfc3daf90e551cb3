"""Database.getUpdated and Database.getDeleted, which tell what has changed in a span of time."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sfsim.apex.registry import apex
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.holders import ValueObject, declare_value_class
from sfsim.errors import InvalidParameterValueException, Unsupported
from sfsim.store.table import Row, Table

_LOOK_BACK = timedelta(days=30)  # documented: Apex Reference, "getUpdated"
_IN_THE_BIN = timedelta(days=15)


@dataclass
class GetUpdatedResult(ValueObject):
    ids: list[str]
    latest_date_covered: date


@dataclass
class DeletedRecord(ValueObject):
    id: str
    deleted_date: date


@dataclass
class GetDeletedResult(ValueObject):
    deleted_records: list[DeletedRecord]
    earliest_date_available: date
    latest_date_covered: date


declare_value_class("Database.GetUpdatedResult", GetUpdatedResult, "List<Id> ids, Date latestDateCovered")
declare_value_class("Database.DeletedRecord", DeletedRecord, "Id id, Date deletedDate")
declare_value_class(
    "Database.GetDeletedResult",
    GetDeletedResult,
    "List<Database.DeletedRecord> deletedRecords, Date earliestDateAvailable, Date latestDateCovered",
)


def _object_name(rt: Runtime, name: str) -> str:
    sobject = rt.db.schema.get(name, running_package())
    if sobject is None or "SystemModstamp" not in sobject.by_name:
        raise Unsupported(f"the changes to {name}, which this org does not have or does not date")
    return sobject.name


def _changed(rt: Runtime, table: Table, start: datetime, end: datetime) -> list[Row]:
    """Documented for the API calls of the same names: the seconds of both times are ignored."""
    start, end = (moment.replace(second=0, microsecond=0) for moment in (start, end))
    if start >= end:  # reported
        raise InvalidParameterValueException("startDate must be at least one minute greater than endDate")
    if start < rt.db.clock.stamp - _LOOK_BACK - timedelta(minutes=1):  # reported
        raise InvalidParameterValueException("startDate cannot be more than 30 days ago")
    return [row for row in table.scan() if start <= row["SystemModstamp"] <= end]


@apex("static Database.GetUpdatedResult Database.getUpdated(String, Datetime, Datetime)")
def get_updated(rt: Runtime, name: str, start: datetime, end: datetime) -> GetUpdatedResult:
    rows = _changed(rt, rt.db.store.table(_object_name(rt, name)), start, end)
    ids = sorted(row["Id"] for row in rows)
    rt.hold(ids)
    return GetUpdatedResult(ids, min(end, rt.db.clock.stamp).date())


@apex("static Database.GetDeletedResult Database.getDeleted(String, Datetime, Datetime)")
def get_deleted(rt: Runtime, name: str, start: datetime, end: datetime) -> GetDeletedResult:
    rows = _changed(rt, rt.db.store.bin(_object_name(rt, name)), start, end)
    records = [DeletedRecord(row["Id"], row["SystemModstamp"].date()) for row in rows]
    rt.hold(records)
    now = rt.db.clock.stamp
    return GetDeletedResult(records, (now - _IN_THE_BIN).date(), min(end, now).date())
