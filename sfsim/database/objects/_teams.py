"""What account, opportunity and case teams have in common: each member has a share whose cause is Team."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sfsim.database.access.sharing import Level, default_level
from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.dml.checks import inactive_user
from sfsim.database.objects._common import each_generated, twin
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.shares import share_names
from sfsim.store.store import Store
from sfsim.store.table import Row

_ALREADY_MEMBER = RowError("DUPLICATE_VALUE", "This member is already on the team.")  # assumed


def own_levels(store: Store, member: Row) -> Row:
    return {name: level for name, level in member.items() if name.endswith("AccessLevel")}


@dataclass(frozen=True)
class Team:
    member_object: str
    parent: str
    parent_field: str
    user_field: str = "UserId"
    # The access levels of a member's share; with none, there is no share.
    levels: Callable[[Store, Row], Row] = own_levels
    insert_updates: bool = True  # whether adding a member again changes the row that is there

    @property
    def behaviour(self) -> Behaviour:
        return Behaviour(
            before_store=self._before_store,
            follow=self._follow,
            in_merge=lambda store, row, old: None if self._member(store, row) else row,
            complete_generated=each_generated(self._complete_generated, unless=self._member),
            skips_recycle_bin=True,
        )

    def _member(self, store: Store, row: Row) -> Row | None:
        return twin(store, self.member_object, row, self.parent_field, self.user_field)

    def _before_store(self, txn: Transaction, change: Change) -> None:
        store, row = txn.db.store, change.new
        if not change.old:
            change.fail_if(inactive_user(store, row[self.user_field]))
            if member := self._member(store, row):
                change.fail_if(None if self.insert_updates else _ALREADY_MEMBER)
                row.update(member | row)
        self._fill_in(store, row)

    def _fill_in(self, store: Store, row: Row) -> None:
        """Fill in the member's name and access levels. Missing levels take the org-wide defaults."""
        fields, user = store.schema[self.member_object].by_name, store.find(row[self.user_field])
        row.update({name: user[name] for name in ("Name", "Title") if name in fields and name in user})
        for name in (name for name in fields if name.endswith("AccessLevel")):
            sobject = store.schema[name.removesuffix("AccessLevel")]
            lowest = Level.READ if sobject.name == self.parent else Level.NONE
            row.setdefault(name, max(default_level(sobject), lowest).name.title())

    def _follow(self, txn: Transaction, row_changes: Sequence[RowChange]) -> None:
        store = txn.db.store
        for old, new in row_changes:
            for row in filter(None, (old, new)):
                # Otherwise its shares were deleted with it.
                if row[self.parent_field] in store.table(self.parent):
                    self._share(txn.db, row, self._member(store, row))
                    if not new:
                        store.bin(self.member_object).remove(old["Id"])

    def _share(self, db: Database, row: Row, member: Row | None) -> None:
        """Create, update or remove the Team share of the user that `row` names, to match `member`."""
        name, record_field, _ = share_names(db.schema[self.parent])
        key = {
            record_field: row[self.parent_field],
            "UserOrGroupId": row[self.user_field],
            "RowCause": "Team",
        }
        earlier = twin(db.store, name, key, *key)
        is_user = row[self.user_field] in db.store.table("User")
        if member and is_user and (levels := self.levels(db.store, member)):
            db.writer(name, db.admin_id).add(Id=earlier and earlier["Id"], **key, **levels)
        elif earlier:
            db.store.table(name).remove(earlier["Id"])

    def _complete_generated(self, db: Database, row: Row) -> None:
        self._fill_in(db.store, row)
        self._share(db, row, row)
