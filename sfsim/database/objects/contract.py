"""EndDate follows the start and the term. A contract is activated by an update, once and for good."""

from calendar import monthrange
from datetime import MAXYEAR, MINYEAR, date, timedelta

from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.save import Save
from sfsim.database.objects._status_categories import activation, is_activated, will_be_activated
from sfsim.errors import RowError
from sfsim.store.store import Store
from sfsim.store.table import Row

_BAD_STATUS = RowError(
    "FAILED_ACTIVATION", "Choose a valid contract status and save your changes. Ask your admin for details."
)


def _end_date(row: Row, old: Row, store: Store) -> Row:
    """Assumed: it is the last day of the term, not the day after."""
    if "StartDate" not in row or "ContractTerm" not in row:
        return {"EndDate": None}
    start = row["StartDate"]
    year, month = divmod(start.year * 12 + start.month - 1 + row["ContractTerm"], 12)
    if not MINYEAR < year <= MAXYEAR:
        return {"EndDate": None}
    day = min(start.day, monthrange(year, month + 1)[1])
    return {"EndDate": date(year, month + 1, day) - timedelta(days=1)}


def _check_status(save: Save) -> None:
    for change in save.passing:
        is_active = will_be_activated(save.store, "Contract", change.new, change.old)
        if (is_active and not change.old) or (is_activated(change.old) and not is_active):
            change.fail(_BAD_STATUS)


def _keep_activated(save: Save) -> None:
    for change in save.passing:
        if is_activated(change.old):  # The message is assumed.
            change.fail(RowError("DELETE_FAILED", "An activated contract cannot be deleted."))


BEHAVIOUR = Behaviour(
    derivations=[activation("Contract"), (("StartDate", "ContractTerm"), _end_date)],
    before_checks=_check_status,
    before_delete=_keep_activated,
)
