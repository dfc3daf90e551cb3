"""The status category, duration and root are derived, and totals follow the lines. No milestone runs."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.objects._field_work import DURATIONS, status_category, update_appointments
from sfsim.database.objects._hierarchies import Hierarchy
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.schema.unknowns import assumed

_HIERARCHY = Hierarchy("WorkOrder", "ParentWorkOrderId")
_NO_APPOINTMENT = assumed(
    "work type setting", "ShouldAutoCreateSvcAppt", "no appointment is created", "insert it in your own code"
)


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    _HIERARCHY.follow(txn, row_changes)
    update_appointments(txn, row_changes)
    work_types = (txn.db.store.find(new.get("WorkTypeId")) for old, new in row_changes if not old)
    if any(each.get("ShouldAutoCreateSvcAppt") for each in work_types):
        txn.reach(_NO_APPOINTMENT)


BEHAVIOUR = Behaviour(
    derivations=[status_category("WorkOrder"), *DURATIONS, _HIERARCHY.derivation], follow=_follow
)
