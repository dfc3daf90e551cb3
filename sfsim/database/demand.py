"""What a query asks of an object whose rows are made on demand, such as FieldDefinition.

Such an object has too many rows to keep. It makes those that the query's filter could match, and the query
then runs on them as on any others.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any

from sqlglot import exp

from sfsim.schema.ids import to_id
from sfsim.store.store import Store

Filters = Mapping[str, Collection[Any]]


@dataclass(frozen=True, slots=True)
class RowRequest:
    store: Store
    now: datetime
    # Maps a path, such as EntityDefinition.DurableId, to the values that a matching row can have there. Text
    # may be in any letter case.
    filters: Filters

    def values(self, *paths: str) -> list[Any] | None:
        """Return the values for the first of these paths that the query filters on, or None."""
        path = next((each for each in paths if each in self.filters), None)
        return None if path is None else sorted(filter(None, self.filters[path]))


def filters_of(test: exp.Expr | None, parameters: Mapping[str, Any]) -> dict[str, set[Any]]:
    if isinstance(test, exp.And | exp.Or):
        left, right = (filters_of(side, parameters) for side in (test.this, test.expression))
        if isinstance(test, exp.And):
            return left | right
        return {path: left[path] | right[path] for path in left.keys() & right.keys()}
    return {test.this.name: parameters[test.expression.name]} if isinstance(test, exp.In) else {}


def made_id(prefix: str, name: str) -> str:
    """Make an Id from a hash of the name, so that it is the same in every run."""
    return str(to_id(prefix + sha256(name.encode()).hexdigest()[:12]))
