"""What follows a write: side effects on other rows, and saves of parents whose summaries change."""

from collections.abc import Callable, Mapping

from sfsim.database.behaviour import behaviour_of
from sfsim.database.dml.change import Change
from sfsim.database.rows import RowChange
from sfsim.database.summaries import RollUp
from sfsim.database.transaction import Transaction
from sfsim.schema.objects import SObjectType
from sfsim.store.table import Row

UpdateParents = Callable[[Transaction, str, Mapping[str, Row]], list[Change]]


class RowChanges:
    """Collects the rows that one save has written, if they have side effects or feed a roll-up summary."""

    def __init__(self, txn: Transaction, *, has_effects: bool = True) -> None:
        self._txn = txn
        self._has_effects = has_effects
        self.restored: dict[str, SObjectType] = {}  # undeleted rows, whose summaries are counted afresh
        self._concerns: dict[str, tuple[bool, bool]] = {}
        self._with_effect: dict[str, list[RowChange]] = {}
        self._summarized: dict[str, tuple[int, list[RowChange], list[Change]]] = {}

    def concern(self, sobject: SObjectType) -> bool:
        """Whether changes to this object's rows need to be collected."""
        return any(self._concerns_of(sobject))

    def _concerns_of(self, sobject: SObjectType) -> tuple[bool, bool]:
        """Return whether the object has a `follow` hook, and whether a parent summarizes its rows."""
        if sobject.name not in self._concerns:
            is_followed = self._has_effects and behaviour_of(sobject).follow is not None
            is_summarized = bool(self._txn.db.schema.summaries(sobject) or self._master_with_totals(sobject))
            self._concerns[sobject.name] = is_followed, is_summarized
        return self._concerns[sobject.name]

    def add(self, sobject: SObjectType, old: Row, new: Row, cause: Change) -> None:
        """Call this just after the row is written. `old` may be from the Recycle Bin."""
        name = sobject.name
        is_followed, is_summarized = self._concerns_of(sobject)
        if is_followed:
            self._with_effect.setdefault(name, []).append((old, new))
        if is_summarized:
            if name not in self._summarized:
                self._summarized[name] = self._txn.db.store.table(name).version - 1, [], []
            _, row_changes, causes = self._summarized[name]
            row_changes.append(({} if old.get("IsDeleted") else old, new))
            causes.append(cause)

    def rewrite(self, sobject: SObjectType, old: Row, new: Row, cause: Change) -> None:
        """Store a row that the platform changes as a side effect. Its triggers do not fire."""
        db = self._txn.db
        row = new | db.writer(sobject, self._txn.user_id).modified
        db.store.table(sobject.name).put(row["Id"], row)
        self.add(sobject, old, row, cause)

    def take_effect(self) -> None:
        for name, row_changes in self._with_effect.items():
            if follow := behaviour_of(self._txn.db.schema[name]).follow:
                follow(self._txn, row_changes)

    def roll_up(self, update: UpdateParents) -> None:
        """Update the parents' summaries. If a parent cannot be saved, the children that changed it fail."""
        db = self._txn.db
        for name, (version, row_changes, causes) in self._summarized.items():
            child = db.schema[name]
            summaries = {parent.name: fields for parent, fields in db.schema.summaries(child)}
            if master := self._master_with_totals(child):
                summaries.setdefault(master, [])
            for parent_name, fields in summaries.items():
                parent = db.schema[parent_name]
                roll_ups = [RollUp(db, parent, field) for field in fields]
                values = self._new_summaries(parent, roll_ups, row_changes, version)
                if parent_name == master and (master_values := behaviour_of(child).master_values):
                    for key, totals in master_values(self._txn, row_changes).items():
                        values.setdefault(key, {}).update(totals)
                changes = update(self._txn, parent_name, values)
                if errors := {change.id: change.errors for change in changes if change.errors}:
                    lookups = [*child.masters, *(each.foreign_key for each in roll_ups)]
                    for move, cause in zip(row_changes, causes, strict=True):
                        for parent_id in (row.get(lookup) for row in move for lookup in lookups):
                            cause.errors = cause.errors or errors.get(parent_id, ())

    def _master_with_totals(self, child: SObjectType) -> str | None:
        """Return the master object whose standard fields total these rows, if there is one."""
        if self._has_effects and behaviour_of(child).master_values:
            return child.by_name[child.masters[0]].reference_to[0]
        return None

    def _new_summaries(
        self, parent: SObjectType, roll_ups: list[RollUp], row_changes: list[RowChange], version: int
    ) -> dict[str, Row]:
        rows = self._txn.db.store.table(parent.name)
        values: dict[str, Row] = {}
        for roll_up in roll_ups:
            name = roll_up.field.name
            for key, value in roll_up.moved(row_changes, version).items():
                if value != rows[key].get(name) and key not in self.restored:
                    values.setdefault(key, {})[name] = value
        return values
