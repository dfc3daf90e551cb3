"""The fields that summarize a record's activities: LastActivityDate, HasOpenActivity and HasOverdueTask.

Each holds the highest value that any of the record's tasks and events gives. A value that no activity
explains must have come from an export whose activities were not loaded, so the field never falls below it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any, TypedDict

from sfsim.database.calculated.activity_counts import ActivityCounts
from sfsim.database.database import Database
from sfsim.database.rows import RowChange
from sfsim.schema.fields import Field
from sfsim.schema.objects import ACTIVITIES, SObjectType
from sfsim.schema.values import coerce
from sfsim.store.states import StateTable
from sfsim.store.table import Row


class _Exported(TypedDict):
    """A value from an export, remembered for when the newer activities that replaced it are deleted."""

    value: object


EXPORTED_ACTIVITY = StateTable[_Exported]("exported activity values")
_LINKS = {"Account": "AccountId", "Contact": "WhoId", "Lead": "WhoId"}  # other objects use WhatId
_FEW_ACTIVITIES = 500  # of one record, which are simply read
_LINK_FIELDS = ("AccountId", "WhoId", "WhatId")


def _is_event(activity: Row) -> bool:
    return "IsAllDayEvent" in activity


def _last_date(activity: Row, today: date) -> date | None:
    return activity.get("ActivityDate") if _is_event(activity) or activity.get("IsClosed") else None


def _is_open(activity: Row, today: date) -> bool:
    if _is_event(activity):
        return bool(activity.get("ActivityDate", date.min) >= today)
    return not activity.get("IsClosed")


def _is_overdue(activity: Row, today: date) -> bool:
    is_due = bool(activity.get("ActivityDate", date.max) < today)
    return is_due and not (_is_event(activity) or activity.get("IsClosed"))


_MEASURES: dict[str, Callable[[Row, date], Any]] = {
    "LastActivityDate": _last_date,
    "HasOpenActivity": _is_open,
    "HasOverdueTask": _is_overdue,
}


def follow_activities(db: Database, user_id: str, row_changes: Sequence[RowChange]) -> None:
    """Update the records that these saved activities are about.

    Documented: this changes a record's SystemModstamp, but does not count as a save of it.
    """
    today = db.today(user_id)
    for sobject, record, own_changes in _by_record(db, row_changes):
        values = {
            field.name: _Tally(db, sobject, record, field, today).after(own_changes)
            for field in _fields(sobject)
        }
        if any(record.get(name) != value for name, value in values.items()):
            db.store.table(sobject.name).change(record["Id"], **values, SystemModstamp=db.clock.stamp)


def discount_deleted_activities(db: Database, user_id: str, undeleted: Mapping[str, SObjectType]) -> None:
    """Correct undeleted records, whose values may still count activities that stay deleted."""
    stayed = {
        row["Id"]: row
        for table in filter(len, map(db.store.bin, ACTIVITIES))
        for key, sobject in undeleted.items()
        if _fields(sobject)
        for row in table.where(_link_to(sobject), key)
    }
    follow_activities(db, user_id, [(row, {}) for row in stayed.values()])


def count_loaded_activities(db: Database, activities: Iterable[Row]) -> None:
    """Count activities that were loaded without a save.

    Values only rise, and audit fields stay as they are.
    """
    today = db.today(db.admin_id)
    row_changes: list[RowChange] = [({}, row) for row in activities]
    for sobject, record, own_changes in _by_record(db, row_changes):
        for field in _fields(sobject):
            measure, present = _MEASURES[field.name], record.get(field.name)
            value = _highest([present, *(measure(row, today) for _, row in own_changes)])
            if value and value != present:
                db.store.table(sobject.name).change(record["Id"], **{field.name: value})


def _fields(sobject: SObjectType) -> list[Field]:
    return [sobject.by_name[name] for name in _MEASURES if name in sobject.by_name]


def _link_to(sobject: SObjectType) -> str:
    return _LINKS.get(sobject.name, "WhatId")


def _highest(values: Iterable[Any]) -> Any:
    return max(filter(None, values), default=None)


def _by_record(
    db: Database, row_changes: Sequence[RowChange]
) -> Iterator[tuple[SObjectType, Row, list[RowChange]]]:
    """Yield each live record that these activities are or were about, with the changes that affect it."""
    sides: dict[str, list[RowChange]] = {}
    for old, new in row_changes:
        before, after = ({row[name] for name in _LINK_FIELDS if name in row} for row in (old, new))
        for key in before | after:
            sides.setdefault(key, []).append((old if key in before else {}, new if key in after else {}))
    for _, group in groupby(sorted(sides), lambda key: key[:3]):
        keys = list(group)
        if (sobject := db.schema.of_id(keys[0])) and _fields(sobject):
            table = db.store.table(sobject.name)
            yield from ((sobject, table[key], sides[key]) for key in keys if key in table)


@dataclass
class _Tally:
    """Works out one field of one record. It reads the other activities only if the value may have to fall."""

    db: Database
    sobject: SObjectType
    record: Row
    field: Field
    today: date

    def after(self, row_changes: list[RowChange]) -> Any:
        present = self.record.get(self.field.name)
        gained = _highest(self._value(new) for _, new in row_changes)
        was_theirs = present and present in (self._value(old) for old, _ in row_changes)
        if gained and (not present or gained >= present):
            if present and not was_theirs and present not in self._values_but(row_changes):
                self._keep_exported(present)
            return gained
        if not was_theirs:
            return present
        others = self._values_but(row_changes)
        if present in others:
            return present
        return _highest([gained, self._exported(), *others]) or self.field.blank

    def _value(self, activity: Row) -> Any:
        return _MEASURES[self.field.name](activity, self.today) if activity else None

    def _values_but(self, row_changes: list[RowChange]) -> set[Any]:
        moved = {(old or new)["Id"] for old, new in row_changes}
        measure, today = _MEASURES[self.field.name], self.today
        link, record_id = _link_to(self.sobject), self.record["Id"]
        tables = list(filter(len, map(self.db.store.table, ACTIVITIES)))
        if sum(table.index(link).count(record_id) for table in tables) <= _FEW_ACTIVITIES:
            rows = (
                table[key] for table in tables for key in table.finder(link)(record_id) if key not in moved
            )
            return {measure(row, today) for row in rows}
        kept: ActivityCounts = self.db.rankings.setdefault(ActivityCounts, ActivityCounts(self.db.store))
        own = (row for table in tables for row in table.get_many(moved) if row.get(link) == record_id)
        counts, of_own = kept.of(link, record_id, measure, today), Counter(measure(row, today) for row in own)
        return set(counts) - {value for value, count in of_own.items() if count >= counts[value]}

    @property
    def _key(self) -> str:
        return f"{self.record['Id']} {self.field.name}"

    def _keep_exported(self, value: date | bool) -> None:
        as_json = value.isoformat() if isinstance(value, date) else value
        self.db.store.state(EXPORTED_ACTIVITY).put(self._key, {"value": as_json})

    def _exported(self) -> Any:
        kept = self.db.store.state(EXPORTED_ACTIVITY).get(self._key)
        return coerce(self.field, kept["value"] if kept else None)
