"""An asset needs an account or a contact. It shows its product, its root and its level in the hierarchy."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.objects._common import integrity_error, is_set
from sfsim.database.objects._generated_accounts import with_accounts
from sfsim.database.objects._hierarchies import Hierarchy
from sfsim.database.objects.product2 import shown_from_product
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.store.table import Row

_HIERARCHY = Hierarchy("Asset", "ParentId", "AssetLevel")
_HIERARCHY_MAX = 10_000
_HOLDERS = ("AccountId", "ContactId")


def _has_holder(db: Database, row: Row, old: Row) -> RowError | None:
    if row.keys().isdisjoint(_HOLDERS) and not (old and old.keys().isdisjoint(_HOLDERS)):
        return RowError(
            "FIELD_INTEGRITY_EXCEPTION", "Every asset needs an account, a contact, or both.", _HOLDERS
        )
    return None


def _check_size(txn: Transaction, change: Change) -> None:
    """Limit the size of a hierarchy. The number is documented, and the message is assumed."""
    if is_set(change.new, change.old, "ParentId"):
        root_id = txn.db.store.find(change.new["ParentId"]).get("RootAssetId")
        size = len(txn.db.store.table("Asset").finder("RootAssetId")(root_id))
        if size >= _HIERARCHY_MAX and root_id != change.old.get("RootAssetId"):
            change.fail(
                integrity_error(f"An asset hierarchy can hold {_HIERARCHY_MAX:,} assets.", "ParentId")
            )


BEHAVIOUR = Behaviour(
    derivations=[shown_from_product("Asset"), _HIERARCHY.derivation],
    rules=(_has_holder,),
    before_store=_check_size,
    follow=_HIERARCHY.follow,
    complete_generated=with_accounts,
)
