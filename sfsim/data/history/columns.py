"""Reads a sheet of history by field name, whichever header its export tool or Setup page uses."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, tzinfo
from itertools import chain
from typing import TypeVar

from sfsim.clock import DAY_MS, to_ms, zone_named
from sfsim.data.load.dates import ORDERS, DateReader, date_orders
from sfsim.data.load.names import name_key
from sfsim.data.load.options import LoadOptions
from sfsim.data.load.sheet import BadCell, Column, Sheet
from sfsim.database.database import Database

T = TypeVar("T")

COUNT_MAX = 1_000_000  # The most chunks that a job may have.
_HEADERS = {
    "Id": ("Apex Job ID", "Cron Trigger ID"),
    "JobType": ("CronJobDetail.JobType", "Type"),
    "ApexClass.Name": ("Apex Class",),
    "MethodName": ("Apex Method",),
    "TotalJobItems": ("Total Batches",),
    "JobItemsProcessed": ("Batches Processed",),
    "NumberOfErrors": ("Failures",),
    "ExtendedStatus": ("Status Detail",),
    "CreatedDate": ("Submitted Date", "Submitted"),
    "CompletedDate": ("Completion Date",),
    "CronJobDetail.Name": ("Job Name", "Name"),
    "NextFireTime": ("Next Scheduled Run",),
    "PreviousFireTime": ("Started",),
    "OwnerId": ("CreatedById",),
}
_TIMES = ("CreatedDate", "CompletedDate", "NextFireTime", "PreviousFireTime", "EndTime")
_COUNT = re.compile(r"(\d{1,3}(?:[,.'\s]\d{3}){1,3}|\d{1,12})(?:\.0)?", re.ASCII)
_YEARS = range(1999, 2200)
_WEEK_OR_SO_MS = 10 * DAY_MS


class HistoryColumns:
    def __init__(self, db: Database, sheet: Sheet, options: LoadOptions) -> None:
        self.sheet = sheet
        self._db, self._options = db, options
        self._by_key: dict[str, Column] = {}
        for column in sheet.columns:  # JSON has an empty ApexClass beside ApexClass.Name.
            if name_key(column.header) not in self._by_key or column.texts:
                self._by_key[name_key(column.header)] = column
        self.is_page = bool(self._by_key.keys() & {"totalbatches", "nextscheduledrun"})
        self._dates: DateReader | None = None

    def __getitem__(self, field: str) -> Column | None:
        found = (self._by_key.get(name_key(name)) for name in (field, *_HEADERS.get(field, ())))
        return next(filter(None, found), None)

    def drop_nulls(self) -> None:
        """Some versions of the Salesforce CLI spell out the nulls of a related record."""
        for column in self._by_key.values():
            if "null" in column.texts:
                column.replace({"null": ""})

    def has(self, *fields: str) -> bool:
        return all(self[field] for field in fields)

    def texts(self, field: str) -> Sequence[str]:
        return column.cells if (column := self[field]) else [""] * len(self.sheet)

    def ids(self, field: str) -> list[str]:
        return [text[:15] for text in self.texts(field)]

    def read(self, field: str, convert: Callable[[str], T], null: T) -> Sequence[T]:
        return self.sheet.read(column, convert, null) if (column := self[field]) else [null] * len(self.sheet)

    def counts(self, field: str) -> Sequence[int]:
        return self.read(field, _count, 0)

    def times(self, field: str) -> Sequence[int | None]:
        if (column := self[field]) is None:
            return [None] * len(self.sheet)
        reader = self._dates = self._dates or self._date_reader()

        def read(text: str) -> int:
            if ":" not in text:
                raise BadCell("has no time of day", "export the column with its times")
            if (moment := reader.moment(text)).year not in _YEARS:
                raise BadCell("cannot be the time of a job", "export the file again")
            return to_ms(moment)

        times = self.sheet.read(column, read)
        if reader.assumed_zone and not self._options.timezone:
            self.sheet.note(
                f"its times are taken to be in {self._db.zone.key}, the org's zone. If Setup shows you "
                "another, load it with --timezone."
            )
        return times

    def _date_reader(self) -> DateReader:
        options, columns = self._options, filter(None, map(self.__getitem__, _TIMES))
        texts = list(chain.from_iterable(column.texts for column in columns))
        orders = [options.dates] if options.dates else date_orders(texts, ORDERS)
        zone: tzinfo | None = zone_named(options.timezone) if options.timezone else None
        if len(orders) > 1 and self.is_page and self.has("Status"):
            # Apex Jobs shows one week. If day and month are swapped, its dates are months apart.
            ended = self.texts("CompletedDate")
            orders = [order for order in orders if _span_ms(ended, order) <= _WEEK_OR_SO_MS] or orders
        return DateReader(orders, zone or (self._db.zone if self.is_page else None), self._db.clock.now.year)


def _span_ms(texts: Sequence[str], order: str) -> int:
    with suppress(BadCell):
        times = [to_ms(DateReader([order], UTC, 2050).moment(text)) for text in set(texts) if text]
        return max(times, default=0) - min(times, default=0)
    return 0  # The reader will refuse the cell, and say where it is.


def _count(text: str) -> int:
    if not (match := _COUNT.fullmatch(text.replace("\xa0", " ").replace("\u202f", " "))):
        raise BadCell("is not a count", "write a whole number, or leave the cell empty")
    if (number := int(re.sub(r"\D", "", match[1]))) > COUNT_MAX:
        raise BadCell(
            f"is more than the {COUNT_MAX:,} chunks that a replayed job can have", "remove this row"
        )
    return number
