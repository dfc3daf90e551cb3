"""A query's result, with only the columns that it selected."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from sfsim.data.csv_text import spelled
from sfsim.database.query import QueryResult
from sfsim.errors import InputError
from sfsim.report.document import Csv, Line, Part, Report, Table, Tone
from sfsim.words import counted

Fields = Mapping[str, Any]


def records_report(result: QueryResult, *, as_csv: bool) -> Report:
    if result.count is not None:
        part = Csv(["count"], [[result.count]]) if as_csv else str(result.count)
        return Report({"count": result.count, "records": []}, [part])
    records = (_selected(record, result.columns, result.child_columns) for record in result.records)
    rows = ([value_at(record, column) for column in result.columns] for record in records)
    parts = [Csv(result.columns, rows)] if as_csv else _table(result.columns, rows)
    return Report({"count": len(result.records), "records": records}, parts)


def search_report(results: Sequence[QueryResult], *, as_csv: bool) -> Report:
    """A table for each object of a SOSL search."""
    if as_csv and len(results) != 1:
        raise InputError("a CSV file holds one object's records", fix="name one object after RETURNING")
    reports = {result.sobject.name: records_report(result, as_csv=as_csv) for result in results}
    parts = (
        part
        for name, report in reports.items()
        for part in (report.parts if as_csv else [Line(name, Tone.HEADING), *report.parts, ""])
    )
    count = sum(len(result.records) for result in results)
    return Report({"count": count, "objects": {name: each.data for name, each in reports.items()}}, parts)


def _selected(
    record: Fields, columns: Sequence[str], child_columns: Mapping[str, Sequence[str]], path: str = ""
) -> dict[str, Any]:
    """Only the selected columns. A record also holds the Ids that Apex adds to every query."""
    kept: dict[str, Any] = {}
    for column in columns:
        name, _, rest = column.partition(".")
        value = record[name]
        if isinstance(value, list):
            child = path + name
            kept[name] = [_selected(each, child_columns[child], child_columns, f"{child}.") for each in value]
        elif not rest or value is None:
            kept[name] = value
        elif name not in kept:
            own = [each.partition(".")[2] for each in columns if each.startswith(f"{name}.")]
            kept[name] = _selected(value, own, {})
    return kept


def value_at(record: Fields, column: str) -> Any:
    value: Any = record
    for name in column.split("."):
        value = None if value is None else value[name]
    return value


def _table(columns: Sequence[str], rows: Iterator[list[Any]]) -> Iterator[Part]:
    values = list(rows)
    if values:
        numeric = {i for row in values for i, value in enumerate(row) if type(value) in (int, Decimal)}
        details = [list(_children(dict(zip(columns, row, strict=True)), 2)) for row in values]
        yield Table(columns, [[*map(_text, row)] for row in values], numeric, details)
        yield ""
    yield counted(len(values), "record")


def _children(record: Fields, indent: int) -> Iterator[Line]:
    for name, value in record.items():
        for child in value if isinstance(value, list) else ():
            yield Line(f"{name}: {_text(child)}".replace("\n", "\\n"), indent=indent, wrap=False)
            yield from _children(child, indent + 2)


def _text(value: object) -> str:
    if isinstance(value, list):
        return counted(len(value), "record")
    if isinstance(value, Mapping):
        return ", ".join(_pairs(value))
    return spelled(value)


def _pairs(record: Fields, path: str = "") -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _pairs(value, f"{path}{name}.")
        else:
            yield f"{path}{name}={_text(value)}"
