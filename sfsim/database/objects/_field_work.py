"""What work orders, their line items and service appointments have in common."""

from collections.abc import Sequence
from decimal import Decimal

from sfsim.database.database import Database
from sfsim.database.objects._common import changed, integrity_error, is_set
from sfsim.database.objects._status_categories import category_of
from sfsim.database.row_behaviour import Derivation
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

_MINUTES_PER_HOUR = 60


def status_category(sobject: str) -> tuple[tuple[str, ...], Derivation]:
    """Assumed: only the category Closed makes a record closed."""

    def derive(row: Row, old: Row, store: Store) -> Row:
        category = category_of(store, sobject, row.get("Status"), "None")
        is_closable = "IsClosed" in store.schema[sobject].by_name
        return {"StatusCategory": category} | ({"IsClosed": category == "Closed"} if is_closable else {})

    return ("Status",), derive


def _duration_of_work_type(row: Row, old: Row, store: Store) -> Row:
    """Documented: an empty duration takes that of the work type."""
    work_type = store.find(row.get("WorkTypeId"))
    if "Duration" in row or "EstimatedDuration" not in work_type:
        return {}
    return {"Duration": work_type["EstimatedDuration"], "DurationType": work_type.get("DurationType")}


def _minutes(row: Row, old: Row, store: Store) -> Row:
    if "Duration" not in row:
        return {"DurationInMinutes": None}
    factor = 1 if row.get("DurationType") == "Minutes" else _MINUTES_PER_HOUR
    return {"DurationInMinutes": row["Duration"] * Decimal(factor)}


DURATIONS = [(("WorkTypeId",), _duration_of_work_type), (("Duration", "DurationType"), _minutes)]


def shown_from_parent(store: Store, appointment: Row) -> Row:
    """Documented: an appointment shows the account and status category of a work order or its line."""
    parent = store.find(appointment.get("ParentRecordId"))
    if "StatusCategory" not in parent:
        return {}
    work_order = store.find(parent.get("WorkOrderId")) or parent
    return {"AccountId": work_order.get("AccountId"), "ParentRecordStatusCategory": parent["StatusCategory"]}


def update_appointments(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    store = txn.db.store
    appointments = store.table("ServiceAppointment")
    for parent in (*changed(row_changes, "StatusCategory"), *changed(row_changes, "AccountId")):
        lines = store.table("WorkOrderLineItem").finder("WorkOrderId")(parent["Id"])
        for parent_id in (parent["Id"], *lines):
            for each in appointments.where("ParentRecordId", parent_id):
                appointments.change(each["Id"], **shown_from_parent(store, each))


def ends_after_start(start: str, end: str, db: Database, row: Row, old: Row) -> RowError | None:
    """Refuse an end that is before its start. The message is assumed."""
    is_touched = is_set(row, old, start) or is_set(row, old, end)
    if is_touched and start in row and end in row and row[end] < row[start]:
        return integrity_error(f"{end} cannot be earlier than {start}.", end)
    return None
