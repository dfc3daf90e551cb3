"""The lookups through which a delete can reach other rows."""

from collections.abc import Sequence
from functools import lru_cache

from sfsim.schema.catalog import Child, Schema
from sfsim.store.store import Area, Store


def children_with_rows(store: Store, parent: str, areas: Sequence[Area] = (Area.LIVE,)) -> list[Child]:
    """List the child lookups whose objects have rows, by area and then by name, each once."""
    found: dict[tuple[str, str], Child] = {}
    for area in areas:
        tables = store.tables_of(area)
        for child in _children_among(store.schema, parent, tuple(tables)):
            if len(tables[child.object_name]):
                found[child.object_name, child.field_name] = child
    return list(found.values())


@lru_cache(maxsize=128)
def _children_among(schema: Schema, parent: str, names: tuple[str, ...]) -> list[Child]:
    """Cached by table names, which seldom change although rows come and go with every save."""
    return schema.children_among(schema[parent], filter(None, map(schema.get, sorted(names))))
