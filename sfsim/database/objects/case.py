"""IsClosed follows the status. A case shows its contact's details, and Comments adds a comment."""

from collections.abc import Sequence

from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.change import Operation
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import closing, each_generated
from sfsim.database.rows import RowChange
from sfsim.database.transaction import Transaction
from sfsim.store.store import Store
from sfsim.store.table import Row

_CASE_CONTACT_FIELDS = {
    "ContactEmail": "Email",
    "ContactFax": "Fax",
    "ContactMobile": "MobilePhone",
    "ContactPhone": "Phone",
}


def _contact_details(row: Row, old: Row, store: Store) -> Row:
    contact = store.find(row.get("ContactId"))
    copies = {name: contact.get(source) for name, source in _CASE_CONTACT_FIELDS.items()}
    return copies | {"AccountId": row.get("AccountId") or contact.get("AccountId")}


def show_contact(store: Store, case: Row) -> None:
    shown = _contact_details(case, case, store) | {"AccountId": case.get("AccountId")}
    if any(case.get(name) != value for name, value in shown.items()):
        store.table("Case").change(case["Id"], **shown)


def _default_hours(store: Store, case: Row) -> None:
    for hours in store.table("BusinessHours").where("IsDefault", True):
        case.setdefault("BusinessHoursId", hours["Id"])


def _give_hours(save: Save) -> None:
    for change in save.passing if save.operation is Operation.INSERT else ():
        _default_hours(save.store, change.new)


def _follow(txn: Transaction, row_changes: Sequence[RowChange]) -> None:
    for old, case in row_changes:
        if old.get("IsDeleted") and txn.db.store.find(case.get("ContactId")):
            show_contact(txn.db.store, case)
        if "Comments" in case:  # this field is not stored; setting it adds a comment
            txn.db.writer("CaseComment", txn.user_id).add(ParentId=case["Id"], CommentBody=case["Comments"])
            txn.db.store.table("Case").change(case["Id"], Comments=None)


BEHAVIOUR = Behaviour(
    derivations=[(("Status",), closing("Case", "Closed", "ClosedDate")), (("ContactId",), _contact_details)],
    before_triggers=_give_hours,
    follow=_follow,
    complete_generated=each_generated(lambda db, case: _default_hours(db.store, case)),
    status_field="Status",
)
