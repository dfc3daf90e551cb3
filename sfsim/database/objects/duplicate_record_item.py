"""Its set's RecordCount counts it."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction

_SET = "DuplicateRecordSetId"


def _count(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    sets, items = txn.db.store.table("DuplicateRecordSet"), txn.db.store.table("DuplicateRecordItem")
    for set_id in sorted({row[_SET] for move in row_changes for row in move if row.get(_SET) in sets}):
        sets.change(set_id, RecordCount=len(items.finder(_SET)(set_id)))


BEHAVIOUR = Behaviour(follow=_count)
