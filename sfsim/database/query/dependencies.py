"""What a query's computed columns, for formula fields and parents' fields, are worked out from.

DuckDB's copy of a table can then hold them too, and renew only the rows that a change reaches.
"""

from collections.abc import Iterator, Mapping
from itertools import product

from sfsim.database.query.reading import VisibleRows
from sfsim.schema.catalog import Schema
from sfsim.schema.features import CURRENCY, Feature
from sfsim.schema.fields import FieldType
from sfsim.schema.formulas import Formula, Route, formula_of
from sfsim.soql.plan import Path
from sfsim.store.store import Store


class Dependencies:
    def __init__(self, columns: Mapping[str, Path], schema: Schema) -> None:
        self.computed = sorted(name for name, path in columns.items() if not path.is_in_row)
        paths = [columns[name] for name in self.computed]
        lookups = [lookup for path in paths for lookup in path.lookups]
        self._formulas = [formula for path in paths if (formula := _formula(path, schema))]
        # A lookup to any object has a thousand possible parents, which is too many to follow.
        is_open = any(lookup.to_any_object for lookup in lookups)
        self.are_known = not is_open and all(lookup.type is FieldType.LOOKUP for lookup in lookups)
        self.are_known &= not any(formula.reads_time for formula in self._formulas)
        if is_open:
            paths, lookups = [], []
        self._parents = [
            parent for lookup in lookups for name in schema.targets(lookup) if (parent := schema.get(name))
        ]
        # To each field of a parent that is read. Its Id tells when the parent itself comes or goes.
        self._routes = {
            (*route[:level], (sobject, name))
            for path in paths
            for route in _routes(path, schema)
            for level, (sobject, field) in enumerate(route[1:], 1)
            for name in (field, "Id", *([CURRENCY] if Feature.MULTI_CURRENCY in schema.features else []))
        }

    def can_be_copied(self, visible: VisibleRows) -> bool:
        """Whether the copy, which knows no sharing, holds what this user would read."""
        return self.are_known and not visible.views and not any(map(visible.sharing_test, self._parents))

    def definition(self, visible: VisibleRows) -> object:
        """When this changes, every row's columns are void."""
        store, constants = (
            visible.store,
            [visible.formulas().constants(formula) for formula in self._formulas],
        )
        return store.schema, constants, store.table("CurrencyType").version if store.schema.features else 0

    def stale(self, store: Store, follower: str) -> set[str] | None:
        """The Ids of the rows whose parents have changed since this follower last asked. None for all."""
        changes = {
            (sobject, field): [
                each.changes(follower, field) for each in (store.table(sobject), store.bin(sobject))
            ]
            for sobject, field in {route[-1] for route in self._routes}
        }
        if any(None in each for each in changes.values()):
            return None
        stale: set[str] = set()
        for *lookups, end in self._routes:
            ids = {key for each in changes[end] for key in each or ()}
            for sobject, lookup in reversed(lookups):
                tables = store.table(sobject), store.bin(sobject)
                ids = {child for key in ids for table in tables for child in table.finder(lookup)(key)}
            stale |= ids
        return stale


def _formula(path: Path, schema: Schema) -> Formula | None:
    return formula_of(schema, path.objects[-1].name, path.field.name) if path.field.formula else None


def _routes(path: Path, schema: Schema) -> Iterator[Route]:
    """A polymorphic lookup gives one for each of its objects."""
    formula, fields = _formula(path, schema), [field.name for field in (*path.lookups, path.field)]
    parents = [filter(schema.get, schema.targets(lookup)) for lookup in path.lookups]
    for objects in product([path.objects[0].name], *parents):
        route = tuple(zip(objects, fields, strict=True))
        yield route
        yield from (route[:-1] + onward for onward in (formula.routes if formula else ()))
