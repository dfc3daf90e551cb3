"""Each status of an order, a contract or a piece of field work belongs to a fixed category."""

from sfsim.database.row_behaviour import Derivation
from sfsim.database.unknowns.reaching import reach
from sfsim.schema.unknowns import assumed
from sfsim.store.store import Store
from sfsim.store.table import Row

# The statuses of a new org, of all these objects. Most are named like their category.
_NAMED_ALIKE = (
    "Draft,Activated,None,New,Scheduled,Dispatched,In Progress,On Hold,Completed,Closed,Cannot Complete,"
    "Canceled"
)
_STANDARD = {status: status.replace(" ", "") for status in _NAMED_ALIKE.split(",")}
_STANDARD["In Approval Process"] = "InApproval"


def category_of(store: Store, sobject: str, status: str | None, otherwise: str) -> str:
    """Return a status's category. `otherwise` is assumed for a status that nothing defines."""
    field = store.schema[sobject].by_name["Status"]
    if status is None:
        return otherwise
    if (choice := field.choice(status)) and choice.category:
        return choice.category
    for row in store.table(f"{sobject}Status").where("ApiName", status):  # An export may bring them.
        return str(row.get("StatusCode", otherwise))
    if status in _STANDARD:
        return _STANDARD[status]
    fix = "retrieve the standard value set of the object's statuses into the project"
    reach(store, assumed("status", f"{sobject}.{status}", f"its category is {otherwise}", fix))
    return otherwise


def activation(sobject: str) -> tuple[tuple[str, ...], Derivation]:
    """Derive StatusCode, ActivatedDate and ActivatedById from Status."""

    def derive(row: Row, old: Row, store: Store) -> Row:
        code = category_of(store, sobject, row.get("Status"), old.get("StatusCode", "Draft"))
        values: Row = {"StatusCode": code}
        if code != "Activated":
            return values | {"ActivatedDate": None, "ActivatedById": None}
        if old.get("StatusCode") != code:
            values["ActivatedDate"] = row.get("ActivatedDate", row["LastModifiedDate"])
            values["ActivatedById"] = row.get("ActivatedById", row["LastModifiedById"])
        return values

    return ("Status",), derive


def is_activated(row: Row) -> bool:
    """Whether a stored row is activated. For a row that is being saved, use `will_be_activated`."""
    return row.get("StatusCode") == "Activated"


def will_be_activated(store: Store, sobject: str, row: Row, old: Row) -> bool:
    if row.get("Status") == old.get("Status"):
        return is_activated(old)
    return category_of(store, sobject, row.get("Status"), old.get("StatusCode", "Draft")) == "Activated"
