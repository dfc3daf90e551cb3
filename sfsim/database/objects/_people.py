"""What contacts, leads, users and individuals have in common: names and bounced email."""

from collections.abc import Sequence

from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row

_NAME_PARTS = ("FirstName", "MiddleName", "LastName", "Suffix")
BOUNCE = ("EmailBouncedDate", "EmailBouncedReason")


def _full_name(row: Row, old: Row, store: Store) -> Row:
    return {"Name": " ".join(filter(None, map(row.get, _NAME_PARTS))) or None}


def has_bounced(row: Row) -> bool:
    return any(name in row for name in BOUNCE)


def end_bounces(sobject: str, txn: Transaction, row_changes: Sequence[RowChange], **flag: bool) -> None:
    """Documented: a bounce holds until the address is changed."""
    for old, new in row_changes:
        if has_bounced(old) and has_bounced(new) and old.get("Email") != new.get("Email"):
            txn.db.store.table(sobject).change(new["Id"], **dict.fromkeys(BOUNCE), **flag)


FULL_NAME = (_NAME_PARTS, _full_name)
