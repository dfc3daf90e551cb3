"""Reading rows and field values as one user sees them. Every value that a query uses comes through here."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from sfsim.clock import Clock
from sfsim.database.access.permissions import RunningUser
from sfsim.database.access.sharing import visible_to
from sfsim.database.calculated.formulas import Formulas
from sfsim.database.demand import Filters, RowRequest
from sfsim.database.query.conversions import Converter
from sfsim.database.query.hidden import HiddenTally
from sfsim.database.row_behaviour import row_behaviour_of
from sfsim.schema.fields import Field, FieldType, component_keys
from sfsim.schema.objects import SObjectType
from sfsim.soql.keys import Form, key_function
from sfsim.soql.plan import Path
from sfsim.store.reached import Reached
from sfsim.store.store import Store
from sfsim.store.table import Row, Table


class VisibleRows:
    """The rows that one query can reach. A row that is out of reach reads as an empty one."""

    __slots__ = ("_hidden", "all_rows", "clock", "restrictions", "sharing", "store", "user", "views")

    def __init__(
        self,
        store: Store,
        clock: Clock,
        user: RunningUser,
        sharing: bool,
        all_rows: bool,
        hidden: dict[str, HiddenTally],
    ) -> None:
        self._hidden = hidden
        self.store = store
        self.clock = clock
        self.user = user
        self.sharing = sharing
        self.all_rows = all_rows
        # Both are by object name, and follow from the behaviour of the objects that the query reads.
        self.views: dict[str, Table] = {}
        self.restrictions: dict[str, Callable[[Row], bool]] = {}

    def unshared(self, all_rows: bool) -> "VisibleRows":
        visible = VisibleRows(self.store, self.clock, self.user, False, all_rows, self._hidden)
        visible.views = self.views
        return visible

    @property
    def today(self) -> date:
        return self.clock.stamp.astimezone(self.user.zone).date()

    @contextmanager
    def recording(self) -> Iterator[Callable[[], frozenset[object]]]:
        """Keep the block's hidden rows and assumptions out of the run's result.

        The yielded function returns those met since its last call: the objects' names, and the Unknowns.
        """
        kept = self._hidden, self.store.reached
        hidden: dict[str, HiddenTally] = {}
        reached = Reached()
        reached.now_ms = self.store.reached.now_ms

        def take_notes() -> frozenset[object]:
            notes = frozenset([*hidden, *reached.take()])
            hidden.clear()
            return notes

        self._hidden, self.store.reached = hidden, reached
        try:
            yield take_notes
        finally:
            self._hidden, self.store.reached = kept

    def formulas(self) -> Formulas:
        return Formulas(self.store, self.user, self.clock.stamp)

    def tables(self, sobject: SObjectType) -> tuple[Table, ...]:
        live = self.views[sobject.name] if sobject.name in self.views else self.store.table(sobject.name)
        return (live, self.store.bin(sobject.name)) if self.all_rows else (live,)

    def demand(self, sobject: SObjectType, filters: Filters) -> Table:
        """Make the rows of an on-demand object that the filters could match."""
        make = row_behaviour_of(sobject).rows_on_demand
        assert make
        table = self.views.setdefault(sobject.name, Table([]))
        for row in make(RowRequest(self.store, self.clock.stamp, filters)):
            table.write(row["Id"], {name: value for name, value in row.items() if value is not None})
        return table

    def sharing_test(self, sobject: SObjectType) -> Callable[[Row], bool] | None:
        if sobject.name in self.restrictions:  # a restriction takes the place of the sharing model
            return self.restrictions[sobject.name]
        return visible_to(self.store, self.user, sobject) if self.sharing else None

    def note_hidden(self, sobject: SObjectType, ids: Collection[str], count: int = 0) -> None:
        """Record rows that sharing hid from the query. With a `count`, the Ids are only examples."""
        if ids:
            self._hidden.setdefault(sobject.name, HiddenTally()).add(ids, count)

    def rows(self, sobject: SObjectType, ids: Sequence[Any]) -> list[Row]:
        """Return a row for each Id, which is empty if it is missing or hidden."""
        live, *deleted = self.tables(sobject)
        nothing: Row = {}
        get = live.get
        rows = [get(key, nothing) for key in ids]
        for table in deleted:
            rows = [row or table.get(key, nothing) for key, row in zip(ids, rows, strict=True)]
        if test := self.sharing_test(sobject):
            distinct = dict(zip(ids, rows, strict=True))
            hidden = {key for key, row in distinct.items() if row and not test(row)}
            self.note_hidden(sobject, hidden)
            rows = [nothing if key in hidden else row for key, row in zip(ids, rows, strict=True)]
        return rows

    def type_of(self, record_id: str | None) -> SObjectType | None:
        return self.store.schema.of_id(record_id) if record_id else None

    def parents(self, lookup: Field, rows: Sequence[Row]) -> list[Row]:
        """Return each row's parent. That of a polymorphic lookup is a row of the Name object."""
        ids = [row.get(lookup.name) for row in rows]
        if lookup.type is FieldType.TEXT:  # a relationship to a row such as an EntityDefinition
            made = self.demand(self.store.schema[lookup.reference_to[0]], {"DurableId": set(ids)})
            find = made.finder("DurableId", folded=True)
            ids = [name and next(iter(find(name)), None) for name in ids]
        if not lookup.polymorphic:
            return self.rows(self.store.schema[lookup.reference_to[0]], ids)
        names = {key: self._name_row(key) for key in set(ids)}
        return [names[key] for key in ids]

    def _name_row(self, record_id: str | None) -> Row:
        sobject = self.type_of(record_id)
        row = self.rows(sobject, [record_id])[0] if sobject else {}
        if not sobject or not row:
            return row
        is_queue = sobject.name == "Group" and row.get("Type") == "Queue"
        name = row.get("Name") or row.get("CaseNumber")
        return row | {"Name": name, "Type": "Queue" if is_queue else sobject.name}


Reader = Callable[[Sequence[Row], VisibleRows], list[Any]]  # a value for each row


def field_reader(sobject: SObjectType, field: Field) -> Reader:
    if field.formula:
        return lambda rows, visible: visible.formulas().values(sobject, field, rows)
    if not field.is_stored:
        return _compound_reader(field)
    name, default = field.name, field.blank
    return lambda rows, visible: [row.get(name, default) for row in rows]


def path_reader(path: Path, form: Form) -> Reader:
    read_field, key, lookups = (
        field_reader(path.objects[-1], path.field),
        key_function(path.field, form),
        path.lookups,
    )
    if path.conversions:
        read_field = _converting(read_field, path)
    if not lookups and not key:
        return read_field

    def read(rows: Sequence[Row], visible: VisibleRows) -> list[Any]:
        for lookup in lookups:
            rows = visible.parents(lookup, rows)
        values = read_field(rows, visible)
        return [value and key(value) for value in values] if key else values

    return read


def _converting(read: Reader, path: Path) -> Reader:
    return lambda rows, visible: Converter(visible.store, visible.user).values(
        path, read(rows, visible), rows
    )


def _compound_reader(field: Field) -> Reader:
    keys = component_keys(field)

    def compound(row: Row) -> dict[str, Any] | None:
        return None if row.keys().isdisjoint(keys) else {key: row.get(name) for name, key in keys.items()}

    return lambda rows, visible: list(map(compound, rows))
