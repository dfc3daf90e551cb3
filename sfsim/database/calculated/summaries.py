"""Working out roll-up summaries. A save costs what it changes, however many other children there are."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

from sfsim.database.calculated.formulas import Formulas
from sfsim.database.configuration.currencies import Currencies
from sfsim.database.database import Database
from sfsim.database.rows import RowChange
from sfsim.errors import Unsupported
from sfsim.schema.catalog import Schema
from sfsim.schema.criteria import holds, wanted_values
from sfsim.schema.features import CURRENCY
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.objects import SObjectType
from sfsim.schema.parts import Criterion
from sfsim.schema.values import with_scale
from sfsim.store.table import Row

_ONE = Decimal(1)


@dataclass
class _Rankings:
    """For each parent, a heap of its children's values, MIN or MAX first. It may hold stale ones too."""

    schema: Schema
    version: int  # the version of the children's table for which the heaps are valid
    heaps: dict[str, list[tuple[Any, str]]] = field(default_factory=dict)


class RollUp:
    def __init__(self, db: Database, parent: SObjectType, field: Field) -> None:
        assert field.summary
        self._parent = parent
        self.field = field
        self.foreign_key = field.summary.foreign_key
        self._db = db
        self._summary = field.summary
        self._children = db.store.table(field.summary.child)
        self._adds_up = field.summary.operation in ("count", "sum")
        has_currency = field.type is FieldType.CURRENCY and CURRENCY in parent.by_name
        self._currencies = Currencies(db.store) if has_currency else None

    def counted(self, parent_id: str) -> Any:
        """Work out a parent's value from all its children."""
        values = [value for _, value in self._shares(parent_id)]
        if self._adds_up:
            return self._stored(sum(values, Decimal(0)))
        return min(values, key=self._rank, default=None)

    def moved(self, row_changes: Sequence[RowChange], version: int) -> dict[str, Any]:
        """Return the live parents' new values.

        `version` is that of the children's table before the changes.
        """
        changes: dict[str, list[tuple[Any, Any, str]]] = {}
        for old, new in row_changes:
            before, after = ((row.get(self.foreign_key, ""), self._share(row)) for row in (old, new))
            if before != after:
                key = (old or new)["Id"]
                changes.setdefault(before[0], []).append((before[1], None, key))
                changes.setdefault(after[0], []).append((None, after[1], key))
        parents = self._db.store.table(self._parent.name)
        heaps = {} if self._adds_up else self._heaps(version, len(row_changes))
        values = {}
        for parent_id, entries in changes.items():
            for _, gained, key in entries if parent_id in heaps else ():
                if gained is not None:
                    heapq.heappush(heaps[parent_id], (self._rank(gained), key))
            if parent_id in parents:
                present = parents[parent_id].get(self.field.name)
                if self._currencies and self._currencies.are_several:  # rates may have changed since
                    values[parent_id] = self.counted(parent_id)
                elif self._adds_up:
                    total = sum(
                        ((gained or 0) - (lost or 0) for lost, gained, _ in entries), present or Decimal(0)
                    )
                    values[parent_id] = self._stored(Decimal(total))
                else:
                    values[parent_id] = self._extreme(parent_id, present, entries, heaps)
        return values

    def _stored(self, total: Decimal) -> Decimal | int:
        return int(total) if self.field.type is FieldType.INTEGER else with_scale(total, self.field.scale)

    def _extreme(
        self, parent_id: str, present: Any, entries: list[tuple[Any, Any, str]], heaps: dict[str, list[Any]]
    ) -> Any:
        rank = self._rank
        if present is None or all(lost is None or rank(lost) > rank(present) for lost, _, _ in entries):
            values = [present, *(self._share_of(key, parent_id) for _, _, key in entries)]
            return min((value for value in values if value is not None), key=rank, default=None)
        if parent_id not in heaps:
            heaps[parent_id] = sorted((rank(value), key) for key, value in self._shares(parent_id))
        heap = heaps[parent_id]
        while heap:
            value = self._share_of(heap[0][1], parent_id)
            if value is not None and rank(value) == heap[0][0]:
                return value
            heapq.heappop(heap)
        return None

    def _heaps(self, version: int, writes: int) -> dict[str, list[Any]]:
        """Return the cached heaps. Any write other than these, such as a rollback, discards them."""
        key, now = (self._parent.name, self.field.name), self._children.version
        known: _Rankings | None = self._db.rankings.get(key)
        if not known or (known.schema, known.version, now) != (self._db.schema, version, version + writes):
            known = self._db.rankings[key] = _Rankings(self._db.schema, now)
        known.version = now
        return known.heaps

    def _rank(self, value: Any) -> Any:
        if isinstance(value, date):
            value = value.timestamp() if isinstance(value, datetime) else value.toordinal()
        return -value if self._summary.operation == "max" else value

    def _shares(self, parent_id: str) -> Iterator[tuple[str, Any]]:
        rows = self._children
        for key in self._children.index(self.foreign_key).find(parent_id):
            if (value := self._share(rows[key])) is not None:
                yield key, value

    def _share_of(self, key: str, parent_id: str) -> Any:
        row = self._children.get(key, {})
        return self._share(row) if row.get(self.foreign_key) == parent_id else None

    def _share(self, row: Row) -> Any:
        """What a child adds to its parent's summary, or None."""
        if self.foreign_key not in row:
            return None
        for test in self._tests:
            if not test(row):
                return None
        value = self._value(row)
        if value is not None and self._currencies:
            parent = self._db.store.table(self._parent.name).get(row[self.foreign_key], {})
            source, target = map(self._currencies.of_record, (row, parent))
            if source != target:
                value = self._currencies.rounded(self._currencies.converted(value, source, target), target)
        return Decimal(value) if type(value) is int else value

    @cached_property
    def _value(self) -> Callable[[Row], Any]:
        return (lambda row: _ONE) if self._summary.operation == "count" else self._reader(self._summary.field)

    @cached_property
    def _tests(self) -> list[Callable[[Row], bool]]:
        return list(map(self._test, self._summary.criteria))

    def _test(self, criterion: Criterion) -> Callable[[Row], bool]:
        read = self._reader(criterion.field)
        if criterion.value_field:
            other = self._reader(criterion.value_field)
            return lambda row: holds(criterion, read(row), [other(row)])
        field = self._child_field(criterion.field)
        wanted = wanted_values(criterion, field)
        if field.name == "RecordTypeId":
            types = self._db.store.table("RecordType")
            names = [(key, name) for key in ("Name", "DeveloperName") for name in wanted if name]
            ids = [row["Id"] for key, name in names for row in types.where(key, name, folded=True)]
            is_wanted = {*ids, *(each for each in wanted if each is None)}.__contains__
            return lambda row: is_wanted(read(row)) == (criterion.operation == "equals")
        return lambda row: holds(criterion, read(row), wanted)

    def _child_field(self, name: str) -> Field:
        child = self._db.schema[self._summary.child]
        if found := child.field(name) or child.parent(name):
            return found
        title = f"{self._parent.name}.{self.field.name}"
        raise Unsupported(f"the roll-up summary {title} uses {child.name}.{name}, which sfsim lacks")

    def _reader(self, name: str) -> Callable[[Row], Any]:
        db, field = self._db, self._child_field(name)
        if field.formula:
            formulas = Formulas(db.store, db.user(db.admin_id), db.clock.stamp)
            child = db.schema[self._summary.child]
            return lambda row: formulas.values(child, field, [row])[0]
        return lambda row: row.get(field.name, field.blank)


def recount(db: Database, parent: SObjectType, fields: Iterable[Field], ids: Collection[str]) -> None:
    """Recalculate these summaries, without firing triggers or changing audit fields."""
    table = db.store.table(parent.name)
    for each in fields:
        roll_up = RollUp(db, parent, each)
        for key in ids:
            if (value := roll_up.counted(key)) != table[key].get(each.name):
                table.change(key, **{each.name: value})
