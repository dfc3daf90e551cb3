"""Records that name the root of their hierarchy, such as assets and work orders."""

from collections.abc import Sequence
from dataclasses import dataclass

from sfsim.database.objects._common import changed
from sfsim.database.row_behaviour import Derivation
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row


@dataclass(frozen=True)
class Hierarchy:
    sobject: str
    parent_field: str
    level_field: str = ""

    @property
    def root_field(self) -> str:
        return f"Root{self.sobject}Id"

    @property
    def derivation(self) -> tuple[tuple[str, ...], Derivation]:
        return ("Id", self.parent_field), lambda row, old, store: self._place(store, row)

    def _place(self, store: Store, row: Row) -> Row:
        """Documented: a record without a parent is its own root, at level 1."""
        parent_id = row.get(self.parent_field)
        parent = store.find(parent_id)
        values: Row = {self.root_field: parent.get(self.root_field) or parent_id or row.get("Id")}
        if self.level_field:
            values[self.level_field] = parent.get(self.level_field, 1) + 1 if parent_id else 1
        return values

    def follow(self, txn: Transaction, row_changes: Sequence[RowChange]) -> None:
        """Update the root and level of each reparented record and its descendants."""
        store = txn.db.store
        table = store.table(self.sobject)
        for moved in changed(row_changes, self.parent_field):
            family, seen = [table[moved["Id"]]], {moved["Id"]}
            for row in family:
                table.change(row["Id"], **self._place(store, row))
                children = [
                    each for each in table.where(self.parent_field, row["Id"]) if each["Id"] not in seen
                ]
                seen.update(each["Id"] for each in children)  # Loaded data can hold a circle.
                family += children
