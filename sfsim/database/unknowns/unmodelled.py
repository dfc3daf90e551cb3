"""What Salesforce itself does or checks on some saves of standard objects, and sfsim does not.

Work that the platform would do stops the run. A check that it might fail is listed as assumed to pass.
"""

from collections.abc import Callable
from typing import NamedTuple

from sfsim.database.objects._status_categories import is_activated, will_be_activated
from sfsim.schema.unknowns import Unknown, assumed
from sfsim.store.lazy_row import differing_fields
from sfsim.store.store import Store
from sfsim.store.table import Row

_SET_BY_ACTIVATION = {"Status", "StatusCode", "ActivatedDate", "ActivatedById"}


class Unmodelled(NamedTuple):
    unknown: Unknown
    applies: Callable[[Store, Row, Row], object]  # takes the new row and the old, which an insert lacks


def _built_in(name: str, detail: str) -> Unknown:
    return Unknown("built-in automation", name, detail=detail)


def _starts_series(store: Store, row: Row, old: Row) -> object:
    return not old and (row.get("IsRecurrence") or row.get("Recurrence2PatternText"))


def _enters_process(store: Store, row: Row, old: Row) -> object:
    entitlement_id = row.get("EntitlementId")
    return entitlement_id != old.get("EntitlementId") and store.find(entitlement_id).get("SlaProcessId")


def _has_default_schedule(store: Store, row: Row, old: Row) -> object:
    product = store.find(row.get("Product2Id") or store.find(row.get("PricebookEntryId")).get("Product2Id"))
    return not old and any(
        product.get(f"CanUse{kind}Schedule") and product.get(f"{kind}ScheduleType")
        for kind in ("Quantity", "Revenue")
    )


def _activates_with_changes(store: Store, row: Row, old: Row) -> object:
    if not old or is_activated(old):
        return False
    sobject = "Order" if old["Id"] in store.table("Order") else "Contract"
    changed = set(differing_fields(old, row))
    return changed - _SET_BY_ACTIVATION and will_be_activated(store, sobject, row, old)


_SERIES = Unmodelled(
    _built_in("RecurringActivities", "it makes a record for each occurrence, with its triggers"),
    _starts_series,
)
_PROCESS = Unmodelled(
    _built_in("EntitlementProcesses", "it adds milestones, and runs their actions"), _enters_process
)
_ACTIVATION = Unmodelled(
    assumed(
        "success",
        "of an activation that changes other fields too",
        fix="Salesforce's guide allows it to change only Status, so try it in a sandbox",
    ),
    _activates_with_changes,
)

UNMODELLED: dict[str, tuple[Unmodelled, ...]] = {
    "Task": (_SERIES,),
    "Event": (_SERIES,),
    "Case": (_PROCESS,),
    "WorkOrder": (_PROCESS,),
    "OpportunityLineItem": (
        Unmodelled(
            _built_in("ProductSchedules", "it splits the line by its product's default schedule"),
            _has_default_schedule,
        ),
    ),
    "Order": (
        _ACTIVATION,
        Unmodelled(
            _built_in("ReductionOrders", "it ties the order to the one that it reduces"),
            lambda store, row, old: row.get("IsReductionOrder") and not old,
        ),
    ),
    "Contract": (_ACTIVATION,),
    "User": (
        Unmodelled(
            assumed(
                "success",
                "of deactivating a user",
                fix="Salesforce refuses if Setup names the user, such as a default owner of leads or cases",
            ),
            lambda store, row, old: old.get("IsActive") and not row.get("IsActive"),
        ),
    ),
}
