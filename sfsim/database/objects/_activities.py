"""What tasks and events have in common."""

from collections.abc import Sequence

from sfsim.database.calculated.activities import follow_activities
from sfsim.database.database import Database
from sfsim.database.objects._common import changed, integrity_error, is_set
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.objects import ACTIVITIES
from sfsim.store.store import Store
from sfsim.store.table import Row


def activity_account(row: Row, old: Row, store: Store) -> Row:
    """Derive AccountId.

    Documented: from WhatId if that is an account or a child of one, and else from WhoId.
    """
    what_id = row.get("WhatId", "")
    what = store.schema.of_id(what_id)
    if what and what.name == "Account":
        return {"AccountId": what_id}
    if what and what.name in ("Opportunity", "Contract"):
        return {"AccountId": store.find(what_id).get("AccountId")}
    for lookup in what.lookups if what else ():
        if lookup.master_detail and lookup.reference_to == ("Account",):
            return {"AccountId": store.find(what_id).get(lookup.name)}
    return {"AccountId": store.find(row.get("WhoId")).get("AccountId")}


def check_links(db: Database, row: Row, old: Row) -> RowError | None:
    if "WhatId" not in row or not (is_set(row, old, "WhatId") or is_set(row, old, "WhoId")):
        return None
    what = db.schema.of_id(row["WhatId"])
    if what and not what.has_activities:
        return integrity_error(f"Related To ID: id value of incorrect type: {row['WhatId']}", "WhatId")
    if row.get("WhoId", "").startswith(db.schema["Lead"].key_prefix):
        return integrity_error("cannot specify whatID with lead whoID", "WhatId")
    return None


def _has_parents(store: Store, row: Row, *lookups: str) -> bool:
    """Whether the parents are in the org.

    If an export left them out, the values derived from them are kept.
    """
    return all(store.find(row[name]) for name in lookups if name in row)


def follow_activity(sobject: str, txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    """Update the related records.

    An undeleted activity's parent may have moved to another account meanwhile.
    """
    store, settled = txn.db.store, []
    for old, new in row_changes:
        if old.get("IsDeleted") and _has_parents(store, new, "WhatId", "WhoId"):
            settled.append((old, store.table(sobject).change(new["Id"], **activity_account(new, new, store))))
        else:
            settled.append((old, new))
    follow_activities(txn.db, txn.user_id, settled)


def move_activities(txn: Transaction, row_changes: Sequence[RowChange], link: str) -> None:
    """Give the activities of records that changed account the new AccountId."""
    store, moved = txn.db.store, []
    for record in changed(row_changes, "AccountId"):
        for table in filter(len, map(store.table, ACTIVITIES)):
            for row in table.where(link, record["Id"]):
                moved.append((row, table.change(row["Id"], **activity_account(row, row, store))))
    if moved:
        follow_activities(txn.db, txn.user_id, moved)


ACTIVITY_ACCOUNT = (("WhatId", "WhoId"), activity_account)
