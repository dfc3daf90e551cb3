"""With contacts to multiple accounts, a contact keeps a direct relation to its account."""

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.change import Change
from sfsim.database.dml.related import delete_related, fail_with, insert_related, update_related
from sfsim.database.dml.save import Save
from sfsim.database.objects._common import each_generated, integrity_error, twin
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.features import Feature
from sfsim.store.store import Store
from sfsim.store.table import Row

RELATION = "AccountContactRelation"
_IS_DIRECT = RowError(
    "INVALID_OPERATION",
    "A direct relationship can't be deleted. You can modify the relationship by changing the contact's "
    "parent account or deleting the contact.",
)
_ALREADY_RELATED = RowError(
    "INVALID_CROSS_REFERENCE_KEY", "This contact already has a relationship with this account."
)
_PRIVATE_CONTACT = "You can't associate a private contact with an account."
_SAME_RELATION = RowError(
    "MERGE_FAILED",
    "These contacts have the same related account. Remove the redundant account-contact relationships and "
    "then try merging again.",
)


def _is_enabled(store: Store) -> bool:
    return Feature.CONTACTS_TO_MULTIPLE_ACCOUNTS in store.schema.features


def _direct_relation(contact: Row) -> Row:
    """Return the contact's direct relation. A private contact or a person account's has none."""
    if "AccountId" not in contact or contact.get("IsPersonAccount"):
        return {}
    return {"ContactId": contact["Id"], "AccountId": contact["AccountId"], "IsDirect": True}


def _twin(store: Store, row: Row) -> Row | None:
    return twin(store, RELATION, row, "ContactId", "AccountId")


def save_direct_relations(save: Save) -> None:
    """Documented: they are saved, with their triggers and rules, straight after the contacts."""
    if not _is_enabled(save.store):
        return
    txn, relations = save.txn, save.store.table(RELATION)
    moved = {
        c.new["Id"]: c for c in save.passing if c.new and c.new.get("AccountId") != c.old.get("AccountId")
    }
    inserts, updates, orphans = [], {}, []
    for contact_id, change in moved.items():
        direct = _direct_relation(change.new)
        for relation in relations.where("ContactId", contact_id):
            is_direct = relation["AccountId"] == direct.get("AccountId")
            if relation.get("IsDirect") and not direct:  # a private contact keeps none
                orphans.append(relations.change(relation["Id"], IsDirect=False)["Id"])
            elif is_direct != relation.get("IsDirect"):
                updates[relation["Id"]] = {"IsDirect": is_direct}
        if direct and not _twin(save.store, direct):
            inserts.append(direct)
    for saved in (
        *update_related(txn, RELATION, updates),
        *insert_related(txn, RELATION, inserts),
        *delete_related(txn, RELATION, orphans),
    ):
        if saved.errors:
            fail_with(moved[(saved.new or saved.old)["ContactId"]], [saved])


def add_direct_relations(db: Database) -> None:
    """Add the missing direct relations, after a load or when the feature is switched on."""
    if _is_enabled(db.store):
        writer = db.writer(RELATION, db.admin_id)
        for _, contact in sorted(db.store.table("Contact").items()):
            if (direct := _direct_relation(contact)) and not _twin(db.store, direct):
                writer.add(**direct)


def _check_new(txn: Transaction, change: Change) -> None:
    contact = txn.db.store.find(change.new["ContactId"])
    if change.old:
        return
    if _twin(txn.db.store, change.new):
        change.fail(_ALREADY_RELATED)
    elif contact and "AccountId" not in contact:
        change.fail(integrity_error(_PRIVATE_CONTACT, "ContactId"))


def _keep_direct(save: Save) -> None:
    for change in save.passing:
        if change.old.get("IsDirect"):
            change.fail(_IS_DIRECT)


def _in_merge(store: Store, row: Row, old: Row) -> Row | RowError | None:
    if other := _twin(store, row):
        return None if other.get("IsDirect") and row.get("IsDirect") else _SAME_RELATION
    return row if row["ContactId"] == old["ContactId"] else row | {"IsDirect": False}


def _is_generated_twice(store: Store, row: Row) -> bool:
    """Whether a generated relation would be a duplicate, also of the direct one that is added afterwards."""
    return bool(_twin(store, row)) or store.find(row["ContactId"]).get("AccountId") == row["AccountId"]


BEHAVIOUR = Behaviour(
    before_store=_check_new,
    before_delete=_keep_direct,
    in_merge=_in_merge,
    complete_generated=each_generated(unless=_is_generated_twice),
    identity=lambda row: (row.get("ContactId"), row.get("AccountId")),
)
