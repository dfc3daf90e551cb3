"""Handles values and rows that the real org holds and sfsim cannot. Only those are dropped."""

from sfsim.data.load.batch import Batch, converted
from sfsim.data.load.headers import SheetLayout
from sfsim.data.load.options import LoadOptions
from sfsim.data.load.sheet import Column, Sheet
from sfsim.database.database import Database
from sfsim.errors import InputError
from sfsim.remote.pull.gaps import QUERY, Gaps, left_out
from sfsim.remote.pull.records import Records
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.words import counted, some_of

_API_SPELLING = LoadOptions(dates=None, decimal="point", encoding=None, timezone="UTC")


def as_batch(db: Database, records: Records, notes: list[str], gaps: Gaps) -> Batch:
    """Converts the records for the loader. It empties `records.rows`, to save memory."""
    name = records.sobject
    _drop_incomplete_grants(db.schema[name], records, gaps)
    columns = [Column(field, records.column(field), is_varied=field == "Id") for field in records.fields]
    records.rows = []
    try:
        return _converted(db, name, columns, notes)
    except InputError:
        for column in columns:
            if odd := _unreadable(db, name, column.header, list(column.texts)):
                why = f"empty here in place of {some_of(odd)}, which sfsim cannot hold"
                gap = left_out("unpulled", f"{name}.{column.header} values", why, QUERY, column.header)
                gaps.add(gap, [name])
                column.replace(dict.fromkeys(odd, ""))
        return _converted(db, name, columns, notes)


def _converted(db: Database, name: str, columns: list[Column], notes: list[str]) -> Batch:
    sheet = Sheet(name, columns, range(1, len(columns[0].cells) + 1), notes)
    return converted(db, SheetLayout(sheet, name, {each.header: each for each in columns}), _API_SPELLING)


def _unreadable(db: Database, name: str, field: str, texts: list[str]) -> list[str]:
    """The loader stops at the first bad cell, so the others are found by halving."""
    try:
        _converted(db, name, [Column(field, texts)], [])
    except InputError:
        if len(texts) <= 1:
            return texts
        half = len(texts) // 2
        return _unreadable(db, name, field, texts[:half]) + _unreadable(db, name, field, texts[half:])
    return []


def _drop_incomplete_grants(sobject: SObjectType, records: Records, gaps: Gaps) -> None:
    """A row that grants access means nothing without its required fields."""
    if sobject.kind not in (ObjectKind.SETUP, ObjectKind.SHARE):
        return
    for field in sobject.required_fields:
        if field.name in records.fields and field.name not in ("Name", "Label") and field.default is None:
            at = records.fields.index(field.name)
            kept = [row for row in records.rows if row[at]]
            if dropped := len(records.rows) - len(kept):
                why = f"{counted(dropped, 'row')} without a {field.name}"
                gaps.add(left_out("unpulled", f"{sobject.name} records", why))
                records.rows = kept
