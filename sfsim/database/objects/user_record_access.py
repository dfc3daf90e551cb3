"""Tells what one user may do with up to 200 records, by the org's sharing and permissions."""

from collections.abc import Iterator

from sfsim.database.access.permissions import Permission, RunningUser
from sfsim.database.access.sharing import Level, access_level
from sfsim.database.behaviour import Behaviour
from sfsim.database.demand import RowRequest, made_id
from sfsim.database.restrictions import ObjectQuery
from sfsim.errors import QueryException
from sfsim.schema.objects import SObjectType
from sfsim.soql.source import MALFORMED_QUERY
from sfsim.store.store import Store
from sfsim.store.table import Row

_RECORDS_MAX = 200
_FILTER_NEEDED = (
    "Where clauses must contain UserId = [single ID] and either RecordId = [single ID] or "
    "RecordId IN [list of IDs] and may also contain an optional Has*Access = true"
)


def _rows(demand: RowRequest) -> Iterator[Row]:
    store, user_ids, record_ids = demand.store, demand.values("UserId"), demand.values("RecordId")
    if user_ids is None or record_ids is None or len(user_ids) > 1:
        raise QueryException(_FILTER_NEEDED, code=MALFORMED_QUERY)
    if len(record_ids) > _RECORDS_MAX:
        raise QueryException(f"Maximum number of record IDs is {_RECORDS_MAX}", code=MALFORMED_QUERY)
    for user_row in store.table("User").get_many(user_ids):
        user = RunningUser(store, user_row)
        for record_id in record_ids:
            if (sobject := store.schema.of_id(record_id)) and (row := store.find(record_id)):
                keys = {"Id": made_id("TTD", record_id), "UserId": user.id, "RecordId": record_id}
                yield keys | _access(store, user, sobject, row)


def _access(store: Store, user: RunningUser, sobject: SObjectType, row: Row) -> Row:
    level = Level.NONE
    if user.may(Permission.READ, sobject):
        level = access_level(store, user, sobject, row, Level.EDIT)
    may_edit = sobject.updateable and user.may(Permission.EDIT, sobject)
    rights = {
        "Read": level >= Level.READ,
        "Edit": level >= Level.EDIT and may_edit,
        "Delete": level is Level.ALL and sobject.deletable and user.may(Permission.DELETE, sobject),
        "Transfer": level is Level.ALL and may_edit,
    }
    rights["All"] = all(rights.values())
    highest = next((name for name in reversed(rights) if rights[name]), "None")
    return {f"Has{name}Access": has for name, has in rights.items()} | {"MaxAccessLevel": highest}


def _restrict(query: ObjectQuery) -> None:
    if "RecordId" not in query.plan.columns:
        raise query.statement.source.reject(0, "RecordId field must be selected")


BEHAVIOUR = Behaviour(rows_on_demand=_rows, restrict_query=_restrict)
