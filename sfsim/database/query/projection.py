"""Turning rows into the records that a query returns, for both the Python and the DuckDB path."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from sfsim.database.query.conversions import Converter
from sfsim.database.query.history_values import history_reader
from sfsim.database.query.reading import Reader, VisibleRows, field_reader, path_reader
from sfsim.records.heap import give_own_copies, is_long
from sfsim.records.record import Record
from sfsim.schema.fields import Field
from sfsim.schema.objects import ObjectKind, SObjectType
from sfsim.schema.values import with_scale
from sfsim.soql.keys import Form
from sfsim.soql.plan import Parent, Path, Plan, Shape, Term
from sfsim.store.table import Row

AGGREGATE_RESULT = SObjectType("AggregateResult", (), kind=ObjectKind.SYSTEM)
Projection = Callable[[Sequence[Row], VisibleRows], list[Record]]


def projection(shape: Shape) -> Projection:
    """Return a function that makes records of this shape. Child lists stay None, for subqueries to fill."""
    sobject, keys = shape.sobject, tuple(shape.items)
    blanks = [item.blank if isinstance(item, Field) else None for item in shape.items.values()]
    computed = [
        (key, _reader(sobject, item))
        for key, item in shape.items.items()
        if isinstance(item, Parent | Path)
        or (isinstance(item, Field) and (item.any_type or not item.is_stored))
    ]
    fields = {key: item for key, item in shape.items.items() if isinstance(item, Field)}
    long_texts = [key for key, field in fields.items() if field.is_stored and is_long(field)]
    pairs = list(zip(keys, blanks, strict=True))

    def project(rows: Sequence[Row], visible: VisibleRows) -> list[Record]:
        records = [
            Record(sobject, {key: row.get(key, absent) for key, absent in pairs}, True) for row in rows
        ]
        for key, read in computed:
            fill(records, key, read(rows, visible))
        if long_texts:
            give_own_copies(records, long_texts)
        return records

    return project


def fill(records: Sequence[Record], key: str, values: Sequence[object]) -> None:
    for record, value in zip(records, values, strict=True):
        dict.__setitem__(record, key, value)


def aggregate_records(plan: Plan, results: list[tuple[Any, ...]], visible: VisibleRows) -> list[Record]:
    terms = plan.outputs.values()
    records = [
        Record(AGGREGATE_RESULT, zip(plan.outputs, map(_aggregate_value, terms, result), strict=True), True)
        for result in results
    ]
    for key, term in plan.outputs.items():
        if term.is_formatted:
            converter = Converter(visible.store, visible.user)
            fill(records, key, [converter.formatted_aggregate(term.result, each[key]) for each in records])
    return records


def _aggregate_value(term: Term, value: object) -> object:
    if isinstance(value, Decimal):
        return with_scale(value, term.path.field.scale)
    return value.astimezone(UTC) if isinstance(value, datetime) else value


def _reader(sobject: SObjectType, item: Field | Path | Parent) -> Reader:
    if isinstance(item, Field):
        return history_reader(sobject, item) if item.any_type else field_reader(sobject, item)
    return path_reader(item, Form.VALUE) if isinstance(item, Path) else _parent_reader(item)


def _parent_reader(parent: Parent) -> Reader:
    lookup, project = parent.lookup, projection(parent.shape)
    by_type = {name: projection(shape) for name, shape in parent.by_type.items()}

    def read(rows: Sequence[Row], visible: VisibleRows) -> list[Record | None]:
        parents = visible.parents(lookup, rows)
        records = iter(project([row for row in parents if row], visible))
        return [next(records) if row else None for row in parents]

    def read_by_type(row: Row, visible: VisibleRows) -> Record | None:
        sobject = visible.type_of(row.get(lookup.name))
        if sobject and sobject.name in by_type:
            found = visible.rows(sobject, [row[lookup.name]])
            return by_type[sobject.name](found, visible)[0] if found[0] else None
        return read([row], visible)[0] if parent.shape.items else None

    return (lambda rows, visible: [read_by_type(row, visible) for row in rows]) if by_type else read
