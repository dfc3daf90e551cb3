"""Narrowing a query to the rows that an index gives for one of its tests."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from functools import partial
from typing import Any

from sqlglot import exp

from sfsim.database.query.fast_path import Parameters
from sfsim.database.query.reading import VisibleRows
from sfsim.schema.fields import ID_TYPES, Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.soql.plan import Path, Plan, conjuncts
from sfsim.store.table import Row, Table

Key = tuple[Path, Collection[Any] | None]  # None while a semi-join's values are unknown
Search = Callable[[VisibleRows, Parameters, float], list[Row] | None]  # returns the same as `candidates`
# Returns the field's values that may pass a test.
_Picker = Callable[[Table, Field, Any, float], set[Any] | None]
_FEW_ROWS_PER_VALUE = 8
_FEW_VALUES = 100
_UNINDEXED = (FieldType.CHECKBOX, FieldType.MULTI_PICKLIST)


def keys_of(plan: Plan) -> list[tuple[Path, str]]:
    """The paths that could narrow the plan, with their parameters, the most promising first."""
    tests = [node for node in conjuncts(plan.where) if isinstance(node, exp.In)]
    terms = [(plan.terms[test.this.name], test.expression.name) for test in tests]
    keys = [(term.path, name) for term, name in terms if not term.function and _is_indexed(term.path)]
    return sorted(keys, key=lambda key: _promise(key[0]), reverse=True)


def searches_of(plan: Plan) -> list[Search]:
    """List the other ways to use an index: an OR of keys, an excluded status, or a recent time."""
    tests = [node for node in conjuncts(plan.where) if not isinstance(node, exp.In)]
    return [search for test in tests if (search := _search(plan, test))]


def candidates(visible: VisibleRows, keys: Iterable[Key], most: float) -> list[Row] | None:
    """Return a superset of the matching rows, or None if no key narrows them to `most` or fewer."""
    best = None
    for path, values in keys:
        if values is None or None in values:  # indexes leave nulls out
            continue
        rows = _find(visible, path.objects[-1], path.field, values, most)
        for level in reversed(range(len(path.lookups))):
            if rows is not None:
                rows = _find(
                    visible, path.objects[level], path.lookups[level], [row["Id"] for row in rows], most
                )
        if rows is not None:
            if len(rows) <= _FEW_ROWS_PER_VALUE * len(values):
                return rows
            best, most = rows, len(rows)
    return best


def _find(
    visible: VisibleRows, sobject: SObjectType, field: Field, values: Collection[Any], most: float
) -> list[Row] | None:
    found: list[Row] = []
    for table in visible.tables(sobject):
        if field.name == "Id":
            found += filter(None, map(table.get, values))
            continue
        index = table.index(field.name, folded=field.ignores_case)
        if len(table) > most and len(found) + sum(map(index.count, values)) > most:
            return None
        for keys in filter(None, map(index.find, values)):
            found += map(table.__getitem__, keys)
    return found


def _search(plan: Plan, node: exp.Expr) -> Search | None:
    if isinstance(node, exp.And):
        return _search(plan, node.this) or _search(plan, node.expression)
    if isinstance(node, exp.Or):
        left, right = _search(plan, node.this), _search(plan, node.expression)
        return left and right and partial(_either, left, right)
    test = node.this if isinstance(node, exp.Not) else node
    if not isinstance(test, exp.In | exp.GT | exp.GTE):
        return None
    term = plan.terms[test.this.name]
    pick = _picker(node, term.path) if not term.function and _is_indexed(term.path) else None
    return pick and partial(_picked, pick, term.path, test.expression.name)


def _picker(node: exp.Expr, path: Path) -> _Picker | None:
    """Choose how an index serves a test. Indexes slow every save, so only polling jobs' tests get one."""
    field = path.field
    if isinstance(node, exp.In):
        return lambda table, field, values, most: values
    if isinstance(node, exp.Not):
        is_status = field.type is FieldType.PICKLIST or (field.type is FieldType.TEXT and field.required)
        return _other_values if is_status and isinstance(node.this, exp.In) and not path.lookups else None
    return _later_values if field.type is FieldType.DATETIME else None


def _other_values(table: Table, field: Field, excluded: set[Any], most: float) -> set[Any] | None:
    if table.overlay is not None:  # Its whole index would have to be read to find the values in use.
        return None
    index = table.index(field.name, folded=field.ignores_case)
    if len(index.values) > len(excluded) + _FEW_VALUES:
        return None
    has_nulls = sum(len(index.find(value)) for value in index.values) < len(table)
    return {*index.values, *([None] if has_nulls else [])} - excluded


def _later_values(table: Table, field: Field, bound: datetime, most: float) -> set[Any] | None:
    return table.index(field.name).values_from(bound, most)


def _picked(
    pick: _Picker, path: Path, name: str, visible: VisibleRows, parameters: Parameters, most: float
) -> list[Row] | None:
    values: set[Any] = set()
    for table in visible.tables(path.objects[-1]):
        picked = None if parameters[name] is None else pick(table, path.field, parameters[name], most)
        if picked is None:
            return None
        values |= picked
    return candidates(visible, [(path, values)], most)


def _either(
    left: Search, right: Search, visible: VisibleRows, parameters: Parameters, most: float
) -> list[Row] | None:
    rows: dict[str, Row] = {}
    for search in (left, right):
        found = search(visible, parameters, most - len(rows))
        if found is None:
            return None
        rows.update((row["Id"], row) for row in found)
    return list(rows.values())


def _is_indexed(path: Path) -> bool:
    """Whether an index can serve the path. That needs lookups that each point at a single object."""
    is_direct = all(lookup.type is FieldType.LOOKUP and not lookup.polymorphic for lookup in path.lookups)
    return is_direct and not path.conversions and path.field.is_stored and path.field.type not in _UNINDEXED


def _promise(path: Path) -> tuple[bool, ...]:
    field = path.field
    is_key = field.type in ID_TYPES or field.external_id
    return (
        not path.lookups,
        field.name == "Id",
        field.unique,
        is_key,
        field.type is not FieldType.PICKLIST,
    )
