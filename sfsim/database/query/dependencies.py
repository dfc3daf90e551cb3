"""What a query's computed columns (formula fields and parents' fields) depend on.

DuckDB's copy of a table can then hold those columns too, and refresh only the rows that a change affects.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from sfsim.database.query.changes import Changes
from sfsim.database.query.reading import VisibleRows
from sfsim.database.query.sharing_inputs import SharingInputs
from sfsim.formulas import Formula, Route, formula_of
from sfsim.schema.catalog import Schema
from sfsim.schema.features import CURRENCY, Feature
from sfsim.schema.fields import FieldType
from sfsim.soql.plan import Path


class Dependencies:
    def __init__(self, paths: Iterable[Path], schema: Schema) -> None:
        paths = list(paths)
        lookups = [lookup for path in paths for lookup in path.lookups]
        self._formulas = [formula for path in paths if (formula := formula_at(path, schema))]
        self.reads_time = any(formula.reads_time for formula in self._formulas)
        # A lookup to any object has a thousand possible parents, which is too many to follow.
        self.are_known = all(each.type is FieldType.LOOKUP and not each.to_any_object for each in lookups)
        if not self.are_known:
            paths = []
        # The lookups that the query itself follows, each with the object that they lead to. Sharing applies
        # to these parents, but not to those that a formula reads.
        self.parents = {
            (route[:level], route[level][0])
            for path in paths
            for route in _own_routes(path, schema)
            for level in range(1, len(route))
        }
        # The fields that are read, by the lookups that lead to them and their object.
        self._fields: dict[tuple[Route, str], set[str]] = {}
        currency = [CURRENCY] if Feature.MULTI_CURRENCY in schema.features else []
        for route in (route for path in paths for route in _routes(path, schema)):
            for level, (sobject, field) in enumerate(route):
                self._fields.setdefault((route[:level], sobject), set(currency)).add(field)

    def definition(self, visible: VisibleRows) -> object:
        """Return a value whose change invalidates the columns of every row."""
        store = visible.store
        constants = [visible.formulas().constants(formula) for formula in self._formulas]
        rates = store.table("CurrencyType").version if store.schema.features else 0
        return store.schema, constants, rates, self.reads_time and visible.today

    def own_fields(self, sobject: str) -> set[str]:
        return self._fields.get(((), sobject), set())

    def stale(self, changes: Changes, sharing: Mapping[str, SharingInputs]) -> set[str]:
        """The Ids of the rows whose parents have changed. `sharing` has the parents that may be hidden."""
        changed = [(way, changes.ids(name, fields)) for (way, name), fields in self._fields.items() if way]
        changed += [(way, sharing[name].stale(changes)) for way, name in self.parents if name in sharing]
        stale: set[str] = set()
        for way, ids in changed:
            for sobject, lookup in reversed(way):
                ids = changes.children(sobject, lookup, ids)
            stale |= ids
        return stale


def formula_at(path: Path, schema: Schema) -> Formula | None:
    return formula_of(schema, path.objects[-1].name, path.field.name) if path.field.formula else None


def _own_routes(path: Path, schema: Schema) -> Iterator[Route]:
    """Yield the path's routes. A polymorphic lookup has one for each object that it can point at."""
    fields = [field.name for field in (*path.lookups, path.field)]
    parents = [filter(schema.get, schema.targets(lookup)) for lookup in path.lookups]
    for objects in product([path.objects[0].name], *parents):
        yield tuple(zip(objects, fields, strict=True))


def _routes(path: Path, schema: Schema) -> Iterator[Route]:
    """Yield the path's routes, and those that continue through its formula."""
    formula = formula_at(path, schema)
    for route in _own_routes(path, schema):
        yield route
        yield from (route[:-1] + onward for onward in (formula.routes if formula else ()))
