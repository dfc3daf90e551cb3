"""What all share objects have in common."""

from collections.abc import Sequence

from sfsim.database.access.sharing import Level, default_level
from sfsim.database.behaviour import Behaviour
from sfsim.database.dml.change import Change
from sfsim.database.dml.checks import inactive_user
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import take_id_of_twin
from sfsim.database.row_behaviour import View
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.catalog import Schema
from sfsim.schema.ids import derived_id
from sfsim.schema.objects import SharingModel, SObjectType
from sfsim.schema.shares import share_names
from sfsim.schema.unknowns import assumed
from sfsim.store.store import Store
from sfsim.store.table import Row

# Only AccountShare has these.
_CHILD_LEVELS = ("OpportunityAccessLevel", "CaseAccessLevel", "ContactAccessLevel")
_NOT_MANUAL = RowError("DELETE_FAILED", "cannot delete owner or rule share rows")  # assumed


def _shared_object(schema: Schema, share: SObjectType) -> str:
    return share.lookups[0].reference_to[0]


def _is_by_hand(row: Row) -> bool:
    cause: str = row.get("RowCause", "Manual")
    return cause == "Manual" or cause.endswith("__c")


def prepare_share(txn: Transaction, change: Change) -> None:
    share, row, store = change.record.sobject, change.new, txn.db.store
    change.fail_if(
        _bad_level(txn, share, row) or _bad_cause(row) or inactive_user(store, row["UserOrGroupId"])
    )
    if not (change.old or change.errors):
        take_id_of_twin(store, share.name, row, share.lookups[0].name, "UserOrGroupId", "RowCause")


def _bad_level(txn: Transaction, share: SObjectType, row: Row) -> RowError | None:
    """A share must give more than the org-wide default. An account's may do so for its children alone."""
    schema = txn.db.schema
    shared = schema[_shared_object(schema, share)]
    name = share_names(shared)[2]
    level, default = Level[row[name].upper()], default_level(shared)
    if level is Level.ALL:
        return RowError("INVALID_ACCESS_LEVEL", "invalid access level", (name,))
    if level > default:
        return None
    # The default, which the project may simply not have overridden.
    if not shared.custom and shared.sharing is SharingModel.READ_WRITE:
        fix = "put the object's sharingModel in its .object-meta.xml"
        txn.reach(
            assumed("org-wide default of", shared.name, "it is not public, as code shares records", fix)
        )
        return None
    if level == default and any(row.get(child, "None") != "None" for child in _CHILD_LEVELS if child != name):
        return None
    message = (
        f"field integrity exception: {name} (trivial share level {row[name]}, "
        f"for organization with default level {default.name.title()})"
    )
    return RowError("FIELD_INTEGRITY_EXCEPTION", message, (name,))


def _bad_cause(row: Row) -> RowError | None:
    if _is_by_hand(row):
        return None
    cause = row["RowCause"]
    message = f"field integrity exception: RowCause (cannot insert sharing row with this cause: {cause})"
    return RowError("FIELD_INTEGRITY_EXCEPTION", message, ("RowCause",))  # the message is assumed


def _keep_platforms_rows(save: Save) -> None:
    for change in save.passing:
        change.fail_if(None if _is_by_hand(change.old) else _NOT_MANUAL)


def _owners_row(store: Store, share: SObjectType, record: Row) -> Sequence[Row]:
    _, record_field, level_field = share_names(store.schema[_shared_object(store.schema, share)])
    stored = store.table(share.name).where(record_field, record["Id"])
    if "OwnerId" not in record or any(each.get("RowCause") == "Owner" for each in stored):
        return []
    children = {
        name: store.schema[name.removesuffix("AccessLevel")]
        for name in _CHILD_LEVELS
        if name in share.by_name
    }
    row: Row = {name: default_level(child).name.title() for name, child in children.items()}
    row |= {"Id": derived_id(share.key_prefix, record["Id"]), record_field: record["Id"], level_field: "All"}
    row |= {"UserOrGroupId": record["OwnerId"], "RowCause": "Owner", "IsDeleted": False}
    return [row | {name: record[name] for name in ("LastModifiedDate", "LastModifiedById") if name in record}]


BEHAVIOUR = Behaviour(
    before_store=prepare_share,
    before_delete=_keep_platforms_rows,
    view=View(_shared_object, _owners_row, is_per_parent=True),
)
