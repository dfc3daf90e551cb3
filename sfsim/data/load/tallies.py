"""Questions about all the values of a column. DuckDB answers for a large sheet, and Python for a list."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sfsim.data.load.staged import NUMBER, Staged, side_by_side, staged, translated
from sfsim.schema.fields import Field
from sfsim.schema.ids import OWN_MARK
from sfsim.schema.objects import ID, SObjectType
from sfsim.schema.values import fold
from sfsim.store.base import Base
from sfsim.store.store import Store

Tally = Iterable[tuple[Any, int, int]]  # each value, the number of its rows, and the first of them


def tally(values: Sequence[Any], without: Iterable[Base] = ()) -> Tally:
    """Counts the values except nulls, in the file's order. Ids of rows in `without` may be omitted."""
    if isinstance(values, Staged):
        return zip(*_tally_columns(values, without), strict=True)
    firsts = dict(zip(reversed(values), range(len(values) - 1, -1, -1), strict=True))
    return ((value, rows, firsts[value]) for value, rows in Counter(values).items() if value is not None)


def _tally_columns(values: Staged, without: Iterable[Base] = ()) -> tuple[Staged, Staged, Staged]:
    bases = list(without)
    rows = f"SELECT {values.sql} AS value, rowid AS place FROM {values.table.name}"
    others = "".join(f" ANTI JOIN {base.table} b{n} ON b{n}.Id = r.value" for n, base in enumerate(bases))
    table = values.table.another(
        f"SELECT r.value, count(*) AS uses, min(r.place) AS place FROM ({rows}) r{others}"
        " WHERE r.value IS NOT NULL GROUP BY r.value ORDER BY min(r.place)"
    )
    return table.column("value", values.field), table.column("uses", NUMBER), table.column("place", NUMBER)


def distinct(values: Sequence[Any]) -> Iterable[Any]:
    """The distinct values except nulls, in the file's order."""
    if isinstance(values, Staged):
        return _tally_columns(values)[0]
    return [value for value in dict.fromkeys(values) if value is not None]


def looked_up(values: Sequence[Any], find: Callable[[Any, int, int], str | None]) -> Sequence[str | None]:
    """An Id for each row. `find` is asked once for each entry of the tally."""
    if isinstance(values, Staged):
        columns = _tally_columns(values)
        return translated(values, columns[0], staged(values.table, ID, map(find, *columns)))
    ids = {value: find(value, rows, first) for value, rows, first in tally(values)}
    return list(map(ids.get, values))


def own_ids(ids: Sequence[str | None]) -> Iterable[str]:
    """The Ids that an sfsim org generated, or at least the highest of them for each object."""
    if isinstance(ids, Staged):
        rows = f"SELECT {ids.sql} AS id FROM {ids.table.name}"
        sql = f"SELECT max(id) FROM ({rows}) WHERE id LIKE '___{OWN_MARK}%' GROUP BY left(id, 3)"
        return [highest for (highest,) in ids.table.fetch(sql)]
    return filter(None, set(ids))


def count_repeats(ids: Sequence[str | None]) -> int:
    if isinstance(ids, Staged):
        sql = f"SELECT count(id) - count(DISTINCT id) FROM (SELECT {ids.sql} AS id FROM {ids.table.name})"
        return int(ids.table.fetch(sql)[0][0])
    different = len(set(filter(None, ids)))
    return 0 if different == len(ids) else len(ids) - ids.count(None) - different


def first_conflict(ids: Sequence[str | None], columns: list[Sequence[Any]]) -> tuple[int, int] | None:
    """The first row that has the Id of an earlier row but other values, and that earlier row."""
    if isinstance(ids, Staged):
        parts = [each for each in columns if isinstance(each, Staged)]
        content = f"hash({', '.join(each.sql for each in parts)}) AS content"
        rows = (
            f"SELECT {ids.sql} AS id, row_number() OVER () - 1 AS place, {content} FROM {side_by_side(parts)}"
        )
        firsts = "SELECT id, min(place) AS place, arg_min(content, place) AS content FROM r GROUP BY id"
        found = ids.table.fetch(
            f"WITH r AS MATERIALIZED ({rows}) SELECT r.place, f.place FROM r JOIN ({firsts}) f USING (id)"
            " WHERE r.content <> f.content ORDER BY r.place LIMIT 1"
        )
        return found[0] if found else None
    first: dict[str, int] = {}
    for row, record_id in enumerate(ids):
        earlier = first.setdefault(record_id, row) if record_id else row
        if earlier != row and any(values[row] != values[earlier] for values in columns):
            return row, earlier
    return None


def count_lacking(
    store: Store, sobject: SObjectType, ids: Sequence[str], field: Field, allowed: Sequence[str] | None
) -> tuple[int, int]:
    """How many of these live rows lack the field, or a value that is allowed, and the first such row."""
    if isinstance(ids, Staged):
        base = store.as_base(sobject, [field])
        stored = base.select({"Id": (ID, None), "value": (field, None)})
        test = "value IS NULL" if allowed is None else "value IS NULL OR NOT list_contains(?, value)"
        rows = f"SELECT {ids.sql} AS Id, rowid AS place FROM {ids.table.name}"
        sql = f"SELECT count(*), min(place) FROM ({rows}) JOIN ({stored}) USING (Id) WHERE {test}"
        with base.session() as connection:
            [(count, first)] = connection.execute(sql, [] if allowed is None else [list(allowed)]).fetchall()
        return count, first or 0
    lacking = [
        number
        for number, row in enumerate(map(store.table(sobject.name).get, ids))
        if row and (field.name not in row or (allowed is not None and row[field.name] not in allowed))
    ]
    return len(lacking), min(lacking, default=0)


def count_shared(store: Store, sobject: SObjectType, field: Field, values: Sequence[Any]) -> int:
    """How many of these values several live rows have."""
    if isinstance(values, Staged):
        base = store.as_base(sobject, [field])
        stored = base.select({"value": (field, fold if field.ignores_case else None)})
        with base.session() as connection:
            if not connection.execute(
                f"SELECT count(value) > count(DISTINCT value) FROM ({stored})"
            ).fetchall()[0][0]:
                return 0
    index = store.table(sobject.name).index(field.name, folded=field.ignores_case)
    return sum(len(index.find(value)) > 1 for value in distinct(values) if value)
